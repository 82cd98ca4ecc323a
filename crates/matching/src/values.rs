//! Values as a field wants them.

use crate::fields::{Choice, Field};
use crate::words::fold;

/// Whether a value ticks a box, clears it, or says neither.
pub fn truth(value: &str) -> Option<bool> {
    match fold(value).as_str() {
        "true" | "yes" | "1" | "on" | "checked" => Some(true),
        "false" | "no" | "0" | "off" | "unchecked" => Some(false),
        _ => None,
    }
}

/// Why a value chose no option.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NoChoice {
    None,
    Several(Vec<usize>),
}

/// The option that a value means.
pub fn choose(value: &str, choices: &[Choice]) -> Result<usize, NoChoice> {
    let value = fold(value);
    let found: Vec<usize> =
        (0..choices.len()).filter(|&i| fold(&choices[i].label) == value || fold(&choices[i].value) == value).collect();
    match found[..] {
        [] => Err(NoChoice::None),
        [only] => Ok(only),
        _ => Err(NoChoice::Several(found)),
    }
}

/// The value as this field wants it, or why it cannot take it.
pub fn spell(value: &str, _field: &Field) -> Result<String, String> {
    Ok(value.to_owned())
}

/// Whether `shown` is `typed`, at most reformatted by a mask.
pub fn same_value(typed: &str, shown: &str) -> bool {
    fold(typed).replace(' ', "") == fold(shown).replace(' ', "")
}
