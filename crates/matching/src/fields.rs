//! Which fields of a page the keys of a `fill` call mean.

use crate::words::{fold, has_phrase};

/// An option of a select, or a radio of a group.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Choice {
    pub label: String,
    pub value: String,
}

/// What a page says about one of its fields.
#[derive(Debug, Default, Clone)]
pub struct Field {
    /// textbox, searchbox, spinbutton, combobox, listbox, checkbox, switch, radio, radiogroup or slider.
    pub role: String,
    /// An input's type, "textarea", "select", or "" for a custom widget.
    pub input_type: String,
    /// The accessible name.
    pub label: String,
    pub placeholder: String,
    pub autocomplete: String,
    pub name: String,
    pub id: String,
    /// The visible text just before it (after it, for a box).
    pub nearby: String,
    /// Its legend, group name or nearest heading.
    pub group: String,
    /// The same for all fields of one form.
    pub form: u64,
    /// A select's options or a radio group's radios.
    pub choices: Vec<Choice>,
    pub max_length: Option<usize>,
    pub in_dialog: bool,
    /// It is neither disabled nor read-only.
    pub usable: bool,
}

/// Why a key got no field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Doubt {
    NoField,
    /// These fields fit equally well, and are different things.
    Several(Vec<usize>),
}

/// For each `(key, value)`, the indexes of the fields that it fills. Fields come in page order, visible ones only.
pub fn assign(entries: &[(&str, &str)], fields: &[Field]) -> Vec<Result<Vec<usize>, Doubt>> {
    let labels: Vec<String> = fields.iter().map(|field| fold(&field.label)).collect();
    let mut taken = vec![false; fields.len()];
    let find = |&(key, _): &(&str, &str)| {
        let key = fold(key);
        let mut found: Vec<usize> = (0..fields.len()).filter(|&i| !taken[i] && has_phrase(&labels[i], &key)).collect();
        if found.iter().any(|&i| labels[i] == key) {
            found.retain(|&i| labels[i] == key);
        }
        match found[..] {
            [] => Err(Doubt::NoField),
            [only] => {
                taken[only] = true;
                Ok(found)
            }
            _ => Err(Doubt::Several(found)),
        }
    };
    entries.iter().map(find).collect()
}
