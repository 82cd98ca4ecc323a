//! The messages between the worker and the extension's own pages, over a `chrome.runtime` port named [`PORT`].
//! Each is JSON text. The worker sends a [`PanelState`] on connection and after every change.

use crate::link::Consent;
use serde::{Deserialize, Serialize};

pub const PORT: &str = "panel";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PanelCommand {
    SetConsent(Consent),
    Rename(String),
    /// Tries the relay again at once.
    Reconnect,
    ShowTab(i32),
    /// The person has done what this agent asked.
    Done(String),
    /// Cancels the agent's calls and tidies its tabs.
    StopAgent(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PanelState {
    pub consent: Consent,
    pub profile_name: String,
    pub link: LinkStatus,
    pub agents: Vec<AgentStatus>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkStatus {
    #[default]
    Connecting,
    Connected {
        relay_version: String,
    },
    /// `why` is Chrome's own reason, or a version mismatch.
    Down {
        why: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AgentStatus {
    pub name: String,
    /// The tool that is running now.
    pub doing: Option<String>,
    /// What the agent has asked the person to do, through `ask_user`.
    pub asking: Option<String>,
    pub tabs: Vec<TabStatus>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TabStatus {
    pub id: i32,
    pub title: String,
    pub url: String,
}
