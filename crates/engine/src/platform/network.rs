//! Watching requests, and the files that they are kept in.

use super::BrowserResult;
use async_trait::async_trait;
use tabwire_network::Stage;

#[async_trait(?Send)]
pub trait Traffic {
    /// Starts the [`RequestReport`]s, or changes whether they bring bodies.
    fn watch(&self, bodies: bool) -> BrowserResult<()>;
    fn unwatch(&self);

    /// The files lie in the browser's profile, where only the extension reads them.
    async fn write(&self, folder: &str, name: &str, text: &str) -> BrowserResult<()>;
    async fn read(&self, folder: &str, name: &str) -> BrowserResult<String>;
    /// Deletes a file, a folder, or with an empty path everything. What is not there is no failure.
    async fn delete(&self, path: &[&str]) -> BrowserResult<()>;
}

pub struct RequestReport {
    pub url: String,
    /// Gives the request's id and the rest. Most requests are not wanted, so they are not read.
    pub read: Box<dyn FnOnce() -> (String, Stage)>,
}
