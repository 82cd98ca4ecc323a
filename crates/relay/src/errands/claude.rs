//! Puts decisions to one long-lived Claude Code process, since a start costs several times what an answer does.

use serde_json::{Value, json};
use std::{env, io, process::Stdio, time::Duration};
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

impl Session {
    fn start(settings: (String, String)) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("tabwire-claude-").tempdir()?;
        let mut command = Command::new("claude");
        command.args(FIXED_ARGUMENTS).args(["--model", &settings.0, "--system-prompt", &settings.1]);
        for (name, _) in env::vars_os() {
            if INHERITED.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        command.env("PATH", crate::process::program_path()).current_dir(folder.path()).kill_on_drop(true);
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
