//! The hub: navigation beside whichever page the route names. The side panel is the same page, narrow.

use crate::{kit::*, route, worker::Worker};
use leptos::prelude::*;

/// `hub.html#/ID/REST` shows it, and `view` is given REST.
struct Page {
    id: &'static str,
    title: &'static str,
    icon: Icon,
    view: fn(Worker, Memo<String>) -> AnyView,
}

const PAGES: &[Page] = &[
    // The first is also shown for a route that names no page.
    Page { id: "tasks", title: "Tasks", icon: Icon::PLUS, view: tasks },
    Page { id: "usage", title: "Usage", icon: Icon::CHART, view: super::usage::usage },
    Page { id: "artifacts", title: "Artifacts", icon: Icon::BOX, view: super::artifacts::artifacts },
    Page { id: "automation", title: "Automation", icon: Icon::BOLT, view: super::automation::automation },
];

pub fn hub(worker: Worker) -> AnyView {
    let route = route::current();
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
        untrack(|| (page.view)(worker, rest))
    });
    let links = PAGES.iter().enumerate().map(|(index, page)| {
        nav_link(
            &format!("#/{}", page.id),
            Memo::new(move |_| shown.get() == index),
            all([icon(page.icon), plain(page.title)]),
        )
    });
    let settings = link_with("nav-link", "settings.html", all([icon(Icon::SLIDERS), plain("Settings")]));
    block(
        "hub",
        [element("nav", "sidebar", [brand(), all(links), block("grow", []), settings]), element("main", "", [content])],
    )
}

fn split(route: &str) -> (&str, &str) {
    route.split_once('/').unwrap_or((route, ""))
}

fn tasks(_: Worker, _: Memo<String>) -> AnyView {
    page("Tasks", "", nothing(), empty("No tasks yet", "They will be listed here."))
}
