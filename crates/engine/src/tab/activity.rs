//! What a tab is doing, from the events that it sends: loading, requests, dialogs and things to tell the agent.

use crate::platform::{Chooser, NativeDialog, PageEvent, RequestKind, TabId};
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use tabwire_page::text;

const MAX_LOG: usize = 200;
const MAX_NEWS: usize = 12;
const MAX_REQUESTS: usize = 500;
/// An address that the page has asked for this often by itself is a poll.
const POLLS: u32 = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Stage {
    /// Another document has been asked for.
    Leaving,
    Committed,
    Parsed,
    #[default]
    Loaded,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub kind: RequestKind,
    pub method: String,
    pub url: String,
    pub started_at: f64,
    source: String,
    is_poll: bool,
    has_failed: bool,
}

/// Something that the agent has not been told yet.
#[derive(Debug, Clone, PartialEq)]
pub enum News {
    Line { line: String, source: String },
    Tab(TabId),
    Download { url: String, name: String, at: f64 },
}

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct LogEntry {
    pub level: String,
    pub text: String,
    #[serde(skip)]
    pub source: String,
}

#[derive(Debug, Default)]
pub struct Activity {
    pub stage: Stage,
    /// The stage to return to if no document comes.
    stage_before: Stage,
    pub url: String,
    pub commits: u64,
    pub committed_at: f64,
    /// Counts changes of address, within a document too.
    pub moves: u64,
    /// Why the current document failed to load.
    pub load_error: Option<String>,
    last_document_error: Option<String>,
    pub http_status: Option<u32>,
    pub has_frames: bool,
    requests: HashMap<String, Request>,
    unprompted: HashMap<String, u32>,
    /// When the last request to end had started, and when it ended.
    pub last_request: (f64, f64),
    /// When the page last asked for data.
    pub last_data_at: f64,
    pub dialog: Option<NativeDialog>,
    /// Alerts closed for the agent since it last acted.
    pub alerts_closed: u32,
    pub chooser: Option<Chooser>,
    pub drag: Option<Value>,
    /// When the page last asked for a tab that has not appeared yet.
    pub opening_since: Option<f64>,
    pub news: Vec<News>,
    pub log: VecDeque<LogEntry>,
    /// The value of `commits` when the gate last noted a script in the top document.
    pub scripted_at: Option<u64>,
    pub crashed: bool,
    pub closed: bool,
}

impl Activity {
    /// Gives whether a waiting step may care. `is_prompted`: a step is under way.
    pub fn record(&mut self, event: PageEvent, now: f64, is_prompted: bool) -> bool {
        match event {
            PageEvent::Leaving => self.leave(),
            PageEvent::Committed { url, failed, restored } => {
                self.stage = if restored { Stage::Loaded } else { Stage::Committed };
                (self.commits, self.moves, self.committed_at, self.url) = (self.commits + 1, self.moves + 1, now, url);
                let error = self.last_document_error.take();
                self.load_error = failed.then(|| error.unwrap_or_else(|| "net::ERR_FAILED".into()));
                (self.has_frames, self.crashed, self.chooser) = (false, false, None);
                self.requests.clear();
                self.unprompted.clear();
            }
            PageEvent::Moved { url } => {
                (self.moves, self.url) = (self.moves + 1, url);
                self.stay();
            }
            PageEvent::Parsed => self.reach(Stage::Parsed),
            PageEvent::Loaded => self.reach(Stage::Loaded),
            PageEvent::Stopped
                if self.stage == Stage::Leaving
                    && self.requests.values().any(|it| it.kind == RequestKind::TopDocument) => {}
            PageEvent::Stopped => self.stage = Stage::Loaded,
            PageEvent::RequestStarted { id, kind, method, url, source } => {
                let url = url.split(['?', '#']).next().unwrap_or("").to_owned();
                let request = Request { kind, method, url, source, started_at: now, is_poll: false, has_failed: false };
                self.start_request(id, request, is_prompted)
            }
            PageEvent::Response { id, status } => return self.respond(&id, status, now),
            PageEvent::RequestEnded { id, error } => return self.end_request(&id, error, now),
            PageEvent::DialogOpened(dialog) => self.dialog = Some(dialog),
            PageEvent::DialogClosed => self.dialog = None,
            PageEvent::ChooserOpened(chooser) => self.chooser = Some(chooser),
            PageEvent::DragStarted(data) => self.drag = Some(data),
            PageEvent::DownloadStarted { url, name } => {
                self.stay();
                self.add_news(News::Download { url, name, at: now });
            }
            PageEvent::Opening => self.opening_since = Some(now),
            PageEvent::Console { level, text, source } => {
                self.add_log(&level, &text, &source);
                return false;
            }
            PageEvent::Threw { error, source } => {
                self.add_log("error", &error, &source);
                let first_line = text::tidy(error.lines().next().unwrap_or(""));
                self.add_news(News::Line { line: format!("page error {}", text::quote(&first_line, 160)), source });
            }
            PageEvent::Crashed => self.crashed = true,
        }
        true
    }

    pub fn leave(&mut self) {
        if self.stage != Stage::Leaving {
            (self.stage_before, self.stage) = (self.stage, Stage::Leaving);
        }
    }

    /// Whether another document has come, or is on its way, since there were this many commits.
    pub fn has_left(&self, commits: u64) -> bool {
        self.stage == Stage::Leaving || self.commits != commits
    }

    /// No other document is coming after all.
    pub fn stay(&mut self) {
        if self.stage == Stage::Leaving {
            self.stage = self.stage_before;
        }
    }

    /// The old document may still reach a stage while the next is on its way.
    fn reach(&mut self, stage: Stage) {
        let current = if self.stage == Stage::Leaving { &mut self.stage_before } else { &mut self.stage };
        if *current < stage {
            *current = stage;
        }
    }

    /// No more events will come, so nothing may be waited for.
    pub fn lose_sight(&mut self) {
        (self.stage, self.dialog, self.chooser, self.load_error) = (Stage::Loaded, None, None, None);
        self.url.clear();
        self.scripted_at = None;
        self.requests.clear();
    }

    fn start_request(&mut self, id: String, request: Request, is_prompted: bool) {
        match request.kind {
            RequestKind::TopDocument => {
                self.leave();
                self.http_status = None;
            }
            RequestKind::FrameDocument => self.has_frames = true,
            RequestKind::Data => self.last_data_at = request.started_at,
            RequestKind::Code => {}
        }
        if self.requests.len() >= MAX_REQUESTS || self.unprompted.len() >= MAX_REQUESTS {
            self.requests.clear();
            self.unprompted.clear();
        }
        let count = self.unprompted.entry(format!("{} {}", request.method, request.url)).or_default();
        *count += u32::from(!is_prompted);
        let is_poll = *count >= POLLS;
        self.requests.insert(id, Request { is_poll, ..request });
    }

    fn respond(&mut self, id: &str, status: u32, now: f64) -> bool {
        let Some(request) = self.requests.get_mut(id) else { return false };
        request.has_failed = status >= 400;
        let request = request.clone();
        if request.kind == RequestKind::TopDocument {
            self.http_status = Some(status);
        } else if request.has_failed {
            self.fail(&request, &status.to_string());
        }
        // Another site's frame finishes loading where we may not hear of it, and a 204 has no more to come.
        (request.kind == RequestKind::FrameDocument || status == 204) && self.end_request(id, None, now)
    }

    fn end_request(&mut self, id: &str, error: Option<String>, now: f64) -> bool {
        let Some(request) = self.requests.remove(id) else { return false };
        let is_choice =
            |error: &String| ["ERR_ABORTED", "BLOCKED_BY_CLIENT"].iter().any(|choice| error.contains(choice));
        match error {
            Some(error) if request.kind == RequestKind::TopDocument => self.last_document_error = Some(error),
            Some(error) if !is_choice(&error) && !request.has_failed => {
                self.fail(&request, error.trim_start_matches("net::"))
            }
            _ => {}
        }
        if !request.is_poll {
            self.last_request = (request.started_at, now);
        }
        !request.is_poll
    }

    fn fail(&mut self, request: &Request, why: &str) {
        let line = format!("{} failed: {why}", self.describe(request));
        self.add_log("error", &line, &request.source);
        if request.kind == RequestKind::Data && !request.is_poll {
            self.add_news(News::Line { line, source: request.source.clone() });
        }
    }

    /// Such as `POST /api/invites`. The query is left out, as it may hold a secret.
    pub fn describe(&self, request: &Request) -> String {
        let origin_end = request.url.match_indices('/').nth(2).map_or(0, |(at, _)| at);
        let is_own = origin_end > 0 && self.url.starts_with(&request.url[..=origin_end]);
        let address = text::clip(&text::tidy(&request.url[if is_own { origin_end } else { 0 }..]), 100);
        // A page can make up any method, even one that reads like a ref.
        format!("{} {address}", text::clip(&request.method.to_uppercase(), 10))
    }

    /// The open requests that began at or after `since`, polls aside.
    pub fn pending(&self, since: f64) -> impl Iterator<Item = &Request> {
        self.requests.values().filter(move |request| request.started_at >= since && !request.is_poll)
    }

    pub fn is_sending(&self, id: &str) -> bool {
        self.requests.get(id).is_some_and(|request| request.method != "GET" && !request.is_poll)
    }

    pub fn note_closed_alert(&mut self, alert: &NativeDialog) {
        self.alerts_closed += 1;
        let line = format!("closed an alert dialog: {}", text::quote(&text::tidy(&alert.message), 300));
        self.add_news(News::Line { line, source: alert.source.clone() });
    }

    pub fn add_news(&mut self, news: News) {
        if matches!(news, News::Tab(_)) {
            self.opening_since = None;
        }
        let lines = self.news.iter().filter(|news| matches!(news, News::Line { .. })).count();
        let has_room = self.news.len() < MAX_NEWS && (lines < MAX_NEWS / 2 || !matches!(news, News::Line { .. }));
        if has_room && !self.news.contains(&news) {
            self.news.push(news);
        }
    }

    fn add_log(&mut self, level: &str, words: &str, source: &str) {
        if self.log.len() == MAX_LOG {
            self.log.pop_front();
        }
        self.log.push_back(LogEntry { level: level.into(), text: text::clip(words, 500), source: source.into() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn request(id: &str, url: &str) -> PageEvent {
        PageEvent::RequestStarted {
            id: id.into(),
            kind: RequestKind::Data,
            method: "POST".into(),
            url: url.into(),
            source: String::new(),
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_failed_request_is_told_once_and_without_its_query() {
        let mut activity = Activity { url: "https://app.test/team".into(), ..Activity::default() };
        activity.record(request("1", "https://app.test/api/invites?token=s3cret"), 0.0, true);
        activity.record(PageEvent::Response { id: "1".into(), status: 422 }, 1.0, true);
        activity.record(PageEvent::RequestEnded { id: "1".into(), error: Some("net::ERR_FAILED".into()) }, 2.0, true);
        assert_eq!(activity.news, [News::Line { line: "POST /api/invites failed: 422".into(), source: String::new() }]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn polls_and_older_requests_are_not_waited_for() {
        let mut activity = Activity::default();
        for id in ["1", "2", "3"] {
            activity.record(request(id, &format!("https://app.test/poll?{id}")), 0.0, false);
        }
        activity.record(request("4", "https://app.test/poll?4"), 10.0, true);
        activity.record(request("5", "https://app.test/save"), 10.0, true);
        assert_eq!(activity.pending(10.0).map(|request| &*request.url).collect::<Vec<_>>(), ["https://app.test/save"]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn the_old_document_finishing_does_not_end_a_navigation() {
        let mut activity = Activity { stage: Stage::Parsed, ..Activity::default() };
        activity.record(PageEvent::Leaving, 0.0, true);
        activity.record(PageEvent::Loaded, 1.0, true);
        assert_eq!(activity.stage, Stage::Leaving);
        activity.record(PageEvent::DownloadStarted { url: "u".into(), name: "n".into() }, 2.0, true);
        assert_eq!(activity.stage, Stage::Loaded);
    }
}
