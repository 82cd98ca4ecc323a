//! The shortcut and the address bar's keyword, which open the hub.

use crate::js::{self, run};
use js_sys::Array;
use serde_json::json;
use tabwire_protocol::{register::TYPED_TASK, stored::seal};

/// Takes one of Chrome's events. The calls are made at once and in order, so nothing need be awaited.
pub fn open_hub(event: &str, args: &Array) {
    match event {
        "commands.onCommand" if args.get(0) == "open-hub" => drop(run("tabs.create", json!([{"url": "hub.html"}]))),
        "omnibox.onInputEntered" => {
            let task = seal(TYPED_TASK.version, &args.get(0).as_string());
            drop(run("storage.session.set", json!([{TYPED_TASK.name: task}])));
            // The time makes it a new route, should the hub be open in this tab already.
            let url = format!(
                "{}/hub.html#/tasks/typed/{}",
                js::text(&js::global("location"), "origin"),
                js_sys::Date::now()
            );
            drop(match args.get(1).as_string().as_deref() {
                Some("currentTab") => run("tabs.update", json!([{"url": url}])),
                place => run("tabs.create", json!([{"url": url, "active": place != Some("newBackgroundTab")}])),
            });
        }
        _ => {}
    }
}
