//! Which documents an agent's script has run in, and which hold a secret. Plain data, which outlives the worker.

use crate::{platform::TabId, stored::Record};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use tabwire_protocol::register::{self, Kept};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    Script,
    Secret,
}

impl Mark {
    pub fn opposite(self) -> Mark {
        if self == Mark::Script { Mark::Secret } else { Mark::Script }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Marks {
    /// Kept until the tab closes, since Back can bring a document back as it was.
    documents: BTreeMap<TabId, BTreeMap<String, Mark>>,
    /// A page can keep hold of one that it opens. Such tabs share the id of the first.
    families: BTreeMap<TabId, TabId>,
}

impl Record for Marks {
    const KEPT: Kept = register::MARKS;
}

impl Marks {
    fn family(&self, tab: TabId) -> TabId {
        self.families.get(&tab).copied().unwrap_or(tab)
    }

    /// The tab, and those that its scripts may reach or be reached from that bear any mark.
    pub(super) fn kin_of(&self, tab: TabId) -> Vec<TabId> {
        let others = self.documents.keys().filter(|other| **other != tab && self.family(**other) == self.family(tab));
        [tab].into_iter().chain(others.copied()).collect()
    }

    pub(super) fn has_any(&self, tab: TabId, mark: Mark) -> bool {
        self.kin_of(tab).iter().filter_map(|tab| self.documents.get(tab)).any(|all| all.values().any(|it| *it == mark))
    }

    pub(super) fn has_anywhere(&self, mark: Mark) -> bool {
        self.documents.values().flat_map(BTreeMap::values).any(|it| *it == mark)
    }

    pub(super) fn bearing(&self, mark: Mark) -> HashSet<String> {
        self.documents.values().flatten().filter(|(_, it)| **it == mark).map(|(document, _)| document.clone()).collect()
    }

    pub fn keep_to(&mut self, is_open: impl Fn(TabId) -> bool) {
        self.documents.retain(|tab, _| is_open(*tab));
        self.families.retain(|tab, _| is_open(*tab));
    }

    /// The tab of the first of these documents that bears the mark.
    pub(super) fn find(&self, documents: &[(TabId, String)], mark: Mark) -> Option<TabId> {
        let bears = |(tab, document): &&(TabId, String)| {
            self.documents.get(tab).and_then(|all| all.get(document)) == Some(&mark)
        };
        documents.iter().find(bears).map(|(tab, _)| *tab)
    }

    /// This and the next two give whether anything changed.
    pub(super) fn add(&mut self, tab: TabId, document: &str, mark: Mark) -> bool {
        self.documents.entry(tab).or_default().insert(document.into(), mark).is_none()
    }

    pub fn relate(&mut self, tab: TabId, opener: TabId) -> bool {
        self.families.insert(tab, self.family(opener)).is_none()
    }

    pub fn forget(&mut self, tab: TabId) -> bool {
        self.documents.remove(&tab).is_some() | self.families.remove(&tab).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_mark_is_felt_in_the_tabs_that_one_page_opened_and_no_others() {
        let mut marks = Marks::default();
        marks.relate(2, 1);
        marks.relate(3, 2);
        marks.add(1, "a", Mark::Script);
        marks.forget(2);
        assert_eq!((marks.kin_of(3), marks.kin_of(4)), (vec![3, 1], vec![4]));
        assert!(marks.has_any(3, Mark::Script) && !marks.has_any(3, Mark::Secret));
        assert_eq!(marks.find(&[(3, "c".into()), (1, "a".into())], Mark::Script), Some(1));
        assert_eq!(marks.find(&[(1, "next".into())], Mark::Script), None);
    }
}
