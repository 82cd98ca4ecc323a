//! The local folders that the user has granted. Only IndexedDB can keep their handles.

use crate::{WebError, broadcast, opfs::Folder};
use futures::StreamExt;
use js_sys::{Array, Function, JSON, Object, Promise, Reflect};
use std::cell::RefCell;
use tabwire_protocol::register::FOLDERS;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

type WebResult<T> = Result<T, WebError>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = indexedDB, js_name = open)]
    fn open_database(name: &str, version: u32) -> Result<Request, JsValue>;
    #[wasm_bindgen(catch, js_name = showDirectoryPicker)]
    fn show_picker(options: &JsValue) -> Result<Promise, JsValue>;

    /// An `IDBRequest` or an `IDBTransaction`.
    type Request;
    #[wasm_bindgen(method, getter)]
    fn result(this: &Request) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn error(this: &Request) -> JsValue;
    #[wasm_bindgen(method, js_name = addEventListener)]
    fn on(this: &Request, event: &str, listener: &Function);
    #[wasm_bindgen(method, js_name = objectStore)]
    fn store(this: &Request, name: &str) -> Store;

    type Database;
    #[wasm_bindgen(method, js_name = createObjectStore)]
    fn create_store(this: &Database, name: &str);
    #[wasm_bindgen(method, catch)]
    fn transaction(this: &Database, store: &str, mode: &str) -> Result<Request, JsValue>;
    #[wasm_bindgen(method)]
    fn close(this: &Database);

    type Store;
    #[wasm_bindgen(method, catch, js_name = getAll)]
    fn all(this: &Store) -> Result<Request, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn put(this: &Store, value: &Object, key: &str) -> Result<Request, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn delete(this: &Store, key: &str) -> Result<Request, JsValue>;

    #[wasm_bindgen(method, getter, js_name = name)]
    fn own_name(this: &Folder) -> String;
    #[wasm_bindgen(method, js_name = queryPermission)]
    fn query_permission(this: &Folder, options: &JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = requestPermission)]
    fn request_permission(this: &Folder, options: &JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = isSameEntry)]
    fn is_same(this: &Folder, other: &Folder) -> Promise;
}

thread_local! {
    /// Chrome forgets a folder's permission as soon as nobody holds a handle to it.
    static HELD: RefCell<Vec<Granted>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone)]
pub struct Granted {
    /// The first part of every path in it.
    pub name: String,
    pub folder: Folder,
    pub is_writable: bool,
}

fn mode(is_writable: bool) -> JsValue {
    JSON::parse(if is_writable { r#"{"mode":"readwrite"}"# } else { r#"{"mode":"read"}"# }).unwrap_or_default()
}

async fn ended(request: &Request, well: &str, badly: &str) -> WebResult<()> {
    let ending = Promise::new(&mut |resolve, reject| {
        request.on(well, &resolve);
        request.on(badly, &reject);
    });
    JsFuture::from(ending).await.map(drop).map_err(|_| request.error().into())
}

/// Gives the request's result once it is stored.
async fn transact(mode: &str, ask: impl FnOnce(Store) -> Result<Request, JsValue>) -> WebResult<JsValue> {
    let opening = open_database(FOLDERS.name, FOLDERS.version as u32)?;
    let upgrading: Request = opening.clone().unchecked_into();
    let create = Closure::<dyn Fn()>::new(move || {
        upgrading.result().unchecked_into::<Database>().create_store(FOLDERS.name);
    });
    opening.on("upgradeneeded", create.into_js_value().unchecked_ref());
    ended(&opening, "success", "error").await?;
    let database: Database = opening.result().unchecked_into();
    let transaction = database.transaction(FOLDERS.name, mode)?;
    let request = ask(transaction.store(FOLDERS.name));
    // It closes once the transaction has ended.
    database.close();
    ended(&transaction, "complete", "abort").await?;
    Ok(request?.result())
}

/// In order of name.
pub async fn all() -> WebResult<Vec<Granted>> {
    let read = |stored: JsValue| {
        let field = |name: &str| Reflect::get(&stored, &name.into()).unwrap_or_default();
        Granted {
            name: field("name").as_string().unwrap_or_default(),
            folder: field("folder").unchecked_into(),
            is_writable: field("is_writable").is_truthy(),
        }
    };
    let stored: Array = transact("readonly", |store| store.all()).await?.unchecked_into();
    HELD.set(stored.iter().map(read).collect());
    Ok(HELD.with_borrow(Vec::clone))
}

/// Keeps every folder's permission for as long as this page is open.
pub async fn hold() {
    let mut changes = broadcast::received(FOLDERS.name);
    loop {
        let _ = all().await;
        changes.next().await;
    }
}

pub async fn get(name: &str) -> WebResult<Option<Granted>> {
    Ok(all().await?.into_iter().find(|granted| granted.name == name))
}

/// Its files stay as they are.
pub async fn remove(name: &str) -> WebResult<()> {
    transact("readwrite", |store| store.delete(name)).await.map(drop)
}

/// Has the person pick a folder, and keeps it. It works only in a page, just after a click.
pub async fn pick(is_writable: bool) -> WebResult<()> {
    let folder: Folder = match JsFuture::from(show_picker(&mode(is_writable))?).await.map_err(WebError::from) {
        Err(error) if error.name == "AbortError" => return Ok(()),
        picked => picked?.unchecked_into(),
    };
    let others = all().await?;
    for other in &others {
        if JsFuture::from(folder.is_same(&other.folder)).await.is_ok_and(|same| same.is_truthy()) {
            return Granted { name: other.name.clone(), folder, is_writable }.save().await;
        }
    }
    // A drive's root is named for its separator.
    let own = folder.own_name().replace(['/', '\\', ':'], "");
    let own = if own.is_empty() { "drive".to_owned() } else { own };
    let mut names = [own.clone()].into_iter().chain((2..).map(|number| format!("{own}-{number}")));
    let name = names.find(|name| others.iter().all(|other| other.name != *name)).unwrap_or_default();
    Granted { name, folder, is_writable }.save().await
}

impl Granted {
    pub async fn save(&self) -> WebResult<()> {
        let stored = Object::new();
        Reflect::set(&stored, &"name".into(), &self.name.as_str().into())?;
        Reflect::set(&stored, &"folder".into(), &self.folder)?;
        Reflect::set(&stored, &"is_writable".into(), &self.is_writable.into())?;
        transact("readwrite", |store| store.put(&stored, &self.name)).await?;
        broadcast::send(FOLDERS.name, "");
        all().await.map(drop)
    }

    /// Whether Chrome lets it be read, or written, now. By default that ends when the extension's last tab closes.
    pub async fn is_open(&self, to_write: bool) -> bool {
        JsFuture::from(self.folder.query_permission(&mode(to_write))).await.is_ok_and(|state| state == "granted")
    }

    /// Has Chrome ask the person. It works only in a page, just after a click.
    pub async fn reopen(&self) -> WebResult<bool> {
        Ok(JsFuture::from(self.folder.request_permission(&mode(self.is_writable))).await? == "granted")
    }
}
