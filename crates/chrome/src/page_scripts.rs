//! `chrome.userScripts`, and the way into a page's own world for its WebMCP tools.

use crate::js::{self, run};
use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use js_sys::{Array, Reflect};
use serde_json::{Value, json};
use tabwire_engine::platform::{BrowserError, BrowserResult, PageScripts, Registration, TabId};

/// A page decides what comes back, so its size is checked before it is copied.
const MAX_ANSWER_CHARS: u32 = 2 << 20;

pub struct ChromePageScripts;

#[async_trait(?Send)]
impl PageScripts for ChromePageScripts {
    async fn registered(&self) -> BrowserResult<Vec<String>> {
        let all = Array::from(&js::call_js("userScripts.getScripts", &Array::new()).await?);
        Ok(all.iter().map(|script| js::text(&script, "id")).collect())
    }

    async fn register(&self, script: &Registration, exists: bool) -> BrowserResult<()> {
        let Registration { id, matches, excludes, js, run_at, world } = script;
        let script = json!({
            "id": id, "matches": matches, "excludeMatches": excludes, "js": [{"code": js}], "runAt": run_at, "world": world,
        });
        run(if exists { "userScripts.update" } else { "userScripts.register" }, json!([[script]])).await
    }

    async fn unregister(&self, id: &str) -> BrowserResult<()> {
        run("userScripts.unregister", json!([{"ids": [id]}])).await
    }

    fn ask_site(
        &self,
        tab: TabId,
        document: Option<&str>,
        request: Value,
    ) -> LocalBoxFuture<'static, BrowserResult<(String, Value)>> {
        let target = document.map_or_else(|| json!({"tabId": tab}), |id| json!({"tabId": tab, "documentIds": [id]}));
        let injection =
            js::to_js(&json!({"target": target, "world": "MAIN", "injectImmediately": true, "args": [request]}));
        let _ = Reflect::set(&injection, &"func".into(), &js::global("glue.askSite"));
        let asked = js::call_js("scripting.executeScript", &Array::of1(&injection));
        Box::pin(async move {
            let result = js::get(&asked.await?, "0");
            let document = js::get(&result, "documentId").as_string().ok_or(BrowserError::NoDocument)?;
            let text = js_sys::JSON::stringify(&js::get(&result, "result")).ok();
            let text = text.filter(|text| text.is_string() && text.length() <= MAX_ANSWER_CHARS).map(String::from);
            Ok((document, text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()))
        })
    }
}
