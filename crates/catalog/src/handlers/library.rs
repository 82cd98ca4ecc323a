//! Bookmarks, the reading list and history.

use crate::{
    call::{Call, items},
    errors::{Answer, Refusal, bad},
    events,
};
use serde_json::{Value, json};

const SEARCH_MS: f64 = 15_000.0;

pub async fn run(call: &mut Call) -> Answer {
    match call.name() {
        "list_bookmarks" => {
            let parent = call.args["parent_id"].clone();
            let found = match (call.text("query").trim(), &parent) {
                ("", Value::Null) => call.read("bookmarks.search", json!([{}])).await?,
                ("", parent) => call.read("bookmarks.getChildren", json!([parent])).await?,
                _ => call.forward().await?,
            };
            // A search leaves out the folders at the top.
            let is_whole = !call.has("query") && parent.is_null();
            let tops = if is_whole { call.read("bookmarks.getChildren", json!(["0"])).await? } else { Value::Null };
            let found = items(found).filter(|node| parent.is_null() || node["parent_id"] == parent);
            Ok(items(tops).chain(found.filter(|node| !is_whole || node["parent_id"] != "0")).map(marked).collect())
        }
        "update_bookmark" => {
            call.needs_one_of(&["title", "parent_id"])?;
            admit_bookmark(call).await?;
            if call.has("parent_id") {
                call.change("bookmarks.move", json!([call.args["id"], {"parentId": call.args["parent_id"]}])).await?;
            }
            call.forward().await.map(marked)
        }
        "remove_bookmark" => {
            admit_bookmark(call).await?;
            call.forward().await
        }
        "search_history" => search_history(call).await,
        "get_history_visits" => Ok(items(call.forward().await?).rev().collect()),
        "delete_history_url"
            if call.read("history.getVisits", json!([{"url": call.args["url"]}])).await?[0].is_null() =>
        {
            Err(Refusal::Missing("page in the history", "search_history").into())
        }
        "delete_history_range" | "clear_all_history" => {
            call.refuse_if_sites_are_limited("Delete single pages with delete_history_url.")?;
            if !call.has("end_time") {
                call.args["end_time"] = call.context.engine.now().into();
            }
            if call.args["start_time"].as_f64() >= call.args["end_time"].as_f64() {
                return Err(bad("start_time", "must be before end_time"));
            }
            call.forward().await
        }
        "search_query" => search_web(call).await,
        "recent_browser_events" => Ok(events::recent(call)),
        _ => call.forward().await,
    }
}

fn marked(mut node: Value) -> Value {
    node["folder"] = node["url"].is_null().into();
    node
}

async fn admit_bookmark(call: &mut Call) -> Answer<()> {
    let found = call.read("bookmarks.get", json!([call.args["id"]])).await;
    let node = found.map_err(|_| Refusal::Missing("bookmark", "list_bookmarks"))?[0].clone();
    call.admit(node["url"].as_str().unwrap_or_default()).await?;
    (call.question["bookmark"], call.question["url"]) = (node["title"].clone(), node["url"].clone());
    Ok(())
}

/// Asks for more until there is a whole page of what the agent may see, and one row beyond it.
async fn search_history(call: &mut Call) -> Answer {
    let wanted = call.page().offset + call.page().limit + 1;
    let mut asked = wanted;
    loop {
        call.args["max_results"] = asked.into();
        let found = call.forward().await?;
        let is_all = found[asked - 1].is_null();
        let shown = call.visible(found);
        if is_all || shown.len() >= wanted {
            return Ok(shown.into());
        }
        asked *= 4;
    }
}

async fn search_web(call: &mut Call) -> Answer {
    if call.text("text").trim().is_empty() {
        return Err(bad("text", "is empty"));
    }
    let tab = call.context.nested("new_tab", json!({}), true).await?.data["id"].take();
    call.args["tab_id"] = tab.clone();
    call.forward().await?;
    let has_loaded = |tab: &Value| tab["status"] == "complete" && tab["url"] != "about:blank";
    let shown = call.settle("tabs.get", json!([tab]), SEARCH_MS, has_loaded).await?;
    let url = shown["url"].as_str().unwrap_or_default();
    call.admit(url).await?;
    let frame = call.read("webNavigation.getFrame", json!([{"tabId": tab, "frameId": 0}])).await?;
    if url == "about:blank" || frame["error_occurred"] == true {
        return Err(Refusal::DidNotTake(format!("the results did not load in tab {tab}. Call reload")).into());
    }
    Ok(shown)
}
