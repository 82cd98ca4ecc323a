//! The caller's values, and finding their echoes in a text so that none is stored or repeated.

use crate::vocabulary::is_common;
use serde_json::{Map, Value};
use std::ops::Range;
use tabwire_matching::{fold, truth};

/// Keys with one of these words hold something that no model should see.
const SECRET_WORDS: &str = "pass pwd pw pin otp totp 2fa mfa cvv cvc csc ssn iban card key";
const SECRET_PARTS: [&str; 12] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "kennwort",
    "mot de passe",
    "contrasena",
    "senha",
    "wachtwoord",
    "secret",
    "token",
];
/// From this many bytes, a value is recognised inside a longer word too.
const DISTINCT_BYTES: usize = 5;

#[derive(Debug, Clone)]
pub struct Given {
    pub key: String,
    pub value: Value,
    /// A 1Password reference or a password. Only `fill` sees it.
    pub secret: bool,
    /// It was quoted in the goal, so nothing has to take it.
    pub quoted: bool,
    pub placed: bool,
    /// The folded words of the value, or of each item of a list. A yes or no has none.
    phrases: Vec<Vec<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Echo {
    /// The whole of the value with this index.
    Whole(usize),
    Part,
}

#[derive(Debug, Clone, Default)]
pub struct Values(pub Vec<Given>);

impl Given {
    pub fn new(key: String, value: Value, quoted: bool) -> Self {
        let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let texts: Vec<String> = items.iter().map(text_of).collect();
        let folded_key = fold(&key);
        let secret = texts.iter().any(|text| text.trim_start().to_lowercase().starts_with("op://"))
            || folded_key.split(' ').any(|word| crate::vocabulary::among(SECRET_WORDS, word))
            || SECRET_PARTS.iter().any(|part| folded_key.contains(part));
        let telling = texts.iter().filter(|text| truth(text).is_none());
        let phrases = telling.map(|text| spans(text).into_iter().map(|(_, word)| word).collect::<Vec<_>>());
        Self { key, secret, quoted, placed: false, phrases: phrases.filter(|it| !it.is_empty()).collect(), value }
    }

    pub fn text(&self) -> String {
        text_of(&self.value)
    }

    pub fn is_pending(&self) -> bool {
        !self.placed && !self.quoted
    }

    pub fn equals(&self, text: &str) -> bool {
        !self.secret && self.phrases.iter().any(|phrase| phrase.join(" ") == fold(text))
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Each word's place in a text, and its folded form.
pub fn spans(text: &str) -> Vec<(Range<usize>, String)> {
    let is_accent = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    let pieces = text.split(|c: char| !c.is_alphanumeric() && !is_accent(c)).filter(|piece| !piece.is_empty());
    let place = |piece: &str| piece.as_ptr().addr() - text.as_ptr().addr();
    pieces.map(|piece| (place(piece)..place(piece) + piece.len(), fold(piece))).collect()
}

impl Values {
    pub fn new(data: Map<String, Value>, quotes: &[String]) -> Self {
        let data = data.into_iter().filter(|(_, value)| !value.is_null());
        let mut all: Vec<_> = data.map(|(key, value)| Given::new(key, value, false)).collect();
        for (index, quote) in quotes.iter().enumerate() {
            if !all.iter().any(|given| given.text() == *quote) {
                all.push(Given::new(format!("quote {}", index + 1), quote.as_str().into(), true));
            }
        }
        Self(all)
    }

    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|given| given.key == key).or_else(|| self.0.iter().position(|it| same_key(&it.key, key)))
    }

    pub fn pending(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&index| self.0[index].is_pending()).collect()
    }

    pub fn keys(&self, indexes: &[usize]) -> Vec<String> {
        indexes.iter().map(|&index| self.0[index].key.clone()).collect()
    }

    pub fn data_keys(&self) -> Vec<String> {
        self.0.iter().filter(|given| !given.quoted).map(|given| given.key.clone()).collect()
    }

    /// Where a text repeats a value or a telling word of one, in order.
    pub fn echoes(&self, text: &str) -> Vec<(Range<usize>, Echo)> {
        let words = spans(text);
        let phrases = || self.0.iter().enumerate().flat_map(|(i, it)| it.phrases.iter().map(move |phrase| (i, phrase)));
        let in_a_key = |word: &str| self.0.iter().any(|given| fold(&given.key).split(' ').any(|it| it == word));
        let (mut echoes, mut at) = (Vec::new(), 0);
        while let Some((place, word)) = words.get(at) {
            let starts_here =
                |phrase: &[String]| words[at..].iter().map(|(_, word)| word).take(phrase.len()).eq(phrase.iter());
            let whole = phrases()
                .filter(|(_, phrase)| starts_here(phrase))
                .max_by_key(|(index, phrase)| (phrase.len(), !self.0[*index].secret));
            if let Some((index, phrase)) = whole {
                at += phrase.len();
                echoes.push((place.start..words[at - 1].0.end, Echo::Whole(index)));
                continue;
            }
            let hides_a_value = |phrase: &[String]| {
                let joined = phrase.concat();
                joined.len() >= DISTINCT_BYTES && word.contains(&joined)
            };
            // A reference's words name a vault and an item, not what is typed.
            let shares_the_word = |index: usize, phrase: &[String]| {
                phrase.contains(word)
                    && !self.0[index].text().starts_with("op://")
                    && !is_common(word)
                    && !in_a_key(word)
            };
            if phrases().any(|(index, phrase)| hides_a_value(phrase) || shares_the_word(index, phrase)) {
                echoes.push((place.clone(), Echo::Part));
            }
            at += 1;
        }
        echoes
    }

    /// The indexes of the values that a text holds whole.
    pub fn held_by(&self, text: &str) -> Vec<usize> {
        let whole = |(_, echo)| if let Echo::Whole(index) = echo { Some(index) } else { None };
        self.echoes(text).into_iter().filter_map(whole).filter(|&index| !self.0[index].secret).collect()
    }

    /// The text with each echo replaced by what `stand_in` gives for it, if anything.
    pub fn replace(&self, text: &str, stand_in: impl Fn(Echo) -> Option<String>) -> String {
        let mut replaced = text.to_owned();
        for (place, echo) in self.echoes(text).into_iter().rev() {
            if let Some(stand_in) = stand_in(echo) {
                replaced.replace_range(place, &stand_in);
            }
        }
        replaced
    }

    /// The text with `{key}` in place of each whole value that `hides` picks.
    pub fn mask(&self, text: &str, hides: impl Fn(&Given) -> bool) -> String {
        self.replace(text, |echo| match echo {
            Echo::Whole(index) if hides(&self.0[index]) => Some(format!("{{{}}}", self.0[index].key)),
            _ => None,
        })
    }
}

pub fn same_key(a: &str, b: &str) -> bool {
    fold(a).replace(' ', "") == fold(b).replace(' ', "")
}
