//! Managed scripts: the shelf is the truth, and Chrome's registrations are made to agree with it.

mod pattern;
mod shelf;
mod tools;

pub use tools::*;

use crate::{Engine, platform::Registration, stored};
use futures::lock::{Mutex, MutexGuard};
use shelf::{PREFIX, ScriptError, Shelf, patterns, registration};
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};
use tabwire_protocol::{
    ToolError,
    scripts::{Script, ScriptAnswer, ScriptCommand, ScriptsState},
};

#[derive(Default)]
pub struct Scripts {
    shelf: RefCell<Shelf>,
    is_loaded: Cell<bool>,
    /// What this worker has had Chrome run, by id.
    applied: RefCell<HashMap<String, Registration>>,
    fault: RefCell<Option<String>>,
    answer: RefCell<Option<ScriptAnswer>>,
    turn: Mutex<()>,
}

impl Scripts {
    pub fn panel_state(&self) -> ScriptsState {
        let list = self.shelf.borrow().0.iter().map(Script::without_source).collect();
        ScriptsState { list, fault: self.fault.borrow().clone(), answer: self.answer.take() }
    }

    fn get(&self, id: &str) -> Result<Script, ScriptError> {
        self.shelf.borrow().get(id).cloned()
    }
}

impl Engine {
    async fn scripts_turn(&self) -> Result<MutexGuard<'_, ()>, ScriptError> {
        let turn = self.scripts.turn.lock().await;
        if !self.scripts.is_loaded.get() {
            self.scripts.shelf.replace(stored::load(&*self.platform.storage).await?);
            self.scripts.is_loaded.set(true);
        }
        Ok(turn)
    }

    /// For the start, and whenever consent, a site rule or Chrome's switch has changed.
    pub(crate) fn sync_scripts(self: &Rc<Self>) {
        self.spawn(async |engine| {
            let fault = engine.sync_all_scripts().await.err().map(|error| error.to_string());
            engine.scripts.fault.replace(fault);
            engine.update_panels();
        });
    }

    async fn sync_all_scripts(&self) -> Result<(), ScriptError> {
        let _turn = self.scripts_turn().await?;
        let Ok(registered) = self.platform.page_scripts.registered().await else { return Ok(()) };
        let mut ids: Vec<_> = registered.iter().filter_map(|id| id.strip_prefix(PREFIX)).map(str::to_owned).collect();
        ids.extend(self.scripts.shelf.borrow().0.iter().map(|script| script.id.clone()));
        ids.sort();
        ids.dedup();
        let mut outcome = Ok(());
        for id in ids {
            outcome = outcome.and(self.apply_script(&id, self.scripts.get(&id).ok().as_ref(), &registered).await);
        }
        outcome
    }

    async fn apply_script(&self, id: &str, script: Option<&Script>, registered: &[String]) -> Result<(), ScriptError> {
        let (chrome, key) = (&self.platform.page_scripts, format!("{PREFIX}{id}"));
        let script = script.filter(|_| self.admit_call().is_ok());
        let wanted = script.and_then(|script| registration(script, &self.settings.borrow().site_rules));
        let exists = registered.contains(&key);
        if wanted.is_some() == exists && wanted.as_ref() == self.scripts.applied.borrow().get(id) {
            return Ok(());
        }
        let applied = match &wanted {
            Some(wanted) => chrome.register(wanted, exists).await,
            None if exists => chrome.unregister(&key).await,
            None => Ok(()),
        };
        applied.map_err(|error| ScriptError::Refused(id.into(), tabwire_page::text::clip(&error.to_string(), 300)))?;
        let mut applied = self.scripts.applied.borrow_mut();
        applied.remove(id);
        applied.extend(wanted.map(|wanted| (id.to_owned(), wanted)));
        Ok(())
    }

    /// Stores a script, or with `None` removes it. If Chrome or the disk refuses, all stays as it was.
    async fn put_script(self: &Rc<Self>, id: &str, script: Option<Script>) -> Result<(), ScriptError> {
        // It goes on if the call is cancelled, so that Chrome and the shelf cannot be left apart.
        let (id, (done, outcome)) = (id.to_owned(), futures::channel::oneshot::channel());
        self.spawn(async move |engine| {
            let _ = done.send(engine.put_script_now(&id, script).await);
            engine.sync_scripts();
        });
        outcome.await.unwrap_or(Err(ScriptError::SwitchedOff))
    }

    async fn put_script_now(&self, id: &str, script: Option<Script>) -> Result<(), ScriptError> {
        let _turn = self.scripts_turn().await?;
        let mut shelf = self.scripts.shelf.borrow().clone();
        let script = script.map(|script| shelf.checked(script)).transpose()?;
        if let Ok(registered) = self.platform.page_scripts.registered().await {
            self.apply_script(id, script.as_ref(), &registered).await?;
        }
        if let Some(old) = shelf.get(id).ok().filter(|old| old.enabled && old.agent.is_some()) {
            self.mark_pages_of(old).await;
        }
        shelf.put(id, script);
        stored::save(&*self.platform.storage, &shelf).await?;
        self.scripts.shelf.replace(shelf);
        Ok(())
    }

    /// A script that is taken away lives on in the pages that it has run in, where no secret may be typed.
    async fn mark_pages_of(&self, script: &Script) {
        for tab in self.platform.browser.tabs().await.unwrap_or_default() {
            if patterns(script).any(|pattern| pattern.covers_origin(&tab.url)) {
                let _ = self.admit_script(tab.id).await;
            }
        }
    }

    /// The id of a script that an agent wrote and that is switched on for this origin.
    pub(crate) async fn agents_script_on(&self, origin: &str) -> Result<Option<String>, ToolError> {
        let _turn = self.scripts_turn().await?;
        let shelf = self.scripts.shelf.borrow();
        let runs = |script: &&Script| {
            script.enabled && script.agent.is_some() && patterns(script).any(|it| it.covers_origin(origin))
        };
        Ok(shelf.0.iter().find(runs).map(|script| script.id.clone()))
    }

    pub(crate) fn on_script_command(self: &Rc<Self>, ticket: u32, command: ScriptCommand) {
        self.spawn(async move |engine| {
            let outcome = engine.obey_script_command(command).await.map_err(|error| error.to_string());
            engine.scripts.answer.replace(Some((ticket, outcome)));
            engine.update_panels();
        });
    }

    async fn obey_script_command(self: &Rc<Self>, command: ScriptCommand) -> Result<Option<Script>, ScriptError> {
        drop(self.scripts_turn().await?);
        let (id, script, verb) = match command {
            ScriptCommand::Open(id) => return self.scripts.get(&id).map(Some),
            ScriptCommand::Save { script, is_new } => match self.scripts.get(&script.id).ok() {
                Some(old) if is_new => return Err(ScriptError::Exists(old.id)),
                Some(Script { id, enabled, agent, .. }) => {
                    (id, Some(Script { enabled, agent, ..script }), "save_script")
                }
                None => (script.id.clone(), Some(script), "save_script"),
            },
            ScriptCommand::Enable(id, enabled) => {
                let script = Script { enabled, ..self.scripts.get(&id)? };
                (id, Some(script), if enabled { "enable_script" } else { "disable_script" })
            }
            ScriptCommand::Remove(id) => (id, None, "remove_script"),
        };
        self.put_script(&id, script).await?;
        self.record_user(verb, id, None);
        Ok(None)
    }
}
