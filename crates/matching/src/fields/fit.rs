//! How well one key fits one field.

use super::profile::Profile;
use super::reading::Reading;
use super::vocabulary::Meaning::{self, *};
use super::vocabulary::{BILLING, CURRENT, HOME, Kinds, MOBILE, NEGATED, NEW, REPEAT, SECOND, SHIPPING, WORK};
use crate::values::dates::{Date, NoDate, Part};
use crate::values::{choose, truth};
use crate::words::{fold, has_phrase, is_one_of, split_identifier, stems};

/// The weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The field may have the key's meaning, or offers its value.
    Guess,
    /// The key's words are among those around the field.
    Around,
    /// The key's words are among the caption's.
    Within,
    /// The same meaning, though one of the two says more: "Phone" and "Work phone".
    Loose,
    /// The key is the field's name or id in the HTML.
    Coded,
    /// The same meaning, or the same words.
    Plain,
    /// The key is the label.
    Exact,
}

/// The kinds that make a field another thing than the plain one of its meaning.
pub const APART: Kinds = CURRENT | NEW | HOME | WORK | MOBILE | SECOND;

pub struct Key<'a> {
    text: &'a str,
    pub value: &'a str,
    folded: String,
    words: Vec<String>,
    pub reading: Reading,
    pub is_date: bool,
}

/// A field's words, worked out once for all keys.
pub struct Wording {
    label: String,
    caption: Vec<String>,
    all: Vec<String>,
}

impl Wording {
    pub fn new(profile: &Profile) -> Self {
        let mut all = profile.all_words();
        all.extend(stems(if profile.part.is_some() { &profile.field.nearby } else { "" }));
        let label = if profile.field.label.is_empty() { profile.caption } else { &profile.field.label };
        Self { label: fold(label), caption: content_words(profile.caption), all }
    }
}

fn content_words(text: &str) -> Vec<String> {
    let mut words = stems(&split_identifier(text));
    words.retain(|word| !is_one_of(word, "your my the a an of s pleas enter select choos requir optional"));
    words
}

fn within(some: &[String], all: &[String]) -> bool {
    some.iter().all(|word| all.contains(word))
}

impl<'a> Key<'a> {
    pub fn new(text: &'a str, value: &'a str) -> Self {
        let mut reading = Reading::of(text);
        reading.meanings.retain(|&meaning| meaning != Other);
        // "Birth day" reads as "birthday", so only the value tells that it is the day alone.
        if reading.meanings == [Birth] && reading.parts.is_empty() && matches!(value.trim().parse(), Ok(1..=31)) {
            reading.parts.push(Part::Day);
        }
        let is_date = Date::parse(value, None) != Err(NoDate::Unreadable);
        Self { text, value, folded: fold(text), words: content_words(text), reading, is_date }
    }

    pub fn is_card(&self) -> bool {
        self.reading.meanings.iter().any(|it| matches!(it, CardName | CardNumber | CardCode | Expiry))
    }

    /// It asks for something that a form may want in several places.
    pub fn has_meaning(&self) -> bool {
        self.reading.meanings.iter().any(|it| !matches!(it, Quantity | Search | Message | Subject | Newsletter | Terms))
    }

    pub fn fit(&self, profile: &Profile, wording: &Wording) -> Option<Fit> {
        let field = profile.field;
        if field.is_box() && truth(self.value).is_none() {
            return self.fit_box_by_value(profile, wording);
        }
        // A radio cannot be cleared: "No" is an answer for its group.
        if field.role == "radio" && truth(self.value) == Some(false) {
            return None;
        }
        let fit = if self.is_label(profile, wording) {
            Some(Fit::Exact)
        } else if field.is_box() && (self.reading.kinds ^ profile.kinds) & NEGATED != 0 {
            None
        } else {
            let coded =
                !self.text.is_empty() && (self.text == field.name || self.text == field.id) && field.role != "radio";
            let agrees = profile.meanings.is_empty() || self.reading.meanings.is_empty();
            self.by_meaning(profile, wording)
                .max(self.by_words(profile, wording))
                .max((coded && agrees).then_some(Fit::Coded))
        };
        let offered = || {
            field.role == "radiogroup"
                && wording.label.is_empty()
                && truth(self.value).is_none()
                && choose(self.value, &field.choices).is_ok()
        };
        let is_captioned = || {
            field.is_label_unseen
                && !field.is_box()
                && matches!(profile.meanings[..], [] | [OneTimeCode])
                && !self.folded.is_empty()
                && self.folded == fold(&field.nearby)
        };
        fit.max(is_captioned().then_some(Fit::Within)).or_else(|| offered().then_some(Fit::Guess))
    }

    fn is_label(&self, profile: &Profile, wording: &Wording) -> bool {
        let signs = |text: &str| text.chars().filter(|c| "+#".contains(*c)).count();
        let same = if self.folded.is_empty() {
            !self.text.is_empty() && self.text == profile.field.label
        } else {
            self.folded == wording.label
        };
        same && (signs(self.text) == signs(profile.caption) || !profile.field.is_box())
    }

    /// "Toppings": "Ham, Olives" ticks those boxes of the group.
    fn fit_box_by_value(&self, profile: &Profile, wording: &Wording) -> Option<Fit> {
        let listed = self.value.split([',', ';']).chain([self.value]).any(|item| fold(item) == wording.label);
        if profile.field.role != "radio" && listed && !self.words.is_empty() && within(&self.words, &wording.all) {
            return Some(Fit::Around);
        }
        // The caller then says what a box takes.
        (profile.field.role != "radio" && self.is_label(profile, wording)).then_some(Fit::Guess)
    }

    fn by_meaning(&self, profile: &Profile, wording: &Wording) -> Option<Fit> {
        let Reading { meanings, kinds, extras, .. } = &self.reading;
        let conflict =
            |axis: &Kinds| kinds & axis != 0 && profile.kinds & axis != 0 && kinds & profile.kinds & axis == 0;
        let same_part = self.reading.part() == profile.part || (self.reading.part().is_none() && self.is_date);
        if [BILLING | SHIPPING, CURRENT | NEW, HOME | WORK, MOBILE | WORK].iter().any(conflict)
            || kinds & !profile.kinds & (REPEAT | SECOND) != 0
            || !within(extras, &wording.all)
            || !same_part
        {
            return None;
        }
        if !meanings.iter().any(|&meaning| profile.is(meaning)) {
            let stands_in =
                |&meaning: &Meaning| profile.maybe.contains(&meaning) || self.can_stand_in(meaning, profile);
            return meanings.iter().any(stands_in).then_some(Fit::Guess);
        }
        let field_says_more = profile.kinds & !kinds & APART != 0 || !within(&profile.extras, extras);
        let key_says_more = kinds & !profile.kinds & !NEGATED != 0 || !meanings.iter().all(|&it| profile.is(it));
        Some(if field_says_more || key_says_more { Fit::Loose } else { Fit::Plain })
    }

    fn can_stand_in(&self, meaning: Meaning, profile: &Profile) -> bool {
        match meaning {
            Username => profile.is(Email) && self.value.contains('@'),
            OneTimeCode => profile.is(CardCode) && self.value.len() > 4,
            _ => false,
        }
    }

    fn by_words(&self, profile: &Profile, wording: &Wording) -> Option<Fit> {
        if self.words.is_empty() {
            return None;
        }
        let in_caption = within(&self.words, &wording.caption);
        if in_caption && within(&wording.caption, &self.words) {
            return Some(Fit::Plain).filter(|_| !self.text.contains(['+', '#']) || !profile.field.is_box());
        }
        if !self.reading.meanings.is_empty() && self.reading.extras.is_empty() && !profile.field.is_box() {
            // "Name" may be the "Project name", but "Address" is not the "Email address", nor "Company" its size.
            let is_head = wording.caption.ends_with(&self.words) && profile.meanings.is_empty();
            return is_head.then_some(Fit::Within);
        }
        let names_caption = !wording.caption.is_empty() && within(&wording.caption, &self.words);
        if in_caption {
            // "Admin" is not "Non-admin".
            let negated =
                ["non", "not", "no"].iter().any(|not| has_phrase(&wording.label, &format!("{not} {}", self.folded)));
            (!negated).then_some(Fit::Within)
        } else if !within(&self.words, &wording.all) {
            None
        } else if names_caption {
            // "Team name" for "Name" under the heading "Team".
            Some(Fit::Loose)
        } else {
            // A heading alone names none of the fields under it, unless they are the parts of one date.
            let field = profile.field;
            let own = stems(&split_identifier(&format!(
                "{} {} {} {}",
                profile.caption, field.placeholder, field.name, field.id
            )));
            let has_own_word = self.words.iter().any(|word| own.contains(word)) || wording.caption.is_empty();
            (has_own_word || (profile.part.is_some() && self.is_date))
                .then_some(Fit::Around)
                .filter(|_| field.role != "radio")
        }
    }
}
