//! The envelope of every stored record and document: its data, and the version of its format.

use crate::{ErrorCode, ToolError};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StoreError {
    #[error("The stored {0} come from a newer tabwire, so they are left alone. Update the extension.")]
    Newer(&'static str),
    #[error("Chrome's storage failed for {0}: {1}. Free some disk space, then retry.")]
    Failed(&'static str, String),
}

impl StoreError {
    /// Words and logs a failure of the storage that holds `name`.
    pub fn failed<E: std::fmt::Display>(name: &'static str) -> impl Fn(E) -> StoreError + Copy {
        move |error| {
            crate::log!(Error, "storage failed", what = name);
            StoreError::Failed(name, error.to_string().trim_end_matches('.').into())
        }
    }
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        ToolError::new(ErrorCode::Internal, error.to_string())
    }
}

pub fn seal(version: u64, data: &impl Serialize) -> Value {
    json!({"version": version, "data": data})
}

/// Gives nothing for a damaged record, which is logged. The caller keeps a copy of it, at [`aside`].
pub fn open<T: DeserializeOwned>(stored: &Value, name: &'static str, version: u64) -> Result<Option<T>, StoreError> {
    if stored["version"].as_u64() > Some(version) {
        return Err(StoreError::Newer(name));
    }
    // The parser's own message could quote a key.
    let data = stored.get("data").and_then(|data| T::deserialize(data).ok());
    if data.is_none() {
        crate::log!(Error, "a damaged record was set aside", what = name);
    }
    Ok(data)
}

/// Where the copy of a damaged key or file goes.
pub fn aside(place: &str) -> String {
    format!("{place}.damaged")
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_record_is_whole_damaged_or_newer() {
        let opened = |stored| open::<Option<u32>>(&stored, "notes", 1);
        assert_eq!(opened(seal(1, &7)), Ok(Some(Some(7))));
        for damaged in [seal(1, &"seven"), json!({"version": 1}), json!([7]), Value::Null] {
            assert_eq!(opened(damaged), Ok(None));
        }
        assert_eq!(opened(seal(2, &"seven")), Err(StoreError::Newer("notes")));
    }
}
