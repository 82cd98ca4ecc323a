//! Keyword search over a page's passages or a list of tools, by BM25.

use rustc_hash::FxHashMap;

use crate::rank::goal::{Goal, Word, each};
use crate::words::{fold, has_phrase, tokens};

/// Something to search.
#[derive(Debug, Default, Clone, Copy)]
pub struct Document<'a> {
    pub title: &'a str,
    pub body: &'a str,
}

/// A word of the title counts as this many of the body.
const TITLE: f32 = 3.0;
/// What a synonym, another form or a misspelling counts for.
const CLOSE: f32 = 0.35;

/// The indexes of the documents that match the query at all, best first.
pub fn search(query: &str, documents: &[Document]) -> Vec<usize> {
    let (phrase, query) = (fold(query), Goal::new(query));
    let mut known = FxHashMap::default();
    let counted: Vec<Counts> = documents.iter().map(|it| Counts::new(it, &query, &phrase, &mut known)).collect();
    let total = documents.len() as f32;
    let usual_length = (counted.iter().map(|it| it.length).sum::<f32>() / total).max(1.0);
    let weight = |term: usize| {
        let holders = counted.iter().filter(|it| it.terms[term] > 0.0).count() as f32;
        let rarity = (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln();
        if query.content >> term & 1 == 1 { rarity } else { 0.4 * rarity }
    };
    let weights: Vec<f32> = (0..query.terms.len()).map(weight).collect();

    let mut scored = Vec::new();
    for (index, counts) in counted.iter().enumerate() {
        // "the" or "to" alone is no match, unless the query holds nothing else.
        let tells = |term: usize| query.content == 0 || !query.terms[term].entry.grammar;
        if (0..weights.len()).any(|term| counts.terms[term] > 0.0 && tells(term)) {
            let damping = 1.2 * (0.4 + 0.6 * counts.length / usual_length);
            let score: f32 = counts.terms.iter().zip(&weights).map(|(n, weight)| weight * n / (n + damping)).sum();
            scored.push((score * counts.boost, index));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, index)| index).collect()
}

struct Counts {
    /// How often it holds each of the query's terms.
    terms: Vec<f32>,
    length: f32,
    /// Above 1 when it holds the query word for word, or its title holds little else.
    boost: f32,
}

impl Counts {
    fn new(document: &Document, query: &Goal, phrase: &str, known: &mut FxHashMap<Box<str>, Word>) -> Self {
        let mut counts = Self { terms: vec![0.0; query.terms.len()], length: 0.0, boost: 1.0 };
        for (text, weight) in [(fold(document.title), TITLE), (fold(document.body), 1.0)] {
            let (mut words, mut matched) = (0.0, 0.0);
            for token in tokens(&text) {
                let word = query.relate(token, known);
                each(word.same).for_each(|term| counts.terms[term] += weight);
                each(word.close).for_each(|term| counts.terms[term] += CLOSE * weight);
                words += 1.0;
                matched += f32::from(word.same | word.close != 0);
            }
            counts.length += words;
            if matched > 0.0 {
                counts.boost += 0.3 * matched / words + 0.5 * f32::from(has_phrase(&text, phrase));
            }
        }
        counts
    }
}
