//! One function for each of the extension's pages.

mod activity;
mod artifacts;
mod automation;
mod data;
mod folders;
mod gallery;
mod hub;
mod logs;
mod privacy;
mod prompts;
mod providers;
mod scripts;
mod security;
mod servers;
mod settings;
mod site_tools;
mod sites;
mod skills;
mod usage;
mod wasm_files;
mod welcome;

pub use {
    gallery::gallery,
    hub::{hub, panel},
    settings::settings,
    welcome::welcome,
};

use crate::{chrome, kit::*, parts, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::{link::Consent, panel::LinkStatus};

pub fn popup(worker: Worker) -> AnyView {
    let allowed = worker.watch(|state| state.consent != Consent::Withheld);
    view! {
        <div class="popup">
            <header class="row">{brand()}<span class="grow"></span>{parts::profile_name(worker)}</header>
            <main class="stack">
                {parts::next_approval(worker)}
                <div class="card padded">{parts::access(worker)}</div>
                {ways_in(worker)}
                {move || allowed.get().then(|| view! { <h2 class="caption">"Agents"</h2>{parts::agents(worker)} })}
                {relay_help(worker)}
                {parts::pairing(worker)}
            </main>
            <footer class="row">
                <div class="grow">{parts::link_status(worker)}</div>
                <button type="button" class="button quiet small" on:click=|_| chrome::open_settings()>
                    {icon(Icon::SLIDERS)}"Settings"
                </button>
            </footer>
        </div>
    }
    .into_any()
}

fn ways_in(worker: Worker) -> AnyView {
    let panel = move || {
        leptos::task::spawn_local(async move {
            match chrome::open_side_panel().await {
                Ok(_) => drop(window().close()),
                Err(why) => worker.refusal.set(Some(format!("This browser did not open the side panel: {why}"))),
            }
        });
    };
    let hub =
        button_with("button grow", all([icon(Icon::SPARK), plain("Open the hub")]), || chrome::open_page("hub.html"));
    block("row", [hub, button_with("button grow", all([icon(Icon::PANEL), plain("Side panel")]), panel)])
}

/// Folded away unless this browser was paired, since the hub needs no relay.
fn relay_help(worker: Worker) -> AnyView {
    let is_paired = worker.watch(|state| state.paired_port.is_some());
    let is_connected = worker.watch(|state| matches!(state.link, LinkStatus::Connected { .. }));
    live(move || match (is_connected.get(), is_paired.get()) {
        (true, _) => nothing(),
        (_, true) => parts::link_help(worker),
        _ => element(
            "details",
            "relay",
            [
                text_in("summary", "muted small", "Connect Claude Code, Codex or another agent"),
                parts::link_help(worker),
            ],
        ),
    })
}

/// The window that the worker opens for a question, and closes when none is left.
pub fn prompt(worker: Worker) -> AnyView {
    let name = worker.watch(|state| state.profile_name.clone());
    let none = worker.watch(|state| state.approvals.is_empty());
    view! {
        <main class="prompt stack">
            <header class="row">{brand()}<span class="grow"></span><span class="muted clip">{move || name.get()}</span></header>
            {parts::next_approval(worker)}
            {move || none.get().then(|| empty("Nothing to approve", "You can close this window."))}
        </main>
    }
    .into_any()
}
