//! Carries out an import, a reset or a move from another copy, while nothing else has the stored data in hand.

use crate::{
    js::{self, call, run},
    runtime::failed,
};
use js_sys::Array;
use serde_json::{Map, Value, json};
use tabwire_engine::platform::BrowserResult;
use tabwire_protocol::{
    keeping::{Overhaul, staged_files, staged_records},
    register::{self, Export, INCOMING, KEPT, OVERHAUL, Place, REPLACED},
    stored,
};
use tabwire_web::{
    WebError,
    opfs::{self, Folder},
};

/// From here on it will be done, at the next start.
pub async fn plan_overhaul(overhaul: &Overhaul) -> BrowserResult<()> {
    run("storage.local.set", json!([{OVERHAUL.name: stored::seal(OVERHAUL.version, overhaul)}])).await
}

/// Gives what was planned, if anything, and how it went. Every step can be repeated.
pub async fn finish_overhaul() -> Option<(Overhaul, BrowserResult<()>)> {
    let found: Value = call("storage.local.get", json!([OVERHAUL.name])).await.ok()?;
    let overhaul: Overhaul = stored::open(found.get(OVERHAUL.name)?, OVERHAUL.name, OVERHAUL.version).ok()??;
    let finishing = async {
        let root = opfs::root().await.map_err(failed)?;
        if overhaul == Overhaul::Reset {
            return reset(&root).await;
        }
        if let Overhaul::Import(names) = &overhaul {
            make_room(&root, names).await.map_err(failed)?;
            plan_overhaul(&Overhaul::MoveIn).await?;
        }
        move_in(&root).await
    };
    let outcome = finishing.await;
    Some((overhaul, outcome))
}

async fn reset(root: &Folder) -> BrowserResult<()> {
    for entry in root.list("").await.map_err(failed)? {
        root.remove(&entry.name).await.map_err(failed)?;
    }
    for database in KEPT.iter().filter(|kept| kept.place == Place::Database) {
        js::invoke(&js::global("indexedDB"), "deleteDatabase", &Array::of1(&database.name.into()))?;
    }
    run("alarms.clearAll", json!([])).await?;
    run("storage.session.clear", json!([])).await?;
    // Last, since the plan goes with it.
    run("storage.local.clear", json!([])).await
}

async fn make_room(root: &Folder, names: &[String]) -> Result<(), WebError> {
    for path in root.files("").await? {
        if register::of_path(&path).is_some_and(|kept| names.iter().any(|name| name == kept.name)) {
            root.remove(&path).await?;
        }
    }
    // An empty folder could be taken for a thread or an artifact.
    for name in names {
        if root.files(name).await.is_ok_and(|files| files.is_empty()) {
            root.remove(name).await?;
        }
    }
    Ok(())
}

async fn move_files(root: &Folder) -> Result<(), WebError> {
    let staged = staged_files();
    for path in root.files(&staged).await? {
        let own = &path[staged.len() + 1..];
        if root.blob(own).await?.is_some() {
            root.rename(own, &format!("{}/{own}", REPLACED.name)).await?;
        }
        root.rename(&path, own).await?;
    }
    for cache in KEPT.iter().filter(|kept| kept.place == Place::Files && kept.export == Export::Cache) {
        root.remove(cache.name).await?;
    }
    Ok(())
}

async fn move_in(root: &Folder) -> BrowserResult<()> {
    move_files(root).await.map_err(failed)?;
    let records = root.read(&staged_records(), 0..u64::MAX).await.map_err(failed)?.unwrap_or_default();
    let records: Map<String, Value> = serde_json::from_slice(&records).unwrap_or_default();
    let (gone, new): (Map<_, _>, Map<_, _>) = records.into_iter().partition(|(_, record)| record.is_null());
    run("storage.local.set", json!([new])).await?;
    run("storage.local.remove", json!([gone.keys().map(String::as_str).chain([OVERHAUL.name]).collect::<Vec<_>>()]))
        .await?;
    root.remove(INCOMING.name).await.map_err(failed)
}
