//! User and content scripts. Both are `userScripts` registrations, since `scripting` runs only packaged files.

use crate::{
    AGENTS, Catalog,
    call::{Call, confined, items},
    errors::{Answer, Refusal},
};
use serde_json::{Value, json};

const MAX_SCRIPTS: usize = 64;
/// A registration has two sources, so that either can be changed alone. Chrome takes no empty one.
const NOTHING: &str = ";";

async fn registered(call: &Call, kind: &str) -> Answer<Vec<Value>> {
    Ok(confined(call.read("userScripts.getScripts", json!([])).await?, "id", kind))
}

/// The page's CSP does not apply to an adopted sheet.
fn adopting(css: &str) -> String {
    let css = json!(css);
    format!(
        "{{ const sheet = new CSSStyleSheet(); sheet.replaceSync({css}); document.adoptedStyleSheets.push(sheet); }}"
    )
}

pub async fn run(call: &mut Call) -> Answer {
    let (kind, lister) = if call.name().contains("content") {
        ("content/", "list_content_scripts")
    } else {
        ("user/", "list_user_scripts")
    };
    let mut scripts = registered(call, kind).await?;
    if call.name() == lister {
        let is_open = |pattern: Value| call.context.may_see(pattern.as_str().unwrap_or_default());
        scripts.retain(|script| items(script["matches"].clone()).all(is_open));
        return Ok(scripts.into());
    }
    let id = call.confine("id", kind)?;
    let old = scripts.iter().find(|script| script["id"] == id).cloned().unwrap_or_default();
    if call.name().starts_with("register") {
        call.needs_one_of(&["js", "css"])?;
        if scripts.len() >= MAX_SCRIPTS {
            return Err(Refusal::TooMany(MAX_SCRIPTS, "scripts").into());
        }
    } else if old.is_null() {
        return Err(Refusal::Missing("script", lister).into());
    } else if call.name().starts_with("unregister") {
        return call.forward().await;
    } else if !call.has("matches") {
        for pattern in items(old["matches"].clone()) {
            call.admit(pattern.as_str().unwrap_or_default()).await?;
        }
        call.question["matches"] = old["matches"].clone();
    }
    if !call.has("js") {
        // The user approves code for a place, so they see the code that is being moved too.
        call.question["js"] = old["js"][1]["code"].clone();
    }
    let source = |at: usize, new: Option<String>| {
        let code = new.or_else(|| old["js"][at]["code"].as_str().map(String::from)).filter(|code| !code.is_empty());
        json!({"code": code.as_deref().unwrap_or(NOTHING)})
    };
    let (css, js) = (call.args["css"].as_str().map(adopting), call.args["js"].as_str().map(String::from));
    call.args["js"] = json!([source(0, css), source(1, js)]);
    call.forward().await?;
    Ok(registered(call, kind).await?.into_iter().find(|script| script["id"] == id).into())
}

pub async fn unregister_all(catalog: &Catalog) {
    let scripts = items(catalog.chrome.call("userScripts.getScripts", json!([])).await.unwrap_or_default());
    let ids = scripts.map(|mut script| script["id"].take());
    let ids: Vec<_> = ids.filter(|id| id.as_str().is_some_and(|id| id.starts_with(AGENTS))).collect();
    // To Chrome an empty filter means every script.
    if !ids.is_empty() {
        let _ = catalog.chrome.call("userScripts.unregister", json!([{"ids": ids}])).await;
    }
}
