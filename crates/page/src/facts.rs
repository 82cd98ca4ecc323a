//! Reads the flat string that `extension/collector/walk.js` writes.

use crate::{Sight, role, sight};
use serde::Deserialize;
use std::collections::HashMap;

const RECORD: char = '\x1e';
const FIELD: char = '\x1f';
/// Deeper records are dropped, so that recursion over the tree is bounded whatever the input.
const MAX_DEPTH: usize = 640;

/// The collector's number for an element. It holds for the life of the document.
pub type NodeId = u32;

/// The same values as in `extension/collector/facts.js`.
#[derive(Debug, Clone, Copy)]
#[repr(u32)]
pub enum Flag {
    Block = 1,
    Undisplayed = 1 << 1,
    Invisible = 1 << 2,
    Transparent = 1 << 3,
    /// Skipped for being far from the viewport: nothing is known of its content.
    Pruned = 1 << 4,
    Clips = 1 << 5,
    Scrolls = 1 << 6,
    Fixed = 1 << 7,
    Absolute = 1 << 8,
    Added = 1 << 9,
    Rewritten = 1 << 10,
    /// It keeps changing by itself.
    Restless = 1 << 11,
    Disabled = 1 << 12,
    Checked = 1 << 13,
    Mixed = 1 << 14,
    Focused = 1 << 15,
    Editable = 1 << 16,
    Modal = 1 << 17,
    Invalid = 1 << 18,
    /// An inline box, such as `inline-block`.
    Spaced = 1 << 19,
    ClippedAway = 1 << 20,
    Inkless = 1 << 21,
    Secret = 1 << 22,
    Untouchable = 1 << 23,
}

/// What the collector says of the document as a whole.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Summary {
    /// Counts the document's walks.
    pub serial: u64,
    pub url: String,
    pub title: String,
    pub width: i32,
    pub height: i32,
    pub scroll_x: f64,
    pub scroll_y: f64,
    pub page_width: i32,
    pub page_height: i32,
    pub right_to_left: bool,
    /// The position in the document's change log.
    pub version: u64,
    pub parsed: bool,
    pub window_index: i32,
    pub pruned: bool,
    /// The walk hit its limit of size or time.
    pub cut: bool,
    /// How many there are in all, seen or not. Counted only when the walk was pruned.
    pub links_and_fields: usize,
}

/// In CSS pixels from the frame's viewport.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    pub fn overlaps(self, other: Rect) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub fn is_tiny(self) -> bool {
        self.width <= 1 || self.height <= 1
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Span(u32, u32);

#[derive(Debug, Default)]
struct Record {
    /// 0 for text.
    id: NodeId,
    parent: Option<u32>,
    /// The record after the last descendant.
    end: u32,
    /// The tag, or a text node's text.
    word: Span,
    flags: u32,
    rect: Rect,
    attributes: Span,
}

/// One document: the drawn tree, then a tree for each hidden or far label that it refers to.
#[derive(Debug, Default)]
pub struct Dom {
    pub summary: Summary,
    source: String,
    records: Vec<Record>,
    attributes: Vec<(Span, Span)>,
    by_id: HashMap<NodeId, u32>,
    sights: Vec<(Sight, bool)>,
    roles: Vec<&'static str>,
}

impl Dom {
    /// Never fails: a malformed record is skipped.
    pub fn parse(summary: Summary, source: String) -> Dom {
        let mut dom = Dom { summary, ..Dom::default() };
        let span = |part: &str| {
            let start = (part.as_ptr() as usize - source.as_ptr() as usize) as u32;
            Span(start, start + part.len() as u32)
        };
        let mut open: Vec<u32> = Vec::new();
        let mut fields = Vec::new();
        for line in source.split(RECORD) {
            fields.clear();
            fields.extend(line.split(FIELD));
            let Some(depth) = fields[0].parse::<usize>().ok().filter(|&depth| depth <= open.len().min(MAX_DEPTH))
            else {
                continue;
            };
            let number = |at: usize| fields.get(at).and_then(|field| field.parse::<i32>().ok()).unwrap_or(0);
            let mut record = match fields.len() {
                2 | 3 if depth > 0 => Record { word: span(fields[1]), flags: number(2) as u32, ..Record::default() },
                8.. if number(1) > 0 => {
                    let first = dom.attributes.len() as u32;
                    dom.attributes.extend(fields[8..].chunks_exact(2).map(|pair| (span(pair[0]), span(pair[1]))));
                    Record {
                        id: number(1) as NodeId,
                        word: span(fields[2]),
                        flags: number(3) as u32,
                        rect: Rect { x: number(4), y: number(5), width: number(6), height: number(7) },
                        attributes: Span(first, dom.attributes.len() as u32),
                        ..Record::default()
                    }
                }
                _ => continue,
            };
            let at = dom.records.len() as u32;
            open.drain(depth..).for_each(|closed| dom.records[closed as usize].end = at);
            (record.parent, record.end) = (open.last().copied(), at + 1);
            if record.id != 0 {
                // An element can stand twice: pruned in the drawn tree, and whole as a label.
                let known = dom.by_id.entry(record.id).or_insert(at);
                if dom.records.get(*known as usize).is_some_and(|first| first.flags & Flag::Pruned as u32 != 0) {
                    *known = at;
                }
                open.push(at);
            }
            dom.records.push(record);
        }
        let count = dom.records.len() as u32;
        open.into_iter().for_each(|closed| dom.records[closed as usize].end = count);
        dom.source = source;
        dom.sights = sight::survey(&dom);
        dom.roles = dom.nodes().map(role::of).collect();
        dom
    }

    pub fn root(&self) -> Option<Node<'_>> {
        self.nodes().next()
    }

    pub fn node(&self, at: usize) -> Node<'_> {
        Node { dom: self, at }
    }

    pub fn by_id(&self, id: NodeId) -> Option<Node<'_>> {
        self.by_id.get(&id).map(|&at| self.node(at as usize))
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.records.len()).map(|at| self.node(at))
    }

    /// The elements of the drawn tree that a person can see.
    pub fn seen(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().into_iter().flat_map(Node::descendants).filter(|node| !node.is_text() && node.is_seen())
    }

    fn slice(&self, Span(start, end): Span) -> &str {
        &self.source[start as usize..end as usize]
    }
}

/// The facts after `change` has been applied to each text that a person reads. Tags and numbers stay as they are.
pub fn reworded(source: &str, change: impl Fn(&mut String)) -> String {
    const WORDED: [&str; 6] = ["value", "title", "alt", "aria-label", "placeholder", "validation"];
    let record = |line: &str| {
        let mut fields: Vec<String> = line.split(FIELD).map(Into::into).collect();
        match &mut fields[..] {
            [_, text] | [_, text, _] => change(text),
            [_, _, _, _, _, _, _, _, pairs @ ..] => pairs
                .chunks_exact_mut(2)
                .filter(|pair| WORDED.contains(&&*pair[0]))
                .for_each(|pair| change(&mut pair[1])),
            _ => {}
        }
        fields.join(&FIELD.to_string())
    };
    source.split(RECORD).map(record).collect::<Vec<_>>().join(&RECORD.to_string())
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub dom: &'a Dom,
    pub at: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at
    }
}

impl<'a> Node<'a> {
    fn record(self) -> &'a Record {
        &self.dom.records[self.at]
    }

    pub fn id(self) -> NodeId {
        self.record().id
    }

    pub fn is_text(self) -> bool {
        self.id() == 0
    }

    pub fn tag(self) -> &'a str {
        if self.is_text() { "" } else { self.dom.slice(self.record().word) }
    }

    /// A text node's own text.
    pub fn data(self) -> &'a str {
        if self.is_text() { self.dom.slice(self.record().word) } else { "" }
    }

    pub fn has(self, flag: Flag) -> bool {
        self.record().flags & flag as u32 != 0
    }

    pub fn rect(self) -> Rect {
        self.record().rect
    }

    /// The ARIA role, or "" for none.
    pub fn role(self) -> &'static str {
        self.dom.roles[self.at]
    }

    pub fn sight(self) -> Sight {
        self.dom.sights[self.at].0
    }

    pub fn is_seen(self) -> bool {
        self.sight() == Sight::Seen
    }

    pub fn in_view(self) -> bool {
        self.dom.sights[self.at].1
    }

    /// Every value of a fact: some, such as `option`, repeat.
    pub fn facts(self, key: &str) -> impl Iterator<Item = &'a str> {
        let Span(first, end) = self.record().attributes;
        let own = self.dom.attributes[first as usize..end as usize].iter();
        own.filter(move |(name, _)| (name.1 - name.0) as usize == key.len() && self.dom.slice(*name) == key)
            .map(move |(_, value)| self.dom.slice(*value))
    }

    pub fn attr(self, key: &str) -> Option<&'a str> {
        self.facts(key).next()
    }

    /// The attribute, unless it is blank.
    pub fn said(self, key: &str) -> Option<&'a str> {
        self.attr(key).filter(|value| !value.trim().is_empty())
    }

    pub fn is_true(self, key: &str) -> bool {
        self.attr(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The elements that a fact such as `aria-labelledby` points to.
    pub fn related(self, key: &str) -> impl Iterator<Item = Node<'a>> {
        self.attr(key).unwrap_or("").split(' ').filter_map(move |id| self.dom.by_id(id.parse().ok()?))
    }

    /// The `type` of an `<input>` as the browser understands it, or "" for any other element.
    pub fn input_type(self) -> &'static str {
        const TYPES: &[&str] = &[
            "checkbox",
            "radio",
            "submit",
            "button",
            "reset",
            "image",
            "file",
            "hidden",
            "email",
            "password",
            "search",
            "tel",
            "url",
            "number",
            "range",
            "color",
            "date",
            "time",
            "datetime-local",
            "month",
            "week",
        ];
        if self.tag() != "input" {
            return "";
        }
        let given = self.attr("type").unwrap_or("");
        TYPES.iter().find(|known| known.eq_ignore_ascii_case(given)).unwrap_or(&"text")
    }

    /// For a panel that scrolls: how far it is scrolled down, and the height of its content.
    pub fn scroll(self) -> Option<(i32, i32)> {
        let (top, total) = self.attr("scroll")?.split_once(' ')?;
        Some((top.parse().ok()?, total.parse().ok()?))
    }

    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attr("class").unwrap_or("").split_ascii_whitespace()
    }

    pub fn parent(self) -> Option<Node<'a>> {
        self.record().parent.map(|at| self.dom.node(at as usize))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// This node, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::once(self).chain(self.ancestors())
    }

    /// The position after the last descendant.
    pub fn end(self) -> usize {
        self.record().end as usize
    }

    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'a>> {
        (self.at + 1..self.end()).map(move |at| self.dom.node(at))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        let within = move |at: usize| (at < self.end()).then(|| self.dom.node(at));
        std::iter::successors(within(self.at + 1), move |child| within(child.end()))
    }

    pub fn elements(self) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(|child| !child.is_text())
    }

    /// True of the node itself too.
    pub fn contains(self, other: Node) -> bool {
        (self.at..self.end()).contains(&other.at)
    }

    /// The text that a person sees in it, on one line, up to about `limit` bytes.
    pub fn seen_text(self, limit: usize) -> String {
        let mut text = String::new();
        let mut block_ends = Vec::new();
        for node in self.descendants() {
            if text.len() > limit {
                break;
            }
            while block_ends.pop_if(|end| *end <= node.at).is_some() {
                crate::text::append(&mut text, " ");
            }
            if node.has(Flag::Block) || matches!(node.tag(), "br" | "button") {
                crate::text::append(&mut text, " ");
                block_ends.push(node.end());
            } else if node.is_seen() {
                crate::text::append(&mut text, node.data());
            }
        }
        text.truncate(text.trim_end().len());
        text
    }
}
