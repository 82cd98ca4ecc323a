//! Any `chrome.*` call by name, for the catalog.

use crate::js;
use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use js_sys::{Array, Promise, Uint8Array};
use serde_json::Value;
use tabwire_catalog::ChromeApi;
use tabwire_engine::platform::{BrowserError, BrowserResult};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

pub struct ByName;

#[async_trait(?Send)]
impl ChromeApi for ByName {
    async fn call(&self, path: &str, args: Value) -> BrowserResult<Value> {
        let answer = js::call_js(path, js::to_js(&args).unchecked_ref()).await?;
        if !js::get(&answer, "arrayBuffer").is_function() {
            return js::from_js(answer);
        }
        let reading = JsFuture::from(Promise::resolve(&js::invoke(&answer, "arrayBuffer", &Array::new())?));
        let bytes = reading.await.map_err(|_| BrowserError::Other("its file could not be read".into()))?;
        Ok(BASE64_STANDARD.encode(Uint8Array::new(&bytes).to_vec()).into())
    }

    fn extension_id(&self) -> String {
        js::global("chrome.runtime.id").as_string().unwrap_or_default()
    }

    fn parse_time(&self, iso: &str) -> Option<f64> {
        Some(js_sys::Date::parse(iso)).filter(|ms| ms.is_finite())
    }
}
