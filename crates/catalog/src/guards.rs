//! What every row's arguments pass, by their names, before its handler runs.

use crate::{
    call::{Call, items},
    errors::{Answer, Refusal, bad},
    time,
};
use serde_json::{Value, json};
use tabwire_engine::{platform::TabId, tools::address};
use tabwire_page::text;
use url::Url;

const MAX_LIST: usize = 200;
const MAX_TEXT_BYTES: usize = 256 << 10;

impl Call {
    pub async fn guard(&mut self) -> Answer<()> {
        for param in self.row.spec.params {
            let (name, given) = (param.name, self.args[param.name].clone());
            check_size(name, &given)?;
            self.args[name] = match (name, &given) {
                ("tab_id", Value::Null) => {
                    self.admit_tab(self.context.default_tab(self.row.spec.access).await?).await?
                }
                (_, Value::Null) => continue,
                ("tab_id", id) => self.admit_tab(id_in(name, id)?).await?,
                ("tab_ids", Value::Array(ids)) => {
                    let mut admitted = Vec::new();
                    for id in ids {
                        admitted.push(self.admit_tab(id_in(name, id)?).await?);
                    }
                    admitted.into()
                }
                ("window_id", id) => self.admit_window(id_in(name, id)?).await?,
                ("group_id", id) => self.admit_group(id_in(name, id)?).await?,
                ("origins" | "matches", Value::Array(written)) => {
                    let mut admitted = Vec::new();
                    for written in written.iter().filter_map(Value::as_str) {
                        admitted.push(match name {
                            "origins" => self.admit_address(name, written).await?.origin().ascii_serialization(),
                            _ => self.admit_pattern(name, written).await?,
                        });
                    }
                    admitted.into()
                }
                (_, Value::String(written)) if name.ends_with("url") => {
                    self.admit_address(name, written).await?.as_str().into()
                }
                ("start_time" | "end_time" | "since", Value::String(written)) => {
                    self.time(name, written, false)?.into()
                }
                ("when", Value::String(written)) => self.time(name, written, true)?.into(),
                ("expiration_date", Value::String(written)) => (self.time(name, written, true)? / 1000.0).into(),
                ("limit" | "offset", number) if number.as_u64().is_none() => {
                    return Err(bad(name, "cannot be negative"));
                }
                _ => continue,
            };
        }
        Ok(())
    }

    fn time(&self, name: &str, written: &str, ahead: bool) -> Answer<f64> {
        let parsed = time::parse(written, self.context.engine.now(), ahead, &|iso| self.catalog.chrome.parse_time(iso));
        parsed
            .ok_or_else(|| bad(name, "must be a date (2026-12-31), a time (2026-12-31T09:30) or a span (90m, 2h, 7d)"))
    }

    /// An address that Chrome holds for the thing that the call is about.
    pub async fn admit(&mut self, url: &str) -> Answer<()> {
        self.context.admit_page(url).await?;
        let origin = Url::parse(url).ok().map(|url| url.origin()).filter(|origin| origin.is_tuple());
        self.sites.extend(origin.map(|origin| origin.ascii_serialization()));
        Ok(())
    }

    pub async fn admit_address(&mut self, name: &str, written: &str) -> Answer<Url> {
        let whole = address(written)?;
        self.admit(&whole).await?;
        let names_a_site = |url: &Url| url.host_str().is_some_and(|host| !host.contains('*'));
        Url::parse(&whole).ok().filter(names_a_site).ok_or_else(|| bad(name, "must name one http or https host"))
    }

    /// A pattern names one host, since site rules cannot be checked for a wildcard. It gets its port, or it would fit all.
    pub async fn admit_pattern(&mut self, name: &str, written: &str) -> Answer<String> {
        if written.starts_with(['*', '<']) || written.contains("://*") {
            return Err(bad(name, "must name its scheme and host, as in https://example.com/*"));
        }
        let url = self.admit_address(name, written).await?;
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let path = &url[url::Position::BeforePath..url::Position::AfterQuery];
        let path = if path == "/" && !written.ends_with('/') { "/*" } else { path };
        Ok(format!("{}://{host}:{port}{path}", url.scheme()))
    }

    pub async fn admit_tab(&mut self, id: TabId) -> Answer {
        let tab = self.context.reach_tab(id).await?;
        if !is_new_tab(&tab.url) {
            self.admit(&tab.url).await?;
        }
        if let Some(loading) = tab.pending_url.filter(|url| !is_new_tab(url)) {
            self.admit(&loading).await?;
        }
        if self.row.spec.params.iter().any(|param| param.name == "tab_id") {
            self.question["page"] = text::clip(&tab.url, 200).into();
        }
        Ok(id.into())
    }

    /// Whether a tab, as Chrome describes it, may be named to this agent.
    pub fn shows_tab(&self, tab: &Value) -> bool {
        let url = tab["url"].as_str().unwrap_or_default();
        let is_free = id_in("", &tab["id"]).is_ok_and(|id| self.context.claims(id));
        is_free && (is_new_tab(url) || self.context.may_list(url))
    }

    pub fn shows_own_page(&self, tab: &Value) -> bool {
        let own = format!("chrome-extension://{}/", self.catalog.chrome.extension_id());
        ["url", "pending_url"].iter().any(|key| tab[key].as_str().is_some_and(|url| url.starts_with(&own)))
    }

    /// An agent that could move or raise the approval prompt could steer the user's click.
    async fn admit_window(&self, id: i32) -> Answer {
        let tabs: Vec<_> = items(self.read("tabs.query", json!([{"windowId": id}])).await?).collect();
        match tabs.iter().find(|tab| tab["active"] == true) {
            None => Err(Refusal::Missing("window", "list_windows").into()),
            Some(shown) if self.shows_own_page(shown) => Err(Refusal::Itself.into()),
            Some(_) => Ok(id.into()),
        }
    }

    async fn admit_group(&mut self, id: i32) -> Answer {
        let tabs = self.read("tabs.query", json!([{"groupId": id}])).await?;
        if tabs[0].is_null() {
            return Err(Refusal::Missing("group", "list_tab_groups").into());
        }
        for tab in items(tabs) {
            self.admit_tab(id_in("", &tab["id"])?).await?;
        }
        Ok(id.into())
    }

    pub fn refuse_if_sites_are_limited(&self, advice: &'static str) -> Answer<()> {
        if self.context.engine.limits_sites() { Err(Refusal::ReachesLimitedSites(advice).into()) } else { Ok(()) }
    }
}

fn is_new_tab(url: &str) -> bool {
    url.starts_with("chrome://newtab")
}

/// Negative ids mean "the current one" or "none" to Chrome, which would pass the checks by.
pub fn id_in(name: &str, id: &Value) -> Answer<i32> {
    let number = id.as_u64().or_else(|| id.as_str()?.parse().ok());
    number.and_then(|number| number.try_into().ok()).ok_or_else(|| bad(name, "must hold ids as a list tool gave them"))
}

/// Chrome reads an empty list or filter as "everything".
fn check_size(name: &str, value: &Value) -> Answer<()> {
    match value {
        Value::Array(list) if !(1..=MAX_LIST).contains(&list.len()) => {
            Err(bad(name, format!("must hold 1 to {MAX_LIST} items")))
        }
        Value::String(text) if text.len() > MAX_TEXT_BYTES => Err(bad(name, "is over 256 KiB")),
        _ => Ok(()),
    }
}
