//! The loop of a run: look, find the cheapest step, take it, test `until`.

use crate::act::Acted;
use crate::ending::{Ending, Reason};
use crate::flow::Flow;
use crate::job::Job;
use crate::library::{Library, count};
use crate::page::Page;
use crate::plan::Plan;
use crate::replay::Replay;
use crate::step::{Action, Source, Step, Trail};
use crate::{Surroundings, site};
use futures::future::{Either, select};
use std::pin::pin;
use tabwire_protocol::results::{Effects, SnapshotResult};
use tabwire_protocol::tools::Navigate;
use tabwire_protocol::{Caller, Outcome, ToolError};

/// The share of the time limit that is kept for describing the page, and its cap.
const REPORT_SHARE: u32 = 10;
const REPORT_MS: u32 = 2000;
/// How many times in a row a target may go stale before the job is handed back.
const MAX_MISSES: u32 = 3;

pub struct Run<'a> {
    pub job: Job,
    pub caller: &'a dyn Caller,
    pub surroundings: &'a dyn Surroundings,
    pub trail: Trail,
    pub replay: Option<Replay>,
    /// The host that the run started on.
    pub host: String,
    pub url: String,
    /// Of the latest action.
    pub effects: Effects,
    /// The page that the latest action brought with it, which saves a look.
    pub arrived: Option<SnapshotResult>,
    pub last_fill_layout: Option<u64>,
    /// The action that has been sent and not yet answered.
    pub under_way: Option<String>,
    /// The first check that did not hold at the latest test.
    pub failing_check: Option<String>,
}

impl<'a> Run<'a> {
    pub fn new(job: Job, caller: &'a dyn Caller, surroundings: &'a dyn Surroundings) -> Self {
        Self {
            job,
            caller,
            surroundings,
            trail: Trail::default(),
            replay: None,
            host: String::new(),
            url: String::new(),
            effects: Effects::default(),
            arrived: None,
            last_fill_layout: None,
            under_way: None,
            failing_check: None,
        }
    }

    pub async fn finish(mut self) -> Outcome {
        let (started, limit) = (self.caller.now_ms(), self.job.timeout_ms);
        let report_ms = (limit / REPORT_SHARE).min(REPORT_MS);
        let ending = match within(self.surroundings, limit - report_ms, self.start_and_drive()).await {
            Some(ending) => ending?,
            None => Reason::TimeLimit { ms: limit, during: self.under_way.take() }.into(),
        };
        let saved = if matches!(ending, Ending::Done) { Some(self.save().await) } else { None };
        let left =
            (f64::from(limit) - (self.caller.now_ms() - started)).clamp(f64::from(report_ms), f64::from(2 * REPORT_MS));
        Ok(self.report(ending, saved, started, left as u32).await)
    }

    /// Until the first step, a failure is an error: there is nothing to hand back.
    async fn start_and_drive(&mut self) -> Result<Ending, ToolError> {
        let page = match self.job.url.clone() {
            Some(url) => self.read(Navigate { url, snapshot: None, tab_id: self.job.tab_id }).await?,
            None => self.look().await?,
        };
        let asked_host = self.job.url.as_deref().and_then(site::typed_host);
        self.host = site::host(&page.0.url)
            .ok_or_else(|| ToolError::bad_arguments("The tab shows no web page. Give `url`."))?;
        if let Some(asked) = asked_host.filter(|asked| site::site(asked) != site::site(&self.host)) {
            return Ok(Reason::LeftSite { from: asked, to: self.host.clone() }.into());
        }
        let library = Library(self.surroundings.store());
        let host = self.host.clone();
        let (holds, flows) = futures::join!(self.until_holds(), library.of_site(&host));
        if holds? {
            return Ok(Ending::HeldAlready);
        }
        // Flows that cannot be read are not needed to do the job. Saving will say what is wrong with them.
        self.replay = Replay::choose(flows.unwrap_or_default(), &self.job, &page);
        let (Ok(ending) | Err(ending)) = self.drive(page).await;
        Ok(ending)
    }

    async fn drive(&mut self, mut page: Page) -> Result<Ending, Ending> {
        let mut misses = 0;
        loop {
            self.stay_on_site(&page)?;
            let mut plan = self.plan(&page);
            // Only a flow knows which control it wants. Any other source must see them all.
            if page.0.truncated && !matches!(plan, Ok(Plan::Take(_, Some(_)))) {
                page = self.look_at_all(page).await?;
                plan = self.plan(&page);
            }
            // Some forms send themselves as soon as a field is set.
            if !page.0.truncated
                && !self.trail.unsent.is_empty()
                && self.trail.unsent_field(&page).is_none()
                && self.effects.navigated
            {
                self.trail.unsent.clear();
                continue;
            }
            let (step, then) = match plan? {
                Plan::Take(step, then) => (*step, then),
                Plan::Stuck(objection) => match self.when_stuck(&mut page, objection).await? {
                    Some(action) => (Step { source: Source::Model, action }, None),
                    None => continue,
                },
            };
            if self.trail.taken.len() >= self.job.max_steps {
                return Err(Reason::StepLimit(count(self.job.max_steps, "step")).into());
            }
            self.check_subject(&step, &page).await?;
            let was_fill = matches!(step.action, Action::Fill { .. });
            match self.act(step, &page).await? {
                Acted::Steps(0) if then.is_none() => continue,
                Acted::Steps(steps) => {
                    misses = 0;
                    let sent_too = usize::from(was_fill && self.trail.unsent.is_empty() && steps > 1);
                    self.replay.iter_mut().for_each(|replay| replay.took(then.map(|then| then + sent_too)));
                }
                Acted::Missed(error) if misses + 1 >= MAX_MISSES => return Err(error.into()),
                Acted::Missed(_) => misses += 1,
            }
            if self.has_begun() && self.until_holds().await? {
                return Ok(Ending::Done);
            }
            page = match self.arrived.take() {
                Some(arrived) => Page::new(arrived),
                None => self.look().await?,
            };
            self.url.clone_from(&page.0.url);
        }
    }

    /// "no-text:" holds on most pages, so a job with data is not over before any of it has been used.
    pub fn has_begun(&self) -> bool {
        let values = &self.job.values;
        !self.trail.taken.is_empty() && (values.pending().is_empty() || values.0.iter().any(|given| given.placed))
    }

    fn stay_on_site(&self, page: &Page) -> Result<(), Reason> {
        let host = site::host(&page.0.url).unwrap_or_else(|| "a page that is not on the web".into());
        let is_home = site::site(&host) == site::site(&self.host);
        if is_home { Ok(()) } else { Err(Reason::LeftSite { from: self.host.clone(), to: host }) }
    }

    /// Gives the word for what became of the flow.
    async fn save(&mut self) -> Result<&'static str, String> {
        let steps = std::mem::take(&mut self.trail.recorded);
        let from_flow = self.trail.taken.iter().filter(|step| step.source == Source::Flow).count();
        let mut followed = self.replay.as_ref().filter(|_| from_flow > 0);
        let is_new_way = self.trail.taken.iter().any(|step| step.source != Source::Flow)
            && followed.is_none_or(|it| it.flow.steps != steps);
        let new = Flow::new(&self.host, &self.job.intent, &self.job.values, steps);
        // Other data may need another way, which does not make the old one wrong.
        followed = followed.filter(|it| !is_new_way || it.flow.has_keys_of(&new));
        // A pure replay may have passed over steps that the next one needs, such as closing a banner.
        let flow = followed.filter(|_| !is_new_way).map_or(new, |replay| replay.flow.clone());
        let flow = Flow { runs: 1, used_ms: self.caller.now_ms() as u64, ..flow };
        Library(self.surroundings.store())
            .save(flow, followed.map(|it| it.flow.id))
            .await
            .map_err(|error| error.to_string())?;
        Ok(match followed {
            None => "saved",
            Some(_) if is_new_way => "mended",
            Some(_) => "replayed",
        })
    }
}

/// `None` if the time ran out first. The work is then dropped, which cancels any call that it had made.
pub async fn within<T>(clock: &dyn Surroundings, ms: u32, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), clock.sleep(ms)).await {
        Either::Left((result, _)) => Some(result),
        Either::Right(_) => None,
    }
}
