//! The relay's own failures. Each message names the cause and then the next move.

use std::{
    io,
    path::{Path, PathBuf},
};
use tabwire_protocol::{ErrorCode, ToolError, spec::MAX_ARGUMENT_BYTES};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "No browser is connected. Open Chrome with the tabwire extension (`tabwire setup` installs it and \
         `tabwire doctor` checks it), or start a private browser with `tabwire launch`."
    )]
    NoBrowser,
    #[error("The browser {wanted:?} is not connected. Open it and call again. {others}")]
    NotConnected { wanted: String, others: String },
    #[error(
        "Several browsers are connected: {0}. Choose one with `--profile NAME`, or over MCP with \
         execute_tool {{\"tool\": \"use_profile\", \"arguments\": {{\"name\": NAME}}}}."
    )]
    Ambiguous(String),
    #[error(
        "The link to the browser was lost during `{0}`, so its outcome is unknown, and it was not sent again. \
         The next call reconnects: look at the page before you repeat it."
    )]
    LostAction(String),
    #[error("The link to the browser was lost during `{0}`. Call it again, which reconnects.")]
    LostRead(String),
    #[error(
        "The browser did not answer `{tool}` within {seconds} s, so it was cancelled and its outcome is unknown. \
         Look at the page before you repeat it."
    )]
    Silent { tool: String, seconds: u64 },
    #[error(
        "The extension ({extension}) and this program ({relay}) are too far apart to talk. \
         Update the older one, then run `tabwire setup`."
    )]
    Skew { extension: String, relay: String },
    #[error(
        "The browser's link is served by tabwire {0}, which this one cannot talk to. Run `tabwire setup`, then restart this client."
    )]
    HostSkew(String),
    #[error("The browser's reply to `{0}` could not be read ({1}), so its outcome is unknown. Look at the page.")]
    Unreadable(String, serde_json::Error),
    #[error("This server was started for one browser, with --profile or --headless. Only the user can change that.")]
    Pinned,
    #[error(
        "No browser: your private one has ended. `tabwire launch` starts another, and `tabwire quit` goes back to any other."
    )]
    PrivateEnded,
    #[error("{0}")]
    BadArguments(String),
    #[error("The arguments pass {} MiB. Send less at a time.", MAX_ARGUMENT_BYTES >> 20)]
    TooLarge,
    #[error("{0} is not the tabwire extension, so it may not use this host.")]
    ForeignOrigin(String),
    #[error("No Chromium or Chrome was found. Install one, or set TABWIRE_CHROMIUM to its path.")]
    NoChromium,
    #[error("The private browser did not start: {0}")]
    Launch(String),
    #[error("{} was not made by tabwire, so it is left alone. Give --profile-dir a new or empty folder.", .0.display())]
    ForeignProfile(PathBuf),
    #[error("A private browser is already using {}. End it with `tabwire quit`.", .0.display())]
    ProfileInUse(PathBuf),
    #[error("Your private browser {0:?} is already running, with other options. End it first with `tabwire quit`.")]
    AlreadyLaunched(String),
    #[error("{} was written by a newer tabwire, so it is left alone. Update tabwire.", .0.display())]
    NewerFormat(PathBuf),
    #[error("{} is damaged ({}), so it is left alone. Move it away, then run this again.", .0.display(), .1)]
    Damaged(PathBuf, serde_json::Error),
    #[error("tabwire has not been set up here. Run `tabwire setup`.")]
    NotSetUp,
    #[error("{} was left alone, because {}. Mend it, then run this again.", .0.display(), .1)]
    UnfitConfig(PathBuf, String),
    #[error("{} has a server named tabwire that is not ours, so it was left alone.", .0.display())]
    ForeignEntry(PathBuf),
    #[error("{} holds files that are not tabwire's, so it was left alone. Set TABWIRE_HOME to a folder of its own.", .0.display())]
    ForeignFolder(PathBuf),
    #[error("{} holds no build of the extension. `scripts/build` makes one in pkg/.", .0.display())]
    NotAnExtension(PathBuf),
    #[error("{} is not a built checkout. Run `cargo build` and `scripts/build` in one first.", .0.display())]
    NotBuilt(PathBuf),
    #[error(
        "The extension in {0:?} did not come back from its reload. See chrome://extensions, with Developer mode on."
    )]
    NotReloaded(String),
    #[error("Some things could not be removed:\n{0}")]
    Leftovers(String),
    #[error("There is no home folder to keep tabwire's files in. Set TABWIRE_HOME.")]
    NoHome,
    #[error("{}: {source}{}", .path.display(), advice(.source))]
    File { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Serve(#[from] crate::serve::ServeError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Tool(error) => return error,
            Error::NoBrowser
            | Error::NotConnected { .. }
            | Error::Ambiguous(_)
            | Error::LostRead(_)
            | Error::Skew { .. }
            | Error::HostSkew(_)
            | Error::PrivateEnded
            | Error::NoChromium
            | Error::Launch(_) => ErrorCode::NoBrowser,
            Error::LostAction(_) | Error::Silent { .. } | Error::Unreadable(..) => ErrorCode::OutcomeUnknown,
            Error::BadArguments(_) | Error::TooLarge | Error::ForeignProfile(_) => ErrorCode::BadArguments,
            Error::Pinned => ErrorCode::Denied,
            _ => ErrorCode::Internal,
        };
        ToolError::new(code, error.to_string())
    }
}

/// The next move after a failed write, where there is one.
pub fn advice(error: &io::Error) -> &'static str {
    let is_full = matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
    if is_full { ". Free some space on that disk, then try again." } else { "" }
}

pub trait AtPath<T> {
    /// Names the file that an operation failed on.
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> AtPath<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::File { path: path.as_ref().to_owned(), source: source.into() })
    }
}
