//! The engine's state, its start, and where each event goes.

use crate::{
    Tools,
    agents::Agents,
    audit::{Entries, Trail},
    gate::{self, Gate},
    link::LinkEvent,
    logbook::Logbook,
    panel::BrowserFacts,
    platform::{Event, Panel, Platform, TabId},
    relay::RelayState,
    secrets::Secrets,
    settings::Settings,
    stored::{self, Record, StoreError},
    tab::Live,
    tools::Asking,
};
use serde::{Deserialize, Serialize};
use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    rc::Rc,
};
use tabwire_page::Refs;
use tabwire_protocol::link::{Consent, PrivateBrowser};
use tabwire_protocol::register::{self, Kept};

const REF_BLOCK: u32 = 500;

pub struct Engine {
    pub platform: Platform,
    pub(crate) tools: Tools,
    /// Set in a browser that tabwire itself started.
    pub private: Option<PrivateBrowser>,
    pub(crate) settings: RefCell<Settings>,
    /// Why the stored state could not be opened. While it is set, nothing is served or saved.
    pub(crate) broken: Option<StoreError>,
    pub(crate) unsaved: crate::unsaved::Unsaved,
    pub(crate) gate: Gate,
    pub(crate) trail: Trail,
    pub(crate) logbook: Logbook,
    pub(crate) secrets: Secrets,
    pub(crate) captures: crate::network::Captures,
    pub(crate) scripts: crate::scripts::Scripts,
    pub(crate) site_tools: crate::site_tools::SiteTools,
    pub(crate) facts: RefCell<BrowserFacts>,
    pub(crate) agents: RefCell<Agents>,
    pub(crate) refs: RefCell<Refs>,
    refs_reserved: Cell<u32>,
    pub(crate) live: RefCell<HashMap<TabId, Rc<Live>>>,
    /// The tabs that were last in front, the latest at the end.
    pub(crate) fronts: RefCell<Vec<TabId>>,
    pub(crate) asking: RefCell<HashMap<TabId, Asking>>,
    pub(crate) devtools: crate::devtools::DevTools,
    pub(crate) relay: RefCell<RelayState>,
    pub(crate) panels: RefCell<Vec<Box<dyn Panel>>>,
    pub(crate) panels_stale: Cell<bool>,
    /// The records whose delayed save is waiting.
    saves_due: RefCell<HashSet<&'static str>>,
    /// Agents are at work, so idle tabs are being looked for.
    pub(crate) sweeping: Cell<bool>,
    pub(crate) grouping: futures::lock::Mutex<()>,
    pub(crate) consent_watchers: RefCell<Vec<crate::reach::ConsentWatcher>>,
}

/// Ref numbers up to this one may have been given out.
#[derive(Default, Serialize, Deserialize)]
struct RefsReserved(u32);

impl Record for RefsReserved {
    const KEPT: Kept = register::REFS;
}

impl Engine {
    pub async fn start(platform: Platform, tools: Tools, private: Option<PrivateBrowser>) -> Rc<Engine> {
        let storage = &*platform.storage;
        let (log, entries, settings, about_tabs, reserved, front) = futures::join!(
            stored::load(storage),
            stored::load::<Entries>(storage),
            stored::load::<Settings>(storage),
            crate::tab_records::load(&platform),
            stored::load::<RefsReserved>(storage),
            platform.browser.active_tab()
        );
        let broken = settings
            .as_ref()
            .err()
            .or(reserved.as_ref().err())
            .or(entries.as_ref().err())
            .or(about_tabs.as_ref().err())
            .cloned();
        let RefsReserved(reserved) = reserved.unwrap_or_default();
        let (agents, marks) = about_tabs.unwrap_or_default();
        let mut settings = settings.unwrap_or_default();
        let is_new = settings.profile_id.is_empty();
        if is_new {
            settings.profile_id = platform.runtime.random_id();
            settings.profile_name = platform.browser.brand();
        }
        if let Some(private) = &private {
            settings.profile_name.clone_from(&private.name);
            settings.consent = if is_new { Consent::Given } else { settings.consent };
        }
        let facts = BrowserFacts::read(&*platform.desk, settings.share_email).await;
        let engine = Rc::new(Engine {
            platform,
            tools,
            private,
            broken,
            settings: RefCell::new(settings),
            unsaved: Default::default(),
            gate: Gate::default(),
            trail: Trail::new(entries.unwrap_or_default()),
            logbook: Logbook::new(log.ok()),
            secrets: Secrets::new(marks),
            captures: Default::default(),
            scripts: Default::default(),
            site_tools: Default::default(),
            facts: RefCell::new(facts),
            agents: RefCell::new(agents),
            refs: RefCell::new(Refs::after(reserved)),
            refs_reserved: Cell::new(reserved),
            live: RefCell::default(),
            fronts: RefCell::new(front.ok().flatten().map(|tab| tab.id).into_iter().collect()),
            asking: RefCell::default(),
            devtools: Default::default(),
            relay: RefCell::default(),
            panels: RefCell::default(),
            panels_stale: Cell::new(false),
            saves_due: RefCell::default(),
            sweeping: Cell::new(false),
            grouping: futures::lock::Mutex::new(()),
            consent_watchers: RefCell::default(),
        });
        engine.open_log();
        engine.step_link(LinkEvent::Retry);
        if is_new {
            engine.save_settings();
        }
        engine.take_over_tabs();
        engine.resume_captures();
        engine.sync_scripts();
        engine.show_questions();
        engine
    }

    pub fn on_event(self: &Rc<Self>, event: Event) {
        match event {
            Event::LinkMessage(text) => self.on_link_message(&text),
            Event::LinkClosed { why } => self.on_link_closed(why),
            Event::PanelOpened(panel) => self.on_panel_opened(panel),
            Event::PanelMessage(text) => self.on_panel_message(&text),
            Event::PageRequest { text, respond } => self.on_page_request(text, respond),
            Event::Page(tab, event) => self.on_page_event(tab, event),
            Event::Wire(event) => self.on_wire_event(event),
            Event::Request(report) => self.on_request(report),
            Event::Detached { tab, by_user } => {
                self.on_detached(tab);
                if by_user && self.admit_call().is_ok() {
                    self.set_consent(Consent::Paused);
                }
            }
            Event::TabActivated(tab) => self.on_tab_activated(tab),
            Event::TabRemoved(tab) => {
                self.change_marks(|marks| marks.forget(tab));
                self.secrets.page_gone(tab);
                self.site_tools.forget_tab(tab);
                self.on_tab_removed(tab);
            }
            Event::TabReplaced { old, new } => {
                self.change_agents(|agents| agents.replace_tab(old, new));
                self.on_tab_removed(old);
            }
            Event::TabOpened { tab, opener } => {
                self.change_marks(|marks| marks.relate(tab, opener));
                self.on_tab_opened(tab, opener);
            }
            Event::PermissionsChanged => self.on_permissions_changed(),
            Event::DownloadChanged => self.live.borrow().values().for_each(|live| live.signal.notify()),
            Event::Notification { id, .. } if id == gate::NOTIFICATION => {
                self.spawn(async |engine| engine.open_prompt(true).await)
            }
            Event::Notification { id, button } => self.on_notification(&id, button),
            Event::Alarm => {
                self.save_unsaved();
                self.refresh_facts();
                self.step_link(LinkEvent::Retry);
                let idle = self.agents.borrow().idle(self.now());
                idle.into_iter().for_each(|agent| self.dismiss_agent(agent));
            }
            Event::Installed { first_time: true } if self.private.is_none() => {
                self.spawn(async |engine| drop(engine.platform.desk.open_welcome().await))
            }
            Event::Installed { .. } => {}
        }
    }

    pub fn now(&self) -> f64 {
        self.platform.runtime.now()
    }

    pub fn spawn(self: &Rc<Self>, task: impl AsyncFnOnce(Rc<Engine>) + 'static) {
        let engine = self.clone();
        self.platform.runtime.spawn(Box::pin(async move { task(engine).await }));
    }

    /// Runs `save` after `ms`, once for all the changes to this record until then.
    pub(crate) fn save_soon(self: &Rc<Self>, kept: Kept, ms: f64, save: impl AsyncFnOnce(Rc<Engine>) + 'static) {
        if self.saves_due.borrow_mut().insert(kept.name) {
            self.spawn(async move |engine| {
                engine.platform.runtime.sleep(ms).await;
                engine.saves_due.borrow_mut().remove(kept.name);
                save(engine).await;
            });
        }
    }

    pub(crate) fn change_settings(self: &Rc<Self>, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings.borrow_mut());
        self.save_settings();
        self.say_hello();
        self.sync_scripts();
        self.update_panels();
    }

    pub(crate) fn change_agents(self: &Rc<Self>, change: impl FnOnce(&mut Agents)) {
        let before = self.agents.borrow().clone();
        change(&mut self.agents.borrow_mut());
        if *self.agents.borrow() != before {
            self.save_agents();
            self.devtools.on_tabs_changed();
            self.update_panels();
        }
    }

    pub(crate) fn save_agents(self: &Rc<Self>) {
        if self.broken.is_some() {
            return;
        }
        self.spawn(async |engine| {
            let saved = stored::save(&*engine.platform.storage, &*engine.agents.borrow());
            // Without this record the tabs would only pass to the user when the worker restarts.
            let _ = saved.await;
        });
    }

    /// No ref leaves the worker before its number is on disk, so a restart cannot give it out again.
    pub(crate) async fn reserve_refs(&self) -> Result<(), StoreError> {
        let last = self.refs.borrow().last();
        if last > self.refs_reserved.get() {
            stored::save(&*self.platform.storage, &RefsReserved(last + REF_BLOCK)).await?;
            self.refs_reserved.set(self.refs_reserved.get().max(last + REF_BLOCK));
        }
        Ok(())
    }
}
