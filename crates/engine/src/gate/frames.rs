//! Site rules within a tab: for the page that a step led to, and for frames, which pixels and input could reach unread.

use super::Denial;
use crate::{
    platform::{FrameInfo, Input},
    tab::{Extent, Tab, op},
};
use tabwire_page::{Spot, View};
use tabwire_protocol::{ErrorCode, ToolError};

const FRAME_MS: f64 = 1500.0;

impl Tab {
    /// Admits the page that the tab is now at. Once the call has acted, a refusal must not invite a repeat.
    pub async fn admit(&self, url: &str) -> Result<(), ToolError> {
        let admitted = self.context.admit_page(url).await;
        admitted.map_err(|denial| {
            if self.mark.get().is_some() { Denial::Arrived(self.id, Box::new(denial)) } else { denial }.into()
        })
    }

    /// Admits the top document as it is now, for a result that did not come with its address.
    pub(crate) async fn admit_top(&self) -> Result<(), ToolError> {
        match self.closed_frames().await?.iter().find(|frame| frame.frame_id == 0) {
            Some(top) => self.admit(&top.url).await,
            None => Ok(()),
        }
    }

    async fn closed_frames(&self) -> Result<Vec<FrameInfo>, ToolError> {
        if !self.context.has_closed_sites() {
            return Ok(Vec::new());
        }
        let mut frames = self.engine().platform.browser.frames(self.id).await?;
        frames.retain(|frame| !self.context.may_see(&frame.url));
        Ok(frames)
    }

    /// For a screenshot, a PDF or any other copy of the whole page. Call it before and after.
    pub async fn admit_picture(&self) -> Result<(), ToolError> {
        self.engine().refuse_near_secret(self.id).await?;
        // A frame that nobody sees, such as a tracker, is no reason to refuse.
        if !self.closed_frames().await?.is_empty() && !self.look(Extent::Whole).await?.unread.is_empty() {
            return Err(Denial::FrameShown.into());
        }
        Ok(())
    }

    /// An archive holds even the frames that nobody sees.
    pub async fn admit_every_frame(&self) -> Result<(), ToolError> {
        if self.closed_frames().await?.is_empty() { Ok(()) } else { Err(Denial::FrameShown.into()) }
    }

    /// For an element that a point hit. This need not wait, as a hover does, until Chrome has drawn the frame.
    pub(crate) async fn admit_hit(&self, view: &View, spot: Spot) -> Result<(), ToolError> {
        let is_unread = matches!(view.node(spot).tag(), "iframe" | "frame") && view.frame_in(spot).is_none();
        if is_unread && !self.closed_frames().await?.is_empty() { Err(Denial::FrameInput.into()) } else { Ok(()) }
    }

    /// Gives whether it has sent the events itself: one at a time, where a closed frame could get them.
    pub(crate) async fn input_around_closed_frames(&self, events: &[Input]) -> Result<bool, ToolError> {
        let closed = self.closed_frames().await?;
        for event in events.iter().filter(|_| !closed.is_empty()) {
            if !matches!(event, Input::Move { .. } | Input::Up { .. }) {
                let ops = [op::is_engaged(matches!(event, Input::Key(_) | Input::Text(_)))];
                let asked = closed.iter().map(|frame| self.ask_within(FRAME_MS, Some(&frame.document_id), &ops));
                let mut engaged =
                    futures::future::join_all(asked).await.into_iter().map(|it| it.and_then(op::Answers::last));
                if engaged.any(|engaged| engaged.unwrap_or_else(|error| error.code == ErrorCode::Timeout)) {
                    return Err(Denial::FrameInput.into());
                }
            }
            self.send_input(std::slice::from_ref(event)).await?;
        }
        Ok(!closed.is_empty())
    }
}
