//! The settings page: the only place where a rule can be loosened.

use super::{activity::activity, sites::site_rules};
use crate::{
    chrome,
    kit::{Tone, brand, button, button_for, empty, list, pill, setting, switch},
    parts, words,
    worker::Worker,
};
use leptos::{prelude::*, task::spawn_local};
use tabwire_protocol::panel::{EMAIL_PERMISSIONS, Grant, PanelCommand};

struct Section {
    id: &'static str,
    title: &'static str,
    about: &'static str,
    content: fn(Worker) -> AnyView,
}

const SECTIONS: &[Section] = &[
    Section {
        id: "access",
        title: "This browser",
        about: "Whether agents may use it, and how they find it.",
        content: browser,
    },
    Section {
        id: "sites",
        title: "Site rules",
        about: "A rule covers a site and its subdomains, in frames and after redirects too. The most exact rule wins.",
        content: site_rules,
    },
    Section {
        id: "grants",
        title: "Remembered approvals",
        about: "What you have told tabwire not to ask about again.",
        content: grants,
    },
    Section {
        id: "scripts",
        title: "Scripts",
        about: "Scripts that run each time you visit a page that they match. A change counts from a page's next load.",
        content: super::scripts::scripts,
    },
    Section {
        id: "site-tools",
        title: "Site tools",
        about: "Some sites offer agents tools of their own (WebMCP). Until you allow a site, agents learn only how many.",
        content: super::site_tools::site_tools,
    },
    Section {
        id: "permissions",
        title: "Chrome permissions",
        about: "Beyond the few it is installed with, tabwire asks for each permission when a tool first needs it.",
        content: permissions,
    },
    Section {
        id: "decider",
        title: "Decider",
        about: "A model that picks the next step of a goal when no saved flow or rule can. It is sent text from the page.",
        content: decider,
    },
    Section {
        id: "activity",
        title: "Recent activity",
        about: "Typed text is kept as a count, and addresses lose their query. “tabwire audit” prints the whole trail.",
        content: activity,
    },
];

pub fn settings(worker: Worker) -> AnyView {
    let links = SECTIONS.iter().map(|section| view! { <a href=format!("#{}", section.id)>{section.title}</a> });
    let sections = SECTIONS.iter().map(|section| {
        view! {
            <section class="stack" id=section.id aria-label=section.title>
                <header><h2>{section.title}</h2><p class="muted">{section.about}</p></header>
                <div class="card rows">{(section.content)(worker)}</div>
            </section>
        }
    });
    view! {
        <div class="settings">
            <nav class="stack tight" aria-label="Sections">{brand()}{links.collect_view()}</nav>
            <main class="stack">
                <header class="row"><h1 class="grow">"Settings"</h1>{parts::link_status(worker)}</header>
                {parts::link_help(worker)}
                {sections.collect_view()}
            </main>
        </div>
    }
    .into_any()
}

fn browser(worker: Worker) -> AnyView {
    let (shared, email) = (worker.watch(|state| state.share_email), worker.watch(|state| state.email.clone()));
    let email_hint = move || match (shared.get(), email.get()) {
        (true, Some(email)) => format!("Agents can pick this browser as {email}."),
        (true, None) => "This profile is not signed in, so there is no address to share.".into(),
        (false, _) => "Lets agents pick this browser by the address that it is signed in with.".into(),
    };
    let share = move |on: bool| {
        if !on {
            return worker.send(PanelCommand::ShareEmail(false));
        }
        let granted = chrome::request_permissions(EMAIL_PERMISSIONS.to_vec().into());
        spawn_local(async move { worker.send(PanelCommand::ShareEmail(granted.await)) });
    };
    let scripts = worker.watch(|state| state.user_scripts);
    let scripts = (
        move || if scripts.get() { pill(Tone::Good, "on") } else { pill(Tone::Neutral, "off") },
        button("", "Change in Chrome", chrome::open_extension_details),
    );
    (
        parts::access(worker),
        setting(
            "Profile name",
            "With several browsers connected, agents pick this one by name.",
            parts::profile_name(worker),
        ),
        setting("Share email address", email_hint, switch("Share email address", shared, share)),
        setting(
            "User scripts",
            "Chrome's “Allow user scripts” switch. Only scripts that stay on a site need it.",
            scripts,
        ),
    )
        .into_any()
}

fn grants(worker: Worker) -> AnyView {
    let draw = move |grant: Grant| {
        let may = format!("May {}", words::scope(&grant));
        let about = format!("{}: {}", grant.agent, words::scope(&grant));
        let withdraw =
            button_for("quiet danger", "Withdraw", &about, worker.sender(PanelCommand::WithdrawGrant(grant.clone())));
        setting(grant.agent, may, withdraw)
    };
    let none = || empty("Nothing is remembered", "Tick “Always let…” in a prompt, and it will be listed here.");
    list(worker.watch(|state| state.grants.clone()), Grant::clone, draw, none)
}

fn permissions(worker: Worker) -> AnyView {
    let draw = move |name: String| {
        let withdraw = worker.sender(PanelCommand::WithdrawPermission(name.clone()));
        setting(&name, (), button_for("quiet danger", "Withdraw", &name, withdraw))
    };
    let none = || empty("No extra permissions", "Any that you grant will be listed here.");
    list(worker.watch(|state| state.permissions.clone()), String::clone, draw, none)
}

fn decider(worker: Worker) -> AnyView {
    let decider = worker.watch(|state| state.decider.clone());
    let show = move || match decider.get() {
        Some(decider) => {
            let clear = button("danger", "Turn off", worker.sender(PanelCommand::ClearDecider));
            setting(decider, "Turning it off also forgets its key.", clear)
        }
        None => empty("No decider", "tabwire itself sends page text to no model. “tabwire decider” sets one."),
    };
    show.into_any()
}
