//! Linking this browser to `tabwire serve`, where Native Messaging cannot reach.

use crate::{
    kit::{button, command},
    worker::Worker,
};
use leptos::prelude::*;
use tabwire_protocol::panel::PanelCommand;

pub fn pairing(worker: Worker) -> AnyView {
    let port = worker.watch(|state| state.paired_port);
    (move || port.get().map_or_else(|| form(worker), |port| paired(worker, port))).into_any()
}

fn paired(worker: Worker, port: u16) -> AnyView {
    view! {
        <div class="row">
            <p class="grow muted small">{format!("Paired with tabwire serve on port {port}")}</p>
            {button("quiet small", "Unpair", worker.sender(PanelCommand::Unpair))}
        </div>
    }
    .into_any()
}

fn form(worker: Worker) -> AnyView {
    let code = RwSignal::new(String::new());
    let pair = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        worker.send(PanelCommand::Pair(code.get_untracked()));
    };
    view! {
        <details>
            <summary class="muted small">"Pair with a code"</summary>
            <div class="stack">
                <p class="muted small">"For a Snap or Flatpak browser, or an agent in WSL. Run this where the agent is:"</p>
                {command("tabwire pair")}
                <form class="row" on:submit=pair>
                    <input class="input grow" aria-label="Pairing code" placeholder="Paste the code" spellcheck="false" autocomplete="off" required bind:value=code />
                    <button type="submit" class="button">"Pair"</button>
                </form>
            </div>
        </details>
    }
    .into_any()
}
