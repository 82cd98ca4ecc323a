//! What a person can see, as Markdown or as plain text.

use crate::{Flag, Node, Spot, View, control, role, tables, text};

/// The blocks of the page, or of a part of it, in order.
pub fn blocks(view: &View, within: Option<Spot>) -> Vec<String> {
    let mut writer = Writer { view, blocks: Vec::new(), line: String::new(), prefix: String::new(), indent: 0 };
    let start = within.or(view.top().dom.root().map(|root| Spot { frame: 0, node: root.at }));
    if let Some(start) = start {
        writer.element(start.frame, view.node(start));
    }
    writer.end_block();
    writer.blocks
}

/// The seen text of every frame, for checks. It holds no field's value, so typing cannot satisfy a check.
pub fn visible_text(view: &View) -> String {
    fn gather(node: Node, out: &mut String) {
        let gap = if node.has(Flag::Block) || node.tag() == "br" { " " } else { "" };
        text::append(out, gap);
        if node.is_seen() && matches!(node.input_type(), "submit" | "button" | "reset") {
            text::append(out, node.attr("value").unwrap_or(""));
        }
        let is_editor = node.has(Flag::Editable)
            || node.elements().any(|child| child.role() == "textbox" && child.widget().is_some());
        for child in node.children().filter(|_| !is_editor) {
            if !child.is_text() {
                gather(child, out);
            } else if child.is_seen() {
                text::append(out, child.data());
            }
        }
        text::append(out, gap);
    }
    let mut out = String::new();
    view.frames.iter().filter_map(|frame| frame.page.dom.root()).for_each(|root| gather(root, &mut out));
    out
}

struct Writer<'a> {
    view: &'a View,
    blocks: Vec<String>,
    line: String,
    /// What the next block starts with, such as `## ` or `- `.
    prefix: String,
    indent: usize,
}

impl Writer<'_> {
    fn end_block(&mut self) {
        let line = self.line.trim();
        if !line.is_empty() {
            self.blocks.push(format!("{}{line}", std::mem::take(&mut self.prefix)));
        }
        self.line.clear();
    }

    fn say(&mut self, words: &str) {
        text::append(&mut self.line, words);
    }

    fn children(&mut self, frame: usize, node: Node) {
        for child in node.children() {
            if !child.is_text() {
                self.element(frame, child);
            } else if child.is_seen() {
                self.say(child.data());
            }
        }
    }

    fn element(&mut self, frame: usize, node: Node) {
        if let Some(shown) = stand_in(node) {
            return self.say(&format!(" {shown} "));
        }
        if let Some(inner) = matches!(node.tag(), "iframe" | "frame")
            .then(|| self.view.frame_in(Spot { frame, node: node.at }))
            .flatten()
        {
            return self.view.frames[inner].page.dom.root().into_iter().for_each(|root| self.element(inner, root));
        }
        if !node.has(Flag::Block) && node.tag() != "br" {
            return self.inline(frame, node);
        }
        self.end_block();
        match (node.role(), node.tag()) {
            (_, "pre") if node.is_seen() => {
                let code: String = node
                    .descendants()
                    .filter(|inner| inner.is_seen())
                    .map(|inner| if inner.tag() == "br" { "\n" } else { inner.data() })
                    .collect();
                self.blocks.push(format!("```\n{}\n```", code.replace(text::is_unreadable, "").trim_matches('\n')));
            }
            ("table" | "grid" | "treegrid", _) if tables::holds_data(node) => {
                self.blocks.extend(tables::Table::read(node).markdown())
            }
            ("list", tag) => {
                self.indent += 1;
                let first = node.attr("start").and_then(|start| start.parse::<u32>().ok()).unwrap_or(1) as usize;
                for (index, item) in node.elements().enumerate() {
                    let bullet = if tag == "ol" { format!("{}.", first + index) } else { "-".into() };
                    self.prefix = format!("{}{bullet} ", "  ".repeat((self.indent - 1).min(6)));
                    self.element(frame, item);
                    self.end_block();
                }
                self.prefix.clear();
                self.indent -= 1;
            }
            ("heading", tag) => {
                let level =
                    node.attr("aria-level").or(tag.strip_prefix('h')).and_then(|level| level.parse().ok()).unwrap_or(2);
                self.prefix = format!("{} ", "#".repeat(usize::clamp(level, 1, 6)));
                self.say(&node.seen_text(2000));
                self.end_block();
                self.prefix.clear();
            }
            (_, "tr") if node.rect().height < 100 => self.say(&node.seen_text(20_000)),
            _ => self.children(frame, node),
        }
        self.end_block();
        if (node.has(Flag::Scrolls) || node.attr("aria-rowcount").is_some())
            && node.is_seen()
            && control::is_partly_drawn(node)
        {
            self.blocks.push("(partial: scroll this list for the rest)".into());
        }
    }

    fn inline(&mut self, frame: usize, node: Node) {
        let mark = match node.tag() {
            "b" | "strong" => "**",
            "em" => "*",
            "code" | "kbd" => "`",
            "s" | "del" => "~~",
            _ => "",
        };
        let words = if mark.is_empty() || node.descendants().any(|inner| inner.has(Flag::Block)) {
            String::new()
        } else {
            node.seen_text(20_000)
        };
        let gap = if node.has(Flag::Spaced) { " " } else { "" };
        self.say(gap);
        if words.is_empty() {
            self.children(frame, node);
        } else {
            let edge = |piece: Option<Node>, is_spaced: fn(&str) -> bool| {
                if piece.is_some_and(|it| is_spaced(it.data())) { " " } else { "" }
            };
            let before = edge(node.descendants().next(), |data| data.starts_with(' '));
            let after = edge(node.descendants().next_back(), |data| data.ends_with(' '));
            self.say(&format!("{before}{mark}{words}{mark}{after}"));
        }
        self.say(gap);
    }
}

/// What is written for a form field or a picture.
pub(crate) fn stand_in(node: Node) -> Option<String> {
    if !matches!(node.tag(), "input" | "select" | "textarea" | "img") || !node.is_seen() {
        return None;
    }
    Some(match node.role() {
        // A long description is not something that a person sees.
        "image" => format!("![{}]", node.said("alt").filter(|alt| alt.len() <= 60)?),
        "none" | "" => return None,
        role if role::is_toggle(role) => if node.has(Flag::Checked) { "[x]" } else { "[ ]" }.into(),
        _ if node.has(Flag::Secret) => if node.said("value").is_some() { "[password]" } else { "[]" }.into(),
        "textbox" if node.widget().is_some() => {
            return control::is_partly_drawn(node).then(|| "(partial editor)".into());
        }
        _ => format!("[{}]", control::value_of(node).or(node.attr("value").map(Into::into)).unwrap_or_default()),
    })
}

/// The blocks that answer a query, best first, each under its heading.
pub fn answering(blocks: &[String], query: &str, max_bytes: usize) -> Vec<String> {
    let mut heading = None;
    let mut table_head = None;
    let mut heads = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        heading = if block.starts_with('#') { Some(index) } else { heading };
        table_head = if block.starts_with('|') { table_head.or(Some(index)) } else { None };
        heads.push([heading, table_head]);
    }
    let titles =
        heads.iter().map(|[heading, table_head]| heading.filter(|_| table_head.is_none()).map_or("", |at| &blocks[at]));
    let documents: Vec<_> =
        blocks.iter().zip(titles).map(|(body, title)| tabwire_matching::Document { title, body }).collect();
    let mut kept = std::collections::BTreeSet::new();
    let mut bytes = 0;
    for index in tabwire_matching::search(query, &documents) {
        bytes += blocks[index].len();
        if bytes > max_bytes && !kept.is_empty() {
            break;
        }
        kept.insert(index);
        kept.extend(heads[index].iter().flatten());
    }
    kept.into_iter().map(|index| blocks[index].clone()).collect()
}
