//! Refs: numbers that are never used twice, and stay with an element only while it is the same thing.

use crate::{NodeId, Spot, View, context::Row, role};
use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    rc::Rc,
    str::FromStr,
};

/// Past this many, the oldest refs are forgotten.
const MAX_KNOWN: usize = 50_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ref {
    pub frame: u32,
    pub number: u32,
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.frame != 0 {
            write!(f, "f{}:", self.frame)?;
        }
        write!(f, "e{}", self.number)
    }
}

impl FromStr for Ref {
    type Err = ();

    fn from_str(text: &str) -> Result<Ref, ()> {
        let numbered = |text: &str, letter: char| {
            text.strip_prefix(letter).filter(|digits| digits.bytes().all(|b| b.is_ascii_digit()))?.parse().ok()
        };
        let (frame, element) = text.split_once(':').unwrap_or(("f0", text));
        Ok(Ref { frame: numbered(frame, 'f').ok_or(())?, number: numbered(element, 'e').ok_or(())? })
    }
}

/// What a ref stood for when an agent was told of it.
#[derive(Debug, Clone)]
pub struct Known {
    pub r#ref: Ref,
    pub tab: i32,
    pub document: Rc<str>,
    pub id: NodeId,
    pub role: &'static str,
    pub name: String,
    /// An agent has acted on it.
    pub used: bool,
    row: Option<Row>,
}

impl Known {
    /// Whether the element at `spot` is still the thing that was described.
    pub fn fits(&self, view: &View, spot: Spot) -> bool {
        let now = view.describe(spot);
        // A field's label often gains an error or a counter.
        let extends =
            |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with([' ', '*', ':']));
        let is_relabelled =
            role::is_field(now.role) && (extends(&now.name, &self.name) || extends(&self.name, &now.name));
        let is_same_role = now.role == self.role || !role::is_control(now.role) && !role::is_control(self.role);
        is_same_role && (now.name == self.name || is_relabelled) && self.is_in_its_row(view, spot)
    }

    fn is_in_its_row(&self, view: &View, spot: Spot) -> bool {
        self.row.as_ref().is_none_or(|row| row.holds(view.node(spot)))
    }

    /// The one control that has taken this one's place, after the page drew it afresh.
    pub fn successor(&self, view: &View) -> Option<Spot> {
        let mut fitting = view.controls().filter(|(spot, control)| control.name == self.name && self.fits(view, *spot));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(spot, _)| spot)
    }
}

#[derive(Debug, Default)]
pub struct Refs {
    last: u32,
    known: BTreeMap<u32, Known>,
    by_element: HashMap<Rc<str>, HashMap<NodeId, u32>>,
}

impl Refs {
    /// Numbers up to `last` may have been given out before.
    pub fn after(last: u32) -> Refs {
        Refs { last, ..Refs::default() }
    }

    pub fn last(&self) -> u32 {
        self.last
    }

    pub fn get(&self, number: u32) -> Option<&Known> {
        self.known.get(&number)
    }

    /// The latest ref that the element was given, if any.
    pub fn existing(&self, view: &View, spot: Spot) -> Option<&Known> {
        self.known.get(self.by_element.get(&view.frames[spot.frame].document)?.get(&view.node(spot).id())?)
    }

    /// The element's ref: the one it has, or a new one if it has none or has become something else.
    pub fn of(&mut self, view: &View, spot: Spot) -> &Known {
        let kept = self.existing(view, spot).filter(|known| known.fits(view, spot)).map(|known| known.r#ref.number);
        let number = kept.unwrap_or_else(|| self.issue(view, spot));
        &self.known[&number]
    }

    fn issue(&mut self, view: &View, spot: Spot) -> u32 {
        if self.known.len() >= MAX_KNOWN
            && let Some((_, oldest)) = self.known.pop_first()
            && let Some(elements) = self.by_element.get_mut(&oldest.document)
        {
            elements.remove(&oldest.id);
        }
        self.last += 1;
        let (frame, node, control) = (&view.frames[spot.frame], view.node(spot), view.describe(spot));
        let known = Known {
            r#ref: Ref { frame: frame.number, number: self.last },
            tab: view.tab,
            document: frame.document.clone(),
            id: node.id(),
            role: control.role,
            name: control.name.clone(),
            used: false,
            row: Row::of(node),
        };
        self.by_element.entry(known.document.clone()).or_default().insert(known.id, self.last);
        self.known.insert(self.last, known);
        self.last
    }

    /// Notes an action on a control. If that renamed it, as from Play to Pause, it keeps its ref.
    pub fn follow(&mut self, view: &View, number: u32) {
        let Some(known) = self.known.get_mut(&number) else { return };
        known.used = true;
        let Some(spot) = view.find(&known.document, known.id) else { return };
        let now = view.describe(spot);
        // In a list that reuses its elements, the old name has gone and a neighbour's has moved in.
        let node = view.node(spot);
        let is_alike =
            |other: crate::Node| other != node && other.tag() == node.tag() && other.has(crate::Flag::Rewritten);
        let has_shifted = || node.ancestors().take(3).last().is_some_and(|list| list.descendants().any(is_alike));
        if now.name != known.name && known.is_in_its_row(view, spot) && !has_shifted() {
            known.name = now.name.clone();
        }
    }

    pub fn forget_tab(&mut self, tab: i32) {
        self.known.retain(|_, known| {
            if known.tab == tab {
                self.by_element.remove(&known.document);
            }
            known.tab != tab
        });
    }
}
