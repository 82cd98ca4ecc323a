//! Picking a day from a calendar, for a date field that takes no typing.

use super::{Expect, Found, Ready};
use crate::{errors::unusable, tab::Tab};
use tabwire_matching::{Field, spell};
use tabwire_page::{Node, Spot, View};
use tabwire_protocol::{ToolError, tools::Button};

/// How many months are turned at most.
const MAX_TURNS: usize = 240;
const DAYS_IN_A_MONTH: usize = 28;

/// The date as `YYYY-MM-DD`, if that is what it clearly is.
pub fn iso_date(written: &str) -> Option<String> {
    spell(written, &Field { input_type: "date".into(), ..Field::default() }).ok().filter(|date| date.len() == 10)
}

/// A day's label may have other words around it, as in "Choose Tuesday, March 18th, 2031".
fn date_of(day: Node) -> Option<String> {
    let label = ["data-date", "data-day", "aria-label", "title"].iter().find_map(|key| day.said(key))?;
    let words: Vec<_> = label.split_whitespace().take(8).collect();
    iso_date(label).or_else(|| words.windows(3).find_map(|three| iso_date(three.join(" ").trim_end_matches(','))))
}

fn days_in(view: &View, frame: usize) -> Vec<(String, Node<'_>)> {
    let shows_a_number = |node: &Node| node.end() - node.at < 8 && node.seen_text(8).parse::<u8>().is_ok();
    view.frames[frame].page.dom.seen().filter(shows_a_number).filter_map(|day| Some((date_of(day)?, day))).collect()
}

/// The arrow nearest to the days that turns one month that way.
fn arrow<'a>(day: Node<'a>, way: &str) -> Option<Node<'a>> {
    let is_arrow = |node: &Node| {
        let words = ["aria-label", "title", "class"].map(|key| node.attr(key).unwrap_or("")).join(" ").to_lowercase();
        node.is_seen()
            && !node.rect().is_tiny()
            && words.contains(way)
            && !words.contains("year")
            && date_of(*node).is_none()
    };
    day.ancestors().take(10).find_map(|calendar| calendar.descendants().find(is_arrow))
}

impl Tab {
    pub(super) async fn pick_date(&self, found: &Found, ready: Ready, date: &str) -> Result<(), ToolError> {
        let held = ready.view.describe(ready.spot).value.clone();
        let closed = self.click(found, Button::Left, 1, Some(ready)).await?;
        let mut view = self.await_options(&closed, &closed.view, Expect::Choices).await?;
        for _ in 0..MAX_TURNS {
            let Some(frame) = view.frame_of(&closed.document) else { break };
            let days = days_in(&view, frame);
            let Some((middle, some_day)) = days.get(days.len() / 2).filter(|_| days.len() >= DAYS_IN_A_MONTH) else {
                break;
            };
            let wanted = days.iter().find(|(day, _)| day == date).map(|(_, day)| *day);
            let Some(next) = wanted.or_else(|| arrow(*some_day, if date > middle.as_str() { "next" } else { "prev" }))
            else {
                break;
            };
            let target = Found::from(self.refs().of(&view, Spot { frame, node: next.at }).clone());
            let before = self.click(&target, Button::Left, 1, None).await?.view;
            if wanted.is_some() {
                self.engine().set_unsent_input(self.id, true);
                let is_set = |view: &View, field| {
                    let shown = view.describe(field).value.clone();
                    shown.as_deref().is_some_and(|shown| {
                        iso_date(shown).map_or(Some(shown) != held.as_deref(), |shown| shown == date)
                    })
                };
                return self.confirm(found, is_set).await;
            }
            let after = self.await_options(&closed, &before, Expect::AnyChange).await?;
            if days_in(&after, frame).first().map(|(day, _)| day) == days.first().map(|(day, _)| day) {
                break;
            }
            view = after;
        }
        Err(unusable(format!(
            "{} is read-only, and what it opens does not offer {date}. Call snapshot, and pick the day.",
            self.mention(&closed)
        )))
    }
}
