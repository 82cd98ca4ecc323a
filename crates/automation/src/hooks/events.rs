//! The events that a hook can be set on, and what it is told of each.

use crate::{
    triggers::{Action, When},
    words::{bad, quoted},
};
use serde_json::{Map, Value};
use tabwire_page::text;
use tabwire_protocol::{ToolError, register};

/// Starts the name of each alarm, notification and menu item of an agent. The extension's own are not told.
const AGENTS: &str = "catalog/";
/// The stored settings whose changes are told. The rest is bookkeeping, which every run changes.
const SETTINGS: [&str; 3] = [register::SETTINGS.name, register::MODELS.name, register::SITE_TOOLS.name];
const MAX_TEXT_CHARS: usize = 2000;

pub struct Event {
    pub name: &'static str,
    /// Completes "whenever".
    pub about: &'static str,
    /// `field=path` for each field, with its path in the listener's arguments. One with no path is looked up.
    fields: &'static str,
}

const fn event(name: &'static str, about: &'static str, fields: &'static str) -> Event {
    Event { name, about, fields }
}

const NAVIGATION: &str = "tab_id=0/tabId url=0/url";

pub static EVENTS: [Event; 32] = [
    event("tabs.onCreated", "a tab opens", "tab_id=0/id url=0/pendingUrl"),
    event(
        "tabs.onUpdated",
        "a tab's address, title or status changes",
        "tab_id=0 url=2/url title=2/title status=1/status",
    ),
    event("tabs.onRemoved", "a tab closes", "tab_id=0 window_id=1/windowId"),
    event("tabs.onActivated", "a tab comes to the front", "tab_id=0/tabId url title"),
    event("tabs.onAttached", "a tab moves to another window", "tab_id=0 window_id=1/newWindowId url title"),
    event("tabs.onZoomChange", "a tab is zoomed", "tab_id=0/tabId zoom=0/newZoomFactor url title"),
    event("windows.onCreated", "a window opens", "window_id=0/id type=0/type"),
    event("windows.onRemoved", "a window closes", "window_id=0"),
    event("windows.onFocusChanged", "the focus goes to another window", "window_id=0"),
    event("bookmarks.onCreated", "a bookmark is added", "id=0 url=1/url title=1/title parent_id=1/parentId"),
    event("bookmarks.onRemoved", "a bookmark is removed", "id=0 url=1/node/url title=1/node/title"),
    event("bookmarks.onChanged", "a bookmark is edited", "id=0 url=1/url title=1/title"),
    event("bookmarks.onMoved", "a bookmark is moved", "id=0 parent_id=1/parentId index=1/index"),
    event("bookmarks.onChildrenReordered", "a bookmark folder is sorted", "id=0"),
    event("history.onVisited", "a visit is added to the history", "url=0/url title=0/title"),
    event("history.onVisitRemoved", "history is deleted", "all=0/allHistory"),
    event(
        "downloads.onCreated",
        "a download begins",
        "id=0/id url=0/url final_url=0/finalUrl referrer_url=0/referrer mime=0/mime",
    ),
    event(
        "downloads.onChanged",
        "a download ends, fails or resumes",
        "id=0/id state=0/state/current url final_url referrer_url filename",
    ),
    event("downloads.onErased", "a download leaves the list", "id=0"),
    event("webNavigation.onBeforeNavigate", "a tab is about to go to a page", NAVIGATION),
    event("webNavigation.onCommitted", "a tab arrives at a page", NAVIGATION),
    event("webNavigation.onCompleted", "a page has loaded", "tab_id=0/tabId url=0/url title"),
    event(
        "contextMenus.onClicked",
        "an agent's menu item is chosen",
        "name=0/menuItemId tab_id=1/id url=0/pageUrl frame_url=0/frameUrl link_url=0/linkUrl selection_text=0/selectionText",
    ),
    event("notifications.onClicked", "an agent's notification is clicked", "name=0"),
    event(
        "action.onClicked",
        "the toolbar button is clicked while it opens no popup",
        "tab_id=0/id url=0/url title=0/title",
    ),
    event("commands.onCommand", "one of tabwire's shortcuts is pressed", "command=0"),
    event("idle.onStateChanged", "the computer becomes idle, locked or active", "state=0"),
    event("alarms.onAlarm", "an agent's alarm goes off", "name=0/name"),
    event("storage.onChanged", "tabwire's settings change", "keys"),
    event("runtime.onStartup", "the browser starts", ""),
    event("runtime.onInstalled", "tabwire or Chrome is updated", "reason=0/reason"),
    event("runtime.onSuspend", "Chrome says that it will unload tabwire, which it rarely does", ""),
];

pub fn find(name: &str) -> Result<&'static Event, ToolError> {
    let name = name.trim().trim_start_matches("chrome.");
    let found = EVENTS.iter().find(|event| event.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| bad(format!("There is no event {}. Call list_hooks", quoted(name))))
}

impl Event {
    /// The optional permission that it needs.
    pub fn permission(&self) -> Option<&'static str> {
        self.name.split('.').next().filter(|api| ["bookmarks", "contextMenus", "history", "idle"].contains(api))
    }

    pub fn fields(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.fields.split_whitespace().filter_map(|field| field.split('=').next())
    }

    pub fn fields_in_words(&self) -> String {
        let fields = self.fields().collect::<Vec<_>>().join(", ").replace('_', " ");
        if fields.is_empty() { "nothing more".into() } else { fields }
    }

    pub fn when(&self, matching: Option<&str>) -> Result<When, ToolError> {
        match matching {
            Some(_) if !self.fields().any(|field| field == "url") => {
                Err(bad(format!("{} has no address for `matching`", self.name)))
            }
            Some(part) if part.contains('*') || part.len() > 500 => {
                Err(bad("`matching` is a plain part of an address, with no *"))
            }
            _ => Ok(When::Event { event: self.name.into(), matching: matching.map(str::to_lowercase) }),
        }
    }

    pub fn check_action(&self, action: &Action) -> Result<(), ToolError> {
        // An alarm comes too late to be traced to the run that set it.
        if self.name == "alarms.onAlarm" && matches!(action, Action::Steps(_) | Action::Task(_)) {
            return Err(bad("Steps or a task could set their own alarm without end. Call schedule_task instead"));
        }
        Ok(())
    }

    /// The listed fields and no others, or `None` if hooks are not told of this one.
    pub fn payload(&self, args: &Value) -> Option<Map<String, Value>> {
        let mut payload = Map::from_iter([("event".into(), self.name.into())]);
        for (field, path) in self.fields.split_whitespace().filter_map(|field| field.split_once('=')) {
            put(&mut payload, field, args.pointer(&format!("/{path}")).unwrap_or(&Value::Null));
        }
        if self.fields().any(|field| field == "name") {
            payload["name"] = payload.get("name")?.as_str()?.strip_prefix(AGENTS)?.into();
        }
        let is_told = match self.name {
            "tabs.onUpdated" => ["url", "title", "status"].iter().any(|key| !args[1][key].is_null()),
            "downloads.onChanged" => payload.contains_key("state"),
            "storage.onChanged" => {
                let keys: Vec<_> = SETTINGS.into_iter().filter(|key| !args[0][key].is_null()).collect();
                payload.insert("keys".into(), keys.clone().into());
                !keys.is_empty()
            }
            name => !name.starts_with("webNavigation.") || (args[0]["frameId"] == 0),
        };
        let is_private = args.as_array()?.iter().any(|arg| arg["incognito"] == true);
        (is_told && !is_private).then_some(payload)
    }
}

/// Adds a field that is not there yet. An address stays whole, since the site rules read it.
pub fn put(payload: &mut Map<String, Value>, field: &str, value: &Value) {
    let value = match value {
        Value::String(words) if words.is_empty() => return,
        Value::String(words) if !field.ends_with("url") => text::clip(&text::tidy(words), MAX_TEXT_CHARS).into(),
        Value::String(_) | Value::Number(_) | Value::Bool(_) => value.clone(),
        _ => return,
    };
    payload.entry(field).or_insert(value);
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn told(event: &str, args: Value) -> Option<Value> {
        find(event).unwrap().payload(&args).map(|mut payload| {
            payload.remove("event");
            payload.into()
        })
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_hook_is_told_only_the_listed_fields() {
        let folder = json!(["7", {"node": {"title": "A\nfolder", "children": [{"url": "https://bank.test/"}]}}]);
        assert_eq!(told("bookmarks.onRemoved", folder), Some(json!({"id": "7", "title": "A folder"})));
        let changes = json!([{"models": {"newValue": {"api_key": "sk-1"}}, "flows bank.test": {}}, "local"]);
        assert_eq!(told("storage.onChanged", changes), Some(json!({"keys": ["models"]})));
        assert_eq!(told("alarms.onAlarm", json!([{"name": "catalog/tea"}])), Some(json!({"name": "tea"})));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn bookkeeping_frames_and_private_windows_are_not_told() {
        for (event, args) in [
            ("storage.onChanged", json!([{"audit": {}}, "local"])),
            ("alarms.onAlarm", json!([{"name": "automation"}])),
            ("alarms.onAlarm", json!([{"name": ""}])),
            ("notifications.onClicked", json!(["approval"])),
            ("webNavigation.onCompleted", json!([{"frameId": 3, "url": "https://ads.test/"}])),
            ("tabs.onUpdated", json!([1, {"favIconUrl": "a"}, {}])),
            ("tabs.onCreated", json!([{"id": 1, "incognito": true}])),
        ] {
            assert_eq!(told(event, args), None, "{event}");
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn the_loader_listens_for_every_event() {
        let loader = include_str!("../../../../extension/loader.js");
        for event in &EVENTS {
            let (api, name) = event.name.split_once(".on").unwrap();
            let line = loader.lines().find_map(|line| line.strip_prefix(&format!("  {api}: \""))).unwrap_or_default();
            assert!(line.split([' ', '"']).any(|listed| listed == name), "{}", event.name);
        }
    }
}
