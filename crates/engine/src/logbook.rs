//! Keeps the log's newest entries, in memory and in storage.

use crate::{
    Engine,
    stored::{self, Record},
};
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, collections::VecDeque, rc::Rc};
use tabwire_protocol::{
    ErrorCode, log,
    log::{Entry, Level},
    register::{self, Kept},
};

/// For each level apart, so that chatter cannot push out an error.
const MAX_PER_LEVEL: usize = 150;
const SAVE_DELAY_MS: f64 = 2000.0;

/// One queue for each level, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Lines([VecDeque<Entry>; 4]);

impl Record for Lines {
    const KEPT: Kept = register::LOG;
}

impl Lines {
    fn push(&mut self, entry: Entry) {
        let queue = &mut self.0[entry.level as usize];
        queue.drain(..(queue.len() + 1).saturating_sub(MAX_PER_LEVEL));
        queue.push_back(entry);
    }

    fn newest_first(&self) -> Vec<Entry> {
        let mut entries: Vec<_> = self.0.iter().flat_map(|queue| queue.iter().rev()).cloned().collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.at_ms));
        entries
    }
}

pub struct Logbook {
    /// Absent when the stored log cannot be read, and so must be left alone.
    lines: RefCell<Option<Lines>>,
}

impl Logbook {
    pub fn new(lines: Option<Lines>) -> Self {
        Self { lines: RefCell::new(lines) }
    }
}

impl Engine {
    pub(crate) fn open_log(self: &Rc<Self>) {
        let engine = self.clone();
        log::set_sink(move |entry| engine.log(entry));
    }

    /// For an entry that was made elsewhere: in a page, a Worker, or the instance before a panic.
    pub fn log(self: &Rc<Self>, mut entry: Entry) {
        entry.at_ms = self.now() as u64;
        // There is one of these for every call, so they are saved only along with something else.
        let is_worth_saving = entry.level > Level::Debug;
        self.logbook.lines.borrow_mut().iter_mut().for_each(|lines| lines.push(entry.clone()));
        if is_worth_saving {
            self.save_logbook();
        }
    }

    pub(crate) fn log_call(&self, tool: &'static str, began_ms: f64, error: Option<ErrorCode>) {
        let took_ms = self.now() - began_ms;
        self.platform.runtime.measure(tool, took_ms);
        match error {
            None => log!(Debug, "call", tool = tool, took_ms = took_ms),
            Some(ErrorCode::Internal) => log!(Error, "call failed", tool = tool, took_ms = took_ms),
            Some(error @ (ErrorCode::OutcomeUnknown | ErrorCode::LoadFailed)) => {
                log!(Warn, "call failed", tool = tool, error = error, took_ms = took_ms)
            }
            Some(error) => log!(Info, "call failed", tool = tool, error = error, took_ms = took_ms),
        }
    }

    pub fn log_entries(&self) -> Vec<Entry> {
        self.logbook.lines.borrow().as_ref().map(Lines::newest_first).unwrap_or_default()
    }

    pub fn clear_log(self: &Rc<Self>) {
        self.logbook.lines.replace(Some(Lines::default()));
        self.save_logbook();
    }

    fn save_logbook(self: &Rc<Self>) {
        self.save_soon(Lines::KEPT, SAVE_DELAY_MS, async |engine| {
            let saved = engine.logbook.lines.borrow().as_ref().map(|it| stored::save(&*engine.platform.storage, it));
            if let Some(saved) = saved {
                let _ = saved.await;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn chatter_is_bounded_and_leaves_an_error_in_place() {
        let mut lines = Lines::default();
        for at_ms in 0..1000 {
            let mut entry = Entry::of_panic(None);
            (entry.at_ms, entry.level) = (at_ms, if at_ms == 0 { Level::Error } else { Level::Debug });
            lines.push(entry);
        }
        let times: Vec<_> = lines.newest_first().iter().map(|entry| entry.at_ms).collect();
        assert_eq!(times, (850..1000).rev().chain([0]).collect::<Vec<_>>());
    }
}
