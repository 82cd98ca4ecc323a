//! One request and its answer, as it is stored.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt;

/// Text with gaps where secrets were. The gaps are not markers in the text, so a page cannot forge one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Text(pub Vec<Piece>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Piece {
    Plain(String),
    Hidden { name: String, bytes: usize },
}

impl Text {
    pub fn plain(text: &str) -> Text {
        Text(vec![Piece::Plain(text.into())])
    }

    pub fn hidden(name: &str, bytes: usize) -> Text {
        Text(vec![Piece::Hidden { name: name.into(), bytes }])
    }

    pub fn has_gap(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Hidden { .. }))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Plain(text) => out.write_str(text),
            Piece::Hidden { bytes, .. } => write!(out, "<redacted:{bytes}>"),
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Header(pub String, pub Text);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    /// For an upload, the file's name.
    pub value: Text,
    pub is_file: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Text(Text),
    Base64(String),
    /// Chrome reports a form field by field, sorted by name, and not as it was sent.
    Form(Vec<Field>),
    /// Says why.
    Missing(String),
}

impl fmt::Display for Body {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Body::Text(text) => text.fmt(out),
            Body::Base64(text) => out.write_str(text),
            Body::Missing(why) => write!(out, "<{why}>"),
            Body::Form(fields) => fields.iter().enumerate().try_for_each(|(at, Field { name, value, is_file })| {
                write!(out, "{}{name}={}{value}", if at == 0 { "" } else { "&" }, if *is_file { "@" } else { "" })
            }),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    /// Its number in the log, from 1.
    pub id: u64,
    pub at_ms: u64,
    pub took_ms: u64,
    pub tab: Option<i32>,
    /// The origins that it was sent to and from, so that a site rule made later still covers it.
    pub origins: Vec<String>,
    /// Chrome's word, such as `main_frame` or `xmlhttprequest`.
    pub kind: String,
    pub method: String,
    pub url: Text,
    pub headers: Vec<Header>,
    pub body: Option<Body>,
    /// 0 when no answer came.
    pub status: u16,
    pub status_line: String,
    pub response_headers: Vec<Header>,
    pub from_cache: bool,
    pub error: Option<String>,
    /// Something in it passed a limit and is not whole.
    pub cut: bool,
}

pub(crate) fn header<'a>(headers: &'a [Header], name: &str) -> Option<&'a Text> {
    headers.iter().find(|header| header.0.eq_ignore_ascii_case(name)).map(|header| &header.1)
}

pub(crate) fn pairs(headers: &[Header]) -> Value {
    headers.iter().map(|Header(name, value)| json!({"name": name, "value": value.to_string()})).collect()
}

impl Exchange {
    /// As programs read it.
    pub fn to_json(&self) -> Value {
        let mut json = json!({
            "id": self.id, "at_ms": self.at_ms, "took_ms": self.took_ms, "tab_id": self.tab, "type": self.kind,
            "method": self.method, "url": self.url.to_string(), "status": self.status, "error": self.error,
            "request_headers": pairs(&self.headers), "response_headers": pairs(&self.response_headers),
            "from_cache": self.from_cache, "truncated": self.cut,
        });
        match &self.body {
            Some(Body::Missing(why)) => json["body_missing"] = json!(why),
            Some(Body::Base64(text)) => json["body_base64"] = json!(text),
            Some(body) => json["body"] = body.to_string().into(),
            None => {}
        }
        json
    }
}
