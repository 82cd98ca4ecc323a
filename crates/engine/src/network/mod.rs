//! Network capture: which requests an agent may have, and their way into its log. While none runs, nothing listens.

mod reading;
mod running;

pub use {reading::*, running::*};

use crate::{
    Context, Engine,
    gate::{is_web, origin},
    platform::RequestReport,
    stored::{self, Record, StoreError},
};
use futures::lock::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, VecDeque},
    rc::Rc,
};
use tabwire_network::{Began, Exchange, Privacy, Recorder, Stage, log::Log};
use tabwire_protocol::register::{self, CAPTURED, Kept};

/// Reports, and bytes of their bodies, that may wait their turn. Past these they are counted as missed.
const MAX_QUEUED: usize = 20_000;
const MAX_QUEUED_BODY_BYTES: usize = 64 << 20;
/// How long an event may be in memory alone.
const SAVE_MS: f64 = 500.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Options {
    /// In lower case. Empty for every address.
    filter: String,
    body: bool,
    raw: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Capture {
    folder: String,
    /// Present while it runs.
    options: Option<Options>,
    /// Why it ended, if its agent did not end it.
    ended: Option<String>,
    /// Requests may be missing, since the worker restarted or could not keep up.
    has_gaps: bool,
    log: Log,
    #[serde(skip)]
    recorder: Recorder,
}

/// Each agent's capture. It ends with the browser, and the next start deletes the files.
#[derive(Default, Serialize, Deserialize)]
struct Book(BTreeMap<String, Capture>);

impl Record for Book {
    const KEPT: Kept = register::CAPTURES;
}

/// Whether the files of the browser's last run have been deleted.
#[derive(Default, Serialize, Deserialize)]
struct Swept(bool);

impl Record for Swept {
    const KEPT: Kept = register::SWEPT;
}

struct Queued {
    id: String,
    stage: Stage,
    /// The agents that want it, with its privacy at the moment that it was made.
    takers: Vec<(String, Privacy)>,
}

#[derive(Default)]
pub struct Captures {
    book: RefCell<Book>,
    queue: RefCell<VecDeque<Queued>>,
    queued_body_bytes: Cell<usize>,
    /// Held while the logs or their files change or are read.
    turn: Mutex<()>,
    is_loaded: Cell<bool>,
    is_draining: Cell<bool>,
}

impl Captures {
    fn with<T>(&self, agent: &str, work: impl FnOnce(&mut Capture) -> T) -> Option<T> {
        self.book.borrow_mut().0.get_mut(agent).map(work)
    }

    fn is_backed_up(&self) -> bool {
        self.queue.borrow().len() >= MAX_QUEUED || self.queued_body_bytes.get() >= MAX_QUEUED_BODY_BYTES
    }

    fn enqueue(&self, report: Queued) {
        self.queued_body_bytes.update(|bytes| bytes + report.stage.body_size());
        self.queue.borrow_mut().push_back(report);
    }

    fn dequeue(&self) -> Option<Queued> {
        let report = self.queue.borrow_mut().pop_front()?;
        self.queued_body_bytes.update(|bytes| bytes - report.stage.body_size());
        Some(report)
    }

    fn agents(&self) -> Vec<String> {
        self.book.borrow().0.keys().cloned().collect()
    }
}

/// The file of the events from number `first` on.
fn segment_path(folder: &str, first: u64) -> String {
    format!("{folder}/{first}")
}

fn holds(url: &str, lower_case: &str) -> bool {
    url.to_lowercase().contains(lower_case)
}

impl Engine {
    pub(crate) fn resume_captures(self: &Rc<Self>) {
        self.spawn(async |engine| drop(engine.settled_captures().await));
    }

    /// Takes the turn, once every report so far is in its log and on disk.
    async fn settled_captures(self: &Rc<Self>) -> Result<MutexGuard<'_, ()>, StoreError> {
        let turn = self.captures.turn.lock().await;
        if !self.captures.is_loaded.get() {
            let mut book: Book = stored::load(&*self.platform.storage).await?;
            if let Swept(false) = stored::load(&*self.platform.storage).await? {
                let _ = self.platform.files.remove(CAPTURED.name).await;
                stored::save(&*self.platform.storage, &Swept(true)).await?;
            }
            book.0.values_mut().for_each(|capture| capture.has_gaps |= capture.options.is_some());
            self.captures.book.replace(book);
            self.captures.is_loaded.set(true);
            if self.watch_as_needed().is_err() {
                self.end_captures(|_| true, "Chrome no longer lets tabwire see requests");
            }
        }
        self.drain_requests().await;
        self.save_captures().await?;
        Ok(turn)
    }

    fn watch_as_needed(&self) -> crate::platform::BrowserResult<()> {
        let book = self.captures.book.borrow();
        let bodies = book.0.values().filter_map(|capture| capture.options.as_ref()).map(|options| options.body).max();
        if bodies.is_none() {
            self.platform.traffic.unwatch();
        }
        bodies.map_or(Ok(()), |bodies| self.platform.traffic.watch(bodies))
    }

    /// Ends these agents' captures at once, and keeps their events.
    pub(crate) fn end_captures(self: &Rc<Self>, which: impl Fn(&str) -> bool, why: &str) {
        let mut has_ended = false;
        for (agent, capture) in &mut self.captures.book.borrow_mut().0 {
            if which(agent) && capture.options.take().is_some() {
                (capture.ended, has_ended) = (Some(why.into()), true);
            }
        }
        if has_ended {
            let _ = self.watch_as_needed();
            self.save_captures_soon();
        }
    }

    pub(crate) fn on_request(self: &Rc<Self>, report: RequestReport) {
        let mut book = self.captures.book.borrow_mut();
        let wants = |capture: &Capture| capture.options.as_ref().is_some_and(|it| holds(&report.url, &it.filter));
        let mut takers: Vec<_> = book.0.iter_mut().filter(|(_, capture)| wants(capture)).collect();
        if takers.is_empty() || self.captures.is_backed_up() {
            return takers.into_iter().for_each(|(_, capture)| capture.has_gaps = true);
        }
        let (id, stage) = (report.read)();
        let mut is_sealed = false;
        if let Stage::Began(began) = &stage {
            let agents = self.agents.borrow();
            let owner = began.tab.and_then(|tab| agents.owner(tab));
            takers.retain(|(agent, _)| owner.is_none_or(|owner| owner == *agent));
            is_sealed = self.secrets.were_typed(began.tab);
        }
        let privacy = |capture: &Capture| match capture.options {
            _ if is_sealed => Privacy::Sealed,
            Some(Options { raw: true, .. }) => Privacy::Raw,
            _ => Privacy::Redacted,
        };
        let takers = takers.into_iter().map(|(agent, capture)| (agent.clone(), privacy(capture))).collect();
        self.captures.enqueue(Queued { id, stage, takers });
        if !self.captures.is_draining.replace(true) {
            self.spawn(async |engine| {
                let _turn = engine.captures.turn.lock().await;
                engine.drain_requests().await;
                engine.captures.is_draining.set(false);
                engine.save_captures_soon();
            });
        }
    }

    fn save_captures_soon(self: &Rc<Self>) {
        self.save_soon(Book::KEPT, SAVE_MS, async |engine| drop(engine.settled_captures().await));
    }

    async fn drain_requests(self: &Rc<Self>) {
        while let Some(Queued { id, stage, takers }) = self.captures.dequeue() {
            for (agent, privacy) in takers {
                let origins = match &stage {
                    Stage::Began(began) => Context::standing_in(self, &agent).origins_if_visible(began).await,
                    _ => None,
                };
                let done = self.captures.with(&agent, |capture| match (&stage, origins, &capture.options) {
                    (Stage::Began(began), Some(origins), Some(options)) => {
                        capture.recorder.begin(&id, began.clone(), origins, privacy, options.body)
                    }
                    (Stage::Began(_), ..) => Vec::new(),
                    (Stage::Sent(headers), ..) => {
                        capture.recorder.sent(&id, headers);
                        Vec::new()
                    }
                    (Stage::Ended(ended), ..) => capture.recorder.end(&id, ended).into_iter().collect(),
                });
                self.log_exchanges(&agent, done.unwrap_or_default()).await;
            }
        }
    }

    async fn log_exchanges(self: &Rc<Self>, agent: &str, exchanges: Vec<Exchange>) {
        for exchange in exchanges {
            let is_full = self.captures.with(agent, |capture| {
                let mut line = serde_json::json!(Exchange { id: capture.log.next_id(), ..exchange });
                self.secrets.mask_value(&mut line);
                capture.log.add(&line.to_string());
                capture.log.is_tail_full()
            });
            if is_full == Some(true) && self.save_log(agent).await.is_err() {
                return;
            }
        }
    }

    async fn save_log(self: &Rc<Self>, agent: &str) -> Result<(), StoreError> {
        let unsaved = self.captures.with(agent, |capture| Some((capture.folder.clone(), capture.log.unsaved()?)));
        let Some((folder, (first, text))) = unsaved.flatten() else { return Ok(()) };
        if let Err(error) = self.platform.files.write(&segment_path(&folder, first), text.as_bytes()).await {
            self.end_captures(|other| other == agent, "its events could not be saved");
            return Err(StoreError::failed(Book::KEY)(error));
        }
        let gone = self.captures.with(agent, |capture| capture.log.saved()).unwrap_or_default();
        if !gone.is_empty() {
            self.save_book().await?;
        }
        for first in gone {
            let _ = self.platform.files.remove(&segment_path(&folder, first)).await;
        }
        Ok(())
    }

    /// A log that cannot be written says so when it is read, and can still be purged.
    async fn save_captures(self: &Rc<Self>) -> Result<(), StoreError> {
        let agents = self.captures.agents();
        for agent in &agents {
            let stopped =
                self.captures.with(agent, |it| it.options.is_none().then(|| std::mem::take(&mut it.recorder)));
            self.log_exchanges(agent, stopped.flatten().unwrap_or_default().give_up()).await;
            let _ = self.save_log(agent).await;
        }
        if agents.is_empty() { Ok(()) } else { self.save_book().await }
    }

    fn save_book(&self) -> impl Future<Output = Result<(), StoreError>> {
        stored::save(&*self.platform.storage, &*self.captures.book.borrow())
    }
}

impl Context {
    /// The sites that a request involves, if the agent may see them all.
    async fn origins_if_visible(&self, began: &Began) -> Option<Vec<String>> {
        let (engine, browser) = (&self.engine, &self.engine.platform.browser);
        // The extension's own requests, and those of Chrome's pages, are no web traffic.
        let initiator = began.initiator.as_deref().filter(|initiator| *initiator != "null");
        if initiator.is_some_and(|initiator| !is_web(initiator)) {
            return None;
        }
        let is_own = |tab| engine.agents.borrow().owner(tab) == Some(&*self.agent);
        let page = match began.tab {
            Some(_) if began.kind == "main_frame" => None,
            Some(tab) => match browser.tab(tab).await {
                Ok(tab) if is_web(&tab.url) => Some(tab.url),
                Err(_) if is_own(tab) => None,
                _ => return None,
            },
            // A service worker acts for every tab of its site.
            None => {
                let mut tabs = browser.tabs().await.ok()?;
                tabs.retain(|tab| initiator.is_some() && origin(&tab.url).as_deref() == initiator);
                if tabs.is_empty() || tabs.iter().any(|tab| self.claim(tab.id).is_err()) {
                    return None;
                }
                None
            }
        };
        let mut origins: Vec<_> =
            [Some(&*began.url), initiator, page.as_deref()].into_iter().flatten().filter_map(origin).collect();
        origins.dedup();
        self.may_see_all(&origins).then_some(origins)
    }

    fn may_see_all(&self, origins: &[String]) -> bool {
        origins.iter().all(|origin| self.may_see(origin))
    }
}
