//! A run that is under way, and how it ends.

use crate::{Hub, threads::Journal};
use futures::{
    FutureExt,
    channel::oneshot,
    future::{Either, Shared, select},
};
use std::{
    cell::{Cell, RefCell},
    pin::pin,
    rc::Rc,
};
use tabwire_agent::Turn;
use tabwire_engine::{Context, Engine};
use tabwire_models::Provider;
use tabwire_protocol::{
    ErrorCode, ToolError,
    hub::{HubAgent, Thread, ThreadId, ThreadState, Trigger, caller_name},
    log,
    usage::{Spender, Totals, Usage},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Ending {
    pub state: ThreadState,
    /// The answer, or why there is none.
    pub text: String,
}

impl Ending {
    pub(super) fn stopped(why: impl Into<String>) -> Self {
        Self { state: ThreadState::Stopped, text: why.into() }
    }

    pub(super) fn failed(why: impl Into<String>) -> Self {
        Self { state: ThreadState::Failed, text: why.into() }
    }
}

/// A run that somebody waits for. Dropping it stops the run.
pub struct Started {
    pub thread: ThreadId,
    live: Option<Rc<Live>>,
    ended: Shared<oneshot::Receiver<Ending>>,
}

impl Started {
    pub(super) fn new(live: Rc<Live>) -> Self {
        Self { thread: live.journal.id, ended: live.ended.clone(), live: Some(live) }
    }

    pub async fn ended(&self) -> Ending {
        self.ended.clone().await.unwrap_or_else(|_| Ending::failed("The run was lost."))
    }

    /// The run goes on with nobody waiting.
    pub fn detach(mut self) {
        self.live = None;
    }

    pub(crate) fn standing(&self) -> Option<Thread> {
        self.live.as_ref().map(|live| live.journal.head().thread)
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.live.iter().for_each(|live| live.stop("Whatever began this run was stopped, or left."));
    }
}

pub struct Live {
    pub journal: Rc<Journal>,
    pub agent: HubAgent,
    pub(super) engine: Rc<Engine>,
    pub(super) provider: Provider,
    /// The run that delegated to this one, and is waiting for it.
    pub(super) parent: Option<Rc<Live>>,
    /// What the user has written since the model was last asked.
    pub(super) nudges: RefCell<Vec<Turn>>,
    /// The card of the tool that is running.
    pub(super) card: Cell<Option<u32>>,
    /// The open questions that this thread shows, each with its entry.
    pub(super) questions: RefCell<Vec<(u64, u32)>>,
    /// A question expired, so nobody is there to answer the next.
    pub(super) is_unanswered: Cell<bool>,
    /// The model has been asked, and that call is not in the ledger yet.
    pub(super) is_asking_model: Cell<bool>,
    caller: Rc<str>,
    /// Takes the reason. It is gone once the run is ending.
    stop: RefCell<Option<oneshot::Sender<String>>>,
    ended: Shared<oneshot::Receiver<Ending>>,
}

pub(super) fn context(engine: &Rc<Engine>, agent: &HubAgent, thread: ThreadId) -> Context {
    Context::inside(engine, &caller_name(&agent.id, thread))
}

fn spender(journal: &Journal, run: &str) -> Spender {
    Spender { run: run.into(), thread: journal.id.to_string(), agent: journal.head().thread.agent }
}

/// Puts a call in the ledger under `run`. Gives that call's share, which is also added to the thread's run.
pub(super) async fn record(
    engine: &Rc<Engine>,
    journal: &Journal,
    run: &str,
    provider: &Provider,
    usage: Usage,
) -> Totals {
    let by = spender(journal, run);
    let call = Totals::of(usage, tabwire_providers::record(engine, by, provider, usage).await);
    journal.change(|head| head.thread.run.usage.add(call));
    call
}

impl Live {
    pub(super) fn launch(
        hub: &Rc<Hub>,
        journal: Rc<Journal>,
        agent: HubAgent,
        provider: Provider,
        parent: Option<Rc<Live>>,
    ) -> Rc<Live> {
        let ((stop, stopped), (end, ended)) = (oneshot::channel(), oneshot::channel());
        journal.change(|head| {
            (head.thread.run.model, head.thread.run.is_demo) = (provider.model.clone(), provider.is_demo())
        });
        let context = context(&hub.engine, &agent, journal.id);
        let live = Rc::new(Live {
            journal,
            agent,
            engine: hub.engine.clone(),
            provider,
            parent,
            nudges: RefCell::default(),
            card: Cell::default(),
            questions: RefCell::default(),
            is_unanswered: Cell::default(),
            is_asking_model: Cell::default(),
            caller: context.agent.clone(),
            stop: RefCell::new(Some(stop)),
            ended: ended.shared(),
        });
        hub.live.borrow_mut().insert(live.journal.id, live.clone());
        let (hub, running) = (hub.clone(), live.clone());
        live.engine.spawn(async move |_| {
            let ending = match select(stopped, pin!(context.stoppable("a hub task", running.work()))).await {
                Either::Left((why, _)) => Ending::stopped(why.unwrap_or_default()),
                Either::Right((Ok(ending), _)) => ending,
                Either::Right((Err(error), _)) if error.code == ErrorCode::Cancelled => Ending::stopped(error.message),
                Either::Right((Err(error), _)) => Ending::failed(error.message),
            };
            let ending = running.end(&context, ending).await;
            hub.live.borrow_mut().remove(&running.journal.id);
            let _ = end.send(ending);
        });
        live
    }

    async fn end(&self, context: &Context, ending: Ending) -> Ending {
        self.stop.take();
        context.stop_asking();
        self.lapse_questions();
        self.settle_model_call(Usage::default()).await;
        let Thread { trigger, run, .. } = self.journal.head().thread;
        // Nobody is likely to follow up a run in the background, and a frequent one would pile up tabs.
        if matches!(trigger, Trigger::Schedule(_) | Trigger::Hook(_)) {
            context.leave();
        }
        log!(Info, "a run ended", is_done = ending.state == ThreadState::Done, steps = run.steps);
        match self.journal.close(&ending).await {
            Err(error) if error.message != ending.text => {
                Ending::failed(format!("{error} The run ended with: {}", ending.text))
            }
            _ => ending,
        }
    }

    /// One spending limit covers a run and all that it delegates.
    pub(super) fn ledger_run(&self) -> String {
        self.parent.as_ref().map_or_else(|| self.journal.head().thread.run.id, |parent| parent.ledger_run())
    }

    pub(crate) fn spender(&self) -> Spender {
        spender(&self.journal, &self.ledger_run())
    }

    /// Records the call of the model that was under way, if one was. Gives its cost.
    pub(super) async fn settle_model_call(&self, usage: Usage) -> Option<f64> {
        self.is_asking_model.take().then_some(())?;
        let call = record(&self.engine, &self.journal, &self.ledger_run(), &self.provider, usage).await;
        self.parent.iter().for_each(|parent| parent.journal.change(|head| head.thread.run.usage.add(call)));
        (call.unpriced == 0).then_some(call.dollars)
    }

    pub fn is_caller(&self, context: &Context) -> bool {
        self.caller == context.agent
    }

    pub(super) fn nudge(&self, turn: Turn) {
        self.nudges.borrow_mut().push(turn);
    }

    pub fn stop(&self, why: &str) {
        let _ = self.stop.take().map(|stop| stop.send(why.into()));
    }

    pub(super) fn is_ending(&self) -> bool {
        self.stop.borrow().is_none()
    }

    pub(super) async fn ended(&self) {
        let _ = self.ended.clone().await;
    }

    /// Whoever is told that their message failed will send it again, so the run must not act on it.
    pub(super) async fn save_or_stop(&self) -> Result<(), ToolError> {
        self.journal.save().await.inspect_err(|error| self.stop(&error.message))
    }

    /// Stores what has changed, without waiting. A failure shows at the run's next step.
    pub(super) fn save_soon(&self) {
        let journal = self.journal.clone();
        self.engine.spawn(async move |_| drop(journal.save().await));
    }
}
