//! Carries out a trigger's action, as a caller that passes the gate like any other.

use super::{
    Action, Cause, Trigger,
    action::{Task, with_event},
    rights::Approved,
};
use crate::{Shop, history::Ending, scripts::DEADLINE_MS};
use futures::FutureExt;
use serde_json::{Value, json};
use std::rc::Rc;
use tabwire_engine::Context;
use tabwire_protocol::{
    ToolError,
    automation::RunStatus,
    hub::{self, Attachment, ThreadState},
};

/// Long enough for the user to answer a question on the way.
const FLOW_MS: u32 = 600_000;
const PULSE_MS: f64 = 20_000.0;

impl Shop {
    pub(super) async fn perform(&self, trigger: &Trigger, cause: &Cause) -> Ending {
        let mut context = Context::inside(&self.engine, &trigger.caller());
        if trigger.is_overseen && matches!(trigger.action, Action::Flow(_) | Action::Steps(_)) {
            context = context.overseen_by(Rc::new(Approved(trigger.action.urls())));
        }
        let event = cause.event.as_ref();
        let work = async {
            match &trigger.action {
                Action::Script { id, input } => {
                    let script = self.scripts.find(&self.engine, id).await?;
                    let given = json!({"input": input, "event": event});
                    Ok(Ending::from(&self.run_script(&context, &script, given, DEADLINE_MS).await))
                }
                Action::Flow(flow) => follow_flow(&context, with_event(flow, event)?).await,
                Action::Steps(steps) => take_steps(&context, steps).await,
                Action::Task(task) => self.hand_to_hub(trigger, task, event).await,
            }
        };
        futures::select! {
            ended = context.stoppable("a background run", work).fuse() => ended.unwrap_or_else(Ending::from),
            never = self.stay_awake().fuse() => never,
        }
    }

    /// With no relay connected, Chrome would stop the worker while a run waits for the user.
    async fn stay_awake(&self) -> Ending {
        loop {
            self.engine.platform.runtime.sleep(PULSE_MS).await;
            let _ = self.host.chrome("runtime.getPlatformInfo", json!([])).await;
        }
    }

    async fn hand_to_hub(&self, trigger: &Trigger, task: &Task, event: Option<&Value>) -> Result<Ending, ToolError> {
        let name = trigger.name.clone();
        let task = tabwire_hub::Task {
            title: Some(name.clone()),
            trigger: if trigger.event().is_some() { hub::Trigger::Hook(name) } else { hub::Trigger::Schedule(name) },
            attachments: event
                .map(|event| Attachment::Text { name: "event".into(), text: event.to_string() })
                .into_iter()
                .collect(),
            ..task.for_hub()
        };
        let started = tabwire_hub::start(&self.engine, task).await?;
        let ended = started.ended().await;
        let status = match ended.state {
            ThreadState::Done => RunStatus::Done,
            ThreadState::Stopped => RunStatus::Stopped,
            _ => RunStatus::Failed,
        };
        Ok(Ending { thread: Some(started.thread.to_string()), ..Ending::new(status, ended.text) })
    }

    /// Nobody is there to take over a tab that was handed back, and each run would leave another.
    pub(super) async fn tidy_after(&self, trigger: &Trigger) {
        let (agent, engine) = (trigger.agent(), &self.engine);
        if matches!(trigger.action, Action::Flow(_) | Action::Steps(_)) {
            let tabs = engine.platform.browser.tabs().await.unwrap_or_default();
            for tab in tabs.iter().filter(|tab| !tab.active && engine.owner_of(tab.id).as_ref() == Some(&agent)) {
                let _ = engine.close_tab(tab.id).await;
            }
        }
        engine.see_off(&agent).await;
    }
}

async fn follow_flow(context: &Context, mut flow: Value) -> Result<Ending, ToolError> {
    if let Some(flow) = flow.as_object_mut() {
        flow.entry("timeout_ms").or_insert(FLOW_MS.into());
    }
    let reply = context.dispatch("do", flow).await?;
    let status = match reply.data["status"].as_str() {
        Some("done") => RunStatus::Done,
        Some("unverified") => RunStatus::Unverified,
        _ => RunStatus::Failed,
    };
    Ok(Ending { log: reply.text, ..Ending::new(status, reply.data["why"].as_str().unwrap_or_default()) })
}

/// The result is the last step's: its text if it read some, which unlike its reply holds no tab's number.
async fn take_steps(context: &Context, steps: &[Value]) -> Result<Ending, ToolError> {
    let reply = context.dispatch("run_pipeline", json!({"steps": steps})).await?;
    let last =
        reply.data["steps"].as_array().and_then(|steps| steps.last()).map_or(&Value::Null, |step| &step["result"]);
    let result = ["text", "result"].iter().find_map(|key| last.get(key)).unwrap_or(last);
    let output = result.as_str().map_or_else(|| result.to_string(), Into::into);
    Ok(Ending {
        log: reply.text,
        ..Ending::new(if reply.handed_back { RunStatus::Failed } else { RunStatus::Done }, output)
    })
}
