//! The worker's own surroundings: storage, time, tasks and its packaged files.

use crate::{js, turns::Turns};
use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use js_sys::{Array, Promise};
use serde_json::{Value, json};
use tabwire_engine::platform::{Area, BrowserError, BrowserResult, Runtime, Storage};
use tabwire_protocol::{
    link::PrivateBrowser,
    register::{self, Kept},
};
use tabwire_web::{WebError, room};
use wasm_bindgen_futures::JsFuture;

#[derive(Default)]
pub struct ChromeStorage(Turns);

pub(crate) fn failed(error: WebError) -> BrowserError {
    BrowserError::Storage(error.message)
}

impl ChromeStorage {
    /// Calls `set` or `remove`, which both write to disk.
    async fn change(&self, area: Area, key: &str, how: &str, argument: Value) -> BrowserResult<()> {
        let changing = async {
            if area == Area::Local {
                room::minimum().await.map_err(failed)?;
            }
            js::run(&method(area, how), json!([argument])).await
        };
        self.0.take(key, changing).await
    }
}

fn method(area: Area, name: &str) -> String {
    format!("storage.{}.{name}", if area == Area::Local { "local" } else { "session" })
}

/// A debug build stores nothing that the privacy page would not list, so every browser test checks the register.
pub(crate) fn registered(name: &str, owner: fn(&str) -> Option<&'static Kept>) -> BrowserResult<()> {
    if cfg!(debug_assertions) && owner(name).is_none() {
        return Err(BrowserError::Other(format!("{name} is not in crates/protocol/src/register.rs")));
    }
    Ok(())
}

#[async_trait(?Send)]
impl Storage for ChromeStorage {
    async fn get(&self, area: Area, key: &str) -> BrowserResult<Option<Value>> {
        match self.0.take(key, async { js::call::<Value>(&method(area, "get"), json!([key])).await }).await {
            // Chrome says this once of a torn value, and drops it. That makes it a damaged record.
            Err(BrowserError::Other(why)) if why.contains("Invalid JSON") => Ok(Some(Value::Null)),
            found => Ok(found?.get_mut(key).map(Value::take)),
        }
    }

    async fn set(&self, area: Area, key: &str, value: Value) -> BrowserResult<()> {
        registered(key, if area == Area::Local { register::of_key } else { register::of_session_key })?;
        self.change(area, key, "set", json!({key: value})).await
    }

    async fn remove(&self, area: Area, key: &str) -> BrowserResult<()> {
        self.change(area, key, "remove", json!(key)).await
    }
}

/// By default our script in a page's process could rewrite the user's settings.
pub async fn restrict_storage() -> BrowserResult<()> {
    js::run("storage.local.setAccessLevel", json!([{"accessLevel": "TRUSTED_CONTEXTS"}])).await
}

/// Reads `launch.json`.
pub async fn private_browser() -> Option<PrivateBrowser> {
    let settled = async |result: BrowserResult<_>| JsFuture::from(Promise::resolve(&result.ok()?)).await.ok();
    let response = settled(js::invoke(&js_sys::global(), "fetch", &Array::of1(&"/launch.json".into()))).await?;
    js::from_js(settled(js::invoke(&response, "json", &Array::new())).await?).ok()?
}

pub struct WorkerRuntime;

impl Runtime for WorkerRuntime {
    fn now(&self) -> f64 {
        js_sys::Date::now()
    }

    fn sleep(&self, ms: f64) -> LocalBoxFuture<'static, ()> {
        Box::pin(gloo_timers::future::TimeoutFuture::new(ms.ceil() as u32))
    }

    fn spawn(&self, task: LocalBoxFuture<'static, ()>) {
        wasm_bindgen_futures::spawn_local(task);
    }

    fn measure(&self, name: &'static str, took_ms: f64) {
        if cfg!(debug_assertions) {
            let performance = js::global("performance");
            let end =
                js::invoke(&performance, "now", &Array::new()).ok().and_then(|now| now.as_f64()).unwrap_or_default();
            let span = js::to_js(&json!({"start": (end - took_ms).max(0.0), "end": end}));
            // A recording has them all. The timeline would keep them for ever.
            let _ = js::invoke(&performance, "clearMeasures", &Array::of1(&name.into()));
            let _ = js::invoke(&performance, "measure", &Array::of2(&name.into(), &span));
        }
    }

    fn random_id(&self) -> String {
        js::invoke(&js::global("crypto"), "randomUUID", &Array::new())
            .ok()
            .and_then(|id| id.as_string())
            .unwrap_or_default()
    }
}
