//! Ports: the pipe to the relay (native, or a WebSocket in a port's shape), and those of the extension's own pages.

use crate::js;
use js_sys::Array;
use std::{cell::RefCell, rc::Rc};
use tabwire_engine::platform::{Event, Panel, Pipe};
use tabwire_protocol::{
    ErrorCode, HOST_NAME, ToolError,
    chunks::{self, Joiner},
    link::ToRelay,
};
use wasm_bindgen::JsValue;

thread_local! {
    /// The port and the calls that it is owed replies to. Apart from all other state, so that a panic hook can reach it.
    static NATIVE: RefCell<(JsValue, Vec<u64>)> = const { RefCell::new((JsValue::NULL, Vec::new())) };
    /// The open pages' ports, likewise.
    static PANELS: RefCell<Vec<JsValue>> = const { RefCell::new(Vec::new()) };
}

fn native_port() -> JsValue {
    NATIVE.with_borrow(|(port, _)| port.clone())
}

fn post(port: &JsValue, message: &JsValue) -> bool {
    js::invoke(port, "postMessage", &Array::of1(message)).is_ok()
}

/// Where a panicking instance leaves its port for the next, so that no call is lost in between.
const LEFT_PORT: &str = "leftPort";

/// Answers every open call with `message`, and has the open pages connect again, to the next instance.
pub fn fail_calls_in_flight(message: &str) {
    let pipe = NativePipe::default();
    for id in NATIVE.with(|native| native.try_borrow().map(|native| native.1.clone()).unwrap_or_default()) {
        let reply = ToRelay::Reply { id, outcome: Err(ToolError::new(ErrorCode::OutcomeUnknown, message)) };
        pipe.send(&serde_json::to_string(&reply).unwrap_or_default());
    }
    let _ = js_sys::Reflect::set(&js::global("glue"), &LEFT_PORT.into(), &native_port());
    for port in PANELS.take() {
        let _ = js::invoke(&port, "disconnect", &Array::new());
    }
}

#[derive(Clone, Default)]
pub struct NativePipe(Rc<RefCell<Joiner>>);

impl NativePipe {
    pub fn is(&self, port: &JsValue) -> bool {
        *port == native_port()
    }

    pub fn receive(&self, message: JsValue) -> Option<Event> {
        let joined = js::from_js(message)
            .map_err(|error| error.to_string())
            .and_then(|chunk| self.0.borrow_mut().push(chunk).map_err(|error| error.to_string()));
        joined.map(|whole| whole.map(Event::LinkMessage)).unwrap_or_else(|why| Some(self.closed(why)))
    }

    pub fn closed(&self, why: String) -> Event {
        self.close();
        Event::LinkClosed { why }
    }
}

impl Pipe for NativePipe {
    fn dial(&self, socket: Option<&str>) {
        self.close();
        let glue = js::global("glue");
        let left = js::get(&glue, LEFT_PORT);
        let _ = js_sys::Reflect::set(&glue, &LEFT_PORT.into(), &JsValue::NULL);
        if let Some(url) = socket {
            // A socket's handshake cannot be repeated, so one that was left is not taken over.
            let _ = js::invoke(&left, "disconnect", &Array::new());
            NATIVE
                .set((js::invoke(&glue, "openSocket", &Array::of1(&url.into())).unwrap_or(JsValue::NULL), Vec::new()));
        } else if left.is_object() {
            NATIVE.set((left, Vec::new()));
        } else if let Ok(port) =
            js::invoke(&js::global("chrome.runtime"), "connectNative", &Array::of1(&HOST_NAME.into()))
        {
            let _ = js::invoke(&glue, "watchPort", &Array::of1(&port));
            NATIVE.set((port, Vec::new()));
        }
    }

    fn send(&self, message: &str) {
        let port = native_port();
        // A closed port says so by its own event.
        let _ = !port.is_null() && chunks::split(message).all(|chunk| post(&port, &js::to_js(&chunk)));
    }

    fn close(&self) {
        let (port, _) = NATIVE.replace((JsValue::NULL, Vec::new()));
        let _ = js::invoke(&port, "disconnect", &Array::new());
        self.0.take();
    }

    fn began(&self, call: u64) {
        NATIVE.with_borrow_mut(|(_, calls)| calls.push(call));
    }

    fn ended(&self, call: u64) {
        NATIVE.with_borrow_mut(|(_, calls)| calls.retain(|open| *open != call));
    }
}

pub struct PanelPort(JsValue);

/// A content script can connect and send too, but its origin is its page's.
pub fn is_own_page(sender: &JsValue) -> bool {
    js::get(sender, "origin") == js::global("location.origin")
}

impl PanelPort {
    pub fn accept(port: JsValue) -> Option<PanelPort> {
        let is_panel = js::text(&port, "name") == tabwire_protocol::panel::PORT;
        (is_panel && is_own_page(&js::get(&port, "sender"))).then_some(PanelPort(port))
    }

    pub fn opened(self) -> Event {
        PANELS.with_borrow_mut(|ports| ports.push(self.0.clone()));
        Event::PanelOpened(Box::new(self))
    }
}

impl Panel for PanelPort {
    fn send(&self, message: &str) -> bool {
        let is_open = post(&self.0, &message.into());
        if !is_open {
            PANELS.with_borrow_mut(|ports| ports.retain(|port| *port != self.0));
        }
        is_open
    }
}
