//! Shares out the fields of one form among the keys.

use std::cmp::Reverse;

use super::fit::{APART, Fit, Key, Wording};
use super::profile::{Profile, date_runs, profiles};
use super::vocabulary::Meaning::*;
use super::vocabulary::{BILLING, SECOND, SHIPPING};
use super::{Doubt, Field};
use crate::values::{choose, cut_to_lengths, truth};

/// A key's fields, and how well they fit it.
#[derive(Clone)]
pub struct Outcome {
    pub fit: Option<Fit>,
    pub fields: Result<Vec<usize>, Doubt>,
}

impl Outcome {
    /// The fields that it fills or hesitates between.
    pub fn indexes(&self) -> &[usize] {
        match &self.fields {
            Ok(found) | Err(Doubt::Several(found)) => found,
            Err(Doubt::NoField) => &[],
        }
    }
}

struct Form<'a> {
    keys: &'a [Key<'a>],
    profiles: Vec<Profile<'a>>,
    /// For each key, the fields that it fits at all.
    fits: Vec<Vec<(usize, Fit)>>,
    taken: Vec<bool>,
}

/// One outcome for each key, with indexes into `fields`.
pub fn share_out(keys: &[Key], fields: &[&Field]) -> Vec<Outcome> {
    let profiles = profiles(fields);
    let wordings: Vec<Wording> = profiles.iter().map(Wording::new).collect();
    let fits_of =
        |key: &Key| (0..fields.len()).filter_map(|i| Some((i, key.fit(&profiles[i], &wordings[i])?))).collect();
    let fits = keys.iter().map(fits_of).collect();
    let mut form = Form { keys, profiles, fits, taken: vec![false; fields.len()] };

    // The surest key goes first, so that what it takes is no longer a doubt for the others.
    let mut outcomes = vec![Outcome { fit: None, fields: Err(Doubt::NoField) }; keys.len()];
    let mut waiting: Vec<usize> = (0..keys.len()).collect();
    loop {
        let wishes: Vec<(usize, Fit, Vec<usize>)> = waiting.iter().filter_map(|&key| form.wish(key)).collect();
        let ready = wishes.iter().filter_map(|(key, fit, wished)| {
            let others_want = |field: &usize| {
                wishes.iter().any(|it| it.0 != *key && it.2.len() < wished.len() && it.2.contains(field))
            };
            let spare: Vec<usize> = wished.iter().copied().filter(|field| !others_want(field)).collect();
            Some((*key, *fit, form.one_thing(*key, if spare.is_empty() { wished.clone() } else { spare })?))
        });
        let Some((key, fit, found)) =
            ready.min_by_key(|(key, fit, _)| (Reverse(*fit), keys[*key].reading.meanings.len()))
        else {
            for (key, fit, wished) in wishes {
                outcomes[key] = Outcome { fit: Some(fit), fields: Err(Doubt::Several(wished)) };
            }
            break;
        };
        found.iter().for_each(|&field| form.taken[field] = true);
        outcomes[key] = Outcome { fit: Some(fit), fields: Ok(found) };
        waiting.retain(|&other| other != key);
    }
    for (key, outcome) in outcomes.iter_mut().enumerate() {
        if let Some(found) = form.name_parts(key, outcome) {
            *outcome = Outcome { fit: Some(Fit::Loose), fields: Ok(found) };
        }
        if let Ok(found) = &mut outcome.fields {
            form.complete(key, found);
        }
    }
    outcomes
}

impl Form<'_> {
    /// The free fields that fit a key best.
    fn wish(&self, key: usize) -> Option<(usize, Fit, Vec<usize>)> {
        let free = || self.fits[key].iter().filter(|(field, _)| !self.taken[*field]);
        // A field that repeats another follows it, unless a key asks for it by name.
        let order = |&(field, fit): &(usize, Fit)| {
            let profile = &self.profiles[field];
            let follows = profile
                .repeats
                .is_some_and(|first| self.fits[key].iter().any(|it| it.0 == first && !self.taken[first]));
            (fit == Fit::Exact || !follows, fit, profile.field.usable)
        };
        let best = free().map(order).max()?;
        Some((key, best.1, free().filter(|it| order(it) == best).map(|it| it.0).collect()))
    }

    /// The fields to fill, or `None` when they are different things and nothing tells which is meant.
    fn one_thing(&self, key: usize, mut found: Vec<usize>) -> Option<Vec<usize>> {
        let (key, all) = (&self.keys[key], &self.profiles);
        let differ = found.iter().any(|&field| all[field].caption != all[found[0]].caption);
        let mut prefer = |wanted: &dyn Fn(&Profile) -> bool| {
            if found.iter().any(|&field| wanted(&all[field])) {
                found.retain(|&field| wanted(&all[field]));
            }
        };
        prefer(&|it| it.repeats.is_none());
        prefer(&|it| it.field.role == "radio");
        prefer(&|it| key.reading.meanings.iter().any(|&meaning| it.is(meaning)));
        prefer(&|it| it.kinds & SECOND == key.reading.kinds & SECOND);
        if key.reading.meanings.contains(&Username) {
            prefer(&|it| it.is(Email) == key.value.contains('@'));
        }
        // Of "Available groups" and "Chosen groups", one offers the value.
        if !key.has_meaning() && differ {
            let first_item = key.value.split(',').next().unwrap_or_default();
            prefer(&|it| [key.value, first_item].iter().any(|value| choose(value, &it.field.choices).is_ok()));
        }
        let first = &all[found[0]];
        let alike = |it: &Profile| {
            it.meanings == first.meanings && (it.kinds ^ first.kinds) & APART == 0 && it.extras == first.extras
        };
        let one_meaning = key.has_meaning() && found.iter().all(|&field| alike(&all[field])) && !self.are_rows(&found);
        let listed = truth(key.value).is_none() && found.iter().all(|&field| all[field].field.is_box());
        // Ticking "Ham" alone for "Ham, Truffle" would pass for a success.
        let items = key.value.split([',', ';']).count();
        if listed && found.len() != items && !(found.len() == 1 && first.field.label.contains([',', ';'])) {
            return None;
        }
        let one_date = key.is_date && date_runs(all).iter().any(|run| found.iter().all(|field| run.contains(field)));
        (found.len() == 1
            || one_meaning
            || listed
            || one_date
            || self.boxes_from(key, found[0]).is_some_and(|run| found.iter().all(|it| run.contains(it))))
        .then_some(found)
    }

    /// Whether these are the same question for several people or items: "Passenger 1", "Passenger 2".
    fn are_rows(&self, found: &[usize]) -> bool {
        let numbered = |a: &str, b: &str| a != b && a.replace(char::is_numeric, "") == b.replace(char::is_numeric, "");
        found.windows(2).any(|pair| {
            let (a, b) = (&self.profiles[pair[0]], &self.profiles[pair[1]]);
            let personal = matches!(a.meanings[..], [FullName | GivenName | MiddleName | FamilyName | Birth | Gender]);
            let two_people =
                personal && a.field.group != b.field.group && (a.kinds | b.kinds) & (BILLING | SHIPPING) == 0;
            let (a, b) = (a.field, b.field);
            let indexed = found.len() > 2 || a.name.contains(['[', '.']);
            two_people
                || numbered(&a.group, &b.group)
                || (indexed && numbered(&a.name, &b.name))
                || (a.name == b.name && a.name.ends_with("[]"))
        })
    }

    /// The short boxes, from this one on, that together just hold the key's value.
    fn boxes_from(&self, key: &Key, first: usize) -> Option<std::ops::Range<usize>> {
        let belongs = |&field: &usize| {
            let it = &self.profiles[field];
            let unnamed = it.meanings.is_empty() && (it.caption.is_empty() || it.field.max_length == Some(1));
            let same = it.meanings == self.profiles[first].meanings
                && (!it.meanings.is_empty() || it.caption == self.profiles[first].caption);
            it.field.max_length.is_some() && it.part.is_none() && (field == first || unnamed || same)
        };
        let run: Vec<&Field> =
            (first..self.profiles.len()).take_while(belongs).take(32).map(|field| self.profiles[field].field).collect();
        (2..=run.len())
            .find(|&count| cut_to_lengths(key.value, &run[..count]).is_some())
            .map(|count| first..first + count)
    }

    /// The given and family name fields, for a full name that has no field of its own.
    fn name_parts(&self, key: usize, outcome: &Outcome) -> Option<Vec<usize>> {
        let reading = &self.keys[key].reading;
        if outcome.fields != Err(Doubt::NoField) || reading.meanings != [FullName] || !reading.extras.is_empty() {
            return None;
        }
        let only = |meaning| {
            let fits = |it: &Profile| {
                it.is(meaning) && reading.kinds & !it.kinds == 0 && it.kinds & !reading.kinds & SECOND == 0
            };
            let found: Vec<usize> =
                (0..self.taken.len()).filter(|&field| !self.taken[field] && fits(&self.profiles[field])).collect();
            Some(found).filter(|found| !found.is_empty() && !self.are_rows(found))
        };
        let found = [only(GivenName)?, only(FamilyName)?].concat();
        Some(found)
    }

    /// Adds the free fields that go with those found: others of the meaning, repeats, and the other parts.
    fn complete(&mut self, key: usize, found: &mut Vec<usize>) {
        let (first, entry) = (&self.profiles[found[0]], &self.keys[key]);
        let mut more = Vec::new();
        if let Some(boxes) = self.boxes_from(entry, found[0]) {
            more.extend(boxes);
        } else if entry.has_meaning() {
            let alike = |it: &Profile| {
                it.field.usable
                    && it.repeats.is_none()
                    && it.meanings == first.meanings
                    && (it.kinds ^ first.kinds) & APART == 0
            };
            let plain =
                self.fits[key].iter().filter(|(field, fit)| *fit == Fit::Plain && alike(&self.profiles[*field]));
            more.extend(plain.map(|it| it.0).filter(|&field| !self.are_rows(&[found[0], field])));
        }
        if entry.is_date && entry.reading.part().is_none() {
            more.extend(date_runs(&self.profiles).into_iter().filter(|run| run.contains(&found[0])).flatten());
        }
        found.extend(more.into_iter().filter(|&field| !self.taken[field]));
        for (field, profile) in self.profiles.iter().enumerate() {
            if !self.taken[field] && profile.repeats.is_some_and(|first| found.contains(&first)) {
                found.push(field);
            }
        }
        found.sort_unstable();
        found.dedup();
        found.iter().for_each(|&field| self.taken[field] = true);
    }
}
