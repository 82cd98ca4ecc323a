//! What more than one page shows.

mod access;
mod agents;
mod approval;
pub mod artifact;
mod pairing;

pub use {access::*, agents::*, approval::*, pairing::*};

use crate::{
    chrome,
    kit::{Icon, Tone, button, emblem, icon, notice},
    worker::Worker,
};
use leptos::prelude::*;

/// Shown instead of a page whose worker does not answer.
pub fn lost() -> AnyView {
    let content = view! {
        <h2>"tabwire is not answering"</h2>
        <p class="muted">"Restarting it stops every agent's work. Your tabs and settings stay."</p>
        {button("", "Restart tabwire", chrome::restart_extension)}
    };
    view! { <main class="prompt" role="alert">{notice(Tone::Bad, content)}</main> }.into_any()
}

/// Says why the person's last command was not carried out.
pub fn refusal(worker: Worker) -> AnyView {
    let show = move |why: String| {
        let dismiss = button("quiet", "Dismiss", move || worker.refusal.set(None));
        notice(Tone::Bad, view! { <div class="row"><p class="grow">{why}</p>{dismiss}</div> })
    };
    view! { <div class="refusal" role="alert">{move || worker.refusal.get().map(show)}</div> }.into_any()
}

/// A line of a checklist that ticks itself.
pub fn step(number: u8, title: &'static str, done: Memo<bool>, content: AnyView) -> AnyView {
    let mark = move || match done.get() {
        true => emblem(
            Tone::Good,
            view! { <span class="row" role="img" aria-label="Done">{icon(Icon::CHECK)}</span> }.into_any(),
        ),
        false => emblem(Tone::Neutral, number.to_string().into_any()),
    };
    view! { <li class="step row">{mark}<div class="grow stack"><h2>{title}</h2>{content}</div></li> }.into_any()
}
