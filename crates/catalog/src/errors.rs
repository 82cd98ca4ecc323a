//! The catalog's failures, each worded once: the cause, then the next move.

use tabwire_protocol::{ErrorCode, ToolError};

pub type Answer<T = serde_json::Value> = Result<T, ToolError>;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("There is no such {0}. Call {1} to see those that there are.")]
    Missing(&'static str, &'static str),
    #[error("`{0}` {1}.")]
    Argument(String, String),
    #[error("Give at least one of {0}.")]
    NothingAsked(String),
    #[error("There are already {0} {1}. Remove one first.")]
    TooMany(usize, &'static str),
    #[error("Agents cannot act on tabwire itself. Ask the user to do this.")]
    Itself,
    #[error("This would reach sites that the user has limited for agents. {0}")]
    ReachesLimitedSites(&'static str),
    #[error("This works only in a tab that you opened. Call new_tab first.")]
    NotOwnTab,
    #[error("Cookie values never go to an agent inside the browser. Leave out include_values.")]
    ValuesInBrowser,
    #[error("Chrome does this only straight after a click of the user's. Ask them to do it.")]
    NeedsGesture,
    #[error(
        "Chrome's \"Allow user scripts\" is off for tabwire. Ask the user to turn it on; tabwire's settings show how."
    )]
    UserScriptsOff,
    #[error("Chrome refused: {0}. Nothing more was done.")]
    Chrome(String),
    #[error("Chrome took the call, but {0}.")]
    DidNotTake(String),
    #[error(
        "Chrome has not answered {0}, and may be asking the user. It may still happen, so look before you repeat it."
    )]
    Silent(&'static str),
}

pub fn bad(name: &str, fault: impl Into<String>) -> ToolError {
    Refusal::Argument(name.into(), fault.into()).into()
}

impl From<Refusal> for ToolError {
    fn from(refusal: Refusal) -> Self {
        use Refusal::*;
        let code = match refusal {
            Missing(..) => ErrorCode::NoTarget,
            Argument(..) | NothingAsked(_) | TooMany(..) => ErrorCode::BadArguments,
            Itself | ReachesLimitedSites(_) | NotOwnTab | ValuesInBrowser | NeedsGesture | UserScriptsOff => {
                ErrorCode::Denied
            }
            Chrome(_) => ErrorCode::Unusable,
            DidNotTake(_) => ErrorCode::DidNotTake,
            Silent(_) => ErrorCode::OutcomeUnknown,
        };
        ToolError::new(code, refusal.to_string())
    }
}
