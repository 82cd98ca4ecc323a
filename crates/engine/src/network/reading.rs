//! Reading a capture: as lines, as a HAR file and as a shell command.

use super::{holds, segment_path};
use crate::{Context, errors::no_target};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use tabwire_network::{Exchange, Header, curl, har::Har, log};
use tabwire_page::text;
use tabwire_protocol::{
    ErrorCode, Outcome, Reply, ToolError, VERSION,
    link::Errand,
    tools::{Events, ExportHar, RenderCurl},
};

const DEFAULT_EVENTS: u32 = 100;
const MAX_EVENTS: u32 = 1000;
const REPLY_BYTES: usize = 14_000;
const SHOWN_BODY_CHARS: usize = 6000;

/// Which events to go through, and in what order.
#[derive(Clone, Copy)]
enum Walk {
    NewestFirst,
    After(u64),
}

impl Context {
    /// Shows `visit` each event that fits and that site rules allow now, until it returns false.
    async fn walk_events(
        &self,
        walk: Walk,
        filter: Option<&str>,
        mut visit: impl FnMut(Exchange) -> bool,
    ) -> Result<(), ToolError> {
        let (engine, filter) = (&self.engine, filter.unwrap_or_default().to_lowercase());
        let _turn = engine.settled_captures().await?;
        let found = engine.captures.with(&self.agent, |it| (it.folder.clone(), Vec::from(it.log.segments.clone())));
        let (folder, mut segments) = found.unwrap_or_default();
        match walk {
            Walk::NewestFirst => segments.reverse(),
            Walk::After(id) => segments.retain(|segment| segment.first + segment.count > id + 1),
        }
        for segment in segments {
            let bytes = engine.platform.files.read(&segment_path(&folder, segment.first)).await;
            let text = bytes.ok().flatten().and_then(|bytes| String::from_utf8(bytes).ok());
            let mut events = text.and_then(|text| log::parse(&text).ok()).ok_or_else(|| {
                ToolError::new(
                    ErrorCode::Internal,
                    "The stored events cannot be read. Call purge_captures and start again.",
                )
            })?;
            match walk {
                Walk::NewestFirst => events.reverse(),
                Walk::After(id) => events.retain(|event| event.id > id),
            }
            events.retain(|event| self.may_see_all(&event.origins) && holds(&event.url.to_string(), &filter));
            if !events.into_iter().all(&mut visit) {
                break;
            }
        }
        Ok(())
    }

    /// The event with this id, or else the latest.
    async fn one_event(&self, id: Option<u32>, filter: Option<&str>) -> Result<Exchange, ToolError> {
        let (id, mut found) = (id.map(u64::from), None);
        let walk = id.map_or(Walk::NewestFirst, |id| Walk::After(id.saturating_sub(1)));
        self.walk_events(walk, filter, |event| found.replace(event).is_some()).await?;
        let found = found.filter(|event| id.is_none_or(|id| id == event.id));
        found.ok_or_else(|| no_target("No such request was captured. Call events to list them, or capture_start."))
    }

    /// Gives the lines, and whether events are missing.
    fn capture_caveats(&self) -> (Vec<String>, bool) {
        let known = self.engine.captures.with(&self.agent, |capture| (capture.caveats(), capture.is_cut()));
        known.unwrap_or_else(|| (vec!["you have no capture: call capture_start".into()], false))
    }

    async fn save_file(&self, path: Option<String>, name: &str, text: String) -> Result<Value, ToolError> {
        let data_base64 = BASE64_STANDARD.encode(text);
        self.errand(Errand::WriteFile { path, name: name.into(), data_base64 }).await
    }
}

fn line(event: &Exchange, url_chars: usize) -> String {
    let outcome = event.error.clone().unwrap_or_else(|| event.status.to_string());
    let kind = if event.kind == "xmlhttprequest" { "fetch" } else { &event.kind };
    let (method, url) = (text::clip(&event.method, 20), text::quote(&event.url.to_string(), url_chars));
    format!("#{} {method} {url} {outcome} {kind} {} ms{}", event.id, event.took_ms, if event.cut { " cut" } else { "" })
}

fn in_full(event: &Exchange) -> String {
    let headers = |mark: &str, all: &[Header]| -> Vec<_> {
        all.iter()
            .map(|Header(name, value)| format!("{mark} {name}: {}", text::clip(&text::tidy(&value.to_string()), 400)))
            .collect()
    };
    let body = event.body.iter().map(ToString::to_string).flat_map(|body| {
        let more =
            (body.chars().count() > SHOWN_BODY_CHARS).then(|| "the body goes on: export_har has all of it".into());
        [Some(format!("body {}", text::quote(&body, SHOWN_BODY_CHARS))), more].into_iter().flatten()
    });
    [vec![line(event, 2000)], headers(">", &event.headers), body.collect(), headers("<", &event.response_headers)]
        .concat()
        .join("\n")
}

pub async fn events(context: Context, args: Events) -> Outcome {
    if args.id.is_some() {
        let event = context.one_event(args.id, None).await?;
        return Ok(Reply::new(in_full(&event), json!({"events": [event.to_json()], "truncated": event.cut})));
    }
    let limit = args.limit.unwrap_or(DEFAULT_EVENTS).clamp(1, MAX_EVENTS) as usize;
    let walk = args.after.map_or(Walk::NewestFirst, |id| Walk::After(id.into()));
    let (mut lines, mut all, mut bytes, mut count, mut last_shown) = (Vec::new(), Vec::new(), 0, 0, 0);
    let visit = |event: Exchange| {
        count += 1;
        if count <= limit {
            let line = line(&event, 200);
            bytes += line.len() + 1;
            if bytes <= REPLY_BYTES {
                lines.push(line);
                last_shown = event.id;
            }
            all.extend(context.structured.then(|| event.to_json()));
        }
        count <= limit
    };
    context.walk_events(walk, args.filter.as_deref(), visit).await?;
    let has_more = count > lines.len();
    if args.after.is_none() {
        lines.extend(has_more.then(|| "earlier events are left out: use filter, or after=0".into()));
        lines.reverse();
        all.reverse();
    } else {
        lines.extend(has_more.then(|| format!("there are more: after={last_shown}")));
    }
    lines.extend(lines.is_empty().then(|| "no events".into()));
    let (caveats, is_cut) = context.capture_caveats();
    Ok(Reply::new([lines, caveats].concat().join("\n"), json!({"events": all, "truncated": is_cut || count > limit})))
}

pub async fn export_har(context: Context, args: ExportHar) -> Outcome {
    drop(context.engine.settled_captures().await?);
    let (caveats, is_cut) = context.capture_caveats();
    let mut har = Har::new(VERSION, &caveats.join("; "));
    let add = |event| {
        har.add(&event);
        true
    };
    context.walk_events(Walk::After(0), args.filter.as_deref(), add).await?;
    let entries = har.entries;
    if entries == 0 {
        return Err(no_target("No such request was captured, so no file was written. Call events, or capture_start."));
    }
    let path = context.save_file(args.path, "capture.har", har.finish()).await?;
    let head = format!("saved {} in {}", text::count(entries, "request"), text::one_line(&path));
    Ok(Reply::new(
        [vec![head], caveats].concat().join("\n"),
        json!({"path": path, "entries": entries, "truncated": is_cut}),
    ))
}

pub async fn render_curl(context: Context, args: RenderCurl) -> Outcome {
    let event = context.one_event(args.id, args.filter.as_deref()).await?;
    let curl::Command { script, variables } = curl::render(&event);
    let mut data = json!({"id": event.id, "command": script, "variables": variables});
    if script.len() <= REPLY_BYTES {
        return Ok(Reply::new(script, data));
    }
    // A command that was cut short would still run.
    data["path"] = context.save_file(None, "replay.sh", script + "\n").await?;
    let path = data["path"].as_str().unwrap_or_default().replace('\'', r"'\''");
    let needs = if variables.is_empty() {
        String::new()
    } else {
        format!(" It needs {}.", text::clip(&variables.join(" "), 2000))
    };
    Ok(Reply::new(format!("# The command is long, so it is in a file.{needs}\nsh '{path}'"), data))
}
