//! One run of a script, in the Worker that `extension/sandbox.js` starts. Nothing that comes from there is trusted.

use super::broker::{self, Request};
use crate::{Shop, history::Ending};
use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use serde::Deserialize;
use serde_json::{Value, json};
use tabwire_engine::Context;
use tabwire_page::text;
use tabwire_protocol::{
    ErrorCode, ToolError,
    automation::{RunStatus, Script},
};

pub const DEADLINE_MS: u32 = 30_000;
const MAX_FETCHES: usize = 50;
const MAX_RESULT_BYTES: usize = 256 << 10;
const MAX_LOG_BYTES: usize = 8000;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Started,
    Log(String),
    Fetch(u32, Request),
    /// The result as JSON text.
    Done(String),
    /// What was thrown, and its stack.
    Threw(String, String),
}

pub struct Ran {
    pub result: Result<Value, ToolError>,
    pub log: Vec<String>,
}

impl From<&Ran> for Ending {
    fn from(ran: &Ran) -> Ending {
        let ending = match &ran.result {
            Ok(Value::String(text)) => Ending::new(RunStatus::Done, text),
            Ok(Value::Null) => Ending::new(RunStatus::Done, ""),
            Ok(value) => Ending::new(RunStatus::Done, value.to_string()),
            Err(error) => error.clone().into(),
        };
        Ending { log: ran.log.join("\n"), ..ending }
    }
}

fn failed(why: impl Into<String>) -> ToolError {
    ToolError::new(ErrorCode::ScriptFailed, why)
}

/// The source begins on the first line of its Worker's file.
fn line_in(stack: &str, source: &str) -> Option<usize> {
    let mut lines = stack
        .lines()
        .filter(|frame| frame.contains("blob:"))
        .filter_map(|frame| frame.rsplit(':').nth(1)?.parse().ok());
    lines.find(|line| (1..=source.lines().count()).contains(line))
}

fn add_line(log: &mut Vec<String>, line: &str) {
    const FULL: &str = "(the log is full)";
    match log.iter().map(|line| line.len() + 1).sum::<usize>() {
        size if size < MAX_LOG_BYTES && log.len() < 200 => log.push(text::clip(line, 1000)),
        _ if log.last().is_some_and(|last| last == FULL) => {}
        _ => log.push(FULL.into()),
    }
}

impl Shop {
    /// `given` holds the script's `input` and `event`.
    pub(crate) async fn run_script(&self, context: &Context, script: &Script, given: Value, deadline_ms: u32) -> Ran {
        let mut log = Vec::new();
        let running = async {
            // Any question is put before the clock starts.
            for origin in &script.origins {
                context.admit_page(origin).await?;
            }
            let _lane = self.sandboxes.enter().await;
            self.converse(context, script, given, deadline_ms, &mut log).await
        };
        Ran { result: running.await, log }
    }

    async fn converse(
        &self,
        context: &Context,
        script: &Script,
        given: Value,
        deadline_ms: u32,
        log: &mut Vec<String>,
    ) -> Result<Value, ToolError> {
        let platform = &self.engine.platform;
        let job = platform.jobs.start("sandbox").await?;
        job.send(&json!({"source": script.source, "given": given}).to_string());
        let (mut fetching, mut fetches, mut has_started) = (FuturesUnordered::new(), 0, false);
        let mut deadline = platform.runtime.sleep(DEADLINE_MS.into()).fuse();
        let mut next = job.next().fuse();
        loop {
            let message = futures::select_biased! {
                () = deadline => {
                    let why = if has_started {
                        format!("The script had not ended after {deadline_ms} ms, and was stopped.")
                    } else {
                        "The sandbox did not start. Retry.".into()
                    };
                    return Err(ToolError::new(ErrorCode::Timeout, why));
                }
                answer = fetching.select_next_some() => {
                    let answer: Value = answer;
                    job.send(&answer.to_string());
                    continue;
                }
                message = next => message?,
            };
            next = job.next().fuse();
            match serde_json::from_str(&message) {
                Ok(Message::Started) if !has_started => {
                    (has_started, deadline) = (true, platform.runtime.sleep(deadline_ms.into()).fuse());
                }
                Ok(Message::Log(line)) => add_line(log, &line),
                Ok(Message::Fetch(id, request)) if fetches < MAX_FETCHES => {
                    fetches += 1;
                    fetching.push(self.fetch(context, script, id, request));
                }
                Ok(Message::Fetch(..)) => {
                    return Err(failed(format!("The script made over {MAX_FETCHES} requests, and was stopped.")));
                }
                Ok(Message::Done(result)) if result.len() <= MAX_RESULT_BYTES => {
                    return serde_json::from_str(&result)
                        .map_err(|error| failed(format!("The script's result cannot be read: {error}.")));
                }
                Ok(Message::Done(_)) => {
                    return Err(failed(format!(
                        "The script's result is over {} KiB. Return less.",
                        MAX_RESULT_BYTES >> 10
                    )));
                }
                Ok(Message::Threw(what, stack)) => {
                    let place =
                        line_in(&stack, &script.source).map(|line| format!(" at line {line}")).unwrap_or_default();
                    return Err(failed(format!("The script failed{place}: {}", text::clip(&text::tidy(&what), 500))));
                }
                _ => return Err(failed("The script posted a message that is not its result. Use `return`.")),
            }
        }
    }

    async fn fetch(&self, context: &Context, script: &Script, id: u32, request: Request) -> Value {
        let fetched = async {
            let request = request.admitted(&script.origins)?;
            // A rule may have changed since the run began.
            context.admit_page(&request.url).await.map_err(|_| "the user's site rules close that site")?;
            broker::fetch(self.host.http(), &request).await
        };
        let mut answer = fetched.await.unwrap_or_else(|why| json!({"error": format!("fetch failed: {why}.")}));
        answer["id"] = id.into();
        answer
    }
}
