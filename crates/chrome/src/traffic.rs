//! `chrome.webRequest`.

use crate::js;
use js_sys::{Array, Object, Uint8Array};
use serde_json::json;
use std::cell::Cell;
use tabwire_engine::platform::{BrowserResult, RequestReport, Traffic};
use tabwire_network::{Began, Ended, MAX_BODY_BYTES, Stage, Upload};
use wasm_bindgen::{JsCast, JsValue};

/// Each event, and what it is to bring. Without `extraHeaders` Chrome leaves out cookies and the referrer.
const EVENTS: [(&str, &[&str]); 5] = [
    ("webRequest.onBeforeRequest", &["requestBody"]),
    ("webRequest.onSendHeaders", &["requestHeaders", "extraHeaders"]),
    ("webRequest.onBeforeRedirect", &["responseHeaders", "extraHeaders"]),
    ("webRequest.onCompleted", &["responseHeaders", "extraHeaders"]),
    ("webRequest.onErrorOccurred", &[]),
];

/// Holds whether it is watching, and if so whether for bodies.
#[derive(Default)]
pub struct WebRequest(Cell<Option<bool>>);

fn listener(event: &str) -> BrowserResult<JsValue> {
    js::invoke(&js::global("glue"), "listenerFor", &Array::of1(&event.into()))
}

impl Traffic for WebRequest {
    fn watch(&self, bodies: bool) -> BrowserResult<()> {
        if self.0.get() == Some(bodies) {
            return Ok(());
        }
        self.unwatch();
        self.0.set(Some(bodies));
        let filter = js::to_js(&json!({"urls": ["http://*/*", "https://*/*", "ws://*/*", "wss://*/*"]}));
        let added = EVENTS.iter().try_for_each(|(event, extras)| {
            let extras: Vec<_> = extras.iter().filter(|extra| bodies || **extra != "requestBody").collect();
            let args = Array::of3(&listener(event)?, &filter, &js::to_js(&extras));
            js::invoke(&js::global("chrome"), &format!("{event}.addListener"), &args).map(drop)
        });
        added.inspect_err(|_| self.unwatch())
    }

    /// It does not go by what it holds, since the listeners outlive a panic.
    fn unwatch(&self) {
        self.0.set(None);
        for (event, _) in EVENTS {
            let remove = |it| js::invoke(&js::global("chrome"), &format!("{event}.removeListener"), &Array::of1(&it));
            let _ = listener(event).and_then(remove);
        }
    }
}

fn items(list: JsValue) -> Vec<JsValue> {
    list.dyn_into::<Array>().map(|list| list.to_vec()).unwrap_or_default()
}

pub fn report(event: &str, details: JsValue) -> RequestReport {
    let (url, event) = (js::text(&details, "url"), event.to_owned());
    RequestReport { url, read: Box::new(move || (js::text(&details, "requestId"), stage(&event, &details))) }
}

fn stage(event: &str, details: &JsValue) -> Stage {
    let (text, number) = (|key| js::text(details, key), |key| js::get(details, key).as_f64().unwrap_or_default());
    let headers =
        |key| items(js::get(details, key)).iter().map(|it| (js::text(it, "name"), js::text(it, "value"))).collect();
    match event {
        "webRequest.onBeforeRequest" => Stage::Began(Began {
            at_ms: number("timeStamp"),
            tab: Some(number("tabId") as i32).filter(|tab| *tab >= 0),
            initiator: js::get(details, "initiator").as_string(),
            kind: text("type"),
            method: text("method"),
            url: text("url"),
            upload: Some(js::get(details, "requestBody")).filter(JsValue::is_object).map(upload),
        }),
        "webRequest.onSendHeaders" => Stage::Sent(headers("requestHeaders")),
        _ => Stage::Ended(Ended {
            at_ms: number("timeStamp"),
            status: number("statusCode") as u16,
            status_line: text("statusLine"),
            headers: headers("responseHeaders"),
            from_cache: js::get(details, "fromCache").is_truthy(),
            error: js::get(details, "error").as_string(),
        }),
    }
}

fn upload(body: JsValue) -> Upload {
    if let Ok(form) = js::get(&body, "formData").dyn_into::<Object>() {
        let mut fields = Vec::new();
        for entry in Object::entries(&form) {
            for value in items(js::get(&entry, "1")) {
                // A value that is not UTF-8 comes as bytes.
                let Some(value) = value.as_string() else { return Upload::Unreadable };
                fields.push((js::text(&entry, "0"), value));
            }
        }
        return Upload::Form(fields);
    }
    if js::get(&body, "error").is_string() {
        return Upload::Unreadable;
    }
    let parts = items(js::get(&body, "raw"));
    // Chrome leaves a blob between two parts out without a word.
    let (mut bytes, mut total, mut gaps) = (Vec::new(), 0, parts.len() > 1);
    for part in parts.iter().map(|part| js::get(part, "bytes")) {
        gaps |= !part.is_object();
        let part = Uint8Array::new(&part);
        total += part.length() as usize;
        bytes.extend(part.subarray(0, (MAX_BODY_BYTES - bytes.len()) as u32).to_vec());
    }
    Upload::Bytes { bytes, total, gaps }
}
