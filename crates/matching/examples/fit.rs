//! Fits the shortlist's weights, and measures the fitting by leaving out each site in turn.
//!
//!     cargo run --release -p tabwire-matching --example fit -- STEPS.jsonl [WEIGHTS.bin]
//!
//! The steps come from Mind2Web (Deng, Gu, Zheng, Chen, Stevens, Wang, Sun and Su; CC BY 4.0). docs/matching.md
//! describes the file. With a second path, the weights fitted on all sites are written there.

use std::collections::BTreeSet;
use std::error::Error;

use serde::Deserialize;
use tabwire_matching::Candidate;
use tabwire_matching::fitting::features::{Comparison, Inputs, all_inputs};
use tabwire_matching::fitting::model::{HIDDEN, Model, Sums, first_sum, score, slopes};
use tabwire_matching::fitting::rank_with;

const SIZES: [usize; 3] = [1, 5, 15];
const EPOCHS: usize = 6;
const BATCH: usize = 8;
const RATE: f32 = 0.05;
const DECAY: f32 = 0.006;
const DROPOUT: f32 = 0.25;

#[derive(Deserialize)]
struct Step {
    site: String,
    goal: String,
    candidates: Vec<Control>,
    correct: Vec<usize>,
}

#[derive(Deserialize)]
struct Control {
    role: String,
    name: String,
}

impl Step {
    /// As in the arena, a control with the right name counts whatever its role.
    fn is_right(&self, index: usize) -> bool {
        self.correct.iter().any(|&right| self.candidates[right].name == self.candidates[index].name)
    }

    fn candidates(&self) -> Vec<Candidate<'_>> {
        self.candidates
            .iter()
            .map(|it| Candidate { role: &it.role, name: &it.name, empty: true, ..Candidate::default() })
            .collect()
    }
}

struct Example<'a> {
    step: &'a Step,
    goal: Inputs,
    controls: Vec<Inputs>,
}

impl<'a> Example<'a> {
    fn new(step: &'a Step) -> Self {
        let candidates = step.candidates();
        let comparison = Comparison::new(&step.goal, &candidates);
        let mut controls = vec![Inputs::new(); candidates.len()];
        controls.iter_mut().enumerate().for_each(|(index, inputs)| comparison.control_inputs(index, inputs));
        Self { step, goal: comparison.goal_inputs(), controls }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args().skip(1);
    let text = std::fs::read_to_string(paths.next().ok_or("usage: fit STEPS.jsonl [WEIGHTS.bin]")?)?;
    let steps: Vec<Step> = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?;
    let examples: Vec<Example> = steps.iter().map(Example::new).collect();
    let sites: BTreeSet<&String> = steps.iter().map(|step| &step.site).collect();

    let mut kept = [0; SIZES.len()];
    for &site in &sites {
        let (unseen, seen): (Vec<_>, Vec<_>) = examples.iter().partition(|it| it.step.site == *site);
        let model = Model::from_bytes(&fit(seen).to_bytes()).ok_or("the weights do not read back")?;
        for Example { step, .. } in unseen {
            let order = rank_with(&model, &step.goal, &step.candidates());
            for (kept, size) in kept.iter_mut().zip(SIZES) {
                *kept += usize::from(order.iter().take(size).any(|&index| step.is_right(index)));
            }
        }
    }
    for (kept, size) in kept.iter().zip(SIZES) {
        println!("recall@{size} on unseen sites: {:.1}%", 100.0 * *kept as f64 / steps.len() as f64);
    }
    if let Some(path) = paths.next() {
        std::fs::write(path, fit(examples.iter().collect()).to_bytes())?;
    }
    Ok(())
}

/// Gradient descent with weight decay and a falling rate.
fn fit(mut examples: Vec<&Example>) -> Model {
    let mut random = fastrand::Rng::with_seed(1);
    let mut model = Model { rows: vec![Sums::default(); all_inputs()] };
    for (input, row) in model.rows.iter_mut().enumerate() {
        row[first_sum(input)..HIDDEN].fill_with(|| 0.2 * (random.f32() - 0.5));
    }
    let rounds = EPOCHS * examples.len().div_ceil(BATCH);
    let mut rates = (1..=rounds).rev().map(|left| RATE * left as f32 / rounds as f32);
    for _ in 0..EPOCHS {
        random.shuffle(&mut examples);
        for (batch, rate) in examples.chunks(BATCH).zip(&mut rates) {
            let mut gradient = vec![Sums::default(); all_inputs()];
            batch.iter().for_each(|example| add_gradient(&model, example, &mut random, &mut gradient));
            for (input, (row, change)) in model.rows.iter_mut().zip(&gradient).enumerate() {
                for sum in first_sum(input)..=HIDDEN {
                    row[sum] -= rate * (change[sum] + DECAY * row[sum]);
                }
            }
        }
    }
    model
}

fn add_gradient(model: &Model, example: &Example, random: &mut fastrand::Rng, gradient: &mut [Sums]) {
    // A task's steps all share its goal, so without dropout the model learns the goals by heart.
    let kept = example.goal.iter().filter(|_| random.f32() >= DROPOUT);
    let goal: Inputs = kept.map(|&(input, value)| (input, value / (1.0 - DROPOUT))).collect();
    let shared = model.add(Sums::default(), &goal);
    let sums: Vec<Sums> = example.controls.iter().map(|inputs| model.add(shared, inputs)).collect();
    let odds: Vec<f32> = sums.iter().map(|sums| score(sums).exp()).collect();
    for ((inputs, sums), error) in example.controls.iter().zip(&sums).zip(errors(&odds, &example.step.correct)) {
        let errors = slopes(sums).map(|slope| slope * error);
        for &(input, value) in inputs.iter().chain(&goal) {
            gradient[usize::from(input)].iter_mut().zip(errors).for_each(|(change, error)| *change += value * error);
        }
    }
}

/// How much too high each score is. One part is the softmax loss. The larger part moves the right control past those
/// around the list's last place, and eases off when it is far out of reach.
fn errors(odds: &[f32], correct: &[usize]) -> Vec<f32> {
    let mut sorted = odds.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let cut = sorted[SIZES[2].min(sorted.len()) - 1];
    let nearness = |odds: f32| odds * cut / (odds + cut).powi(2);
    let (all, all_nearness): (f32, f32) = (odds.iter().sum(), odds.iter().copied().map(nearness).sum());
    let right: f32 = correct.iter().map(|&index| odds[index]).sum();
    let miss = cut / (cut + right);
    let push = 2.1 * miss * (1.0 - 0.7 * miss);
    let error = |(index, &odds): (usize, &f32)| {
        let wanted = if correct.contains(&index) { odds / right } else { 0.0 };
        0.3 * (odds / all - wanted) + push * (nearness(odds) / all_nearness - wanted)
    };
    odds.iter().enumerate().map(error).collect()
}
