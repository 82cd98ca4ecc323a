//! Why a model gave no usable answer.

use tabwire_protocol::ToolError;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ModelError {
    /// The settings cannot work. The text says how to mend them.
    #[error("{0}")]
    Settings(String),
    #[error("{host} could not be reached")]
    Unreachable { host: String },
    #[error("{host} gave no answer within {seconds} s")]
    TooSlow { host: String, seconds: u32 },
    #[error("{host} answered {status} {said:?}{}", advice(*.status))]
    Refused { host: String, status: u16, said: String },
    #[error("its answer could not be read: {0}")]
    Malformed(&'static str),
    #[error("it chose {0} that was not offered")]
    NotOffered(&'static str),
    #[error("{0}")]
    ClaudeCode(String),
}

fn advice(status: u16) -> &'static str {
    match status {
        401 => " (check the API key)",
        403 => " (check the API key; for Ollama, add chrome-extension://* to OLLAMA_ORIGINS)",
        404 => " (check base_url and the model's name)",
        429 => " (rate limited: try again later)",
        _ => "",
    }
}

impl From<ModelError> for ToolError {
    fn from(error: ModelError) -> Self {
        ToolError::bad_arguments(error.to_string())
    }
}
