//! Records in the extension's storage. Each carries the version of its format.

use crate::platform::{Area, Storage};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

pub trait Record: Serialize + DeserializeOwned + Default {
    const AREA: Area;
    const KEY: &'static str;
    const VERSION: u64;
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StoreError {
    #[error("The stored {0} come from a newer tabwire, so they are left alone. Update the extension.")]
    Newer(&'static str),
    #[error("Chrome's storage failed for {0}: {1}. Free some disk space, then retry.")]
    Failed(&'static str, String),
}

/// A missing record is the default. So is a damaged one, which is first copied to `KEY.damaged`.
pub async fn load<T: Record>(storage: &dyn Storage) -> Result<T, StoreError> {
    let failed = |error: crate::platform::BrowserError| StoreError::Failed(T::KEY, error.to_string());
    let Some(stored) = storage.get(T::AREA, T::KEY).await.map_err(failed)? else { return Ok(T::default()) };
    if stored["version"].as_u64() > Some(T::VERSION) {
        return Err(StoreError::Newer(T::KEY));
    }
    if let Ok(record) = T::deserialize(&stored["data"]) {
        return Ok(record);
    }
    storage.set(T::AREA, &format!("{}.damaged", T::KEY), stored).await.map_err(failed)?;
    Ok(T::default())
}

/// The record is copied at once, so it need not stay borrowed.
pub fn save<'a, T: Record>(
    storage: &'a dyn Storage,
    record: &T,
) -> impl Future<Output = Result<(), StoreError>> + use<'a, T> {
    let stored = json!({"version": T::VERSION, "data": record});
    async move { storage.set(T::AREA, T::KEY, stored).await.map_err(|error| StoreError::Failed(T::KEY, error.to_string())) }
}
