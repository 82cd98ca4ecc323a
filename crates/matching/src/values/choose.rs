//! Which option of a list a value means.

use super::dates::{month_named, month_of};
use super::places::same_place;
use super::truth;
use crate::fields::Choice;
use crate::words::{fold, is_one_of};

/// Why a value chose no option.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NoChoice {
    None,
    /// These options fit equally well.
    Several(Vec<usize>),
}

type Rule = fn(&str, &[Choice]) -> Vec<usize>;

/// The surest first. What a person reads comes before a hidden value, since pages count from 0 or use row ids:
/// the option "May" may well have the value 4.
const RULES: [Rule; 12] = [
    |value, choices| those(choices, |it| it.label.trim() == value),
    |value, choices| those(choices, |it| it.label.trim().to_lowercase() == value.to_lowercase()),
    same_month,
    same_number,
    |value, choices| those(choices, |it| it.value == value && !shows_another_number(value, &it.label)),
    same_words,
    same_place,
    |value, choices| those(choices, |it| it.value.eq_ignore_ascii_case(value) && value.parse::<u64>().is_err()),
    same_year,
    |value, choices| same_side(value, choices, is_female),
    |value, choices| same_side(value, choices, |text| truth(text).filter(|_| text.parse::<u8>().is_err())),
    decorated,
];

/// The option that a value means. A near miss is never chosen.
pub fn choose(value: &str, choices: &[Choice]) -> Result<usize, NoChoice> {
    let mut found = RULES.iter().map(|rule| rule(value.trim(), choices));
    let found = found.find(|found| !found.is_empty()).ok_or(NoChoice::None)?;
    // A list may repeat its most used options at the top.
    let first = &choices[found[0]];
    let repeats = |&i: &usize| choices[i] == *first && !first.value.is_empty();
    if found[1..].iter().all(repeats) { Ok(found[0]) } else { Err(NoChoice::Several(found)) }
}

fn those(choices: &[Choice], fits: impl Fn(&Choice) -> bool) -> Vec<usize> {
    (0..choices.len()).filter(|&i| fits(&choices[i])).collect()
}

/// A text's words, with the signs that set "C++" apart from "C", "A-" from "A" and "-5" from "5".
fn essence(text: &str) -> (String, String) {
    let text = text.trim();
    let mut signs: String = text.chars().filter(|&c| "+#<>≤≥%−".contains(c)).collect();
    let negative = text
        .match_indices('-')
        .any(|(at, _)| !text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric));
    if negative
        || text.strip_suffix('-').is_some_and(|rest| rest.ends_with(char::is_alphanumeric) && !rest.starts_with('-'))
    {
        signs.push('-');
    }
    let words = fold(&text.replace('&', " and "));
    (if words.contains(char::is_numeric) { words } else { words.replace(' ', "") }, signs)
}

fn same_words(value: &str, choices: &[Choice]) -> Vec<usize> {
    let wanted = essence(value);
    those(choices, |it| !wanted.0.is_empty() && essence(&it.label) == wanted)
}

fn same_month(value: &str, choices: &[Choice]) -> Vec<usize> {
    let Some(month) = month_of(value) else { return Vec::new() };
    let named = |choice: &Choice| {
        let label = fold(&choice.label);
        let mut words = label.split(' ').filter(|word| word.parse::<u8>().is_err());
        words.next().and_then(month_named).filter(|_| words.next().is_none())
    };
    let mut months: Vec<u32> = choices.iter().filter_map(named).collect();
    months.dedup();
    if months.len() > 1 {
        those(choices, |it| named(it) == Some(month))
    } else if those(choices, |it| number(&it.label).is_some()).len() == 12 {
        those(choices, |it| number(&it.label) == Some(month.into()))
    } else {
        Vec::new()
    }
}

/// The number of a label that is one number and at most its unit: "04", "2 adults", "3rd", "4月".
fn number(label: &str) -> Option<u64> {
    let label = label.trim();
    let unit = label.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_unit = unit.trim_start().chars().all(char::is_alphabetic) && !unit.eq_ignore_ascii_case("k");
    label[..label.len() - unit.len()].parse().ok().filter(|_| is_unit)
}

fn same_number(value: &str, choices: &[Choice]) -> Vec<usize> {
    let Some(wanted) = number(value).filter(|_| value.ends_with(char::is_numeric)) else { return Vec::new() };
    let bare = those(choices, |it| it.label.trim().parse() == Ok(wanted));
    if bare.is_empty() { those(choices, |it| number(&it.label) == Some(wanted)) } else { bare }
}

/// With the options 10, 20 and 30, the value "2" does not mean the one whose hidden value is 2.
fn shows_another_number(value: &str, label: &str) -> bool {
    value.parse::<u64>().is_ok() && label.trim().parse::<u64>().is_ok()
}

fn same_year(value: &str, choices: &[Choice]) -> Vec<usize> {
    let shortens = |long: &str, short: &str| {
        let century = long.strip_suffix(short).filter(|_| short.len() == 2 && short.parse::<u8>().is_ok());
        matches!(century, Some("19" | "20"))
    };
    // A list that counts from 1 holds days or amounts.
    let counts = choices.iter().any(|it| number(&it.label) == Some(1));
    those(choices, |it| shortens(it.label.trim(), value) || (!counts && shortens(value, it.label.trim())))
}

fn is_female(text: &str) -> Option<bool> {
    const FEMALE: &str = "female f woman w weiblich frau femme feminin mujer femenino feminino mulher donna femmina \
        vrouw kobieta kvinna женскии ж 女 女性";
    const MALE: &str = "male m man mannlich mann homme masculin hombre masculino homem uomo maschio mezczyzna \
        мужскои м 男 男性";
    let text = fold(text);
    (is_one_of(&text, FEMALE) || is_one_of(&text, MALE)).then(|| is_one_of(&text, FEMALE))
}

/// For a list that has both of two sides, such as yes and no, the options on the value's side.
fn same_side(value: &str, choices: &[Choice], side: fn(&str) -> Option<bool>) -> Vec<usize> {
    let Some(wanted) = side(value).or_else(|| side(if truth(value)? { "yes" } else { "no" })) else {
        return Vec::new();
    };
    let on = |wanted| {
        those(choices, |it| segments(&it.label).next().and_then(side).or_else(|| side(&it.value)) == Some(wanted))
    };
    if on(!wanted).is_empty() { Vec::new() } else { on(wanted) }
}

/// The pieces of a label that brackets, bars, commas, dashes or a price set apart.
fn segments(label: &str) -> impl Iterator<Item = &str> {
    let marks = ['(', ')', '[', ']', '|', '—', '·', '•', '›', '（', '）', '\n', '$', '€', '£'];
    let mut pieces: Vec<&str> = label.split(marks).collect();
    for mark in [" - ", " – ", ", ", ": ", " / ", " > ", " +", " <"] {
        pieces = pieces.into_iter().flat_map(|piece| piece.split(mark)).collect();
    }
    pieces.into_iter().map(str::trim).filter(|piece| !piece.is_empty())
}

fn decorated(value: &str, choices: &[Choice]) -> Vec<usize> {
    let wanted: Vec<_> = segments(value).map(essence).filter(|(words, _)| !words.is_empty()).collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    // A number must lead its label, and not as the start of a range: "10" is neither "Small ($10)" nor "10 - 20".
    let numeric = !value.contains(char::is_alphabetic);
    let is_range = |pieces: &[(String, String)]| pieces.get(1).is_some_and(|it| it.0.starts_with(char::is_numeric));
    let pieces = |choice: &Choice| segments(&choice.label).map(essence).collect::<Vec<_>>();
    let leading = those(choices, |it| pieces(it).starts_with(&wanted) && !(numeric && is_range(&pieces(it))));
    if !leading.is_empty() || numeric {
        return leading;
    }
    those(choices, |it| pieces(it).windows(wanted.len()).any(|run| run == wanted))
}
