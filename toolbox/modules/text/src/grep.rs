//! `grep`.

use crate::{
    files,
    posix::{Dialect, Options, Regex},
};
use command::{Done, Flags, Lines, Out, Program, Result, chomp, fail, hot, lines_of, open, read};
use std::{collections::VecDeque, fs::File};

pub const GREP: Program = Program::new(
    "grep",
    "PATTERN [FILE]...",
    "E|extended-regexp F|fixed-strings G|basic-regexp P|perl-regexp e|regexp= f|file= i|y|ignore-case v|invert-match \
     w|word-regexp x|line-regexp c|count l|files-with-matches L|files-without-match m|max-count= o|only-matching \
     q|quiet|silent s|no-messages b|byte-offset H|with-filename h|no-filename n|line-number A|after-context= \
     B|before-context= C|context|#= a|text r|R|recursive include= exclude= color|colour?",
    run,
)
.failing_with(2);

/// Where a line is: its number, and its first byte's.
type Place = (u64, u64);

struct Grep<'a> {
    out: &'a mut Out,
    regex: Regex,
    inverts: bool,
    most: u64,
    prints_lines: bool,
    only_matches: bool,
    numbers: bool,
    offsets: bool,
    any_is_text: bool,
    /// The lines to show before and after, if any context was asked for.
    context: Option<(usize, usize)>,
    title: Option<String>,
    has_printed: bool,
    last_printed: Option<u64>,
}

impl Grep<'_> {
    fn head(&mut self, (number, offset): Place, mark: u8) {
        if let Some(title) = &self.title {
            self.out.ended(title.as_bytes(), mark);
        }
        for (is_shown, value) in [(self.numbers, number), (self.offsets, offset)] {
            if is_shown {
                self.out.number(value, 0);
                self.out.put([mark]);
            }
        }
    }

    fn print(&mut self, line: &[u8], place: Place, is_selected: bool) -> Result<()> {
        if self.context.is_some() && self.has_printed && self.last_printed != Some(place.0 - 1) {
            self.out.line("--");
        }
        (self.has_printed, self.last_printed) = (true, Some(place.0));
        let mark = if is_selected { b':' } else { b'-' };
        if !self.only_matches {
            self.head(place, mark);
            self.out.line(line);
            return Ok(());
        }
        let mut from = 0;
        while is_selected != self.inverts
            && from < line.len()
            && let Some(found) = self.regex.find(line, from)?
        {
            from = found.end + usize::from(found.is_empty());
            if !found.is_empty() {
                self.head((place.0, place.1 + found.start as u64), mark);
                self.out.line(&line[found]);
            }
        }
        Ok(())
    }

    /// Gives the count of selected lines.
    fn search(&mut self, name: &str, file: File) -> Result<u64> {
        let (before, after) = self.context.filter(|_| self.prints_lines).unwrap_or_default();
        let counts_misses = self.inverts && !self.prints_lines && self.most == u64::MAX;
        let skips = counts_misses || (!self.inverts && self.context.is_none());
        let (mut input, mut earlier) = (Lines::new(file, b'\n'), VecDeque::<(Vec<u8>, Place)>::new());
        let (mut count, mut number, mut offset, mut owed, mut is_binary) = (0, 0, 0, 0, false);
        self.last_printed = None;
        // It says whether to read on.
        let mut search_block = |mut rest: &[u8]| -> Result<bool> {
            is_binary |= self.prints_lines && !self.any_is_text && memchr::memchr(0, rest).is_some();
            // How many bytes of lines are known to hold no match, since one search of many lines is the quickest.
            let mut known = None;
            while !rest.is_empty() {
                if count == self.most && owed == 0 {
                    return Ok(false);
                }
                let line_start = |at| memchr::memrchr(b'\n', &rest[..at]).map_or(0, |at| at + 1);
                let mut clear =
                    known.unwrap_or_else(|| self.regex.hint(chomp(rest, b'\n')).map_or(rest.len(), line_start));
                if counts_misses && clear > 0 {
                    // The last of these lines may have no end.
                    count += 1 + memchr::memchr_iter(b'\n', &rest[..clear - 1]).count() as u64;
                }
                if skips {
                    number += if self.numbers { memchr::memchr_iter(b'\n', &rest[..clear]).count() as u64 } else { 0 };
                    (offset, rest, clear) = (offset + clear as u64, &rest[clear..], 0);
                }
                let Some(whole) = lines_of(rest, b'\n').next() else { break };
                let (line, place) = (chomp(whole, b'\n'), (number + 1, offset));
                (number, offset, rest) = (number + 1, offset + whole.len() as u64, &rest[whole.len()..]);
                known = clear.checked_sub(whole.len());
                let matches = clear == 0 && (self.regex.has_sure_hints() || self.regex.is_match(line)?);
                if count < self.most && matches != self.inverts {
                    count += 1;
                    if is_binary {
                        eprintln!("grep: {name}: binary file matches");
                        return Ok(false);
                    }
                    if self.prints_lines {
                        while let Some((line, place)) = earlier.pop_front() {
                            self.print(&line, place, false)?;
                        }
                        self.print(line, place, true)?;
                        owed = after;
                    }
                } else if owed > 0 {
                    owed -= 1;
                    self.print(line, place, false)?;
                } else if before > 0 {
                    let spare = if earlier.len() == before { earlier.pop_front() } else { None };
                    let mut kept = spare.unwrap_or_default().0;
                    line.clone_into(&mut kept);
                    earlier.push_back((kept, place));
                }
            }
            Ok(true)
        };
        while let Some(block) = input.many()?
            && hot(|| search_block(block))?
        {}
        Ok(count)
    }
}

/// The file names that a flag's patterns, such as `*.txt`, stand for.
fn globs(flags: &Flags, flag: &str) -> Result<Regex> {
    let pattern = |glob: &str| glob.replace('.', "\\.").replace('*', ".*").replace('?', ".").replace("[!", "[^");
    let patterns: Vec<_> = flags.values(flag).map(pattern).collect();
    Regex::new(
        &patterns.iter().map(String::as_bytes).collect::<Vec<_>>(),
        Options { whole_lines: true, ..Options::default() },
    )
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    if flags.value("color") == Some("always") {
        fail!("unsupported flag --color=always");
    }
    let mut texts: Vec<Vec<u8>> = flags.values("e").map(|text| format!("{text}\n").into()).collect();
    texts.extend(flags.values("f").map(read).collect::<Result<Vec<_>>>()?);
    let skip = usize::from(texts.is_empty());
    if skip == 1 {
        let Some(text) = flags.operands.first() else { fail!("give a pattern") };
        texts.push(format!("{text}\n").into());
    }
    let patterns: Vec<_> = texts.iter().flat_map(|text| lines_of(text, b'\n')).map(|line| chomp(line, b'\n')).collect();
    let options = Options {
        dialect: match flags.last_of(&["E", "F", "G", "P"]) {
            Some(("E", _)) => Dialect::Extended,
            Some(("F", _)) => Dialect::Fixed,
            Some(("P", _)) => Dialect::Perl,
            _ => Dialect::Basic,
        },
        ignores_case: flags.has("i"),
        by_line: true,
        has_escapes: false,
        whole_words: flags.has("w"),
        whole_lines: flags.has("x"),
    };
    let mut names: Vec<String> = flags.files(skip).into_iter().map(Into::into).collect();
    let mut is_several = names.len() > 1;
    if flags.has("r") {
        let roots = if flags.operands.len() > skip { names.clone() } else { vec![String::new()] };
        names = roots.iter().map(|root| files::under(root)).collect::<Result<Vec<_>>>()?.concat();
        is_several |= names != roots;
    }
    let (included, excluded) = (globs(flags, "include")?, globs(flags, "exclude")?);
    names.retain(|name| {
        let fits = |globs: &Regex| globs.hint(name.rsplit('/').next().unwrap_or(name).as_bytes()).is_some();
        name == "-" || ((!flags.has("include") || fits(&included)) && !fits(&excluded))
    });
    let has_titles = flags.last_of(&["H", "h"]).map_or(is_several, |(flag, _)| flag == "H");
    let (quiet, listing) = (flags.has("q"), flags.last_of(&["l", "L"]).map(|(flag, _)| flag == "l"));
    let (before, after) = (flags.number("B")?.or(flags.number("C")?), flags.number("A")?.or(flags.number("C")?));
    let most = flags.number::<i64>("m")?.map_or(u64::MAX, |most| most as u64);
    if most == 0 && listing != Some(false) {
        return Ok(1);
    }
    let mut grep = Grep {
        out,
        regex: Regex::new(&patterns, options)?,
        inverts: flags.has("v"),
        most: if quiet || listing.is_some() { most.min(1) } else { most },
        prints_lines: !quiet && listing.is_none() && !flags.has("c"),
        only_matches: flags.has("o"),
        numbers: flags.has("n"),
        offsets: flags.has("b"),
        any_is_text: flags.has("a"),
        context: before.or(after).map(|_| (before.unwrap_or(0), after.unwrap_or(0))),
        title: None,
        has_printed: false,
        last_printed: None,
    };
    let (mut is_found, mut trouble) = (false, None);
    for name in &names {
        let file = match open(name) {
            Ok(file) => file,
            Err(why) => {
                trouble = Some(if flags.has("s") { 2 } else { flags.warn(why) });
                continue;
            }
        };
        let name = if name == "-" { "(standard input)" } else { name };
        grep.title = has_titles.then(|| name.into());
        let count = grep.search(name, file)?;
        is_found |= count > 0;
        match listing {
            _ if quiet && is_found => return Ok(0),
            _ if quiet => {}
            Some(with_matches) if with_matches == (count > 0) => grep.out.line(name),
            None if flags.has("c") && has_titles => grep.out.line(format!("{name}:{count}")),
            None if flags.has("c") => grep.out.line(count.to_string()),
            _ => {}
        }
    }
    Ok(trouble.unwrap_or(u8::from(!is_found)))
}
