//! The extension's log. An entry is made of literals and numbers, so it cannot hold a prompt, an address or page content.

use crate::ErrorCode;
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, panic::Location, rc::Rc};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Debug,
    Info,
    /// Something outside tabwire failed.
    Warn,
    /// tabwire itself failed.
    Error,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Milliseconds since the Unix epoch. The sink sets it.
    pub at_ms: u64,
    pub level: Level,
    text: String,
    /// The source file and line.
    place: String,
}

impl Entry {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn place(&self) -> &str {
        &self.place
    }

    /// A panic's message is left out, since it may quote anything.
    pub fn of_panic(at: Option<&Location>) -> Entry {
        Entry { at_ms: 0, level: Level::Error, text: "panic".into(), place: at.map(place).unwrap_or_default() }
    }
}

/// What may stand beside a message. Text made at run time is not `'static`, so it does not compile.
pub trait Fact {
    fn shown(&self) -> String;
}

macro_rules! facts {
    ($($type:ty),*) => {$(
        impl Fact for $type {
            fn shown(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
facts!(&'static str, bool, u16, u32, u64, usize, i32, i64);

impl Fact for f64 {
    fn shown(&self) -> String {
        (self.round() as i64).to_string()
    }
}

impl Fact for ErrorCode {
    fn shown(&self) -> String {
        format!("{self:?}")
    }
}

/// `log!(Warn, "the provider refused", status = 429, took_ms = ended - began)`
#[macro_export]
macro_rules! log {
    ($level:ident, $message:literal $(, $name:ident = $fact:expr)* $(,)?) => {
        $crate::log::write($crate::log::Level::$level, $message, &[$((stringify!($name), &$fact)),*])
    };
}

type Sink = Rc<dyn Fn(Entry)>;

thread_local! {
    static SINK: RefCell<Option<Sink>> = const { RefCell::new(None) };
}

/// Entries are dropped until an entry point has said where they go.
pub fn set_sink(sink: impl Fn(Entry) + 'static) {
    SINK.set(Some(Rc::new(sink)));
}

#[doc(hidden)]
#[track_caller]
pub fn write(level: Level, message: &'static str, facts: &[(&'static str, &dyn Fact)]) {
    let Some(sink) = SINK.with_borrow(Clone::clone) else { return };
    let text = facts.iter().fold(message.to_owned(), |text, (name, fact)| format!("{text} {name}={}", fact.shown()));
    sink(Entry { at_ms: 0, level, text, place: place(Location::caller()) });
}

/// A library's path would name the builder's home folder.
fn place(at: &Location) -> String {
    let file = at.file().replace('\\', "/");
    let start = file.rfind("/src/").and_then(|src| file[..src].rfind('/')).map_or(0, |slash| slash + 1);
    format!("{}:{}", &file[start..], at.line())
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn an_entry_holds_its_facts_and_its_place() {
        let written = Rc::new(RefCell::new(Vec::new()));
        let sink = written.clone();
        set_sink(move |entry| sink.borrow_mut().push(entry));
        crate::log!(Warn, "call failed", tool = "click", error = ErrorCode::Covered, took_ms = 12.6);
        let entry = written.take().remove(0);
        assert_eq!((entry.level, entry.text()), (Level::Warn, "call failed tool=click error=Covered took_ms=13"));
        assert!(entry.place().starts_with("protocol/src/log.rs:"), "{}", entry.place());
    }
}
