//! What a call gives back, and the trait through which one tool calls another.

use crate::Tool;
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub type Outcome = Result<Reply, ToolError>;

/// A tool's answer: `text` for a model, `data` for a program.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// The job needs the caller or the person to go on. The CLI exits with 2.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub handed_back: bool,
}

impl Reply {
    pub fn new(text: impl Into<String>, data: Value) -> Self {
        Self { text: text.into(), data, ..Self::default() }
    }

    /// The structured result as programs see it. An image travels once, beside `data`, and is merged in here.
    pub fn into_json(self) -> Value {
        let mut data = self.data;
        if let Some(image) = self.image {
            data["mime"] = image.mime.into();
            data["data_base64"] = image.data_base64.into();
        }
        data
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub mime: String,
    pub data_base64: String,
}

/// The kind of a failure, for programs. Models read the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    UnknownTool,
    BadArguments,
    /// The gate said no.
    Denied,
    /// The gate asked the user, who has not answered yet.
    Pending,
    NoBrowser,
    NoTab,
    /// The target fits no element, or several.
    NoTarget,
    StaleRef,
    Covered,
    /// Disabled, read-only, hidden or of the wrong kind. Nothing was done.
    Unusable,
    DialogOpen,
    /// The action was sent, but the page does not show the result that was asked for.
    DidNotTake,
    /// The action may have landed, so it must not be sent again blindly.
    OutcomeUnknown,
    LoadFailed,
    ScriptFailed,
    Timeout,
    Cancelled,
    #[serde(other)]
    Internal,
}

/// A failure. The message names the cause and then the next move.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub code: ErrorCode,
    pub message: String,
    /// What was achieved all the same, such as the steps of a pipeline that ran.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

impl ToolError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: Value::Null }
    }

    pub fn bad_arguments(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::BadArguments, message)
    }

    pub fn with_data(self, data: Value) -> Self {
        Self { data, ..self }
    }
}

/// Calls tools on behalf of one agent, through the same gate as any other call.
#[async_trait(?Send)]
pub trait Caller {
    async fn call(&self, tool: &str, args: Value) -> Outcome;

    /// Tells whoever is waiting how far the work has got.
    fn progress(&self, text: &str);

    /// Milliseconds since the Unix epoch.
    fn now_ms(&self) -> f64;
}

impl dyn Caller + '_ {
    pub async fn run<T: Tool>(&self, args: T) -> Outcome {
        let args = serde_json::to_value(args).map_err(|error| ToolError::bad_arguments(error.to_string()))?;
        self.call(T::SPEC.name, args).await
    }
}
