//! The stored bytes of every agent's files, and their [`Index`]. Several Workers use it at once.

use crate::{
    error::Result,
    index::{Changes, Index, Stored},
    js::{self, Closed, Handle},
};
use js_sys::Date;
use std::collections::HashSet;
use tabwire_protocol::register::TOOLBOX_FILES;
use tabwire_shelf::{load_json, save_json};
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
        let wanted: HashSet<_> = index.0.iter().map(|file| &*file.blob).chain([INDEX]).collect();
        for entry in self.0.list("").await?.iter().filter(|entry| !wanted.contains(&*entry.name)) {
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
        self.blob(name.into(), false).await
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
            self.sweep(&index).await
        };
        js::locked(LOCK, committing).await
    }
}
