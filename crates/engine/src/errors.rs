//! The failures that many tools share, each worded once: the cause, then the next move.

use crate::platform::{BrowserError, NativeDialog, TabId};
use tabwire_page::{Ref, text};
use tabwire_protocol::{ErrorCode, ToolError, stored::StoreError};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("There is no tab {0}: it has closed. Call list_tabs, or navigate to open a new one.")]
    NoTab(TabId),
    #[error(
        "Tab {0} belongs to another agent. Open your own with new_tab, or use that agent's name to share its tabs."
    )]
    OthersTab(TabId),
    #[error("You have no tab yet. Call navigate, or give the tab_id or a ref of one of the user's tabs.")]
    NoOwnTab,
    #[error("{0} is not in tab {1}. Leave out tab_id: a ref names its own tab.")]
    WrongTab(Ref, TabId),
    #[error("{0} is from a page that has since navigated or closed. Call snapshot for current refs.")]
    OldRef(Ref),
    #[error("There is no ref {0}. Call snapshot for current refs.")]
    UnknownRef(Ref),
    #[error("The page changed under this step. Call snapshot to see it now.")]
    PageGone,
    #[error("{}", dialog_line(.0))]
    DialogOpen(NativeDialog),
    #[error(
        "Tab {0} does not answer: a script is busy, or a dialog is open in it. Retry, or call navigate, which then takes a new tab."
    )]
    Unresponsive(TabId),
    #[error("Tab {0} has crashed. Call reload or navigate.")]
    Crashed(TabId),
    #[error("Tab {0} shows an error page, since its page failed to load. Call navigate, reload or back.")]
    ErrorPage(TabId),
    #[error("Chrome keeps extensions out of the page in tab {0}. Ask the user to do this step.")]
    Restricted(TabId),
    #[error("Chrome refused: {0}. Retry; if it fails again, use a new tab.")]
    Browser(String),
}

impl Failure {
    pub fn in_tab(tab: TabId, error: BrowserError) -> Failure {
        match error {
            BrowserError::NoTab => Failure::NoTab(tab),
            BrowserError::NoDocument => Failure::PageGone,
            BrowserError::ErrorPage => Failure::ErrorPage(tab),
            BrowserError::Restricted => Failure::Restricted(tab),
            other => Failure::Browser(text::clip(&text::tidy(&other.to_string()), 200)),
        }
    }
}

impl From<Failure> for ToolError {
    fn from(failure: Failure) -> Self {
        let code = match failure {
            Failure::NoTab(_) | Failure::NoOwnTab => ErrorCode::NoTab,
            Failure::OthersTab(_) | Failure::Restricted(_) => ErrorCode::Denied,
            Failure::WrongTab(..) => ErrorCode::BadArguments,
            Failure::OldRef(_) | Failure::UnknownRef(_) | Failure::PageGone => ErrorCode::StaleRef,
            Failure::DialogOpen(_) => ErrorCode::DialogOpen,
            Failure::Unresponsive(_) => ErrorCode::Timeout,
            Failure::Crashed(_) | Failure::ErrorPage(_) => ErrorCode::LoadFailed,
            Failure::Browser(_) => ErrorCode::Internal,
        };
        ToolError::new(code, failure.to_string())
    }
}

impl From<BrowserError> for ToolError {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Storage(why) => StoreError::failed("tabwire's files")(why).into(),
            other => Failure::Browser(other.to_string()).into(),
        }
    }
}

pub fn dialog_line(dialog: &NativeDialog) -> String {
    let message = text::quote(&text::tidy(&dialog.message), 300);
    match dialog.kind.as_str() {
        "beforeunload" => {
            "a \"Leave site?\" dialog is open, as the page has unsaved changes: answer it with dialog".into()
        }
        "prompt" => format!(
            "a prompt dialog is open, {message} = {}: answer it with dialog",
            text::quote(&dialog.default_text, 100)
        ),
        "alert" => format!("an alert dialog is open, {message}: answer it with dialog"),
        kind => format!("a {kind} dialog is open, {message}: answer it with dialog"),
    }
}

pub fn unusable(message: impl Into<String>) -> ToolError {
    ToolError::new(ErrorCode::Unusable, message)
}

pub fn did_not_take(message: impl Into<String>) -> ToolError {
    ToolError::new(ErrorCode::DidNotTake, message)
}

pub fn no_target(message: impl Into<String>) -> ToolError {
    ToolError::new(ErrorCode::NoTarget, message)
}
