//! The design system's components. Their styles are in `extension/kit.css`.
//! Each gives an `AnyView`, which keeps view types, and so build times, small.

use crate::chrome;
use gloo_timers::future::TimeoutFuture;
use leptos::{prelude::*, task::spawn_local};

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Neutral,
    Good,
    Warn,
    Bad,
}

impl Tone {
    pub fn class(self, component: &str) -> String {
        let tone = match self {
            Tone::Neutral => "neutral",
            Tone::Good => "good",
            Tone::Warn => "warn",
            Tone::Bad => "bad",
        };
        format!("{component} {tone}")
    }
}

/// A path on a 16 by 16 grid.
#[derive(Clone, Copy, PartialEq)]
pub struct Icon(&'static str);

impl Icon {
    pub const CHECK: Icon = Icon("M3.5 8.5l3 3 6-7");
    pub const LIST: Icon = Icon("M6 4h7.5M6 8h7.5M6 12h7.5M2.5 4h.5M2.5 8h.5M2.5 12h.5");
    pub const LOCK: Icon = Icon("M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 015 0v2.5");
    pub const PAUSE: Icon = Icon("M5.5 3.5v9M10.5 3.5v9");
    pub const SHIELD: Icon = Icon("M8 1.8l5 1.9v4c0 3-2 5.3-5 6.5-3-1.2-5-3.5-5-6.5v-4z");
    pub const SLIDERS: Icon = Icon("M2.5 5h6M11.5 5h2M2.5 11h2M7.5 11h6M10 3v4M6 9v4");
    pub const TAB: Icon = Icon("M1.5 12h1.5V6a2 2 0 012-2h6a2 2 0 012 2v6h1.5");
}

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=icon.0 /></svg> }.into_any()
}

pub fn brand() -> AnyView {
    view! { <div class="brand row"><img src="icons/tabwire.svg" alt="" />"tabwire"</div> }.into_any()
}

pub fn emblem(tone: Tone, content: AnyView) -> AnyView {
    view! { <span class=tone.class("emblem")>{content}</span> }.into_any()
}

pub fn dot(tone: Tone) -> AnyView {
    view! { <span class=tone.class("dot")></span> }.into_any()
}

pub fn pill(tone: Tone, text: impl Into<String>) -> AnyView {
    view! { <span class=tone.class("pill")>{text.into()}</span> }.into_any()
}

/// `style` holds any of `primary`, `quiet`, `danger` and `grow`.
pub fn button(style: &str, label: &'static str, action: impl Fn() + 'static) -> AnyView {
    button_for(style, label, "", action)
}

/// One of several buttons with the same label. A screen reader also hears what it is `about`.
pub fn button_for(style: &str, label: &'static str, about: &str, action: impl Fn() + 'static) -> AnyView {
    let action: Box<dyn Fn()> = Box::new(action);
    let name = (!about.is_empty()).then(|| format!("{label} {about}"));
    view! {
        <button type="button" class=format!("button {style}") aria-label=name on:click=move |_| action()>{label}</button>
    }
    .into_any()
}

pub fn switch(label: &'static str, on: Memo<bool>, set: impl Fn(bool) + 'static) -> AnyView {
    let flip = move |_| set(!on.get_untracked());
    let checked = move || on.get().to_string();
    view! { <button type="button" class="switch" role="switch" aria-label=label aria-checked=checked on:click=flip /> }
        .into_any()
}

pub fn notice(tone: Tone, content: impl IntoView + 'static) -> AnyView {
    view! { <div class=tone.class("notice stack")>{content.into_any()}</div> }.into_any()
}

pub fn empty(title: &'static str, hint: &'static str) -> AnyView {
    view! { <p class="empty"><strong>{title}</strong>{hint}</p> }.into_any()
}

/// A shell command with a button that copies it.
pub fn command(text: &'static str) -> AnyView {
    let label = RwSignal::new("Copy");
    let copy = move |_| {
        spawn_local(async move {
            label.try_set(if chrome::copy(text).await { "Copied" } else { "Not copied" });
            TimeoutFuture::new(1500).await;
            label.try_set("Copy");
        });
    };
    view! {
        <div class="command row">
            <code class="grow wrap">{text}</code>
            <button type="button" class="button quiet small" aria-live="polite" on:click=copy>{move || label.get()}</button>
        </div>
    }
    .into_any()
}

/// A line of a card: what it is, a hint, and its controls.
pub fn setting(title: impl Into<String>, hint: impl IntoView + 'static, controls: impl IntoView + 'static) -> AnyView {
    view! {
        <div class="row">
            <div class="grow wrap"><h3>{title.into()}</h3><p class="muted small">{hint.into_any()}</p></div>
            {controls.into_any()}
        </div>
    }
    .into_any()
}

/// Draws each item once and keeps it while its key lasts, or `otherwise` when there are none.
pub fn list<T, K>(
    items: Memo<Vec<T>>,
    key: fn(&T) -> K,
    draw: impl Fn(T) -> AnyView + Clone + Send + 'static,
    otherwise: fn() -> AnyView,
) -> AnyView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    K: Eq + std::hash::Hash + 'static,
{
    let none = Memo::new(move |_| items.with(Vec::is_empty));
    view! {
        <For each=move || items.get() key=key children=draw />
        {move || none.get().then(otherwise)}
    }
    .into_any()
}

pub fn nothing() -> AnyView {
    ().into_any()
}
