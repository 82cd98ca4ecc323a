//! The expiring references by which alone a tool from outside the product can be run.

use super::definition::Definition;
use crate::platform::TabId;
use std::{collections::VecDeque, rc::Rc};

/// What a reference begins with: that of a site's tool, and that of an MCP server's.
pub const SITE: &str = "site_";
pub const SERVER: &str = "mcp_";
const DIGITS: usize = 12;
const LIFE_MINUTES: f64 = 10.0;
const MAX_RUNS: u32 = 64;
const MAX_REFERENCES: usize = 4000;

/// All that must still be so when a site's tool runs.
#[derive(Debug, Clone, PartialEq)]
pub struct Binding {
    pub tab: TabId,
    pub origin: String,
    pub document: String,
    pub tool: Rc<Definition>,
}

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Stale {
    #[error("is unknown, or another agent's")]
    Unknown,
    #[error("has expired: one lasts {LIFE_MINUTES} minutes and {MAX_RUNS} runs")]
    Expired,
    #[error("is from a page that has since navigated or closed")]
    PageGone,
    #[error("is for a tool that has since been changed or removed")]
    Changed,
    #[error("is for a site whose tools the user has since withdrawn")]
    Withdrawn,
    #[error("is for an MCP server that the user has since removed")]
    ServerGone,
}

struct Issued<B> {
    id: String,
    agent: Rc<str>,
    binding: B,
    expires_ms: f64,
    runs: u32,
}

pub struct References<B>(VecDeque<Issued<B>>);

impl<B> Default for References<B> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

pub fn is_reference(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.len() == DIGITS && rest.bytes().all(|it| it.is_ascii_hexdigit()))
}

impl<B: Clone + PartialEq> References<B> {
    /// Asking again renews the same reference, so that searching fills no table. `random` holds hex digits.
    pub fn issue(
        &mut self,
        prefix: &str,
        agent: &str,
        binding: B,
        now_ms: f64,
        random: impl FnOnce() -> String,
    ) -> String {
        let holds = |it: &Issued<B>| now_ms < it.expires_ms && it.runs < MAX_RUNS;
        let known = self.0.iter().position(|it| *it.agent == *agent && it.binding == binding && holds(it));
        let id = known.and_then(|at| self.0.remove(at)).map(|issued| issued.id);
        let id = id.unwrap_or_else(|| {
            prefix.chars().chain(random().chars().filter(char::is_ascii_hexdigit).take(DIGITS)).collect()
        });
        if self.0.len() >= MAX_REFERENCES {
            self.0.pop_front();
        }
        self.0.push_back(Issued {
            id: id.clone(),
            agent: agent.into(),
            binding,
            expires_ms: now_ms + LIFE_MINUTES * 60_000.0,
            runs: 0,
        });
        id
    }

    pub fn check(&self, id: &str, agent: &str, now_ms: f64) -> Result<B, Stale> {
        let issued = self.0.iter().find(|it| it.id == id && *it.agent == *agent).ok_or(Stale::Unknown)?;
        (now_ms < issued.expires_ms && issued.runs < MAX_RUNS).then(|| issued.binding.clone()).ok_or(Stale::Expired)
    }

    pub fn spend(&mut self, id: &str, agent: &str, now_ms: f64) -> Result<(), Stale> {
        self.check(id, agent, now_ms)?;
        self.0.iter_mut().filter(|issued| issued.id == id).for_each(|issued| issued.runs += 1);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn binding(document: &str) -> Binding {
        let tool = Rc::new(Definition::parse(r#"{"name":"a","description":"b"}"#).unwrap());
        Binding { tab: 1, origin: "https://a.test".into(), document: document.into(), tool }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn serves_one_agent_for_a_time_and_a_number_of_runs() {
        let mut references = References::default();
        let id = references.issue(SITE, "ada", binding("d"), 0.0, || "01234567-89ab-4def".into());
        assert!(is_reference(&id, SITE) && !is_reference(&id, SERVER) && !is_reference("site_tools", SITE));
        assert_eq!(references.check(&id, "bob", 0.0), Err(Stale::Unknown));
        assert_eq!(references.check(&id, "ada", 599_999.0), Ok(binding("d")));
        assert_eq!(references.check(&id, "ada", 600_000.0), Err(Stale::Expired));
        assert_eq!((0..100).filter(|_| references.spend(&id, "ada", 1.0).is_ok()).count(), 64);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn is_renewed_only_while_it_holds() {
        let mut references = References::default();
        let mut issue = |document, now_ms, digit: &str| {
            references.issue(SITE, "ada", binding(document), now_ms, || digit.repeat(12))
        };
        let first = issue("d", 0.0, "a");
        assert_eq!(issue("d", 500_000.0, "b"), first);
        assert_ne!(issue("other", 500_000.0, "c"), first);
        assert_ne!(issue("d", 1_100_000.0, "d"), first);
    }
}
