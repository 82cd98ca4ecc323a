//! Whether agents may use this browser, and whether they can reach it.

use crate::{
    kit::{Icon, Tone, button, command, dot, emblem, icon, notice},
    words,
    worker::Worker,
};
use leptos::prelude::*;
use tabwire_protocol::{
    link::Consent,
    panel::{LinkStatus, PanelCommand},
};

pub const WHAT_CONSENT_MEANS: &str = "Agents on this computer will be able to read your tabs and act on sites as you, \
    where you are signed in. You can pause them at any time.";

pub fn access(worker: Worker) -> AnyView {
    let consent = worker.watch(|state| state.consent);
    let agents = worker.watch(|state| state.agents.len());
    let summary = move || {
        let (tone, sign, title, hint) = match (consent.get(), agents.get()) {
            (Consent::Withheld, _) => {
                (Tone::Neutral, Icon::LOCK, "Agents are locked out", "They can see nothing here.".into())
            }
            (Consent::Paused, _) => {
                (Tone::Warn, Icon::PAUSE, "Paused", "Every call is refused until you resume.".into())
            }
            (Consent::Given, 0) => {
                (Tone::Good, Icon::CHECK, "Agents are allowed", "They work in background tabs.".into())
            }
            (Consent::Given, n) => (
                Tone::Good,
                Icon::CHECK,
                "Agents are allowed",
                format!("{} using this browser.", words::count(n, "agent")),
            ),
        };
        view! { {emblem(tone, icon(sign))} <div class="grow"><h2>{title}</h2><p class="muted">{hint}</p></div> }
    };
    let withheld = move || consent.get() == Consent::Withheld;
    // One button through all three states, so that it keeps the keyboard's focus.
    let next = move || match consent.get() {
        Consent::Withheld => ("Allow agents", Consent::Given),
        Consent::Paused => ("Resume", Consent::Given),
        Consent::Given => ("Pause", Consent::Paused),
    };
    let withdraw = worker.sender(PanelCommand::SetConsent(Consent::Withheld));
    view! {
        <div class="access stack">
            <div class="row summary" role="status">{summary}</div>
            {move || withheld().then(|| view! { <p>{WHAT_CONSENT_MEANS}</p> })}
            <div class="row">
                <button
                    type="button"
                    class="button grow"
                    class:primary=move || consent.get() != Consent::Given
                    on:click=move |click| {
                        // The second half of a double click would undo the first.
                        if click.detail() < 2 {
                            worker.send(PanelCommand::SetConsent(untrack(next).1));
                        }
                    }
                >
                    {move || next().0}
                </button>
                {move || (!withheld()).then(|| button("danger grow", "Withdraw access", withdraw.clone()))}
            </div>
        </div>
    }
    .into_any()
}

pub fn link_status(worker: Worker) -> AnyView {
    let link = worker.watch(|state| state.link.clone());
    let line = move || match link.get() {
        LinkStatus::Connecting => (dot(Tone::Neutral), "Connecting…".to_owned()),
        LinkStatus::Connected { relay_version } => (dot(Tone::Good), format!("Connected to tabwire {relay_version}")),
        LinkStatus::Down { .. } => (dot(Tone::Neutral), "No relay connected".to_owned()),
    };
    view! { <p class="row muted small" role="status">{line}</p> }.into_any()
}

/// What to do while the link is down. It stays up through each new attempt, rather than flicker.
pub fn link_help(worker: Worker) -> AnyView {
    let link = worker.watch(|state| state.link.clone());
    let why = Memo::new(move |before: Option<&Option<String>>| match link.get() {
        LinkStatus::Connecting => before.cloned().flatten(),
        LinkStatus::Connected { .. } => None,
        LinkStatus::Down { why } => Some(why),
    });
    let is_paired = worker.watch(|state| state.paired_port.is_some());
    let help = move |why: String| {
        let content = view! {
            <p><strong>"Outside agents cannot reach this browser. "</strong>"Only they need the relay. To connect it, run:"</p>
            {command(if is_paired.get() { "tabwire pair" } else { "tabwire setup" })}
            <div class="row">
                <p class="grow muted small">{why}</p>
                {button("", "Try again", worker.sender(PanelCommand::Reconnect))}
            </div>
        };
        notice(if is_paired.get() { Tone::Bad } else { Tone::Neutral }, content)
    };
    (move || why.get().map(help)).into_any()
}

/// The name that `--profile` picks this browser by. Enter or leaving the field saves it.
pub fn profile_name(worker: Worker) -> AnyView {
    let name = worker.watch(|state| state.profile_name.clone());
    let shown = move || {
        // A refused name gives way to the one that holds.
        worker.refusal.track();
        name.get()
    };
    view! {
        <input
            class="input name"
            aria-label="Profile name"
            title="Agents pick this browser with --profile and this name"
            maxlength="40"
            spellcheck="false"
            prop:value=shown
            on:change=move |event| worker.send(PanelCommand::Rename(event_target_value(&event)))
        />
    }
    .into_any()
}
