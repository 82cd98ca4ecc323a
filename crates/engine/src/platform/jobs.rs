//! Work that may get stuck, each piece in a Worker of its own.

use super::BrowserResult;
use async_trait::async_trait;

#[async_trait(?Send)]
pub trait Jobs {
    /// Starts a fresh Worker, which calls `serve(port)` of the wasm entry crate `kind`.
    async fn start(&self, kind: &str) -> BrowserResult<Box<dyn Job>>;
}

/// Its Worker ends when this is dropped, and with the service worker, which is then started again.
#[async_trait(?Send)]
pub trait Job {
    fn send(&self, text: &str);
    /// The Worker's next message, or what it threw. A stuck Worker gives neither, so wait with a deadline.
    async fn next(&self) -> BrowserResult<String>;
}
