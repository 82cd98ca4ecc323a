//! What the service worker and a toolbox call's Worker tell each other.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How much of a local file travels in one message.
pub const PART_BYTES: usize = 3 << 20;

/// The first message to the Worker. Each later one answers a step, as a `Result<Value, ToolError>`.
#[derive(Serialize, Deserialize)]
pub struct Order {
    /// Whose folder it works in.
    pub agent: String,
    pub tool: String,
    pub args: Value,
}

/// From the Worker.
#[derive(Serialize, Deserialize)]
pub enum Step {
    /// Asks for a part of a local file, as base64. Only the last is shorter than [`PART_BYTES`].
    Read {
        path: String,
        offset: u64,
    },
    /// Adds a part to a new local file. The last is answered with the file's full path.
    Write {
        path: String,
        offset: u64,
        data_base64: String,
        is_last: bool,
    },
    /// The module starts now, and may take this long. It is not answered.
    Running {
        ms: u32,
    },
    /// It is not answered.
    Ran,
    Done(crate::Outcome),
}
