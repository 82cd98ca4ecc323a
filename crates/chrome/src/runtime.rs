//! The worker's own surroundings: storage, time, tasks and its packaged files.

use crate::js;
use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use js_sys::{Array, Promise};
use serde_json::{Value, json};
use tabwire_engine::platform::{Area, BrowserResult, Runtime, Storage};
use tabwire_protocol::link::PrivateBrowser;
use wasm_bindgen_futures::JsFuture;

pub struct ChromeStorage;

fn method(area: Area, name: &str) -> String {
    format!("storage.{}.{name}", if area == Area::Local { "local" } else { "session" })
}

#[async_trait(?Send)]
impl Storage for ChromeStorage {
    async fn get(&self, area: Area, key: &str) -> BrowserResult<Option<Value>> {
        Ok(js::call::<Value>(&method(area, "get"), json!([key])).await?.get_mut(key).map(Value::take))
    }

    async fn set(&self, area: Area, key: &str, value: Value) -> BrowserResult<()> {
        js::run(&method(area, "set"), json!([{key: value}])).await
    }

    async fn remove(&self, area: Area, key: &str) -> BrowserResult<()> {
        js::run(&method(area, "remove"), json!([key])).await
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

    fn random_id(&self) -> String {
        js::invoke(&js::global("crypto"), "randomUUID", &Array::new())
            .ok()
            .and_then(|id| id.as_string())
            .unwrap_or_default()
    }
}
