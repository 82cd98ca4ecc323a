//! Tabs and sites, for tools outside this crate that work on the browser and not in a page.

use crate::{
    Context, Engine,
    errors::Failure,
    platform::{TabId, TabInfo},
};
use std::rc::Rc;
use tabwire_protocol::{Access, ToolError, link::Consent};

pub type ConsentWatcher = Box<dyn Fn(&Rc<Engine>, Consent)>;

impl Engine {
    /// Calls `watcher` each time that the user allows, pauses or shuts out agents.
    pub fn watch_consent(&self, watcher: impl Fn(&Rc<Engine>, Consent) + 'static) {
        self.consent_watchers.borrow_mut().push(Box::new(watcher));
    }

    /// Whether it is a web page that every agent may see, with no question asked.
    pub fn is_open_to_all(self: &Rc<Self>, url: &str) -> bool {
        crate::gate::is_web(url) && Context::standing_in(self, "").may_see(url)
    }

    pub fn owner_of(&self, tab: TabId) -> Option<String> {
        self.agents.borrow().owner(tab).map(str::to_owned)
    }
}

impl Context {
    /// Whether the tab is this agent's or the user's.
    pub fn claims(&self, tab: TabId) -> bool {
        self.claim(tab).is_ok()
    }

    /// The tab that a call without `tab_id` means.
    pub async fn default_tab(&self, access: Access) -> Result<TabId, ToolError> {
        let current = self.engine.agents.borrow().current(&self.agent);
        match (current, access) {
            (Some(tab), _) => Ok(tab),
            (None, Access::Read) => Ok(self.engine.platform.browser.active_tab().await?.ok_or(Failure::NoOwnTab)?.id),
            (None, _) => Err(Failure::NoOwnTab.into()),
        }
    }

    /// Describes a tab that is no other agent's, without waking it. Its address has not passed the gate yet.
    pub async fn reach_tab(&self, tab: TabId) -> Result<TabInfo, ToolError> {
        self.claim(tab)?;
        Ok(self.engine.platform.browser.tab(tab).await.map_err(|error| Failure::in_tab(tab, error))?)
    }

    /// Makes a tab that the call opened the agent's own and current one.
    pub fn adopt_tab(&self, tab: TabId) {
        self.engine.change_agents(|agents| {
            agents.adopt(&self.agent, tab);
            agents.set_current(&self.agent, tab);
        });
    }

    /// Whether the agent may see a host on every port, and with `subdomains` all below it too.
    pub fn may_see_host(&self, host: &str, subdomains: bool) -> bool {
        let below = format!(".{host}");
        let covers = |site: &&str| {
            let named = site.rsplit_once(':').filter(|_| !site.ends_with(']')).map_or(*site, |(named, _)| named);
            named == host || (subdomains && named.ends_with(&below))
        };
        let settings = self.engine.settings.borrow();
        let sites = settings.site_rules.list().iter().map(|rule| &*rule.site).filter(covers);
        sites.chain([host]).all(|site| self.may_see(&format!("https://{site}/")))
    }
}
