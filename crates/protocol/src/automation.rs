//! Artifacts, background scripts, schedules and hooks, as the extension's pages see them.

use serde::{Deserialize, Serialize};

crate::choice!(AssetKind { Html = "html", Text = "text", Json = "json", Image = "image" });
crate::choice!(Notify { Failure = "failure", Change = "change", Always = "always", Never = "never" });

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    pub id: String,
    pub name: String,
    pub kind: AssetKind,
    /// Oldest first.
    pub versions: Vec<AssetVersion>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AssetVersion {
    pub number: u32,
    pub at_ms: f64,
    pub agent: String,
    pub bytes: usize,
    pub mime: String,
}

impl Asset {
    pub fn latest(&self) -> AssetVersion {
        self.versions.last().cloned().unwrap_or_default()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShownAsset {
    pub asset: Asset,
    pub version: AssetVersion,
    /// An image is in base64.
    pub content: String,
    pub file_name: String,
}

/// It is stored only once the user has approved this source and these origins.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Script {
    pub id: String,
    pub name: String,
    pub source: String,
    pub origins: Vec<String>,
    pub agent: String,
    pub approved_ms: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    Done,
    /// A flow ended with nothing to prove its goal.
    Unverified,
    Failed,
    /// By the user, or by the browser closing.
    Stopped,
    Skipped,
}

impl RunStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Done => "done",
            Self::Unverified => "unverified",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::Skipped => "skipped",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub number: u32,
    pub at_ms: f64,
    pub took_ms: f64,
    /// What set it off.
    pub cause: String,
    pub status: RunStatus,
    pub output: String,
    pub log: String,
    /// Skips in a row for one reason share an entry.
    pub times: u32,
    /// The hub thread of a task.
    pub thread: Option<String>,
}

/// A schedule or a hook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriggerStatus {
    pub id: String,
    pub name: String,
    pub is_hook: bool,
    pub owner: String,
    /// The name under which its runs ask for approval.
    pub agent: String,
    pub when: String,
    pub what: String,
    /// All that the user approved.
    pub details: Vec<(String, String)>,
    pub paused: bool,
    pub next_ms: Option<f64>,
    /// Why it cannot run.
    pub blocked: Option<String>,
    /// Newest first.
    pub recent: Vec<RunStatus>,
    /// The newest run that was not skipped.
    pub last: Option<Run>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EventStatus {
    pub name: String,
    pub about: String,
    pub denied: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub triggers: Vec<TriggerStatus>,
    pub scripts: Vec<Script>,
    pub events: Vec<EventStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShowAssets;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShowAsset {
    pub id: String,
    pub version: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum ChangeAsset {
    Restore(String, u32),
    Delete(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShowAutomation;

/// Of a schedule, hook or script, newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShowRuns(pub String);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum ChangeAutomation {
    Pause(String, bool),
    RunNow(String),
    Stop(String),
    Remove(String),
    RunScript(String),
    RemoveScript(String),
    DenyEvent(String, bool),
}

crate::page_requests!(
    ShowAssets => Vec<Asset>,
    ShowAsset => Option<ShownAsset>,
    ChangeAsset => (),
    ShowAutomation => Overview,
    ShowRuns => Vec<Run>,
    ChangeAutomation => (),
);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AssetChanged(pub String);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AutomationChanged;

crate::news!(AssetChanged, AutomationChanged);
