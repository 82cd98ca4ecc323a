//! What schedules, hooks and scripts need from the browser.

use async_trait::async_trait;
use js_sys::{Array, Date, Function, Reflect};
use serde_json::{Value, json};
use tabwire_automation::Host;
use tabwire_chrome::js;
use tabwire_engine::platform::BrowserResult;
use tabwire_models::{Fetch, http::Http};
use wasm_bindgen::{JsCast, JsValue};

pub struct Browser;

#[async_trait(?Send)]
impl Host for Browser {
    async fn chrome(&self, path: &str, args: Value) -> BrowserResult<Value> {
        js::call(path, args).await
    }

    fn listen(&self, event: &str, on: bool) {
        let listener = js::invoke(&js::global("glue"), "listenerFor", &Array::of1(&format!("hook:{event}").into()));
        let method = format!("{event}.{}Listener", if on { "add" } else { "remove" });
        // An API is missing until its permission is granted.
        let _ = listener.and_then(|listener| js::invoke(&js::global("chrome"), &method, &Array::of1(&listener)));
    }

    fn http(&self) -> &dyn Http {
        &Fetch
    }

    fn zone(&self, name: Option<&str>) -> Option<Box<dyn Fn(i64) -> i64>> {
        let Some(name) = name else {
            return Some(Box::new(|at| {
                (Date::new(&JsValue::from(at as f64)).get_timezone_offset() * -60_000.0) as i64
            }));
        };
        let options = js::to_js(&json!(["en-US", {"timeZone": name, "timeZoneName": "longOffset"}]));
        let format =
            Reflect::construct(js::global("Intl.DateTimeFormat").unchecked_ref::<Function>(), options.unchecked_ref())
                .ok()?;
        let offset = move |at: i64| {
            // Such as `3/8/2026, GMT-04:00`, or no offset at all for UTC.
            let written = js::invoke(&format, "format", &Array::of1(&(at as f64).into())).ok()?.as_string()?;
            let (hours, minutes) = written.split_once("GMT")?.1.split_once(':')?;
            let size = hours.get(1..)?.parse::<i64>().ok()? * 60 + minutes.parse::<i64>().ok()?;
            Some(size * if hours.starts_with('+') { 60_000 } else { -60_000 })
        };
        Some(Box::new(move |at| offset(at).unwrap_or(0)))
    }
}
