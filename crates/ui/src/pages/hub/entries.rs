//! How each kind of entry in a thread is drawn.

use super::{attachments::picture, markdown::markdown, thread::Log, threads::state_of};
use crate::{kit::*, pages::activity, parts, words};
use leptos::{ev, prelude::*, task::spawn_local};
use serde_json::Value;
use tabwire_protocol::{
    Tool,
    hub::{
        ApprovalState, Attached, AttachedKind, Body, ContinueRun, Entry, GetImage, Run, SawApproval, ThreadState,
        ToolCard, ToolState,
    },
    panel::ApprovalStatus,
    tools::{AppendAsset, CreateAsset, PatchAsset, UpdateAsset},
    usage::Totals,
};

pub fn entry(log: Log, entry: ArcRwSignal<Entry>) -> AnyView {
    let seq = entry.read_untracked().seq;
    let body = Memo::new(move |_| entry.read().body.clone());
    // An entry keeps its kind. Replies and tool cards change often, and keep what the person opened or selected.
    match body.get_untracked() {
        Body::Assistant { .. } => reply(body),
        Body::Tool(_) => tool(
            log,
            seq,
            Memo::new(move |_| if let Body::Tool(card) = body.get() { card } else { ToolCard::default() }),
        ),
        _ => live(move || {
            let body = body.get();
            untrack(|| match body {
                Body::User { text, attached, is_nudge, .. } => message(log, seq, &text, attached, is_nudge),
                Body::Approval { question, state } => approval(log, question, state),
                Body::Notice { text: notice } => text("muted small wrap", &notice),
                Body::Ended { run, state, why } => ending(log, seq, run, state, why),
                Body::Assistant { .. } | Body::Tool(_) => nothing(),
            })
        }),
    }
}

fn message(log: Log, seq: u32, words: &str, attached: Vec<Attached>, is_nudge: bool) -> AnyView {
    let chips = attached.into_iter().zip(0..).map(|(Attached { name, kind }, index)| match kind {
        AttachedKind::Image => image(log, seq, index, name),
        AttachedKind::Tab => block("chip", [icon(Icon::TAB), text_in("span", "clip", &name)]),
        AttachedKind::Text | AttachedKind::Reference => {
            block("chip", [icon(Icon::FILE), text_in("span", "clip", &name)])
        }
    });
    let who = if is_nudge { text_in("span", "caption", "Nudge") } else { text_in("span", "unseen", "You: ") };
    block("message", [who, text("wrap", words), block("row flow chips", chips)])
}

fn image(log: Log, seq: u32, index: u32, about: String) -> AnyView {
    load(move || log.hub.worker.ask(GetImage { thread: log.id, seq, index })).view(move |image| picture(&image, &about))
}

fn reply(body: Memo<Body>) -> AnyView {
    let source = Memo::new(move |_| if let Body::Assistant { text, .. } = body.get() { text } else { String::new() });
    let is_streaming = Memo::new(move |_| matches!(*body.read(), Body::Assistant { is_streaming: true, .. }));
    let written = move || {
        let copy = when(
            move || !is_streaming.get(),
            move || block("copy", [copy_button("Copy", move || source.get_untracked())]),
        );
        block("reply", [markdown(source), copy])
    };
    let thinking = move || {
        block(
            "row muted",
            [block("spinner", []), live(move || plain(if source.read().is_empty() { "Thinking…" } else { "" }))],
        )
    };
    all([when(move || !source.read().is_empty(), written), when(move || is_streaming.get(), thinking)])
}

/// A line that opens to show more. `inside` is drawn only while it is open.
fn fold(class: &'static str, line: AnyView, inside: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let is_open = RwSignal::new(false);
    let button = view! {
        <button type="button" class="row" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.set(!is_open.get_untracked())>
            {line}{icon(Icon::DOWN)}
        </button>
    };
    block(class, [button.into_any(), when(move || is_open.get(), move || block("stack", [inside()]))])
}

fn tool(log: Log, seq: u32, card: Memo<ToolCard>) -> AnyView {
    let line = live(move || {
        let card = card.read();
        let (sign, end) = match card.state {
            ToolState::Running => (block("spinner", []), pill(Tone::Good, "running")),
            ToolState::Done => (
                block("row toned good", [icon(Icon::CHECK)]),
                text_in("span", "muted small", &card.took_ms.map(words::duration).unwrap_or_default()),
            ),
            ToolState::Failed => (block("row toned bad", [icon(Icon::CLOSE)]), pill(Tone::Bad, "failed")),
            ToolState::Unknown => (block("row toned warn", [icon(Icon::PAUSE)]), pill(Tone::Warn, "may have landed")),
        };
        let gist =
            card.progress.clone().filter(|_| card.state == ToolState::Running).unwrap_or_else(|| gist(&card.arguments));
        all([sign, text_in("code", "clip", &card.tool), text_in("span", "grow clip muted", &gist), end])
    });
    let detail = move || {
        live(move || {
            let ToolCard { arguments, result, error, has_image, tool, .. } = card.get();
            let arguments = serde_json::from_str::<Value>(&arguments).map_or(arguments, |value| format!("{value:#}"));
            let outcome = match error {
                Some(error) => code_block(
                    &format!("Error: {}", serde_json::json!(error.code).as_str().unwrap_or_default()),
                    &error.message,
                ),
                None if result.is_empty() => nothing(),
                None => code_block("Result", &result),
            };
            all([
                code_block("Arguments", &arguments),
                outcome,
                if has_image { image(log, seq, 0, format!("The picture from {tool}")) } else { nothing() },
            ])
        })
    };
    let delegated = Memo::new(move |_| card.read().thread);
    let delegated = live(move || {
        delegated.get().map_or_else(nothing, |thread| {
            link_with("small", &format!("#/tasks/{thread}"), plain("Open the delegated thread"))
        })
    });
    all([fold("fold tool", line, detail), delegated, artifact(log, seq, card)])
}

/// An artifact is shown once, under the last step that changed it.
fn artifact(log: Log, seq: u32, card: Memo<ToolCard>) -> AnyView {
    const CHANGES: [&str; 4] =
        [CreateAsset::SPEC.name, UpdateAsset::SPEC.name, PatchAsset::SPEC.name, AppendAsset::SPEC.name];
    let id = Memo::new(move |_| {
        let card = card.read();
        let rest = card.result.strip_prefix("asset ").filter(|_| CHANGES.contains(&&*card.tool))?;
        rest.split(' ').next().map(str::to_owned)
    });
    Effect::new(move || {
        if let Some(id) = id.get() {
            log.artifacts.write().entry(id).and_modify(|last| *last = seq.max(*last)).or_insert(seq);
        }
    });
    let is_last = move || id.get().is_some_and(|id| log.artifacts.read().get(&id) == Some(&seq));
    when(is_last, move || parts::artifact::card(log.hub.worker, id.get().unwrap_or_default()))
}

/// The values of a call's arguments, on one line.
fn gist(arguments: &str) -> String {
    let Ok(Value::Object(arguments)) = serde_json::from_str(arguments) else { return String::new() };
    let values: Vec<_> =
        arguments.values().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect();
    values.join(" · ").chars().take(200).collect()
}

fn approval(log: Log, question: ApprovalStatus, state: ApprovalState) -> AnyView {
    let (tone, answer) = match state {
        ApprovalState::Allowed => (Tone::Good, "allowed"),
        ApprovalState::Refused => (Tone::Bad, "refused"),
        ApprovalState::Lapsed => (Tone::Neutral, "not answered"),
        ApprovalState::Open => return open_approval(log, question),
    };
    let site = question.scope.site.as_deref().map(|site| format!(" on {}", words::site(site))).unwrap_or_default();
    block(
        "row muted small answered",
        [
            icon(Icon::SHIELD),
            text_in("span", "wrap", &format!("Asked to {}{site}", question.wants)),
            pill(tone, answer),
        ],
    )
}

/// Drawn only while the worker holds this very question: after a restart, its number may be another's.
fn open_approval(log: Log, question: ApprovalStatus) -> AnyView {
    let (worker, id) = (log.hub.worker, question.id);
    let asked = worker.watch(move |state| {
        let is_it = |open: &&ApprovalStatus| {
            (open.id, &open.scope, open.expires_ms as u64) == (id, &question.scope, question.expires_ms as u64)
        };
        state.approvals.iter().filter(is_it).cloned().collect()
    });
    let draw = move |asked| {
        let saw = move || {
            if !document().hidden() {
                spawn_local(async move { drop(worker.ask(SawApproval { id }).await) });
            }
        };
        saw();
        let listener = window_event_listener(ev::visibilitychange, move |_| saw());
        on_cleanup(move || listener.remove());
        parts::approval(worker, asked)
    };
    list(asked, |asked| asked.id, draw, nothing)
}

fn ending(log: Log, seq: u32, run: Run, state: ThreadState, why: Option<String>) -> AnyView {
    let can_continue =
        move || log.thread.read().state.can_continue() && log.span().is_some_and(|(_, last)| last == seq);
    let go_on = move || {
        button("", "Continue", move || {
            log.hub.act(ContinueRun { thread: log.id });
            focus_soon(".composer textarea");
        })
    };
    let trouble = match why.filter(|_| state != ThreadState::Done) {
        None => nothing(),
        Some(why) => {
            let report = format!("{why}\nmodel: {}\nrun: {}", run.model, run.id);
            let copy = if state == ThreadState::Failed {
                copy_button("Copy error", move || report.clone())
            } else {
                nothing()
            };
            notice(state_of(state).0, block("row flow", [text("grow why", &why), copy, when(can_continue, go_on)]))
        }
    };
    let took = run
        .ended_ms
        .map(|ended| format!(" · {}", words::duration(ended.saturating_sub(run.started_ms) as u32)))
        .unwrap_or_default();
    let model = if run.is_demo { "Scripted demo" } else { &run.model };
    let used = if run.usage.calls == 0 || run.is_demo { String::new() } else { format!(" · {}", run.usage) };
    let line = text_in("span", "wrap", &format!("{model}{took}{used}"));
    all([
        trouble,
        fold("fold run muted small", line, move || {
            live({
                let run = run.clone();
                move || calls(log, seq, &run)
            })
        }),
    ])
}

/// What each call of the model in this run used, as far as its entries are on the page.
fn calls(log: Log, ended: u32, run: &Run) -> AnyView {
    let mut calls = Vec::new();
    for entry in log.entries.read().range(..ended).rev().map(|(_, entry)| entry.read()) {
        match entry.body {
            Body::Ended { .. } => break,
            Body::Assistant { usage, dollars, .. } => calls.push((entry.at_ms, Totals::of(usage, dollars))),
            _ => {}
        }
    }
    let row = |name: &str, used: Totals| {
        [name, &used.tokens(used.input_tokens), &used.tokens(used.output_tokens), &used.cost()].map(plain).into()
    };
    let mut rows: Vec<_> = calls.iter().rev().map(|(at, used)| row(&activity::when(*at), *used)).collect();
    rows.push(row(&format!("Run, {}", words::count(run.usage.calls as usize, "call")), run.usage));
    let prompt = facts(vec![("Prompt SHA-256", text_in("code", "", &run.prompt_sha256))]);
    all([block("card", [table("Usage of each call", &["Call", "In", "Out", "Cost"], rows)]), prompt])
}
