//! What the hub and a run's Worker say to each other, as JSON text.

use crate::Fence;
use serde::{Deserialize, Serialize};
use tabwire_models::{
    Provider,
    chat::{Message, Said, Stop, ToolCall},
};
use tabwire_protocol::usage::Usage;

/// How often a Worker that is not stuck says so.
pub const PULSE_MS: u32 = 5_000;

/// A message for the model, and the entry of the thread that it comes from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Turn {
    pub seq: u32,
    pub message: Message,
    /// The user's own words in it. They outlast a summary as they are, since a summary is not trusted.
    pub asked: Vec<String>,
}

impl Turn {
    pub fn new(seq: u32, message: Message) -> Self {
        Self { seq, message, asked: Vec::new() }
    }
}

/// The first message to a Worker.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    pub provider: Provider,
    pub system: String,
    pub fence: Fence,
    pub turns: Vec<Turn>,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Answers [`Report::Ready`]. The reply will be entry `seq`.
    Go { seq: u32, nudges: Vec<Turn>, system: Option<String> },
    /// Answers [`Report::ReadyToSummarise`].
    Summarise,
    /// Answers [`Report::Call`].
    Result(Turn),
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Alive,
    /// No model is called until the hub has checked the limits.
    Ready,
    ReadyToSummarise,
    Text(String),
    /// The text so far is void.
    Retrying {
        why: String,
        billed: bool,
    },
    /// The model refused the request for its length, and a shorter one follows.
    TooLong,
    Said {
        said: Said,
        stop: Stop,
        usage: Usage,
    },
    /// `summary` stands for every entry before its `seq`.
    Summarised {
        summary: Turn,
        usage: Usage,
    },
    Call(ToolCall),
    Failed {
        why: String,
        billed: bool,
    },
}
