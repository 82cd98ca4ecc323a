//! Takes Chrome's events to the hooks that may hear of them.

mod events;
mod ripples;

pub use events::{EVENTS, find};
pub use ripples::Ripples;

use crate::{
    Shop,
    shelf::Item,
    triggers::{Action, Cause, Trigger, When},
};
use events::{Event, put};
use ripples::MAX_CHAIN;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::time::UNIX_EPOCH;
use tabwire_protocol::{
    ToolError,
    register::{self, Kept},
};

const MAX_URL_BYTES: usize = 8000;

/// An event on the user's deny list.
#[derive(Clone, Serialize, Deserialize)]
pub struct Denied(String);

impl Item for Denied {
    const KEPT: Kept = register::DENIED_EVENTS;
    const NOUN: &'static str = "denied event";

    fn id(&self) -> &str {
        &self.0
    }
}

/// One event, with what had to be looked up.
struct Heard {
    event: &'static Event,
    payload: Map<String, Value>,
    /// Every address that the payload says something about.
    urls: Vec<String>,
    /// The agent whose tab it happened in.
    tab_owner: Option<String>,
    began_ms: f64,
}

impl Heard {
    fn is_for(&self, hook: &Trigger) -> bool {
        let When::Event { matching, .. } = &hook.when else { return false };
        let url = self.payload.get("url").and_then(Value::as_str).unwrap_or_default();
        // Like its owner, a hook learns nothing of other agents' tabs. So the tabs of runs set off no hook.
        self.tab_owner.as_ref().is_none_or(|agent| *agent == hook.owner)
            && matching.as_ref().is_none_or(|part| url.to_lowercase().contains(part))
    }

    /// A flow's tab has no owner in these: they name no tab, or come before it is adopted.
    fn flows_can_cause_it(&self) -> bool {
        let is_blank = self.payload.get("url").is_none_or(|url| url == "about:blank");
        ["history.", "downloads.", "windows."].iter().any(|api| self.event.name.starts_with(api))
            || (self.payload.contains_key("tab_id") && is_blank)
    }

    fn is_on_site_of(&self, flow: &Action) -> bool {
        let origin = |url: &String| url::Url::parse(url).ok().map(|url| url.origin());
        matches!(flow, Action::Flow(_))
            && self.urls.iter().any(|url| flow.urls().iter().any(|own| origin(own) == origin(url)))
    }
}

impl Shop {
    /// A list that cannot be read denies everything.
    pub(crate) async fn is_denied(&self, event: &str) -> bool {
        !self.denied.open(&self.engine).await.is_ok_and(|shelf| shelf.with_id(event).is_none())
    }

    pub(crate) async fn set_denied(&self, event: &str, is_denied: bool) -> Result<(), ToolError> {
        let (event, mut shelf) = (find(event)?.name, self.denied.open(&self.engine).await?);
        self.rearm();
        if is_denied { shelf.put(Denied(event.into())).await } else { shelf.remove(event).await }
    }

    async fn live_hooks(&self, event: &Event) -> Vec<Trigger> {
        let Ok(shelf) = self.triggers.open(&self.engine).await else { return Vec::new() };
        let hooks: Vec<_> = shelf.iter().filter(|it| !it.paused && it.event() == Some(event.name)).cloned().collect();
        drop(shelf);
        if hooks.is_empty() || self.is_denied(event.name).await || self.engine.admit_call().is_err() {
            Vec::new()
        } else {
            hooks
        }
    }

    /// The loader listens for all, as it cannot know which woke the worker. Those that no hook needs are let go here.
    pub(crate) async fn choose_listeners(&self) {
        for event in &EVENTS {
            self.host.listen(event.name, !self.live_hooks(event).await.is_empty());
        }
    }

    pub(crate) fn on_hooked_event(&self, name: &str, args: &Value) {
        let Some((event, payload)) = find(name).ok().and_then(|event| Some((event, event.payload(args)?))) else {
            return;
        };
        let of_closed = |tab| self.last_closed.borrow().clone().filter(|closed| closed.0 == tab).map(|closed| closed.1);
        let tab_owner = tab_in(&payload).and_then(|tab| self.engine.owner_of(tab).or_else(|| of_closed(tab)));
        let mut heard = Heard { event, payload, urls: Vec::new(), tab_owner, began_ms: self.engine.now() };
        self.spawn(async move |shop| {
            let hooks = shop.live_hooks(event).await;
            if !hooks.is_empty() && shop.look_up(&mut heard).await.is_some() {
                hooks.iter().filter(|hook| heard.is_for(hook)).for_each(|hook| shop.tell(hook, &heard));
            }
        });
    }

    /// Gives `None` unless every agent may see all that the event is about.
    async fn look_up(&self, heard: &mut Heard) -> Option<()> {
        let mut found = Value::Null;
        if let Some(tab) = tab_in(&heard.payload) {
            if let Ok(tab) = self.engine.platform.browser.tab(tab).await {
                found = json!({"url": tab.url, "title": tab.title});
                heard.urls.extend(tab.pending_url.into_iter().chain([tab.url]));
            }
            // Chrome tells of a new tab before its agent has adopted it.
            heard.tab_owner = heard.tab_owner.take().or(self.engine.owner_of(tab));
        }
        if heard.event.name == "downloads.onChanged" {
            let item = self
                .host
                .chrome("downloads.search", json!([{"id": heard.payload.get("id")?}]))
                .await
                .ok()?
                .get(0)?
                .clone();
            let began = humantime::parse_rfc3339(item["startTime"].as_str()?).ok()?;
            heard.began_ms = began.duration_since(UNIX_EPOCH).ok()?.as_millis() as f64;
            let filename = item["filename"].as_str()?.rsplit(['/', '\\']).next();
            found = json!({"url": item["url"], "final_url": item["finalUrl"], "referrer_url": item["referrer"], "filename": filename});
        }
        heard.event.fields().for_each(|field| put(&mut heard.payload, field, &found[field]));
        let urls = heard.payload.iter().filter(|(field, _)| field.ends_with("url")).filter_map(|(_, url)| url.as_str());
        heard.urls.extend(urls.map(String::from));
        let is_open = |url: &String| {
            url.len() <= MAX_URL_BYTES && (url.starts_with("chrome://newtab") || self.engine.is_open_to_all(url))
        };
        heard.urls.iter().all(is_open).then_some(())
    }

    fn tell(&self, hook: &Trigger, heard: &Heard) {
        let depth = self.ripples.depth(heard.began_ms, heard.flows_can_cause_it());
        let cause = Cause { event: Some(heard.payload.clone().into()), depth, ..Cause::new(heard.event.name) };
        match hook.action {
            Action::Script { .. } => self.set_off(hook, cause),
            // The flow's own visit or download.
            _ if depth > 0 && heard.flows_can_cause_it() && heard.is_on_site_of(&hook.action) => {}
            _ if depth >= MAX_CHAIN => {
                self.skip(
                    hook,
                    cause,
                    format!("{MAX_CHAIN} runs in a row may each have set off the next, so the chain ends here."),
                );
            }
            _ => self.set_off(hook, cause),
        }
    }
}

fn tab_in(payload: &Map<String, Value>) -> Option<i32> {
    payload.get("tab_id")?.as_f64().map(|id| id as i32)
}
