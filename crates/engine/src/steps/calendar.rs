//! Picking a day from a calendar, for a date field that takes no typing or has not understood it.

use super::{Expect, Found, Ready};
use crate::{
    errors::unusable,
    tab::{Extent, Tab, op},
};
use tabwire_page::{
    Spot, View,
    calendar::{Calendar, iso_date, may_be},
};
use tabwire_protocol::{ToolError, tools::Button};

/// How many months are turned at most.
const MAX_TURNS: u32 = 240;

/// The calendar that has opened since `closed`.
fn calendar_in<'a>(view: &'a View, closed: &Ready) -> Option<(usize, Calendar<'a>)> {
    let (frame, before) = (view.frame_of(&closed.document)?, &closed.view.page(closed.spot).dom);
    let dom = &view.frames[frame].page.dom;
    Some((frame, Calendar::of(dom, |day| before.by_id(day.id()).is_none_or(|was| !was.is_seen()))?))
}

impl Tab {
    pub(super) async fn pick_date(&self, found: &Found, ready: Ready, date: &str) -> Result<(), ToolError> {
        let closed = self.click(found, Button::Left, 1, Some(ready)).await?;
        let view = self.await_options(&closed, &closed.view, Expect::Choices).await?;
        if self.pick_day(found, &closed, view, date).await? {
            return Ok(());
        }
        Err(unusable(format!(
            "{} takes no typing, and what it opens does not offer {date}. Call snapshot, and pick the day.",
            self.mention(&closed)
        )))
    }

    /// A field that shows no pattern may want another spelling. If typing opened a calendar, that shows whether it did.
    pub(super) async fn confirm_typed_date(
        &self,
        found: &Found,
        closed: &Ready,
        typed: &str,
        date: &str,
    ) -> Result<(), ToolError> {
        let around = Extent::Around(&closed.document, &[closed.id]);
        let Ok((view, _)) = self.look_after(&closed.document, vec![op::motion(None)], around).await else {
            return Ok(());
        };
        // If the field held that day before, the calendar's mark says nothing of the new text.
        let was_held = closed.node().attr("value").is_some_and(|held| may_be(held, date));
        if calendar_in(&view, closed).is_none_or(|(_, calendar)| calendar.has_chosen(date) && !was_held) {
            return Ok(());
        }
        // What was typed may have sent the calendar centuries away.
        self.type_into(found, closed, "", true).await?;
        self.expected.borrow_mut().retain(|(_, id)| *id != closed.id);
        let view = self.await_options(closed, &closed.view, Expect::Nothing).await?;
        if self.pick_day(found, closed, view, date).await? {
            return Ok(());
        }
        // A calendar that cannot be worked says nothing against the text.
        self.type_into(found, closed, typed, true).await
    }

    /// Gives whether the open calendar has that day.
    pub(super) async fn pick_day(
        &self,
        found: &Found,
        closed: &Ready,
        mut view: View,
        date: &str,
    ) -> Result<bool, ToolError> {
        let shown = |view: &View, field: Spot| view.describe(field).value.clone();
        let held = view.find(&closed.document, closed.id).and_then(|field| shown(&view, field));
        for _ in 0..MAX_TURNS {
            let Some((frame, calendar)) = calendar_in(&view, closed).filter(|it| it.1.months_to(date) < MAX_TURNS)
            else {
                break;
            };
            let wanted = calendar.day(date);
            let Some(next) = wanted.or_else(|| calendar.arrow_to(date)) else { break };
            let was_chosen = calendar.has_chosen(date);
            // A second click may take the day back.
            if was_chosen && held.as_ref().is_some_and(|held| may_be(held, date)) {
                return self.close_list(closed).await.map(|()| true);
            }
            let target = Found::from(self.refs().of(&view, Spot { frame, node: next.at }).clone());
            let before = self.click(&target, Button::Left, 1, None).await?.view;
            if wanted.is_some() {
                self.engine().set_unsent_input(self.id, true);
                let is_set = |view: &View, field| {
                    let is_new = |shown: &String| was_chosen || Some(shown) != held.as_ref();
                    shown(view, field)
                        .is_some_and(|shown| iso_date(&shown).map_or(is_new(&shown), |shown| shown == date))
                };
                let confirmed = self.confirm(found, is_set).await;
                if confirmed.is_err() {
                    self.close_list(closed).await?;
                }
                return confirmed.map(|()| true);
            }
            let after = self.await_options(closed, &before, Expect::AnyChange).await?;
            if calendar_in(&after, closed).is_some_and(|(_, turned)| turned.first_date() == calendar.first_date()) {
                break;
            }
            view = after;
        }
        Ok(false)
    }
}
