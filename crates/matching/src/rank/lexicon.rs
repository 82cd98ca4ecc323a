//! What the ranker knows about words: their topics, which are filler, which mean the same, and which name a role.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::words::{is_one_of, stem};

/// One topic a line: its name, the topics that it calls for after `>`, and its words.
/// The weights follow this file's order, so a change here needs a new fit.
const TOPICS: &str = include_str!("topics.txt");

const GRAMMAR: &str = "a an the of for to in on at by with and or from as is are be it its this that my me i s you \
    your any some which what who how has have then than into do can should will there their please";
/// Words that say how to act, or too little, to tell one control from another.
const FILLER: &str = "up out off click press tap hit open go choose select find show row button link field box enter \
    type called named";

const SYNONYMS: [&str; 24] = [
    "delete remove trash discard erase",
    "edit modify change rename",
    "log sign login signin",
    "logout signout",
    "register signup join",
    "close dismiss",
    "accept agree allow approve",
    "reject decline deny refuse",
    "cart basket bag",
    "settings preferences",
    "next continue proceed",
    "previous prev back",
    "create add new",
    "submit send",
    "zip zipcode postcode postal",
    "phone telephone mobile tel",
    "email mail",
    "buy purchase",
    "download export",
    "upload attach import",
    "cheapest lowest low",
    "highest high",
    "newest latest recent",
    "job career",
];

/// Roles that behave alike, and the words by which a goal asks for them.
pub const ROLES: [(&[&str], &str); 12] = [
    (&["button"], "button"),
    (&["link"], "link"),
    (&["textbox", "spinbutton", "slider"], "field box input textbox type enter fill"),
    (&["searchbox"], "field box input searchbox type enter"),
    (&["combobox", "listbox"], "field box dropdown combobox type enter"),
    (&["checkbox", "switch", "menuitemcheckbox"], "checkbox box switch tick untick uncheck"),
    (&["radio", "menuitemradio"], "radio"),
    (&["option"], "option"),
    (&["tab"], "tab"),
    (&["menuitem", "treeitem"], "menuitem"),
    (&["gridcell"], "cell"),
    (&[], ""),
];

/// A role's place in [`ROLES`]. Any role not listed there takes the last.
pub fn role_index(role: &str) -> usize {
    ROLES.iter().position(|(roles, _)| roles.contains(&role)).unwrap_or(ROLES.len() - 1)
}

/// The set of the topics with these names.
pub fn topics(names: &str) -> u64 {
    let is_named = |line: &str| line.split([' ', ':']).next().is_some_and(|name| is_one_of(name, names));
    TOPICS.lines().enumerate().filter(|(_, line)| is_named(line)).fold(0, |set, (topic, _)| set | 1 << topic)
}

#[derive(Debug, Default, Clone, Copy)]
pub struct Entry {
    /// Its place among the words that have a topic.
    pub index: Option<u16>,
    pub topics: u64,
    pub synonyms: u32,
    pub roles: u16,
    pub filler: bool,
    /// Filler that even a search ignores.
    pub grammar: bool,
}

pub struct Lexicon {
    entries: FxHashMap<&'static str, Entry>,
    /// For each topic, the topics that it calls for: "cheapest" calls for "sort" and "price".
    pub calls_for: Vec<u64>,
    pub months: u64,
    pub topic_count: usize,
    pub word_count: usize,
}

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let stems = |line: &'static str| line.split_whitespace().map(stem);
    let mut entries = FxHashMap::<_, Entry>::default();
    let mut calls_for = Vec::new();
    for (topic, line) in TOPICS.lines().enumerate() {
        let (head, words) = line.split_once(':').unwrap_or_default();
        calls_for.push(topics(head.split_once('>').unwrap_or_default().1));
        for word in stems(words) {
            let next = entries.len() as u16;
            entries.entry(word).or_insert(Entry { index: Some(next), ..Entry::default() }).topics |= 1 << topic;
        }
    }
    let word_count = entries.len();
    for (set, line) in SYNONYMS.iter().enumerate() {
        stems(line).for_each(|word| entries.entry(word).or_default().synonyms |= 1 << set);
    }
    for (role, (_, line)) in ROLES.iter().enumerate() {
        stems(line).for_each(|word| entries.entry(word).or_default().roles |= 1 << role);
    }
    stems(GRAMMAR).for_each(|word| entries.entry(word).or_default().grammar = true);
    stems(FILLER).chain(stems(GRAMMAR)).for_each(|word| entries.entry(word).or_default().filler = true);
    Lexicon { entries, calls_for, months: topics("month"), topic_count: TOPICS.lines().count(), word_count }
});

impl Lexicon {
    pub fn get(&self, stem: &str) -> Entry {
        self.entries.get(stem).copied().unwrap_or_default()
    }
}
