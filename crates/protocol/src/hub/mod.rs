//! The hub as its pages see it: what they show, what they may ask of the service worker, and what it tells them.

mod agents;
mod prompts;
mod skills;
mod threads;

pub use {agents::*, prompts::*, skills::*, threads::*};

use serde::{Deserialize, Serialize};

/// Pushed to every open page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HubNews {
    /// A thread is new or has changed.
    Thread(Thread),
    ThreadDeleted(ThreadId),
    /// An entry is new, or replaces the one with its `seq`.
    Entry {
        thread: ThreadId,
        entry: Entry,
    },
    /// Cut a streaming reply's text to `at` bytes and add `text`. If it is shorter than that, skip this: the whole
    /// entry follows when the reply ends.
    Text {
        thread: ThreadId,
        seq: u32,
        at: usize,
        text: String,
    },
    /// Ask again for the list.
    Agents,
    Skills,
    Prompts,
    /// Ask again for this agent's memory.
    Memory(String),
}

crate::news!(HubNews);

/// Defines requests: each a struct, and the type of its answer.
macro_rules! requests {
    ($($(#[$meta:meta])* $type:ident { $($(#[$field_meta:meta])* $field:ident: $field_type:ty,)* } -> $answer:ty;)+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        pub struct $type { $($(#[$field_meta])* pub $field: $field_type,)* }

        crate::page_requests!($type => $answer);
    )+};
}
use requests;
