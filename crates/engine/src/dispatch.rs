//! Every call, from any caller, goes this one way: look up, check, gate, run, cap.

use crate::{Engine, audit::Findings, pages::Answerer, platform::TabId};
use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use serde_json::Value;
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};
use tabwire_page::text;
use tabwire_protocol::{
    Caller, ErrorCode, Outcome, Tool, ToolError, ToolSpec,
    link::{Agent, Errand, ToRelay},
};

const MAX_REPLY_BYTES: usize = 16_000;
/// Tools that run tools may nest this deep.
const MAX_NESTING: u32 = 4;
/// No call runs longer, whatever its own waits add up to.
const LONGEST_CALL_MS: f64 = 620_000.0;

type Handler = Box<dyn Fn(Context, Value) -> LocalBoxFuture<'static, Outcome>>;

pub struct Entry {
    pub spec: ToolSpec,
    /// Such as `builtin`.
    pub source: &'static str,
    handler: Handler,
    is_self_gated: bool,
}

/// Every tool's definition and handler, and what answers each request of the pages.
#[derive(Default)]
pub struct Tools {
    entries: Vec<Entry>,
    pub remote: Option<crate::site_tools::RemoteSource>,
    pub(crate) answerers: HashMap<&'static str, Answerer>,
}

impl Tools {
    pub fn add<T: Tool, F: Future<Output = Outcome> + 'static>(&mut self, handler: impl Fn(Context, T) -> F + 'static) {
        self.add_untyped(T::SPEC, "builtin", move |context, args| match serde_json::from_value(args) {
            Ok(args) => Box::pin(handler(context, args)),
            Err(error) => {
                let message = format!("{error}. Call it as {}.", T::SPEC.signature());
                Box::pin(std::future::ready(Err(ToolError::bad_arguments(message))))
            }
        });
    }

    /// The handler gets arguments that have passed [`ToolSpec::check`].
    pub fn add_untyped(
        &mut self,
        spec: ToolSpec,
        source: &'static str,
        handler: impl Fn(Context, Value) -> LocalBoxFuture<'static, Outcome> + 'static,
    ) {
        self.entries.push(Entry { spec, source, handler: Box::new(handler), is_self_gated: false });
    }

    /// For a handler that puts its addresses and its approval to the gate itself, once it knows what an id stands for.
    pub fn add_self_gated(
        &mut self,
        spec: ToolSpec,
        source: &'static str,
        handler: impl Fn(Context, Value) -> LocalBoxFuture<'static, Outcome> + 'static,
    ) {
        self.entries.push(Entry { spec, source, handler: Box::new(handler), is_self_gated: true });
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The tools that best fit some words, best first.
    pub fn search(&self, query: &str) -> Vec<&Entry> {
        let texts: Vec<_> = self.entries.iter().map(|entry| crate::tools::searched_words(&entry.spec)).collect();
        let documents = texts.iter().map(|(title, body)| tabwire_matching::Document { title, body });
        let found = tabwire_matching::search(&crate::tools::in_tool_words(query), &documents.collect::<Vec<_>>());
        found.into_iter().map(|index| &self.entries[index]).collect()
    }

    pub fn find(&self, name: &str) -> Result<&Entry, ToolError> {
        self.entries.iter().find(|entry| entry.spec.name == name).ok_or_else(|| {
            let name = text::clip(name, 60);
            let near: Vec<_> = self.search(&name).iter().take(3).map(|entry| entry.spec.name).collect();
            let hint = if near.is_empty() { String::new() } else { format!(" Nearest: {}.", near.join(", ")) };
            let message = format!("There is no tool {}.{hint} Call search_tools to find one.", text::quote(&name, 61));
            ToolError::new(ErrorCode::UnknownTool, message)
        })
    }
}

/// One call: who makes it, and what must be said beside its own reply.
#[derive(Clone)]
pub struct Context {
    pub engine: Rc<Engine>,
    pub agent: Rc<str>,
    /// The link call that this is, or is a part of.
    pub call: Option<u64>,
    /// Whether anyone will read the reply's `data`.
    pub structured: bool,
    /// Set for a hub agent, and passed on to every tool that its call runs.
    pub(crate) overseer: Option<Rc<dyn crate::Overseer>>,
    depth: u32,
    notes: Rc<Notes>,
}

#[derive(Default)]
struct Notes {
    /// What happened since the last reply. It heads this one.
    preface: RefCell<Vec<String>>,
    tab: Cell<Option<TabId>>,
    findings: Findings,
}

impl Context {
    pub(crate) fn new(engine: Rc<Engine>, agent: &Agent, call: Option<u64>, structured: bool) -> Context {
        let name = &*agent.name;
        if engine.admit_call().is_ok() {
            engine.agents.borrow_mut().note_call(name, agent.connected, engine.now());
        }
        Context { engine, agent: name.into(), call, structured, overseer: None, depth: 0, notes: Rc::default() }
    }

    /// Runs a tool's handler for one of the extension's own pages, which need no consent.
    pub(crate) async fn run_for_user(engine: &Rc<Engine>, tool: &str, args: Value) -> Outcome {
        let context = Context {
            engine: engine.clone(),
            agent: tabwire_protocol::audit::USER.into(),
            call: None,
            structured: true,
            overseer: None,
            depth: 0,
            notes: Rc::default(),
        };
        (engine.tools.find(tool)?.handler)(context, args).await
    }

    /// For asking the gate on an agent's behalf between its calls. It does not count as a call.
    pub(crate) fn standing_in(engine: &Rc<Engine>, agent: &str) -> Context {
        Context {
            engine: engine.clone(),
            agent: agent.into(),
            call: None,
            structured: false,
            overseer: None,
            depth: 0,
            notes: Rc::default(),
        }
    }

    pub async fn dispatch(&self, tool: &str, args: Value) -> Outcome {
        let (tool, args) = crate::site_tools::route(tool, args);
        let recording = self.begin_recording(tool, &args);
        let outcome = self.carry_out(tool, args).await;
        recording.end(outcome.as_ref().err().map(|error| error.code));
        outcome
    }

    async fn carry_out(&self, tool: &str, args: Value) -> Outcome {
        let engine = &self.engine;
        let began = engine.now();
        let run = async {
            engine.broken.clone().map_or(Ok(()), Err)?;
            engine.admit_call()?;
            let entry = engine.tools.find(tool)?;
            let args = Value::Object(entry.spec.check(args)?);
            self.admit_overseen(&entry.spec, &args).await?;
            if !entry.is_self_gated {
                self.admit_tool(&entry.spec, &args).await?;
            }
            let work = (entry.handler)(self.clone(), args);
            let late = || {
                ToolError::new(
                    ErrorCode::OutcomeUnknown,
                    format!("{tool} took too long and was stopped. Call snapshot to see how far it got."),
                )
            };
            engine.platform.runtime.within(LONGEST_CALL_MS, work).await.ok_or_else(late)?
        };
        let mut outcome = run.await;
        let known = engine.tools.entries.iter().map(|entry| entry.spec.name).find(|name| *name == tool);
        engine.log_call(known.unwrap_or("(unknown)"), began, outcome.as_ref().err().map(|error| error.code));
        engine.reserve_refs().await.map_err(|error| {
            let message = format!("{tool} ran, but its reply is held back, so its outcome is unknown. {error}");
            ToolError::new(ErrorCode::OutcomeUnknown, message)
        })?;
        if let (Ok(reply), Some(tab)) = (&outcome, self.notes.tab.get())
            && reply.handed_back
        {
            engine.leave_to_user(tab);
        }
        let (words, data) = match &mut outcome {
            Ok(reply) => (&mut reply.text, &mut reply.data),
            Err(error) => (&mut error.message, &mut error.data),
        };
        let preface = self.notes.preface.take();
        if !preface.is_empty() {
            *words = format!("since the last reply:\n{}\n\n{words}", preface.join("\n"));
        }
        engine.secrets.mask(words);
        engine.secrets.mask_value(data);
        cap(words);
        outcome
    }

    /// Runs another tool for the same agent. It passes the gate by itself.
    pub async fn nested(&self, tool: &str, args: Value, structured: bool) -> Outcome {
        if self.depth >= MAX_NESTING {
            return Err(ToolError::bad_arguments(format!(
                "Tools may run tools only {MAX_NESTING} deep. List the steps flat."
            )));
        }
        let inner = Context { structured, depth: self.depth + 1, notes: Rc::default(), ..self.clone() };
        let outcome = Box::pin(inner.dispatch(tool, args)).await;
        self.notes.tab.set(inner.notes.tab.get().or(self.notes.tab.get()));
        inner.findings().url.take().into_iter().for_each(|url| self.note_url(&url));
        outcome
    }

    pub fn current_tab(&self) -> Option<TabId> {
        self.engine.agents.borrow().current(&self.agent)
    }

    pub async fn errand(&self, errand: Errand) -> Result<Value, ToolError> {
        self.engine.errand(self.call, errand).await
    }

    pub(crate) fn preface(&self, lines: impl IntoIterator<Item = String>) {
        self.notes.preface.borrow_mut().extend(lines);
    }

    pub(crate) fn findings(&self) -> &Findings {
        &self.notes.findings
    }

    pub(crate) fn note_tab(&self, tab: TabId) {
        self.notes.tab.set(Some(tab));
    }
}

#[async_trait(?Send)]
impl Caller for Context {
    async fn call(&self, tool: &str, args: Value) -> Outcome {
        self.nested(tool, args, true).await
    }

    fn progress(&self, text: &str) {
        self.overseer.iter().for_each(|overseer| overseer.progress(text));
        if let Some(id) = self.call {
            self.engine.send(&ToRelay::Progress { id, text: text.into() });
        }
    }

    fn now_ms(&self) -> f64 {
        self.engine.now()
    }
}

/// Tools keep their own replies short. This is the limit behind theirs.
fn cap(words: &mut String) {
    if words.len() > MAX_REPLY_BYTES {
        let room = words.floor_char_boundary(MAX_REPLY_BYTES - 100);
        let end = words[..room].rfind('\n').filter(|end| *end > room / 2).unwrap_or(room);
        let cut = words.len() - end;
        words.truncate(end);
        words.push_str(&format!("\n{cut} more bytes were cut: ask for less at a time"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_long_reply_is_cut_at_a_line_and_says_so() {
        let mut words = "é line\n".repeat(5000);
        cap(&mut words);
        assert!(words.len() <= MAX_REPLY_BYTES);
        assert!(words.ends_with("é line\n24105 more bytes were cut: ask for less at a time"), "{}", &words[15_880..]);
    }
}
