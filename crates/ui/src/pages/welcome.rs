//! The first-run page: a checklist that ticks itself.

use crate::{
    chrome,
    kit::{Icon, Tone, button, command, emblem, icon},
    parts,
    worker::Worker,
};
use leptos::prelude::*;
use tabwire_protocol::{
    audit::USER,
    link::Consent,
    panel::{LinkStatus, PanelCommand},
};

pub fn welcome(worker: Worker) -> AnyView {
    let connected = worker.watch(|state| matches!(state.link, LinkStatus::Connected { .. }));
    let allowed = worker.watch(|state| state.consent == Consent::Given);
    let tried = worker.watch(|state| state.activity.iter().any(|entry| entry.agent != USER && entry.error.is_none()));
    let connect = move || (parts::link_status(worker), parts::link_help(worker)).into_any();
    let allow = move || {
        if allowed.get() {
            return view! { <p class="muted">"Pause or withdraw this from tabwire's button in the toolbar."</p> }
                .into_any();
        }
        let give = button("primary", "Allow agents", worker.sender(PanelCommand::SetConsent(Consent::Given)));
        view! { <p class="muted">{parts::WHAT_CONSENT_MEANS}</p><div>{give}</div> }.into_any()
    };
    let try_it = || {
        view! {
            <p class="muted">"Restart your agent and ask it to open a page, or try it yourself:"</p>
            {command("tabwire open https://example.com")}
        }
        .into_any()
    };
    view! {
        <main class="welcome stack">
            <header class="stack">
                <img src="icons/tabwire.svg" alt="" />
                <h1>"Let your agent use this browser"</h1>
                <p class="muted">"It works in background tabs, on the sites where you are already signed in, while you carry on in yours."</p>
            </header>
            <ol class="card rows">
                {step(1, "Connect to this computer", connected, connect())}
                {step(2, "Give your consent", allowed, allow.into_any())}
                {step(3, "Give it a job", tried, try_it())}
            </ol>
            <ul class="promises">
                {promise(Icon::TAB, "You can watch", "Each agent has its own tab group. Chrome shows a debugging bar while one acts.")}
                {promise(Icon::SHIELD, "You set the limits", "Block a site or have agents ask first. Destructive tools and secrets ask you.")}
                {promise(Icon::LIST, "There is a record", "Every call is logged on this computer, without the text that was typed.")}
            </ul>
            <footer>{button("", "Open settings", chrome::open_settings)}</footer>
        </main>
    }
    .into_any()
}

fn step(number: u8, title: &'static str, done: Memo<bool>, content: AnyView) -> AnyView {
    let mark = move || match done.get() {
        true => emblem(
            Tone::Good,
            view! { <span class="row" role="img" aria-label="Done">{icon(Icon::CHECK)}</span> }.into_any(),
        ),
        false => emblem(Tone::Neutral, number.to_string().into_any()),
    };
    view! { <li class="step row">{mark}<div class="grow stack"><h2>{title}</h2>{content}</div></li> }.into_any()
}

fn promise(sign: Icon, title: &'static str, text: &'static str) -> AnyView {
    view! { <li class="stack tight"><h3 class="row">{icon(sign)}{title}</h3><p class="muted">{text}</p></li> }
        .into_any()
}
