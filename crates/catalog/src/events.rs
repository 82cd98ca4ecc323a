//! The latest things that happened in the browser. They are kept in memory, and only while agents are allowed.

use crate::{AGENTS, Catalog, call::Call, guards::id_in};
use serde_json::{Value, json};
use tabwire_engine::Engine;
use tabwire_page::text;

const KEPT: usize = 500;

pub struct Recorded {
    event: Value,
    /// Whose tab it was then.
    owner: Option<String>,
}

impl Catalog {
    pub(crate) fn record(&self, engine: &Engine, name: &str, args: impl Fn() -> Value) {
        let agents = |name: &Value| Some(name.as_str()?.strip_prefix(AGENTS)?.to_owned());
        let describe: &dyn Fn(&Value) -> Option<Value> = match name {
            "tabs.onActivated" => &|args| Some(json!({"kind": "tab_activated", "tab_id": args[0]["tabId"]})),
            "tabs.onCreated" => &|args| Some(json!({"kind": "tab_opened", "tab_id": args[0]["id"]})),
            "tabs.onRemoved" => &|args| Some(json!({"kind": "tab_closed", "tab_id": args[0]})),
            "webNavigation.onCommitted" => &|args| {
                let url = text::clip(args[0]["url"].as_str()?, 2000);
                (args[0]["frameId"] == 0).then(|| json!({"kind": "navigated", "tab_id": args[0]["tabId"], "url": url}))
            },
            "downloads.onChanged" => &|args| {
                let state = args[0]["state"]["current"].as_str()?;
                Some(json!({"kind": format!("download_{state}"), "name": args[0]["id"]}))
            },
            "alarms.onAlarm" => &|args| Some(json!({"kind": "alarm", "name": agents(&args[0]["name"])?})),
            "notifications.onClicked" => {
                &|args| Some(json!({"kind": "notification_clicked", "name": agents(&args[0])?}))
            }
            "contextMenus.onClicked" => &|args| {
                let (click, name) = (&args[0], agents(&args[0]["menuItemId"])?);
                let url = click["frameUrl"].as_str().or(click["pageUrl"].as_str())?;
                let selection = click["selectionText"].as_str().map(|words| text::clip(words, 2000));
                Some(
                    json!({"kind": "menu_clicked", "name": name, "tab_id": args[1]["id"], "url": url, "selection_text": selection}),
                )
            },
            _ => return,
        };
        let Some(mut event) = engine.admit_call().ok().and_then(|()| describe(&args())) else { return };
        event["time"] = engine.now().into();
        let owner = id_in("", &event["tab_id"]).ok().and_then(|tab| engine.owner_of(tab));
        let mut events = self.events.borrow_mut();
        // Chrome tells of a tab before its agent has adopted it, and a closed one has no owner any more.
        let same_tab =
            events.iter_mut().filter(|earlier| owner.is_some() && earlier.event["tab_id"] == event["tab_id"]);
        same_tab.for_each(|earlier| earlier.owner.clone_from(&owner));
        events.truncate(KEPT - 1);
        events.push_front(Recorded { event, owner });
    }
}

pub fn recent(call: &Call) -> Value {
    let shown = |Recorded { event, owner }: &&Recorded| {
        owner.as_ref().is_none_or(|owner| **owner == *call.context.agent)
            && id_in("", &event["tab_id"]).ok().is_none_or(|tab| call.context.claims(tab))
            && event["time"].as_f64() >= call.args["since"].as_f64()
    };
    call.catalog.events.borrow().iter().filter(shown).map(|recorded| recorded.event.clone()).collect()
}
