//! Folders of documents that are named by an id, one file each.

use crate::{errors::Result, ground::Ground};
use futures::future::try_join_all;
use tabwire_engine::stored::{self, Document};

const LONGEST_ID: usize = 40;

fn is_id(id: &str) -> bool {
    // Room for a number after a clash, and for a prefix.
    (1..=LONGEST_ID * 2).contains(&id.len())
        && id.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}

/// An id that reads like `name`, and is none of `taken`.
pub fn new_id(name: &str, fallback: &str, taken: &[String]) -> String {
    let lower = name.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut stem = if words.is_empty() { fallback.into() } else { words.join("-") };
    stem.truncate(LONGEST_ID);
    let stem = stem.trim_end_matches('-');
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    [stem.to_owned()].into_iter().chain(numbered).find(|id| !taken.contains(id)).unwrap_or_default()
}

#[derive(Clone, Copy)]
pub struct Shelf<'a> {
    pub ground: &'a dyn Ground,
    pub folder: &'static str,
}

impl Shelf<'_> {
    fn path(self, id: &str) -> String {
        format!("{}/{id}.json", self.folder)
    }

    /// What is not an id names nothing, so no id leads out of the folder.
    pub async fn get<T: Document>(self, id: &str) -> Result<Option<T>> {
        if is_id(id) { Ok(stored::load_file(self.ground.files(), &self.path(id)).await?) } else { Ok(None) }
    }

    pub async fn put<T: Document>(self, id: &str, document: &T) -> Result<()> {
        Ok(stored::save_file(self.ground.files(), &self.path(id), document).await?)
    }

    pub async fn remove(self, id: &str) -> Result<()> {
        if is_id(id) { Ok(self.ground.files().remove(&self.path(id)).await?) } else { Ok(()) }
    }

    pub async fn ids(self) -> Result<Vec<String>> {
        let files = self.ground.files().list(self.folder).await?;
        Ok(files
            .iter()
            .filter_map(|file| file.name.strip_suffix(".json"))
            .filter(|id| is_id(id))
            .map(Into::into)
            .collect())
    }

    pub async fn all<T: Document>(self) -> Result<Vec<(String, T)>> {
        let ids = self.ids().await?;
        let documents = try_join_all(ids.iter().map(|id| self.get(id))).await?;
        Ok(ids.into_iter().zip(documents).filter_map(|(id, document)| Some((id, document?))).collect())
    }
}
