//! The hub's agents, their memory, and the sites that offer to be one.

use crate::providers::ModelChoice;
use serde::{Deserialize, Serialize};

/// The id of the built-in agent, which manages the others and cannot be deleted.
pub const HUB_AGENT: &str = "hub";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HubAgent {
    /// Lower-case letters, digits and hyphens. It is made from the first name, and never changes.
    pub id: String,
    pub name: String,
    /// An emoji or initials, as text. Empty for the name's first letter.
    pub avatar: String,
    /// What it is for, as its system prompt says it.
    pub role: String,
    /// Absent for the default provider.
    pub model: Option<ModelChoice>,
    /// The ids of the skills that it always has.
    pub skills: Vec<String>,
    /// For a site agent: the one origin that it works on.
    pub site: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub key: String,
    pub value: String,
    pub updated_ms: u64,
}

/// An open tab whose page offers WebMCP tools.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SiteOffer {
    pub tab_id: i32,
    pub origin: String,
    /// The page's own, so untrusted.
    pub title: String,
    pub tools: u32,
    /// The id of the origin's site agent, once there is one.
    pub agent: Option<String>,
}

super::requests! {
    /// The hub agent first, then the others by name.
    GetAgents {} -> Vec<HubAgent>;

    /// Creates one if `id` is empty. `site` cannot be set or changed here.
    SaveAgent {
        agent: HubAgent,
    } -> HubAgent;

    /// Stops its runs, and deletes its memory, its prompt and what it was allowed. Its threads stay to be read.
    RemoveAgent {
        id: String,
    } -> ();

    /// By key.
    GetMemory {
        agent: String,
    } -> Vec<Memory>;

    SetMemory {
        agent: String,
        key: String,
        /// Absent to delete it.
        value: Option<String>,
    } -> ();

    /// Asks the open tabs now. Nothing is pushed, so ask again when a tab has loaded or the page comes into view.
    FindSiteOffers {
        /// Default: every tab.
        tab_id: Option<i32>,
    } -> Vec<SiteOffer>;

    /// Allows the origin, and gives its site agent. It is refused if the tab has since left that origin.
    EnrolSite {
        tab_id: i32,
        origin: String,
    } -> HubAgent;
}
