//! `patch`, for unified and normal diffs. A file changes only if all of its hunks fit.

use command::{About, Done, Flags, Out, Program, Result, chomp, fail, lines_of, read};
use std::{fs, iter::Peekable, path::Path};

pub const PATCH: Program = Program::new(
    "patch",
    "[FILE [PATCH]]",
    "p|strip= i|input= o|output= R|reverse F|fuzz= s|silent|quiet b|backup dry-run u|unified n|normal N|forward f|force t|batch",
    run,
)
.failing_with(2);

#[derive(Default)]
struct Hunk<'a> {
    /// For the old and the new file: how many lines come before it, and its own.
    starts: [usize; 2],
    sides: [Vec<&'a [u8]>; 2],
    /// How many lines of context lead and trail.
    context: [usize; 2],
}

#[derive(Default)]
struct FilePatch<'a> {
    names: [String; 2],
    hunks: Vec<Hunk<'a>>,
}

/// `START` or `START,MORE`.
fn pair(text: &str) -> Option<(usize, Option<usize>)> {
    let (start, more) = text.split_once(',').map_or((text, None), |(start, more)| (start, Some(more)));
    Some((start.parse().ok()?, more.map(str::parse).transpose().ok()?))
}

/// A hunk's first line, as each side's start and length.
fn header(line: &str) -> Option<[(usize, usize); 2]> {
    let side = |start: usize, count: usize| Some((start.checked_sub(count.min(1))?, count));
    if let Some(spans) = line.strip_prefix("@@ -") {
        let (old, new) = spans.split_once(" @@")?.0.split_once(" +")?;
        let span = |text| pair(text).and_then(|(start, count)| side(start, count.unwrap_or(1)));
        return Some([span(old)?, span(new)?]);
    }
    let (old, new) = line.split_once(['a', 'c', 'd'])?;
    let span = |text, empty_for: char| {
        let (start, end) = pair(text)?;
        side(start, if line.contains(empty_for) { 0 } else { end.unwrap_or(start).checked_sub(start)? + 1 })
    };
    Some([span(old, 'a')?, span(new, 'd')?])
}

fn hunk<'a>(lines: &mut Peekable<impl Iterator<Item = &'a [u8]>>, spans: [(usize, usize); 2]) -> Result<Hunk<'a>> {
    let mut hunk = Hunk { starts: spans.map(|(start, _)| start), ..Hunk::default() };
    let (mut has_changed, mut is_normal) = (false, false);
    while (0..2).any(|side| hunk.sides[side].len() < spans[side].1) {
        let (sides, mut text) = match lines.next() {
            Some(b"---\n") if is_normal => continue,
            Some(blank @ b"\n") => (0..2, blank),
            Some([b' ', text @ ..]) => (0..2, text),
            Some([b'-', text @ ..]) => (0..1, text),
            Some([b'+', text @ ..]) => (1..2, text),
            Some([mark @ (b'<' | b'>'), b' ', text @ ..]) => {
                is_normal = true;
                (if *mark == b'<' { 0..1 } else { 1..2 }, text)
            }
            _ => fail!("malformed patch: the hunk for line {} has fewer lines than it says", spans[0].0 + 1),
        };
        if lines.next_if(|line| line.starts_with(b"\\")).is_some() {
            text = chomp(text, b'\n');
        }
        if sides.len() == 2 {
            hunk.context[usize::from(has_changed)] += 1;
        } else {
            (has_changed, hunk.context[1]) = (true, 0);
        }
        sides.for_each(|side| hunk.sides[side].push(text));
    }
    let has_more =
        |line: &&[u8]| matches!(line, [b'+' | b'-', ..]) && !line.starts_with(b"-- ") && !line.starts_with(b"--- ");
    if (0..2).any(|side| hunk.sides[side].len() > spans[side].1) || lines.peek().is_some_and(has_more) {
        fail!("malformed patch: the hunk for line {} has more lines than it says", spans[0].0 + 1);
    }
    Ok(hunk)
}

fn parse(text: &[u8]) -> Result<Vec<FilePatch<'_>>> {
    let (mut lines, mut files, mut file) = (lines_of(text, b'\n').peekable(), Vec::new(), FilePatch::default());
    while let Some(line) = lines.next() {
        let line = String::from_utf8_lossy(line.trim_ascii_end());
        let name = || line[4..].split('\t').next().unwrap_or_default().to_owned();
        if line.starts_with("--- ") {
            files.push(std::mem::take(&mut file));
            file.names[0] = name();
        } else if line.starts_with("+++ ") {
            file.names[1] = name();
        } else if let Some(spans) = header(&line) {
            file.hunks.push(hunk(&mut lines, spans)?);
        }
    }
    files.push(file);
    files.retain(|file| !file.hunks.is_empty());
    if files.is_empty() && !text.is_empty() {
        fail!("only garbage was found in the patch input. It takes unified and normal diffs");
    }
    Ok(files)
}

impl Hunk<'_> {
    /// The nearest place from `floor` on where it fits, leaving out `fuzz` lines of context at each end.
    fn locate(&self, lines: &[&[u8]], floor: usize, guess: usize, fuzz: usize) -> Option<usize> {
        let (old, most) = (&self.sides[0], self.context[0].max(self.context[1]));
        let [lead, trail] = self.context.map(|context| (fuzz + context).checked_sub(most));
        let fits = |at: &usize| {
            let (from, to) = (lead.unwrap_or(0), old.len().saturating_sub(trail.unwrap_or(0)));
            // Less context at one end means that the hunk touches that end of the file.
            let is_anchored =
                (lead.is_some() || *at == 0 || self.starts[0] > 0) && (trail.is_some() || at + to == lines.len());
            is_anchored
                && at + self.context[0] >= floor
                && old.get(from..to).is_some_and(|old| lines.get(at + from..at + to) == Some(old))
        };
        let guess = guess.min(lines.len());
        (0..=lines.len()).flat_map(|by| [Some(guess + by), guess.checked_sub(by)]).flatten().find(fits)
    }
}

/// The patched text, unless a hunk does not fit.
fn apply(text: &[u8], hunks: &[Hunk], most_fuzz: usize, notes: &mut Vec<String>) -> Option<Vec<u8>> {
    let lines: Vec<_> = lines_of(text, b'\n').collect();
    let (mut result, mut copied, mut offset, mut fits) = (Vec::new(), 0, 0isize, true);
    for (number, hunk) in (1..).zip(hunks) {
        let ([lead, trail], [old, new]) = (hunk.context, &hunk.sides);
        let guess = hunk.starts[0].saturating_add_signed(offset);
        let found = (0..=most_fuzz.min(lead.max(trail)))
            .find_map(|fuzz| Some((hunk.locate(&lines, copied, guess, fuzz)?, fuzz)));
        let Some((at, fuzz)) = found else {
            notes.push(format!("Hunk #{number} FAILED at {}.", hunk.starts[0] + 1));
            fits = false;
            continue;
        };
        offset = at as isize - hunk.starts[0] as isize;
        result.extend_from_slice(&lines[copied..at + lead]);
        if offset != 0 || fuzz > 0 {
            let fuzz = if fuzz > 0 { format!(" with fuzz {fuzz}") } else { String::new() };
            let moved = if offset == 0 {
                String::new()
            } else {
                format!(" (offset {offset} line{})", if offset == 1 { "" } else { "s" })
            };
            notes
                .push(format!("Hunk #{number} succeeded at {}{fuzz}{moved}.", (result.len() + 1).saturating_sub(lead)));
        }
        result.extend_from_slice(&new[lead..new.len() - trail]);
        copied = at + old.len() - trail;
    }
    fits.then(|| [result.concat(), lines[copied..].concat()].concat())
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let mut text = read(flags.value("i").unwrap_or(flags.file(1)?))?;
    text.extend(text.last().is_some_and(|last| *last != b'\n').then_some(b'\n'));
    let (strip, fuzz, is_dry) = (flags.number::<usize>("p")?, flags.number("F")?.unwrap_or(2), flags.has("dry-run"));
    let stripped = |name: &String| {
        let parts: Vec<_> = name.split('/').collect();
        parts.get(strip.unwrap_or(parts.len() - 1)..).filter(|_| name != "/dev/null").map(|parts| parts.join("/"))
    };
    let (mut code, mut gathered) = (0, Vec::new());
    for mut file in parse(&text)? {
        if flags.has("R") {
            file.names.reverse();
            for hunk in &mut file.hunks {
                hunk.starts.reverse();
                hunk.sides.reverse();
            }
        }
        let [is_made, is_removed] = file.names.each_ref().map(|name| name == "/dev/null");
        let mut named = file.names.iter().filter_map(stripped).filter(|name| is_made || Path::new(name).is_file());
        let Some(name) = flags.operands.first().cloned().or_else(|| named.next()) else {
            fail!("can't find the file to patch, '{}'. Name it as the first operand, or give -p", file.names[0])
        };
        let old = if is_made && !fs::exists(&name)? { Vec::new() } else { read(&name)? };
        let verb = if is_dry { "checking" } else { "patching" };
        let mut notes = vec![
            flags.value("o").map_or(format!("{verb} file {name}"), |to| format!("{verb} file {to} (read from {name})")),
        ];
        let new = apply(&old, &file.hunks, fuzz, &mut notes).filter(|_| !is_made || old.is_empty());
        if new.is_none() {
            notes.push(format!("{name} is unchanged: the patch does not fit it, or has been applied already"));
            code = 1;
        }
        for note in notes.iter().filter(|_| new.is_none() || !flags.has("s")) {
            if flags.value("o") == Some("-") { eprintln!("{note}") } else { out.line(note) }
        }
        let Some(new) = new.filter(|_| !is_dry) else { continue };
        if flags.has("b") {
            fs::write(format!("{name}.orig"), &old)?;
        }
        match flags.value("o") {
            Some("-") => out.put(new),
            Some(to) => {
                gathered.extend(new);
                fs::write(to, &gathered).about(to)?;
            }
            None if is_removed && new.is_empty() => fs::remove_file(&name)?,
            None => {
                Path::new(&name).parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::write(&name, new).about(&name)?;
            }
        }
    }
    Ok(code)
}
