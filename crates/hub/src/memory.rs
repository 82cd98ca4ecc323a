//! Each agent's notes. Whose they are follows from who calls, and never from an argument.

use crate::{
    errors::{Refusal, Result, short_line, within_bytes},
    ground::{Ground, document},
    prompts::sha256,
    shelf::Shelf,
};
use serde::{Deserialize, Serialize};
use tabwire_page::text;
use tabwire_protocol::{
    hub::{HubNews, Memory},
    register::MEMORY,
};

const KEY_CHARS: usize = 128;
/// A reply holds one whole.
const VALUE_BYTES: usize = 12_000;
const MAX_NOTES: usize = 500;

/// In order of key.
#[derive(Default, Serialize, Deserialize)]
struct Notes(Vec<Memory>);
document!(Notes, "memories", MEMORY);

fn shelf(ground: &dyn Ground) -> Shelf<'_> {
    Shelf { ground, folder: MEMORY.name }
}

/// The owner of the notes of a caller that is not a hub agent. No agent's id has an underscore.
pub fn guest(name: &str) -> String {
    format!("guest_{}", &sha256(name)[..32])
}

pub async fn all(ground: &dyn Ground, owner: &str) -> Result<Vec<Memory>> {
    Ok(shelf(ground).get::<Notes>(owner).await?.unwrap_or_default().0)
}

pub async fn get(ground: &dyn Ground, owner: &str, key: &str) -> Result<Memory> {
    let key = text::tidy(key);
    let found = all(ground, owner).await?.into_iter().find(|note| note.key == key);
    Ok(found.ok_or_else(|| Refusal::NoMemory(text::quote(&key, KEY_CHARS)))?)
}

pub async fn set(ground: &dyn Ground, owner: &str, key: &str, value: Option<String>) -> Result<()> {
    let (key, mut notes) = (short_line("key", key, KEY_CHARS)?, all(ground, owner).await?);
    notes.retain(|note| note.key != key);
    if let Some(value) = value {
        within_bytes("note", value.len(), VALUE_BYTES)?;
        if notes.len() >= MAX_NOTES {
            return Err(Refusal::TooMany(MAX_NOTES, "notes for one agent").into());
        }
        notes.insert(notes.partition_point(|note| note.key < key), Memory { key, value, updated_ms: ground.now_ms() });
    }
    shelf(ground).put(owner, &Notes(notes)).await?;
    ground.tell(HubNews::Memory(owner.into()));
    Ok(())
}

pub async fn erase(ground: &dyn Ground, owner: &str) -> Result<()> {
    shelf(ground).remove(owner).await
}
