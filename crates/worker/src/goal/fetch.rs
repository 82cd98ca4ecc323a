//! The models' HTTP, through the worker's own `fetch`. The relay thus needs no TLS, and a model works with no relay.

use async_trait::async_trait;
use futures::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use js_sys::{JSON, Reflect};
use serde_json::json;
use std::pin::pin;
use tabwire_models::http::{Http, NoResponse, Request, Response};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type AbortController;
    #[wasm_bindgen(constructor)]
    fn new() -> AbortController;
    #[wasm_bindgen(method, getter)]
    fn signal(this: &AbortController) -> JsValue;
    #[wasm_bindgen(method)]
    fn abort(this: &AbortController);

    type Fetched;
    #[wasm_bindgen(catch)]
    async fn fetch(url: &str, options: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn status(this: &Fetched) -> u16;
    #[wasm_bindgen(method, getter)]
    fn headers(this: &Fetched) -> FetchedHeaders;
    #[wasm_bindgen(method, catch)]
    async fn text(this: &Fetched) -> Result<JsValue, JsValue>;

    type FetchedHeaders;
    #[wasm_bindgen(method)]
    fn get(this: &FetchedHeaders, name: &str) -> Option<String>;
}

/// Ends the request when its future is dropped, so that a cancelled run does not keep a model at work.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub struct Fetch;

async fn post(request: &Request) -> Result<Response, JsValue> {
    let headers: Vec<_> =
        request.headers.iter().cloned().chain([("content-type", "application/json".into())]).collect();
    let body = request.body.to_string();
    let options =
        json!({"method": "POST", "headers": headers, "body": body, "credentials": "omit", "redirect": "error"});
    let (options, abort) = (JSON::parse(&options.to_string())?, AbortOnDrop(AbortController::new()));
    Reflect::set(&options, &"signal".into(), &abort.0.signal())?;
    let fetched: Fetched = fetch(&request.url, &options).await?.unchecked_into();
    Ok(Response {
        status: fetched.status(),
        retry_after: fetched.headers().get("retry-after"),
        retry_after_ms: fetched.headers().get("retry-after-ms"),
        body: fetched.text().await?.as_string().unwrap_or_default(),
    })
}

#[async_trait(?Send)]
impl Http for Fetch {
    async fn post(&self, request: &Request, timeout_ms: u32) -> Result<Response, NoResponse> {
        match select(pin!(post(request)), TimeoutFuture::new(timeout_ms)).await {
            Either::Left((response, _)) => response.map_err(|_| NoResponse::Unreachable),
            Either::Right(_) => Err(NoResponse::TimedOut),
        }
    }

    async fn pause(&self, ms: u32) {
        TimeoutFuture::new(ms).await;
    }
}
