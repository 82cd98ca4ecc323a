//! The design system's components. Their styles are in `extension/kit.css`.
//! Each gives an `AnyView`, which keeps view types, and so build times, small.

mod attempt;
mod data;
mod form;
mod layout;
mod overlay;
mod remote;

pub use {attempt::*, data::*, form::*, layout::*, overlay::*, remote::*};

use leptos::prelude::*;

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
    pub const AGENT: Icon = Icon("M3 5.5h10v8H3zM8 5.5v-3M6 9v1M10 9v1");
    pub const BOLT: Icon = Icon("M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z");
    pub const BOX: Icon = Icon("M8 1.8l5.5 3v6.4l-5.5 3-5.5-3V4.8zM2.5 4.8L8 8l5.5-3.2M8 8v6.2");
    pub const CHART: Icon = Icon("M3 13.5v-5M8 13.5v-11M13 13.5v-8");
    pub const CHECK: Icon = Icon("M3.5 8.5l3 3 6-7");
    pub const CLOCK: Icon = Icon("M8 2a6 6 0 100 12A6 6 0 008 2zM8 4.8V8l2.2 1.6");
    pub const CLIP: Icon =
        Icon("M12.8 7.6l-4.6 4.6a3 3 0 01-4.3-4.3l5-5a2 2 0 012.9 2.9L7 10.6a1 1 0 01-1.5-1.5L10 4.7");
    pub const CLOSE: Icon = Icon("M4 4l8 8M12 4l-8 8");
    pub const DOWN: Icon = Icon("M4.5 6.5L8 10l3.5-3.5");
    pub const FILE: Icon = Icon("M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5");
    pub const GLOBE: Icon = Icon("M8 2a6 6 0 100 12A6 6 0 008 2zM2 8h12M8 2c-3 3.5-3 8.5 0 12M8 2c3 3.5 3 8.5 0 12");
    pub const IMAGE: Icon = Icon("M2.5 3h11v10h-11zM2.5 11L6 7.5l5.5 5.5M10.5 6h.1");
    pub const LIST: Icon = Icon("M6 4h7.5M6 8h7.5M6 12h7.5M2.5 4h.5M2.5 8h.5M2.5 12h.5");
    pub const LOCK: Icon = Icon("M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 015 0v2.5");
    pub const MENU: Icon = Icon("M2.5 4h11M2.5 8h11M2.5 12h11");
    pub const MORE: Icon = Icon("M3 8h.5M7.75 8h.5M12.5 8h.5");
    pub const OPEN: Icon = Icon("M7 3H3v10h10V9M10 2.5h3.5V6M13.5 2.5L8 8");
    pub const PANEL: Icon = Icon("M2 3h12v10H2zM10 3v10");
    pub const PAUSE: Icon = Icon("M5.5 3.5v9M10.5 3.5v9");
    pub const PLUS: Icon = Icon("M8 3v10M3 8h10");
    pub const SEND: Icon = Icon("M8 13V3M3.5 7.5L8 3l4.5 4.5");
    pub const SHIELD: Icon = Icon("M8 1.8l5 1.9v4c0 3-2 5.3-5 6.5-3-1.2-5-3.5-5-6.5v-4z");
    pub const SLIDERS: Icon = Icon("M2.5 5h6M11.5 5h2M2.5 11h2M7.5 11h6M10 3v4M6 9v4");
    pub const SPARK: Icon = Icon("M8 2l1.5 4.5L14 8l-4.5 1.5L8 14l-1.5-4.5L2 8l4.5-1.5z");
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
pub fn button(style: &str, label: &str, action: impl Fn() + 'static) -> AnyView {
    button_for(style, label, "", action)
}

/// One of several buttons with the same label. A screen reader also hears what it is `about`.
pub fn button_for(style: &str, label: &str, about: &str, action: impl Fn() + 'static) -> AnyView {
    let name = (!about.is_empty()).then(|| format!("{label} {about}"));
    pressable(format!("button {style}"), name, None, plain(label), Box::new(action))
}

/// A button that shows only a sign. `label` is its name and its tooltip.
pub fn icon_button(sign: Icon, label: &str, action: impl Fn() + 'static) -> AnyView {
    pressable("button quiet square".into(), Some(label.into()), Some(label.into()), icon(sign), Box::new(action))
}

/// A button with any content and class.
pub fn button_with(class: &str, content: AnyView, action: impl Fn() + 'static) -> AnyView {
    pressable(class.into(), None, None, content, Box::new(action))
}

fn pressable(
    class: String,
    name: Option<String>,
    tip: Option<String>,
    content: AnyView,
    action: Box<dyn Fn()>,
) -> AnyView {
    view! { <button type="button" class=class aria-label=name title=tip on:click=move |_| action()>{content}</button> }
        .into_any()
}

pub fn switch(label: &'static str, on: Memo<bool>, set: impl Fn(bool) + 'static) -> AnyView {
    let flip = move |_| set(!on.get_untracked());
    let checked = move || on.get().to_string();
    view! { <button type="button" class="switch" role="switch" aria-label=label aria-checked=checked on:click=flip /> }
        .into_any()
}

pub fn notice(tone: Tone, content: impl IntoView + 'static) -> AnyView {
    block(&tone.class("notice stack"), [content.into_any()])
}

pub fn empty(title: &'static str, hint: &'static str) -> AnyView {
    view! { <p class="empty"><strong>{title}</strong>{hint}</p> }.into_any()
}

/// A line of a card: what it is, a hint, and its controls.
pub fn setting(title: impl Into<String>, hint: impl IntoView + 'static, controls: impl IntoView + 'static) -> AnyView {
    let hint = element("p", "muted small", [hint.into_any()]);
    block("row", [block("grow wrap", [element("h3", "", [title.into().into_any()]), hint]), controls.into_any()])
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
