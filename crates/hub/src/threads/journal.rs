//! One thread's entries, in files of a few each. A file is replaced whole, so a kill loses at most the last change.

use super::{MAX_PAGE, Threads, folder};
use crate::{
    errors::{Refusal, Result},
    ground::{Ground, document},
};
use futures::{future::try_join_all, lock::Mutex};
use serde::{Deserialize, Serialize};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    rc::Rc,
};
use tabwire_agent::{Fence, Turn};
use tabwire_engine::stored;
use tabwire_models::chat::Said;
use tabwire_protocol::{
    Image,
    hub::{Body, Entry, HubNews, Thread, ThreadId, ThreadPage},
};

pub(super) const CHUNK: u32 = 20;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Head {
    pub thread: Thread,
    /// There are at least this many entries.
    pub entries: u32,
    pub fence: Fence,
    /// The skills that its messages have named.
    pub skills: Vec<String>,
    /// A hook began it, or began the thread that delegated to it.
    pub is_hooked: bool,
    /// How often its run has been resumed since it last finished a step.
    pub resumes: u32,
}
document!(Head, "threads", THREADS);

impl Head {
    fn path(id: ThreadId) -> String {
        format!("{}/thread.json", folder(id))
    }

    pub(super) async fn load(ground: &dyn Ground, id: ThreadId) -> Result<Option<Head>> {
        Ok(stored::load_file(ground.files(), &Head::path(id)).await?)
    }
}

/// An entry, and what the model needs of it that pages do not.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stored {
    pub entry: Entry,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent: Option<Sent>,
    /// The number of its [`Extra`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extra: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sent {
    Said(Said),
    /// The id of the call that a tool's card answers.
    Call(String),
    /// What the hub itself tells the model.
    Told(String),
    Summary(Turn),
}

/// What is too big to be read with every page of entries: attachments and pictures.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Extra {
    /// Already fenced.
    pub text: String,
    /// By their place among the attachments.
    pub images: BTreeMap<u32, Image>,
}
document!(Extra, "threads", THREADS);

#[derive(Default, Serialize, Deserialize)]
struct Chunk(Vec<Stored>);
document!(Chunk, "threads", THREADS);

/// Changes show at once, in memory and to pages. [`Journal::save`] stores them.
pub struct Journal {
    pub id: ThreadId,
    threads: Rc<Threads>,
    head: RefCell<Head>,
    len: Cell<u32>,
    /// Those read so far, and always the one that the next entry goes in.
    chunks: RefCell<BTreeMap<u32, Chunk>>,
    unsaved: RefCell<BTreeSet<u32>>,
    is_head_unsaved: Cell<bool>,
    indexed_run: RefCell<Option<String>>,
    last_extra: Cell<u64>,
    is_deleted: Cell<bool>,
    saving: Mutex<()>,
}

impl Journal {
    pub(super) fn new(threads: Rc<Threads>, head: Head) -> Self {
        Self {
            id: head.thread.id,
            threads,
            len: Cell::new(head.entries),
            head: RefCell::new(head),
            chunks: RefCell::default(),
            unsaved: RefCell::default(),
            is_head_unsaved: Cell::new(false),
            indexed_run: RefCell::default(),
            last_extra: Cell::new(0),
            is_deleted: Cell::new(false),
            saving: Mutex::new(()),
        }
    }

    fn ground(&self) -> &dyn Ground {
        &*self.threads.ground
    }

    fn path(&self, name: impl std::fmt::Display) -> String {
        format!("{}/{name}.json", folder(self.id))
    }

    /// Entries are stored before the head that counts them, so there may be more.
    pub(super) async fn find_end(&self) -> Result<()> {
        for number in self.len() / CHUNK.. {
            let found = self.read_chunk(number).await?;
            self.len.set(number * CHUNK + found);
            if found < CHUNK {
                break;
            }
        }
        Ok(())
    }

    /// Gives how many entries it has. Those of a damaged file become notices, so that the rest keep their places.
    async fn read_chunk(&self, number: u32) -> Result<u32> {
        if !self.chunks.borrow().contains_key(&number) {
            let Chunk(mut entries) =
                stored::load_file(self.ground().files(), &self.path(number)).await?.unwrap_or_default();
            entries.truncate(CHUNK as usize);
            let lost = number * CHUNK + entries.len() as u32..self.len().min((number + 1) * CHUNK);
            let notice = || Body::Notice { text: "This entry could not be read.".into() };
            let at_ms = self.head().thread.created_ms;
            entries.extend(lost.map(|seq| Stored {
                entry: Entry { seq, at_ms, body: notice() },
                sent: None,
                extra: None,
            }));
            self.chunks.borrow_mut().entry(number).or_insert(Chunk(entries));
        }
        Ok(self.chunks.borrow()[&number].0.len() as u32)
    }

    pub fn len(&self) -> u32 {
        self.len.get()
    }

    pub fn head(&self) -> Head {
        self.head.borrow().clone()
    }

    pub async fn read(&self, range: Range<u32>) -> Result<Vec<Stored>> {
        let range = range.start..range.end.min(self.len());
        try_join_all((range.start / CHUNK..range.end.div_ceil(CHUNK)).map(|number| self.read_chunk(number))).await?;
        Ok(range.filter_map(|seq| self.entry(seq)).collect())
    }

    /// One that has been read or added.
    pub fn entry(&self, seq: u32) -> Option<Stored> {
        self.chunks.borrow().get(&(seq / CHUNK))?.0.get((seq % CHUNK) as usize).cloned()
    }

    pub async fn page(&self, before: Option<u32>, limit: u32) -> Result<ThreadPage> {
        let range = || {
            let end = before.unwrap_or(u32::MAX).min(self.len());
            end.saturating_sub(limit.clamp(1, MAX_PAGE))..end
        };
        self.read(range()).await?;
        // A run may have added some meanwhile.
        let entries = range().filter_map(|seq| Some(self.entry(seq)?.entry)).collect();
        Ok(ThreadPage { thread: self.head().thread, entries })
    }

    pub fn push(&self, body: Body, sent: Option<Sent>, extra: Option<u64>) -> Stored {
        let seq = self.len.replace(self.len() + 1);
        let stored = Stored { entry: Entry { seq, at_ms: self.ground().now_ms(), body }, sent, extra };
        self.chunks.borrow_mut().entry(seq / CHUNK).or_default().0.push(stored.clone());
        self.update(seq, |_| {});
        stored
    }

    pub fn notice(&self, text: impl Into<String>, sent: Option<Sent>) {
        self.push(Body::Notice { text: text.into() }, sent, None);
    }

    fn with<T>(&self, seq: u32, change: impl FnOnce(&mut Stored) -> T) -> Option<T> {
        self.unsaved.borrow_mut().insert(seq / CHUNK);
        self.chunks.borrow_mut().get_mut(&(seq / CHUNK))?.0.get_mut((seq % CHUNK) as usize).map(change)
    }

    pub fn update(&self, seq: u32, change: impl FnOnce(&mut Stored)) {
        let changed = self.with(seq, |stored| {
            change(stored);
            stored.entry.clone()
        });
        changed.into_iter().for_each(|entry| self.ground().tell(HubNews::Entry { thread: self.id, entry }));
    }

    /// Adds to a reply that is streaming, or with `None` empties it.
    pub fn stream(&self, seq: u32, more: Option<String>) {
        let at = self.with(seq, |stored| {
            let Body::Assistant { text, .. } = &mut stored.entry.body else { return 0 };
            let at = if more.is_some() { text.len() } else { 0 };
            text.truncate(at);
            text.push_str(more.as_deref().unwrap_or_default());
            at
        });
        self.ground().tell(HubNews::Text { thread: self.id, seq, at: at.unwrap_or(0), text: more.unwrap_or_default() });
    }

    pub fn change(&self, change: impl FnOnce(&mut Head)) {
        change(&mut self.head.borrow_mut());
        self.is_head_unsaved.set(true);
        if !self.is_deleted.get() {
            self.threads.note(&self.head().thread);
        }
    }

    /// As [`Journal::change`], and brings the thread to the top of the list.
    pub fn touch(&self, change: impl FnOnce(&mut Head)) {
        self.head.borrow_mut().thread.updated_ms = self.ground().now_ms();
        self.change(change);
    }

    pub async fn save(&self) -> Result<()> {
        let _one_at_a_time = self.saving.lock().await;
        if self.is_deleted.get() {
            return Err(Refusal::NoThread.into());
        }
        let saved = self.write().await;
        let mut unsaved = self.threads.unsaved.borrow_mut();
        match self.threads.shared(self.id).filter(|_| saved.is_err()) {
            Some(journal) => unsaved.insert(self.id, journal),
            None => unsaved.remove(&self.id),
        };
        saved
    }

    async fn write(&self) -> Result<()> {
        let (files, entries) = (self.ground().files(), self.len());
        // What is cancelled or fails half-way is still owed.
        let mut owed = Owed { journal: self, chunks: self.unsaved.take(), head: self.is_head_unsaved.take() };
        for number in &owed.chunks {
            let path = self.path(number);
            let saved = self.chunks.borrow().get(number).map(|chunk| stored::save_file(files, &path, chunk));
            futures::future::OptionFuture::from(saved).await.transpose()?;
        }
        if owed.head {
            let head = Head { entries, ..self.head() };
            stored::save_file(files, &Head::path(self.id), &head).await?;
            // The index need only say that a run is under way. Its steps are in the head.
            let run = head.thread.state.is_live().then_some(head.thread.run.id);
            if run.is_none() || run != *self.indexed_run.borrow() {
                self.threads.save_index(self.id).await?;
                self.indexed_run.replace(run);
            }
        }
        (owed.chunks, owed.head) = Default::default();
        Ok(())
    }

    pub(super) async fn stop_saving(&self) {
        let _one_at_a_time = self.saving.lock().await;
        self.is_deleted.set(true);
    }

    pub async fn save_extra(&self, extra: &Extra) -> Result<u64> {
        self.last_extra.set(self.ground().now_ms().max(self.last_extra.get() + 1));
        let number = self.last_extra.get();
        stored::save_file(self.ground().files(), &self.path(format!("extra-{number}")), extra).await?;
        Ok(number)
    }

    pub async fn extra(&self, stored: &Stored) -> Result<Extra> {
        let Some(number) = stored.extra else { return Ok(Extra::default()) };
        let lost = || Extra { text: "\n\n(What was attached is lost. Tell the user.)".into(), ..Extra::default() };
        Ok(stored::load_file(self.ground().files(), &self.path(format!("extra-{number}"))).await?.unwrap_or_else(lost))
    }

    pub async fn image(&self, seq: u32, index: u32) -> Result<Image> {
        let stored = self.read(seq..seq.saturating_add(1)).await?.pop().ok_or(Refusal::NoImage)?;
        Ok(self.extra(&stored).await?.images.remove(&index).ok_or(Refusal::NoImage)?)
    }
}

struct Owed<'a> {
    journal: &'a Journal,
    chunks: BTreeSet<u32>,
    head: bool,
}

impl Drop for Owed<'_> {
    fn drop(&mut self) {
        self.journal.unsaved.borrow_mut().append(&mut self.chunks);
        self.journal.is_head_unsaved.update(|is| is || self.head);
    }
}
