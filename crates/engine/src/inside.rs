//! Callers that live in the browser: hub agents, schedules, hooks and scripts.

use crate::{Context, Engine, relay::Running, signal::either};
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

pub(crate) async fn cancelled<T>(stopped: oneshot::Receiver<&'static str>) -> Result<T, ToolError> {
    let why = stopped.await.unwrap_or("The link closed.");
    Err(ToolError::new(ErrorCode::Cancelled, format!("{why} A step that was under way may have landed.")))
}
