//! Who the agents are and which tabs are theirs. Plain data, which outlives the worker.

use crate::{
    platform::{TabId, TabInfo},
    stored::Record,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use tabwire_protocol::register::{self, Kept};

const IDLE_LIMIT_MS: f64 = 30.0 * 60_000.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Agents {
    pub by_name: BTreeMap<String, AgentState>,
    pub tabs: BTreeMap<TabId, Owned>,
}

impl Record for Agents {
    const KEPT: Kept = register::AGENTS;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentState {
    /// The last tab that it opened or named. It may have closed since.
    pub current: Option<TabId>,
    pub group: Option<i32>,
    pub last_call_ms: f64,
    /// Its connection is open, so it stays however long it is idle.
    #[serde(skip)]
    pub connected: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Owned {
    pub agent: String,
    /// The user has looked at it, or it was handed back to them.
    pub users_now: bool,
    pub unsent_input: bool,
}

impl Agents {
    pub fn note_call(&mut self, name: &str, connected: bool, now: f64) {
        let agent = self.by_name.entry(name.into()).or_default();
        agent.connected |= connected;
        agent.last_call_ms = now;
    }

    pub fn owner(&self, tab: TabId) -> Option<&str> {
        self.tabs.get(&tab).map(|owned| &*owned.agent)
    }

    pub fn current(&self, name: &str) -> Option<TabId> {
        self.by_name.get(name)?.current
    }

    pub fn set_current(&mut self, name: &str, tab: TabId) {
        self.by_name.entry(name.into()).or_default().current = Some(tab);
    }

    pub fn adopt(&mut self, name: &str, tab: TabId) {
        self.tabs.insert(tab, Owned { agent: name.into(), ..Owned::default() });
    }

    pub fn tabs_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (TabId, &'a Owned)> {
        self.tabs.iter().filter(move |(_, owned)| owned.agent == name).map(|(tab, owned)| (*tab, owned))
    }

    /// Chrome gives a discarded tab a new id.
    pub fn replace_tab(&mut self, old: TabId, new: TabId) {
        if let Some(owned) = self.tabs.remove(&old) {
            self.tabs.insert(new, owned);
        }
        self.by_name
            .values_mut()
            .filter(|agent| agent.current == Some(old))
            .for_each(|agent| agent.current = Some(new));
    }

    /// A later run of the browser may use a tab's id again, but not a group's, which is random.
    pub fn keep_to(&mut self, open: &[TabInfo]) {
        let group_of_owner = |tab: &TabInfo| self.by_name.get(self.owner(tab.id)?)?.group;
        if open.iter().any(|tab| tab.group_id.is_some() && tab.group_id == group_of_owner(tab)) {
            self.tabs.retain(|id, _| open.iter().any(|tab| tab.id == *id));
        } else {
            *self = Self::default();
        }
    }

    /// Forgets the agent. Any tab that it still has becomes the user's.
    pub fn remove(&mut self, name: &str) {
        self.by_name.remove(name);
        self.tabs.retain(|_, owned| owned.agent != name);
    }

    /// With the link gone nobody can say when a connection ends, so the idle limit applies until the next call.
    pub fn disconnect_all(&mut self, now: f64) {
        for agent in self.by_name.values_mut().filter(|agent| agent.connected) {
            (agent.connected, agent.last_call_ms) = (false, now);
        }
    }

    pub fn idle(&self, now: f64) -> Vec<String> {
        let is_idle = |agent: &AgentState| !agent.connected && now - agent.last_call_ms > IDLE_LIMIT_MS;
        self.by_name.iter().filter(|(_, agent)| is_idle(agent)).map(|(name, _)| name.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn only_an_agent_without_a_connection_leaves_by_idling() {
        let mut agents = Agents::default();
        agents.note_call("shell", false, 0.0);
        agents.note_call("mcp", true, 0.0);
        assert!(agents.idle(IDLE_LIMIT_MS).is_empty());
        assert_eq!(agents.idle(IDLE_LIMIT_MS + 1.0), ["shell"]);
        agents.disconnect_all(IDLE_LIMIT_MS);
        assert_eq!(agents.idle(IDLE_LIMIT_MS * 1.5), ["shell"]);
        assert_eq!(agents.idle(IDLE_LIMIT_MS * 2.5), ["mcp", "shell"]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn tabs_keep_their_owner_only_in_the_same_run_of_the_browser() {
        let mut agents = Agents::default();
        agents.by_name.insert("a".into(), AgentState { group: Some(70), ..AgentState::default() });
        (1..=3).for_each(|tab| agents.adopt("a", tab));
        let tab = |id, group| TabInfo { id, group_id: Some(group), ..TabInfo::default() };
        agents.keep_to(&[tab(1, 70), tab(2, -1)]);
        assert_eq!([1, 2, 3].map(|tab| agents.owner(tab)), [Some("a"), Some("a"), None]);
        agents.keep_to(&[tab(1, 71), tab(2, -1), tab(4, 70)]);
        assert_eq!(agents, Agents::default());
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_replaced_tab_keeps_its_owner() {
        let mut agents = Agents::default();
        agents.adopt("a", 1);
        agents.set_current("a", 1);
        agents.replace_tab(1, 2);
        assert_eq!((agents.owner(1), agents.owner(2), agents.current("a")), (None, Some("a"), Some(2)));
    }
}
