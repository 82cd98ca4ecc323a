//! Versioned records in the storage that the worker lends.

use async_trait::async_trait;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tabwire_protocol::stored::{self, StoreError};

/// Storage that lasts, and that no page can read or write.
#[async_trait(?Send)]
pub trait Store {
    async fn get(&self, key: &str) -> Result<Option<Value>, String>;

    /// `None` removes the key.
    async fn set(&self, key: &str, value: Option<Value>) -> Result<(), String>;
}

pub(crate) struct Format {
    /// What such records hold, in the plural.
    pub name: &'static str,
    pub version: u64,
}

impl Format {
    /// A missing record is the default. So is a damaged one, which is first copied aside.
    pub async fn load<T: DeserializeOwned + Default>(&self, store: &dyn Store, key: &str) -> Result<T, StoreError> {
        let failed = StoreError::failed(self.name);
        let Some(found) = store.get(key).await.map_err(failed)? else { return Ok(T::default()) };
        if let Some(record) = stored::open(&found, self.name, self.version)? {
            return Ok(record);
        }
        store.set(&stored::aside(key), Some(found)).await.map_err(failed)?;
        Ok(T::default())
    }

    /// `None` removes the record.
    pub async fn save(&self, store: &dyn Store, key: &str, record: Option<&impl Serialize>) -> Result<(), StoreError> {
        let sealed = record.map(|record| stored::seal(self.version, record));
        store.set(key, sealed).await.map_err(StoreError::failed(self.name))
    }
}
