//! Starts the schedules that are due, and has Chrome wake the worker for the next.

use super::{Cause, Schedule, Trigger, When};
use crate::{
    Shop,
    time::{MINUTE, Zone},
    words::{bad, quoted},
};
use serde_json::json;
use tabwire_protocol::ToolError;

const ALARM: &str = "automation";

impl Schedule {
    fn next(&self, zone: Zone) -> Option<i64> {
        self.timing.next(self.settled_ms, zone)
    }

    /// When the run was due, if one is. However many more were missed, they are settled with it.
    fn take_due(&mut self, now: i64, zone: Zone) -> Option<i64> {
        let due = self.next(zone).filter(|due| *due <= now)?;
        self.settled_ms = now;
        Some(due)
    }
}

impl Shop {
    pub(crate) fn in_zone<T>(&self, name: Option<&str>, work: impl FnOnce(Zone) -> T) -> Result<T, ToolError> {
        let unknown = || {
            bad(format!(
                "The browser knows no time zone {}. Name one like Europe/Paris",
                quoted(name.unwrap_or_default())
            ))
        };
        Ok(work(Zone(&*self.host.zone(name).ok_or_else(unknown)?)))
    }

    pub(crate) fn next_run(&self, trigger: &Trigger) -> Option<i64> {
        match &trigger.when {
            When::Time(schedule) if !trigger.paused => {
                self.in_zone(schedule.zone.as_deref(), |zone| schedule.next(zone)).ok()?
            }
            _ => None,
        }
    }

    /// Any alarm will do, since the user's zone can change and Chrome does not say so.
    pub(crate) fn on_alarm(&self) {
        if self.work.has_schedules.get() != Some(false) {
            self.spawn(async |shop| shop.tick().await);
        }
    }

    pub(super) async fn tick(&self) {
        let Ok(mut shelf) = self.triggers.open(&self.engine).await else { return };
        let is_allowed = self.engine.admit_call().is_ok();
        let waiting: Vec<_> =
            shelf.iter().filter(|it| is_allowed && !it.paused && it.event().is_none()).cloned().collect();
        let (now, mut upcoming) = (self.engine.now() as i64, Vec::new());
        for mut trigger in waiting {
            let When::Time(schedule) = &mut trigger.when else { continue };
            let zone = schedule.zone.clone();
            if let Ok(Some(due)) = self.in_zone(zone.as_deref(), |zone| schedule.take_due(now, zone)) {
                // Unless that is on disk first, a crash could repeat the run.
                if let Err(error) = shelf.put(trigger.clone()).await {
                    return self.stall(&trigger, error).await;
                }
                self.work.is_stalled.set(false);
                let cause = if now - due > 2 * MINUTE { "making up for a missed time" } else { "on schedule" };
                self.set_off(&trigger, Cause::new(cause));
            }
            upcoming.extend(self.next_run(&trigger));
        }
        let next = upcoming.into_iter().min();
        let had_schedules = self.work.has_schedules.replace(Some(next.is_some()));
        let _ = match next {
            Some(at) => self.host.chrome("alarms.create", json!([ALARM, {"when": at}])).await,
            None if had_schedules == Some(true) => self.host.chrome("alarms.clear", json!([ALARM])).await,
            None => return,
        };
    }

    /// Tells the user once that a due run waits for room on the disk, and tries again in a minute.
    async fn stall(&self, trigger: &Trigger, error: ToolError) {
        self.work.has_schedules.set(Some(true));
        let _ = self.host.chrome("alarms.create", json!([ALARM, {"delayInMinutes": 1}])).await;
        if !self.work.is_stalled.replace(true) {
            self.notify(trigger, &error.into()).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Timing;
    use wasm_bindgen_test::wasm_bindgen_test;

    const UTC: Zone = Zone(&|_| 0);

    #[wasm_bindgen_test(unsupported = test)]
    fn a_long_sleep_is_made_up_for_once_and_a_clock_set_back_repeats_nothing() {
        let mut schedule = Schedule { timing: Timing::Cron("*/10 * * * *".into()), zone: None, settled_ms: 0 };
        let due = [9, 10, 10, 6005, 6006, 6000, 6010]
            .map(|minute| schedule.take_due(minute * MINUTE, UTC).map(|at| at / MINUTE));
        assert_eq!(due, [None, Some(10), None, Some(20), None, None, Some(6010)]);
    }
}
