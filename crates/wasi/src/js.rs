//! The web APIs that only this Worker uses.

use js_sys::{Array, Function, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    /// A `FileSystemFileHandle`.
    pub type Closed;
    #[wasm_bindgen(method, catch, js_name = createSyncAccessHandle)]
    pub async fn open(this: &Closed, options: &Object) -> Result<JsValue, JsValue>;

    /// A `FileSystemSyncAccessHandle`. While one is open, its file cannot be removed.
    pub type Handle;
    #[wasm_bindgen(method, catch)]
    pub fn read(this: &Handle, into: &Uint8Array, options: &Object) -> Result<u32, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn write(this: &Handle, from: &Uint8Array, options: &Object) -> Result<f64, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn truncate(this: &Handle, size: f64) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn close(this: &Handle);

    #[wasm_bindgen(js_namespace = ["navigator", "locks"], js_name = request)]
    fn request_lock(name: &str, granted: &JsValue) -> Promise;

    pub type Response;
    #[wasm_bindgen(constructor)]
    pub fn new(body: &Joined) -> Response;
    #[wasm_bindgen(catch)]
    pub async fn fetch(url: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = Blob)]
    pub type Joined;
    #[wasm_bindgen(constructor, js_class = "Blob")]
    pub fn new(parts: &Array, options: &Object) -> Joined;
    #[wasm_bindgen(method, js_class = "Blob")]
    pub fn slice(this: &Joined, start: f64, end: f64) -> Joined;

    #[wasm_bindgen(catch, js_namespace = WebAssembly, js_name = compileStreaming)]
    pub async fn compile(response: &JsValue) -> Result<JsValue, JsValue>;

    /// An import that may give a promise, for which the module's stack waits.
    pub type Suspending;
    #[wasm_bindgen(constructor, js_namespace = WebAssembly)]
    pub fn new(import: &JsValue) -> Suspending;
    /// An export under which such imports may be called.
    #[wasm_bindgen(js_namespace = WebAssembly)]
    pub fn promising(export: &Function) -> Function;

    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    pub fn fill_randomly(bytes: &Uint8Array);
    #[wasm_bindgen(js_namespace = crypto, js_name = randomUUID)]
    pub fn random_id() -> String;
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub fn running_ms() -> f64;
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(then: &Function, ms: f64);
}

pub fn set(object: &Object, key: &str, value: impl Into<JsValue>) {
    let _ = Reflect::set(object, &key.into(), &value.into());
}

pub fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

pub fn object(key: &str, value: impl Into<JsValue>) -> Object {
    let object = Object::new();
    set(&object, key, value);
    object
}

pub async fn sleep(ms: f64) {
    let _ = JsFuture::from(Promise::new(&mut |then, _| set_timeout(&then, ms.min(i32::MAX.into())))).await;
}

/// Does `work` while no other Worker holds the lock. It is free again on return, however long the module then runs.
pub async fn locked<T>(name: &str, work: impl Future<Output = T>) -> T {
    let (grant, granted) = futures::channel::oneshot::channel();
    let hold = Closure::once_into_js(move || {
        let mut grant = Some(grant);
        Promise::new(&mut |release, _| drop(grant.take().map(|grant| grant.send(release))))
    });
    let released = JsFuture::from(request_lock(name, &hold));
    let release = granted.await;
    let result = work.await;
    let _ = release.map(|release| release.call0(&JsValue::NULL));
    let _ = released.await;
    result
}
