//! Workers under the offscreen page, since a service worker cannot start any. See `extension/offscreen.js`.

use crate::js;
use async_trait::async_trait;
use futures::{FutureExt, lock::Mutex};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Promise};
use serde_json::json;
use std::rc::Rc;
use tabwire_engine::platform::{BrowserError, BrowserResult, Job, Jobs};
use tabwire_web::{Line, MessagePort};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

const PAGE: &str = "offscreen.html";
/// The page stays this long after its last job: less than Chrome lets an idle service worker live.
const LINGER_MS: u32 = 20_000;

#[wasm_bindgen]
extern "C" {
    type MessageChannel;
    #[wasm_bindgen(constructor)]
    fn new() -> MessageChannel;
    #[wasm_bindgen(method, getter)]
    fn port1(this: &MessageChannel) -> MessagePort;
    #[wasm_bindgen(method, getter)]
    fn port2(this: &MessageChannel) -> JsValue;
}

/// The page as a service worker's client. Each job shares it, so the count tells whether any is left.
type Page = Rc<Mutex<Option<JsValue>>>;

#[derive(Default)]
pub struct Offscreen(Page);

struct Worker {
    line: Line,
    /// The page reports a failure on it, and ends the Worker at any message.
    control: Line,
    page: Page,
}

async fn find_page() -> BrowserResult<Option<JsValue>> {
    let all = Array::of1(&js::to_js(&json!({"includeUncontrolled": true})));
    let finding = JsFuture::from(Promise::resolve(&js::invoke(&js::global("clients"), "matchAll", &all)?));
    let clients: Array = finding.await.map_or_else(|_| Array::new(), JsCast::unchecked_into);
    let url = format!("{}/{PAGE}", js::text(&js_sys::global(), "location.origin"));
    Ok(clients.iter().find(|client| js::text(client, "url") == url))
}

/// Ends every job, even those of an instance that has panicked.
pub fn close_offscreen() -> impl Future<Output = ()> {
    js::run("offscreen.closeDocument", json!([])).map(drop)
}

#[async_trait(?Send)]
impl Jobs for Offscreen {
    async fn start(&self, kind: &str) -> BrowserResult<Box<dyn Job>> {
        let mut page = self.0.lock().await;
        if page.is_none() {
            // One that an earlier service worker left may be half loaded.
            close_offscreen().await;
            let why = "Runs each agent, script and tool in a Worker that can be stopped.";
            js::run("offscreen.createDocument", json!([{"url": PAGE, "reasons": ["WORKERS"], "justification": why}]))
                .await?;
            *page = find_page().await?;
        }
        let client = page.as_ref().ok_or_else(|| BrowserError::Other("the offscreen page did not open".into()))?;
        let (line, control) = (MessageChannel::new(), MessageChannel::new());
        js::invoke(client, "postMessage", &Array::of2(&kind.into(), &Array::of2(&line.port2(), &control.port2())))?;
        Ok(Box::new(Worker {
            line: Line::new(line.port1()),
            control: Line::new(control.port1()),
            page: self.0.clone(),
        }))
    }
}

#[async_trait(?Send)]
impl Job for Worker {
    fn send(&self, text: &str) {
        self.line.send(text);
    }

    async fn next(&self) -> BrowserResult<String> {
        futures::select_biased! {
            text = self.line.next().fuse() => Ok(text),
            thrown = self.control.next().fuse() => {
                tabwire_protocol::log!(Error, "a Worker failed");
                Err(BrowserError::Other(thrown))
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.control.send("end");
        let page = self.page.clone();
        spawn_local(async move {
            TimeoutFuture::new(LINGER_MS).await;
            let mut client = page.lock().await;
            if Rc::strong_count(&page) == 2 && client.take().is_some() {
                close_offscreen().await;
            }
        });
    }
}
