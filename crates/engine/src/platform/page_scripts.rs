//! Scripts that Chrome runs on every visit, and the tools that a page offers.

use super::{BrowserResult, TabId};
use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use serde_json::Value;
use tabwire_protocol::scripts::{RunAt, World};

#[derive(Debug, Clone, PartialEq)]
pub struct Registration {
    pub id: String,
    pub matches: Vec<String>,
    pub excludes: Vec<String>,
    pub js: String,
    pub run_at: RunAt,
    pub world: World,
}

#[async_trait(?Send)]
pub trait PageScripts {
    /// The id of every user script of this extension.
    async fn registered(&self) -> BrowserResult<Vec<String>>;
    /// With `exists`, it replaces the one with that id, which stays if this fails.
    async fn register(&self, script: &Registration, exists: bool) -> BrowserResult<()>;
    async fn unregister(&self, id: &str) -> BrowserResult<()>;

    /// Puts a request to `extension/site-tools.js` in the page's own world, at once. Gives the document and its answer.
    fn ask_site(
        &self,
        tab: TabId,
        document: Option<&str>,
        request: Value,
    ) -> LocalBoxFuture<'static, BrowserResult<(String, Value)>>;
}
