//! Cookies, stored data and content settings.

use crate::{
    call::{Call, items},
    errors::{Answer, Refusal, bad},
    template::camel,
};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use tabwire_engine::Approval;
use tabwire_page::text;

const UNPARTITIONED: &str = "none";
const DATA_TYPES: &str =
    "cache cache_storage cookies downloads file_systems form_data history indexed_db local_storage service_workers";

pub async fn run(call: &mut Call) -> Answer {
    match call.name() {
        "list_cookies" => {
            admit_values(call).await?;
            let all = items(call.forward().await?);
            Ok(all.filter(|cookie| is_open(call, cookie)).map(|cookie| told(call, cookie)).collect())
        }
        "get_cookie" => {
            meant(call).await?;
            admit_values(call).await?;
            Ok(told(call, meant(call).await?.swap_remove(0)))
        }
        "remove_cookie" => remove(call).await,
        "set_cookie" => {
            let host = call.admit_address("url", &call.text("url")).await?.host_str().map(str::to_owned);
            let domain = if call.has("domain") { Some(format!(".{}", call.text("domain"))) } else { host };
            refuse_if_shared(call, &json!({"domain": domain}))?;
            let cookie = call.forward().await?;
            Ok(told(call, cookie))
        }
        "list_cookie_stores" => {
            let tabs: Vec<_> =
                items(call.read("tabs.query", json!([{}])).await?).filter(|tab| call.shows_tab(tab)).collect();
            let narrowed = |mut store: Value| {
                let ids = items(store["tab_ids"].take());
                store["tab_ids"] = ids.filter(|id| tabs.iter().any(|tab| tab["id"] == *id)).collect();
                store
            };
            Ok(items(call.forward().await?).map(narrowed).collect())
        }
        "wipe_browsing_data" => {
            call.among("data_types", DATA_TYPES)?;
            let types: Vec<_> = items(call.args["data_types"].take()).collect();
            if !call.has("origins") {
                call.refuse_if_sites_are_limited("Name the origins to wipe.")?;
            } else if types.contains(&json!("cookies")) {
                call.refuse_if_sites_are_limited("Cookies go for a whole domain, so use remove_cookie.")?;
            }
            call.args["data_types"] = types.iter().filter_map(Value::as_str).map(|name| (camel(name), true)).collect();
            call.forward().await
        }
        "set_content_setting" => {
            let url = call.admit_address("primary_pattern", &call.text("primary_pattern")).await?;
            let origin = url.origin().ascii_serialization();
            if !["/", "/*"].contains(&url.path()) {
                return Err(bad("primary_pattern", format!("can only be a whole origin: {origin}/*")));
            }
            call.args["primary_pattern"] = call.admit_pattern("primary_pattern", &origin).await?.into();
            call.forward().await?;
            let path = format!("contentSettings.{}.get", camel(&call.text("content_type")));
            let now = call.read(&path, json!([{"primaryUrl": origin}])).await?;
            if now["setting"] != call.args["setting"] {
                return Err(Refusal::DidNotTake(format!("the setting is still {}", now["setting"])).into());
            }
            Ok(now)
        }
        _ => call.forward().await,
    }
}

/// A cookie goes to every port of its host, and one with a leading dot to every subdomain.
fn is_open(call: &Call, cookie: &Value) -> bool {
    let domain = cookie["domain"].as_str().unwrap_or_default().to_lowercase();
    call.context.may_see_host(domain.trim_start_matches('.'), domain.starts_with('.'))
        && cookie["partition_key"]["top_level_site"].as_str().is_none_or(|site| call.context.may_see(site))
}

fn refuse_if_shared(call: &Call, cookie: &Value) -> Answer<()> {
    if is_open(call, cookie) { Ok(()) } else { Err(Refusal::ReachesLimitedSites("The cookie is sent to one.").into()) }
}

fn partition(cookie: &Value) -> &str {
    cookie["partition_key"]["top_level_site"].as_str().unwrap_or(UNPARTITIONED)
}

/// The cookies of this name that the address is sent, in every partition that the agent may see. The longest path is first.
async fn named(call: &Call) -> Answer<Vec<Value>> {
    let query = json!([{"url": call.args["url"], "name": call.args["name"], "partitionKey": {}}]);
    let all = items(call.read("cookies.getAll", query).await?);
    Ok(all.filter(|cookie| partition(cookie) == UNPARTITIONED || call.context.may_see(partition(cookie))).collect())
}

/// Those of them in the one partition that the call means. There is at least one.
async fn meant(call: &Call) -> Answer<Vec<Value>> {
    let wanted = call.text("partition").trim().trim_end_matches('/').to_lowercase();
    let fits = |site: &str| wanted.is_empty() || site == wanted || site.ends_with(&format!("://{wanted}"));
    let mut cookies = named(call).await?;
    cookies.retain(|cookie| fits(partition(cookie)));
    cookies.iter().try_for_each(|cookie| refuse_if_shared(call, cookie))?;
    let partitions = Vec::from_iter(cookies.iter().map(partition).collect::<BTreeSet<_>>());
    match partitions.len() {
        0 => Err(Refusal::Missing("cookie", "list_cookies").into()),
        1 => Ok(cookies),
        count => {
            let some = text::clip(&partitions.join(", "), 500);
            Err(bad("partition", format!("must be one of {some}, since {count} partitions have such a cookie")))
        }
    }
}

async fn remove(call: &mut Call) -> Answer {
    let cookies = meant(call).await?;
    let site = partition(&cookies[0]);
    if site == UNPARTITIONED {
        call.forward().await?;
    } else {
        call.question["partition"] = site.into();
        for cookie in &cookies {
            // `cookies.remove` would take the unpartitioned cookie of this name with it.
            let key = json!({"topLevelSite": site, "hasCrossSiteAncestor": cookie["partition_key"]["has_cross_site_ancestor"]});
            let expired = json!({
                "url": call.args["url"], "name": cookie["name"], "value": "expired", "path": cookie["path"], "secure": true,
                "domain": (cookie["host_only"] == false).then_some(&cookie["domain"]), "httpOnly": cookie["http_only"],
                "sameSite": cookie["same_site"], "partitionKey": key, "expirationDate": 1,
            });
            call.change("cookies.set", json!([expired])).await?;
        }
    }
    if named(call).await?.iter().any(|left| partition(left) == site) {
        return Err(
            Refusal::DidNotTake("the cookie is still there. An open page may be setting it again".into()).into()
        );
    }
    Ok(Value::Null)
}

fn told(call: &Call, mut cookie: Value) -> Value {
    if call.args["include_values"] != true && cookie.is_object() {
        cookie["value"] = Value::Null;
    }
    cookie
}

async fn admit_values(call: &Call) -> Answer<()> {
    if call.args["include_values"] != true {
        return Ok(());
    }
    if !call.context.is_outside_browser() {
        return Err(Refusal::ValuesInBrowser.into());
    }
    if !call.has("url") && call.text("domain").trim_matches(['.', ' ']).is_empty() {
        return Err(bad("include_values", "needs url or domain"));
    }
    let why = "The agent will see these cookies' values. With them it can be signed in as you, on any computer.";
    call.context.approve(Approval::new(call.name(), call.question.clone(), why).on(&call.text("url")).each_time()).await
}
