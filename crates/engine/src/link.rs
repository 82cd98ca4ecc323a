//! When to dial the relay: a state machine with no I/O.

/// After this many failures in a row only the alarm tries again, so that the worker can sleep.
const QUICK_TRIES: u32 = 6;

#[derive(Debug, Clone, PartialEq)]
pub enum Link {
    Down { failures: u32, why: String },
    Dialing { failures: u32 },
    Up { relay_version: String },
}

pub enum LinkEvent {
    /// A timer, the alarm or the user asks for a try.
    Retry,
    Welcomed {
        relay_version: String,
    },
    Closed {
        why: String,
    },
}

#[derive(Debug, PartialEq)]
pub enum LinkEffect {
    Dial,
    RetryIn { ms: u32 },
}

impl Default for Link {
    fn default() -> Self {
        Link::Down { failures: 0, why: String::new() }
    }
}

impl Link {
    pub fn step(self, event: LinkEvent) -> (Link, Option<LinkEffect>) {
        let back_off = |failures: u32, why| {
            let retry = (failures <= QUICK_TRIES)
                .then(|| LinkEffect::RetryIn { ms: if failures == 0 { 0 } else { 50 << failures } });
            (Link::Down { failures, why }, retry)
        };
        match (self, event) {
            (Link::Down { failures, .. }, LinkEvent::Retry) => (Link::Dialing { failures }, Some(LinkEffect::Dial)),
            (Link::Dialing { .. }, LinkEvent::Welcomed { relay_version }) => (Link::Up { relay_version }, None),
            (Link::Dialing { failures }, LinkEvent::Closed { why }) => back_off(failures.saturating_add(1), why),
            (Link::Up { .. }, LinkEvent::Closed { why }) => back_off(0, why),
            (unchanged, _) => (unchanged, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn redials_at_once_then_ever_slower_then_waits_for_the_alarm() {
        let mut link = Link::Up { relay_version: "1".into() };
        let mut waits = Vec::new();
        for _ in 0..8 {
            let (down, effect) = link.step(LinkEvent::Closed { why: "gone".into() });
            waits.push(effect.map(|effect| if let LinkEffect::RetryIn { ms } = effect { ms } else { u32::MAX }));
            let (dialing, effect) = down.step(LinkEvent::Retry);
            assert_eq!(effect, Some(LinkEffect::Dial));
            link = dialing;
        }
        assert_eq!(waits, [Some(0), Some(100), Some(200), Some(400), Some(800), Some(1600), Some(3200), None]);
        assert_eq!(link.clone().step(LinkEvent::Retry), (link, None));
    }
}
