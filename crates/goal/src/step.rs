//! One step of a run, and what the run remembers of its steps.

use crate::flow::FlowStep;
use crate::page::{Control, Page};
use crate::vocabulary::has_verb;
use serde::Serialize;
use serde_json::Value;
use std::collections::HashSet;
use tabwire_protocol::results::Element;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Flow,
    Data,
    Rule,
    Model,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub source: Source,
    pub action: Action,
}

#[derive(Debug, Clone)]
pub enum Action {
    /// With `send`, the same call clicks that button once every entry is filled.
    Fill {
        entries: Vec<Entry>,
        send: Option<Element>,
    },
    /// Sets a dropdown or box to something that is not one of the caller's values.
    Choose {
        field: Element,
        to: Value,
    },
    Click(Element),
    Enter(Element),
}

#[derive(Debug, Clone)]
pub struct Entry {
    /// A ref, or the value's own key.
    pub target: String,
    pub value: usize,
}

/// A step as the reply lists it.
#[derive(Debug, Clone, Serialize)]
pub struct Taken {
    pub source: Source,
    pub did: String,
}

/// The latest click or Enter.
#[derive(Debug, Clone)]
pub struct Press {
    pub control: Element,
    /// The layout of the form that it sent, if it sent one.
    pub sent: Option<u64>,
    pub consequential: bool,
    pub navigated: bool,
    /// The page raised an alert, or a request failed.
    pub alarmed: bool,
}

#[derive(Debug, Default)]
pub struct Trail {
    pub taken: Vec<Taken>,
    /// The steps as a flow would store them.
    pub recorded: Vec<FlowStep>,
    /// The fields that were set since a form was last sent, each with the index of its value.
    pub unsent: Vec<(Element, Option<usize>)>,
    pub secret_fields: Vec<Element>,
    /// The layouts of fields that the data has been offered to.
    pub offered: HashSet<u64>,
    /// Digests of each step with the page that it was taken on.
    pub seen: HashSet<u64>,
    pub pressed: Vec<Press>,
    /// How long the run has waited for the page since its latest step.
    pub waited_ms: u32,
    /// The goal's terms that a click has used up.
    pub spent: HashSet<String>,
    /// The refs in dialogs that were open before the latest click. Others were opened by it.
    pub old_dialogs: HashSet<String>,
}

/// Whether a button leads on to more of the same job, rather than ending it.
pub fn leads_on(button: &Element) -> bool {
    has_verb(&button.name, &["next", "sign in", "search"])
}

impl Trail {
    /// The field that was set last, as it is now.
    pub fn unsent_field<'a>(&self, page: &'a Page) -> Option<&'a Element> {
        self.unsent.iter().rev().find_map(|(field, _)| page.find(field))
    }

    /// Whether this control sends the form that has been filled.
    pub fn is_sent_by(&self, control: &Element, page: &Page) -> bool {
        self.unsent_field(page).is_some_and(|field| {
            page.buttons_of(field).iter().any(|it| it.r#ref == control.r#ref)
                && (control.submits || sounds_like_sending(control))
        })
    }

    /// Whether the latest press sent a form for good.
    pub fn has_finished_form(&self) -> bool {
        self.unsent.is_empty()
            && self.pressed.last().is_some_and(|it| it.sent.is_some() && !has_verb(&it.control.name, &["next"]))
    }

    /// Whether the form that was just sent is still there.
    pub fn form_came_back(&self, page: &Page) -> bool {
        self.unsent.is_empty() && self.pressed.last().is_some_and(|it| it.sent == Some(page.fields_layout()))
    }

    pub fn has_pressed(&self, control: &Element) -> bool {
        self.pressed.iter().any(|it| it.control.is_like(control) && it.control.dialog == control.dialog)
    }

    pub fn is_in_new_dialog(&self, control: &Element) -> bool {
        control.dialog.is_some()
            && self.pressed.last().is_some_and(|it| !it.navigated)
            && !self.old_dialogs.contains(&control.r#ref)
    }
}

/// For a button that no `<form>` marks as its own, the name must tell. "Show password" and "Add row" send nothing.
pub fn sounds_like_sending(button: &Element) -> bool {
    let words = crate::vocabulary::content(&button.name);
    let verb = words.iter().find(|word| word.verb.is_some());
    let adds_a_part =
        words.iter().any(|word| word.among("row line field more")) || button.name.to_lowercase().contains("another");
    verb.is_some_and(|verb| !verb.is_any(&["back", "open", "click", "fill", "cancel", "reset", "delete"]))
        && !adds_a_part
}
