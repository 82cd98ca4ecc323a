//! Schedules and hooks. Both are triggers: something to run, and when.

mod action;
mod clock;
mod listing;
mod perform;
mod rights;
mod setting;
mod work;

pub use action::Action;
pub use work::{Cause, Lanes, RUNS_PER_WINDOW, Work};

use crate::{Registry, Shop, hooks, shelf::Item, time::Timing, words::quoted};
use serde::{Deserialize, Serialize};
use tabwire_page::text;
use tabwire_protocol::{
    ToolError,
    audit::INSIDE,
    automation::{AutomationChanged, Notify, RunStatus, TriggerStatus},
    register::{self, Kept},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    pub id: String,
    pub name: String,
    /// The agent that set it.
    pub owner: String,
    /// A caller in the browser has set or changed it.
    pub is_overseen: bool,
    pub created_ms: f64,
    pub when: When,
    pub action: Action,
    pub notify: Notify,
    pub paused: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    Time(Schedule),
    Event { event: String, matching: Option<String> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub timing: Timing,
    /// Without one, it follows the user's.
    pub zone: Option<String>,
    /// Every run up to this time has been made or passed over. The next run follows from it, in whatever zone holds.
    pub settled_ms: i64,
}

impl Item for Trigger {
    const KEPT: Kept = register::TRIGGERS;
    const NOUN: &'static str = "schedule or hook";
    const MOST: usize = 200;

    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}

pub(crate) fn add_tools(registry: &mut Registry) {
    setting::add_tools(registry);
    listing::add_tools(registry);
}

/// Whether an agent is a run of a schedule or hook, which asks no model.
pub fn is_run(agent: &str) -> bool {
    agent.strip_prefix(INSIDE).is_some_and(|name| name.starts_with("schedule: ") || name.starts_with("hook: "))
}

impl Trigger {
    pub fn event(&self) -> Option<&str> {
        if let When::Event { event, .. } = &self.when { Some(event) } else { None }
    }

    pub fn noun(&self) -> &'static str {
        if self.event().is_some() { "hook" } else { "schedule" }
    }

    /// Its runs have a name of their own, so they inherit no agent's tabs or remembered approvals.
    fn caller(&self) -> String {
        // Approvals are remembered without what follows a #.
        format!("{}: {} ({})", self.noun(), text::clip(&text::tidy(&self.name.replace('#', " ")), 40), self.id)
    }

    pub fn agent(&self) -> String {
        format!("{INSIDE}{}", self.caller())
    }
}

impl Shop {
    pub(crate) async fn users_of_script(&self, script: &str) -> Result<String, ToolError> {
        let shelf = self.triggers.open(&self.engine).await?;
        let users = shelf.iter().filter(|trigger| matches!(&trigger.action, Action::Script { id, .. } if id == script));
        let named = |trigger: &Trigger| {
            format!("the {} {} ({})", trigger.noun(), quoted(&trigger.name), self.when_in_words(trigger))
        };
        Ok(users.map(named).collect::<Vec<_>>().join(", "))
    }

    fn when_in_words(&self, trigger: &Trigger) -> String {
        match &trigger.when {
            When::Time(schedule) => {
                let zone = schedule.zone.as_ref().map(|zone| format!(" in {zone}")).unwrap_or_default();
                self.in_zone(schedule.zone.as_deref(), |it| schedule.timing.describe(it)).unwrap_or_default() + &zone
            }
            When::Event { event, matching: None } => format!("on {event}"),
            When::Event { event, matching: Some(part) } => {
                format!("on {event} at addresses with {}", text::quote(part, 500))
            }
        }
    }

    /// Why it cannot run, whether or not it is paused.
    async fn hindrance(&self, trigger: &Trigger) -> Option<String> {
        match &trigger.when {
            When::Time(schedule) => self.in_zone(schedule.zone.as_deref(), |_| ()).err().map(|error| error.message),
            When::Event { event, .. } if self.is_denied(event).await => Some(format!("{event} is on the deny list.")),
            When::Event { event, .. } => {
                let permission = hooks::find(event).ok()?.permission()?;
                let is_granted = self.engine.platform.desk.permissions().await.iter().any(|it| it == permission);
                (!is_granted).then(|| format!("The Chrome permission “{permission}” has been withdrawn."))
            }
        }
    }

    pub(crate) async fn statuses(&self) -> Result<Vec<(Trigger, TriggerStatus)>, ToolError> {
        let mut triggers = self.triggers.all(&self.engine).await?;
        triggers.sort_by(|a, b| a.created_ms.total_cmp(&b.created_ms));
        let mut statuses = Vec::new();
        for trigger in triggers {
            let status = self.status(&trigger).await?;
            statuses.push((trigger, status));
        }
        Ok(statuses)
    }

    async fn status(&self, trigger: &Trigger) -> Result<TriggerStatus, ToolError> {
        let (runs, blocked) = (self.history(&trigger.id).await?.runs(), self.hindrance(trigger).await);
        let scripts = self.scripts.open(&self.engine).await?;
        Ok(TriggerStatus {
            id: trigger.id.clone(),
            name: trigger.name.clone(),
            is_hook: trigger.event().is_some(),
            owner: trigger.owner.clone(),
            agent: trigger.agent(),
            when: self.when_in_words(trigger),
            what: trigger.action.in_words(&scripts),
            details: trigger.action.details(&scripts),
            paused: trigger.paused,
            next_ms: self.next_run(trigger).map(|at| at as f64),
            blocked,
            recent: runs.iter().take(10).map(|run| run.status).collect(),
            last: runs.into_iter().find(|run| run.status != RunStatus::Skipped),
        })
    }

    pub(crate) async fn set_paused(&self, id: &str, paused: bool) -> Result<Trigger, ToolError> {
        let mut shelf = self.triggers.open(&self.engine).await?;
        let mut trigger = shelf.find(id)?;
        // What fell due during a pause is passed over, but a single run is only put off.
        if let When::Time(schedule) = &mut trigger.when
            && trigger.paused
            && !matches!(schedule.timing, Timing::Once(_))
        {
            schedule.settled_ms = self.engine.now() as i64;
        }
        trigger.paused = paused;
        shelf.put(trigger.clone()).await?;
        self.rearm();
        Ok(trigger)
    }

    pub(crate) async fn remove_trigger(&self, id: &str) -> Result<Trigger, ToolError> {
        let trigger = self.triggers.find(&self.engine, id).await?;
        self.triggers.open(&self.engine).await?.remove(&trigger.id).await?;
        self.work.stop(&trigger.id);
        self.engine.withdraw_grants(&trigger.caller());
        self.rearm();
        self.forget_history(&trigger.id).await?;
        Ok(trigger)
    }

    /// Makes Chrome's alarm and listeners agree with the triggers, the deny list and consent.
    pub(crate) fn rearm(&self) {
        self.spawn(async |shop| {
            shop.choose_listeners().await;
            shop.tick().await;
            shop.engine.announce(&AutomationChanged);
        });
    }
}
