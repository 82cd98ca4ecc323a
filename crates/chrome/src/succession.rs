//! The move from the unpacked copy of the extension to the store's copy in the same profile.

use crate::{
    js::{self, call, run},
    overhaul::plan_overhaul,
    runtime::failed,
};
use base64::prelude::*;
use gloo_timers::future::TimeoutFuture;
use js_sys::Function;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabwire_engine::platform::{BrowserError, BrowserResult};
use tabwire_protocol::{
    keeping::{Overhaul, staged_files, staged_records},
    register::{self, CAPTURED, Export, INCOMING},
};
use tabwire_web::{opfs, room};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;

type Records = Map<String, Value>;

/// Chrome shows the old copy's debugging bar for 5 s more, and no event tells when it goes. Until then it would cancel
/// ours as if the user had, which pauses tabwire.
const DEBUGGING_BAR_MS: u32 = 6000;
/// Well below Chrome's limit on a message.
const PART_BYTES: u64 = 16 << 20;

/// The messages to the heir, in their order. It changes nothing of its own before the last.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Bequest {
    Begin,
    Part { path: String, base64: String },
    Records(Records),
}

/// Removes this extension. With an `heir`, only once that has stored our files and records.
pub fn retire(heir: Option<String>) {
    let retire = async move {
        if let Some(heir) = heir {
            bequeath(&heir).await?;
        }
        run("management.uninstallSelf", json!([])).await
    };
    // The relay sees whether we went, and tells the user.
    spawn_local(async { drop(retire.await) });
}

async fn bequeath(heir: &str) -> BrowserResult<()> {
    let give = async |bequest| {
        let is_taken: bool = call("runtime.sendMessage", json!([heir, json!(bequest).to_string()])).await?;
        is_taken.then_some(()).ok_or_else(|| BrowserError::Other("the store's copy did not take it".into()))
    };
    give(Bequest::Begin).await?;
    let root = opfs::root().await.map_err(failed)?;
    for path in root.files("").await.map_err(failed)? {
        if register::of_path(&path).is_some_and(|it| [CAPTURED, INCOMING].contains(it) || it.export == Export::Cache) {
            continue;
        }
        let Some(blob) = root.blob(&path).await.map_err(failed)? else { continue };
        for start in (0..(blob.size() as u64).max(1)).step_by(PART_BYTES as usize) {
            let base64 = BASE64_STANDARD.encode(blob.read(start..start + PART_BYTES).await.map_err(failed)?);
            give(Bequest::Part { path: path.clone(), base64 }).await?;
        }
    }
    give(Bequest::Records(call("storage.local.get", json!([null])).await?)).await
}

/// The manifest lets only the unpacked copy send this. Its scripts in web pages could too, so those are refused here.
pub fn inherit(message: JsValue, sender: &JsValue, respond: JsValue) {
    let own_origin = format!("chrome-extension://{}/", js::text(sender, "id"));
    let message = message.as_string().filter(|_| js::text(sender, "url").starts_with(&own_origin));
    let bequest: Option<Bequest> = message.and_then(|message| serde_json::from_str(&message).ok());
    spawn_local(async move {
        let is_last = matches!(bequest, Some(Bequest::Records(_)));
        let is_taken = if let Some(bequest) = bequest { take(bequest).await.is_ok() } else { false };
        let _ = respond.unchecked_into::<Function>().call1(&JsValue::NULL, &is_taken.into());
        if is_taken && is_last {
            TimeoutFuture::new(DEBUGGING_BAR_MS).await;
            let _ = run("runtime.reload", json!([])).await;
        }
    });
}

/// A record that this copy already had stays, as `KEY.replaced`.
async fn take(bequest: Bequest) -> BrowserResult<()> {
    let root = opfs::root().await.map_err(failed)?;
    match bequest {
        Bequest::Begin => root.remove(INCOMING.name).await.map_err(failed),
        Bequest::Part { path, base64 } => {
            let bytes = BASE64_STANDARD.decode(base64).map_err(|error| BrowserError::Other(error.to_string()))?;
            room::to_write(bytes.len() as u64).await.map_err(failed)?;
            root.write(&format!("{}/{path}", staged_files()), &bytes, true).await.map_err(failed)
        }
        Bequest::Records(mut records) => {
            let ours: Records = call("storage.local.get", json!([records.keys().collect::<Vec<_>>()])).await?;
            records.extend(ours.into_iter().map(|(key, record)| (format!("{key}.replaced"), record)));
            root.write(&staged_records(), json!(records).to_string().as_bytes(), false).await.map_err(failed)?;
            plan_overhaul(&Overhaul::MoveIn).await
        }
    }
}
