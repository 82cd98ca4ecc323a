//! The engine's driver, as DevTools commands through `chrome.debugger`.

use crate::{demo_shop, js};
use async_trait::async_trait;
use futures::future::join_all;
use serde_json::{Value, json};
use std::{cell::RefCell, collections::HashMap, rc::Rc};
use tabwire_engine::platform::{
    BrowserError, BrowserResult, Chooser, Clip, Departure, Driver, History, Input, Key, TabId, World,
};
use tabwire_protocol::tools::{Button, ImageFormat};
use wasm_bindgen::{JsCast, JsValue};

/// A script that runs this long without yielding is ended.
const BUSY_SCRIPT_MS: u32 = 10_000;
const OBJECTS: &str = "tabwire";

#[derive(Default)]
pub struct Session {
    pub top_frame: String,
    /// The engine wants every event as it came.
    pub tapped: bool,
    /// Each frame's own world: its frame, its origin and its handle.
    pub worlds: Vec<(String, String, World)>,
}

pub type Sessions = Rc<RefCell<HashMap<TabId, Session>>>;

pub struct DevTools(pub Sessions);

/// Sends a command to a tab, or to the session of a cross-site frame in it.
pub fn send_to(
    tab: TabId,
    session: Option<&str>,
    method: &str,
    params: Value,
) -> impl Future<Output = BrowserResult<JsValue>> + use<> {
    let target = session.map_or_else(|| json!({"tabId": tab}), |session| json!({"tabId": tab, "sessionId": session}));
    js::call_js("debugger.sendCommand", js::to_js(&json!([target, method, params])).unchecked_ref())
}

fn send(tab: TabId, method: &str, params: Value) -> impl Future<Output = BrowserResult<JsValue>> + use<> {
    send_to(tab, None, method, params)
}

/// Starts the events of one session, and attaches to the cross-site frames inside it.
pub fn listen(tab: TabId, session: Option<&str>) -> Vec<impl Future<Output = BrowserResult<JsValue>> + use<>> {
    let commands = [
        ("Page.enable", json!({})),
        ("Runtime.enable", json!({})),
        // Only the fact of a request is wanted, so Chrome need keep no bodies.
        ("Network.enable", json!({"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1})),
        ("Page.setInterceptFileChooserDialog", json!({"enabled": true})),
        (
            "Target.setAutoAttach",
            json!({"autoAttach": true, "flatten": true, "waitForDebuggerOnStart": false, "filter": [{"type": "iframe"}]}),
        ),
    ];
    commands.into_iter().map(|(method, params)| send_to(tab, session, method, params)).collect()
}

async fn connect(tab: TabId) -> BrowserResult<()> {
    match js::run("debugger.attach", json!([{"tabId": tab}, "1.3"])).await {
        // An earlier worker of ours attached. Starting afresh has Chrome report the frames again.
        Err(BrowserError::Other(why)) if why.contains("already attached") => {
            js::run("debugger.detach", json!([{"tabId": tab}])).await?;
            js::run("debugger.attach", json!([{"tabId": tab}, "1.3"])).await
        }
        attached => attached,
    }
}

/// A tab that was restored or reloaded in the background has no size until it is shown, so nothing in it can be hit.
async fn give_size(tab: TabId) -> BrowserResult<()> {
    let own: Value = js::call("tabs.get", json!([tab])).await?;
    if own["width"] == 0 {
        let front: Value = js::call("tabs.query", json!([{"active": true, "windowId": own["windowId"]}])).await?;
        let size =
            json!({"width": front[0]["width"], "height": front[0]["height"], "deviceScaleFactor": 0, "mobile": false});
        send(tab, "Emulation.setDeviceMetricsOverride", size).await?;
    }
    Ok(())
}

fn commands_for(input: &Input) -> Vec<(&'static str, Value)> {
    let mask = |button: Button| {
        [Button::Left, Button::Right, Button::Middle].iter().position(|it| *it == button).map_or(0, |bit| 1 << bit)
    };
    let mouse = |params: Value| vec![("Input.dispatchMouseEvent", params)];
    match input {
        Input::Move { to, held } => mouse(
            json!({"type": "mouseMoved", "x": to.x, "y": to.y, "button": held.map_or("none", Button::as_str), "buttons": held.map_or(0, mask), "force": if held.is_some() { 0.5 } else { 0.0 }}),
        ),
        Input::Down { at, button, count } => mouse(
            json!({"type": "mousePressed", "x": at.x, "y": at.y, "button": button, "buttons": mask(*button), "clickCount": count, "force": 0.5}),
        ),
        Input::Up { at, button, count } => mouse(
            json!({"type": "mouseReleased", "x": at.x, "y": at.y, "button": button, "buttons": 0, "clickCount": count}),
        ),
        Input::Wheel { at, dx, dy } => {
            mouse(json!({"type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": dx, "deltaY": dy}))
        }
        Input::Drag { phase, at, data } => {
            let kind = ["dragEnter", "dragOver", "drop"][*phase as usize];
            vec![("Input.dispatchDragEvent", json!({"type": kind, "x": at.x, "y": at.y, "data": data}))]
        }
        Input::Text(text) => vec![("Input.insertText", json!({"text": text}))],
        Input::Key(Key { key, code, key_code, text, modifiers, command }) => {
            let event = |kind: &str| json!({"type": kind, "key": key, "code": code, "windowsVirtualKeyCode": key_code, "modifiers": modifiers});
            let mut down = event(if text.is_some() { "keyDown" } else { "rawKeyDown" });
            down["text"] = text.as_deref().unwrap_or("").into();
            down["commands"] = command.as_slice().into();
            vec![("Input.dispatchKeyEvent", down), ("Input.dispatchKeyEvent", event("keyUp"))]
        }
    }
}

/// The text of what a script threw, if it did.
fn thrown(reply: &JsValue) -> Option<String> {
    let details = Some(js::get(reply, "exceptionDetails")).filter(JsValue::is_object)?;
    Some(
        crate::devtools_events::exception_text(&details)
            .lines()
            .take_while(|line| !line.trim_start().starts_with("at "))
            .collect::<Vec<_>>()
            .join(" "),
    )
}

#[async_trait(?Send)]
impl Driver for DevTools {
    async fn attach(&self, tab: TabId) -> BrowserResult<()> {
        connect(tab).await?;
        self.0.borrow_mut().insert(tab, Session::default());
        let target = send(tab, "Target.getTargetInfo", json!({}));
        let waking = [
            send(tab, "Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
            // No frame of this ever comes, but it keeps a background tab drawing at the full rate.
            send(
                tab,
                "Page.startScreencast",
                json!({"format": "jpeg", "quality": 1, "maxWidth": 16, "maxHeight": 16, "everyNthFrame": 100_000}),
            ),
        ];
        let listening = listen(tab, None);
        let target = target.await?;
        self.0.borrow_mut().entry(tab).or_default().top_frame = js::text(&target, "targetInfo.targetId");
        demo_shop::expect(tab, &js::text(&target, "targetInfo.url")).await;
        let (woken, listening, _) = futures::join!(join_all(waking), join_all(listening), give_size(tab));
        woken
            .into_iter()
            .chain(listening)
            .find(|done| matches!(done, Err(BrowserError::Detached | BrowserError::NoTab | BrowserError::ForeignFrame)))
            .map_or(Ok(()), |failed| failed.map(drop))
    }

    async fn prime(&self, tab: TabId) -> BrowserResult<()> {
        send(tab, "Page.captureScreenshot", json!({"format": "jpeg", "quality": 1})).await.map(drop)
    }

    async fn detach(&self, tab: TabId) -> BrowserResult<()> {
        self.0.borrow_mut().remove(&tab);
        js::run("debugger.detach", json!([{"tabId": tab}])).await
    }

    async fn attached_tabs(&self) -> BrowserResult<Vec<TabId>> {
        let targets: Vec<Value> = js::call("debugger.getTargets", json!([])).await?;
        Ok(targets
            .iter()
            .filter(|target| target["attached"] == true)
            .filter_map(|target| target["tabId"].as_i64()?.try_into().ok())
            .collect())
    }

    async fn close(&self, tab: TabId) -> BrowserResult<()> {
        let target = match send(tab, "Target.getTargetInfo", json!({})).await {
            Err(BrowserError::Detached) => {
                connect(tab).await.map(|()| send(tab, "Target.getTargetInfo", json!({})))?.await?
            }
            target => target?,
        };
        match send(tab, "Target.closeTarget", json!({"targetId": js::text(&target, "targetInfo.targetId")})).await {
            Err(BrowserError::Detached) => Ok(()),
            closed => closed.map(drop),
        }
    }

    async fn navigate(&self, tab: TabId, url: &str) -> BrowserResult<Departure> {
        demo_shop::expect(tab, url).await;
        let reply = send(tab, "Page.navigate", json!({"url": url})).await?;
        Ok(match js::get(&reply, "errorText").as_string().filter(|error| !error.is_empty()) {
            _ if js::get(&reply, "isDownload").is_truthy() => Departure::Download,
            Some(error) => Departure::Failed(error),
            None if js::get(&reply, "loaderId").is_string() => Departure::NewDocument,
            None => Departure::SameDocument,
        })
    }

    async fn stop_loading(&self, tab: TabId) -> BrowserResult<()> {
        send(tab, "Page.stopLoading", json!({})).await.map(drop)
    }

    async fn history(&self, tab: TabId) -> BrowserResult<History> {
        js::from_js(send(tab, "Page.getNavigationHistory", json!({})).await?)
    }

    async fn go_to_entry(&self, tab: TabId, entry: i64) -> BrowserResult<()> {
        send(tab, "Page.navigateToHistoryEntry", json!({"entryId": entry})).await.map(drop)
    }

    async fn reload(&self, tab: TabId) -> BrowserResult<()> {
        send(tab, "Page.reload", json!({})).await.map(drop)
    }

    async fn input(&self, tab: TabId, events: &[Input]) -> BrowserResult<()> {
        let sent = events.iter().flat_map(commands_for).map(|(method, params)| send(tab, method, params));
        join_all(sent).await.into_iter().try_for_each(|reply| reply.map(drop))
    }

    async fn answer_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> BrowserResult<()> {
        send(tab, "Page.handleJavaScriptDialog", json!({"accept": accept, "promptText": text.unwrap_or("")}))
            .await
            .map(drop)
    }

    async fn intercept_drags(&self, tab: TabId, on: bool) -> BrowserResult<()> {
        send(tab, "Input.setInterceptDrags", json!({"enabled": on})).await.map(drop)
    }

    async fn answer_chooser(&self, tab: TabId, chooser: &Chooser, function: &str, files: Value) -> BrowserResult<bool> {
        // `showOpenFilePicker` has no field behind it.
        let Some(node) = chooser.node else { return Ok(false) };
        let session = chooser.session.as_deref();
        let field = send_to(tab, session, "DOM.resolveNode", json!({"backendNodeId": node})).await?;
        let call = json!({"objectId": js::text(&field, "object.objectId"), "functionDeclaration": function, "arguments": [{"value": files}]});
        Ok(js::get(&send_to(tab, session, "Runtime.callFunctionOn", call).await?, "result.value").is_truthy())
    }

    fn worlds(&self, tab: TabId) -> Vec<(String, World)> {
        let sessions = self.0.borrow();
        let Some(session) = sessions.get(&tab) else { return Vec::new() };
        let mut worlds: Vec<_> = session.worlds.iter().collect();
        worlds.sort_by_key(|(frame, ..)| *frame != session.top_frame);
        worlds.into_iter().map(|(_, origin, world)| (origin.clone(), world.clone())).collect()
    }

    async fn evaluate(&self, tab: TabId, world: Option<&World>, script: &str) -> BrowserResult<Result<Value, String>> {
        let session = world.and_then(|world| world.session.as_deref());
        let run = |expression: &str| {
            // As in the console, `await` works at the top and `const` may be declared again.
            let mut params = json!({"expression": expression, "replMode": true, "awaitPromise": true, "silent": true, "objectGroup": OBJECTS, "timeout": BUSY_SCRIPT_MS});
            if let Some(world) = world {
                params["contextId"] = world.context.into();
            }
            send_to(tab, session, "Runtime.evaluate", params)
        };
        let is_object_literal =
            script.trim_start().starts_with('{') && script.trim_end().ends_with('}') && !script.contains(';');
        let mut reply = match run(&if is_object_literal { format!("({script})") } else { script.into() }).await {
            Err(BrowserError::Other(why)) if why.contains("terminated") => {
                return Ok(Err("nothing, but ran for 10 s without yielding and was ended".into()));
            }
            reply => reply?,
        };
        // A syntax error means that nothing has run yet.
        if thrown(&reply).is_some_and(|error| error == "SyntaxError: Illegal return statement") {
            reply = run(&format!("(async () => {{{script}\n}})()")).await?;
        }
        if let Some(object) = js::get(&reply, "result.objectId").as_string() {
            if thrown(&reply).is_none() {
                let function =
                    String::from(js::global("glue.plainValue").unchecked_into::<js_sys::Function>().to_string());
                let call = json!({"objectId": object, "functionDeclaration": function, "awaitPromise": true, "returnByValue": true, "silent": true});
                reply = send_to(tab, session, "Runtime.callFunctionOn", call).await?;
            }
            drop(send_to(tab, session, "Runtime.releaseObjectGroup", json!({"objectGroup": OBJECTS})));
        }
        Ok(match (thrown(&reply), js::get(&reply, "result.unserializableValue").as_string()) {
            (Some(error), _) => Err(error),
            (_, Some(special)) => Ok(special.into()),
            _ => Ok(js::from_js(js::get(&reply, "result.value"))?),
        })
    }

    async fn screenshot(&self, tab: TabId, format: ImageFormat, clip: Option<Clip>) -> BrowserResult<String> {
        let mut params = json!({"format": format, "quality": 75, "optimizeForSpeed": true});
        if let Some(Clip { x, y, width, height, scale, beyond_viewport }) = clip {
            // Chrome counts a clip in pixels of the window, which differ from CSS pixels under zoom.
            let zoom: f64 = js::call("tabs.getZoom", json!([tab])).await?;
            params["clip"] =
                json!({"x": x * zoom, "y": y * zoom, "width": width * zoom, "height": height * zoom, "scale": scale});
            params["captureBeyondViewport"] = beyond_viewport.into();
        }
        Ok(js::text(&send(tab, "Page.captureScreenshot", params).await?, "data"))
    }

    async fn archive(&self, tab: TabId) -> BrowserResult<String> {
        Ok(js::text(&send(tab, "Page.captureSnapshot", json!({})).await?, "data"))
    }

    async fn print_to_pdf(&self, tab: TabId, landscape: bool) -> BrowserResult<String> {
        Ok(js::text(
            &send(tab, "Page.printToPDF", json!({"landscape": landscape, "printBackground": true})).await?,
            "data",
        ))
    }
}
