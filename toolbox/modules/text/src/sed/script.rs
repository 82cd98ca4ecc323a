//! Reads a sed script.

use crate::posix::{Dialect, Options, Regex, escape};
use command::{Failure, Result, fail};
use std::rc::Rc;

/// `None` stands for the last one used.
pub type Pattern = Option<Rc<Regex>>;

pub enum Address {
    Line(u64),
    Last,
    Match(Pattern),
    /// `FIRST~STEP`
    Step(u64, u64),
    /// `+N`
    Following(u64),
    /// `~N`
    Multiple(u64),
}

pub enum Piece {
    Text(Vec<u8>),
    Group(usize),
    /// One of `ULEul`.
    Case(u8),
}

pub struct Substitution {
    pub pattern: Pattern,
    pub pieces: Vec<Piece>,
    pub nth: usize,
    pub is_global: bool,
    pub prints: bool,
    pub needs_groups: bool,
}

pub enum Action {
    /// With the place after its end.
    Block(usize),
    /// `b`, `t` or `T`, and where to.
    Jump(u8, usize),
    Substitute(Substitution),
    Translate(Box<[u8; 256]>),
    /// `a`, `i`, `c` or `r`.
    Text(u8, Vec<u8>),
    /// `q` or `Q`, and the exit code.
    Quit(u8, u8),
    Plain(u8),
}

pub struct Command {
    pub from: Option<Address>,
    pub to: Option<Address>,
    pub is_negated: bool,
    pub action: Action,
}

struct Reader<'a> {
    rest: &'a [u8],
    dialect: Dialect,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.next().is_some()
    }

    fn take(&mut self, is_taken: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.iter().take_while(|byte| is_taken(byte)).count());
        taken
    }

    fn blanks(&mut self) -> &mut Self {
        self.take(|byte| matches!(byte, b' ' | b'\t'));
        self
    }

    fn number(&mut self) -> Option<u64> {
        String::from_utf8_lossy(self.take(u8::is_ascii_digit)).parse().ok()
    }

    /// Up to the next `delimiter` that is not escaped, nor in a pattern's brackets.
    fn part(&mut self, delimiter: u8, is_pattern: bool) -> Result<Vec<u8>> {
        let (mut part, mut bracket) = (Vec::new(), None);
        loop {
            let Some(byte) = self.next() else {
                fail!("unterminated command: a closing {} is missing", delimiter as char)
            };
            match (byte, bracket) {
                (b'[', Some(_)) if self.rest.starts_with(b":") => {
                    part.push(byte);
                    part.extend(self.take(|byte| *byte != b']').iter().copied().chain(self.next()));
                    continue;
                }
                (b']', Some(start)) if !matches!(&part[start..], b"[" | b"[^") => bracket = None,
                (_, Some(_)) => {}
                _ if byte == delimiter => return Ok(part),
                (b'[', None) if is_pattern => bracket = Some(part.len()),
                (b'\\', None) => {
                    let next = self.next();
                    part.extend((next != Some(delimiter) || delimiter == b'&').then_some(byte).into_iter().chain(next));
                    continue;
                }
                _ => {}
            }
            part.push(byte);
        }
    }

    fn compile(&self, source: &[u8], flags: &[u8]) -> Result<Pattern> {
        let has = |letter: u8| flags.iter().any(|flag| flag.eq_ignore_ascii_case(&letter));
        let options = Options {
            dialect: self.dialect,
            ignores_case: has(b'i'),
            by_line: has(b'm'),
            has_escapes: true,
            ..Options::default()
        };
        (!source.is_empty()).then(|| Regex::new(&[source], options).map(Rc::new)).transpose()
    }

    fn address(&mut self) -> Result<Option<Address>> {
        if let Some(line) = self.number() {
            let step = if self.eat(b'~') { self.number().filter(|step| *step > 0) } else { None };
            return Ok(Some(step.map_or(Address::Line(line), |step| Address::Step(line, step))));
        }
        if self.eat(b'$') {
            return Ok(Some(Address::Last));
        }
        let delimiter = if self.eat(b'\\') { self.next() } else { self.eat(b'/').then_some(b'/') };
        let Some(delimiter) = delimiter else { return Ok(None) };
        let (source, flags) = (self.part(delimiter, true)?, self.take(|flag| b"IM".contains(flag)));
        Ok(Some(Address::Match(self.compile(&source, flags)?)))
    }

    fn second_address(&mut self) -> Result<Address> {
        let address = if self.blanks().eat(b'+') {
            self.number().map(Address::Following)
        } else if self.eat(b'~') {
            self.number().map(Address::Multiple)
        } else {
            self.address()?
        };
        address.ok_or_else(|| Failure("unexpected ','".into()))
    }

    fn substitution(&mut self) -> Result<Substitution> {
        let delimiter = self.next().unwrap_or(b'/');
        let (source, replacement) = (self.part(delimiter, true)?, self.part(delimiter, false)?);
        let flags = self.take(u8::is_ascii_alphanumeric);
        if let Some(flag) = flags.iter().find(|flag| !flag.is_ascii_digit() && !b"gpiImM".contains(flag)) {
            fail!("unsupported flag '{}' of the s command. It takes g, p, i, m and a number", *flag as char);
        }
        let pattern = self.compile(&source, flags)?;
        let (mut pieces, mut rest) = (Vec::new(), &replacement[..]);
        while !rest.is_empty() {
            let piece;
            (piece, rest) = match rest {
                [b'&', rest @ ..] => (Piece::Group(0), rest),
                [b'\\', digit @ b'0'..=b'9', rest @ ..] => (Piece::Group((digit - b'0').into()), rest),
                [b'\\', case @ (b'U' | b'L' | b'E' | b'u' | b'l'), rest @ ..] => (Piece::Case(*case), rest),
                _ => {
                    let (byte, rest) = unescaped(rest);
                    (Piece::Text(vec![byte]), rest)
                }
            };
            match (pieces.last_mut(), piece) {
                (Some(Piece::Text(text)), Piece::Text(more)) => text.extend(more),
                (_, Piece::Group(group)) if pattern.as_ref().is_some_and(|regex| group > regex.groups) => {
                    fail!("invalid reference \\{group} in the replacement")
                }
                (_, piece) => pieces.push(piece),
            }
        }
        let nth: String = flags.iter().filter(|flag| flag.is_ascii_digit()).map(|digit| *digit as char).collect();
        Ok(Substitution {
            needs_groups: pieces.iter().any(|piece| matches!(piece, Piece::Group(1..))),
            pattern,
            pieces,
            nth: if nth.is_empty() { 1 } else { nth.parse::<std::num::NonZeroUsize>()?.get() },
            is_global: flags.contains(&b'g'),
            prints: flags.contains(&b'p'),
        })
    }

    fn translation(&mut self) -> Result<Box<[u8; 256]>> {
        let delimiter = self.next().unwrap_or(b'/');
        let mut set = || self.part(delimiter, false).map(|part| plain_text(&mut &part[..], None));
        let (from, to) = (set()?, set()?);
        if from.len() != to.len() {
            fail!("strings for 'y' command are different lengths");
        }
        Ok(Box::new(std::array::from_fn(|byte| {
            from.iter().position(|known| *known as usize == byte).map_or(byte as u8, |at| to[at])
        })))
    }

    /// What follows `a`, `i` or `c`.
    fn text(&mut self) -> Result<Vec<u8>> {
        if self.blanks().eat(b'\\') {
            // GNU's `$a\` adds nothing but a missing line end.
            if self.rest.is_empty() {
                return Ok(Vec::new());
            }
            self.eat(b'\n');
        }
        if self.rest.is_empty() {
            fail!("expected text after 'a', 'c' or 'i'");
        }
        Ok([plain_text(&mut self.rest, Some(b'\n')), vec![b'\n']].concat())
    }

    fn label(&mut self) -> &'a [u8] {
        self.blanks().take(|byte| !byte.is_ascii_whitespace() && !b";}".contains(byte))
    }
}

fn unescaped(text: &[u8]) -> (u8, &[u8]) {
    match text {
        [b'\\', byte, rest @ ..] => escape(&text[1..], false).unwrap_or((*byte, rest)),
        _ => (text[0], &text[1..]),
    }
}

fn plain_text(rest: &mut &[u8], end: Option<u8>) -> Vec<u8> {
    let mut text = Vec::new();
    while !rest.is_empty() && rest.first() != end.as_ref() {
        let byte;
        (byte, *rest) = unescaped(rest);
        text.push(byte);
    }
    text
}

pub fn parse(script: &[u8], dialect: Dialect) -> Result<Vec<Command>> {
    let mut reader = Reader { rest: script, dialect };
    let (mut commands, mut open, mut labels, mut jumps) = (Vec::<Command>::new(), Vec::new(), Vec::new(), Vec::new());
    loop {
        reader.take(|byte| byte.is_ascii_whitespace() || *byte == b';');
        if reader.rest.is_empty() {
            break;
        }
        let from = reader.address()?;
        let to = (from.is_some() && reader.blanks().eat(b',')).then(|| reader.second_address()).transpose()?;
        if matches!(from, Some(Address::Line(0))) && !matches!(to, Some(Address::Match(_))) {
            fail!("invalid usage of line address 0");
        }
        let is_negated = reader.blanks().eat(b'!');
        let (Some(letter), here) = (reader.blanks().next(), commands.len()) else { fail!("missing command") };
        let action = match letter {
            b'#' => {
                reader.take(|byte| *byte != b'\n');
                continue;
            }
            b':' => {
                labels.push((reader.label(), here));
                continue;
            }
            b'}' => {
                let Some(start): Option<usize> = open.pop() else { fail!("unexpected '}}'") };
                commands[start].action = Action::Block(here);
                continue;
            }
            b'{' => {
                open.push(here);
                Action::Block(0)
            }
            b'b' | b't' | b'T' => {
                jumps.push((reader.label(), here, letter));
                Action::Jump(letter, 0)
            }
            b's' => Action::Substitute(reader.substitution()?),
            b'y' => Action::Translate(reader.translation()?),
            b'a' | b'i' | b'c' => Action::Text(letter, reader.text()?),
            b'r' => {
                let name = String::from_utf8_lossy(reader.blanks().take(|byte| *byte != b'\n'));
                Action::Text(letter, command::read(&name)?)
            }
            b'q' | b'Q' => Action::Quit(letter, reader.blanks().number().unwrap_or(0) as u8),
            _ if b"=dDgGhHlnNpPxz".contains(&letter) => Action::Plain(letter),
            _ => fail!("unsupported command '{}'. It has {{}}:=abcdDgGhHilnNpPqQrstTxyz", letter.escape_ascii()),
        };
        if letter != b'{' && !matches!(reader.blanks().rest, [] | [b';' | b'\n' | b'}' | b'#', ..]) {
            fail!("extra characters after command '{}'", letter as char);
        }
        commands.push(Command { from, to, is_negated, action });
    }
    if !open.is_empty() {
        fail!("unmatched '{{'");
    }
    labels.push((b"", commands.len()));
    for (label, at, letter) in jumps {
        let Some((_, to)) = labels.iter().find(|(known, _)| *known == label) else {
            fail!("can't find label for jump to '{}'", label.escape_ascii())
        };
        commands[at].action = Action::Jump(letter, *to);
    }
    Ok(commands)
}
