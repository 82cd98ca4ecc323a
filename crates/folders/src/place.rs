//! From a path to its folder's handle. Every use of a file begins here.

use crate::error::{FolderError, Result};
use tabwire_web::{
    WebError,
    granted::{self, Granted},
    opfs::{Blob, Entry},
};

const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone)]
pub struct Place {
    pub granted: Granted,
    /// Empty for the granted folder itself.
    pub within: String,
}

/// The folder's name, and the path within it.
fn split(path: &str) -> Result<(&str, String)> {
    let names: Vec<_> = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
    match &names[..] {
        [folder, rest @ ..] if path.len() <= MAX_PATH_BYTES && !names.contains(&"..") => Ok((folder, rest.join("/"))),
        _ => Err(FolderError::Outside(path.into())),
    }
}

impl Place {
    pub async fn of(path: &str, to_write: bool) -> Result<Place> {
        let ((name, within), all) = (split(path)?, granted::all().await?);
        let Some(granted) = all.iter().find(|granted| granted.name == name).cloned() else {
            let names: Vec<_> = all.iter().map(|granted| &*granted.name).collect();
            let unknown = FolderError::NotGranted(path.into(), names.join(", "));
            return Err(if all.is_empty() { FolderError::NoneGranted } else { unknown });
        };
        if to_write && !granted.is_writable {
            return Err(FolderError::ReadOnly(granted.name));
        }
        if !granted.is_open(to_write).await {
            return Err(FolderError::Lapsed(granted.name));
        }
        Ok(Place { granted, within })
    }

    /// Each granted folder that can be read now, and the names of those that cannot.
    pub async fn roots() -> Result<(Vec<Place>, Vec<String>)> {
        let (mut open, mut lapsed) = (Vec::new(), Vec::new());
        for granted in granted::all().await? {
            if granted.is_open(false).await {
                open.push(Place { granted, within: String::new() });
            } else {
                lapsed.push(granted.name);
            }
        }
        Ok((open, lapsed))
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.granted.name, self.within).trim_end_matches('/').to_owned()
    }

    pub fn child(&self, name: &str) -> Place {
        let within = format!("{}/{name}", self.within).trim_start_matches('/').to_owned();
        Place { granted: self.granted.clone(), within }
    }

    pub fn fault(&self, error: WebError) -> FolderError {
        match &*error.name {
            "NotFoundError" => FolderError::Missing(self.path()),
            "TypeMismatchError" => FolderError::WrongKind(self.path()),
            "NotAllowedError" => FolderError::Lapsed(self.granted.name.clone()),
            _ => FolderError::Refused(self.path(), error.message),
        }
    }

    pub async fn entries(&self) -> Result<Vec<Entry>> {
        let listing = async { self.granted.folder.folder(&self.within, false).await?.list("").await };
        listing.await.map_err(|error| self.fault(error))
    }

    pub async fn blob(&self) -> Result<Option<Blob>> {
        if self.within.is_empty() {
            return Err(FolderError::WrongKind(self.path()));
        }
        self.granted.folder.blob(&self.within).await.map_err(|error| self.fault(error))
    }

    /// The file's first bytes, and its size.
    pub async fn head(&self, max_bytes: u64) -> Result<Option<(Vec<u8>, u64)>> {
        let Some(blob) = self.blob().await? else { return Ok(None) };
        let bytes = blob.read(0..max_bytes).await.map_err(|error| self.fault(error))?;
        Ok(Some((bytes, blob.size() as u64)))
    }

    pub async fn existing_head(&self, max_bytes: u64) -> Result<(Vec<u8>, u64)> {
        self.head(max_bytes).await?.ok_or_else(|| FolderError::Missing(self.path()))
    }

    pub async fn whole(&self, max_bytes: u64) -> Result<Option<Vec<u8>>> {
        let Some(blob) = self.blob().await? else { return Ok(None) };
        if blob.size() as u64 > max_bytes {
            return Err(FolderError::TooLarge(self.path(), max_bytes));
        }
        blob.read(0..max_bytes).await.map(Some).map_err(|error| self.fault(error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_path_may_be_spelt_loosely_but_never_goes_up() {
        for path in ["notes/a/b.md", "./notes//a/./b.md", "notes\\a\\b.md", "/notes/a/b.md/"] {
            assert_eq!(split(path), Ok(("notes", "a/b.md".into())));
        }
        for path in ["", "/", "notes/../b", "notes\\..\\b", "../notes"] {
            assert_eq!(split(path), Err(FolderError::Outside(path.into())));
        }
    }
}
