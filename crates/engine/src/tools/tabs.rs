//! Listing, showing and closing tabs.

use crate::{Context, errors::Failure, gate, platform::TabInfo, tab::Intent};
use serde_json::{Value, json};
use tabwire_page::{lines, text};
use tabwire_protocol::{
    ErrorCode, Outcome, Reply, ToolError,
    tools::{ActivateTab, ActiveTab, CloseAgentTabs, CloseTab, ListTabs},
};

fn described(tab: &TabInfo) -> (String, Value) {
    let url = tab.pending_url.as_ref().filter(|_| tab.url.is_empty()).unwrap_or(&tab.url);
    (lines::tab(tab.id, &tab.title, url), json!({"id": tab.id, "title": tab.title, "url": url}))
}

pub async fn list_tabs(context: Context, _: ListTabs) -> Outcome {
    let engine = &context.engine;
    let mut open = engine.platform.browser.tabs().await?;
    let (agents, front) = (engine.agents.borrow(), engine.fronts.borrow().last().copied());
    open.retain(|tab| context.claim(tab.id).is_ok() && (gate::is_web(&tab.url) || agents.owner(tab.id).is_some()));
    open.sort_by_key(|tab| agents.owner(tab.id).is_none());
    let entry = |tab: &TabInfo| {
        let (mut line, data) = described(tab);
        let marks = [
            (agents.owner(tab.id).is_some(), " yours"),
            (agents.current(&context.agent) == Some(tab.id), " current"),
            (front == Some(tab.id), " in front"),
        ];
        line.extend(marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark));
        (line, data)
    };
    let (lines, tabs): (Vec<_>, Vec<_>) = open.into_iter().map(|tab| entry(&context.veiled(tab))).unzip();
    Ok(Reply::new(
        if lines.is_empty() { "no web page is open".into() } else { lines.join("\n") },
        json!({"tabs": tabs}),
    ))
}

pub async fn active_tab(context: Context, _: ActiveTab) -> Outcome {
    let tab = context.engine.platform.browser.active_tab().await?.ok_or(Failure::NoOwnTab)?;
    context.claim(tab.id)?;
    context.admit_page(&tab.url).await?;
    let (line, data) = described(&context.veiled(tab));
    Ok(Reply::new(line, data))
}

pub async fn activate_tab(context: Context, args: ActivateTab) -> Outcome {
    let tab = context.tab(Some(args.tab_id), &[], Intent::Interrupt).await?;
    tab.live.stays_behind_until.set(0.0);
    let shown = context
        .engine
        .platform
        .browser
        .activate_tab(tab.id, true)
        .await
        .map_err(|error| Failure::in_tab(tab.id, error))?;
    let (line, data) = described(&context.veiled(shown));
    Ok(Reply::new(format!("{line} in front"), data))
}

pub async fn close_tab(context: Context, args: CloseTab) -> Outcome {
    let (engine, id) = (&context.engine, args.tab_id);
    context.claim(id)?;
    let tab = engine.platform.browser.tab(id).await.map_err(|error| Failure::in_tab(id, error))?;
    if engine.agents.borrow().owner(id).is_none() {
        context.admit_page(&tab.url).await?;
        if args.force != Some(true) {
            return Err(ToolError::new(
                ErrorCode::Denied,
                format!("Tab {id} is the user's. Add force=true if they want it closed."),
            ));
        }
    }
    let note = if engine.close_tab(id).await? { "; any unsaved changes in it are lost" } else { "" };
    Ok(Reply::new(format!("closed tab {id}{note}"), json!({"closed": true, "id": id})))
}

pub async fn close_agent_tabs(context: Context, args: CloseAgentTabs) -> Outcome {
    let (closed, kept) = context.engine.tidy_tabs(&context.agent, args.force == Some(true)).await;
    let kept_lines: String = kept.iter().map(|(tab, why)| format!("\nkept tab {tab}: {why}")).collect();
    let kept: Vec<_> = kept.iter().map(|(tab, _)| tab).collect();
    Ok(Reply::new(
        format!("closed {}{kept_lines}", text::count(closed.len(), "tab")),
        json!({"closed": closed, "kept": kept}),
    ))
}
