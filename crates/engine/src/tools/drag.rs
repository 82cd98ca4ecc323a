//! Dragging, both native drag and drop and the kind that pages make from pointer events.

use crate::{
    Context,
    errors::unusable,
    platform::{DragPhase, Input, Point},
    steps::{Expect, Found, Need, Ready, parse_target},
    tab::{
        Extent, Intent, Tab,
        op::{self, GuardReport},
    },
};
use serde_json::{Value, json};
use tabwire_protocol::{
    Outcome, ToolError,
    tools::{Button, Drag},
};

const STEPS: u32 = 6;

pub async fn drag(context: Context, args: Drag) -> Outcome {
    let (source, destination) = (parse_target(&args.r#ref)?, parse_target(&args.to)?);
    let tab = context.tab(args.tab_id, &[&source, &destination], Intent::Act).await?;
    // Selected text can be dragged out of its field.
    context.engine.refuse_near_secret(tab.id).await?;
    let (source, destination) = (tab.find(&source).await?, tab.find(&destination).await?);
    // The destination first, so that nothing is picked up that cannot be put down.
    let mut end = tab.check(&destination, Need::Hover).await?;
    let start = tab.check(&source, Need::Click).await?;
    if !tab.move_onto(&start).await? {
        return Err(unusable(format!(
            "{} moves from under the pointer. Nothing was dragged. Retry.",
            tab.mention(&start)
        )));
    }
    let places = |ready: &Ready| {
        ready.view.find(&end.document, end.id).map(|spot| (ready.view.node(spot).rect(), ready.view.in_view(spot)))
    };
    let has_shifted = places(&start) != places(&end);
    tab.bounded(5000.0, tab.driver().intercept_drags(tab.id, true)).await?;
    let carried = tab.carry(&start, &destination, &mut end, has_shifted).await;
    // Whatever went wrong, the button must not stay down.
    let released = tab
        .input(&[Input::Up {
            at: if carried.is_ok() { end.point } else { start.point },
            button: Button::Left,
            count: 1,
        }])
        .await;
    let _ = tab.bounded(5000.0, tab.driver().intercept_drags(tab.id, false)).await;
    carried.and(released)?;
    let watched = tab.watch(&start.view, &start.document, Expect::AnyChange).await?;
    let head = format!("dragged {} to {}", source.known.r#ref, destination.known.r#ref);
    let rect = |view: &tabwire_page::View| view.find(&start.document, start.id).map(|spot| view.node(spot).rect());
    let has_moved =
        !has_shifted && watched.view.as_ref().and_then(rect).is_some_and(|now| Some(now) != rect(&start.view));
    let data = json!({"dragged": true});
    if has_moved {
        tab.report_quietly(format!("{head}: it has moved"), data, watched).await
    } else {
        tab.report(head, data, watched).await
    }
}

impl Tab {
    /// A list may make room only for a thing that comes in over its edge, and has been there for a frame.
    async fn drop_on(&self, end: &Ready, from: Point, data: Value) -> Result<(), ToolError> {
        let (to, size) = (end.point, end.node().rect());
        let reach = |length: i32, way: f64| (f64::from(length) / 2.0 - 3.0).max(0.0) / way.abs().max(1.0);
        let part = reach(size.width, from.x - to.x).min(reach(size.height, from.y - to.y)).min(1.0);
        let edge = Point { x: to.x + (from.x - to.x) * part, y: to.y + (from.y - to.y) * part };
        let drag = |phase, at| Input::Drag { phase, at, data: data.clone() };
        self.input(&[drag(DragPhase::Enter, edge), drag(DragPhase::Over, edge), drag(DragPhase::Over, to)]).await?;
        self.drawn(&end.view).await?;
        self.input(&[drag(DragPhase::Over, to), drag(DragPhase::Drop, to)]).await
    }

    async fn carry(
        &self,
        start: &Ready,
        destination: &Found,
        end: &mut Ready,
        has_shifted: bool,
    ) -> Result<(), ToolError> {
        let held = Some(Button::Left);
        self.input(&[Input::Down { at: start.point, button: Button::Left, count: 1 }]).await?;
        let report: Option<GuardReport> = self.unguard(&start.document, Vec::new()).await?.last()?;
        if !report.is_some_and(|report| report.arrived) {
            return Err(unusable(format!(
                "{} could not be picked up. Nothing was dragged. Retry.",
                self.mention(start)
            )));
        }
        // A drag begins only after the pointer has gone a few pixels, and libraries take it up on the next frame.
        for nudge in [3.0, 8.0] {
            self.input(&[Input::Move { to: Point { x: start.point.x + nudge, y: start.point.y + nudge / 2.0 }, held }])
                .await?;
            self.drawn(&start.view).await?;
        }
        if has_shifted {
            // The dragged thing may now lie over the destination, so only its place is asked for.
            let (view, _) = self
                .look_after(
                    &end.document,
                    vec![op::reveal(end.id), op::motion(None)],
                    Extent::Around(&end.document, &[end.id]),
                )
                .await?;
            let (was, now) = (end.node().rect(), view.node(self.identify(&view, &destination.known)?).rect());
            end.point = Point { x: end.point.x + f64::from(now.x - was.x), y: end.point.y + f64::from(now.y - was.y) };
        }
        let (from, to) = (start.point, end.point);
        for step in 1..=STEPS {
            let native = self.activity().drag.clone();
            if let Some(data) = native {
                return self.drop_on(end, from, data).await;
            }
            let part = f64::from(step) / f64::from(STEPS);
            self.input(&[Input::Move {
                to: Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part },
                held,
            }])
            .await?;
        }
        // Some libraries look under the pointer only every 50 ms.
        for _ in 0..3 {
            self.input(&[Input::Move { to: Point { x: to.x + 1.0, ..to }, held }, Input::Move { to, held }]).await?;
            self.drawn(&start.view).await?;
        }
        Ok(())
    }
}
