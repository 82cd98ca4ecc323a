//! The log's and the data page's requests, and what follows an import or a reset.

use futures::{Stream, StreamExt};
use serde_json::json;
use std::rc::Rc;
use tabwire_chrome::js;
use tabwire_engine::{Answered, Engine, Tools, platform::BrowserResult};
use tabwire_protocol::{
    keeping::{ClearLog, GetLog, Overhaul},
    log,
    log::Entry,
};

pub fn add_to(tools: &mut Tools) {
    tools.answer(async |engine: Rc<Engine>, _: GetLog| Ok(engine.log_entries()));
    tools.answer(async |engine: Rc<Engine>, _: ClearLog| {
        engine.clear_log();
        Ok(())
    });
    tools.answer(overhaul);
}

async fn overhaul(engine: Rc<Engine>, overhaul: Overhaul) -> Answered<()> {
    if overhaul == Overhaul::Reset {
        // What Chrome keeps for us. The permissions go last, since undoing the rest needs them.
        crate::CATALOG.with(Rc::clone).withdraw(&engine).await;
        let _ = js::run("userScripts.unregister", json!([])).await;
        let _ = js::run("contextMenus.removeAll", json!([])).await;
        let granted = engine.platform.desk.permissions().await;
        if engine.private.is_none() && !granted.is_empty() {
            engine.platform.desk.drop_permissions(&granted.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        }
    }
    tabwire_chrome::plan_overhaul(&overhaul).await?;
    engine.platform.browser.reload_extension();
    Ok(())
}

type Overhauled = (Overhaul, BrowserResult<()>);

pub fn on_start(
    engine: &Rc<Engine>,
    began_ms: f64,
    entries: impl Stream<Item = Entry> + 'static,
    overhaul: Option<Overhauled>,
) {
    let took_ms = engine.now() - began_ms;
    engine.platform.runtime.measure("start", took_ms);
    log!(Info, "started", version = tabwire_protocol::VERSION, took_ms = took_ms);
    engine.spawn(async |engine| entries.for_each(async |entry| engine.log(entry)).await);
    overhaul.into_iter().for_each(report);
}

/// The restart closed the page that asked, so a new one says how it went.
fn report((overhaul, outcome): Overhauled) {
    let done = match (overhaul, outcome) {
        (_, Err(_)) => {
            log!(Error, "an import or a reset stopped part way");
            "unfinished"
        }
        (Overhaul::Reset, _) => "reset",
        (Overhaul::Import(_), _) => "imported",
        (Overhaul::MoveIn, _) => return,
    };
    let opening = js::run("tabs.create", json!([{"url": format!("settings.html?done={done}#data")}]));
    wasm_bindgen_futures::spawn_local(async { drop(opening.await) });
}
