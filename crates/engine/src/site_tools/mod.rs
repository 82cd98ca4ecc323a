//! A site's own tools, which it offers through WebMCP: noticing them, and which of them the person has allowed.

mod calling;
mod definition;
mod listing;
mod offers;
mod references;
mod remote;

pub use {
    calling::*,
    definition::Definition,
    listing::*,
    offers::Offer,
    references::Stale,
    remote::{Offered, RemoteSource, RemoteTool},
};

use crate::{
    Engine,
    gate::origin,
    platform::TabId,
    stored::{self, Record, StoreError},
    tab::{Extent, Tab},
};
use futures::FutureExt;
use references::{Binding, References};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashMap, VecDeque},
    rc::Rc,
};
use tabwire_page::{View, text};
use tabwire_protocol::{
    ToolError,
    register::{self, Kept},
    site_tools::{Diagnostic, SiteToolsState},
};

/// How long a look waits for a count. A polyfill answers after a timer, which Chrome slows in a sleeping tab.
const COUNT_MS: f64 = 100.0;
const MAX_DIAGNOSTICS: usize = 40;

/// For each allowed origin, the digest of each tool's definition as it was approved.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Allowed(BTreeMap<String, BTreeMap<String, String>>);

impl Record for Allowed {
    const KEPT: Kept = register::SITE_TOOLS;
}

/// What `extension/site-tools.js` answers.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    native: bool,
    count: usize,
    /// The page has only `navigator.modelContext`, which cannot list its tools.
    outdated: bool,
    definitions: Vec<String>,
    changed: bool,
    ran: bool,
    result: String,
    error: Option<String>,
}

#[derive(Default)]
pub struct SiteTools {
    allowed: RefCell<Allowed>,
    is_loaded: Cell<bool>,
    references: RefCell<References<Binding>>,
    remote: RefCell<References<RemoteTool>>,
    /// The document in each tab that was last seen to offer tools, and how many.
    counts: RefCell<HashMap<TabId, (String, usize)>>,
    diagnostics: RefCell<VecDeque<Diagnostic>>,
}

impl SiteTools {
    pub fn panel_state(&self) -> SiteToolsState {
        let allowed = self.allowed.borrow();
        let origins =
            allowed.0.iter().map(|(origin, tools)| (origin.clone(), tools.keys().cloned().collect())).collect();
        SiteToolsState { origins, diagnostics: self.diagnostics.borrow().iter().cloned().collect() }
    }

    pub fn forget_tab(&self, tab: TabId) {
        self.counts.borrow_mut().remove(&tab);
    }

    fn allows(&self, origin: &str) -> bool {
        self.allowed.borrow().0.contains_key(origin)
    }
}

impl Engine {
    pub(crate) async fn load_site_tools(&self) -> Result<(), StoreError> {
        if !self.site_tools.is_loaded.get() {
            let allowed = stored::load(&*self.platform.storage).await?;
            if !self.site_tools.is_loaded.replace(true) {
                self.site_tools.allowed.replace(allowed);
            }
        }
        Ok(())
    }

    pub(crate) async fn change_allowed(self: &Rc<Self>, change: impl FnOnce(&mut Allowed)) -> Result<(), StoreError> {
        self.load_site_tools().await?;
        change(&mut self.site_tools.allowed.borrow_mut());
        self.update_panels();
        self.save_choices(&self.site_tools.allowed).await
    }

    pub(crate) async fn withdraw_site_tools(self: &Rc<Self>, origin: &str) -> Result<(), StoreError> {
        self.record_user("withdraw_site_tools", String::new(), Some(origin));
        self.change_allowed(|allowed| drop(allowed.0.remove(origin))).await
    }

    fn diagnose(self: &Rc<Self>, origin: &str, what: String, is_fault: bool) {
        let mut all = self.site_tools.diagnostics.borrow_mut();
        all.retain(|old| old.origin != origin || old.what != what);
        all.push_front(Diagnostic { at_ms: self.now() as u64, origin: origin.into(), what, is_fault });
        all.truncate(MAX_DIAGNOSTICS);
        self.update_panels();
    }

    fn note_count(self: &Rc<Self>, tab: TabId, document: &str, origin: &str, answer: &Answer) {
        if answer.count > 0 {
            let count = (document.to_owned(), answer.count);
            if self.site_tools.counts.borrow_mut().insert(tab, count.clone()) != Some(count) {
                let how = if answer.native { "Chrome's own WebMCP" } else { "a polyfill" };
                self.diagnose(origin, format!("Offers {} through {how}", text::count(answer.count, "tool")), false);
            }
            return;
        }
        self.site_tools.forget_tab(tab);
        if let Some(name) = &answer.error {
            self.diagnose(origin, format!("Listing its tools failed with {}", definition::error_name(name)), true);
        } else if answer.outdated {
            self.diagnose(origin, "Has only the outdated navigator.modelContext".into(), true);
        }
    }
}

impl Tab {
    /// A look that also counts the site's tools. The question goes first and is answered beside the look.
    pub(crate) async fn look_and_count(&self, extent: Extent<'_>) -> Result<View, ToolError> {
        let asked = self.engine().platform.page_scripts.ask_site(self.id, None, json!({"op": "count"}));
        let view = self.look(extent).await?;
        let (engine, tab, seen, site) =
            (self.engine().clone(), self.id, view.frames[0].document.clone(), origin(view.url()));
        let noted = async move {
            if let (Ok((document, answer)), Some(site)) = (asked.await, site)
                && document == *seen
            {
                engine.note_count(tab, &document, &site, &serde_json::from_value(answer).unwrap_or_default());
            }
        };
        // A count that comes late is for the next snapshot.
        let (noted, runtime) = (noted.boxed_local().shared(), &self.engine().platform.runtime);
        if runtime.within(COUNT_MS, noted.clone()).await.is_none() {
            runtime.spawn(Box::pin(noted));
        }
        Ok(view)
    }

    /// The line by which a snapshot mentions them.
    pub(crate) fn site_tools_note(&self, view: &View) -> Option<String> {
        let counts = self.engine().site_tools.counts.borrow();
        counts
            .get(&self.id)
            .filter(|(document, _)| **document == *view.frames[0].document)
            .map(|(_, count)| mention(*count))
    }
}

fn mention(count: usize) -> String {
    format!("the site offers {} (WebMCP): list_tools source=webmcp", text::count(count, "tool"))
}
