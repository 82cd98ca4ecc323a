//! Rules for requests, frames, and the proxy.

use crate::{
    Catalog,
    call::{Call, items},
    errors::{Answer, Refusal, bad},
    template::camel,
};
use serde_json::{Value, json};
use url::Url;

/// Rules with lower ids are the extension's own.
const FIRST_RULE: u64 = 1001;
const MAX_RULES: usize = 500;
const RESOURCE_TYPES: &str = "main_frame sub_frame stylesheet script image font object xmlhttprequest ping csp_report \
    media websocket webtransport webbundle other";
const LIST_RULES: &str = "declarativeNetRequest.getSessionRules";
const EDIT_RULES: &str = "declarativeNetRequest.updateSessionRules";

pub async fn run(call: &mut Call) -> Answer {
    match call.name() {
        "list_network_rules" => Ok(rules(call).await?.into()),
        "add_network_rule" | "update_network_rule" => write_rule(call).await,
        "remove_network_rule" => {
            call.question["rule"] = named_rule(call).await?;
            call.forward().await
        }
        "get_network_rule_matches" => {
            let matches = items(call.forward().await?["rules_matched_info"].take());
            Ok(matches.filter(|it| it["rule"]["rule_id"].as_u64() >= Some(FIRST_RULE)).collect())
        }
        "get_navigation_frame" => {
            let frame = call.forward().await?;
            let found = call.visible(json!([frame])).pop().filter(Value::is_object);
            Ok(found.ok_or(Refusal::Missing("frame", "get_navigation_frames"))?)
        }
        "get_request_activity" => Ok(call.forward().await?[0]["result"].clone()),
        "set_proxy_settings" => {
            call.refuse_if_sites_are_limited("A proxy carries every site's traffic.")?;
            call.args["value"] = proxy(call)?;
            call.forward().await?;
            let now = call.read("proxy.settings.get", json!([{}])).await?;
            super::settings::ours(now)
        }
        "clear_proxy_settings" => {
            call.forward().await?;
            call.read("proxy.settings.get", json!([{}])).await
        }
        _ => call.forward().await,
    }
}

fn proxy(call: &Call) -> Answer {
    let mode = call.text("mode");
    for (name, own_mode) in [("server", "fixed_servers"), ("pac_url", "pac_script")] {
        if call.has(name) != (mode == own_mode) {
            return Err(bad(name, format!("goes with mode {own_mode}, which needs it")));
        }
    }
    let mut value = json!({"mode": mode});
    if call.has("pac_url") {
        value["pacScript"] = json!({"url": call.args["pac_url"]});
    }
    if call.has("server") {
        let written = call.text("server");
        let server = Url::parse(&if written.contains("://") { written } else { format!("http://{written}") }).ok();
        let server = server.filter(|url| url.has_host() && url.username().is_empty());
        let server = server.ok_or_else(|| bad("server", "must be like socks5://127.0.0.1:1080, with no password"))?;
        let single = json!({"scheme": server.scheme(), "host": server.host_str(), "port": server.port()});
        value["rules"] = json!({"singleProxy": single, "bypassList": call.args["bypass_list"]});
    }
    Ok(value)
}

/// The agents' rules, in the form of `add_network_rule`'s arguments.
async fn rules(call: &Call) -> Answer<Vec<Value>> {
    let flat = |rule: Value| {
        let (action, condition) = (&rule["action"], &rule["condition"]);
        let headers = |list: &Value| {
            let pair =
                |it: &Value| Some((it["header"].as_str()?.to_owned(), it["value"].as_str().unwrap_or("").to_owned()));
            list.as_array().map(|list| list.iter().filter_map(pair).collect::<Value>())
        };
        let types =
            condition["resource_types"].as_array().filter(|types| types.len() < RESOURCE_TYPES.split(' ').count());
        let kind = ["upgrade_scheme", "modify_headers"].into_iter().find(|kind| action["type"] == camel(kind));
        json!({
            "id": rule["id"], "url": condition["url_filter"].as_str().map(|filter| filter.trim_start_matches('|')),
            "action": kind.or(action["type"].as_str()), "redirect_url": action["redirect"]["url"],
            "request_headers": headers(&action["request_headers"]), "response_headers": headers(&action["response_headers"]),
            "resource_types": types, "tab_ids": condition["tab_ids"], "priority": rule["priority"],
        })
    };
    Ok(items(call.read(LIST_RULES, json!([])).await?).filter(is_agents).map(flat).collect())
}

fn is_agents(rule: &Value) -> bool {
    rule["id"].as_u64() >= Some(FIRST_RULE)
}

async fn named_rule(call: &mut Call) -> Answer {
    let found = rules(call).await?.into_iter().find(|rule| rule["id"] == call.args["id"]);
    let rule = found.ok_or(Refusal::Missing("rule", "list_network_rules"))?;
    call.admit(rule["url"].as_str().unwrap_or_default()).await?;
    Ok(rule)
}

async fn write_rule(call: &mut Call) -> Answer {
    call.bound("priority", 1.0..=100.0)?;
    call.among("resource_types", RESOURCE_TYPES)?;
    if call.has("id") {
        let old = named_rule(call).await?;
        let keeps_action = !call.has("action") || call.args["action"] == old["action"];
        for (name, value) in old.as_object().into_iter().flatten() {
            let is_of_action = name == "redirect_url" || name.ends_with("_headers");
            if !call.has(name) && (keeps_action || !is_of_action) {
                call.args[name] = value.clone();
            }
        }
        call.question["rule"] = old;
    }
    let mut rule = chrome_rule(call)?;
    call.approve().await?;
    let catalog = call.catalog.clone();
    let _editing = catalog.editing.lock().await;
    if !call.has("id") {
        let ids: Vec<_> = rules(call).await?.iter().filter_map(|rule| rule["id"].as_u64()).collect();
        if ids.len() >= MAX_RULES {
            return Err(Refusal::TooMany(MAX_RULES, "network rules").into());
        }
        call.args["id"] = ids.iter().max().map_or(FIRST_RULE, |last| last + 1).into();
    }
    rule["id"] = call.args["id"].clone();
    call.change(EDIT_RULES, json!([{"removeRuleIds": [rule["id"]], "addRules": [rule]}])).await?;
    named_rule(call).await
}

fn chrome_rule(call: &Call) -> Answer {
    let (args, kind) = (&call.args, call.text("action"));
    if call.has("redirect_url") != (kind == "redirect") {
        return Err(bad("redirect_url", "goes with action redirect, which needs it"));
    }
    if (call.has("request_headers") || call.has("response_headers")) != (kind == "modify_headers") {
        return Err(bad("request_headers", "or response_headers goes with action modify_headers, which needs one"));
    }
    let headers = |name: &str| {
        let edit =
            |(header, value): (&String, &Value)| match value.as_str().map_or_else(|| value.to_string(), String::from) {
                text if text.is_empty() || value.is_null() => json!({"header": header, "operation": "remove"}),
                text => json!({"header": header, "operation": "set", "value": text}),
            };
        args[name].as_object().map(|map| map.iter().map(edit).collect::<Value>())
    };
    let all_types = || RESOURCE_TYPES.split(' ').collect::<Value>();
    Ok(json!({
        "priority": args["priority"].as_u64().unwrap_or(1),
        "action": {
            "type": camel(&kind), "redirect": call.has("redirect_url").then(|| json!({"url": args["redirect_url"]})),
            "requestHeaders": headers("request_headers"), "responseHeaders": headers("response_headers"),
        },
        "condition": {
            "urlFilter": format!("|{}", call.text("url")),
            "resourceTypes": if call.has("resource_types") { args["resource_types"].clone() } else { all_types() },
            "tabIds": args["tab_ids"],
            // The extension's own requests carry the user's model keys.
            "excludedInitiatorDomains": [call.catalog.chrome.extension_id()],
        },
    }))
}

pub async fn remove_all_rules(catalog: &Catalog) {
    let rules = items(catalog.chrome.call(LIST_RULES, json!([])).await.unwrap_or_default());
    let ids: Vec<_> = rules.filter(is_agents).map(|mut rule| rule["id"].take()).collect();
    let _ = catalog.chrome.call(EDIT_RULES, json!([{"removeRuleIds": ids}])).await;
}
