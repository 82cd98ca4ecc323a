//! The extension's files, as `build.rs` embedded them, and its identity.

use crate::{
    error::{AtPath, Result},
    home,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::{fs, path::Path};
use tabwire_protocol::HOST_NAME;

pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension.rs"));

pub fn manifest() -> Value {
    serde_json::from_str(include_str!("../../../extension/manifest.json")).expect("the manifest is JSON")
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

pub fn write_embedded(folder: &Path) -> Result<()> {
    for (name, content) in FILES {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).at(&path)?;
        fs::write(&path, content).at(&path)?;
        release_pages(content);
    }
    Ok(())
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).at(to)?;
    for source in home::entries(from) {
        let target = to.join(source.file_name().unwrap_or_default());
        if source.is_dir() {
            copy_folder(&source, &target)?;
        } else {
            fs::write(&target, fs::read(&source).at(&source)?).at(&target)?;
        }
    }
    Ok(())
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
