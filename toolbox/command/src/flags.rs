//! Flags as GNU programs take them: bundled, attached or apart, before or after operands.

use crate::{Done, Failure, Program, Result, fail, open};
use std::{fs::File, str::FromStr};

pub struct Flags {
    pub program: &'static str,
    /// In order, each under its first name.
    pub given: Vec<(&'static str, String)>,
    pub operands: Vec<String>,
    trouble: u8,
}

/// A flag's first name, and its mark.
fn find(spec: &'static str, name: &str) -> Option<(&'static str, &'static str)> {
    spec.split_whitespace().chain(["help"]).find_map(|entry| {
        let (names, mark) = entry.split_at(entry.trim_end_matches(['=', '?']).len());
        names.split('|').any(|known| known == name).then(|| (names.split('|').next().unwrap_or(names), mark))
    })
}

fn dashed(name: &str) -> String {
    if name.len() == 1 { format!("-{name}") } else { format!("--{name}") }
}

pub(crate) fn listed(spec: &str) -> String {
    let shown = |entry: &str| {
        let names = entry.trim_end_matches(['=', '?']).split('|').map(dashed).collect::<Vec<_>>().join("/");
        names.replace("-#", "-NUMBER") + &" VALUE".repeat(entry.matches('=').count())
    };
    let all: Vec<_> = spec.split_whitespace().filter(|entry| *entry != "+").map(shown).collect();
    if all.is_empty() { "none".into() } else { all.join(", ") }
}

impl Flags {
    /// A program's `flags` are words such as `n|lines=`: the names, then `=` for each value, or `?` for one that may be
    /// attached. The name `#` is a bare number, and the word `+` ends the flags at the first operand.
    pub(crate) fn parse(program: &Program, mut args: impl Iterator<Item = String>) -> Result<Flags> {
        let spec = program.flags;
        let mut flags = Flags { program: program.name, given: vec![], operands: vec![], trouble: program.trouble };
        let unknown = |flag: &str| Failure(format!("unsupported flag {flag}. Its flags: {}", listed(spec)));
        while let Some(arg) = args.next() {
            let Some(body) = arg.strip_prefix('-').filter(|body| !body.is_empty()) else {
                flags.operands.push(arg);
                if spec.starts_with('+') {
                    break;
                }
                continue;
            };
            if body == "-" {
                break;
            }
            let mut value_of =
                |name: &str| args.next().ok_or_else(|| Failure(format!("{} needs a value", dashed(name))));
            // Some programs, such as sqlite3 and xxd, spell a long flag with one dash.
            if let Some(long) = body.strip_prefix('-').or(find(spec, body).filter(|_| body.len() > 1).map(|_| body)) {
                let (name, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                let (name, mark) = find(spec, name).ok_or_else(|| unknown(&format!("--{name}")))?;
                match attached {
                    Some(_) if mark.is_empty() => fail!("{} takes no value", dashed(name)),
                    None if mark.starts_with('=') => flags.given.push((name, value_of(name)?)),
                    value => flags.given.push((name, value.unwrap_or_default().into())),
                }
                if mark == "==" {
                    flags.given.push((name, value_of(name)?));
                }
                continue;
            }
            let mut rest = body;
            while let Some(letter) = rest.chars().next() {
                let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
                if let Some((name, _)) = find(spec, "#").filter(|_| digits > 0) {
                    flags.given.push((name, rest[..digits].into()));
                    rest = &rest[digits..];
                    continue;
                }
                let (short, after) = rest.split_at(letter.len_utf8());
                let (name, mark) = find(spec, short).ok_or_else(|| unknown(&format!("-{short}")))?;
                let (value, left) = match mark {
                    "" => (String::new(), after),
                    "=" if after.is_empty() => (value_of(name)?, ""),
                    _ => (after.into(), ""),
                };
                flags.given.push((name, value));
                rest = left;
            }
        }
        flags.operands.extend(args);
        Ok(flags)
    }

    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.last_of(&[name]).map(|(_, value)| value)
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.given.iter().filter(move |(given, _)| *given == name).map(|(_, value)| value.as_str())
    }

    /// Of flags that override each other, the one that came last.
    pub fn last_of(&self, names: &[&str]) -> Option<(&'static str, &str)> {
        self.given.iter().rfind(|(name, _)| names.contains(name)).map(|(name, value)| (*name, value.as_str()))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse =
            |text: &str| text.parse().map_err(|_| Failure(format!("invalid number for {}: '{text}'", dashed(name))));
        self.value(name).map(parse).transpose()
    }

    /// The operands after the first `skip`, or standard input if there are none.
    pub fn files(&self, skip: usize) -> Vec<&str> {
        let named: Vec<_> = self.operands.iter().skip(skip).map(String::as_str).collect();
        if named.is_empty() { vec!["-"] } else { named }
    }

    /// The one input that follows the first `skip` operands.
    pub fn file(&self, skip: usize) -> Result<&str> {
        match self.files(skip)[..] {
            [_, extra, ..] => fail!("extra operand '{extra}'"),
            ref one => Ok(one[0]),
        }
    }

    /// Works on each of [`Self::files`]. One that cannot be opened is reported, and shows in the exit code.
    pub fn each_file(&self, skip: usize, mut work: impl FnMut(&str, File) -> Result<()>) -> Done {
        let mut code = 0;
        for name in self.files(skip) {
            match open(name) {
                Ok(file) => work(name, file)?,
                Err(why) => code = self.warn(why),
            }
        }
        Ok(code)
    }

    /// Reports a failure that the program outlives, and gives its exit code.
    pub fn warn(&self, Failure(why): Failure) -> u8 {
        eprintln!("{}: {why}", self.program);
        self.trouble
    }

    /// What ends a line: NUL with `-z`.
    pub fn line_end(&self) -> u8 {
        if self.has("z") { 0 } else { b'\n' }
    }
}
