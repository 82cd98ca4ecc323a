//! Dialogs. The browser's own `<dialog>` keeps the focus inside, closes on Escape and gives the focus back.

use super::{Icon, all, block, button, button_for, icon_button, text, text_in, when};
use leptos::{html::Dialog, prelude::*};
use std::sync::Arc;

/// `content` is drawn afresh each time it opens.
pub fn dialog(title: &str, open: RwSignal<bool>, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    modal(title.to_owned(), open, Box::new(content))
}

fn modal(title: String, open: RwSignal<bool>, content: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
    let (node, is_shown) = (NodeRef::<Dialog>::new(), StoredValue::new(false));
    Effect::new(move || match (node.get(), open.get()) {
        // Its content must be there first, to take the focus.
        (Some(dialog), true) => request_animation_frame(move || {
            if open.try_get_untracked() == Some(true) {
                is_shown.set_value(dialog.show_modal().is_ok());
            }
        }),
        (Some(dialog), false) => {
            is_shown.set_value(false);
            dialog.close();
        }
        (None, _) => {}
    });
    let name = title.clone();
    let inside = when(
        move || open.get(),
        move || {
            let close = block("close", [icon_button(Icon::CLOSE, "Close", move || open.set(false))]);
            block("stack", [text_in("h2", "wrap", &title), content(), close])
        },
    );
    let closed = move |_| {
        // The event comes late, by when the dialog may be gone, open again or about to be.
        if node.try_get_untracked().flatten().is_some_and(|dialog| !dialog.open() && is_shown.get_value()) {
            open.try_set(false);
        }
    };
    view! { <dialog class="dialog" aria-label=name node_ref=node on:close=closed>{inside}</dialog> }.into_any()
}

/// A button for what cannot be undone. It asks `question`, and the dialog's button says "Yes, " and the label.
pub fn confirm(label: &str, about: &str, question: &str, action: impl Fn() + Send + Sync + 'static) -> AnyView {
    let (open, action) = (RwSignal::new(false), Arc::new(action) as Arc<dyn Fn() + Send + Sync>);
    let (question, yes) = (question.to_owned(), format!("Yes, {}", label.to_lowercase()));
    let content = move || {
        let action = action.clone();
        let agree = move || {
            open.set(false);
            action();
        };
        let buttons = [button("", "Cancel", move || open.set(false)), button("danger", &yes, agree)];
        all([text("wrap", &question), block("row end", buttons)])
    };
    let title = format!("{label} {about}");
    all([button_for("quiet danger", label, about, move || open.set(true)), dialog(title.trim(), open, content)])
}
