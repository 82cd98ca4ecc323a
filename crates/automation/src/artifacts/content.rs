//! What an artifact may hold, and the edits made to it.

use crate::words::{bad, quoted};
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine as _};
use tabwire_protocol::{ToolError, automation::AssetKind};

const MAX_BYTES: usize = 5 << 20;
const SVG: &str = "image/svg+xml";
/// Each type's file ending. The first ending of a type is the one written.
const ENDINGS: [(&str, &str, AssetKind); 12] = [
    ("html", "text/html", AssetKind::Html),
    ("htm", "text/html", AssetKind::Html),
    ("txt", "text/plain", AssetKind::Text),
    ("md", "text/plain", AssetKind::Text),
    ("csv", "text/plain", AssetKind::Text),
    ("json", "application/json", AssetKind::Json),
    ("svg", SVG, AssetKind::Image),
    ("png", "image/png", AssetKind::Image),
    ("jpg", "image/jpeg", AssetKind::Image),
    ("jpeg", "image/jpeg", AssetKind::Image),
    ("gif", "image/gif", AssetKind::Image),
    ("webp", "image/webp", AssetKind::Image),
];

#[derive(Debug, PartialEq)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub mime: String,
}

fn ending_of(name: &str) -> Option<(&'static str, &'static str, AssetKind)> {
    let (_, ending) = name.rsplit_once('.')?;
    ENDINGS.into_iter().find(|known| known.0.eq_ignore_ascii_case(ending))
}

fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1000)]);
    let start = start.trim_start_matches('\u{feff}').trim_start();
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => (["<svg", "<?xml"].iter().any(|tag| start.starts_with(tag)) && start.contains("<svg")).then_some(SVG),
    }
}

fn image(written: &str) -> Option<Content> {
    let encoded = written.split_once(";base64,").filter(|_| written.starts_with("data:")).map_or(written, |it| it.1);
    let compact: String = encoded.split_whitespace().collect();
    // SVG copied from a page has no namespace, and would not be drawn as an image.
    let markup = || match written.contains("xmlns=") {
        true => written.into(),
        false => written.replacen("<svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"", 1).into(),
    };
    let bytes = BASE64_STANDARD_NO_PAD.decode(compact.trim_end_matches('=')).unwrap_or_else(|_| markup());
    Some(Content { mime: image_type(&bytes)?.into(), bytes })
}

fn check_json(written: &str) -> serde_json::Result<serde::de::IgnoredAny> {
    serde_json::from_str(written.trim_start_matches('\u{feff}'))
}

pub fn guess_kind(name: &str, written: &str) -> AssetKind {
    let start = written.trim_start_matches('\u{feff}').trim_start();
    match ending_of(name) {
        Some((.., kind)) => kind,
        None if image(written).is_some() => AssetKind::Image,
        None if start.starts_with('<') => AssetKind::Html,
        None if start.starts_with(['{', '[']) && check_json(start).is_ok() => AssetKind::Json,
        None => AssetKind::Text,
    }
}

fn too_big() -> ToolError {
    bad(format!("An artifact holds up to {} MiB, so nothing was saved. Split it", MAX_BYTES >> 20))
}

impl Content {
    pub fn new(kind: AssetKind, written: String) -> Result<Content, ToolError> {
        let content = match kind {
            AssetKind::Image => image(&written).ok_or_else(|| {
                bad("An image must be PNG, JPEG, GIF or WebP in base64, or SVG, so nothing was saved")
            })?,
            AssetKind::Json => {
                check_json(&written)
                    .map_err(|error| bad(format!("That is not JSON ({error}), so nothing was saved")))?;
                Content { bytes: written.into(), mime: "application/json".into() }
            }
            AssetKind::Html => Content { bytes: written.into(), mime: "text/html".into() },
            AssetKind::Text => Content { bytes: written.into(), mime: "text/plain".into() },
        };
        if content.bytes.len() > MAX_BYTES { Err(too_big()) } else { Ok(content) }
    }

    /// `None` for an image that is made of pixels.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.bytes).ok().filter(|_| self.mime == SVG || !self.mime.starts_with("image/"))
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    pub fn patched(&self, find: &str, replace: &str, all: bool) -> Result<String, ToolError> {
        let text = self.text().ok_or_else(|| bad("This image cannot be patched. Call update_asset"))?;
        // get_asset shows every line ending as \n.
        let as_stored = |part: &str| part.replace("\r\n", "\n").replace('\n', "\r\n");
        let is_crlf = !text.contains(find) && text.contains("\r\n");
        let (find, replace) =
            if is_crlf { (as_stored(find), as_stored(replace)) } else { (find.into(), replace.into()) };
        match text.matches(&find).count() {
            _ if find.is_empty() => Err(bad("`find` is empty. Call append_asset to add to the end")),
            0 => Err(bad(format!("{} does not occur in it, so nothing changed. Call get_asset", quoted(&find)))),
            count if count > 1 && !all => {
                Err(bad(format!("`find` occurs {count} times, so nothing changed. Give more of the text, or all=true")))
            }
            count if count.saturating_mul(replace.len()) > MAX_BYTES => Err(too_big()),
            _ => Ok(text.replace(&find, &replace)),
        }
    }
}

/// A name that is one plain file on any system, with an ending that says what it holds.
pub fn file_name(name: &str, mime: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let words: Vec<_> = name.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
    let joined = words.join("-");
    let stem = Some(joined.trim_matches(['.', '-'])).filter(|stem| !stem.is_empty()).unwrap_or("artifact");
    match ending_of(stem) {
        Some((_, named, _)) if named == mime => stem.into(),
        _ => format!("{stem}.{}", ENDINGS.iter().find(|known| known.1 == mime).map_or("txt", |known| known.0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use AssetKind::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn tells_the_kind_from_the_name_and_then_the_content() {
        for (name, written, kind) in [
            ("Notes.MD", "<b>", Text),
            ("Report", "\u{feff}\n<!doctype html><svg>", Html),
            ("Logo", "<svg/>", Image),
            ("Shot", "data:image/png;base64,iVBORw0K\nGgo=", Image),
            ("Rows", "[1, 2]", Json),
            ("Rows", "[x] done", Text),
        ] {
            assert_eq!(guess_kind(name, written), kind, "{written}");
        }
        assert!(Content::new(Image, "aGVsbG8=".into()).is_err() && Content::new(Json, "{".into()).is_err());
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_patch_changes_one_place_or_nothing() {
        let content = Content::new(Text, "a a\r\nb".into()).unwrap();
        assert_eq!(content.patched("a\nb", "c\nd", false).unwrap(), "a c\r\nd");
        assert_eq!(content.patched("a", "", true).unwrap(), " \r\nb");
        assert!(content.patched("a", "c", false).unwrap_err().message.contains("2 times"));
        assert!(content.patched("z", "c", true).is_err() && content.patched("", "c", true).is_err());
        assert!(content.patched("a", &"x".repeat(MAX_BYTES), true).unwrap_err().message.contains("5 MiB"));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_file_name_stays_in_its_folder_and_is_no_program() {
        assert_eq!(file_name("../Q3 report: München", "text/html"), "Q3-report-München.html");
        assert_eq!([file_name("run.bat", "text/plain"), file_name("a.csv", "text/plain")], ["run.bat.txt", "a.csv"]);
        assert_eq!(file_name("..", "image/jpeg"), "artifact.jpg");
    }
}
