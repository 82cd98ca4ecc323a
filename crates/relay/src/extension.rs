//! The extension's files, as `build.rs` embedded them, and its identity.

use crate::{
    error::{AtPath, Error, Result},
    home,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};
use tabwire_protocol::HOST_NAME;

pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension.rs"));

pub fn manifest() -> Value {
    serde_json::from_str(include_str!("../../../extension/manifest.json")).expect("the manifest is JSON")
}

/// A manifest that makes the hub the new-tab page. Chrome has no way to switch that while an extension runs.
pub fn with_new_tab(manifest: &[u8]) -> Vec<u8> {
    let mut manifest: serde_json::Map<_, _> = serde_json::from_slice(manifest).unwrap_or_default();
    manifest.insert("chrome_url_overrides".into(), json!({"newtab": "hub.html"}));
    format!("{:#}\n", Value::from(manifest)).into_bytes()
}

/// The id of the unpacked extension, which the manifest's key fixes.
pub fn id() -> String {
    let key = manifest()["key"].as_str().and_then(|key| BASE64_STANDARD.decode(key).ok());
    let digest = Sha256::digest(key.expect("the manifest has a key"));
    digest[..16].iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| char::from(b'a' + digit)).collect()
}

pub fn origin(id: &str) -> String {
    format!("chrome-extension://{id}/")
}

/// What tells a browser to start `program` for these extensions.
pub fn host_manifest(program: &Path, ids: &[String]) -> String {
    let origins: Vec<_> = ids.iter().map(|id| origin(id)).collect();
    let manifest = json!({
        "name": HOST_NAME,
        "description": "Connects the tabwire extension to your agents",
        "path": program.to_string_lossy(),
        "type": "stdio",
        "allowed_origins": origins,
    });
    format!("{manifest:#}\n")
}

/// Writes `build`, or else the embedded files, into a new folder.
pub fn write(build: Option<&Path>, folder: &Path) -> Result<()> {
    let write_one = |name: &str, content: &[u8]| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, content)).at(&path)
    };
    match build {
        Some(build) => read_build(build)?.iter().try_for_each(|(name, content)| write_one(name, content)),
        None => FILES.iter().try_for_each(|(name, content)| write_one(name, content).map(|()| release_pages(content))),
    }
}

/// Whether a folder holds a build of this extension.
pub fn is_build(folder: &Path) -> bool {
    let manifest = serde_json::from_slice::<Value>(&fs::read(folder.join("manifest.json")).unwrap_or_default());
    manifest.is_ok_and(|manifest| manifest["name"] == "tabwire")
}

/// The files of another build, by path with slashes.
pub fn read_build(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    if !is_build(folder) {
        return Err(Error::NotAnExtension(folder.to_owned()));
    }
    walk(folder).into_iter().map(|(name, path)| Ok((name, fs::read(&path).at(path)?))).collect()
}

/// Every file below a folder, with its name from there. Links to folders are not followed.
pub fn walk(folder: &Path) -> Vec<(String, PathBuf)> {
    let mut files = Vec::new();
    for path in home::entries(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if path.is_dir() && !path.is_symlink() {
            files.extend(walk(&path).into_iter().map(|(below, path)| (format!("{name}/{below}"), path)));
        } else {
            files.push((name, path));
        }
    }
    files
}

/// Megabytes of wasm would otherwise stay resident for as long as an MCP server runs.
fn release_pages(content: &'static [u8]) {
    /// A multiple of every page size in use.
    const PAGE: usize = 64 << 10;
    let whole_pages = content.get(content.as_ptr().align_offset(PAGE)..).unwrap_or_default();
    let length = whole_pages.len() / PAGE * PAGE;
    if length > 0 {
        // SAFETY: these pages are read-only and backed by the executable, so a later read brings the same bytes back.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(whole_pages.as_ptr().cast_mut().cast(), length, libc::MADV_DONTNEED)
        };
    }
}
