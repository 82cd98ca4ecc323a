//! The wire formats of deciders and model providers. Nothing here knows who asks, and all I/O goes through [`Http`].

pub mod chat;
mod decider;
mod decision;
mod endpoint;
mod error;
mod fetch;
pub mod http;
mod listing;
mod prompted;
mod provider;
pub mod sse;
mod system_one;

pub use decider::{ClaudeCode, Decider};
pub use decision::{Action, Answer, Control, GivenValue, Operation, Question};
pub use endpoint::Endpoint;
pub use error::ModelError;
pub use fetch::{Fetch, PublicFetch};
pub use http::Http;
pub use provider::{Provider, own_url};

#[cfg(test)]
mod fake;
#[cfg(test)]
mod tests;
