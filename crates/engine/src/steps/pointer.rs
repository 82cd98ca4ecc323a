//! Moving and pressing the pointer, with the page's own word on where it arrived.

use super::{Found, Need, Ready};
use crate::{
    errors::unusable,
    platform::Input,
    tab::{
        Tab,
        op::{self, GuardReport},
    },
};
use tabwire_page::lines;
use tabwire_protocol::{ErrorCode, ToolError, tools::Button};

/// Two frames apart, these outlast a page that is scrolling its list back to the top.
const TRIES: usize = 16;

impl Tab {
    /// Moves the pointer onto the target. Gives whether the target saw it.
    pub async fn move_onto(&self, ready: &Ready) -> Result<bool, ToolError> {
        // The browser routes input between frames by what it last drew, which can lag behind a scroll.
        for _ in 0..8 {
            self.input(&[Input::Move { to: ready.point, held: None }]).await?;
            let report: Option<GuardReport> = self.ask(&ready.document, &[op::guard_report()]).await?.take()?;
            if report.is_some_and(|report| report.hovered) {
                return Ok(true);
            }
            if ready.spot.frame == 0 {
                break;
            }
            self.drawn(&ready.view).await?;
        }
        Ok(false)
    }

    /// A hub agent is allowed a link's site before the browser requests it. Gives the check, unless it has gone stale.
    async fn admit_link(&self, found: &Found, checked: Option<Ready>) -> Result<Option<Ready>, ToolError> {
        let ready = match checked {
            Some(ready) => ready,
            None => self.check(found, Need::Click).await?,
        };
        let page = url::Url::parse(&ready.view.frames[ready.spot.frame].page.dom.summary.url).ok();
        let href = [ready.node()].into_iter().chain(ready.node().ancestors()).find_map(|node| node.address());
        let address = href.and_then(|href| url::Url::options().base_url(page.as_ref()).parse(href).ok());
        let Some(closed) =
            address.filter(|url| url.scheme().starts_with("http") && !self.context.may_see(url.as_str()))
        else {
            return Ok(Some(ready));
        };
        self.unguard(&ready.document, Vec::new()).await?;
        self.context.admit_page(closed.as_str()).await?;
        Ok(None)
    }

    /// Checks and clicks. A press that went astray was stopped before the page got it, so only such a press is repeated.
    pub async fn click(
        &self,
        found: &Found,
        button: Button,
        count: u32,
        mut checked: Option<Ready>,
    ) -> Result<Ready, ToolError> {
        if self.context.overseer.is_some() {
            checked = self.admit_link(found, checked).await?;
        }
        for tries_left in (0..TRIES).rev() {
            let ready = match checked.take() {
                Some(ready) => ready,
                None => self.check(found, Need::Click).await?,
            };
            let mention = || lines::mention(&ready.view, ready.spot, &mut self.refs());
            let is_over = ready.spot.frame == 0 || self.move_onto(&ready).await?;
            if is_over {
                let at = ready.point;
                let presses =
                    (1..=count).flat_map(|count| [Input::Down { at, button, count }, Input::Up { at, button, count }]);
                self.input(&std::iter::once(Input::Move { to: at, held: None }).chain(presses).collect::<Vec<_>>())
                    .await?;
                // With no report the click has already opened a dialog, or taken the page away.
                let report = self
                    .unguard_and_look(&ready.document, Vec::new())
                    .await
                    .and_then(op::Answers::last::<Option<GuardReport>>);
                match report.ok().flatten() {
                    Some(GuardReport { stopped_at: Some(_), .. }) => {}
                    Some(GuardReport { arrived: false, .. }) => {
                        let message = format!(
                            "A click was sent to {}, but was not seen to arrive. Call snapshot before you click again.",
                            mention()
                        );
                        return Err(ToolError::new(ErrorCode::OutcomeUnknown, message));
                    }
                    _ => return Ok(ready),
                }
            }
            if tries_left == 0 {
                return Err(unusable(format!(
                    "{} keeps slipping from under the pointer. Nothing was clicked. Retry, or use press.",
                    mention()
                )));
            }
            self.drawn(&ready.view).await?;
        }
        unreachable!("the last try returns")
    }
}
