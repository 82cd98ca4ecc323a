//! Requests to the collector in a page, and its answers. `extension/collector/requests.js` is the other side.

use crate::{
    errors::Failure,
    platform::{Collected, Point},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{collections::VecDeque, rc::Rc};
use tabwire_page::{Dom, NodeId, Page};
use tabwire_protocol::ToolError;

/// A guard that is never disarmed ends by itself after this long.
const GUARD_MS: u32 = 8000;

pub type Op = Value;

pub fn request(ops: &[Op]) -> String {
    serde_json::to_string(ops).unwrap_or_default()
}

macro_rules! ops {
    ($($(#[$doc:meta])* $name:ident($($field:ident: $type:ty),*);)*) => {$(
        $(#[$doc])*
        pub fn $name($($field: $type),*) -> Op {
            json!({"op": stringify!($name) $(, stringify!($field): $field)*})
        }
    )*};
}

ops! {
    /// Read it with [`Answers::page`].
    walk(quota: Option<usize>, open: &[NodeId], since: Option<u64>, unless: Option<u64>);
    /// Gives an [`Aim`].
    aim(id: NodeId, scroll: bool);
    /// Gives an [`Aim`] for a point in the frame that `id` shows.
    lift(id: NodeId, x: f64, y: f64, scroll: bool);
    /// Waits for two drawn frames, and gives how far the element moved.
    motion(id: Option<NodeId>);
    /// Gives a [`Scrolled`], or null if nothing there scrolls.
    scroll(id: Option<NodeId>, dx: f64, dy: f64);
    reveal(id: NodeId);
    /// Gives an [`Area`].
    box_of(id: NodeId);
    until_change(since: u64, ms: f64);
    /// Gives an optional [`GuardReport`].
    guard_report();
    /// Gives an optional [`GuardReport`].
    disarm();
    /// Gives the element that then has the focus.
    focus(id: NodeId, select: bool);
    blur();
    /// Lets the page run what the operations before it have queued, such as a framework's redraw.
    settle();
    value(id: NodeId);
    /// Gives whether the field can hold it.
    set_value(id: NodeId, value: &str, announce: bool);
    set_options(id: NodeId, indexes: &[usize], announce: bool);
    /// Gives a [`Pasted`].
    paste(text: Option<&str>, html: Option<&str>);
    /// Gives the text that the focused editor would copy, if it has its own way to.
    copy();
    text(id: NodeId);
    /// In UTF-16 units of [`text`]. Gives what is then selected.
    select_range(id: NodeId, start: usize, end: usize);
    /// Gives a list of [`FileInput`].
    file_inputs(id: NodeId);
    give_files(id: NodeId, files: &Value);
    give_files_source();
    /// Gives a list of [`Animation`].
    animations();
    /// Gives a [`Viewport`].
    viewport();
    element_at(x: f64, y: f64);
    /// Gives the drawn elements that fit.
    query(selector: &str);
    /// Gives whether keys, or else the pointer's buttons, would go to this document.
    is_engaged(keys: bool);
    /// Gives whether the field then holds it. `concealed`: only a password field may.
    put_secret(id: NodeId, value: &str, concealed: bool);
    objects_to_leaving();
    remove_extension_frames();
    rest();
}

/// Lets the pointer reach only these elements.
pub fn guard_pointer(ids: &[NodeId]) -> Op {
    json!({"op": "arm", "input": "pointer", "ids": ids, "ms": GUARD_MS})
}

/// Lets keys reach only these elements. `hold_submit` keeps Enter from sending a form.
pub fn guard_keys(ids: &[NodeId], hold_submit: bool) -> Op {
    json!({"op": "arm", "input": "keys", "ids": ids, "ms": GUARD_MS, "hold_submit": hold_submit})
}

#[derive(Debug, Clone, Deserialize)]
pub struct Aim {
    #[serde(flatten)]
    pub point: Point,
    pub reached: bool,
    /// What is at the point. None if the element has no point in the viewport.
    pub hit: Option<NodeId>,
    pub scrolled: bool,
    /// Those of the element and of everything above it.
    pub animations: Vec<Animation>,
    /// A script has just moved or scrolled something around it.
    pub stirred: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Animation {
    pub properties: Vec<String>,
    pub age: f64,
    /// None for an endless one.
    pub left: Option<f64>,
}

impl Animation {
    /// Whether it can move, show or hide something, rather than only tint it.
    pub fn matters(&self) -> bool {
        const IDLE: &[&str] = &["offset", "computedOffset", "easing", "composite", "color", "fill", "stroke", "filter"];
        const TINTS: &[&str] = &["Color", "Shadow", "background", "border", "outline", "textDecoration"];
        self.properties
            .iter()
            .any(|name| !IDLE.contains(&name.as_str()) && !TINTS.iter().any(|tint| name.contains(tint)))
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct GuardReport {
    pub hovered: bool,
    pub arrived: bool,
    /// Where input went astray. The page did not get it.
    pub stopped_at: Option<NodeId>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Scrolled {
    pub dx: f64,
    pub dy: f64,
    pub top: f64,
    pub room: f64,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Viewport {
    pub width: f64,
    pub height: f64,
    pub pixel_ratio: f64,
    pub scroll_x: f64,
    pub scroll_y: f64,
    pub page_height: f64,
}

#[derive(Debug, Deserialize)]
pub struct Pasted {
    pub plain: String,
    pub taken: bool,
}

#[derive(Debug, Deserialize)]
pub struct FileInput {
    pub disabled: bool,
    pub id: NodeId,
    pub multiple: bool,
}

/// The results of a request, to be taken in order.
#[derive(Default)]
pub struct Answers {
    pub document: Rc<str>,
    results: VecDeque<Result<Value, String>>,
    facts: String,
}

impl Answers {
    pub fn parse(Collected { document, mut text }: Collected) -> Answers {
        let head = text.find('\n').map_or(text.len(), |end| end + 1);
        let results = serde_json::from_str(&text[..head]).unwrap_or_default();
        text.drain(..head);
        Answers { document, results, facts: text }
    }

    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T, ToolError> {
        decode(self.results.pop_front())
    }

    /// The result of the last operation, once all the others have worked.
    pub fn last<T: DeserializeOwned>(mut self) -> Result<T, ToolError> {
        while self.results.len() > 1 {
            self.take::<Value>()?;
        }
        self.take()
    }

    /// Takes the walk, which is the last operation. None if the one that it was told of still holds.
    pub fn page(&mut self, secrets: &crate::secrets::Secrets) -> Result<Option<Page>, ToolError> {
        let mut summary: Option<_> = decode(self.results.pop_back())?;
        summary.iter_mut().for_each(|summary| secrets.mask_walk(summary, &mut self.facts));
        Ok(summary.map(|summary| Page::new(Dom::parse(summary, std::mem::take(&mut self.facts)))))
    }

    /// Takes the last result.
    pub fn take_last<T: DeserializeOwned>(&mut self) -> Result<T, ToolError> {
        decode(self.results.pop_back())
    }
}

fn decode<T: DeserializeOwned>(result: Option<Result<Value, String>>) -> Result<T, ToolError> {
    match result {
        Some(Ok(value)) => serde_json::from_value(value).map_err(|error| Failure::Browser(error.to_string()).into()),
        Some(Err(why)) if why != "gone" => Err(Failure::Browser(tabwire_page::text::quote(&why, 200)).into()),
        _ => Err(Failure::PageGone.into()),
    }
}
