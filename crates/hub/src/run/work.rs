//! Serving a run's Worker: its limits are checked and its steps stored here, before anything is done.

use super::{Ending, Live};
use crate::{errors::Result, prompts, threads::Sent};
use std::rc::Rc;
use tabwire_agent::{Brief, Order, PULSE_MS, Report};
use tabwire_engine::platform::Job;
use tabwire_models::chat::{Said, Stop};
use tabwire_protocol::{
    ErrorCode, ToolError,
    hub::{Body, ThreadState},
    log,
    usage::Usage,
};

/// Calls of the model in one run.
const MAX_STEPS: u32 = 60;
/// A Worker is stuck after this many pulses are missed. They are counted, since a sleeping computer stops both sides.
const MISSED_PULSES: u32 = 12;

fn send(job: &dyn Job, message: &impl serde::Serialize) {
    job.send(&serde_json::to_string(message).unwrap_or_default());
}

impl Live {
    pub(super) async fn work(self: &Rc<Self>) -> Result<Ending> {
        let job = self.engine.platform.jobs.start("runner").await?;
        self.read_site_tools().await?;
        if let Some(ending) = self.unanswered() {
            return Ok(ending);
        }
        let (provider, system, fence) = (self.provider.clone(), self.system_prompt().await?, self.journal.head().fence);
        // The history holds those so far.
        self.nudges.take();
        let turns = self.journal.history(self.journal.len()).await?;
        send(&*job, &Brief { provider, system, fence, turns });
        let mut reply = None;
        loop {
            let report = self.next_report(&*job).await?;
            if let Some(ending) = self.serve(&*job, report, &mut reply).await? {
                return Ok(ending);
            }
        }
    }

    async fn system_prompt(&self) -> Result<String> {
        let prompt = prompts::for_run(&*self.engine, &self.agent, &self.journal.head().skills).await?;
        self.journal.change(|head| head.thread.run.prompt_sha256.clone_from(&prompt.sha256));
        Ok(prompt.text())
    }

    async fn next_report(&self, job: &dyn Job) -> Result<Report> {
        let broken = |why: &str| {
            log!(Error, "a run's Worker failed");
            ToolError::new(ErrorCode::Internal, format!("The agent's Worker {why}. Continue to start a new one."))
        };
        for _ in 0..MISSED_PULSES {
            if let Some(next) = self.engine.platform.runtime.within(PULSE_MS.into(), job.next()).await {
                let text = next.map_err(|thrown| broken(&format!("failed with: {thrown}")))?;
                return serde_json::from_str(&text).map_err(|_| broken("sent what could not be read"));
            }
        }
        Err(broken("stopped answering, and was ended"))
    }

    /// `reply` is the entry that the model is writing.
    async fn serve(self: &Rc<Self>, job: &dyn Job, report: Report, reply: &mut Option<u32>) -> Result<Option<Ending>> {
        let journal = &self.journal;
        match report {
            Report::Alive => {}
            Report::Ready | Report::ReadyToSummarise => {
                if let Some(ending) = self.limit_reached().await {
                    return Ok(Some(ending));
                }
                journal.touch(|head| head.thread.run.steps += 1);
                let order =
                    if matches!(report, Report::Ready) { self.next_step(reply).await? } else { Order::Summarise };
                journal.save().await?;
                self.is_asking_model.set(true);
                send(job, &order);
            }
            Report::Text(text) => reply.iter().for_each(|seq| journal.stream(*seq, Some(text.clone()))),
            Report::Retrying { why, billed } => {
                reply.iter().for_each(|seq| journal.stream(*seq, None));
                if billed {
                    self.settle_model_call(Usage::default()).await;
                    self.is_asking_model.set(true);
                }
                log!(Warn, "a model is asked again", billed = billed);
                journal.notice(format!("The model was asked again: {why}."), None);
            }
            Report::TooLong => {
                self.is_asking_model.set(false);
                *reply = None;
                journal.mend().await?;
            }
            Report::Summarised { summary, usage } => {
                self.settle_model_call(usage).await;
                journal.notice(
                    "The earlier part of this thread was summarised, to fit the model.",
                    Some(Sent::Summary(summary)),
                );
            }
            Report::Said { said, stop, usage } => return self.heard(reply.take(), said, stop, usage).await,
            Report::Call(call) => {
                let result = self.call(call).await?;
                if let Some(ending) = self.unanswered() {
                    return Ok(Some(ending));
                }
                send(job, &Order::Result(result));
            }
            Report::Failed { why, billed } => {
                self.is_asking_model.update(|is| is && billed);
                return Ok(Some(Ending::failed(format!("The model failed: {}.", why.trim_end_matches('.')))));
            }
        }
        Ok(None)
    }

    async fn limit_reached(&self) -> Option<Ending> {
        if self.journal.head().thread.run.steps >= MAX_STEPS {
            return Some(Ending::stopped(format!(
                "The run has asked the model {MAX_STEPS} times. Continue it, or say more."
            )));
        }
        let admitted = tabwire_providers::admit(&self.engine, &self.ledger_run(), &self.provider).await;
        admitted.err().map(|error| Ending::stopped(error.message))
    }

    fn unanswered(&self) -> Option<Ending> {
        self.is_unanswered
            .get()
            .then(|| Ending::stopped("An approval was not answered in time. Continue, to be asked again."))
    }

    /// The reply takes its place as the nudges are taken, so that a thread's order is the one that the model saw.
    async fn next_step(&self, reply: &mut Option<u32>) -> Result<Order> {
        let nudges = self.nudges.take();
        let body = Body::Assistant { text: String::new(), is_streaming: true, usage: Usage::default(), dollars: None };
        let seq = *reply.insert(self.journal.push(body, None, None).entry.seq);
        // A nudge may have named a skill.
        let system = if nudges.is_empty() { None } else { Some(self.system_prompt().await?) };
        Ok(Order::Go { seq, nudges, system })
    }

    async fn heard(&self, reply: Option<u32>, said: Said, stop: Stop, usage: Usage) -> Result<Option<Ending>> {
        let dollars = self.settle_model_call(usage).await;
        let (text, has_calls) = (said.text.clone(), !said.calls.is_empty());
        let is_empty = text.trim().is_empty() && !has_calls;
        self.journal.update(reply.unwrap_or(u32::MAX), |stored| {
            stored.entry.body = Body::Assistant { text: text.clone(), is_streaming: false, usage, dollars };
            stored.sent = (!is_empty).then_some(Sent::Said(said));
        });
        Ok(match stop {
            Stop::Length => Some(Ending::stopped("The model reached its limit of output. Continue for the rest.")),
            Stop::Refused => {
                Some(Ending::failed("The model, or its provider's filter, declined. Put the task another way."))
            }
            _ if is_empty => Some(Ending::failed("The model gave an empty answer. Continue to ask it again.")),
            _ if has_calls || !self.nudges.borrow().is_empty() => None,
            _ => Some(Ending { state: ThreadState::Done, text }),
        })
    }
}
