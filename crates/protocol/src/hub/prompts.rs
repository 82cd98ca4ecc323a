//! System prompts: the built-in base, the owner's changes to it, and the exact text that results.

use serde::{Deserialize, Serialize};

pub const MAX_PROMPT_BYTES: usize = 32 << 10;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PromptScope {
    /// The hub agent, and each named agent that has no change of its own.
    #[default]
    Hub,
    /// Each site agent that has no change of its own.
    Sites,
    Agent(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PromptMode {
    #[default]
    Append,
    Prepend,
    /// Stands in for the base. The policy stays.
    Replace,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PromptEdit {
    pub mode: PromptMode,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Owner,
    Base,
    Role,
    Skill,
    /// The common tools, described so that the model need not search for them.
    Tools,
    Policy,
}

/// A system prompt exactly as the model gets it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub layers: Vec<(Layer, String)>,
    /// Of [`Prompt::text`], in hex.
    pub sha256: String,
}

impl Prompt {
    pub fn text(&self) -> String {
        self.layers.iter().map(|(_, text)| &**text).collect::<Vec<_>>().join("\n\n")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PromptSettings {
    /// This scope's own change.
    pub edit: Option<PromptEdit>,
    pub base: String,
    pub base_version: u32,
    /// The base as it was when `edit` was saved, if it has changed since. Show the difference from `base`, and offer
    /// keep ([`SetPrompt`] with the same edit), edit, and reset ([`SetPrompt`] with none).
    pub earlier_base: Option<String>,
    pub preview: Prompt,
}

super::requests! {
    GetPrompt {
        scope: PromptScope,
    } -> PromptSettings;

    /// What the prompt would be with this change. Nothing is stored.
    PreviewPrompt {
        scope: PromptScope,
        edit: Option<PromptEdit>,
    } -> Prompt;

    SetPrompt {
        scope: PromptScope,
        /// Absent to reset it.
        edit: Option<PromptEdit>,
    } -> PromptSettings;
}
