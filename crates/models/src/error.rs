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
    /// The conversation must be shortened.
    #[error("the conversation is too long for the model: {host} said {said:?}")]
    TooLong { host: String, said: String },
    #[error("{host} went silent for {seconds} s before its answer was whole")]
    Stalled { host: String, seconds: u32 },
    #[error("the answer from {host} was cut off before its end")]
    Cut { host: String },
    #[error("{host} broke off its answer: {said:?}")]
    BrokeOff { host: String, said: String },
    #[error("{host} sent more than {mib} MiB")]
    TooBig { host: String, mib: usize },
    #[error("its answer could not be read: {0}")]
    Malformed(&'static str),
    #[error("it chose {0} that was not offered")]
    NotOffered(&'static str),
    #[error("{0}")]
    ClaudeCode(String),
}

impl ModelError {
    /// Whether the model may have worked on the request, so that it has a cost which nobody reported.
    pub fn may_be_billed(&self) -> bool {
        !matches!(self, Self::Settings(_) | Self::Unreachable { .. } | Self::Refused { .. } | Self::TooLong { .. })
    }
}

fn advice(status: u16) -> &'static str {
    match status {
        300..=399 => " (a redirect is not followed: give the final address as base_url)",
        401 => " (check the API key)",
        402 => " (check the account's credit)",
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
