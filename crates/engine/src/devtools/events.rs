//! Chrome's events: each updates the mirror, passes the gate, and goes to the sessions that asked for it.

use super::{
    client::{Client, Place},
    methods,
    mirror::text,
    redact,
};
use crate::{Context, Engine, platform::WireEvent};
use serde_json::json;
use std::rc::Rc;

impl Engine {
    pub(crate) fn on_wire_event(self: &Rc<Self>, mut event: WireEvent) {
        let tab = event.tab;
        let user = self.devtools.mirrors.borrow().get(&tab).and_then(|mirror| mirror.user.clone());
        // A world that ends can be judged only before it leaves the mirror, and one that begins only after.
        let is_end = event.method == "Runtime.executionContextDestroyed";
        let was_shown = is_end && user.as_ref().is_some_and(|user| user.shows_world_of(&event));
        self.devtools.mirrors.borrow_mut().entry(tab).or_default().record(&event.part, &event.method, &event.params);
        let Some(user) = user else { return };

        // Chrome may not list a new document yet when it tells of it, so it is marked again as it loads.
        let loading =
            ["Page.frameNavigated", "Page.domContentEventFired", "Page.frameStoppedLoading", "Target.attachedToTarget"];
        if loading.contains(&event.method.as_str()) {
            self.spawn(async move |engine| {
                // Back can bring a document with a secret into the tab.
                if engine.admit_script(tab).await.is_err() {
                    engine.withdraw_tab(tab);
                }
            });
        }
        let is_open = |part: &str| user.may_see_part(tab, part);
        if !is_open("") {
            return self.withdraw_tab(tab);
        }
        let mut clients = self.devtools.clients();
        clients.retain(|client| client.targets.borrow().contains_key(&tab));
        if event.method == "Target.detachedFromTarget" || event.method == "Page.frameNavigated" {
            let is_over = |place: &Place| matches!(place, Place::Page(of, part) if *of == tab && !is_open(part));
            clients.iter().for_each(|client| client.detach_where(is_over));
        }
        let is_shown = was_shown || user.shows_world_of(&event);
        if user.admit_request(&event) && is_shown && is_open(&event.part) && !clients.is_empty() {
            user.redact(&mut event);
            clients.iter().for_each(|client| client.hear(&event));
        }
    }
}

impl Context {
    fn shows_world_of(&self, WireEvent { tab, part, params, .. }: &WireEvent) -> bool {
        let ids = [
            &params["context"]["id"],
            &params["executionContextId"],
            &params["exceptionDetails"]["executionContextId"],
        ];
        ids.into_iter().find(|id| !id.is_null()).is_none_or(|id| {
            self.with_part(*tab, part, |part, opens| part.world("id", id, opens).is_some()).unwrap_or(false)
        })
    }

    /// A request is hidden from the first event that shows it going to a closed address.
    fn admit_request(&self, WireEvent { tab, part, method, params }: &WireEvent) -> bool {
        let Some(id) = params["requestId"].as_str() else { return true };
        let urls = [&params["request"]["url"], &params["response"]["url"], &params["url"]];
        let is_closed = urls.iter().filter_map(|url| url.as_str()).any(|url| !self.may_see_resource(url));
        let mut mirrors = self.engine.devtools.mirrors.borrow_mut();
        let hidden = &mut mirrors.entry(*tab).or_default().hidden_requests;
        if is_closed {
            hidden.insert(id.into());
        }
        let release = |method, params| drop(self.engine.platform.wire.send(*tab, part, method, &params));
        match &**method {
            // These name no address, and can come before the event that does.
            _ if method.ends_with("ExtraInfo") && self.engine.limits_sites() => {}
            _ if !hidden.contains(id) => return true,
            "Fetch.requestPaused" => release("Fetch.continueRequest", json!({"requestId": id})),
            "Fetch.authRequired" => {
                let answer = json!({"requestId": id, "authChallengeResponse": {"response": "CancelAuth"}});
                release("Fetch.continueWithAuth", answer);
            }
            _ => {}
        }
        false
    }

    fn redact(&self, WireEvent { method, params, .. }: &mut WireEvent) {
        if method.starts_with("Network.") || method.starts_with("Fetch.") {
            if !self.may_see_cookies() {
                redact::cookies(params, method.ends_with("ExtraInfo") || method.contains("webSocket"));
            }
            // A client would wait for the events that are held back.
            for flag in ["hasExtraInfo", "redirectHasExtraInfo"].into_iter().filter(|_| self.engine.limits_sites()) {
                params.get_mut(flag).into_iter().for_each(|flag| *flag = false.into());
            }
        }
        if self.engine.limits_sites() && !method.starts_with("Runtime.") {
            redact::addresses(params, &|url| self.may_see_resource(url));
        }
        self.engine.secrets.mask_value(params);
    }
}

impl Client {
    fn hear(self: &Rc<Self>, WireEvent { tab, part, method, params }: &WireEvent) {
        let (tab, place) = (*tab, Place::Page(*tab, part.clone()));
        let hears =
            |session: &super::client::Session| methods::is_heard(method, |domain| session.enabled.contains(domain));
        let is_of_tree =
            method.starts_with("DOM.") || method.starts_with("CSS.") || method.starts_with("Accessibility.");
        if is_of_tree && self.context.with_part(tab, part, super::mirror::Part::has_closed_frame).unwrap_or(true) {
            return;
        }
        for session in self.sessions_where(|session| session.place == place && hears(session)) {
            self.emit(&session, method, params);
        }
        // A frame is announced when it comes, or else once its address is known.
        let parent = match &**method {
            "Target.attachedToTarget" => Some(part.clone()),
            "Page.frameNavigated" | "Runtime.executionContextCreated" => {
                self.context.with_part(tab, part, |frame, _| frame.parent.clone()).ok().flatten()
            }
            _ => None,
        };
        if let Some(parent) = parent {
            let place = Place::Page(tab, parent.clone());
            for session in self.sessions_where(|session| session.place == place && session.auto_attach) {
                self.attach_frames(&session, tab, &parent);
            }
        }
        match &**method {
            "Page.frameNavigated" | "Page.navigatedWithinDocument" if part.is_empty() => {
                if let Ok(url) = self.context.with_part(tab, "", |page, _| text(&page.info["url"]).to_owned()) {
                    self.update(tab, |info| info["url"] = url.into());
                }
            }
            "Page.loadEventFired" if part.is_empty() => {
                let client = self.clone();
                self.engine().spawn(async move |_| drop(client.refresh(tab).await));
            }
            _ => {}
        }
    }
}
