//! Which fields of a page the keys of a `fill` call mean.

mod fit;
mod form;
mod profile;
mod reading;
mod vocabulary;

use fit::{Fit, Key};
use form::{Outcome, share_out};
pub(crate) use profile::{Profile, profiles};
pub(crate) use vocabulary::Meaning;

/// An option of a select, or a radio of a group.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Choice {
    pub label: String,
    pub value: String,
}

/// What a page says about one of its fields.
#[derive(Debug, Default, Clone)]
pub struct Field {
    /// textbox, searchbox, spinbutton, combobox, listbox, checkbox, switch, radio, radiogroup or slider.
    pub role: String,
    /// An input's type, "textarea", "select", or "" for a custom widget.
    pub input_type: String,
    /// The accessible name.
    pub label: String,
    /// That name is only for screen readers, or is its value or placeholder, so a person goes by the text before it.
    pub is_label_unseen: bool,
    pub placeholder: String,
    pub autocomplete: String,
    pub name: String,
    pub id: String,
    /// The visible text just before it (after it, for a box).
    pub nearby: String,
    /// Its legend, group name or nearest heading.
    pub group: String,
    /// The same for all fields of one form.
    pub form: u64,
    /// A select's options or a radio group's radios.
    pub choices: Vec<Choice>,
    pub max_length: Option<usize>,
    pub in_dialog: bool,
    /// It is neither disabled nor read-only.
    pub usable: bool,
    /// The page keeps it from keyboards and screen readers, as it does a field that only catches autofill.
    pub is_aside: bool,
}

impl Field {
    /// It is on or off.
    pub(crate) fn is_box(&self) -> bool {
        matches!(self.role.as_str(), "checkbox" | "switch" | "radio")
    }
}

/// Why a key got no field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Doubt {
    NoField,
    /// These fields fit equally well, and are different things.
    Several(Vec<usize>),
}

/// For each `(key, value)`, the indexes of the fields that it fills. Fields come in page order, visible ones only.
///
/// Pass a key's fields to [`spell_all`](crate::spell_all): they may be the parts of one name, date or number.
pub fn assign(entries: &[(&str, &str)], fields: &[Field]) -> Vec<Result<Vec<usize>, Doubt>> {
    let keys: Vec<Key> = entries.iter().map(|(key, value)| Key::new(key, value)).collect();
    let [meant, aside] = [false, true].map(|is_aside| assign_among(&keys, fields, is_aside));
    meant
        .into_iter()
        .zip(aside)
        .map(|(meant, aside)| if meant == Err(Doubt::NoField) { aside } else { meant })
        .collect()
}

fn assign_among(keys: &[Key], fields: &[Field], is_aside: bool) -> Vec<Result<Vec<usize>, Doubt>> {
    let mut members = std::collections::BTreeMap::<(u64, bool), Vec<usize>>::new();
    for (index, field) in fields.iter().enumerate().filter(|(_, field)| field.is_aside == is_aside) {
        members.entry((field.form, field.in_dialog)).or_default().push(index);
    }
    let mut trials: Vec<Trial> = members.values().map(|members| Trial::new(keys, fields, members)).collect();
    trials.sort_by_key(|trial| std::cmp::Reverse(trial.merit));
    let Some(best) = trials.first() else { return vec![Err(Doubt::NoField); keys.len()] };
    let tied = trials.iter().take_while(|trial| trial.merit == best.merit).count();

    let weak = |key: usize| trials[..tied].iter().all(|trial| trial.outcomes[key].fit < Some(Fit::Loose));
    let supplies = |trial: &Trial, key: usize| weak(key) && trial.outcomes[key].fit >= Some(Fit::Plain);
    // One form to the eye may be several to the browser: a step further down, or a frame for each card field.
    let continues = |trial: &Trial| (0..keys.len()).filter(|&key| supplies(trial, key)).count() > 1;
    let settle = |key: usize| {
        let elsewhere = trials.iter().filter(|trial| {
            supplies(trial, key)
                && (trial.outcomes[key].fit == Some(Fit::Exact) || keys[key].is_card() || continues(trial))
        });
        let mut rivals: Vec<&Outcome> = elsewhere.map(|trial| &trial.outcomes[key]).collect();
        if rivals.is_empty() {
            rivals.extend(trials[..tied].iter().map(|trial| &trial.outcomes[key]).filter(|it| it.fit.is_some()));
        }
        match rivals[..] {
            [] => Err(Doubt::NoField),
            [only] => only.fields.clone(),
            _ => {
                let mut all: Vec<usize> = rivals.iter().flat_map(|it| it.indexes()).copied().collect();
                all.sort_unstable();
                Err(Doubt::Several(all))
            }
        }
    };
    (0..keys.len()).map(settle).collect()
}

/// What the keys would fill in one form.
struct Trial {
    outcomes: Vec<Outcome>,
    /// Keys that fit well, keys that fit at all, being in a dialog, usable fields, exact labels, few fields left over.
    merit: (usize, usize, bool, usize, usize, isize),
}

impl Trial {
    fn new(keys: &[Key], fields: &[Field], members: &[usize]) -> Self {
        let mut outcomes = share_out(keys, &members.iter().map(|&index| &fields[index]).collect::<Vec<_>>());
        for outcome in &mut outcomes {
            if let Ok(found) | Err(Doubt::Several(found)) = &mut outcome.fields {
                found.iter_mut().for_each(|index| *index = members[*index]);
            }
        }
        let at_least = |fit| outcomes.iter().filter(|it| it.fit >= Some(fit)).count();
        let usable = outcomes.iter().filter(|it| it.indexes().iter().any(|&index| fields[index].usable)).count();
        // An email and a password are for the sign-in form, not the longer one beside it. One key cannot tell.
        let size = if at_least(Fit::Guess) > 1 { members.len() as isize } else { 0 };
        let in_dialog = fields[members[0]].in_dialog;
        Self {
            merit: (at_least(Fit::Within), at_least(Fit::Guess), in_dialog, usable, at_least(Fit::Exact), -size),
            outcomes,
        }
    }
}
