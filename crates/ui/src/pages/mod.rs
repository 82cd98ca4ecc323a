//! One function for each HTML file in `extension/`.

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

pub use {gallery::gallery, hub::hub, settings::settings, welcome::welcome};

use crate::{
    chrome,
    kit::{Icon, brand, empty, icon},
    parts,
    worker::Worker,
};
use leptos::prelude::*;
use tabwire_protocol::link::Consent;

pub fn popup(worker: Worker) -> AnyView {
    let allowed = worker.watch(|state| state.consent != Consent::Withheld);
    view! {
        <div class="popup">
            <header class="row">{brand()}<span class="grow"></span>{parts::profile_name(worker)}</header>
            <main class="stack">
                {parts::next_approval(worker)}
                <div class="card padded">{parts::access(worker)}</div>
                {parts::link_help(worker)}
                {move || allowed.get().then(|| view! { <h2 class="caption">"Agents"</h2>{parts::agents(worker)} })}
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
