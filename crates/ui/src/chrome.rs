//! The few browser calls that a page must make itself, because they need its port or the person's click.

use futures::FutureExt;
use js_sys::{Function, JSON, Promise};
use serde_json::{Value, json};
use tabwire_protocol::panel::{Deed, SCRIPTS_PERMISSION};
use tabwire_web::WebError;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    pub type Port;
    #[wasm_bindgen(method, catch, js_name = postMessage)]
    pub fn post(this: &Port, text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, getter, js_name = onMessage)]
    pub fn on_message(this: &Port) -> Event;
    #[wasm_bindgen(method, getter, js_name = onDisconnect)]
    pub fn on_disconnect(this: &Port) -> Event;

    pub type Event;
    #[wasm_bindgen(method, js_name = addListener)]
    pub fn listen(this: &Event, listener: &Function);

    #[wasm_bindgen(catch, js_namespace = ["chrome", "runtime"], js_name = connect)]
    fn runtime_connect(info: JsValue) -> Result<Port, JsValue>;
    #[wasm_bindgen(catch, js_namespace = ["chrome", "runtime"], js_name = sendMessage)]
    pub async fn send_message(text: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_namespace = ["chrome", "runtime"], js_name = openOptionsPage)]
    pub fn open_settings();
    #[wasm_bindgen(js_namespace = ["chrome", "runtime"], js_name = reload)]
    pub fn restart_extension();
    #[wasm_bindgen(js_namespace = ["chrome", "tabs"], js_name = create)]
    fn tabs_create(properties: JsValue);
    #[wasm_bindgen(js_namespace = ["chrome", "permissions"], js_name = request)]
    fn permissions_request(permissions: JsValue) -> Promise;
    #[wasm_bindgen(catch, js_namespace = ["chrome", "downloads"], js_name = open)]
    fn open_download(id: u32) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, js_namespace = ["chrome", "management"])]
    fn uninstall(id: &str) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, js_namespace = ["chrome", "storage", "local"], js_name = get)]
    async fn all_records() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_namespace = ["chrome", "downloads"], js_name = download)]
    async fn start_download(options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    fn write_clipboard(text: &str) -> Promise;
}

fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap_or_default()
}

pub fn connect(name: &str) -> Option<Port> {
    runtime_connect(to_js(&json!({"name": name}))).ok()
}

/// Opens Chrome's page with "Allow user scripts", which a link cannot. That switch counts only with the permission.
pub fn open_scripts_switch() {
    let id = leptos::prelude::location().host().unwrap_or_default();
    let granted = request_permissions(json!([SCRIPTS_PERMISSION]));
    leptos::task::spawn_local(async move {
        if granted.await {
            tabs_create(to_js(&json!({"url": format!("chrome://extensions/?id={id}")})));
        }
    });
}

/// Does it at once, not when awaited, since Chrome allows it only during a click.
pub fn carry_out(deed: &Deed) -> impl Future<Output = Result<(), String>> + use<> {
    let started = match deed {
        Deed::OpenDownload(id) => open_download(*id),
        Deed::Uninstall(id) => uninstall(id),
    };
    async { JsFuture::from(started?).await }.map(|done| done.map(drop).map_err(|error| WebError::from(error).message))
}

/// Asks at once, not when awaited, since Chrome asks only during a click. Gives whether the person agreed.
pub fn request_permissions(names: Value) -> impl Future<Output = bool> {
    let asked = JsFuture::from(permissions_request(to_js(&json!({"permissions": names}))));
    async { asked.await.is_ok_and(|granted| granted.is_truthy()) }
}

/// All of `storage.local`.
pub async fn records() -> Result<serde_json::Map<String, Value>, WebError> {
    let text = String::from(JSON::stringify(&all_records().await?)?);
    serde_json::from_str(&text).map_err(|error| WebError { name: String::new(), message: error.to_string() })
}

pub async fn download(blob: &web_sys::Blob, name: &str) -> Result<(), WebError> {
    let url = web_sys::Url::create_object_url_with_blob(blob)?;
    Ok(start_download(to_js(&json!({"url": url, "filename": name}))).await.map(drop)?)
}

pub async fn copy(text: &str) -> bool {
    JsFuture::from(write_clipboard(text)).await.is_ok()
}
