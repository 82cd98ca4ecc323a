//! `csvtool`.

use crate::table::{Records, Table, decode, text, write_record};
use command::{About, Done, Flags, Out, Program, Result, fail, read};

pub const CSVTOOL: Program = Program::new(
    "csvtool",
    "col 1,3-4 | namedcol A,B | head N | drop N | height | width | transpose | cat | json, then [FILE]",
    "t= u=",
    run,
);

fn separator(flags: &Flags, flag: &str) -> Result<Option<u8>> {
    Ok(match flags.value(flag).map(str::as_bytes) {
        None => None,
        Some(b"TAB") => Some(b'\t'),
        Some(b"COMMA") => Some(b','),
        Some([one]) => Some(*one),
        Some(_) => fail!("-{flag} takes one character, TAB or COMMA"),
    })
}

fn numbered(list: &str, width: usize) -> Result<Vec<usize>> {
    let mut all = Vec::new();
    for part in list.split(',') {
        let (from, to) = part.split_once('-').unwrap_or((part, part));
        let number = |text: &str| {
            text.parse::<std::num::NonZeroU16>()
                .map(|number| usize::from(number.get()))
                .about(format!("column '{part}'"))
        };
        all.extend(number(from)? - 1..if to.is_empty() { width } else { number(to)? });
    }
    Ok(all)
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let [command, argument] = [0, 1].map(|at| flags.operands.get(at).map_or("", String::as_str));
    let takes_argument = ["col", "cols", "namedcol", "head", "take", "drop"].contains(&command);
    let records =
        Records::parse(&decode(&read(flags.file(1 + usize::from(takes_argument))?)?)?, separator(flags, "t")?)?;
    let delimiter = separator(flags, "u")?.unwrap_or(b',').into();
    let (rows, width) = (
        records.rows.iter().map(|(_, cells)| cells),
        records.rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0),
    );
    let cell = |cells: &Vec<String>, at: usize| cells.get(at).cloned().unwrap_or_default();
    match command {
        "height" => out.line(rows.len().to_string()),
        "width" => out.line(width.to_string()),
        "cat" => rows.for_each(|cells| write_record(cells, delimiter, out)),
        "head" | "take" => {
            rows.take(argument.parse().about(command)?).for_each(|cells| write_record(cells, delimiter, out))
        }
        "drop" => rows.skip(argument.parse().about(command)?).for_each(|cells| write_record(cells, delimiter, out)),
        "transpose" => {
            (0..width).for_each(|at| write_record(rows.clone().map(|cells| cell(cells, at)), delimiter, out))
        }
        "col" | "cols" => {
            let columns = numbered(argument, width)?;
            rows.for_each(|cells| write_record(columns.iter().map(|at| cell(cells, *at)), delimiter, out));
        }
        "namedcol" => {
            let table = Table::of_records(records, None)?;
            let columns = argument.split(',').map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
            write_record(columns.iter().map(|at| &table.columns[*at]), delimiter, out);
            table.rows.iter().for_each(|row| write_record(columns.iter().map(|at| text(&row[*at])), delimiter, out));
        }
        "json" => Table::of_records(records, None)?.write_json(out),
        _ => fail!("unsupported command '{command}'. Give {}", CSVTOOL.usage),
    }
    Ok(0)
}
