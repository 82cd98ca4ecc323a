//! The shortlist: which controls best serve a goal.
//!
//! A fitted model guesses which controls a whole task needs. Rules on top of it put first the control that a goal
//! plainly names, and weigh what the fitting data lacks: context, state and repeats.

pub mod features;
pub(crate) mod goal;
mod lexicon;
pub mod model;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use features::{Comparison, Inputs, Overlap};
use goal::{Goal, Terms, each};
use model::{Model, Sums};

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

static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model::from_bytes(include_bytes!("weights.bin")).expect("the weights fit the features"));

/// Every candidate's index, best first.
pub fn rank(goal: &str, candidates: &[Candidate]) -> Vec<usize> {
    rank_with(&MODEL, goal, candidates)
}

/// [`rank`] with other weights than the shipped ones.
pub fn rank_with(model: &Model, goal: &str, candidates: &[Candidate]) -> Vec<usize> {
    let comparison = Comparison::new(goal, candidates);
    let shared = model.add(Sums::default(), &comparison.goal_inputs());
    let naming = Naming::new(&comparison);
    let view_bonus = view_bonus(candidates);
    let mut inputs = Inputs::new();
    let mut scored = Vec::with_capacity(candidates.len());
    for (index, (candidate, overlap)) in candidates.iter().zip(&comparison.overlaps).enumerate() {
        comparison.control_inputs(index, &mut inputs);
        scored.push((
            model::score(&model.add(shared, &inputs)) + naming.bonus(overlap) + state_bonus(candidate, view_bonus),
            index,
        ));
    }
    let best_first = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    scored.sort_unstable_by(best_first);

    // Fifty "Add to cart" buttons must not fill a list of fifteen.
    let mut seen = FxHashMap::<&str, f32>::default();
    for (score, index) in &mut scored {
        let repeats = seen.entry(candidates[*index].name).or_default();
        *score -= REPEAT * *repeats;
        *repeats += 1.0;
    }
    scored.sort_unstable_by(best_first);
    scored.into_iter().map(|(_, index)| index).collect()
}

/// What each earlier control of the same name costs. Like all bonuses, it is in log odds.
const REPEAT: f32 = 2.0;

/// Being in view tells little on a page of a few screens, and much on a long one.
fn view_bonus(candidates: &[Candidate]) -> f32 {
    let in_view = candidates.iter().filter(|candidate| candidate.in_view).count().max(1);
    (0.4 * (candidates.len() as f32 / in_view as f32).ln() - 0.5).clamp(0.05, 1.0)
}

fn state_bonus(candidate: &Candidate, view_bonus: f32) -> f32 {
    let filled = !candidate.empty && matches!(candidate.role, "textbox" | "searchbox" | "spinbutton" | "combobox");
    view_bonus * f32::from(candidate.in_view)
        - 0.3 * f32::from(filled)
        - f32::from(candidate.used)
        - 2.0 * f32::from(candidate.name.is_empty())
}

/// How fully a control accounts for the goal's words.
struct Naming<'a> {
    goal: &'a Goal,
    weights: Vec<f32>,
    total: f32,
}

impl<'a> Naming<'a> {
    fn new(comparison: &'a Comparison) -> Self {
        let goal = &comparison.goal;
        let on_page: Terms = comparison.overlaps.iter().fold(0, |terms, it| terms | it.same | it.close | it.context);
        // A word that no control has, such as the text to type, says little about which control is meant.
        let weight = |term: usize| match (goal.content >> term & 1, on_page >> term & 1) {
            (1, 1) => 1.0,
            (0, 0) if goal.terms[term].entry.roles == 0 => 0.0,
            _ => 0.2,
        };
        let weights: Vec<f32> = (0..goal.terms.len()).map(weight).collect();
        Self { goal, total: weights.iter().sum::<f32>().max(0.5), weights }
    }

    /// Next to nothing for a part of a long task, and more than the model ever gives for the whole of a short one.
    fn bonus(&self, overlap: &Overlap) -> f32 {
        let worded = overlap.same | overlap.close | overlap.context;
        if worded == 0 {
            return 0.0;
        }
        let weigh = |terms: Terms| each(terms).map(|term| self.weights[term]).sum::<f32>();
        let asks_for_role = |&term: &usize| self.goal.terms[term].entry.roles >> overlap.role & 1 == 1;
        let by_role = (0..self.weights.len()).filter(asks_for_role).fold(0, |terms, term| terms | 1 << term);
        let covered = weigh(overlap.same | by_role) + 0.85 * weigh(worded & !(overlap.same | by_role));
        let coverage = covered / self.total;
        coverage.powi(3) * (8.0 + 16.0 * overlap.precision)
    }
}
