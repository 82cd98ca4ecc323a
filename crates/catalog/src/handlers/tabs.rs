//! Tabs, groups, windows, and those that have closed.

use crate::{
    call::{Call, items},
    errors::{Answer, Refusal, bad},
    guards::id_in,
};
use serde_json::{Value, json};

const CLOSE_MS: f64 = 15_000.0;

pub async fn run(call: &mut Call) -> Answer {
    let tab = call.args["tab_id"].clone();
    match call.name() {
        "duplicate_tab" => duplicate(call).await,
        "set_tab_zoom" => {
            if call.args["zoom_factor"].as_f64() != Some(0.0) {
                call.bound("zoom_factor", 0.25..=5.0)?;
            }
            // Chrome's default scope would zoom the site in the user's tabs too, for good.
            call.change("tabs.setZoomSettings", json!([tab, {"scope": "per-tab"}])).await?;
            call.forward().await?;
            call.read("tabs.getZoom", json!([tab])).await
        }
        "discard_tab" if call.read("tabs.get", json!([tab])).await?["active"] == true => {
            Err(bad("tab_id", "is in front in its window, and only a background tab can be unloaded"))
        }
        "highlight_tabs" => highlight(call).await,
        "list_tab_groups" => {
            let (groups, tabs) = (call.forward().await?, call.read("tabs.query", json!([{}])).await?);
            Ok(items(groups).filter_map(|group| with_members(call, group, &tabs)).collect())
        }
        "group_tabs" | "update_tab_group" => {
            if call.has("tab_ids") {
                // Without a window, Chrome would move the tabs to the user's.
                let window = call.read("tabs.get", json!([call.args["tab_ids"][0]])).await?["window_id"].take();
                let options = json!([{"tabIds": call.args["tab_ids"], "createProperties": {"windowId": window}}]);
                call.args["group_id"] = call.change("tabs.group", options).await?;
            } else {
                call.needs_one_of(&["title", "color", "collapsed"])?;
            }
            let (group, tabs) = (call.forward().await?, call.read("tabs.query", json!([{}])).await?);
            Ok(with_members(call, group, &tabs).into())
        }
        "list_windows" => {
            let windows = items(call.forward().await?);
            let is_ours = |window: &Value| items(window["tabs"].clone()).all(|tab| call.shows_own_page(&tab));
            Ok(windows.filter(|window| !is_ours(window)).map(|window| with_tabs(call, window)).collect())
        }
        "create_window" => {
            let window = call.forward().await?;
            let tab = id_in("", &window["tabs"][0]["id"])?;
            call.context.adopt_tab(tab);
            if call.has("url") {
                call.context
                    .nested("navigate", json!({"url": call.args["url"], "tab_id": tab, "snapshot": false}), false)
                    .await?;
            }
            Ok(with_tabs(call, window))
        }
        "move_window" => {
            call.needs_one_of(&["left", "top", "width", "height", "state"])?;
            call.forward().await
        }
        "close_window" => {
            let tabs: Vec<_> =
                items(call.read("tabs.query", json!([{"windowId": call.args["window_id"]}])).await?).collect();
            for tab in &tabs {
                call.admit_tab(id_in("", &tab["id"])?).await?;
            }
            call.question["tabs"] = tabs.iter().map(|tab| tab["url"].clone()).collect();
            call.forward().await?;
            // Chrome answers before the window has closed, which a page's question can prevent.
            let is_gone = |all: &Value| items(all.clone()).all(|window| window["id"] != call.args["window_id"]);
            if !is_gone(&call.settle("windows.getAll", json!([]), CLOSE_MS, is_gone).await?) {
                let why = "the window is still open. A page in it may be asking the user whether to leave";
                return Err(Refusal::DidNotTake(why.into()).into());
            }
            Ok(Value::Null)
        }
        "list_recently_closed" => Ok(items(call.forward().await?).filter_map(|entry| closed(call, entry)).collect()),
        "restore_closed" => restore(call).await,
        "list_synced_devices" => Ok(items(call.forward().await?).flat_map(synced_tabs).collect()),
        _ => call.forward().await,
    }
}

/// Chrome's own copy always takes the focus, so one in the background is a new tab.
async fn duplicate(call: &mut Call) -> Answer {
    if call.args["active"] == true {
        let copy = call.forward().await?;
        call.context.adopt_tab(id_in("", &copy["id"])?);
        return Ok(copy);
    }
    let url = call.read("tabs.get", json!([call.args["tab_id"]])).await?["url"].take();
    let copy = call.context.nested("new_tab", json!({"url": url}), true).await?;
    call.read("tabs.get", json!([copy.data["id"]])).await
}

async fn highlight(call: &mut Call) -> Answer {
    let mut tabs = Vec::new();
    for id in items(call.args["tab_ids"].clone()) {
        tabs.push(call.read("tabs.get", json!([id])).await?);
    }
    let window = &tabs[0]["window_id"];
    if tabs.iter().any(|tab| tab["window_id"] != *window) {
        return Err(bad("tab_ids", "must all be in one window"));
    }
    let places: Vec<_> = tabs.iter().map(|tab| &tab["index"]).collect();
    call.change("tabs.highlight", json!([{"windowId": window, "tabs": places}])).await
}

fn shown_ids<'a>(call: &Call, tabs: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    tabs.filter(|tab| call.shows_tab(tab)).map(|tab| tab["id"].clone()).collect()
}

/// A group with no tab to show is not shown either.
fn with_members(call: &Call, mut group: Value, tabs: &Value) -> Option<Value> {
    let ids = shown_ids(call, tabs.as_array()?.iter().filter(|tab| tab["group_id"] == group["id"]));
    group["tab_ids"] = (!ids.is_empty()).then_some(ids)?.into();
    Some(group)
}

fn with_tabs(call: &Call, mut window: Value) -> Value {
    window["tab_ids"] = shown_ids(call, window["tabs"].as_array().into_iter().flatten()).into();
    window
}

fn tabs_of(entry: &Value) -> Vec<Value> {
    if entry["tab"].is_object() { vec![entry["tab"].clone()] } else { items(entry["window"]["tabs"].clone()).collect() }
}

/// A closed tab or window, unless it would bring back a page that the agent may not have.
fn closed(call: &Call, entry: Value) -> Option<Value> {
    let (kind, tabs) = (if entry["tab"].is_object() { "tab" } else { "window" }, tabs_of(&entry));
    let is_open = |tab: &Value| {
        tab["url"].as_str().is_some_and(|url| url.starts_with("chrome://newtab") || call.context.may_list(url))
    };
    let first = tabs.iter().find(|tab| tab["url"].as_str().is_some_and(|url| url.starts_with("http")))?;
    tabs.iter().all(is_open).then(|| {
        json!({
            "session_id": entry[kind]["session_id"], "kind": kind, "title": first["title"], "url": first["url"],
            "tab_count": (kind == "window").then_some(tabs.len()), "last_modified": entry["last_modified"],
        })
    })
}

async fn restore(call: &mut Call) -> Answer {
    let wanted = call.args["session_id"].clone();
    let entries = items(call.read("sessions.getRecentlyClosed", json!([])).await?);
    let found =
        entries.filter_map(|entry| closed(call, entry)).find(|it| wanted.is_null() || it["session_id"] == wanted);
    let mut entry = found.ok_or(Refusal::Missing("closed tab or window", "list_recently_closed"))?;
    call.args["session_id"] = entry["session_id"].clone();
    let shown = call.read("tabs.query", json!([{"active": true}])).await?;
    let front = call.read("windows.getLastFocused", json!([])).await.unwrap_or_default();
    let restored = tabs_of(&call.forward().await?);
    // Chrome can only restore to the front.
    if call.args["active"] != true {
        for tab in items(shown).filter(|tab| restored.iter().any(|new| new["window_id"] == tab["window_id"])) {
            call.change("tabs.update", json!([tab["id"], {"active": true}])).await?;
        }
        if front["focused"] == true && restored.iter().any(|new| new["window_id"] != front["id"]) {
            call.change("windows.update", json!([front["id"], {"focused": true}])).await?;
        }
    }
    entry["tab_ids"] = restored.iter().map(|tab| tab["id"].clone()).collect();
    Ok(entry)
}

fn synced_tabs(mut device: Value) -> impl Iterator<Item = Value> {
    items(device["sessions"].take()).flat_map(move |entry| {
        let mut tabs = tabs_of(&entry);
        for tab in &mut tabs {
            (tab["device_name"], tab["last_modified"]) =
                (device["device_name"].clone(), entry["last_modified"].clone());
        }
        tabs
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_device_gives_one_row_for_each_tab() {
        let window = json!({"last_modified": 5, "window": {"tabs": [{"url": "a"}, {"url": "b"}]}});
        let rows: Vec<_> = synced_tabs(json!({"device_name": "Phone", "sessions": [window]})).collect();
        assert_eq!(rows[1], json!({"url": "b", "device_name": "Phone", "last_modified": 5}));
        assert_eq!(rows.len(), 2);
    }
}
