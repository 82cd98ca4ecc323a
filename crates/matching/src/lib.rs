//! Matching by words and meaning: controls to a goal, documents to a query, keys to fields and values to options.
//! Pure logic, with no DOM, I/O or clock.

mod fields;
mod rank;
mod search;
mod values;
pub mod words;

pub use fields::{Choice, Doubt, Field, assign};
pub use rank::{Candidate, rank};
pub use search::{Document, search};
pub use values::{NoChoice, choose, same_value, spell, spell_all, truth};
pub use words::{fold, mentions, stems};

/// The ranker's insides, for the example that fits its weights.
#[doc(hidden)]
pub mod fitting {
    pub use crate::rank::{features, model, rank_with};
}
