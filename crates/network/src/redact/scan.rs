//! Finds secrets in text of any format, whole or cut: JSON, JSON within JSON, XML, GraphQL, `key=value` lines.

use super::{Span, looks, names, url_spans};
use std::ops::Range;

/// How far `value` may stand from the name that it belongs to, as in `{"name": "password", "value": "…"}`.
const PAIR_BYTES: usize = 48;

/// Each longest run of characters that pass `test`.
fn runs(text: &str, test: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(&test)?;
        at = text[start..].find(|c| !test(c)).map_or(text.len(), |length| start + length);
        Some(start..at)
    })
}

/// The values that follow a secret's name.
pub fn named(text: &str) -> Vec<Span> {
    let (mut spans, mut done, mut mentioned) = (Vec::new(), 0, None::<Range<usize>>);
    for run in runs(text, |c| c.is_alphanumeric() || "_-.[]".contains(c)) {
        if run.start < done || run.len() > 200 {
            continue;
        }
        let mut name = whole_key(text, &run);
        let is_secret = names::is_secret_name(name);
        let pair = mentioned.clone().filter(|it| name.eq_ignore_ascii_case("value") && run.start - it.end < PAIR_BYTES);
        if let Some(mentioned) = pair {
            name = &text[mentioned];
        } else if !is_secret {
            continue;
        }
        match value_after(text, &run) {
            Some(value) => {
                (done, mentioned) = (value.end, None);
                spans.push((value, name.to_owned()));
            }
            None => mentioned = is_secret.then_some(run),
        }
    }
    spans
}

/// A quoted key may hold spaces: `"Card number"`.
fn whole_key<'a>(text: &'a str, last_word: &Range<usize>) -> &'a str {
    let is_quoted = text[last_word.end..].starts_with(['"', '\\']);
    let near = text.floor_char_boundary(last_word.start.saturating_sub(40));
    let before = text[near..last_word.start].trim_end_matches(|c: char| c.is_alphanumeric() || c == ' ');
    let start = if is_quoted && before.ends_with('"') { near + before.len() } else { last_word.start };
    &text[start..last_word.end]
}

fn value_after(text: &str, name: &Range<usize>) -> Option<Range<usize>> {
    let place = |rest: &str| text.len() - rest.len();
    let after = &text[name.end..];
    if text[..name.start].ends_with('<') || (after.starts_with('>') && is_prefixed_tag(&text[..name.start])) {
        let start = name.end + after.bytes().take(300).position(|byte| byte == b'>')? + 1;
        let length = text[start..].find("</").unwrap_or(text.len() - start);
        return (length > 0).then_some(start..start + length);
    }
    let rest = after.trim_start_matches(['\\', '"', '\'']).trim_start();
    let is_assigned = rest.starts_with('=');
    let rest = rest.strip_prefix([':', '='])?;
    let rest = if is_assigned { rest.trim_start_matches(' ') } else { rest.trim_start() };
    let unescaped = rest.trim_start_matches('\\');
    let escapes = rest.len() - unescaped.len();
    let (start, length) = match unescaped.bytes().next()? {
        quote @ (b'"' | b'\'') => (place(unescaped) + 1, quoted_length(&unescaped[1..], quote, escapes)),
        b'{' | b'[' if escapes == 0 => (place(rest), nested_length(rest)),
        _ => {
            let is_json = after.starts_with(['"', '\\']);
            let ends: &[char] = if is_json { &[',', '}', ']', '\r', '\n'] } else { &['&', '"', '\r', '\n'] };
            let value = rest[..rest.find(ends).unwrap_or(rest.len())].trim_end().trim_end_matches('\\');
            (place(rest), if ["true", "false", "null"].contains(&value) { 0 } else { value.len() })
        }
    };
    (length > 0).then_some(start..start + length)
}

/// As in `<wsse:Password>`.
fn is_prefixed_tag(before: &str) -> bool {
    before.strip_suffix(':').is_some_and(|before| before.trim_end_matches(char::is_alphanumeric).ends_with('<'))
}

/// A string that opened with `escapes` backslashes before its quote closes with as many, after any escaped backslashes.
fn quoted_length(text: &str, quote: u8, escapes: usize) -> usize {
    let mut backslashes = 0;
    for (at, byte) in text.bytes().enumerate() {
        if byte == quote && backslashes % (2 * escapes + 2) == escapes {
            return at - escapes;
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    text.len()
}

fn nested_length(text: &str) -> usize {
    let (mut at, mut depth) = (0, 0);
    while let Some(byte) = text.as_bytes().get(at) {
        at += 1;
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return at,
            b'}' | b']' => depth -= 1,
            b'"' => {
                let escapes = text[..at - 1].bytes().rev().take_while(|byte| *byte == b'\\').count();
                at += quoted_length(&text[at..], b'"', escapes) + escapes + 1;
            }
            _ => {}
        }
    }
    text.len()
}

/// The values that look like a secret. `depth` counts the addresses that this text lies within.
pub fn by_look(text: &str, depth: u8) -> Vec<Span> {
    let mut spans = Vec::new();
    for word in runs(text, |c| !c.is_whitespace() && !"\"'<>\\".contains(c)) {
        let scheme = text[word.clone()].find("://").filter(|_| depth < 3).map(|at| word.start + at);
        let own = &text[word.start..scheme.unwrap_or(word.end)];
        let tokens = runs(own, |c| c.is_ascii_alphanumeric() || "-_.+/~".contains(c))
            .filter(|run| looks::is_token(&own[run.clone()]));
        spans.extend(tokens.map(|run| (word.start + run.start..word.start + run.end, "token".to_owned())));
        if let Some(at) = scheme {
            spans.extend(super::shifted(url_spans(&text[at..word.end], depth + 1), at));
        } else if text[..word.start].ends_with("Bearer ") {
            spans.push((word, "token".into()));
        }
    }
    for run in runs(text, |c| c.is_ascii_digit() || c == ' ' || c == '-') {
        let digits = text[run.clone()].trim_start_matches([' ', '-']);
        let (start, digits) = (run.end - digits.len(), digits.trim_end_matches([' ', '-']));
        if looks::is_card_number(digits) && !text[..start].ends_with('.') {
            spans.push((start..start + digits.len(), "card".into()));
        }
    }
    spans
}
