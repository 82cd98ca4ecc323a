//! What runs while nobody watches: schedules and hooks, their scripts, and the events that are closed to hooks.

mod runs;
mod triggers;

use crate::{kit::*, words, worker::Worker};
use leptos::{prelude::*, task::spawn_local};
use tabwire_protocol::{
    automation::{AutomationChanged, ChangeAutomation, EventStatus, Overview, Script, ShowAutomation},
    link::Consent,
};

#[derive(Clone, Copy)]
struct Desk {
    worker: Worker,
    overview: Memo<Overview>,
    trouble: RwSignal<Option<String>>,
}

impl Desk {
    fn change(self, change: ChangeAutomation) {
        spawn_local(async move {
            self.trouble.try_set(self.worker.ask(change).await.err());
        });
    }

    fn changer(self, change: ChangeAutomation) -> impl Fn() + Send + Sync + 'static {
        move || self.change(change.clone())
    }
}

/// `opened` is the id of the schedule or hook whose history shows.
pub fn automation(worker: Worker, opened: Memo<String>) -> AnyView {
    let remote = load(move || {
        worker.connections.track();
        worker.ask(ShowAutomation)
    });
    worker.on(move |AutomationChanged| remote.reload());
    let desk =
        Desk { worker, overview: Memo::new(move |_| remote.get().unwrap_or_default()), trouble: RwSignal::new(None) };
    let (tab, state) = (RwSignal::new(0), Memo::new(move |_| remote.value.get().map(|answer| answer.map(drop))));
    let body = live(move || match (state.get(), tab.get()) {
        (None, _) => loading(),
        (Some(Err(why)), _) => failed(&why, button("", "Try again", move || remote.reload())),
        (_, 0) => untrack(|| triggers::triggers(desk, opened)),
        (_, 1) => untrack(|| scripts(desk)),
        _ => untrack(|| deny_list(desk)),
    });
    let is_off = worker.watch(|state| state.consent != Consent::Given);
    let off = when(
        move || is_off.get(),
        || notice(Tone::Warn, plain("Nothing runs while agents are paused or not allowed.")),
    );
    let parts =
        [off, tabs("Automation", &["Schedules and hooks", "Scripts", "Deny list"], tab), fault(desk.trouble), body];
    page(
        "Automation",
        "What runs while you are away. You have approved each of these.",
        nothing(),
        block("automation stack", parts),
    )
}

/// A button that shows or hides what `is_open` stands for.
fn opener(label: &'static str, about: &str, is_open: RwSignal<bool>) -> AnyView {
    let (name, expanded) = (format!("{label} of {about}"), move || is_open.get().to_string());
    let flip = move |_| is_open.update(|is_open| *is_open = !*is_open);
    view! { <button type="button" class="button quiet opener" aria-label=name aria-expanded=expanded on:click=flip>{label}</button> }.into_any()
}

fn scripts(desk: Desk) -> AnyView {
    let all = Memo::new(move |_| desk.overview.with(|overview| overview.scripts.clone()));
    let none = || {
        empty(
            "No scripts",
            "An agent can write one to check a feed or an API. You read it first, and it then runs without a model.",
        )
    };
    block(
        "card rows",
        [list(all, |script| (script.id.clone(), script.approved_ms.to_bits()), move |it| script(desk, it), none)],
    )
}

fn script(desk: Desk, script: Script) -> AnyView {
    let Script { id, name, source, origins, agent, approved_ms } = script;
    let hosts: Vec<_> = origins.iter().map(|origin| words::site(origin)).collect();
    let reach = if hosts.is_empty() { "No network".into() } else { format!("Can reach {}", hosts.join(", ")) };
    let (is_open, run) = (RwSignal::new(false), desk.changer(ChangeAutomation::RunScript(id.clone())));
    let run = move || {
        is_open.set(true);
        run();
    };
    let head = [
        emblem(Tone::Neutral, icon(Icon::FILE)),
        block("grow stack tight wrap", [text_in("h2", "", &name), text("muted", &reach)]),
        block("row", [opener("Details", &name, is_open), button_for("", "Run now", &name, run)]),
    ];
    let details = move || {
        let approved = format!("Written by {agent}, approved {}", words::moment(approved_ms));
        let delete = desk.changer(ChangeAutomation::RemoveScript(id.clone()));
        let delete = confirm("Delete", &name, "The script and its history will be deleted.", delete);
        block(
            "details stack",
            [code_block(&approved, &source), runs::history(desk.worker, id.clone()), block("row end", [delete])],
        )
    };
    block("stack", [block("head row flow", head), when(move || is_open.get(), details)])
}

fn deny_list(desk: Desk) -> AnyView {
    let row = move |(index, event): (usize, EventStatus)| {
        let is_denied =
            Memo::new(move |_| desk.overview.with(|all| all.events.get(index).is_some_and(|event| event.denied)));
        let (name, checked) = (format!("Allow {}", event.name), move || (!is_denied.get()).to_string());
        let words = block(
            "grow stack tight wrap",
            [text_in("code", "", &event.name), text("muted small", &format!("When {}", event.about))],
        );
        let flip = move |_| desk.change(ChangeAutomation::DenyEvent(event.name.clone(), !is_denied.get_untracked()));
        let switch = view! { <button type="button" class="switch" role="switch" aria-label=name aria-checked=checked on:click=flip /> };
        block("row", [words, when(move || is_denied.get(), || pill(Tone::Bad, "denied")), switch.into_any()])
    };
    let about = "Switch an event off to deny it. No agent can then set a hook on it, and hooks that are set stop firing. Only you can change this list.";
    block(
        "stack",
        [text("muted", about), block("card rows", desk.overview.get().events.into_iter().enumerate().map(row))],
    )
}
