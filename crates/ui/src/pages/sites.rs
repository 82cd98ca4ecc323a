//! The editor for site rules.

use crate::{
    kit::{Tone, button_for, list, nothing, setting},
    worker::Worker,
};
use leptos::prelude::*;
use tabwire_protocol::panel::{OTHER_SITES, PanelCommand, Verdict};

pub fn site_rules(worker: Worker) -> AnyView {
    let sites = worker.watch(|state| {
        state.site_rules.iter().map(|rule| rule.site.clone()).filter(|site| site != OTHER_SITES).collect()
    });
    let named = move |site: String| {
        let remove = button_for("quiet", "Remove", &site, worker.sender(PanelCommand::RemoveSiteRule(site.clone())));
        rule(worker, &site, site.clone(), remove)
    };
    let others = rule(worker, "All other sites", OTHER_SITES.into(), nothing());
    (new_rule(worker), list(sites, String::clone, named, nothing), others).into_any()
}

fn rule(worker: Worker, title: &str, site: String, remove: AnyView) -> AnyView {
    let wanted = site.clone();
    let verdict = worker.watch(move |state| {
        state.site_rules.iter().find(|rule| rule.site == wanted).map(|rule| rule.verdict).unwrap_or_default()
    });
    let hint = move || match verdict.get() {
        Verdict::Allow => "Agents may read and act here.",
        Verdict::Ask => "Each agent must ask you first.",
        Verdict::Deny => "Closed to agents. Its tabs show no title or address.",
    };
    let set = move |verdict| worker.send(PanelCommand::SetSiteRule { site: site.clone(), verdict });
    setting(title, hint, (verdicts(title, verdict.into(), set), view! { <span class="slot">{remove}</span> }))
}

fn new_rule(worker: Worker) -> AnyView {
    let (site, verdict) = (RwSignal::new(String::new()), RwSignal::new(Verdict::Deny));
    // The field is cleared only once the rules have changed, so a refused entry can be mended.
    let rules = worker.watch(|state| state.site_rules.clone());
    let sent = StoredValue::new(None);
    Effect::new(move || {
        rules.with(|_| ());
        if sent.write_value().take() == Some(site.get_untracked()) {
            site.set(String::new());
        }
    });
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        sent.set_value(Some(site.get_untracked()));
        worker.send(PanelCommand::SetSiteRule { site: site.get_untracked(), verdict: verdict.get_untracked() });
    };
    view! {
        <form class="row" on:submit=add>
            <input class="input grow" aria-label="Site" placeholder="Add a site, such as example.com" spellcheck="false" required bind:value=site />
            {verdicts("the new site", verdict.into(), move |chosen| verdict.set(chosen))}
            <button class="button slot">"Add"</button>
        </form>
    }
    .into_any()
}

fn verdicts(about: &str, chosen: Signal<Verdict>, choose: impl Fn(Verdict) + Clone + 'static) -> AnyView {
    let segments = Verdict::ALL.into_iter().zip([Tone::Good, Tone::Warn, Tone::Bad]).map(|(verdict, tone)| {
        let (choose, pressed) = (choose.clone(), move || (chosen.get() == verdict).to_string());
        view! {
            <button type="button" class=tone.class("") aria-pressed=pressed on:click=move |_| choose(verdict)>
                {verdict.as_str()}
            </button>
        }
    });
    view! { <div class="segments" role="group" aria-label=format!("Rule for {about}")>{segments.collect_view()}</div> }
        .into_any()
}
