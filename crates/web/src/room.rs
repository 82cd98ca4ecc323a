//! Keeps Chrome's storage away from a full disk, where Chrome loses data. If it cannot reopen the private file system's
//! database of names, it deletes every file. If a write to `storage.local` is torn, later ones are lost at the next start.

use crate::WebError;
use wasm_bindgen::prelude::*;

/// With less free than this, no file is opened and no record is written.
const MINIMUM: u64 = 4 << 20;
/// What writing a file leaves free, so that they never take the room that reading and deleting need.
const AFTER_WRITING: u64 = 64 << 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "storage"])]
    async fn estimate() -> Result<JsValue, JsValue>;

    type Estimate;
    #[wasm_bindgen(method, getter)]
    fn quota(this: &Estimate) -> f64;
    #[wasm_bindgen(method, getter)]
    fn usage(this: &Estimate) -> f64;
}

/// With `unlimitedStorage`, the quota is what is in use and all that the disk has free.
async fn free() -> Result<u64, WebError> {
    let estimate: Estimate = estimate().await?.unchecked_into();
    Ok((estimate.quota() - estimate.usage()) as u64)
}

async fn need(bytes: u64) -> Result<(), WebError> {
    let free = free().await?;
    if free >= bytes {
        return Ok(());
    }
    let message = format!("The disk has {} MB free, and this needs {}.", free >> 20, bytes.div_ceil(1 << 20));
    Err(WebError { name: "QuotaExceededError".into(), message })
}

pub async fn minimum() -> Result<(), WebError> {
    need(MINIMUM).await
}

pub async fn to_write(bytes: u64) -> Result<(), WebError> {
    need(bytes + AFTER_WRITING).await
}

/// How many bytes may be written.
pub async fn left() -> Result<u64, WebError> {
    Ok(free().await?.saturating_sub(AFTER_WRITING))
}
