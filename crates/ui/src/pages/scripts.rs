//! The manager of the scripts that stay on a site: search, switch and edit.

use crate::{
    chrome,
    kit::{Tone, button, button_for, empty, list, notice, pill},
    worker::Worker,
};
use leptos::{ev::SubmitEvent, prelude::*};
use tabwire_protocol::{
    panel::PanelCommand,
    scripts::{RunAt, Script, ScriptCommand, World},
};

#[derive(Clone, Copy)]
struct Manager {
    worker: Worker,
    /// The script in the editor, and whether it is new.
    editing: RwSignal<Option<(Script, bool)>>,
    /// The ticket of the command that was sent last, and whether its success closes the editor.
    awaited: StoredValue<Option<(u32, bool)>>,
}

impl Manager {
    fn send(self, command: ScriptCommand) {
        let ticket = (js_sys::Math::random() * f64::from(u32::MAX)) as u32;
        self.awaited.set_value(Some((ticket, !matches!(command, ScriptCommand::Enable(..)))));
        self.worker.send(PanelCommand::Script(ticket, command));
    }

    /// A refused script stays in the editor, to be mended.
    fn hear(self, ticket: u32, outcome: Result<Option<Script>, String>) {
        let Some((_, closes)) = self.awaited.get_value().filter(|(awaited, _)| *awaited == ticket) else { return };
        match outcome {
            Ok(opened) if closes => self.editing.set(opened.map(|script| (script, false))),
            Ok(_) => {}
            Err(why) => self.worker.refusal.set(Some(why)),
        }
    }
}

pub fn scripts(worker: Worker) -> AnyView {
    let manager = Manager { worker, editing: RwSignal::new(None), awaited: StoredValue::new(None) };
    let answer = worker.watch(|state| state.scripts.answer.clone());
    Effect::new(move || answer.get().into_iter().for_each(|(ticket, outcome)| manager.hear(ticket, outcome)));
    let query = RwSignal::new(String::new());
    let content = move || match manager.editing.get() {
        Some((script, is_new)) => untrack(|| editor(manager, script, is_new)),
        None => untrack(|| overview(manager, query)),
    };
    (hindrance(worker), content).into_any()
}

/// Why scripts that are switched on do not run.
fn hindrance(worker: Worker) -> AnyView {
    let why = worker.watch(|state| match () {
        () if state.scripts.fault.is_some() => state.scripts.fault.clone().map(|fault| (fault, false)),
        () if state.scripts.list.is_empty() => None,
        () if !state.user_scripts => {
            Some(("No script runs until you turn on Chrome's “Allow user scripts”.".into(), true))
        }
        () if state.consent != tabwire_protocol::link::Consent::Given => {
            Some(("No script runs while agents are paused or not allowed.".into(), false))
        }
        () => None,
    });
    let show = |(why, is_chromes): (String, bool)| {
        let change = is_chromes.then(|| button("", "Change in Chrome", chrome::open_scripts_switch));
        view! { <div>{notice(Tone::Warn, view! { <div class="row"><p class="grow">{why}</p>{change}</div> })}</div> }
    };
    (move || why.get().map(show)).into_any()
}

fn fits(script: &Script, query: &str) -> bool {
    let known =
        format!("{} {} {} {}", script.id, script.name, script.matches.join(" "), script.agent.as_deref().unwrap_or(""));
    query.to_lowercase().split_whitespace().all(|word| known.to_lowercase().contains(word))
}

fn overview(manager: Manager, query: RwSignal<String>) -> AnyView {
    let all = manager.worker.watch(|state| state.scripts.list.clone());
    let ids = Memo::new(move |_| {
        all.get().into_iter().filter(|it| fits(it, &query.get())).map(|it| it.id).collect::<Vec<_>>()
    });
    let none = move || match (all.with(Vec::is_empty), ids.with(Vec::is_empty)) {
        (true, _) => {
            Some(empty("No scripts", "Write one, or ask an agent to. You approve each one that an agent writes."))
        }
        (false, true) => Some(empty("No script fits", "Search looks at names, ids, sites and authors.")),
        (false, false) => None,
    };
    let new = move || manager.editing.set(Some((Script { enabled: true, ..Script::default() }, true)));
    view! {
        <div class="row">
            <input class="input grow" type="search" aria-label="Search scripts" placeholder="Search by name or site" bind:value=query />
            {button("", "New script", new)}
        </div>
        {list(ids, String::clone, move |id| row(manager, id), crate::kit::nothing)}
        {none}
    }
    .into_any()
}

fn row(manager: Manager, id: String) -> AnyView {
    let wanted = id.clone();
    let script = manager
        .worker
        .watch(move |state| state.scripts.list.iter().find(|it| it.id == wanted).cloned().unwrap_or_default());
    let (label, opened) = (format!("Run {id}"), id.clone());
    let edit = button_for("quiet", "Edit", &id, move || manager.send(ScriptCommand::Open(opened.clone())));
    let flip = move |_| manager.send(ScriptCommand::Enable(id.clone(), !script.get_untracked().enabled));
    view! {
        <div class="row">
            <div class="grow">
                <h3 class="clip">{move || script.get().name}</h3>
                <p class="muted small clip">{move || script.get().matches.join(", ")}</p>
            </div>
            {move || script.get().agent.map(|agent| view! { <span title=agent>{pill(Tone::Neutral, "by an agent")}</span> })}
            {edit}
            <button type="button" class="switch" role="switch" aria-label=label aria-checked=move || script.get().enabled.to_string() on:click=flip />
        </div>
    }
    .into_any()
}

fn labelled(label: &'static str, control: AnyView) -> AnyView {
    view! { <label class="stack tight grow"><span class="muted small">{label}</span>{control}</label> }.into_any()
}

fn line(label: &'static str, value: RwSignal<String>, is_fixed: bool) -> AnyView {
    labelled(
        label,
        view! { <input class="input" aria-label=label spellcheck="false" readonly=is_fixed bind:value=value /> }
            .into_any(),
    )
}

fn code(label: &'static str, rows: u32, hint: &'static str, value: RwSignal<String>) -> AnyView {
    let area = view! { <textarea class="input" aria-label=label rows=rows placeholder=hint spellcheck="false" required bind:value=value /> };
    labelled(label, area.into_any())
}

fn choice<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    chosen: RwSignal<T>,
    choices: &'static [(T, &'static str)],
) -> AnyView {
    let segments = choices.iter().map(|&(value, name)| {
        let pressed = move || (chosen.get() == value).to_string();
        view! { <button type="button" class="good" aria-pressed=pressed on:click=move |_| chosen.set(value)>{name}</button> }
    });
    view! { <span class="muted small">{label}</span><div class="segments" role="group" aria-label=label>{segments.collect_view()}</div> }.into_any()
}

fn editor(manager: Manager, script: Script, is_new: bool) -> AnyView {
    let [id, name, matches, js] =
        [&script.id, &script.name, &script.matches.join("\n"), &script.js].map(|text| RwSignal::new(text.clone()));
    let (run_at, world, is_sure) = (RwSignal::new(script.run_at), RwSignal::new(script.world), RwSignal::new(false));
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let script = Script {
            id: id.get_untracked().trim().into(),
            name: name.get_untracked(),
            matches: matches.get_untracked().lines().map(Into::into).collect(),
            js: js.get_untracked(),
            run_at: run_at.get_untracked(),
            world: world.get_untracked(),
            ..script.without_source()
        };
        manager.send(ScriptCommand::Save { script, is_new });
    };
    let delete = move |_| match is_sure.get_untracked() {
        true => manager.send(ScriptCommand::Remove(id.get_untracked())),
        false => is_sure.set(true),
    };
    let delete = (!is_new).then(|| {
        let label = move || if is_sure.get() { "Delete for good" } else { "Delete" };
        view! { <button type="button" class="button danger" on:click=delete>{label}</button> }
    });
    view! {
        <form class="stack script" on:submit=save>
            <div class="row">{line("Name", name, false)}{line("Id", id, !is_new)}</div>
            {code("Pages, one pattern a line", 2, "https://*.example.com/*", matches)}
            {code("Source", 12, "", js)}
            <div class="row">
                {choice("Runs at", run_at, &[(RunAt::Start, "start"), (RunAt::End, "end"), (RunAt::Idle, "idle")])}
                <span class="grow"></span>
                {choice("Variables", world, &[(World::UserScript, "separate"), (World::Main, "shared")])}
            </div>
            <div class="row">
                {delete}
                <span class="grow"></span>
                {button("", "Cancel", move || manager.editing.set(None))}
                <button class="button primary">"Save"</button>
            </div>
        </form>
    }
    .into_any()
}
