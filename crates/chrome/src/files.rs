//! The engine's files, in OPFS.

use crate::{
    runtime::{failed, registered},
    turns::Turns,
};
use async_trait::async_trait;
use std::ops::Range;
use tabwire_engine::platform::{BrowserResult, FileEntry, Files};
use tabwire_protocol::register::of_path;
use tabwire_web::{
    WebError,
    opfs::{self, Folder},
    room,
};

#[derive(Default)]
pub struct PrivateFiles {
    /// A read that overlaps a write fails, and two appends lose one.
    turns: Turns,
}

impl PrivateFiles {
    async fn in_turn<T>(&self, path: &str, work: impl AsyncFnOnce(Folder) -> Result<T, WebError>) -> BrowserResult<T> {
        self.turns.take(path, async { work(opfs::root().await?).await }).await.map_err(failed)
    }

    async fn put(&self, path: &str, bytes: &[u8], append: bool) -> BrowserResult<()> {
        registered(path, of_path)?;
        let writing = async |root: Folder| {
            room::to_write(bytes.len() as u64).await?;
            root.write(path, bytes, append).await
        };
        self.in_turn(path, writing).await
    }
}

#[async_trait(?Send)]
impl Files for PrivateFiles {
    async fn read_part(&self, path: &str, range: Range<u64>) -> BrowserResult<Option<Vec<u8>>> {
        self.in_turn(path, async |root| root.read(path, range).await).await
    }

    async fn size(&self, path: &str) -> BrowserResult<Option<u64>> {
        Ok(self.in_turn(path, async |root| root.blob(path).await).await?.map(|blob| blob.size() as u64))
    }

    async fn write(&self, path: &str, bytes: &[u8]) -> BrowserResult<()> {
        self.put(path, bytes, false).await
    }

    async fn append(&self, path: &str, bytes: &[u8]) -> BrowserResult<()> {
        self.put(path, bytes, true).await
    }

    async fn list(&self, folder: &str) -> BrowserResult<Vec<FileEntry>> {
        let entries = self.in_turn(folder, async |root| root.list(folder).await).await?;
        Ok(entries.into_iter().map(|entry| FileEntry { name: entry.name, is_folder: entry.is_folder }).collect())
    }

    async fn remove(&self, path: &str) -> BrowserResult<()> {
        self.in_turn(path, async |root| root.remove(path).await).await
    }
}
