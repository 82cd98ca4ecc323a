//! The history of a schedule, hook or script.

use crate::{kit::*, words, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::automation::{AutomationChanged, Run, RunStatus, ShowRuns};

pub fn tone(status: RunStatus) -> Tone {
    match status {
        RunStatus::Done | RunStatus::Running => Tone::Good,
        RunStatus::Failed => Tone::Bad,
        RunStatus::Unverified | RunStatus::Skipped => Tone::Warn,
        RunStatus::Stopped => Tone::Neutral,
    }
}

pub fn history(worker: Worker, id: String) -> AnyView {
    let remote = load(move || {
        worker.connections.track();
        worker.ask(ShowRuns(id.clone()))
    });
    worker.on(move |AutomationChanged| remote.reload());
    let runs = Memo::new(move |_| remote.get().unwrap_or_default());
    let state = live(move || match remote.value.get() {
        None => loading(),
        Some(Err(why)) => failed(&why, button("", "Try again", move || remote.reload())),
        Some(Ok(runs)) if runs.is_empty() => text("muted", "It has not run yet."),
        Some(Ok(_)) => nothing(),
    });
    let runs = list(runs, |run| (run.number, run.status.as_str(), run.times), entry, nothing);
    block("stack", [text_in("h3", "caption", "History"), state, block("runs", [runs])])
}

fn entry(run: Run) -> AnyView {
    let extent = match run.status {
        RunStatus::Skipped if run.times > 1 => format!(" · {} times", run.times),
        _ if run.took_ms > 0.0 => format!(" · {:.1} s", run.took_ms / 1000.0),
        _ => String::new(),
    };
    let summary = [
        pill(tone(run.status), run.status.as_str()),
        text_in("span", "when", &words::moment(run.at_ms)),
        text_in("span", "grow clip muted", run.output.lines().next().unwrap_or_default()),
    ];
    let shown = |label, words: &str| if words.is_empty() { nothing() } else { code_block(label, words) };
    let thread = run.thread.map_or_else(nothing, |thread| link(&format!("#/tasks/{thread}"), "Open its thread"));
    let more = [
        text("muted small", &format!("{}{extent}", run.cause)),
        shown("Result", &run.output),
        shown("Log", &run.log),
        thread,
    ];
    element("details", "", [element("summary", "row", summary), block("stack", more)])
}
