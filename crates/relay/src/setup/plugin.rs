//! The plugin for Claude Code and Codex: the server and a skill, in a local marketplace that holds nothing else.

use super::{changes::Files, clients::Client, machine::join};
use crate::home::Home;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use tabwire_protocol::VERSION;

pub const ID: &str = "tabwire@tabwire";
const ABOUT: &str = "Use your own signed-in Chrome, in background tabs";
const SOURCE: &str = "plugins/tabwire";

/// Each client has its own, since the user may give each one's server other arguments.
pub fn marketplace(home: &Home, client: Client) -> PathBuf {
    home.0.join("marketplaces").join(client.name().to_lowercase().replace(' ', "-"))
}

/// Where a client keeps its own copies of the plugins from our marketplace.
pub fn cache(client_folder: &Path) -> PathBuf {
    join(client_folder, "plugins/cache/tabwire")
}

fn file(name: &str, json: Value) -> (String, Vec<u8>) {
    (name.to_owned(), format!("{json:#}\n").into_bytes())
}

/// The plugin's files, under `prefix`. Its server equals the registered one, so that a client starts only one of them.
fn files(prefix: &str, server: &Value) -> Files {
    // TOML lists keys in its own order, which must not make the files differ from run to run.
    let mut server = server.clone();
    server.sort_all_objects();
    let about =
        json!({"name": "tabwire", "version": VERSION, "description": ABOUT, "author": {"name": "The tabwire authors"}});
    let mut for_codex = about.clone();
    (for_codex["skills"], for_codex["mcpServers"]) = ("./skills/".into(), "./.mcp.json".into());
    let files = [
        file(".claude-plugin/plugin.json", about),
        file(".codex-plugin/plugin.json", for_codex),
        file(".mcp.json", json!({"mcpServers": {"tabwire": server}})),
        ("skills/tabwire/SKILL.md".into(), include_bytes!("SKILL.md").into()),
    ];
    files.into_iter().map(|(name, content)| (format!("{prefix}/{name}"), content)).collect()
}

pub fn cache_files(server: &Value) -> Files {
    files(&format!("tabwire/{VERSION}"), server)
}

pub fn marketplace_files(server: &Value) -> Files {
    let path = format!("./{SOURCE}");
    let for_claude = json!({
        "name": "tabwire",
        "description": ABOUT,
        "owner": {"name": "The tabwire authors"},
        "plugins": [{"name": "tabwire", "source": path, "description": ABOUT}],
    });
    let for_codex = json!({"name": "tabwire", "plugins": [{
        "name": "tabwire",
        "source": {"source": "local", "path": path},
        "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
        "category": "Productivity",
    }]});
    let mut all = files(SOURCE, server);
    all.extend([
        file(".claude-plugin/marketplace.json", for_claude),
        file(".agents/plugins/marketplace.json", for_codex),
    ]);
    all
}
