//! Callers that live in the browser: hub agents, schedules, hooks and scripts.

use crate::{Context, Engine, Overseer, platform::TabId, relay::Running, signal::either};
use futures::channel::oneshot;
use std::rc::Rc;
use tabwire_page::text;
use tabwire_protocol::{ErrorCode, ToolError, audit::INSIDE, link::Agent};

const LONGEST_NAME: usize = 80;

/// A client's name as the engine knows it: never that of a caller in the browser.
pub(crate) fn outside_name(name: &str) -> String {
    let name = text::tidy(name);
    text::clip(&if name.starts_with(INSIDE) { format!("agent {name}") } else { name }, LONGEST_NAME)
}

impl Context {
    /// Its agent is `name` behind [`INSIDE`]. Make one for each call, as it holds that call's notes.
    pub fn inside(engine: &Rc<Engine>, name: &str) -> Context {
        let name = text::clip(&format!("{INSIDE}{}", text::tidy(name)), LONGEST_NAME);
        Context::new(engine.clone(), &Agent { name, connected: false }, None, true)
    }

    /// Makes it a hub agent's call, which passes narrower rules.
    pub fn overseen_by(mut self, overseer: Rc<dyn Overseer>) -> Context {
        self.overseer = Some(overseer);
        self
    }

    /// Makes a tab that is no other agent's the one that calls without `tab_id` mean. Its site is not thereby allowed.
    pub fn turn_to(&self, tab: TabId) -> bool {
        let is_free = self.claims(tab);
        if is_free {
            self.engine.change_agents(|agents| agents.set_current(&self.agent, tab));
        }
        is_free
    }

    pub fn stop_asking_for_approval(&self) {
        self.engine.withdraw_questions(&self.agent);
    }

    /// Takes back all that the agent is asking of the person. It keeps its tabs for a later call.
    pub fn stop_asking(&self) {
        self.stop_asking_for_approval();
        self.engine.finish_asking(|_, asking| *asking.agent == *self.agent);
    }

    /// The agent leaves: its work is cancelled and its tabs are tidied away.
    pub fn leave(&self) {
        self.engine.dismiss_agent(self.agent.to_string());
    }

    /// Whether the reply goes to a client of the relay, and not to a model or script that the extension runs.
    pub fn is_outside_browser(&self) -> bool {
        self.call.is_some() && !self.agent.starts_with(INSIDE)
    }

    /// Shows the agent as `doing` this, and drops `work` if the person pauses tabwire or stops the agent.
    pub async fn stoppable<T>(
        &self,
        doing: &str,
        work: impl Future<Output = Result<T, ToolError>>,
    ) -> Result<T, ToolError> {
        let (stop, stopped) = oneshot::channel();
        let running = Running { agent: self.agent.to_string(), tool: doing.into(), stop: Some(stop) };
        self.engine.relay.borrow_mut().begin_inside(running);
        self.engine.update_panels();
        let outcome = either(cancelled(stopped), work).await;
        self.engine.update_panels();
        outcome
    }
}

impl Engine {
    /// Withdraws every approval that is remembered for this caller in the browser.
    pub fn withdraw_grants(self: &Rc<Self>, name: &str) {
        self.change_settings(|settings| settings.grants.retain(|grant| grant.agent.strip_prefix(INSIDE) != Some(name)));
    }
}

pub(crate) async fn cancelled<T>(stopped: oneshot::Receiver<&'static str>) -> Result<T, ToolError> {
    let why = stopped.await.unwrap_or("The link closed.");
    Err(ToolError::new(ErrorCode::Cancelled, format!("{why} A step that was under way may have landed.")))
}
