//! The messages between the worker and the extension's own pages, over a `chrome.runtime` port named [`PORT`].
//! Each is JSON text. The worker sends a [`PanelState`] on connection and after every change.

use crate::{audit::AuditEntry, link::Consent};
use serde::{Deserialize, Serialize};

pub const PORT: &str = "panel";
/// The site of the rule that holds where no other does.
pub const OTHER_SITES: &str = "*";
/// The name of the detail of a question that holds a unified diff.
pub const DIFF_DETAIL: &str = "diff";
/// What Chrome must grant before "Allow user scripts" counts.
pub const SCRIPTS_PERMISSION: &str = "userScripts";
/// What Chrome must grant before it tells the profile's address.
pub const EMAIL_PERMISSIONS: [&str; 2] = ["identity", "identity.email"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PanelCommand {
    SetConsent(Consent),
    Rename(String),
    /// Tries the relay again at once.
    Reconnect,
    /// Links over a WebSocket, with the code that `tabwire pair` printed.
    Pair(String),
    Unpair,
    ShowTab(i32),
    /// The person has done what this agent asked.
    Done(String),
    /// Cancels the agent's calls and tidies its tabs.
    StopAgent(String),
    /// Brings forward the tab in which this agent needs the person.
    ShowAsked(String),
    Answer {
        id: u64,
        answer: Answer,
    },
    /// A yes to a question that has a [`Deed`], with what came of it.
    Did {
        id: u64,
        outcome: Result<(), String>,
    },
    /// `site` is as the person typed it, or [`OTHER_SITES`].
    SetSiteRule {
        site: String,
        verdict: Verdict,
    },
    RemoveSiteRule(String),
    WithdrawGrant(Grant),
    /// Gives an optional Chrome permission back.
    WithdrawPermission(String),
    ShareEmail(bool),
    /// The number comes back with the answer.
    Script(u32, crate::scripts::ScriptCommand),
    /// Takes an origin.
    WithdrawSiteTools(String),
    ClearDecider,
    /// Looks again at what only Chrome's own pages can change.
    Refresh,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PanelState {
    pub consent: Consent,
    pub profile_name: String,
    pub link: LinkStatus,
    pub paired_port: Option<u16>,
    pub agents: Vec<AgentStatus>,
    /// What waits for the person's answer, oldest first.
    pub approvals: Vec<ApprovalStatus>,
    pub site_rules: Vec<SiteRule>,
    pub grants: Vec<Grant>,
    /// The optional Chrome permissions that are granted.
    pub permissions: Vec<String>,
    pub share_email: bool,
    pub email: Option<String>,
    pub user_scripts: bool,
    pub scripts: crate::scripts::ScriptsState,
    pub site_tools: crate::site_tools::SiteToolsState,
    /// The model that `do` may ask, in words and without its key.
    pub decider: Option<String>,
    /// Newest first.
    pub activity: Vec<AuditEntry>,
    /// Why the last command was not carried out. It is sent once.
    pub refusal: Option<String>,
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    Allow,
    Ask,
    Deny,
}

impl Verdict {
    pub const ALL: [Verdict; 3] = [Verdict::Allow, Verdict::Ask, Verdict::Deny];

    pub fn as_str(self) -> &'static str {
        match self {
            Verdict::Allow => "allow",
            Verdict::Ask => "ask",
            Verdict::Deny => "deny",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SiteRule {
    /// A host with its subdomains, perhaps with a port; or [`OTHER_SITES`].
    pub site: String,
    pub verdict: Verdict,
}

/// An approval that the person chose to have remembered.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Grant {
    pub agent: String,
    /// Absent when the grant opens a site whose rule is `ask`.
    pub tool: Option<String>,
    /// An origin. Absent when the tool works on the browser as a whole.
    pub site: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Once,
    /// Also for later calls with the same agent, tool and site.
    Always,
    Deny,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ApprovalStatus {
    pub id: u64,
    /// Who asks, for which tool and where.
    pub scope: Grant,
    /// Completes "The agent wants to".
    pub wants: String,
    /// Why the person is asked.
    pub why: String,
    /// The call's arguments, by name.
    pub details: Vec<(String, String)>,
    /// Chrome permissions that the page must request on the person's click.
    pub permissions: Vec<String>,
    pub deed: Option<Deed>,
    pub rememberable: bool,
    pub expires_ms: f64,
}

/// What Chrome does only during a click, so that the page which takes the person's yes must do it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    OpenDownload(u32),
    /// Takes an extension's id.
    Uninstall(String),
}
