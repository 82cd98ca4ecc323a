//! Export and import. The page reads and stages the data itself, so none of it passes through a message.

mod format;

pub use format::Fault;

use crate::chrome;
use format::{Item, PART_BYTES, Reader, Writer, exported, withhold};
use js_sys::Array;
use serde_json::{Map, Value, json};
use std::collections::HashMap;
use tabwire_protocol::{
    keeping::{staged_files, staged_records},
    panel::SiteRule,
    register::{self, INCOMING, Kept, SETTINGS},
};
use tabwire_web::{WebError, opfs, room};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, File};

const CHUNK_BYTES: u64 = 4 << 20;
const MAX_HEADING_BYTES: usize = 64 << 10;

impl From<WebError> for Fault {
    fn from(error: WebError) -> Self {
        Fault::Browser(error.message)
    }
}

impl From<JsValue> for Fault {
    fn from(thrown: JsValue) -> Self {
        WebError::from(thrown).into()
    }
}

/// Bytes, by what they belong to.
#[derive(Clone, Default)]
pub struct Sizes(Vec<(&'static Kept, u64)>);

impl Sizes {
    fn add(&mut self, kept: &'static Kept, bytes: u64) {
        match self.0.iter_mut().find(|(each, _)| *each == kept) {
            Some((_, sum)) => *sum += bytes,
            None => self.0.push((kept, bytes)),
        }
    }

    pub fn of(&self, kept: &Kept) -> Option<u64> {
        self.0.iter().find(|(each, _)| *each == kept).map(|(_, bytes)| *bytes)
    }
}

/// What this browser holds in `storage.local` and in files.
pub async fn stored() -> Result<Sizes, Fault> {
    let (mut sizes, root) = (Sizes::default(), opfs::root().await?);
    for (key, value) in chrome::records().await? {
        register::of_key(&key).into_iter().for_each(|kept| sizes.add(kept, value.to_string().len() as u64));
    }
    for paths in root.files("").await?.chunks(64) {
        let blobs = futures::future::join_all(paths.iter().map(|path| root.blob(path))).await;
        for (path, blob) in paths.iter().zip(blobs) {
            if let (Some(kept), Ok(Some(blob))) = (register::of_path(path), blob) {
                sizes.add(kept, blob.size() as u64);
            }
        }
    }
    Ok(sizes)
}

/// Each line goes straight into a blob, which Chrome may keep on disk.
pub async fn export() -> Result<Blob, Fault> {
    let (mut writer, parts, root) = (Writer::default(), Array::new(), opfs::root().await?);
    let add = |line: String| Blob::new_with_str_sequence(&Array::of1(&line.into())).map(|part| parts.push(&part));
    add(writer.heading())?;
    for (key, value) in chrome::records().await? {
        writer.item(Item::Record { key, value }).map(add).transpose()?;
    }
    for path in root.files("").await?.into_iter().filter(|path| exported(path, register::of_path).is_some()) {
        let mut offset = 0;
        while let Some(bytes) = root.read(&path, offset..offset + PART_BYTES).await? {
            let is_last = (bytes.len() as u64) < PART_BYTES;
            writer.item(Item::File { path: path.clone(), offset, bytes }).map(add).transpose()?;
            if is_last {
                break;
            }
            offset += PART_BYTES;
        }
    }
    add(writer.ending())?;
    Ok(Blob::new_with_blob_sequence(&parts)?)
}

/// Reads a whole export, a line at a time.
async fn each_item(
    file: &File,
    mut take: impl AsyncFnMut(&'static Kept, Item) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let (blob, mut reader, mut line) = (file.unchecked_ref::<opfs::Blob>(), Reader::default(), Vec::new());
    for start in (0..=blob.size() as u64).step_by(CHUNK_BYTES as usize) {
        let mut chunk = blob.read(start..start + CHUNK_BYTES).await?;
        chunk.extend((chunk.len() < CHUNK_BYTES as usize).then_some(b'\n'));
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            line.extend_from_slice(piece);
            if line.len() > if reader.has_heading() { 3 * PART_BYTES as usize } else { MAX_HEADING_BYTES } {
                return Err(Fault::Foreign);
            }
            if piece.ends_with(b"\n")
                && let Some((kept, item)) = reader.line(&std::mem::take(&mut line))?
            {
                take(kept, item).await?;
            }
        }
    }
    reader.end()
}

/// Checks all of an export, and gives what it holds. It changes nothing.
pub async fn inspect(file: &File) -> Result<Sizes, Fault> {
    let mut sizes = Sizes::default();
    let count = async |kept, item| {
        let bytes = match item {
            Item::Record { value, .. } => value.to_string().len(),
            Item::File { bytes, .. } => bytes.len(),
        };
        sizes.add(kept, bytes as u64);
        Ok(())
    };
    each_item(file, count).await?;
    Ok(sizes)
}

/// Copies the `chosen` things to where the next start takes them from. What is in use stays as it is.
pub async fn stage(file: &File, chosen: &[&Kept]) -> Result<(), Fault> {
    let root = opfs::root().await?;
    root.remove(INCOMING.name).await?;
    let staging = async {
        let mut records = HashMap::new();
        let take = async |kept: &'static Kept, item| {
            match item {
                _ if !chosen.contains(&kept) => {}
                Item::Record { key, value } => drop(records.insert(key, value)),
                Item::File { path, offset, bytes } => {
                    // Appending copies what is there.
                    room::to_write(offset + bytes.len() as u64).await?;
                    root.write(&format!("{}/{path}", staged_files()), &bytes, offset > 0).await?
                }
            }
            Ok(())
        };
        each_item(file, take).await?;
        let changes = json!(changes(chrome::records().await?, records, chosen)?).to_string();
        Ok(root.write(&staged_records(), changes.as_bytes(), false).await?)
    };
    let staged = staging.await;
    if staged.is_err() {
        let _ = root.remove(INCOMING.name).await;
    }
    staged
}

/// The keys to set, with null for those to remove.
fn changes(
    present: Map<String, Value>,
    mut new: HashMap<String, Value>,
    chosen: &[&Kept],
) -> Result<Map<String, Value>, Fault> {
    let mut changes = Map::new();
    if let Some(settings) = new.remove(SETTINGS.name) {
        // Consent and the rest of the settings are this browser's own.
        let rules: Vec<SiteRule> =
            serde_json::from_value(settings["data"]["site_rules"].clone()).map_err(|_| Fault::Altered)?;
        let mut data = present.get(SETTINGS.name).and_then(|own| own["data"].as_object().cloned()).unwrap_or_default();
        data.insert("site_rules".into(), json!(rules));
        changes.insert(SETTINGS.name.into(), json!({"version": SETTINGS.version, "data": data}));
    }
    for (key, mut value) in present {
        let Some(kept) = exported(&key, register::of_key).filter(|it| chosen.contains(it) && **it != SETTINGS) else {
            continue;
        };
        withhold(&mut value, kept.withheld);
        match new.get(&key) {
            // Its keys can stay only because they would go to the very same addresses.
            Some(same) if *same == value => drop(new.remove(&key)),
            Some(_) => {}
            None => drop(changes.insert(key, Value::Null)),
        }
    }
    changes.extend(new);
    Ok(changes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use tabwire_protocol::register::{FLOWS, MODELS};

    #[test]
    fn a_key_stays_only_with_the_same_address_and_consent_always_stays() {
        let present = json!({
            "models": {"url": "a", "api_key": "k"}, "flows a": 1, "scripts": 1,
            "settings": {"version": 1, "data": {"consent": "paused", "site_rules": [{"site": "a", "verdict": "deny"}]}},
        });
        let changed = |new: Value| {
            let new = serde_json::from_value(new).unwrap();
            changes(present.as_object().unwrap().clone(), new, &[&MODELS, &FLOWS, &SETTINGS]).map(Value::Object)
        };
        assert_eq!(changed(json!({"models": {"url": "a"}, "flows b": 2})), Ok(json!({"flows a": null, "flows b": 2})));
        assert_eq!(changed(json!({"models": {"url": "b"}})).unwrap()["models"], json!({"url": "b"}));
        let settings = changed(json!({"settings": {"data": {"site_rules": [], "consent": "given"}}})).unwrap();
        assert_eq!(settings["settings"]["data"], json!({"consent": "paused", "site_rules": []}));
        assert_eq!(changed(json!({"settings": {"data": {"site_rules": 1}}})), Err(Fault::Altered));
    }
}
