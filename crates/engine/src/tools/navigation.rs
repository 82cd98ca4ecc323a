//! Opening pages, moving through history, and the dialogs that can stand in the way.

use crate::{
    Context,
    errors::{Failure, unusable},
    gate,
    platform::{BrowserResult, Departure, TabId},
    steps::{Expect, SERVER_MS, Watched, load_failed},
    tab::{Extent, Intent, Stage, Tab},
};
use serde_json::json;
use tabwire_page::{lines, text};
use tabwire_protocol::{
    ErrorCode, Outcome, Reply, ToolError,
    tools::{Back, Dialog, Forward, Navigate, NewTab, Reload},
};
use url::Url;

/// The address as a person would mean it: `example.com` is https, and `localhost:3000` is http.
pub fn address(written: &str) -> Result<String, ToolError> {
    let written = written.trim();
    let (head, rest) = written.split_once(':').unwrap_or((written, "0"));
    let has_scheme = !head.contains(['/', '.', '[']) && !rest.starts_with(|c: char| c.is_ascii_digit());
    let host = written.split(['/', ':']).next().unwrap_or("");
    let is_local = host == "localhost"
        || host.ends_with(".localhost")
        || host.starts_with('[')
        || host.parse::<std::net::Ipv4Addr>().is_ok();
    let whole =
        if has_scheme { written.into() } else { format!("{}://{written}", if is_local { "http" } else { "https" }) };
    let parsed =
        Url::parse(&whole).ok().filter(|_| has_scheme || is_local || host.contains('.') || written.contains(':'));
    let refusal = || {
        ToolError::bad_arguments(format!(
            "{} is not an address. Give one like https://example.com/page.",
            text::quote(written, 100)
        ))
    };
    parsed.map(String::from).ok_or_else(refusal)
}

async fn open_tab(context: &Context) -> Result<Tab, ToolError> {
    let id = context.engine.platform.browser.create_tab().await?.id;
    context.engine.change_agents(|agents| agents.adopt(&context.agent, id));
    let agent = context.agent.clone();
    context.engine.spawn(async move |engine| engine.group(&agent, id).await);
    context.tab(Some(id), &[], Intent::Leave).await
}

async fn replace_tab(context: &Context, stuck: Tab) -> Result<Tab, ToolError> {
    let (engine, id) = (&context.engine, stuck.id);
    let may_close = engine.agents.borrow().tabs.get(&id).is_some_and(|owned| !owned.users_now && !owned.unsent_input);
    let is_closed = may_close && engine.close_tab(id).await.is_ok();
    context.preface([format!("tab {id} does not answer, and was {}", if is_closed { "closed" } else { "left open" })]);
    open_tab(context).await
}

pub async fn new_tab(context: Context, args: NewTab) -> Outcome {
    let url = args.url.as_deref().map_or(Ok("about:blank".into()), address)?;
    context.admit_page(&url).await?;
    let tab = open_tab(&context).await?;
    if args.active == Some(true) {
        context.engine.platform.browser.activate_tab(tab.id, true).await?;
    }
    if gate::is_blank(&url) {
        return Ok(Reply::new(lines::tab(tab.id, "", &url), json!({"id": tab.id, "url": url})));
    }
    tab.go_to(&url, true).await
}

pub async fn navigate(context: Context, args: Navigate) -> Outcome {
    let url = address(&args.url)?;
    context.admit_page(&url).await?;
    // Without `tab_id`, a tab of the user's is never sent elsewhere.
    let own = {
        let agents = context.engine.agents.borrow();
        agents.current(&context.agent).filter(|tab| agents.owner(*tab).is_some())
    };
    let tab = match args.tab_id.or(own) {
        None => open_tab(&context).await?,
        named => match context.tab(named, &[], Intent::Leave).await {
            Err(error) if error.code == ErrorCode::NoTab && args.tab_id.is_none() => open_tab(&context).await?,
            Ok(tab) if args.tab_id.is_none() && tab.is_stuck().await => replace_tab(&context, tab).await?,
            tab => tab?,
        },
    };
    tab.go_to(&url, args.snapshot != Some(false)).await
}

pub async fn back(context: Context, args: Back) -> Outcome {
    step_through_history(context, args.tab_id, -1).await
}

pub async fn forward(context: Context, args: Forward) -> Outcome {
    step_through_history(context, args.tab_id, 1).await
}

async fn step_through_history(context: Context, tab_id: Option<TabId>, step: isize) -> Outcome {
    let tab = context.tab(tab_id, &[], Intent::Leave).await?;
    tab.attach().await?;
    let history = tab.bounded(SERVER_MS, tab.driver().history(tab.id)).await?;
    let entry = history.current_index.checked_add_signed(step).and_then(|index| history.entries.get(index));
    let side = if step < 0 { "earlier" } else { "later" };
    let entry = entry
        .filter(|entry| !gate::is_blank(&entry.url))
        .ok_or_else(|| unusable(format!("This tab has no {side} page. Call navigate.")))?;
    context.admit_page(&entry.url).await?;
    tab.set_out(tab.driver().go_to_entry(tab.id, entry.id)).await
}

pub async fn reload(context: Context, args: Reload) -> Outcome {
    let tab = context.tab(args.tab_id, &[], Intent::Leave).await?;
    context.admit_page(&tab.info.url).await?;
    tab.attach().await?;
    tab.set_out(tab.driver().reload(tab.id)).await
}

pub async fn dialog(context: Context, args: Dialog) -> Outcome {
    let tab = context.tab(args.tab_id, &[], Intent::Interrupt).await?;
    let Some(dialog) = tab.activity().dialog.clone() else {
        if std::mem::take(&mut tab.live.activity.borrow_mut().alerts_closed) > 0 {
            return Ok(Reply::new("the alert is already closed", json!({"tab_id": tab.id})));
        }
        return Err(unusable(
            "No native dialog is open. One that the page draws itself has buttons to click: call snapshot.",
        ));
    };
    tab.begin_acting();
    let answer = args.text.as_deref().unwrap_or(&dialog.default_text);
    tab.live.activity.borrow_mut().dialog = None;
    if dialog.kind == "beforeunload" {
        let mut activity = tab.live.activity.borrow_mut();
        if args.accept { activity.leave() } else { activity.stay() }
    }
    let answered = context
        .engine
        .platform
        .runtime
        .within(SERVER_MS, tab.driver().answer_dialog(tab.id, args.accept, Some(answer)))
        .await;
    answered.ok_or(Failure::Unresponsive(tab.id))??;
    let watched =
        tab.watch_from_told(if dialog.kind == "beforeunload" { Expect::Nothing } else { Expect::AnyChange }).await?;
    let head = format!("{} the dialog", if args.accept { "accepted" } else { "dismissed" });
    tab.report(head, json!({"accepted": args.accept}), watched).await
}

impl Tab {
    async fn go_to(&self, url: &str, wants_view: bool) -> Outcome {
        self.obstacle().map_or(Ok(()), Err)?;
        self.attach().await?;
        let commits = self.begin_acting().commits;
        self.live.activity.borrow_mut().leave();
        let departure = self.bounded(SERVER_MS, self.driver().navigate(self.id, url)).await;
        if !matches!(departure, Ok(Departure::NewDocument)) {
            self.live.activity.borrow_mut().stay();
        }
        let is_blind = || !self.live.attached.get();
        let is_over = |activity: &crate::tab::Activity| activity.commits != commits || activity.closed || is_blind();
        let watched = match departure {
            Ok(Departure::NewDocument) => {
                self.until(SERVER_MS, is_over).await;
                if is_blind() && self.obstacle().is_none() {
                    self.catch_loading().await?;
                    Some(Watched { view: Some(self.look(Extent::Near).await?), navigated: true, unfinished: None })
                } else {
                    self.follow_navigation(commits).await?
                }
            }
            Ok(Departure::SameDocument) => Some(self.watch_from_told(Expect::AnyChange).await?),
            Ok(Departure::Download) => {
                self.until(1000.0, |activity| !activity.news.is_empty()).await;
                None
            }
            Ok(Departure::Failed(error)) => {
                // The error page follows, and the next call must not meet the old page on its way out.
                self.until(if error.ends_with("ABORTED") { 0.0 } else { SERVER_MS }, is_over).await;
                return Err(load_failed(url, &error));
            }
            Err(error) if error.code == ErrorCode::Timeout => {
                self.engine().platform.runtime.within(1000.0, self.driver().stop_loading(self.id)).await;
                return Err(load_failed(url, "net::ERR_TIMED_OUT"));
            }
            Err(error) => return Err(error),
        };
        self.arrive(watched, wants_view).await
    }

    /// For a navigation that may stay within the document, and whose command returns before it has begun.
    async fn set_out(&self, command: impl Future<Output = BrowserResult<()>>) -> Outcome {
        let commits = self.begin_acting().commits;
        let moves = self.activity().moves;
        self.bounded(SERVER_MS, command).await?;
        let has_begun = |activity: &crate::tab::Activity| {
            activity.moves != moves || activity.stage == Stage::Leaving || activity.dialog.is_some()
        };
        self.until(if self.told().is_some_and(|view| view.frames.len() > 1) { 1000.0 } else { 5000.0 }, has_begun)
            .await;
        let watched = match self.follow_navigation(commits).await? {
            None => self.watch_from_told(Expect::AnyChange).await?,
            Some(watched) => watched,
        };
        self.arrive(Some(watched), true).await
    }

    async fn watch_from_told(&self, expect: Expect) -> Result<Watched, ToolError> {
        let before = match self.told() {
            Some(told) => told,
            None => self.look(Extent::Near).await?,
        };
        self.watch(&before, &before.frames[0].document, expect).await
    }

    async fn arrive(&self, watched: Option<Watched>, wants_view: bool) -> Outcome {
        self.obstacle().map_or(Ok(()), Err)?;
        let mut watched = watched.unwrap_or(Watched { view: None, navigated: false, unfinished: None });
        watched.navigated |= watched.view.is_some();
        let (title, url) = match &watched.view {
            Some(view) => (view.title().to_owned(), view.url().to_owned()),
            None => {
                let info = self
                    .engine()
                    .platform
                    .browser
                    .tab(self.id)
                    .await
                    .map_err(|error| Failure::in_tab(self.id, error))?;
                self.admit(&info.url).await?;
                (info.title, info.url)
            }
        };
        if let Some(view) = watched.view.take_if(|_| !wants_view) {
            self.tell(&view);
        }
        let head = if watched.view.is_some() { String::new() } else { lines::tab(self.id, &title, &url) };
        self.report(head, json!({"id": self.id, "url": url, "title": title}), watched).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn an_address_may_lack_its_scheme() {
        let read = |written| address(written).ok();
        assert_eq!(read("example.com/a?b=c:d").as_deref(), Some("https://example.com/a?b=c:d"));
        assert_eq!(read("localhost:3000").as_deref(), Some("http://localhost:3000/"));
        assert_eq!(read(" FILE:///etc/passwd").as_deref(), Some("file:///etc/passwd"));
        assert_eq!((read("cheap flights"), read(""), read("/relative")), (None, None, None));
    }
}
