//! `sed`.

mod script;

use crate::posix::{Dialect, Regex};
use command::{Done, Failure, Flags, Lines, Out, Program, Result, chomp, fail, open, read};
use script::{Action, Address, Command, Pattern, Piece, Substitution};
use std::{fs, mem, rc::Rc};

pub const SED: Program = Program::new(
    "sed",
    "SCRIPT [FILE]...",
    "n|quiet|silent e|expression= f|file= E|r|regexp-extended i|in-place? s|separate u|unbuffered z|null-data",
    run,
);

#[derive(Clone, Copy, PartialEq)]
enum Span {
    Waiting,
    /// With the line on which it began.
    Open(u64),
    Closed,
}

/// How a cycle ends.
enum Ending {
    Print,
    Drop,
    /// Run again on what is left, without reading.
    Again,
    Quit(u8),
}

struct Sed<'a> {
    flags: &'a Flags,
    out: &'a mut Out,
    end: u8,
    is_quiet: bool,
    files: std::slice::Iter<'a, &'a str>,
    input: Option<Lines>,
    code: u8,
    number: u64,
    space: Vec<u8>,
    hold: Vec<u8>,
    spare: Vec<u8>,
    /// Whether the pattern space and the hold space came from lines that had their ends.
    is_ended: [bool; 2],
    owes_end: bool,
    appended: Vec<u8>,
    last_pattern: Pattern,
    has_replaced: bool,
    spans: Vec<Span>,
}

impl Sed<'_> {
    fn is_last(&mut self) -> Result<bool> {
        while self.input.as_mut().map_or(Ok(true), Lines::has_ended)? {
            match self.files.next().map(|name| open(name)) {
                None => return Ok(true),
                Some(Ok(file)) => self.input = Some(Lines::new(file, self.end)),
                Some(Err(why)) => self.code = self.flags.warn(why) + 1,
            }
        }
        Ok(false)
    }

    /// Adds the next line to the pattern space. There must be one.
    fn read(&mut self) -> Result<()> {
        self.flush_appended();
        let line = self.input.as_mut().map_or(Ok(None), Lines::line)?.unwrap_or_default();
        self.space.extend_from_slice(chomp(line, self.end));
        (self.is_ended[0], self.number) = (line.ends_with(&[self.end]), self.number + 1);
        Ok(())
    }

    fn flush_appended(&mut self) {
        if !self.appended.is_empty() {
            let appended = mem::take(&mut self.appended);
            self.put(&appended);
        }
    }

    fn put(&mut self, text: &[u8]) {
        if mem::take(&mut self.owes_end) {
            self.out.put([self.end]);
        }
        self.out.put(text);
    }

    fn print(&mut self, length: usize) {
        self.put(&[]);
        self.owes_end = !self.is_ended[0] && length == self.space.len();
        if self.owes_end { self.out.put(&self.space) } else { self.out.ended(&self.space[..length], self.end) }
    }

    fn print_unless_quiet(&mut self) {
        if !self.is_quiet {
            self.print(self.space.len());
        }
    }

    fn regex(&mut self, pattern: &Pattern) -> Result<Rc<Regex>> {
        if pattern.is_some() {
            self.last_pattern.clone_from(pattern);
        }
        self.last_pattern.clone().ok_or_else(|| Failure("no previous regular expression".into()))
    }

    fn is_at(&mut self, address: &Address) -> Result<bool> {
        Ok(match address {
            Address::Line(line) => self.number == *line,
            Address::Last => self.is_last()?,
            Address::Match(pattern) => self.regex(pattern)?.is_match(&self.space)?,
            Address::Step(first, step) => self.number >= *first && (self.number - first).is_multiple_of(*step),
            Address::Following(_) | Address::Multiple(_) => false,
        })
    }

    fn selects(&mut self, command: &Command, at: usize) -> Result<bool> {
        let (from, to) = match (&command.from, &command.to) {
            (Some(from), Some(to)) => (from, to),
            (Some(only), None) => return self.is_at(only),
            (None, _) => return Ok(true),
        };
        // A numbered start may have been read past, by `n` or `N`.
        let (began, is_new) = match (self.spans[at], from) {
            (Span::Open(began), _) => (began, false),
            (Span::Waiting, Address::Line(line)) if *line <= self.number => (self.number, *line > 0),
            (_, Address::Line(_)) => return Ok(false),
            _ if self.is_at(from)? => (self.number, true),
            _ => return Ok(false),
        };
        let (closes, is_past) = match to {
            Address::Line(line) => (self.number >= *line, self.number > *line && !(is_new && self.is_at(from)?)),
            Address::Following(count) => (self.number >= began.saturating_add(*count), false),
            Address::Multiple(of) => (self.number >= began.next_multiple_of(*of.max(&1)), false),
            Address::Match(_) if is_new => (false, false),
            _ => (self.is_at(to)?, false),
        };
        self.spans[at] = if closes { Span::Closed } else { Span::Open(began) };
        Ok(!is_past)
    }

    fn substitute(&mut self, change: &Substitution) -> Result<()> {
        let regex = self.regex(&change.pattern)?;
        let (text, result, mut seen, mut copied) = (&self.space, &mut self.spare, 0, 0);
        result.clear();
        regex.each(text, |found| {
            seen += 1;
            if seen < change.nth {
                return Ok(true);
            }
            result.extend_from_slice(&text[copied..found.start]);
            copied = found.end;
            let groups = change.needs_groups.then(|| regex.groups(text, found.clone())).transpose()?;
            let (mut lasting, mut once) = (b'E', None);
            for piece in &change.pieces {
                let start = result.len();
                match piece {
                    Piece::Text(part) => result.extend_from_slice(part),
                    Piece::Group(at) => {
                        result.extend_from_slice(&text[groups.as_ref().map_or(&found, |all| &all[*at]).clone()])
                    }
                    Piece::Case(case @ (b'u' | b'l')) => once = Some(*case),
                    Piece::Case(case) => lasting = *case,
                }
                set_case(&mut result[start..], lasting);
                if let Some(case) = once.take_if(|_| start < result.len()) {
                    set_case(&mut result[start..=start], case.to_ascii_uppercase());
                }
            }
            Ok(change.is_global)
        })?;
        if seen >= change.nth {
            result.extend_from_slice(&text[copied..]);
            mem::swap(&mut self.space, &mut self.spare);
            self.has_replaced = true;
            if change.prints {
                self.print(self.space.len());
            }
        }
        Ok(())
    }

    fn list(&mut self) {
        let (mut text, mut column) = (String::new(), 0);
        for byte in &self.space {
            let shown = match byte {
                b'\\' => "\\\\".into(),
                7..=13 => format!("\\{}", b"abtnvfr"[*byte as usize - 7] as char),
                b' '..=b'~' => (*byte as char).to_string(),
                _ => format!("\\{byte:03o}"),
            };
            if column + shown.len() > 69 {
                (text, column) = (text + "\\\n", 0);
            }
            (text, column) = (text + &shown, column + shown.len());
        }
        self.put((text + "$\n").as_bytes());
    }

    fn plain(&mut self, letter: u8) -> Result<Option<Ending>> {
        let first_end = |sed: &Sed| memchr::memchr(sed.end, &sed.space);
        match letter {
            b'=' => self.put(format!("{}\n", self.number).as_bytes()),
            b'd' => return Ok(Some(Ending::Drop)),
            b'D' => {
                let Some(at) = first_end(self) else { return Ok(Some(Ending::Drop)) };
                self.space.drain(..=at);
                return Ok(Some(Ending::Again));
            }
            b'g' => (self.space, self.is_ended[0]) = (self.hold.clone(), self.is_ended[1]),
            b'h' => (self.hold, self.is_ended[1]) = (self.space.clone(), self.is_ended[0]),
            b'G' => {
                self.space.extend([self.end].iter().chain(&self.hold));
                self.is_ended[0] = self.is_ended[1];
            }
            b'H' => {
                self.hold.extend([self.end].iter().chain(&self.space));
                self.is_ended[1] = self.is_ended[0];
            }
            b'x' => {
                mem::swap(&mut self.space, &mut self.hold);
                self.is_ended.reverse();
            }
            b'l' => self.list(),
            b'n' | b'N' if self.is_last()? => return Ok(Some(Ending::Print)),
            b'n' => {
                self.print_unless_quiet();
                self.space.clear();
                self.read()?;
            }
            b'N' => {
                self.space.push(self.end);
                self.read()?;
            }
            b'p' => self.print(self.space.len()),
            b'P' => self.print(first_end(self).unwrap_or(self.space.len())),
            _ => self.space.clear(),
        }
        Ok(None)
    }

    // Not inlined, for the reason that `command::hot` gives.
    #[inline(never)]
    fn cycle(&mut self, commands: &[Command]) -> Result<Ending> {
        let mut next = 0;
        while let Some(command) = commands.get(next) {
            let at = next;
            next += 1;
            if self.selects(command, at)? == command.is_negated {
                if let Action::Block(after) = command.action {
                    next = after;
                }
                continue;
            }
            match &command.action {
                Action::Block(_) => {}
                Action::Jump(letter, to) => {
                    if *letter == b'b' || mem::take(&mut self.has_replaced) == (*letter == b't') {
                        next = *to;
                    }
                }
                Action::Substitute(change) => self.substitute(change)?,
                Action::Translate(map) => self.space.iter_mut().for_each(|byte| *byte = map[*byte as usize]),
                Action::Text(b'i', text) => self.put(text),
                Action::Text(b'c', text) => {
                    if !matches!(self.spans[at], Span::Open(_)) {
                        self.put(text);
                    }
                    return Ok(Ending::Drop);
                }
                Action::Text(b'a', text) if text.is_empty() => self.is_ended[0] = true,
                Action::Text(_, text) => self.appended.extend(text),
                Action::Quit(letter, code) => {
                    if *letter == b'q' {
                        self.print_unless_quiet();
                        self.put(&[]);
                        self.flush_appended();
                    }
                    return Ok(Ending::Quit(*code));
                }
                Action::Plain(letter) => {
                    if let Some(ending) = self.plain(*letter)? {
                        return Ok(ending);
                    }
                }
            }
        }
        Ok(Ending::Print)
    }

    /// Gives the exit code of a `q`.
    fn edit(&mut self, commands: &[Command]) -> Result<Option<u8>> {
        while !self.is_last()? {
            self.space.clear();
            self.has_replaced = false;
            self.read()?;
            loop {
                match self.cycle(commands)? {
                    Ending::Again => continue,
                    Ending::Quit(code) => return Ok(Some(code)),
                    Ending::Print => self.print_unless_quiet(),
                    Ending::Drop => {}
                }
                break;
            }
        }
        self.flush_appended();
        Ok(None)
    }
}

fn set_case(text: &mut [u8], case: u8) {
    match case {
        b'U' => text.make_ascii_uppercase(),
        b'L' => text.make_ascii_lowercase(),
        _ => {}
    }
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let parts = flags.given.iter().filter_map(|(flag, value)| match *flag {
        "e" => Some(Ok(value.clone().into_bytes())),
        "f" => Some(read(value)),
        _ => None,
    });
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    let skip = usize::from(parts.is_empty());
    if skip == 1 {
        let Some(script) = flags.operands.first() else { fail!("give a script") };
        parts.push(script.clone().into_bytes());
    }
    let commands = script::parse(&parts.join(&b'\n'), if flags.has("E") { Dialect::Extended } else { Dialect::Basic })?;
    let (files, backup) = (flags.files(skip), flags.value("i"));
    if backup.is_some() && files.contains(&"-") {
        fail!("-i needs a file");
    }
    let (mut code, mut owes_end) = (0, false);
    for group in files.chunks(if backup.is_some() || flags.has("s") { 1 } else { files.len() }) {
        let draft = format!("{}.sed-draft", group[0]);
        let mut in_place = backup.map(|_| open(group[0]).and_then(|_| Out::create(&draft))).transpose()?;
        let mut sed = Sed {
            flags,
            out: in_place.as_mut().unwrap_or(out),
            end: flags.line_end(),
            is_quiet: flags.has("n") || parts[0].starts_with(b"#n\n"),
            files: group.iter(),
            input: None,
            code,
            number: 0,
            space: Vec::new(),
            hold: Vec::new(),
            spare: Vec::new(),
            is_ended: [true; 2],
            owes_end: owes_end && backup.is_none(),
            appended: Vec::new(),
            last_pattern: None,
            has_replaced: false,
            spans: vec![Span::Waiting; commands.len()],
        };
        let quit = sed.edit(&commands)?;
        (code, owes_end) = (sed.code, sed.owes_end);
        drop(sed);
        drop(in_place);
        if let Some(suffix) = backup {
            if !suffix.is_empty() {
                fs::rename(group[0], format!("{}{suffix}", group[0]))?;
            }
            fs::rename(draft, group[0])?;
        }
        if let Some(quit) = quit {
            return Ok(quit.max(code));
        }
    }
    Ok(code)
}
