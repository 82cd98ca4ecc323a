//! HTTP through the `fetch` of a service worker, Worker or page. The relay thus needs no TLS, and a model no relay.

use crate::http::{BodyError, Http, Request, Response, within};
use async_trait::async_trait;
use futures::stream::{StreamExt, try_unfold};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Date, JSON, Reflect, Uint8Array};
use serde_json::json;
use wasm_bindgen::prelude::*;

const SEND_OFF_MS: u32 = 10_000;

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
    fn headers(this: &Fetched) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn body(this: &Fetched) -> Option<FetchedBody>;

    type FetchedBody;
    #[wasm_bindgen(method, js_name = getReader)]
    fn reader(this: &FetchedBody) -> BodyReader;

    type BodyReader;
    #[wasm_bindgen(method, catch)]
    async fn read(this: &BodyReader) -> Result<JsValue, JsValue>;
}

/// Ends the request when its future or body is dropped, so that a cancelled run does not keep a model at work.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Follows no redirect, so that a key and the text of pages reach only the approved host.
pub struct Fetch;

/// Follows redirects, so it is only for requests that hold nothing private.
pub struct PublicFetch;

impl Fetch {
    /// Sends a request whose answer nobody waits for.
    pub fn send_off(request: Request) {
        wasm_bindgen_futures::spawn_local(async move { drop(within(&Fetch, SEND_OFF_MS, Fetch.open(&request)).await) });
    }
}

async fn open(request: &Request, redirect: &str) -> Result<Response, JsValue> {
    let options = json!({
        "method": request.method, "headers": request.headers, "credentials": "omit", "redirect": redirect, "cache": "no-store",
    });
    let (options, abort) = (JSON::parse(&options.to_string())?, AbortOnDrop(AbortController::new()));
    Reflect::set(&options, &"signal".into(), &abort.0.signal())?;
    if !request.body.is_null() {
        let body = request.body.as_str().map_or_else(|| request.body.to_string(), Into::into);
        Reflect::set(&options, &"body".into(), &body.into())?;
    }
    let fetched: Fetched = fetch(&request.url, &options).await?.unchecked_into();
    let headers = String::from(JSON::stringify(&Array::from(&fetched.headers()))?);
    let body = try_unfold((fetched.body().map(|body| body.reader()), abort), async |(reader, abort)| {
        let Some(reading) = &reader else { return Ok(None) };
        let read = reading.read().await.and_then(|read| Reflect::get(&read, &"value".into()));
        let chunk = read.map_err(|_| BodyError::Broken)?.dyn_into::<Uint8Array>().ok();
        Ok(chunk.map(|chunk| (chunk.to_vec(), (reader, abort))))
    });
    // A redirect that is not followed hides its status.
    let status = Some(fetched.status()).filter(|status| *status != 0).unwrap_or(302);
    let mut response =
        Response { status, headers: serde_json::from_str(&headers).unwrap_or_default(), body: body.boxed_local() };
    // Only here is there a clock to hold a date against.
    if let Some(date) = response.header("retry-after").filter(|asked| asked.ends_with("GMT")).map(Date::parse) {
        response.headers.push(("retry-after-ms".into(), (date - Date::now()).max(0.0).to_string()));
    }
    Ok(response)
}

#[async_trait(?Send)]
impl Http for Fetch {
    async fn open(&self, request: &Request) -> Option<Response> {
        open(request, "manual").await.ok()
    }

    async fn pause(&self, ms: u32) {
        TimeoutFuture::new(ms).await;
    }
}

#[async_trait(?Send)]
impl Http for PublicFetch {
    async fn open(&self, request: &Request) -> Option<Response> {
        open(request, "follow").await.ok()
    }

    async fn pause(&self, ms: u32) {
        Fetch.pause(ms).await;
    }
}
