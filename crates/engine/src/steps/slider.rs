//! Moving a slider that has no input of its own, by arrow keys.

use super::{Found, Ready};
use crate::{
    errors::unusable,
    tab::{Extent, Tab, op},
};
use tabwire_page::View;
use tabwire_protocol::ToolError;

const MAX_SLIDER_KEYS: f64 = 2000.0;

impl Tab {
    /// The first key shows the size of a step.
    pub(super) async fn set_slider(&self, found: &Found, ready: &Ready, value: &str) -> Result<(), ToolError> {
        let number =
            |view: &View, spot, key: &str| view.node(spot).attr(key).and_then(|it| it.trim().parse::<f64>().ok());
        let bound = |key, default| number(&ready.view, ready.spot, key).unwrap_or(default);
        let range = bound("aria-valuemin", f64::MIN)..=bound("aria-valuemax", f64::MAX);
        let wanted = value.trim().trim_end_matches('%').parse::<f64>().ok().filter(|wanted| range.contains(wanted));
        let wanted = wanted.ok_or_else(|| {
            unusable(format!(
                "{} takes a number from {} to {}. It was left alone.",
                self.mention(ready),
                bound("aria-valuemin", 0.0),
                bound("aria-valuemax", 100.0)
            ))
        })?;
        let (mut now, mut step) = (bound("aria-valuenow", 0.0), None);
        self.focus(ready, false, &[], false).await?;
        for _ in 0..4 {
            let presses = step.map_or(1.0, |step: f64| ((wanted - now).abs() / step).round().min(MAX_SLIDER_KEYS));
            if (wanted - now).abs() < 1e-9 || presses == 0.0 {
                break;
            }
            let is_upright =
                ready.node().attr("aria-orientation") == Some("vertical") || ready.node().role() == "spinbutton";
            let key = [["ArrowLeft", "ArrowRight"], ["ArrowDown", "ArrowUp"]][usize::from(is_upright)]
                [usize::from(wanted > now)];
            self.input(&vec![self.key(key); presses as usize]).await?;
            let (view, _) = self
                .look_after(&ready.document, vec![op::motion(None)], Extent::Around(&ready.document, &[ready.id]))
                .await?;
            let after = view
                .find(&ready.document, ready.id)
                .and_then(|spot| number(&view, spot, "aria-valuenow"))
                .unwrap_or(now);
            if after == now {
                break;
            }
            (step, now) = (Some((after - now).abs() / presses), after);
        }
        self.confirm(found, |view, spot| {
            number(view, spot, "aria-valuenow").is_some_and(|now| (now - wanted).abs() < 1e-6)
        })
        .await
    }
}
