//! What the settings page shows about sites' own tools.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteToolsState {
    /// Each origin whose tools agents may use, with the names of those that the person has approved.
    pub origins: Vec<(String, Vec<String>)>,
    /// Newest first.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub at_ms: u64,
    pub origin: String,
    pub what: String,
    pub is_fault: bool,
}
