//! A request that the person sets off, with its waiting and its error.

use super::{fault, live, nothing, text};
use leptos::{prelude::*, task::spawn_local};

#[derive(Clone, Copy, Default)]
pub struct Attempt {
    doing: RwSignal<Option<&'static str>>,
    pub fault: RwSignal<Option<String>>,
}

impl Attempt {
    /// Says `doing` meanwhile, and calls `then` if the view is still there. A second press while it says so does nothing.
    pub fn run<T>(
        self,
        doing: &'static str,
        work: impl Future<Output = Result<T, String>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        if self.doing.get_untracked().is_some_and(|now| now == doing && !doing.is_empty()) {
            return;
        }
        self.doing.set(Some(doing));
        self.fault.set(None);
        spawn_local(async move {
            let done = work.await;
            if self.doing.try_set(None).is_none() {
                done.map_or_else(|why| self.fault.set(Some(why)), then);
            }
        });
    }

    pub fn view(self) -> AnyView {
        let doing =
            live(move || self.doing.get().filter(|it| !it.is_empty()).map_or_else(nothing, |it| text("muted", it)));
        super::all([doing, fault(self.fault)])
    }
}
