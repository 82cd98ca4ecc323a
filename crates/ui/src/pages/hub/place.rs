//! What outlasts a page: where the side panel was, and a task on its way from the address bar.

use super::state::Hub;
use crate::{chrome, route};
use leptos::{prelude::*, task::spawn_local};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabwire_protocol::{
    hub::ThreadId,
    register::{self, Kept},
};

#[derive(Serialize, Deserialize)]
struct Place {
    route: String,
    agent: String,
    /// What was being written there.
    text: String,
}

/// Chrome empties `storage.session` when the extension changes, so there is never another version in it.
async fn read(kept: Kept) -> Value {
    chrome::call("storage.session.get", json!([kept.name])).await.unwrap_or_default()[kept.name]["data"].take()
}

fn thread_of(route: &str) -> Option<ThreadId> {
    route.strip_prefix("tasks/")?.split('/').next()?.parse().ok()
}

/// Goes back to where the panel was, says when it has, and from then on keeps the place.
pub fn keep(hub: Hub) -> RwSignal<bool> {
    let (is_restored, route) = (RwSignal::new(false), route::current());
    spawn_local(async move {
        if let Ok(place) = serde_json::from_value::<Place>(read(register::SIDE_PANEL).await) {
            hub.draft(None).agent.set(place.agent);
            hub.draft(thread_of(&place.route)).text.set(place.text);
            route::replace(&place.route);
        }
        is_restored.try_set(true);
    });
    Effect::new(move || {
        route.track();
        if is_restored.get() {
            let route = route::read();
            let place =
                Place { agent: hub.draft(None).agent.get(), text: hub.draft(thread_of(&route)).text.get(), route };
            let kept = register::SIDE_PANEL;
            drop(chrome::call("storage.session.set", json!([{kept.name: {"version": kept.version, "data": place}}])));
        }
    });
    is_restored
}

/// The task that the person typed in the address bar, once. It is never in the address, where a reload or another
/// extension could send it.
pub async fn take_typed_task() -> Option<String> {
    let text = read(register::TYPED_TASK).await.as_str()?.to_owned();
    chrome::call("storage.session.remove", json!([register::TYPED_TASK.name])).await.ok()?;
    Some(text)
}
