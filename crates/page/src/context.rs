//! The row or group that tells a control from others of the same name.

use crate::{Flag, Node, NodeId, Page, name, role, text};

const MAX_CLIMB: usize = 8;
const MAX_SCAN: usize = 300;

/// The record that a control belongs to. A list may reuse the same elements for another one.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    id: NodeId,
    /// Texts that tell it from its neighbour.
    marks: Vec<String>,
    pub label: String,
}

impl Row {
    pub fn of(control: Node) -> Option<Row> {
        let candidates = control.ancestors().take(MAX_CLIMB).take_while(|above| !is_boundary(*above));
        candidates.filter(|above| above.end() - above.at > control.end() - control.at + 1).find_map(|row| {
            let twin = twin_of(row);
            let is_repeated =
                twin.is_some_and(|twin| twin.descendants().take(MAX_SCAN).any(|other| looks_the_same(control, other)));
            // A link is mostly its row's own name, unless the row has a header for that.
            let is_headed = || row.elements().any(|cell| cell.tag() == "th" && !cell.contains(control));
            (is_repeated || (is_marked_row(row) && (control.role() != "link" || is_headed())))
                .then(|| Row::read(row, twin, control))
                .flatten()
        })
    }

    fn read(row: Node, twin: Option<Node>, control: Node) -> Option<Row> {
        let own: Vec<_> = pieces(row, Some(control)).take(12).collect();
        let shared: Vec<_> =
            twin.into_iter().flat_map(|twin| pieces(twin, None).take(12)).map(|piece| piece.data().trim()).collect();
        let mut distinct = own.iter().filter(|piece| !shared.contains(&piece.data().trim()));
        let worded = distinct.clone().find(|piece| piece.data().chars().any(char::is_alphabetic));
        let (first, first_distinct) = (own.first()?, distinct.next());
        // A wrapper that says the same as its twin is only a part of the row.
        if first_distinct.is_none() && !is_marked_row(row) {
            return None;
        }
        let mut marks: Vec<_> =
            [Some(first), first_distinct, worded].into_iter().flatten().map(|piece| text::tidy(piece.data())).collect();
        marks.dedup();
        let is_short_number = |piece: &&Node| piece.data().trim().len() <= 3;
        let telling =
            first_distinct.filter(|piece| !is_short_number(piece)).or(worded).or(first_distinct).unwrap_or(first);
        Some(Row { id: row.id(), marks, label: line_around(*telling, control) })
    }

    /// Whether the control is still in this record.
    pub fn holds(&self, control: Node) -> bool {
        let row =
            control.ancestors().find(|above| above.id() == self.id).or_else(|| control.dom.by_id(Row::of(control)?.id));
        let now: Vec<_> =
            row.into_iter().flat_map(|row| pieces(row, Some(control))).map(|piece| text::tidy(piece.data())).collect();
        self.marks.iter().all(|mark| now.contains(mark))
    }
}

pub fn is_in_row(node: Node) -> bool {
    Row::of(node).is_some()
}

fn is_boundary(node: Node) -> bool {
    matches!(node.tag(), "body" | "main") || role::is_dialog(node.role()) || node.has(Flag::Scrolls)
}

fn is_marked_row(node: Node) -> bool {
    matches!(node.role(), "row" | "listitem" | "article" | "treeitem" | "option")
}

/// The next sibling of the same make, or else the one before.
fn twin_of(row: Node) -> Option<Node> {
    let parent = row.parent()?;
    let next = |node: &Node| (node.end() < parent.end()).then(|| row.dom.node(node.end()));
    let previous = |node: &Node| row.dom.node(node.at - 1).lineage().take_while(|at| *at != parent).last();
    let is_alike = |other: &Node| other.tag() == row.tag() && !other.has(Flag::Pruned);
    let after = std::iter::successors(next(&row), next).take(8).filter(is_alike);
    let mut near = after.chain(std::iter::successors(previous(&row), previous).take(8).filter(is_alike));
    let same_class = near.clone().find(|other| other.classes().next() == row.classes().next());
    same_class.or_else(|| near.next().filter(|_| is_marked_row(row)))
}

fn looks_the_same(control: Node, other: Node) -> bool {
    let first_words =
        |node: Node| node.descendants().map(|inner| inner.data().trim().to_owned()).find(|words| !words.is_empty());
    other.tag() == control.tag()
        && ["aria-label", "title", "type", "placeholder"].iter().all(|key| other.attr(key) == control.attr(key))
        && if role::is_field(control.role()) {
            name::of(other) == name::of(control)
        } else {
            first_words(other) == first_words(control)
        }
}

/// The seen text nodes of a row, without those of buttons, fields and the control itself.
fn pieces<'a>(row: Node<'a>, control: Option<Node<'a>>) -> impl Iterator<Item = Node<'a>> {
    let mut skip_to = 0;
    row.descendants().take(MAX_SCAN).filter(move |node| {
        if node.at >= skip_to
            && (Some(*node) == control
                || (node.role() == "button" && node.tag() != "summary")
                || role::is_field(node.role()))
        {
            skip_to = node.end();
        }
        node.at >= skip_to && node.is_seen() && node.data().chars().any(char::is_alphanumeric)
    })
}

/// The whole of the cell or line that a piece is in, unless the control is in it too.
fn line_around(piece: Node, control: Node) -> String {
    let holders: Vec<_> = piece.ancestors().take_while(|above| !above.contains(control)).collect();
    let line = holders.iter().find(|above| above.has(Flag::Block) || above.role() == "link").or(holders.last());
    line.map(|line| line.seen_text(80)).filter(|line| line.len() <= 80).unwrap_or_else(|| text::tidy(piece.data()))
}

fn is_group(node: Node) -> bool {
    const GROUPS: &str = "group radiogroup region form dialog alertdialog navigation listbox menu toolbar tabpanel table grid list search";
    !node.role().is_empty() && GROUPS.split(' ').any(|role| role == node.role())
}

/// The name of the nearest named group, such as a fieldset or a dialog.
pub fn group_of(node: Node) -> Option<String> {
    node.ancestors().filter(|above| is_group(*above)).map(name::of).find(|name| !name.is_empty())
}

/// The heading that a node stands under.
pub fn heading_above(node: Node) -> Option<String> {
    let before = (0..node.at).rev().take(2000).map(|at| node.dom.node(at));
    before
        .filter(|at| at.role() == "heading" && at.is_seen() && !at.contains(node))
        .map(|heading| heading.seen_text(80))
        .next()
}

/// What to write after `in`: the nearest thing around a control that its namesakes are not in too.
pub fn context_of(page: &Page, control: Node) -> Option<String> {
    let namesakes = page.namesakes(control.at);
    let is_own = |above: &Node| {
        above.tag() != "body" && !namesakes.iter().flatten().any(|other| above.contains(control.dom.node(*other)))
    };
    let own: Vec<_> = control.ancestors().take(12).take_while(is_own).collect();
    let label = name::of(control);
    let is_new = |words: &String| !words.is_empty() && *words != label;
    let title = |above: &Node| {
        let is_title = |inner: &Node| {
            (inner.role() == "heading" || inner.tag() == "summary") && inner.is_seen() && !inner.contains(control)
        };
        let heading = || above.descendants().take(MAX_SCAN).find(is_title).map(|title| title.seen_text(80));
        Some(*above).filter(|above| is_group(*above)).map(name::of).filter(is_new).or_else(heading)
    };
    let beside = |above: &Node| {
        let is_worded = |piece: &Node| piece.data().chars().any(char::is_alphabetic);
        // Another control of the same kind is a neighbour, not a title. A link may well be a title.
        let own_role = page.control_at(control.at).map(|own| own.role).filter(|role| *role != "link");
        let is_neighbour = |piece: &Node| {
            piece.ancestors().take(4).any(|at| page.control_at(at.at).is_some_and(|it| Some(it.role) == own_role))
        };
        pieces(*above, Some(control))
            .filter(|piece| is_worded(piece) && !is_neighbour(piece))
            .map(|piece| line_around(piece, control))
            .find(is_new)
    };
    let holder =
        control.ancestors().take(4).filter_map(|above| page.control_at(above.at)).find(|it| it.role != "scrollable");
    let row = holder.map(|holder| holder.name.clone()).or_else(|| Row::of(control).map(|row| row.label)).filter(is_new);
    row.or_else(|| own.iter().filter(|above| is_marked_row(**above)).find_map(beside))
        .or_else(|| own.iter().find_map(title))
        .or_else(|| own.iter().filter(|_| !role::is_field(control.role())).find_map(beside))
        .or_else(|| group_of(control))
        .or_else(|| heading_above(control))
}
