//! Text for whichever of the extension's pages and workers listen.

use futures::channel::mpsc;
use js_sys::Reflect;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type BroadcastChannel;
    #[wasm_bindgen(constructor)]
    fn new(name: &str) -> BroadcastChannel;
    #[wasm_bindgen(method, js_name = postMessage)]
    fn post(this: &BroadcastChannel, text: &str);
    #[wasm_bindgen(method, setter = onmessage)]
    fn listen(this: &BroadcastChannel, listener: &JsValue);
    #[wasm_bindgen(method)]
    fn close(this: &BroadcastChannel);
}

pub fn send(name: &str, text: &str) {
    let channel = BroadcastChannel::new(name);
    channel.post(text);
    channel.close();
}

/// The channel outlives the wasm instance, so the one after a panic hears what this one sent last.
pub fn received(name: &str) -> mpsc::UnboundedReceiver<String> {
    let (sender, texts) = mpsc::unbounded();
    let listener = Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| {
        let text = Reflect::get(&event, &"data".into()).ok().and_then(|data| data.as_string());
        let _ = text.map(|text| sender.unbounded_send(text));
    });
    let key = JsValue::from(format!("{name}Channel"));
    let earlier = Reflect::get(&js_sys::global(), &key).ok().filter(JsValue::is_object);
    let channel = earlier.map_or_else(|| BroadcastChannel::new(name), JsCast::unchecked_into);
    channel.listen(&listener.into_js_value());
    let _ = Reflect::set(&js_sys::global(), &key, &channel);
    texts
}
