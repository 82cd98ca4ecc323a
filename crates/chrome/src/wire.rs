//! Raw DevTools commands and events. They cross into wasm as JSON text, which is quicker than field by field.

use crate::{Chrome, devtools::Sessions, js};
use futures::future::LocalBoxFuture;
use js_sys::{Array, JSON, Promise};
use serde_json::{Value, json};
use tabwire_engine::platform::{Event, TabId, Wire, WireError, WireEvent};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

/// The code that Chrome itself gives to a failure of no particular kind.
const SERVER_ERROR: i64 = -32000;

pub struct ChromeWire(pub Sessions);

fn json_text(value: &JsValue) -> String {
    JSON::stringify(value).ok().and_then(|text| text.as_string()).unwrap_or_else(|| "{}".into())
}

/// The protocol's own errors come as JSON, and those of `chrome.debugger` as words.
fn failure(message: String) -> WireError {
    let is_shut_out = message.contains(js::FOREIGN_FRAME);
    serde_json::from_str(&message).unwrap_or(WireError { code: SERVER_ERROR, message, is_shut_out })
}

impl Wire for ChromeWire {
    fn send(
        &self,
        tab: TabId,
        part: &str,
        method: &str,
        params: &Value,
    ) -> LocalBoxFuture<'static, Result<String, WireError>> {
        let target = if part.is_empty() { json!({"tabId": tab}) } else { json!({"tabId": tab, "sessionId": part}) };
        let args = JSON::parse(&format!("[{target},{},{params}]", json!(method))).unwrap_or_default();
        let sent = js::invoke(&js::global("chrome.debugger"), "sendCommand", args.unchecked_ref());
        let sent = sent.map(|reply| JsFuture::from(Promise::resolve(&reply)));
        Box::pin(async move {
            let reply = sent.map_err(|error| failure(error.to_string()))?.await;
            reply.map(|result| json_text(&result)).map_err(|error| failure(js::text(&error, "message")))
        })
    }

    fn tap(&self, tab: TabId) {
        self.0.borrow_mut().get_mut(&tab).into_iter().for_each(|session| session.tapped = true);
    }

    fn user_agent(&self) -> String {
        js::global("navigator.userAgent").as_string().unwrap_or_default()
    }
}

impl Chrome {
    /// A DevTools event as it came, where the engine wants that besides what [`Chrome::event`] makes of it.
    pub fn wire_event(&self, name: &str, args: &Array) -> Option<Event> {
        let source = (name == "debugger.onEvent").then(|| args.get(0))?;
        let (tab, method) = (js::get(&source, "tabId").as_f64()? as TabId, args.get(1).as_string()?);
        let is_structure = ["Runtime.executionContext", "Target.", "Page.frameNavigated"]
            .iter()
            .any(|start| method.starts_with(start));
        (self.sessions.borrow().get(&tab)?.tapped || is_structure).then_some(())?;
        // Half a surrogate pair is valid in a page's string but not in JSON, and the slower way mends it.
        let params = serde_json::from_str(&json_text(&args.get(2))).ok().or_else(|| js::from_js(args.get(2)).ok())?;
        Some(Event::Wire(WireEvent { tab, part: js::text(&source, "sessionId"), method, params }))
    }
}
