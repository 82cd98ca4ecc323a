//! Waiting until a new page is usable: parsed, with its scripts, frames and first data. Pictures and polls do not count.

use super::Watched;
use crate::{
    platform::RequestKind,
    tab::{Activity, Extent, Stage, Tab},
};
use tabwire_page::{View, text};
use tabwire_protocol::{ErrorCode, ToolError};

pub const SERVER_MS: f64 = 15_000.0;
const PARSE_MS: f64 = 10_000.0;
const CODE_MS: f64 = 4000.0;
const FRAMES_MS: f64 = 2000.0;
/// First data: for a page that is empty or says it is loading, and for one that already has content.
const DATA_MS: f64 = 3000.0;
const DATA_BESIDE_CONTENT_MS: f64 = 300.0;
/// An empty page may be about to draw itself from a timer.
const EMPTY_MS: f64 = 400.0;

fn awaits_code(activity: &Activity) -> bool {
    activity.pending(0.0).any(|request| request.kind == RequestKind::Code)
}

impl Tab {
    /// Gives None if no new document came after all.
    pub async fn follow_navigation(&self, commits_before: u64) -> Result<Option<Watched>, ToolError> {
        let is_stopped = |activity: &Activity| activity.dialog.is_some() || activity.closed || activity.crashed;
        let blind = |unfinished| {
            Ok(Some(Watched { view: None, navigated: self.activity().commits != commits_before, unfinished }))
        };
        // A page may send the tab on to another, and that one again.
        for _ in 0..6 {
            if !self.until(SERVER_MS, |activity| activity.stage != Stage::Leaving || is_stopped(activity)).await {
                return blind(Some("the next page has not answered yet: use wait_for".into()));
            }
            if self.obstacle().is_some() {
                return blind(None);
            }
            let (commits, url, load_error) = {
                let activity = self.activity();
                (activity.commits, activity.url.clone(), activity.load_error.clone())
            };
            if commits == commits_before {
                return Ok(None);
            }
            if let Some(error) = load_error.filter(|_| self.context.may_see(&url)) {
                return Err(load_failed(&url, &error));
            }
            self.admit(&url).await?;
            let has_left = |activity: &Activity| activity.has_left(commits) || is_stopped(activity);
            let loading = async {
                self.until(PARSE_MS, |activity| activity.stage >= Stage::Parsed || has_left(activity)).await;
                self.until(CODE_MS, |activity| {
                    activity.stage == Stage::Loaded || !awaits_code(activity) || has_left(activity)
                })
                .await;
                self.until(FRAMES_MS, |activity| {
                    activity.stage == Stage::Loaded || !activity.has_frames || has_left(activity)
                })
                .await;
            };
            // The collector goes in while the page loads.
            let _ = futures::join!(self.ask_within(PARSE_MS, None, &[]), loading);
            let view = if has_left(&self.activity()) { None } else { Some(self.await_content().await) };
            if !has_left(&self.activity()) {
                drop(self.prime());
                let activity = self.activity();
                let slowest = activity
                    .pending(0.0)
                    .find(|request| request.kind != RequestKind::Data)
                    .map(|request| activity.describe(request));
                let unfinished = slowest
                    .or((activity.stage < Stage::Parsed).then(|| "the document".into()))
                    .map(|what| format!("still loading {what}"));
                return Ok(Some(Watched { view: view.transpose()?, navigated: true, unfinished }));
            }
        }
        blind(Some("the page keeps sending the tab elsewhere: use wait_for".into()))
    }

    async fn await_content(&self) -> Result<View, ToolError> {
        let (began, commits) = (self.now(), self.activity().commits);
        loop {
            let view = self.look_and_count(Extent::Near).await?;
            let (is_fetching, since_response) = {
                let activity = self.activity();
                (activity.pending(0.0).next().is_some(), self.now() - activity.last_request.1)
            };
            let is_empty = view.top().items.is_empty() && !crate::gate::is_blank(view.url());
            let is_loading = view.frames.iter().any(|frame| !frame.page.dom.summary.parsed);
            // On a full page that has fetched nothing, a spinner is only decoration.
            let has_fetched = is_fetching || self.activity().last_data_at >= self.activity().committed_at;
            let is_splash = || has_fetched && view.top().items.len() < 6 && view.controls().next().is_none();
            let is_busy =
                || is_splash() || ((has_fetched || view.top().items.len() < 20) && !view.top().busy_marks().is_empty());
            let patience = match (is_fetching, is_empty || is_loading || is_busy()) {
                (true, true) => DATA_MS,
                (true, false) => DATA_BESIDE_CONTENT_MS,
                (false, true) => (self.now() - began - since_response).clamp(0.0, DATA_MS) + EMPTY_MS,
                (false, false) => 0.0,
            };
            let left = patience - (self.now() - began);
            if left <= 0.0 || self.activity().has_left(commits) || !self.until_change(&view, left).await {
                return Ok(view);
            }
        }
    }
}

pub fn load_failed(url: &str, error: &str) -> ToolError {
    let cause = match error.trim_start_matches("net::ERR_") {
        "NAME_NOT_RESOLVED" => "no such host",
        "CONNECTION_REFUSED" => "nothing is listening there",
        "INTERNET_DISCONNECTED" => "the computer is offline",
        "HTTP_RESPONSE_CODE_FAILURE" => "the server sent an error and no page",
        "CONNECTION_TIMED_OUT" | "TIMED_OUT" => "the server did not answer",
        name if name.starts_with("CERT") || name.starts_with("SSL") => "its connection is not secure",
        _ => "Chrome could not load it",
    };
    let message =
        format!("{} failed to load: {cause} ({error}). Check the address, or retry later.", text::quote(url, 200));
    ToolError::new(ErrorCode::LoadFailed, message)
}
