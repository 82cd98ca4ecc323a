//! Turns DevTools events into the few that the engine knows. A busy page sends thousands, so only needed fields are read.

use crate::{
    devtools::{Sessions, listen},
    js::{self, get, text},
};
use js_sys::Array;
use tabwire_engine::platform::{Chooser, NativeDialog, PageEvent, RequestKind, TabId, World};
use wasm_bindgen::JsValue;

pub fn translate(
    sessions: &Sessions,
    tab: TabId,
    session: Option<String>,
    method: &str,
    params: &JsValue,
) -> Option<PageEvent> {
    let mut sessions = sessions.borrow_mut();
    let state = sessions.get_mut(&tab)?;
    let is_top = || session.is_none() && text(params, "frameId") == state.top_frame;
    let id = || text(params, "requestId");
    let source = |path: &str| {
        let context = get(params, path).as_f64().map(|id| id as i64);
        let own = state.worlds.iter().find(|(.., world)| world.session == session && Some(world.context) == context);
        own.map(|(_, origin, _)| origin.clone()).unwrap_or_default()
    };
    Some(match method {
        "Network.requestWillBeSent" => PageEvent::RequestStarted {
            kind: match text(params, "type").as_str() {
                "Document" if is_top() => RequestKind::TopDocument,
                "Document" => RequestKind::FrameDocument,
                // A worker's script has no loader, and its end is reported to the worker.
                "Script" | "Stylesheet" if !text(params, "loaderId").is_empty() => RequestKind::Code,
                "XHR" | "Fetch" => RequestKind::Data,
                _ => return None,
            },
            id: id(),
            method: text(params, "request.method"),
            source: text(params, "documentURL"),
            url: Some(text(params, "request.url")).filter(|url| url.starts_with("http"))?,
        },
        "Network.responseReceived" => {
            PageEvent::Response { id: id(), status: get(params, "response.status").as_f64()? as u32 }
        }
        "Network.loadingFinished" => PageEvent::RequestEnded { id: id(), error: None },
        "Network.loadingFailed" => PageEvent::RequestEnded { id: id(), error: Some(text(params, "errorText")) },
        "Page.frameRequestedNavigation"
            if is_top() && text(params, "disposition") == "currentTab" && text(params, "url").starts_with("http") =>
        {
            PageEvent::Leaving
        }
        "Page.frameStartedNavigating"
            if is_top() && !text(params, "navigationType").to_lowercase().contains("samedocument") =>
        {
            PageEvent::Leaving
        }
        "Page.frameNavigated" if session.is_none() && get(params, "frame.parentId").is_undefined() => {
            state.top_frame = text(params, "frame.id");
            let unreachable = get(params, "frame.unreachableUrl").as_string();
            PageEvent::Committed {
                failed: unreachable.is_some(),
                url: unreachable.unwrap_or_else(|| text(params, "frame.url") + &text(params, "frame.urlFragment")),
                restored: text(params, "type") == "BackForwardCacheRestore",
            }
        }
        "Page.navigatedWithinDocument" if is_top() => PageEvent::Moved { url: text(params, "url") },
        "Page.domContentEventFired" if session.is_none() => PageEvent::Parsed,
        "Page.loadEventFired" if session.is_none() => PageEvent::Loaded,
        "Page.frameStoppedLoading" if is_top() => PageEvent::Stopped,
        "Page.javascriptDialogOpening" => PageEvent::DialogOpened(NativeDialog {
            kind: text(params, "type"),
            message: text(params, "message"),
            default_text: text(params, "defaultPrompt"),
            source: text(params, "url"),
        }),
        "Page.javascriptDialogClosed" => PageEvent::DialogClosed,
        "Page.fileChooserOpened" => PageEvent::ChooserOpened(Chooser {
            session,
            node: get(params, "backendNodeId").as_f64().map(|node| node as i64),
            multiple: text(params, "mode") == "selectMultiple",
        }),
        "Page.downloadWillBegin" => {
            PageEvent::DownloadStarted { url: text(params, "url"), name: text(params, "suggestedFilename") }
        }
        "Page.windowOpen" => PageEvent::Opening,
        "Input.dragIntercepted" => PageEvent::DragStarted(js::from_js(get(params, "data")).ok()?),
        "Inspector.targetCrashed" if session.is_none() => PageEvent::Crashed,
        "Runtime.exceptionThrown" => PageEvent::Threw {
            error: Some(exception_text(&get(params, "exceptionDetails")))
                .filter(|error| !error.contains("chrome-extension://"))?,
            source: source("exceptionDetails.executionContextId"),
        },
        "Runtime.consoleAPICalled" => {
            let words: Vec<_> =
                Array::from(&get(params, "args")).iter().take(20).map(|argument| describe(&argument)).collect();
            PageEvent::Console {
                level: text(params, "type"),
                text: words.join(" "),
                source: source("executionContextId"),
            }
        }
        "Fetch.requestPaused" if session.is_none() => {
            crate::demo_shop::answer(tab, params);
            return None;
        }
        _ => {
            track_frames(state, tab, session, method, params);
            return None;
        }
    })
}

fn track_frames(
    state: &mut crate::devtools::Session,
    tab: TabId,
    session: Option<String>,
    method: &str,
    params: &JsValue,
) {
    let number = |path: &str| get(params, path).as_f64().map_or(-1, |id| id as i64);
    match method {
        "Target.attachedToTarget" => {
            let listening = futures::future::join_all(listen(tab, Some(&text(params, "sessionId"))));
            wasm_bindgen_futures::spawn_local(async { drop(listening.await) });
        }
        "Target.detachedFromTarget" => {
            state.worlds.retain(|(.., world)| world.session != get(params, "sessionId").as_string())
        }
        "Runtime.executionContextCreated" if get(params, "context.auxData.isDefault").is_truthy() => {
            let frame = text(params, "context.auxData.frameId");
            state.worlds.retain(|(other, ..)| *other != frame);
            state.worlds.push((
                frame,
                text(params, "context.origin"),
                World { session, context: number("context.id") },
            ));
        }
        "Runtime.executionContextDestroyed" => {
            state.worlds.retain(|(.., world)| world.session != session || world.context != number("executionContextId"))
        }
        "Runtime.executionContextsCleared" => state.worlds.retain(|(.., world)| world.session != session),
        _ => {}
    }
}

pub fn exception_text(details: &JsValue) -> String {
    Some(get(details, "exception"))
        .filter(JsValue::is_object)
        .map_or_else(|| text(details, "text"), |thrown| describe(&thrown))
}

/// A remote object as the console would show it on one line.
fn describe(object: &JsValue) -> String {
    let value = get(object, "value");
    let properties = get(object, "preview.properties");
    if properties.is_object() && text(object, "subtype") != "error" {
        let pairs: Vec<_> = Array::from(&properties)
            .iter()
            .map(|property| format!("{}: {}", text(&property, "name"), text(&property, "value")))
            .collect();
        return format!("{{{}}}", pairs.join(", "));
    }
    let plain = || js_sys::JSON::stringify(&value).ok().and_then(|json| json.as_string());
    value
        .as_string()
        .or_else(|| get(object, "description").as_string())
        .or_else(plain)
        .unwrap_or_else(|| "undefined".into())
}
