//! POSIX regular expressions over bytes, with GNU's additions, put into the syntax of Rust's engines.

use command::{About, Result, fail};
use fancy_regex::{BytesMode, RegexBuilder};
use regex_automata::{
    Anchored, Input, MatchKind,
    meta::{self, Cache},
    util::{primitives::NonMaxUsize, syntax},
};
use std::{cell::RefCell, fmt::Write, ops::Range};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    #[default]
    Basic,
    Extended,
    /// Extended, with awk's escapes and no back-references.
    Awk,
    Fixed,
    Perl,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub dialect: Dialect,
    pub ignores_case: bool,
    /// `^` and `$` match at each line, and no match spans two.
    pub by_line: bool,
    /// `\n`, `\t` and the like stand for characters, in brackets too.
    pub has_escapes: bool,
    pub whole_words: bool,
    pub whole_lines: bool,
}

pub fn class(name: &[u8]) -> Result<impl Iterator<Item = u8> + use<>> {
    let test: fn(&u8) -> bool = match name {
        b"alpha" => u8::is_ascii_alphabetic,
        b"digit" => u8::is_ascii_digit,
        b"alnum" => u8::is_ascii_alphanumeric,
        b"upper" => u8::is_ascii_uppercase,
        b"lower" => u8::is_ascii_lowercase,
        b"punct" => u8::is_ascii_punctuation,
        b"graph" => u8::is_ascii_graphic,
        b"cntrl" => u8::is_ascii_control,
        b"xdigit" => u8::is_ascii_hexdigit,
        b"space" => |byte| matches!(byte, b'\t'..=b'\r' | b' '),
        b"blank" => |byte| matches!(byte, b'\t' | b' '),
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        _ => fail!("invalid character class '{}'", name.escape_ascii()),
    };
    Ok((0..=255).filter(test))
}

/// The byte that the text after a backslash stands for, and the rest. `as_in_c` adds `\b` and octal, and drops hex.
pub fn escape(text: &[u8], as_in_c: bool) -> Option<(u8, &[u8])> {
    fn number(text: &[u8], radix: u32, most: usize) -> Option<(u8, &[u8])> {
        let digits = text.iter().take(most).map_while(|byte| (*byte as char).to_digit(radix));
        let (value, count) = digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
        (count > 0).then(|| (value as u8, &text[count..]))
    }
    match text.split_first()? {
        (b'b', _) if !as_in_c => None,
        (b'0'..=b'7', _) if as_in_c => number(text, 8, 3),
        (b'x', rest) if !as_in_c => number(rest, 16, 2),
        (letter, rest) => b"abtnvfr".iter().position(|known| known == letter).map(|at| (at as u8 + 7, rest)),
    }
}

#[derive(Default)]
struct Translation {
    options: Options,
    text: String,
    groups: usize,
    has_choice: bool,
    has_back_reference: bool,
}

impl Translation {
    fn literal(&mut self, byte: u8) {
        let _ = write!(self.text, "\\x{byte:02x}");
    }

    fn set(&mut self, members: impl IntoIterator<Item = u8>, negated: bool) {
        let mut has = [negated; 256];
        for byte in members {
            let cases = [byte, byte.to_ascii_lowercase(), byte.to_ascii_uppercase()];
            cases[..if self.options.ignores_case { 3 } else { 1 }]
                .iter()
                .for_each(|byte| has[*byte as usize] = !negated);
        }
        has[b'\n' as usize] &= !self.options.by_line;
        let all: Vec<u8> = (0..=255).filter(|byte| has[*byte as usize]).collect();
        self.text.push_str(if all.is_empty() { "[^\\x00-\\xff" } else { "[" });
        for run in all.chunk_by(|low, high| *low + 1 == *high) {
            let _ = write!(self.text, "\\x{:02x}-\\x{:02x}", run[0], run[run.len() - 1]);
        }
        self.text.push(']');
    }

    fn escaped<'a>(&self, text: &'a [u8]) -> Option<(u8, &'a [u8])> {
        let in_awk = escape(text, true).filter(|_| self.options.dialect == Dialect::Awk);
        in_awk.or(escape(text, false).filter(|_| self.options.has_escapes))
    }

    fn member<'a>(&self, text: &'a [u8]) -> Result<(u8, &'a [u8])> {
        Ok(match text {
            [] => fail!("unmatched ["),
            [b'[', b'.' | b'=', byte, b'.' | b'=', b']', rest @ ..] => (*byte, rest),
            [b'\\', byte, rest @ ..] if self.options.dialect == Dialect::Awk => {
                self.escaped(&text[1..]).unwrap_or((*byte, rest))
            }
            [b'\\', rest @ ..] => self.escaped(rest).unwrap_or((b'\\', rest)),
            [byte, rest @ ..] => (*byte, rest),
        })
    }

    /// Takes what follows a `[`, and gives what follows its `]`.
    fn bracket<'a>(&mut self, text: &'a [u8]) -> Result<&'a [u8]> {
        let (negated, mut rest) = text.strip_prefix(b"^").map_or((false, text), |rest| (true, rest));
        let mut members = Vec::new();
        while members.is_empty() || !rest.starts_with(b"]") {
            if let Some(inner) = rest.strip_prefix(b"[:")
                && let Some(end) = memchr::memmem::find(inner, b":]")
            {
                members.extend(class(&inner[..end])?);
                rest = &inner[end + 2..];
                continue;
            }
            let (from, after) = self.member(rest)?;
            let to;
            (to, rest) = match after {
                [b'-', next, ..] if *next != b']' => self.member(&after[1..])?,
                _ => (from, after),
            };
            if to < from {
                fail!("invalid range end");
            }
            members.extend(from..=to);
        }
        self.set(members, negated);
        Ok(&rest[1..])
    }

    fn add(&mut self, mut rest: &[u8]) -> Result<()> {
        let dialect = self.options.dialect;
        let (is_basic, earlier_groups) = (dialect == Dialect::Basic, self.groups);
        // Where each open group starts, and where the last thing that can be repeated does.
        let (mut open, mut atom, mut is_at_start) = (Vec::new(), None, true);
        while let Some((&first, after)) = rest.split_first() {
            rest = after;
            let here = self.text.len();
            let was_at_start = std::mem::take(&mut is_at_start);
            let previous = atom.replace(here);
            let is_escaped = first == b'\\' && dialect != Dialect::Fixed;
            let mut byte = first;
            if is_escaped {
                if let Some((byte, after)) = self.escaped(rest) {
                    self.literal(byte);
                    rest = after;
                    continue;
                }
                let Some((next, after)) = rest.split_first() else { fail!("trailing backslash") };
                (byte, rest) = (*next, after);
            }
            let is_operator = is_escaped == is_basic;
            let mut repeat = None;
            match byte {
                _ if dialect == Dialect::Fixed => self.literal(byte),
                b'(' if is_operator => {
                    open.push(here);
                    self.text.push('(');
                    (self.groups, atom, is_at_start) = (self.groups + 1, None, true);
                }
                b')' if is_operator && (is_basic || !open.is_empty()) => {
                    let Some(start) = open.pop() else { fail!("unmatched )") };
                    self.text.push(')');
                    atom = Some(start);
                }
                b'|' if is_operator => {
                    self.text.push('|');
                    (self.has_choice, atom, is_at_start) = (true, None, true);
                }
                b'*' if !is_escaped => repeat = Some("*".to_owned()),
                b'+' | b'?' if is_operator => repeat = Some((byte as char).to_string()),
                b'{' if is_operator => match interval(rest, is_basic) {
                    Some((counts, after)) => (repeat, rest) = (Some(counts), after),
                    None if is_basic => fail!("invalid content of \\{{\\}}"),
                    None => self.literal(byte),
                },
                b'.' if !is_escaped => self.set([], true),
                b'[' if !is_escaped => rest = self.bracket(rest)?,
                b'^' if !is_escaped && (!is_basic || was_at_start) => {
                    self.text.push('^');
                    atom = None;
                }
                b'$' if !is_escaped && (!is_basic || matches!(rest, [] | [b'\\', b')' | b'|', ..])) => {
                    self.text.push('$')
                }
                _ if !is_escaped => self.literal(byte),
                b'w' | b'W' => self.set(class(b"alnum")?.chain([b'_']), byte == b'W'),
                b's' | b'S' => self.set(class(b"space")?, byte == b'S'),
                b'b' | b'y' if byte == b'b' || dialect == Dialect::Awk => self.text.push_str("\\b"),
                b'B' | b'<' | b'>' => self.text.extend(['\\', byte as char]),
                b'`' => self.text.push('^'),
                b'\'' => self.text.push('$'),
                b'1'..=b'9' => {
                    let group = earlier_groups + (byte - b'0') as usize;
                    if group > self.groups {
                        fail!("invalid back reference");
                    }
                    let _ = write!(self.text, "(?:\\{group})");
                    self.has_back_reference = true;
                }
                _ => self.literal(byte),
            }
            match (repeat, previous) {
                // Bracketed, so that `a*?` is not read as a lazy `a*`.
                (Some(repeat), Some(start)) => {
                    // Taking as much as it can, a repeat may leave less for what follows than it could.
                    self.has_choice |= self.text.ends_with(')') || repeat == "?";
                    self.text.insert_str(start, "(?:");
                    let _ = write!(self.text, "){repeat}");
                    atom = previous;
                }
                (Some(_), None) if is_basic => self.literal(byte),
                (Some(_), None) => atom = None,
                (None, _) => {}
            }
        }
        if !open.is_empty() {
            fail!("unmatched (");
        }
        Ok(())
    }
}

/// Takes what follows a `{`.
fn interval(text: &[u8], is_basic: bool) -> Option<(String, &[u8])> {
    let (counts, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b',').count());
    let rest = rest.strip_prefix(if is_basic { &b"\\}"[..] } else { b"}" })?;
    let zero = if *counts.first()? == b',' { "0" } else { "" };
    Some((format!("{{{zero}{}}}", counts.escape_ascii()), rest))
}

struct Automaton(meta::Regex, RefCell<Cache>);

impl Automaton {
    fn new(pattern: &str, options: Options, kind: MatchKind) -> Result<Automaton> {
        let syntax = syntax::Config::new().unicode(false).utf8(false).nest_limit(1000);
        let syntax = syntax.case_insensitive(options.ignores_case).multi_line(options.by_line);
        let config = meta::Config::new().utf8_empty(false).match_kind(kind).nfa_size_limit(Some(200 << 20));
        let built = meta::Builder::new().syntax(syntax).configure(config).build(pattern);
        let regex = built.map_err(|error| error.syntax_error().map_or(error.to_string(), |error| error.to_string()));
        let regex = regex.about("invalid regular expression")?;
        let cache = RefCell::new(regex.create_cache());
        Ok(Automaton(regex, cache))
    }

    fn find(&self, input: &Input) -> Option<Range<usize>> {
        self.0.search_with(&mut self.1.borrow_mut(), input).map(|found| found.range())
    }
}

enum Engine {
    /// `longest` finds POSIX's end for a match, where the first alternative that fits may not be the longest.
    Automata {
        first: Box<Automaton>,
        longest: Option<Box<Automaton>>,
    },
    Backtracking(Box<fancy_regex::Regex>),
}

pub struct Regex {
    engine: Engine,
    /// How many it has, besides the whole match.
    pub groups: usize,
}

pub type Groups = [Range<usize>; 10];

impl Regex {
    /// Matches any of the patterns.
    pub fn new(patterns: &[&[u8]], options: Options) -> Result<Regex> {
        let mut all = Translation { options, has_choice: patterns.len() > 1, ..Translation::default() };
        for (at, pattern) in patterns.iter().enumerate() {
            all.text.push_str(if at > 0 { "|" } else { "" });
            match options.dialect {
                Dialect::Perl => all.text.push_str(&String::from_utf8_lossy(pattern)),
                _ => all.add(pattern).about("invalid regular expression")?,
            }
        }
        if patterns.is_empty() {
            all.set([], false);
        }
        let backtracks = all.has_back_reference || options.dialect == Dialect::Perl;
        let pattern = match (options.whole_lines, options.whole_words, backtracks) {
            (true, ..) => format!("^(?:{})$", all.text),
            (_, true, true) => format!("(?<!\\w)(?:{})(?!\\w)", all.text),
            (_, true, false) => format!("\\b{{start-half}}(?:{})\\b{{end-half}}", all.text),
            _ => all.text,
        };
        let engine = if backtracks {
            let mut builder = RegexBuilder::new(&pattern);
            builder.bytes_mode(BytesMode::Ascii).case_insensitive(options.ignores_case).multi_line(options.by_line);
            builder.leftmost_longest(options.dialect != Dialect::Perl).backtrack_limit(100_000_000);
            Engine::Backtracking(Box::new(builder.build().about("invalid regular expression")?))
        } else {
            let build = |kind| Automaton::new(&pattern, options, kind).map(Box::new);
            let longest = all.has_choice.then(|| build(MatchKind::All)).transpose()?;
            Engine::Automata { first: build(MatchKind::LeftmostFirst)?, longest }
        };
        Ok(Regex { engine, groups: all.groups })
    }

    pub fn is_match(&self, text: &[u8]) -> Result<bool> {
        match &self.engine {
            Engine::Automata { .. } => Ok(self.hint(text).is_some()),
            Engine::Backtracking(regex) => Ok(regex.is_match(text)?),
        }
    }

    /// Whether [`Self::hint`] is always in a match.
    pub fn has_sure_hints(&self) -> bool {
        matches!(self.engine, Engine::Automata { .. })
    }

    /// A place before which no match ends.
    pub fn hint(&self, text: &[u8]) -> Option<usize> {
        let Engine::Automata { first, .. } = &self.engine else { return Some(0) };
        first.0.search_half_with(&mut first.1.borrow_mut(), &Input::new(text).earliest(true)).map(|end| end.offset())
    }

    pub fn find(&self, text: &[u8], from: usize) -> Result<Option<Range<usize>>> {
        Ok(match &self.engine {
            Engine::Automata { first, longest } => first.find(&Input::new(text).range(from..)).map(|found| {
                let rest = Input::new(text).range(found.start..).anchored(Anchored::Yes);
                longest.as_ref().and_then(|longest| longest.find(&rest)).unwrap_or(found)
            }),
            Engine::Backtracking(regex) => {
                regex.captures_from_pos(text, from)?.and_then(|all| Some(all.get(0)?.range()))
            }
        })
    }

    /// The groups of a match that [`Self::find`] gave. One that took no part is empty.
    pub fn groups(&self, text: &[u8], found: Range<usize>) -> Result<Groups> {
        Ok(match &self.engine {
            Engine::Automata { first, longest } => {
                let input = Input::new(text).range(found.clone()).anchored(Anchored::Yes);
                let mut slots = [None; 20];
                for engine in std::iter::once(first).chain(longest) {
                    let wanted = &mut slots[..2 * (self.groups.min(9) + 1)];
                    engine.0.search_slots_with(&mut engine.1.borrow_mut(), &input, wanted);
                    if slots[1] == NonMaxUsize::new(found.end) {
                        break;
                    }
                }
                std::array::from_fn(|at| {
                    slots[2 * at].zip(slots[2 * at + 1]).map_or(0..0, |(from, to)| from.get()..to.get())
                })
            }
            Engine::Backtracking(regex) => {
                let all = regex.captures_from_pos(text, found.start)?;
                std::array::from_fn(|at| all.as_ref().and_then(|all| all.get(at)).map_or(0..0, |group| group.range()))
            }
        })
    }

    /// Visits each match while `visit` says so. An empty match right after another does not count.
    pub fn each(&self, text: &[u8], mut visit: impl FnMut(Range<usize>) -> Result<bool>) -> Result<()> {
        let (mut from, mut last_end) = (0, None);
        while from <= text.len()
            && let Some(found) = self.find(text, from)?
        {
            from = found.end + usize::from(found.is_empty());
            if last_end.replace(found.end) != Some(found.end) && !visit(found)? {
                break;
            }
        }
        Ok(())
    }
}
