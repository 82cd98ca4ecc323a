//! A table: read from CSV as spreadsheets save it or from JSON, and written so that no cell becomes a formula.

use command::{Failure, Out, Result, fail};
use rusqlite::{Connection, params_from_iter, types::Value as Cell};
use serde_json::{Map, Value};
use std::{borrow::Cow, collections::HashMap};

/// A last line that is added to the text, and that a quote which is never closed would swallow.
const SENTINEL: &str = "\u{1}";
const SAMPLE_ROWS: usize = 100;

#[derive(Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Such files come from places that write a decimal comma.
    pub has_semicolons: bool,
}

/// A CSV's rows that are not empty, each with its line.
pub struct Records {
    pub rows: Vec<(u64, Vec<String>)>,
    delimiter: u8,
}

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text),
        _ => fail!("the table is not UTF-8 text. Save it as CSV UTF-8"),
    }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, Vec<String>)> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let row = |row: csv::StringRecord| {
        (row.position().map_or(0, csv::Position::line), row.iter().map(String::from).collect::<Vec<_>>())
    };
    reader.into_records().flatten().map(row).filter(|(_, cells)| extent(cells) > 0)
}

/// How many cells there are, up to the last that is filled.
fn extent(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |at| at + 1)
}

/// How often the commonest width occurs, and that width.
fn commonest(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = HashMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().map(|(width, count)| (count, width)).max().unwrap_or_default()
}

impl Records {
    pub fn parse(text: &str, delimiter: Option<u8>) -> Result<Records> {
        let (declared, text) = match text.trim_start_matches('"').as_bytes() {
            [b's', b'e', b'p', b'=', mark, ..] if mark.is_ascii() => {
                (Some(*mark), &text[text.find(['\r', '\n']).unwrap_or(text.len())..])
            }
            _ => (None, text),
        };
        let fit = |mark: &u8| {
            let widths: Vec<_> = records(text, *mark).take(SAMPLE_ROWS).map(|(_, cells)| cells.len()).collect();
            Some(commonest(widths.iter().copied().filter(|width| *width > 1)))
                .filter(|(count, _)| 2 * count >= widths.len())
                .unwrap_or_default()
        };
        let delimiter = delimiter.or(declared).or_else(|| b"|\t;,".iter().copied().max_by_key(fit)).unwrap_or(b',');
        let mut rows: Vec<_> = records(&format!("{text}\n{SENTINEL}"), delimiter).collect();
        match rows.pop() {
            Some((line, cells)) if cells != [SENTINEL] => fail!("a quote on line {line} is never closed"),
            _ => Ok(Records { rows, delimiter }),
        }
    }
}

fn starts_formula(text: &str) -> bool {
    let text = text.trim_start();
    let is_number = || text.chars().skip(1).all(|letter| letter.is_ascii_digit() || ".,% \u{a0}$€£¥".contains(letter));
    text.starts_with(['=', '@', '＝', '＠', '＋', '－']) || (text.starts_with(['+', '-']) && !is_number())
}

/// Text that a spreadsheet shows, and does not run.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if starts_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// A cell without its padding, or what guards it from a spreadsheet.
fn bare(cell: &str) -> String {
    let cell = cell.trim();
    let unwrapped =
        cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"'));
    unwrapped.or(cell.strip_prefix('\'').filter(|rest| starts_formula(rest))).unwrap_or(cell).replace("\r\n", "\n")
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

pub fn write_record<S: AsRef<str>>(cells: impl IntoIterator<Item = S>, delimiter: char, out: &mut Out) {
    let field = |cell: S| {
        let cell = guarded(cell.as_ref());
        if cell.contains([delimiter, ',', ';', '\t', '"', '\n', '\r']) { quoted(&cell) } else { cell.into_owned() }
    };
    let line = cells.into_iter().map(field).collect::<Vec<_>>().join(&delimiter.to_string());
    out.line(if line.is_empty() { "\"\"" } else { &line });
}

pub fn text(cell: &Cell) -> Cow<'_, str> {
    match cell {
        Cell::Null => "".into(),
        Cell::Integer(number) => number.to_string().into(),
        Cell::Real(number) => number.to_string().into(),
        Cell::Text(text) => text.into(),
        Cell::Blob(bytes) => String::from_utf8_lossy(bytes),
    }
}

pub fn from_json(value: &Value) -> Cell {
    match (value, value.as_i64(), value.as_f64()) {
        (Value::Null, ..) => Cell::Null,
        (Value::String(text), ..) => Cell::Text(text.clone()),
        (_, Some(whole), _) => Cell::Integer(whole),
        (.., Some(number)) if value.is_f64() => Cell::Real(number),
        _ => Cell::Text(value.to_string()),
    }
}

pub fn to_json(cell: &Cell) -> Value {
    match cell {
        Cell::Null => Value::Null,
        Cell::Integer(number) => (*number).into(),
        Cell::Real(number) => (*number).into(),
        _ => text(cell).into(),
    }
}

/// Gives every column a name of its own.
pub fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for name in names {
        let name = if name.is_empty() { format!("column{}", all.len() + 1) } else { name };
        let mut tries = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
        all.extend(tries.find(|name| !all.iter().any(|taken| taken.eq_ignore_ascii_case(name))));
    }
    all
}

impl Table {
    pub fn parse(bytes: &[u8], header_row: Option<u64>) -> Result<Table> {
        let text = decode(bytes)?;
        // A model often sends a table in a Markdown fence.
        let fenced =
            text.trim().strip_prefix("```").and_then(|rest| Some(rest.strip_suffix("```")?.split_once('\n')?.1));
        let text = fenced.unwrap_or(&text);
        match serde_json::from_str(text) {
            Ok(value @ (Value::Array(_) | Value::Object(_))) => Table::of_json(&value),
            Err(why) if ["[{", "{\"", "[\n"].iter().any(|start| text.starts_with(start)) => {
                fail!("the table is not valid JSON: {why}")
            }
            _ => Table::of_records(Records::parse(text, None)?, header_row),
        }
    }

    pub fn of_records(Records { mut rows, delimiter }: Records, header_row: Option<u64>) -> Result<Table> {
        let (_, usual) = commonest(rows.iter().take(SAMPLE_ROWS).map(|(_, cells)| extent(cells)));
        let is_header =
            |(line, cells): &(u64, Vec<String>)| header_row.map_or(extent(cells) >= usual, |row| *line >= row);
        let Some(at) = rows.iter().position(is_header) else {
            fail!("the table is empty. Give it as `table` or `input`")
        };
        let (line, mut header) = rows.drain(..=at).next_back().unwrap_or_default();
        if at > 0 && header_row.is_none() {
            if header.iter().all(|name| !name.contains(char::is_alphabetic)) {
                fail!("line {line} is the first full row, but it does not look like a header. Give header_row");
            }
            eprintln!("The header was taken from line {line}. If it is elsewhere, give header_row.");
        }
        let width = rows.iter().map(|(_, cells)| extent(cells).min(header.len())).fold(extent(&header), usize::max);
        header.truncate(width);
        let mut table = Table {
            columns: distinct(header.iter().map(|name| bare(name))),
            rows: vec![],
            has_semicolons: delimiter == b';',
        };
        for (line, cells) in rows {
            if extent(&cells) > width {
                fail!(
                    "line {line} has {} cells, and the header {width}. Quote the cells that hold a separator",
                    extent(&cells)
                );
            }
            table.rows.push(
                (0..width).map(|at| Cell::Text(cells.get(at).map_or(String::new(), |cell| bare(cell)))).collect(),
            );
        }
        Ok(table)
    }

    fn of_json(value: &Value) -> Result<Table> {
        if let Some([_, _, ..]) = value["tables"].as_array().map(Vec::as_slice) {
            eprintln!("The first of several tables was used. For another, pass the path tables.1 and so on.");
        }
        let Some(rows) = value.as_array().or(value["rows"].as_array()) else {
            fail!("a table in JSON is a list of rows")
        };
        if let Some(Value::Array(header)) = rows.first() {
            let columns = distinct(header.iter().map(|name| text(&from_json(name)).into()));
            let row = |row: &Value| match row.as_array() {
                Some(cells) if cells.len() <= columns.len() => {
                    Ok((0..columns.len()).map(|at| from_json(&row[at])).collect())
                }
                _ => Err(Failure("each row must be a list no longer than the first, which names the columns".into())),
            };
            return Ok(Table { rows: rows[1..].iter().map(row).collect::<Result<_>>()?, columns, ..Table::default() });
        }
        let listed = value.get("columns").unwrap_or(&value["tables"][0]["columns"]).as_array().into_iter().flatten();
        let mut names: Map<_, _> = listed.filter_map(|name| Some((name.as_str()?.to_owned(), Value::Null))).collect();
        for row in rows {
            let Some(row) = row.as_object() else { fail!("each row must be an object, or each a list") };
            names.extend(row.keys().map(|name| (name.clone(), Value::Null)));
        }
        let rows = rows.iter().map(|row| names.keys().map(|name| from_json(&row[name])).collect()).collect();
        Ok(Table { columns: distinct(names.keys().cloned()), rows, ..Table::default() })
    }

    /// Case, spaces and underscores count only where they tell two columns apart.
    pub fn column(&self, name: &str) -> Result<usize> {
        let loose =
            |name: &str| name.to_lowercase().replace(|letter: char| letter.is_whitespace() || letter == '_', "");
        let alike: Vec<_> = (0..self.columns.len()).filter(|at| loose(&self.columns[*at]) == loose(name)).collect();
        let found =
            self.columns.iter().position(|known| known == name).or(alike.first().copied().filter(|_| alike.len() == 1));
        found.ok_or_else(|| Failure(format!("there is no column {name:?}. Choose from: {:?}", self.columns)))
    }

    pub fn records(&self) -> impl Iterator<Item = Value> {
        self.rows.iter().map(|row| self.columns.iter().cloned().zip(row.iter().map(to_json)).collect())
    }

    pub fn write_csv(&self, out: &mut Out) {
        if !self.columns.is_empty() {
            write_record(&self.columns, ',', out);
        }
        self.rows.iter().for_each(|row| write_record(row.iter().map(text), ',', out));
    }

    pub fn write_json(&self, out: &mut Out) {
        out.put("[");
        self.records()
            .enumerate()
            .for_each(|(at, record)| out.put(format!("{}{record}", if at > 0 { ",\n" } else { "" })));
        out.line("]");
    }

    /// Puts the rows into SQLite. `name` and `columns` are SQL.
    pub fn insert(&self, into: &Connection, name: &str, columns: &[String]) -> Result<()> {
        let transaction = into.unchecked_transaction()?;
        into.execute_batch(&format!("CREATE TABLE IF NOT EXISTS {name} ({})", columns.join(",")))?;
        let mut insert = into.prepare(&format!(
            "INSERT INTO {name} ({}) VALUES ({})",
            columns.join(","),
            vec!["?"; columns.len()].join(",")
        ))?;
        self.rows.iter().try_for_each(|row| insert.execute(params_from_iter(row)).map(drop))?;
        Ok(transaction.commit()?)
    }
}
