//! Before acting: is the target the same thing, enabled, still, and reached by the pointer through every frame?

use super::Found;
use crate::{
    errors::{Failure, unusable},
    platform::Point,
    tab::{
        Extent, Tab,
        op::{self, Aim, Animation},
    },
};
use std::rc::Rc;
use tabwire_page::{Flag, Known, Node, NodeId, Spot, View, lines, text};
use tabwire_protocol::{ErrorCode, ToolError};

/// How long a refusal waits for the page to mend it: when nothing is going on, and when something is.
const IDLE_PATIENCE_MS: f64 = 120.0;
const BUSY_PATIENCE_MS: f64 = 2500.0;
/// How long a moving target is waited for: until an animation's end, or for one that has no known end.
const ANIMATION_PATIENCE_MS: f64 = 5000.0;
const MOTION_PATIENCE_MS: f64 = 1500.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    /// The pointer must reach it, though it may be disabled.
    Hover,
    Click,
    /// It will get the focus and keys, so a person must be able to get at it.
    Keys,
}

/// A target that has passed the check. A pointer guard is armed for it.
pub struct Ready {
    pub view: View,
    pub spot: Spot,
    pub document: Rc<str>,
    pub id: NodeId,
    /// In the top frame.
    pub point: Point,
}

impl Ready {
    pub fn node(&self) -> Node<'_> {
        self.view.node(self.spot)
    }
}

impl Tab {
    /// Where a ref's element is in this view, if it is still the same thing.
    pub fn identify(&self, view: &View, known: &Known) -> Result<Spot, ToolError> {
        let was = format!("{} {} {}", known.r#ref, known.role, text::quote(&known.name, 80));
        let now = view.find(&known.document, known.id);
        if let Some(spot) = now.filter(|spot| known.fits(view, *spot)) {
            return Ok(spot);
        }
        if view.frame_of(&known.document).is_none() && known.r#ref.frame == 0 {
            return Err(Failure::OldRef(known.r#ref).into());
        }
        let cause = if now.is_some() { "has become something else" } else { "is gone or hidden" };
        let offered: Vec<_> = known.successor(view).or(now).into_iter().collect();
        let next = if offered.is_empty() {
            "Call snapshot for current refs.".into()
        } else {
            format!("The page now has:\n{}", self.listing(view, &offered))
        };
        Err(ToolError::new(ErrorCode::StaleRef, format!("{was} {cause}. Nothing was done. {next}")))
    }

    pub async fn check(&self, found: &Found, need: Need) -> Result<Ready, ToolError> {
        let Known { document, id, .. } = &found.known;
        self.wake().await?;
        let began = self.now();
        // What the pointer aims at: the target, or the drawing that stands for it.
        let mut surface = *id;
        let mut has_scrolled_frames = 0;
        loop {
            let (view, aim) = match self.aimed_at(document, surface) {
                Some((view, aim)) => (view, Ok(aim)),
                None => {
                    self.guarding(document);
                    let ops = vec![op::aim(surface, found.point.is_none()), op::guard_pointer(&[*id, surface])];
                    let (view, mut answers) = self.look_after(document, ops, Extent::Around(document, &[*id])).await?;
                    (view, answers.take())
                }
            };
            self.catch_up(&view);
            let spot = self.identify(&view, &found.known)?;
            let mut aim: Aim = aim?;
            let waited = self.now() - began;
            let node = view.node(spot);
            if let Some(point) = found.point {
                aim = Aim { point, reached: true, ..aim };
            }
            if let Some(drawing) = drawing_to_aim_at(node, surface, &aim).filter(|_| found.point.is_none()) {
                surface = drawing.id();
                continue;
            }
            if self.is_moving(document, surface, &aim, waited).await? {
                continue;
            }
            let refusal = match self.refuse_by_state(&view, spot, need) {
                Some(refusal) => refusal,
                None if !aim.reached && !self.is_own_popup(&view, spot, &aim, need) => {
                    self.refuse_covered(&view, spot, spot, aim.hit)
                }
                None => match self.lift(&view, spot, aim.point).await? {
                    Lifted::Scrolled if has_scrolled_frames < 4 => {
                        has_scrolled_frames += 1;
                        continue;
                    }
                    Lifted::Scrolled => self.refuse_covered(&view, spot, spot, None),
                    Lifted::Covered { host, hit } => self.refuse_covered(&view, spot, host, hit),
                    Lifted::Reached(point) => {
                        self.touched.borrow_mut().push(found.known.r#ref.number);
                        return Ok(Ready { view, spot, document: document.clone(), id: *id, point });
                    }
                },
            };
            let left = self.patience(&view).await - waited;
            if left <= 0.0 || refusal.code == ErrorCode::Denied {
                return Err(refusal);
            }
            self.until_change(&view, left.min(100.0)).await;
        }
    }

    pub(crate) async fn patience(&self, view: &View) -> f64 {
        let animations =
            self.ask(&view.frames[0].document, &[op::animations()]).await.and_then(op::Answers::last::<Vec<Animation>>);
        let is_animating = animations
            .is_ok_and(|all| all.iter().any(|it| it.matters() && it.left.is_some_and(|left| left < BUSY_PATIENCE_MS)));
        let is_fetching = self.activity().pending(self.live.acted_at.get().max(self.now() - 1000.0)).next().is_some();
        if is_animating || is_fetching || !view.top().busy_marks().is_empty() {
            BUSY_PATIENCE_MS
        } else {
            IDLE_PATIENCE_MS
        }
    }

    async fn is_moving(&self, document: &str, id: NodeId, aim: &Aim, waited: f64) -> Result<bool, ToolError> {
        let mut animations = aim.animations.iter().filter(|animation| animation.matters()).peekable();
        let may_move = aim.stirred || animations.peek().is_some();
        // An eased animation hardly moves at its start and end, so its clock is the better sign.
        let is_landing =
            animations.any(|animation| animation.left.is_some_and(|left| waited + left < ANIMATION_PATIENCE_MS));
        if !is_landing && (!may_move || waited > MOTION_PATIENCE_MS) {
            return Ok(false);
        }
        let moved: f64 = self.ask(document, &[op::motion(Some(id))]).await?.take().unwrap_or(1.0);
        Ok(is_landing || moved > 0.1)
    }

    fn refuse_by_state(&self, view: &View, spot: Spot, need: Need) -> Option<ToolError> {
        let mention = || lines::mention(view, spot, &mut self.refs());
        if view.page(spot).is_captcha_part(spot.node) {
            let message = format!("{} is a part of a check that is meant for the person. Call ask_user.", mention());
            return Some(ToolError::new(ErrorCode::Denied, message));
        }
        let node = view.node(spot);
        let is_disabled = node.lineage().any(|at| at.has(Flag::Disabled)) || node.is_disabled();
        (need != Need::Hover && is_disabled).then(|| {
            let is_wanting = |(other, control): &(Spot, &tabwire_page::Control)| {
                let is_empty =
                    control.value.is_none() && !control.is("filled") && !control.is_on() && control.role != "radio";
                let is_fellow =
                    other.frame == spot.frame && view.node(*other).form() == node.form() && !control.is("disabled");
                is_fellow && control.is_field() && (is_empty || control.is("invalid"))
            };
            let wanting: Vec<_> = view.controls().filter(is_wanting).map(|(other, _)| other).collect();
            let said = node
                .related("aria-describedby")
                .map(|said| said.seen_text(160))
                .chain(node.said("title").map(text::tidy))
                .find(|it| !it.is_empty());
            let reason = said.map(|said| format!(" ({})", text::quote(&said, 160))).unwrap_or_default();
            let next = if wanting.is_empty() {
                "The page must enable it first.".into()
            } else {
                format!("It may be waiting for:\n{}", self.listing(view, &wanting))
            };
            unusable(format!("{} is disabled{reason}. Nothing was done. {next}", mention()))
        })
    }

    /// A date picker or a list that this very call opened does not keep keys from the next field.
    fn is_own_popup(&self, view: &View, spot: Spot, aim: &Aim, need: Need) -> bool {
        let document = &view.frames[spot.frame].document;
        let is_new = |hit: NodeId| self.told().is_some_and(|told| !told.shows(document, hit));
        need == Need::Keys
            && self.mark.get().is_some()
            && view.modal().is_none_or(|modal| view.contains(modal, spot))
            && aim.hit.is_some_and(is_new)
    }

    /// Carries a point up through each frame above it, and guards those frames against stray input.
    async fn lift(&self, view: &View, spot: Spot, mut point: Point) -> Result<Lifted, ToolError> {
        for host in view.hosts(spot).skip(1) {
            let document = &view.frames[host.frame].document;
            self.guarding(document);
            let ops = [op::lift(view.node(host).id(), point.x, point.y, true), op::guard_pointer(&[])];
            let aim: Aim = self.ask(document, &ops).await?.take()?;
            if aim.scrolled && aim.reached {
                self.drawn(view).await?;
                return Ok(Lifted::Scrolled);
            }
            if !aim.reached {
                return Ok(Lifted::Covered { host, hit: aim.hit });
            }
            point = aim.point;
        }
        Ok(Lifted::Reached(point))
    }

    /// Waits until the top frame has been drawn again.
    pub async fn drawn(&self, view: &View) -> Result<(), ToolError> {
        self.ask(&view.frames[0].document, &[op::motion(None)]).await.map(drop)
    }

    /// `blocked` is the target, or the `<iframe>` of it that `hit` lies over.
    fn refuse_covered(&self, view: &View, target: Spot, blocked: Spot, hit: Option<NodeId>) -> ToolError {
        let mention = lines::mention(view, target, &mut self.refs());
        let node = view.node(blocked);
        let dialog = view
            .modal()
            .or(view.dialogs().last().map(|(dialog, _)| *dialog))
            .filter(|dialog| !view.contains(*dialog, target));
        let hit = hit.and_then(|hit| node.dom.by_id(hit));
        let layer = hit
            .and_then(|hit| hit.lineage().take_while(|above| !above.contains(node)).last())
            .map(|layer| Spot { node: layer.at, ..blocked });
        let controls_in = |cover: Spot| {
            view.controls().map(|(spot, _)| spot).filter(|spot| view.contains(cover, *spot)).collect::<Vec<_>>()
        };
        // A bare backdrop stands for the dialog or the floating panel beside it.
        let panel = || {
            let floating = view.controls().filter(|(spot, _)| spot.frame == blocked.frame && view.in_view(*spot));
            let roots = floating.filter_map(|(spot, _)| {
                view.node(spot).ancestors().find(|above| above.has(Flag::Fixed) && !above.contains(node))
            });
            roots.last().map(|root| Spot { node: root.at, ..blocked })
        };
        let holding = layer.filter(|layer| {
            !controls_in(*layer).is_empty() && dialog.is_none_or(|dialog| !view.contains(*layer, dialog))
        });
        let is_backdrop = layer
            .map(|layer| view.node(layer))
            .is_some_and(|layer| layer.rect().width > layer.dom.summary.width / 2 && layer.seen_text(20).is_empty());
        let Some(cover) = holding.or(dialog).or_else(|| panel().filter(|_| is_backdrop)).or(layer) else {
            let cause = if hit.is_some() { "does not take the pointer" } else { "is hidden or out of reach" };
            return unusable(format!(
                "{mention} {cause}. Nothing was done. Open or hover whatever holds it first, or call snapshot."
            ));
        };
        let described = view.describe(cover);
        let words = if described.name.is_empty() { view.node(cover).seen_text(80) } else { described.name.clone() };
        let kind = if described.role == "text" { "a layer" } else { described.role };
        let inside = controls_in(cover);
        let next = if inside.is_empty() {
            "Wait for it to go, or press Escape.".into()
        } else {
            format!("In it:\n{}", self.listing(view, &inside))
        };
        ToolError::new(
            ErrorCode::Covered,
            format!("{mention} is under {kind} {}. Nothing was done. {next}", text::quote(&words, 80)),
        )
    }
}

enum Lifted {
    Reached(Point),
    Scrolled,
    Covered { host: Spot, hit: Option<NodeId> },
}

/// The aim goes from a field to its widget, and from either to a part of that which lies over it.
fn drawing_to_aim_at<'a>(field: Node<'a>, surface: NodeId, aim: &Aim) -> Option<Node<'a>> {
    let (hit, widget) = (aim.hit.and_then(|hit| field.dom.by_id(hit)), field.widget());
    // A click on its label would only give a widget the focus.
    let is_missed = |widget: &Node| !aim.reached || hit.is_none_or(|hit| !widget.contains(hit));
    let may_go_on = !aim.reached && [Some(field), widget].iter().flatten().any(|node| node.id() == surface);
    let part = hit.filter(|hit| may_go_on && hit.id() != surface && *hit != field && is_own_drawing(field, *hit));
    widget.filter(|widget| surface == field.id() && is_missed(widget)).or(part)
}

/// Whether `hit` is a part of the field's own widget, like a floating label, a drawn tick or a transparent file field.
fn is_own_drawing(field: Node, hit: Node) -> bool {
    let is_field = |node: Node| {
        matches!(node.tag(), "input" | "textarea" | "select") || node.takes_text() || node.role() == "combobox"
    };
    let Some(widget) = field.ancestors().take(3).find(|above| above.contains(hit)) else { return false };
    let is_foreign =
        |at: Node| at.has(Flag::Fixed) || matches!(at.role(), "button" | "link" | "dialog" | "alertdialog");
    (is_field(field) || field.is_picker_button() || hit.input_type() == "file")
        && !matches!(widget.tag(), "body" | "html")
        && (hit.rect().height <= field.rect().height.max(24) + 40 || hit.input_type() == "file")
        && !hit.lineage().take_while(|at| *at != widget).any(|at| at.input_type() != "file" && is_foreign(at))
        && !widget
            .descendants()
            .any(|other| is_field(other) && other != hit && other.is_seen() && !other.contains(field))
}
