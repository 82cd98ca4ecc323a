//! The open tabs, as the hub cares about them: sites that offer tools, and the page beside the side panel.

use super::state::Hub;
use crate::{chrome, kit::*, route, words};
use gloo_timers::callback::Timeout;
use leptos::{ev, prelude::*};
use serde_json::json;
use tabwire_protocol::{
    hub::{Attachment, EnrolSite, FindSiteOffers, SiteOffer},
    link::Consent,
};

/// Chrome tells of a load in several events.
const SETTLE_MS: u32 = 100;
/// A page may register its tools some time after it has loaded, and nothing tells of that.
const LATE_MS: u32 = 2500;

/// Notifies when the tabs may have changed, while this page can be seen.
fn tab_changes() -> Trigger {
    let (changed, timers) = (Trigger::new(), StoredValue::new_local(Vec::new()));
    let notify = move || {
        if !document().hidden() && !changed.is_disposed() {
            changed.notify();
        }
    };
    let stir = move || drop(timers.try_set_value([SETTLE_MS, LATE_MS].map(|wait| Timeout::new(wait, notify)).into()));
    ["tabs.onActivated", "tabs.onUpdated", "tabs.onRemoved"].into_iter().for_each(|event| chrome::on(event, stir));
    let listener = window_event_listener(ev::visibilitychange, move |_| stir());
    on_cleanup(move || listener.remove());
    changed
}

#[derive(Clone, PartialEq)]
struct Tab {
    id: i32,
    url: String,
    title: String,
}

/// The web page that this window shows.
async fn front_tab() -> Result<Option<Tab>, String> {
    let tab = chrome::call("tabs.query", json!([{"active": true, "currentWindow": true}])).await?[0].take();
    let text = |key: &str| tab[key].as_str().unwrap_or_default().to_owned();
    let id = tab["id"].as_i64().filter(|_| text("url").starts_with("http"));
    Ok(id.map(|id| Tab { id: id as i32, url: text("url"), title: text("title") }))
}

/// The page beside the side panel, which goes with a task unless the person takes it off.
#[derive(Clone, Copy)]
pub struct Beside {
    tab: Memo<Option<Tab>>,
    is_wanted: RwSignal<bool>,
}

impl Beside {
    pub fn watch(is_wanted: bool) -> Self {
        let changed = tab_changes();
        let tab = load(move || {
            changed.track();
            front_tab()
        });
        Self { tab: Memo::new(move |_| tab.get().flatten()), is_wanted: RwSignal::new(is_wanted) }
    }

    pub fn attachment(self) -> Option<Attachment> {
        self.tab.get_untracked().filter(|_| self.is_wanted.get_untracked()).map(|tab| Attachment::Tab { id: tab.id })
    }

    pub fn sent(self) {
        self.is_wanted.set(false);
    }

    pub fn chip(self) -> AnyView {
        let flip = move || {
            self.is_wanted.update(|is_wanted| *is_wanted = !*is_wanted);
            focus_soon(".composer textarea");
        };
        live(move || match (self.tab.get(), self.is_wanted.get()) {
            (None, _) => nothing(),
            (Some(_), false) => button_with("chip", all([icon(Icon::PLUS), plain("Add this page")]), flip),
            (Some(tab), true) => {
                let name = if tab.title.is_empty() { words::site(&tab.url) } else { &tab.title };
                block(
                    "chip",
                    [
                        icon(Icon::TAB),
                        text_in("span", "clip", name),
                        icon_button(Icon::CLOSE, "Leave this page out", flip),
                    ],
                )
            }
        })
    }
}

/// One offer for each origin. The side panel asks only the page beside it.
fn offers(hub: Hub, only_front: bool) -> Remote<Vec<SiteOffer>> {
    let changed = tab_changes();
    load(move || {
        changed.track();
        hub.agents.value.track();
        let is_allowed = hub.consent.get() == Consent::Given;
        async move {
            if !is_allowed {
                return Err("No page is looked at until agents are allowed.".to_owned());
            }
            let tab_id = if only_front { front_tab().await?.map(|tab| tab.id) } else { None };
            if only_front && tab_id.is_none() {
                return Ok(Vec::new());
            }
            hub.worker.ask(FindSiteOffers { tab_id }).await
        }
    })
}

/// Allows the origin, and has its agent take the next task.
fn enrol(hub: Hub, offer: &SiteOffer, done: impl Fn() + Clone + 'static) -> impl Fn() + 'static {
    let request = EnrolSite { tab_id: offer.tab_id, origin: offer.origin.clone() };
    move || {
        let done = done.clone();
        hub.then(request.clone(), move |agent| {
            hub.draft(None).agent.set(agent.id.clone());
            hub.learn(agent);
            done();
            route::go("tasks");
            focus_soon(".composer textarea");
        });
    }
}

/// A chip for each site that offers tools and has no agent yet.
pub fn chips(hub: Hub) -> AnyView {
    let (offers, declined) = (offers(hub, hub.is_panel), RwSignal::new(Vec::new()));
    let fresh = Memo::new(move |_| {
        let mut seen = declined.get();
        let mut offers = offers.get().unwrap_or_default();
        offers.retain(|offer| {
            offer.agent.is_none() && !seen.contains(&offer.origin) && {
                seen.push(offer.origin.clone());
                true
            }
        });
        offers
    });
    let chip = move |offer: SiteOffer| {
        let them = if offer.tools == 1 { "it" } else { "them" };
        let asks = format!(
            "{} offers {}. Use {them}?",
            words::site(&offer.origin),
            words::count(offer.tools as usize, "tool")
        );
        let accept =
            button_with("", all([icon(Icon::SPARK), text_in("span", "wrap", &asks)]), enrol(hub, &offer, || ()));
        block(
            "chip offer",
            [accept, icon_button(Icon::CLOSE, "Not now", move || declined.write().push(offer.origin.clone()))],
        )
    };
    block("row flow chips", [list(fresh, |offer| (offer.tab_id, offer.origin.clone(), offer.tools), chip, nothing)])
}

pub fn finder(hub: Hub) -> AnyView {
    let is_open = RwSignal::new(false);
    let row = move |offer: SiteOffer| {
        let site = words::site(&offer.origin).to_owned();
        let label = if offer.agent.is_some() { "Choose" } else { "Use tools" };
        let choose =
            button_for("", label, &format!("of {site}"), enrol(hub, &offer, move || _ = is_open.try_set(false)));
        setting(site, format!("{} · {}", words::count(offer.tools as usize, "tool"), offer.title), choose)
    };
    let content = move || {
        let offers = offers(hub, false);
        // The same answer again must not take the focus off a button.
        let found = Memo::new(move |_| offers.value.get());
        live(move || match found.get() {
            None => loading(),
            Some(Err(why)) => error(&why),
            Some(Ok(offers)) if offers.is_empty() => {
                empty("No open tab offers tools", "A site that supports WebMCP is listed here while it is open.")
            }
            Some(Ok(offers)) => block("card rows", offers.into_iter().map(row)),
        })
    };
    let open =
        button_with("button quiet", all([icon(Icon::GLOBE), plain("Find site tools")]), move || is_open.set(true));
    all([open, dialog("Tabs that offer tools", is_open, content)])
}
