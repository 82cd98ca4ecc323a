//! Judges what a person can see. Unseen text is where instructions for agents get planted.

use crate::{Dom, Flag, Node, Rect};

/// From most to least visible.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    /// On screen, or there after scrolling.
    #[default]
    Seen,
    /// Outside a box that cuts it off, like a carousel's next slide.
    Tucked,
    /// Fully transparent, but it takes the pointer, like a button that shows on hover.
    Faded,
    /// Laid out, but too small, clipped or colourless to see, like text for screen readers.
    Unseen,
    OffPage,
    /// Not drawn at all.
    Hidden,
}

/// What a node takes over from the elements above it.
#[derive(Clone, Copy)]
struct Surroundings {
    /// Imposed on everything inside.
    imposed: Sight,
    /// From a box of no size, which a fixed element escapes.
    collapsed: bool,
    clip: Option<Rect>,
    /// The part of the viewport that shows it.
    port: Rect,
    /// Where scrolling can reach.
    reach: Rect,
}

const FAR: i32 = 1 << 28;
/// A taller box that hides its overflow is taken for a panel that a script scrolls.
const SCRIPTED_PANEL_HEIGHT: i32 = 300;

/// Each node's sight, and whether it is in the viewport.
pub fn survey(dom: &Dom) -> Vec<(Sight, bool)> {
    let page = &dom.summary;
    let viewport = Rect { x: 0, y: 0, width: page.width, height: page.height };
    let width = page.page_width.max(page.width);
    let x = -(page.scroll_x as i32) + if page.right_to_left { page.width - width } else { 0 };
    let reach = Rect { x, y: -(page.scroll_y as i32), width, height: FAR };
    let outermost = Surroundings { imposed: Sight::Seen, collapsed: false, clip: None, port: viewport, reach };

    let mut sights: Vec<(Sight, bool)> = Vec::new();
    let mut open: Vec<(usize, Surroundings)> = Vec::new();
    for node in dom.nodes() {
        while open.pop_if(|(end, _)| *end <= node.at).is_some() {}
        let inherited = node.parent().map_or((Sight::Seen, true), |parent| sights[parent.at]);
        if node.is_text() {
            let ink = if node.has(Flag::Inkless) { Sight::Unseen } else { Sight::Seen };
            sights.push((inherited.0.max(ink), inherited.1));
            continue;
        }
        let mut around = open.last().map_or(outermost, |(_, around)| *around);
        if node.has(Flag::Fixed) {
            // Inside a transformed ancestor "fixed" scrolls along, so only what is beside the viewport is lost.
            let reach = Rect {
                y: viewport.y,
                height: if node.rect().y > page.height + 100 { FAR } else { page.height },
                ..viewport
            };
            around = Surroundings { imposed: around.imposed, reach, ..outermost };
        } else if node.has(Flag::Absolute) {
            around.clip = None;
        }
        around.imposed = around.imposed.max(imposed_by(node));
        let sight = around.imposed.max(own_sight(node, &around, inherited.0));
        let in_view = if has_box(node) { node.rect().overlaps(around.port) } else { inherited.1 };
        sights.push((sight, in_view));
        open.push((node.end(), for_children(node, around, sight)));
    }
    sights
}

fn has_box(node: Node) -> bool {
    node.rect().width > 0 && node.rect().height > 0
}

fn imposed_by(node: Node) -> Sight {
    if node.has(Flag::Undisplayed) {
        Sight::Hidden
    } else if node.has(Flag::ClippedAway) || node.has(Flag::Untouchable) {
        Sight::Unseen
    } else if is_flung_away(node) {
        Sight::OffPage
    } else if node.has(Flag::Transparent) {
        Sight::Faded
    } else {
        Sight::Seen
    }
}

/// Placed far above or left of its parent, where no scrolling reaches: the way traps and planted text are hidden.
fn is_flung_away(node: Node) -> bool {
    let is_far = |home: Rect| {
        node.rect().bottom() < home.y.saturating_sub(1500) || node.rect().right() < home.x.saturating_sub(5000)
    };
    // Inside a scrolled panel, the panel's own box says nothing of where its content begins.
    let home = || {
        node.ancestors()
            .find(|above| has_box(*above))
            .filter(|above| !above.has(Flag::Scrolls) && !above.has(Flag::Clips))
    };
    node.has(Flag::Absolute) && home().is_some_and(|home| is_far(home.rect()))
}

fn own_sight(node: Node, around: &Surroundings, parent: Sight) -> Sight {
    let rect = node.rect();
    let is_box = node.has(Flag::Block) || node.has(Flag::Spaced);
    if node.has(Flag::Invisible) {
        Sight::Hidden
    } else if has_box(node) && !rect.overlaps(around.reach) && around.clip.is_none() {
        Sight::OffPage
    } else if around.collapsed || collapses(node) || (is_box && rect.width <= 1 && rect.height <= 1) {
        Sight::Unseen
    } else if !has_box(node) {
        if is_box || parent == Sight::Hidden { Sight::Seen } else { parent }
    } else if around.clip.is_some_and(|clip| !rect.overlaps(clip)) {
        Sight::Tucked
    } else {
        Sight::Seen
    }
}

fn is_page(node: Node) -> bool {
    matches!(node.tag(), "html" | "body")
}

fn collapses(node: Node) -> bool {
    (node.has(Flag::Clips) || node.has(Flag::Scrolls)) && node.rect().is_tiny() && !is_page(node)
}

fn for_children(node: Node, mut around: Surroundings, sight: Sight) -> Surroundings {
    let rect = node.rect();
    around.collapsed |= collapses(node);
    let scrolls = node.has(Flag::Scrolls);
    if node.tag() == "body" && scrolls {
        around.reach = Rect { y: -FAR / 2, ..around.reach };
    }
    if is_page(node) || !(scrolls || node.has(Flag::Clips)) {
        return around;
    }
    if sight != Sight::Hidden {
        around.imposed = around.imposed.max(if sight == Sight::Unseen { Sight::Seen } else { sight });
    }
    around.port = intersection(around.port, rect);
    let tall = Rect { y: -FAR / 2, height: FAR, ..rect };
    if scrolls {
        // A list that is laid out in reverse scrolls from its end, so all of its height may lie above.
        let (scrolled, total) = node.scroll().unwrap_or_default();
        let y = rect.y.saturating_sub(if scrolled > 0 { scrolled } else { total });
        (around.clip, around.reach) = (None, Rect { x: rect.x.saturating_sub(5000), y, width: FAR, height: FAR });
    } else if rect.height >= SCRIPTED_PANEL_HEIGHT {
        (around.clip, around.reach) = (Some(tall), Rect { y: tall.y, height: FAR, ..around.reach });
    } else {
        around.clip = Some(around.clip.map_or(rect, |outer| intersection(outer, rect)));
    }
    around
}

fn intersection(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let (width, height) = (a.right().min(b.right()).saturating_sub(x), a.bottom().min(b.bottom()).saturating_sub(y));
    if width > 0 && height > 0 { Rect { x, y, width, height } } else { Rect { x: -FAR, y: -FAR, width: 0, height: 0 } }
}
