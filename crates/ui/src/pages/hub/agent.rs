//! One agent: who it is, what it has done, and what it remembers.

use super::{
    agents::{avatar, editor, purpose},
    home::start_with,
    state::{Hub, fresh},
    threads::{Threads, line},
};
use crate::{kit::*, route};
use leptos::prelude::*;
use tabwire_protocol::hub::{GetMemory, HUB_AGENT, HubAgent, HubNews, Memory, RemoveAgent, SetMemory};

pub fn agent(hub: Hub, id: String) -> AnyView {
    let id = StoredValue::new(id);
    // It outlasts the agent's deletion, by as long as the page takes to notice.
    let agent =
        Memo::new(move |before: Option<&HubAgent>| hub.agent(&id.read_value()).or(before.cloned()).unwrap_or_default());
    let state =
        Memo::new(move |_| hub.agents.value.get().map(|all| all.map(|_| hub.agent(&id.read_value()).is_some())));
    live(move || match state.get() {
        None => loading(),
        Some(Err(why)) => {
            page("Agent", "", nothing(), failed(&why, button("", "Try again", move || hub.agents.reload())))
        }
        Some(Ok(false)) => {
            page("No such agent", "It may have been deleted.", nothing(), link("#/agents", "See all agents"))
        }
        Some(Ok(true)) => untrack(|| profile(hub, id, agent)),
    })
}

fn profile(hub: Hub, id: StoredValue<String>, agent: Memo<HubAgent>) -> AnyView {
    let (is_editing, tab) = (RwSignal::new(false), RwSignal::new(0));
    let remove = move || {
        let deleted = id.get_value();
        hub.then(RemoveAgent { id: id.get_value() }, move |()| {
            hub.draft(None).agent.update(|chosen| {
                if *chosen == deleted {
                    *chosen = HUB_AGENT.into();
                }
            });
            route::go("agents");
        })
    };
    let actions = [
        match *id.read_value() == HUB_AGENT {
            true => nothing(),
            false => confirm(
                "Delete",
                "this agent",
                "Its runs stop, and its memory and what it was allowed are deleted. Its threads stay.",
                remove,
            ),
        },
        button("", "Edit", move || is_editing.set(true)),
        button("primary", "Give a task", move || start_with(hub, &id.get_value())),
        dialog("Edit agent", is_editing, move || editor(hub, agent.get_untracked(), is_editing)),
    ];
    let name = live(move || {
        agent.with(|agent| block("row grow profile", [avatar(agent), text_in("h1", "wrap", &agent.name)]))
    });
    let about = live(move || {
        let agent = agent.read();
        let model = agent.model.as_ref().map_or("The default".into(), |own| {
            [Some(&own.provider), own.model.as_ref()].into_iter().flatten().cloned().collect::<Vec<_>>().join(", ")
        });
        let known = hub.skills.get().unwrap_or_default();
        let skills = agent
            .skills
            .iter()
            .map(|id| pill(Tone::Neutral, known.iter().find(|skill| skill.id == *id).map_or(id, |skill| &skill.name)));
        let skills = if agent.skills.is_empty() { plain("None") } else { block("row flow", skills) };
        let mut all = vec![
            ("Role", text("lines", &purpose(&agent))),
            ("Model", plain(&model)),
            ("Skills", skills),
            ("Mention", text_in("code", "", &format!("@{}", agent.id))),
        ];
        all.extend(agent.site.as_deref().map(|site| ("Site", plain(site))));
        facts(all)
    });
    let content = live(move || {
        let tab = tab.get();
        untrack(|| if tab == 0 { history(hub, id.get_value()) } else { memory(hub, id) })
    });
    let header = element("header", "row", [name, block("row", actions)]);
    block(
        "page stack",
        [header, block("card padded", [about]), tabs("About this agent", &["Runs", "Memory"], tab), content],
    )
}

fn history(hub: Hub, agent: String) -> AnyView {
    block(
        "card rows",
        [Threads::follow(hub, Some(agent))
            .view(line, || empty("No runs yet", "Give it a task, and it is listed here."))],
    )
}

fn memory(hub: Hub, id: StoredValue<String>) -> AnyView {
    let notes = fresh(hub.worker, move || GetMemory { agent: id.get_value() });
    hub.worker.on(move |news| {
        if matches!(news, HubNews::Memory(agent) if agent == *id.read_value()) {
            notes.reload();
        }
    });
    let (key, value) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let row = move |note: Memory| {
        let (name, forgotten) = (note.key.clone(), note.key.clone());
        let question = format!("The agent will no longer know “{name}”.");
        let forget = confirm("Forget", &name, &question, move || {
            hub.act(SetMemory { agent: id.get_value(), key: forgotten.clone(), value: None })
        });
        let shown = text_in("span", "excerpt long lines", &note.value);
        let edit = button_for("quiet", "Edit", &name, move || {
            key.set(note.key.clone());
            value.set(note.value.clone());
            focus_soon("textarea[aria-label=Value]");
        });
        setting(name, shown, all([edit, forget]))
    };
    let list = notes.view(move |notes| match notes.is_empty() {
        true => {
            empty("Nothing is remembered", "The agent keeps notes here between tasks. No other agent can read them.")
        }
        false => all(notes.into_iter().map(row)),
    });
    let remember = move || {
        let note = SetMemory { agent: id.get_value(), key: key.get_untracked(), value: Some(value.get_untracked()) };
        hub.then(note, move |()| drop([key, value].map(|field| field.try_set(String::new()))));
    };
    let fields = [field("Key", "", key), area("Value", "", value, 2, false), block("row end", [submit("Remember")])];
    all([block("card rows", [list]), block("card padded", [form(fields, remember)])])
}
