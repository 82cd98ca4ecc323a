//! Fits the shortlist's weights, and measures them on sites left out of the fitting.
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

const FOLDS: usize = 11;
const SIZES: [usize; 3] = [1, 5, 15];
fn env(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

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
        self.candidates.iter().map(|it| Candidate { role: &it.role, name: &it.name, ..Candidate::default() }).collect()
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
    let folds = env("FOLDS", FOLDS as f32) as usize;
    for fold in 0..folds {
        let left_out: Vec<&String> = sites.iter().copied().skip(fold).step_by(folds).collect();
        let (unseen, seen): (Vec<_>, Vec<_>) = examples.iter().partition(|it| left_out.contains(&&it.step.site));
        let model = Model::from_bytes(&fit(seen).to_bytes()).ok_or("the weights do not read back")?;
        for Example { step, .. } in unseen {
            let order = rank_with(&model, &step.goal, &step.candidates());
            if env("DUMP", 0.0) > 0.0 {
                let p = order.iter().position(|&i| step.is_right(i)).unwrap();
                let c = &step.candidates[step.correct[0]];
                println!(
                    "{}\t{}\t{}:{}\t{}\t{}",
                    p,
                    order.len(),
                    c.role,
                    c.name,
                    step.goal,
                    order
                        .iter()
                        .take(15)
                        .map(|&i| step.candidates[i].name.chars().take(25).collect::<String>())
                        .collect::<Vec<_>>()
                        .join("|")
                );
            }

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

/// Gradient descent on the softmax loss, with weight decay, dropout and a falling rate.
fn fit(mut examples: Vec<&Example>) -> Model {
    let (epochs, rate0, decay, dropout, init) =
        (env("EPOCHS", 6.0) as usize, env("RATE", 0.05), env("DECAY", 0.001), env("DROP", 0.15), env("INIT", 0.3));
    let deep_decay = env("DEEP", 0.001);
    let mut random = fastrand::Rng::with_seed(env("SEED", 1.0) as u64);
    let mut model = Model { rows: vec![Sums::default(); all_inputs()] };
    for (input, row) in model.rows.iter_mut().enumerate() {
        row[first_sum(input)..HIDDEN].fill_with(|| (random.f32() - 0.5) * init);
    }
    for epoch in 0..epochs {
        random.shuffle(&mut examples);
        let rate = rate0 * (epochs - epoch) as f32 / epochs as f32;
        for batch in examples.chunks(8) {
            let mut gradient = vec![Sums::default(); all_inputs()];
            batch.iter().for_each(|example| add_gradient(&model, example, &mut random, &mut gradient, dropout));
            for (input, (row, change)) in model.rows.iter_mut().zip(&gradient).enumerate() {
                for sum in first_sum(input)..=HIDDEN {
                    row[sum] -= rate * (change[sum] + 8.0 * if sum == HIDDEN { decay } else { deep_decay } * row[sum]);
                }
            }
        }
    }
    model
}

fn add_gradient(model: &Model, example: &Example, random: &mut fastrand::Rng, gradient: &mut [Sums], dropout: f32) {
    let mut thinned = |inputs: &Inputs| -> Inputs {
        inputs.iter().filter(|_| random.f32() >= dropout).map(|&(at, value)| (at, value / (1.0 - dropout))).collect()
    };
    let goal = thinned(&example.goal);
    let shared = model.add(Sums::default(), &goal);
    let sums: Vec<Sums> = example.controls.iter().map(|inputs| model.add(shared, inputs)).collect();
    let odds: Vec<f32> = sums.iter().map(|sums| score(sums).exp()).collect();
    let all: f32 = odds.iter().sum();
    let right: f32 = example.step.correct.iter().map(|&index| odds[index]).sum();

    let mut spread = |inputs: &Inputs, errors: &Sums| {
        for &(input, value) in inputs {
            gradient[usize::from(input)].iter_mut().zip(errors).for_each(|(change, error)| *change += value * error);
        }
    };
    let mut shared_errors = Sums::default();
    for (index, inputs) in example.controls.iter().enumerate() {
        let wanted = if example.step.correct.contains(&index) { odds[index] / right } else { 0.0 };
        let errors = slopes(&sums[index]).map(|slope| slope * (odds[index] / all - wanted));
        spread(inputs, &errors);
        shared_errors.iter_mut().zip(errors).for_each(|(sum, error)| *sum += error);
    }
    spread(&goal, &shared_errors);
}
