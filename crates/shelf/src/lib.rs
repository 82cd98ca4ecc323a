//! The user's own wasm files. Each is `DIGEST.wasm`, beside a `DIGEST.json` that only the settings page writes.

use js_sys::Uint8Array;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use tabwire_protocol::{
    register::{Kept, WASM_FILES},
    stored::{self, StoreError},
};
use tabwire_web::{
    WebError,
    opfs::{self, Blob, Folder},
    room,
};
use wasm_bindgen::prelude::*;

const PART_BYTES: f64 = (1 << 20) as f64;
const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1000;
/// In [`Module::agents`], it stands for all of them.
pub const EVERY_AGENT: &str = "*";

#[wasm_bindgen]
extern "C" {
    type Source;
    #[wasm_bindgen(method)]
    fn slice(this: &Source, start: f64, end: f64) -> Source;
    #[wasm_bindgen(method, catch, js_name = arrayBuffer)]
    async fn buffer(this: &Source) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn stream(this: &Source) -> Source;
    #[wasm_bindgen(method, catch, js_name = pipeTo)]
    async fn pipe_to(this: &Source, sink: JsValue) -> Result<(), JsValue>;

    type Target;
    #[wasm_bindgen(method, catch, js_name = createWritable)]
    async fn sink(this: &Target) -> Result<JsValue, JsValue>;
}

#[derive(Debug, thiserror::Error)]
pub enum ShelfError {
    #[error("Chrome's storage failed: {0} Free some disk space, then retry.")]
    Storage(#[from] WebError),
    #[error(transparent)]
    Stored(#[from] StoreError),
    #[error("Give it a name of 1 to {LONGEST_NAME} letters, digits, dots, dashes or underscores.")]
    BadName,
    #[error("A description may have at most {LONGEST_DESCRIPTION} characters.")]
    LongDescription,
    #[error("Another file is called {0}. Choose another name, or remove that one first.")]
    NameTaken(String),
    #[error("This very file is here already, as {0}.")]
    Known(String),
    #[error("That file has been removed.")]
    Gone,
}

impl From<JsValue> for ShelfError {
    fn from(thrown: JsValue) -> Self {
        WebError::from(thrown).into()
    }
}

type Result<T, E = ShelfError> = std::result::Result<T, E>;

/// A versioned JSON file. One that is damaged is moved aside, and is then missing.
pub async fn load_json<T: DeserializeOwned>(folder: &Folder, name: &str, kept: Kept) -> Result<Option<T>> {
    // A first write that was cut off leaves an empty file.
    let Some(bytes) = folder.read(name, 0..u64::MAX).await?.filter(|bytes| !bytes.is_empty()) else { return Ok(None) };
    let data = stored::open(&serde_json::from_slice(&bytes).unwrap_or_default(), kept.name, kept.version)?;
    if data.is_none() {
        folder.rename(name, &stored::aside(name)).await?;
    }
    Ok(data)
}

pub async fn save_json(folder: &Folder, name: &str, kept: Kept, data: &impl Serialize) -> Result<()> {
    Ok(folder.write(name, stored::seal(kept.version, data).to_string().as_bytes(), false).await?)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// SHA-256, in hex.
    pub digest: String,
    pub name: String,
    pub description: String,
    pub bytes: u64,
    /// Who may run it.
    pub agents: Vec<String>,
}

impl Module {
    pub fn allows(&self, agent: &str) -> bool {
        self.agents.iter().any(|allowed| allowed == agent || allowed == EVERY_AGENT)
    }

    pub async fn content(&self) -> Result<Blob> {
        folder().await?.blob(&format!("{}.wasm", self.digest)).await?.ok_or(ShelfError::Gone)
    }

    async fn save(&self) -> Result<()> {
        save_json(&folder().await?, &format!("{}.json", self.digest), WASM_FILES, self).await
    }
}

async fn folder() -> Result<Folder> {
    Ok(opfs::root().await?.folder(WASM_FILES.name, true).await?)
}

/// In order of name.
pub async fn list() -> Result<Vec<Module>> {
    let (folder, mut all) = (folder().await?, Vec::<Module>::new());
    for entry in folder.list("").await?.iter().filter(|entry| entry.name.ends_with(".json")) {
        all.extend(load_json(&folder, &entry.name, WASM_FILES).await?);
    }
    all.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(all)
}

/// Stores a file that no agent may run yet. It is never held in memory whole, and nothing in it is checked.
pub async fn add(file: &Blob, name: &str, description: &str) -> Result<()> {
    let (name, description, known) = (name.trim(), description.trim(), list().await?);
    if !(1..=LONGEST_NAME).contains(&name.len())
        || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    {
        return Err(ShelfError::BadName);
    }
    if description.chars().count() > LONGEST_DESCRIPTION {
        return Err(ShelfError::LongDescription);
    }
    if known.iter().any(|module| module.name == name) {
        return Err(ShelfError::NameTaken(name.into()));
    }
    // Chrome refuses to read a file that has changed since it was picked, so both passes see the same bytes.
    let (source, mut hash, mut at) = (file.unchecked_ref::<Source>(), Sha256::new(), 0.0);
    while at < file.size() {
        hash.update(Uint8Array::new(&source.slice(at, at + PART_BYTES).buffer().await?).to_vec());
        at += PART_BYTES;
    }
    let digest: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    if let Some(same) = known.into_iter().find(|module| module.digest == digest) {
        return Err(ShelfError::Known(same.name));
    }
    room::to_write(file.size() as u64).await?;
    let target: Target = folder().await?.file(&format!("{digest}.wasm"), true).await?.unchecked_into();
    source.stream().pipe_to(target.sink().await?).await?;
    Module { digest, name: name.into(), description: description.into(), bytes: file.size() as u64, agents: vec![] }
        .save()
        .await
}

pub async fn set_allowed(digest: &str, agent: &str, is_allowed: bool) -> Result<()> {
    let mut module: Module =
        load_json(&folder().await?, &format!("{digest}.json"), WASM_FILES).await?.ok_or(ShelfError::Gone)?;
    module.agents.retain(|allowed| allowed != agent);
    module.agents.extend(is_allowed.then(|| agent.into()));
    module.save().await
}

pub async fn remove(digest: &str) -> Result<()> {
    for kind in ["wasm", "json"] {
        folder().await?.remove(&format!("{digest}.{kind}")).await?;
    }
    Ok(())
}
