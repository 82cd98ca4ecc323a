//! The language models that the user has set up.

use serde::{Deserialize, Serialize};

/// One of the user's providers, by its id, and perhaps a model other than its usual one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelChoice {
    pub provider: String,
    pub model: Option<String>,
}
