//! Records in the extension's storage, and documents in its files. Each carries the version of its format.

use crate::platform::{Area, Files, Storage};
use serde::{Serialize, de::DeserializeOwned};
pub use tabwire_protocol::stored::StoreError;
use tabwire_protocol::{
    register::{Kept, Place},
    stored::{aside, open, seal},
};

pub trait Record: Serialize + DeserializeOwned + Default {
    /// Its line in the register.
    const KEPT: Kept;
    const AREA: Area = if matches!(Self::KEPT.place, Place::Session) { Area::Session } else { Area::Local };
    const KEY: &'static str = Self::KEPT.name;
    const VERSION: u64 = Self::KEPT.version;
}

pub trait Document: Serialize + DeserializeOwned {
    /// What such files hold, in the plural.
    const NAME: &'static str;
    const VERSION: u64;
}

/// A missing record is the default. So is a damaged one, which is first copied to `KEY.damaged`.
pub async fn load<T: Record>(storage: &dyn Storage) -> Result<T, StoreError> {
    let Some(stored) = storage.get(T::AREA, T::KEY).await.map_err(StoreError::failed(T::KEY))? else {
        return Ok(T::default());
    };
    if let Some(record) = open(&stored, T::KEY, T::VERSION)? {
        return Ok(record);
    }
    storage.set(T::AREA, &aside(T::KEY), stored).await.map_err(StoreError::failed(T::KEY))?;
    Ok(T::default())
}

/// The record is copied at once, so it need not stay borrowed.
pub fn save<'a, T: Record>(
    storage: &'a dyn Storage,
    record: &T,
) -> impl Future<Output = Result<(), StoreError>> + use<'a, T> {
    let stored = seal(T::VERSION, record);
    async move { storage.set(T::AREA, T::KEY, stored).await.map_err(StoreError::failed(T::KEY)) }
}

/// Loads a record, changes it and saves it. Changes take turns, so that none undoes another.
pub async fn change<T: Record, R, E: From<StoreError>>(
    storage: &dyn Storage,
    change: impl FnOnce(&mut T) -> Result<R, E>,
) -> Result<R, E> {
    thread_local!(static TURN: std::rc::Rc<futures::lock::Mutex<()>> = Default::default());
    let turn = TURN.with(Clone::clone);
    let _turn = turn.lock().await;
    let mut record = load(storage).await?;
    let done = change(&mut record)?;
    save(storage, &record).await?;
    Ok(done)
}

/// A damaged file is moved to `PATH.damaged`, and is then missing.
pub async fn load_file<T: Document>(files: &dyn Files, path: &str) -> Result<Option<T>, StoreError> {
    let bytes = files.read(path).await.map_err(StoreError::failed(T::NAME))?.unwrap_or_default();
    // A first write that was cut off leaves an empty file.
    if bytes.is_empty() {
        return Ok(None);
    }
    if let Some(document) = open(&serde_json::from_slice(&bytes).unwrap_or_default(), T::NAME, T::VERSION)? {
        return Ok(Some(document));
    }
    files.write(&aside(path), &bytes).await.map_err(StoreError::failed(T::NAME))?;
    files.remove(path).await.map_err(StoreError::failed(T::NAME))?;
    Ok(None)
}

/// The document is copied at once, so it need not stay borrowed.
pub fn save_file<'a, T: Document>(
    files: &'a dyn Files,
    path: &'a str,
    document: &T,
) -> impl Future<Output = Result<(), StoreError>> + use<'a, T> {
    let stored = seal(T::VERSION, document).to_string();
    async move { files.write(path, stored.as_bytes()).await.map_err(StoreError::failed(T::NAME)) }
}
