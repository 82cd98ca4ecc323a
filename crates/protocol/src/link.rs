//! The messages between the extension and the relay, whichever pipe carries them.

use crate::{Outcome, audit::AuditEntry};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The protocol versions that this build speaks. A store updates the extension without the relay.
pub const PROTOCOL: Versions = Versions { min: 1, max: 1 };

/// The call that lasts as long as a DevTools client is connected. Its first `Progress` says that the client is
/// accepted, and each later one is a message for it.
pub const DEVTOOLS_CALL: &str = "DevTools client";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Versions {
    pub min: u32,
    pub max: u32,
}

impl Versions {
    pub fn overlaps(self, other: Versions) -> bool {
        self.min <= other.max && other.min <= self.max
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToRelay {
    /// The first message, sent again whenever something in it changes.
    Hello(Hello),
    /// Exactly one for each `Call`.
    Reply {
        id: u64,
        outcome: Outcome,
    },
    Progress {
        id: u64,
        text: String,
    },
    /// Asks for something that an extension cannot do, on behalf of the call `call`.
    Errand {
        id: u64,
        call: Option<u64>,
        errand: Errand,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToExtension {
    /// The answer to each `Hello`.
    Welcome {
        protocol: Versions,
        version: String,
    },
    Call(Call),
    /// A message from the client of the [`DEVTOOLS_CALL`] with this id.
    DevTools {
        id: u64,
        text: String,
    },
    Cancel {
        id: u64,
    },
    /// The agent's connection has ended, so its tabs can be tidied.
    Leave {
        agent: String,
    },
    ErrandDone {
        id: u64,
        result: Result<Value, String>,
    },
    /// Restarts the extension from its files. It needs no consent.
    Reload,
    /// Removes the extension. With `heir`, the id of another copy in this profile, only once that has taken over its data.
    Retire {
        heir: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: Versions,
    pub version: String,
    /// Random, and the same for the life of the profile.
    pub profile_id: String,
    /// What `--profile` calls this browser.
    pub name: String,
    pub consent: Consent,
    /// The profile's signed-in address, if the user shares it.
    #[serde(default)]
    pub email: Option<String>,
    /// Whether Chrome's "Allow user scripts" is on.
    #[serde(default)]
    pub user_scripts: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    #[default]
    Withheld,
    Paused,
    Given,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: u64,
    pub agent: Agent,
    pub tool: String,
    pub args: Value,
    /// Whether the caller wants `data` as well as `text`.
    #[serde(default)]
    pub structured: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub name: String,
    /// A connected agent stays until `Leave`. Any other leaves after 30 idle minutes.
    #[serde(default)]
    pub connected: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    /// Puts a prompt to a Claude Code process that has no tools, and gives the text of its answer.
    AskClaude { model: String, system: String, prompt: String },
    /// Tells whether Arc is `installed` and `running`, and with `spaces` lists them, after switching to `focus`.
    Arc { spaces: bool, focus: Option<String> },
    /// Reads files from the caller's allowed folders. Gives a list of [`File`].
    ReadFiles { paths: Vec<String> },
    /// Saves a file and gives its absolute path. `path` must lie in the caller's allowed folders and not exist yet.
    /// Without it, the file goes to tabwire's own folder under a free name like `name`.
    WriteFile { path: Option<String>, name: String, data_base64: String },
    /// Gives up to [`PART_BYTES`](crate::toolbox::PART_BYTES) of a file in the caller's allowed folders, as base64.
    ReadPart { path: String, offset: u64 },
    /// Like `WriteFile`, a part at a time. The file gets its name only with the last.
    WritePart { path: String, offset: u64, data_base64: String, is_last: bool },
    /// Adds to the audit trail.
    Audit(Vec<AuditEntry>),
    /// Gives the [`Secret`] behind a 1Password reference, only if it may be typed into such a field on that origin.
    ReadSecret { reference: String, origin: String, password_field: bool },
}

/// It has no `Debug`, so that it cannot end up in a log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Secret {
    pub value: String,
    /// A password or the like, as against a user name or one-time code.
    pub concealed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub mime: String,
    pub data_base64: String,
}

/// The content of `launch.json` in a private browser's own copy of the extension. Everywhere else it is `null`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PrivateBrowser {
    pub name: String,
    /// Grant approvals without a prompt, as on a throw-away profile.
    pub approve_unasked: bool,
}
