//! Trusted input, navigation and capture in a tab, which in Chrome need the debugger.

use super::{BrowserResult, TabId};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;
use tabwire_protocol::tools::{Button, ImageFormat};

#[async_trait(?Send)]
pub trait Driver {
    /// Attaches, starts the [`PageEvent`]s and makes the tab behave as if it were in front.
    async fn attach(&self, tab: TabId) -> BrowserResult<()>;
    /// Has the tab draw once. Until then a background tab drops input.
    async fn prime(&self, tab: TabId) -> BrowserResult<()>;
    async fn detach(&self, tab: TabId) -> BrowserResult<()>;
    /// The tabs that a debugger is attached to, which may be an earlier worker's.
    async fn attached_tabs(&self) -> BrowserResult<Vec<TabId>>;
    /// Closes the tab even if its page objects.
    async fn close(&self, tab: TabId) -> BrowserResult<()>;

    /// Returns when the server has answered.
    async fn navigate(&self, tab: TabId, url: &str) -> BrowserResult<Departure>;
    async fn stop_loading(&self, tab: TabId) -> BrowserResult<()>;
    async fn history(&self, tab: TabId) -> BrowserResult<History>;
    async fn go_to_entry(&self, tab: TabId, entry: i64) -> BrowserResult<()>;
    async fn reload(&self, tab: TabId) -> BrowserResult<()>;

    /// Sends the events in order, without waiting between them.
    async fn input(&self, tab: TabId, events: &[Input]) -> BrowserResult<()>;
    async fn answer_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> BrowserResult<()>;
    /// While on, a native drag becomes [`PageEvent::DragStarted`].
    async fn intercept_drags(&self, tab: TabId, on: bool) -> BrowserResult<()>;
    /// Runs `function` on the field that opened a chooser, with `files` as its argument.
    async fn answer_chooser(&self, tab: TabId, chooser: &Chooser, function: &str, files: Value) -> BrowserResult<bool>;

    /// The address of each frame's own world, top first, with a handle for [`Driver::evaluate`].
    fn worlds(&self, tab: TabId) -> Vec<(String, World)>;
    /// Gives the script's value, or the text of what it threw.
    async fn evaluate(&self, tab: TabId, world: Option<&World>, js: &str) -> BrowserResult<Result<Value, String>>;
    /// Gives the image in Base64.
    async fn screenshot(&self, tab: TabId, format: ImageFormat, clip: Option<Clip>) -> BrowserResult<String>;
    /// The page as MHTML.
    async fn archive(&self, tab: TabId) -> BrowserResult<String>;
    /// Gives the file in Base64.
    async fn print_to_pdf(&self, tab: TabId, landscape: bool) -> BrowserResult<String>;
}

#[derive(Debug, Clone, PartialEq)]
pub enum Departure {
    NewDocument,
    SameDocument,
    Download,
    /// Chrome's name for the error.
    Failed(String),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct History {
    pub current_index: usize,
    pub entries: Vec<HistoryEntry>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct HistoryEntry {
    pub id: i64,
    pub url: String,
}

/// In CSS pixels of the viewport.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// A part of the page in CSS pixels, and how many image pixels wide its picture is to be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    /// Relative to the screen's own pixels.
    pub scale: f64,
    pub beyond_viewport: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DragPhase {
    Enter,
    Over,
    Drop,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    Move {
        to: Point,
        held: Option<Button>,
    },
    Down {
        at: Point,
        button: Button,
        count: u32,
    },
    Up {
        at: Point,
        button: Button,
        count: u32,
    },
    Wheel {
        at: Point,
        dx: f64,
        dy: f64,
    },
    /// Carries on a native drag. `data` is from [`PageEvent::DragStarted`].
    Drag {
        phase: DragPhase,
        at: Point,
        data: Value,
    },
    /// Down, then up.
    Key(Key),
    Text(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Key {
    pub key: String,
    pub code: String,
    pub key_code: u32,
    /// What it types, if anything.
    pub text: Option<String>,
    /// Alt 1, Control 2, Meta 4, Shift 8.
    pub modifiers: u8,
    /// The editing command to run, where the platform would not find it from the key.
    pub command: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct World {
    pub session: Option<String>,
    pub context: i64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Chooser {
    pub session: Option<String>,
    pub node: Option<i64>,
    pub multiple: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NativeDialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    pub default_text: String,
    pub source: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RequestKind {
    TopDocument,
    FrameDocument,
    /// A script or a style sheet.
    Code,
    /// `fetch` or `XMLHttpRequest`.
    Data,
}

/// A `source` is the address or origin of the document that caused it, or empty if that is not known.
#[derive(Debug, Clone, PartialEq)]
pub enum PageEvent {
    /// The top frame means to load another document.
    Leaving,
    Committed {
        url: String,
        failed: bool,
        restored: bool,
    },
    /// The address changed within the document.
    Moved {
        url: String,
    },
    Parsed,
    Loaded,
    /// The top frame has stopped loading, whether or not a document came.
    Stopped,
    RequestStarted {
        id: String,
        kind: RequestKind,
        method: String,
        url: String,
        source: String,
    },
    Response {
        id: String,
        status: u32,
    },
    RequestEnded {
        id: String,
        error: Option<String>,
    },
    DialogOpened(NativeDialog),
    DialogClosed,
    ChooserOpened(Chooser),
    DragStarted(Value),
    DownloadStarted {
        url: String,
        name: String,
    },
    /// The page asked for a new tab or window.
    Opening,
    Console {
        level: String,
        text: String,
        source: String,
    },
    Threw {
        error: String,
        source: String,
    },
    Crashed,
}
