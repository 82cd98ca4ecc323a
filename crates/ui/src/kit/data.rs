//! Ways to show data. All of it stays text.

use super::{all, block, button_with, element, live, plain, text, text_in};
use crate::chrome;
use diffy::Line;
use gloo_timers::future::TimeoutFuture;
use leptos::{prelude::*, task::spawn_local};

/// An empty head is read out as "Actions".
pub fn table(label: &str, heads: &[&str], rows: Vec<Vec<AnyView>>) -> AnyView {
    let heads = heads.iter().map(|head| match *head {
        "" => element("th", "", [text_in("span", "unseen", "Actions")]),
        head => text_in("th", "caption", head),
    });
    let rows = rows.into_iter().map(|row| element("tr", "", row.into_iter().map(|cell| element("td", "", [cell]))));
    let table = element("table", "", [element("thead", "", [element("tr", "", heads)]), element("tbody", "", rows)]);
    scroller("table", label, table)
}

/// Names and their values.
pub fn facts(facts: Vec<(&str, AnyView)>) -> AnyView {
    let pairs = facts.into_iter().flat_map(|(name, value)| [text_in("dt", "", name), element("dd", "", [value])]);
    element("dl", "facts", pairs)
}

/// What scrolls must be reachable by keyboard.
pub fn scroller(class: &'static str, label: &str, content: AnyView) -> AnyView {
    view! { <div class=class tabindex="0" role="group" aria-label=label.to_owned()>{content}</div> }.into_any()
}

/// The lines that differ, with three on each side.
pub fn diff(old: &str, new: &str) -> AnyView {
    let patch = diffy::create_patch(old, new);
    if patch.hunks().is_empty() {
        return text("muted", "No change.");
    }
    let hunks = patch.hunks().iter().map(|hunk| {
        let lines = hunk.lines().iter().map(|line| match line {
            Line::Context(line) => text_in("span", "", line),
            Line::Delete(line) => text_in("del", "bad", line),
            Line::Insert(line) => text_in("ins", "good", line),
        });
        all([text("muted", &format!("Line {}", hunk.new_range().start().max(1))), all(lines)])
    });
    scroller("diff", "Changes", all(hunks))
}

pub fn copy_button(label: &str, text: impl Fn() -> String + 'static) -> AnyView {
    copier(label.to_owned(), Box::new(text))
}

fn copier(label: String, text: Box<dyn Fn() -> String>) -> AnyView {
    let outcome = RwSignal::new(None);
    let copy = move || {
        let text = text();
        spawn_local(async move {
            outcome.try_set(Some(if chrome::copy(&text).await { "Copied" } else { "Not copied" }));
            TimeoutFuture::new(1500).await;
            outcome.try_set(None);
        });
    };
    let label = live(move || plain(outcome.get().unwrap_or(&label)));
    button_with("button quiet small", view! { <span aria-live="polite">{label}</span> }.into_any(), copy)
}

/// A shell command with a button that copies it.
pub fn command(text: &'static str) -> AnyView {
    block("command row", [text_in("code", "grow wrap", text), copy_button("Copy", || text.into())])
}

pub fn code_block(label: &str, code: &str) -> AnyView {
    let copied = code.to_owned();
    let head =
        block("row", [text_in("span", "grow clip muted small", label), copy_button("Copy", move || copied.clone())]);
    block("code-block", [head, scroller("lines", label, text_in("pre", "", code))])
}
