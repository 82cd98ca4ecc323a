//! An agent's folder as one call sees it. What the call writes stays its own until [`Disk::commit`].

use crate::{
    error::{Error, Result},
    index::{Changes, Stored},
    js,
    store::{Blob, Store},
};
use js_sys::{Date, Uint8Array};
use std::collections::{BTreeMap, BTreeSet};
use tabwire_page::text::clip;

pub const WRITE_BYTES: u64 = 1 << 30;
pub const MOST_NAMES: usize = 2000;
pub const LONGEST_PATH: usize = 1024;
/// A file that grows past this moves from memory to storage.
const SMALL_BYTES: u64 = 256 << 10;
const COPY_BYTES: u32 = 4 << 20;
/// Reading a file renews it, but no more often than this.
const RENEWAL_MS: f64 = 3_600_000.0;
/// Files under this folder last for one call.
pub const PASSING: &str = ".call/";

enum Content {
    Shut(String),
    Kept(Blob),
    Small(Vec<u8>),
    Draft(Blob),
}

pub struct File {
    content: Content,
    pub bytes: u64,
    pub modified_ms: f64,
    pub is_result: bool,
}

/// A file's place in [`Disk::files`].
pub type FileId = usize;

pub struct Disk {
    store: Store,
    agent: String,
    /// The first files, as they were stored.
    before: Vec<Stored>,
    pub files: Vec<File>,
    pub names: BTreeMap<String, FileId>,
    /// Those that were made in this call. Any other folder is there while it holds a file.
    pub folders: BTreeSet<String>,
    /// The names that the caller has filled, whatever they held.
    given: BTreeSet<String>,
    written: u64,
    /// What the computer's disk could take when the call began.
    room: u64,
}

/// A path from the folder's top. `..` cannot lead above it.
pub fn normal(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

impl Disk {
    pub async fn of(agent: &str) -> Result<Disk> {
        let (store, before) = Store::open(agent).await?;
        let shut = |file: &Stored| File {
            content: Content::Shut(file.blob.clone()),
            bytes: file.bytes,
            modified_ms: file.modified_ms,
            is_result: file.is_result,
        };
        Ok(Disk {
            store,
            room: tabwire_web::room::left().await?,
            agent: agent.into(),
            files: before.iter().map(shut).collect(),
            names: before.iter().enumerate().map(|(id, file)| (file.name.clone(), id)).collect(),
            before,
            folders: BTreeSet::new(),
            given: BTreeSet::new(),
            written: 0,
        })
    }

    /// What a folder holds: each name, and its file unless it is a folder.
    pub fn children(&self, folder: &str) -> BTreeMap<&str, Option<FileId>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let all =
            self.names.iter().map(|(name, id)| (name, Some(*id))).chain(self.folders.iter().map(|name| (name, None)));
        let within = all.filter_map(|(name, id)| Some((name.strip_prefix(&prefix)?, id)));
        within.map(|(name, id)| name.split_once('/').map_or((name, id), |(folder, _)| (folder, None))).collect()
    }

    pub fn is_folder(&self, path: &str) -> bool {
        path.is_empty() || self.folders.contains(path) || !self.children(path).is_empty()
    }

    pub fn find(&self, name: &str) -> Result<FileId> {
        self.names.get(&normal(name)).copied().ok_or_else(|| Error::NoFile(clip(name, 100)))
    }

    /// A new, empty file with no name.
    pub fn make(&mut self) -> FileId {
        self.files.push(File {
            content: Content::Small(Vec::new()),
            bytes: 0,
            modified_ms: Date::now(),
            is_result: false,
        });
        self.files.len() - 1
    }

    /// Gives a file a name, which any other file loses.
    pub fn name(&mut self, id: FileId, given: &str) -> Result<String> {
        let name = normal(given);
        let is_under_file = name.match_indices('/').any(|(at, _)| self.names.contains_key(&name[..at]));
        if given.len() > LONGEST_PATH || is_under_file || self.is_folder(&name) {
            return Err(Error::BadName(clip(given, 100)));
        }
        self.spend(0)?;
        self.files[id].is_result = false;
        self.names.insert(name.clone(), id);
        Ok(name)
    }

    /// Like [`Self::name`], for a name that the caller chose.
    pub fn give(&mut self, id: FileId, name: &str) -> Result<String> {
        self.name(id, name).inspect(|name| self.given.extend([name.clone()]))
    }

    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        self.written = self.written.saturating_add(bytes);
        let is_over = self.written > WRITE_BYTES || self.names.len() + self.folders.len() > MOST_NAMES;
        match is_over {
            true => Err(Error::WroteTooMuch),
            false if self.written > self.room => Err(Error::DiskFull),
            false => Ok(()),
        }
    }

    /// Gives the count of bytes read.
    pub async fn read(&mut self, id: FileId, at: u64, into: &Uint8Array) -> Result<u32> {
        let file = &mut self.files[id];
        if let Content::Shut(blob) = &file.content {
            file.content = Content::Kept(self.store.read(blob).await?);
        }
        let count = file.bytes.saturating_sub(at).min(into.length().into()) as u32;
        match &file.content {
            _ if count == 0 => {}
            Content::Small(bytes) => into.subarray(0, count).copy_from(&bytes[at as usize..][..count as usize]),
            Content::Kept(blob) | Content::Draft(blob) => {
                return Ok(blob.handle.read(into, &js::object("at", at as f64))?);
            }
            Content::Shut(_) => {}
        }
        Ok(count)
    }

    /// Up to `most` bytes.
    pub async fn bytes(&mut self, id: FileId, at: u64, most: usize) -> Result<Vec<u8>> {
        let into = Uint8Array::new_with_length(self.files[id].bytes.saturating_sub(at).min(most as u64) as u32);
        let count = self.read(id, at, &into).await?;
        Ok(into.subarray(0, count).to_vec())
    }

    /// Moves a file to a blob that this call may write.
    async fn draft(&mut self, id: FileId) -> Result<()> {
        let blob = self.store.create().await?;
        let (part, mut at) = (Uint8Array::new_with_length(COPY_BYTES.min(self.files[id].bytes as u32)), 0);
        while let count @ 1.. = self.read(id, at, &part).await? {
            blob.write(at, &part.subarray(0, count))?;
            at += u64::from(count);
        }
        self.files[id].content = Content::Draft(blob);
        Ok(())
    }

    /// Makes a file ready to be written, and to be `bytes` long.
    async fn prepare(&mut self, id: FileId, bytes: u64) -> Result<()> {
        let file = &self.files[id];
        let is_stored = matches!(file.content, Content::Shut(_) | Content::Kept(_));
        self.spend(if is_stored { bytes } else { bytes.saturating_sub(file.bytes) })?;
        match self.files[id].content {
            Content::Draft(_) => {}
            Content::Small(_) if bytes <= SMALL_BYTES => {}
            _ if bytes == 0 => self.files[id].content = Content::Small(Vec::new()),
            _ => self.draft(id).await?,
        }
        let file = &mut self.files[id];
        (file.bytes, file.modified_ms) = (bytes, Date::now());
        if let Content::Small(held) = &mut file.content {
            held.resize(bytes as usize, 0);
        }
        Ok(())
    }

    pub async fn write(&mut self, id: FileId, at: u64, from: &Uint8Array) -> Result<()> {
        let end = at.saturating_add(from.length().into());
        self.prepare(id, end.max(self.files[id].bytes)).await?;
        match &mut self.files[id].content {
            Content::Small(held) => from.copy_to(&mut held[at as usize..end as usize]),
            Content::Draft(blob) => blob.write(at, from)?,
            Content::Shut(_) | Content::Kept(_) => unreachable!("a prepared file can be written"),
        }
        Ok(())
    }

    pub async fn append(&mut self, id: FileId, bytes: &[u8]) -> Result<()> {
        self.write(id, self.files[id].bytes, &bytes.into()).await
    }

    pub async fn resize(&mut self, id: FileId, bytes: u64) -> Result<()> {
        self.prepare(id, bytes).await?;
        if let Content::Draft(blob) = &self.files[id].content {
            blob.handle.truncate(bytes as f64)?;
        }
        Ok(())
    }

    /// Stores what has changed. The files can still be read afterwards.
    pub async fn commit(&mut self) -> Result<()> {
        self.names.retain(|name, _| !name.starts_with(PASSING));
        let (now, mut changes, mut open) = (Date::now(), Changes::default(), Vec::new());
        for (name, id) in self.names.clone() {
            if matches!(self.files[id].content, Content::Small(_)) {
                self.draft(id).await?;
            }
            let File { ref mut content, bytes, modified_ms, is_result } = self.files[id];
            let (blob, was_used) = match content {
                Content::Kept(blob) | Content::Draft(blob) => (blob.name.clone(), true),
                Content::Shut(name) => (name.clone(), false),
                Content::Small(_) => continue,
            };
            if let Content::Kept(blob) | Content::Draft(blob) = std::mem::replace(content, Content::Shut(blob.clone()))
            {
                open.push(blob);
            }
            let old = self.before.iter().find(|old| old.name == name);
            if let Some(same) = old.filter(|old| (&old.blob, old.modified_ms) == (&blob, modified_ms)) {
                changes.used.extend((was_used && now - same.used_ms > RENEWAL_MS).then_some(blob));
                continue;
            }
            if !self.given.contains(&name) {
                changes.found.push((name.clone(), old.map(|old| old.blob.clone())));
            }
            changes.kept.push(Stored {
                agent: self.agent.clone(),
                name,
                blob,
                bytes,
                modified_ms,
                used_ms: now,
                is_result,
            });
        }
        changes.removed =
            self.before.iter().map(|old| old.name.clone()).filter(|name| !self.names.contains_key(name)).collect();
        if changes.kept.is_empty() && changes.removed.is_empty() && changes.used.is_empty() {
            return Ok(());
        }
        self.store.commit(&self.agent, changes, open).await
    }
}
