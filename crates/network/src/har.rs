//! HAR 1.2, written entry by entry.

use crate::{
    Body, Exchange,
    exchange::{header, pairs},
};
use serde_json::{Value, json};
use std::time::{Duration, UNIX_EPOCH};

pub struct Har {
    text: String,
    pub entries: usize,
}

impl Har {
    pub fn new(version: &str, comment: &str) -> Har {
        let (creator, comment) = (json!({"name": "tabwire", "version": version}), json!(comment));
        Har {
            text: format!(r#"{{"log":{{"version":"1.2","creator":{creator},"comment":{comment},"entries":["#),
            entries: 0,
        }
    }

    pub fn add(&mut self, exchange: &Exchange) {
        self.text.extend([if self.entries == 0 { "\n" } else { ",\n" }, &entry(exchange).to_string()]);
        self.entries += 1;
    }

    pub fn finish(self) -> String {
        self.text + "\n]}}\n"
    }
}

/// Chrome leaves these in an address, but a strict reader refuses them.
fn as_uri(url: &str) -> String {
    let path = url.find("://").and_then(|at| url[at + 3..].find('/').map(|slash| at + 3 + slash)).unwrap_or(0);
    let is_escape = |at: usize| url.get(at + 1..at + 3).is_some_and(|two| two.bytes().all(|it| it.is_ascii_hexdigit()));
    let mut uri = String::with_capacity(url.len());
    for (at, byte) in url.bytes().enumerate() {
        let is_odd = b"\"<>\\^`{|}".contains(&byte) || (at > path && b"[]".contains(&byte));
        if is_odd || !byte.is_ascii_graphic() || (byte == b'%' && !is_escape(at)) {
            uri.push_str(&format!("%{byte:02X}"));
        } else {
            uri.push(byte.into());
        }
    }
    uri
}

fn entry(exchange: &Exchange) -> Value {
    let url = exchange.url.to_string();
    let query = url::form_urlencoded::parse(url.split_once('?').map_or("", |(_, query)| query).as_bytes());
    let query: Vec<_> = query.map(|(name, value)| json!({"name": name, "value": value})).collect();
    let mut status_line = exchange.status_line.splitn(3, ' ');
    let (version, status_text) = (status_line.next().unwrap_or(""), status_line.nth(1).unwrap_or(""));
    let answered = |name| header(&exchange.response_headers, name).map(ToString::to_string).unwrap_or_default();
    let began = UNIX_EPOCH + Duration::from_millis(exchange.at_ms);
    let mut entry = json!({
        "startedDateTime": humantime::format_rfc3339_millis(began).to_string(),
        "time": exchange.took_ms,
        "request": {
            "method": exchange.method, "url": as_uri(&url), "httpVersion": version, "cookies": [],
            "headers": pairs(&exchange.headers), "queryString": query, "headersSize": -1, "bodySize": -1,
        },
        "response": {
            "status": exchange.status, "statusText": status_text, "httpVersion": version, "cookies": [],
            "headers": pairs(&exchange.response_headers), "redirectURL": answered("location"),
            "content": {"size": 0, "mimeType": answered("content-type"), "comment": "not captured"},
            "headersSize": -1, "bodySize": -1,
        },
        "cache": {},
        "timings": {"send": 0, "wait": exchange.took_ms, "receive": 0},
        "_id": exchange.id,
        "_resourceType": exchange.kind,
    });
    if let Some(body) = &exchange.body {
        entry["request"]["postData"] = post_data(exchange, body);
    }
    if let Some(error) = &exchange.error {
        entry["response"]["_error"] = json!(error);
    }
    if exchange.cut {
        entry["comment"] = "The request passed a size limit and was cut.".into();
    }
    entry
}

fn post_data(exchange: &Exchange, body: &Body) -> Value {
    let mime = header(&exchange.headers, "content-type").map(ToString::to_string).unwrap_or_default();
    match body {
        Body::Text(text) => json!({"mimeType": mime, "text": text.to_string()}),
        Body::Base64(text) => json!({"mimeType": mime, "text": text, "_encoding": "base64"}),
        Body::Missing(why) => json!({"mimeType": mime, "text": "", "comment": why}),
        Body::Form(fields) => {
            let key = |is_file| if is_file { "fileName" } else { "value" };
            let params =
                fields.iter().map(|field| json!({"name": field.name, key(field.is_file): field.value.to_string()}));
            json!({"mimeType": mime, "params": params.collect::<Vec<_>>()})
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn entries_are_json_with_strict_addresses() {
        let url = crate::redact::url("http://[::1]/a?pin=12&x[]=5%&y=%20");
        let mut har = Har::new("1.0", "\"");
        (0..2).for_each(|_| har.add(&Exchange { at_ms: 1_798_887_439_421, url: url.clone(), ..Exchange::default() }));
        let har: Value = serde_json::from_str(&har.finish()).unwrap();
        let entry = &har["log"]["entries"][1];
        assert_eq!(entry["startedDateTime"], "2027-01-02T10:57:19.421Z");
        assert_eq!(entry["request"]["url"], "http://[::1]/a?pin=%3Credacted:2%3E&x%5B%5D=5%25&y=%20");
        assert_eq!(entry["request"]["queryString"][0], json!({"name": "pin", "value": "<redacted:2>"}));
    }
}
