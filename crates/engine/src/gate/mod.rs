//! The one place that decides whether a call may run, and where.

use crate::Engine;
use tabwire_protocol::{ErrorCode, ToolError, link::Consent};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Denial {
    #[error(
        "The user has not let agents use this browser yet. Ask them to click the tabwire icon in Chrome's toolbar \
         (under the puzzle piece) and press \"Allow agents\"."
    )]
    NoConsent,
    #[error("The user has paused tabwire. Ask them to press \"Resume\" in its toolbar popup.")]
    Paused,
    #[error("{0}: pages are closed to agents. Use an http or https address.")]
    Scheme(String),
}

impl From<Denial> for ToolError {
    fn from(denial: Denial) -> Self {
        ToolError::new(ErrorCode::Denied, denial.to_string())
    }
}

impl Engine {
    /// Every call passes here first.
    pub(crate) fn admit_call(&self) -> Result<(), Denial> {
        match self.settings.borrow().consent {
            Consent::Given => Ok(()),
            Consent::Paused => Err(Denial::Paused),
            Consent::Withheld => Err(Denial::NoConsent),
        }
    }

    /// Every address that a tab is sent to or found at passes here, on every step.
    pub(crate) fn admit_page(&self, url: &str) -> Result<(), Denial> {
        let scheme = url.split(':').next().unwrap_or("");
        let is_web = matches!(scheme, "http" | "https") || url.starts_with("blob:http");
        if is_web || is_blank(url) { Ok(()) } else { Err(Denial::Scheme(tabwire_page::text::clip(scheme, 30))) }
    }

    /// A frame's document may also be one that its parent wrote.
    pub(crate) fn admit_frame(&self, url: &str) -> Result<(), Denial> {
        if ["about:", "data:", "blob:null"].iter().any(|start| url.starts_with(start)) {
            Ok(())
        } else {
            self.admit_page(url)
        }
    }
}

pub fn is_blank(url: &str) -> bool {
    url.is_empty() || url == "about:blank"
}
