//! Scrolling through a list that draws only what is in view.

use super::{
    Found, Need, Ready,
    offers::{choices_of, lacks, options_of},
};
use crate::{
    platform::Input,
    tab::{
        Extent, Tab,
        op::{self, Scrolled},
    },
};
use tabwire_page::{Flag, Node, NodeId, Spot, View};
use tabwire_protocol::ToolError;

/// How many screens of a virtual list are searched.
const MAX_SCROLLS: usize = 60;
const REDRAW_MS: f64 = 80.0;
pub const TO_THE_TOP: f64 = -1e9;

impl Tab {
    /// Gives the whole page once it has been drawn again.
    pub(crate) async fn scroll_panel(
        &self,
        document: &str,
        panel: NodeId,
        dy: f64,
    ) -> Result<(View, Option<Scrolled>), ToolError> {
        let ops = vec![op::scroll(Some(panel), 0.0, dy), op::motion(None)];
        let (view, mut answers) = self.look_after(document, ops, Extent::Whole).await?;
        Ok((view, answers.take()?))
    }

    pub(super) async fn scroll_to_match(&self, closed: &Ready, mut view: View, value: &str) -> Result<View, ToolError> {
        for turn in 0..MAX_SCROLLS {
            let options = options_of(closed, &view);
            let overflows = |above: &Node| {
                let is_cut = |inner: Node| inner.rect().height > above.rect().height + 40;
                above.has(Flag::Scrolls) || (above.has(Flag::Clips) && above.elements().any(is_cut))
            };
            let panel = options.last().and_then(|option| view.node(*option).ancestors().take(6).find(overflows));
            let Some(panel) = panel.filter(|_| lacks(closed, &view, value)) else { break };
            // It may have opened at the present choice, so the search starts from the top.
            let dy = if turn == 0 { TO_THE_TOP } else { f64::from(panel.rect().height) * 0.9 };
            let shown = choices_of(&view, &options);
            let (after, has_moved) = self.scroll_list(&view, Spot { node: panel.at, ..options[0] }, dy).await?;
            view = after;
            // Some lists draw their rows only once the scrolling has paused.
            if choices_of(&view, &options_of(closed, &view)) == shown
                && has_moved
                && self.until_change(&view, REDRAW_MS).await
            {
                view = self.look(Extent::Whole).await?;
            }
            if turn > 0 && !has_moved {
                break;
            }
        }
        Ok(view)
    }

    async fn scroll_list(&self, view: &View, list: Spot, dy: f64) -> Result<(View, bool), ToolError> {
        let (panel, document) = (view.node(list), &view.frames[list.frame].document);
        if panel.has(Flag::Scrolls) {
            let (after, scrolled) = self.scroll_panel(document, panel.id(), dy).await?;
            return Ok((after, scrolled.is_some_and(|scrolled| scrolled.dy != 0.0)));
        }
        // A list that draws its own scroll bar listens for the wheel. At its end, that would scroll the page.
        let content = panel.elements().map(Node::rect).max_by_key(|content| content.height).unwrap_or_default();
        let room = if dy < 0.0 { panel.rect().y - content.y } else { content.bottom() - panel.rect().bottom() };
        if room <= 1 {
            return Ok((view.clone(), false));
        }
        let found = Found::from(self.refs().of(view, list).clone());
        let at = self.check(&found, Need::Hover).await?.point;
        let dy = dy.abs().min(room.into()).copysign(dy);
        self.input(&[Input::Move { to: at, held: None }, Input::Wheel { at, dx: 0.0, dy }]).await?;
        self.until_change(view, 300.0).await;
        let (after, _) = self.look_after(document, vec![op::motion(None)], Extent::Whole).await?;
        let has_moved =
            after.find(document, panel.id()).is_some_and(|now| after.node(now).seen_text(400) != panel.seen_text(400));
        Ok((after, has_moved))
    }
}
