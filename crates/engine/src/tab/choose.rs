//! Which tab a call means, and whether the agent may have it.

use super::{Stage, Tab};
use crate::{
    Context,
    errors::Failure,
    platform::{TabId, TabInfo},
};
use tabwire_page::{Known, Ref, target::Target};
use tabwire_protocol::ToolError;

/// How long a step waits for the one before it.
const TURN_MS: f64 = 45_000.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Intent {
    /// An agent with no tab reads the user's active one.
    Read,
    /// Reads, without taking a turn.
    Wait,
    Act,
    /// Acts out of turn, as when answering a dialog.
    Interrupt,
    /// Replaces the page, so it does not matter what is there now.
    Leave,
}

impl Context {
    pub(crate) fn known(&self, r#ref: Ref) -> Result<Known, Failure> {
        let refs = self.engine.refs.borrow();
        let missing = || {
            if (1..=refs.last()).contains(&r#ref.number) { Failure::OldRef(r#ref) } else { Failure::UnknownRef(r#ref) }
        };
        refs.get(r#ref.number).cloned().ok_or_else(missing)
    }

    pub(crate) fn claim(&self, tab: TabId) -> Result<(), Failure> {
        let is_others = self.engine.agents.borrow().owner(tab).is_some_and(|owner| owner != &*self.agent);
        if is_others { Err(Failure::OthersTab(tab)) } else { Ok(()) }
    }

    /// The tab that `tab_id` or a ref among the targets names, else the agent's current one.
    pub(crate) async fn tab(
        &self,
        tab_id: Option<TabId>,
        targets: &[&Target],
        intent: Intent,
    ) -> Result<Tab, ToolError> {
        let mut named = tab_id;
        for target in targets {
            if let Target::Ref(r#ref @ Ref { number: 1.., .. }) = target {
                let tab = self.known(*r#ref)?.tab;
                if *named.get_or_insert(tab) != tab {
                    return Err(Failure::WrongTab(*r#ref, named.unwrap_or(tab)).into());
                }
            }
        }
        let current = self.engine.agents.borrow().current(&self.agent);
        let id = match named.or(current) {
            Some(id) => id,
            None if matches!(intent, Intent::Read | Intent::Wait) => {
                self.engine.platform.browser.active_tab().await?.ok_or(Failure::NoOwnTab)?.id
            }
            None => return Err(Failure::NoOwnTab.into()),
        };
        let tab = self.hold(id, intent).await?;
        if named.is_some() && named != current {
            self.engine.change_agents(|agents| agents.set_current(&self.agent, id));
        }
        self.note_tab(id);
        self.preface(tab.news(0.0).await.lines);
        Ok(tab)
    }

    /// Takes hold of a tab without making it the current one.
    pub(crate) async fn hold(&self, id: TabId, intent: Intent) -> Result<Tab, ToolError> {
        self.claim(id)?;
        let (engine, browser) = (&self.engine, &self.engine.platform.browser);
        let live = engine.live(id);
        let turn = match intent {
            Intent::Wait | Intent::Interrupt => None,
            _ => Some(
                engine
                    .platform
                    .runtime
                    .within(TURN_MS, live.turn.clone().lock_owned())
                    .await
                    .ok_or(Failure::Unresponsive(id))?,
            ),
        };
        // An attached tab is awake and reports each address, so Chrome need not be asked.
        let reported = Some(live.activity.borrow().url.clone()).filter(|url| live.attached.get() && !url.is_empty());
        let info = match reported {
            Some(url) => TabInfo { id, url, ..TabInfo::default() },
            None => browser.tab(id).await.map_err(|error| {
                engine.on_tab_removed(id);
                Failure::in_tab(id, error)
            })?,
        };
        if intent != Intent::Leave
            || engine.agents.borrow().owner(id).is_none() && !info.url.starts_with("chrome://newtab")
        {
            self.admit_page(&info.url).await?;
        }
        let tab = Tab::hold(self, info, live, turn);
        if tab.info.discarded || (intent == Intent::Leave && tab.activity().crashed) {
            tab.revive().await?;
        } else if tab.info.frozen {
            tab.attach().await?;
        }
        Ok(tab)
    }
}

impl Tab {
    /// A discarded or crashed tab has no page until it is loaded again.
    async fn revive(&self) -> Result<(), ToolError> {
        self.engine().platform.browser.revive_tab(self.id).await?;
        self.live.activity.borrow_mut().crashed = false;
        self.catch_loading().await
    }

    /// Attaches to a tab whose loading began unobserved, and waits until it has a parsed page.
    pub async fn catch_loading(&self) -> Result<(), ToolError> {
        self.attach().await?;
        let began = self.now();
        while self.now() - began < 8000.0 {
            let info =
                self.engine().platform.browser.tab(self.id).await.map_err(|error| Failure::in_tab(self.id, error))?;
            if info.status == "complete" || (self.activity().commits > 0 && self.activity().stage >= Stage::Parsed) {
                break;
            }
            let is_parsed = async || {
                self.ask_within(500.0, None, &[super::op::walk(Some(0), &[], None, None)])
                    .await?
                    .page(&self.engine().secrets)
            };
            if info.pending_url.is_none()
                && !info.url.is_empty()
                && is_parsed().await.is_ok_and(|page| page.is_some_and(|page| page.dom.summary.parsed))
            {
                break;
            }
            self.engine().platform.runtime.within(250.0, self.live.signal.next()).await;
        }
        Ok(())
    }
}
