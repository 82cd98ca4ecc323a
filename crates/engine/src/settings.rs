//! What the user has chosen. Only the extension's own pages change it.

use crate::{gate::SiteRules, stored::Record};
use serde::{Deserialize, Serialize};
use tabwire_protocol::{
    link::Consent,
    panel::Grant,
    register::{self, Kept},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub consent: Consent,
    pub profile_id: String,
    pub profile_name: String,
    pub site_rules: SiteRules,
    pub grants: Vec<Grant>,
    pub share_email: bool,
    /// The `tabwire serve` to link to, in place of the native host.
    pub pairing: Option<tabwire_protocol::pairing::Pairing>,
}

impl Record for Settings {
    const KEPT: Kept = register::SETTINGS;
}
