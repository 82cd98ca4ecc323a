//! Handing a step to the person, and waiting for them.

use crate::{
    Context, Engine,
    platform::TabId,
    signal::either,
    steps::{Watched, until::Check},
    tab::{Extent, Intent, Tab},
};
use serde_json::json;
use std::rc::Rc;
use tabwire_page::text;
use tabwire_protocol::{ErrorCode, Outcome, ToolError, tools::AskUser};

const DEFAULT_WAIT_MS: u32 = 50_000;
const MAX_WAIT_MS: u32 = 600_000;
const NOTIFICATION: &str = "ask-user-";

/// A request to the person. It stays up between calls until they answer it.
pub struct Asking {
    pub agent: String,
    pub message: String,
    pub done: bool,
}

impl Engine {
    pub(crate) fn finish_asking(self: &Rc<Self>, which: impl Fn(TabId, &Asking) -> bool) {
        for (tab, asking) in self.asking.borrow_mut().iter_mut().filter(|(tab, asking)| which(**tab, asking)) {
            asking.done = true;
            let id = format!("{NOTIFICATION}{tab}");
            self.spawn(async move |engine| drop(engine.platform.browser.clear_notification(&id).await));
            self.live(*tab).signal.notify();
        }
        self.update_panels();
    }

    pub(crate) fn on_notification(self: &Rc<Self>, id: &str, button: bool) {
        match id.strip_prefix(NOTIFICATION).and_then(|tab| tab.parse().ok()) {
            Some(tab) if button => self.finish_asking(|asked_in, _| asked_in == tab),
            Some(tab) => self.show_tab(tab),
            None => {}
        }
    }
}

pub async fn ask_user(context: Context, args: AskUser) -> Outcome {
    let until = args.until.as_deref().map(Check::parse).transpose()?;
    let timeout_ms = f64::from(args.timeout_ms.unwrap_or(DEFAULT_WAIT_MS).min(MAX_WAIT_MS));
    let (engine, message) = (&context.engine, text::clip(&text::tidy(&args.message), 300));
    let tab = context.tab(args.tab_id, &[], Intent::Wait).await?;
    let had_captcha = tab.look(Extent::Near).await.is_ok_and(|view| view.captcha().is_some());
    engine.leave_to_user(tab.id);
    // While attached, we would swallow the person's file choosers and alerts.
    engine.rest(tab.id, &tab.live);
    if engine.asking.borrow().get(&tab.id).is_none_or(|asking| asking.message != message) {
        engine
            .asking
            .borrow_mut()
            .insert(tab.id, Asking { agent: context.agent.to_string(), message: message.clone(), done: false });
        engine.update_panels();
        let title = format!("{} needs you", context.agent);
        // The popup shows the request too, so a system without notifications is no failure.
        let _ = engine.platform.browser.notify(&format!("{NOTIFICATION}{}", tab.id), &title, &message, "Done").await;
    }
    let is_done = || engine.asking.borrow().get(&tab.id).is_none_or(|asking| asking.done) || tab.activity().closed;
    let said_so = tab.live.signal.until(|| is_done().then_some("the person is done"));
    let Some(head) = engine
        .platform
        .runtime
        .within(timeout_ms, either(said_so, tab.page_shows_done(until.as_ref(), had_captcha)))
        .await
    else {
        return Err(ToolError::new(
            ErrorCode::Timeout,
            "The person has not finished yet. Call ask_user again with the same message to keep waiting.",
        ));
    };
    engine.finish_asking(|asked_in, _| asked_in == tab.id);
    engine.asking.borrow_mut().remove(&tab.id);
    let view = tab.look(Extent::Near).await.ok();
    // A sign-in window closes itself when it is done, but so does one that the person gives up on.
    let is_closed = tab.activity().closed;
    let head = if is_closed { "the person may not have finished" } else { head };
    let watched = Watched { view, navigated: false, unfinished: None };
    tab.report_quietly(head.into(), json!({"done": !is_closed}), watched).await
}

impl Tab {
    async fn page_shows_done(&self, until: Option<&Check>, had_captcha: bool) -> &'static str {
        if until.is_none() && !had_captcha {
            return std::future::pending().await;
        }
        loop {
            let view = self.look(Extent::Whole).await.ok().filter(|view| view.top().dom.summary.parsed);
            match (&view, until) {
                (Some(view), Some(check)) if self.holds(check, view).await == Ok(true) => return "the check holds",
                (Some(view), None) if view.captcha().is_none() => return "the security check has gone",
                _ => {}
            }
            // The person is using the page, so it is read no more than twice a second.
            let changed = async {
                if let Some(view) = &view {
                    self.until_change(view, 2000.0).await;
                }
            };
            futures::join!(changed, self.engine().platform.runtime.sleep(500.0));
        }
    }
}
