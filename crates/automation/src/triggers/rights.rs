//! What a hub agent sets runs under a hub agent's narrower rules, so scheduling is no way round them.

use tabwire_engine::Overseer;
use tabwire_protocol::{ErrorCode, ToolError, ToolSpec, hub::ApprovalState, panel::ApprovalStatus};

/// Holds the addresses that the user saw when they approved the trigger.
pub struct Approved(pub Vec<String>);

impl Overseer for Approved {
    fn only_origin(&self) -> Option<&str> {
        None
    }

    fn has_origin(&self, origin: &str) -> bool {
        self.0.iter().any(|url| url::Url::parse(url).is_ok_and(|url| url.origin().ascii_serialization() == origin))
    }

    fn admit(&self, tool: &ToolSpec) -> Result<(), ToolError> {
        if tool.name == "run_task" || tool.name.ends_with("_agent") {
            let message = format!("{} is closed to steps that a hub agent set. Schedule a task instead.", tool.name);
            return Err(ToolError::new(ErrorCode::Denied, message));
        }
        Ok(())
    }

    fn progress(&self, _: &str) {}

    fn asked(&self, _: ApprovalStatus) {}

    fn answered(&self, _: u64, _: ApprovalState) {}

    fn unanswered(&self) {}
}
