//! The DevTools protocol itself, for clients that speak it. It shares each tab's one session with the driver.

use super::TabId;
use futures::future::LocalBoxFuture;
use serde::Deserialize;
use serde_json::Value;

pub trait Wire {
    /// Sends at once, so commands keep their order. `part` is a cross-site frame's session, or empty for the tab's
    /// own. Gives the result as JSON text.
    fn send(
        &self,
        tab: TabId,
        part: &str,
        method: &str,
        params: &Value,
    ) -> LocalBoxFuture<'static, Result<String, WireError>>;
    /// Has every event reported until the tab is detached. Otherwise only those of frames and their worlds are.
    fn tap(&self, tab: TabId);
    fn user_agent(&self) -> String;
}

#[derive(Debug, Deserialize)]
pub struct WireError {
    pub code: i64,
    pub message: String,
    /// Another extension has a frame in the page, and no command will pass until the tab is attached again.
    #[serde(skip)]
    pub is_shut_out: bool,
}

pub struct WireEvent {
    pub tab: TabId,
    pub part: String,
    pub method: String,
    pub params: Value,
}
