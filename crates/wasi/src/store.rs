//! The stored bytes of every agent's files, and their [`Index`]. Several Workers use it at once.

use crate::{
    error::{Error, Result},
    index::{Changes, Index, Stored},
    js::{self, Closed, Handle},
};
use js_sys::{Date, Uint8Array};
use std::collections::HashSet;
use tabwire_protocol::{register::TOOLBOX_FILES, stored::aside};
use tabwire_shelf::{ShelfError, load_json, save_json};
use tabwire_web::opfs::{self, Folder};
use wasm_bindgen::JsCast;

const INDEX: &str = "index.json";
const LOCK: &str = TOOLBOX_FILES.name;

pub struct Store(Folder);

/// Bytes in storage, which no Worker can remove while this lasts.
pub struct Blob {
    pub name: String,
    pub handle: Handle,
}

impl Blob {
    /// On a full disk Chrome may throw, or write only a part.
    pub fn write(&self, at: u64, bytes: &Uint8Array) -> Result<()> {
        let written = self.handle.write(bytes, &js::object("at", at as f64))?;
        if written == f64::from(bytes.length()) { Ok(()) } else { Err(Error::DiskFull) }
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        self.handle.close();
    }
}

impl Store {
    /// Gives the agent's files. It also clears away what has expired, and what a stopped call left.
    pub async fn open(agent: &str) -> Result<(Store, Vec<Stored>)> {
        let store = Store(opfs::root().await?.folder(TOOLBOX_FILES.name, true).await?);
        let index = js::locked(LOCK, async {
            let index = store.index().await?;
            store.sweep(&index).await.map(|()| index)
        });
        let own = index.await?.0.into_iter().filter(|file| file.agent == agent).collect();
        Ok((store, own))
    }

    async fn index(&self) -> Result<Index> {
        let mut index: Index = load_json(&self.0, INDEX, TOOLBOX_FILES).await?.unwrap_or_default();
        index.expire(Date::now());
        Ok(index)
    }

    async fn sweep(&self, index: &Index) -> Result<()> {
        let wanted: HashSet<_> = index.0.iter().map(|file| &*file.blob).collect();
        // A damaged index that was set aside stays, with all that it still names.
        let damaged = self.0.read(&aside(INDEX), 0..u64::MAX).await?.unwrap_or_default();
        let damaged = String::from_utf8_lossy(&damaged);
        let is_unwanted = |name: &str| !name.starts_with(INDEX) && !wanted.contains(name) && !damaged.contains(name);
        for entry in self.0.list("").await?.iter().filter(|entry| is_unwanted(&entry.name)) {
            // This fails for one that a running call has open, as it should.
            let _ = self.0.remove(&entry.name).await;
        }
        Ok(())
    }

    async fn blob(&self, name: String, is_new: bool) -> Result<Blob> {
        let file: Closed = self.0.file(&name, is_new).await?.unchecked_into();
        let handle = file.open(&js::object("mode", if is_new { "readwrite" } else { "read-only" })).await?;
        Ok(Blob { name, handle: handle.unchecked_into() })
    }

    pub async fn read(&self, name: &str) -> Result<Blob> {
        match self.blob(name.into(), false).await {
            Err(Error::Storage(ShelfError::Storage(why))) if why.name == "NotFoundError" => Err(Error::Replaced),
            opened => opened,
        }
    }

    pub async fn create(&self) -> Result<Blob> {
        // Until it is open, a sweep could take it.
        js::locked(LOCK, self.blob(js::random_id(), true)).await
    }

    /// All of it or nothing. `open` are closed before any other Worker can look for them.
    pub async fn commit(&self, agent: &str, changes: Changes, open: Vec<Blob>) -> Result<()> {
        let committing = async {
            drop(open);
            let mut index = self.index().await?;
            index.change(agent, changes, Date::now())?;
            save_json(&self.0, INDEX, TOOLBOX_FILES, &index).await?;
            // The change is made whether or not this works, and the next call sweeps again.
            let _ = self.sweep(&index).await;
            Ok(())
        };
        js::locked(LOCK, committing).await
    }
}
