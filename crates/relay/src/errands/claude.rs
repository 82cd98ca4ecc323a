//! Puts decisions to one long-lived Claude Code process, since a start costs several times what an answer does.

use serde_json::{Value, json};
use std::{env, ffi::OsStr, io, path::PathBuf, process::Stdio, time::Duration};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::Mutex,
    time::{Instant, sleep, timeout},
};

/// Its history grows with each decision, and slows the next.
const DECISIONS_PER_PROCESS: u32 = 6;
const ANSWER_LIMIT: Duration = Duration::from_secs(30);
const IDLE_LIMIT: Duration = Duration::from_secs(300);
const MAX_ANSWER_BYTES: u64 = 4 << 20;
const MAX_QUOTED_CHARS: usize = 200;
/// It gets no tools, servers, settings or saved transcript: page text can make it say things, and nothing more.
const FIXED_ARGUMENTS: [&str; 16] = [
    "-p",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
    "--tools",
    "",
    "--strict-mcp-config",
    "--mcp-config",
    r#"{"mcpServers":{}}"#,
    "--setting-sources",
    "",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--no-chrome",
];
/// Variables that start like this would make it take itself for a part of the Claude Code that started the browser.
const INHERITED: [&str; 7] = [
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_CODE_TMPDIR",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_TASK",
];

/// With this it would bill the API, although the user chose it for their plan.
const API_KEY: &str = "ANTHROPIC_API_KEY";

#[derive(Debug, thiserror::Error)]
pub enum ClaudeError {
    #[error("`claude` could not be run ({0}); install Claude Code or choose another decider")]
    NotRun(io::Error),
    #[error("Claude Code ended without an answer; run `claude` in a terminal to see whether it is signed in")]
    Ended,
    #[error("Claude Code gave no answer within {} s", ANSWER_LIMIT.as_secs())]
    Silent,
    #[error("Claude Code said {0:?}")]
    Failed(String),
}

struct Session {
    /// The model and system prompt that it was started with.
    settings: (String, String),
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    decisions: u32,
    used: Instant,
    child: Child,
    _folder: tempfile::TempDir,
}

static SESSION: Mutex<Option<Session>> = Mutex::const_new(None);

pub async fn ask(model: String, system: String, prompt: &str) -> Result<String, ClaudeError> {
    let settings = (model, system);
    let mut slot = SESSION.lock().await;
    let is_fit = |session: &mut Session| session.settings == settings && matches!(session.child.try_wait(), Ok(None));
    let mut session = match slot.take().and_then(|mut session| is_fit(&mut session).then_some(session)) {
        Some(session) => session,
        None => Session::start(settings.clone()).map_err(ClaudeError::NotRun)?,
    };
    // After a failure the session is dropped, which ends its process.
    let answer = timeout(ANSWER_LIMIT, session.ask(prompt)).await.unwrap_or(Err(ClaudeError::Silent))?;
    // Its successor warms up while the step is taken.
    *slot = if session.decisions < DECISIONS_PER_PROCESS { Some(session) } else { Session::start(settings).ok() };
    tokio::spawn(async {
        sleep(IDLE_LIMIT).await;
        SESSION.lock().await.take_if(|session| session.used.elapsed() >= IDLE_LIMIT);
    });
    Ok(answer)
}

/// Ends the process and removes its folder. A static is never dropped.
pub fn end() {
    drop(SESSION.try_lock().map(|mut slot| slot.take()));
}

fn command((model, system): &(String, String), path: &OsStr, is_windows: bool) -> Command {
    // Windows looks only for an .exe by itself, and npm installs a .cmd, whose arguments cannot hold a line break.
    let candidates =
        env::split_paths(path).flat_map(|folder| ["claude.exe", "claude.cmd"].map(|name| folder.join(name)));
    let found = candidates.take_while(|_| is_windows).find(|file| file.is_absolute() && file.is_file());
    let is_script = found.as_ref().is_some_and(|file| file.ends_with("claude.cmd"));
    let system = if is_script { system.replace(['\r', '\n'], " ") } else { system.clone() };
    let mut command = Command::new(found.unwrap_or_else(|| PathBuf::from("claude")));
    command.args(FIXED_ARGUMENTS).args(["--model", model, "--system-prompt", &system]);
    for (name, _) in env::vars_os() {
        if INHERITED.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            command.env_remove(name);
        }
    }
    command.env_remove(API_KEY).env("PATH", path);
    command
}

impl Session {
    fn start(settings: (String, String)) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("tabwire-claude-").tempdir()?;
        let mut command = command(&settings, &crate::process::program_path(), cfg!(windows));
        command.current_dir(folder.path()).kill_on_drop(true);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let output = BufReader::new(output);
        Ok(Self { settings, input, output, decisions: 0, used: Instant::now(), child, _folder: folder })
    }

    async fn ask(&mut self, prompt: &str) -> Result<String, ClaudeError> {
        let message =
            json!({"type": "user", "message": {"role": "user", "content": [{"type": "text", "text": prompt}]}});
        self.input.write_all(format!("{message}\n").as_bytes()).await.map_err(|_| ClaudeError::Ended)?;
        let mut lines = (&mut self.output).take(MAX_ANSWER_BYTES).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            let event: Value = serde_json::from_str(&line).unwrap_or_default();
            if event["type"] != "result" {
                continue;
            }
            let text = event["result"].as_str().or(event["subtype"].as_str()).unwrap_or_default();
            if event["is_error"] == true {
                return Err(ClaudeError::Failed(text.chars().take(MAX_QUOTED_CHARS).collect()));
            }
            (self.decisions, self.used) = (self.decisions + 1, Instant::now());
            return Ok(text.to_owned());
        }
        Err(ClaudeError::Ended)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gets_no_api_key_and_is_found_as_a_script_on_windows() {
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("claude.cmd");
        std::fs::write(&script, "").unwrap();
        for (is_windows, program, system) in [(false, "claude".into(), "a\nb"), (true, script, "a b")] {
            let command = command(&("haiku".into(), "a\nb".into()), folder.path().as_os_str(), is_windows).into_std();
            assert_eq!(command.get_program(), program.as_os_str());
            assert_eq!(command.get_args().last().unwrap(), system);
            assert!(command.get_envs().any(|(name, value)| name == "ANTHROPIC_API_KEY" && value.is_none()));
        }
    }
}
