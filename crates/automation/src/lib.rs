//! What agents make (artifacts), and work that goes on while nobody watches (scripts, schedules and hooks).
//! It reaches the browser only through the engine and [`Host`].

mod artifacts;
mod history;
mod hooks;
mod page;
mod scripts;
mod shelf;
mod time;
mod triggers;
mod words;

pub use triggers::is_run;

use async_trait::async_trait;
use serde_json::Value;
use shelf::Shelf;
use std::{cell::RefCell, rc::Rc};
use tabwire_engine::{Context, Engine, Tools, platform::BrowserResult};
use tabwire_models::http::Http;
use tabwire_protocol::{
    Outcome, Tool, ToolError,
    automation::{Asset, Script},
};

#[async_trait(?Send)]
pub trait Host {
    /// Calls `chrome.PATH` with a JSON list.
    async fn chrome(&self, path: &str, args: Value) -> BrowserResult<Value>;
    /// Starts or stops forwarding an event as `hook:EVENT`, and with that Chrome's waking the worker for it.
    fn listen(&self, event: &str, on: bool);
    fn http(&self) -> &dyn Http;
    /// What gives a zone's offset from UTC at an instant, both in milliseconds. Without a name it is the user's.
    fn zone(&self, name: Option<&str>) -> Option<Box<dyn Fn(i64) -> i64>>;
}

pub struct Automation {
    host: Box<dyn Host>,
    assets: Shelf<Asset>,
    scripts: Shelf<Script>,
    triggers: Shelf<triggers::Trigger>,
    histories: Shelf<history::History>,
    denied: Shelf<hooks::Denied>,
    sandboxes: triggers::Lanes<8>,
    work: triggers::Work,
    ripples: hooks::Ripples,
    /// The tab that closed last and its agent, which the engine may forget before a hook hears of it.
    last_closed: RefCell<Option<(i32, String)>>,
}

/// The automation together with the engine that it runs in.
#[derive(Clone)]
struct Shop {
    engine: Rc<Engine>,
    automation: Rc<Automation>,
}

impl std::ops::Deref for Shop {
    type Target = Automation;

    fn deref(&self) -> &Automation {
        &self.automation
    }
}

impl Shop {
    fn spawn(&self, task: impl AsyncFnOnce(Shop) + 'static) {
        let shop = self.clone();
        self.engine.spawn(async move |_| task(shop).await);
    }

    /// A new id, such as `a-1f3c9e07`.
    fn new_id(&self, prefix: &str) -> String {
        format!("{prefix}-{:.8}", self.engine.platform.runtime.random_id())
    }
}

/// Adds tools whose handlers take the [`Shop`].
struct Registry<'a>(&'a Rc<Automation>, &'a mut Tools);

impl Registry<'_> {
    fn add<T: Tool, F: Future<Output = Outcome> + 'static>(&mut self, handler: fn(Shop, Context, T) -> F) {
        let automation = self.0.clone();
        self.1.add_untyped(T::SPEC, "automation", move |context, args| match serde_json::from_value(args) {
            Ok(args) => Box::pin(handler(automation.within(&context.engine), context, args)),
            Err(error) => Box::pin(std::future::ready(Err(ToolError::bad_arguments(format!("{error}."))))),
        });
    }
}

impl Automation {
    pub fn new(host: impl Host + 'static) -> Rc<Self> {
        Rc::new(Self {
            host: Box::new(host),
            assets: Shelf::default(),
            scripts: Shelf::default(),
            triggers: Shelf::default(),
            histories: Shelf::default(),
            denied: Shelf::default(),
            sandboxes: Default::default(),
            work: Default::default(),
            ripples: Default::default(),
            last_closed: RefCell::default(),
        })
    }

    fn within(self: &Rc<Self>, engine: &Rc<Engine>) -> Shop {
        Shop { engine: engine.clone(), automation: self.clone() }
    }

    pub fn add_tools(self: &Rc<Self>, tools: &mut Tools) {
        let mut registry = Registry(self, tools);
        artifacts::add_tools(&mut registry);
        scripts::add_tools(&mut registry);
        triggers::add_tools(&mut registry);
        page::add_answers(&mut registry);
    }

    pub fn start(self: &Rc<Self>, engine: &Rc<Engine>) {
        let automation = self.clone();
        engine.watch_consent(move |engine, _| automation.within(engine).rearm());
        self.within(engine).rearm();
    }

    /// Takes one of Chrome's events. `args` is called only for the few that matter here.
    pub fn on_event(self: &Rc<Self>, engine: &Rc<Engine>, name: &str, args: impl Fn() -> Value) {
        let shop = || self.within(engine);
        match (name, name.strip_prefix("hook:")) {
            (_, Some(event)) => shop().on_hooked_event(event, &args()),
            ("alarms.onAlarm", _) => shop().on_alarm(),
            ("tabs.onRemoved", _) => {
                let tab = args()[0].as_i64().map(|tab| tab as i32);
                self.last_closed.replace(tab.and_then(|tab| Some((tab, engine.owner_of(tab)?))));
            }
            ("permissions.onAdded", _) => shop().rearm(),
            ("notifications.onClicked" | "notifications.onButtonClicked", _) => shop().on_notification(&args()[0]),
            _ => {}
        }
    }
}
