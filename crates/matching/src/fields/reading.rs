//! What one key, label or attribute says.

use super::vocabulary::{Kinds, MOBILE, Meaning, SENSES, Sense, WORK};
use crate::values::dates::Part;
use crate::words::{fold, is_unspaced, split_identifier, stem};

/// A phrase of the vocabulary has at most this many words, or characters of a script without spaces.
const LONGEST_PHRASE: usize = 8;
/// A label's meaning is in its first words.
const MAX_WORDS: usize = 48;

#[derive(Debug, Default, Clone)]
pub struct Reading {
    /// In the order that they stand.
    pub meanings: Vec<Meaning>,
    pub kinds: Kinds,
    pub parts: Vec<Part>,
    /// The stems of the words that the vocabulary lacks.
    pub extras: Vec<String>,
    /// What it would mean without its extras: "Team name", "Email frequency".
    pub near: Option<Meaning>,
}

impl Reading {
    /// Reads text meant for people. A note in brackets, or after a colon or star, counts only if the rest says nothing.
    pub fn of_text(text: &str) -> Self {
        let head = text.trim_start_matches(['*', ' ']).split(['(', '（', '*', ':']).next().unwrap_or_default();
        let (mut reading, whole) = (Self::of(head), Self::of(text));
        if reading.meanings.is_empty() && reading.extras.is_empty() && reading.parts.is_empty() {
            return whole;
        }
        reading.kinds |= whole.kinds & !super::vocabulary::NEGATED;
        reading
    }

    /// Reads a name or id, whose last words say most: "shippingAddress.city".
    pub fn of_identifier(text: &str) -> Self {
        let mut reading = Self::read(text, false);
        reading.meanings.reverse();
        reading
    }

    pub fn of(text: &str) -> Self {
        Self::read(text, true)
    }

    /// To people a "State ID" is no state, while `state_id` is one.
    fn read(text: &str, for_people: bool) -> Self {
        let folded = fold(&split_identifier(text));
        let words = words(&folded);
        let mut reading = Self::default();
        let (mut alone, mut at, mut meaning_ends) = (Vec::new(), 0, None);
        let (mut trailing, mut before) = (false, Vec::new());
        while at < words.len() {
            let (length, mut senses) = look_up(&words[at..]);
            let changes_it = for_people && at + 1 == words.len() && changes_meaning(words[at], &before);
            if changes_it {
                senses.clear();
            }
            let is_filler = senses.contains(&Sense::Filler);
            for sense in &senses {
                match *sense {
                    Sense::Means(meaning) => {
                        reading.meanings.push(meaning);
                        meaning_ends = Some(at + length);
                    }
                    Sense::Alone(meaning) => alone.push((is_filler, meaning)),
                    Sense::Kind(kind) if !is_filler => reading.kinds |= kind,
                    Sense::Part(part) if !reading.parts.contains(&part) => reading.parts.push(part),
                    _ => {}
                }
            }
            let word = words[at];
            if senses.is_empty() {
                reading.extras.push(stem(word).to_owned());
            }
            // In English the last noun says what a thing is: a "Company size" is no company.
            let is_noun = (senses.is_empty() || word == "type") && word.len() > 3 && word.is_ascii();
            trailing = (is_noun || changes_it) && meaning_ends == Some(at);
            at += length;
            before = senses;
        }
        reading.settle(&alone, trailing);
        reading
    }

    fn settle(&mut self, alone: &[(bool, Meaning)], trailing: bool) {
        use Meaning::*;
        let has = |meanings: &[Meaning], meaning| meanings.contains(&meaning);
        if has(&self.meanings, Other) {
            self.meanings = vec![Other];
        } else if trailing {
            self.near = self.meanings.pop();
            self.meanings.clear();
        }
        if let [.., Email | Phone, last @ (OneTimeCode | Subject | Message)] = self.meanings[..] {
            self.meanings = vec![last];
        }
        // These often only say whose or where a thing is: "Company phone", "Billing address city".
        for owner in [Company, CardName, Street, Website, Message] {
            if has(&self.meanings, owner) && self.meanings.iter().any(|&it| it != owner) {
                self.meanings.retain(|&it| it != owner);
                self.kinds |= if owner == Company { WORK } else { 0 };
            }
        }
        if self.kinds & MOBILE != 0 && !has(&self.meanings, Phone) && self.extras.is_empty() {
            self.meanings.push(Phone);
        }
        if self.meanings.is_empty() && self.near.is_none() && self.parts.is_empty() {
            let is_there = |meaning| alone.iter().any(|it| it.1 == meaning);
            let telling = alone.iter().rev().min_by_key(|(is_filler, _)| is_filler).map(|it| it.1);
            let meaning = if is_there(CardNumber) && is_there(FullName) { Some(CardName) } else { telling };
            if self.extras.iter().all(|word| word.parse::<u32>().is_ok()) {
                self.meanings.extend(meaning);
            } else {
                self.near = meaning;
            }
        }
        self.meanings.dedup();
    }

    /// The one part of a date that it names. "MM/YY" names none.
    pub fn part(&self) -> Option<Part> {
        if let [part] = self.parts[..] { Some(part) } else { None }
    }
}

/// Whether a common last word makes another thing of the phrase before it: "Account number", but not "Phone number".
fn changes_meaning(word: &str, before: &[Sense]) -> bool {
    use Meaning::*;
    let suits: &[Meaning] = match word {
        "number" | "no" => &[Phone, Fax, CardNumber, CardCode, Apartment, Postcode, OneTimeCode],
        "code" => &[Postcode, CardCode, Coupon, OneTimeCode, State],
        "date" => &[Birth, Expiry],
        "id" => &[Username, Email],
        "name" => {
            &[Username, GivenName, MiddleName, FamilyName, CardName, Company, Street, Apartment, City, State, Country]
        }
        _ => return false,
    };
    before.iter().any(|sense| matches!(sense, Sense::Means(it) | Sense::Alone(it) if !suits.contains(it)))
}

fn words(folded: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut rest in folded.split(' ') {
        while let Some(first) = rest.chars().next() {
            let end = if is_unspaced(first) { first.len_utf8() } else { rest.find(is_unspaced).unwrap_or(rest.len()) };
            words.push(&rest[..end]);
            rest = &rest[end..];
        }
    }
    words.truncate(MAX_WORDS);
    words
}

/// How many words the longest phrase at the start takes, and its senses.
fn look_up(words: &[&str]) -> (usize, Vec<Sense>) {
    let phrase = |length| Some((length, SENSES.get(&words[..length].concat())?.clone()));
    (1..=words.len().min(LONGEST_PHRASE)).rev().find_map(phrase).unwrap_or_else(|| (1, compound(words[0])))
}

/// The senses of two known words written as one: "passwordagain", "Rechnungsadresse".
fn compound(word: &str) -> Vec<Sense> {
    let halves = |at| Some([&SENSES.get(word.get(..at)?)?[..], SENSES.get(&word[at..])?].concat());
    let telling = |senses: &Vec<Sense>| senses.iter().any(|sense| matches!(sense, Sense::Means(_)));
    (3..word.len().min(32).saturating_sub(1)).rev().filter_map(halves).find(telling).unwrap_or_default()
}
