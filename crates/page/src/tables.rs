//! Tables as rows of text, from `<table>` and from ARIA grids.

use crate::{Flag, Node, NodeId, Spot, View, control, markdown, name, text};
use std::collections::BTreeMap;

const MAX_SPAN: usize = 100;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    pub name: String,
    /// Never blank and never the same twice, so that they can be keys.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The page has drawn only some of the rows.
    pub partial: bool,
    has_header: bool,
    /// The page's own number for each row, where it numbers them all.
    numbers: Vec<u32>,
    /// The number that it says its last row has.
    last_number: Option<u32>,
    /// The frame and the panel whose scrolling draws the other rows.
    pub panel: Option<(usize, NodeId)>,
}

fn is_table(node: Node) -> bool {
    matches!(node.role(), "table" | "grid" | "treegrid")
}

fn is_cell(node: &Node) -> bool {
    matches!(node.role(), "cell" | "gridcell" | "columnheader" | "rowheader")
}

/// The descendants that fit, without looking inside them.
fn outermost<'a>(node: Node<'a>, fits: impl Fn(&Node) -> bool) -> Vec<Node<'a>> {
    let (mut found, mut at) = (Vec::new(), node.at + 1);
    while at < node.end() {
        let inner = node.dom.node(at);
        at = if fits(&inner) { inner.end() } else { at + 1 };
        found.extend(Some(inner).filter(|inner| fits(inner) && inner.sight() <= crate::Sight::Tucked));
    }
    found
}

/// False for a table that only lays out a page or a form.
pub fn holds_data(table: Node) -> bool {
    let is_layout_part = |inner: Node| is_table(inner) || matches!(inner.tag(), "form" | "iframe" | "h1" | "h2" | "h3");
    let has_header = table.descendants().any(|inner| inner.role() == "columnheader");
    let rows = outermost(table, |node| node.role() == "row");
    let is_grid = rows.len() > 1 && rows.iter().take(3).any(|row| outermost(*row, is_cell).len() > 1);
    (has_header && !table.descendants().any(is_table)) || (is_grid && !table.descendants().any(is_layout_part))
}

pub fn all(view: &View, within: Option<Spot>) -> Vec<Table> {
    let mut tables = Vec::new();
    for (frame, page) in view.frames.iter().map(|frame| &frame.page).enumerate() {
        let spot = |node: &Node| Spot { frame, node: node.at };
        let is_wanted = |node: &Node| {
            within.is_none_or(|within| view.contains(within, spot(node)) || view.contains(spot(node), within))
        };
        let mut heading: Option<Table> = None;
        for node in page.dom.seen().filter(|node| is_table(*node) && holds_data(*node)) {
            let mut table = Table::read(node);
            let head = heading.take().filter(|head| head.heads(&table));
            heading = table.rows.is_empty().then(|| table.clone());
            if let Some(head) = &head {
                table.columns = head.columns[..table.columns.len()].into();
                table.has_header = true;
                tables.pop_if(|last| last == head);
            }
            if table.partial && !table.numbers.is_empty() {
                table.panel = panel_of(node).map(|panel| (frame, panel.id()));
            }
            tables.extend(is_wanted(&node).then_some(table));
        }
    }
    tables
}

fn panel_of(table: Node) -> Option<Node> {
    let last_row = table.descendants().rfind(|node| node.role() == "row")?;
    last_row.ancestors().find(|above| above.scroll().is_some_and(|(_, total)| total > above.rect().height + 4))
}

/// Each row's number and cells. A grid may draw its rows in any order, and one row in several parts.
fn rows_of(table: Node<'_>) -> Vec<(Option<u32>, Node<'_>, Vec<Node<'_>>)> {
    let number = |node: Node, key| node.attr(key).and_then(|number| number.parse::<u32>().ok());
    let rows = outermost(table, |node| node.role() == "row").into_iter();
    let mut rows: Vec<_> = rows.map(|row| (number(row, "aria-rowindex"), row, outermost(row, is_cell))).collect();
    if rows.iter().all(|row| row.0.is_some()) {
        rows.sort_by_key(|row| row.0);
        rows.dedup_by(|later, row| (later.0 == row.0).then(|| row.2.append(&mut later.2)).is_some());
        rows.iter_mut().for_each(|row| row.2.sort_by_key(|cell| number(*cell, "aria-colindex")));
    }
    rows
}

fn cell_text(cell: Node) -> String {
    let words = cell.seen_text(20_000);
    let is_field = |inner: &Node| crate::role::is_field(inner.role());
    if !words.is_empty() && !cell.descendants().any(|inner| is_field(&inner)) {
        return words;
    }
    // An icon or a box stands for a value.
    let shown = cell.descendants().filter(|inner| inner.is_seen()).find_map(|inner| match inner.role() {
        "checkbox" | "radio" | "switch" => {
            Some((inner.has(Flag::Checked) || inner.is_true("aria-checked")).to_string())
        }
        _ if inner.has(Flag::Secret) => markdown::stand_in(inner),
        _ if is_field(&inner) => control::value_of(inner),
        _ if words.is_empty() && !inner.is_text() => Some(name::of(inner)).filter(|name| !name.is_empty()),
        _ => None,
    });
    let shown = shown.filter(|shown| !words.contains(shown.as_str())).unwrap_or_default();
    text::tidy(&format!("{words} {shown}"))
}

impl Table {
    pub fn read(table: Node) -> Table {
        let mut grid: Vec<Vec<String>> = Vec::new();
        let mut header_rows = 0;
        // For each column, a cell from a row above that reaches down into this one.
        let mut hanging: Vec<(usize, String)> = Vec::new();
        let mut numbers = Vec::new();
        for (number, row, cells) in rows_of(table) {
            let is_header = row.parent().is_some_and(|group| group.tag() == "thead")
                || cells.iter().all(|cell| cell.role() == "columnheader");
            header_rows += usize::from(is_header && header_rows == grid.len() && !cells.is_empty());
            let mut line = Vec::new();
            let mut cells = cells.into_iter();
            loop {
                if let Some((left @ 1.., words)) = hanging.get_mut(line.len()) {
                    *left -= 1;
                    line.push(words.clone());
                    continue;
                }
                let Some(cell) = cells.next() else { break };
                let span =
                    |key: &str| cell.attr(key).and_then(|span| span.parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN);
                let words = cell_text(cell);
                for part in 0..span("colspan") {
                    let words = if part == 0 || is_header { words.clone() } else { String::new() };
                    hanging.resize(hanging.len().max(line.len() + 1), (0, String::new()));
                    hanging[line.len()] = (span("rowspan") - 1, words.clone());
                    line.push(words);
                }
            }
            if !line.is_empty() {
                if grid.len() >= header_rows && line.iter().any(|cell| !cell.is_empty()) {
                    numbers.push(number);
                }
                grid.push(line);
            }
        }
        let width = grid.iter().map(Vec::len).max().unwrap_or(0);
        grid.iter_mut().for_each(|line| line.resize(width, String::new()));
        let mut rows = grid.split_off(header_rows.min(grid.len()));
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        let mut columns: Vec<String> = Vec::new();
        for column in 0..width {
            let mut parts: Vec<&str> =
                grid.iter().map(|line| &*line[column]).filter(|part| !matches!(*part, "" | "true" | "false")).collect();
            parts.dedup();
            let title = parts.join(" ");
            columns.push(if title.is_empty() || columns.contains(&title) {
                format!("{} {}", if title.is_empty() { "column" } else { &title }, column + 1)
            } else {
                title
            });
        }
        let partial = table.lineage().take(3).any(control::is_partly_drawn);
        let numbers = numbers.into_iter().collect::<Option<_>>().unwrap_or_default();
        Table {
            name: name::of(table),
            columns,
            rows,
            partial,
            has_header: grid.iter().flatten().any(|title| !title.is_empty()),
            numbers,
            last_number: table.attr("aria-rowcount").and_then(|count| count.parse().ok()),
            panel: None,
        }
    }

    /// A header that stays in place is often a table of its own, with a spare cell over the scroll bar.
    fn heads(&self, body: &Table) -> bool {
        let spare = self.columns.len().checked_sub(body.columns.len());
        self.has_header && self.rows.is_empty() && !body.has_header && matches!(spare, Some(0 | 1))
    }

    /// Takes in the rows that another look at the same grid has drawn.
    pub fn absorb(&mut self, other: Table) {
        let mut all: BTreeMap<_, _> = self.numbers.drain(..).zip(self.rows.drain(..)).collect();
        all.extend(other.numbers.into_iter().zip(other.rows));
        (self.numbers, self.rows) = all.into_iter().unzip();
    }

    pub fn lacks_rows(&self) -> bool {
        self.numbers.windows(2).any(|pair| pair[1] - pair[0] > 1) || self.numbers.last().copied() != self.last_number
    }

    /// One line for each row.
    pub fn markdown(&self) -> Vec<String> {
        let line = |cells: &Vec<String>| {
            format!("|{}|", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join("|"))
        };
        let head = self.has_header.then(|| format!("{}\n|{}", line(&self.columns), "-|".repeat(self.columns.len())));
        Some(self.name.clone())
            .filter(|name| !name.is_empty())
            .into_iter()
            .chain(head)
            .chain(self.rows.iter().map(line))
            .collect()
    }

    /// RFC 4180. A cell that a spreadsheet would run as a formula gets an apostrophe first.
    pub fn csv(&self) -> String {
        let field = |cell: &String| {
            let is_number =
                cell.trim_start_matches(['-', '+']).chars().all(|c| c.is_ascii_digit() || ".,% ".contains(c));
            let guard =
                if cell.starts_with(['=', '@']) || (cell.starts_with(['+', '-']) && !is_number) { "'" } else { "" };
            if cell.contains([',', ';', '"']) {
                format!("\"{guard}{}\"", cell.replace('"', "\"\""))
            } else {
                format!("{guard}{cell}")
            }
        };
        let line = |cells: &Vec<String>| cells.iter().map(field).collect::<Vec<_>>().join(",") + "\n";
        std::iter::once(&self.columns).chain(&self.rows).map(line).collect()
    }

    pub fn records(&self) -> Vec<serde_json::Value> {
        self.rows.iter().map(|row| self.columns.iter().cloned().zip(row.iter().cloned()).collect()).collect()
    }
}
