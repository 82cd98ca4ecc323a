//! Arc's Spaces, through its scripting dictionary, since extensions have no API for them.

use serde_json::{Value, json};
use std::{env, io, path::PathBuf, process::Stdio, time::Duration};

/// The first call waits for the user to allow automation.
const LIMIT: Duration = Duration::from_secs(45);

/// Any property may throw, and asking for one would start Arc if it were not running.
const SCRIPT: &str = r#"function run([mode, wanted]) {
  const arc = Application("Arc");
  if (!arc.running() || mode === "status") return JSON.stringify({ installed: true, running: arc.running() });
  const read = (get) => { try { return get(); } catch (error) { return null; } };
  const all = [];
  for (let w = 0; w < arc.windows.length; w++) {
    const window = arc.windows[w], count = read(() => window.spaces.length);
    for (let s = 0; s < count; s++) all.push({ window, space: window.spaces[s], id: read(() => window.spaces[s].id()) });
  }
  const chosen = mode === "focus" && all.find(({ id }) => id === wanted);
  if (chosen) chosen.space.focus();
  const spaces = all.map(({ window, space, id }) => ({
    id,
    title: read(() => space.title()),
    window_id: read(() => window.id()),
    active: id !== null && id === read(() => window.activeSpace.id()),
    tab_count: read(() => space.tabs.length),
  }));
  return JSON.stringify({ installed: true, running: true, spaces });
}"#;

#[derive(Debug, thiserror::Error)]
pub enum ArcError {
    #[error("`osascript` could not be run ({0}). Arc's Spaces need macOS.")]
    NotRun(io::Error),
    #[error("Arc did not answer. Ask the user to allow it under System Settings, Privacy & Security, Automation.")]
    Silent,
}

pub async fn ask(spaces: bool, focus: Option<String>) -> Result<Value, ArcError> {
    let mut roots = env::home_dir().into_iter().chain([PathBuf::from("/")]);
    if !roots.any(|root| root.join("Applications/Arc.app").exists()) {
        return Ok(json!({"installed": false, "running": false}));
    }
    let mode = if focus.is_some() {
        "focus"
    } else if spaces {
        "list"
    } else {
        "status"
    };
    let mut command = tokio::process::Command::new("osascript");
    command.args(["-l", "JavaScript", "-e", SCRIPT, "--", mode]).args(focus).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(LIMIT, command.output()).await.map_err(|_| ArcError::Silent)?;
    serde_json::from_slice(&output.map_err(ArcError::NotRun)?.stdout).map_err(|_| ArcError::Silent)
}
