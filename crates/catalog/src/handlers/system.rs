//! Alarms, notifications, speech and Arc.

use crate::{
    AGENTS, Catalog,
    call::{Call, confined, items},
    errors::{Answer, Refusal, bad},
};
use serde_json::{Value, json};
use tabwire_page::text;
use tabwire_protocol::{ErrorCode, ToolError, link::Errand};

/// Chrome allows 500, and the extension needs some itself.
const MAX_ALARMS: usize = 100;
const YEAR_MINUTES: f64 = 525_600.0;

async fn alarms(call: &Call) -> Answer<Vec<Value>> {
    Ok(confined(call.read("alarms.getAll", json!([])).await?, "name", ""))
}

pub async fn run(call: &mut Call) -> Answer {
    match call.name() {
        "list_alarms" => Ok(alarms(call).await?.into()),
        "create_alarm" => {
            call.needs_one_of(&["delay_in_minutes", "when", "period_in_minutes"])?;
            call.bound("delay_in_minutes", 0.0..=YEAR_MINUTES)?;
            call.bound("period_in_minutes", 0.5..=YEAR_MINUTES)?;
            let (name, now) = (call.confine("name", "")?, call.context.engine.now());
            if call.args["when"].as_f64().is_some_and(|when| when < now - 1000.0) {
                return Err(bad("when", "has passed"));
            }
            if alarms(call).await?.iter().filter(|alarm| alarm["name"] != name).count() >= MAX_ALARMS {
                return Err(Refusal::TooMany(MAX_ALARMS, "alarms").into());
            }
            call.forward().await?;
            let set = alarms(call).await?.into_iter().find(|alarm| alarm["name"] == name);
            Ok(set.unwrap_or_else(|| json!({"name": name, "scheduled_time": now})))
        }
        "clear_alarm" => {
            call.confine("name", "")?;
            call.forward().await
        }
        "notify" => {
            if !call.has("id") {
                call.args["id"] = call.context.engine.platform.runtime.random_id().into();
            }
            let id = call.confine("id", "")?;
            call.args["title"] = format!("{}: {}", call.context.agent, text::tidy(&call.text("title"))).into();
            call.forward().await.map(|_| id.into())
        }
        "clear_notification" => {
            call.confine("id", "")?;
            call.forward().await
        }
        "tts_speak" if call.read("tts.getVoices", json!([])).await?[0].is_null() => {
            Err(Refusal::Chrome("it has no voice on this computer".into()).into())
        }
        "providers" => {
            let arc = call.context.errand(Errand::Arc { spaces: false, focus: None }).await?;
            let arc = json!({"id": "arc", "available": arc["installed"], "running": arc["running"]});
            Ok(json!([{"id": "chromium", "available": true, "running": true}, arc]))
        }
        "arc_list_spaces" | "arc_focus_space" => arc(call).await,
        _ => call.forward().await,
    }
}

async fn arc(call: &Call) -> Answer {
    let focus = call.args["space_id"].as_str().map(String::from);
    let mut arc = call.context.errand(Errand::Arc { spaces: true, focus }).await?;
    if arc["running"] != true {
        let why =
            if arc["installed"] == true { "is not running. Ask the user to start it" } else { "is not installed here" };
        return Err(ToolError::new(ErrorCode::Unusable, format!("Arc {why}.")));
    }
    let spaces = arc["spaces"].take();
    if !call.has("space_id") {
        return Ok(spaces);
    }
    let same: Vec<_> = items(spaces).filter(|space| space["id"] == call.args["space_id"]).collect();
    match same.iter().find(|space| space["active"] == true) {
        Some(space) => Ok(space.clone()),
        None if same.is_empty() => Err(Refusal::Missing("Space", "arc_list_spaces").into()),
        None => {
            Err(ToolError::new(ErrorCode::DidNotTake, "Arc has not switched yet. Call arc_list_spaces to look again."))
        }
    }
}

pub async fn clear_all_alarms(catalog: &Catalog) {
    for alarm in items(catalog.chrome.call("alarms.getAll", json!([])).await.unwrap_or_default()) {
        if alarm["name"].as_str().is_some_and(|name| name.starts_with(AGENTS)) {
            let _ = catalog.chrome.call("alarms.clear", json!([alarm["name"]])).await;
        }
    }
}
