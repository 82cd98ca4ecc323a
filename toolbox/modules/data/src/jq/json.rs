//! A JSON value, read and written as jq does.

use indexmap::IndexMap;
use serde_core::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use std::{
    cmp::Ordering,
    fmt::{self, Write},
    rc::Rc,
};

pub type Object = IndexMap<Rc<str>, Json, foldhash::fast::RandomState>;

#[derive(Clone, Default, Debug)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    /// A whole number too long for a float, such as an id. It keeps its digits until it is computed with.
    Long(Rc<i128>),
    Text(Rc<str>),
    Array(Rc<Vec<Json>>),
    Object(Rc<Object>),
}

impl Json {
    pub fn whole(number: i128) -> Json {
        if number.unsigned_abs() > 1 << 53 { Json::Long(number.into()) } else { Json::Number(number as i64 as f64) }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Json::Number(number) => Some(*number),
            Json::Long(number) => Some(**number as f64),
            _ => None,
        }
    }

    fn rank(&self) -> usize {
        match self {
            Json::Null => 0,
            Json::Bool(_) => 1,
            Json::Number(_) | Json::Long(_) => 2,
            Json::Text(_) => 3,
            Json::Array(_) => 4,
            Json::Object(_) => 5,
        }
    }

    pub fn kind(&self) -> &'static str {
        ["null", "boolean", "number", "string", "array", "object"][self.rank()]
    }

    /// For an error's message.
    pub fn described(&self) -> String {
        let text = self.to_string();
        let shown = if text.len() > 14 { format!("{}...", &text[..text.floor_char_boundary(11)]) } else { text };
        format!("{} ({shown})", self.kind())
    }

    /// A text as it is, and anything else as JSON.
    pub fn raw(&self) -> String {
        if let Json::Text(text) = self { text.to_string() } else { self.to_string() }
    }
}

fn sorted(object: &Object) -> Vec<(&Rc<str>, &Json)> {
    let mut all: Vec<_> = object.iter().collect();
    all.sort_unstable_by_key(|(key, _)| *key);
    all
}

impl Ord for Json {
    fn cmp(&self, other: &Json) -> Ordering {
        match (self, other) {
            (Json::Bool(left), Json::Bool(right)) => left.cmp(right),
            (Json::Long(left), Json::Long(right)) => left.cmp(right),
            (Json::Text(left), Json::Text(right)) => left.cmp(right),
            (Json::Array(left), Json::Array(right)) => left.cmp(right),
            (Json::Object(left), Json::Object(right)) => {
                let (left, right) = (sorted(left), sorted(right));
                left.iter().map(|(key, _)| key).cmp(right.iter().map(|(key, _)| key)).then_with(|| left.cmp(&right))
            }
            _ => match self.number().zip(other.number()) {
                Some((left, right)) => left.partial_cmp(&right).unwrap_or(right.is_nan().cmp(&left.is_nan())),
                None => self.rank().cmp(&other.rank()),
            },
        }
    }
}

impl PartialOrd for Json {
    fn partial_cmp(&self, other: &Json) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Json) -> bool {
        self.cmp(other).is_eq() && !self.number().is_some_and(f64::is_nan)
    }
}

impl Eq for Json {}

#[derive(Default)]
pub struct Style {
    /// Empty for all on one line.
    pub indent: String,
    pub sorts_keys: bool,
    pub is_ascii: bool,
}

impl Style {
    fn text(&self, text: &str, to: &mut String) -> fmt::Result {
        to.push('"');
        let mut copied = 0;
        for (at, letter) in text.char_indices() {
            if letter < ' ' || matches!(letter, '"' | '\\' | '\x7f') || (self.is_ascii && !letter.is_ascii()) {
                to.push_str(&text[copied..at]);
                copied = at + letter.len_utf8();
                match "\"\\\x08\x0c\n\r\t".find(letter) {
                    Some(known) => to.extend(['\\', b"\"\\bfnrt"[known] as char]),
                    None => letter.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(to, "\\u{unit:04x}"))?,
                }
            }
        }
        to.extend([&text[copied..], "\""]);
        Ok(())
    }

    fn members<'a>(
        &self,
        brackets: [char; 2],
        all: impl Iterator<Item = (Option<&'a Rc<str>>, &'a Json)>,
        depth: usize,
        to: &mut String,
    ) -> fmt::Result {
        let new_line = |depth: usize, to: &mut String| {
            if !self.indent.is_empty() {
                to.extend(std::iter::once("\n").chain(std::iter::repeat_n(self.indent.as_str(), depth)));
            }
        };
        to.push(brackets[0]);
        let start = to.len();
        for (key, value) in all {
            to.extend((to.len() > start).then_some(','));
            new_line(depth + 1, to);
            if let Some(key) = key {
                self.text(key, to)?;
                to.push_str(if self.indent.is_empty() { ":" } else { ": " });
            }
            self.write(value, depth + 1, to)?;
        }
        if to.len() > start {
            new_line(depth, to);
        }
        to.write_char(brackets[1])
    }

    pub fn write(&self, value: &Json, depth: usize, to: &mut String) -> fmt::Result {
        let named = |(key, value)| (Some(key), value);
        match value {
            Json::Null => to.write_str("null"),
            Json::Bool(truth) => write!(to, "{truth}"),
            Json::Long(number) => write!(to, "{number}"),
            Json::Number(number) if number.is_nan() => to.write_str("null"),
            Json::Number(number) if number.fract() == 0.0 && (1.0..1e15).contains(&number.abs()) => {
                write!(to, "{}", *number as i64)
            }
            Json::Number(number) if *number == 0.0 || (1e-4..1e16).contains(&number.abs()) => write!(to, "{number}"),
            Json::Number(number) => {
                let text = format!("{:e}", number.clamp(f64::MIN, f64::MAX));
                let (digits, power) = text.split_once('e').ok_or(fmt::Error)?;
                match power.parse().map_err(|_| fmt::Error)? {
                    power @ 0.. if power < digits.bytes().filter(u8::is_ascii_digit).count() as i32 + 15 => {
                        write!(to, "{number}")
                    }
                    power => write!(to, "{digits}e{power:+03}"),
                }
            }
            Json::Text(text) => self.text(text, to),
            Json::Array(items) => self.members(['[', ']'], items.iter().map(|item| (None, item)), depth, to),
            Json::Object(all) if self.sorts_keys => {
                self.members(['{', '}'], sorted(all).into_iter().map(named), depth, to)
            }
            Json::Object(all) => self.members(['{', '}'], all.iter().map(named), depth, to),
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        Style::default().write(self, 0, &mut text).and_then(|()| to.write_str(&text))
    }
}

struct Reader;

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Json, D::Error> {
        from.deserialize_any(Reader)
    }
}

impl<'de> Visitor<'de> for Reader {
    type Value = Json;

    fn expecting(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Json, E> {
        Ok(Json::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json, E> {
        Ok(Json::whole(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json, E> {
        Ok(Json::whole(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(Json::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element::<Json>().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Json, A::Error> {
        let mut all = Object::default();
        while let Some((Json::Text(key), value)) = entries.next_entry()? {
            all.insert(key, value);
        }
        Ok(Json::Object(all.into()))
    }
}
