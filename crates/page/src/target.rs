//! Targets: how an agent names an element, and which elements a name fits.

use crate::{Control, Flag, Node, Ref, Spot, View, context, role, text};

#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    Ref(Ref),
    Named(Named),
    Css(String),
    /// In screenshot pixels.
    At(f64, f64),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Named {
    /// As the agent wrote it, since a name may itself hold a colon or quotes.
    pub whole: String,
    pub role: Option<String>,
    pub name: String,
    pub context: Option<String>,
}

impl Target {
    pub fn parse(written: &str) -> Result<Target, String> {
        let written = written.trim();
        if let Ok(r#ref) = written.trim_start_matches('@').parse() {
            return Ok(Target::Ref(r#ref));
        }
        if let Some(selector) = written.strip_prefix("css:") {
            return Ok(Target::Css(selector.trim().into()));
        }
        if let Some(point) = written.strip_prefix("at:") {
            let number = |digits: &str| digits.trim().parse::<f64>().ok().filter(|n| n.is_finite() && *n >= 0.0);
            let point = point.split_once(',').and_then(|(x, y)| Some(Target::At(number(x)?, number(y)?)));
            return point.ok_or_else(|| "A point is written at:X,Y, in screenshot pixels.".into());
        }
        if written.is_empty() {
            return Err("The target is empty. Give a ref from a snapshot, or a control's name.".into());
        }
        let is_role = |word: &str| role::is_control(word) || OTHER_ROLES.split(' ').any(|role| role == word);
        let prefixed =
            written.split_once(':').or_else(|| written.split_once(' ').filter(|(_, rest)| rest.starts_with('"')));
        let (role, rest) = prefixed
            .filter(|(word, _)| is_role(word))
            .map_or((None, written), |(role, rest)| (Some(role), rest.trim()));
        let (name, context) = match rest.split_once(" in \"").filter(|_| rest.ends_with('"')) {
            Some((name, _)) => (name, Some(unquoted(&rest[name.len() + 4..]))),
            None => (rest, None),
        };
        Ok(Target::Named(Named { whole: written.into(), role: role.map(Into::into), name: unquoted(name), context }))
    }
}

const OTHER_ROLES: &str = "clickable draggable scrollable text heading dialog alertdialog row cell table grid list listitem \
    form group radiogroup region navigation main menu tabpanel toolbar tree image article";

fn unquoted(words: &str) -> String {
    serde_json::from_str(words).unwrap_or_else(|_| words.into())
}

/// Whether `shown` is the name that was asked for, which a reply may have cut short.
fn is_name(shown: &str, wanted: &str) -> bool {
    // Most names differ in length by more than case and spacing could explain.
    if shown.len() * 3 < wanted.len() || (shown.len() > wanted.len() * 3 + 4 && !wanted.ends_with('…')) {
        return false;
    }
    let shown = text::plain(shown);
    let bare = |name: &str| name.trim_end_matches([':', '*', ' ']).len();
    shown == wanted
        || (bare(&shown) > 0 && shown[..bare(&shown)] == wanted[..bare(wanted)])
        || wanted.strip_suffix('…').is_some_and(|start| start.len() > 20 && shown.starts_with(start))
}

impl Named {
    /// The controls with this name. If there are none, named regions; failing those, visible text.
    pub fn find(&self, view: &View) -> Vec<Spot> {
        let literal = Named { name: self.whole.clone(), ..Named::default() };
        let mut found = self.controls(view);
        if found.is_empty() && self.whole != self.name {
            found = literal.controls(view);
        }
        if found.is_empty() {
            found = self.narrowed(view, self.others(view));
        }
        found
    }

    pub fn controls(&self, view: &View) -> Vec<Spot> {
        let wanted = text::plain(&self.name);
        let role_fits = |control: &Control| self.role.as_deref().is_none_or(|role| role == control.role);
        let by = |name_of: &dyn Fn(Spot, &Control) -> bool| {
            view.controls()
                .filter(|(spot, control)| role_fits(control) && name_of(*spot, control))
                .map(|(spot, _)| spot)
                .collect::<Vec<_>>()
        };
        let mut found = by(&|_, control| is_name(&control.name, &wanted));
        if found.is_empty() {
            // What a person reads on a control can differ from its accessible name.
            let reads = |spot: Spot, control: &Control| {
                let node = view.node(spot);
                let drawn = if control.is_field() {
                    node.attr("placeholder").unwrap_or("").into()
                } else {
                    node.seen_text(200)
                };
                control.role != "scrollable" && is_name(&drawn, &wanted)
            };
            found = by(&|spot, control| {
                control.hint.as_ref().is_some_and(|hint| is_name(hint, &wanted)) || reads(spot, control)
            });
        }
        self.narrowed(view, found)
    }

    fn others(&self, view: &View) -> Vec<Spot> {
        let wanted = text::plain(&self.name);
        let mut regions = Vec::new();
        let mut texts: Vec<Spot> = Vec::new();
        for (frame, page) in view.frames.iter().map(|frame| &frame.page).enumerate() {
            for node in page.dom.seen() {
                let spot = Spot { frame, node: node.at };
                let role_fits = self.role.as_deref().is_none_or(|role| role == node.role() || role == "text");
                let is_region = !matches!(node.role(), "" | "none") && !role::is_named_by_content(node.role());
                if role_fits
                    && (is_region || self.role.is_some() || node.tag() == "iframe")
                    && is_name(&crate::name::of(node), &wanted)
                {
                    regions.push(spot);
                } else if role_fits
                    && node.end() - node.at < 40
                    && node.end() > node.at + 1
                    && is_name(&node.seen_text(wanted.len() * 3 + 8), &wanted)
                {
                    // The innermost element stands for its wrappers.
                    texts.pop_if(|outer| view.contains(*outer, spot));
                    texts.push(spot);
                } else if role_fits
                    && node
                        .children()
                        .any(|child| child.is_seen() && !child.data().is_empty() && is_name(child.data(), &wanted))
                {
                    texts.push(spot);
                }
            }
        }
        if regions.is_empty() { texts } else { regions }
    }

    fn narrowed(&self, view: &View, mut found: Vec<Spot>) -> Vec<Spot> {
        if let Some(wanted) = self.context.as_deref().map(text::plain) {
            let distances: Vec<_> = found.iter().map(|spot| distance_to(view, *spot, &wanted, &found)).collect();
            let nearest = distances.iter().flatten().min().copied();
            found = found
                .into_iter()
                .zip(distances)
                .filter(|(_, it)| it.is_some() && *it == nearest)
                .map(|(spot, _)| spot)
                .collect();
        }
        let mut prefer = |keep: &dyn Fn(Spot) -> bool| {
            if found.len() > 1 && found.iter().any(|spot| keep(*spot)) {
                found.retain(|spot| keep(*spot));
            }
        };
        let modal = view.modal();
        prefer(&|spot| modal.is_some_and(|modal| view.contains(modal, spot)));
        prefer(&|spot| view.describe(spot).name == self.name);
        // One control inside another of the same name, or links to one address, are one choice.
        let href = |spot: &Spot| view.node(*spot).address();
        found.dedup_by(|inner, outer| view.contains(*outer, *inner));
        if found.len() > 1
            && found
                .iter()
                .all(|spot| spot.frame == found[0].frame && href(spot).is_some() && href(spot) == href(&found[0]))
        {
            found.sort_by_key(|spot| !view.in_view(*spot));
            found.truncate(1);
        }
        found
    }
}

/// How loosely `wanted` names the row or group of `spot`. Lower is closer.
fn distance_to(view: &View, spot: Spot, wanted: &str, rivals: &[Spot]) -> Option<u8> {
    let node = view.node(spot);
    let start = wanted.trim_end_matches('…');
    let is_it = |words: &str| {
        if start.len() < wanted.len() { text::plain(words).starts_with(start) } else { is_name(words, wanted) }
    };
    if context::context_of(view.page(spot), node).is_some_and(|context| is_it(&context)) {
        return Some(0);
    }
    // Its own surroundings end where they take in another control of the same name.
    let is_shared = |above: &Node| {
        rivals.iter().any(|rival| *rival != spot && rival.frame == spot.frame && above.contains(view.node(*rival)))
    };
    let own: Vec<_> =
        node.ancestors().take(10).take_while(|above| !is_shared(above) && above.tag() != "body").collect();
    let row = own.iter().find(|above| matches!(above.role(), "row" | "listitem" | "article")).or(own.last());
    let holds_exactly = row.is_some_and(|row| {
        row.descendants().any(|inner| inner.is_seen() && !inner.data().is_empty() && is_it(inner.data()))
    });
    let is_grouped = || {
        view.hosts(spot).any(|at| {
            view.node(at)
                .lineage()
                .any(|above| (!above.role().is_empty() || above.tag() == "iframe") && is_it(&crate::name::of(above)))
        })
    };
    let holds_words =
        || row.is_some_and(|row| format!(" {} ", text::plain(&row.seen_text(2000))).contains(&format!(" {start} ")));
    if holds_exactly {
        Some(1)
    } else if is_grouped() || context::heading_above(node).is_some_and(|heading| is_it(&heading)) {
        Some(2)
    } else {
        holds_words().then_some(3)
    }
}

/// The innermost element of a block that still holds `wanted`, which is [`text::plain`].
pub fn narrowest(view: &View, block: Spot, wanted: &str) -> Spot {
    let holds = |node: &Node| text::plain(&node.seen_text(4000)).contains(wanted);
    let inner = std::iter::successors(Some(view.node(block)), |node| node.elements().find(holds)).last();
    Spot { node: inner.map_or(block.node, |node| node.at), ..block }
}

/// The part of the page that a heading or a caption stands for, when an agent asks for what is `within` it.
pub fn section_of(view: &View, spot: Spot) -> Spot {
    let node = view.node(spot);
    let title = node.lineage().take(3).find(|at| at.role() == "heading" || matches!(at.tag(), "legend" | "caption"));
    let is_more = |above: &Node| {
        above.has(Flag::Block) && title.is_some_and(|title| above.seen_text(400) != title.seen_text(400))
    };
    Spot {
        node: title.and_then(|title| title.ancestors().find(is_more)).map_or(spot.node, |section| section.at),
        ..spot
    }
}

/// The controls whose names are nearest to one that fits nothing.
pub fn near_misses(view: &View, name: &str, most: usize) -> Vec<Spot> {
    let controls: Vec<_> = view.controls().collect();
    let documents: Vec<_> =
        controls.iter().map(|(_, control)| tabwire_matching::Document { title: control.label(), body: "" }).collect();
    tabwire_matching::search(name, &documents).into_iter().take(most).map(|index| controls[index].0).collect()
}
