//! What a run does when it has no step: wait for a slow page, ask the decider, or end.

use crate::ending::{Ending, Reason};
use crate::library::count;
use crate::page::{Control, Page};
use crate::run::Run;
use crate::step::{Action, Source, Step};
use crate::vocabulary::Word;
use crate::{ask, rules, vet};
use tabwire_protocol::tools::Snapshot;

/// While it waits for a slow page, it looks this often.
const LOOK_EVERY_MS: u32 = 400;

impl Run<'_> {
    /// Waits for a slow page, then asks the decider. `None` means that the page has changed, and is worth a new plan.
    pub async fn when_stuck(&mut self, page: &mut Page, objection: Option<Ending>) -> Result<Option<Action>, Ending> {
        if let Some(captcha) = &page.0.captcha {
            return Err(Reason::Captcha(captcha.clone()).into());
        }
        let has_decider = self.surroundings.has_decider().await;
        let has_values = self.job.values.0.iter().any(|given| !given.placed);
        let is_choice_open =
            self.replay.as_ref().is_some_and(|it| it.open_choice(&self.job, page, &self.trail).is_some());
        let objection = match objection {
            Some(objection) if !(has_decider && (has_values || is_choice_open)) => return Err(objection),
            objection => objection,
        };
        let invalid: Vec<_> =
            page.fields().filter(|it| it.has("invalid") && self.trail.form_came_back(page)).cloned().collect();
        if objection.is_none()
            && self.wait_for_change(page, self.patience_ms(page, !invalid.is_empty(), has_decider)).await?
        {
            return Ok(None);
        }
        if !invalid.is_empty() {
            return Err(Reason::FormRefused.among(&invalid));
        }
        let is_complete = self.job.values.pending().is_empty() && !self.trail.taken.is_empty();
        let is_over = is_complete && self.trail.has_finished_form() && !self.job.intent.has_parts;
        if has_decider && !(is_over && (self.job.until.is_empty() || self.trail.form_came_back(page))) {
            if self.trail.taken.len() >= self.job.max_steps {
                return Err(Reason::StepLimit(count(self.job.max_steps, "step")).into());
            }
            self.caller.progress("asking the decider");
            let with_text = Snapshot { include_text: Some(true), tab_id: self.job.tab_id, ..Snapshot::default() };
            page.0.text_excerpt = self.read(with_text).await?.0.text_excerpt;
            let Some(action) = ask::ask(&self.job, page, &self.trail, self.surroundings).await? else {
                return Err(self.without_more_steps(page).await?);
            };
            let step = Step { source: Source::Model, action };
            vet::vet(&step, &self.job, page, &self.trail, &[])?;
            return Ok(Some(step.action));
        }
        let rivals = rules::named(&self.job, page, &self.trail);
        if is_complete
            && rivals.is_empty()
            && (is_over
                || self.job.until.is_empty() && self.has_used_goal(page)
                || self.trail.pressed.last().is_some_and(|it| it.consequential))
        {
            return Err(self.without_more_steps(page).await?);
        }
        Err(Reason::NoStep.among(if rivals.is_empty() { ask::shortlist(&self.job, page, &self.trail) } else { rivals }))
    }

    /// With no `until`, a run that only found its way to a page or an empty form has not done the job.
    fn has_used_goal(&self, page: &Page) -> bool {
        let intent = &self.job.intent;
        let is_used =
            |verb: &&Word| self.trail.spent.contains(&verb.term) || verb.is_any(&["open", "enable", "disable"]);
        let opened_form = page.fields().any(|it| self.trail.is_in_new_dialog(it) || it.has("required"))
            && !intent.verbs.contains("open")
            && !intent.verbs.is_empty();
        self.job.values.0.iter().any(|it| it.placed)
            || intent.words.iter().filter(|word| intent.asks_for(word)).all(|word| is_used(&word)) && !opened_form
    }

    async fn without_more_steps(&mut self, page: &Page) -> Result<Ending, Ending> {
        if self.job.until.is_empty() {
            let was_refused =
                self.trail.form_came_back(page) && self.effects.changes.iter().any(|line| line.contains(" failed: "));
            return Ok(if was_refused { Reason::FormRefused.into() } else { Ending::Unchecked });
        }
        Ok(match (self.until_holds().await?, self.trail.taken.is_empty()) {
            (true, false) => Ending::Done,
            (true, true) => Ending::HeldAlready,
            (false, _) => Reason::CheckFails(self.failing_check.clone().unwrap_or_default()).into(),
        })
    }

    /// How long the page may still need to show the result of the latest step.
    fn patience_ms(&self, page: &Page, shows_errors: bool, has_decider: bool) -> u32 {
        let last = self.trail.pressed.last().filter(|_| self.trail.unsent.is_empty());
        match last {
            _ if page.0.elements.is_empty() && self.trail.taken.is_empty() => 3000,
            None => 0,
            Some(_) if shows_errors => 0,
            Some(_) if self.job.until.is_empty() && self.job.values.pending().is_empty() => 0,
            Some(press) if press.sent.is_none() && !press.consequential => {
                if has_decider {
                    0
                } else {
                    1200
                }
            }
            Some(press)
                if press.navigated
                    || press.alarmed
                    || page.controls().any(|it| self.trail.is_in_new_dialog(it))
                        && !self.trail.form_came_back(page) =>
            {
                2000
            }
            Some(_) => 10_000,
        }
    }

    /// Whether the page's controls changed in time. If `until` comes to hold meanwhile, the run ends.
    async fn wait_for_change(&mut self, page: &mut Page, patience_ms: u32) -> Result<bool, Ending> {
        // The data may have been needless, but only a check for something that is there can show that.
        let seeks_something = self.job.until.iter().any(|check| !check.starts_with("no-text:"));
        let has_acted = self.has_begun() || seeks_something && !self.trail.taken.is_empty();
        while self.trail.waited_ms < patience_ms {
            self.trail.waited_ms += LOOK_EVERY_MS;
            match self.failing_check.clone() {
                Some(check)
                    if self.holds(check.clone(), LOOK_EVERY_MS).await? && has_acted && self.until_holds().await? =>
                {
                    return Err(Ending::Done);
                }
                Some(_) => {}
                None => self.surroundings.sleep(LOOK_EVERY_MS).await,
            }
            let now = self.look().await?;
            if now.state() != page.first_state() {
                *page = now;
                return Ok(true);
            }
        }
        if has_acted && self.until_holds().await? { Err(Ending::Done) } else { Ok(false) }
    }
}
