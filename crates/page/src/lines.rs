//! The lines that an agent reads. Page text is always quoted or prefixed, so it can never start a line.

use crate::{Control, Passage, PassageKind, Refs, Spot, View, context, text};
use std::fmt::Write;
use tabwire_protocol::results::Element;

const NAME_CHARS: usize = 80;
const LINK_CHARS: usize = 48;
const CONTEXT_CHARS: usize = 32;
const VALUE_CHARS: usize = 100;
const OPTIONS_CHARS: usize = 130;

pub fn tab(id: i32, title: &str, url: &str) -> String {
    format!("tab {id} {} {}", text::quote(&text::tidy(title), 80), text::clip(&text::tidy(url), 200))
}

pub fn passage(passage: &Passage, max_chars: usize) -> String {
    let word = match passage.kind {
        PassageKind::Heading => return format!("# {}", text::clip(&passage.text, 70)),
        PassageKind::Dialog => "dialog",
        PassageKind::Alert => "alert",
        PassageKind::Status => "status",
        PassageKind::Text => "text",
    };
    format!("{word} {}", text::quote(&passage.text, max_chars))
}

/// Such as `e7 button "Remove"`.
pub fn mention(view: &View, spot: Spot, refs: &mut Refs) -> String {
    let control = view.describe(spot);
    format!("{} {} {}", refs.of(view, spot).r#ref, control.role, text::quote(control.label(), NAME_CHARS))
}

pub fn control(view: &View, spot: Spot, refs: &mut Refs) -> String {
    format!("{} {}", refs.of(view, spot).r#ref, after_ref(view, spot, false))
}

/// A control's line but for its ref. With `whole_name`, a link's name is cut no sooner than any other.
pub fn after_ref(view: &View, spot: Spot, whole_name: bool) -> String {
    let control = view.describe(spot);
    let name_chars = if control.role == "link" && !whole_name { LINK_CHARS } else { NAME_CHARS };
    let mut line = format!("{} {}", control.role, text::quote(&control.name, name_chars));
    let mut add = |label: &str, words: &str, max_chars: usize| {
        let _ = write!(line, " {label} {}", text::quote(words, max_chars));
    };
    if let Some(hint) = &control.hint {
        add("hint", hint, CONTEXT_CHARS);
    }
    if let Some(context) = telling_context(view, spot, &control) {
        add("in", &context, CONTEXT_CHARS);
    }
    if let Some(value) = &control.value {
        add("=", value, VALUE_CHARS);
    }
    line += &options(&control);
    for state in &control.states {
        let _ = write!(line, " {state}");
        if let (&"invalid", Some(complaint)) = (state, &control.complaint) {
            let _ = write!(line, " {}", text::quote(complaint, VALUE_CHARS));
        }
    }
    line
}

fn telling_context(view: &View, spot: Spot, control: &Control) -> Option<String> {
    let is_vague = view.page(spot).is_repeated(control)
        || (control.label().is_empty() && control.role != "scrollable")
        || (control.name.is_empty() && control.role == "draggable");
    is_vague
        .then(|| context::context_of(view.page(spot), view.node(spot)))
        .flatten()
        .filter(|context| *context != control.name)
}

fn options(control: &Control) -> String {
    let labels: Vec<_> = control
        .options
        .iter()
        .filter(|option| !option.disabled && !option.label.is_empty())
        .map(|option| &*option.label)
        .collect();
    if labels.is_empty() { String::new() } else { format!(" of {}", folded(&labels, OPTIONS_CHARS)) }
}

/// Such as `France, Spain, "Korea, South" +190`, in about `room` characters.
pub fn folded(labels: &[&str], room: usize) -> String {
    let word = |label: &&str| if label.contains([',', '"']) { text::quote(label, 70) } else { text::clip(label, 70) };
    let is_short = labels.iter().map(|label| label.len() + 2).sum::<usize>() <= room;
    let mut spent = 0;
    let fits = |word: &String| {
        let is_first = spent == 0;
        spent += word.len() + 2;
        is_short || is_first || spent <= room / 3
    };
    let shown: Vec<_> = labels.iter().map(word).take_while(fits).collect();
    let more = if shown.len() < labels.len() { format!(" +{}", labels.len() - shown.len()) } else { String::new() };
    shown.join(", ") + &more
}

/// A control for the structured result. `dialogs` is [`View::dialogs`].
pub fn element(view: &View, spot: Spot, dialogs: &[(Spot, &str)], refs: &mut Refs) -> Element {
    let (control, node) = (view.describe(spot), view.node(spot));
    // A program must know whose "Delete" it is, even when the list has only one row.
    let row = || (control.role == "button").then(|| context::Row::of(node)).flatten().map(|row| row.label);
    Element {
        r#ref: refs.of(view, spot).r#ref.to_string(),
        role: control.role.into(),
        name: text::clip(&control.name, 300),
        hint: control.hint.clone(),
        context: telling_context(view, spot, &control).or_else(row),
        value: control.value.as_ref().map(|value| text::clip(value, 300)),
        options: control.options.iter().take(300).map(|option| option.label.clone()).collect(),
        states: control.states.iter().map(|&state| state.into()).collect(),
        form: node.form().map(|id| u64::from(view.frames[spot.frame].number) << 32 | u64::from(id)),
        submits: node.submits(),
        in_view: view.in_view(spot),
        dialog: dialogs.iter().rfind(|(dialog, _)| view.contains(*dialog, spot)).map(|(_, name)| (*name).into()),
    }
}
