//! Other extensions. No copy of tabwire is one of them.

use crate::{
    call::{Call, items},
    errors::{Answer, Refusal},
};
use serde_json::{Value, json};
use tabwire_protocol::panel::Deed;

/// A development copy has another id than the store's.
fn is_tabwire(call: &Call, extension: &Value) -> bool {
    extension["id"] == call.catalog.chrome.extension_id() || extension["name"] == "tabwire"
}

pub async fn run(call: &mut Call) -> Answer {
    if call.name() == "list_extensions" {
        let all = items(call.forward().await?);
        return Ok(all.filter(|extension| !is_tabwire(call, extension)).collect());
    }
    if !call.has("id") {
        return call.forward().await;
    }
    let id = json!([call.args["id"]]);
    let found = call.read("management.get", id.clone()).await;
    let extension = found.map_err(|_| Refusal::Missing("extension", "list_extensions"))?;
    if is_tabwire(call, &extension) {
        return Err(Refusal::Itself.into());
    }
    call.question["extension"] = extension["name"].clone();
    if call.name() == "uninstall_extension" {
        return call.on_click(Deed::Uninstall(call.text("id"))).await;
    }
    let answer = call.forward().await?;
    if call.has("enabled") { call.read("management.get", id).await } else { Ok(answer) }
}
