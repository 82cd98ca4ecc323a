//! From a target as the agent wrote it to one element.

use crate::{
    errors::no_target,
    platform::Point,
    tab::{Extent, Tab, op},
};
use tabwire_page::{
    Known, NodeId, Spot, View, lines,
    target::{self, Named, Target},
    text,
};
use tabwire_protocol::ToolError;

const CANDIDATES_SHOWN: usize = 8;
/// Screenshots are no wider than this, and `at:` counts in their pixels.
pub const SCREENSHOT_WIDTH: f64 = 1280.0;

#[derive(Debug, Clone)]
pub struct Found {
    pub known: Known,
    /// The very point to use, in the element's own frame.
    pub point: Option<Point>,
    /// What it takes in place of its key's value: its part of a name or number, or "true" for the radio that was chosen.
    pub share: Option<String>,
}

impl From<Known> for Found {
    fn from(known: Known) -> Self {
        Found { known, point: None, share: None }
    }
}

pub fn parse_target(written: &str) -> Result<Target, ToolError> {
    Target::parse(written).map_err(ToolError::bad_arguments)
}

impl Tab {
    pub async fn find(&self, target: &Target) -> Result<Found, ToolError> {
        if let Target::Ref(r#ref) = target {
            return Ok(self.context.known(*r#ref)?.into());
        }
        let is_there = |view: &View| !matches!(target, Target::Named(named) if named.find(view).is_empty());
        self.find_in(&self.look_for(is_there).await?, target).await
    }

    /// Looks at the whole page. While it lacks what is wanted and is still at work, it is given a moment.
    pub async fn look_for(&self, is_there: impl Fn(&View) -> bool) -> Result<View, ToolError> {
        let began = self.now();
        loop {
            let view = self.look(Extent::Whole).await?;
            self.catch_up(&view);
            if is_there(&view) {
                return Ok(view);
            }
            let left = self.patience(&view).await - (self.now() - began);
            if left <= 0.0 || !self.until_change(&view, left).await {
                return Ok(view);
            }
        }
    }

    /// `view` must be of the whole page.
    pub async fn find_in(&self, view: &View, target: &Target) -> Result<Found, ToolError> {
        let (spot, point) = self.locate(view, target).await?;
        Ok(Found { point, ..self.refs().of(view, spot).clone().into() })
    }

    pub async fn locate(&self, view: &View, target: &Target) -> Result<(Spot, Option<Point>), ToolError> {
        match target {
            Target::Ref(r#ref) => Ok((self.identify(view, &self.context.known(*r#ref)?)?, None)),
            Target::Named(named) => {
                Ok((self.the_one(view, named.find(view), &named.whole, || self.nothing_named(view, named))?, None))
            }
            Target::Css(selector) => {
                let nothing = || {
                    no_target(format!(
                        "No visible element fits css:{}. Call snapshot to see the controls.",
                        text::quote(selector, 100)
                    ))
                };
                Ok((self.the_one(view, self.query(view, selector).await?, selector, nothing)?, None))
            }
            Target::At(x, y) => self.at_point(view, *x, *y).await,
        }
    }

    /// The control that has taken this one's place, if the page drew it afresh.
    pub async fn redrawn(&self, known: &Known) -> Result<Option<Found>, ToolError> {
        let view = self.look(Extent::Whole).await?;
        Ok(known.successor(&view).map(|spot| self.refs().of(&view, spot).clone().into()))
    }

    /// The visible elements that fit a selector, in every frame.
    pub async fn query(&self, view: &View, selector: &str) -> Result<Vec<Spot>, ToolError> {
        // Some pages copy a field's value to an attribute, where a selector could test it letter by letter.
        if selector.contains('[') && (selector.to_lowercase().contains("val") || selector.contains('\\')) {
            self.engine().refuse_near_secret(self.id).await?;
        }
        let ops = [op::query(selector)];
        let frames = view.frames.iter().filter(|frame| !frame.document.is_empty());
        let mut spots = Vec::new();
        for answers in futures::future::join_all(frames.map(|frame| self.ask(&frame.document, &ops))).await {
            let mut answers = answers?;
            let invalid = |_| {
                ToolError::bad_arguments(format!(
                    "{} is not a valid CSS selector. Mend it, or use a ref.",
                    text::quote(selector, 100)
                ))
            };
            let ids: Vec<NodeId> = answers.take().map_err(invalid)?;
            spots.extend(ids.into_iter().filter_map(|id| view.find(&answers.document, id)));
        }
        Ok(spots)
    }

    fn the_one(
        &self,
        view: &View,
        spots: Vec<Spot>,
        written: &str,
        nothing: impl FnOnce() -> ToolError,
    ) -> Result<Spot, ToolError> {
        match spots[..] {
            [] => Err(nothing()),
            [spot] => Ok(spot),
            _ => Err(no_target(format!(
                "{} fits {}. Nothing was done. Use one of these refs:\n{}",
                text::quote(written, 100),
                text::count(spots.len(), "element"),
                self.listing(view, &spots)
            ))),
        }
    }

    pub fn listing(&self, view: &View, spots: &[Spot]) -> String {
        let mut listed: Vec<_> =
            spots.iter().take(CANDIDATES_SHOWN).map(|spot| lines::control(view, *spot, &mut self.refs())).collect();
        listed.extend((spots.len() > CANDIDATES_SHOWN).then(|| format!("and {} more", spots.len() - CANDIDATES_SHOWN)));
        listed.join("\n")
    }

    fn nothing_named(&self, view: &View, named: &Named) -> ToolError {
        let anywhere = Named { context: None, role: None, ..named.clone() }.controls(view);
        let near = if anywhere.is_empty() { target::near_misses(view, &named.name, 5) } else { anywhere };
        let next = if near.is_empty() {
            "Call snapshot to see the controls.".into()
        } else {
            format!("Nearest:\n{}", self.listing(view, &near))
        };
        let place = if view.is_cut() {
            "The page is too large to read whole, and nothing in the part read"
        } else {
            "Nothing on the page"
        };
        no_target(format!("{place} is named {}. {next}", text::quote(&named.whole, 100)))
    }

    async fn at_point(&self, view: &View, x: f64, y: f64) -> Result<(Spot, Option<Point>), ToolError> {
        let viewport: op::Viewport = self.ask(&view.frames[0].document, &[op::viewport()]).await?.take()?;
        let scale = viewport.width / (viewport.width * viewport.pixel_ratio).min(SCREENSHOT_WIDTH);
        let (mut frame, mut point) = (0, Point { x: x * scale, y: y * scale });
        loop {
            let document = &view.frames[frame].document;
            let hit: Option<NodeId> = self.ask(document, &[op::element_at(point.x, point.y)]).await?.take()?;
            let outside =
                || no_target(format!("at:{x},{y} is outside the page. Take a screenshot, and count in its pixels."));
            let spot = hit.and_then(|id| view.find(document, id)).ok_or_else(outside)?;
            let Some(inner) = view.frame_in(spot) else {
                self.admit_hit(view, spot).await?;
                let control = view
                    .node(spot)
                    .lineage()
                    .find(|at| view.page(spot).control_at(at.at).is_some_and(|it| it.role != "scrollable"));
                return Ok((control.map_or(spot, |control| Spot { node: control.at, ..spot }), Some(point)));
            };
            // Lifting two known points gives the frame's place and scale.
            let id = view.node(spot).id();
            let mut lifted =
                self.ask(document, &[op::lift(id, 0.0, 0.0, false), op::lift(id, 100.0, 100.0, false)]).await?;
            let (origin, far) = (lifted.take::<op::Aim>()?.point, lifted.take::<op::Aim>()?.point);
            point = Point {
                x: (point.x - origin.x) * 100.0 / (far.x - origin.x),
                y: (point.y - origin.y) * 100.0 / (far.y - origin.y),
            };
            frame = inner;
        }
    }
}
