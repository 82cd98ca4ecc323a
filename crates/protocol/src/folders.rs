//! What the pages ask about the files in granted folders. A path is the folder's name, then the path within it.

use serde::{Deserialize, Serialize};

/// No more of a file is read as text.
pub const MAX_TEXT_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SearchFiles {
    /// Words of the path, in any order.
    pub query: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FoundFiles {
    /// Paths, best first.
    pub files: Vec<String>,
    /// How many folders are granted.
    pub folders: usize,
    /// Those that were not searched, since Chrome's permission for them has lapsed.
    pub lapsed: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AttachFile {
    pub path: String,
}

crate::page_requests!(SearchFiles => FoundFiles, AttachFile => crate::hub::Attachment);
