//! What the model sees of a goal and of each control. Ranking and fitting both use this one description.

use rustc_hash::FxHashMap;

use super::Candidate;
use super::goal::{Goal, Terms, Word, each, mix};
use super::lexicon::{LEXICON, ROLES, role_index};
use crate::words::{fold, tokens};

/// Only this many bytes of a name or context are read, so that a card full of text costs no more than a button.
const MAX_TEXT: usize = 160;
const GOAL_FACTS: usize = 10;
const MATCH_FACTS: usize = 25;
const NAME_FACTS: usize = 27;
/// Words and whole names share this many weights, by their hash.
const BUCKETS: usize = 2048;

/// The inputs that are not zero, by index.
pub type Inputs = Vec<(u16, f32)>;

/// How many inputs feed the hidden layer. Those after them only add to the score.
pub fn deep_inputs() -> usize {
    GOAL_FACTS + MATCH_FACTS + NAME_FACTS + ROLES.len() + 3 * LEXICON.topic_count
}

pub fn all_inputs() -> usize {
    deep_inputs() + (1 + LEXICON.topic_count) * LEXICON.topic_count + LEXICON.word_count + BUCKETS
}

/// Lays blocks of inputs out one after another. A block's scale sets how freely its weights grow against decay.
struct Layout<'a> {
    inputs: &'a mut Inputs,
    next: usize,
}

impl Layout<'_> {
    fn block(&mut self, size: usize, scale: f32, values: impl IntoIterator<Item = (usize, f32)>) {
        let values = values.into_iter().filter(|&(_, value)| value != 0.0);
        self.inputs.extend(values.map(|(at, value)| ((self.next + at) as u16, scale * value)));
        self.next += size;
    }

    fn facts(&mut self, scale: f32, facts: &[f32]) {
        self.block(facts.len(), scale, facts.iter().copied().enumerate());
    }

    fn topics(&mut self, scale: f32, topics: u64) {
        self.block(LEXICON.topic_count, scale, each(topics).map(|topic| (topic, 1.0)));
    }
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
    /// For each term: the most terms that a name with it holds.
    widest: Vec<u32>,
    /// How many controls have each name.
    names: FxHashMap<&'a str, u32>,
}

impl<'a> Comparison<'a> {
    pub fn new(goal: &str, candidates: &'a [Candidate<'a>]) -> Self {
        let goal = Goal::new(goal);
        let mut known = FxHashMap::default();
        let mut relate = |token: &str| goal.relate(token, &mut known);
        let (mut words, mut overlaps) = (Vec::new(), Vec::with_capacity(candidates.len()));
        let (mut counts, mut best) = (vec![0u32; goal.terms.len()], vec![0f32; goal.terms.len()]);
        let mut widest = counts.clone();
        let mut context = ("", 0);
        for candidate in candidates {
            if candidate.context != context.0 {
                let terms = tokens(&fold(clip(candidate.context))).fold(0, |terms, token| terms | relate(token).same);
                context = (candidate.context, terms);
            }
            let start = words.len();
            words.extend(tokens(&fold(clip(candidate.name))).map(&mut relate));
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
                widest[term] = widest[term].max((overlap.same | overlap.close).count_ones());
                best[term] = best[term].max(overlap.precision);
            }
            overlaps.push(overlap);
        }
        let rarity = counts.iter().map(|&count| (count.max(1) as f32).sqrt().recip()).collect();
        let mut names = FxHashMap::default();
        candidates.iter().for_each(|candidate| *names.entry(candidate.name).or_default() += 1);
        Self { candidates, goal, overlaps, words, rarity, best, widest, names }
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
            each(goal.content)
                .filter(|&term| self.best[term] == 0.0 && goal.terms[term].entry.topics == 0)
                .take(4)
                .count() as f32
                / 2.0,
            each(goal.content).filter(|&term| self.best[term] > 0.6).take(8).count() as f32 / 4.0,
        ];
        let mut inputs = Inputs::new();
        let mut layout = Layout { inputs: &mut inputs, next: 0 };
        layout.facts(1.0, &facts);
        layout.topics(0.3, goal.topics | goal.implied);
        inputs
    }

    /// Replaces `inputs` with those of one control.
    pub fn control_inputs(&self, index: usize, inputs: &mut Inputs) {
        let (name, overlap) = (self.candidates[index].name, &self.overlaps[index]);
        let words = &self.words[overlap.words.clone()];
        let topics_of = |matched_only: bool| {
            words.iter().filter(|word| !matched_only || word.same != 0).fold(0, |set, word| set | word.entry.topics)
        };
        let (topics, topic_count) = (topics_of(false), LEXICON.topic_count);
        let (per_topic, per_word) = (count(topics, 64).sqrt().recip(), (words.len() as f32).sqrt().recip());

        inputs.clear();
        let mut layout = Layout { inputs, next: GOAL_FACTS + topic_count };
        layout.facts(0.7, &self.match_facts(overlap, words, topics));
        layout.facts(0.7, &name_facts(clip(name), words, self.names[name] > 1));
        layout.block(ROLES.len(), 0.7, [(overlap.role, 1.0)]);
        layout.topics(per_topic, topics);
        layout.topics(per_topic, topics & (self.goal.topics | self.goal.implied));

        layout.topics(1.0, topics_of(true));
        let pairs =
            each(topics).flat_map(|own| each(self.goal.topics).map(move |asked| (own * topic_count + asked, 1.0)));
        layout.block(topic_count * topic_count, 0.25 * per_topic, pairs);
        let known = words.iter().filter_map(|word| Some((usize::from(word.entry.index?), 1.0)));
        layout.block(LEXICON.word_count, per_word, known);
        let unknown = words.iter().filter(|word| word.entry.index.is_none() && !word.is_number && word.same == 0);
        let whole = words.iter().fold(1, |hash, word| mix(hash, word.hash));
        let hashed = unknown.map(|word| (word.hash, 2.0 * per_word)).chain([(whole, 1.5)]);
        layout.block(BUCKETS, 1.0, hashed.map(|(hash, value)| ((hash >> 8) as usize % BUCKETS, value)));
    }

    /// What the name shares with the goal.
    fn match_facts(&self, overlap: &Overlap, words: &[Word], topics: u64) -> [f32; MATCH_FACTS] {
        let goal = &self.goal;
        let (same, close) = (overlap.same & goal.content, overlap.close & goal.content & !overlap.same);
        let rarities = |terms| each(terms).map(|term| self.rarity[term]);
        let width = (overlap.same | overlap.close).count_ones();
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
            each(same | close).map(|term| self.best[term] - overlap.precision).fold(1.0, f32::min),
            each(same | close).filter(|&term| self.widest[term] <= width).take(3).count() as f32 / 2.0,
            f32::from(words.windows(2).any(|pair| pair[0].same << 1 & pair[1].same != 0)),
            f32::from(words.first().is_some_and(|word| word.same & goal.content != 0)),
            f32::from(overlap.same & 1 != 0),
            f32::from(each(same).any(|term| 3 * term < goal.terms.len())),
            f32::from(each(same).any(|term| 3 * term >= 2 * goal.terms.len())),
            count(same & goal.proper, 3) / 2.0,
            count(same & goal.numbers, 2),
            f32::from(overlap.same & !goal.content != 0),
            count(topics & goal.topics, 4) / 2.0,
            count(topics & !goal.topics, 4) / 2.0,
            count(topics & goal.topics, 64) / count(topics, 64).max(1.0),
            count(topics & goal.implied, 2),
            count(topics & goal.implied & !goal.topics, 1),
            f32::from(topics != 0 && topics & (goal.topics | goal.implied) == 0),
        ]
    }
}

/// What kind of name it is, and what it holds that the goal does not: another town or date is for another task.
fn name_facts(name: &str, words: &[Word], repeated: bool) -> [f32; NAME_FACTS] {
    let months = LEXICON.months;
    let those = |test: &dyn Fn(&Word) -> bool| words.iter().filter(|word| test(word)).take(4).count() as f32;
    let is_rare = |word: &Word| word.entry.topics == 0 && !word.entry.filler && !word.is_number;
    let is_strange = |word: &Word| is_rare(word) && word.same | word.close == 0;
    let is_month = |word: &Word| word.entry.topics & months != 0;
    let is_other_number = |word: &Word| word.is_number && word.same == 0 && !word.is_padding;
    let (strange, other_numbers) = (those(&is_strange), those(&is_other_number));
    let capitals = name.split(' ').skip(1).filter(|word| word.starts_with(char::is_uppercase)).take(4).count();
    [
        those(&|word| is_rare(word) && word.same != 0) / 2.0,
        strange / 2.0,
        f32::from(strange == 0.0),
        strange / words.len().clamp(1, 4) as f32,
        f32::from(words.first().is_some_and(is_strange)),
        other_numbers / 2.0,
        other_numbers.min(1.0),
        those(&|word| is_month(word) && word.same == 0).min(1.0),
        those(&|word| is_month(word) && word.same != 0).min(those(&|word| word.is_number && word.same != 0)),
        f32::from(words.windows(2).any(|pair| pair.iter().any(is_month) && pair.iter().any(is_other_number))),
        f32::from(words.len() == 1),
        f32::from(words.len() == 2),
        words.len().min(10) as f32 / 5.0,
        f32::from(words.iter().all(|word| word.is_number)),
        f32::from(words.first().is_some_and(|word| word.is_number)),
        f32::from(words.first().is_some_and(|word| word.entry.topics != 0 || word.entry.filler)),
        f32::from(repeated),
        capitals as f32 / 3.0,
        f32::from(name.starts_with(char::is_lowercase)),
        f32::from(!name.contains(char::is_lowercase)),
        f32::from(name.ends_with(['s', 'S'])),
        f32::from(name.ends_with(['*', '?', ':'])),
        f32::from(name.len() > 48),
        f32::from(name.contains(',')),
        f32::from(name.contains('(')),
        f32::from(name.contains(['$', '€', '£'])),
        f32::from(name.contains([':', '/'])),
    ]
}

fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT)]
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
