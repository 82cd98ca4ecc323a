//! The ledger summed by day, agent, model and run, for the Usage page and `get_usage`.

use crate::ledger::{self, DAY_MS, KEPT_DAYS};
use serde_json::{Value, json};
use std::collections::HashMap;
use tabwire_engine::{Answered, Context, Tools};
use tabwire_protocol::usage::{Call, GetReport, Report, Totals, dollars};
use tabwire_protocol::{Outcome, Reply, ToolError, tools::GetUsage};

const SHOWN_RUNS: usize = 50;
const SHOWN_CALLS: usize = 200;
const LISTED_RUNS: usize = 10;

fn sum(calls: &[Call]) -> Totals {
    let mut totals = Totals::default();
    calls.iter().for_each(|call| totals.add(Totals::of(call.usage, call.dollars)));
    totals
}

/// Each group's last call and its totals, the latest first.
fn groups(calls: &[Call], key: fn(&Call) -> &str) -> Vec<(Call, Totals)> {
    let (mut places, mut groups) = (HashMap::new(), Vec::new());
    for call in calls.iter().rev() {
        let at = *places.entry(key(call)).or_insert_with(|| {
            groups.push((call.clone(), Totals::default()));
            groups.len() - 1
        });
        groups[at].1.add(Totals::of(call.usage, call.dollars));
    }
    groups
}

fn report(calls: Vec<Call>, from_ms: u64, days: u64) -> Report {
    let dearest_first = |key: fn(&Call) -> &str| {
        let mut rows: Vec<_> =
            groups(&calls, key).iter().map(|(call, totals)| (key(call).to_owned(), *totals)).collect();
        rows.sort_by(|a, b| b.1.dollars.total_cmp(&a.1.dollars));
        rows
    };
    let mut days: Vec<_> = (0..days).map(|day| (from_ms + day * DAY_MS, Totals::default())).collect();
    for call in &calls {
        if let Some((_, totals)) = days.iter_mut().rfind(|(start_ms, _)| *start_ms <= call.at_ms) {
            totals.add(Totals::of(call.usage, call.dollars));
        }
    }
    Report {
        total: sum(&calls),
        days,
        agents: dearest_first(|call| &call.by.agent),
        models: dearest_first(|call| &call.model),
        runs: groups(&calls, |call| &call.by.run).into_iter().take(SHOWN_RUNS).collect(),
        calls: calls.into_iter().rev().take(SHOWN_CALLS).collect(),
    }
}

/// A sum that lacks some calls is null, so that no program takes it for the whole.
fn data(totals: &Totals, mut fields: Value) -> Value {
    fields["calls"] = totals.calls.into();
    fields["input_tokens"] = (totals.unreported == 0).then_some(totals.input_tokens).into();
    fields["output_tokens"] = (totals.unreported == 0).then_some(totals.output_tokens).into();
    fields["dollars"] = (totals.unpriced == 0).then_some(totals.dollars).into();
    fields["known"] = json!(totals);
    fields
}

async fn get_usage(context: Context, args: GetUsage) -> Outcome {
    let (engine, days) = (&context.engine, u64::from(args.days.unwrap_or(30)));
    if !(1..=KEPT_DAYS).contains(&days) {
        return Err(ToolError::bad_arguments(format!("days must be from 1 to {KEPT_DAYS}.")));
    }
    let from_ms = (engine.now() as u64).saturating_sub(days * DAY_MS);
    let mut calls = ledger::since(engine, from_ms).await?;
    // The ledger has an agent's id, which is its original name without capitals or spaces.
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let agent = args.agent_name.as_deref().map(letters);
    calls.retain(|call| agent.as_ref().is_none_or(|agent| letters(&call.by.agent) == *agent));
    calls.retain(|call| args.run.as_ref().is_none_or(|run| call.by.run == *run));
    // A name that is mistyped must not read as one that cost nothing.
    if calls.is_empty() && (agent.is_some() || args.run.is_some()) {
        let why = "No call in that time is under that agent or run. Call get_usage without them to see their ids.";
        return Err(ToolError::bad_arguments(why));
    }
    let (report, limits) = (report(calls, from_ms, 0), crate::spending::load(engine).await?.limits);

    let line =
        |name: String, it: &Totals| format!("{name}: {} call{}, {it}", it.calls, if it.calls == 1 { "" } else { "s" });
    let mut lines =
        vec![line(format!("last {}", if days == 1 { "day".into() } else { format!("{days} days") }), &report.total)];
    let mut all = data(&report.total, json!({"limits": limits}));
    for (kind, rows) in [("agent", &report.agents), ("model", &report.models)] {
        lines.extend(rows.iter().map(|(name, totals)| line(format!("{kind} {}", json!(name)), totals)));
        all[format!("{kind}s")] = rows.iter().map(|(name, totals)| data(totals, json!({"name": name}))).collect();
    }
    lines.extend(
        report.runs.iter().take(LISTED_RUNS).map(|(last, totals)| line(format!("run {}", last.by.run), totals)),
    );
    all["runs"] = report.runs.iter().map(|(last, totals)| data(totals, json!(last.by))).collect();
    if args.run.is_some() {
        lines.extend(
            report.calls.iter().rev().map(|it| format!("call to {}: {}", it.model, Totals::of(it.usage, it.dollars))),
        );
        all["each_call"] = report.calls.iter().rev().map(|call| json!(call)).collect();
    }
    let [run, day] = [limits.run, limits.day].map(|limit| limit.map_or("none".into(), dollars));
    lines.push(format!("limits: {run} for one run, {day} for 24 hours"));
    Ok(Reply::new(lines.join("\n"), all))
}

pub fn add_to(tools: &mut Tools) {
    tools.add(get_usage);
    tools.answer(async |engine, GetReport { today_ms, days, run }| -> Answered<_> {
        let days = u64::from(days).clamp(1, KEPT_DAYS);
        let from_ms = today_ms.saturating_sub((days - 1) * DAY_MS);
        let mut calls = ledger::since(&engine, from_ms).await?;
        calls.retain(|call| run.as_ref().is_none_or(|run| call.by.run == *run));
        Ok(report(calls, from_ms, days))
    });
}
