//! The page's line to the service worker, which Chrome may stop at any time.

use crate::chrome::{self, Port};
use futures::{FutureExt, StreamExt, channel::mpsc};
use gloo_timers::future::TimeoutFuture;
use leptos::{prelude::*, task::spawn_local};
use serde_json::Value;
use std::{collections::BTreeMap, rc::Rc};
use tabwire_protocol::{
    pages::{News, PageRequest},
    panel::{PORT, PanelCommand, PanelState},
};
use wasm_bindgen::prelude::*;

const RETRY_MS: u32 = 250;
/// With no state for this long, the page says so rather than show what may be stale.
const PATIENCE_MS: u32 = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Loading,
    Live,
    Lost,
}

/// Takes the name of some news, and the news.
type Listener = Rc<dyn Fn(&str, &Value)>;

#[derive(Clone, Copy)]
pub struct Worker {
    pub phase: Memo<Phase>,
    pub refusal: RwSignal<Option<String>>,
    /// Counts connections. News may be missed between two, so what relies on it asks again when this changes.
    pub connections: RwSignal<u32>,
    listeners: StoredValue<BTreeMap<u32, Listener>, LocalStorage>,
    state: RwSignal<PanelState>,
    port: StoredValue<Option<Port>, LocalStorage>,
    /// Commands given between two connections. A click on Pause must not be lost.
    unsent: StoredValue<Vec<PanelCommand>>,
}

impl Worker {
    pub fn connect() -> Self {
        let phase = RwSignal::new(Phase::Loading);
        let worker = Self {
            phase: Memo::new(move |_| phase.get()),
            refusal: RwSignal::new(None),
            connections: RwSignal::new(0),
            listeners: StoredValue::new_local(BTreeMap::new()),
            state: RwSignal::default(),
            port: StoredValue::new_local(None),
            unsent: StoredValue::default(),
        };
        spawn_local(worker.stay_connected(phase));
        // The person may be back from Chrome's own settings.
        window_event_listener(leptos::ev::focus, move |_| worker.send(PanelCommand::Refresh));
        worker
    }

    /// One part of the state. What reads it is redrawn only when that part changes, so focus stays where it is.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        part: impl Fn(&PanelState) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| self.state.with(&part))
    }

    pub fn send(self, command: PanelCommand) {
        if command != PanelCommand::Refresh {
            self.refusal.set(None);
        }
        let text = serde_json::to_string(&command).unwrap_or_default();
        if !self.port.with_value(|port| port.as_ref().is_some_and(|port| port.post(&text).is_ok())) {
            self.unsent.update_value(|unsent| unsent.push(command));
        }
    }

    /// An error is in words for the person.
    pub async fn ask<R: PageRequest>(self, request: R) -> Result<R::Answer, String> {
        let text = serde_json::to_string(&(R::NAME, request)).map_err(|error| error.to_string())?;
        serde_json::from_str(&exchange(&text, R::PATIENCE_MS).await?).map_err(|error| error.to_string())?
    }

    /// Calls `handler` with each piece of such news, for as long as the calling view lives.
    pub fn on<N: News>(self, handler: impl Fn(N) + 'static) {
        let id = self.listeners.read_value().keys().last().map_or(0, |last| last + 1);
        let listener = move |name: &str, news: &Value| {
            if name == N::NAME
                && let Ok(news) = N::deserialize(news)
            {
                handler(news);
            }
        };
        self.listeners.write_value().insert(id, Rc::new(listener));
        on_cleanup(move || drop(self.listeners.write_value().remove(&id)));
    }

    /// A click handler that sends `command`.
    pub fn sender(self, command: PanelCommand) -> impl Fn() + Clone + Send + Sync + 'static {
        move || self.send(command.clone())
    }

    async fn stay_connected(self, phase: RwSignal<Phase>) {
        let mut patience = None;
        loop {
            patience.get_or_insert_with(|| {
                gloo_timers::callback::Timeout::new(PATIENCE_MS, move || phase.set(Phase::Lost))
            });
            if let Some(port) = chrome::connect(PORT) {
                let mut messages = messages_from(&port);
                self.port.set_value(Some(port));
                while let Some(text) = messages.next().await {
                    if let Ok((name, news)) = serde_json::from_str::<(&str, Value)>(&text) {
                        let listeners: Vec<_> = self.listeners.read_value().values().cloned().collect();
                        listeners.iter().for_each(|listener| listener(name, &news));
                        continue;
                    }
                    let Ok(mut state) = serde_json::from_str::<PanelState>(&text) else { continue };
                    if patience.take().is_some() {
                        *self.connections.write() += 1;
                    }
                    let unsent = std::mem::take(&mut *self.unsent.write_value());
                    unsent.into_iter().for_each(|command| self.send(command));
                    if let Some(refusal) = state.refusal.take() {
                        self.refusal.set(Some(refusal));
                    }
                    self.state.set(state);
                    phase.set(Phase::Live);
                }
                self.port.set_value(None);
            }
            TimeoutFuture::new(RETRY_MS).await;
        }
    }
}

async fn exchange(text: &str, patience_ms: u32) -> Result<String, String> {
    let answer = futures::select! {
        answer = chrome::send_message(text).fuse() => answer.ok().and_then(|answer| answer.as_string()),
        () = TimeoutFuture::new(patience_ms).fuse() => None,
    };
    answer
        .ok_or_else(|| "tabwire did not answer, so this may or may not have been done. Reload the page to see.".into())
}

/// Ends when the port closes.
fn messages_from(port: &Port) -> mpsc::UnboundedReceiver<String> {
    let (sender, messages) = mpsc::unbounded();
    let closer = sender.clone();
    let on_message = Closure::<dyn Fn(JsValue)>::new(move |text: JsValue| {
        let _ = text.as_string().map(|text| sender.unbounded_send(text));
    });
    port.on_message().listen(on_message.into_js_value().unchecked_ref());
    port.on_disconnect().listen(Closure::once_into_js(move || closer.close_channel()).unchecked_ref());
    messages
}
