//! The parts of the browser through which tabwire asks the person, and what they have let it know.

use super::{BrowserResult, TabId};
use async_trait::async_trait;

#[async_trait(?Send)]
pub trait Desk {
    /// The optional Chrome permissions that are granted.
    async fn permissions(&self) -> Vec<String>;
    /// With those that come with the install.
    async fn all_permissions(&self) -> Vec<String>;
    async fn drop_permissions(&self, names: &[&str]) -> BrowserResult<()>;
    /// The profile's signed-in address, if it has one and Chrome will tell.
    async fn email(&self) -> Option<String>;
    /// Whether "Allow user scripts" is on.
    async fn user_scripts(&self) -> bool;
    /// Opens the prompt's window if there is none. Only `raise` gives it the focus. Gives the tab of a new one.
    async fn open_prompt(&self, raise: bool) -> BrowserResult<Option<TabId>>;
    async fn close_prompt(&self) -> BrowserResult<()>;
    async fn open_welcome(&self) -> BrowserResult<()>;
    /// The mark on the toolbar button.
    async fn set_badge(&self, text: &str, urgent: bool) -> BrowserResult<()>;
}
