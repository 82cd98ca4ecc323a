//! Calling Chrome by name, and what its errors mean.

use js_sys::{Array, Function, Promise, Reflect};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tabwire_engine::platform::{BrowserError, BrowserResult};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

/// The value at a dotted path, or `undefined`.
pub fn get(from: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(from.clone(), |at, key| {
        if at.is_object() { Reflect::get(&at, &key.into()).unwrap_or_default() } else { JsValue::UNDEFINED }
    })
}

pub fn text(from: &JsValue, path: &str) -> String {
    get(from, path).as_string().unwrap_or_default()
}

pub fn global(path: &str) -> JsValue {
    get(&js_sys::global(), path)
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> BrowserResult<T> {
    serde_wasm_bindgen::from_value(value).map_err(|error| BrowserError::Other(error.to_string()))
}

/// Calls a method at a dotted path, such as `tabs.get` of `chrome`.
pub fn invoke(from: &JsValue, path: &str, args: &Array) -> BrowserResult<JsValue> {
    let (holder, name) = path.rsplit_once('.').map_or((from.clone(), path), |(holder, name)| (get(from, holder), name));
    let method: Function =
        get(&holder, name).dyn_into().map_err(|_| BrowserError::Other(format!("{path} is not available")))?;
    method.apply(&holder, args).map_err(classify)
}

/// Calls `chrome.PATH`. The call is made at once, so several keep their order however they are awaited.
pub fn call_js(path: &str, args: &Array) -> impl Future<Output = BrowserResult<JsValue>> + use<> {
    let started = invoke(&global("chrome"), path, args).map(|result| JsFuture::from(Promise::resolve(&result)));
    async move { started?.await.map_err(classify) }
}

/// `args` is a JSON list.
pub fn call<T: DeserializeOwned>(path: &str, args: Value) -> impl Future<Output = BrowserResult<T>> + use<T> {
    let started = call_js(path, to_js(&args).unchecked_ref());
    async move { from_js(started.await?) }
}

/// A call whose result does not matter.
pub fn run(path: &str, args: Value) -> impl Future<Output = BrowserResult<()>> + use<> {
    let started = call_js(path, to_js(&args).unchecked_ref());
    async move { started.await.map(drop) }
}

pub const FOREIGN_FRAME: &str = "URL of different extension";

/// Chrome's errors have no codes, so this is the one place that reads their words.
fn classify(error: JsValue) -> BrowserError {
    let message = get(&error, "message").as_string().unwrap_or_else(|| format!("{error:?}"));
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    match () {
        () if says(&["No tab with", "The tab was closed"]) => BrowserError::NoTab,
        () if says(&["showing error page"]) => BrowserError::ErrorPage,
        () if says(&[FOREIGN_FRAME]) => BrowserError::ForeignFrame,
        () if says(&[
            "No document with",
            "No frame with",
            "was removed",
            "is not ready",
            "navigated or closed",
            "context was destroyed",
            "Cannot find context",
            "Not attached to an active page",
        ]) =>
        {
            BrowserError::NoDocument
        }
        () if says(&["Detached while", "Debugger is not attached"]) => BrowserError::Detached,
        () if says(&["Cannot access", "cannot be scripted", "Cannot attach"]) => BrowserError::Restricted,
        () => BrowserError::Other(message),
    }
}
