//! The hub: navigation beside whichever page the route names. The side panel is the same page, narrow.

mod agent;
mod agents;
mod attachments;
mod completion;
mod composer;
mod entries;
mod home;
mod markdown;
mod picker;
mod place;
mod sites;
mod state;
mod thread;
mod threads;

use crate::{kit::*, route, worker::Worker};
use leptos::{ev, prelude::*};
use state::Hub;
use tabwire_protocol::{link::Consent, panel::PanelCommand};

/// `hub.html#/ID/REST` shows it, and `view` is given REST.
struct Page {
    id: &'static str,
    title: &'static str,
    icon: Icon,
    view: fn(Worker, Memo<String>) -> AnyView,
}

const PAGES: &[Page] = &[
    // The first is also shown for a route that names no page.
    Page { id: "tasks", title: "New task", icon: Icon::PLUS, view: tasks },
    Page { id: "agents", title: "Agents", icon: Icon::AGENT, view: agents::agents },
    Page { id: "usage", title: "Usage", icon: Icon::CHART, view: super::usage::usage },
    Page { id: "artifacts", title: "Artifacts", icon: Icon::BOX, view: super::artifacts::artifacts },
    Page { id: "automation", title: "Automation", icon: Icon::BOLT, view: super::automation::automation },
];

pub fn hub(worker: Worker) -> AnyView {
    shell(Hub::provide(worker, false))
}

pub fn panel(worker: Worker) -> AnyView {
    let hub = Hub::provide(worker, true);
    let is_restored = place::keep(hub);
    when(move || is_restored.get(), move || shell(hub))
}

fn shell(hub: Hub) -> AnyView {
    let (route, latest) = (route::current(), threads::Threads::follow(hub, None));
    provide_context(latest);
    let shown =
        Memo::new(move |_| route.with(|route| PAGES.iter().position(|page| split(route).0 == page.id).unwrap_or(0)));
    let content = live(move || {
        let page = &PAGES[shown.get()];
        // A page that is being left never sees the next one's route.
        let rest = Memo::new(move |before: Option<&String>| match split(&route.get()) {
            (id, rest) if id == page.id => rest.to_owned(),
            ("", _) => String::new(),
            _ => before.cloned().unwrap_or_default(),
        });
        untrack(|| (page.view)(hub.worker, rest))
    });
    let links = PAGES.iter().enumerate().map(|(index, page)| {
        let is_current =
            Memo::new(move |_| shown.get() == index && (index > 0 || route.with(|route| split(route).1.is_empty())));
        nav_link(&format!("#/{}", page.id), is_current, all([icon(page.icon), plain(page.title)]))
    });
    // In a narrow window the navigation takes the page's place while it is open.
    let is_open = RwSignal::new(false);
    let close_on_link = move |event: ev::MouseEvent| {
        if event_target::<web_sys::Element>(&event).closest("a").is_ok_and(|link| link.is_some()) {
            is_open.set(false);
        }
    };
    shortcuts(is_open);
    let sidebar = all([brand(), all(links), threads::threads(hub, latest, route), footer(hub)]);
    view! {
        <div class="hub" class:open=is_open>
            {top_bar(hub, is_open)}
            <nav class="sidebar" aria-label="Hub" on:click=close_on_link>{sidebar}</nav>
            <main>{content}</main>
        </div>
    }
    .into_any()
}

fn split(route: &str) -> (&str, &str) {
    route.split_once('/').unwrap_or((route, ""))
}

/// The route goes on with a thread's id, and perhaps the entry to show.
fn tasks(_: Worker, rest: Memo<String>) -> AnyView {
    let hub = Hub::get();
    live(move || {
        let rest = rest.get();
        let (id, seq) = split(&rest);
        untrack(|| match id.parse() {
            Ok(id) => thread::thread(hub, id, seq.parse().ok()),
            Err(_) => home::home(hub, id),
        })
    })
}

fn top_bar(hub: Hub, is_open: RwSignal<bool>) -> AnyView {
    let menu = view! {
        <button type="button" class="button quiet square" aria-label="Menu" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.set(!is_open.get_untracked())>
            {icon(Icon::MENU)}
        </button>
    };
    let new_task = icon_button(Icon::PLUS, "New task", move || {
        is_open.set(false);
        route::go("tasks");
    });
    let enlarge = match hub.is_panel {
        true => icon_button(Icon::OPEN, "Open in a tab", || {
            crate::chrome::open_page(&format!("hub.html#/{}", route::read()))
        }),
        false => nothing(),
    };
    element("header", "top-bar row", [menu.into_any(), brand(), block("grow", []), enlarge, new_task])
}

fn footer(hub: Hub) -> AnyView {
    let pause = move || {
        let is_given = move || hub.consent.get() == Consent::Given;
        let flip = move || {
            hub.worker.send(PanelCommand::SetConsent(if untrack(is_given) { Consent::Paused } else { Consent::Given }))
        };
        button_with(
            "button quiet small",
            live(move || plain(if is_given() { "Pause agents" } else { "Resume agents" })),
            flip,
        )
    };
    let settings = link_with("nav-link grow", "settings.html", all([icon(Icon::SLIDERS), plain("Settings")]));
    block("row foot", [settings, when(move || hub.consent.get() != Consent::Withheld, pause)])
}

/// Ctrl or Cmd with K searches, and with Shift+O starts a task.
fn shortcuts(is_open: RwSignal<bool>) {
    let listener = window_event_listener(ev::keydown, move |event| {
        if !event.ctrl_key() && !event.meta_key() {
            return;
        }
        match (event.key().to_lowercase().as_str(), event.shift_key()) {
            ("k", false) => {
                is_open.set(true);
                focus_soon(".sidebar .search");
            }
            ("o", true) => {
                is_open.set(false);
                route::go("tasks");
                focus_soon(".composer textarea");
            }
            _ => return,
        }
        event.prevent_default();
    });
    on_cleanup(move || listener.remove());
}
