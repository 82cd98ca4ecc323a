//! The user's own agents. The service worker stores their threads, runs their tools and keeps their limits, while each
//! run's model is asked from a Worker of its own.

mod agents;
mod errors;
mod ground;
mod memory;
mod prompts;
mod requests;
mod run;
mod shelf;
mod skills;
mod threads;
mod tools;
mod words;

pub use run::{Ending, Started, Task};

use errors::Result;
use futures::lock::Mutex;
use run::Live;
use std::{cell::RefCell, collections::HashMap, rc::Rc};
use tabwire_engine::{Context, Engine, Tools};
use tabwire_protocol::{
    hub::{ThreadId, Trigger},
    log,
    usage::Spender,
};
use threads::Threads;

thread_local! {
    static HUB: RefCell<Option<Rc<Hub>>> = const { RefCell::new(None) };
    static OPENING: Rc<Mutex<()>> = Rc::default();
}

struct Hub {
    engine: Rc<Engine>,
    threads: Rc<Threads>,
    live: RefCell<HashMap<ThreadId, Rc<Live>>>,
    /// Held while a run is begun or a thread deleted, so that a thread never has two runs.
    starting: Mutex<()>,
    /// Held from reading an agent, note, skill or prompt until it is written back.
    editing: Mutex<()>,
}

impl Hub {
    /// The first call after a start of the service worker takes up the runs that were cut off.
    async fn of(engine: &Rc<Engine>) -> Result<Rc<Hub>> {
        let opening = OPENING.with(Rc::clone);
        let _once = opening.lock().await;
        if let Some(hub) = HUB.with_borrow(Clone::clone) {
            return Ok(hub);
        }
        let hub = Rc::new(Hub {
            engine: engine.clone(),
            threads: Threads::load(engine.clone()).await?,
            live: RefCell::default(),
            starting: Mutex::default(),
            editing: Mutex::default(),
        });
        HUB.set(Some(hub.clone()));
        hub.take_up_runs().await;
        Ok(hub)
    }

    fn live(&self, thread: ThreadId) -> Option<Rc<Live>> {
        self.live.borrow().get(&thread).cloned()
    }

    /// The run that a call is part of. No client can take a run's name.
    fn run_of(&self, context: &Context) -> Option<Rc<Live>> {
        self.live.borrow().values().find(|live| live.is_caller(context)).cloned()
    }
}

pub fn add_to(tools: &mut Tools) {
    tools::add_to(tools);
    requests::add_to(tools);
}

/// Call it when the service worker starts.
pub fn resume(engine: &Rc<Engine>) {
    engine.spawn(async |engine| {
        if let Err(error) = async { Hub::of(&engine).await?.adopt_strays().await }.await {
            log!(Warn, "the hub's threads could not be opened", code = error.code);
        }
    });
}

/// Begins a thread with no approval of its own: the caller answers for having the user's.
pub async fn start(engine: &Rc<Engine>, task: Task) -> Result<Started> {
    Hub::of(engine).await?.start(task).await
}

/// Whether the task's agent and skills exist, and it is within the limits.
pub async fn check(engine: &Rc<Engine>, task: &Task) -> Result<()> {
    run::checked(engine, task).await.map(drop)
}

fn run_of(context: &Context) -> Option<Rc<Live>> {
    HUB.with_borrow(|hub| hub.as_ref()?.run_of(context))
}

/// What began the thread whose run makes this call, if one does.
pub fn trigger_of(context: &Context) -> Option<Trigger> {
    Some(run_of(context)?.journal.head().thread.trigger)
}

/// Whom the run that makes this call is charged to, if one does.
pub fn spender_of(context: &Context) -> Option<Spender> {
    Some(run_of(context)?.spender())
}

#[cfg(test)]
mod tests;
