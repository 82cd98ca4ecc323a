//! The table tools. Each becomes one query, in which no name or value of the caller's is SQL.

use crate::{
    cells::{Reading, Spelling, operand},
    table::{Table, distinct, from_json, text},
};
use command::{About, Done, Flags, Out, Result, fail, read};
use rusqlite::{Connection, params_from_iter, types::Value as Cell};
use serde_json::{Value, json};
use std::{collections::HashMap, fs};

pub const NAMES: [&str; 5] = ["table_filter", "table_select", "table_join", "table_group_aggregate", "table_pivot"];
/// The host puts a second table in the one, and adds the other to the call's result.
const OTHER_TABLE: &str = ".call/other";
const RESULT: &str = ".call/result";
const RESULT_BYTES: usize = 1 << 20;
const MOST_COLUMNS: usize = 1000;

/// A table as a query sees it: its columns are `c0`, `c1` and so on, and after them come those that are derived.
struct Source {
    name: &'static str,
    table: Table,
    derived: Vec<Vec<Cell>>,
    spelling: Spelling,
}

impl Source {
    fn sql(&self, column: usize) -> String {
        format!("{}.c{column}", self.name)
    }

    fn all(&self, columns: &[usize]) -> Vec<(String, String)> {
        columns.iter().map(|column| (self.sql(*column), self.table.columns[*column].clone())).collect()
    }

    fn every(&self) -> Vec<usize> {
        (0..self.table.columns.len()).collect()
    }

    fn named(&self, names: &Value) -> Result<Vec<usize>> {
        texts(names).map(|name| self.table.column(name)).collect()
    }

    fn derive(&mut self, cells: Vec<Cell>) -> String {
        self.derived.push(cells);
        self.sql(self.table.columns.len() + self.derived.len() - 1)
    }

    /// A column as text, with NULL for what is empty.
    fn as_text(&mut self, column: usize, change: fn(&str) -> String) -> String {
        let cell = |row: &Vec<Cell>| Some(change(text(&row[column]).trim())).filter(|text| !text.is_empty()).into();
        self.derive(self.table.rows.iter().map(cell).collect())
    }

    fn read(&self, column: usize) -> Result<Reading> {
        self.table.read(column, self.spelling)
    }

    /// A column in a form that sorts rightly.
    fn ordered(&mut self, column: usize) -> Result<String> {
        Ok(match self.read(column)? {
            Reading::Numbers(cells) | Reading::Dates(cells) => self.derive(cells),
            Reading::Text(why) => {
                if self.table.rows.first().is_some_and(|row| {
                    text(&row[column]).starts_with(|first: char| first.is_ascii_digit() || "$€£".contains(first))
                }) {
                    eprintln!("{why}, so that column was ordered as text.");
                }
                self.as_text(column, str::to_lowercase)
            }
        })
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Runs `SELECT columns FROM rest`. Each column is its SQL and its name.
fn query(sources: Vec<Source>, columns: Vec<(String, String)>, rest: &str, values: &[Cell]) -> Result<Table> {
    let (database, has_semicolons) = (Connection::open_in_memory()?, sources[0].table.has_semicolons);
    for Source { name, mut table, derived, .. } in sources {
        let names: Vec<_> = (0..(table.columns.len() + derived.len()).max(1)).map(|at| format!("c{at}")).collect();
        for cells in derived {
            table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
        table.insert(&database, name, &names)?;
    }
    let (sql, names): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    if sql.is_empty() {
        return Ok(Table::default());
    }
    let mut statement = database.prepare(&format!("SELECT {} FROM {rest}", sql.join(",")))?;
    let rows = statement.query_map(params_from_iter(values), |row| (0..sql.len()).map(|at| row.get(at)).collect())?;
    Ok(Table { columns: distinct(names), rows: rows.collect::<Result<_, _>>()?, has_semicolons })
}

fn condition(source: &mut Source, column: usize, test: &str, given: &Value, values: &mut Vec<Cell>) -> Result<String> {
    let mut bind = |cell: Cell| {
        values.push(cell);
        format!("?{}", values.len())
    };
    let lower = |given: &Value| Cell::Text(text(&from_json(given)).trim().to_lowercase());
    let as_text = |source: &mut Source| format!("coalesce({}, '')", source.as_text(column, str::to_lowercase));
    Ok(match test {
        "=" | "==" | "!=" | "in" => {
            let all = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
            let mut sql = format!(
                "{} IN ({})",
                as_text(source),
                all.iter().map(|one| bind(lower(one))).collect::<Vec<_>>().join(",")
            );
            // 1200 is also "$1,200.00", and 2025-01-31 is "31 Jan 2025".
            let is_typed = |one: &Value| one.is_number() || operand(&from_json(one), true).is_ok();
            let reading = all.iter().any(is_typed).then(|| source.read(column)).transpose()?;
            let is_date = matches!(reading, Some(Reading::Dates(_)));
            if let Some(Reading::Numbers(cells) | Reading::Dates(cells)) = reading {
                let typed: Vec<_> =
                    all.iter().filter_map(|one| operand(&from_json(one), is_date).ok()).map(bind).collect();
                sql += &format!(" OR coalesce({} IN ({}), 0)", source.derive(cells), typed.join(","));
            }
            format!("{}({sql})", if test == "!=" { "NOT " } else { "" })
        }
        "<" | "<=" | ">" | ">=" => {
            let (given_cell, reading) = (from_json(given), source.read(column)?);
            let (sql, value) = match reading {
                Reading::Numbers(cells) if cells.iter().all(|cell| *cell == Cell::Null) => return Ok("0".into()),
                Reading::Numbers(cells) => (source.derive(cells), operand(&given_cell, false)?),
                Reading::Dates(cells) => (source.derive(cells), operand(&given_cell, true)?),
                Reading::Text(why) if operand(&given_cell, false).is_ok() => {
                    fail!("{why}, so it cannot be compared with {given}")
                }
                Reading::Text(_) if operand(&given_cell, true).is_ok() => {
                    fail!("not every cell of {:?} is a date", source.table.columns[column])
                }
                Reading::Text(_) => (source.as_text(column, str::to_lowercase), lower(given)),
            };
            format!("{sql} {test} {}", bind(value))
        }
        "contains" => format!("instr({}, {}) > 0", as_text(source), bind(lower(given))),
        "starts_with" => format!("instr({}, {}) = 1", as_text(source), bind(lower(given))),
        "ends_with" => {
            format!("substr({}, -length({end}), length({end})) = {end}", as_text(source), end = bind(lower(given)))
        }
        "empty" => format!("{} {} ''", as_text(source), if given == false || given == "false" { "!=" } else { "=" }),
        _ => fail!("there is no test {test:?}. Choose from: = != < <= > >= in contains starts_with ends_with empty"),
    })
}

fn filter(mut source: Source, options: &Value) -> Result<Table> {
    let (mut conditions, mut values) = (Vec::new(), Vec::new());
    for (name, wanted) in options["where"].as_object().into_iter().flatten() {
        let column = source.table.column(name)?;
        // On a command line, a condition arrives as text.
        let parsed = wanted.as_str().and_then(|text| serde_json::from_str(text).ok()).filter(Value::is_object);
        let tests = parsed
            .as_ref()
            .unwrap_or(wanted)
            .as_object()
            .cloned()
            .unwrap_or_else(|| [("=".into(), wanted.clone())].into_iter().collect());
        let all = tests.iter().map(|(test, given)| condition(&mut source, column, test, given, &mut values));
        conditions.push(format!("({})", all.chain([Ok("1".into())]).collect::<Result<Vec<_>>>()?.join(" AND ")));
    }
    let rest = if conditions.is_empty() {
        "1".into()
    } else {
        conditions.join(if options["any"] == true { " OR " } else { " AND " })
    };
    let columns = source.all(&source.every());
    query(vec![source], columns, &format!("a WHERE {rest} ORDER BY rowid"), &values)
}

/// `ORDER BY` for names such as `-Price`. What is empty comes last either way.
fn order(source: &mut Source, names: &Value) -> Result<String> {
    let mut terms = Vec::new();
    for name in texts(names) {
        let downward = name.strip_prefix('-').filter(|_| source.table.column(name).is_err());
        let column = source.table.column(downward.unwrap_or(name))?;
        terms.push(format!("{} {} NULLS LAST,", source.ordered(column)?, if downward.is_some() { "DESC" } else { "" }));
    }
    Ok(format!("ORDER BY {} rowid", terms.concat()))
}

fn sorted(mut source: Source, names: &Value) -> Result<Table> {
    let (rest, columns) = (format!("a {}", order(&mut source, names)?), source.all(&source.every()));
    query(vec![source], columns, &rest, &[])
}

fn grouping(columns: &[(String, String)]) -> String {
    let terms: Vec<_> = columns.iter().map(|(sql, _)| sql.as_str()).collect();
    if terms.is_empty() { "a".into() } else { format!("a GROUP BY {} ORDER BY min(rowid)", terms.join(",")) }
}

fn select(source: Source, options: &Value) -> Result<Table> {
    let chosen = if options["columns"].is_null() { source.every() } else { source.named(&options["columns"])? };
    let mut columns = source.all(&chosen);
    for (old, new) in options["rename"].as_object().into_iter().flatten() {
        let sql = source.sql(source.table.column(old)?);
        columns.iter_mut().filter(|column| column.0 == sql).for_each(|column| column.1 = text(&from_json(new)).into());
    }
    let rest = if options["distinct"] == true { grouping(&columns) } else { "a ORDER BY rowid".into() };
    query(vec![source], columns, &rest, &[])
}

fn join(mut left: Source, mut right: Source, options: &Value) -> Result<Table> {
    let (ours, theirs) = (
        left.named(&options["on"])?,
        right.named(options.get("other_on").unwrap_or(&options["on"])).about("the second table")?,
    );
    if ours.is_empty() || ours.len() != theirs.len() {
        fail!("give as many columns in other_on as in on, and at least one");
    }
    let (mut columns, mut equalities) = (left.all(&left.every()), Vec::new());
    for (ours, theirs) in ours.iter().zip(&theirs) {
        // A fraction may be a version, where 1.1 is not 1.10.
        let is_whole =
            |cells: &[Cell]| cells.iter().all(|cell| !matches!(cell, Cell::Real(number) if number.fract() != 0.0));
        let (one, other) = match (left.read(*ours), right.read(*theirs)) {
            (Ok(Reading::Dates(one)), Ok(Reading::Dates(other))) => (left.derive(one), right.derive(other)),
            (Ok(Reading::Dates(_)), Err(why)) | (Err(why), Ok(Reading::Dates(_))) => return Err(why),
            (Ok(Reading::Numbers(one)), Ok(Reading::Numbers(other))) if is_whole(&one) && is_whole(&other) => {
                (left.derive(one), right.derive(other))
            }
            _ => (left.as_text(*ours, str::to_owned), right.as_text(*theirs, str::to_owned)),
        };
        equalities.push(format!("{one} = {other}"));
        columns[*ours].0 = format!("coalesce({}, {})", left.sql(*ours), right.sql(*theirs));
    }
    columns.extend(right.all(&right.every().into_iter().filter(|column| !theirs.contains(column)).collect::<Vec<_>>()));
    let kind = ["left", "right", "full"].into_iter().find(|kind| options["kind"] == *kind).unwrap_or("inner");
    let rest = format!("a {kind} JOIN b ON {} ORDER BY a.rowid NULLS LAST, b.rowid", equalities.join(" AND "));
    query(vec![left, right], columns, &rest, &[])
}

/// For `sum:Price`, its SQL and its column's name.
fn aggregate(source: &mut Source, spec: &str) -> Result<(String, String)> {
    let Some((function, name)) = spec
        .split_once(':')
        .or(spec.strip_suffix(')').and_then(|spec| spec.split_once('(')))
        .filter(|(_, name)| *name != "*")
    else {
        return if spec.to_lowercase().starts_with("count") {
            Ok(("count(*)".into(), "count".into()))
        } else {
            fail!("write {spec:?} as count, or such as sum:Price")
        };
    };
    let (function, column) = (function.trim().to_lowercase(), source.table.column(name.trim())?);
    let sql = match function.as_str() {
        "count" => format!("count({})", source.as_text(column, str::to_owned)),
        "count_distinct" => format!("count(DISTINCT {})", source.as_text(column, str::to_owned)),
        "list" => format!("group_concat({}, ', ' ORDER BY rowid)", source.as_text(column, str::to_owned)),
        "sum" | "avg" | "min" | "max" => match (source.read(column)?, function.starts_with('m')) {
            (Reading::Numbers(cells), _) => format!("{function}({})", source.derive(cells)),
            (Reading::Dates(cells), true) => format!("replace({function}({}), ' 00:00:00', '')", source.derive(cells)),
            (Reading::Dates(_), false) => fail!("{name:?} holds dates, which have no {function}"),
            (Reading::Text(why), _) => fail!("{why}, so there is no {function}. Leave out such rows with table_filter"),
        },
        _ => fail!("there is no aggregate {function:?}. Choose from: count, sum, avg, min, max, count_distinct, list"),
    };
    Ok((sql, format!("{function}_{}", source.table.columns[column])))
}

fn group(mut source: Source, by: &[usize], specs: &[&str]) -> Result<Table> {
    let is_total = |cell: &Cell| {
        ["total", "totals", "grand total", "sum"].contains(&text(cell).trim_end_matches(':').to_lowercase().as_str())
    };
    if source.table.rows.last().is_some_and(|row| row.iter().find(|cell| !text(cell).is_empty()).is_some_and(is_total))
    {
        eprintln!("The last row looks like a total, and was counted like the others. table_filter can leave it out.");
    }
    let mut columns = source.all(by);
    let rest = grouping(&columns);
    for spec in if specs.is_empty() { &["count"] } else { specs } {
        columns.push(aggregate(&mut source, spec)?);
    }
    let mut table = query(vec![source], columns, &rest, &[])?;
    // Fifteen digits are all that a float holds: 0.1 + 0.2 is 0.3.
    for cell in table.rows.iter_mut().flatten() {
        if let Cell::Real(number) = *cell {
            let number: f64 = format!("{number:.14e}").parse()?;
            *cell = if number.fract() == 0.0 && number.abs() < 1e15 {
                Cell::Integer(number as i64)
            } else {
                Cell::Real(number)
            };
        }
    }
    Ok(table)
}

fn pivot(source: Source, options: &Value) -> Result<Table> {
    let (mut by, spec) = (source.named(&options["by"])?, options["aggregate"].as_str().unwrap_or("count"));
    let width = by.len();
    by.push(source.table.column(options["column"].as_str().unwrap_or_default())?);
    let long = group(source, &by, &[spec])?;
    let (mut names, mut rows, mut places) = (long.columns[..width].to_vec(), Vec::<Vec<Cell>>::new(), HashMap::new());
    let nothing = if spec.to_lowercase().starts_with("count") { Cell::Integer(0) } else { Cell::Null };
    for row in &long.rows {
        let name = Some(text(&row[width])).filter(|name| !name.is_empty()).unwrap_or("(empty)".into());
        let column = width + names[width..].iter().position(|known| *known == name).unwrap_or(names.len() - width);
        names.extend((column == names.len()).then(|| name.into()));
        if names.len() > MOST_COLUMNS {
            fail!("that would make more than {MOST_COLUMNS} columns. Use table_group_aggregate");
        }
        let at = *places.entry(format!("{:?}", &row[..width])).or_insert(rows.len());
        rows.extend((at == rows.len()).then(|| row[..width].to_vec()));
        rows[at].resize(names.len(), nothing.clone());
        rows[at][column] = row[width + 1].clone();
    }
    rows.iter_mut().for_each(|row| row.resize(names.len(), nothing.clone()));
    Ok(Table { columns: distinct(names), rows, ..long })
}

pub fn run(flags: &Flags, out: &mut Out) -> Done {
    let options: Value = serde_json::from_str(flags.operands.first().map_or("{}", String::as_str))?;
    let choice = |name: &str, both: [&str; 2]| match options[name].as_str() {
        Some(given) if !both.contains(&given) => Err(format!("{name} is {:?} or {:?}", both[0], both[1])),
        given => Ok(given.map(|given| given == both[0])),
    };
    let spelling = Spelling {
        decimal: choice("decimal", [".", ","])?.map(|is_point| if is_point { '.' } else { ',' }),
        is_day_first: choice("dates", ["dmy", "mdy"])?,
    };
    let source = |name, table| Source { name, table, derived: Vec::new(), spelling };
    let (mut first, mut sort) =
        (source("a", Table::parse(&read("-")?, options["header_row"].as_u64())?), options.get("sort"));
    // So a selection can be sorted by a column that it leaves out.
    if let Some(names) = sort.take_if(|names| {
        flags.program == "table_select"
            && texts(names).all(|name| first.table.column(name.trim_start_matches('-')).is_ok())
    }) {
        first = source("a", sorted(first, names)?);
    }
    let mut table = match flags.program {
        _ if first.table.columns.is_empty() => Table::default(),
        "table_filter" => filter(first, &options)?,
        "table_select" => select(first, &options)?,
        "table_join" => join(first, source("b", Table::parse(&read(OTHER_TABLE)?, None).about("other")?), &options)?,
        "table_pivot" => pivot(first, &options)?,
        _ => first
            .named(&options["by"])
            .and_then(|by| group(first, &by, &texts(&options["aggregates"]).collect::<Vec<_>>()))?,
    };
    if let Some(names) = sort.filter(|_| !table.rows.is_empty()) {
        table = sorted(source("a", table), names)?;
    }
    table.rows.truncate(options["limit"].as_u64().map_or(usize::MAX, |limit| limit.min(u32::MAX.into()) as usize));
    if options["format"] == "json" {
        table.write_json(out)
    } else {
        table.write_csv(out)
    }

    let mut result = json!({"columns": table.columns, "row_count": table.rows.len()});
    let mut sizes =
        table.records().scan(0, |size, record| Some(*size + record.to_string().len()).inspect(|sum| *size = *sum));
    if sizes.all(|size| size <= RESULT_BYTES) {
        result["rows"] = table.records().collect();
    }
    fs::write(RESULT, result.to_string())?;
    Ok(0)
}
