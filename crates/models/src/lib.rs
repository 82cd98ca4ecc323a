//! The wire formats of deciders and model providers. Nothing here knows who asks, or does any I/O of its own.

mod chat;
mod decider;
mod decision;
mod error;
pub mod http;
mod provider;
mod system_one;

pub use decider::{ClaudeCode, Decider};
pub use decision::{Action, Answer, Control, GivenValue, Operation, Question};
pub use error::ModelError;
pub use http::{Endpoint, Http};
pub use provider::Provider;

#[cfg(test)]
mod tests;
