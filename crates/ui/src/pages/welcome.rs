//! The first-run page: consent, then the two ways to use tabwire.

use crate::{chrome, kit::*, parts, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::{
    audit::USER,
    link::Consent,
    panel::{LinkStatus, PanelCommand},
};

pub fn welcome(worker: Worker) -> AnyView {
    let allowed = worker.watch(|state| state.consent == Consent::Given);
    let consent = live(move || match allowed.get() {
        true => text("muted", "Pause or withdraw this from tabwire's button in the toolbar."),
        false => {
            let give = button("primary", "Allow agents", worker.sender(PanelCommand::SetConsent(Consent::Given)));
            all([text("muted", parts::WHAT_CONSENT_MEANS), block("", [give])])
        }
    });
    let header = view! {
        <header class="stack">
            <img src="icons/tabwire.svg" alt="" />
            <h1>"Let an agent use this browser"</h1>
            <p class="muted">"It works in background tabs, on the sites where you are already signed in, while you carry on in yours."</p>
        </header>
    };
    let tried = worker.watch(|state| state.activity.iter().any(|entry| entry.agent != USER && entry.error.is_none()));
    let steps =
        [parts::step(1, "Give your consent", allowed, consent), parts::step(2, "Give it a job", tried, ways(worker))];
    let promises = [
        promise(
            Icon::TAB,
            "You can watch",
            "Each agent has its own tab group. Chrome shows a debugging bar while one acts.",
        ),
        promise(
            Icon::SHIELD,
            "You set the limits",
            "Block a site or have agents ask first. Destructive tools and secrets ask you.",
        ),
        promise(
            Icon::LIST,
            "There is a record",
            "Every call is logged on this computer, without the text that was typed.",
        ),
    ];
    let footer = element("footer", "", [button("", "Open settings", chrome::open_settings)]);
    element(
        "main",
        "welcome stack",
        [header.into_any(), element("ol", "card rows", steps), element("ul", "promises", promises), footer],
    )
}

fn ways(worker: Worker) -> AnyView {
    let connected = worker.watch(|state| matches!(state.link, LinkStatus::Connected { .. }));
    let try_it = || {
        all([
            text("muted", "Restart your agent and ask it to open a page, or try it yourself:"),
            command("tabwire open https://example.com"),
        ])
    };
    all([
        text_in("h3", "", "Here, in the hub"),
        text(
            "muted",
            "Your own agents, with your model key or a model on this computer. There is nothing more to install, and a demo needs no key.",
        ),
        block("", [link_with("button", "hub.html", all([icon(Icon::SPARK), plain("Open the hub")]))]),
        text_in("h3", "or", "Or from Claude Code, Codex or another agent"),
        when(move || connected.get(), move || all([parts::link_status(worker), try_it()])),
        parts::link_help(worker),
    ])
}

fn promise(sign: Icon, title: &'static str, text: &'static str) -> AnyView {
    view! { <li class="stack tight"><h3 class="row">{icon(sign)}{title}</h3><p class="muted">{text}</p></li> }
        .into_any()
}
