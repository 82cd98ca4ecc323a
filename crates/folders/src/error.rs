//! The failures of the folder tools, each worded once: the cause, then the next move.

use tabwire_page::text::quote;
use tabwire_protocol::{ErrorCode, ToolError};
use tabwire_web::WebError;

pub type Result<T> = std::result::Result<T, FolderError>;

fn shown(path: &str) -> String {
    quote(path, 300)
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FolderError {
    #[error("No local folder is granted. Ask the user to add one in tabwire's settings, under Folders.")]
    NoneGranted,
    #[error("{} is not in a granted folder. Begin the path with one of: {}.", shown(.0), .1)]
    NotGranted(String, String),
    #[error("{} must begin with a granted folder's name and hold no `..`. Call list_folders for the names.", shown(.0))]
    Outside(String),
    #[error(
        "Chrome's permission for the folder {} has lapsed. Ask the user to press \"Allow again\" in tabwire's settings, \
         under Folders, and to keep a tabwire tab open.",
        shown(.0)
    )]
    Lapsed(String),
    #[error("The folder {} may only be read. The user can allow changes in tabwire's settings, under Folders.", shown(.0))]
    ReadOnly(String),
    #[error("There is no {}. Call find_files or list_files to see what there is.", shown(.0))]
    Missing(String),
    #[error("{} names a folder where a file is needed, or a file where a folder is. Call list_files to see which.", shown(.0))]
    WrongKind(String),
    #[error("{} passes the limit of {} bytes, so nothing was done. Work on a smaller file.", shown(.0), .1)]
    TooLarge(String, u64),
    #[error("{} is not UTF-8 or UTF-16 text, so it is left alone. Write to another path.", shown(.0))]
    NotText(String),
    #[error(
        "`old_text` occurs {0} times in the file, and must occur once. Call read_file, and quote enough of it exactly."
    )]
    Occurrences(usize),
    #[error("{} changed while the user was asked, so it is left alone. Call read_file, then try again.", shown(.0))]
    Changed(String),
    #[error("The pattern cannot be used: {0}. Mend it, or give grep_files literal: true.")]
    Pattern(String),
    #[error("Chrome refused {}: {}", shown(.0), .1)]
    Refused(String, String),
    #[error("The list of granted folders could not be read: {0}")]
    List(#[from] WebError),
}

impl From<FolderError> for ToolError {
    fn from(error: FolderError) -> Self {
        use FolderError::*;
        let code = match error {
            NoneGranted | NotGranted(..) | Outside(_) | Lapsed(_) | ReadOnly(_) => ErrorCode::Denied,
            Missing(_) => ErrorCode::NoTarget,
            WrongKind(_) | TooLarge(..) | Occurrences(_) | Pattern(_) => ErrorCode::BadArguments,
            NotText(_) | Changed(_) | Refused(..) => ErrorCode::Unusable,
            List(_) => ErrorCode::Internal,
        };
        ToolError::new(code, error.to_string())
    }
}
