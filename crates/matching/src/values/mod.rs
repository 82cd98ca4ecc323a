//! Values as a field wants them: which option, which spelling, and whether the field kept what was typed.

mod choose;
pub(crate) mod dates;
mod masks;
pub(crate) mod places;
mod spell;

pub use choose::{NoChoice, choose};
pub use masks::same_value;
pub(crate) use spell::cut_to_lengths;
pub use spell::{spell, spell_all};

use crate::words::{fold, is_one_of};

/// Whether a value ticks a box, clears it, or says neither.
pub fn truth(value: &str) -> Option<bool> {
    const YES: &str = "true yes y 1 on checked check ticked tick selected enabled enable agree accept \
        ja oui si sim tak да 是 はい";
    const NO: &str = "false no n 0 off unchecked uncheck unticked untick unselected disabled disable disagree decline \
        nein non nao nie nee nej нет 否 いいえ";
    if value.contains('-') {
        return None;
    }
    let value = fold(value);
    [(YES, true), (NO, false)].into_iter().find(|(words, _)| is_one_of(&value, words)).map(|(_, truth)| truth)
}
