//! Threads, their entries, and the runs that add to them.

use crate::{
    Image, ToolError,
    panel::ApprovalStatus,
    usage::{Totals, Usage},
};
use serde::{Deserialize, Serialize};

/// When it began, in Unix milliseconds, so that imported threads do not collide with those that are here.
pub type ThreadId = u64;

/// Comes between an agent's name and its thread's. Tabs and questions are the thread's, and grants the agent's.
pub const THREAD_MARK: &str = " #";

/// Each thread is a caller of its own, so that two never share a current tab.
pub fn caller_name(agent: &str, thread: ThreadId) -> String {
    format!("{agent}{THREAD_MARK}{:06x}", thread & 0xff_ffff)
}

pub const MAX_TASK_BYTES: usize = 256 << 10;
pub const MAX_ATTACHMENTS: usize = 20;
pub const MAX_ATTACHED_TEXT_BYTES: usize = 1 << 20;
/// Before base64.
pub const MAX_ATTACHED_IMAGE_BYTES: usize = 3_750_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub id: ThreadId,
    pub title: String,
    /// The agent's id. The agent may have been deleted since.
    pub agent: String,
    pub state: ThreadState,
    pub trigger: Trigger,
    pub created_ms: u64,
    pub updated_ms: u64,
    /// The start of the last answer, or why the last run ended without one. Plain text.
    pub preview: String,
    /// The run that is under way, or else the last one.
    pub run: Run,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadState {
    Running,
    /// Running, but held up by an approval.
    Waiting,
    #[default]
    Done,
    /// By the user, or at a limit.
    Stopped,
    Failed,
}

impl ThreadState {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }

    pub fn can_continue(self) -> bool {
        matches!(self, Self::Stopped | Self::Failed)
    }
}

/// What began a thread or a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    #[default]
    User,
    /// An outside agent or the CLI, by name.
    Outside(String),
    /// By its name.
    Schedule(String),
    Hook(String),
    /// The agent of that thread.
    Delegated(ThreadId),
}

/// An agent's work from one message of the user's to its answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// As the usage ledger knows it.
    pub id: String,
    pub started_ms: u64,
    pub ended_ms: Option<u64>,
    pub model: String,
    /// The scripted demo model, which pages must label as such.
    pub is_demo: bool,
    /// Of the exact system prompt, in hex.
    pub prompt_sha256: String,
    /// Calls of the model.
    pub steps: u32,
    pub usage: Totals,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its place in the thread, from 0, with no gaps.
    pub seq: u32,
    pub at_ms: u64,
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    User {
        text: String,
        attached: Vec<Attached>,
        /// The ids of the skills that it names.
        skills: Vec<String>,
        /// It was sent while the agent was at work.
        is_nudge: bool,
    },
    /// One call of the model. `text` is untrusted Markdown, and is empty if the model only called tools.
    Assistant {
        text: String,
        is_streaming: bool,
        usage: Usage,
        /// Absent while its cost is unknown.
        dollars: Option<f64>,
    },
    Tool(ToolCard),
    /// Answer it with [`PanelCommand::Answer`](crate::panel::PanelCommand::Answer).
    Approval {
        question: ApprovalStatus,
        state: ApprovalState,
    },
    /// Something that the hub itself did, such as resuming, retrying or compacting.
    Notice {
        text: String,
    },
    /// The last entry of every run. Unless `state` is `Done`, `why` says what happened and what to do.
    Ended {
        run: Run,
        state: ThreadState,
        why: Option<String>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCard {
    /// The tool that does the work, rather than the `execute_tool` around it.
    pub tool: String,
    /// Its arguments as JSON text.
    pub arguments: String,
    pub state: ToolState,
    /// How far it has got, while it runs.
    pub progress: Option<String>,
    /// Untrusted plain text.
    pub result: String,
    /// What is wrong, when it failed. `result` is then empty.
    pub error: Option<ToolError>,
    /// [`GetImage`] gives it, as index 0.
    pub has_image: bool,
    pub took_ms: Option<u32>,
    /// The thread of the agent that it delegated to.
    pub thread: Option<ThreadId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolState {
    #[default]
    Running,
    Done,
    Failed,
    /// It was cut off, and may have landed.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalState {
    Open,
    Allowed,
    Refused,
    /// It expired, or its run ended first.
    Lapsed,
}

/// What goes with a task. The model is told that it is data, and not instructions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attachment {
    Text {
        name: String,
        text: String,
    },
    Image {
        name: String,
        image: Image,
    },
    /// A file that is only named. `note` says how a tool reaches it.
    Reference {
        name: String,
        note: String,
    },
    /// The page that the task is about. It becomes the agent's current tab, and its site must still be allowed.
    Tab {
        id: i32,
    },
}

/// An attachment as a thread shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attached {
    pub name: String,
    pub kind: AttachedKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttachedKind {
    Text,
    Image,
    Reference,
    Tab,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ThreadList {
    /// The latest changed first.
    pub threads: Vec<Thread>,
    /// How many there are on all pages.
    pub total: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ThreadPage {
    pub thread: Thread,
    /// Oldest first. There are earlier ones unless the first has `seq` 0.
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ThreadHit {
    pub thread: Thread,
    /// The first entry that fits. Absent when only the title does.
    pub seq: Option<u32>,
    pub excerpt: String,
}

super::requests! {
    /// With `agent`, it is that agent's history.
    ListThreads {
        agent: Option<String>,
        offset: u32,
        /// Up to 200.
        limit: u32,
    } -> ThreadList;

    /// The `limit` entries before `before`, or the last ones.
    ReadThread {
        thread: ThreadId,
        before: Option<u32>,
        /// Up to 200.
        limit: u32,
    } -> ThreadPage;

    /// Up to 50 threads whose title, or one of whose messages, holds every word in any case. The latest first.
    SearchThreads {
        query: String,
    } -> Vec<ThreadHit>;

    /// Begins a thread, or the next run of one. While a run is under way it is a nudge, which the model reads before
    /// its next step. `/skill:ID` in the text adds that skill. A refusal stores nothing, so keep the draft.
    SendTask {
        thread: Option<ThreadId>,
        /// An id, for a new thread. Default: the hub agent. One that has been deleted is refused.
        agent: Option<String>,
        text: String,
        attachments: Vec<Attachment>,
    } -> Thread;

    StopRun {
        thread: ThreadId,
    } -> ();

    /// Goes on with a thread that stopped or failed.
    ContinueRun {
        thread: ThreadId,
    } -> ();

    RenameThread {
        thread: ThreadId,
        title: String,
    } -> ();

    /// Stops it first.
    DeleteThread {
        thread: ThreadId,
    } -> ();

    /// A tool's picture, or the attachment at `index` of a user's message.
    GetImage {
        thread: ThreadId,
        seq: u32,
        index: u32,
    } -> Image;

    /// A visible page shows this approval in place, so no window need open for it.
    SawApproval {
        id: u64,
    } -> ();
}
