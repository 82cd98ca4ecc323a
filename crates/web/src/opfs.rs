//! Files by path, in the extension's private file system or under any other folder handle.

use crate::WebError;
use js_sys::{Array, Object, Reflect, Uint8Array};
use std::ops::Range;
use wasm_bindgen::prelude::*;

type WebResult<T> = Result<T, WebError>;

/// What reading a [`Blob`] throws once its file has been replaced or removed.
const STALE: [&str; 2] = ["NotReadableError", "NotFoundError"];
const MOST_READS: u32 = 5;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "storage"], js_name = getDirectory)]
    async fn private_root() -> Result<JsValue, JsValue>;

    /// A `FileSystemDirectoryHandle`.
    #[derive(Clone)]
    pub type Folder;
    #[wasm_bindgen(method, catch, js_name = getDirectoryHandle)]
    async fn child_folder(this: &Folder, name: &str, options: &Object) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = getFileHandle)]
    async fn child_file(this: &Folder, name: &str, options: &Object) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = removeEntry)]
    async fn remove_child(this: &Folder, name: &str, options: &Object) -> Result<(), JsValue>;
    #[wasm_bindgen(method, js_name = values)]
    fn children(this: &Folder) -> JsValue;
    #[wasm_bindgen(catch, js_namespace = Array, js_name = fromAsync)]
    async fn collect(iterator: JsValue) -> Result<JsValue, JsValue>;

    /// A `FileSystemFileHandle`.
    pub type FileHandle;
    #[wasm_bindgen(method, getter)]
    fn name(this: &FileHandle) -> String;
    #[wasm_bindgen(method, getter)]
    fn kind(this: &FileHandle) -> String;
    #[wasm_bindgen(method, catch, js_name = getFile)]
    async fn content(this: &FileHandle) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = createWritable)]
    async fn draft(this: &FileHandle, options: &Object) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = move)]
    async fn move_to(this: &FileHandle, folder: &Folder, name: &str) -> Result<(), JsValue>;

    /// A file's content as it was at one moment.
    pub type Blob;
    #[wasm_bindgen(method, getter)]
    pub fn size(this: &Blob) -> f64;
    #[wasm_bindgen(method, getter = lastModified)]
    pub fn modified(this: &Blob) -> f64;
    #[wasm_bindgen(method)]
    fn slice(this: &Blob, start: f64, end: f64) -> Blob;
    #[wasm_bindgen(method, catch, js_name = arrayBuffer)]
    async fn buffer(this: &Blob) -> Result<JsValue, JsValue>;

    /// Chrome writes to a copy, which takes the file's place only when it is closed.
    type Draft;
    #[wasm_bindgen(method, catch)]
    async fn seek(this: &Draft, position: f64) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn write(this: &Draft, bytes: &Uint8Array) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn close(this: &Draft) -> Result<(), JsValue>;
}

pub struct Entry {
    pub name: String,
    pub is_folder: bool,
}

fn option(name: &str, on: bool) -> Object {
    let options = Object::new();
    let _ = Reflect::set(&options, &name.into(), &on.into());
    options
}

fn unless_missing<T>(result: WebResult<T>) -> WebResult<Option<T>> {
    match result {
        Err(error) if error.name == "NotFoundError" => Ok(None),
        other => other.map(Some),
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Whoever writes there asks for [`crate::room`] first.
pub async fn root() -> WebResult<Folder> {
    crate::room::minimum().await?;
    Ok(private_root().await?.unchecked_into())
}

impl Blob {
    /// As much of `range` as it has.
    pub async fn read(&self, range: Range<u64>) -> WebResult<Vec<u8>> {
        let part = self.slice(self.size().min(range.start as f64), self.size().min(range.end as f64));
        Ok(Uint8Array::new(&part.buffer().await?).to_vec())
    }
}

/// Paths are names joined by `/`. Chrome refuses `.` and `..` as names, so none leads out of the folder.
impl Folder {
    pub async fn folder(&self, path: &str, create: bool) -> WebResult<Folder> {
        let mut at = self.clone();
        for name in path.split('/').filter(|name| !name.is_empty()) {
            at = at.child_folder(name, &option("create", create)).await?.unchecked_into();
        }
        Ok(at)
    }

    pub async fn file(&self, path: &str, create: bool) -> WebResult<FileHandle> {
        let (above, name) = split(path);
        Ok(self.folder(above, create).await?.child_file(name, &option("create", create)).await?.unchecked_into())
    }

    pub async fn blob(&self, path: &str) -> WebResult<Option<Blob>> {
        unless_missing(async { Ok(self.file(path, false).await?.content().await?.unchecked_into()) }.await)
    }

    /// As much of `range` as the file has. If another context replaces the file meanwhile, the new one is read.
    pub async fn read(&self, path: &str, range: Range<u64>) -> WebResult<Option<Vec<u8>>> {
        let mut tries = 1..MOST_READS;
        loop {
            let Some(blob) = self.blob(path).await? else { return Ok(None) };
            match blob.read(range.clone()).await {
                Err(error) if STALE.contains(&&*error.name) && tries.next().is_some() => {}
                read => return read.map(Some),
            }
        }
    }

    /// All of it or nothing, though a file that is new may be left empty. Appending copies the file.
    pub async fn write(&self, path: &str, bytes: &[u8], append: bool) -> WebResult<()> {
        let file = self.file(path, true).await?;
        let draft: Draft = file.draft(&option("keepExistingData", append)).await?.unchecked_into();
        if append {
            draft.seek(file.content().await?.unchecked_into::<Blob>().size()).await?;
        }
        draft.write(&Uint8Array::from(bytes)).await?;
        Ok(draft.close().await?)
    }

    /// In order of name. A missing folder is empty.
    pub async fn list(&self, path: &str) -> WebResult<Vec<Entry>> {
        let Some(folder) = unless_missing(self.folder(path, false).await)? else { return Ok(Vec::new()) };
        let children: Array = collect(folder.children()).await?.unchecked_into();
        let mut entries: Vec<_> = (children.iter().map(JsCast::unchecked_into::<FileHandle>))
            .map(|child| Entry { name: child.name(), is_folder: child.kind() == "directory" })
            .filter(|entry| !entry.name.ends_with(".crswap"))
            .collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// The path of every file in this folder, at any depth.
    pub async fn files(&self, path: &str) -> WebResult<Vec<String>> {
        let (mut folders, mut files) = (vec![path.to_owned()], Vec::new());
        while let Some(folder) = folders.pop() {
            for entry in self.list(&folder).await? {
                let path = if folder.is_empty() { entry.name } else { format!("{folder}/{}", entry.name) };
                if entry.is_folder { &mut folders } else { &mut files }.push(path);
            }
        }
        Ok(files)
    }

    /// Moves a file, without copying it.
    pub async fn rename(&self, from: &str, to: &str) -> WebResult<()> {
        let (above, name) = split(to);
        Ok(self.file(from, false).await?.move_to(&self.folder(above, true).await?, name).await?)
    }

    /// A folder goes with all that it holds. What is missing is no error.
    pub async fn remove(&self, path: &str) -> WebResult<()> {
        let (above, name) = split(path);
        let removing =
            async { Ok(self.folder(above, false).await?.remove_child(name, &option("recursive", true)).await?) };
        unless_missing(removing.await).map(drop)
    }
}
