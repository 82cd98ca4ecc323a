//! Runs the rows of [`tabwire_protocol::tools::catalog`]. It reaches Chrome only through [`ChromeApi`].

mod call;
mod errors;
mod events;
mod guards;
mod handlers;
mod shape;
mod template;
mod time;

use async_trait::async_trait;
use call::Call;
use futures::lock::Mutex;
use serde_json::{Value, json};
use std::{cell::RefCell, collections::VecDeque, rc::Rc};
use tabwire_engine::{Engine, Tools, platform::BrowserResult};
use tabwire_protocol::{link::Consent, tools::catalog::GROUPS};

/// Starts the name of each alarm, notification, menu item and script of an agent, so the extension's own are out of reach.
const AGENTS: &str = "catalog/";

#[async_trait(?Send)]
pub trait ChromeApi {
    /// Calls `chrome.PATH` with a JSON list. A `Blob` comes back as base64.
    async fn call(&self, path: &str, args: Value) -> BrowserResult<Value>;
    fn extension_id(&self) -> String;
    /// Milliseconds since the Unix epoch of an ISO 8601 time, which is local unless it names a zone.
    fn parse_time(&self, iso: &str) -> Option<f64>;
}

pub struct Catalog {
    chrome: Box<dyn ChromeApi>,
    events: RefCell<VecDeque<events::Recorded>>,
    /// Held from reading a list that is kept here or in Chrome until writing it back.
    editing: Mutex<()>,
}

impl Catalog {
    pub fn new(chrome: impl ChromeApi + 'static) -> Rc<Self> {
        Rc::new(Self { chrome: Box::new(chrome), events: RefCell::default(), editing: Mutex::new(()) })
    }

    pub fn add_tools(self: &Rc<Self>, tools: &mut Tools) {
        for (group, rows) in GROUPS {
            for row in rows {
                let catalog = self.clone();
                tools.add_self_gated(row.spec, group, move |context, args| {
                    Box::pin(Call::new(context, catalog.clone(), row, args).run(group))
                });
            }
        }
    }

    /// Takes one of Chrome's events. `args` is called only for the few that matter here.
    pub fn on_event(self: &Rc<Self>, engine: &Rc<Engine>, name: &str, args: impl Fn() -> Value) {
        if ["runtime.onStartup", "runtime.onInstalled"].contains(&name) {
            let catalog = self.clone();
            engine.spawn(async move |engine| catalog.end_session(&engine).await);
        }
        self.record(engine, name, args);
    }

    pub fn watch_consent(self: &Rc<Self>, engine: &Engine) {
        let catalog = self.clone();
        engine.watch_consent(move |engine, consent| {
            let catalog = catalog.clone();
            if consent == Consent::Withheld {
                engine.spawn(async move |engine| catalog.withdraw(&engine).await);
            }
        });
    }

    /// Takes away what agents added for as long as the browser runs, where Chrome would keep it.
    async fn end_session(&self, engine: &Engine) {
        let _editing = self.editing.lock().await;
        handlers::scripts::unregister_all(self).await;
        handlers::surfaces::remove_all_menus(self, engine).await;
    }

    /// Undoes every standing change that agents made. A permission that was never granted has nothing to undo.
    pub async fn withdraw(&self, engine: &Engine) {
        self.events.take();
        self.end_session(engine).await;
        handlers::network::remove_all_rules(self).await;
        handlers::system::clear_all_alarms(self).await;
        let others = [
            ("proxy.settings.clear".into(), json!([{}])),
            ("power.releaseKeepAwake".into(), json!([])),
            ("sidePanel.setPanelBehavior".into(), json!([{"openPanelOnActionClick": false}])),
        ];
        for (path, args) in others.into_iter().chain(handlers::settings::resets()) {
            let _ = self.chrome.call(&path, args).await;
        }
    }
}
