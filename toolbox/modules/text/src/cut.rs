//! `cut`.

use command::{Done, Failure, Flags, Lines, Out, Program, Result, chomp, fail, hot, lines_of};
use std::ops::Range;

pub const CUT: Program = Program::new(
    "cut",
    "[FILE]...",
    "b|bytes= c|characters= f|fields= d|delimiter= s|only-delimited n complement output-delimiter= z|zero-terminated",
    run,
);

/// A list such as `1,3-5,7-`, counted from zero, in order and without overlaps.
fn ranges(list: &str, complement: bool) -> Result<Vec<Range<usize>>> {
    let range = |part: &str| {
        let (from, to) = part.split_once('-').unwrap_or((part, part));
        let bound = |text: &str, open: usize| if text.is_empty() { Some(open) } else { text.parse().ok() };
        let bounds = bound(from, 1).zip(bound(to, usize::MAX));
        let bounds = bounds.filter(|(from, to)| (1..=*to).contains(from) && !matches!(part, "" | "-"));
        bounds
            .map(|(from, to)| from - 1..to)
            .ok_or_else(|| Failure(format!("invalid range '{part}': they count from 1")))
    };
    let mut all = list.split([',', ' ']).map(range).collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|range| range.start);
    all.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    if complement {
        let starts = std::iter::once(0).chain(all.iter().map(|range| range.end));
        let ends = all.iter().map(|range| range.start).chain([usize::MAX]);
        all = starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty()).collect();
    }
    Ok(all)
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let lists: Vec<_> = flags.given.iter().filter(|(name, _)| matches!(*name, "b" | "c" | "f")).collect();
    let [(kind, list)] = lists[..] else { fail!("give one list of bytes (-b), characters (-c) or fields (-f)") };
    let (by_field, ranges) = (*kind == "f", ranges(list, flags.has("complement"))?);
    if !by_field && (flags.has("d") || flags.has("s")) {
        fail!("-d and -s go only with -f");
    }
    let delimiter = match flags.value("d").unwrap_or("\t").as_bytes() {
        [] => [0],
        [one] => [*one],
        _ => fail!("the delimiter must be a single character"),
    };
    let joint = flags.value("output-delimiter").map_or(if by_field { &delimiter[..] } else { &[] }, str::as_bytes);
    let (end, only_delimited) = (flags.line_end(), flags.has("s"));
    let mut cut = |block: &[u8]| {
        for line in lines_of(block, end) {
            let line = chomp(line, end);
            if by_field && !line.contains(&delimiter[0]) {
                if !only_delimited {
                    out.ended(line, end);
                }
                continue;
            }
            let mut is_first = true;
            let mut put = |part: &[u8]| {
                if !std::mem::take(&mut is_first) {
                    out.put(joint);
                }
                out.put(part);
            };
            if by_field {
                let (mut fields, mut next) = (line.split(|byte| *byte == delimiter[0]), 0);
                for range in &ranges {
                    fields.by_ref().skip(range.start - next).take(range.len()).for_each(&mut put);
                    next = range.end;
                }
            } else {
                let within = ranges.iter().take_while(|range| range.start < line.len());
                within.for_each(|range| put(&line[range.start..range.end.min(line.len())]));
            }
            out.put([end]);
        }
    };
    flags.each_file(0, |_, file| {
        let mut lines = Lines::new(file, end);
        while let Some(block) = lines.many()? {
            hot(|| cut(block));
        }
        Ok(())
    })
}
