//! Tools that read a page, or wait for it.

use crate::{
    Context,
    steps::{Watched, parse_target, until::Check},
    tab::{Extent, Intent, Tab},
};
use serde_json::json;
use tabwire_page::{
    Ref, Spot, View,
    diff::Mark,
    lines, markdown,
    snapshot::{self, MAX_ELEMENTS},
    target::{self, Target},
    text,
};
use tabwire_protocol::{
    ErrorCode, Outcome, Reply, ToolError,
    tools::{Console, Read, Snapshot, WaitFor},
};

const READ_BYTES: usize = 12_000;
const ANSWER_BYTES: usize = 3000;
const DEFAULT_WAIT_MS: u32 = 10_000;
const MAX_WAIT_MS: u32 = 120_000;

impl Tab {
    /// The part of a whole view that a `within` target stands for.
    pub(crate) async fn part(&self, view: &View, within: Option<&Target>) -> Result<Option<Spot>, ToolError> {
        let Some(target) = within else { return Ok(None) };
        let (spot, _) = self.locate(view, target).await?;
        Ok(Some(if matches!(target, Target::Named(_)) { target::section_of(view, spot) } else { spot }))
    }
}

pub async fn snapshot(context: Context, args: Snapshot) -> Outcome {
    let max_elements = args.max_elements.map(|most| (most as usize).clamp(1, MAX_ELEMENTS));
    let within = args.within.as_deref().map(parse_target).transpose()?;
    let after = args.after.as_deref().map(parse_target).transpose()?;
    let tab = context.tab(args.tab_id, &within.iter().chain(&after).collect::<Vec<_>>(), Intent::Read).await?;
    let is_plain = args.query.is_none()
        && within.is_none()
        && after.is_none()
        && max_elements.is_none_or(|most| most <= snapshot::DEFAULT_ELEMENTS);
    let view = tab.look_and_count(if is_plain { Extent::Near } else { Extent::Whole }).await?;
    let request = snapshot::Request {
        query: args.query.as_deref(),
        within: tab.part(&view, within.as_ref()).await?,
        after: match &after {
            Some(Target::Ref(Ref { number: 0, .. })) => Some(None),
            Some(target) => Some(Some(tab.locate(&view, target).await?.0)),
            None => None,
        },
        max_elements,
        include_text: args.include_text == Some(true),
    };
    let reply = tab.show(&view, &request);
    // The snapshot itself shows the controls as they are now, but not all the text that has arrived.
    let is_shown =
        |passage: &tabwire_page::Passage| reply.text.contains(lines::passage(passage, 30).trim_end_matches(['"', '…']));
    tab.catch_up_on(&view, |change| {
        change.mark != Mark::Removed && change.item.passage().is_some_and(|passage| !is_shown(passage))
    });
    Ok(reply)
}

pub async fn read(context: Context, args: Read) -> Outcome {
    let within = args.within.as_deref().map(parse_target).transpose()?;
    let tab = context.tab(args.tab_id, &within.iter().collect::<Vec<_>>(), Intent::Read).await?;
    let view = tab.look(Extent::Whole).await?;
    tab.catch_up_on(&view, |change| change.item.control().is_some());
    let mut blocks = markdown::blocks(&view, tab.part(&view, within.as_ref()).await?);
    if let Some(query) = &args.query {
        blocks = markdown::answering(&blocks, query, ANSWER_BYTES);
    }
    let whole = text::defang(&blocks.join("\n"));
    let start = whole.floor_char_boundary(args.offset.unwrap_or(0) as usize);
    let mut end = whole.floor_char_boundary(start + READ_BYTES);
    if end < whole.len() {
        end = whole[start..end].rfind('\n').filter(|at| *at > READ_BYTES / 2).map_or(end, |at| start + at + 1);
    }
    // An offset in mid-line makes a new first line.
    let part = if start == 0 { whole[..end].trim_end().into() } else { text::defang(whole[start..end].trim_end()) };
    let mut lines = vec![lines::tab(tab.id, view.title(), view.url())];
    lines.push(match part.as_str() {
        "" if args.query.is_some() => "no passage fits: read without query".into(),
        "" => if start > 0 { "no more text" } else { "no visible text" }.into(),
        part => part.into(),
    });
    let next = (end < whole.len()).then_some(end);
    lines.extend(next.map(|next| format!("{} more bytes: use query, or offset={next}", whole.len() - next)));
    lines.extend(snapshot::notes(&view));
    Ok(Reply::new(
        lines.join("\n"),
        json!({"tab_id": tab.id, "url": view.url(), "title": view.title(), "text": part, "next_offset": next}),
    ))
}

pub async fn wait_for(context: Context, args: WaitFor) -> Outcome {
    let check = Check::parse(&args.text)?;
    let timeout_ms = args.timeout_ms.unwrap_or(DEFAULT_WAIT_MS).min(MAX_WAIT_MS);
    let tab = context
        .tab(args.tab_id, &[], if matches!(check, Check::Js(_)) { Intent::Interrupt } else { Intent::Wait })
        .await?;
    let began = tab.now();
    let (found, view) = tab.wait_until(&check, timeout_ms.into()).await?;
    let waited_ms = (tab.now() - began).round() as u64;
    let data = json!({"found": found, "waited_ms": waited_ms});
    let head = if found {
        format!("found after {waited_ms} ms")
    } else {
        let notes: String = view.iter().flat_map(snapshot::notes).map(|note| format!("\n{note}")).collect();
        format!(
            "{} did not hold within {timeout_ms} ms. Wait again, or call read.{notes}",
            text::quote(&args.text, 100)
        )
    };
    let reply = match view.filter(|_| tab.told().is_some()) {
        Some(view) => {
            tab.report_quietly(head, data, Watched { view: Some(view), navigated: false, unfinished: None }).await?
        }
        None => Reply::new(head, data),
    };
    if found { Ok(reply) } else { Err(ToolError::new(ErrorCode::Timeout, reply.text).with_data(reply.data)) }
}

pub async fn console(context: Context, args: Console) -> Outcome {
    let tab = context.tab(args.tab_id, &[], Intent::Wait).await?;
    tab.attach().await?;
    let mut activity = tab.live.activity.borrow_mut();
    let heard = activity.log.iter().filter(|entry| context.may_hear(&entry.source));
    let entries: Vec<_> =
        heard.filter(|entry| args.errors_only != Some(true) || entry.level == "error").cloned().collect();
    if args.clear == Some(true) {
        activity.log.clear();
    }
    let mut lines: Vec<_> =
        entries.iter().map(|entry| format!("{} {}", entry.level, text::quote(&entry.text, 500))).collect();
    // The latest entries matter most, so it is the earliest that give way.
    let mut bytes = 0;
    let fitting = lines.iter().rev().take_while(|line| {
        bytes += line.len();
        bytes < READ_BYTES
    });
    let dropped = lines.len() - fitting.count();
    lines.splice(..dropped, (dropped > 0).then(|| format!("{dropped} earlier entries are left out")));
    Ok(Reply::new(
        if lines.is_empty() { "the console is empty".into() } else { lines.join("\n") },
        json!({"entries": entries}),
    ))
}
