//! The page's line to the service worker, which Chrome may stop at any time.

use crate::chrome::{self, Port};
use futures::{StreamExt, channel::mpsc};
use gloo_timers::future::TimeoutFuture;
use leptos::{prelude::*, task::spawn_local};
use tabwire_protocol::panel::{PORT, PanelCommand, PanelState};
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

#[derive(Clone, Copy)]
pub struct Worker {
    pub phase: Memo<Phase>,
    pub refusal: RwSignal<Option<String>>,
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
                let mut states = states_from(&port);
                self.port.set_value(Some(port));
                while let Some(mut state) = states.next().await {
                    patience = None;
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

/// Ends when the port closes.
fn states_from(port: &Port) -> mpsc::UnboundedReceiver<PanelState> {
    let (sender, states) = mpsc::unbounded();
    let closer = sender.clone();
    let on_message = Closure::<dyn Fn(JsValue)>::new(move |text: JsValue| {
        if let Some(state) = text.as_string().and_then(|text| serde_json::from_str(&text).ok()) {
            let _ = sender.unbounded_send(state);
        }
    });
    port.on_message().listen(on_message.into_js_value().unchecked_ref());
    port.on_disconnect().listen(Closure::once_into_js(move || closer.close_channel()).unchecked_ref());
    states
}
