//! Serves the demo shop to a tab through the debugger, so that it is a real site for someone who has no server.

use crate::{devtools::send_to, js};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;
use tabwire_engine::platform::TabId;
use tabwire_protocol::providers::DEMO_SHOP;
use wasm_bindgen::JsValue;

const FILES: [(&str, &str, &str); 3] = [
    ("", "text/html", include_str!("../../../demo/shop/index.html")),
    ("shop.mjs", "text/javascript", include_str!("../../../demo/shop/shop.mjs")),
    ("polyfill.js", "text/javascript", include_str!("../../../demo/shop/small-polyfill.js")),
];

/// Has Chrome pause the shop's requests, if `url` is the shop. It lasts until the tab is detached.
pub async fn expect(tab: TabId, url: &str) {
    if url.starts_with(DEMO_SHOP) {
        let patterns = json!({"patterns": [{"urlPattern": format!("{DEMO_SHOP}*")}]});
        // If this fails, so does the navigation, which says so.
        let _ = send_to(tab, None, "Fetch.enable", patterns).await;
    }
}

/// Answers a paused request, unless it is a DevTools client's.
pub fn answer(tab: TabId, paused: &JsValue) {
    let url = js::text(paused, "request.url");
    let Some(path) = url.strip_prefix(DEMO_SHOP).and_then(|rest| rest.split('?').next()) else { return };
    let file = FILES.iter().find(|(name, ..)| *name == path);
    let (status, kind, body) = file.map_or((404, "text/plain", "Not found"), |(_, kind, body)| (200, *kind, *body));
    let response = json!({
        "requestId": js::text(paused, "requestId"),
        "responseCode": status,
        "responseHeaders": [{"name": "content-type", "value": format!("{kind}; charset=utf-8")}],
        "body": BASE64_STANDARD.encode(body),
    });
    let sent = send_to(tab, None, "Fetch.fulfillRequest", response);
    wasm_bindgen_futures::spawn_local(async { drop(sent.await) });
}
