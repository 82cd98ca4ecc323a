//! Watching requests.

use super::BrowserResult;
use tabwire_network::Stage;

pub trait Traffic {
    /// Starts the [`RequestReport`]s, or changes whether they bring bodies.
    fn watch(&self, bodies: bool) -> BrowserResult<()>;
    fn unwatch(&self);
}

pub struct RequestReport {
    pub url: String,
    /// Gives the request's id and the rest. Most requests are not wanted, so they are not read.
    pub read: Box<dyn FnOnce() -> (String, Stage)>,
}
