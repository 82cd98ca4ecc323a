//! The last defence, for a page that shows a secret back: it is struck from all that leaves the worker.

use crate::platform::TabId;
use serde_json::{Value, json};
use tabwire_protocol::link::Secret;

const MASK: &str = "[secret]";
/// Striking out anything shorter would garble ordinary text, and give the value away by doing so.
const MIN_CHARS: usize = 4;

#[derive(Default)]
pub struct Masks(Vec<Spelling>);

#[derive(PartialEq)]
struct Spelling {
    text: String,
    /// A user name is struck out only while its form is there: the site shows it everywhere afterwards.
    while_in: Option<TabId>,
}

impl Spelling {
    fn strike_from(&self, text: &mut String) {
        if text.contains(&self.text) {
            *text = text.replace(&self.text, MASK);
        }
    }
}

impl Masks {
    pub fn add(&mut self, secret: &Secret, tab: TabId) {
        let value = &secret.value;
        let (quoted, in_form) =
            (json!(value).to_string(), url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>());
        let in_script = [("+", "%20"), ("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
        let in_script = in_script.iter().fold(in_form.clone(), |text, (from, to)| text.replace(from, to));
        for text in
            [value.clone(), tabwire_page::text::tidy(value), quoted[1..quoted.len() - 1].into(), in_form, in_script]
        {
            let spelling = Spelling { text, while_in: (!secret.concealed).then_some(tab) };
            if value.chars().count().min(spelling.text.chars().count()) >= MIN_CHARS && !self.0.contains(&spelling) {
                self.0.push(spelling);
            }
        }
        // One secret may hold another.
        self.0.sort_by_key(|spelling| std::cmp::Reverse(spelling.text.len()));
    }

    pub fn page_gone(&mut self, tab: TabId) {
        self.0.retain(|spelling| spelling.while_in != Some(tab));
    }

    pub fn apply(&self, text: &mut String) {
        self.0.iter().for_each(|spelling| spelling.strike_from(text));
    }

    fn concealed(&self) -> impl Iterator<Item = &Spelling> {
        self.0.iter().filter(|spelling| spelling.while_in.is_none())
    }

    pub fn has_concealed_in(&self, text: &str) -> bool {
        self.concealed().any(|spelling| text.contains(&spelling.text))
    }

    pub fn apply_to_concealed(&self, text: &mut String) {
        self.concealed().for_each(|spelling| spelling.strike_from(text));
    }

    pub fn apply_to_value(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text) => self.apply(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.apply_to_value(item)),
            Value::Object(map) => map.values_mut().for_each(|item| self.apply_to_value(item)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn strikes_out_each_spelling_and_a_user_name_only_for_a_while() {
        let mut masks = Masks::default();
        masks.add(&Secret { value: "adal".into(), concealed: false }, 1);
        masks.add(&Secret { value: "adal \"p!".into(), concealed: true }, 1);
        let said = json!({"lines": ["adal \"p!", r#""adal \"p!""#, "?pw=adal+%22p%21", "/adal%20%22p!", "Hello adal"]});
        let masked = |masks: &Masks| {
            let mut said = said.clone();
            masks.apply_to_value(&mut said);
            said["lines"].take()
        };
        assert_eq!(masked(&masks), json!(["[secret]", "\"[secret]\"", "?pw=[secret]", "/[secret]", "Hello [secret]"]));
        masks.page_gone(1);
        assert_eq!((&masked(&masks)[0], &masked(&masks)[4]), (&json!("[secret]"), &json!("Hello adal")));
    }
}
