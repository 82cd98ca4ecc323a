//! Plays the browser target for a client: `Target` and `Browser` commands over its agent's tabs, and no others.

use super::{
    Fault,
    client::{Client, Command, Place, Session},
    mirror::text,
};
use crate::{
    Context, gate,
    platform::TabId,
    tab::{Intent, Tab},
};
use serde_json::{Value, json};
use std::rc::Rc;
use tabwire_page::text::clip;
use tabwire_protocol::ToolError;

const RECOVERY_TRIES: u32 = 4;

pub struct Target {
    /// While it is held, the tab stays attached and awake.
    held: Rc<Tab>,
    /// Chrome's `TargetInfo`.
    pub info: Value,
    pub setup: Vec<(String, Value)>,
    /// Chrome has detached the debugger, as it does when a password manager shows its menu.
    is_lost: bool,
}

fn tab_layer(page: &Value) -> Value {
    let mut info = page.clone();
    (info["type"], info["targetId"]) = ("tab".into(), format!("TAB{}", text(&page["targetId"])).into());
    info
}

fn browser_info() -> Value {
    json!({"targetId": "browser", "type": "browser", "title": "", "url": "", "attached": true, "canAccessOpener": false})
}

impl Client {
    pub async fn play(
        self: &Rc<Self>,
        context: &Context,
        command: &Command,
        place: Place,
        params: &Value,
    ) -> Result<Value, ToolError> {
        let session = command.session();
        let own = match place {
            Place::Tab(tab) | Place::Page(tab, _) => Some(tab),
            Place::Browser => None,
        };
        let named = || match params["targetId"].as_str() {
            Some(id) => self.tab_of(id),
            None => own.ok_or(Fault::NoTarget),
        };
        Ok(match &*command.method {
            "Browser.getVersion" => {
                let agent = self.engine().platform.wire.user_agent();
                let product = agent.split(' ').find(|word| word.contains("Chrome/")).unwrap_or("Chrome/0");
                json!({"protocolVersion": "1.3", "product": product, "revision": "", "userAgent": agent, "jsVersion": ""})
            }
            "Browser.getWindowForTarget" => {
                json!({"windowId": self.held(named()?).await?.info.window_id, "bounds": {"windowState": "normal"}})
            }
            // The window, the focus and the download folder are the user's. Clients cannot start without these.
            "Browser.setDownloadBehavior" | "Browser.setWindowBounds" | "Runtime.runIfWaitingForDebugger" => json!({}),
            "Target.activateTarget" => {
                self.make_current(named()?);
                json!({})
            }
            "Target.getBrowserContexts" => json!({"browserContextIds": []}),
            "Target.createBrowserContext" => return Err(Fault::NoContexts.into()),
            "Target.getTargets" => {
                self.sync().await;
                let tabs: Vec<_> = self.targets.borrow().keys().copied().collect();
                let infos = futures::future::join_all(tabs.into_iter().map(|tab| self.refresh(tab))).await;
                json!({"targetInfos": infos.into_iter().flatten().collect::<Vec<_>>()})
            }
            "Target.getTargetInfo" => match (&place, params["targetId"].as_str()) {
                (Place::Browser, None) => json!({"targetInfo": browser_info()}),
                (Place::Page(tab, part), None) if !part.is_empty() => {
                    json!({"targetInfo": context.with_part(*tab, part, |part, _| part.info.clone())?})
                }
                _ => json!({"targetInfo": self.refresh(named()?).await.ok_or(Fault::NoTarget)?}),
            },
            "Target.setDiscoverTargets" => {
                self.sync().await;
                if self.switch(session, "Target", params["discover"] == true) && params["discover"] == true {
                    let pages = self.targets.borrow().values().map(|target| target.info.clone()).collect::<Vec<_>>();
                    for info in params["filter"].is_array().then(browser_info).into_iter().chain(pages) {
                        self.emit(session, "Target.targetCreated", &json!({"targetInfo": info}));
                    }
                }
                json!({})
            }
            "Target.setAutoAttach" => {
                if place == Place::Browser {
                    let skips_pages = |rule: &Value| rule["type"] == "page" && rule["exclude"] == true;
                    self.is_layered.set(params["filter"].as_array().is_some_and(|rules| rules.iter().any(skips_pages)));
                    self.sync().await;
                }
                self.set_auto_attach(session, &place, params["autoAttach"] == true);
                json!({})
            }
            "Target.attachToBrowserTarget" => {
                json!({"sessionId": self.attach(session, Place::Browser, &browser_info())})
            }
            "Target.attachToTarget" if params["targetId"] == "browser" => {
                json!({"sessionId": self.attach(session, Place::Browser, &browser_info())})
            }
            "Target.attachToTarget" => {
                self.sync().await;
                let tab = named()?;
                let info = self.refresh(tab).await.ok_or(Fault::NoTarget)?;
                json!({"sessionId": self.attach(session, Place::Page(tab, String::new()), &info)})
            }
            "Target.detachFromTarget" => {
                let id = Some(text(&params["sessionId"])).filter(|id| !id.is_empty()).ok_or(Fault::NoSession)?;
                self.detach(id).then(|| json!({})).ok_or(Fault::NoSession)?
            }
            "Target.createTarget" => json!({"targetId": self.create(context, text(&params["url"])).await?}),
            "Target.closeTarget" | "Page.close" => {
                let tab = named()?;
                self.engine().close_tab(tab).await?;
                self.release(tab);
                json!({"success": true})
            }
            other => return Err(Fault::NotListed(clip(other, 80)).into()),
        })
    }

    fn tab_of(&self, target_id: &str) -> Result<TabId, Fault> {
        let id = target_id.strip_prefix("TAB").unwrap_or(target_id);
        self.targets
            .borrow()
            .iter()
            .find(|(_, target)| target.info["targetId"] == id)
            .map(|(tab, _)| *tab)
            .ok_or(Fault::NoTarget)
    }

    async fn create(self: &Rc<Self>, context: &Context, url: &str) -> Result<Value, ToolError> {
        let url = if gate::is_blank(url) { None } else { Some(context.admit_address(url).await?) };
        let (engine, agent) = (self.engine(), context.agent.clone());
        let tab = engine.platform.browser.create_tab().await?.id;
        engine.change_agents(|agents| agents.adopt(&agent, tab));
        engine.spawn(async move |engine| engine.group(&agent, tab).await);
        self.make_current(tab);
        self.sync().await;
        let held = self.held(tab).await?;
        let target_id = self.targets.borrow().get(&tab).map(|target| target.info["targetId"].clone());
        if let Some(url) = url {
            // As in Chrome, a page that fails to load is still a target.
            let _ = held.ask_wire("Page.navigate", json!({"url": url})).await;
        }
        Ok(target_id.ok_or(Fault::NoTarget)?)
    }

    pub fn sync_soon(self: &Rc<Self>) {
        let client = self.clone();
        self.engine().spawn(async move |_| client.sync().await);
    }

    /// Makes the client's targets those of its agent's tabs that it may see.
    pub async fn sync(&self) {
        let _one_at_a_time = self.syncing.lock().await;
        let engine = self.engine();
        let owned: Vec<_> = engine.agents.borrow().tabs_of(&self.context.agent).map(|(tab, _)| tab).collect();
        let known: Vec<_> = self.targets.borrow().iter().map(|(tab, target)| (*tab, target.is_lost)).collect();
        for (tab, is_lost) in &known {
            if !owned.contains(tab) || (*is_lost && !self.recover(*tab).await) {
                self.release(*tab);
            }
        }
        let new = owned.into_iter().filter(|tab| !known.iter().any(|(known, _)| known == tab));
        for target in futures::future::join_all(new.map(|tab| self.take_up(tab))).await.into_iter().flatten() {
            if self.is_open() {
                self.announce(target);
            }
        }
    }

    async fn take_up(&self, tab: TabId) -> Option<Target> {
        let engine = self.engine();
        let url = engine.platform.browser.tab(tab).await.ok()?.url;
        (self.is_open() && engine.admit_call().is_ok() && self.context.may_see_resource(&url)).then_some(())?;
        let held = Rc::new(self.context.hold(tab, Intent::Wait).await.ok()?);
        held.tap().await.ok()?;
        drop(held.prime());
        Some(Target { held, info: Value::Null, setup: Vec::new(), is_lost: false })
    }

    fn announce(&self, target: Target) {
        let tab = target.held.id;
        // The mirror has followed the tab since it was tapped.
        let info = self.context.with_part(tab, "", |part, _| part.info.clone());
        let Some(info) = info.ok().filter(|info| self.context.may_see_resource(text(&info["url"]))) else { return };
        self.targets.borrow_mut().insert(tab, Target { info: info.clone(), ..target });
        self.tell_discoverers("Target.targetCreated", &json!({"targetInfo": info}));
        for session in self.sessions_where(|session| session.place == Place::Browser && session.auto_attach) {
            self.attach_tab(&session, tab, &info);
        }
    }

    fn tell_discoverers(&self, method: &str, params: &Value) {
        for session in self.sessions_where(|session| session.enabled.contains("Target")) {
            self.emit(&session, method, params);
        }
    }

    pub fn update(&self, tab: TabId, change: impl FnOnce(&mut Value)) -> Option<Value> {
        let mut info = self.targets.borrow().get(&tab)?.info.clone();
        change(&mut info);
        self.engine().secrets.mask_value(&mut info);
        if std::mem::replace(&mut self.targets.borrow_mut().get_mut(&tab)?.info, info.clone()) != info {
            self.tell_discoverers("Target.targetInfoChanged", &json!({"targetInfo": info}));
        }
        Some(info)
    }

    /// Chrome sends no event for a new title.
    pub async fn refresh(&self, tab: TabId) -> Option<Value> {
        let held = self.targets.borrow().get(&tab)?.held.clone();
        let now = held.target_info().await.ok().filter(|now| self.context.may_see_resource(text(&now["url"])));
        self.update(tab, |info| now.into_iter().for_each(|mut now| info["title"] = now["title"].take()))
    }

    pub async fn held(&self, tab: TabId) -> Result<Rc<Tab>, Fault> {
        if self.targets.borrow().get(&tab).is_some_and(|target| target.is_lost) {
            self.sync().await;
        }
        self.targets.borrow().get(&tab).map(|target| target.held.clone()).ok_or(Fault::NoTarget)
    }

    pub fn lose(self: &Rc<Self>, tab: TabId) {
        if let Some(target) = self.targets.borrow_mut().get_mut(&tab) {
            target.is_lost = true;
            self.sync_soon();
        }
    }

    /// An attach can slip in before the other extension's frame has loaded, and then fails at a later step.
    async fn recover(&self, tab: TabId) -> bool {
        for _ in 0..RECOVERY_TRIES {
            if self.attach_again(tab).await.is_ok() {
                return true;
            }
            self.engine().on_detached(tab);
        }
        false
    }

    /// Repeats the client's set-up too. Its handles died with the old session, which it is told.
    async fn attach_again(&self, tab: TabId) -> Result<(), ToolError> {
        let engine = self.engine();
        engine.admit_call()?;
        engine.platform.browser.tab(tab).await?;
        let (held, setup) = {
            let targets = self.targets.borrow();
            let target = targets.get(&tab).ok_or(Fault::NoTarget)?;
            (target.held.clone(), target.setup.clone())
        };
        self.detach_where(|place| matches!(place, Place::Page(of, part) if *of == tab && !part.is_empty()));
        let page = Place::Page(tab, String::new());
        held.tap().await?;
        let hearing = self.sessions_where(|session| session.place == page && session.enabled.contains("Runtime"));
        for session in &hearing {
            self.switch(session, "Runtime", false);
            self.emit(session, "Runtime.executionContextsCleared", &json!({}));
        }
        self.targets
            .borrow_mut()
            .get_mut(&tab)
            .into_iter()
            .for_each(|target| target.is_lost = !held.live.attached.get());
        hearing.iter().for_each(|session| self.tell_worlds(session, tab, ""));
        for (method, params) in setup {
            drop(self.context.send_raw(&held, "", &method, params).await?);
        }
        for session in self.sessions_where(|session| session.place == page && session.auto_attach) {
            self.attach_frames(&session, tab, "");
        }
        Ok(())
    }

    /// Takes the tab from the client. The last to let go detaches it, which undoes all that was set up there.
    pub fn release(&self, tab: TabId) {
        let Some(Target { held, info, setup, .. }) = self.targets.borrow_mut().remove(&tab) else { return };
        self.detach_where(|place| matches!(place, Place::Tab(of) | Place::Page(of, _) if *of == tab));
        self.tell_discoverers("Target.targetDestroyed", &json!({"targetId": info["targetId"]}));
        if held.live.users.get() == 1 {
            self.engine().rest(tab, &held.live);
        }
        // If the tab stays attached, its requests must not wait for a client that has gone.
        if setup.iter().any(|(method, _)| method == "Fetch.enable") {
            drop(self.engine().platform.wire.send(tab, "", "Fetch.disable", &json!({})));
        }
    }

    fn set_auto_attach(&self, session: &str, place: &Place, on: bool) {
        let was = self.sessions.borrow_mut().get_mut(session).map(|it| std::mem::replace(&mut it.auto_attach, on));
        if !on || was != Some(false) {
            return;
        }
        let pages: Vec<_> = self.targets.borrow().iter().map(|(tab, target)| (*tab, target.info.clone())).collect();
        match place {
            Place::Browser => pages.iter().for_each(|(tab, info)| self.attach_tab(session, *tab, info)),
            Place::Tab(own) => pages.iter().filter(|(tab, _)| tab == own).for_each(|(tab, info)| {
                self.attach(session, Place::Page(*tab, String::new()), info);
            }),
            Place::Page(tab, part) => self.attach_frames(session, *tab, part),
        }
    }

    fn attach_tab(&self, session: &str, tab: TabId, info: &Value) {
        match self.is_layered.get() {
            true => self.attach(session, Place::Tab(tab), &tab_layer(info)),
            false => self.attach(session, Place::Page(tab, String::new()), info),
        };
    }

    /// Gives `session` one of its own for each open cross-site frame in its part that has none yet.
    pub fn attach_frames(&self, session: &str, tab: TabId, part: &str) {
        let frames = self.engine().devtools.mirrors.borrow().get(&tab).map(|mirror| mirror.children(part));
        for frame in frames.into_iter().flatten() {
            let Ok(info) = self.context.with_part(tab, &frame, |frame, _| frame.info.clone()) else { continue };
            let is_open = self.context.may_see_part(tab, &frame);
            let place = Place::Page(tab, frame);
            let has_one =
                !self.sessions_where(|it| it.place == place && it.parent.as_deref() == Some(session)).is_empty();
            if !has_one && is_open {
                self.attach(session, place, &info);
            }
        }
    }

    fn attach(&self, parent: &str, place: Place, info: &Value) -> String {
        self.last_session.set(self.last_session.get() + 1);
        let id = format!("{:032X}", self.last_session.get());
        let session = Session::new(place, Some(parent.into()), text(&info["targetId"]).into());
        self.sessions.borrow_mut().insert(id.clone(), session);
        let params = json!({"sessionId": id, "targetInfo": info, "waitingForDebugger": false});
        self.emit(parent, "Target.attachedToTarget", &params);
        id
    }

    pub fn detach_where(&self, fits: impl Fn(&Place) -> bool) {
        for session in self.sessions_where(|session| fits(&session.place)) {
            self.detach(&session);
        }
    }

    /// Gives whether there was such a session.
    fn detach(&self, id: &str) -> bool {
        for child in self.sessions_where(|session| session.parent.as_deref() == Some(id)) {
            self.detach(&child);
        }
        let Some(Session { parent, target_id, .. }) = self.sessions.borrow_mut().remove(id) else { return false };
        let params = json!({"sessionId": id, "targetId": target_id});
        self.emit(&parent.unwrap_or_default(), "Target.detachedFromTarget", &params);
        true
    }
}
