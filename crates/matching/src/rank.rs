//! The shortlist: which controls best serve a goal.

use crate::search::{Document, search};

/// A control, as the ranker sees it.
#[derive(Debug, Default, Clone, Copy)]
pub struct Candidate<'a> {
    /// Its ARIA role, or "clickable" when it has none.
    pub role: &'a str,
    pub name: &'a str,
    /// Its row, group or heading.
    pub context: &'a str,
    /// It is a field with no value.
    pub empty: bool,
    pub in_view: bool,
    /// The agent already acted on it.
    pub used: bool,
}

/// Every candidate's index, best first.
pub fn rank(goal: &str, candidates: &[Candidate]) -> Vec<usize> {
    let documents: Vec<_> = candidates.iter().map(|it| Document { title: it.name, body: it.context }).collect();
    let mut order = search(goal, &documents);
    let rest: Vec<usize> = (0..candidates.len()).filter(|i| !order.contains(i)).collect();
    order.extend(rest);
    order
}
