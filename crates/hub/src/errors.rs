//! Why the hub refuses, in words for a person or a model.

use tabwire_protocol::{ErrorCode, ToolError};

pub type Result<T> = std::result::Result<T, ToolError>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("That thread has been deleted.")]
    NoThread,
    #[error("That picture is no longer stored.")]
    NoImage,
    #[error("There is no agent {0}. It may have been deleted. Choose from: {1}.")]
    NoAgent(String, String),
    #[error("There is no skill {0}. Skills are listed in tabwire's settings, and by list_skills.")]
    NoSkill(String),
    #[error("There is already an agent called {0}. Choose another name.")]
    NameTaken(String),
    #[error("The hub agent is built in, so {0}.")]
    BuiltIn(&'static str),
    #[error("The {0} is empty. Write something first.")]
    Empty(&'static str),
    #[error("The {what} is too long: the limit is {limit} {unit}. Shorten it.")]
    TooLong { what: String, limit: usize, unit: &'static str },
    #[error("The limit is {0} {1}. Remove some first.")]
    TooMany(usize, &'static str),
    #[error("{0} is not a PNG, JPEG, GIF or WebP image, so no model can see it. Convert it, or leave it out.")]
    NotAnImage(String),
    #[error("{0} tasks are running already. Wait for one, or stop one.")]
    Busy(usize),
    #[error("This thread has nothing to go on with. Send it a message instead.")]
    NothingToContinue,
    #[error("That tab no longer offers tools on that site. Look for site tools again.")]
    OfferGone,
    #[error("Nothing is remembered under {0}. Call memory_list for the keys.")]
    NoMemory(String),
    #[error("A run that a hook began may read its memory, but not write it. Put what matters in your answer.")]
    HookedMemory,
    #[error("Only the hub agent can use {0}. Tell the user what you wanted it for.")]
    HubAgentOnly(&'static str),
    #[error("A hub agent cannot start a task. The hub agent can use delegate_to_agent.")]
    NestedTask,
    #[error("A site agent has only its site's tools, the page tools and its memory, and not {0}.")]
    NotForSites(&'static str),
    #[error(
        "This very call was made before, and may have taken effect, so it was not sent again. Look at how things \
         stand first, with snapshot or list_tabs."
    )]
    Doubtful,
}

impl From<Refusal> for ToolError {
    fn from(refusal: Refusal) -> Self {
        use Refusal::*;
        let code = match refusal {
            Busy(_) | BuiltIn(_) | HookedMemory | HubAgentOnly(_) | NestedTask | NotForSites(_) | Doubtful => {
                ErrorCode::Denied
            }
            _ => ErrorCode::BadArguments,
        };
        ToolError::new(code, refusal.to_string())
    }
}

pub fn within_bytes(what: &str, bytes: usize, limit: usize) -> Result<()> {
    if bytes > limit { Err(Refusal::TooLong { what: what.into(), limit, unit: "bytes" }.into()) } else { Ok(()) }
}

/// One tidy line, of at most `limit` characters.
pub fn short_line(what: &'static str, words: &str, limit: usize) -> Result<String> {
    match tabwire_page::text::tidy(words) {
        line if line.is_empty() => Err(Refusal::Empty(what).into()),
        line if line.chars().count() > limit => {
            Err(Refusal::TooLong { what: what.into(), limit, unit: "characters" }.into())
        }
        line => Ok(line),
    }
}
