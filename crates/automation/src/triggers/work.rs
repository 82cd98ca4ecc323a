//! Takes each run through its queue, its limits and its history.

use super::{Action, Trigger};
use crate::{Shop, history::Ending, time::MINUTE};
use futures::{
    future::{AbortHandle, AbortRegistration, Abortable, select_all},
    lock::{Mutex, MutexGuard},
};
use serde_json::{Value, json};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, VecDeque},
};
use tabwire_page::text;
use tabwire_protocol::automation::{Notify, RunStatus};

pub const RUNS_PER_WINDOW: usize = 30;
const MAX_QUEUED: usize = 50;
const NOTIFICATION: &str = "automation/";

/// Lets `N` go on at once.
pub struct Lanes<const N: usize>([Mutex<()>; N]);

impl<const N: usize> Default for Lanes<N> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Mutex::new(())))
    }
}

impl<const N: usize> Lanes<N> {
    pub async fn enter(&self) -> MutexGuard<'_, ()> {
        select_all(self.0.iter().map(Mutex::lock)).await.0
    }
}

/// What sets a run off.
#[derive(Debug, Clone, Default)]
pub struct Cause {
    pub words: String,
    pub event: Option<Value>,
    /// How many runs may have led to it.
    pub depth: u32,
    /// The user pressed Run now.
    pub by_hand: bool,
}

impl Cause {
    pub fn new(words: &str) -> Self {
        Self { words: words.into(), ..Self::default() }
    }
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Cause>,
    running: Option<AbortHandle>,
}

#[derive(Default)]
pub struct Work {
    /// A trigger has one for as long as a task works through it.
    queues: RefCell<BTreeMap<String, Queue>>,
    lanes: Lanes<4>,
    /// Unknown until the triggers have been read.
    pub(super) has_schedules: Cell<Option<bool>>,
    /// The user has been told that a due run could not be stored.
    pub(super) is_stalled: Cell<bool>,
}

impl Work {
    /// Ends a trigger's run, and drops those that wait.
    pub fn stop(&self, id: &str) {
        let running = self.queues.borrow_mut().get_mut(id).and_then(|queue| std::mem::take(queue).running);
        running.iter().for_each(AbortHandle::abort);
    }

    pub fn is_busy(&self, id: &str) -> bool {
        self.queues.borrow().get(id).is_some_and(|queue| queue.running.is_some() || !queue.waiting.is_empty())
    }

    fn take_next(&self, id: &str) -> Option<(Cause, AbortRegistration)> {
        let mut queues = self.queues.borrow_mut();
        let queue = queues.get_mut(id)?;
        let Some(cause) = queue.waiting.pop_front() else {
            queues.remove(id);
            return None;
        };
        let (handle, registration) = AbortHandle::new_pair();
        queue.running = Some(handle);
        Some((cause, registration))
    }

    fn finish(&self, id: &str) {
        self.queues.borrow_mut().get_mut(id).into_iter().for_each(|queue| queue.running = None);
    }
}

/// Why a hook whose latest runs began at `starts` may not run now.
fn over_the_limit(action: &Action, starts: &[f64], now: f64) -> Option<String> {
    let (minutes, window) = match action {
        Action::Script { .. } => (1, "a minute"),
        Action::Flow(_) | Action::Steps(_) => (10, "10 minutes"),
        Action::Task(_) => (60, "an hour"),
    };
    let is_over =
        starts.get(RUNS_PER_WINDOW - 1).is_some_and(|oldest| (now - oldest).abs() < (minutes * MINUTE) as f64);
    is_over.then(|| format!("It had run {RUNS_PER_WINDOW} times within {window}, which is its limit."))
}

impl Shop {
    pub(crate) fn set_off(&self, trigger: &Trigger, cause: Cause) {
        let is_late = cause.event.is_none() && self.work.is_busy(&trigger.id);
        let (id, mut queues) = (trigger.id.clone(), self.work.queues.borrow_mut());
        match queues.get_mut(&id) {
            Some(_) if is_late => self.skip(trigger, cause, "The run before it had not ended.".into()),
            Some(queue) if queue.waiting.len() < MAX_QUEUED => queue.waiting.push_back(cause),
            Some(_) => self.skip(trigger, cause, format!("{MAX_QUEUED} events were waiting already.")),
            None => {
                queues.insert(id.clone(), Queue { waiting: [cause].into(), running: None });
                self.spawn(async move |shop| shop.work_through(&id).await);
            }
        }
    }

    pub(crate) fn skip(&self, trigger: &Trigger, cause: Cause, why: String) {
        let trigger = trigger.clone();
        self.spawn(async move |shop| {
            if shop.record_skip(&trigger.id, &cause.words, &why).await && trigger.notify != Notify::Never {
                shop.notify(&trigger, &Ending::new(RunStatus::Skipped, why)).await;
            }
        });
    }

    async fn work_through(&self, id: &str) {
        let _lane = self.work.lanes.enter().await;
        while let Some((cause, stop)) = self.work.take_next(id) {
            // Anything may have changed while it waited.
            let Ok(trigger) = self.triggers.find(&self.engine, id).await else { continue };
            if self.engine.admit_call().is_ok() && (!trigger.paused || cause.by_hand) {
                match self.refusal(&trigger, &cause).await {
                    Some(why) => self.skip(&trigger, cause, why),
                    None => self.run(&trigger, &cause, stop).await,
                }
            }
        }
    }

    async fn refusal(&self, trigger: &Trigger, cause: &Cause) -> Option<String> {
        cause.event.as_ref()?;
        let starts = self.history(&trigger.id).await.unwrap_or_default().starts;
        self.hindrance(trigger).await.or_else(|| over_the_limit(&trigger.action, &starts, self.engine.now()))
    }

    async fn run(&self, trigger: &Trigger, cause: &Cause, stop: AbortRegistration) {
        let number = match self.begin_run(&trigger.id, &cause.words).await {
            Ok(number) => number,
            Err(error) => return self.notify(trigger, &error.into()).await,
        };
        let stopped = |_| Ending::new(RunStatus::Stopped, "It was stopped. A step that was under way may have landed.");
        let ripple = self.ripples.begin(&trigger.action, cause.depth, self.engine.now());
        let ending = Abortable::new(self.perform(trigger, cause), stop).await.unwrap_or_else(stopped);
        self.tidy_after(trigger).await;
        self.ripples.end(ripple, self.engine.now());
        self.work.finish(&trigger.id);
        let novelty = match self.end_run(&trigger.id, number, &ending).await {
            Ok(novelty) => novelty,
            Err(error) => {
                let output = format!("Its result is lost. {}", error.message);
                return self.notify(trigger, &Ending { output, ..ending }).await;
            }
        };
        let is_news = match trigger.notify {
            Notify::Failure => novelty.is_new_failure,
            Notify::Change => novelty.is_new_failure || novelty.is_new_result,
            Notify::Always => ending.status != RunStatus::Stopped,
            Notify::Never => false,
        };
        if is_news {
            self.notify(trigger, &ending).await;
        }
    }

    /// It replaces the trigger's last notification.
    pub(super) async fn notify(&self, trigger: &Trigger, ending: &Ending) {
        let title = format!("{}: {}", trigger.name, ending.status.as_str());
        let (id, message) = (format!("{NOTIFICATION}{}", trigger.id), text::clip(&text::tidy(&ending.output), 200));
        let platform = &self.engine.platform;
        platform.runtime.within(1000.0, platform.browser.notify(&id, &title, &message, "Show")).await;
    }

    pub(crate) fn on_notification(&self, id: &Value) {
        if let Some(id) = id.as_str().and_then(|id| id.strip_prefix(NOTIFICATION)) {
            let page = json!([{"url": format!("hub.html#/automation/{id}")}]);
            self.spawn(async move |shop| drop(shop.host.chrome("tabs.create", page).await));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn what_costs_more_may_run_less_often() {
        let actions = [
            Action::Script { id: String::new(), input: None },
            Action::Steps(Vec::new()),
            Action::Task(Default::default()),
        ];
        let refused = |runs, minutes: f64| {
            actions.each_ref().map(|action| over_the_limit(action, &vec![0.0; runs], minutes * 60_000.0).is_some())
        };
        assert_eq!([refused(29, 0.0), refused(30, 0.9), refused(30, 60.0)], [[false; 3], [true; 3], [false; 3]]);
        assert_eq!([refused(30, 1.0), refused(30, 10.0)], [[false, true, true], [false, false, true]]);
    }
}
