//! Questions about a snapshot: which controls are fields, and which belong to one form.

use crate::vocabulary::has_verb;
use serde_json::json;
use std::hash::{DefaultHasher, Hash, Hasher};
use tabwire_protocol::results::{Element, SnapshotResult};

const MAX_NAME_CHARS: usize = 80;
/// How many controls after the last field of a form with no `<form>` may be its buttons.
const BUTTON_REACH: usize = 5;

pub trait Control {
    fn has(&self, state: &str) -> bool;
    fn is_field(&self) -> bool;
    fn takes_text(&self) -> bool;
    fn is_usable(&self) -> bool;
    fn is_box(&self) -> bool;
    fn shares_form(&self, other: &Element) -> bool;
    fn is_like(&self, other: &Element) -> bool;
    /// For instance `button "Remove" in "Ada"`.
    fn describe(&self) -> String;
}

impl Control for Element {
    fn has(&self, state: &str) -> bool {
        self.states.iter().any(|it| it == state)
    }

    fn is_field(&self) -> bool {
        self.takes_text()
            || self.is_box()
            || matches!(self.role.as_str(), "combobox" | "listbox" | "radiogroup" | "slider")
    }

    fn takes_text(&self) -> bool {
        matches!(self.role.as_str(), "textbox" | "searchbox" | "spinbutton")
            || self.role == "combobox" && self.options.is_empty()
    }

    fn is_usable(&self) -> bool {
        !self.has("disabled") && !self.has("readonly")
    }

    fn is_box(&self) -> bool {
        matches!(self.role.as_str(), "checkbox" | "switch" | "radio")
    }

    fn shares_form(&self, other: &Element) -> bool {
        self.form == other.form && (self.form.is_some() || self.dialog == other.dialog && frame(self) == frame(other))
    }

    fn is_like(&self, other: &Element) -> bool {
        (&self.role, &self.name, &self.context) == (&other.role, &other.name, &other.context)
    }

    fn describe(&self) -> String {
        let within = self.context.iter().map(|context| format!(" in {}", quote(context))).collect::<String>();
        format!("{} {}{within}", self.role, quote(&self.name))
    }
}

fn frame(element: &Element) -> Option<&str> {
    element.r#ref.split_once(':').map(|(frame, _)| frame)
}

/// Page text as one JSON string of bounded length, so that it cannot forge a line.
pub fn quote(text: &str) -> String {
    json!(clip(text, MAX_NAME_CHARS)).to_string()
}

pub fn clip(text: &str, max_chars: usize) -> String {
    text.char_indices().nth(max_chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn digest(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

/// A snapshot, and its state before any more of a long page was added to it.
#[derive(Debug, Default)]
pub struct Page(pub SnapshotResult, u64);

impl Page {
    pub fn new(mut snapshot: SnapshotResult) -> Self {
        // An icon that seems to be a bin counts as "delete".
        for element in snapshot.elements.iter_mut().filter(|it| it.name.is_empty()) {
            element.name = element.hint.take().unwrap_or_default();
        }
        let page = Self(snapshot, 0);
        let state = page.state();
        Self(page.0, state)
    }

    pub fn first_state(&self) -> u64 {
        self.1
    }

    pub fn controls(&self) -> impl Iterator<Item = &Element> + Clone {
        self.0.elements.iter()
    }

    pub fn fields(&self) -> impl Iterator<Item = &Element> + Clone {
        self.controls().filter(|it| it.is_field() && it.is_usable())
    }

    /// The control as it is now, also after the page has drawn it anew.
    pub fn find(&self, earlier: &Element) -> Option<&Element> {
        self.controls().find(|it| it.r#ref == earlier.r#ref).or_else(|| self.controls().find(|it| it.is_like(earlier)))
    }

    /// The same for the same controls in the same state, whatever their refs.
    pub fn state(&self) -> u64 {
        let controls: Vec<_> =
            self.controls().map(|it| (&it.role, &it.name, &it.context, &it.value, &it.states)).collect();
        digest((&self.0.url, controls))
    }

    /// The same for the same fields, whatever they hold.
    pub fn fields_layout(&self) -> u64 {
        digest(self.fields().map(|it| (&it.role, &it.name, &it.dialog)).collect::<Vec<_>>())
    }

    /// The controls that may send the form of this field. Its default button comes first.
    pub fn buttons_of(&self, field: &Element) -> Vec<&Element> {
        let mut buttons: Vec<_> =
            self.controls().filter(|it| it.submits && it.form.is_some() && it.form == field.form).collect();
        let after = self.controls().skip_while(|it| it.r#ref != field.r#ref);
        let nearby = after
            .filter(|it| !(it.is_field() && it.shares_form(field)) && it.role != "option" && it.dialog == field.dialog);
        let nearby = nearby.take_while(|it| !it.is_field()).enumerate();
        let nearby = nearby.filter(|(index, it)| match it.form {
            Some(_) => it.form == field.form,
            None => *index < BUTTON_REACH && (field.form.is_none() || buttons.is_empty()),
        });
        let acts_like_one =
            |it: &&Element| !it.submits && (it.role != "link" || has_verb(&it.name, &["next", "save", "submit"]));
        let others: Vec<_> = nearby.map(|(_, it)| it).filter(acts_like_one).collect();
        buttons.extend(others);
        buttons
    }

    /// The required fields beside this control that have no value.
    pub fn lacking(&self, beside: &Element) -> Vec<&Element> {
        let is_empty = |field: &Element| match field.role.as_str() {
            "radio" => !self.fields().any(|it| {
                it.role == "radio" && it.context == field.context && it.shares_form(field) && it.has("checked")
            }),
            "checkbox" | "switch" => !field.has("checked"),
            _ => !field.has("filled") && field.value.as_deref().unwrap_or_default().is_empty(),
        };
        self.fields().filter(|it| it.shares_form(beside) && it.has("required") && is_empty(it)).collect()
    }
}
