//! Takes out of events and results what the agent may not have.

use serde_json::Value;

/// Stands for an address that is closed to agents.
const CLOSED: &str = "about:blank#closed";
const BESIDE_ADDRESS: [&str; 5] = ["title", "text", "urlFragment", "securityOrigin", "domainAndRegistry"];
/// These hold cookies whole, or headers as one text.
const COOKIE_LISTS: [&str; 3] = ["associatedCookies", "blockedCookies", "exemptedCookies"];
const HEADER_TEXTS: [&str; 2] = ["headersText", "requestHeadersText"];

/// Removes every cookie from a `Network` or `Fetch` event. `on_wire` events also hold the sign-ins that Chrome adds.
pub fn cookies(value: &mut Value, on_wire: bool) {
    let is_private = |name: &str| {
        let is = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
        is(&["cookie", "set-cookie", "proxy-authorization"]) || (on_wire && is(&["authorization"]))
    };
    match value {
        Value::Object(map) => {
            map.retain(|key, _| !is_private(key) && !HEADER_TEXTS.contains(&&**key));
            for (key, inner) in map {
                if COOKIE_LISTS.contains(&&**key) { *inner = Value::Array(Vec::new()) } else { cookies(inner, on_wire) }
            }
        }
        Value::Array(items) => {
            items.retain(|item| !item["name"].as_str().is_some_and(is_private));
            items.iter_mut().for_each(|item| cookies(item, on_wire));
        }
        _ => {}
    }
}

/// Blanks each closed address, and what is said beside it.
pub fn addresses(value: &mut Value, is_open: &dyn Fn(&str) -> bool) {
    match value {
        Value::Object(map) => {
            let mut is_closed = false;
            for (key, inner) in map.iter_mut() {
                match inner {
                    Value::String(url) if key.to_ascii_lowercase().ends_with("url") && !is_open(url) => {
                        (*url, is_closed) = (CLOSED.into(), true);
                    }
                    _ => addresses(inner, is_open),
                }
            }
            let beside = map.iter_mut().filter(|(key, _)| is_closed && BESIDE_ADDRESS.contains(&&***key));
            beside.for_each(|(_, words)| *words = "".into());
        }
        Value::Array(items) => items.iter_mut().for_each(|item| addresses(item, is_open)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn no_spelling_of_a_cookie_is_left() {
        let mut event = json!({
            "headers": {"Cookie": "a=1", "set-cookie": "a=2", "Authorization": "Basic x", "Accept": "*/*"},
            "headersText": "Set-Cookie: a=2",
            "associatedCookies": [{"cookie": {"value": "1"}}],
            "responseHeaders": [{"name": "Set-Cookie", "value": "a=2"}, {"name": "Age", "value": "0"}],
            "response": {"requestHeaders": {"COOKIE": "a=1"}, "requestHeadersText": "Cookie: a=1"},
        });
        cookies(&mut event, true);
        let left = json!({
            "headers": {"Accept": "*/*"},
            "associatedCookies": [],
            "responseHeaders": [{"name": "Age", "value": "0"}],
            "response": {"requestHeaders": {}},
        });
        assert_eq!(event, left);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_closed_entry_loses_its_address_and_title() {
        let mut history = json!([{"url": "a", "title": "A"}, {"url": "b", "userTypedURL": "b", "title": "B"}]);
        addresses(&mut history, &|url| url == "a");
        assert_eq!(history, json!([{"url": "a", "title": "A"}, {"url": CLOSED, "userTypedURL": CLOSED, "title": ""}]));
    }
}
