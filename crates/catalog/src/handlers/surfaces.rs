//! The toolbar icon, the side panel and the right-click menu. What an agent puts there carries its name.

use crate::{
    AGENTS, Catalog,
    call::Call,
    errors::{Answer, Refusal, bad},
    guards::id_in,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabwire_engine::{
    Engine,
    stored::{self, Record},
};
use tabwire_page::text;
use tabwire_protocol::register::{self, Kept};

const MAX_MENUS: usize = 20;

/// Chrome cannot list menu items.
#[derive(Default, Serialize, Deserialize)]
struct Menus(Vec<Value>);

impl Record for Menus {
    const KEPT: Kept = register::AGENT_MENUS;
}

pub async fn run(call: &mut Call) -> Answer {
    if call.has("tab_id") { action(call).await } else { menu(call).await }
}

/// The icon is how the user stops agents, so it changes only in the agent's own tab.
async fn action(call: &mut Call) -> Answer {
    let (tab, agent) = (id_in("tab_id", &call.args["tab_id"])?, call.context.agent.clone());
    match call.name() {
        "get_action_state" => {}
        _ if call.context.engine.owner_of(tab).as_deref() != Some(&*agent) => return Err(Refusal::NotOwnTab.into()),
        "set_action_state" => {
            call.needs_one_of(&["badge_text", "title"])?;
            if call.text("badge_text").chars().count() > 4 {
                return Err(bad("badge_text", "may have 4 characters at most"));
            }
            if call.has("badge_text") {
                // No text at all lets the extension's own badge show again.
                let badge = Some(call.text("badge_text")).filter(|badge| !badge.is_empty());
                call.change("action.setBadgeText", json!([{"tabId": tab, "text": badge}])).await?;
            }
            if call.has("title") {
                let title = format!("{agent}: {}", text::clip(&text::tidy(&call.text("title")), 200));
                call.change("action.setTitle", json!([{"tabId": tab, "title": title}])).await?;
            }
        }
        _ => drop(call.forward().await?),
    }
    Ok(json!({
        "badge_text": call.read("action.getBadgeText", json!([{"tabId": tab}])).await?,
        "title": call.read("action.getTitle", json!([{"tabId": tab}])).await?,
        "enabled": call.read("action.isEnabled", json!([tab])).await?,
    }))
}

/// No agent chooses the panel's page, and none hides it in a tab of the user's.
pub async fn side_panel(call: &mut Call) -> Answer {
    if call.name() == "set_panel_behavior" {
        call.forward().await?;
        return call.read("sidePanel.getPanelBehavior", json!([])).await;
    }
    let tab = id_in("tab_id", &call.args["tab_id"])?;
    if call.has("enabled") {
        if call.context.engine.owner_of(tab).as_deref() != Some(&*call.context.agent) {
            return Err(Refusal::NotOwnTab.into());
        }
        let path = call.read("sidePanel.getOptions", json!([{}])).await?["path"].take();
        call.change("sidePanel.setOptions", json!([{"tabId": tab, "enabled": call.args["enabled"], "path": path}]))
            .await?;
    }
    let mut options = call.read("sidePanel.getOptions", json!([{"tabId": tab}])).await?;
    let key = "open_panel_on_action_click";
    options[key] = call.read("sidePanel.getPanelBehavior", json!([])).await?[key].take();
    Ok(options)
}

async fn menu(call: &mut Call) -> Answer {
    let (catalog, engine) = (call.catalog.clone(), call.context.engine.clone());
    let _editing = catalog.editing.lock().await;
    let mut menus: Menus = stored::load(&*engine.platform.storage).await?;
    if call.name() == "list_context_menus" {
        return Ok(menus.0.into());
    }
    let id = call.confine("id", "")?;
    let at = menus.0.iter().position(|item| item["id"] == id);
    let item = if call.has("title") {
        call.among("contexts", "page selection link image video audio editable")?;
        let title = text::clip(&text::tidy(&call.text("title")), 60);
        match () {
            () if at.is_some() => return Err(bad("id", "is taken. Call remove_context_menu first")),
            () if title.is_empty() => return Err(bad("title", "is empty")),
            () if menus.0.len() >= MAX_MENUS => return Err(Refusal::TooMany(MAX_MENUS, "menu items").into()),
            () => {}
        }
        call.args["title"] = format!("{title} ({})", call.context.agent).into();
        call.forward().await?;
        // Chrome reports no failure to create, but does fail to update what is not there.
        call.change("contextMenus.update", json!([call.args["id"], {}])).await?;
        let item = json!({"id": id, "title": call.args["title"], "contexts": call.args["contexts"]});
        menus.0.push(item.clone());
        item
    } else {
        let item = menus.0.remove(at.ok_or(Refusal::Missing("menu item", "list_context_menus"))?);
        // Chrome drops the items by itself when the permission is withdrawn.
        let _ = call.forward().await;
        item
    };
    stored::save(&*engine.platform.storage, &menus).await?;
    Ok(item)
}

pub async fn remove_all_menus(catalog: &Catalog, engine: &Engine) {
    let storage = &*engine.platform.storage;
    let Some(Menus(items)) = stored::load(storage).await.ok().filter(|menus: &Menus| !menus.0.is_empty()) else {
        return;
    };
    for id in items.iter().filter_map(|item| item["id"].as_str()) {
        let _ = catalog.chrome.call("contextMenus.remove", json!([format!("{AGENTS}{id}")])).await;
    }
    let _ = stored::save(storage, &Menus::default()).await;
}
