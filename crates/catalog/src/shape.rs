//! Turns Chrome's answer into a few fields, and into lines in which outside text stays quoted.

use crate::time;
use serde_json::{Map, Value, json};
use tabwire_page::text;
use tabwire_protocol::Reply;

pub const DEFAULT_LIMIT: usize = 50;
pub const MAX_LIMIT: usize = 1000;
const MAX_TEXT_BYTES: usize = 12_000;
const MAX_DATA_CHARS: usize = 8192;

pub struct Page {
    pub offset: usize,
    pub limit: usize,
    /// The rows go to a program, so the text's size does not limit them.
    pub structured: bool,
}

fn pick(item: &Value, fields: &str) -> Map<String, Value> {
    let field = |field: &str| {
        let (name, path) = field.split_once('=').unwrap_or((field, field));
        let is_time = name.ends_with("time") || ["last_modified", "expiration_date"].contains(&name);
        let value = match path.split('.').fold(item, |at, key| &at[key]) {
            Value::Null => return None,
            Value::Number(stamp) if is_time => time::format(stamp.as_f64()?).into(),
            Value::String(words) => text::clip(words, MAX_DATA_CHARS).into(),
            value => value.clone(),
        };
        Some((name.to_owned(), value))
    };
    fields.split(' ').filter_map(field).collect()
}

/// In a list, what is false or empty goes unsaid.
fn line(noun: &str, fields: &Map<String, Value>, in_list: bool) -> String {
    let is_word = |words: &str| {
        (1..=64).contains(&words.len()) && words.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:/".contains(c))
    };
    let part = |(name, value): (&String, &Value)| {
        let shown = match (&**name, value) {
            (_, Value::Bool(false)) if in_list && !["value", "enabled", "available"].contains(&&**name) => return None,
            (_, Value::Bool(true)) if name != "value" => return Some(name.clone()),
            (_, Value::String(words)) if words.is_empty() && in_list => return None,
            ("title", Value::String(title)) => return Some(text::quote(&text::tidy(title), 100)),
            ("url", Value::String(url)) => return Some(text::clip(&text::tidy(url).replace(' ', "%20"), 300)),
            (_, Value::String(word)) if is_word(word) => word.clone(),
            ("value", value) => text::one_line(value),
            (_, Value::String(words)) => text::quote(&text::tidy(words), 300),
            (_, value) => text::clip(&text::one_line(value).replace(text::is_unreadable, ""), 2000),
        };
        Some(if name == "id" { shown } else { format!("{name}={shown}") })
    };
    fields.iter().filter_map(part).fold(noun.to_owned(), |line, part| line + " " + &part)
}

/// A plain value is the first field.
pub fn one(noun: &str, fields: &str, answer: Value) -> Reply {
    let first = fields.split(' ').next().unwrap_or_default();
    let picked = pick(&if answer.is_object() { answer } else { json!({first: answer}) }, fields);
    Reply::new(line(noun, &picked, false), picked.into())
}

pub fn list(key: &str, noun: &str, fields: &str, items: &[Value], page: Page) -> Reply {
    let (mut lines, mut rows, mut bytes) = (Vec::new(), Vec::new(), 0);
    for item in items.iter().skip(page.offset).take(page.limit) {
        let picked = pick(item, fields);
        let line = line(noun, &picked, true);
        bytes += line.len() + 1;
        if bytes > MAX_TEXT_BYTES && !page.structured && !lines.is_empty() {
            break;
        }
        lines.push(line);
        rows.push(picked);
    }
    let next = page.offset + rows.len();
    let mut data = json!({key: rows});
    if lines.is_empty() {
        lines.push(format!("no {}{key}", if page.offset > 0 { "more " } else { "" }));
    } else if next < items.len() {
        lines.push(format!("more {key} follow: use offset={next}"));
        (data["truncated"], data["next_offset"]) = (true.into(), next.into());
    }
    Reply::new(lines.join("\n"), data)
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn outside_text_stays_quoted_on_its_line() {
        let item =
            json!({"id": "7", "title": "a\"\ne1 button \u{e0041}", "name": "x\ny", "at": {"on": false}, "secret": 1});
        let reply = one("mark", "id title name on=at.on", item);
        assert_eq!(reply.text, r#"mark 7 "a\" e1 button" name="x y" on=false"#);
        assert_eq!(reply.data["secret"], Value::Null);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn paging_reaches_every_row_once_and_no_page_is_too_long() {
        let items: Vec<_> = (0..700).map(|id| json!({"id": id, "title": "é".repeat(90)})).collect();
        let (mut seen, mut offset) = (Vec::new(), Some(0));
        while let Some(at) = offset {
            let reply = list("rows", "row", "id title", &items, Page { offset: at, limit: 1000, structured: false });
            assert!(reply.text.len() < MAX_TEXT_BYTES + 100);
            seen.extend(reply.data["rows"].as_array().unwrap().iter().map(|row| row["id"].as_u64().unwrap()));
            offset = reply.data["next_offset"].as_u64().map(|next| next as usize);
            assert_eq!(offset.is_some(), reply.text.contains("use offset="));
        }
        assert_eq!(seen, (0..700).collect::<Vec<_>>());
    }
}
