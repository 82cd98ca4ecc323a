//! The hub's Usage page: tokens and cost by day, agent, model, run and call.

mod chart;
mod spending;

use crate::{kit::*, words, worker::Worker};
use js_sys::{Date, JSON};
use leptos::prelude::*;
use tabwire_protocol::usage::{Call, GetReport, Report, Totals, UsageChanged, grouped};

const SPANS: [u32; 3] = [7, 30, 90];
/// As far back as the ledger goes.
const ALL_DAYS: u32 = 400;
/// So that the limits are not far below.
const FIRST_ROWS: usize = 6;
const SUMS: [&str; 4] = ["Calls", "Tokens in", "Tokens out", "Cost"];

/// `run` names the run whose calls are shown, or is empty.
pub fn usage(worker: Worker, run: Memo<String>) -> AnyView {
    live(move || {
        let run = run.get();
        untrack(|| if run.is_empty() { overview(worker) } else { calls_of(worker, run) })
    })
}

fn load_report(worker: Worker, days: impl Fn() -> u32 + 'static, run: Option<String>) -> Remote<Report> {
    let report = load(move || {
        worker.connections.track();
        let now = Date::new_0();
        let today = Date::new_with_year_month_day(now.get_full_year(), now.get_month() as i32, now.get_date() as i32);
        worker.ask(GetReport { today_ms: today.get_time() as u64, days: days(), run: run.clone() })
    });
    worker.on(move |_: UsageChanged| report.reload());
    report
}

fn overview(worker: Worker) -> AnyView {
    let (span, by, measure) = (RwSignal::new(1), RwSignal::new(0), RwSignal::new(None));
    let report = load_report(worker, move || SPANS[span.get()], None);
    let is_empty = move || report.get().is_none_or(|report| report.total.calls == 0);
    let summary = report.view(move |report| {
        if report.total.calls == 0 {
            return block(
                "card",
                [empty("No calls in this time", "Each call that a task makes to a model will be counted here.")],
            );
        }
        all([tiles(&report.total), chart::chart(report.days, measure)])
    });
    let tables = when(
        move || !is_empty(),
        move || {
            let whole = RwSignal::new(false);
            let table = live(move || report.get().map_or_else(nothing, |report| breakdown(report, by.get(), whole)));
            block(
                "stack",
                [tabs("Sum by", &["Runs", "Agents", "Models"], by), block("card rows figures sums", [table])],
            )
        },
    );
    let about = "What your agents' models have used. What a provider did not report is unknown, never zero.";
    let spans = tabs("Time span", &["7 days", "30 days", "90 days"], span);
    page("Usage", about, spans, all([summary, tables, spending::spending(worker)]))
}

fn tiles(total: &Totals) -> AnyView {
    let tile = |name, figure: String, note: String| {
        // "At least" is set small, so that the figures line up.
        let (bound, figure) = figure.strip_prefix("at least ").map_or(("", &*figure), |figure| ("at least ", figure));
        let figure = element("p", "figure", [text_in("span", "muted small", bound), plain(figure)]);
        block("card padded stack tight", [text("caption", name), figure, text("muted small", &note)])
    };
    let lacking = |calls: u32, what| match calls {
        0 => String::new(),
        calls => format!("{} {what}", words::count(calls as usize, "call")),
    };
    block(
        "totals",
        [
            tile("Cost", total.cost(), lacking(total.unpriced, "of unknown cost")),
            tile("Tokens in", total.tokens(total.input_tokens), String::new()),
            tile("Tokens out", total.tokens(total.output_tokens), String::new()),
            tile("Calls", grouped(total.calls.into()), lacking(total.unreported, "reported no tokens")),
        ],
    )
}

fn sums(totals: &Totals) -> [AnyView; 4] {
    [
        grouped(totals.calls.into()),
        totals.tokens(totals.input_tokens),
        totals.tokens(totals.output_tokens),
        totals.cost(),
    ]
    .map(|figure| plain(&figure))
}

fn breakdown(report: Report, by: usize, whole: RwSignal<bool>) -> AnyView {
    let (label, head, rows): (_, _, Vec<_>) = match by {
        0 => (
            "The latest runs",
            "Run",
            report.runs.into_iter().map(|(last, totals)| (run_name(&last), totals)).collect(),
        ),
        1 => ("By agent", "Agent", report.agents.into_iter().map(|(name, totals)| (plain(&name), totals)).collect()),
        _ => ("By model", "Model", report.models.into_iter().map(|(name, totals)| (plain(&name), totals)).collect()),
    };
    let shown = if whole.get() { rows.len() } else { FIRST_ROWS };
    let more = (rows.len() > shown).then(|| block("", [button("quiet", "Show more", move || whole.set(true))]));
    let rows = rows.into_iter().take(shown).map(|(name, totals)| [name].into_iter().chain(sums(&totals)).collect());
    all([table(label, &[&[head], &SUMS[..]].concat(), rows.collect()), all(more)])
}

fn run_name(last: &Call) -> AnyView {
    let href = format!("#/usage/{}", js_sys::encode_uri_component(&last.by.run));
    all([link(&href, &date(last.at_ms, MINUTE)), text("muted small", &format!("{} · {}", last.by.agent, last.model))])
}

fn calls_of(worker: Worker, run: String) -> AnyView {
    let body = load_report(worker, || ALL_DAYS, Some(run)).view(|Report { total, calls, .. }| {
        let Some(last) = calls.first() else {
            return block("card", [empty("No such run", "It made no call to a model, or is more than 400 days old.")]);
        };
        let thread =
            (!last.by.thread.is_empty()).then(|| link(&format!("#/tasks/{}", last.by.thread), "Open its thread"));
        let rows = calls.iter().rev().map(|call| {
            let tokens = [call.usage.input_tokens, call.usage.cached_tokens, call.usage.output_tokens];
            let figures = tokens.map(|tokens| tokens.map_or("unknown".into(), grouped)).into_iter();
            let name = all([
                plain(&date(call.at_ms, SECOND)),
                text("muted small", &format!("{} · {}", call.by.agent, call.model)),
            ]);
            [name]
                .into_iter()
                .chain(figures.chain([Totals::of(call.usage, call.dollars).cost()]).map(|it| plain(&it)))
                .collect()
        });
        let table = table("Calls", &["Call", "Tokens in", "Of them cached", "Tokens out", "Cost"], rows.collect());
        let cut = (calls.len() < total.calls as usize)
            .then(|| text("muted", &format!("The last {} are shown.", calls.len())));
        all([tiles(&total), block("card rows figures", [table]), all(cut), block("", thread)])
    });
    page("A run's calls", "Each at the prices of its time.", link_with("button", "#/usage", plain("All usage")), body)
}

const DAY: &str = r#"{"month": "short", "day": "numeric"}"#;
const MINUTE: &str = r#"{"month": "short", "day": "numeric", "hour": "numeric", "minute": "2-digit"}"#;
const SECOND: &str = r#"{"dateStyle": "medium", "timeStyle": "medium"}"#;

fn date(at_ms: u64, format: &str) -> String {
    Date::new(&(at_ms as f64).into()).to_locale_string("en", &JSON::parse(format).unwrap_or_default()).into()
}
