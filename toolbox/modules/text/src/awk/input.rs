//! awk's records and their fields.

use super::{
    eval::{Awk, Ran, Spot, refuse},
    lex::unescape,
    tree::{Expr, Place, Special, Variable},
    value::{Text, Value},
};
use crate::posix::Regex;
use command::{Failure, Lines, Result, chomp, open};
use foldhash::HashMap;
use std::{mem, ops::Range, rc::Rc};

#[derive(Default)]
pub struct Record {
    /// The line, and after it the fields that have been assigned.
    text: Vec<u8>,
    /// How much of `text` is `$0`, unless it must be put together again.
    length: Option<usize>,
    fields: Vec<Range<usize>>,
    is_split: bool,
    /// `OFS` as it was when a field last changed.
    joint: Text,
}

#[derive(Default)]
pub struct Input {
    pub current: Option<Lines>,
    /// Files that `getline` has opened.
    pub named: HashMap<Text, Lines>,
    taken: usize,
    has_opened: bool,
    spare: Vec<u8>,
}

pub enum Separator {
    Blanks,
    Nothing,
    Byte(u8),
    Regex(Rc<Regex>),
}

impl Separator {
    pub fn split(&self, text: &[u8], fields: &mut Vec<Range<usize>>) -> Result<()> {
        fields.clear();
        let mut start = 0;
        match self {
            Separator::Nothing => fields.extend((0..text.len()).map(|at| at..at + 1)),
            Separator::Blanks => {
                for field in text.split(|byte| *byte <= b' ' && matches!(byte, b' ' | b'\t' | b'\n')) {
                    if !field.is_empty() {
                        fields.push(start..start + field.len());
                    }
                    start += field.len() + 1;
                }
            }
            _ if text.is_empty() => {}
            Separator::Byte(byte) => {
                fields.extend(memchr::memchr_iter(*byte, text).map(|at| mem::replace(&mut start, at + 1)..at));
                fields.push(start..text.len());
            }
            Separator::Regex(regex) => {
                regex.each(text, |found| {
                    fields.extend((!found.is_empty()).then(|| mem::replace(&mut start, found.end)..found.start));
                    Ok(true)
                })?;
                fields.push(start..text.len());
            }
        }
        Ok(())
    }
}

/// Reads a record that ends at a match of `regex`, or else at the reader's own line end.
fn read_record(from: &mut Lines, regex: Option<&Regex>, is_paragraph: bool, to: &mut Vec<u8>) -> Result<bool> {
    to.clear();
    let Some(regex) = regex else {
        let end = from.end;
        return Ok(from.line()?.map(|line| to.extend_from_slice(chomp(line, end))).is_some());
    };
    while is_paragraph && !from.has_ended()? && from.waiting()[0] == b'\n' {
        from.take(1);
    }
    let found = loop {
        // A match at the very end might go on in what has not been read.
        let found = regex.find(from.waiting(), 0)?.filter(|found| !found.is_empty());
        if found.as_ref().is_some_and(|found| found.end < from.waiting().len()) || !from.read_more()? {
            break found;
        }
    };
    let rest = from.waiting();
    let found = found.unwrap_or(if is_paragraph { chomp(rest, b'\n') } else { rest }.len()..rest.len());
    to.extend_from_slice(&from.take(found.end)[..found.start]);
    Ok(found.end > 0)
}

impl Awk<'_> {
    pub fn separator(&mut self, text: Text) -> Ran<Separator> {
        Ok(match *text {
            [] => Separator::Nothing,
            [b' '] => Separator::Blanks,
            [byte] => Separator::Byte(byte),
            _ => Separator::Regex(self.compiled(text)?),
        })
    }

    pub fn field_count(&mut self) -> Ran<usize> {
        if !self.record.is_split {
            let mut separator = self.separator(self.as_text(self.special(Special::FS).clone()))?;
            if let (Separator::Byte(byte), []) = (&separator, &*self.as_text(self.special(Special::RS).clone())) {
                separator = Separator::Regex(self.compiled(format!("[\n\\{byte:03o}]").as_bytes().into())?);
            }
            separator.split(&self.record.text, &mut self.record.fields)?;
            self.record.is_split = true;
        }
        Ok(self.record.fields.len())
    }

    #[inline]
    pub fn field(&mut self, at: usize) -> Ran<&[u8]> {
        if at > 0 {
            self.field_count()?;
            return Ok(self.record.fields.get(at - 1).map_or(&[], |field| &self.record.text[field.clone()]));
        }
        let Record { text, length, fields, joint, .. } = &mut self.record;
        let length = *length.get_or_insert_with(|| {
            let old = mem::replace(text, mem::take(&mut self.input.spare));
            text.clear();
            for (at, field) in fields.iter_mut().enumerate() {
                text.extend_from_slice(if at > 0 { joint } else { &[] });
                let start = text.len();
                text.extend_from_slice(&old[field.clone()]);
                *field = start..text.len();
            }
            self.input.spare = old;
            text.len()
        });
        Ok(&text[..length])
    }

    pub fn set_field_count(&mut self, count: usize) -> Ran<()> {
        self.field_count()?;
        self.record.fields.resize(count, 0..0);
        (self.record.length, self.record.joint) = (None, self.as_text(self.special(Special::OFS).clone()));
        Ok(())
    }

    pub fn set_field(&mut self, at: usize, text: &[u8]) -> Ran<()> {
        if at == 0 {
            text.clone_into(&mut self.record.text);
            (self.record.length, self.record.is_split) = (Some(text.len()), false);
            return Ok(());
        }
        self.field_count().and_then(|count| self.set_field_count(count.max(at)))?;
        let start = self.record.text.len();
        self.record.text.extend_from_slice(text);
        self.record.fields[at - 1] = start..start + text.len();
        Ok(())
    }

    /// Carries out `NAME=VALUE`, if the operand is of that form.
    pub fn assign_operand(&mut self, operand: &str) -> Result<bool> {
        let is_name = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let Some((name, value)) = operand.split_once('=').filter(|(name, _)| is_name(name)) else { return Ok(false) };
        if let Some(at) = self.script.globals.iter().position(|global| global == name) {
            let value = Value::Input(unescape(value.as_bytes()).into());
            self.set(Spot::Variable(Variable::Global(at)), value).map_err(|_| Failure(format!("cannot set {name}")))?;
        }
        Ok(true)
    }

    fn open_next(&mut self) -> Ran<bool> {
        let name = loop {
            self.input.taken += 1;
            if self.input.taken as f64 >= self.special(Special::ARGC).number() {
                if self.input.has_opened {
                    return Ok(false);
                }
                break "-".into();
            }
            let operands = self.array(Variable::Global(Special::ARGV as usize));
            let operand = operands.borrow().get(self.input.taken.to_string().as_bytes()).cloned().unwrap_or_default();
            let operand = String::from_utf8_lossy(&self.as_text(operand)).into_owned();
            if !operand.is_empty() && !self.assign_operand(&operand)? {
                break operand;
            }
        };
        (self.input.current, self.input.has_opened) = (Some(Lines::new(open(&name)?, b'\n')), true);
        *self.special_mut(Special::FILENAME) = name.as_bytes().into();
        *self.special_mut(Special::FNR) = 0.into();
        Ok(true)
    }

    /// Reads a record from a file, or else from the main input, into the spare buffer.
    fn read(&mut self, file: Option<&Text>) -> Ran<bool> {
        let end = self.as_text(self.special(Special::RS).clone());
        let regex = match *end {
            [] => Some(self.compiled(b"\n\n+"[..].into())?),
            [_] => None,
            _ => Some(self.compiled(end.clone())?),
        };
        let from = file.map_or(self.input.current.as_mut(), |name| self.input.named.get_mut(name));
        let Some(from) = from else { return Ok(false) };
        from.end = end.first().copied().unwrap_or(b'\n');
        Ok(read_record(from, regex.as_deref(), end.is_empty(), &mut self.input.spare)?)
    }

    /// Gives 1 for a record, 0 at the end, and -1 for a file that cannot be opened.
    pub fn getline(&mut self, into: Option<&Place>, file: Option<&Expr>) -> Ran<f64> {
        let (spot, file) =
            (into.map(|place| self.spot(place)).transpose()?, file.map(|file| self.text(file)).transpose()?);
        if let Some(name) = file.as_ref().filter(|name| !self.input.named.contains_key(*name)) {
            if name.is_empty() {
                return refuse("getline is given an empty file name");
            }
            let Ok(opened) = open(&String::from_utf8_lossy(name)) else { return Ok(-1.0) };
            self.input.named.insert(name.clone(), Lines::new(opened, b'\n'));
        }
        while !self.read(file.as_ref())? {
            if file.is_some() || !self.open_next()? {
                return Ok(0.0);
            }
        }
        for counter in [Special::NR, Special::FNR].into_iter().filter(|_| file.is_none()) {
            *self.special_mut(counter) = Value::Number(self.special(counter).number() + 1.0);
        }
        if let Some(spot) = spot {
            self.set(spot, Value::Input(self.input.spare[..].into()))?;
        } else {
            mem::swap(&mut self.record.text, &mut self.input.spare);
            (self.record.length, self.record.is_split) = (Some(self.record.text.len()), false);
        }
        Ok(1.0)
    }
}
