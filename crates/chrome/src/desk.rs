//! Optional permissions, the profile's address, the toolbar badge and the windows of the extension's own pages.

use crate::js::{self, call, run};
use async_trait::async_trait;
use js_sys::Array;
use serde_json::{Value, json};
use tabwire_engine::platform::{BrowserResult, Desk, TabId};

const PROMPT_SIZE: (i64, i64) = (460, 480);

pub struct ChromeDesk;

fn own_page(name: &str) -> String {
    format!("{}/{name}.html", js::text(&js::global("location"), "origin"))
}

/// Asked of Chrome each time, since the window outlives the worker and the person may close it.
async fn prompts() -> BrowserResult<Vec<Value>> {
    let tabs: Vec<Value> = call("tabs.query", json!([{"windowType": "popup"}])).await?;
    let url = own_page("prompt");
    Ok(tabs.into_iter().filter(|tab| tab["url"] == url || tab["pendingUrl"] == url).collect())
}

#[async_trait(?Send)]
impl Desk for ChromeDesk {
    async fn permissions(&self) -> Vec<String> {
        let manifest: Value = call("runtime.getManifest", json!([])).await.unwrap_or_default();
        let granted = self.all_permissions().await;
        let optional = manifest["optional_permissions"].as_array().into_iter().flatten().filter_map(Value::as_str);
        optional.map(String::from).filter(|name| granted.contains(name)).collect()
    }

    async fn all_permissions(&self) -> Vec<String> {
        let mut granted: Value = call("permissions.getAll", json!([])).await.unwrap_or_default();
        serde_json::from_value(granted["permissions"].take()).unwrap_or_default()
    }

    async fn drop_permissions(&self, names: &[&str]) -> BrowserResult<()> {
        run("permissions.remove", json!([{"permissions": names}])).await
    }

    async fn email(&self) -> Option<String> {
        let info: Value = call("identity.getProfileUserInfo", json!([{"accountStatus": "ANY"}])).await.ok()?;
        info["email"].as_str().filter(|email| !email.is_empty()).map(Into::into)
    }

    /// Once the switch has been on, the API stays in place and throws.
    async fn user_scripts(&self) -> bool {
        js::call_js("userScripts.getWorldConfigurations", &Array::new()).await.is_ok()
    }

    async fn open_prompt(&self, raise: bool) -> BrowserResult<Option<TabId>> {
        if let Some(open) = prompts().await?.first() {
            let change = if raise { json!({"focused": true}) } else { json!({"drawAttention": true}) };
            return run("windows.update", json!([open["windowId"], change])).await.map(|()| None);
        }
        let (width, height) = PROMPT_SIZE;
        let options =
            json!({"url": own_page("prompt"), "type": "popup", "focused": raise, "width": width, "height": height});
        let window: Value = call("windows.create", json!([options])).await?;
        // It may lie behind the person's window, and `--window-size` overrides the size that it was made with.
        let _ = run("windows.update", json!([window["id"], {"drawAttention": true, "width": width, "height": height}]))
            .await;
        Ok(window["tabs"][0]["id"].as_i64().map(|id| id as TabId))
    }

    async fn close_prompt(&self) -> BrowserResult<()> {
        for prompt in prompts().await? {
            run("windows.remove", json!([prompt["windowId"]])).await?;
        }
        Ok(())
    }

    async fn open_welcome(&self) -> BrowserResult<()> {
        run("tabs.create", json!([{"url": own_page("welcome")}])).await
    }

    async fn set_badge(&self, text: &str, urgent: bool) -> BrowserResult<()> {
        let color = if urgent { "#ffc857" } else { "#5a6764" };
        let coloured = run("action.setBadgeBackgroundColor", json!([{"color": color}]));
        run("action.setBadgeText", json!([{"text": text}])).await.and(coloured.await)
    }
}
