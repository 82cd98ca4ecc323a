//! Any `chrome.*` call by name, for the catalog.

use crate::js;
use async_trait::async_trait;
use serde_json::Value;
use tabwire_catalog::ChromeApi;
use tabwire_engine::platform::BrowserResult;

pub struct ByName;

#[async_trait(?Send)]
impl ChromeApi for ByName {
    async fn call(&self, path: &str, args: Value) -> BrowserResult<Value> {
        js::call(path, args).await
    }

    fn extension_id(&self) -> String {
        js::global("chrome.runtime.id").as_string().unwrap_or_default()
    }

    fn parse_time(&self, iso: &str) -> Option<f64> {
        Some(js_sys::Date::parse(iso)).filter(|ms| ms.is_finite())
    }
}
