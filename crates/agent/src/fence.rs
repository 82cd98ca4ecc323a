//! Marks text that the model must read as data.

use serde::{Deserialize, Serialize};

const WORD: &str = "untrusted-";

/// A pair of tags with a random boundary. It is the same throughout a thread, so that providers can cache the thread.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fence(String);

impl Fence {
    pub fn new(random: &str) -> Self {
        Self(random.chars().filter(char::is_ascii_alphanumeric).take(16).collect())
    }

    fn tags(&self) -> (String, String) {
        (format!("<{WORD}{}>", self.0), format!("</{WORD}{}>", self.0))
    }

    /// A misled model could tell a page the boundary, so nothing within may look like a tag of any fence.
    pub fn around(&self, text: &str) -> String {
        let mut inner = text.to_owned();
        for (at, _) in text.to_ascii_lowercase().match_indices(WORD) {
            if text[..at].trim_end_matches([' ', '/']).ends_with('<') {
                inner.replace_range(at + WORD.len() - 1..at + WORD.len(), "_");
            }
        }
        let (open, close) = self.tags();
        format!("{open}\n{inner}\n{close}")
    }

    /// Keeps the first `bytes` of a text that may hold fences, and closes one that the cut leaves open.
    pub fn cut(&self, text: &str, bytes: usize) -> String {
        if text.len() <= bytes {
            return text.into();
        }
        let (kept, (open, close)) = (&text[..text.floor_char_boundary(bytes)], self.tags());
        let closing = if kept.rfind(&open) > kept.rfind(&close) { format!("\n{close}") } else { String::new() };
        format!(
            "{kept}{closing}\n({} more bytes were cut to fit the model. Say so if it matters.)",
            text.len() - kept.len()
        )
    }
}
