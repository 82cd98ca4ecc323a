//! Who is doing what, and how to stop them.

use crate::{kit::*, words, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::{
    hub::{GetAgents, HubAgent},
    panel::{AgentStatus, PanelCommand, TabStatus},
};

pub fn agents(worker: Worker) -> AnyView {
    let names = worker.watch(|state| state.agents.iter().map(|agent| agent.name.clone()).collect());
    let known = load(move || {
        names.track();
        worker.ask(GetAgents {})
    });
    let none = || {
        view! { <div class="card">{empty("No agents right now", "Give one a task, and it will appear here.")}</div> }
            .into_any()
    };
    list(names, String::clone, move |name| agent(worker, name, known), none)
}

fn agent(worker: Worker, name: String, known: Remote<Vec<HubAgent>>) -> AnyView {
    let wanted = name.clone();
    let status = worker.watch(move |state| state.agents.iter().find(|agent| agent.name == wanted).cloned());
    let doing = Memo::new(move |_| status.get().and_then(|agent| agent.doing));
    let tabs = Memo::new(move |_| status.get().map(|agent| agent.tabs).unwrap_or_default());
    let asking = Memo::new(move |_| status.get().and_then(|AgentStatus { asking, .. }| asking));
    let activity = move || match (asking.get(), doing.get()) {
        (Some(_), _) => pill(Tone::Warn, "needs you"),
        (None, Some(tool)) => pill(Tone::Good, tool),
        (None, None) => pill(Tone::Neutral, "idle"),
    };
    let (show, done) =
        (worker.sender(PanelCommand::ShowAsked(name.clone())), worker.sender(PanelCommand::Done(name.clone())));
    let request = move |message: String| {
        let content = view! {
            <p>{message}</p>
            <div class="row">{button("primary grow", "Show tab", show.clone())} {button("grow", "Done", done.clone())}</div>
        };
        notice(Tone::Warn, content)
    };
    let (stop, title) = (worker.sender(PanelCommand::StopAgent(name.clone())), name.clone());
    let called = Memo::new(move |_| {
        let known = known.get().unwrap_or_default();
        let (name, kind) = words::caller(&name, &known);
        (name.to_owned(), kind.to_owned())
    });
    let name = move || called.get().0;
    let kind = live(move || match called.get().1 {
        kind if kind.is_empty() => nothing(),
        kind => text_in("span", "muted small", &kind),
    });
    let stop = live(move || button_for("quiet danger", "Stop", &name(), stop.clone()));
    view! {
        <article class="agent card" aria-label=name>
            <header class="row"><h3 class="clip" title=title>{name}</h3>{kind}{activity}<span class="grow"></span>{stop}</header>
            {move || asking.get().map(&request)}
            <ul>{list(tabs, |tab| (tab.id, tab.title.clone(), tab.url.clone()), move |each| tab(worker, each), nothing)}</ul>
        </article>
    }
    .into_any()
}

fn tab(worker: Worker, TabStatus { id, title, url }: TabStatus) -> AnyView {
    let site = words::site(&url).to_owned();
    let title = if title.is_empty() { "Untitled".into() } else { title };
    view! {
        <li>
            <button type="button" class="tab row" title=url on:click=move |_| worker.send(PanelCommand::ShowTab(id))>
                <span class="row muted">{icon(Icon::TAB)}</span>
                <span class="grow clip">{title}</span>
                <span class="host clip muted small">{site}</span>
            </button>
        </li>
    }
    .into_any()
}
