//! Schedules, hooks and their runs, as agents read them.

use super::{Action, Trigger, When};
use crate::{
    Registry, Shop, hooks,
    words::{self, quoted},
};
use serde_json::{Value, json};
use tabwire_engine::Context;
use tabwire_page::text;
use tabwire_protocol::{
    Outcome, Reply, ToolError,
    automation::{Run, TriggerStatus},
    tools::{ListHooks, SchedulesList},
};

pub(super) fn add_tools(registry: &mut Registry) {
    registry.add(list);
    registry.add(list_hooks);
}

fn local_time(shop: &Shop, trigger: &Trigger, at_ms: f64) -> String {
    let zone = if let When::Time(schedule) = &trigger.when { schedule.zone.as_deref() } else { None };
    shop.in_zone(zone, |zone| zone.format(at_ms as i64)).unwrap_or_default()
}

fn described(shop: &Shop, trigger: &Trigger, status: &TriggerStatus) -> (String, Value) {
    let next = status.next_ms.map(|at| local_time(shop, trigger, at));
    let state = match (&status.blocked, &next) {
        (Some(why), _) => format!("; blocked: {why}"),
        _ if status.paused => "; paused".into(),
        (_, Some(next)) => format!("; next {next}"),
        _ if status.is_hook => String::new(),
        _ => "; no more runs".into(),
    };
    let last = status.last.as_ref().map(|run| run.status.as_str());
    let TriggerStatus { id, name, when, what, paused, blocked, next_ms, .. } = status;
    let ran = last.map(|last| format!("; last run {last}")).unwrap_or_default();
    (
        format!("{} {id} {}: {when}, {what}{state}{ran}", trigger.noun(), quoted(name)),
        json!({"id": id, "name": name, "when": when, "what": what, "event": trigger.event(), "paused": paused,
            "blocked": blocked, "next": next, "next_ms": next_ms, "last": last}),
    )
}

pub(super) async fn reply(shop: &Shop, trigger: &Trigger) -> Outcome {
    let (line, data) = described(shop, trigger, &shop.status(trigger).await?);
    Ok(Reply::new(line, data))
}

async fn listed(shop: &Shop, hooks: bool) -> Result<(Vec<String>, Vec<Value>), ToolError> {
    let statuses = shop.statuses().await?.into_iter().filter(|(_, status)| status.is_hook == hooks);
    Ok(statuses.map(|(trigger, status)| described(shop, &trigger, &status)).unzip())
}

async fn list(shop: Shop, context: Context, args: SchedulesList) -> Outcome {
    let Some(id) = args.id else {
        let (lines, schedules) = listed(&shop, false).await?;
        return Ok(Reply::new(words::lines_or(lines, "no schedules"), json!({"schedules": schedules})));
    };
    let trigger = shop.triggers.find(&shop.engine, &id).await?;
    let is_shown = may_see_results(&shop, &context, &trigger).await;
    let told = |run: Run| {
        let (at, status) = (local_time(&shop, &trigger, run.at_ms), run.status.as_str());
        let (output, log) = if is_shown { (&*run.output, &*run.log) } else { ("(only the user can see this)", "") };
        let times = if run.times > 1 { format!(" {} times", run.times) } else { String::new() };
        (
            format!("{at} {status}{times}, {}: {}", run.cause, text::quote(output, 400)),
            json!({"at": at, "status": status, "cause": run.cause, "ms": run.took_ms, "times": run.times, "output": output,
                "log": log, "thread": run.thread}),
        )
    };
    let (lines, runs): (Vec<_>, Vec<_>) = shop.history(&trigger.id).await?.runs().into_iter().map(told).unzip();
    let (line, mut data) = described(&shop, &trigger, &shop.status(&trigger).await?);
    data["runs"] = runs.into();
    Ok(Reply::new(format!("{line}\n{}", words::lines_or(lines, "no runs yet")), data))
}

/// A result can hold text from a site that this agent may not see. Only some kinds of run say where they go.
async fn may_see_results(shop: &Shop, context: &Context, trigger: &Trigger) -> bool {
    let urls = match (&trigger.when, &trigger.action) {
        _ if !context.has_closed_sites() => return true,
        (When::Time(_), Action::Flow(_)) => Some(trigger.action.urls()),
        (When::Time(_), Action::Script { id, .. }) => {
            shop.scripts.find(&shop.engine, id).await.ok().map(|it| it.origins)
        }
        _ => None,
    };
    urls.is_some_and(|urls| urls.iter().all(|url| context.may_see(url)))
}

async fn list_hooks(shop: Shop, _: Context, _: ListHooks) -> Outcome {
    let (set, hooks) = listed(&shop, true).await?;
    let (mut lines, mut events) = (vec![words::lines_or(set, "no hooks are set"), "events:".into()], Vec::new());
    for event in &hooks::EVENTS {
        let is_denied = shop.is_denied(event.name).await;
        let told = if is_denied { "denied by the user".into() } else { event.fields().collect::<Vec<_>>().join(" ") };
        lines.push(format!("{}: {} ({told})", event.name, event.about).replace(" ()", ""));
        events.push(json!({"name": event.name, "denied": is_denied, "permission": event.permission()}));
    }
    Ok(Reply::new(lines.join("\n"), json!({"hooks": hooks, "events": events})))
}
