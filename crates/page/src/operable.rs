//! Decides what a person can operate, and under which role it is listed.

use crate::{Flag, Node, Sight, dropdown, name, role, segments};

/// The role under which an element is listed, if a person could operate it. `inside` is the control around it.
pub fn listed_role(node: Node, inside: Option<&'static str>) -> Option<&'static str> {
    let role = node.role();
    if role::is_control(role) {
        // A link that only wraps a menu item's or tab's text is the same control again.
        let repeats = matches!(role, "link" | "button")
            && matches!(inside, Some("menuitem" | "tab" | "option"))
            && is_only_child(node);
        // A dropdown's display of its choice is no field of its own.
        let displays = inside == Some("combobox") && role == "textbox" && !node.takes_text();
        let holds = |fits: fn(Node) -> bool| node.descendants().any(|inner| fits(inner) && can_be_operated(inner));
        let wraps = match role {
            "combobox" => holds(|inner| inner.role() == "combobox" && inner.takes_text()),
            "checkbox" | "switch" => holds(|inner| inner.input_type() == "checkbox") && name::of(node).is_empty(),
            _ => false,
        };
        return (!repeats && !displays && !wraps && can_be_operated(node)).then_some(role);
    }
    if node.sight() > Sight::Faded || matches!(node.tag(), "html" | "body") {
        return None;
    }
    if node.has(Flag::Scrolls) && node.is_seen() && inside.is_none() && scrolls_far(node) {
        return Some("scrollable");
    }
    let may_nest = matches!(inside, None | Some("clickable" | "draggable" | "listbox" | "treeitem" | "combobox"));
    (may_nest && node.sight() != Sight::Faded).then(|| clickable_role(node)).flatten()
}

fn is_only_child(node: Node) -> bool {
    node.parent().is_some_and(|parent| parent.seen_text(200) == node.seen_text(200))
}

fn scrolls_far(node: Node) -> bool {
    node.scroll().is_some_and(|(_, total)| total > node.rect().height.saturating_add(40)) && node.rect().height >= 40
}

pub fn can_be_operated(node: Node) -> bool {
    let is_styled_over = matches!(node.input_type(), "checkbox" | "radio" | "file" | "range") || node.tag() == "select";
    match node.sight() {
        Sight::Seen | Sight::Tucked => {
            let has_drawn_part =
                || node.descendants().any(|inner| !inner.rect().is_tiny() && inner.sight() <= Sight::Tucked);
            !node.rect().is_tiny() || has_drawn_part() || node.widget().is_some()
        }
        Sight::Faded | Sight::Unseen if is_under_its_name(node) => true,
        Sight::Faded if segments::is_segment(node) => segments::group_of(node).is_some_and(Node::is_seen),
        // A row's buttons often show only under the pointer.
        Sight::Faded if !role::is_field(node.role()) => crate::context::is_in_row(node),
        Sight::Faded if is_styled_over && !node.rect().is_tiny() => true,
        Sight::Hidden => false,
        // An icon drawn by a positioned child leaves its link without a size.
        Sight::Unseen if !role::is_field(node.role()) => {
            node.descendants().any(|inner| inner.is_seen() && !inner.rect().is_tiny())
        }
        _ => node.widget().is_some(),
    }
}

/// Some fields are transparent until they have the focus, and meanwhile their label is drawn in their place.
fn is_under_its_name(node: Node) -> bool {
    let Some(name) = node.said("aria-label").map(str::trim).filter(|_| !node.rect().is_tiny()) else { return false };
    let is_over = |piece: Node| {
        piece.is_seen()
            && Some(piece.data().trim()) == name.split(',').next()
            && piece.parent().is_some_and(|it| it.rect().overlaps(node.rect()))
    };
    let near = node.ancestors().take(10).take_while(|above| above.end() - above.at < 200).last();
    near.is_some_and(|near| near.descendants().any(is_over))
}

/// A box or file field that is hidden behind its label is operated through that label.
pub fn behind_label(label: Node) -> Option<Node> {
    let field = label.related("control").next()?;
    let is_styled_over = matches!(field.input_type(), "checkbox" | "radio" | "file");
    let first_label = field.related("labels").find(|label| label.is_seen());
    (is_styled_over && !can_be_operated(field) && first_label == Some(label)).then_some(field)
}

fn clickable_role(node: Node) -> Option<&'static str> {
    let is_list = |node: Node| matches!(node.tag(), "ul" | "ol" | "tbody");
    // A pointer set on a whole list belongs to each of its items.
    let cursor = node.attr("cursor").or_else(|| node.parent().filter(|parent| is_list(*parent))?.attr("cursor"));
    let drags = node.is_true("draggable") || matches!(cursor, Some("move" | "grab" | "all-scroll" | "crosshair"));
    let is_sure = drags || cursor == Some("pointer");
    let is_focusable = || node.attr("tabindex").is_some_and(|index| !index.starts_with('-'));
    if !(is_sure || node.attr("onclick").is_some() || is_focusable()) || is_list(node) || node.rect().is_tiny() {
        return None;
    }
    let (rect, page) = (node.rect(), &node.dom.summary);
    let is_backdrop = rect.width > page.width / 4 * 3 && rect.height > page.height / 2;
    let is_label = node.lineage().take(3).any(|at| at.attr("control").is_some());
    let is_dropdown = || {
        let is_its_input = |input: Node| {
            dropdown::shell(input).is_some_and(|shell| rect.height <= shell.rect().height + 16)
                && can_be_operated(input)
        };
        node.descendants().take(60).any(is_its_input)
    };
    if is_backdrop
        || is_dropdown()
        || is_label
        || matches!(node.role(), "dialog" | "alertdialog" | "tabpanel" | "region" | "main" | "heading" if !is_sure)
    {
        return None;
    }
    let own_text = node.seen_text(200);
    if own_text.is_empty() && is_drawing_of_box(node) {
        return None;
    }
    let mut inner = node.descendants().filter(|inner| role::is_control(inner.role()) && inner.sight() <= Sight::Tucked);
    let is_wrapper = match inner.next() {
        Some(first) => !is_sure || (!drags && own_text.len() <= first.seen_text(200).len() + 2),
        None => !is_sure && node.attr("onclick").is_none() && (own_text.is_empty() || own_text.len() > 100),
    };
    (!is_wrapper).then_some(if drags { "draggable" } else { "clickable" })
}

/// A tick or a switch that is drawn for the native box beside it.
fn is_drawing_of_box(node: Node) -> bool {
    let is_as_wide = |above: &Node| above.rect().width <= node.rect().width + 8 && above.end() - above.at < 16;
    let holder = node.lineage().take(3).take_while(is_as_wide).last();
    let is_box = |inner: Node| matches!(inner.input_type(), "checkbox" | "radio");
    let is_listed = |inner: Node| can_be_operated(inner) || inner.related("labels").any(Node::is_seen);
    holder.is_some_and(|holder| holder.descendants().any(|inner| is_box(inner) && is_listed(inner)))
}
