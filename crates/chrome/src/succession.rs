//! The move from the unpacked copy of the extension to the store's copy in the same profile.

use crate::js::{self, call, run};
use gloo_timers::future::TimeoutFuture;
use js_sys::Function;
use serde_json::{Map, Value, json};
use tabwire_engine::platform::BrowserResult;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;

type Records = Map<String, Value>;

/// Chrome shows the old copy's debugging bar for 5 s more, and no event tells when it goes. Until then it would cancel
/// ours as if the user had, which pauses tabwire.
const DEBUGGING_BAR_MS: u32 = 6000;

/// Removes this extension. With an `heir`, only once that has stored our records.
pub fn retire(heir: Option<String>) {
    let retire = async move {
        if let Some(heir) = heir {
            let records: Records = call("storage.local.get", json!([null])).await?;
            if !call::<bool>("runtime.sendMessage", json!([heir, records])).await? {
                return Ok(());
            }
        }
        run("management.uninstallSelf", json!([])).await
    };
    // The relay sees whether we went, and tells the user.
    spawn_local(async { drop(retire.await) });
}

/// The manifest lets only the unpacked copy send this. Its scripts in web pages could too, so those are refused here.
pub fn inherit(records: JsValue, sender: &JsValue, respond: JsValue) {
    let own_origin = format!("chrome-extension://{}/", js::text(sender, "id"));
    let trusted = js::text(sender, "url").starts_with(&own_origin);
    spawn_local(async move {
        let stored = if trusted { store(records).await.ok() } else { None };
        let _ = respond.unchecked_into::<Function>().call1(&JsValue::NULL, &stored.is_some().into());
        if let Some(records) = stored {
            TimeoutFuture::new(DEBUGGING_BAR_MS).await;
            // What is in memory came from the records that were replaced, and may have been saved again since.
            let _ = run("storage.local.set", json!([records])).await;
            let _ = run("runtime.reload", json!([])).await;
        }
    });
}

/// A record that this copy already had stays, as `KEY.replaced`.
async fn store(records: JsValue) -> BrowserResult<Records> {
    let mut records: Records = js::from_js(records)?;
    let ours: Records = call("storage.local.get", json!([records.keys().collect::<Vec<_>>()])).await?;
    records.extend(ours.into_iter().map(|(key, record)| (format!("{key}.replaced"), record)));
    run("storage.local.set", json!([records])).await.map(|()| records)
}
