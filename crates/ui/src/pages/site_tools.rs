//! The sites whose own tools agents may use, and what became of those tools lately.

use super::activity::when;
use crate::{
    kit::{Tone, button_for, dot, empty, list, setting},
    words,
    worker::Worker,
};
use leptos::prelude::*;
use tabwire_protocol::{panel::PanelCommand, site_tools::Diagnostic};

pub fn site_tools(worker: Worker) -> AnyView {
    let draw = move |(origin, tools): (String, Vec<String>)| {
        let hint = if tools.is_empty() {
            "No tool is approved yet.".into()
        } else {
            format!("Approved: {}", tools.join(", "))
        };
        let withdraw = worker.sender(PanelCommand::WithdrawSiteTools(origin.clone()));
        setting(
            words::site(&origin),
            hint,
            button_for("quiet danger", "Withdraw", &format!("tools of {origin}"), withdraw),
        )
    };
    let none = || empty("No site's tools are allowed", "You are asked when an agent first wants them.");
    let diagnostics = worker.watch(|state| state.site_tools.diagnostics.clone());
    let lines = move || diagnostics.get().into_iter().map(diagnostic).collect_view();
    let quiet = move || diagnostics.with(Vec::is_empty).then_some("No page that an agent looked at has offered tools.");
    view! {
        {list(worker.watch(|state| state.site_tools.origins.clone()), Clone::clone, draw, none)}
        <div class="stack diagnostics" tabindex="0" role="group" aria-label="Diagnostics">
            <h3 class="caption">"Diagnostics"</h3>
            <ul class="stack">{lines}</ul>
            <p class="muted small">{move || quiet().unwrap_or("An error's detail stays in that page's console.")}</p>
        </div>
    }
    .into_any()
}

fn diagnostic(Diagnostic { at_ms, origin, what, is_fault }: Diagnostic) -> AnyView {
    view! {
        <li class="row">
            {dot(if is_fault { Tone::Bad } else { Tone::Good })}
            <span class="grow wrap">{what}</span>
            <span class="muted clip">{words::site(&origin).to_owned()}</span>
            <span class="muted small">{when(at_ms)}</span>
        </li>
    }
    .into_any()
}
