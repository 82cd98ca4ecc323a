//! Runs a compiled module as a WASI command.

use crate::{
    disk::{Disk, FileId},
    error::{Error, Result},
    js::{self, Suspending},
    memory_cap::MEMORY_BYTES,
    preview1::System,
};
use futures::{FutureExt, StreamExt, channel::mpsc};
use js_sys::{Array, Function, Object, Promise, Proxy, WebAssembly};
use tabwire_page::text;
use tabwire_web::WebError;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

const WASI: &str = "wasi_snapshot_preview1";

pub struct Ended {
    pub exit_code: u32,
    pub stdout: FileId,
    pub stderr: String,
    /// Its memory never shrinks, so this is the most that it held.
    pub memory_bytes: u64,
}

/// An import's name, its arguments, and the function that lets the module go on.
type Request = (String, Array, Function);

pub fn not_command(thrown: JsValue) -> Error {
    Error::NotCommand(text::clip(&text::tidy(&WebError::from(thrown).message), 300))
}

fn imports(module: &WebAssembly::Module, requests: mpsc::UnboundedSender<Request>) -> Result<Object> {
    let all = Object::new();
    for import in WebAssembly::Module::imports(module) {
        let [from, name, kind] =
            ["module", "name", "kind"].map(|key| js::get(&import, key).as_string().unwrap_or_default());
        if from != WASI || kind != "function" {
            return Err(Error::NotCommand(format!("it imports {}", text::quote(&format!("{from}.{name}"), 100))));
        }
        let (requests, called) = (requests.clone(), name.clone());
        let trap = Closure::<dyn Fn(JsValue, JsValue, Array) -> Promise>::new(move |_, _, args: Array| {
            Promise::new(&mut |resume, _| drop(requests.unbounded_send((called.clone(), args.clone(), resume))))
        });
        // A closure takes only so many arguments, while a proxy's trap gets any number as one array.
        let trap = trap.into_js_value();
        js::set(&all, &name, Suspending::new(&Proxy::new(&trap, &js::object("apply", &trap))));
    }
    Ok(js::object(WASI, all))
}

pub async fn run(module: &WebAssembly::Module, args: Vec<String>, stdin: FileId, disk: &mut Disk) -> Result<Ended> {
    let (sender, mut requests) = mpsc::unbounded();
    let instance = JsFuture::from(WebAssembly::instantiate_module(module, &imports(module, sender)?))
        .await
        .map_err(not_command)?;
    let export = |name: &str| js::get(&js::get(&instance, "exports"), name);
    let (Ok(start), Ok(memory)) =
        (export("_start").dyn_into::<Function>(), export("memory").dyn_into::<WebAssembly::Memory>())
    else {
        return Err(Error::NotCommand("it must export _start and memory".into()));
    };
    let stdout = disk.make();
    let mut system = System::new(disk, memory.clone(), args, stdin, stdout);
    let mut running =
        JsFuture::from(Promise::from(js::promising(&start).call0(&JsValue::NULL).map_err(not_command)?)).fuse();
    let ended = loop {
        let (name, args, resume) = futures::select_biased! {
            request = requests.select_next_some() => request,
            ended = running => break ended.map(|_| 0),
        };
        let numbers: Vec<_> = args
            .iter()
            .map(|arg| {
                arg.as_f64()
                    .map_or_else(|| i64::try_from(arg).unwrap_or(0) as u64, |small| (small as i32 as u32).into())
            })
            .collect();
        if name == "proc_exit" {
            break Ok(numbers.first().map_or(0, |code| *code as u32));
        }
        let errno = system.call(&name, &numbers).await?;
        let _ = resume.call1(&JsValue::NULL, &errno.into());
    };
    let stderr = String::from_utf8_lossy(&system.stderr).into_owned();
    let memory_bytes = js::get(&memory.buffer(), "byteLength").as_f64().unwrap_or(0.0) as u64;
    match ended {
        Ok(exit_code) => Ok(Ended { exit_code, stdout, stderr, memory_bytes }),
        Err(_) if stderr.contains("memory allocation of") || memory_bytes == MEMORY_BYTES => Err(Error::OutOfMemory),
        Err(thrown) => Err(Error::Crashed {
            why: text::clip(&WebError::from(thrown).message, 200),
            mebibytes: memory_bytes >> 20,
            stderr: text::defang(&text::clip(&stderr, 2000)),
        }),
    }
}
