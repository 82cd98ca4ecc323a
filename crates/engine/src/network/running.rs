//! Starting, stopping and deleting a capture.

use super::{Capture, Options};
use crate::{Context, errors::unusable, gate::Approval};
use serde_json::json;
use tabwire_network::log::MAX_LOG_BYTES;
use tabwire_page::text;
use tabwire_protocol::{
    Outcome, Reply, ToolError,
    register::CAPTURED,
    tools::{CaptureStart, CaptureStatus, CaptureStop, PurgeCaptures},
};

const MAX_FILTER_CHARS: usize = 512;
const MAX_CAPTURES: usize = 16;
pub const PERMISSION: &str = "webRequest";

fn options(args: &CaptureStart) -> Result<Options, ToolError> {
    let filter = args.filter.as_deref().unwrap_or_default().trim().to_lowercase();
    let why = match (filter.is_empty(), args.all_urls == Some(true)) {
        (true, false) => "Say what to capture: filter, a part of the address such as /api/, or else all_urls.".into(),
        (false, true) => "Give either filter or all_urls.".into(),
        _ if filter.chars().count() > MAX_FILTER_CHARS => {
            format!("`filter` passes {MAX_FILTER_CHARS} characters. Give a shorter part.")
        }
        _ if filter.contains(['*', '\\']) => {
            "`filter` is plain text, not a pattern. Give a part of the address, such as /api/.".into()
        }
        _ => return Ok(Options { filter, body: args.body == Some(true), raw: args.raw == Some(true) }),
    };
    Err(ToolError::bad_arguments(why))
}

pub async fn capture_start(context: Context, args: CaptureStart) -> Outcome {
    let (engine, options) = (&context.engine, options(&args)?);
    let current = engine.agents.borrow().current(&context.agent);
    if let Some(tab) = current.filter(|_| options.body) {
        engine.refuse_near_secret(tab).await?;
    }
    context.need_permissions(&[PERMISSION]).await?;
    if options.raw {
        let why = "It would see the cookies, tokens and passwords in these requests, from your own tabs too.";
        context.approve(Approval::of(&args, why).each_time()).await?;
    }
    let _turn = engine.settled_captures().await?;
    let agents = engine.captures.agents();
    if agents.len() >= MAX_CAPTURES && !agents.iter().any(|agent| **agent == *context.agent) {
        let departed = agents.iter().find(|agent| !engine.agents.borrow().by_name.contains_key(*agent));
        let crowded =
            || unusable(format!("{MAX_CAPTURES} agents hold a capture already. One must call purge_captures."));
        context.delete_capture(departed.ok_or_else(crowded)?).await?;
    }
    {
        let mut book = engine.captures.book.borrow_mut();
        let folder = format!("{}/{}", CAPTURED.name, engine.platform.runtime.random_id());
        let fresh = || Capture { folder, ..Capture::default() };
        let capture = book.0.entry(context.agent.to_string()).or_insert_with(fresh);
        (capture.options, capture.ended) = (Some(options), None);
    }
    if let Err(error) = engine.watch_as_needed() {
        engine.end_captures(|_| true, "Chrome would not report requests");
        return Err(error.into());
    }
    engine.save_book().await?;
    Ok(context.capture_report())
}

pub async fn capture_stop(context: Context, _: CaptureStop) -> Outcome {
    let engine = &context.engine;
    let _turn = engine.settled_captures().await?;
    engine.captures.with(&context.agent, |capture| capture.options = None);
    engine.watch_as_needed()?;
    engine.save_captures().await?;
    Ok(context.capture_report())
}

pub async fn capture_status(context: Context, _: CaptureStatus) -> Outcome {
    let _turn = context.engine.settled_captures().await?;
    Ok(context.capture_report())
}

pub async fn purge_captures(context: Context, _: PurgeCaptures) -> Outcome {
    let _turn = context.engine.settled_captures().await?;
    let count = context.delete_capture(&context.agent).await?;
    Ok(Reply::new(format!("deleted {}; not capturing", text::count(count, "event")), json!({"purged": count})))
}

impl Capture {
    /// What a reader of the events must know is missing.
    pub(super) fn caveats(&self) -> Vec<String> {
        let (dropped, open) = (self.log.dropped, self.recorder.open_count());
        let notes = [
            (dropped > 0)
                .then(|| format!("the {dropped} oldest events were cut, to stay under {} MiB", MAX_LOG_BYTES >> 20)),
            self.has_gaps.then(|| "some requests may be missing: the extension restarted or could not keep up".into()),
            (open > 0).then(|| format!("{} not answered yet", text::count(open, "request"))),
            self.ended.as_ref().map(|why| format!("the capture ended, as {why}")),
        ];
        notes.into_iter().flatten().collect()
    }

    pub(super) fn is_cut(&self) -> bool {
        self.log.dropped > 0 || self.has_gaps
    }
}

impl Context {
    async fn delete_capture(&self, agent: &str) -> Result<usize, ToolError> {
        let engine = &self.engine;
        let Some((folder, count)) = engine.captures.with(agent, |it| (it.folder.clone(), it.log.count())) else {
            return Ok(0);
        };
        engine.platform.files.remove(&folder).await?;
        engine.captures.book.borrow_mut().0.remove(agent);
        engine.watch_as_needed()?;
        engine.save_book().await?;
        Ok(count as usize)
    }

    fn capture_report(&self) -> Reply {
        let (book, none) = (self.engine.captures.book.borrow(), Capture::default());
        let capture = book.0.get(&*self.agent).unwrap_or(&none);
        let options = capture.options.as_ref();
        let state = options.map_or("not capturing".into(), |Options { filter, body, raw }| {
            let which = if filter.is_empty() { "every address".into() } else { text::quote(filter, 100) };
            format!(
                "capturing {which}, {} bodies, {}",
                if *body { "with" } else { "without" },
                if *raw { "raw" } else { "redacted" }
            )
        });
        let head = format!("{state}; {}", text::count(capture.log.count() as usize, "event"));
        let data = json!({
            "active": options.is_some(), "filter": options.map(|it| &it.filter), "body": options.map(|it| it.body),
            "raw": options.map(|it| it.raw), "events": capture.log.count(), "bytes": capture.log.bytes(),
            "unanswered": capture.recorder.open_count(), "dropped": capture.log.dropped, "truncated": capture.is_cut(),
        });
        Reply::new([vec![head], capture.caveats()].concat().join("\n"), data)
    }
}
