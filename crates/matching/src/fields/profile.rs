//! What each field asks for, from all that the page says about it and from the fields around it.

use super::Field;
use super::reading::Reading;
use super::vocabulary::Meaning::{self, *};
use super::vocabulary::{BILLING, CURRENT, Kinds, NEGATED, NEW, REPEAT, SECOND, SHIPPING};
use crate::values::dates::{Format, Part, month_named};
use crate::values::places::{COUNTRIES, STATES};
use crate::words::{fold, split_identifier, stems};

pub struct Profile<'a> {
    pub field: &'a Field,
    /// The text that a person reads as its name.
    pub caption: &'a str,
    /// More than one for "Email or phone".
    pub meanings: Vec<Meaning>,
    /// What it may be too, for a key that finds nothing better.
    pub maybe: Vec<Meaning>,
    pub kinds: Kinds,
    /// The caption's words beyond its meaning: "Supplier" in "Supplier email".
    pub extras: Vec<String>,
    pub part: Option<Part>,
    pub format: Option<Format>,
    /// The earlier field that this one asks for again.
    pub repeats: Option<usize>,
}

/// Profiles the fields of one form, in page order.
pub fn profiles<'a>(fields: &[&'a Field]) -> Vec<Profile<'a>> {
    let mut all: Vec<Profile> = fields.iter().map(|field| Profile::new(field)).collect();
    settle_names(&mut all);
    settle_dates(&mut all);
    for index in 1..all.len() {
        let (earlier, rest) = all.split_at_mut(index);
        rest[0].follow(earlier);
    }
    all
}

#[derive(Default)]
struct Votes(Vec<(Meaning, f32)>);

impl Votes {
    fn add(&mut self, meaning: Meaning, weight: f32) {
        match self.0.iter_mut().find(|vote| vote.0 == meaning) {
            Some(vote) => vote.1 += weight,
            None => self.0.push((meaning, weight)),
        }
    }

    fn add_all(&mut self, reading: &Reading, weight: f32) {
        for (place, &meaning) in reading.meanings.iter().enumerate() {
            self.add(meaning, if place == 0 { weight } else { 0.7 * weight });
        }
    }
}

impl<'a> Profile<'a> {
    fn new(field: &'a Field) -> Self {
        // A placeholder that stands in for the label is often an example, with the real label before the field.
        let read =
            |text: &'a String| (text.as_str(), if field.is_box() { Reading::of(text) } else { Reading::of_text(text) });
        let (label, placeholder) = (read(&field.label), read(&field.placeholder));
        let says_nothing = matches!(fold(&field.label).as_str(), "optional" | "required" | "required field");
        let unlabelled = says_nothing || !field.label.contains(char::is_alphabetic) || field.label == field.placeholder;
        let nearby = if unlabelled { read(&field.nearby) } else { Default::default() };
        let texts = [&label, &placeholder, &nearby];
        let telling = texts.iter().find(|text| unlabelled && !text.1.meanings.is_empty());
        let worded = texts.iter().find(|text| text.0.contains(char::is_alphabetic));
        let (caption, said) = *telling.or(worded).unwrap_or(&&label);
        let tokens: Vec<&str> = field.autocomplete.split(' ').filter(|it| !it.starts_with("section-")).collect();
        let autocomplete = Reading::of(&tokens.join(" "));
        let (name, id) = (Reading::of_identifier(&field.name), Reading::of_identifier(&field.id));

        let mut votes = Votes::default();
        votes.add_all(said, if said.extras.len() > 3 { 2.0 } else { 4.0 });
        votes.add_all(&autocomplete, 3.0);
        votes.add_all(&placeholder.1, if *caption == field.placeholder { 0.0 } else { 1.5 });
        for (reading, weight) in [(&name, 2.0), (&id, 1.4)] {
            // "Team name" is no person's name, whatever the programmer called it.
            if said.near.is_none() || reading.meanings != [FullName] {
                votes.add_all(reading, weight);
            }
            if caption.is_empty() {
                reading.near.into_iter().for_each(|meaning| votes.add(meaning, weight / 2.0));
            }
        }
        vote_by_kind_of_input(field, said, &mut votes);
        votes.0.retain(|&(meaning, _)| can_hold(field, meaning));
        votes.0.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut meanings: Vec<Meaning> = votes.0.first().filter(|it| it.1 >= 1.0).map(|it| it.0).into_iter().collect();
        if meanings
            .first()
            .is_some_and(|first| said.meanings.contains(first) && matches!(first, Email | Username | Phone))
        {
            meanings.extend(
                said.meanings.iter().filter(|it| matches!(it, Email | Username | Phone) && **it != votes.0[0].0),
            );
        }
        let maybe =
            votes.0.iter().map(|vote| vote.0).filter(|it| !meanings.contains(it) && meanings != [Other]).collect();

        let format = [&field.placeholder, &field.label].into_iter().find_map(|text| Format::find(text));
        let format = format.or_else(|| Format::find(nearby.0)).filter(|_| field.choices.is_empty());
        let named_part = [said, &placeholder.1, &label.1, &autocomplete]
            .into_iter()
            .find_map(|it| it.part().filter(|_| it.extras.is_empty()));
        let coded_part = [&name, &id]
            .into_iter()
            .find_map(Reading::part)
            .filter(|_| said.extras.is_empty() || matches!(meanings[..], [Birth | Expiry]));
        let whole = format.is_some() || field.is_box() || matches!(field.input_type.as_str(), "date" | "month");
        let part = part_by_choices(field)
            .or(named_part)
            .or(coded_part)
            .filter(|_| !whole && matches!(meanings[..], [] | [Birth | Expiry]));

        let mut kinds = said.kinds | autocomplete.kinds | (name.kinds | id.kinds) & !NEGATED;
        if said.kinds & (CURRENT | NEW) != 0 {
            kinds = kinds & !(CURRENT | NEW) | said.kinds;
        }
        if kinds & (BILLING | SHIPPING) == 0 {
            kinds |= Reading::of(&field.group).kinds & (BILLING | SHIPPING | SECOND);
        }
        if !matches!(meanings[..], [] | [Password | Email | Username]) {
            kinds &= !REPEAT;
        }
        let extras = said.extras.clone();
        Self { field, caption, meanings, maybe, kinds, extras, part, format, repeats: None }
    }

    pub fn is(&self, meaning: Meaning) -> bool {
        self.meanings.contains(&meaning)
    }

    /// Every word that the page ties to it.
    pub fn all_words(&self) -> Vec<String> {
        let Field { label, placeholder, group, name, id, .. } = self.field;
        stems(&split_identifier(&format!("{} {label} {placeholder} {group} {name} {id}", self.caption)))
    }

    /// Settles what only the fields before it can tell.
    fn follow(&mut self, earlier: &[Profile]) {
        let Some(previous) = earlier.last() else { return };
        let same_place =
            (self.kinds ^ previous.kinds) & (BILLING | SHIPPING) == 0 && self.field.group == previous.field.group;
        let unnamed = self.caption == previous.caption || Reading::of_text(self.caption).meanings.is_empty();
        if self.is(Street) && same_place && unnamed && (previous.is(Street) || previous.is(Apartment)) {
            self.meanings = vec![if previous.is(Street) { Apartment } else { Other }];
        }
        if self.is(FullName) && previous.meanings.iter().any(|it| matches!(it, CardNumber | CardCode | Expiry)) {
            self.maybe.push(CardName);
        }
        // Beside a card's number, a short "Verification code" is the card's own.
        let follows_card = earlier.iter().rev().take(3).any(|it| it.is(CardNumber) || it.is(Expiry));
        if self.is(OneTimeCode) && follows_card && matches!(self.field.max_length, Some(3 | 4)) {
            self.maybe.push(OneTimeCode);
            (self.meanings, self.extras) = (vec![CardCode], Vec::new());
        }
        let second_password = self.is(Password)
            && previous.is(Password)
            && previous.repeats.is_none()
            && previous.kinds & CURRENT == 0
            && self.kinds & !previous.kinds & NEW == 0
            && (unnamed || !self.extras.is_empty());
        if (self.kinds & REPEAT != 0 || second_password) && !self.field.is_box() {
            let same_thing = |other: &Profile| match self.meanings.first() {
                Some(&meaning) => other.is(meaning),
                None => !self.extras.is_empty() && self.extras == other.extras,
            };
            self.repeats = earlier.iter().rposition(same_thing).filter(|&at| earlier.len() - at <= 3);
            if let Some(first) = self.repeats.map(|at| &earlier[at]) {
                self.kinds = first.kinds | REPEAT;
                self.meanings.clone_from(&first.meanings);
            }
        }
    }
}

fn vote_by_kind_of_input(field: &Field, said: &Reading, votes: &mut Votes) {
    let silent = said.meanings.is_empty() && said.extras.is_empty();
    match field.input_type.as_str() {
        "email" => votes.add(Email, 2.5),
        "password" if votes.0.iter().all(|vote| !matches!(vote.0, CardCode | CardNumber | OneTimeCode | Other)) => {
            // Keys, tokens and PINs are hidden too.
            votes.add(Password, if silent || said.kinds & REPEAT != 0 || !field.label.is_ascii() { 4.0 } else { 0.9 });
        }
        "url" => votes.add(Website, 2.0),
        // Any field that wants the number pad is a "tel".
        "tel" if votes.0.is_empty() && field.max_length.is_none_or(|length| length > 6) => votes.add(Phone, 0.5),
        "textarea" if votes.0.is_empty() => votes.add(Message, 0.5),
        "search" if votes.0.is_empty() => votes.add(Search, 0.5),
        _ => {}
    }
    if field.placeholder.contains('@') && field.placeholder.contains('.') {
        votes.add(Email, 1.5);
    }
    if field.choices.len() > 40 {
        match (COUNTRIES.count(&field.choices), STATES.count(&field.choices)) {
            (countries, _) if countries > 100 => votes.add(Country, 3.0),
            (_, states) if states > 40 => votes.add(State, 3.0),
            _ => {}
        }
    }
}

fn can_hold(field: &Field, meaning: Meaning) -> bool {
    let picks = !field.choices.is_empty() || field.input_type == "select";
    match meaning {
        Terms | Newsletter | Remember => field.is_box() || picks,
        _ if field.is_box() => false,
        Password | CardCode | CardNumber | OneTimeCode | Other if field.input_type == "password" => true,
        _ if field.input_type == "password" => false,
        Email | Password | Phone | Fax | CardNumber | CardCode | Message | GivenName | FamilyName => !picks,
        _ => true,
    }
}

fn part_by_choices(field: &Field) -> Option<Part> {
    let labels = || field.choices.iter().map(|choice| choice.label.trim());
    let numbers =
        |range: std::ops::Range<u32>| labels().filter(|it| it.parse().is_ok_and(|n| range.contains(&n))).count();
    if field.choices.len() <= 13 && labels().filter(|label| month_named(&fold(label)).is_some()).count() == 12 {
        Some(Part::Month)
    } else if field.choices.len() <= 32 && numbers(1..32) == 31 {
        Some(Part::Day)
    } else {
        (numbers(1900..2100) >= 5).then_some(Part::Year)
    }
}

/// Beside "Surname", "Name" is the given name; beside "Vorname", it is the family name.
fn settle_names(all: &mut [Profile]) {
    for index in 0..all.len() {
        let around = &all[index.saturating_sub(2)..all.len().min(index + 3)];
        let has = |meaning| around.iter().any(|it| it.is(meaning));
        if all[index].is(FullName) && has(GivenName) != has(FamilyName) {
            all[index].meanings = vec![if has(GivenName) { FamilyName } else { GivenName }];
        }
    }
}

/// The day, month and year fields of one date, as ranges of indexes.
pub fn date_runs(all: &[Profile]) -> Vec<std::ops::Range<usize>> {
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    for (index, profile) in all.iter().enumerate().filter(|(_, it)| it.part.is_some()) {
        match runs.last_mut() {
            Some(run) if run.end == index && all[run.clone()].iter().all(|it| it.part != profile.part) => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

/// Gives all the parts of a date the meaning that any of them, or their heading, shows.
fn settle_dates(all: &mut [Profile]) {
    let has_card = all.iter().any(|it| it.is(CardNumber) || it.is(CardCode));
    let is_sign_up = all.iter().any(|it| it.is(Password) || it.is(Gender));
    let has_month = all.iter().any(|it| it.part == Some(Part::Month));
    for profile in all.iter_mut().filter(|it| has_month && fold(it.caption) == "birth day") {
        profile.part = Some(Part::Day);
    }
    for run in date_runs(all) {
        let parts = &mut all[run];
        let has_day = parts.iter().any(|it| it.part == Some(Part::Day));
        let around = [&parts[0].field.nearby, &parts[0].field.group].map(|text| Reading::of(text).meanings).concat();
        let own = parts.iter().flat_map(|it| &it.meanings);
        let shown = own.chain(&around).copied().find(|it| matches!(it, Birth | Expiry));
        let meaning = shown.or((has_card && !has_day).then_some(Expiry));
        let spans_a_life = parts.iter().any(|it| it.field.choices.len() > 60);
        let unexplained =
            parts.len() == 3 && parts.iter().all(|it| it.extras.is_empty()) && (spans_a_life || is_sign_up);
        for profile in parts {
            profile.meanings = meaning.into_iter().collect();
            profile.maybe = if unexplained && meaning.is_none() { vec![Birth] } else { Vec::new() };
            if meaning.is_some() {
                profile.extras.clear();
            }
        }
    }
}
