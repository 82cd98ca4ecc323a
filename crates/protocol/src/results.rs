//! The structured results that other tools build on.

use serde::{Deserialize, Serialize};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The result of `snapshot`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SnapshotResult {
    pub tab_id: i32,
    pub title: String,
    pub url: String,
    pub frames: Vec<FrameResult>,
    pub elements: Vec<Element>,
    #[serde(skip_serializing_if = "is_default")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub text_excerpt: Option<String>,
    /// The name of a CAPTCHA or security check that the page shows.
    #[serde(skip_serializing_if = "is_default")]
    pub captcha: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameResult {
    /// The number in a ref such as `f2:e12`. The top frame is 0.
    pub frame: u32,
    pub url: String,
}

/// A control. A password's value is never in it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Element {
    pub r#ref: String,
    pub role: String,
    pub name: String,
    /// What a nameless control seems to be.
    #[serde(skip_serializing_if = "is_default")]
    pub hint: Option<String>,
    /// The row or group that it is in, where its name is not enough.
    #[serde(skip_serializing_if = "is_default")]
    pub context: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<String>,
    /// The words that its line shows, such as `required`, `checked`, `unchecked`, `disabled`, `readonly`, `invalid`,
    /// `expanded`, `selected`, `password` and, for a password, `filled`.
    #[serde(skip_serializing_if = "is_default")]
    pub states: Vec<String>,
    /// The same number for all the controls of one form.
    #[serde(skip_serializing_if = "is_default")]
    pub form: Option<u64>,
    /// It is a submit button of its form.
    #[serde(skip_serializing_if = "is_default")]
    pub submits: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub in_view: bool,
    /// The name of the open dialog that it is in, which may be empty.
    #[serde(skip_serializing_if = "is_default")]
    pub dialog: Option<String>,
}

/// What the result of every action holds, besides the tool's own keys.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effects {
    pub tab_id: i32,
    pub url: String,
    /// The lines of the reply that say what changed. Empty if nothing did.
    pub changes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub navigated: bool,
    /// The text of a native dialog that is now open.
    #[serde(skip_serializing_if = "is_default")]
    pub dialog: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub new_tabs: Vec<i32>,
    /// The paths of finished downloads.
    #[serde(skip_serializing_if = "is_default")]
    pub downloads: Vec<String>,
}

/// The result of `fill`. With anything unfilled the call fails, and this is the error's `data`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FillResult {
    pub filled: Vec<Filled>,
    pub unfilled: Vec<Unfilled>,
    pub submitted: bool,
    #[serde(flatten)]
    pub effects: Effects,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Filled {
    pub key: String,
    pub r#ref: String,
    pub role: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unfilled {
    pub key: String,
    /// `no_target` when no field on the page fits the key.
    pub code: crate::ErrorCode,
    pub why: String,
}
