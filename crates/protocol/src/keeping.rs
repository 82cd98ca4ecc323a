//! What the pages ask about the log and about the stored data as a whole.

use crate::{log::Entry, register::INCOMING};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetLog {}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ClearLog {}

/// Restarts the extension, which makes this change before it reads anything else. If that is cut off, the next start
/// goes on with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overhaul {
    /// Deletes everything.
    Reset,
    /// Deletes the files of the things with these names in the register, and then does [`Overhaul::MoveIn`].
    Import(Vec<String>),
    /// Puts the staged files and records in their places.
    MoveIn,
}

crate::page_requests!(GetLog => Vec<Entry>, ClearLog => (), Overhaul => ());

/// Files wait below this folder, each at the path that it will have.
pub fn staged_files() -> String {
    format!("{}/files", INCOMING.name)
}

/// A JSON object of the keys of `storage.local` to set. A null removes its key.
pub fn staged_records() -> String {
    format!("{}/records.json", INCOMING.name)
}
