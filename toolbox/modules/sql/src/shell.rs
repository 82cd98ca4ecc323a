//! `sqlite3_query_bounded`: SQLite's shell, without its dot-commands.

use crate::{
    cells::{Reading, Spelling},
    table::{Table, decode, from_json, guarded, quoted, text, to_json},
};
use command::{About, Done, Flags, Out, Program, Result, fail, read};
use rusqlite::{Batch, Connection, OpenFlags, Statement, fallible_iterator::FallibleIterator, types::Value as Cell};
use serde_json::Value;

pub const SQLITE: Program = Program::new(
    "sqlite3_query_bounded",
    "[DATABASE] [SQL]... Without SQL, the input is SQL, or JSON with sql and params",
    "csv json list header|headers noheader separator= nullvalue= readonly bail batch import== params=",
    run,
);

/// As SQLite turns a float into text.
fn real(number: f64) -> String {
    let scientific = format!("{number:.14e}");
    let Some((digits, Ok(power))) = scientific.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>()))
    else {
        return scientific.replace("inf", "Inf");
    };
    let trimmed = |digits: &str| {
        if digits.contains('.') { digits.trim_end_matches('0').to_owned() } else { format!("{digits}.") }
    };
    let pointed = |digits: String| if digits.ends_with('.') { digits + "0" } else { digits };
    match power {
        -4..15 => pointed(trimmed(&format!("{number:.*}", (14 - power) as usize))),
        _ => format!("{}e{power:+03}", pointed(trimmed(digits))),
    }
}

/// Columns of numbers become numbers, and their empty cells NULL.
fn import(database: &Connection, file: &str, name: &str) -> Result<()> {
    let mut table = Table::parse(&read(file)?, None)?;
    for column in 0..table.columns.len() {
        if let Reading::Numbers(cells) = table.read(column, Spelling { is_day_first: Some(true), decimal: None })? {
            table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row[column] = cell);
        }
    }
    table.insert(database, &quoted(name), &table.columns.iter().map(|name| quoted(name)).collect::<Vec<_>>())
}

/// A list of values is used up statement by statement, and an object is looked up by name.
fn bind(statement: &mut Statement, params: &Value, used: &mut usize) -> Result<()> {
    for at in 1..=statement.parameter_count() {
        let name = statement.parameter_name(at).unwrap_or("?").to_owned();
        let Some(value) = params.get(&name).or(params.get(&name[1..])).or(params.get(*used + at - 1)) else {
            fail!("params has no value for parameter {at} ({name})")
        };
        statement.raw_bind_parameter(at, value.as_bool().map_or(from_json(value), Cell::from))?;
    }
    *used += statement.parameter_count();
    Ok(())
}

fn print(mut statement: Statement, mode: &str, flags: &Flags, out: &mut Out) -> Result<()> {
    let separator = flags.value("separator").unwrap_or(if mode == "csv" { "," } else { "|" });
    let shown = |cell: &Cell| match cell {
        Cell::Null => flags.value("nullvalue").unwrap_or_default().into(),
        Cell::Real(number) => real(*number),
        Cell::Text(_) | Cell::Blob(_) if mode == "csv" => {
            let text = guarded(&text(cell)).into_owned();
            let is_plain = !text.is_empty()
                && !text.contains(separator)
                && text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"';".contains(&byte));
            if is_plain { text } else { quoted(&text) }
        }
        _ => text(cell).into_owned(),
    };
    let line = |cells: &[Cell]| cells.iter().map(shown).collect::<Vec<_>>().join(separator);
    let names: Vec<_> = statement.column_names().map(|name| Cell::Text(name.into())).collect();
    let (mut rows, mut is_first) = (statement.raw_query(), true);
    while let Some(row) = rows.next()? {
        let cells = (0..names.len()).map(|at| row.get(at)).collect::<Result<Vec<Cell>, _>>()?;
        if mode == "json" {
            let members: Vec<_> =
                names.iter().zip(&cells).map(|(name, cell)| format!("{}:{}", to_json(name), to_json(cell))).collect();
            out.put(format!("{}{{{}}}", if is_first { "[" } else { ",\n" }, members.join(",")));
        } else {
            if is_first && matches!(flags.last_of(&["header", "noheader"]), Some(("header", _))) {
                out.line(line(&names));
            }
            out.line(line(&cells));
        }
        is_first = false;
    }
    out.put(if mode == "json" && !is_first { "]\n" } else { "" });
    Ok(())
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let (path, mut scripts) = match &flags.operands[..] {
        [path, scripts @ ..] if !scripts.is_empty() || !path.contains(char::is_whitespace) => {
            (path.as_str(), scripts.to_vec())
        }
        scripts => (":memory:", scripts.to_vec()),
    };
    let (mut mode, mut params) =
        ("list", serde_json::from_str(flags.value("params").unwrap_or("[]")).about("--params")?);
    if scripts.is_empty() && !flags.values("import").any(|file| file == "-") {
        let script = decode(&read("-")?)?.into_owned();
        match serde_json::from_str::<Value>(&script) {
            Ok(mut request) if request["sql"].is_string() => {
                (mode, params) = ("json", request["params"].take());
                scripts.extend(request["sql"].as_str().map(String::from));
            }
            _ => scripts.push(script),
        }
    }
    let how = if flags.has("readonly") { OpenFlags::SQLITE_OPEN_READ_ONLY } else { OpenFlags::default() };
    let database = Connection::open_with_flags(path, how)?;
    for pair in flags.values("import").collect::<Vec<_>>().chunks_exact(2) {
        import(&database, pair[0], pair[1]).about(pair[0])?;
    }
    let (mode, mut used) = (flags.last_of(&["csv", "json", "list"]).map_or(mode, |(flag, _)| flag), 0);
    for script in &scripts {
        if let Some(command) = script.split_whitespace().next().filter(|word| word.starts_with('.')) {
            fail!("unsupported command {command}. Use the flags, --import FILE TABLE, or select from sqlite_schema");
        }
        let mut statements = Batch::new(&database, script);
        while let Some(mut statement) = statements.next()? {
            bind(&mut statement, &params, &mut used)?;
            print(statement, mode, flags, out)?;
        }
    }
    Ok(0)
}
