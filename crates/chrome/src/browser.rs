//! Tabs, frames, the collector, downloads and notifications.

use crate::js::{self, call, run};
use async_trait::async_trait;
use futures::lock::Mutex;
use js_sys::{Array, Reflect};
use serde_json::{Value, json};
use std::{cell::RefCell, collections::HashMap, rc::Rc};
use tabwire_engine::platform::{
    Browser, BrowserError, BrowserResult, Collected, DownloadInfo, FrameInfo, TabId, TabInfo,
};

/// In the order that they need each other.
const COLLECTOR: [&str; 8] = [
    "collector/nodes.js",
    "collector/changes.js",
    "collector/facts.js",
    "collector/walk.js",
    "collector/pointer.js",
    "collector/guard.js",
    "collector/editing.js",
    "collector/requests.js",
];

#[derive(Default)]
pub struct ChromeBrowser {
    /// The documents that the collector is being put into, so that it goes in only once.
    injecting: RefCell<HashMap<String, Rc<Mutex<bool>>>>,
}

/// Gives the document that ran it, and the collector's answer if it has one.
async fn run_in_page(target: &Value, request: &str) -> BrowserResult<(String, Option<String>)> {
    let injection = js::to_js(&json!({"target": target, "injectImmediately": true, "args": [request]}));
    let _ = Reflect::set(&injection, &"func".into(), &js::global("glue.askCollector"));
    let result = js::get(&js::call_js("scripting.executeScript", &Array::of1(&injection)).await?, "0");
    let document = js::get(&result, "documentId").as_string().ok_or(BrowserError::NoDocument)?;
    Ok((document, js::get(&result, "result").as_string()))
}

#[async_trait(?Send)]
impl Browser for ChromeBrowser {
    async fn tabs(&self) -> BrowserResult<Vec<TabInfo>> {
        call("tabs.query", json!([{}])).await
    }

    async fn tab(&self, tab: TabId) -> BrowserResult<TabInfo> {
        call("tabs.get", json!([tab.max(0)])).await
    }

    async fn active_tab(&self) -> BrowserResult<Option<TabInfo>> {
        let tabs: Vec<TabInfo> = call("tabs.query", json!([{"active": true, "lastFocusedWindow": true}])).await?;
        Ok(tabs.into_iter().next())
    }

    async fn create_tab(&self) -> BrowserResult<TabInfo> {
        match call("tabs.create", json!([{"url": "about:blank", "active": false}])).await {
            // Chrome can run with no window at all.
            Err(BrowserError::Other(why)) if why.contains("No current window") => {
                let window = js::call_js(
                    "windows.create",
                    &Array::of1(&js::to_js(&json!({"url": "about:blank", "focused": false}))),
                )
                .await?;
                run("tabs.create", json!([{"url": "about:blank", "windowId": js::get(&window, "id").as_f64()}]))
                    .await?;
                js::from_js(js::get(&window, "tabs.0"))
            }
            created => created,
        }
    }

    async fn remove_tab(&self, tab: TabId) -> BrowserResult<()> {
        run("tabs.remove", json!([tab])).await
    }

    async fn activate_tab(&self, tab: TabId, raise_window: bool) -> BrowserResult<TabInfo> {
        let info: TabInfo = call("tabs.update", json!([tab, {"active": true}])).await?;
        if raise_window {
            run("windows.update", json!([info.window_id, {"focused": true}])).await?;
        }
        Ok(info)
    }

    async fn revive_tab(&self, tab: TabId) -> BrowserResult<()> {
        run("tabs.reload", json!([tab])).await
    }

    async fn group_tab(&self, tab: TabId, group: Option<i32>, title: &str) -> BrowserResult<i32> {
        // A group ends with its last tab.
        if let Some(group) = group
            && let Ok(group) = call("tabs.group", json!([{"tabIds": tab, "groupId": group}])).await
        {
            return Ok(group);
        }
        let window = self.tab(tab).await?.window_id;
        let group: i32 = call("tabs.group", json!([{"tabIds": tab, "createProperties": {"windowId": window}}])).await?;
        run("tabGroups.update", json!([group, {"title": title, "color": "cyan"}])).await?;
        Ok(group)
    }

    async fn frames(&self, tab: TabId) -> BrowserResult<Vec<FrameInfo>> {
        call::<Option<_>>("webNavigation.getAllFrames", json!([{"tabId": tab}])).await?.ok_or(BrowserError::NoTab)
    }

    async fn ask_collector(&self, tab: TabId, document: Option<&str>, request: &str) -> BrowserResult<Collected> {
        let in_document = |document: &str| json!({"tabId": tab, "documentIds": [document]});
        let (document, answer) =
            run_in_page(&document.map_or_else(|| json!({"tabId": tab}), in_document), request).await?;
        if let Some(text) = answer {
            return Ok(Collected { document: document.into(), text });
        }
        let target = in_document(&document);
        let once = self.injecting.borrow_mut().entry(document.clone()).or_default().clone();
        let injected = async {
            let mut is_in = once.lock().await;
            if !*is_in {
                run(
                    "scripting.executeScript",
                    json!([{"target": target, "injectImmediately": true, "files": COLLECTOR}]),
                )
                .await?;
                *is_in = true;
            }
            Ok::<_, BrowserError>(())
        };
        let injected = injected.await;
        self.injecting.borrow_mut().retain(|id, once| *id != document && Rc::strong_count(once) > 1);
        injected?;
        let text = run_in_page(&target, request).await?.1.ok_or(BrowserError::NoDocument)?;
        Ok(Collected { document: document.into(), text })
    }

    async fn download(&self, url: &str, since_ms: f64) -> BrowserResult<Option<DownloadInfo>> {
        let since = String::from(js_sys::Date::new(&since_ms.into()).to_iso_string());
        let found: Vec<Value> =
            call("downloads.search", json!([{"startedAfter": since, "orderBy": ["-startTime"]}])).await?;
        let own = found.into_iter().find(|item| item["url"] == url || item["finalUrl"] == url);
        Ok(own.and_then(|item| serde_json::from_value(item).ok()))
    }

    async fn notify(&self, id: &str, title: &str, message: &str, button: &str) -> BrowserResult<()> {
        let options = json!({"type": "basic", "iconUrl": "icons/128.png", "title": title, "message": message, "buttons": [{"title": button}], "requireInteraction": true});
        run("notifications.create", json!([id, options])).await
    }

    async fn clear_notification(&self, id: &str) -> BrowserResult<()> {
        run("notifications.clear", json!([id])).await
    }

    async fn keep_waking(&self, period_ms: f64) -> BrowserResult<()> {
        run("alarms.create", json!(["wake", {"periodInMinutes": period_ms / 60_000.0}])).await
    }

    fn reload_extension(&self) {
        drop(run("runtime.reload", json!([])));
    }

    fn retire_extension(&self, heir: Option<String>) {
        crate::succession::retire(heir);
    }

    fn is_mac(&self) -> bool {
        js::global("navigator.platform").as_string().is_some_and(|platform| platform.starts_with("Mac"))
    }

    fn brand(&self) -> String {
        let brands: Vec<Value> = js::from_js(js::global("navigator.userAgentData.brands")).unwrap_or_default();
        let own = brands
            .iter()
            .filter_map(|entry| entry["brand"].as_str())
            .find(|brand| !brand.contains("Brand") && *brand != "Chromium");
        own.and_then(|brand| brand.rsplit(' ').next()).unwrap_or("chromium").to_lowercase()
    }
}
