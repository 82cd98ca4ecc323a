//! Plain elements. They all share one view type, so a page built from them compiles far faster than from `view!`.

use leptos::{html::custom, prelude::*};

pub fn element(tag: &'static str, class: &str, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    fn draw(tag: &'static str, class: &str, children: Vec<AnyView>) -> AnyView {
        custom(tag).class((!class.is_empty()).then(|| class.to_owned())).child(children).into_any()
    }
    draw(tag, class, children.into_iter().collect())
}

pub fn block(class: &str, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    element("div", class, children)
}

/// Several views as one, with no element around them.
pub fn all(children: impl IntoIterator<Item = AnyView>) -> AnyView {
    children.into_iter().collect::<Vec<_>>().into_any()
}

pub fn plain(text: &str) -> AnyView {
    text.to_owned().into_any()
}

pub fn text(class: &str, text: &str) -> AnyView {
    text_in("p", class, text)
}

pub fn text_in(tag: &'static str, class: &str, text: &str) -> AnyView {
    element(tag, class, [plain(text)])
}

/// Draws afresh whenever a signal that `draw` reads changes.
pub fn live(draw: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(draw: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        // Leptos would patch the old elements in place, and so carry focus and typed text over to unrelated ones.
        // A change of side makes it build new ones.
        let mut is_left = false;
        (move || {
            is_left = !is_left;
            if is_left { leptos::either::Either::Left(draw()) } else { leptos::either::Either::Right(draw()) }
        })
        .into_any()
    }
    erased(Box::new(draw))
}

/// Draws while `shown` holds, and only once for as long as it does.
pub fn when(
    shown: impl Fn() -> bool + Send + Sync + 'static,
    draw: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let shown = Memo::new(move |_| shown());
    live(move || if shown.get() { untrack(&draw) } else { super::nothing() })
}

/// `href` must be ours, or checked: it is not looked at here.
pub fn link(href: &str, label: &str) -> AnyView {
    link_with("", href, plain(label))
}

/// A web address opens in a new tab, which learns nothing of this one. So does the settings page from the hub, where
/// a task may be half written.
pub fn link_with(class: &str, href: &str, content: AnyView) -> AnyView {
    let target = (href.contains("://") || href.starts_with("settings.html")).then_some("_blank");
    view! { <a class=class.to_owned() href=href.to_owned() target=target rel="noreferrer">{content}</a> }.into_any()
}

pub fn nav_link(href: &str, is_current: Memo<bool>, content: AnyView) -> AnyView {
    let current = move || is_current.get().then_some("page");
    view! { <a class="nav-link" href=href.to_owned() aria-current=current>{content}</a> }.into_any()
}

/// The frame of a page of the hub.
pub fn page(title: &str, about: &str, actions: AnyView, body: AnyView) -> AnyView {
    let heading = block("grow stack tight wrap", [text_in("h1", "", title), text("muted", about)]);
    block("page stack", [element("header", "row", [heading, actions]), body])
}

/// The buttons of a tab list. The caller draws what `chosen` stands for.
pub fn tabs(label: &str, titles: &[&str], chosen: RwSignal<usize>) -> AnyView {
    let (count, list) = (titles.len(), NodeRef::<leptos::html::Div>::new());
    let keys = move |event: leptos::ev::KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowRight" => (chosen.get_untracked() + 1) % count,
            "ArrowLeft" => (chosen.get_untracked() + count - 1) % count,
            "Home" => 0,
            "End" => count - 1,
            _ => return,
        };
        event.prevent_default();
        chosen.set(next);
        if let Some(list) = list.get_untracked() {
            focus_in(&list, &format!("button:nth-of-type({})", next + 1));
        }
    };
    let buttons = titles.iter().enumerate().map(|(index, title)| {
        let selected = move || (chosen.get() == index).to_string();
        let order = move || if chosen.get() == index { "0" } else { "-1" };
        let title = plain(title);
        view! { <button type="button" role="tab" aria-selected=selected tabindex=order on:click=move |_| chosen.set(index)>{title}</button> }
            .into_any()
    });
    let buttons = all(buttons);
    view! { <div class="tabs" role="tablist" aria-label=label.to_owned() node_ref=list on:keydown=keys>{buttons}</div> }
        .into_any()
}

pub fn focus_in(parent: &web_sys::Element, selector: &str) {
    use wasm_bindgen::JsCast;
    if let Ok(Some(found)) = parent.query_selector(selector) {
        let _ = found.unchecked_ref::<web_sys::HtmlElement>().focus();
    }
}

/// Focuses an element that is about to be drawn.
pub fn focus_soon(selector: &'static str) {
    request_animation_frame(move || document().document_element().iter().for_each(|root| focus_in(root, selector)));
}

/// Scrolls to an element that is about to be drawn. `place` is `nearest`, `center` or `end`.
pub fn reveal(selector: &str, place: &'static str) {
    let selector = selector.to_owned();
    request_animation_frame(move || {
        if let Ok(Some(found)) = document().query_selector(&selector) {
            crate::chrome::scroll_to(&found, place);
        }
    });
}
