//! The agent programs that tabwire registers with, and the entry that each needs.

use super::{
    machine::{Machine, Os, join},
    plugin,
};
use crate::home::{self, Home};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use tabwire_protocol::VERSION;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    Vscode,
    Gemini,
}

/// One key in one of a client's files.
pub struct Entry {
    pub file: PathBuf,
    pub key: &'static [&'static str],
    /// What a new entry holds.
    pub fresh: Value,
    /// What is put right in an existing one. The rest, such as extra arguments or `enabled`, is the user's.
    pub kept_true: Value,
    /// The key is the file's own version, which must be the one that we know, and which stays when we go.
    pub is_version: bool,
}

impl Client {
    pub const ALL: [Self; 6] =
        [Self::ClaudeCode, Self::ClaudeDesktop, Self::Codex, Self::Cursor, Self::Vscode, Self::Gemini];

    pub fn name(self) -> &'static str {
        ["Claude Code", "Claude Desktop", "Codex", "Cursor", "VS Code", "Gemini CLI"][self as usize]
    }

    /// Its folder of settings.
    pub fn folder(self, machine: &Machine) -> PathBuf {
        let in_home = |name| machine.user_home.join(name);
        match self {
            Self::ClaudeCode => machine.claude_config.clone().unwrap_or_else(|| in_home(".claude")),
            Self::ClaudeDesktop => machine.config.join("Claude"),
            Self::Codex => machine.codex_home.clone().unwrap_or_else(|| in_home(".codex")),
            Self::Cursor => in_home(".cursor"),
            Self::Vscode => machine.config.join("Code"),
            Self::Gemini => in_home(".gemini"),
        }
    }

    /// The files that list its servers. There are none if it is not installed.
    pub fn server_files(self, machine: &Machine) -> Vec<PathBuf> {
        let folder = self.folder(machine);
        let file = match self {
            Self::ClaudeCode => machine.claude_config.as_ref().unwrap_or(&machine.user_home).join(".claude.json"),
            Self::ClaudeDesktop => folder.join("claude_desktop_config.json"),
            Self::Codex => folder.join("config.toml"),
            Self::Cursor => folder.join("mcp.json"),
            Self::Vscode => join(&folder, "User/mcp.json"),
            Self::Gemini => folder.join("settings.json"),
        };
        let mut files = Vec::from_iter((folder.is_dir() || file.exists()).then_some(file));
        if self == Self::ClaudeDesktop && machine.os == Os::Windows {
            let packages = home::entries(&machine.local.join("Packages")).into_iter();
            let from_store = packages
                .filter(|path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"Claude_")));
            files.extend(
                from_store.map(|package| join(&package, "LocalCache/Roaming/Claude/claude_desktop_config.json")),
            );
        }
        files
    }

    pub fn server_key(self) -> &'static [&'static str] {
        match self {
            Self::Codex => &["mcp_servers", "tabwire"],
            Self::Vscode => &["servers", "tabwire"],
            _ => &["mcpServers", "tabwire"],
        }
    }

    /// `command` is from [`command`].
    pub fn server_entry(self, file: PathBuf, command: &Value) -> Entry {
        let mut fresh = command.clone();
        fresh["args"] = json!(["mcp"]);
        match self {
            Self::ClaudeCode | Self::Vscode => fresh["type"] = "stdio".into(),
            // Its default of 60 s is shorter than some waits.
            Self::Codex => fresh["tool_timeout_sec"] = 660.into(),
            _ => {}
        }
        Entry { file, key: self.server_key(), fresh, kept_true: command.clone(), is_version: false }
    }

    /// The entries that turn the plugin on, for the clients that have plugins.
    pub fn plugin_entries(self, machine: &Machine, marketplace: &Path) -> Vec<Entry> {
        let folder = self.folder(machine);
        let path = marketplace.to_string_lossy();
        let entry = |file, key, fresh: Value, kept_true| Entry {
            file: join(&folder, file),
            key,
            fresh,
            kept_true,
            is_version: false,
        };
        let fixed = |file, key, value: Value| entry(file, key, value.clone(), value);
        match self {
            Self::ClaudeCode => {
                let source = json!({"source": "directory", "path": path});
                let known = json!({"source": source, "installLocation": path});
                let mut new = known.clone();
                new["lastUpdated"] = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string().into();
                let copy = plugin::cache(&folder).join("tabwire").join(VERSION);
                let installed = json!([{"scope": "user", "installPath": copy.to_string_lossy(), "version": VERSION}]);
                vec![
                    Entry {
                        is_version: true,
                        ..entry("plugins/installed_plugins.json", &["version"], json!(2), Value::Null)
                    },
                    fixed("plugins/installed_plugins.json", &["plugins", plugin::ID], installed),
                    entry("plugins/known_marketplaces.json", &["tabwire"], new, known),
                    fixed("settings.json", &["extraKnownMarketplaces", "tabwire"], json!({"source": source})),
                    entry("settings.json", &["enabledPlugins", plugin::ID], json!(true), Value::Null),
                ]
            }
            Self::Codex => vec![
                fixed("config.toml", &["marketplaces", "tabwire"], json!({"source_type": "local", "source": path})),
                entry("config.toml", &["plugins", plugin::ID], json!({"enabled": true}), Value::Null),
            ],
            _ => Vec::new(),
        }
    }
}

/// How a client starts us. Clients strip the environment, so a home that is not the standard one is spelled out.
pub fn command(program: &Path, home: &Home) -> Value {
    let mut command = json!({"command": program.to_string_lossy()});
    if Home::standard().ok().as_ref() != Some(home) {
        command["env"] = json!({"TABWIRE_HOME": home.0.to_string_lossy()});
    }
    command
}

/// Whether a server entry starts a tabwire binary, rather than being something of the user's under our name.
pub fn is_ours(server: &Value, program: &Path) -> bool {
    let command = Path::new(server["command"].as_str().unwrap_or_default());
    command == program || command.file_stem().is_some_and(|stem| stem == "tabwire")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_claude_desktop_on_each_platform() {
        for (os, folder) in [
            (Os::Linux, ".config/Claude"),
            (Os::Mac, "Library/Application Support/Claude"),
            (Os::Windows, "AppData/Roaming/Claude"),
            (Os::Windows, "AppData/Local/Packages/Claude_1a2b/LocalCache/Roaming/Claude"),
        ] {
            let root = tempfile::tempdir().unwrap();
            let (machine, folder) = (Machine::plain(os, root.path().to_owned()), root.path().join(folder));
            assert!(Client::ClaudeDesktop.server_files(&machine).is_empty());
            std::fs::create_dir_all(&folder).unwrap();
            assert_eq!(Client::ClaudeDesktop.server_files(&machine), [folder.join("claude_desktop_config.json")]);
        }
    }
}
