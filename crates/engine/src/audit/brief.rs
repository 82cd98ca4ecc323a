//! A call's arguments as the audit trail may hold them. An argument is a count unless it is known to be harmless,
//! so a new tool cannot leak by default.

use serde_json::{Value, json};
use tabwire_page::text::clip;
use url::Url;

const MAX_VALUE_CHARS: usize = 200;
const MAX_BRIEF_CHARS: usize = 600;
/// Arguments that say where or how, and never hold what was typed.
const PLAIN: &[&str] = &[
    "ref", "to", "within", "submit", "tool", "button", "count", "dx", "dy", "format", "kind", "model", "method",
    "paths", "path", "id", "allow", "source",
];

pub fn brief(args: &Value) -> String {
    let shown = |(name, value): (&String, &Value)| {
        let plain = PLAIN.contains(&&**name) || ["_id", "_ids", "_ms"].iter().any(|end| name.ends_with(end));
        let value = match value {
            Value::Bool(_) => value.to_string(),
            Value::String(url) if name.ends_with("url") => bare_url(url),
            Value::String(keys) if name == "key" => named_keys(keys),
            Value::Object(map) => {
                let fields = map.iter().map(|(key, value)| format!("{}: {}", json!(clip(key, 60)), size(value)));
                format!("{{{}}}", fields.take(40).collect::<Vec<_>>().join(", "))
            }
            _ if plain => clip(&value.to_string(), MAX_VALUE_CHARS),
            _ => format!("({})", size(value)),
        };
        format!("{}={value}", clip(name, 40).escape_debug())
    };
    let parts = args.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()).map(shown);
    clip(&parts.take(40).collect::<Vec<_>>().join(" "), MAX_BRIEF_CHARS)
}

/// Without its query, fragment, user and password. An address that is all content, such as `data:`, keeps its scheme.
pub fn bare_url(address: &str) -> String {
    let web = |url: &Url| matches!(url.scheme(), "http" | "https");
    let parsed = Url::parse(address).ok();
    let guessed = || Url::parse(&format!("https://{address}")).ok().filter(|_| !address.contains("://"));
    match parsed.clone().filter(web).or_else(guessed) {
        Some(url) => {
            // Some servers put a session's id after a semicolon.
            let path = url.path().split(';').next().unwrap_or_default();
            clip(&format!("{}{path}", url.origin().ascii_serialization()), MAX_VALUE_CHARS)
        }
        None if address == "about:blank" => address.into(),
        None => parsed.map_or_else(|| "(not an address)".into(), |url| format!("{}:", clip(url.scheme(), 20))),
    }
}

/// Text can be typed key by key, so only shortcuts and keys that write nothing are named.
fn named_keys(keys: &str) -> String {
    const SILENT: &[&str] = &[
        "enter",
        "tab",
        "escape",
        "backspace",
        "delete",
        "home",
        "end",
        "pageup",
        "pagedown",
        "arrowup",
        "arrowdown",
        "arrowleft",
        "arrowright",
    ];
    let named = |chord: &str| {
        let chord = chord.to_lowercase();
        let (held, key) = chord.rsplit_once('+').unwrap_or(("", &chord));
        SILENT.contains(&key) || held.split('+').any(|held| ["control", "ctrl", "meta", "mod"].contains(&held))
    };
    let keys: Vec<_> = keys.split_whitespace().take(100).map(|chord| if named(chord) { chord } else { "•" }).collect();
    json!(keys.join(" ")).to_string()
}

fn size(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{} chars", text.chars().count()),
        Value::Array(items) => format!("{} items", items.len()),
        Value::Object(map) => format!("{} items", map.len()),
        Value::Bool(_) => "a flag".into(),
        other => format!("{} chars", other.to_string().len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn typed_text_is_a_count() {
        for (args, expected) in [
            (json!({"ref": "e1", "text": "héllo", "submit": true}), r#"ref="e1" text=(5 chars) submit=true"#),
            (json!({"text": 1234, "tab_id": 7}), "text=(4 chars) tab_id=7"),
            (json!({"fields": {"PIN": 1234, "Tags": ["a"]}}), r#"fields={"PIN": 4 chars, "Tags": 1 items}"#),
            (json!({"steps": [{"args": {"text": "x"}}]}), "steps=(1 items)"),
            (json!({"key": "h Shift+I Digit4 Control+a Enter"}), r#"key="• • • Control+a Enter""#),
            (
                json!({"api_key": "sk-1", "base_url": "https://a.test/v1?key=1"}),
                "api_key=(4 chars) base_url=https://a.test/v1",
            ),
        ] {
            assert_eq!(brief(&args), expected);
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn an_address_loses_all_but_its_place() {
        for (address, bare) in [
            ("https://ada:pw@a.test:8443/x/y;jsessionid=1?q=1#token", "https://a.test:8443/x/y"),
            ("a.test/x?q=1", "https://a.test/x"),
            ("localhost:3000/x?q=1", "https://localhost:3000/x"),
            ("data:text/html,<p>private", "data:"),
            ("file:///home/ada/notes", "file:"),
            ("about:blank", "about:blank"),
            ("my private words", "(not an address)"),
        ] {
            assert_eq!(bare_url(address), bare);
        }
    }
}
