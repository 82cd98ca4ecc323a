//! From what Chrome reports of a request's body to what is kept of it.

use crate::{Body, Field, Text, redact};
use base64::prelude::{BASE64_STANDARD, Engine as _};

pub const MAX_BODY_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, PartialEq)]
pub enum Upload {
    /// The first [`MAX_BODY_BYTES`] of `total`. With `gaps`, files or blobs between the bytes were not reported.
    Bytes {
        bytes: Vec<u8>,
        total: usize,
        gaps: bool,
    },
    Form(Vec<(String, String)>),
    /// A blob or a stream.
    Unreadable,
}

impl Upload {
    pub(crate) fn size(&self) -> usize {
        match self {
            Upload::Bytes { bytes, .. } => bytes.len(),
            Upload::Form(fields) => fields.iter().map(|(name, value)| name.len() + value.len()).sum(),
            Upload::Unreadable => 0,
        }
    }

    /// Gives the body, and whether it was cut.
    pub(crate) fn keep(self, content_type: &str, url: &str, is_raw: bool) -> (Body, bool) {
        let unreadable =
            || (Body::Missing("Chrome does not report a body made of a file, blob or stream".into()), false);
        let hides_all = |has_named_secret: bool| !is_raw && !has_named_secret && redact::is_sign_in(url);
        let (fields, is_cut) = match self {
            Upload::Unreadable => return unreadable(),
            Upload::Form(fields) => (fields.into_iter().map(|(name, value)| (name, value, false)).collect(), false),
            Upload::Bytes { bytes, total, gaps } => match (boundary(content_type), total > bytes.len()) {
                (Some(boundary), is_cut) => (parts(&String::from_utf8_lossy(&bytes), boundary), is_cut),
                (None, _) if gaps => return unreadable(),
                (None, is_cut) => {
                    let body = match text_of(&bytes, is_cut) {
                        Some(text) if is_raw => Body::Text(Text::plain(text)),
                        Some(text) if !text.is_empty() && hides_all(redact::names_a_secret(text)) => {
                            Body::Text(Text::hidden("body", text.len()))
                        }
                        Some(text) if is_encoded_form(content_type, text) => Body::Text(redact::query(text)),
                        Some(text) => Body::Text(redact::text(text)),
                        None if is_raw => Body::Base64(BASE64_STANDARD.encode(&bytes)),
                        None => Body::Missing(format!("{total} bytes that are not text, and so cannot be redacted")),
                    };
                    return (body, is_cut);
                }
            },
        };
        let hides_all = hides_all(fields.iter().any(|(name, ..)| redact::is_secret_name(name)));
        let (count, mut bytes) = (fields.len(), 0);
        let fitting = fields.into_iter().take_while(|(name, value, _)| {
            bytes += name.len() + value.len() + 1;
            bytes <= MAX_BODY_BYTES
        });
        let field = |(name, value, is_file): (String, String, bool)| {
            let value = match () {
                () if is_raw || is_file => Text::plain(&value),
                () if hides_all => Text::hidden(&name, value.len()),
                () => redact::field(&name, &value),
            };
            // A body that is no form can be labelled as one, and then its content is in the names.
            Field { name: if is_raw { name } else { redact::text(&name).to_string() }, value, is_file }
        };
        let kept: Vec<_> = fitting.map(field).collect();
        let is_cut = is_cut || kept.len() < count;
        (Body::Form(kept), is_cut)
    }
}

fn is_encoded_form(content_type: &str, text: &str) -> bool {
    content_type.to_ascii_lowercase().contains("x-www-form-urlencoded") && !text.starts_with(['{', '[', '<'])
}

/// Binary formats are often valid UTF-8, but hold control characters. A cut may fall inside a character.
fn text_of(bytes: &[u8], is_cut: bool) -> Option<&str> {
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let is_whole = bytes.len() - text.len() <= if is_cut { 3 } else { 0 };
    (is_whole && !text.bytes().any(|byte| byte < 9 || (14..27).contains(&byte))).then_some(text)
}

fn boundary(content_type: &str) -> Option<&str> {
    let is_form = content_type.get(..19)?.eq_ignore_ascii_case("multipart/form-data");
    let boundary = content_type.split(';').find_map(|part| part.trim().strip_prefix("boundary="))?;
    is_form.then(|| boundary.trim_matches('"'))
}

/// Each part's name, its value or file name, and whether it is a file.
fn parts(text: &str, boundary: &str) -> Vec<(String, String, bool)> {
    let part = |part: &str| {
        let (head, value) = part.split_once("\r\n\r\n")?;
        let said = |key: &str| Some(head.split_once(key)?.1.split_once('"')?.0.to_owned());
        let file = said(" filename=\"");
        let is_file = file.is_some();
        Some((said(" name=\"")?, file.unwrap_or_else(|| value.strip_suffix("\r\n").unwrap_or(value).into()), is_file))
    };
    text.split(&format!("--{boundary}")).filter_map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn kept(bytes: &[u8], content_type: &str, url: &str) -> String {
        Upload::Bytes { bytes: bytes.into(), total: bytes.len(), gaps: false }
            .keep(content_type, url, false)
            .0
            .to_string()
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_sign_in_whose_secret_has_no_known_name_is_hidden_whole() {
        assert_eq!(kept(br#"["ada","hunter2"]"#, "", "https://a.test/api/signIn"), "<redacted:17>");
        assert_eq!(kept(b"user=ada&pw=hunter2", "", "https://a.test/login"), "user=ada&pw=<redacted:7>");
        assert_eq!(kept(br#"["ada"]"#, "", "https://a.test/blogindex"), r#"["ada"]"#);
        let form = Upload::Form(vec![("p".into(), "hunter2".into())]);
        assert_eq!(form.keep("", "https://a.test/sign-in", false).0.to_string(), "p=<redacted:7>");
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn an_upload_keeps_only_its_name() {
        let part =
            |head: &str, value: &str| format!("--b\r\nContent-Disposition: form-data; {head}\r\n\r\n{value}\r\n");
        let sent = part("name=\"pin\"", "1234") + &part("name=\"f\"; filename=\"n.txt\"", "private") + "--b--\r\n";
        assert_eq!(kept(sent.as_bytes(), "multipart/form-data; boundary=b", ""), "pin=<redacted:4>&f=@n.txt");
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn binary_is_a_count_and_a_cut_is_told() {
        assert!(kept(b"\x12\x07hunter2", "", "").starts_with("<9 bytes that are not text"));
        let cut = Upload::Bytes { bytes: "aé".as_bytes()[..2].into(), total: 3, gaps: false };
        assert_eq!(cut.keep("", "", false), (Body::Text(Text::plain("a")), true));
        let long = Upload::Form(vec![("a".into(), "1".into()), ("b".into(), "x".repeat(MAX_BODY_BYTES))]);
        let (body, is_cut) = long.keep("", "", false);
        assert_eq!((body.to_string(), is_cut), ("a=1".into(), true));
    }
}
