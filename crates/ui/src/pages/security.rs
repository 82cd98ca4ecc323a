//! What agents may do in this browser now, on one page, with the way to change each.

use super::activity::when as at_time;
use crate::{
    kit::*,
    words::{self, count},
    worker::Worker,
};
use leptos::prelude::*;
use tabwire_protocol::{
    ErrorCode,
    automation::ShowAutomation,
    link::Consent,
    panel::{OTHER_SITES, PanelState, Verdict},
    providers::{ListProviders, ListServers},
};
use tabwire_web::granted::{self, Granted};

const MAX_REFUSALS: usize = 20;

#[derive(Clone, PartialEq)]
struct Power {
    title: &'static str,
    /// Where it is changed.
    href: &'static str,
    is_on: bool,
    state: String,
}

fn some(title: &'static str, href: &'static str, number: usize, state: impl FnOnce() -> String) -> Power {
    Power { title, href, is_on: number > 0, state: if number > 0 { state() } else { "None.".into() } }
}

fn powers(state: &PanelState) -> Vec<Power> {
    let consent = match state.consent {
        Consent::Given => "Agents may use this browser.",
        Consent::Paused => "Paused: every call is refused.",
        Consent::Withheld => "Not given: every call is refused.",
    };
    let (others, named): (Vec<_>, Vec<_>) = state.site_rules.iter().partition(|rule| rule.site == OTHER_SITES);
    let others = others.first().map_or(Verdict::Allow, |rule| rule.verdict);
    let sites = format!("{} named. On all others the rule is “{}”.", count(named.len(), "site"), others.as_str());
    let (grants, origins) = (state.grants.len(), &state.site_tools.origins);
    let scripts = state.scripts.list.iter().filter(|script| script.enabled).count();
    let origin_names = || origins.iter().map(|(origin, _)| words::site(origin)).collect::<Vec<_>>().join(", ");
    let port = state.paired_port;
    vec![
        Power { title: "Consent", href: "#access", is_on: state.consent == Consent::Given, state: consent.into() },
        Power { title: "Sites", href: "#sites", is_on: others == Verdict::Allow, state: sites },
        some("Remembered approvals", "#grants", grants, || {
            format!("{} no longer asked about.", count(grants, "thing"))
        }),
        some("Scripts in pages", "#scripts", scripts, || format!("{} switched on.", count(scripts, "script"))),
        some("Sites' own tools", "#site-tools", origins.len(), origin_names),
        some("Extra Chrome permissions", "#permissions", state.permissions.len(), || state.permissions.join(", ")),
        some("Decider", "#decider", state.decider.iter().len(), || state.decider.clone().unwrap_or_default()),
        some("Paired server", "#access", port.iter().len(), || format!("On port {}.", port.unwrap_or_default())),
    ]
}

fn named(title: &'static str, href: &'static str, names: impl Iterator<Item = String>) -> Power {
    let names: Vec<_> = names.collect();
    some(title, href, names.len(), || names.join(", "))
}

/// What the pages' common state does not hold.
async fn further_powers(worker: Worker) -> Result<Vec<Power>, String> {
    let folders = granted::all().await.map_err(|error| error.message)?.into_iter();
    let (models, servers, automation) =
        futures::try_join!(worker.ask(ListProviders {}), worker.ask(ListServers {}), worker.ask(ShowAutomation))?;
    let access = |it: Granted| format!("{} ({})", it.name, if it.is_writable { "read and write" } else { "read only" });
    let models = models.providers.into_iter().filter(|it| it.base_url.starts_with("http"));
    Ok(vec![
        named("Local folders", "#folders", folders.map(access)),
        named("Models that get page text", "#models", models.map(|it| words::site(&it.base_url).into())),
        named("Remote MCP servers", "#servers", servers.into_iter().map(|it| words::site(&it.url).into())),
        named("Schedules and hooks", "hub.html#/automation", automation.triggers.into_iter().map(|it| it.name)),
    ])
}

fn power(Power { title, href, is_on, state }: Power) -> AnyView {
    let label = all([plain("Review"), text_in("span", "unseen", &format!(" {title}"))]);
    let mark = if is_on { pill(Tone::Warn, "open") } else { pill(Tone::Neutral, "closed") };
    setting(title, state, all([mark, link_with("button quiet", href, label)]))
}

pub fn security(worker: Worker) -> AnyView {
    let powers = worker.watch(powers);
    all([
        live(move || all(powers.get().into_iter().map(power))),
        load(move || further_powers(worker)).view(|further| all(further.into_iter().map(power))),
    ])
}

pub fn refusals(worker: Worker) -> AnyView {
    let refused = worker.watch(|state| -> Vec<_> {
        state
            .activity
            .iter()
            .filter(|entry| entry.error == Some(ErrorCode::Denied))
            .take(MAX_REFUSALS)
            .cloned()
            .collect()
    });
    live(move || {
        let rows = refused.get().into_iter().map(|entry| {
            let what = format!("{} {}", entry.tool, words::site(entry.url.as_deref().unwrap_or_default()));
            let (when, why) = (at_time(entry.at_ms), entry.rule.unwrap_or_default());
            vec![
                text("muted small clip", &when),
                text("wrap", &entry.agent),
                text("wrap", &what),
                text("muted wrap", &why),
            ]
        });
        match rows.collect::<Vec<_>>() {
            rows if rows.is_empty() => empty("Nothing was refused", "A call that the gate turns away is listed here."),
            rows => table("Refused calls", &["When", "Who", "What", "Why"], rows),
        }
    })
}
