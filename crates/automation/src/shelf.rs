//! A folder with one file for each item, and no index that an import or a crash could leave out of step.

use crate::words::{bad, quoted};
use futures::lock::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tabwire_engine::{
    Engine,
    platform::Files,
    stored::{self, Document},
};
use tabwire_protocol::{ToolError, register::Kept};

pub trait Item: Clone + Serialize + DeserializeOwned {
    const KEPT: Kept;
    const NOUN: &'static str;
    const LISTED_BY: &'static str = "schedules_list or list_hooks";
    const MOST: usize = usize::MAX;

    fn id(&self) -> &str;

    fn name(&self) -> &str {
        self.id()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Filed<T>(T);

impl<T: Item> Document for Filed<T> {
    const NAME: &'static str = T::KEPT.name;
    const VERSION: u64 = T::KEPT.version;
}

/// Holds the items once they have been read.
pub struct Shelf<T>(Mutex<Option<Vec<T>>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

/// Nobody else can use the shelf until this is dropped, so it is never held while the user is asked.
pub struct Open<'a, T> {
    items: MutexGuard<'a, Option<Vec<T>>>,
    files: &'a dyn Files,
}

fn path<T: Item>(id: &str) -> String {
    format!("{}/{id}.json", T::KEPT.name)
}

impl<T: Item> Shelf<T> {
    pub async fn open<'a>(&'a self, engine: &'a Engine) -> Result<Open<'a, T>, ToolError> {
        let (mut items, files) = (self.0.lock().await, &*engine.platform.files);
        if items.is_none() {
            let mut read = Vec::new();
            for entry in files.list(T::KEPT.name).await? {
                let Some(id) = entry.name.strip_suffix(".json") else { continue };
                let item = stored::load_file::<Filed<T>>(files, &path::<T>(id)).await?;
                read.extend(item.map(|filed| filed.0).filter(|item| item.id() == id));
            }
            *items = Some(read);
        }
        Ok(Open { items, files })
    }

    pub async fn all(&self, engine: &Engine) -> Result<Vec<T>, ToolError> {
        Ok(self.open(engine).await?.to_vec())
    }

    pub async fn find(&self, engine: &Engine, id_or_name: &str) -> Result<T, ToolError> {
        self.open(engine).await?.find(id_or_name)
    }
}

impl<T> std::ops::Deref for Open<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items.as_deref().unwrap_or_default()
    }
}

impl<T: Item> Open<'_, T> {
    pub fn with_id(&self, id: &str) -> Option<&T> {
        self.iter().find(|item| item.id() == id)
    }

    /// A change made through this is stored only by the item's next [`Self::put`].
    pub fn in_memory(&mut self, id: &str) -> Option<&mut T> {
        self.items.iter_mut().flatten().find(|item| item.id() == id)
    }

    pub fn find(&self, id_or_name: &str) -> Result<T, ToolError> {
        let wanted = id_or_name.trim();
        let named: Vec<_> = self.iter().filter(|item| item.name().eq_ignore_ascii_case(wanted)).collect();
        match (self.with_id(wanted), &named[..]) {
            (Some(item), _) | (None, &[item]) => Ok(item.clone()),
            (None, []) => Err(bad(format!("There is no {} {}. Call {}", T::NOUN, quoted(wanted), T::LISTED_BY))),
            (None, several) => {
                let ids: Vec<_> = several.iter().take(10).map(|item| item.id()).collect();
                Err(bad(format!("Several are called {}. Give one's id: {}", quoted(wanted), ids.join(", "))))
            }
        }
    }

    pub fn check_room(&self, id: &str) -> Result<(), ToolError> {
        if self.len() >= T::MOST && self.with_id(id).is_none() {
            return Err(bad(format!("No other {} fits: {} are kept already. Delete one first", T::NOUN, T::MOST)));
        }
        Ok(())
    }

    pub async fn put(&mut self, item: T) -> Result<(), ToolError> {
        self.check_room(item.id())?;
        // A write that fails or is dropped leaves nothing in memory, so the files are read afresh.
        let items = self.items.take();
        let filed = Filed(item);
        stored::save_file(self.files, &path::<T>(filed.0.id()), &filed).await?;
        *self.items = items.map(|mut items| {
            items.retain(|other| other.id() != filed.0.id());
            items.push(filed.0);
            items
        });
        Ok(())
    }

    pub async fn remove(&mut self, id: &str) -> Result<(), ToolError> {
        let Some(mut items) = self.items.take_if(|items| items.iter().any(|item| item.id() == id)) else {
            return Ok(());
        };
        self.files.remove(&path::<T>(id)).await?;
        items.retain(|item| item.id() != id);
        *self.items = Some(items);
        Ok(())
    }
}
