//! Everything that the hub stores, tried on files in memory.

mod agents;
mod skills;
mod threads;

use crate::ground::Ground;
use async_trait::async_trait;
use futures::FutureExt;
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};
use tabwire_engine::platform::{BrowserError, BrowserResult, FileEntry, Files};
use tabwire_protocol::hub::HubNews;

#[derive(Default)]
struct Disk {
    files: RefCell<BTreeMap<String, Vec<u8>>>,
    /// After this many more writes, each fails as if the worker had been killed in it.
    writes_left: Cell<Option<u32>>,
    reads: Cell<u32>,
    clock: Cell<u64>,
}

#[async_trait(?Send)]
impl Files for Disk {
    async fn read_part(&self, path: &str, _: Range<u64>) -> BrowserResult<Option<Vec<u8>>> {
        self.reads.update(|reads| reads + 1);
        Ok(self.files.borrow().get(path).cloned())
    }

    async fn size(&self, _: &str) -> BrowserResult<Option<u64>> {
        unreachable!("the hub reads files whole")
    }

    async fn write(&self, path: &str, bytes: &[u8]) -> BrowserResult<()> {
        let mut files = self.files.borrow_mut();
        let file = files.entry(path.into()).or_default();
        if self.writes_left.get() == Some(0) {
            return Err(BrowserError::Other("killed".into()));
        }
        self.writes_left.update(|left| left.map(|left| left - 1));
        *file = bytes.into();
        Ok(())
    }

    async fn append(&self, _: &str, _: &[u8]) -> BrowserResult<()> {
        unreachable!("the hub writes files whole")
    }

    async fn list(&self, folder: &str) -> BrowserResult<Vec<FileEntry>> {
        let files = self.files.borrow();
        let below = files.keys().filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/'));
        let names: BTreeSet<_> =
            below.map(|rest| rest.split_once('/').map_or((rest, false), |(name, _)| (name, true))).collect();
        Ok(names.into_iter().map(|(name, is_folder)| FileEntry { name: name.into(), is_folder }).collect())
    }

    async fn remove(&self, path: &str) -> BrowserResult<()> {
        self.files.borrow_mut().retain(|known, _| known != path && !known.starts_with(&format!("{path}/")));
        Ok(())
    }
}

impl Ground for Disk {
    fn files(&self) -> &dyn Files {
        self
    }

    fn now_ms(&self) -> u64 {
        self.clock.update(|now| now + 1);
        self.clock.get()
    }

    fn tell(&self, _: HubNews) {}
}

/// Nothing here waits, though a large join yields now and then.
fn now<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    std::iter::repeat_with(|| work.as_mut().now_or_never()).take(1000).flatten().next().unwrap()
}

fn ok<T>(work: impl Future<Output = crate::errors::Result<T>>) -> T {
    now(work).unwrap()
}

fn refusal<T>(work: impl Future<Output = crate::errors::Result<T>>) -> String {
    now(work).err().unwrap().message
}
