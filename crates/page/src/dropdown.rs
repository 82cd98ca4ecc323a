//! Choices that are drawn over a field or beside it, since its input holds only what is being searched for.

use crate::{Node, role, text};

/// The box that is drawn around a dropdown's input.
pub fn shell(input: Node) -> Option<Node> {
    if input.tag() != "input" || input.role() != "combobox" || input.attr("list").is_some() {
        return None;
    }
    let is_foreign = |node: Node| is_other_field(input, node) || node.tag() == "label" || node.role() == "option";
    let is_shell = |above: &Node| is_small(*above) && !above.descendants().any(is_foreign);
    input.ancestors().take(3).take_while(is_shell).last()
}

/// The pieces of text that stand for the input's value, a placeholder among them.
pub fn drawn_texts(input: Node<'_>) -> Vec<Node<'_>> {
    let Some(shell) = shell(input) else { return Vec::new() };
    // An input that has shrunk to its caret shares a line with them. A label would stand clear of a wide one.
    let widget = input.widget();
    let line = widget.map_or(input.rect(), Node::rect);
    let is_drawn = |piece: &Node| {
        let is_inside = |holder: Node| match widget {
            Some(_) => holder.rect().y < line.bottom() && holder.rect().bottom() > line.y,
            None => holder.rect().overlaps(line),
        };
        piece.is_seen()
            && piece.data().chars().any(char::is_alphanumeric)
            && piece.parent().is_some_and(|holder| !holder.contains(input) && is_inside(holder))
    };
    shell.descendants().filter(is_drawn).collect()
}

pub fn drawn_choice(input: Node) -> String {
    drawn_texts(input).iter().map(|piece| text::tidy(piece.data())).collect::<Vec<_>>().join(", ")
}

/// Whether the field's own box shows this very value as a choice: inside the field, or as a tag before its caret.
pub fn has_tag(field: Node, value: &str) -> bool {
    let is_foreign = |node: Node| node.tag() == "label" || is_other_field(field, node);
    let is_own_box = |above: &Node| is_small(*above) && !above.descendants().any(is_foreign);
    let own_box = field.lineage().take(4).take_while(is_own_box).last();
    let is_tag =
        |piece: Node| piece.at < field.end() && piece.is_seen() && text::plain(piece.data()) == text::plain(value);
    !value.trim().is_empty() && own_box.is_some_and(|own_box| own_box.descendants().any(is_tag))
}

fn is_small(node: Node) -> bool {
    node.end() - node.at < 200 && node.rect().height <= 130
}

fn is_other_field(own: Node, node: Node) -> bool {
    role::is_field(node.role())
        && node.role() != "listbox"
        && !node.contains(own)
        && !own.contains(node)
        && node.is_seen()
}
