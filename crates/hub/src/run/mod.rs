//! Beginning, nudging, continuing and resuming runs.

mod attachments;
mod calls;
mod live;
mod work;

pub use live::{Ending, Live, Started};

use crate::{
    Hub, agents,
    errors::{Refusal, Result, short_line, within_bytes},
    skills,
    threads::{Head, Journal, Sent, user_turn},
    words,
};
use std::rc::Rc;
use tabwire_agent::Fence;
use tabwire_engine::Engine;
use tabwire_models::Provider;
use tabwire_protocol::{
    hub::{Attachment, Body, HUB_AGENT, HubAgent, MAX_TASK_BYTES, Run, Thread, ThreadId, ThreadState, Trigger},
    log,
    usage::Usage,
};

const MAX_RUNS: usize = 8;
/// A run that takes the service worker down with it must not do so for ever.
const MAX_RESUMES: u32 = 3;
/// After a longer break the user no longer expects a run to act.
const RESUME_WITHIN_MS: u64 = 3_600_000;
pub const TITLE_CHARS: usize = 120;

#[derive(Debug, Clone, Default)]
pub struct Task {
    /// The user's own words, which may name skills. Whatever comes from a page or an event goes in `attachments`.
    pub text: String,
    /// An id or a name. Default: the hub agent.
    pub agent: Option<String>,
    pub trigger: Trigger,
    /// Default: the start of the text.
    pub title: Option<String>,
    pub attachments: Vec<Attachment>,
}

/// Gives the task's agent.
pub async fn checked(engine: &Engine, task: &Task) -> Result<HubAgent> {
    if task.text.trim().is_empty() {
        return Err(Refusal::Empty("task").into());
    }
    within_bytes("task", task.text.len(), MAX_TASK_BYTES)?;
    attachments::check(&task.attachments)?;
    for id in skills::named_in(&task.text) {
        skills::get(engine, &id).await?;
    }
    agents::find(engine, task.agent.as_deref().unwrap_or(HUB_AGENT)).await
}

impl Hub {
    pub async fn start(self: &Rc<Self>, task: Task) -> Result<Started> {
        Ok(Started::new(self.send(None, task).await?))
    }

    /// What any run needs before something is stored for it.
    async fn provider_for(&self, agent: &HubAgent, thread: Option<ThreadId>) -> Result<Provider> {
        self.engine.admit_call()?;
        if self.live.borrow().len() >= MAX_RUNS && thread.and_then(|id| self.live(id)).is_none() {
            return Err(Refusal::Busy(MAX_RUNS).into());
        }
        tabwire_providers::resolve(&self.engine, agent.model.as_ref()).await
    }

    /// Gives the run that will read the message.
    pub async fn send(self: &Rc<Self>, thread: Option<ThreadId>, mut task: Task) -> Result<Rc<Live>> {
        let _one_at_a_time = self.starting.lock().await;
        self.threads.save_owed().await;
        if let Some(id) = thread {
            task.agent = Some(agents::get(&*self.engine, &self.threads.get(id)?.agent).await?.id);
        }
        let agent = checked(&self.engine, &task).await?;
        let provider = self.provider_for(&agent, thread).await?;
        let parent = if let Trigger::Delegated(id) = task.trigger { self.live(id) } else { None };
        let journal = match thread {
            Some(id) => self.threads.open(id).await?,
            None => self.threads.create(self.new_head(&task, &agent, parent.as_deref())),
        };
        let context = live::context(&self.engine, &agent, journal.id);
        let (attached, extra) = attachments::unpack(&context, &self.fence_of(&journal), task.attachments).await?;
        let number = if attached.is_empty() { None } else { Some(journal.save_extra(&extra).await?) };

        let running = self.running(journal.id).await;
        let (text, skills) = (task.text.trim(), skills::named_in(&task.text));
        let body = Body::User { text: text.into(), attached, skills: skills.clone(), is_nudge: running.is_some() };
        let stored = journal.push(body, None, number);
        let add_skills = |head: &mut Head| {
            head.skills.retain(|id| !skills.contains(id));
            head.skills.extend(skills.iter().cloned());
        };
        let live = match running {
            Some(live) => {
                journal.touch(add_skills);
                live.nudge(user_turn(text, &stored, extra));
                live
            }
            None => self.begin(journal.clone(), agent, provider, parent, add_skills),
        };
        live.save_or_stop().await?;
        Ok(live)
    }

    /// The thread's run if it will still read a message. One that is ending is waited for.
    async fn running(&self, thread: ThreadId) -> Option<Rc<Live>> {
        let live = self.live(thread)?;
        if live.is_ending() {
            live.ended().await;
            return None;
        }
        Some(live)
    }

    fn new_head(&self, task: &Task, agent: &HubAgent, parent: Option<&Live>) -> Head {
        let title = task.title.as_deref().and_then(|title| short_line("title", title, TITLE_CHARS).ok());
        let title = title.unwrap_or_else(|| words::title(&task.text));
        Head {
            thread: Thread { title, agent: agent.id.clone(), trigger: task.trigger.clone(), ..Thread::default() },
            fence: Fence::new(&self.engine.platform.runtime.random_id()),
            is_hooked: matches!(task.trigger, Trigger::Hook(_)) || parent.is_some_and(|it| it.journal.head().is_hooked),
            ..Head::default()
        }
    }

    /// A thread whose head was lost gets a new one.
    fn fence_of(&self, journal: &Journal) -> Fence {
        if journal.head().fence == Fence::default() {
            journal.change(|head| head.fence = Fence::new(&self.engine.platform.runtime.random_id()));
        }
        journal.head().fence
    }

    fn begin(
        self: &Rc<Self>,
        journal: Rc<Journal>,
        agent: HubAgent,
        provider: Provider,
        parent: Option<Rc<Live>>,
        change: impl FnOnce(&mut Head),
    ) -> Rc<Live> {
        let id = self.engine.platform.runtime.random_id();
        journal.touch(|head| {
            change(head);
            head.resumes = 0;
            (head.thread.state, head.thread.preview) = (ThreadState::Running, String::new());
            head.thread.run = Run { id, started_ms: head.thread.updated_ms, ..Run::default() };
        });
        Live::launch(self, journal, agent, provider, parent)
    }

    pub async fn go_on(self: &Rc<Self>, thread: ThreadId) -> Result<()> {
        let _one_at_a_time = self.starting.lock().await;
        if self.running(thread).await.is_some() {
            return Ok(());
        }
        let journal = self.threads.open(thread).await?;
        if !journal.head().thread.state.can_continue() {
            return Err(Refusal::NothingToContinue.into());
        }
        let agent = agents::get(&*self.engine, &journal.head().thread.agent).await?;
        let provider = self.provider_for(&agent, Some(thread)).await?;
        self.fence_of(&journal);
        journal.notice("Continued.", Some(Sent::Told("The user asks you to go on from where you stopped.".into())));
        self.begin(journal, agent, provider, None, |_| {}).save_or_stop().await
    }

    /// Returns once its run, if it has one, has ended.
    pub async fn stop(&self, thread: ThreadId, why: &str) {
        if let Some(live) = self.live(thread) {
            live.stop(why);
            live.ended().await;
        }
    }

    pub async fn delete(&self, thread: ThreadId) -> Result<()> {
        let _one_at_a_time = self.starting.lock().await;
        self.stop(thread, "Its thread was deleted.").await;
        let agent = HubAgent { id: self.threads.get(thread)?.agent, ..HubAgent::default() };
        live::context(&self.engine, &agent, thread).leave();
        self.threads.delete(thread).await
    }

    pub async fn take_up_runs(self: &Rc<Self>) {
        for thread in self.threads.latest(|thread| thread.state.is_live()) {
            if let Err(error) = self.take_up(thread).await {
                log!(Warn, "a run could not be resumed", code = error.code);
            }
        }
    }

    async fn take_up(self: &Rc<Self>, thread: ThreadId) -> Result<()> {
        let journal = self.threads.open(thread).await?;
        let Head { thread, resumes, .. } = journal.head();
        let ready = async {
            let agent = agents::get(&*self.engine, &thread.agent).await?;
            Result::Ok((self.provider_for(&agent, None).await?, agent))
        };
        let ready = ready.await;
        if let (true, Ok((provider, _))) = (journal.mend().await?, &ready) {
            live::record(&self.engine, &journal, &thread.run.id, provider, Usage::default()).await;
        }
        let stopped = |why: &str| Ending { state: ThreadState::Stopped, text: format!("The browser restarted. {why}") };
        let ending = match (journal.settled_end().await?, ready) {
            (Some(ending), _) => ending,
            _ if matches!(thread.trigger, Trigger::Delegated(_)) => stopped("The agent that delegated this was told."),
            _ if resumes >= MAX_RESUMES => {
                stopped("That has happened at this step several times, so the run was not resumed.")
            }
            _ if (self.engine.now() as u64).saturating_sub(thread.updated_ms) > RESUME_WITHIN_MS => {
                stopped("The run was cut off over an hour ago, so it waits for you to continue it.")
            }
            (None, Err(error)) => stopped(&error.message),
            (None, Ok((provider, agent))) => {
                let told = "The browser restarted, and your run was resumed. Your refs may have ended. A call whose \
                    outcome is unknown may have taken effect: look before you repeat it.";
                journal.notice("Resumed after a restart.", Some(Sent::Told(told.into())));
                journal.touch(|head| (head.resumes, head.thread.state) = (resumes + 1, ThreadState::Running));
                journal.save().await?;
                Live::launch(self, journal, agent, provider, None);
                return Ok(());
            }
        };
        journal.close(&ending).await
    }

    /// An imported thread never runs by itself.
    pub async fn adopt_strays(&self) -> Result<()> {
        for thread in self.threads.adopt_strays().await?.iter().filter(|thread| thread.state.is_live()) {
            let _one_at_a_time = self.starting.lock().await;
            if self.live(thread.id).is_none() {
                let ending = Ending { state: ThreadState::Stopped, text: "The run was cut off.".into() };
                self.threads.open(thread.id).await?.close(&ending).await?;
            }
        }
        Ok(())
    }
}
