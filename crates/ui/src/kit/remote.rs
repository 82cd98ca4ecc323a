//! What a page must ask for, with its loading and error states.

use super::{Tone, block, button, live, nothing, notice, text};
use futures::{FutureExt, future::LocalBoxFuture};
use leptos::{prelude::*, task::spawn_local};
use std::fmt::Display;

pub struct Remote<T: 'static> {
    /// Absent until the first answer. It stays while a newer one is on its way.
    pub value: RwSignal<Option<Result<T, String>>>,
    again: Trigger,
}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Remote<T> {}

/// Asks now, and again when a signal that `ask` reads (before it awaits) changes. A late answer to an old question is dropped.
pub fn load<T, E, F>(ask: impl Fn() -> F + 'static) -> Remote<T>
where
    T: Send + Sync + 'static,
    E: Display,
    F: Future<Output = Result<T, E>> + 'static,
{
    let remote = Remote { value: RwSignal::new(None), again: Trigger::new() };
    let ask = move || {
        let keep = move |answer: Result<T, E>| -> Box<dyn FnOnce()> {
            let answer = answer.map_err(|error| error.to_string());
            Box::new(move || drop(remote.value.try_set(Some(answer))))
        };
        ask().map(keep).boxed_local()
    };
    keep_asking(remote.again, Box::new(ask));
    remote
}

type Asking = LocalBoxFuture<'static, Box<dyn FnOnce()>>;

fn keep_asking(again: Trigger, ask: Box<dyn Fn() -> Asking>) {
    let (asked, answered) = (StoredValue::new(0_u32), StoredValue::new(0_u32));
    Effect::new(move || {
        again.track();
        let (turn, asking) = (asked.get_value() + 1, ask());
        asked.set_value(turn);
        spawn_local(async move {
            let keep = asking.await;
            if answered.try_get_value().is_some_and(|newest| newest < turn) {
                answered.set_value(turn);
                keep();
            }
        });
    });
}

impl<T: Clone + Send + Sync + 'static> Remote<T> {
    pub fn reload(self) {
        if !self.again.is_disposed() {
            self.again.notify();
        }
    }

    /// The newest answer, if it was no error.
    pub fn get(self) -> Option<T> {
        self.value.try_get().flatten()?.ok()
    }

    /// Draws afresh for each answer.
    pub fn view(self, draw: impl Fn(T) -> AnyView + Send + Sync + 'static) -> AnyView {
        live(move || match self.value.get() {
            None => loading(),
            Some(Err(why)) => failed(&why, button("", "Try again", move || self.reload())),
            Some(Ok(value)) => untrack(|| draw(value)),
        })
    }
}

pub fn loading() -> AnyView {
    view! { <p class="loading" role="status">"Loading…"</p> }.into_any()
}

pub fn error(why: &str) -> AnyView {
    failed(why, nothing())
}

/// An error with what the person can do about it.
pub fn failed(why: &str, remedy: AnyView) -> AnyView {
    let content = notice(Tone::Bad, block("row", [text("grow", why), remedy]));
    view! { <div role="alert">{content}</div> }.into_any()
}

/// Shows the error while there is one.
pub fn fault(why: RwSignal<Option<String>>) -> AnyView {
    live(move || why.get().map_or_else(nothing, |why| error(&why)))
}
