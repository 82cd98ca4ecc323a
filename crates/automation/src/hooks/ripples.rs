//! Chrome does not say what caused an event, so one that comes during a run or just after it counts as that run's doing.

use crate::triggers::Action;
use std::cell::{Cell, RefCell};

/// How many runs may follow from one another.
pub const MAX_CHAIN: u32 = 3;
const AFTERMATH_MS: f64 = 3000.0;
/// A download can end long after the run that began it.
const KEPT: usize = 200;

struct Ripple {
    id: u32,
    from: f64,
    until: f64,
    depth: u32,
    /// A flow stays in its own tab, and only its visits and downloads are seen outside that.
    is_flow: bool,
}

#[derive(Default)]
pub struct Ripples {
    ripples: RefCell<Vec<Ripple>>,
    last_id: Cell<u32>,
}

impl Ripples {
    pub fn begin(&self, action: &Action, depth: u32, now: f64) -> u32 {
        self.last_id.update(|id| id + 1);
        // A script cannot cause any event.
        if !matches!(action, Action::Script { .. }) {
            let mut ripples = self.ripples.borrow_mut();
            let is_flow = matches!(action, Action::Flow(_));
            ripples.insert(0, Ripple { id: self.last_id.get(), from: now, until: f64::INFINITY, depth, is_flow });
            ripples.truncate(KEPT);
        }
        self.last_id.get()
    }

    pub fn end(&self, id: u32, now: f64) {
        self.ripples.borrow_mut().iter_mut().filter(|it| it.id == id).for_each(|it| it.until = now + AFTERMATH_MS);
    }

    /// How many runs may have led to an event that began at this time.
    pub fn depth(&self, at: f64, flows_can_cause_it: bool) -> u32 {
        let ripples = self.ripples.borrow();
        let causes =
            ripples.iter().filter(|it| (it.from..=it.until).contains(&at) && (flows_can_cause_it || !it.is_flow));
        causes.map(|ripple| ripple.depth + 1).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn runs_that_each_cause_two_events_come_to_an_end() {
        let (ripples, mut waiting, mut now, mut runs) = (Ripples::default(), vec![0], 0.0, 0);
        while let Some(depth) = waiting.pop() {
            let ripple = ripples.begin(&Action::Steps(Vec::new()), depth, now);
            let during = ripples.depth(now + 10.0, false);
            ripples.end(ripple, now + 20.0);
            waiting.extend([during, ripples.depth(now + 1000.0, false)].into_iter().filter(|depth| *depth < MAX_CHAIN));
            (now, runs) = (now + 5000.0, runs + 1);
            assert!(runs <= 7);
        }
        assert_eq!((runs, ripples.depth(now, false)), (7, 0));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_script_causes_nothing_and_a_flow_only_some_events() {
        let ripples = Ripples::default();
        ripples.begin(&Action::Script { id: String::new(), input: None }, 2, 0.0);
        ripples.begin(&Action::Flow(serde_json::Value::Null), 0, 0.0);
        assert_eq!([ripples.depth(1.0, false), ripples.depth(1.0, true)], [0, 1]);
    }
}
