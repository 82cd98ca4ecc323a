//! Countries and states by any of their names. Each line holds one place's ISO 3166 code, then its other names, folded.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::fields::Choice;
use crate::words::fold;

pub struct Places(FxHashMap<&'static str, Vec<&'static str>>);

pub static COUNTRIES: LazyLock<Places> = LazyLock::new(|| Places::new(include_str!("countries.txt")));
/// Of the United States, Canada and Australia.
pub static STATES: LazyLock<Places> = LazyLock::new(|| Places::new(include_str!("states.txt")));

impl Places {
    fn new(table: &'static str) -> Self {
        let mut lines = FxHashMap::<_, Vec<_>>::default();
        for line in table.lines() {
            line.split(',').for_each(|name| lines.entry(name).or_default().push(line));
        }
        Self(lines)
    }

    /// The lines of the places so named: "WA" is Washington and Western Australia.
    fn find(&self, name: &str) -> &[&'static str] {
        let name = fold(name);
        let name = name.strip_prefix("the ").or(name.strip_suffix(" the")).unwrap_or(&name);
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn code(&self, name: &str) -> Option<String> {
        Some(self.find(name).first()?.split(',').next()?.to_uppercase())
    }

    /// The code for a name, or the name for a code.
    pub fn other_name(&self, folded: &str) -> Option<&'static str> {
        self.find(folded).first()?.split(',').find(|&name| name != folded)
    }

    /// The label decides. The value only speaks for a label in a language that the table lacks.
    fn of_choice(&self, choice: &Choice) -> &[&'static str] {
        let before_note = choice.label.split(['(', '+']).next().unwrap_or_default();
        let names = [&choice.label, before_note, &choice.value];
        names.iter().map(|name| self.find(name)).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// How many of the options are such places.
    pub fn count(&self, choices: &[Choice]) -> usize {
        choices.iter().filter(|choice| !self.of_choice(choice).is_empty()).count()
    }
}

/// The options that are the same place as the value.
pub fn same_place(value: &str, choices: &[Choice]) -> Vec<usize> {
    let mut found = Vec::new();
    for (places, others) in [(&*COUNTRIES, &*STATES), (&*STATES, &*COUNTRIES)] {
        let wanted = places.find(value);
        // The codes overlap: in a list of countries, IL is not Illinois.
        if found.is_empty() && !wanted.is_empty() && places.count(choices) >= others.count(choices) {
            let is_wanted = |&i: &usize| places.of_choice(&choices[i]).iter().any(|place| wanted.contains(place));
            found.extend((0..choices.len()).filter(is_wanted));
        }
    }
    found
}
