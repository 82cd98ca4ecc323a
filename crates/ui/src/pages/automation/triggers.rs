//! Each schedule and hook: when it runs next, how it has gone, and its controls.

use super::{Desk, opener, runs};
use crate::{kit::*, words};
use leptos::prelude::*;
use tabwire_protocol::automation::{ChangeAutomation, RunStatus, TriggerStatus};

pub(super) fn triggers(desk: Desk, opened: Memo<String>) -> AnyView {
    let section = move |title, is_hook: bool, none: fn() -> AnyView| {
        let own = Memo::new(move |_| {
            desk.overview
                .with(|all| all.triggers.iter().filter(|it| it.is_hook == is_hook).cloned().collect::<Vec<_>>())
        });
        let rows = list(own, |it| (it.id.clone(), it.name.clone()), move |it| row(desk, it, opened), none);
        element("section", "stack", [text_in("h2", "caption", title), block("card rows", [rows])])
    };
    all([
        section("Schedules", false, || {
            empty(
                "Nothing is scheduled",
                "Ask an agent, as in “check this page every morning and tell me when it changes”.",
            )
        }),
        section("Hooks", true, || {
            empty("No hooks", "Ask an agent, as in “whenever I add a bookmark, file it in the right folder”.")
        }),
    ])
}

fn is_running(status: &TriggerStatus) -> bool {
    status.last.as_ref().is_some_and(|run| run.status == RunStatus::Running)
}

fn state(status: &TriggerStatus, is_asking: bool) -> AnyView {
    match status.next_ms {
        _ if is_asking => pill(Tone::Warn, "needs your approval"),
        _ if is_running(status) => pill(Tone::Good, "running"),
        _ if status.blocked.is_some() => pill(Tone::Bad, "blocked"),
        _ if status.paused => pill(Tone::Neutral, "paused"),
        Some(next) => text_in("span", "small", &format!("Next: {}", words::moment(next))),
        None if status.is_hook => text_in("span", "small", "Listening"),
        None => pill(Tone::Neutral, "finished"),
    }
}

/// A mark for each recent run, oldest first.
fn marks(recent: &[RunStatus]) -> AnyView {
    let failed = recent.iter().filter(|status| **status == RunStatus::Failed).count();
    let label = format!("{failed} of the last {} failed", words::count(recent.len(), "run"));
    let marks = all(recent.iter().rev().map(|status| dot(runs::tone(*status))));
    match recent {
        [] => nothing(),
        _ => view! { <span class="marks" role="img" title=label.clone() aria-label=label>{marks}</span> }.into_any(),
    }
}

fn problem(status: &TriggerStatus) -> AnyView {
    let failure = status.last.as_ref().filter(|run| run.status == RunStatus::Failed);
    let failure = failure.map(|run| {
        format!("Failed on {}. {}", words::moment(run.at_ms), run.output.lines().last().unwrap_or_default())
    });
    status.blocked.clone().or(failure).map_or_else(nothing, |why| text("problem small wrap", &why))
}

fn row(desk: Desk, first: TriggerStatus, opened: Memo<String>) -> AnyView {
    let TriggerStatus { id, name, agent, is_hook, .. } = first.clone();
    let is_open = RwSignal::new(opened.with_untracked(|opened| *opened == id));
    let status = Memo::new(move |_| {
        desk.overview.with(|all| all.triggers.iter().find(|it| it.id == first.id).unwrap_or(&first).clone())
    });
    let is_asking = desk.worker.watch(move |state| state.approvals.iter().any(|asked| asked.scope.agent == agent));

    let summary = live(move || {
        let status = status.get();
        let when = status.when[..1].to_uppercase() + &status.when[1..];
        let standing = block("standing row flow", [state(&status, is_asking.get()), marks(&status.recent)]);
        all([text("muted", &format!("{when} · {}", status.what)), standing, problem(&status)])
    });
    // Each button stays in place as its meaning changes, so that it keeps the focus.
    let control = |label: fn(&TriggerStatus) -> &'static str, change: fn(&TriggerStatus) -> ChangeAutomation| {
        let named = move || status.with(|status| format!("{} {}", label(status), status.name));
        let press = move |_| desk.change(status.with_untracked(change));
        view! { <button type="button" class="button" aria-label=named on:click=press>{move || status.with(label)}</button> }.into_any()
    };
    let controls = [
        opener("Details", &name, is_open),
        control(
            |it| if it.paused { "Resume" } else { "Pause" },
            |it| ChangeAutomation::Pause(it.id.clone(), !it.paused),
        ),
        control(
            |it| if is_running(it) { "Stop" } else { "Run now" },
            |it| {
                if is_running(it) {
                    ChangeAutomation::Stop(it.id.clone())
                } else {
                    ChangeAutomation::RunNow(it.id.clone())
                }
            },
        ),
    ];
    let head = [
        emblem(Tone::Neutral, icon(if is_hook { Icon::BOLT } else { Icon::CLOCK })),
        block("grow stack tight wrap", [text_in("h3", "", &name), summary]),
        block("row", controls),
    ];
    let details = move || {
        let approved = Memo::new(move |_| {
            status.with(|it| [vec![("set by".to_owned(), it.owner.clone())], it.details.clone()].concat())
        });
        let approved =
            live(move || approved.with(|all| facts(all.iter().map(|(name, value)| (&**name, plain(value))).collect())));
        let remove = desk.changer(ChangeAutomation::Remove(id.clone()));
        let remove = confirm("Remove", &name, "It will not run again, and its history will be deleted.", remove);
        block("details stack", [approved, runs::history(desk.worker, id.clone()), block("row end", [remove])])
    };
    block("stack", [block("head row flow", head), when(move || is_open.get(), details)])
}
