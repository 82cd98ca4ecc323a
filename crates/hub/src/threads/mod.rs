//! Stored threads. Each is a folder; an index of them all makes the list quick, and can be rebuilt from the folders.

mod history;
mod journal;
mod search;

pub use history::{result_turn, user_turn};
pub use journal::{Extra, Head, Journal, Sent, Stored};

use crate::{
    errors::{Refusal, Result},
    ground::{Ground, document},
};
use futures::{future::try_join_all, lock::Mutex};
use serde::{Deserialize, Serialize};
use std::{
    cell::RefCell,
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    rc::{Rc, Weak},
};
use tabwire_engine::stored;
use tabwire_protocol::{
    hub::{HubNews, Thread, ThreadId, ThreadList},
    register::{THREAD_INDEX, THREADS},
};

/// A change rewrites only one of these. The number is prime, so that ids from a coarse clock still spread.
const SHARDS: u64 = 13;
const MAX_PAGE: u32 = 200;
/// How many files are read side by side.
const AT_ONCE: usize = 32;

#[derive(Default, Serialize, Deserialize)]
struct Shard(Vec<Thread>);
document!(Shard, "threads", THREAD_INDEX);

fn shard_path(id: ThreadId) -> String {
    format!("{}/{}.json", THREAD_INDEX.name, id % SHARDS)
}

fn folder(id: ThreadId) -> String {
    format!("{}/{id}", THREADS.name)
}

pub struct Threads {
    ground: Rc<dyn Ground>,
    index: RefCell<BTreeMap<ThreadId, Thread>>,
    /// Whoever has a thread open shares one journal, so that a page sees what a run has not stored yet.
    open: RefCell<HashMap<ThreadId, Weak<Journal>>>,
    /// Those whose last save failed. They stay in memory until one succeeds.
    unsaved: RefCell<HashMap<ThreadId, Rc<Journal>>>,
    /// Empty until the first search.
    words: Mutex<Vec<search::WordShard>>,
}

impl Threads {
    pub async fn load(ground: Rc<dyn Ground>) -> Result<Rc<Self>> {
        let paths: Vec<_> = (0..SHARDS).map(shard_path).collect();
        let shards = try_join_all(paths.iter().map(|path| stored::load_file::<Shard>(ground.files(), path))).await?;
        let index = shards.into_iter().flatten().flat_map(|shard| shard.0).map(|thread| (thread.id, thread)).collect();
        Ok(Rc::new(Self {
            ground,
            index: RefCell::new(index),
            open: RefCell::default(),
            unsaved: RefCell::default(),
            words: Mutex::default(),
        }))
    }

    /// Lists the folders that the index lacks, as after an import, and gives their threads.
    pub async fn adopt_strays(&self) -> Result<Vec<Thread>> {
        let folders = self.ground.files().list(THREADS.name).await?;
        let is_stray = |id: &ThreadId| !self.index.borrow().contains_key(id) && !self.open.borrow().contains_key(id);
        let strays: Vec<_> = folders.iter().filter_map(|it| it.name.parse().ok()).filter(is_stray).collect();
        let mut adopted = Vec::new();
        for ids in strays.chunks(AT_ONCE) {
            let heads = futures::future::join_all(ids.iter().map(|id| Head::load(&*self.ground, *id))).await;
            // One from a newer tabwire stays out of the list, and untouched.
            adopted
                .extend(ids.iter().zip(heads).filter_map(|(id, head)| Some(Thread { id: *id, ..head.ok()??.thread })));
        }
        adopted.iter().for_each(|thread| self.note(thread));
        for shard in (0..SHARDS).filter(|shard| adopted.iter().any(|thread| thread.id % SHARDS == *shard)) {
            self.save_index(shard).await?;
        }
        Ok(adopted)
    }

    /// The threads that fit, the latest changed first.
    pub fn latest(&self, fits: impl Fn(&Thread) -> bool) -> Vec<ThreadId> {
        let index = self.index.borrow();
        let mut found: Vec<_> =
            index.values().filter(|it| fits(it)).map(|it| Reverse((it.updated_ms, it.id))).collect();
        found.sort_unstable();
        found.into_iter().map(|Reverse((_, id))| id).collect()
    }

    pub fn list(&self, agent: Option<&str>, offset: u32, limit: u32) -> ThreadList {
        let ids = self.latest(|thread| agent.is_none_or(|agent| thread.agent == agent));
        let page = ids.iter().skip(offset as usize).take(limit.clamp(1, MAX_PAGE) as usize);
        ThreadList { threads: page.filter_map(|id| self.get(*id).ok()).collect(), total: ids.len() as u32 }
    }

    pub fn get(&self, id: ThreadId) -> Result<Thread> {
        Ok(self.index.borrow().get(&id).cloned().ok_or(Refusal::NoThread)?)
    }

    /// It is neither listed nor stored until it is changed.
    pub fn create(self: &Rc<Self>, mut head: Head) -> Rc<Journal> {
        let now = self.ground.now_ms();
        let is_free = |id: &u64| !self.index.borrow().contains_key(id) && !self.open.borrow().contains_key(id);
        (head.thread.id, head.thread.created_ms) = ((now..).find(is_free).unwrap_or(now), now);
        self.share(Journal::new(self.clone(), head))
    }

    pub async fn open(self: &Rc<Self>, id: ThreadId) -> Result<Rc<Journal>> {
        self.get(id)?;
        if let Some(journal) = self.shared(id) {
            return Ok(journal);
        }
        let head = Head::load(&*self.ground, id).await?.unwrap_or_default();
        let listed = self.get(id)?;
        // Only the index can say that a thread is running, so that an imported file never starts one.
        let is_same_run = listed.state.is_live() && head.thread.state.is_live() && head.thread.run.id == listed.run.id;
        let thread = if is_same_run { Thread { id, ..head.thread } } else { listed };
        let journal = Journal::new(self.clone(), Head { thread, ..head });
        journal.find_end().await?;
        self.get(id)?;
        Ok(self.shared(id).unwrap_or_else(|| self.share(journal)))
    }

    fn shared(&self, id: ThreadId) -> Option<Rc<Journal>> {
        self.open.borrow().get(&id)?.upgrade()
    }

    fn share(&self, journal: Journal) -> Rc<Journal> {
        let (journal, mut open) = (Rc::new(journal), self.open.borrow_mut());
        open.retain(|_, journal| journal.strong_count() > 0);
        open.insert(journal.id, Rc::downgrade(&journal));
        journal
    }

    /// The files go first, since a folder that was left would be listed again.
    pub async fn delete(&self, id: ThreadId) -> Result<()> {
        self.get(id)?;
        if let Some(journal) = self.shared(id) {
            journal.stop_saving().await;
        }
        self.unsaved.borrow_mut().remove(&id);
        self.ground.files().remove(&folder(id)).await?;
        self.index.borrow_mut().remove(&id);
        self.ground.tell(HubNews::ThreadDeleted(id));
        let forgotten = self.forget_words(id).await;
        self.save_index(id).await.and(forgotten)
    }

    /// Tries again to store the threads that could not be, as on a disk that was full.
    pub async fn save_owed(&self) {
        let owed: Vec<_> = self.unsaved.borrow().values().cloned().collect();
        for journal in owed {
            let _ = journal.save().await;
        }
    }

    fn note(&self, thread: &Thread) {
        self.index.borrow_mut().insert(thread.id, thread.clone());
        self.ground.tell(HubNews::Thread(thread.clone()));
    }

    async fn save_index(&self, of: ThreadId) -> Result<()> {
        let shard = Shard(self.index.borrow().values().filter(|it| it.id % SHARDS == of % SHARDS).cloned().collect());
        Ok(stored::save_file(self.ground.files(), &shard_path(of), &shard).await?)
    }
}
