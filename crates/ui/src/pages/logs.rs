//! The error console and the log.

use super::activity::when as at_time;
use crate::{kit::*, worker::Worker};
use leptos::{prelude::*, task::spawn_local};
use tabwire_protocol::{
    VERSION,
    keeping::{ClearLog, GetLog},
    log::{Entry, Level},
};

const VIEWS: [(&str, Level); 3] = [("Errors", Level::Warn), ("Events", Level::Info), ("Everything", Level::Debug)];

fn level(level: Level) -> (Tone, &'static str) {
    match level {
        Level::Debug => (Tone::Neutral, "debug"),
        Level::Info => (Tone::Good, "info"),
        Level::Warn => (Tone::Warn, "warning"),
        Level::Error => (Tone::Bad, "error"),
    }
}

/// For a bug report.
fn as_text(entries: &[Entry]) -> String {
    let heading = format!("tabwire {VERSION}, {}\n", window().navigator().user_agent().unwrap_or_default());
    entries.iter().fold(heading, |text, entry| {
        let at = String::from(js_sys::Date::new(&(entry.at_ms as f64).into()).to_iso_string());
        format!("{text}{at} {} {} ({})\n", level(entry.level).1, entry.text(), entry.place())
    })
}

pub fn logs(worker: Worker) -> AnyView {
    let log = load(move || {
        worker.connections.track();
        worker.ask(GetLog {})
    });
    let view = RwSignal::new(0);
    let shown = move || -> Vec<_> {
        log.get().into_iter().flatten().filter(|entry: &Entry| entry.level >= VIEWS[view.get()].1).collect()
    };
    let clear = move || {
        spawn_local(async move {
            worker.refusal.set(worker.ask(ClearLog {}).await.err());
            log.reload();
        });
    };
    let bar = [
        block("grow", [tabs("Level", &VIEWS.map(|(title, _)| title), view)]),
        button("quiet small", "Refresh", move || log.reload()),
        copy_button("Copy", move || as_text(&untrack(shown))),
        button("quiet small danger", "Clear", clear),
    ];
    let entries = move || match shown() {
        entries if !entries.is_empty() => {
            table("Log, newest first", &["When", "Level", "What"], entries.iter().map(row).collect())
        }
        _ if view.get() == 0 => {
            empty("No errors", "Faults in tabwire, and in the services that it calls, are listed here.")
        }
        _ => empty("Nothing yet", "Starts, connections and calls are listed here."),
    };
    all([block("row", bar), log.view(move |_| live(entries))])
}

fn row(entry: &Entry) -> Vec<AnyView> {
    let (tone, name) = level(entry.level);
    let what = all([text_in("code", "wrap", entry.text()), text("muted small wrap", entry.place())]);
    vec![text("muted small clip", &at_time(entry.at_ms)), pill(tone, name), what]
}
