//! `du`, `stat`, `tree`, `touch` and `truncate`, for the caller's own folder. Its files have no owners or blocks.

use crate::ends::size;
use command::{About, Done, Flags, Out, Program, Result, fail};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use std::{
    fs::{self, File, Metadata},
    time::SystemTime,
};

pub const DU: Program = Program::new(
    "du",
    "[PATH]...",
    "a|all s|summarize c|total h|human-readable b|bytes k m d|max-depth= apparent-size",
    du,
);
pub const STAT: Program = Program::new("stat", "FILE...", "c|format=", stat);
pub const TREE: Program = Program::new("tree", "[FOLDER]", "a d f s L= noreport", tree);
pub const TOUCH: Program = Program::new("touch", "FILE...", "c|no-create d|date= r|reference= m", touch);
pub const TRUNCATE: Program = Program::new("truncate", "FILE...", "s|size= c|no-create r|reference=", truncate);

/// A folder's entries in order, as paths that begin with `folder`.
fn children(folder: &str) -> Result<Vec<(String, Metadata)>> {
    let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
    let mut all = Vec::new();
    for entry in fs::read_dir(if folder.is_empty() { "." } else { folder }).about(folder)? {
        let entry = entry?;
        all.push((format!("{folder}{slash}{}", entry.file_name().to_string_lossy()), entry.metadata()?));
    }
    all.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(all)
}

/// The files in a folder at any depth, or else the path itself.
pub fn under(path: &str) -> Result<Vec<String>> {
    if !path.is_empty() && !fs::metadata(path).is_ok_and(|found| found.is_dir()) {
        return Ok(vec![path.into()]);
    }
    Ok(children(path)?.iter().map(|(path, _)| under(path)).collect::<Result<Vec<_>>>()?.concat())
}

/// Works on each operand, and goes on after one that fails.
fn each_operand(flags: &Flags, mut work: impl FnMut(&str) -> Result<()>) -> Done {
    if flags.operands.is_empty() {
        fail!("missing file operand");
    }
    Ok(flags
        .operands
        .iter()
        .filter_map(|name| work(name).about(name).err())
        .map(|why| flags.warn(why))
        .max()
        .unwrap_or(0))
}

/// Rounded up, as `du -h` does.
fn human(bytes: u64) -> String {
    let Some(power) = (1..=4).rev().find(|power| bytes >= 1 << (10 * power)) else { return bytes.to_string() };
    let (unit, letter) = (1u64 << (10 * power), b" KMGT"[power] as char);
    match (bytes * 10).div_ceil(unit) {
        tenths @ ..100 => format!("{}.{}{letter}", tenths / 10, tenths % 10),
        _ => format!("{}{letter}", bytes.div_ceil(unit)),
    }
}

fn du(flags: &Flags, out: &mut Out) -> Done {
    fn measure(
        path: &str,
        found: &Metadata,
        depth: usize,
        show: &mut dyn FnMut(&str, u64, usize, bool),
    ) -> Result<u64> {
        let mut bytes = found.len();
        if found.is_dir() {
            bytes =
                children(path)?.iter().map(|(path, found)| measure(path, found, depth + 1, show)).sum::<Result<_>>()?;
        }
        show(path, bytes, depth, found.is_dir());
        Ok(bytes)
    }
    let deepest = if flags.has("s") { 0 } else { flags.number("d")?.unwrap_or(usize::MAX) };
    let mut show = |path: &str, bytes: u64, depth: usize, is_folder: bool| {
        let amount = match flags.last_of(&["h", "b", "k", "m"]) {
            Some(("h", _)) => human(bytes),
            Some(("b", _)) => bytes.to_string(),
            Some(("m", _)) => bytes.div_ceil(1 << 20).to_string(),
            _ => bytes.div_ceil(1 << 10).to_string(),
        };
        if depth == 0 || (depth <= deepest && (is_folder || flags.has("a"))) {
            out.line(format!("{amount}\t{path}"));
        }
    };
    let mut total = 0;
    for path in if flags.operands.is_empty() { vec!["."] } else { flags.files(0) } {
        total += measure(path, &fs::metadata(path).about(path)?, 0, &mut show)?;
    }
    if flags.has("c") {
        show("total", total, 0, true);
    }
    Ok(0)
}

fn stat(flags: &Flags, out: &mut Out) -> Done {
    let format = flags.value("c").unwrap_or("  File: %n\n  Size: %s\t%F\nModify: %y");
    each_operand(flags, |name| {
        let found = fs::metadata(name)?;
        let modified = Timestamp::try_from(found.modified()?)?;
        let (mut line, mut letters) = (String::new(), format.chars());
        while let Some(letter) = letters.next() {
            line += &match if letter == '%' { letters.next() } else { None } {
                None | Some('%') => letter.to_string(),
                Some('n') => name.into(),
                Some('N') => format!("'{name}'"),
                Some('s') => found.len().to_string(),
                Some('F') if found.is_dir() => "directory".into(),
                Some('F') => if found.len() == 0 { "regular empty file" } else { "regular file" }.into(),
                Some('y') => modified.strftime("%F %T.%N +0000").to_string(),
                Some('Y') => modified.as_second().to_string(),
                Some(other) => fail!("unsupported format %{other}. It takes %n, %N, %s, %F, %y and %Y"),
            };
        }
        out.line(line);
        Ok(())
    })
}

fn tree(flags: &Flags, out: &mut Out) -> Done {
    fn draw(
        flags: &Flags,
        out: &mut Out,
        folder: &str,
        indent: &str,
        levels: usize,
        counts: &mut [u64; 2],
    ) -> Result<()> {
        let last_part = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        let mut all = children(folder)?;
        all.retain(|(path, found)| {
            (flags.has("a") || !last_part(path).starts_with('.')) && (found.is_dir() || !flags.has("d"))
        });
        for (at, (path, found)) in all.iter().enumerate() {
            let (branch, below) = if at + 1 == all.len() { ("`-- ", "    ") } else { ("|-- ", "|   ") };
            let size = if flags.has("s") { format!("[{:11}]  ", found.len()) } else { String::new() };
            out.line(format!("{indent}{branch}{size}{}", if flags.has("f") { path.clone() } else { last_part(path) }));
            counts[usize::from(found.is_file())] += 1;
            if found.is_dir() && levels > 1 {
                draw(flags, out, path, &format!("{indent}{below}"), levels - 1, counts)?;
            }
        }
        Ok(())
    }
    let (root, mut counts) = (if flags.operands.is_empty() { "." } else { flags.file(0)? }, [0; 2]);
    out.line(root);
    draw(flags, out, root, "", flags.number("L")?.unwrap_or(usize::MAX), &mut counts)?;
    if !flags.has("noreport") {
        let [folders, files] = [counts[0] + u64::from(counts != [0; 2]), counts[1]];
        let files =
            if flags.has("d") { String::new() } else { format!(", {files} file{}", if files == 1 { "" } else { "s" }) };
        out.line(format!("\n{folders} director{}{files}", if folders == 1 { "y" } else { "ies" }));
    }
    Ok(0)
}

/// Opens each operand for writing. It is made if it is missing, except with `-c`.
fn each_writable(flags: &Flags, work: impl Fn(File) -> Result<()>) -> Done {
    each_operand(flags, |name| {
        if flags.has("c") && !fs::exists(name)? {
            return Ok(());
        }
        work(File::options().write(true).create(true).truncate(false).open(name)?)
    })
}

fn touch(flags: &Flags, _: &mut Out) -> Done {
    let parse = |date: &str| match date.strip_prefix('@').and_then(|seconds| seconds.parse().ok()) {
        Some(seconds) => Timestamp::from_second(seconds),
        None => date.parse().or_else(|_| TimeZone::UTC.to_timestamp(date.parse::<DateTime>()?)),
    };
    let time = match (flags.value("d"), flags.value("r")) {
        (Some(date), _) => parse(date).about("-d takes an ISO 8601 date or @SECONDS")?.try_into()?,
        (_, Some(other)) => fs::metadata(other).about(other)?.modified()?,
        _ => SystemTime::now(),
    };
    each_writable(flags, |file| Ok(file.set_modified(time)?))
}

fn truncate(flags: &Flags, _: &mut Out) -> Done {
    let reference =
        flags.value("r").map(|other| fs::metadata(other).about(other)).transpose()?.map(|found| found.len());
    let Some(change) = flags.value("s").or(reference.map(|_| "+0")) else { fail!("give -s SIZE or -r FILE") };
    let amount = size(change.strip_prefix(['+', '-', '<', '>', '/', '%']).unwrap_or(change))?;
    each_writable(flags, |file| {
        let now = reference.unwrap_or(file.metadata()?.len());
        Ok(file.set_len(match change.as_bytes()[0] {
            b'/' | b'%' if amount == 0 => fail!("division by zero"),
            b'+' => now.saturating_add(amount),
            b'-' => now.saturating_sub(amount),
            b'<' => now.min(amount),
            b'>' => now.max(amount),
            b'/' => now / amount * amount,
            b'%' => now.next_multiple_of(amount),
            _ => amount,
        })?)
    })
}
