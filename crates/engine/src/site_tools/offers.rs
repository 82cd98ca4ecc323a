//! What the hub's pages need in order to make a site an agent. No tool reaches it.

use super::Answer;
use crate::{
    Context, Engine,
    gate::origin,
    platform::{TabId, TabInfo},
};
use futures::future::join_all;
use serde_json::json;
use std::rc::Rc;
use tabwire_protocol::{
    ToolError,
    audit::INSIDE,
    panel::{Grant, Verdict},
};

/// A polyfill answers after a timer, which Chrome slows to one a second in a background tab.
const ANSWER_MS: f64 = 2500.0;

/// A tab whose page offers tools.
pub struct Offer {
    pub tab: TabInfo,
    pub origin: String,
    pub tools: usize,
}

impl Engine {
    /// Counts the tools of one tab or of all, except on sites that the person has closed to agents.
    pub async fn site_offers(self: &Rc<Self>, only: Option<TabId>) -> Result<Vec<Offer>, ToolError> {
        self.admit_call()?;
        let is_denied = |url: &str| {
            self.settings.borrow().site_rules.deciding(url).is_some_and(|rule| rule.verdict == Verdict::Deny)
        };
        let mut tabs = self.platform.browser.tabs().await?;
        tabs.retain(|tab| {
            only.is_none_or(|only| only == tab.id) && !tab.discarded && !tab.frozen && !is_denied(&tab.url)
        });
        Ok(join_all(tabs.into_iter().map(|tab| self.offer_in(tab))).await.into_iter().flatten().collect())
    }

    async fn offer_in(self: &Rc<Self>, tab: TabInfo) -> Option<Offer> {
        let site = origin(&tab.url).filter(|_| tab.url.starts_with("http"))?;
        let asked = self.platform.page_scripts.ask_site(tab.id, None, json!({"op": "count"}));
        let (document, answer) = self.platform.runtime.within(ANSWER_MS, asked).await?.ok()?;
        let answer = serde_json::from_value::<Answer>(answer).ok().filter(|answer| answer.count > 0)?;
        // The tab may have moved on while it was asked.
        let frames = self.platform.browser.frames(tab.id).await.ok()?;
        frames.iter().find(|frame| frame.document_id == document && origin(&frame.url).as_ref() == Some(&site))?;
        self.note_count(tab.id, &document, &site, &answer);
        Some(Offer { tab, origin: site, tools: answer.count })
    }

    /// The person lets agents read an origin's tools, and this caller in the browser read and act there.
    pub async fn enrol_site(self: &Rc<Self>, origin: &str, name: &str) -> Result<(), ToolError> {
        self.change_allowed(|allowed| {
            allowed.0.entry(origin.into()).or_default();
        })
        .await?;
        let grant = Grant { agent: format!("{INSIDE}{name}"), tool: None, site: Some(origin.into()) };
        self.record_user("enrol_site", grant.agent.clone(), Some(origin));
        self.change_settings(|settings| {
            settings.grants.retain(|other| *other != grant);
            settings.grants.push(grant);
        });
        Ok(())
    }
}

impl Context {
    /// The name of the site's or server's tool that this agent's reference stands for.
    pub fn foreign_tool_name(&self, reference: &str) -> Option<String> {
        let binding = self.engine.site_tools.references.borrow().check(reference, &self.agent, self.engine.now());
        let tool =
            binding.map(|binding| binding.tool).or_else(|_| self.remote_tool(reference).map(|remote| remote.tool));
        tool.ok().map(|tool| tool.name.clone())
    }
}
