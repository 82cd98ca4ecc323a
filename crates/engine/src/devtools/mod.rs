//! The DevTools protocol for outside clients, behind the gate. Chrome gives an extension one session a tab and no
//! browser target, so the rest is played here.

mod admit;
mod client;
mod events;
mod methods;
mod mirror;
mod redact;
mod targets;
mod tool;

pub(crate) use {client::serve, tool::cdp};

use crate::{Engine, platform::TabId};
use client::Client;
use mirror::Mirror;
use std::{cell::RefCell, collections::HashMap, rc::Rc};
use tabwire_protocol::{ErrorCode, ToolError};

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("{0} is not on tabwire's list of DevTools methods that are safe in the user's own browser. Use another.")]
    NotListed(String),
    #[error("DevTools commands may not read local files. Use tabwire's upload tool, or send the file's content.")]
    LocalFiles,
    #[error("tabwire drives the user's own profile and cannot make another. Use the default context.")]
    NoContexts,
    #[error("The user has closed some sites to agents, so no script may be set to run in pages that are yet to load.")]
    FutureScript,
    #[error("The page holds a frame from a site that the user has closed to agents, which {0} would reach.")]
    ClosedFrame(String),
    #[error("{0} needs a client that stays connected. Give `tabwire url` to one.")]
    NeedsClient(String),
    #[error("This needs a tab. Open one first.")]
    NeedsTab,
    #[error("Too many commands are waiting for their results. Wait for some first.")]
    Crowded,
    #[error("A message must be a JSON object with an integer id and a method.")]
    Malformed,
    #[error("{0} is not an address. Give a whole one, like https://example.com/page.")]
    NotAnAddress(String),
    // Clients know the next three by Chrome's own words.
    #[error("Cannot find context with specified id")]
    NoWorld,
    #[error("No target with given id found")]
    NoTarget,
    #[error("Session with given id not found.")]
    NoSession,
}

impl From<Fault> for ToolError {
    fn from(fault: Fault) -> Self {
        let (code, number) = match fault {
            Fault::NotListed(_) => (ErrorCode::Denied, -32601),
            Fault::LocalFiles | Fault::FutureScript | Fault::ClosedFrame(_) => (ErrorCode::Denied, -32000),
            Fault::Malformed => (ErrorCode::BadArguments, -32600),
            Fault::NoSession => (ErrorCode::NoTab, -32001),
            Fault::NoTarget | Fault::NeedsTab => (ErrorCode::NoTab, -32000),
            Fault::NoWorld => (ErrorCode::StaleRef, -32000),
            _ => (ErrorCode::BadArguments, -32000),
        };
        ToolError::new(code, fault.to_string()).with_data(serde_json::json!({"cdp_code": number}))
    }
}

#[derive(Default)]
pub struct DevTools {
    /// One for every attached tab, so that a client that comes later can be told what is there.
    mirrors: RefCell<HashMap<TabId, Mirror>>,
    /// By the id of their call.
    clients: RefCell<HashMap<u64, Rc<Client>>>,
}

impl DevTools {
    fn clients(&self) -> Vec<Rc<Client>> {
        self.clients.borrow().values().cloned().collect()
    }

    /// Whether a client has the tab, and so answers its dialogs.
    pub fn is_driving(&self, tab: TabId) -> bool {
        self.clients.borrow().values().any(|client| client.targets.borrow().contains_key(&tab))
    }

    /// Whether raw commands have reached the tab since it was attached, so that any document in it may be watched.
    pub fn is_tapped(&self, tab: TabId) -> bool {
        self.mirrors.borrow().get(&tab).is_some_and(|mirror| mirror.user.is_some())
    }

    /// An agent may have gained or lost a tab.
    pub fn on_tabs_changed(&self) {
        self.clients().iter().for_each(Client::sync_soon);
    }

    pub fn on_detached(&self, tab: TabId) {
        self.mirrors.borrow_mut().remove(&tab);
        self.clients().iter().for_each(|client| client.lose(tab));
    }

    pub fn on_message(&self, call: u64, text: String) {
        if let Some(client) = self.clients.borrow().get(&call) {
            client.receive(text);
        }
    }
}

impl Engine {
    /// Undoes what raw commands have set up, such as a script for future pages. The `cdp` tool leaves no client to end.
    pub(crate) fn rest_tapped_tabs(self: &Rc<Self>) {
        let mut tabs: Vec<_> = self.devtools.mirrors.borrow().keys().copied().collect();
        tabs.retain(|tab| self.devtools.is_tapped(*tab) && !self.devtools.is_driving(*tab));
        tabs.into_iter().for_each(|tab| self.rest(tab, &self.live(tab)));
    }

    /// Takes a tab from every client, and with it whatever they had set up there.
    fn withdraw_tab(self: &Rc<Self>, tab: TabId) {
        self.devtools.clients().iter().for_each(|client| client.release(tab));
    }
}
