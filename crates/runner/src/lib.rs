//! The entry point of the Worker in which one hub run lives.

use async_trait::async_trait;
use gloo_timers::callback::Interval;
use std::rc::Rc;
use tabwire_agent::{Brief, Hub, Model, Order, PULSE_MS, Report};
use tabwire_models::{
    Fetch, ModelError, Provider,
    chat::{Chat, Completion, Progress},
};
use tabwire_web::{Line, MessagePort};
use wasm_bindgen::prelude::*;

struct ServiceWorker(Line);

#[async_trait(?Send)]
impl Hub for ServiceWorker {
    fn report(&self, report: Report) {
        self.0.send(&serde_json::to_string(&report).unwrap_or_default());
    }

    async fn order(&self) -> Option<Order> {
        serde_json::from_str(&self.0.next().await).ok()
    }
}

struct Remote {
    provider: Provider,
    context_tokens: u32,
}

#[async_trait(?Send)]
impl Model for Remote {
    fn context_tokens(&self) -> u32 {
        self.context_tokens
    }

    async fn chat(
        &self,
        chat: &Chat<'_>,
        progress: &mut dyn for<'a> FnMut(Progress<'a>),
    ) -> Result<Completion, ModelError> {
        self.provider.chat(&Fetch, chat, progress).await
    }
}

#[wasm_bindgen]
pub async fn serve(port: MessagePort) -> Result<(), JsError> {
    console_error_panic_hook::set_once();
    tabwire_web::log::forward();
    let hub = Rc::new(ServiceWorker(Line::new(port)));
    let pulsing = hub.clone();
    let _pulse = Interval::new(PULSE_MS, move || pulsing.report(Report::Alive));
    let Brief { provider, system, fence, turns } = serde_json::from_str(&hub.0.next().await)?;
    let model = Remote { context_tokens: provider.usable_context(&Fetch).await, provider };
    let ended = tabwire_agent::run(&*hub, &model, system, fence, turns).await;
    ended.ok_or_else(|| JsError::new("the hub sent an order out of turn"))
}
