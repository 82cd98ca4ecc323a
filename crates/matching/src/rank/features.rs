//! What the model sees of a goal and of each control. Ranking and fitting both use this one description.

use rustc_hash::FxHashMap;

use super::Candidate;
use super::goal::{Goal, Terms, Word, each};
use super::lexicon::{LEXICON, MONTHS, ROLES, role_index};
use crate::words::{fold, tokens};

/// Only this many bytes of a name or context are read, so that a card full of text costs no more than a button.
const MAX_TEXT: usize = 160;
const GOAL_FACTS: usize = 8;
const CONTROL_FACTS: usize = 36;

/// The inputs that are not zero, by index.
pub type Inputs = Vec<(u16, f32)>;

/// How many inputs feed the hidden layer. Those after them, one for each known word, only add to the score.
pub fn deep_inputs() -> usize {
    GOAL_FACTS + CONTROL_FACTS + ROLES.len() + 3 * LEXICON.topic_count
}

pub fn all_inputs() -> usize {
    deep_inputs() + LEXICON.word_count
}

/// How one control's words meet the goal's.
#[derive(Default)]
pub(super) struct Overlap {
    words: std::ops::Range<usize>,
    pub role: usize,
    pub same: Terms,
    pub close: Terms,
    pub context: Terms,
    /// The share of its name that the goal holds.
    pub precision: f32,
}

/// A goal set against all the controls of a page.
pub struct Comparison<'a> {
    candidates: &'a [Candidate<'a>],
    pub(super) goal: Goal,
    pub(super) overlaps: Vec<Overlap>,
    /// The words of every name, one name after another.
    words: Vec<Word>,
    /// For each term: 1 when a single name holds it, less when many do.
    rarity: Vec<f32>,
    /// For each term: the highest precision among the names that hold it.
    best: Vec<f32>,
}

impl<'a> Comparison<'a> {
    pub fn new(goal: &str, candidates: &'a [Candidate<'a>]) -> Self {
        let goal = Goal::new(goal);
        let clip = |text: &str| fold(&text[..text.floor_char_boundary(MAX_TEXT)]);
        let mut known = FxHashMap::default();
        let mut relate = |token: &str| goal.relate(token, &mut known);
        let (mut words, mut overlaps) = (Vec::new(), Vec::with_capacity(candidates.len()));
        let (mut counts, mut best) = (vec![0u32; goal.terms.len()], vec![0f32; goal.terms.len()]);
        let mut context = ("", 0);
        for candidate in candidates {
            if candidate.context != context.0 {
                let terms = tokens(&clip(candidate.context)).fold(0, |terms, token| terms | relate(token).same);
                context = (candidate.context, terms);
            }
            let start = words.len();
            words.extend(tokens(&clip(candidate.name)).map(&mut relate));
            let name = &words[start..];
            let overlap = Overlap {
                words: start..words.len(),
                role: role_index(candidate.role),
                same: name.iter().fold(0, |terms, word| terms | word.same),
                close: name.iter().fold(0, |terms, word| terms | word.close),
                context: context.1,
                precision: precision(name),
            };
            for term in each(overlap.same | overlap.close) {
                counts[term] += 1;
                best[term] = best[term].max(overlap.precision);
            }
            overlaps.push(overlap);
        }
        let rarity = counts.iter().map(|&count| (count.max(1) as f32).sqrt().recip()).collect();
        Self { candidates, goal, overlaps, words, rarity, best }
    }

    /// The inputs that every control shares.
    pub fn goal_inputs(&self) -> Inputs {
        let goal = &self.goal;
        let facts: [f32; GOAL_FACTS] = [
            1.0,
            count(goal.content, 20) / 10.0,
            count(goal.proper, 6) / 4.0,
            count(goal.numbers, 4) / 3.0,
            goal.has_place.into(),
            goal.has_five_digits.into(),
            goal.has_year.into(),
            goal.has_money.into(),
        ];
        let mut inputs = Inputs::new();
        push_facts(&mut inputs, 0, &facts);
        inputs.extend(each(goal.topics).map(|topic| ((GOAL_FACTS + topic) as u16, 0.5)));
        inputs
    }

    /// Replaces `inputs` with those of one control.
    pub fn control_inputs(&self, index: usize, inputs: &mut Inputs) {
        let overlap = &self.overlaps[index];
        let words = &self.words[overlap.words.clone()];
        let topics = words.iter().fold(0, |topics, word| topics | word.entry.topics);
        let facts_at = GOAL_FACTS + LEXICON.topic_count;
        let roles_at = facts_at + CONTROL_FACTS;
        let topics_at = roles_at + ROLES.len();
        let shared_at = topics_at + LEXICON.topic_count;

        inputs.clear();
        push_facts(inputs, facts_at, &self.facts(self.candidates[index].name, overlap, words, topics));
        inputs.push(((roles_at + overlap.role) as u16, 1.0));
        let share = count(topics, 64).sqrt().recip();
        inputs.extend(each(topics).map(|topic| ((topics_at + topic) as u16, share)));
        inputs.extend(each(topics & self.goal.topics).map(|topic| ((shared_at + topic) as u16, share)));
        let (words_at, share) = (deep_inputs() as u16, (words.len() as f32).sqrt().recip());
        inputs.extend(words.iter().filter_map(|word| Some((words_at + word.entry.index?, share))));
    }

    fn facts(&self, name: &str, overlap: &Overlap, words: &[Word], topics: u64) -> [f32; CONTROL_FACTS] {
        let goal = &self.goal;
        let (same, close) = (overlap.same & goal.content, overlap.close & goal.content & !overlap.same);
        let rarities = |terms| each(terms).map(|term| self.rarity[term]);
        let those = |test: fn(&Word) -> bool| words.iter().filter(|word| test(word)).count().min(4) as f32;
        let strange = those(|word| {
            word.same | word.close == 0 && word.entry.topics == 0 && !word.entry.filler && !word.is_number
        });
        let other_numbers = those(|word| word.is_number && word.same == 0);
        let name = &name[..name.floor_char_boundary(MAX_TEXT)];
        let capitals = name.split(' ').skip(1).filter(|word| word.starts_with(char::is_uppercase)).count();
        [
            rarities(same).sum::<f32>().min(4.0) / 2.0,
            rarities(same).fold(0.0, f32::max),
            rarities(close).sum::<f32>().min(2.0),
            f32::from(same != 0),
            count(same, 5) / 3.0,
            count(same, 64) / count(goal.content, 64).max(1.0),
            overlap.precision,
            f32::from(overlap.precision > 0.99),
            f32::from(each(same | close).any(|term| overlap.precision >= self.best[term])),
            f32::from(words.windows(2).any(|pair| pair[0].same << 1 & pair[1].same != 0)),
            f32::from(words.first().is_some_and(|word| word.same & goal.content != 0)),
            f32::from(overlap.same & 1 != 0),
            count(same & goal.proper, 3) / 2.0,
            count(same & goal.numbers, 2),
            f32::from(overlap.same & !goal.content != 0),
            those(|word| word.same != 0 && word.entry.topics == 0 && !word.entry.filler && !word.is_number) / 2.0,
            strange / 2.0,
            f32::from(strange == 0.0),
            strange / words.len().clamp(1, 4) as f32,
            other_numbers / 2.0,
            f32::from(other_numbers > 0.0),
            those(|word| word.entry.topics & MONTHS != 0 && word.same == 0).min(1.0),
            count(topics & goal.topics, 4) / 2.0,
            count(topics & !goal.topics, 4) / 2.0,
            count(topics & goal.topics, 64) / count(topics, 64).max(1.0),
            f32::from(words.len() == 1),
            f32::from(words.len() == 2),
            words.len().min(10) as f32 / 5.0,
            f32::from(words.iter().all(|word| word.is_number)),
            f32::from(words.first().is_some_and(|word| word.is_number)),
            capitals.min(4) as f32 / 3.0,
            f32::from(name.starts_with(char::is_lowercase)),
            f32::from(name.contains(',')),
            f32::from(name.contains('(')),
            f32::from(name.contains(['$', '€', '£'])),
            f32::from(name.contains([':', '/'])),
        ]
    }
}

fn precision(name: &[Word]) -> f32 {
    let (mut held, mut total) = (0.0, f32::EPSILON);
    for word in name {
        let weight = if word.entry.filler { 0.4 } else { 1.0 };
        total += weight;
        if word.same != 0 {
            held += weight;
        } else if word.close != 0 {
            held += 0.7 * weight;
        }
    }
    held / total
}

fn count(set: u64, limit: u32) -> f32 {
    set.count_ones().min(limit) as f32
}

fn push_facts(inputs: &mut Inputs, start: usize, facts: &[f32]) {
    inputs.extend((start as u16..).zip(facts.iter().copied()).filter(|&(_, value)| value != 0.0));
}
