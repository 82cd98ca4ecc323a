//! A goal's words, and how a word of the page relates to them.

use rustc_hash::FxHashMap;

use super::lexicon::{Entry, LEXICON, topics};
use crate::values::places::STATES;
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
    /// The topics that it calls for without a word of theirs: a town calls for "place".
    pub implied: u64,
    /// Other spellings of some terms: "nonstop" for "non stop", "nyc" for "New York City", "oh" for "Ohio".
    aliases: Vec<(String, Terms)>,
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
    /// A number that a goal seldom spells out: the year of a date, the 00 of a time.
    pub is_padding: bool,
    pub hash: u32,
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
        goal.add_aliases(text);
        let hints = [
            (goal.has_place || goal.has_five_digits, "place"),
            (goal.has_money, "price filter"),
            (text.contains('@'), "person"),
            (goal.proper != 0, "search"),
        ];
        let hinted = hints.iter().filter(|hint| hint.0).map(|hint| topics(hint.1));
        goal.implied = each(goal.topics).map(|topic| LEXICON.calls_for[topic]).chain(hinted).fold(0, |a, b| a | b);
        goal
    }

    fn add_aliases(&mut self, text: &str) {
        let folded = fold(text);
        let words: Vec<&str> = folded.split(' ').take(Terms::BITS as usize).collect();
        let bit = |word: &&str| self.terms.iter().position(|term| term.stem == plain(word).0).map_or(0, |at| 1 << at);
        for run in (1..=3).flat_map(|length| words.windows(length)) {
            let terms = run.iter().map(bit).fold(0, |a, b| a | b);
            if run.len() == 2 && terms & self.numbers == 0 {
                self.aliases.push((stem(&run.concat()).to_owned(), terms));
            }
            if terms & !self.proper == 0 {
                let initials = (run.len() == 3).then(|| run.iter().filter_map(|word| word.chars().next()).collect());
                let state = STATES.other_name(&run.join(" ")).map(|name| stem(name).to_owned());
                self.aliases.extend(initials.into_iter().chain(state).map(|alias| (alias, terms)));
            }
        }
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
        let is_number = is_number(text);
        let is_padding = is_number && (text == "0" || (text.len() == 4 && text.starts_with("20")));
        let hash = text.bytes().fold(7, |hash, byte| mix(hash, byte.into()));
        let mut word = Word { entry: LEXICON.get(text), is_number, is_padding, hash, ..Word::default() };
        if !unit.is_empty() {
            word.entry.topics |= LEXICON.get(unit).topics;
        }
        if !word.entry.filler {
            word.same = self.aliases.iter().filter(|alias| alias.0 == text).fold(0, |terms, alias| terms | alias.1);
        }
        for (i, term) in self.terms.iter().enumerate() {
            let same_month =
                term.entry.topics & word.entry.topics & LEXICON.months != 0 && term.stem.get(..3) == text.get(..3);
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

/// One step of a hash that is the same on every platform, since weights are stored by it.
pub fn mix(hash: u32, value: u32) -> u32 {
    (hash ^ value).wrapping_mul(0x9e37_79b1).rotate_left(13)
}
