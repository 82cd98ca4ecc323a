//! The extension's private files.

use super::BrowserResult;
use async_trait::async_trait;
use std::ops::Range;

#[derive(Debug, Clone, PartialEq)]
pub struct FileEntry {
    pub name: String,
    pub is_folder: bool,
}

/// Paths are names joined by `/`, and folders are made as needed. Calls on one path take turns, in order.
#[async_trait(?Send)]
pub trait Files {
    /// As much of `range` as the file has.
    async fn read_part(&self, path: &str, range: Range<u64>) -> BrowserResult<Option<Vec<u8>>>;
    async fn size(&self, path: &str) -> BrowserResult<Option<u64>>;
    /// All of it or nothing, though a file that is new may be left empty.
    async fn write(&self, path: &str, bytes: &[u8]) -> BrowserResult<()>;
    /// All of it or nothing. Chrome copies the file to do so, so keep such files small.
    async fn append(&self, path: &str, bytes: &[u8]) -> BrowserResult<()>;
    /// In order of name. A missing folder is empty.
    async fn list(&self, folder: &str) -> BrowserResult<Vec<FileEntry>>;
    /// A folder goes with all that it holds. What is missing is no error.
    async fn remove(&self, path: &str) -> BrowserResult<()>;

    async fn read(&self, path: &str) -> BrowserResult<Option<Vec<u8>>> {
        self.read_part(path, 0..u64::MAX).await
    }
}
