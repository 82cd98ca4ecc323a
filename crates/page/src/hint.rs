//! Guesses what a nameless control is, from the text beside it or the names that its author used in the markup.

use crate::{Flag, Node, dropdown, role, text};

const TOOLTIPS: &[&str] =
    &["data-tooltip", "data-title", "data-original-title", "data-bs-original-title", "data-placeholder", "title"];
const ICON_SETS: &[&str] =
    &["fa", "bi", "icon", "icons", "mdi", "lucide", "glyphicon", "octicon", "feather", "ti", "ri", "ion", "pi"];
/// Words in class names that say nothing of purpose.
const FILLER: &[&str] = &[
    "btn",
    "button",
    "icon",
    "icons",
    "solid",
    "regular",
    "light",
    "outline",
    "outlined",
    "fill",
    "svg",
    "img",
    "image",
    "link",
    "small",
    "large",
    "default",
    "primary",
    "secondary",
    "flex",
    "inline",
    "block",
    "center",
    "items",
    "justify",
    "wrapper",
    "container",
    "root",
    "base",
    "css",
    "text",
    "item",
    "png",
    "jpg",
    "gif",
    "html",
    "php",
    "www",
    "http",
    "https",
    "com",
];

pub fn of(node: Node, role: &str) -> Option<String> {
    let parts = || std::iter::once(node).chain(node.descendants().take(if role == "scrollable" { 0 } else { 12 }));
    let tooltip = || parts().find_map(|part| TOOLTIPS.iter().find_map(|key| part.said(key))).map(text::tidy);
    let beside = || {
        (role::is_field(role) && (node.widget().is_none() || role == "combobox"))
            .then(|| nearby_text(node, role::is_toggle(role)))
            .flatten()
    };
    // Text that the page hides from screen readers is still what a person reads.
    let drawn = || {
        Some(node.seen_text(60))
            .filter(|seen| !role::is_field(role) && role != "scrollable" && seen.chars().count() > 1)
    };
    let markup = || {
        let named = ["name", "data-action", "data-testid", "id"].iter().find_map(|key| words_of(node.said(key)?));
        let linked =
            || words_of(node.said("href")?.split(['?', '#']).next()?.trim_end_matches('/').rsplit('/').next()?);
        let classed =
            |node: Node| words_of(node.classes().filter(|class| !class.contains(':')).max_by_key(|class| class.len())?);
        named
            .or_else(linked)
            .or_else(|| classed(node).map(|own| with_parent_kind(node, own)))
            .or_else(|| classed(node.parent()?))
    };
    let section = || {
        crate::context::group_of(node)
            .or_else(|| crate::context::heading_above(node))
            .filter(|_| node.has(Flag::Editable))
    };
    beside().or_else(tooltip).or_else(section).or_else(drawn).or_else(|| parts().find_map(icon_name)).or_else(markup)
}

/// A part of a diagram is often told from its twin only by its group, as in `port` inside `port-output`.
fn with_parent_kind(node: Node, own: String) -> String {
    let class = node.classes().max_by_key(|class| class.len()).unwrap_or("");
    let finer = node
        .parent()
        .and_then(|parent| parent.classes().find(|finer| finer.len() > class.len() && finer.starts_with(class)));
    finer.and_then(words_of).unwrap_or(own)
}

fn icon_name(node: Node) -> Option<String> {
    let from_class = || {
        node.classes().find_map(|class| {
            let (set, icon) = class.split_once(['-', '_'])?;
            words_of(icon).filter(|_| ICON_SETS.contains(&set))
        })
    };
    let source = match node.tag() {
        "use" => node.said("href").or(node.said("xlink:href")).and_then(|href| href.rsplit('#').next()),
        "img" => node
            .said("src")
            .filter(|src| !src.starts_with("data:"))
            .and_then(|src| src.split('?').next()?.rsplit('/').next()),
        "svg" => node.said("data-icon").or(node.said("data-testid")),
        _ => None,
    };
    source.and_then(words_of).or_else(from_class)
}

/// The last two telling words of an identifier such as `toolbar__saveDraft-btn`.
fn words_of(identifier: &str) -> Option<String> {
    let mut spaced = String::new();
    for c in identifier.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    let spaced = spaced.to_lowercase();
    let is_word = |word: &&str| {
        word.len() > 2 && word.len() < 16 && word.chars().all(char::is_alphabetic) && !FILLER.contains(word)
    };
    let words: Vec<_> = spaced.split(' ').filter(is_word).collect();
    (!words.is_empty()).then(|| words[words.len().saturating_sub(2)..].join(" "))
}

/// The seen text that stands for a field's label: before it (mostly after it, for a box), short of any other field.
pub fn nearby_text(field: Node, is_box: bool) -> Option<String> {
    let bound = field.ancestors().take(5).last()?;
    let own_value = dropdown::drawn_texts(field);
    let pieces_at = |positions: Vec<usize>| {
        let near = positions.into_iter().map(|at| field.dom.node(at)).take_while(|node| !is_other_field(field, *node));
        near.filter(|node| has_words(*node) && !own_value.contains(node))
    };
    let before = || pieces_at((bound.at..field.at).rev().take(60).collect());
    if is_box {
        // What follows a box that is labelled from above is the next field's label.
        let distance = |piece: &Node| field.ancestors().position(|above| above.contains(*piece));
        let after = pieces_at((field.end()..bound.end()).take(20).collect()).next();
        let before = before().next().filter(|piece| after.is_some() || is_in_label(*piece));
        return after.into_iter().chain(before).min_by_key(distance).map(|piece| line_of(field, piece));
    }
    let mut lines = before().map(|piece| (line_of(field, piece), is_in_label(piece)));
    if let Some(label) = floating_label(field) {
        return Some(line_of(field, label));
    }
    // A note, or the start of an address, may stand between a label and its field.
    let Some((nearest, is_label)) = lines.next() else { return label_beyond(field, bound) };
    let words = |line: &str| line.split(' ').count();
    let ends_with = |line: &str, marks: &[char]| line.trim_end_matches(['*', ' ']).ends_with(marks);
    let is_note = !is_label && !ends_with(&nearest, &[':', '?']) && (words(&nearest) > 6 || nearest.contains("://"));
    let label = lines.take(if is_note { 4 } else { 0 }).find(|(line, _)| *line != nearest);
    let label = label.filter(|(line, is_label)| words(line) <= 4 && (*is_label || ends_with(line, &[':'])));
    Some(label.map_or(nearest, |(line, _)| line))
}

/// A form library wraps its fields deeply. From that far, only a `<label>` of no other field counts.
fn label_beyond(field: Node, bound: Node) -> Option<String> {
    let before = (bound.ancestors().take(5).last()?.at..field.at).rev().take(60).map(|at| field.dom.node(at));
    let piece = before.take_while(|node| !is_other_field(field, *node)).find(|node| has_words(*node))?;
    (piece.at < bound.at && is_in_label(piece)).then(|| line_of(field, piece))
}

fn is_other_field(field: Node, node: Node) -> bool {
    role::is_field(node.role()) && !node.contains(field) && (node.is_seen() || node.widget().is_some())
}

fn has_words(node: Node) -> bool {
    node.is_seen() && node.data().chars().any(char::is_alphabetic)
}

/// Whether a piece of text is in a `<label>` that names no field.
fn is_in_label(piece: Node) -> bool {
    piece.ancestors().take(3).any(|above| above.tag() == "label" && above.attr("control").is_none())
}

fn line_of(field: Node, piece: Node) -> String {
    let holder = piece.ancestors().find(|above| above.has(Flag::Block) || above.tag() == "label");
    let whole = holder.filter(|holder| !holder.contains(field)).map(|holder| holder.seen_text(120));
    text::clip(&whole.unwrap_or_else(|| text::tidy(piece.data())), 80)
}

/// A label that is drawn inside its field follows it in the markup, so the text before is another field's.
fn floating_label(field: Node) -> Option<Node> {
    let is_own = |wrapper: &Node| {
        wrapper.end() - wrapper.at < 100 && !wrapper.descendants().any(|inner| is_other_field(field, inner))
    };
    let first_words = field.ancestors().take(3).take_while(is_own).last()?.descendants().find(|it| has_words(*it))?;
    (first_words.at >= field.end() && is_in_label(first_words)).then_some(first_words)
}
