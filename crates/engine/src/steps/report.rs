//! Telling the agent what changed, so that it need not look again.

use super::Watched;
use crate::{
    errors::dialog_line,
    platform::TabId,
    tab::{Extent, Intent, News, Tab},
};
use serde_json::Value;
use tabwire_page::{
    PassageKind, View,
    diff::{self, Change, Mark},
    lines, snapshot, text,
};
use tabwire_protocol::{
    ErrorCode, Outcome, Reply, ToolError,
    results::{Effects, FrameResult, SnapshotResult},
};

const DOWNLOAD_MS: f64 = 3000.0;
const NEW_TAB_CONTROLS: usize = 30;
const LATE_LINES: usize = 15;
/// With this many changes and a new address, the page is as good as new.
const NEW_PAGE_CHANGES: usize = 4;

#[derive(Default)]
pub struct Told {
    pub lines: Vec<String>,
    pub new_tabs: Vec<TabId>,
    pub downloads: Vec<String>,
}

impl Tab {
    /// Heads the reply with what has changed since the agent last saw the page. Once the call has acted, that is for its report.
    pub fn catch_up(&self, view: &View) {
        self.catch_up_on(view, |_| true);
    }

    pub fn catch_up_on(&self, view: &View, is_news: impl Fn(&Change) -> bool) {
        if self.mark.get().is_some() {
            return;
        }
        match self.told() {
            Some(told) if told.frames[0].document == view.frames[0].document => {
                let changes: Vec<_> = diff::between(&told, view).into_iter().filter(is_news).collect();
                let mut lines = diff::report(&told, view, &changes, &mut self.refs());
                if lines.len() > LATE_LINES {
                    lines.splice(LATE_LINES - 1.., ["more has changed: use snapshot".into()]);
                }
                self.context.preface(lines);
            }
            Some(_) => self.context.preface([format!("the tab has gone on to {}", text::quote(view.url(), 200))]),
            None => {}
        }
        self.tell(view);
    }

    /// Takes the tab's news. With `patience`, downloads and new tabs are waited for.
    pub async fn news(&self, patience: f64) -> Told {
        let news = std::mem::take(&mut self.live.activity.borrow_mut().news);
        let mut told = Told::default();
        for news in news {
            match news {
                News::Line { line, source } => told.lines.extend(self.context.may_hear(&source).then_some(line)),
                News::Tab(tab) => {
                    told.new_tabs.push(tab);
                    let shown = self.engine().platform.runtime.within(5000.0, Box::pin(self.show_new_tab(tab))).await;
                    told.lines.push(match shown {
                        Some(Ok(page)) => format!("opened a new tab:\n{page}"),
                        Some(Err(error)) => format!("opened tab {tab}: {error}"),
                        None => format!("opened tab {tab}, which is still loading"),
                    });
                }
                News::Download { url, name, at } => self.tell_download(&mut told, url, name, at, patience).await,
            }
        }
        told
    }

    async fn show_new_tab(&self, id: TabId) -> Result<String, ToolError> {
        let tab = self.context.hold(id, Intent::Wait).await?;
        tab.catch_loading().await?;
        let view = tab.look(Extent::Near).await?;
        tab.tell(&view);
        Ok(tab.show(&view, &snapshot::Request { max_elements: Some(NEW_TAB_CONTROLS), ..Default::default() }).text)
    }

    async fn tell_download(&self, told: &mut Told, url: String, name: String, at: f64, patience: f64) {
        let began = self.now();
        loop {
            let changed = self.live.signal.next();
            let download =
                self.engine().platform.browser.download(&url, at - 2000.0).await.ok().flatten().unwrap_or_default();
            let left = patience - (self.now() - began);
            told.lines.push(match download.state.as_str() {
                "complete" => {
                    told.downloads.push(download.filename.clone());
                    format!("downloaded {}", text::quote(&download.filename, 400))
                }
                "interrupted" => format!(
                    "the download of {} failed: {}",
                    text::quote(&name, 100),
                    download.error.unwrap_or_default()
                ),
                _ if left > 0.0 => {
                    self.engine().platform.runtime.within(left.min(250.0), changed).await;
                    continue;
                }
                _ => {
                    let line = format!("still downloading {}", text::quote(&name, 100));
                    if self.now() - at < 600_000.0 {
                        self.live.activity.borrow_mut().add_news(News::Download { url, name, at });
                    }
                    line
                }
            });
            return;
        }
    }

    /// A snapshot of the view, as a reply.
    pub fn show(&self, view: &View, request: &snapshot::Request) -> Reply {
        let taken = snapshot::take(view, request, &mut self.refs());
        let head = lines::tab(self.id, view.title(), view.url());
        let text =
            std::iter::once(head).chain(taken.lines).chain(self.site_tools_note(view)).collect::<Vec<_>>().join("\n");
        if !self.context.structured {
            return Reply::new(text, Value::Null);
        }
        let dialogs = view.dialogs();
        let result = SnapshotResult {
            tab_id: self.id,
            title: view.title().into(),
            url: view.url().into(),
            frames: view
                .frames
                .iter()
                .map(|frame| FrameResult { frame: frame.number, url: frame.page.dom.summary.url.clone() })
                .collect(),
            elements: taken.shown.iter().map(|spot| lines::element(view, *spot, &dialogs, &mut self.refs())).collect(),
            truncated: taken.truncated,
            text_excerpt: request.include_text.then(|| text::clip(&tabwire_page::markdown::visible_text(view), 3000)),
            captcha: view.captcha().map(Into::into),
        };
        Reply::new(text, serde_json::to_value(result).unwrap_or_default())
    }

    /// A report for a call of which no change was expected.
    pub async fn report_quietly(&self, head: String, own: Value, watched: Watched) -> Outcome {
        self.report_or(None, head, own, watched).await
    }

    /// The reply to an action: `head` says what was done, and `own` holds the tool's own keys.
    pub async fn report(&self, head: String, own: Value, watched: Watched) -> Outcome {
        let silence = self.expected.borrow().is_empty().then_some("nothing has changed yet");
        self.report_or(silence, head, own, watched).await
    }

    /// `silence` is the line for when there is no change to tell.
    pub async fn report_or(&self, silence: Option<&str>, head: String, own: Value, watched: Watched) -> Outcome {
        if self.may_have_lost_input() {
            let end = if self.activity().crashed { "crashed" } else { "closed" };
            let message = format!(
                "Tab {} {end} during the step, so its outcome is unknown. Open the page again, and look before you repeat it.",
                self.id
            );
            return Err(ToolError::new(ErrorCode::OutcomeUnknown, message));
        }
        let Watched { view, navigated, unfinished } = watched;
        let mut effects =
            Effects { tab_id: self.id, navigated, url: self.activity().url.clone(), ..Effects::default() };
        if view.is_none() && !self.context.may_see(&effects.url) {
            self.admit(&effects.url).await?;
        }
        let mut data = Value::Null;
        if let Some(view) = &view {
            effects.url = view.url().into();
            match self.changes(view).filter(|_| !navigated) {
                Some(lines) => effects.changes = lines,
                None => {
                    let page = self.show(view, &snapshot::Request::default());
                    effects.changes = page.text.lines().map(Into::into).collect();
                    (effects.navigated, data) = (true, page.data);
                }
            }
            self.tell(view);
        }
        let told = self.news(DOWNLOAD_MS).await;
        (effects.new_tabs, effects.downloads) = (told.new_tabs, told.downloads);
        effects.changes.extend(told.lines);
        let activity = self.activity();
        effects.dialog = activity.dialog.as_ref().map(|dialog| dialog.message.clone());
        effects.changes.extend(
            activity
                .http_status
                .filter(|status| navigated && *status >= 400)
                .map(|status| format!("the server answered {status}")),
        );
        effects.changes.extend(activity.dialog.as_ref().map(dialog_line));
        effects.changes.extend(activity.chooser.is_some().then(|| "it opens a file chooser: call upload on it".into()));
        effects.changes.extend(activity.closed.then(|| "the tab closed".into()));
        effects.changes.extend(activity.crashed.then(|| "the tab crashed".into()));

        let is_silent = effects.changes.is_empty() && !navigated;
        let lines = std::iter::once(head)
            .chain(effects.changes.iter().cloned())
            .chain(silence.filter(|_| is_silent).map(Into::into));
        let text = lines.chain(unfinished).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        for part in [serde_json::to_value(effects).unwrap_or_default(), own] {
            for (key, value) in part.as_object().into_iter().flatten() {
                data[key] = value.clone();
            }
        }
        Ok(Reply::new(text, data))
    }

    /// The lines for what differs from the page as the agent knew it. None if it is as good as another page.
    fn changes(&self, view: &View) -> Option<Vec<String>> {
        let told = self.told().filter(|told| told.frames[0].document == view.frames[0].document)?;
        for number in self.touched.borrow().iter() {
            self.refs().follow(view, *number);
        }
        let mut changes = diff::between(&told, view);
        let has_moved = told.url() != view.url();
        if has_moved && changes.iter().filter(|change| change.mark != Mark::Changed).count() >= NEW_PAGE_CHANGES {
            return None;
        }
        let expected = self.expected.borrow();
        changes.retain(|change| {
            let Some(control) = change.item.control().filter(|_| change.mark == Mark::Changed) else { return true };
            let (document, id) = (&view.frames[change.spot.frame].document, view.node(change.spot).id());
            let is_same_name = told.find(document, id).is_some_and(|was| told.describe(was).name == control.name);
            !expected.contains(&(document.clone(), id)) || control.is("invalid") || !is_same_name
        });
        let mut lines = diff::report(&told, view, &changes, &mut self.refs());
        if has_moved {
            lines.insert(0, lines::tab(self.id, view.title(), view.url()));
        }
        lines.extend(self.still_invalid(view, &changes));
        lines.extend(view.captcha().filter(|_| told.captcha().is_none()).map(snapshot::captcha_note));
        Some(lines)
    }

    /// A form that was refused before is refused again without anything changing.
    fn still_invalid(&self, view: &View, changes: &[Change]) -> Vec<String> {
        let pressed = self.touched.borrow().last().and_then(|number| self.refs().get(*number).cloned());
        let Some(button) =
            pressed.and_then(|known| view.find(&known.document, known.id)).filter(|spot| view.node(*spot).submits())
        else {
            return Vec::new();
        };
        let is_told = |spot| {
            changes.iter().any(|change| {
                change.spot == spot || change.item.passage().is_some_and(|it| it.kind == PassageKind::Alert)
            })
        };
        let invalid = view.controls().filter(|(spot, control)| {
            control.is("invalid") && view.node(*spot).form() == view.node(button).form() && !is_told(*spot)
        });
        invalid.take(5).map(|(spot, _)| lines::control(view, spot, &mut self.refs())).collect()
    }
}
