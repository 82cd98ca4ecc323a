//! Widgets that a script draws in place of a labelled field, which it hides. The label is theirs to the eye.

use crate::{Dom, Node, name, operable, segments};
use std::collections::HashMap;

/// An editor's toolbar stands between its label and its text.
const MAX_SCAN: usize = 600;

#[derive(Debug, Clone)]
pub struct StandIn {
    pub label: String,
    /// What it replaces is a `<select>`.
    pub picks: bool,
}

/// By the widget's position. For an editor in a frame, the widget is the `<iframe>`.
pub fn all(dom: &Dom) -> HashMap<usize, StandIn> {
    let labels = dom.seen().filter(|node| node.tag() == "label");
    labels.filter_map(|label| if is_label(label) { widget_for(label) } else { dropdown_after(label) }).collect()
}

/// A dropdown with neither a role nor a native field shows what it is only by its class.
fn dropdown_after(label: Node) -> Option<(usize, StandIn)> {
    let says_so = |class: &str| class.split(['-', '_']).any(|word| matches!(word, "select" | "dropdown"));
    let following = (label.end()..label.parent()?.end()).take(12).map(|at| label.dom.node(at));
    let mut bare = following.take_while(|node| node.role().is_empty() && node.data().trim().is_empty());
    let widget = bare.find(|node| node.is_seen() && node.attr("cursor") == Some("pointer"))?;
    let is_dropdown = widget.lineage().take(3).flat_map(Node::classes).any(says_so)
        && !widget.descendants().any(|inner| !matches!(inner.role(), "" | "textbox" | "button" | "image" | "none"));
    is_dropdown.then(|| (widget.at, StandIn { label: label.seen_text(120), picks: true }))
}

fn is_label(node: Node) -> bool {
    node.attr("control").is_some()
}

fn widget_for(label: Node) -> Option<(usize, StandIn)> {
    let field = label.related("control").next()?;
    let picks = field.tag() == "select";
    if !(picks || field.takes_text()) || operable::can_be_operated(field) {
        return None;
    }
    let is_widget = |node: &Node| match picks {
        true => {
            matches!(node.role(), "combobox" | "listbox")
                || node.attr("aria-haspopup").is_some()
                || node.takes_text()
                || (node.attr("cursor") == Some("pointer") && node.rect().width > 40)
        }
        false => node.tag() == "iframe" || (node.takes_text() && !segments::is_segment(*node)),
    };
    let end = label.ancestors().take(2).last()?.end();
    let following = (label.at + 1..end).take(MAX_SCAN).map(|at| label.dom.node(at));
    let own = following.take_while(|node| !is_label(*node));
    let widget = own.filter(|node| node.is_seen() && *node != field).find(is_widget)?;
    // A field with a label of its own stands in for no other.
    let label = Some(name::of(field)).filter(|name| !name.is_empty() && widget.related("labels").next().is_none())?;
    Some((widget.at, StandIn { label, picks }))
}

/// The name of a custom element that forms take for a field, for that element or the field inside it.
pub fn host_label(node: Node) -> Option<String> {
    let host = node.lineage().take(5).find(|above| above.tag().contains('-') && above.attr("labels").is_some())?;
    Some(name::of(host))
}
