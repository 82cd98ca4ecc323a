//! `diff`, for two files.

use command::{Done, Flags, Out, Program, chomp, fail, lines_of, read};
use similar::{Algorithm, DiffTag};
use std::{borrow::Cow, collections::HashMap, ops::Range};

pub const DIFF: Program = Program::new(
    "diff",
    "OLD NEW",
    "u unified? U= q|brief s|report-identical-files i|ignore-case w|ignore-all-space b|ignore-space-change \
     Z|ignore-trailing-space strip-trailing-cr L|label= a|text N|new-file d|minimal normal",
    run,
)
.failing_with(2);

/// What is compared of a line.
fn essence<'a>(line: &'a [u8], flags: &Flags) -> Cow<'a, [u8]> {
    let mut line = Cow::from(line);
    for (flag, _) in &flags.given {
        let words = || line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect::<Vec<_>>();
        line = match *flag {
            "i" => line.to_ascii_lowercase(),
            "w" => words().concat(),
            "b" if line.first().is_some_and(u8::is_ascii_whitespace) && !words().is_empty() => {
                [vec![b' '], words().join(&b' ')].concat()
            }
            "b" => words().join(&b' '),
            "Z" => line.trim_ascii_end().into(),
            _ => continue,
        }
        .into();
    }
    line
}

/// The lines of each file that stand for each other and differ.
type Change = [Range<usize>; 2];

fn changes(lines: &[Vec<&[u8]>; 2], flags: &Flags) -> Vec<Change> {
    let mut ids = HashMap::new();
    let mut id = |line| {
        let next = ids.len();
        *ids.entry(essence(line, flags)).or_insert(next)
    };
    let [old, new] = lines.each_ref().map(|lines| lines.iter().map(|line| id(line)).collect::<Vec<_>>());
    let mut all: Vec<Change> = Vec::new();
    let mut at = [0, 0];
    for step in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let to = [at[0] + step.old_range().len(), at[1] + step.new_range().len()];
        match all.last_mut() {
            _ if step.tag() == DiffTag::Equal => {}
            Some([old, new]) if [old.end, new.end] == at => [old.end, new.end] = to,
            _ => all.push([at[0]..to[0], at[1]..to[1]]),
        }
        at = to;
    }
    all
}

fn print(out: &mut Out, mark: &str, lines: &[&[u8]]) {
    for line in lines {
        out.put(mark);
        out.line(chomp(line, b'\n'));
        if !line.ends_with(b"\n") {
            out.line("\\ No newline at end of file");
        }
    }
}

fn normal(out: &mut Out, lines: &[Vec<&[u8]>; 2], [old, new]: &Change) {
    let span = |range: &Range<usize>| match range.len() {
        0 | 1 => range.end.to_string(),
        _ => format!("{},{}", range.start + 1, range.end),
    };
    let letter = if old.is_empty() {
        'a'
    } else if new.is_empty() {
        'd'
    } else {
        'c'
    };
    out.line(format!("{}{letter}{}", span(old), span(new)));
    print(out, "< ", &lines[0][old.clone()]);
    out.put(if letter == 'c' { "---\n" } else { "" });
    print(out, "> ", &lines[1][new.clone()]);
}

fn unified(out: &mut Out, lines: &[Vec<&[u8]>; 2], hunk: &[Change], context: usize) {
    let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
    let (before, after) = (context.min(first[0].start), context.min(lines[0].len() - last[0].end));
    let span = |side: usize| match (first[side].start - before, last[side].end + after) {
        (start, end) if end == start => format!("{start},0"),
        (start, end) if end == start + 1 => end.to_string(),
        (start, end) => format!("{},{}", start + 1, end - start),
    };
    out.line(format!("@@ -{} +{} @@", span(0), span(1)));
    let mut at = first[0].start - before;
    for [old, new] in hunk {
        print(out, " ", &lines[0][at..old.start]);
        print(out, "-", &lines[0][old.clone()]);
        print(out, "+", &lines[1][new.clone()]);
        at = old.end;
    }
    print(out, " ", &lines[0][at..at + after]);
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let [old, new] = &flags.operands[..] else { fail!("give two files. Texts can be passed as files, by `texts`") };
    let load = |name: &str| read(name).or_else(|why| if flags.has("N") { Ok(Vec::new()) } else { Err(why) });
    let mut texts = [load(old)?, load(new)?];
    for text in texts.iter_mut().filter(|_| flags.has("strip-trailing-cr")) {
        let parts =
            lines_of(text, b'\n').flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |line| [line, b"\n"]));
        *text = parts.collect::<Vec<_>>().concat();
    }
    let labels: Vec<_> = flags.values("L").collect();
    let names = [labels.first().copied().unwrap_or(old), labels.get(1).copied().unwrap_or(new)];
    let lines = texts.each_ref().map(|text| lines_of(text, b'\n').collect::<Vec<_>>());
    let changes = changes(&lines, flags);
    let is_binary = !flags.has("a") && texts.iter().any(|text| text.contains(&0));
    let mut verdict = |kind: &str, verb: &str| out.line(format!("{kind} {} and {} {verb}", names[0], names[1]));
    if changes.is_empty() {
        if flags.has("s") {
            verdict("Files", "are identical");
        }
    } else if flags.has("q") || is_binary {
        verdict(if flags.has("q") { "Files" } else { "Binary files" }, "differ");
    } else if flags.last_of(&["u", "U", "unified"]).is_some() {
        let given = flags.last_of(&["U", "unified"]).filter(|(_, count)| !count.is_empty());
        let context = given.map_or(Ok(None), |(flag, _)| flags.number::<u32>(flag))?.unwrap_or(3).min(1 << 30) as usize;
        for (side, (mark, file)) in [("---", old), ("+++", new)].into_iter().enumerate() {
            let modified = std::fs::metadata(file).and_then(|found| found.modified()).unwrap_or(std::time::UNIX_EPOCH);
            let time = jiff::Timestamp::try_from(modified)?.strftime("\t%F %T.%N +0000").to_string();
            out.line(format!("{mark} {}{}", names[side], if side < labels.len() { "" } else { &time }));
        }
        for hunk in changes.chunk_by(|one, next| next[0].start - one[0].end <= 2 * context) {
            unified(out, &lines, hunk, context);
        }
    } else {
        changes.iter().for_each(|change| normal(out, &lines, change));
    }
    Ok(u8::from(!changes.is_empty()))
}
