//! Records in the extension's storage, and documents in its files. Each carries the version of its format.

use crate::platform::{Area, BrowserError, Files, Storage};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tabwire_protocol::register::{Kept, Place};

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

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StoreError {
    #[error("The stored {0} come from a newer tabwire, so they are left alone. Update the extension.")]
    Newer(&'static str),
    #[error("Chrome's storage failed for {0}: {1}. Free some disk space, then retry.")]
    Failed(&'static str, String),
}

enum Opened<T> {
    Whole(T),
    Damaged,
}

fn open<T: DeserializeOwned>(stored: &Value, name: &'static str, version: u64) -> Result<Opened<T>, StoreError> {
    if stored["version"].as_u64() > Some(version) {
        return Err(StoreError::Newer(name));
    }
    Ok(T::deserialize(&stored["data"]).map_or_else(
        |_| {
            tabwire_protocol::log!(Error, "a damaged record was set aside", what = name);
            Opened::Damaged
        },
        Opened::Whole,
    ))
}

fn failed(name: &'static str) -> impl Fn(BrowserError) -> StoreError + Copy {
    move |error| {
        tabwire_protocol::log!(Error, "storage failed", what = name);
        StoreError::Failed(name, error.to_string())
    }
}

/// A missing record is the default. So is a damaged one, which is first copied to `KEY.damaged`.
pub async fn load<T: Record>(storage: &dyn Storage) -> Result<T, StoreError> {
    let Some(stored) = storage.get(T::AREA, T::KEY).await.map_err(failed(T::KEY))? else { return Ok(T::default()) };
    if let Opened::Whole(record) = open(&stored, T::KEY, T::VERSION)? {
        return Ok(record);
    }
    storage.set(T::AREA, &format!("{}.damaged", T::KEY), stored).await.map_err(failed(T::KEY))?;
    Ok(T::default())
}

/// The record is copied at once, so it need not stay borrowed.
pub fn save<'a, T: Record>(
    storage: &'a dyn Storage,
    record: &T,
) -> impl Future<Output = Result<(), StoreError>> + use<'a, T> {
    let stored = json!({"version": T::VERSION, "data": record});
    async move { storage.set(T::AREA, T::KEY, stored).await.map_err(failed(T::KEY)) }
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
    let bytes = files.read(path).await.map_err(failed(T::NAME))?.unwrap_or_default();
    // A first write that was cut off leaves an empty file.
    if bytes.is_empty() {
        return Ok(None);
    }
    if let Opened::Whole(document) = open(&serde_json::from_slice(&bytes).unwrap_or_default(), T::NAME, T::VERSION)? {
        return Ok(Some(document));
    }
    files.write(&format!("{path}.damaged"), &bytes).await.map_err(failed(T::NAME))?;
    files.remove(path).await.map_err(failed(T::NAME))?;
    Ok(None)
}

/// The document is copied at once, so it need not stay borrowed.
pub fn save_file<'a, T: Document>(
    files: &'a dyn Files,
    path: &'a str,
    document: &T,
) -> impl Future<Output = Result<(), StoreError>> + use<'a, T> {
    let stored = json!({"version": T::VERSION, "data": document}).to_string();
    async move { files.write(path, stored.as_bytes()).await.map_err(failed(T::NAME)) }
}
