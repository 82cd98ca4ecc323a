//! The extension's own pages. They show the worker's state and send it the person's commands; they decide nothing.

mod backup;
mod chrome;
pub mod kit;
mod pages;
mod parts;
pub mod route;
mod words;
mod worker;

use leptos::prelude::*;
#[cfg(not(test))]
use wasm_bindgen::prelude::wasm_bindgen;

#[cfg_attr(not(test), wasm_bindgen(start))]
pub fn start() {
    console_error_panic_hook::set_once();
    tabwire_web::log::forward();
    wasm_bindgen_futures::spawn_local(tabwire_web::granted::hold());
    let page = match document().body().and_then(|body| body.get_attribute("data-page")).as_deref() {
        Some("gallery") => pages::gallery,
        Some("hub") if location().search().is_ok_and(|query| query == "?panel") => pages::panel,
        Some("hub") => pages::hub,
        Some("popup") => pages::popup,
        Some("prompt") => pages::prompt,
        Some("welcome") => pages::welcome,
        _ => pages::settings,
    };
    mount_to_body(move || {
        let worker = worker::Worker::connect();
        // A page is only hidden while the worker is lost, so that nothing typed into it goes.
        let is_drawn = Memo::new(move |before| before == Some(&true) || worker.phase.get() == worker::Phase::Live);
        let content = kit::when(move || is_drawn.get(), move || kit::all([page(worker), parts::refusal(worker)]));
        let instead = kit::live(move || match worker.phase.get() {
            worker::Phase::Loading => kit::loading(),
            worker::Phase::Lost => parts::lost(),
            worker::Phase::Live => kit::nothing(),
        });
        view! { {instead}<div hidden=move || worker.phase.get() == worker::Phase::Lost>{content}</div> }
    });
}
