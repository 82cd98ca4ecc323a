//! One document as a flat list of controls, passages of text and frames, in page order.

use crate::{
    Control, Dom, Flag, Node, NodeId, Sight, dropdown, name, operable, role, signs,
    stand_in::{self, StandIn},
    text,
};
use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
};

/// A passage is cut here. `read` has the whole text.
const MAX_PASSAGE_BYTES: usize = 2000;

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    Control(Control),
    Passage(Passage),
    /// An `<iframe>`, by its node.
    Frame(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Passage {
    /// The block that it is in.
    pub node: usize,
    pub kind: PassageKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum PassageKind {
    #[default]
    Text,
    Heading,
    /// The start of a dialog. The text is its name.
    Dialog,
    Alert,
    Status,
}

impl Item {
    pub fn node(&self) -> usize {
        match self {
            Item::Control(Control { node, .. }) | Item::Passage(Passage { node, .. }) | Item::Frame(node) => *node,
        }
    }

    pub fn control(&self) -> Option<&Control> {
        if let Item::Control(control) = self { Some(control) } else { None }
    }

    pub fn passage(&self) -> Option<&Passage> {
        if let Item::Passage(passage) = self { Some(passage) } else { None }
    }
}

#[derive(Debug, Default)]
pub struct Page {
    pub dom: Dom,
    pub items: Vec<Item>,
    pub(crate) stand_ins: HashMap<usize, StandIn>,
    controls_by_node: HashMap<usize, usize>,
    namesakes: OnceCell<HashMap<usize, [Option<usize>; 2]>>,
}

impl Page {
    pub fn new(dom: Dom) -> Page {
        let editors = dom.nodes().filter(|node| node.tag() == "textarea").filter_map(Node::widget);
        let choices = dom.nodes().flat_map(dropdown::drawn_texts).filter_map(Node::parent);
        let values = editors.chain(choices).map(|value| value.at).collect();
        let mut outliner = Outliner { values, stand_ins: stand_in::all(&dom), ..Outliner::default() };
        if let Some(root) = dom.root() {
            outliner.element(root, Scope::default());
        }
        let Outliner { items, stand_ins, .. } = outliner;
        let controls = items.iter().enumerate().filter_map(|(index, item)| Some((item.control()?.node, index)));
        Page { controls_by_node: controls.collect(), items, dom, stand_ins, namesakes: OnceCell::new() }
    }

    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.items.iter().filter_map(Item::control)
    }

    pub fn control_at(&self, node: usize) -> Option<&Control> {
        self.items[*self.controls_by_node.get(&node)?].control()
    }

    pub fn control_by_id(&self, id: NodeId) -> Option<&Control> {
        self.control_at(self.dom.by_id(id)?.at)
    }

    /// Any element described as a control: a listed one as it is, another by its role or its text.
    pub fn describe(&self, node: usize) -> std::borrow::Cow<'_, Control> {
        if let Some(control) = self.control_at(node) {
            return std::borrow::Cow::Borrowed(control);
        }
        let node = self.dom.node(node);
        let role = if matches!(node.role(), "" | "none" | "paragraph") { "text" } else { node.role() };
        let mut control = Control { hint: None, ..Control::read(node, role) };
        if role::is_dialog(role) {
            control.name = dialog_name(node);
        }
        if control.name.is_empty() && matches!(role, "text" | "listitem" | "alert" | "status") {
            control.name = node.seen_text(200);
        }
        std::borrow::Cow::Owned(control)
    }

    /// Whether another control has the same role and name, and leads somewhere else.
    pub fn is_repeated(&self, control: &Control) -> bool {
        self.namesakes(control.node) != [None, None]
    }

    /// The nearest such controls before and after this one.
    pub fn namesakes(&self, node: usize) -> [Option<usize>; 2] {
        let all = self.namesakes.get_or_init(|| {
            let mut by_name: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
            for control in self.controls() {
                by_name.entry((control.role, control.label())).or_default().push(control.node);
            }
            let leads_alike = |nodes: &[usize]| {
                let address = self.dom.node(nodes[0]).address();
                address.is_some() && nodes.iter().all(|node| self.dom.node(*node).address() == address)
            };
            let repeated = by_name.values().filter(|nodes| nodes.len() > 1 && !leads_alike(nodes));
            let neighbours =
                |nodes: &[usize], at: usize| [at.checked_sub(1).map(|at| nodes[at]), nodes.get(at + 1).copied()];
            repeated.flat_map(|nodes| (0..nodes.len()).map(move |at| (nodes[at], neighbours(nodes, at)))).collect()
        });
        all.get(&node).copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Default)]
struct Scope {
    block: usize,
    kind: PassageKind,
    /// The role of the control around this node.
    control: Option<&'static str>,
    /// Text here is a control's name or label, so by itself it makes no passage.
    naming: bool,
    /// Text here is a field's value or a button's name, and no part of a sentence.
    muted: bool,
    /// A table row or a heading stays one passage across its blocks.
    one_line: bool,
}

#[derive(Default)]
struct Outliner {
    /// Elements whose text is a field's value, such as a code editor's lines.
    values: HashSet<usize>,
    stand_ins: HashMap<usize, StandIn>,
    items: Vec<Item>,
    run: String,
    /// Where the passage goes among the items, once it has words of its own.
    run_start: usize,
    run_has_own_words: bool,
}

impl Outliner {
    fn end_run(&mut self, scope: Scope) {
        if self.run_has_own_words {
            let text = self.run.trim_end_matches([' ', '|']).to_owned();
            self.items.insert(self.run_start, Item::Passage(Passage { node: scope.block, kind: scope.kind, text }));
        }
        self.run.clear();
        (self.run_start, self.run_has_own_words) = (self.items.len(), false);
    }

    fn words(&mut self, words: &str, scope: Scope) {
        if self.run.len() < MAX_PASSAGE_BYTES {
            text::append(&mut self.run, &words[..words.floor_char_boundary(2 * MAX_PASSAGE_BYTES)]);
            let is_own = |c: char| {
                c.is_alphanumeric()
                    || (!c.is_ascii() && !c.is_whitespace() && !"·•›»".contains(c) && !text::is_unreadable(c))
            };
            self.run_has_own_words |= !scope.naming && words.chars().any(is_own);
        }
    }

    fn control(&self, node: Node, outer: Scope) -> Option<Control> {
        let listed = operable::listed_role(node, outer.control);
        let searched = || node.ancestors().take(4).find_map(|above| self.stand_ins.get(&above.at));
        let stand_in = self.stand_ins.get(&node.at).or_else(|| node.takes_text().then(searched).flatten());
        let Some(StandIn { label, picks }) = stand_in else {
            return listed.map(|role| Control::read(node, role));
        };
        let own = name::of(node);
        let name = if own.is_empty() || node.seen_text(200).contains(&own) { label.clone() } else { own };
        let role = if *picks && !role::is_control(node.role()) { Some("combobox") } else { listed };
        role.map(|role| Control::named(node, role, name))
    }

    fn element(&mut self, node: Node, outer: Scope) {
        if node.has(Flag::Pruned) || node.attr("inert").is_some() {
            return;
        }
        let role = node.role();
        let kind = passage_kind(node).filter(|_| outer.control.is_none() || outer.control == Some("scrollable"));
        let is_block = node.has(Flag::Block) || node.tag() == "br";
        let starts_passage = kind.is_some_and(|kind| kind != outer.kind) || (is_block && !outer.one_line);
        let mut scope = outer;
        if starts_passage {
            self.end_run(outer);
            scope.block = if node.tag() == "br" { outer.block } else { node.at };
            scope.kind = kind.unwrap_or(outer.kind);
            scope.one_line = scope.kind == PassageKind::Heading || is_data_row(node);
        } else if is_block {
            self.words(" ", outer);
        }

        if role::is_dialog(role)
            && node.sight() != Sight::Hidden
            && node.descendants().any(Node::is_seen)
            && !node.descendants().take(8).any(|inner| role::is_dialog(inner.role()))
        {
            self.end_run(outer);
            self.items.push(Item::Passage(Passage {
                node: node.at,
                kind: PassageKind::Dialog,
                text: dialog_name(node),
            }));
            self.run_start = self.items.len();
        } else if matches!(node.tag(), "iframe" | "frame") && node.is_seen() && !node.rect().is_tiny() {
            self.items.push(Item::Frame(node.at));
        } else if let Some(control) = self.control(node, outer) {
            let listed = control.role;
            if listed != "scrollable" {
                // A large card is more than its name.
                scope.naming = control.name.len() < 100 || role::is_control(listed);
                scope.muted = listed == "button" || (control.is_field() && !control.is_toggle());
                scope.control = Some(listed);
            }
            self.items.push(Item::Control(control));
        } else if node.attr("control").is_some() {
            scope.naming = true;
            // Inside a box that the page draws, the native one is the same box again.
            let field = operable::behind_label(node).filter(|_| !outer.control.is_some_and(role::is_toggle));
            self.items.extend(field.map(|field| Item::Control(Control::read(field, field.role()))));
        }
        scope.muted |= !self.values.is_empty() && self.values.contains(&node.at);
        scope.naming &= !matches!(kind, Some(PassageKind::Alert));

        for child in node.children() {
            if !child.is_text() {
                self.element(child, scope);
            } else if child.is_seen() && !scope.muted {
                self.words(child.data(), scope);
            }
        }
        if starts_passage {
            self.end_run(scope);
        } else if is_block {
            let is_cell = matches!(role, "cell" | "gridcell" | "columnheader" | "rowheader");
            let ends_cell = is_cell && !self.run.is_empty() && !self.run.ends_with("| ");
            self.words(if ends_cell { " | " } else { " " }, outer);
        }
    }
}

fn dialog_name(dialog: Node) -> String {
    let heading = || {
        dialog.descendants().find(|inner| inner.role() == "heading" && inner.is_seen()).map(|title| title.seen_text(80))
    };
    Some(name::of(dialog)).filter(|name| !name.is_empty()).or_else(heading).unwrap_or_default()
}

fn passage_kind(node: Node) -> Option<PassageKind> {
    match node.role() {
        "heading" => Some(PassageKind::Heading),
        _ if node.tag() == "legend" => Some(PassageKind::Heading),
        _ => signs::message_kind(node),
    }
}

/// A row of a table that holds data, not one that lays out a page.
fn is_data_row(node: Node) -> bool {
    node.role() == "row" && node.rect().height < 150 && node.end() - node.at < 300
}
