//! The settings page: the only place where a rule can be loosened.

use super::{activity::activity, sites::site_rules};
use crate::{chrome, kit::*, parts, route, words, worker::Worker};
use leptos::{prelude::*, task::spawn_local};
use tabwire_protocol::panel::{EMAIL_PERMISSIONS, Grant, PanelCommand};

/// What the navigation lists. Each shows its sections, one under another.
#[derive(Clone, Copy, PartialEq)]
enum Page {
    General,
    Models,
    Servers,
    Prompts,
    Skills,
    Folders,
    Toolbox,
    Logs,
    Security,
    Privacy,
    Data,
}

const PAGES: [(Page, &str); 11] = [
    (Page::General, "General"),
    (Page::Models, "Models"),
    (Page::Servers, "MCP servers"),
    (Page::Prompts, "Prompts"),
    (Page::Skills, "Skills"),
    (Page::Folders, "Folders"),
    (Page::Toolbox, "Wasm tools"),
    (Page::Logs, "Logs"),
    (Page::Security, "Security"),
    (Page::Privacy, "Privacy"),
    (Page::Data, "Your data"),
];

struct Section {
    page: Page,
    /// `settings.html#ID` shows it.
    id: &'static str,
    title: &'static str,
    about: &'static str,
    content: fn(Worker) -> AnyView,
}

const SECTIONS: &[Section] = &[
    Section {
        page: Page::General,
        id: "access",
        title: "This browser",
        about: "Whether agents may use it, and how they find it.",
        content: browser,
    },
    Section {
        page: Page::General,
        id: "sites",
        title: "Site rules",
        about: "A rule covers a site and its subdomains, in frames and after redirects too. The most exact rule wins.",
        content: site_rules,
    },
    Section {
        page: Page::General,
        id: "grants",
        title: "Remembered approvals",
        about: "What you have told tabwire not to ask about again.",
        content: grants,
    },
    Section {
        page: Page::General,
        id: "scripts",
        title: "Scripts",
        about: "Scripts that run each time you visit a page that they match. A change counts from a page's next load.",
        content: super::scripts::scripts,
    },
    Section {
        page: Page::General,
        id: "site-tools",
        title: "Site tools",
        about: "Some sites offer agents tools of their own (WebMCP). Until you allow a site, agents learn only how many.",
        content: super::site_tools::site_tools,
    },
    Section {
        page: Page::General,
        id: "permissions",
        title: "Chrome permissions",
        about: "Beyond the few it is installed with, tabwire asks for each permission when a tool first needs it.",
        content: permissions,
    },
    Section {
        page: Page::Models,
        id: "models",
        title: "Providers",
        about: "The hub's agents send tasks and page text to the default, unless an agent has a model of its own.",
        content: super::providers::providers,
    },
    Section {
        page: Page::Servers,
        id: "servers",
        title: "Remote servers",
        about: "Their tools join those that every agent can find. You are asked before each call, unless you have a yes remembered.",
        content: super::servers::servers,
    },
    Section {
        page: Page::General,
        id: "decider",
        title: "Decider",
        about: "A model that picks the next step of a goal when no saved flow or rule can. It is sent text from the page.",
        content: decider,
    },
    Section {
        page: Page::General,
        id: "activity",
        title: "Recent activity",
        about: "Typed text is kept as a count, and addresses lose their query. “tabwire audit” prints the whole trail.",
        content: activity,
    },
    Section {
        page: Page::Folders,
        id: "folders",
        title: "Folders",
        about: "Folders on this computer that agents may use. What an agent reads is sent to its model.",
        content: super::folders::folders,
    },
    Section {
        page: Page::Toolbox,
        id: "wasm",
        title: "Your wasm files",
        about: "WASI commands of your own, for the agents you choose. One runs for up to 15 s, with no network, and sees only its agent's toolbox folder.",
        content: super::wasm_files::wasm_files,
    },
    Section {
        page: Page::Prompts,
        id: "prompts",
        title: "Prompts",
        about: "What each agent is told before your task. Whatever you write, a safety policy that cannot be changed comes last.",
        content: super::prompts::prompts,
    },
    Section {
        page: Page::Skills,
        id: "skills",
        title: "Skills",
        about: "Instructions that you add to a task with /skill:ID, or give to an agent.",
        content: super::skills::skills,
    },
    Section {
        page: Page::Logs,
        id: "logs",
        title: "Logs",
        about: "The newest 150 entries of each level. They hold no prompt, address or page content, so they are safe to share.",
        content: super::logs::logs,
    },
    Section {
        page: Page::Security,
        id: "security",
        title: "What agents may do",
        about: "Every call passes one gate, and only these pages can loosen it. No agent can reach them, or Chrome's own.",
        content: super::security::security,
    },
    Section {
        page: Page::Security,
        id: "refusals",
        title: "Refused lately",
        about: "Among the last 100 calls.",
        content: super::security::refusals,
    },
    Section {
        page: Page::Privacy,
        id: "privacy",
        title: "Hosts that tabwire may contact",
        about: "It has no account, server or telemetry. Besides these it loads only the sites and files that you or your agents ask for.",
        content: super::privacy::hosts,
    },
    Section {
        page: Page::Privacy,
        id: "stored",
        title: "What it stores",
        about: "All of it is in this browser profile, and goes when you remove the extension.",
        content: super::privacy::stored,
    },
    Section {
        page: Page::Data,
        id: "data",
        title: "Your data",
        about: "Take it to another browser, keep a copy, or start again.",
        content: super::data::data,
    },
];

pub fn settings(worker: Worker) -> AnyView {
    let route = route::current();
    let shown = Memo::new(move |_| {
        route.with(|id| SECTIONS.iter().find(|section| section.id == id).map_or(Page::General, |section| section.page))
    });
    // The browser looks for the anchor before its page is drawn.
    Effect::new(move || {
        let id = route.get();
        let is_first = sections_of(shown.get()).next().is_some_and(|first| first.id == id);
        request_animation_frame(move || match document().get_element_by_id(&id).filter(|_| !is_first) {
            Some(section) => section.scroll_into_view(),
            None => window().scroll_to_with_x_and_y(0.0, 0.0),
        });
    });
    let links = PAGES.into_iter().filter_map(|(page, title)| {
        let href = format!("#{}", sections_of(page).next()?.id);
        Some(nav_link(&href, Memo::new(move |_| shown.get() == page), title.into_any()))
    });
    let content = live(move || {
        let page = shown.get();
        untrack(|| page_of(worker, page))
    });
    view! {
        <div class="settings">
            <nav aria-label="Settings">{brand()}{links.collect::<Vec<_>>()}<a class="nav-link back" href="hub.html">"Open the hub"</a></nav>
            <main class="stack">{content}</main>
        </div>
    }
    .into_any()
}

fn sections_of(page: Page) -> impl Iterator<Item = &'static Section> {
    SECTIONS.iter().filter(move |section| section.page == page)
}

fn page_of(worker: Worker, page: Page) -> AnyView {
    let title = PAGES.iter().find(|(each, _)| *each == page).map_or("", |(_, title)| title);
    let (status, help) = match page {
        Page::General => (parts::link_status(worker), parts::link_help(worker)),
        _ => (nothing(), nothing()),
    };
    let sections = sections_of(page).map(|section| {
        // A section named as its page needs no second heading on screen.
        let heading = text_in("h2", if section.title == title { "unseen" } else { "" }, section.title);
        let header = element("header", "", [heading, text("muted", section.about)]);
        let content = block("card rows", [(section.content)(worker)]);
        view! { <section class="stack" id=section.id aria-label=section.title>{header}{content}</section> }.into_any()
    });
    all([element("header", "row", [text_in("h1", "grow", title), status]), help, all(sections)])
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
        button("", "Change in Chrome", chrome::open_scripts_switch),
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
