//! One line of the audit trail. The extension makes it, so nothing that it must not hold ever reaches the relay.

use crate::ErrorCode;
use serde::{Deserialize, Serialize};

/// The format of a line.
pub const AUDIT_VERSION: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AuditEntry {
    pub v: u32,
    /// When the call began, in milliseconds since the Unix epoch.
    pub at_ms: u64,
    pub took_ms: u32,
    /// The browser profile's name.
    pub profile: String,
    /// An agent, or [`USER`].
    pub agent: String,
    pub tool: String,
    /// The page that the call was about, without its query, fragment or password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The arguments in brief. Typed text is a count.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub action: String,
    /// Absent when the call succeeded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorCode>,
    /// The rule or approval that decided the call, if any but plain consent did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

/// Stands for the agent in what the person did in the extension's own pages.
pub const USER: &str = "(you)";
/// Begins the name of each caller that lives in the browser, and of no client.
pub const INSIDE: char = '@';

impl AuditEntry {
    /// `ok`, or the error's code.
    pub fn outcome(&self) -> String {
        let code = self.error.and_then(|code| serde_json::to_value(code).ok());
        code.as_ref().and_then(|code| code.as_str()).unwrap_or("ok").to_owned()
    }
}
