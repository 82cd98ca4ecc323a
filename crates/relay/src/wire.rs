//! The messages between a client and a host. A connection carries one call at a time, and closing it cancels that call.

use crate::errands::Folders;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabwire_protocol::{
    Outcome,
    link::{Agent, Hello},
};

/// Running clients outlive an update of the host, so this changes only when they cannot carry on.
pub const WIRE: u32 = 1;

/// The host's first message on every connection.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Greeting {
    pub wire: u32,
    pub version: String,
    pub host_pid: u32,
    pub extension_id: String,
    pub hello: Hello,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Call {
        agent: Agent,
        tool: String,
        args: Value,
        structured: bool,
        folders: Folders,
    },
    /// From here on the connection carries a DevTools client's messages, each a JSON string.
    DevTools {
        agent: Agent,
    },
    /// The agent leaves when this connection ends.
    Stay {
        agent: String,
    },
    /// Restarts the extension, and so the host.
    Reload,
    /// Has the extension remove itself, after giving its data to the extension `heir` if one is named.
    Retire {
        heir: Option<String>,
    },
}

/// The host passes an outcome on as raw JSON, without reading it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer<O = Outcome> {
    Progress(String),
    Done(O),
}
