//! Where in a page the person is: the address after `#`, so that Back and bookmarks work.

use leptos::prelude::*;

/// The route without its `#/`, as it changes.
pub fn current() -> Memo<String> {
    let route = RwSignal::new(read());
    let listener = window_event_listener(leptos::ev::hashchange, move |_| route.set(read()));
    on_cleanup(move || listener.remove());
    Memo::new(move |_| route.get())
}

pub fn read() -> String {
    let hash = location().hash().unwrap_or_default();
    let route = hash.trim_start_matches(['#', '/']);
    js_sys::decode_uri_component(route).map_or_else(|_| route.to_owned(), String::from)
}

pub fn go(route: &str) {
    let _ = location().set_hash(&format!("/{route}"));
}

/// Goes there in place of the current entry of the history.
pub fn replace(route: &str) {
    let _ = location().replace(&format!("#/{route}"));
}
