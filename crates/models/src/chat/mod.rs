//! Streamed chat with tools, in one shape for every provider.

mod anthropic;
mod approach;
mod demo;
mod gemini;
mod openai;
mod responses;
mod streaming;
mod turns;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use tabwire_protocol::{Image, usage::Usage};

#[derive(Clone, Copy)]
pub struct Chat<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolDefinition],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User { text: String, images: Vec<Image> },
    Assistant(Said),
    Tool { call_id: String, text: String, images: Vec<Image>, failed: bool },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }
}

/// One whole answer of a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub opaque: Option<Opaque>,
}

/// Signatures and reasoning that a provider wants back. They go only to the model that wrote them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opaque {
    author: String,
    parts: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
}

impl ToolCall {
    /// The arguments as an object. The error is worded for the model.
    pub fn parse(&self) -> Result<Value, String> {
        match serde_json::from_str(Some(self.arguments.trim()).filter(|it| !it.is_empty()).unwrap_or("null")) {
            Ok(Value::Null) => Ok(json!({})),
            Ok(object @ Value::Object(_)) => Ok(object),
            Ok(_) => Err("The arguments must be a JSON object. Nothing was run: call the tool again.".into()),
            Err(why) => Err(format!("The arguments are not JSON ({why}). Nothing was run: call the tool again.")),
        }
    }

    /// For the history, in which servers refuse arguments that do not parse.
    fn object(&self) -> Value {
        self.parse().unwrap_or_else(|_| json!({}))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Done,
    /// It waits for the results of its calls.
    Calls,
    /// It reached its limit of output, so the text is not whole. Its calls are dropped.
    Length,
    /// It, or its provider's filter, declined. Its calls are dropped.
    Refused,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub said: Said,
    pub stop: Stop,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    Text(&'a str),
    /// All that came before is void. If `billed`, the failed attempt may have a cost that nobody reported.
    Retrying {
        why: &'a crate::ModelError,
        in_ms: u32,
        billed: bool,
    },
}

pub type OnProgress<'a> = &'a mut dyn FnMut(Progress);

/// The tokens of an answer that came whole. System One counts them as Anthropic does.
pub(crate) fn usage_in(reply: &Value) -> Usage {
    let mut usage = reply.get("usageMetadata").map_or_else(|| openai::usage(&reply["usage"]), gemini::usage);
    if usage.input_tokens.is_none() {
        anthropic::read_usage(&mut usage, &reply["usage"]);
    }
    usage
}

#[cfg(test)]
mod tests;
