//! Hides secrets by their name and by their look. Every other byte stays as it was, so a replay can be exact.

mod looks;
mod names;
mod scan;

pub use names::{is_secret_name, is_sign_in};

use crate::{Piece, Text};
use std::ops::Range;

/// Where a secret lies, and what to call it.
type Span = (Range<usize>, String);

/// A bundler's hash in such a file's name is no secret.
const ASSETS: [&str; 6] = [".js", ".mjs", ".css", ".map", ".woff", ".woff2"];

pub fn text(text: &str) -> Text {
    hide(text, text_spans(text, 0))
}

pub fn names_a_secret(text: &str) -> bool {
    !scan::named(text).is_empty()
}

pub fn field(name: &str, value: &str) -> Text {
    if is_secret_name(name) { hide(value, vec![(0..value.len(), name.into())]) } else { text(value) }
}

pub fn url(url: &str) -> Text {
    hide(url, url_spans(url, 0))
}

pub fn url_without_query(url: &str) -> Text {
    let query = url.find('?').map(|at| (at + 1..url.len(), "query".to_owned()));
    hide(url, url_spans(url, 0).into_iter().chain(query).collect())
}

pub fn query(query: &str) -> Text {
    hide(query, query_spans(query, 0))
}

/// Whether the browser or the server words this header, and it is known to hold no secret.
pub fn is_plain_header(name: &str) -> bool {
    const PLAIN: &[&str] = &[
        "accept",
        "accept-encoding",
        "accept-language",
        "cache-control",
        "content-length",
        "content-type",
        "date",
        "origin",
        "user-agent",
        "vary",
    ];
    let name = name.to_ascii_lowercase();
    PLAIN.contains(&&*name) || ["access-control-", "sec-ch-", "sec-fetch-"].iter().any(|start| name.starts_with(start))
}

pub fn header(name: &str, value: &str) -> Text {
    let cookies = parts(value, &[';']).map(|(at, pair)| {
        let (name, start) = pair.split_once('=').map_or(("", 0), |(name, _)| (name, name.len() + 1));
        (at + start..at + pair.len(), format!("cookie {name}"))
    });
    match &*name.to_ascii_lowercase() {
        "cookie" => hide(value, cookies.collect()),
        "set-cookie" => hide(value, cookies.take(1).collect()),
        "authorization" | "proxy-authorization" => {
            let scheme =
                ["Basic ", "Bearer ", "Digest ", "Token "].into_iter().find(|scheme| value.starts_with(scheme));
            hide(value, vec![(scheme.map_or(0, str::len)..value.len(), name.into())])
        }
        "referer" | "location" | "content-location" => url(value),
        _ if is_plain_header(name) => Text::plain(value),
        _ => field(name, value),
    }
}

fn text_spans(text: &str, depth: u8) -> Vec<Span> {
    [scan::named(text), scan::by_look(text, depth)].concat()
}

/// The parts between the separators, each with its offset.
fn parts<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = (usize, &'a str)> {
    text.split(separators).scan(0, |at, part| Some((std::mem::replace(at, *at + part.len() + 1), part)))
}

fn shifted(spans: Vec<Span>, by: usize) -> impl Iterator<Item = Span> {
    spans.into_iter().map(move |(range, name)| (range.start + by..range.end + by, name))
}

fn decoded(text: &str) -> String {
    let text = text.replace('=', "%3D");
    url::form_urlencoded::parse(text.as_bytes()).next().map(|(name, _)| name.into_owned()).unwrap_or_default()
}

/// `url` may be relative, or start at its `://`.
fn url_spans(url: &str, depth: u8) -> Vec<Span> {
    let path_end = url.find(['?', '#']).unwrap_or(url.len());
    let host = url[..path_end].find("://").map(|at| at + 3);
    let path = host.map_or(0, |host| url[host..path_end].find('/').map_or(path_end, |at| host + at));
    let user = host.and_then(|host| Some((host..host + url[host..path].rfind('@')?, "user".to_owned())));
    let mut spans: Vec<_> = user.into_iter().collect();
    let mut previous = "";
    for (at, segment) in parts(&url[path..path_end], &['/', ';']) {
        let is_word =
            !segment.contains(|c: char| c.is_ascii_digit()) && !segment.chars().skip(1).any(char::is_uppercase);
        let is_ticket =
            segment.len() >= 6 && !is_word && names::precedes_ticket(previous) && !names::precedes_ticket(segment);
        if segment.contains('=') {
            spans.extend(shifted(query_spans(segment, depth), path + at));
        } else if !ASSETS.iter().any(|end| segment.ends_with(end))
            && (is_ticket || !text_spans(&decoded(segment), 3).is_empty())
        {
            spans.push((path + at..path + at + segment.len(), "path token".into()));
        }
        previous = segment;
    }
    spans.extend(url.get(path_end + 1..).into_iter().flat_map(|rest| shifted(query_spans(rest, depth), path_end + 1)));
    spans
}

/// A value that holds a secret under its encoding, such as an address to return to, is hidden whole.
fn query_spans(query: &str, depth: u8) -> Vec<Span> {
    let holds_secret = |text: &str| !text_spans(&decoded(text), depth + 1).is_empty();
    let span = |(at, pair): (usize, &str)| {
        let (name, value) = pair.split_once('=').unwrap_or(("", pair));
        let end = at + pair.len();
        if holds_secret(name) {
            return Some((at..end, "token".into()));
        }
        let name = decoded(name);
        (is_secret_name(&name) || holds_secret(value) || looks::is_token(value) && !value.contains(['%', '+', '/']))
            .then(|| (end - value.len()..end, name))
    };
    parts(query, &['&', '#']).filter_map(span).collect()
}

/// Spans that overlap become one, under the first one's name.
fn hide(text: &str, mut spans: Vec<Span>) -> Text {
    spans.sort_by_key(|(range, _)| range.start);
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (range, name) in spans.into_iter().filter(|(range, _)| !range.is_empty()) {
        match pieces.last_mut() {
            Some(Piece::Hidden { bytes, .. }) if range.start <= done => *bytes += range.end.saturating_sub(done),
            _ => {
                pieces.extend((range.start > done).then(|| Piece::Plain(text[done..range.start].into())));
                pieces.push(Piece::Hidden { name: name.chars().take(60).collect(), bytes: range.len() });
            }
        }
        done = done.max(range.end);
    }
    pieces.extend((done < text.len()).then(|| Piece::Plain(text[done..].into())));
    Text(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    /// What must be hidden stands in «these», and all else must stay.
    fn check(redact: impl Fn(&str) -> Text, cases: &[&str]) {
        for case in cases {
            let parts = case.split(['«', '»']).enumerate();
            let expected =
                parts.map(|(at, part)| if at % 2 == 1 { format!("<redacted:{}>", part.len()) } else { part.into() });
            assert_eq!(redact(&case.replace(['«', '»'], "")).to_string(), expected.collect::<String>());
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn addresses() {
        check(
            url,
            &[
                "https://a.test/orders/12345?postcode=N1+9GU&author=ada&password=«p%26w»&q=secret+garden",
                "https://«ada:pw»@a.test/d/«Zx8Kq2Lm9Pw4Rt7Yv1Bn»/edit;jsessionid=«A1»",
                "https://a.test/reset/«123e4567-e89b-12d3-a456-426614174000»",
                "https://a.test/users/123e4567-e89b-12d3-a456-426614174000/password/change",
                "https://a.test/assets/main.3f9a8c7e1b2d4f6a8c9e.js",
                "/cb?next=«https%3A%2F%2Fb.test%2F%3Ftoken%3Dabc»&back=%2Fhome#access_token=«x»",
                "https://a.test/?x=«9f86d081884c7d659a2feaa0c55ad015»&«eyJhbGciOiJIUzI1NiJ9.e30.abc»",
            ],
        );
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn bodies_of_any_format() {
        check(
            text,
            &[
                r#"{"author":"Ada","postcode":"N1", "password" : "«a\"b\\»","pin":«1234»,"auth":true,"n":1}"#,
                r#"{"credentials":«{"a":["}"]}»,"Card number":"«x»","note":"my password is long"}"#,
                r#"{"inner":"{\"token\":\"«a\\\"b»\",\"a\":1}"}"#,
                r#"[{"name":"password","value":"«x»"},{"name":"city","value":"Leeds"}]"#,
                r#"{"x":"«ghp_aaaaaaaaaaaaaaaaaaaa»","y":"«4111 1111 1111 1111»","z":"Bearer «abc»"}"#,
                r#"{"link":"https://a.test/invite/«abc123»?lang=en","secret":"«cut of»"#,
                r#"mutation { login(user: "ada", password: "«x y»") }"#,
                "<a><user>ada</user><wsse:Password>«x»</wsse:Password><pin kind='a'>«1»</pin></a>",
                "user=ada\r\npassword=«two words»\r\nnote=it's $(fine)",
            ],
        );
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn headers() {
        check(|value| header("Cookie", value), &["a=«1»; theme=«da=rk»;« bare»"]);
        check(|value| header("set-cookie", value), &["sid=«1»; Path=/; HttpOnly"]);
        check(|value| header("Authorization", value), &["Bearer «abc»", "«abc def»"]);
        check(|value| header("X-Api-Key", value), &["«abc»"]);
        check(|value| header("X-Author", value), &["Ada"]);
        check(|value| header("Access-Control-Allow-Credentials", value), &["true"]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn any_text_keeps_its_length_and_its_other_bytes() {
        let bits = [
            "pin",
            "value",
            "\"",
            "\\",
            ":",
            "=",
            "{",
            "]",
            "<",
            ">",
            "</",
            "é",
            "://",
            "/",
            "?",
            "&",
            "#",
            "@",
            " ",
            "%3A",
            "4111111111111111",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let given: String = (0..14).map(|_| bits[random.usize(..bits.len())]).collect();
            for Text(pieces) in [text(&given), url(&given), header("cookie", &given)] {
                let rest = pieces.iter().try_fold(&*given, |rest, piece| match piece {
                    Piece::Plain(text) => rest.strip_prefix(&**text),
                    Piece::Hidden { bytes, .. } => rest.get(*bytes..),
                });
                assert_eq!(rest, Some(""), "{given}");
            }
        }
    }
}
