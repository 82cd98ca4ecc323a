//! The tools that set, change and remove schedules and hooks.

use super::{Action, Schedule, Trigger, When, listing::reply};
use crate::{
    Registry, Shop, hooks,
    time::Timing,
    words::{self, bad, quoted},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tabwire_engine::{Approval, Context};
use tabwire_protocol::{
    ErrorCode, Outcome, Reply, ToolError,
    audit::INSIDE,
    automation::Notify,
    tools::{
        ScheduleTask, SchedulesPause, SchedulesRemove, SchedulesResume, SchedulesUpdate, SubscribeHook, ToRun,
        UnsubscribeHook,
    },
};

pub(super) fn add_tools(registry: &mut Registry) {
    registry.add(|shop, context, args: ScheduleTask| set(shop, context, "schedule_task", json!(args)));
    registry.add(|shop, context, args: SchedulesUpdate| set(shop, context, "schedules_update", json!(args)));
    registry.add(|shop, context, args: SubscribeHook| set(shop, context, "subscribe_hook", json!(args)));
    registry.add(|shop, _, args: SchedulesRemove| remove(shop, args.id));
    registry.add(|shop, _, args: UnsubscribeHook| remove(shop, args.id));
    registry.add(pause);
    registry.add(resume);
}

/// What the three tools that set a trigger take, besides its action.
#[derive(Deserialize)]
struct Setting {
    id: Option<String>,
    name: Option<String>,
    notify: Option<Notify>,
    at: Option<String>,
    every: Option<String>,
    cron: Option<String>,
    time_zone: Option<String>,
    event: Option<String>,
    matching: Option<String>,
}

impl Setting {
    fn is_timed(&self) -> bool {
        self.at.is_some() || self.every.is_some() || self.cron.is_some()
    }

    fn when(&self, shop: &Shop, old: Option<&When>) -> Result<When, ToolError> {
        let now = shop.engine.now() as i64;
        let old = match (&self.event, old) {
            (Some(event), _) => {
                let matching = self.matching.as_deref().map(str::trim).filter(|part| !part.is_empty());
                return hooks::find(event)?.when(matching);
            }
            (None, Some(old)) if !self.is_timed() && self.time_zone.is_none() => return Ok(old.clone()),
            (None, Some(When::Event { .. })) => return Err(bad("That is a hook, so it has no time")),
            (None, Some(When::Time(old))) => Some(old),
            (None, None) => None,
        };
        let zone = self.time_zone.clone().or_else(|| old?.zone.clone());
        let timing = shop.in_zone(zone.as_deref(), |zone| match old {
            Some(old) if !self.is_timed() => Ok(old.timing.clone()),
            _ => Timing::parse(self.at.as_deref(), self.every.as_deref(), self.cron.as_deref(), now, zone),
        })?;
        Ok(When::Time(Schedule { timing: timing.map_err(bad)?, zone, settled_ms: now }))
    }

    /// A span is shown as it was written: the time that it comes to would differ when the call is repeated.
    fn as_written(&self) -> Option<String> {
        let first = self.at.as_deref().map(|at| match crate::time::span(at) {
            Some(_) => format!("in {at}"),
            None if at.starts_with("in ") => at.into(),
            None => format!("at {at}"),
        });
        let when = match (&self.every, first) {
            (Some(every), Some(first)) => format!("every {every}, first {first}"),
            (Some(every), None) => format!("every {every}"),
            (None, first) => format!("once, {}", first?),
        };
        Some(self.time_zone.iter().fold(when, |when, zone| format!("{when} ({zone})")))
    }
}

async fn set(shop: Shop, context: Context, tool: &'static str, args: Value) -> Outcome {
    let (setting, asked) = (Setting::deserialize(&args).map_err(bad)?, ToRun::deserialize(&args).map_err(bad)?);
    let old = match &setting.id {
        Some(id) => Some(shop.triggers.find(&shop.engine, id).await?),
        None => None,
    };
    let when = setting.when(&shop, old.as_ref().map(|old| &old.when))?;
    let mut action = Action::new(asked, old.as_ref().map(|old| &old.action))?;
    check_action(&shop, &context, &mut action).await?;
    let mut trigger = match old {
        Some(old) => Trigger { when, action, ..old },
        None => Trigger {
            id: shop.new_id(if setting.event.is_some() { "h" } else { "s" }),
            name: action.kind_and_name(&shop.scripts.open(&shop.engine).await?).1,
            owner: context.agent.to_string(),
            is_overseen: false,
            created_ms: shop.engine.now(),
            notify: Notify::default(),
            paused: false,
            when,
            action,
        },
    };
    trigger.name = words::name(setting.name.as_deref().unwrap_or(&trigger.name))?;
    trigger.is_overseen |= context.agent.starts_with(INSIDE);
    trigger.notify = setting.notify.unwrap_or(trigger.notify);
    shop.triggers.open(&shop.engine).await?.check_room(&trigger.id)?;
    approve(&shop, &context, tool, &trigger, setting.as_written()).await?;

    let mut shelf = shop.triggers.open(&shop.engine).await?;
    // It may have run, been paused or been removed while the user read.
    if setting.id.is_some() {
        let current = shelf.find(&trigger.id)?;
        trigger.paused = current.paused;
        // What the user always allowed was for the old action.
        if (&current.action, &current.name) != (&trigger.action, &trigger.name) {
            shop.engine.withdraw_grants(&current.caller());
        }
        if !setting.is_timed() && setting.time_zone.is_none() {
            trigger.when = current.when;
        }
    }
    shelf.put(trigger.clone()).await?;
    drop(shelf);
    shop.rearm();
    // An event that follows the reply must be heard.
    shop.choose_listeners().await;
    reply(&shop, &trigger).await
}

/// What can never work is refused now, while someone is there to hear it.
async fn check_action(shop: &Shop, context: &Context, action: &mut Action) -> Result<(), ToolError> {
    match action {
        Action::Script { id, .. } => *id = shop.scripts.find(&shop.engine, id).await?.id,
        Action::Steps(steps) => tabwire_engine::tools::check_steps(&shop.engine, steps.clone())?,
        Action::Task(task) => tabwire_hub::check(&shop.engine, &task.for_hub()).await?,
        Action::Flow(_) => {}
    }
    for url in action.urls() {
        context.admit_page(&url).await?;
    }
    Ok(())
}

async fn approve(
    shop: &Shop,
    context: &Context,
    tool: &str,
    trigger: &Trigger,
    when: Option<String>,
) -> Result<(), ToolError> {
    let mut why = trigger.action.stakes().to_owned();
    if let Some(event) = trigger.event().map(hooks::find).transpose()? {
        event.check_action(&trigger.action)?;
        if shop.is_denied(event.name).await {
            let message = format!(
                "The user has put {} on the deny list. Only they can change that, on the Automation page.",
                event.name
            );
            return Err(ToolError::new(ErrorCode::Denied, message));
        }
        // Chrome's permission comes first, since a call that is repeated for it would have used up the yes.
        context.need_permissions(event.permission().as_slice()).await?;
        why += &format!(" It runs whenever {}, and is told: {}.", event.about, event.fields_in_words());
    }
    let mut shown = Map::from_iter([("name".into(), trigger.name.clone().into())]);
    shown.insert("when".into(), when.unwrap_or_else(|| shop.when_in_words(trigger)).into());
    let details = trigger.action.details(&shop.scripts.open(&shop.engine).await?);
    shown.extend(details.into_iter().map(|(name, value)| (name, value.into())));
    context.approve(Approval::new(tool, shown.into(), why).each_time()).await
}

async fn pause(shop: Shop, _: Context, args: SchedulesPause) -> Outcome {
    reply(&shop, &shop.set_paused(&args.id, true).await?).await
}

async fn resume(shop: Shop, context: Context, args: SchedulesResume) -> Outcome {
    let mut trigger = shop.triggers.find(&shop.engine, &args.id).await?;
    if trigger.paused {
        approve(&shop, &context, "schedules_resume", &trigger, None).await?;
        trigger = shop.set_paused(&trigger.id, false).await?;
        shop.choose_listeners().await;
    }
    reply(&shop, &trigger).await
}

async fn remove(shop: Shop, id: String) -> Outcome {
    let trigger = shop.remove_trigger(&id).await?;
    Ok(Reply::new(
        format!("removed {} {} {}", trigger.noun(), trigger.id, quoted(&trigger.name)),
        json!({"removed": trigger.id}),
    ))
}
