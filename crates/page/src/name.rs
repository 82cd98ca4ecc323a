//! Accessible names, by "Accessible Name and Description Computation 1.2". The step numbers are that spec's.

use crate::{Flag, Node, Sight, control, role, text};

/// Gathering stops here, well past what a reply shows.
const ENOUGH_BYTES: usize = 600;

pub fn of(node: Node) -> String {
    compute(node, role::is_named_by_content(node.role()))
}

/// The name of something that is clickable without a role that says so.
pub fn from_content(node: Node) -> String {
    compute(node, true)
}

fn compute(node: Node, by_content: bool) -> String {
    let mut naming = Naming { subject: node, used: Vec::new(), out: String::new() };
    naming.element(node, Way { by_content, inner: false, referred: false, hidden_too: node.sight() == Sight::Hidden });
    let mut name = naming.out;
    name.truncate(name.trim_end().len());
    name
}

#[derive(Clone, Copy)]
struct Way {
    by_content: bool,
    /// This node is a part of another node's name.
    inner: bool,
    /// Reached through `aria-labelledby`, which is followed only once.
    referred: bool,
    hidden_too: bool,
}

struct Naming<'a> {
    subject: Node<'a>,
    /// Labels already spoken, which do not count twice.
    used: Vec<usize>,
    out: String,
}

impl<'a> Naming<'a> {
    fn say(&mut self, words: &str) {
        text::append(&mut self.out, words);
    }

    /// Runs a step, and tells whether it said anything.
    fn says(&mut self, step: impl FnOnce(&mut Self)) -> bool {
        let before = self.out.len();
        step(self);
        !self.out[before..].trim().is_empty()
    }

    fn says_attribute(&mut self, node: Node, key: &str) -> bool {
        node.said(key).map(|words| self.say(words)).is_some()
    }

    fn element(&mut self, node: Node<'a>, way: Way) {
        // 2A
        if way.inner && !way.hidden_too {
            if node.has(Flag::Undisplayed) || node.is_true("aria-hidden") {
                return;
            }
            if node.has(Flag::Invisible) {
                return node.elements().for_each(|child| self.child(child, way));
            }
        }
        let _named = (!way.referred && self.says(|naming| naming.labels(node, "aria-labelledby", true))) // 2B
            || (way.inner && node != self.subject && self.embedded_value(node, way)) // 2C
            || (node.tag() != "slot" && self.says_attribute(node, "aria-label")) // 2D
            || (node.role() != "none" && self.says(|naming| naming.host_label(node, way))) // 2E
            || (way.by_content && self.says(|naming| naming.content(node, way))) // 2F
            || (node.role() != "none" && self.says_attribute(node, "title")) // 2I
            || self.says_attribute(node, "placeholder")
            || self.says_attribute(node, "aria-placeholder");
    }

    fn labels(&mut self, node: Node<'a>, key: &str, referred: bool) {
        for (index, label) in node.related(key).enumerate() {
            if self.used.contains(&label.at) && !referred {
                continue;
            }
            self.used.push(label.at);
            let hidden_too = label.sight() == Sight::Hidden || label.lineage().any(|at| at.is_true("aria-hidden"));
            if index > 0 {
                self.say(" ");
            }
            let by_content = label != node || role::is_named_by_content(node.role());
            self.element(label, Way { by_content, inner: true, referred, hidden_too });
        }
    }

    fn embedded_value(&mut self, node: Node<'a>, way: Way) -> bool {
        match node.role() {
            _ if node.has(Flag::Secret) => {}
            "textbox" | "searchbox" | "combobox" | "listbox" | "slider" | "spinbutton" | "scrollbar" => {
                match control::value_of(node) {
                    Some(value) => self.say(&value),
                    None if node.role() == "combobox" => self.content(node, way),
                    None => {}
                }
            }
            "menu" => {}
            _ => return false,
        }
        true
    }

    fn host_label(&mut self, node: Node<'a>, way: Way) {
        if !way.inner && self.says(|naming| naming.labels(node, "labels", false)) {
            return;
        }
        let caption = match (node.tag(), node.input_type()) {
            (_, kind @ ("submit" | "reset" | "button" | "image")) => {
                let worded =
                    (kind == "image" && self.says_attribute(node, "alt")) || self.says_attribute(node, "value");
                if !worded && kind != "button" && (kind != "image" || node.said("title").is_none()) {
                    self.say(if kind == "reset" { "Reset" } else { "Submit" });
                }
                return;
            }
            ("img" | "area", _) => return self.say(node.attr("alt").unwrap_or("")),
            ("fieldset", _) => "legend",
            ("table", _) => "caption",
            ("figure", _) => "figcaption",
            _ => "title",
        };
        if let Some(caption) = node.elements().find(|child| child.tag() == caption) {
            self.content(caption, Way { hidden_too: way.hidden_too || caption.tag() == "title", ..way });
        }
    }

    fn content(&mut self, node: Node<'a>, way: Way) {
        self.generated(node.attr("before"));
        node.children().for_each(|child| self.child(child, way));
        self.generated(node.attr("after"));
    }

    fn child(&mut self, child: Node<'a>, way: Way) {
        if self.out.len() > ENOUGH_BYTES || child == self.subject || self.used.contains(&child.at) {
            return;
        }
        if child.is_text() {
            return self.say(child.data());
        }
        // A tree item's name is its own line, without the branch under it.
        if self.subject.role() == "treeitem" && child.role() == "group" {
            return;
        }
        let apart = child.has(Flag::Block)
            || child.has(Flag::Spaced)
            || child.has(Flag::Undisplayed)
            || matches!(child.tag(), "br" | "img" | "svg")
            || child.said("aria-label").is_some();
        let gap = if apart { " " } else { "" };
        self.say(gap);
        self.element(child, Way { by_content: true, inner: true, ..way });
        self.say(gap);
    }

    /// `fact` is `i` (inline) or `b`, then a computed CSS `content`, such as `"→" / "next"`.
    fn generated(&mut self, fact: Option<&str>) {
        let Some((display, content)) = fact.and_then(|fact| fact.split_at_checked(1)) else { return };
        let (mut words, mut apart) = (String::new(), display == "b");
        let (mut quoted, mut depth) = (false, 0);
        let mut chars = content.chars();
        while let Some(c) = chars.next() {
            match (c, quoted) {
                ('"', _) => quoted = !quoted,
                ('\\', true) => words.extend(chars.next().map(|c| if c.is_ascii_hexdigit() { ' ' } else { c })),
                (c, true) if depth == 0 => words.push(c),
                ('(', false) => depth += 1,
                (')', false) => depth -= 1,
                ('/', false) => (words, apart) = (String::new(), true),
                _ => {}
            }
        }
        let gap = if apart && !words.is_empty() { " " } else { "" };
        self.say(&format!("{gap}{words}{gap}"));
    }
}
