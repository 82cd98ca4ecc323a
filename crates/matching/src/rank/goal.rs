//! A goal's words, and how a word of the page relates to them.

use rustc_hash::FxHashMap;

use super::lexicon::{Entry, LEXICON, MONTHS};
use crate::words::{fold, resembles, stem, tokens};

/// A set of a goal's terms, one bit each.
pub type Terms = u64;

pub fn each(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        next
    })
}

pub struct Term {
    pub stem: String,
    pub entry: Entry,
}

#[derive(Default)]
pub struct Goal {
    /// The first 64 different words, in order.
    pub terms: Vec<Term>,
    /// The terms that are not filler.
    pub content: Terms,
    /// Capitalised inside the sentence: mostly places, people and products.
    pub proper: Terms,
    pub numbers: Terms,
    pub topics: u64,
    /// It holds a proper name after "in", "near", "from", "to" or "at".
    pub has_place: bool,
    pub has_five_digits: bool,
    pub has_year: bool,
    pub has_money: bool,
}

/// A word of the page, as it relates to the goal.
#[derive(Default, Clone, Copy)]
pub struct Word {
    pub entry: Entry,
    pub same: Terms,
    /// Synonyms, longer or shorter forms, and slips of the keyboard.
    pub close: Terms,
    pub is_number: bool,
}

impl Goal {
    pub fn new(text: &str) -> Self {
        let mut goal = Goal { has_money: text.contains(['$', '€', '£']), ..Goal::default() };
        let mut previous = "";
        for written in text.split_whitespace() {
            let proper = !previous.is_empty() && written.starts_with(char::is_uppercase);
            goal.has_place |= proper && matches!(previous, "in" | "near" | "from" | "to" | "at");
            tokens(&fold(written)).for_each(|token| goal.add(token, proper));
            previous = written;
        }
        goal
    }

    fn add(&mut self, token: &str, proper: bool) {
        let (word, unit) = plain(token);
        let entry = LEXICON.get(word);
        self.topics |= entry.topics | LEXICON.get(unit).topics;
        if self.terms.len() == Terms::BITS as usize || self.terms.iter().any(|term| term.stem == word) {
            return;
        }
        let (bit, number) = (1 << self.terms.len(), is_number(word));
        self.content |= if entry.filler && !proper { 0 } else { bit };
        self.proper |= if proper { bit } else { 0 };
        self.numbers |= if number { bit } else { 0 };
        self.has_five_digits |= number && token.len() == 5;
        self.has_year |= number && word.len() == 4 && (word.starts_with("19") || word.starts_with("20"));
        self.terms.push(Term { stem: word.to_owned(), entry });
    }

    /// How a token relates to the goal. A page repeats its words, so `known` keeps the answers.
    pub fn relate(&self, token: &str, known: &mut FxHashMap<Box<str>, Word>) -> Word {
        match known.get(token) {
            Some(&word) => word,
            None => *known.entry(token.into()).or_insert(self.compare(token)),
        }
    }

    fn compare(&self, token: &str) -> Word {
        let (text, unit) = plain(token);
        let mut word = Word { entry: LEXICON.get(text), is_number: is_number(text), ..Word::default() };
        if !unit.is_empty() {
            word.entry.topics |= LEXICON.get(unit).topics;
        }
        for (i, term) in self.terms.iter().enumerate() {
            let same_month = term.entry.topics & word.entry.topics & MONTHS != 0 && term.stem.get(..3) == text.get(..3);
            if term.stem == text || same_month {
                word.same |= 1 << i;
            } else if term.entry.synonyms & word.entry.synonyms != 0 || resembles(&term.stem, text) {
                word.close |= 1 << i;
            }
        }
        word
    }
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|b| b.is_ascii_digit())
}

/// A token's stem, with one spelling for each number ("07", "7th", "seven"), and the unit after a number ("7pm").
fn plain(token: &str) -> (&str, &str) {
    let digits = token.bytes().take_while(u8::is_ascii_digit).count();
    if digits > 0 && token.len() - digits <= 2 {
        let zeros = token.bytes().take(digits - 1).take_while(|&b| b == b'0').count();
        return (&token[zeros..digits], &token[digits..]);
    }
    match ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"].iter().position(|&it| it == token) {
        Some(i) => (&"123456789"[i..=i], stem(token)),
        None => (stem(token), ""),
    }
}
