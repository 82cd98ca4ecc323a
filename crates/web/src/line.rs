//! Text messages over a `MessagePort`.

use futures::{StreamExt, channel::mpsc, lock::Mutex};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type MessagePort;
    #[wasm_bindgen(method, js_name = postMessage)]
    fn post(this: &MessagePort, text: &str);
    #[wasm_bindgen(method, setter = onmessage)]
    fn listen(this: &MessagePort, listener: &JsValue);
    #[wasm_bindgen(method)]
    fn close(this: &MessagePort);

    type MessageEvent;
    #[wasm_bindgen(method, getter)]
    fn data(this: &MessageEvent) -> JsValue;
}

/// One end of a channel. It closes when dropped.
pub struct Line {
    port: MessagePort,
    received: Mutex<mpsc::UnboundedReceiver<String>>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Line {
    pub fn new(port: MessagePort) -> Line {
        let (sender, received) = mpsc::unbounded();
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            let _ = event.data().as_string().map(|text| sender.unbounded_send(text));
        });
        port.listen(listener.as_ref());
        Line { port, received: Mutex::new(received), _listener: listener }
    }

    pub fn send(&self, text: &str) {
        self.port.post(text);
    }

    /// A port does not say when its other end has gone, so this then waits for ever.
    pub async fn next(&self) -> String {
        self.received.lock().await.next().await.unwrap_or_default()
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.port.listen(&JsValue::NULL);
        self.port.close();
    }
}
