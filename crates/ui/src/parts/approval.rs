//! The question that an agent's call waits on.

use crate::{
    chrome,
    kit::{Tone, all, button, list, nothing, pill, scroller, text, text_in},
    words,
    worker::Worker,
};
use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use leptos::{prelude::*, task::spawn_local};
use tabwire_protocol::panel::{Answer, ApprovalStatus, DIFF_DETAIL, PanelCommand};

/// Allow is off at first, so that a click meant for something else cannot approve a question nobody has read.
const ARMING_MS: u32 = 500;

/// The oldest question alone, so that none moves under the pointer.
pub fn next_approval(worker: Worker) -> AnyView {
    let oldest = worker.watch(|state| state.approvals.iter().take(1).cloned().collect());
    list(oldest, |asked| asked.id, move |asked| approval(worker, asked), nothing)
}

pub fn approval(worker: Worker, asked: ApprovalStatus) -> AnyView {
    let ApprovalStatus { id, scope, wants, why, mut details, permissions, deed, rememberable, expires_ms } = asked;
    let (armed, remember, now) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(Date::now()));
    spawn_local(async move {
        TimeoutFuture::new(ARMING_MS).await;
        armed.try_set(true);
        while now.try_set(Date::now()).is_none() {
            TimeoutFuture::new(1000).await;
        }
    });
    let allow = move |_| {
        if let Some(doing) = deed.as_ref().map(chrome::carry_out) {
            armed.set(false);
            return spawn_local(async move { worker.send(PanelCommand::Did { id, outcome: doing.await }) });
        }
        let answer = if remember.get_untracked() { Answer::Always } else { Answer::Once };
        let granted = (!permissions.is_empty()).then(|| chrome::request_permissions(permissions.clone().into()));
        spawn_local(async move {
            let granted = match granted {
                Some(granted) => granted.await,
                None => true,
            };
            worker.send(PanelCommand::Answer { id, answer: if granted { answer } else { Answer::Deny } });
        });
    };
    let waiting = worker.watch(|state| state.approvals.len());
    let diff = details.extract_if(.., |(name, _)| name == DIFF_DETAIL).next().map(|(_, diff)| changed_lines(&diff));
    let details = (!details.is_empty()).then(|| {
        let rows = details.into_iter().map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> });
        view! { <dl tabindex="0" aria-label="Details">{rows.collect_view()}</dl> }
    });
    let remembering = rememberable.then(|| {
        let label = format!("Always let {} {}", words::asker(&scope.agent), words::scope(&scope));
        view! {
            <label class="row wrap">
                <input type="checkbox" on:change=move |event| remember.set(event_target_checked(&event)) />
                {label}
            </label>
        }
    });
    let site = scope.site.as_deref().map(words::site).map(str::to_owned);
    view! {
        <section class="approval card padded stack" aria-label="Approval">
            <div class="row">
                {pill(Tone::Warn, "needs your approval")}
                <span class="grow muted small">{move || (waiting.get() > 1).then(|| format!("1 of {}", waiting.get()))}</span>
                <span class="expiry muted small">"expires in "{move || words::countdown(expires_ms - now.get())}</span>
            </div>
            <div class="stack tight wrap">
                <h2>
                    <strong><bdi>{words::asker(&scope.agent).to_owned()}</bdi></strong>" wants to "{wants}
                    {site.map(|site| view! { " on "<strong>{site}</strong> })}
                </h2>
                <p class="muted">{why}</p>
            </div>
            {details}
            {diff}
            {remembering}
            <div class="row">
                {button("grow", "Deny", worker.sender(PanelCommand::Answer { id, answer: Answer::Deny }))}
                <button type="button" class="button primary grow" disabled=move || !armed.get() on:click=allow>"Allow"</button>
            </div>
        </section>
    }
    .into_any()
}

/// Draws a unified diff. Past this many lines it is one block, which keeps the prompt quick and hides nothing.
fn changed_lines(diff: &str) -> AnyView {
    const COLOURED: usize = 2000;
    let mut lines = diff.strip_suffix('\n').unwrap_or(diff).splitn(COLOURED + 1, '\n');
    let coloured = all(lines.by_ref().take(COLOURED).map(|line| match line.split_at_checked(1) {
        Some(("+", line)) => text_in("ins", "good", &format!("{line}\n")),
        Some(("-", line)) => text_in("del", "bad", &format!("{line}\n")),
        Some((" ", line)) => text_in("span", "", &format!("{line}\n")),
        _ => text("muted", line),
    }));
    scroller("diff", "Changes", all([coloured, all(lines.map(|rest| text_in("span", "", rest)))]))
}
