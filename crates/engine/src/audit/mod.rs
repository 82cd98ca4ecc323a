//! The audit trail: every call is noted in memory, and written out once its reply has gone.

mod brief;

use crate::{
    Context, Engine,
    stored::{self, Record},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};
use tabwire_page::text::{clip, tidy};
use tabwire_protocol::{
    ErrorCode,
    audit::{AUDIT_VERSION, AuditEntry, USER},
    link::Errand,
    register::{self, Kept},
};

/// What the settings page shows.
const RECENT: usize = 100;
/// What is kept while no host takes it. Beyond this the oldest go.
const MAX_UNSENT: usize = 5000;
const SAVE_DELAY_MS: f64 = 1000.0;

#[derive(Default, Serialize, Deserialize)]
pub struct Entries {
    /// Oldest first. It holds the recent ones and all that are unsent.
    entries: VecDeque<AuditEntry>,
    /// How many of the newest no host has taken yet.
    unsent: usize,
}

impl Record for Entries {
    const KEPT: Kept = register::AUDIT;
}

impl Entries {
    fn push(&mut self, entry: AuditEntry) {
        self.entries.push_back(entry);
        self.unsent = (self.unsent + 1).min(MAX_UNSENT);
        self.trim();
    }

    fn unsent(&self) -> Vec<AuditEntry> {
        self.entries.iter().skip(self.entries.len().saturating_sub(self.unsent)).cloned().collect()
    }

    fn mark_sent(&mut self, count: usize) {
        self.unsent = self.unsent.saturating_sub(count);
        self.trim();
    }

    fn trim(&mut self) {
        self.entries.drain(..self.entries.len().saturating_sub(self.unsent.max(RECENT)));
    }
}

pub struct Trail {
    entries: RefCell<Entries>,
    sending: Cell<bool>,
}

impl Trail {
    pub fn new(entries: Entries) -> Self {
        Self { entries: RefCell::new(entries), sending: Cell::new(false) }
    }

    pub fn recent(&self) -> Vec<AuditEntry> {
        self.entries.borrow().entries.iter().rev().take(RECENT).cloned().collect()
    }
}

/// What the gate has learnt about one call.
#[derive(Default)]
pub struct Findings {
    /// The first page that the call met, which is where it acted.
    pub url: RefCell<Option<String>>,
    rule: RefCell<Option<String>>,
    pub is_pending: Cell<bool>,
}

/// Records its call when it is dropped, so that a cancelled one is recorded too.
pub struct Recording {
    context: Context,
    entry: AuditEntry,
}

impl Recording {
    pub fn end(mut self, error: Option<ErrorCode>) {
        self.entry.error = error;
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let (engine, findings) = (&self.context.engine, self.context.findings());
        engine.record(AuditEntry {
            took_ms: (engine.now() - self.entry.at_ms as f64) as u32,
            url: findings.url.borrow().as_deref().map(brief::bare_url),
            rule: findings.rule.take().or_else(|| engine.admit_call().err().map(|_| "no consent".into())),
            ..std::mem::take(&mut self.entry)
        });
    }
}

impl Context {
    pub(crate) fn begin_recording(&self, tool: &str, args: &Value) -> Recording {
        let entry = AuditEntry {
            at_ms: self.engine.now() as u64,
            // No agent may pass for the person.
            agent: if *self.agent == *USER { format!("agent {USER}") } else { self.agent.to_string() },
            tool: clip(&tidy(tool), 60),
            action: brief::brief(args),
            error: Some(ErrorCode::Cancelled),
            ..AuditEntry::default()
        };
        Recording { context: self.clone(), entry }
    }

    pub(crate) fn note_url(&self, url: &str) {
        if !crate::gate::is_blank(url) {
            self.findings().url.borrow_mut().get_or_insert_with(|| url.into());
        }
    }

    pub(crate) fn note_rule(&self, rule: String) {
        let mut noted = self.findings().rule.borrow_mut();
        match &mut *noted {
            Some(earlier) if earlier.contains(&rule) => {}
            Some(earlier) => *earlier = format!("{earlier}; {rule}"),
            None => *noted = Some(rule),
        }
    }
}

impl Engine {
    /// Notes what the person did in the extension's own pages.
    pub fn record_user(self: &Rc<Self>, what: &str, action: String, url: Option<&str>) {
        let (at_ms, url) = (self.now() as u64, url.map(brief::bare_url));
        self.record(AuditEntry { at_ms, agent: USER.into(), tool: what.into(), action, url, ..AuditEntry::default() });
    }

    fn record(self: &Rc<Self>, mut entry: AuditEntry) {
        entry.url.iter_mut().chain([&mut entry.action]).for_each(|text| self.secrets.mask(text));
        let profile = self.settings.borrow().profile_name.clone();
        self.trail.entries.borrow_mut().push(AuditEntry { v: AUDIT_VERSION, profile, ..entry });
        self.send_trail();
        self.save_trail();
    }

    /// One batch is under way at a time, and what comes meanwhile makes up the next.
    pub(crate) fn send_trail(self: &Rc<Self>) {
        if self.trail.sending.replace(true) {
            return;
        }
        // The task starts only when the call's own has posted its reply.
        self.spawn(async |engine| {
            loop {
                let batch = engine.trail.entries.borrow().unsent();
                let count = batch.len();
                if count == 0 || engine.errand(None, Errand::Audit(batch)).await.is_err() {
                    break;
                }
                engine.trail.entries.borrow_mut().mark_sent(count);
                engine.save_trail();
            }
            engine.trail.sending.set(false);
            engine.update_panels();
        });
    }

    fn save_trail(self: &Rc<Self>) {
        if self.broken.is_some() {
            return;
        }
        self.save_soon(Entries::KEPT, SAVE_DELAY_MS, async |engine| {
            let saved = stored::save(&*engine.platform.storage, &*engine.trail.entries.borrow());
            let _ = saved.await;
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn keeps_what_is_unsent_and_then_only_what_is_recent() {
        let mut kept = Entries::default();
        (0..250).for_each(|at_ms| kept.push(AuditEntry { at_ms, ..AuditEntry::default() }));
        assert_eq!(kept.unsent().len(), 250);
        kept.mark_sent(248);
        assert_eq!(kept.unsent().iter().map(|entry| entry.at_ms).collect::<Vec<_>>(), [248, 249]);
        assert_eq!((kept.entries.len(), kept.entries[0].at_ms), (RECENT, 150));
    }
}
