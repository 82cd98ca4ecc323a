//! Chooses what a snapshot shows, and says what it left out.

use crate::{Control, Item, Node, PassageKind, Refs, Spot, View, context, control, lines, text};
use std::collections::HashMap;
use tabwire_matching::Candidate;

pub const DEFAULT_ELEMENTS: usize = 150;
pub const MAX_ELEMENTS: usize = 250;
const SHORTLIST: usize = 15;
/// Estimated tokens: for a plain look, and for one that asks for more.
const DEFAULT_BUDGET: usize = 1300;
const WIDE_BUDGET: usize = 3800;
const REF_TOKENS: usize = 3;
/// A page with less text than this shows it unasked, which saves a `read`.
const LITTLE_TEXT_BYTES: usize = 500;
const FEW_ITEMS: usize = 40;
/// Rows and options of one list that are shown beyond those in view.
const FOLD_AFTER: usize = 8;

#[derive(Default)]
pub struct Request<'a> {
    pub query: Option<&'a str>,
    pub within: Option<Spot>,
    /// List only what follows. `Some(None)` starts at the top.
    pub after: Option<Option<Spot>>,
    pub max_elements: Option<usize>,
    pub include_text: bool,
}

#[derive(Default)]
pub struct Snapshot {
    /// Without the tab's line.
    pub lines: Vec<String>,
    pub shown: Vec<Spot>,
    pub truncated: bool,
}

type Entry<'a> = (Spot, &'a Item);

pub fn take(view: &View, request: &Request, refs: &mut Refs) -> Snapshot {
    let mut entries = view.items();
    if let Some(within) = request.within {
        entries.retain(|(spot, _)| view.contains(within, *spot));
    }
    if let Some(Some(after)) = request.after {
        let passed = entries.iter().rposition(|(spot, item)| *spot == after && item.control().is_some());
        let passed = passed
            .or_else(|| entries.iter().rposition(|(spot, _)| spot.frame == after.frame && spot.node <= after.node));
        entries.drain(..passed.map_or(0, |index| index + 1));
    }
    let mut snapshot = match request.query.map(str::trim).filter(|query| !query.is_empty()) {
        Some(query) => search(view, &entries, query, request, refs),
        None => survey(view, &entries, request, refs),
    };
    if let Some(within) = request.within.filter(|within| request.query.is_none() && !snapshot.shown.contains(within))
        && view.describe(within).role != "text"
    {
        snapshot.lines.insert(0, lines::control(view, within, refs));
        snapshot.shown.insert(0, within);
    }
    snapshot.lines.extend(notes(view));
    snapshot
}

/// What a person would notice beside the controls, and what could not be read.
pub fn notes(view: &View) -> Vec<String> {
    let mut notes: Vec<_> = view.captcha().map(captcha_note).into_iter().collect();
    if view.is_cut() {
        notes.push("the page is too large to read whole: a part is left out".into());
    }
    notes.extend(view.unread.iter().take(3).map(|(url, why)| format!("frame {} {why}", text::quote(url, 80))));
    if view.unread.len() > 3 {
        notes.push(format!("{} more frames were not read", view.unread.len() - 3));
    }
    notes
}

pub fn captcha_note(name: &str) -> String {
    format!("the page shows a {name}: it is for the person, so call ask_user")
}

fn search(view: &View, entries: &[Entry], query: &str, request: &Request, refs: &mut Refs) -> Snapshot {
    let wanted = text::plain(query);
    let controls: Vec<(Spot, &Control)> =
        entries.iter().filter_map(|(spot, item)| Some((*spot, item.control()?))).collect();
    let mut named: Vec<_> = controls
        .iter()
        .filter(|(_, control)| {
            control.label().to_lowercase().contains(&wanted) || text::plain(control.label()) == wanted
        })
        .collect();
    let limit = request.max_elements.unwrap_or(if named.is_empty() { SHORTLIST } else { 40 });
    let mut snapshot = Snapshot::default();
    let total = named.len();
    let mut order: HashMap<Spot, usize> = HashMap::new();
    order.extend(entries.iter().enumerate().map(|(index, (spot, _))| (*spot, index)));
    if named.is_empty() {
        // Text with a listener of its own looks like any other text, so it is offered too.
        let passages = entries.iter().filter_map(|(spot, item)| Some((*spot, item.passage()?)));
        let quoting = passages
            .filter(|(_, passage)| passage.kind != PassageKind::Dialog && text::plain(&passage.text).contains(&wanted));
        snapshot
            .shown
            .extend(quoting.map(|(spot, _)| crate::target::narrowest(view, spot, &wanted)).take(limit.min(3)));
        let best = shortlist(view, &controls, query, refs).into_iter().filter(|spot| !snapshot.shown.contains(spot));
        let best: Vec<_> = best.take(limit - snapshot.shown.len()).collect();
        snapshot.shown.extend(best);
        snapshot.lines.push(format!(
            "no control is named that; {}",
            if snapshot.shown.is_empty() { "the page has none" } else { "nearest:" }
        ));
    } else {
        named.sort_by_key(|(_, control)| control.label().len() > query.len());
        snapshot.shown.extend(named.iter().take(limit).map(|(spot, _)| *spot));
    }
    snapshot.shown.sort_by_key(|spot| order.get(spot).copied());
    let mut spent = 0;
    let shown = std::mem::take(&mut snapshot.shown);
    for spot in shown {
        let line = lines::after_ref(view, spot, true);
        spent += text::tokens(&line) + REF_TOKENS;
        if spent <= WIDE_BUDGET {
            snapshot.lines.push(format!("{} {line}", refs.of(view, spot).r#ref));
            snapshot.shown.push(spot);
        }
    }
    snapshot.truncated = total > snapshot.shown.len();
    if snapshot.truncated {
        snapshot.lines.push(format!("{} more fit: use a longer query, within or after", total - snapshot.shown.len()));
    }
    snapshot
}

fn shortlist(view: &View, controls: &[(Spot, &Control)], goal: &str, refs: &Refs) -> Vec<Spot> {
    let context_of = |(spot, control): &(Spot, &Control)| {
        view.page(*spot).is_repeated(control).then(|| context::Row::of(view.node(*spot))).flatten().map(|row| row.label)
    };
    let contexts: Vec<_> = controls.iter().map(context_of).collect();
    let candidates = controls.iter().zip(&contexts).map(|((spot, control), context)| Candidate {
        role: control.role,
        name: control.label(),
        context: context.as_deref().unwrap_or(""),
        empty: control.is_field() && !control.is_toggle() && control.value.is_none() && !control.is("filled"),
        in_view: view.in_view(*spot),
        used: refs.existing(view, *spot).is_some_and(|known| known.used),
    });
    tabwire_matching::rank(goal, &candidates.collect::<Vec<_>>()).into_iter().map(|index| controls[index].0).collect()
}

/// How much an item matters when not all fit. Lower comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Urgent,
    InView,
    ChromeInView,
    Form,
    Below,
    Chrome,
    Above,
    /// Not shown unasked.
    Folded,
}

fn rank(view: &View, entries: &[Entry]) -> Vec<Rank> {
    let (dialogs, modal) = (view.dialogs(), view.modal());
    let first_in_view = entries
        .iter()
        .position(|(spot, _)| view.in_view(*spot) && !view.node(*spot).lineage().any(|at| at.has(crate::Flag::Fixed)));
    let mut far_rows: HashMap<(usize, usize), (usize, usize)> = HashMap::new();
    let mut rank_of = |index: usize, (spot, item): Entry| {
        let node = view.node(spot);
        if modal.is_some_and(|modal| !view.contains(modal, spot)) {
            // A dialog's dropdown and its messages are often drawn outside it.
            let floats = matches!(node.role(), "option" | "menuitem")
                || item.passage().is_some_and(|it| it.kind == PassageKind::Alert);
            return if floats { Rank::Urgent } else { Rank::Folded };
        }
        let row = node.lineage().find(|at| matches!(at.role(), "row" | "option"));
        if let Some((row, list)) = row.zip(row.and_then(Node::parent)).filter(|_| !view.in_view(spot)) {
            let (count, last) = far_rows.entry((spot.frame, list.at)).or_default();
            *count += usize::from(std::mem::replace(last, row.at) != row.at);
            if *count > FOLD_AFTER && list.elements().nth(40).is_some() {
                return Rank::Folded;
            }
        }
        let is_message = item.passage().is_some_and(|passage| passage.kind == PassageKind::Alert);
        let is_chrome = node
            .ancestors()
            .any(|above| matches!(above.role(), "navigation" | "banner" | "contentinfo" | "complementary"));
        match view.in_view(spot) {
            _ if is_message || dialogs.iter().any(|(dialog, _)| view.contains(*dialog, spot)) => Rank::Urgent,
            true if is_chrome => Rank::ChromeInView,
            true => Rank::InView,
            false if is_chrome => Rank::Chrome,
            false if node.submits() || (row.is_none() && item.control().is_some_and(Control::is_field)) => Rank::Form,
            false if Some(index) < first_in_view => Rank::Above,
            false => Rank::Below,
        }
    };
    entries.iter().enumerate().map(|(index, entry)| rank_of(index, *entry)).collect()
}

fn survey(view: &View, entries: &[Entry], request: &Request, refs: &mut Refs) -> Snapshot {
    let in_order = request.after.is_some() || request.within.is_some();
    let ranks = if in_order { vec![Rank::InView; entries.len()] } else { rank(view, entries) };
    let mut order: Vec<usize> = (0..entries.len()).filter(|&index| ranks[index] != Rank::Folded).collect();
    order.sort_by_key(|&index| (ranks[index], if ranks[index] == Rank::Above { entries.len() - index } else { index }));

    let limit = request.max_elements.unwrap_or(DEFAULT_ELEMENTS);
    let mut budget =
        if in_order || request.include_text || request.max_elements.is_some() { WIDE_BUDGET } else { DEFAULT_BUDGET };
    let prose = order
        .iter()
        .filter_map(|&index| entries[index].1.passage())
        .filter(|passage| passage.kind == PassageKind::Text);
    let with_text = request.include_text
        || (order.len() <= FEW_ITEMS
            && prose.map(|passage| passage.text.len() + 8).sum::<usize>() <= LITTLE_TEXT_BYTES);
    let mut chosen: Vec<Option<String>> = vec![None; entries.len()];
    let (mut controls, mut headings) = (0, 0);
    for index in order {
        let (spot, item) = entries[index];
        let line = match item.passage() {
            None if controls == limit => break,
            None => lines::after_ref(view, spot, false),
            Some(passage) => match passage.kind {
                PassageKind::Text if !with_text && ranks[index] != Rank::Urgent => continue,
                // Headings are signposts: a page made of them must not crowd out its controls.
                PassageKind::Heading if !with_text && headings > 3 + controls / 12 => continue,
                PassageKind::Status if !with_text && !view.in_view(spot) => continue,
                _ => lines::passage(passage, if request.include_text { 400 } else { 200 }),
            },
        };
        let Some(left) =
            budget.checked_sub(text::tokens(&line) + if item.control().is_some() { REF_TOKENS } else { 1 })
        else {
            break;
        };
        budget = left;
        controls += usize::from(item.control().is_some());
        headings += usize::from(item.passage().is_some_and(|passage| passage.kind == PassageKind::Heading));
        chosen[index] = Some(line);
    }

    let left_out: Vec<_> =
        (0..entries.len()).filter(|&index| chosen[index].is_none() && entries[index].1.control().is_some()).collect();
    let mut snapshot = Snapshot::default();
    let mut last_before_gap = None;
    let gap = left_out.iter().find(|&&index| ranks[index] != Rank::Above);
    for (index, line) in chosen.into_iter().enumerate().filter_map(|(index, line)| Some((index, line?))) {
        let (spot, item) = entries[index];
        if item.control().is_none() {
            snapshot.lines.push(line);
            continue;
        }
        let r#ref = refs.of(view, spot).r#ref;
        snapshot.lines.push(format!("{ref} {line}"));
        snapshot.shown.push(spot);
        if gap.is_none_or(|&gap| index < gap) {
            last_before_gap = Some(r#ref);
        }
    }
    snapshot.lines.extend(partial_tables(view));
    let is_unwalked = request.within.is_none() && view.is_pruned();
    snapshot.truncated = !left_out.is_empty() || is_unwalked;
    if view.modal().is_some() && !in_order && left_out.iter().all(|&index| ranks[index] == Rank::Folded) {
        snapshot.lines.extend(snapshot.truncated.then(|| "the rest of the page is behind the dialog".to_owned()));
    } else if snapshot.truncated {
        let unwalked = view
            .frames
            .iter()
            .map(|frame| frame.page.dom.summary.links_and_fields)
            .sum::<usize>()
            .saturating_sub(controls);
        let amount = match (is_unwalked, unwalked.max(left_out.len())) {
            (true, 0) => "perhaps".into(),
            (true, most) => format!("up to {most}"),
            (false, _) => left_out.len().to_string(),
        };
        let places = places_of(view, left_out.iter().map(|&index| (entries[index].0, ranks[index])));
        let after =
            last_before_gap.filter(|_| gap.is_some() || is_unwalked).map_or("e0".into(), |r#ref| r#ref.to_string());
        snapshot.lines.push(format!("{amount} more controls{places}: use query, or after={after}"));
    } else if snapshot.lines.is_empty() {
        snapshot.lines.push(
            if request.after.is_some() { "no more controls" } else { "no controls: use read for the text" }.into(),
        );
    }
    snapshot
}

/// Such as ` (above, rows, footer)`.
fn places_of(view: &View, left_out: impl Iterator<Item = (Spot, Rank)>) -> String {
    let mut places = Vec::new();
    for (spot, rank) in left_out {
        let place = match rank {
            Rank::Above => "above",
            Rank::Folded => "rows",
            Rank::Chrome | Rank::ChromeInView if view.node(spot).ancestors().any(|at| at.role() == "contentinfo") => {
                "footer"
            }
            Rank::Chrome | Rank::ChromeInView => "menus",
            _ => "below",
        };
        if !places.contains(&place) {
            places.push(place);
        }
    }
    if places.is_empty() { String::new() } else { format!(" ({})", places.join(", ")) }
}

fn partial_tables(view: &View) -> impl Iterator<Item = String> {
    let tables = view
        .frames
        .iter()
        .flat_map(|frame| frame.page.dom.seen())
        .filter(|node| matches!(node.role(), "grid" | "table" | "treegrid"));
    tables
        .filter(|table| table.attr("aria-rowcount").is_some() && control::is_partly_drawn(*table))
        .take(1)
        .map(|_| "a table is partial: scroll it for more rows".to_owned())
}

/// The controls that scrolling has brought into view and that the agent has no ref for. New ones are the diff's to report.
pub fn come_into_view(before: &View, after: &View, refs: &mut Refs) -> Vec<String> {
    let added: Vec<_> = crate::diff::between(before, after)
        .into_iter()
        .filter(|change| change.mark != crate::diff::Mark::Removed)
        .map(|change| change.spot)
        .collect();
    let is_unknown =
        |spot: &Spot| after.in_view(*spot) && refs.existing(after, *spot).is_none() && !added.contains(spot);
    let unknown: Vec<_> = after.controls().map(|(spot, _)| spot).filter(is_unknown).take(60).collect();
    unknown.into_iter().map(|spot| lines::control(after, spot, refs)).collect()
}
