//! An export: JSON Lines. A heading, then one line for each record and file, then the SHA-256 of those lines.

use base64::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use tabwire_protocol::register::{self, Export, KEPT, Kept};

const VERSION: u64 = 1;
/// A longer file takes several lines, since each is in memory, several times over, while it is made or read.
pub const PART_BYTES: u64 = 64 << 20;
const MAX_PATH_BYTES: usize = 1000;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("This is not an export that tabwire wrote.")]
    Foreign,
    #[error("This export comes from a newer tabwire. Update the extension, then import it.")]
    Newer,
    #[error("Line {0} of the export is damaged. Export it again.")]
    Damaged(usize),
    #[error("The export has been cut short or edited. Export it again.")]
    Altered,
    #[error("Chrome could not read or write the data: {0}")]
    Browser(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    Record {
        key: String,
        value: Value,
    },
    /// A file, or the part of one that begins at `offset`.
    File {
        path: String,
        offset: u64,
        bytes: Vec<u8>,
    },
}

#[derive(Serialize, Deserialize)]
struct Heading {
    tabwire_export: u64,
    /// The format of each thing, by its name in the register.
    #[serde(default)]
    versions: BTreeMap<String, u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Line {
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<String>,
}

fn is_exported(kept: &Kept) -> bool {
    matches!(kept.export, Export::Data | Export::Power(_))
}

/// What a key or path belongs to, if an export takes it. A copy that was set aside could hold a key anywhere.
pub fn exported(name: &str, owner: fn(&str) -> Option<&'static Kept>) -> Option<&'static Kept> {
    owner(name).filter(|kept| is_exported(kept) && !name.ends_with(".damaged") && !name.ends_with(".replaced"))
}

pub fn withhold(value: &mut Value, fields: &[&str]) {
    match value {
        Value::Object(map) => {
            map.retain(|name, _| !fields.contains(&&**name));
            map.values_mut().for_each(|inner| withhold(inner, fields));
        }
        Value::Array(items) => items.iter_mut().for_each(|inner| withhold(inner, fields)),
        _ => {}
    }
}

impl Item {
    /// The item as it may leave or enter this browser, and what it belongs to.
    fn passed(mut self) -> Option<(&'static Kept, Item)> {
        let kept = match &self {
            Item::Record { key, .. } => exported(key, register::of_key)?,
            Item::File { path, .. } => {
                let is_sound = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(['\\', '\0']);
                exported(path, register::of_path)
                    .filter(|_| path.len() <= MAX_PATH_BYTES && path.split('/').all(is_sound))?
            }
        };
        if let Item::Record { value, .. } = &mut self {
            withhold(value, kept.withheld);
        }
        Some((kept, self))
    }
}

#[derive(Default)]
pub struct Writer(Sha256);

impl Writer {
    fn line(&mut self, line: &impl Serialize) -> String {
        let line = serde_json::to_string(line).unwrap_or_default();
        self.0.update(&line);
        line + "\n"
    }

    pub fn heading(&mut self) -> String {
        let versions = KEPT.iter().filter(|kept| is_exported(kept)).map(|kept| (kept.name.into(), kept.version));
        self.line(&Heading { tabwire_export: VERSION, versions: versions.collect() })
    }

    /// Absent for what stays with this browser.
    pub fn item(&mut self, item: Item) -> Option<String> {
        let line = match item.passed()?.1 {
            Item::Record { key, value } => Line { key: Some(key), value: Some(value), ..Line::default() },
            Item::File { path, offset, bytes } => {
                let line = Line { path: Some(path), offset: (offset > 0).then_some(offset), ..Line::default() };
                // JSON spends six bytes on most control characters.
                let is_dear = |byte: &u8| *byte < b' ' && !b"\t\n\r".contains(byte);
                match str::from_utf8(&bytes) {
                    Ok(text) if !bytes.iter().any(is_dear) => Line { text: Some(text.into()), ..line },
                    _ => Line { base64: Some(BASE64_STANDARD.encode(&bytes)), ..line },
                }
            }
        };
        Some(self.line(&line))
    }

    pub fn ending(mut self) -> String {
        let sha256 = Some(format!("{:x}", self.0.finalize_reset()));
        self.line(&Line { sha256, ..Line::default() })
    }
}

#[derive(Default)]
pub struct Reader {
    digest: Sha256,
    number: usize,
    has_heading: bool,
    has_ended: bool,
}

impl Reader {
    pub fn has_heading(&self) -> bool {
        self.has_heading
    }

    pub fn line(&mut self, line: &[u8]) -> Result<Option<(&'static Kept, Item)>, Fault> {
        self.number += 1;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        if line.is_empty() {
            return Ok(None);
        }
        if !self.has_heading {
            let heading: Heading = serde_json::from_slice(line).map_err(|_| Fault::Foreign)?;
            let is_known = |(name, version): (&String, &u64)| {
                KEPT.iter().any(|kept| is_exported(kept) && kept.name == name && kept.version >= *version)
            };
            if heading.tabwire_export > VERSION || !heading.versions.iter().all(is_known) {
                return Err(Fault::Newer);
            }
            self.has_heading = true;
            self.digest.update(line);
            return Ok(None);
        }
        let damaged = || Fault::Damaged(self.number);
        let item = match serde_json::from_slice(line).map_err(|_| damaged())? {
            _ if self.has_ended => return Err(Fault::Altered),
            Line { sha256: Some(sha256), .. } => {
                self.has_ended = true;
                let is_whole = sha256 == format!("{:x}", self.digest.finalize_reset());
                return is_whole.then_some(None).ok_or(Fault::Altered);
            }
            Line { key: Some(key), value: Some(value), .. } => Item::Record { key, value },
            Line { path: Some(path), offset, text: Some(text), .. } => {
                Item::File { path, offset: offset.unwrap_or(0), bytes: text.into_bytes() }
            }
            Line { path: Some(path), offset, base64: Some(base64), .. } => Item::File {
                path,
                offset: offset.unwrap_or(0),
                bytes: BASE64_STANDARD.decode(base64).map_err(|_| damaged())?,
            },
            _ => return Err(damaged()),
        };
        let passed = item.passed().ok_or_else(damaged)?;
        self.digest.update(line);
        Ok(Some(passed))
    }

    pub fn end(self) -> Result<(), Fault> {
        self.has_ended.then_some(()).ok_or(if self.has_heading { Fault::Altered } else { Fault::Foreign })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn read(export: &str) -> Result<Vec<Item>, Fault> {
        let mut reader = Reader::default();
        let items: Result<Vec<_>, _> = export.split('\n').map(|line| reader.line(line.as_bytes())).collect();
        let items = items?.into_iter().flatten().map(|(_, item)| item).collect();
        reader.end().map(|()| items)
    }

    fn record(key: &str, value: Value) -> Item {
        Item::Record { key: key.into(), value }
    }

    fn export(lines: impl FnOnce(&mut Writer) -> String) -> String {
        let mut writer = Writer::default();
        writer.heading() + &lines(&mut writer) + &writer.ending()
    }

    #[test]
    fn an_export_comes_back_without_keys_however_it_was_saved() {
        let image = Item::File { path: "hub/threads/1/a".into(), offset: 0, bytes: vec![0xff, 0, 10] };
        let models = record("models", json!({"decider": [{"api_key": "sk-1", "model": "m"}]}));
        let items = [models, image.clone(), record("models.damaged", json!("sk-1")), record("audit", json!(1))];
        let export = export(|writer| items.into_iter().filter_map(|item| writer.item(item)).collect());
        assert!(!export.contains("sk-1"));
        let expected = Ok(vec![record("models", json!({"decider": [{"model": "m"}]})), image]);
        assert_eq!(read(&export), expected);
        assert_eq!(read(&format!("\u{feff}{}", export.replace('\n', "\r\n\r\n"))), expected);
    }

    #[test]
    fn a_long_file_comes_back_in_its_parts_though_one_ends_inside_a_character() {
        let part = |offset, bytes: &[u8]| Item::File { path: "toolbox/a".into(), offset, bytes: bytes.into() };
        let parts = vec![part(0, b"caf\xc3"), part(4, b"\xa9"), part(5, b"text\n")];
        assert_eq!(read(&export(|writer| parts.iter().filter_map(|it| writer.item(it.clone())).collect())), Ok(parts));
    }

    #[test]
    fn what_is_newer_cut_or_edited_is_refused() {
        let export = export(|writer| writer.item(record("scripts", json!("good"))).unwrap());
        assert_eq!(read(&export.replace("good", "evil")), Err(Fault::Altered));
        assert_eq!(read(export.trim_end().rsplit_once('\n').unwrap().0), Err(Fault::Altered));
        assert_eq!(read(&export.replace(r#""scripts":1"#, r#""scripts":2"#)), Err(Fault::Newer));
        assert_eq!(
            [read(r#"{"tabwire_export":2}"#), read("a,b"), read("")].map(Result::unwrap_err),
            [Fault::Newer, Fault::Foreign, Fault::Foreign]
        );
    }

    #[test]
    fn a_made_up_export_brings_no_consent_and_reaches_nothing_else() {
        let made_up = |line: Value| read(&export(|writer| writer.line(&line)));
        let consent = json!({"key": "settings", "value": {"data": {"consent": "given", "grants": [1]}}});
        assert_eq!(made_up(consent), Ok(vec![record("settings", json!({"data": {}}))]));
        assert_eq!(made_up(json!({"key": "site_tools", "value": {}})), Err(Fault::Damaged(2)));
        assert_eq!(made_up(json!({"path": "hub/threads/../agents/a", "text": ""})), Err(Fault::Damaged(2)));
    }
}
