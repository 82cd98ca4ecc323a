//! Finds the next step among the sources that cost nothing: the flow, the data and the rules.

use crate::consequence::consequences;
use crate::ending::{Ending, Reason};
use crate::page::{Control, Page};
use crate::run::Run;
use crate::step::{Action, Source, Step};
use crate::{rules, vet};
use tabwire_matching::fold;

/// What the sources that cost nothing have to say.
pub enum Plan {
    /// With the flow's next index, if the step is the flow's.
    Take(Box<Step>, Option<usize>),
    /// No step, and perhaps the reason why the obvious one may not be taken.
    Stuck(Option<Ending>),
}

impl Run<'_> {
    pub fn plan(&self, page: &Page) -> Result<Plan, Ending> {
        let (job, trail) = (&self.job, &self.trail);
        let pending = job.values.pending();
        let offer = self.replay.as_ref().and_then(|replay| Some((replay, replay.offer(job, page, trail)?)));
        let strays =
            offer.as_ref().map_or_else(|| pending.clone(), |(replay, offer)| replay.strays(offer.then, &job.values));
        let open_choice = self.replay.as_ref().and_then(|replay| replay.open_choice(job, page, trail));
        let mut objection = open_choice.map(|field| vet::no_value(&[field]));

        let setting = || rules::setting_of_unsent_form(job, page, trail);
        let named = || match rules::named(job, page, trail)[..] {
            // With a form half filled, only a control that opens another form is worth leaving it for.
            [only] if trail.unsent.is_empty() || !pending.is_empty() => Some(Action::Click(only.clone())),
            _ => None,
        };
        let flow = || offer.as_ref().map(|(_, offer)| offer.action.clone());
        let flow_presses =
            offer.as_ref().is_some_and(|(_, it)| !matches!(it.action, Action::Fill { .. }) && !trail.unsent.is_empty());
        let sources: [(Source, &dyn Fn() -> Option<Action>); 13] = [
            // Before a flow sends a form, the form gets what is new in today's data and goal.
            (Source::Data, &|| rules::data(job, page, trail, &strays).filter(|_| flow_presses)),
            (Source::Rule, &|| flow_presses.then(setting).flatten()),
            (Source::Flow, &flow),
            (Source::Rule, &|| rules::opener(job, page, trail)),
            (Source::Rule, &|| rules::suggestion(job, page, trail)),
            (Source::Data, &|| rules::data(job, page, trail, &pending)),
            (Source::Rule, &setting),
            (Source::Rule, &|| rules::search(job, page)),
            (Source::Rule, &|| rules::submit(job, page, trail).filter(|_| open_choice.is_none())),
            (Source::Rule, &|| rules::confirm(job, page, trail)),
            (Source::Rule, &named),
            (Source::Rule, &|| rules::value_named(job, page, trail)),
            (Source::Rule, &|| rules::advance(job, page, trail)),
        ];
        for (source, propose) in sources {
            let Some(action) = propose() else { continue };
            let step = Step { source, action };
            let then = offer.as_ref().map(|(_, offer)| offer.then).filter(|_| source == Source::Flow);
            match vet::vet(&step, job, page, trail, if then.is_some() { &strays } else { &pending }) {
                Ok(()) => return Ok(Plan::Take(Box::new(step), then)),
                Err(ending) if matches!(ending.reason(), Some(Reason::NoValue(_) | Reason::UnusedData(_))) => {
                    objection.get_or_insert(ending);
                }
                Err(ending) if self.was_told_to_stop(&ending) => return Err(Ending::Unchecked),
                Err(ending) => return Err(ending),
            }
        }
        Ok(Plan::Stuck(objection))
    }

    /// "Delete Carol" must not press the one "Delete" of a page that is about Bob.
    pub async fn check_subject(&mut self, step: &Step, page: &Page) -> Result<(), Ending> {
        let Action::Click(control) = &step.action else { return Ok(()) };
        let is_first =
            self.trail.unsent.is_empty() && self.trail.pressed.iter().all(|it| it.sent.is_none() && !it.consequential);
        if !is_first || consequences(&control.name).is_empty() {
            return Ok(());
        }
        let quotes = self.job.values.0.iter().filter(|given| given.quoted).map(|given| given.text());
        let subjects: Vec<_> = quotes.chain(self.job.intent.spelled_names.clone()).collect();
        let in_sight = fold(&format!("{} {}", page.0.title, control.describe()));
        for subject in &subjects {
            if in_sight.contains(&fold(subject)) || self.holds(format!("text:{subject}"), 0).await? {
                return Ok(());
            }
        }
        if subjects.is_empty() {
            Ok(())
        } else {
            Err(Reason::OtherSubject(step.action.describe(&self.job)).among([control]))
        }
    }

    /// "Fill in the form but do not submit it" is over when the form is filled.
    fn was_told_to_stop(&self, ending: &Ending) -> bool {
        let is_forbidden = matches!(ending.reason(), Some(Reason::Consequential { verb, .. }) if self.job.intent.forbidden.contains(verb));
        is_forbidden
            && self.job.until.is_empty()
            && !self.trail.unsent.is_empty()
            && self.job.values.pending().is_empty()
    }
}
