//! What the engine needs from the browser, and what the browser tells it.

mod desk;
mod driver;
mod files;
mod jobs;
mod network;
mod page_scripts;
mod wire;

pub use desk::Desk;
pub use driver::*;
pub use files::{FileEntry, Files};
pub use jobs::{Job, Jobs};
pub use network::{RequestReport, Traffic};
pub use page_scripts::{PageScripts, Registration};
pub use wire::*;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use serde::Deserialize;
use serde_json::Value;
use std::rc::Rc;

pub type TabId = i32;
pub type BrowserResult<T> = Result<T, BrowserError>;

pub struct Platform {
    pub browser: Box<dyn Browser>,
    pub desk: Box<dyn Desk>,
    pub driver: Box<dyn Driver>,
    pub wire: Box<dyn Wire>,
    pub traffic: Box<dyn Traffic>,
    pub page_scripts: Box<dyn PageScripts>,
    pub storage: Box<dyn Storage>,
    pub files: Box<dyn Files>,
    pub jobs: Box<dyn Jobs>,
    pub runtime: Box<dyn Runtime>,
    pub pipe: Box<dyn Pipe>,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum BrowserError {
    #[error("the tab has closed")]
    NoTab,
    #[error("the document has gone")]
    NoDocument,
    #[error("the frame shows an error page")]
    ErrorPage,
    #[error("Chrome keeps extensions out of this page")]
    Restricted,
    /// A command that fails like this may have run.
    #[error("the debugger was detached")]
    Detached,
    #[error("another extension has a frame in the page")]
    ForeignFrame,
    /// The extension's own storage or files failed.
    #[error("{0}")]
    Storage(String),
    #[error("{0}")]
    Other(String),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TabInfo {
    pub id: TabId,
    pub window_id: i32,
    pub group_id: Option<i32>,
    pub width: Option<f64>,
    pub title: String,
    /// The committed address. Empty until the first page commits.
    pub url: String,
    pub pending_url: Option<String>,
    pub active: bool,
    pub discarded: bool,
    pub frozen: bool,
    pub status: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameInfo {
    pub frame_id: i32,
    pub document_id: String,
    pub parent_document_id: Option<String>,
    pub url: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct DownloadInfo {
    pub filename: String,
    /// `in_progress`, `interrupted` or `complete`.
    pub state: String,
    pub error: Option<String>,
}

/// The collector's answer, and the document that gave it.
pub struct Collected {
    pub document: Rc<str>,
    pub text: String,
}

#[async_trait(?Send)]
pub trait Browser {
    async fn tabs(&self) -> BrowserResult<Vec<TabInfo>>;
    async fn tab(&self, tab: TabId) -> BrowserResult<TabInfo>;
    /// The tab that the user is looking at.
    async fn active_tab(&self) -> BrowserResult<Option<TabInfo>>;
    /// Opens a blank tab in the background.
    async fn create_tab(&self) -> BrowserResult<TabInfo>;
    async fn remove_tab(&self, tab: TabId) -> BrowserResult<()>;
    async fn activate_tab(&self, tab: TabId, raise_window: bool) -> BrowserResult<TabInfo>;
    /// Loads a discarded or crashed tab again.
    async fn revive_tab(&self, tab: TabId) -> BrowserResult<()>;
    /// Adds the tab to `group`, or to a new group with this title. Gives the group.
    async fn group_tab(&self, tab: TabId, group: Option<i32>, title: &str) -> BrowserResult<i32>;
    async fn frames(&self, tab: TabId) -> BrowserResult<Vec<FrameInfo>>;
    /// Asks the collector in a document, or in the top frame. It is put there first if need be.
    async fn ask_collector(&self, tab: TabId, document: Option<&str>, request: &str) -> BrowserResult<Collected>;
    /// The latest download from this address that began after `since_ms`.
    async fn download(&self, url: &str, since_ms: f64) -> BrowserResult<Option<DownloadInfo>>;
    async fn notify(&self, id: &str, title: &str, message: &str, button: &str) -> BrowserResult<()>;
    async fn clear_notification(&self, id: &str) -> BrowserResult<()>;
    /// Has Chrome start the worker this often if it has stopped.
    async fn keep_waking(&self, period_ms: f64) -> BrowserResult<()>;
    fn reload_extension(&self);
    /// Uninstalls it, after giving its stored records to the extension `heir` if there is one.
    fn retire_extension(&self, heir: Option<String>);
    fn is_mac(&self) -> bool;
    /// Such as `chrome` or `edge`.
    fn brand(&self) -> String;
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Area {
    /// Kept on disk.
    Local,
    /// Outlives the worker, but not the browser or a reload of the extension.
    Session,
}

#[async_trait(?Send)]
pub trait Storage {
    async fn get(&self, area: Area, key: &str) -> BrowserResult<Option<Value>>;
    async fn set(&self, area: Area, key: &str, value: Value) -> BrowserResult<()>;
    async fn remove(&self, area: Area, key: &str) -> BrowserResult<()>;
}

pub trait Runtime {
    /// Milliseconds since the Unix epoch.
    fn now(&self) -> f64;
    fn sleep(&self, ms: f64) -> LocalBoxFuture<'static, ()>;
    fn spawn(&self, task: LocalBoxFuture<'static, ()>);
    /// In a debug build, marks for DevTools' Performance panel something that has just ended.
    fn measure(&self, name: &'static str, took_ms: f64);
    fn random_id(&self) -> String;
}

/// Carries link messages, as JSON text, to and from the relay.
pub trait Pipe {
    /// Opens it afresh, to this WebSocket or else to the native host. A failure arrives as [`Event::LinkClosed`].
    fn dial(&self, socket: Option<&str>);
    fn send(&self, message: &str);
    fn close(&self);
    /// A call is owed a reply from `began` to `ended`. After a panic the engine cannot give it, so the pipe does.
    fn began(&self, call: u64);
    fn ended(&self, call: u64);
}

/// One of the extension's own pages.
pub trait Panel {
    /// False once the page has gone.
    fn send(&self, message: &str) -> bool;
}

pub enum Event {
    LinkMessage(String),
    LinkClosed {
        why: String,
    },
    PanelOpened(Box<dyn Panel>),
    PanelMessage(String),
    PageRequest {
        text: String,
        respond: Box<dyn FnOnce(&str)>,
    },
    Page(TabId, PageEvent),
    Wire(WireEvent),
    Request(RequestReport),
    /// `by_user`: they pressed Cancel on Chrome's debugging bar.
    Detached {
        tab: TabId,
        by_user: bool,
    },
    TabActivated(TabId),
    TabRemoved(TabId),
    TabReplaced {
        old: TabId,
        new: TabId,
    },
    /// A page opened another tab or window.
    TabOpened {
        tab: TabId,
        opener: TabId,
    },
    DownloadChanged,
    PermissionsChanged,
    Notification {
        id: String,
        button: bool,
    },
    Alarm,
    Installed {
        first_time: bool,
    },
}
