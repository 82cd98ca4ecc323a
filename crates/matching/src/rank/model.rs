//! A network with one small hidden layer, and its stored form.

use super::features::{all_inputs, deep_inputs};

pub const HIDDEN: usize = 30;
const VERSION: u8 = 1;
/// A stored weight is one signed byte, in steps of this size.
const STEP: f32 = 1.0 / 64.0;

/// The sums that inputs feed: the hidden units, then the direct path to the score.
pub type Sums = [f32; HIDDEN + 1];

#[derive(Clone)]
pub struct Model {
    /// For each input, what it adds to each sum.
    pub rows: Vec<Sums>,
}

impl Model {
    /// `None` when the bytes are of another version, or were fitted for other inputs.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut weights = bytes.strip_prefix(&[VERSION])?.iter().map(|&byte| f32::from(byte as i8) * STEP);
        let mut rows = vec![Sums::default(); all_inputs()];
        for (input, row) in rows.iter_mut().enumerate() {
            for weight in &mut row[first_sum(input)..] {
                *weight = weights.next()?;
            }
        }
        weights.next().is_none().then_some(Self { rows })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let weights = self.rows.iter().enumerate().flat_map(|(input, row)| &row[first_sum(input)..]);
        std::iter::once(VERSION).chain(weights.map(|weight| (weight / STEP).round() as i8 as u8)).collect()
    }

    pub fn add(&self, mut sums: Sums, inputs: &[(u16, f32)]) -> Sums {
        for &(input, value) in inputs {
            for (sum, weight) in sums.iter_mut().zip(&self.rows[usize::from(input)]) {
                *sum += value * weight;
            }
        }
        sums
    }
}

/// The first of the sums that an input feeds.
pub fn first_sum(input: usize) -> usize {
    if input < deep_inputs() { 0 } else { HIDDEN }
}

/// How much each sum moves the score. Half of the hidden units raise it and half lower it, when they are active.
pub fn slopes(sums: &Sums) -> Sums {
    std::array::from_fn(|unit| match unit {
        HIDDEN => 1.0,
        _ if sums[unit] <= 0.0 => 0.0,
        _ if unit % 2 == 0 => 0.5,
        _ => -0.5,
    })
}

pub fn score(sums: &Sums) -> f32 {
    sums.iter().zip(slopes(sums)).map(|(sum, slope)| sum * slope).sum()
}
