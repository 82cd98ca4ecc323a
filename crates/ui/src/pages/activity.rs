//! The newest lines of the audit trail.

use crate::{
    kit::{Tone, empty, pill},
    words,
    worker::Worker,
};
use js_sys::Date;
use leptos::prelude::*;
use tabwire_protocol::{ErrorCode, audit::AuditEntry};

pub fn activity(worker: Worker) -> AnyView {
    let entries = worker.watch(|state| state.activity.clone());
    let none = worker.watch(|state| state.activity.is_empty());
    let table = move || {
        let heads = ["When", "Who", "What", "Where", "Outcome"].map(|head| view! { <th class="caption">{head}</th> });
        view! {
            <div class="activity" tabindex="0" role="group" aria-label="Calls, newest first">
                <table>
                    <thead><tr>{heads}</tr></thead>
                    <tbody>{move || entries.get().into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
        }
        .into_any()
    };
    (move || {
        if none.get() { empty("Nothing yet", "Every call from every agent will be listed here.") } else { table() }
    })
    .into_any()
}

fn row(entry: AuditEntry) -> impl IntoView {
    let tone = match entry.error {
        None => Tone::Good,
        Some(ErrorCode::Denied) => Tone::Bad,
        Some(ErrorCode::Pending) => Tone::Warn,
        Some(_) => Tone::Neutral,
    };
    let outcome = pill(tone, entry.outcome().replace('_', " "));
    let site = words::site(entry.url.as_deref().unwrap_or_default()).to_owned();
    let (agent, action) = (entry.agent.clone(), entry.action.clone());
    view! {
        <tr>
            <td class="muted small clip">{when(entry.at_ms)}</td>
            <td class="clip" title=agent>{entry.agent}</td>
            <td class="clip" title=action>{entry.tool}" "<span class="muted small">{entry.action}</span></td>
            <td class="muted clip" title=entry.url>{site}</td>
            <td class="clip" title=entry.rule>{outcome}</td>
        </tr>
    }
}

/// The local time if it was today, else the date.
pub fn when(at_ms: u64) -> String {
    let at = Date::new(&(at_ms as f64).into());
    if at.to_date_string() == Date::new_0().to_date_string() {
        format!("{:02}:{:02}:{:02}", at.get_hours(), at.get_minutes(), at.get_seconds())
    } else {
        format!("{}-{:02}-{:02}", at.get_full_year(), at.get_month() + 1, at.get_date())
    }
}
