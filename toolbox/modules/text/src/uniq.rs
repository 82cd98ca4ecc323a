//! `uniq`.

use crate::sort::past_field;
use command::{Done, Flags, Lines, Out, Program, chomp, fail, hot, lines_of, open};

pub const UNIQ: Program = Program::new(
    "uniq",
    "[INPUT [OUTPUT]]",
    "c|count d|repeated D u|unique i|ignore-case f|skip-fields= s|skip-chars= w|check-chars= z|zero-terminated",
    run,
);

fn run(flags: &Flags, out: &mut Out) -> Done {
    let [counts, repeated, every, unique, folds] = ["c", "d", "D", "u", "i"].map(|flag| flags.has(flag));
    if counts && every {
        fail!("printing all duplicated lines and repeat counts is meaningless");
    }
    let (fields, skip) = (flags.number("f")?.unwrap_or(0usize), flags.number("s")?.unwrap_or(0usize));
    let (width, end) = (flags.number("w")?.unwrap_or(usize::MAX), flags.line_end());
    let key = |line: &[u8]| {
        let start = (0..fields.min(line.len())).fold(0, |at, _| past_field(line, at));
        let start = start.saturating_add(skip).min(line.len());
        start..start.saturating_add(width).min(line.len())
    };
    let mut lines = Lines::new(open(flags.files(0)[0])?, end);
    let mut named = Some(flags.file(1)?).filter(|name| *name != "-").map(Out::create).transpose()?;
    let out = named.as_mut().unwrap_or(out);
    let (mut held, mut held_key, mut count) = (Vec::new(), 0..0, 0u64);
    // `None` is the end of the input.
    let mut take = |line: Option<&[u8]>| {
        let line = line.map(|line| chomp(line, end)).map(|line| (line, key(line)));
        let is_same = line.as_ref().is_some_and(|(line, key)| {
            let (ours, theirs) = (&line[key.clone()], &held[held_key.clone()]);
            count > 0 && if folds { ours.eq_ignore_ascii_case(theirs) } else { ours == theirs }
        });
        let is_shown = match count {
            0 => false,
            _ if is_same => every,
            1 => !repeated && !every,
            _ => !unique,
        };
        if is_shown {
            if counts {
                out.number(count, 7);
                out.put(" ");
            }
            out.ended(&held, end);
        }
        let Some((line, key)) = line else { return };
        if !is_same || every {
            line.clone_into(&mut held);
            held_key = key;
        }
        count = if is_same { count + 1 } else { 1 };
    };
    while let Some(block) = lines.many()? {
        hot(|| lines_of(block, end).for_each(|line| take(Some(line))));
    }
    take(None);
    Ok(0)
}
