//! The gate for one raw command: what it must pass before it is sent, and what its result must lose.

use super::{
    Fault,
    methods::{self, Class},
    mirror::{Opens, Part, text},
    redact,
};
use crate::{
    Context,
    errors::Failure,
    gate::{Approval, Denial},
    platform::{TabId, WireError},
    tab::{ANSWER_MS, Tab},
};
use futures::future::LocalBoxFuture;
use serde_json::{Value, json};
use tabwire_page::text::{clip, quote};
use tabwire_protocol::{ErrorCode, ToolError, panel::Grant};

/// What the user approves, to let an agent's DevTools commands and events hold cookies.
const COOKIES: &str = "devtools_cookies";

/// A result as JSON text, once it comes.
pub type Sent = LocalBoxFuture<'static, Result<String, ToolError>>;

impl From<WireError> for ToolError {
    fn from(WireError { code, message, .. }: WireError) -> Self {
        // The gate names worlds by their unique id, which the client did not do.
        if message == "uniqueContextId not found" {
            return Fault::NoWorld.into();
        }
        ToolError::new(ErrorCode::Unusable, message).with_data(json!({"cdp_code": code}))
    }
}

pub fn class_of(method: &str) -> Result<Class, Fault> {
    methods::class_of(method).ok_or_else(|| Fault::NotListed(clip(method, 80)))
}

impl Tab {
    /// A command of our own, which needs no gate.
    pub(super) async fn ask_wire(&self, method: &str, params: Value) -> Result<Value, ToolError> {
        let platform = &self.engine().platform;
        let result = platform.runtime.within(ANSWER_MS, platform.wire.send(self.id, "", method, &params)).await;
        Ok(serde_json::from_str(&result.ok_or(Failure::Unresponsive(self.id))??).unwrap_or_default())
    }

    pub(super) async fn target_info(&self) -> Result<Value, ToolError> {
        Ok(self.ask_wire("Target.getTargetInfo", json!({})).await?["targetInfo"].take())
    }

    /// Opens the tab to raw commands, and gives its `TargetInfo`. Until it is detached, every document in it counts
    /// as one that a script has run in, and so takes no secret.
    pub(super) async fn tap(&self) -> Result<Value, ToolError> {
        let engine = self.engine();
        engine.refuse_near_secret(self.id).await?;
        self.attach().await?;
        let info = self.target_info().await?;
        {
            let mut mirrors = engine.devtools.mirrors.borrow_mut();
            let mirror = mirrors.entry(self.id).or_default();
            mirror.parts.entry(String::new()).or_default().info = info.clone();
            mirror.user = Some(self.context.clone());
        }
        engine.platform.wire.tap(self.id);
        engine.admit_script(self.id).await?;
        Ok(info)
    }
}

impl Context {
    /// Unlike a page, a request or frame raises no question.
    pub(super) fn may_see_resource(&self, url: &str) -> bool {
        match url.strip_prefix("ws") {
            Some(rest) => self.may_see_frame(&format!("http{rest}")),
            // A frame that has loaded nothing yet is at ":".
            None => url == ":" || url.starts_with("chrome-error:") || self.may_see_frame(url),
        }
    }

    pub(super) fn may_see_cookies(&self) -> bool {
        let grant = || Grant { agent: self.agent.to_string(), tool: Some(COOKIES.into()), site: None };
        self.engine.approves_unasked() || self.engine.settings.borrow().grants.contains(&grant())
    }

    pub(super) fn with_part<T>(
        &self,
        tab: TabId,
        part: &str,
        look: impl FnOnce(&Part, Opens) -> T,
    ) -> Result<T, Fault> {
        let mirrors = self.engine.devtools.mirrors.borrow();
        let part = mirrors.get(&tab).and_then(|mirror| mirror.parts.get(part)).ok_or(Fault::NoSession)?;
        let is_unlimited = !self.engine.limits_sites();
        Ok(look(part, &|origin| origin.map_or(is_unlimited, |origin| self.may_see_resource(origin))))
    }

    fn part_url(&self, tab: TabId, part: &str) -> Result<String, Fault> {
        self.with_part(tab, part, |part, _| text(&part.info["url"]).to_owned())
    }

    /// Chrome reports a cross-site frame before it has an address, when nobody can tell whether it is closed.
    pub(super) fn may_see_part(&self, tab: TabId, part: &str) -> bool {
        let is_unknown = |url: &str| url.is_empty() && !part.is_empty() && self.engine.limits_sites();
        self.part_url(tab, part).is_ok_and(|url| !is_unknown(&url) && self.may_see_resource(&url))
    }

    /// Admits where a command would send a tab, and gives the address as it was judged.
    pub(super) async fn admit_address(&self, written: &str) -> Result<String, ToolError> {
        let url = url::Url::parse(written).map_err(|_| Fault::NotAnAddress(quote(written, 100)))?;
        self.admit_page(url.as_str()).await?;
        Ok(url.into())
    }

    /// Passes the command through the gate and sends it. Its result is waited for apart, so the next can follow.
    pub(super) async fn send_raw(
        &self,
        tab: &Tab,
        part: &str,
        method: &str,
        mut params: Value,
    ) -> Result<Sent, ToolError> {
        let (engine, class) = (&self.engine, class_of(method)?);
        if class == Class::Navigation {
            self.admit_navigation(tab, method, &mut params).await?;
        }
        self.admit_class(tab, part, class, method, &mut params).await?;
        // These come last, since the page may have changed during any wait above.
        engine.admit_call()?;
        self.admit_page(&self.part_url(tab.id, "")?).await?;
        engine.refuse_near_secret(tab.id).await?;
        if !self.may_see_part(tab.id, part) {
            return Err(Denial::Site.into());
        }
        self.with_part(tab.id, part, |part, opens| admit_worlds(part, opens, method, &mut params))??;
        if class == Class::Kept {
            return Ok(Box::pin(async { Ok("{}".into()) }));
        }
        let sent = engine.platform.wire.send(tab.id, part, method, &params);
        let (context, tab, method) = (self.clone(), tab.id, method.to_owned());
        Ok(Box::pin(async move {
            let result = sent.await;
            if result.as_ref().is_err_and(|error| error.is_shut_out) {
                context.engine.on_detached(tab);
            }
            context.admit_result(tab, class, &method, result?).await
        }))
    }

    async fn admit_navigation(&self, tab: &Tab, method: &str, params: &mut Value) -> Result<(), ToolError> {
        if method == "Page.navigate" {
            params["url"] = self.admit_address(text(&params["url"])).await?.into();
        } else if method == "Page.navigateToHistoryEntry" {
            let history = tab.ask_wire("Page.getNavigationHistory", json!({})).await?;
            let wanted = params["entryId"].as_f64();
            let mut entries = history["entries"].as_array().into_iter().flatten();
            let entry = entries.find(|entry| entry["id"].as_f64() == wanted);
            self.admit_address(entry.map_or("", |entry| text(&entry["url"]))).await?;
        }
        Ok(())
    }

    async fn admit_class(
        &self,
        tab: &Tab,
        part: &str,
        class: Class,
        method: &str,
        params: &mut Value,
    ) -> Result<(), ToolError> {
        let engine = &self.engine;
        let future_script =
            if class == Class::FutureScript { &params["source"] } else { &params["scriptToEvaluateOnLoad"] };
        if engine.limits_sites() && !is_only_a_comment(text(future_script)) {
            return Err(Fault::FutureScript.into());
        }
        match class {
            Class::Files => return Err(Fault::LocalFiles.into()),
            Class::Input if params["data"]["files"].as_array().is_some_and(|files| !files.is_empty()) => {
                return Err(Fault::LocalFiles.into());
            }
            Class::Input => {
                if params["type"] != "mouseMoved" {
                    tab.admit_picture().await.map_err(|error| {
                        match error.message == Denial::FrameShown.to_string() {
                            true => Fault::ClosedFrame(method.into()).into(),
                            false => error,
                        }
                    })?;
                }
                tab.prime().await;
                tab.live.actor.replace(Some(self.agent.to_string()));
                tab.live.acted_at.set(engine.now());
                tab.live.submitted.set(params["type"] == "mouseReleased" || params["key"] == "Enter");
                if !text(&params["text"]).trim().is_empty() {
                    engine.set_unsent_input(tab.id, true);
                }
            }
            Class::Picture => tab.admit_picture().await?,
            Class::Tree if self.with_part(tab.id, part, Part::has_closed_frame)? => {
                return Err(Fault::ClosedFrame(method.into()).into());
            }
            Class::Cookies => self.admit_cookies(params).await?,
            Class::Plain if method == "Page.createIsolatedWorld" => {
                // The protocol's own spelling. Such a world could read any site's frames.
                params["grantUniveralAccess"] = false.into();
            }
            Class::Plain if params["requestId"].is_string() => {
                let is_hidden = |mirror: &super::Mirror| mirror.hidden_requests.contains(text(&params["requestId"]));
                if engine.devtools.mirrors.borrow().get(&tab.id).is_some_and(is_hidden) {
                    return Err(Denial::Site.into());
                }
                if let Some(url) = params["url"].as_str() {
                    params["url"] = self.admit_address(url).await?.into();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn may_see_cookie(&self, cookie: &Value) -> bool {
        let host = cookie["domain"].as_str().map(|domain| format!("https://{}", domain.trim_start_matches('.')));
        host.as_deref().into_iter().chain(cookie["url"].as_str()).all(|url| self.may_see(url))
    }

    async fn admit_cookies(&self, params: &mut Value) -> Result<(), ToolError> {
        let listed = params["cookies"].as_array().map_or(&[][..], Vec::as_slice);
        if !(self.may_see_cookie(params) && listed.iter().all(|cookie| self.may_see_cookie(cookie))) {
            return Err(Denial::Site.into());
        }
        params.as_object_mut().and_then(|params| params.remove("browserContextId"));
        let why = "It could read and change the cookies that keep you signed in, on every site that is open to agents.";
        self.approve(Approval::new(COOKIES, json!({}), why)).await
    }

    /// It waits for nothing unless a secret is near, so a result keeps its place among the events.
    async fn admit_result(&self, tab: TabId, class: Class, method: &str, result: String) -> Result<String, ToolError> {
        self.engine.refuse_near_secret(tab).await?;
        if self.part_url(tab, "").is_ok_and(|url| !self.may_see_resource(&url)) {
            return Err(Denial::Arrived(tab, Box::new(Denial::Site)).into());
        }
        let mut masked = result.clone();
        self.engine.secrets.mask(&mut masked);
        let lists_addresses = matches!(method, "Page.getFrameTree" | "Page.getNavigationHistory");
        if masked == result && !lists_addresses && class != Class::Cookies {
            return Ok(result);
        }
        let mut value: Value = serde_json::from_str(&result).map_err(|error| Failure::Browser(error.to_string()))?;
        self.engine.secrets.mask_value(&mut value);
        if lists_addresses {
            redact::addresses(&mut value, &|url| self.may_see_resource(url));
        }
        if let Some(Value::Array(cookies)) = value.get_mut("cookies") {
            cookies.retain(|cookie| self.may_see_cookie(cookie));
        }
        Ok(value.to_string())
    }
}

/// Clients make their own worlds by adding a script that does nothing.
fn is_only_a_comment(source: &str) -> bool {
    source
        .split(['\n', '\r', '\u{2028}', '\u{2029}'])
        .map(str::trim)
        .all(|line| line.is_empty() || line.starts_with("//"))
}

/// Every world that a command names, itself or through one of its objects, must be one that the agent may use.
fn admit_worlds(part: &Part, opens: Opens, method: &str, params: &mut Value) -> Result<(), Fault> {
    let arguments = params["arguments"].as_array().into_iter().flatten().map(|argument| &argument["objectId"]);
    for object in arguments.chain([&params["objectId"], &params["promiseObjectId"]]).filter(|id| !id.is_null()) {
        // An object's id is its isolate, its world and a count.
        let world = text(object).split('.').nth(1).and_then(|id| id.parse::<i64>().ok());
        part.world("id", &world.ok_or(Fault::NoWorld)?.into(), opens).ok_or(Fault::NoWorld)?;
    }
    for (name, key) in [("uniqueContextId", "uniqueId"), ("contextId", "id"), ("executionContextId", "id")] {
        if params[name].is_null() {
            continue;
        }
        let world = part.world(key, &params[name], opens).ok_or(Fault::NoWorld)?;
        // After a navigation the same number may mean another world, such as ours.
        if matches!(method, "Runtime.evaluate" | "Runtime.callFunctionOn") {
            params.as_object_mut().and_then(|params| params.remove(name));
            params["uniqueContextId"] = world["uniqueId"].clone();
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_hidden_world_is_refused_however_it_is_named() {
        let world = |id: u32, origin| json!({"id": id, "uniqueId": format!("u{id}"), "origin": origin});
        let part =
            Part { worlds: vec![world(1, "https://a.test"), world(2, "chrome-extension://abc")], ..Part::default() };
        let admitted =
            |mut params| admit_worlds(&part, &|_| true, "Runtime.callFunctionOn", &mut params).ok().map(|()| params);
        assert_eq!(admitted(json!({"executionContextId": 1})), Some(json!({"uniqueContextId": "u1"})));
        assert!(admitted(json!({"objectId": "-7.1.3", "arguments": [{"value": {"objectId": "x"}}]})).is_some());
        for params in [
            json!({"contextId": 2}),
            json!({"contextId": 2.0}),
            json!({"uniqueContextId": "u2"}),
            json!({"objectId": "-7.2.1"}),
            json!({"objectId": "-7.1.1", "arguments": [{"objectId": "-7.2.1"}]}),
        ] {
            assert_eq!(admitted(params), None);
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_comment_ends_at_any_line_break() {
        assert!(is_only_a_comment("") && is_only_a_comment("//# sourceURL=x\n"));
        assert!(!is_only_a_comment("// a\u{2028}go()") && !is_only_a_comment("//\rgo()"));
    }
}
