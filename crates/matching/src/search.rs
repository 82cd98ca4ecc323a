//! Keyword search over a page's passages or a list of tools.

use crate::words::{fold, stems_of_folded};

/// Something to search.
#[derive(Debug, Default, Clone, Copy)]
pub struct Document<'a> {
    pub title: &'a str,
    pub body: &'a str,
}

/// The indexes of the documents that match the query at all, best first.
pub fn search(query: &str, documents: &[Document]) -> Vec<usize> {
    let query = fold(query);
    let terms: Vec<&str> = stems_of_folded(&query).collect();
    let count = |text: &str| {
        let text = fold(text);
        terms.iter().filter(|term| stems_of_folded(&text).any(|word| word == **term)).count()
    };
    let scores: Vec<usize> = documents.iter().map(|it| 3 * count(it.title) + count(it.body)).collect();
    let mut order: Vec<usize> = (0..documents.len()).filter(|&i| scores[i] > 0).collect();
    order.sort_by_key(|&i| std::cmp::Reverse(scores[i]));
    order
}
