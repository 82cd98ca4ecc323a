//! The service worker's entry point: it puts the engine, its tools and Chrome together.

mod automation;
mod goal;
mod keeping;

use js_sys::Array;
use std::{cell::OnceCell, rc::Rc};
use tabwire_automation::Automation;
use tabwire_catalog::Catalog;
use tabwire_chrome::{ByName, Chrome, js};
use tabwire_engine::{Engine, Tools};
use wasm_bindgen::prelude::*;

thread_local! {
    static RUNNING: OnceCell<(Chrome, Rc<Engine>)> = const { OnceCell::new() };
    static CATALOG: Rc<Catalog> = Catalog::new(ByName);
    static AUTOMATION: Rc<Automation> = Automation::new(automation::Browser);
}

fn tools() -> Tools {
    let mut tools = tabwire_engine::tools::builtin();
    goal::add_to(&mut tools);
    tabwire_providers::add_to(&mut tools);
    tabwire_servers::add_to(&mut tools);
    tabwire_folders::add_to(&mut tools);
    tabwire_hub::add_to(&mut tools);
    tabwire_toolbox::add_to(&mut tools);
    keeping::add_to(&mut tools);
    CATALOG.with(|catalog| catalog.add_tools(&mut tools));
    AUTOMATION.with(|automation| automation.add_tools(&mut tools));
    if cfg!(debug_assertions) {
        tools.add(async |_, _: DebugPanic| panic!("debug_panic was called"));
    }
    tools
}

tabwire_protocol::tool! {
    /// Panic, to try the worker's recovery. Only debug builds have it.
    "debug_panic", Act, DebugPanic {}
}

#[wasm_bindgen]
pub async fn start() {
    std::panic::set_hook(Box::new(recover));
    let (began_ms, entries) = (js_sys::Date::now(), tabwire_web::log::received());
    let chrome = Chrome::default();
    let restricted = tabwire_chrome::restrict_storage();
    let (restricted, private, overhaul) =
        futures::join!(restricted, tabwire_chrome::private_browser(), tabwire_chrome::finish_overhaul());
    restricted.expect("settings must be out of pages' reach");
    let engine = Engine::start(chrome.platform(), tools(), private).await;
    CATALOG.with(|catalog| catalog.watch_consent(&engine));
    tabwire_hub::resume(&engine);
    AUTOMATION.with(|automation| automation.start(&engine));
    keeping::on_start(&engine, began_ms, entries, overhaul);
    RUNNING.with(|running| drop(running.set((chrome, engine))));
}

#[wasm_bindgen]
pub fn on_event(name: &str, args: Array) {
    tabwire_chrome::open_hub(name, &args);
    RUNNING.with(|running| {
        let Some((chrome, engine)) = running.get() else { return };
        let as_json = || js::from_js(args.clone().into()).unwrap_or_default();
        CATALOG.with(|catalog| catalog.on_event(engine, name, as_json));
        AUTOMATION.with(|automation| automation.on_event(engine, name, as_json));
        for event in [chrome.event(name, &args), chrome.wire_event(name, &args)].into_iter().flatten() {
            engine.on_event(event);
        }
    });
}

/// A panic leaves borrows held and futures that never end, so the whole instance is replaced.
fn recover(panic: &std::panic::PanicHookInfo) {
    console_error_panic_hook::hook(panic);
    tabwire_web::log::send(tabwire_protocol::log::Entry::of_panic(panic.location()));
    let place = panic.location().map(|at| format!(" at {}:{}", at.file(), at.line())).unwrap_or_default();
    tabwire_chrome::fail_calls_in_flight(&format!(
        "tabwire hit a fault of its own{place} and has restarted. A step that was under way may have landed. Call snapshot for new refs, and go on."
    ));
    drop(tabwire_chrome::close_offscreen());
    // A panic while starting would only come again.
    if RUNNING.with(|running| running.get().is_some()) {
        wasm_bindgen::handler::schedule_reinit();
        let _ = js::invoke(&js::global("glue"), "restartAfterPanic", &Array::new());
    }
}
