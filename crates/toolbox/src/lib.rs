//! The toolbox's part in the service worker: it hands each call to a fresh Worker (`crates/wasi`), holds that to its
//! deadline, and fetches and saves local files for it.

mod local;

use local::Local;
use serde_json::{Value, json};
use std::rc::Rc;
use tabwire_engine::{Context, Tools};
use tabwire_protocol::{
    ErrorCode, Outcome, ToolError,
    audit::INSIDE,
    hub::THREAD_MARK,
    toolbox::{Order, Step},
    tools,
};

/// For each step but the module's own run.
const STEP_MS: u32 = 60_000;
const MOST_AT_ONCE: usize = 32;

thread_local! {
    /// Each call that is under way holds a clone.
    static CALLS: Rc<()> = Rc::default();
}

pub fn add_to(all: &mut Tools) {
    for spec in tools::toolbox() {
        all.add_untyped(*spec, "toolbox", move |context, args| Box::pin(run(context, spec.name, args)));
    }
}

async fn run(context: Context, tool: &str, args: Value) -> Outcome {
    let calls = CALLS.with(Rc::clone);
    if Rc::strong_count(&calls) > MOST_AT_ONCE + 1 {
        let message = format!("{MOST_AT_ONCE} toolbox calls are running already. Retry when one has ended.");
        return Err(ToolError::new(ErrorCode::Unusable, message));
    }
    let failed =
        |why: String| ToolError::new(ErrorCode::Internal, format!("The Worker of {tool} failed: {why}. Retry."));
    let platform = &context.engine.platform;
    let job = platform.jobs.start("wasi").await.map_err(|error| failed(error.to_string()))?;
    // A hub agent's folder, like its grants, is the same in each of its threads.
    let agent = context.agent.split_once(THREAD_MARK).filter(|_| context.agent.starts_with(INSIDE));
    let order = Order { agent: agent.map_or(&*context.agent, |(agent, _)| agent).into(), tool: tool.into(), args };
    job.send(&json!(order).to_string());
    let (mut patience, mut local) = (STEP_MS, Local::new(&context, tool));
    loop {
        let Some(message) = platform.runtime.within(patience.into(), job.next()).await else {
            let seconds = f64::from(patience) / 1000.0;
            let or = if tools::PROGRAMS.iter().any(|spec| spec.name == tool) { ", or a larger timeout_ms" } else { "" };
            let message = format!("{tool} was stopped after {seconds} s, and changed no file. Give it less to do{or}.");
            return Err(ToolError::new(ErrorCode::Timeout, message));
        };
        let message = message.map_err(|error| failed(error.to_string()))?;
        patience = STEP_MS;
        let answer = match serde_json::from_str(&message).map_err(|error| failed(error.to_string()))? {
            Step::Done(outcome) => return outcome,
            Step::Running { ms } => {
                patience = ms;
                continue;
            }
            Step::Ran => continue,
            Step::Read { path, offset } => local.read(path, offset).await,
            Step::Write { path, offset, data_base64, is_last } => local.write(path, offset, data_base64, is_last).await,
        };
        job.send(&json!(answer).to_string());
    }
}
