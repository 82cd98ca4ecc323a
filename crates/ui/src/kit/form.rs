//! Fields. Each is named by its label, and described by its hint.

use super::{Icon, all, block, element, icon, nothing, plain, text_in};
use leptos::{ev::SubmitEvent, html::Input, prelude::*};
use web_sys::{File, FileList};

pub fn field(label: &str, hint: &str, value: RwSignal<String>) -> AnyView {
    field_of("text", label, hint, value)
}

/// `kind` is the input's type, such as `password`, `number` or `url`.
pub fn field_of(kind: &'static str, label: &str, hint: &str, value: RwSignal<String>) -> AnyView {
    let (name, about) = (label.to_owned(), hint.to_owned());
    let step = (kind == "number").then_some("any");
    let input = view! {
        <input class="input" type=kind step=step aria-label=name aria-description=about autocomplete="off" spellcheck="false" bind:value=value />
    };
    labelled(label, hint, input.into_any())
}

pub fn area(label: &str, hint: &str, value: RwSignal<String>, rows: u32, is_code: bool) -> AnyView {
    let (name, about) = (label.to_owned(), hint.to_owned());
    let (class, spelling) = if is_code { ("input code", "false") } else { ("input", "true") };
    let input = view! { <textarea class=class rows=rows aria-label=name aria-description=about spellcheck=spelling bind:value=value /> };
    labelled(label, hint, input.into_any())
}

/// `options` holds each value and its label.
pub fn select(label: &str, hint: &str, options: Vec<(String, String)>, value: RwSignal<String>) -> AnyView {
    let options = all(options.into_iter().map(|(own, label)| {
        let wanted = own.clone();
        view! { <option value=own prop:selected=move || value.with(|value| *value == wanted)>{label}</option> }
            .into_any()
    }));
    let (name, about) = (label.to_owned(), hint.to_owned());
    let choose = move |event| value.set(event_target_value(&event));
    let input =
        view! { <select class="input" aria-label=name aria-description=about on:change=choose>{options}</select> };
    labelled(label, hint, input.into_any())
}

fn labelled(label: &str, hint: &str, input: AnyView) -> AnyView {
    let hint = if hint.is_empty() { nothing() } else { text_in("span", "muted small", hint) };
    element("label", "field", [text_in("strong", "", label), input, hint])
}

pub fn search(label: &str, value: RwSignal<String>) -> AnyView {
    let (name, hint) = (label.to_owned(), label.to_owned());
    view! { <input class="input search" type="search" aria-label=name placeholder=hint bind:value=value /> }.into_any()
}

pub fn checkbox(label: &str, on: RwSignal<bool>) -> AnyView {
    let input = view! { <input type="checkbox" aria-label=label.to_owned() bind:checked=on /> };
    element("label", "row wrap", [input.into_any(), plain(label)])
}

/// A checkbox with no signal behind it.
pub fn tick(label: &str, is_on: bool, set: impl Fn(bool) + 'static) -> AnyView {
    let set: Box<dyn Fn(bool)> = Box::new(set);
    let changed = move |event| set(event_target_checked(&event));
    let input = view! { <input type="checkbox" aria-label=label.to_owned() checked=is_on on:change=changed /> };
    element("label", "row wrap", [input.into_any(), plain(label)])
}

pub fn form(children: impl IntoIterator<Item = AnyView>, on_submit: impl Fn() + 'static) -> AnyView {
    fn draw(children: AnyView, on_submit: Box<dyn Fn()>) -> AnyView {
        let submit = move |event: SubmitEvent| {
            event.prevent_default();
            on_submit();
        };
        view! { <form class="form" on:submit=submit>{children}</form> }.into_any()
    }
    draw(all(children), Box::new(on_submit))
}

pub fn submit(label: &str) -> AnyView {
    text_in("button", "button primary", label)
}

/// Opens the system's file picker. `accept` is as the input's attribute.
pub fn file_button(label: &str, accept: &'static str, take: impl Fn(Vec<File>) + 'static) -> AnyView {
    file_picker(label, accept, None, Box::new(take))
}

/// With a `sign`, the button shows only that.
pub fn file_picker(label: &str, accept: &'static str, sign: Option<Icon>, take: Box<dyn Fn(Vec<File>)>) -> AnyView {
    let input = NodeRef::<Input>::new();
    let picked = move |_| {
        let Some(input) = input.get_untracked() else { return };
        let files = files_of(input.files());
        // So that the same file can be picked again.
        input.set_value("");
        if !files.is_empty() {
            take(files);
        }
    };
    let open = move || input.get_untracked().iter().for_each(|input| input.click());
    let button = match sign {
        Some(sign) => super::icon_button(sign, label, open),
        None => super::button_with("button", all([icon(Icon::FILE), plain(label)]), open),
    };
    let input = view! { <input type="file" hidden multiple accept=accept node_ref=input on:change=picked /> };
    block("row", [button, input.into_any()])
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect()).unwrap_or_default()
}
