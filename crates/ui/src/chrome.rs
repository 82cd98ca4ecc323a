//! The few browser calls that a page must make itself, because they need its port or the person's click.

use futures::FutureExt;
use js_sys::{Array, Function, JSON, Promise, Reflect};
use serde_json::{Value, json};
use tabwire_protocol::panel::{Deed, SCRIPTS_PERMISSION};
use tabwire_web::WebError;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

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
    #[wasm_bindgen(method, js_name = removeListener)]
    fn stop_listening(this: &Event, listener: &Function);

    type OffscreenCanvas;
    #[wasm_bindgen(constructor)]
    fn new(width: f64, height: f64) -> OffscreenCanvas;
    #[wasm_bindgen(catch, js_name = createImageBitmap)]
    async fn decode_image(image: &Blob) -> Result<JsValue, JsValue>;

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
    /// In `extension/pages.js`.
    #[wasm_bindgen(catch, js_name = guardSandbox)]
    pub async fn guard_sandbox(scope: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    fn write_clipboard(text: &str) -> Promise;
}

fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap_or_default()
}

fn at(from: &JsValue, path: &str) -> Result<JsValue, JsValue> {
    path.split('.').try_fold(from.clone(), |holder, key| Reflect::get(&holder, &key.into()))
}

fn invoke(holder: &JsValue, method: &str, args: &Array) -> Result<JsValue, JsValue> {
    at(holder, method)?.dyn_into::<Function>()?.apply(holder, args)
}

/// Calls `chrome.PATH` with a JSON list. It does so at once, awaited or not, and so within the person's click.
pub fn call(path: &str, args: Value) -> impl Future<Output = Result<Value, String>> + use<> {
    let (api, method) = path.rsplit_once('.').unwrap_or_default();
    let api = at(&js_sys::global(), &format!("chrome.{api}"));
    let called = api.and_then(|api| invoke(&api, method, to_js(&args).unchecked_ref()));
    let called = called.map(|result| JsFuture::from(Promise::resolve(&result)));
    async move {
        let answer = async { JSON::stringify(&called?.await?) }.await;
        let answer =
            answer.map_err(|error| at(&error, "message").ok().and_then(|why| why.as_string()).unwrap_or_default())?;
        Ok(answer.as_string().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }
}

/// Calls `heard` on each `chrome.EVENT`, for as long as the calling view lives.
pub fn on(event: &str, heard: impl Fn() + 'static) {
    use leptos::prelude::{StoredValue, WithValue, on_cleanup};
    let Ok(event) = at(&js_sys::global(), &format!("chrome.{event}")).map(Event::unchecked_from_js) else { return };
    let listener: Function = Closure::<dyn Fn()>::new(heard).into_js_value().unchecked_into();
    event.listen(&listener);
    let listening = StoredValue::new_local((event, listener));
    on_cleanup(move || listening.with_value(|(event, listener)| event.stop_listening(listener)));
}

/// Opens one of the extension's own pages in a new tab.
pub fn open_page(path: &str) {
    tabs_create(to_js(&json!({"url": path})));
}

/// Opens the side panel in this window. Chrome allows that only just after a click.
pub async fn open_side_panel() -> Result<Value, String> {
    let window = call("windows.getCurrent", json!([])).await?;
    call("sidePanel.open", json!([{"windowId": window["id"]}])).await
}

/// Any image that Chrome can read, on white, with no side longer than `side`.
pub async fn as_jpeg(image: &Blob, side: f64) -> Result<Blob, JsValue> {
    let bitmap = decode_image(image).await?;
    let [width, height] =
        ["width", "height"].map(|key| at(&bitmap, key).ok().and_then(|it| it.as_f64()).unwrap_or(1.0));
    let [width, height] = [width, height].map(|length| (length * (side / width.max(height)).min(1.0)).ceil());
    let (canvas, whole) = (OffscreenCanvas::new(width, height), Array::from(&to_js(&json!([0, 0, width, height]))));
    let pen = invoke(&canvas, "getContext", &Array::of1(&"2d".into()))?;
    Reflect::set(&pen, &"fillStyle".into(), &"white".into())?;
    invoke(&pen, "fillRect", &whole)?;
    invoke(&pen, "drawImage", &Array::of1(&bitmap).concat(&whole))?;
    let encoding =
        invoke(&canvas, "convertToBlob", &Array::of1(&to_js(&json!({"type": "image/jpeg", "quality": 0.85}))))?;
    Ok(JsFuture::from(Promise::resolve(&encoding)).await?.unchecked_into())
}

/// Scrolls an element into view. `place` is as the `block` option of `scrollIntoView`.
pub fn scroll_to(element: &web_sys::Element, place: &str) {
    let _ = invoke(element, "scrollIntoView", &Array::of1(&to_js(&json!({"block": place}))));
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
