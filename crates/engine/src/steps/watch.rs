//! After acting: watch the work that the action started, and no other, until there is something to report.

use crate::{
    platform::RequestKind,
    tab::{
        Extent, Tab,
        op::{self, Animation},
    },
};
use tabwire_page::{NodeId, View, diff};
use tabwire_protocol::{ErrorCode, ToolError};

/// Timers cannot be seen, so a page that shows no reaction is watched this long.
const REACTION_MS: f64 = 160.0;
const SLOW_REACTION_MS: f64 = 500.0;
/// A request or a busy sign is waited for longer while there is nothing else to tell.
const WORK_MS: f64 = 3000.0;
const WORK_AFTER_CHANGE_MS: f64 = 1000.0;
const ANIMATION_MS: f64 = 700.0;
/// The time a page gets to draw the answer to a request.
const DRAW_MS: f64 = 25.0;

/// What should come of an action.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Expect {
    /// Its effect has been read back already.
    Nothing,
    AnyChange,
    /// New controls, such as suggestions.
    Choices,
    /// A request, which a page may start only after work of its own, such as reading a file.
    Request,
}

pub struct Watched {
    /// None if the page cannot be seen: a dialog is open, or the tab has gone.
    pub view: Option<View>,
    pub navigated: bool,
    /// What is still going on.
    pub unfinished: Option<String>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Signs {
    elapsed: f64,
    changed: bool,
    has_other_items: bool,
    busy: bool,
    fetching: bool,
    /// How long before the look began one of the action's requests ended. A slow look may show the page from before that.
    since_response: Option<f64>,
    animation_left: f64,
}

/// How much longer to watch, unless something happens first.
fn patience(signs: Signs, expect: Expect) -> f64 {
    let awaited = match expect {
        Expect::AnyChange if !signs.changed => REACTION_MS,
        Expect::Choices if !signs.has_other_items => SLOW_REACTION_MS,
        Expect::Request if !signs.fetching && signs.since_response.is_none() => SLOW_REACTION_MS,
        _ => 0.0,
    };
    let work = match (signs.busy, signs.fetching) {
        (false, false) => 0.0,
        (false, true) if signs.changed && awaited == 0.0 => WORK_AFTER_CHANGE_MS,
        _ => WORK_MS,
    };
    let drawing = signs.since_response.map_or(0.0, |since| if signs.changed { DRAW_MS } else { REACTION_MS } - since);
    let animating = if signs.elapsed + signs.animation_left < ANIMATION_MS { signs.animation_left } else { 0.0 };
    (awaited.max(work) - signs.elapsed).max(drawing.max(animating).min(WORK_MS - signs.elapsed))
}

fn busy_marks(view: &View) -> Vec<(&str, NodeId)> {
    view.frames.iter().flat_map(|frame| frame.page.busy_marks().into_iter().map(|id| (&*frame.document, id))).collect()
}

impl Tab {
    /// `before` is the page just before the last input, and `document` is where that went.
    pub async fn watch(&self, before: &View, document: &str, mut expect: Expect) -> Result<Watched, ToolError> {
        let mark = self.begin_acting();
        let began = self.now();
        let mut was_busy = None;
        loop {
            if self.obstacle().is_some() {
                return Ok(Watched { view: None, navigated: false, unfinished: None });
            }
            if self.activity().has_left(mark.commits) {
                if let Some(watched) = self.follow_navigation(mark.commits).await? {
                    return Ok(watched);
                }
                expect = Expect::Nothing;
            }
            // A look that came with the action's read-back is taken to be as old as the action.
            let looked_at = if self.looked.borrow().is_some() { mark.at } else { self.now() };
            let (view, animations) = match self.look_with_animations(document).await {
                Err(error) if self.obstacle().is_some() || error.code == ErrorCode::NoTab => {
                    return Ok(Watched { view: None, navigated: false, unfinished: None });
                }
                Err(_) if self.activity().commits != mark.commits => continue,
                Err(error) => {
                    return Err(ToolError::new(
                        ErrorCode::OutcomeUnknown,
                        format!("The action was sent, but its outcome is unknown. {error}"),
                    ));
                }
                Ok(looked) => looked,
            };
            let now = self.now();
            let changes = diff::between(before, &view);
            let is_busy = || {
                let marks = busy_marks(&view);
                let has_disabled = changes.iter().any(|change| {
                    change.mark == diff::Mark::Changed
                        && self.is_touched(&view, change.spot)
                        && change.item.control().is_some_and(|it| it.is("disabled"))
                });
                let is_loading = view
                    .frames
                    .iter()
                    .any(|frame| !frame.page.dom.summary.parsed && before.frame_of(&frame.document).is_none());
                let was_busy =
                    if marks.is_empty() { &mut Vec::new() } else { was_busy.get_or_insert_with(|| busy_marks(before)) };
                is_loading
                    || marks.iter().any(|mark| !was_busy.contains(mark))
                    || (has_disabled && changes.len() == 1 && now - began < WORK_AFTER_CHANGE_MS)
            };
            let busy = { is_busy }();
            // A list that says it has opened may draw its items a moment later.
            let has_opened = |change: &diff::Change| {
                change.item.control().is_some_and(|it| it.is("expanded") && self.is_touched(&view, change.spot))
            };
            let is_bare_opening = changes.len() == 1 && has_opened(&changes[0]);

            let own_animations =
                animations.iter().filter(|animation| animation.matters() && animation.age <= now - mark.at + 20.0);
            let (signs, waiting_for) = {
                let activity = self.activity();
                let waiting_for = activity
                    .pending(mark.at)
                    .find(|request| request.kind != RequestKind::TopDocument)
                    .map(|it| activity.describe(it));
                let is_opening = activity.opening_since.is_some_and(|since| since >= mark.at && now - since < 1000.0);
                let signs = Signs {
                    elapsed: now - began,
                    changed: (!changes.is_empty() && !is_bare_opening)
                        || view.url() != before.url()
                        || !activity.news.is_empty()
                        || activity.chooser.is_some(),
                    has_other_items: changes
                        .iter()
                        .any(|change| change.mark != diff::Mark::Changed || change.item.control().is_none()),
                    busy: busy || is_opening,
                    fetching: waiting_for.is_some(),
                    since_response: (activity.last_request.0 >= mark.at)
                        .then_some((looked_at - activity.last_request.1).max(0.0)),
                    animation_left: own_animations
                        .filter_map(|animation| animation.left)
                        .filter(|left| *left < ANIMATION_MS)
                        .fold(0.0, f64::max),
                };
                (signs, waiting_for)
            };
            if self.activity().has_left(mark.commits) {
                continue;
            }
            let wait = patience(signs, expect);
            if wait <= 0.0 {
                let unfinished = waiting_for
                    .map(|request| format!("still waiting for {request}"))
                    .or(busy.then(|| "the page still looks busy".into()));
                let navigated = view.frames[0].document != before.frames[0].document;
                return Ok(Watched { view: Some(view), navigated, unfinished });
            }
            self.until_change(&view, wait).await;
        }
    }

    async fn look_with_animations(&self, document: &str) -> Result<(View, Vec<Animation>), ToolError> {
        if let Some(looked) = self.looked.take() {
            return Ok(looked);
        }
        let (view, mut answers) = self.look_after(document, vec![op::animations()], Extent::Near).await?;
        Ok((view, answers.take().unwrap_or_default()))
    }

    fn is_touched(&self, view: &View, spot: tabwire_page::Spot) -> bool {
        self.refs().existing(view, spot).is_some_and(|known| self.touched.borrow().contains(&known.r#ref.number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_change_with_no_work_behind_it_ends_the_watch() {
        assert!(patience(Signs { changed: true, ..Signs::default() }, Expect::AnyChange) <= 0.0);
        assert_eq!(patience(Signs { elapsed: 10.0, ..Signs::default() }, Expect::AnyChange), 150.0);
        assert_eq!(patience(Signs { changed: true, ..Signs::default() }, Expect::Choices), 500.0);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn work_is_waited_for_but_never_past_its_cap() {
        let fetching = Signs { fetching: true, elapsed: 400.0, ..Signs::default() };
        assert_eq!(patience(fetching, Expect::AnyChange), 2600.0);
        assert_eq!(patience(Signs { changed: true, ..fetching }, Expect::AnyChange), 600.0);
        let endless = Signs { busy: true, since_response: Some(0.0), elapsed: 3000.0, ..fetching };
        assert!(patience(endless, Expect::AnyChange) <= 0.0);
    }
}
