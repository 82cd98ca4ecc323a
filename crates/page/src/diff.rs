//! What changed between two looks at a tab.
//!
//! A look may skip what is far from the viewport, so absence alone proves nothing: an item counts as new or gone
//! only where the other look covered its place, or the document's change log says so.

use crate::{Flag, Item, Node, Page, Passage, PassageKind, Refs, Spot, View, lines, text};
use std::collections::{HashMap, HashSet};

/// Estimated tokens for the list of changes.
const BUDGET: usize = 700;
const REMOVALS_SHOWN: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    Added,
    Changed,
    Removed,
}

/// A removal's spot and item are in the earlier view; any other's are in the later one.
#[derive(Debug, Clone, Copy)]
pub struct Change<'a> {
    pub mark: Mark,
    pub spot: Spot,
    pub item: &'a Item,
}

pub fn between<'a>(before: &'a View, after: &'a View) -> Vec<Change<'a>> {
    type Key<'a> = (&'a str, u32, usize);
    /// A block can hold several passages and be a control too, so each item gets its turn as well.
    fn keyed<'a>(view: &'a View) -> Vec<(Key<'a>, Spot, &'a Item)> {
        let mut turns: HashMap<Spot, usize> = HashMap::new();
        let key = |(spot, item): (Spot, &'a Item)| {
            let turn = if item.control().is_some() {
                0
            } else {
                *turns.entry(spot).and_modify(|turn| *turn += 1).or_insert(1)
            };
            ((&*view.frames[spot.frame].document, view.node(spot).id(), turn), spot, item)
        };
        view.items().into_iter().map(key).collect()
    }
    // A frame that did not answer has not lost its content.
    let covers = |other: &View, own: &View, spot: Spot| {
        own.hosts(spot).enumerate().find_map(|(level, at)| {
            let frame = other.frame_of(&own.frames[at.frame].document)?;
            Some(covered(&other.frames[frame].page, own.node(at)) && (level == 0 || other.unread.is_empty()))
        })
    };

    let (old, new) = (keyed(before), keyed(after));
    let mut unmatched: HashMap<Key, &Item> = old.iter().map(|(key, _, item)| (*key, *item)).collect();
    let mut changes = Vec::new();
    for &(key, spot, item) in &new {
        let node = after.node(spot);
        let mark = match unmatched.remove(&key) {
            Some(was) if differs(was, item) && !only_ticks(was, item, node) => Mark::Changed,
            Some(_) => continue,
            None if is_logged(node) || covers(before, after, spot).unwrap_or(true) => Mark::Added,
            None => continue,
        };
        changes.push(Change { mark, spot, item });
    }
    let gone =
        old.iter().filter(|(key, spot, _)| unmatched.contains_key(key) && covers(after, before, *spot).unwrap_or(true));
    changes.extend(gone.map(|&(_, spot, item)| Change { mark: Mark::Removed, spot, item }));
    without_redrawn_text(changes)
}

/// Whether `page` was walked at the place where `node`, from another look, stands.
fn covered(page: &Page, node: Node) -> bool {
    if !page.dom.summary.pruned {
        return true;
    }
    let Some((level, place)) =
        node.lineage().enumerate().find_map(|(level, at)| Some((level, page.dom.by_id(at.id())?)))
    else {
        return true;
    };
    // The tail of a very long list is skipped without a mark on each row.
    let is_cut_short =
        || level > 0 && place.elements().filter(|child| child.has(Flag::Pruned)).nth(20).is_some() && !node.in_view();
    !place.has(Flag::Pruned) && !is_cut_short()
}

fn is_logged(node: Node) -> bool {
    node.lineage().any(|at| at.has(Flag::Added)) || (node.has(Flag::Rewritten) && !node.has(Flag::Restless))
}

fn differs(was: &Item, now: &Item) -> bool {
    match (was, now) {
        (Item::Control(was), Item::Control(now)) => {
            let states = |control: &crate::Control| {
                control.states.iter().copied().filter(|state| *state != "partial").collect::<Vec<_>>()
            };
            (&was.name, &was.value, &was.options, &was.complaint)
                != (&now.name, &now.value, &now.options, &now.complaint)
                || (was.states != now.states && states(was) != states(now))
        }
        (Item::Passage(was), Item::Passage(now)) => was.text != now.text,
        _ => true,
    }
}

/// A clock or a price that keeps changing by itself is not news.
fn only_ticks(was: &Item, now: &Item, node: Node) -> bool {
    let wording = |item: &Item| {
        let words = item.passage().map(|passage| &passage.text).or(item.control().map(|control| &control.name));
        words.map(|words| words.chars().filter(|c| c.is_alphabetic()).collect::<String>())
    };
    let states = |item: &Item| item.control().map(|control| (control.states.clone(), control.value.clone()));
    let is_restless = || node.lineage().take(3).chain(node.descendants()).any(|at| at.has(Flag::Restless));
    is_restless() && wording(was) == wording(now) && states(was) == states(now)
}

/// Text that was removed and put back is unchanged, unless it is a message given again.
fn without_redrawn_text(mut changes: Vec<Change>) -> Vec<Change> {
    let mut balance: HashMap<&str, (usize, usize)> = HashMap::new();
    for change in &changes {
        if let Some(passage) = change.item.passage() {
            let (added, removed) = balance.entry(&passage.text).or_default();
            *added += usize::from(change.mark == Mark::Added);
            *removed += usize::from(change.mark == Mark::Removed);
        }
    }
    changes.retain(|change| {
        let Some(passage) = change.item.passage() else { return true };
        let Some((added, removed)) = balance.get_mut(&*passage.text) else { return true };
        let counterparts = match change.mark {
            Mark::Added if passage.kind != PassageKind::Alert => removed,
            Mark::Removed => added,
            _ => return true,
        };
        counterparts.checked_sub(1).map(|left| *counterparts = left).is_none()
    });
    changes
}

/// The lines that report the changes. Messages and dialogs are kept first when not all fit.
pub fn report(before: &View, after: &View, changes: &[Change], refs: &mut Refs) -> Vec<String> {
    let (removed, present): (Vec<&Change>, Vec<&Change>) =
        changes.iter().partition(|change| change.mark == Mark::Removed);
    let mut order: Vec<usize> = (0..present.len()).collect();
    order.sort_by_key(|&index| {
        let Change { spot, item, .. } = present[index];
        let kind = item.passage().map(|passage| passage.kind);
        (!matches!(kind, Some(PassageKind::Alert | PassageKind::Status | PassageKind::Dialog)), !after.in_view(*spot))
    });
    let mut spent = 0;
    let mut worded: Vec<(usize, String)> = Vec::new();
    for index in order {
        let Change { spot, item, .. } = present[index];
        let line = item
            .passage()
            .map_or_else(|| lines::after_ref(after, *spot, false), |passage| lines::passage(passage, 200));
        spent += text::tokens(&line) + 4;
        if spent > BUDGET {
            break;
        }
        worded.push((index, line));
    }
    worded.sort();
    let left_out = present.len() - worded.len();
    let line = |(index, line): (usize, String)| {
        let Change { mark, spot, item } = present[index];
        let sign = if *mark == Mark::Added { '+' } else { '~' };
        if item.control().is_some() {
            format!("{sign} {} {line}", refs.of(after, *spot).r#ref)
        } else {
            format!("{sign} {line}")
        }
    };
    let mut report: Vec<String> = worded.into_iter().map(line).collect();
    if left_out > 0 {
        report.push(format!("{left_out} more changes: use snapshot or read"));
    }
    report.extend(removals(before, &removed, refs));
    report
}

fn removals(before: &View, removed: &[&Change], refs: &Refs) -> Vec<String> {
    let is_dialog = |change: &Change| matches!(change.item, Item::Passage(Passage { kind: PassageKind::Dialog, .. }));
    let dialogs: HashSet<Spot> = removed.iter().filter(|change| is_dialog(change)).map(|change| change.spot).collect();
    let is_implied =
        |change: &Change| !is_dialog(change) && dialogs.iter().any(|dialog| before.contains(*dialog, change.spot));
    let mut named: Vec<_> = removed.iter().filter(|change| !is_implied(change)).collect();
    named.sort_by_key(|change| !is_dialog(change));
    let shown = if named.len() > REMOVALS_SHOWN { REMOVALS_SHOWN - 1 } else { named.len() };
    let line = |change: &&&Change| match change.item {
        Item::Passage(passage) => format!("- {}", lines::passage(passage, 50)),
        _ => {
            let r#ref = refs.existing(before, change.spot).map(|known| format!("{} ", known.r#ref)).unwrap_or_default();
            let control = before.describe(change.spot);
            format!("- {ref}{} {}", control.role, text::quote(control.label(), 50))
        }
    };
    let mut lines: Vec<_> = named[..shown].iter().map(line).collect();
    if named.len() > shown {
        lines.push(format!("- {} more", named.len() - shown));
    }
    lines
}
