//! Living beside the user: agents' tabs stay in the background, rest when idle and are tidied away.

use crate::{
    Engine,
    platform::{PageEvent, TabId},
    tab::{Live, News, op},
};
use std::rc::Rc;
use tabwire_protocol::ToolError;

/// How long a tab stays attached and awake after its last step: in the background, and under the user's eyes.
const QUIET_MS: f64 = 30_000.0;
const QUIET_IN_FRONT_MS: f64 = 5_000.0;
const SWEEP_MS: f64 = 2_500.0;
/// How often Chrome restarts a stopped worker, at work and at rest. A store copy gets 30 s at best.
const WAKE_AT_WORK_MS: f64 = 1_000.0;
const WAKE_AT_REST_MS: f64 = 30_000.0;
/// What a page does this soon after a step is put down to that step.
const AFTERMATH_MS: f64 = 3_000.0;
const MAX_ALERTS_CLOSED: u32 = 20;

impl Engine {
    pub(crate) fn live(self: &Rc<Self>, tab: TabId) -> Rc<Live> {
        let live = self.live.borrow_mut().entry(tab).or_default().clone();
        live.used_at.set(self.now());
        if !self.sweeping.replace(true) {
            self.spawn(async |engine| engine.sweep().await);
        }
        live
    }

    fn known_live(&self, tab: TabId) -> Option<Rc<Live>> {
        self.live.borrow().get(&tab).cloned()
    }

    fn is_in_front(&self, tab: TabId) -> bool {
        self.fronts.borrow().last() == Some(&tab)
    }

    fn is_at_work(&self, live: &Live) -> bool {
        live.acting.get() > 0 || self.now() - live.acted_at.get() < AFTERMATH_MS
    }

    /// An earlier worker may have left tabs attached, which nothing would ever let go.
    pub(crate) fn take_over_tabs(self: &Rc<Self>) {
        self.spawn(async |engine| {
            let _ = engine.platform.browser.keep_waking(WAKE_AT_REST_MS).await;
            for tab in engine.platform.driver.attached_tabs().await.unwrap_or_default() {
                engine.live(tab).inherited.set(true);
            }
        });
    }

    async fn sweep(self: &Rc<Self>) {
        let _ = self.platform.browser.keep_waking(WAKE_AT_WORK_MS).await;
        loop {
            self.platform.runtime.sleep(SWEEP_MS).await;
            let awake: Vec<_> = self
                .live
                .borrow()
                .iter()
                .filter(|(_, live)| live.is_awake())
                .map(|(tab, live)| (*tab, live.clone()))
                .collect();
            if awake.is_empty() {
                break;
            }
            for (tab, live) in awake {
                let quiet = if self.is_in_front(tab) && live.attached.get() { QUIET_IN_FRONT_MS } else { QUIET_MS };
                if live.users.get() == 0 && self.now() - live.used_at.get() > quiet {
                    self.rest(tab, &live);
                }
            }
        }
        self.sweeping.set(false);
        self.save_agents();
        let _ = self.platform.browser.keep_waking(WAKE_AT_REST_MS).await;
    }

    /// Detaches, and stops the collector's log.
    pub(crate) fn rest(self: &Rc<Self>, tab: TabId, live: &Live) {
        // Detaching would strand an open dialog and hang the tab.
        if live.activity.borrow().dialog.is_some() {
            return;
        }
        let was_attached = live.attached.get() | live.inherited.take();
        self.on_detached(tab);
        live.used_at.set(0.0);
        let documents = live.observed.take();
        self.spawn(async move |engine| {
            if was_attached {
                let _ = engine.platform.driver.detach(tab).await;
            }
            let request = op::request(&[op::rest()]);
            let rests =
                documents.iter().map(|document| engine.platform.browser.ask_collector(tab, Some(document), &request));
            engine.platform.runtime.within(1000.0, futures::future::join_all(rests)).await;
        });
    }

    pub(crate) fn rest_all_tabs(self: &Rc<Self>) {
        let all: Vec<_> = self.live.borrow().iter().map(|(tab, live)| (*tab, live.clone())).collect();
        all.into_iter().for_each(|(tab, live)| self.rest(tab, &live));
    }

    pub(crate) fn on_detached(&self, tab: TabId) {
        self.devtools.on_detached(tab);
        if let Some(live) = self.known_live(tab) {
            live.attached.set(false);
            live.primed.take();
            live.activity.borrow_mut().lose_sight();
            live.signal.notify();
        }
    }

    pub(crate) fn on_page_event(self: &Rc<Self>, tab: TabId, mut event: PageEvent) {
        let Some(live) = self.known_live(tab) else { return };
        self.secrets.mask_event(&mut event);
        let is_agents = !self.is_in_front(tab) || self.is_at_work(&live);
        match &event {
            // An alert has one answer, so asking the agent for it would only cost a round trip.
            PageEvent::DialogOpened(dialog)
                if dialog.kind == "alert"
                    && is_agents
                    && !self.devtools.is_driving(tab)
                    && live.activity.borrow().alerts_closed < MAX_ALERTS_CLOSED =>
            {
                live.activity.borrow_mut().note_closed_alert(dialog);
                self.spawn(async move |engine| drop(engine.platform.driver.answer_dialog(tab, true, None).await));
                return live.signal.notify();
            }
            PageEvent::DialogOpened(_) if is_agents => live.stays_behind_until.set(self.now() + 1000.0),
            PageEvent::Committed { .. } => {
                self.refs.borrow_mut().forget_tab(tab);
                live.observed.take();
                self.secrets.page_gone(tab);
                live.frame_ids.take();
                // A drawing that the old page never finished would only be waited for in vain.
                live.primed.borrow_mut().take_if(|priming| priming.peek().is_none());
                self.set_unsent_input(tab, false);
            }
            PageEvent::Response { id, status: 200..300 }
                if live.activity.borrow().is_sending(id) && live.submitted.get() =>
            {
                self.set_unsent_input(tab, false);
            }
            _ => {}
        }
        let is_prompted = live.acting.get() > 0;
        let matters = live.activity.borrow_mut().record(event, self.now(), is_prompted);
        self.hush_if_denied(&mut live.activity.borrow_mut());
        if matters {
            live.signal.notify();
        }
    }

    pub(crate) fn set_unsent_input(self: &Rc<Self>, tab: TabId, unsent: bool) {
        if self.agents.borrow().tabs.get(&tab).is_some_and(|owned| owned.unsent_input != unsent) {
            self.change_agents(|agents| agents.tabs.entry(tab).or_default().unsent_input = unsent);
        }
    }

    /// The tab will stay open when its agent leaves.
    pub(crate) fn leave_to_user(self: &Rc<Self>, tab: TabId) {
        self.change_agents(|agents| agents.tabs.get_mut(&tab).into_iter().for_each(|owned| owned.users_now = true));
    }

    pub(crate) fn show_tab(self: &Rc<Self>, tab: TabId) {
        self.leave_to_user(tab);
        self.spawn(async move |engine| drop(engine.platform.browser.activate_tab(tab, true).await));
    }

    pub(crate) fn on_tab_activated(self: &Rc<Self>, tab: TabId) {
        // Chrome brings a tab forward by itself when it is a new popup, or asks "Leave site?".
        let is_intrusion = self.known_live(tab).is_some_and(|live| self.now() < live.stays_behind_until.get());
        let users = self.fronts.borrow().last().copied().filter(|front| *front != tab);
        if let Some(users) = users.filter(|_| is_intrusion) {
            return self.spawn(async move |engine| drop(engine.platform.browser.activate_tab(users, false).await));
        }
        let mut fronts = self.fronts.borrow_mut();
        fronts.retain(|front| *front != tab);
        fronts.push(tab);
        if fronts.len() > 8 {
            fronts.remove(0);
        }
        drop(fronts);
        self.leave_to_user(tab);
    }

    pub(crate) fn on_tab_opened(self: &Rc<Self>, tab: TabId, opener: TabId) {
        let Some(source) = self.known_live(opener) else { return };
        self.fronts.borrow_mut().retain(|front| *front != tab);
        let owner = self.agents.borrow().owner(opener).filter(|_| !self.is_in_front(opener)).map(str::to_owned);
        let Some(agent) = owner.or_else(|| source.actor.borrow().clone().filter(|_| self.is_at_work(&source))) else {
            return;
        };
        self.change_agents(|agents| agents.adopt(&agent, tab));
        let popup = self.live(tab);
        popup.is_popup.set(true);
        popup.stays_behind_until.set(self.now() + 1000.0);
        source.activity.borrow_mut().add_news(News::Tab(tab));
        source.signal.notify();
        let users = self.fronts.borrow().last().copied();
        self.spawn(async move |engine| {
            let browser = &engine.platform.browser;
            let (Ok(popup), Ok(source)) = futures::join!(browser.tab(tab), browser.tab(opener)) else { return };
            let is_window = popup.window_id != source.window_id;
            if let Some(users) = users {
                let _ = browser.activate_tab(users, is_window).await;
            }
            if !is_window {
                engine.group(&agent, tab).await;
            }
        });
    }

    pub(crate) fn on_tab_removed(self: &Rc<Self>, tab: TabId) {
        self.fronts.borrow_mut().retain(|front| *front != tab);
        let live = self.live.borrow_mut().remove(&tab);
        if let Some(live) = live {
            self.refs.borrow_mut().forget_tab(tab);
            live.activity.borrow_mut().closed = true;
            live.signal.notify();
        }
        if self.agents.borrow().owner(tab).is_some() {
            self.change_agents(|agents| drop(agents.tabs.remove(&tab)));
        }
    }

    pub(crate) async fn group(self: &Rc<Self>, agent: &str, tab: TabId) {
        let _one_at_a_time = self.grouping.lock().await;
        let group = self.agents.borrow().by_name.get(agent).and_then(|agent| agent.group);
        // A window that cannot hold groups is no reason to fail.
        if let Ok(group) = self.platform.browser.group_tab(tab, group, agent).await {
            self.change_agents(|agents| {
                agents.by_name.get_mut(agent).into_iter().for_each(|agent| agent.group = Some(group))
            });
        }
    }

    async fn objects_to_leaving(&self, tab: TabId) -> bool {
        let request = op::request(&[op::objects_to_leaving()]);
        let asked =
            self.platform.runtime.within(1000.0, self.platform.browser.ask_collector(tab, None, &request)).await;
        // A page that does not answer could hang an ordinary close.
        asked.is_none_or(|answer| answer.is_ok_and(|answer| op::Answers::parse(answer).take::<bool>().unwrap_or(false)))
    }

    /// Gives whether the page would have objected.
    pub async fn close_tab(self: &Rc<Self>, tab: TabId) -> Result<bool, ToolError> {
        let in_tab = |error| crate::errors::Failure::in_tab(tab, error);
        let has_dialog = self.known_live(tab).is_some_and(|live| live.activity.borrow().dialog.is_some());
        let objects = has_dialog || self.objects_to_leaving(tab).await;
        let closing = if objects { self.platform.driver.close(tab) } else { self.platform.browser.remove_tab(tab) };
        let live = self.live(tab);
        let closed = async {
            closing.await.map_err(in_tab)?;
            live.signal.until(|| live.activity.borrow().closed.then_some(Ok(objects))).await
        };
        let closed = self.platform.runtime.within(5000.0, closed).await;
        Ok(closed.unwrap_or(Err(crate::errors::Failure::Unresponsive(tab)))?)
    }

    /// Closes an agent's tabs. Gives those closed, and those kept with the reason.
    pub(crate) async fn tidy_tabs(
        self: &Rc<Self>,
        agent: &str,
        force: bool,
    ) -> (Vec<TabId>, Vec<(TabId, &'static str)>) {
        let tabs: Vec<_> = self.agents.borrow().tabs_of(agent).map(|(tab, owned)| (tab, owned.clone())).collect();
        let tidied = tabs.into_iter().map(async |(tab, owned)| match () {
            () if !force && owned.users_now => Err((tab, "the user has it")),
            () if !force && (owned.unsent_input || self.objects_to_leaving(tab).await) => {
                Err((tab, "it holds unsent input"))
            }
            () => self.close_tab(tab).await.map(|_| tab).map_err(|_| (tab, "it would not close")),
        });
        let results = futures::future::join_all(tidied).await;
        (
            results.iter().filter_map(|result| result.ok()).collect(),
            results.iter().filter_map(|result| result.err()).collect(),
        )
    }

    pub(crate) fn dismiss_agent(self: &Rc<Self>, agent: String) {
        self.end_work_of(&agent);
        self.spawn(async move |engine| engine.forget_agent(&agent).await);
    }

    /// Returns once the agent has left, so that its name can be used afresh.
    pub async fn see_off(self: &Rc<Self>, agent: &str) {
        self.end_work_of(agent);
        self.forget_agent(agent).await;
    }

    fn end_work_of(self: &Rc<Self>, agent: &str) {
        self.stop_calls(|_, call| call.agent == agent, "The agent was stopped.");
        self.end_captures(|other| other == agent, "its agent left or was stopped");
        self.finish_asking(|_, asking| asking.agent == agent);
        self.forget_questions(|scope| scope.agent == agent);
    }

    async fn forget_agent(self: &Rc<Self>, agent: &str) {
        let (_, kept) = self.tidy_tabs(agent, false).await;
        for (tab, live) in kept.into_iter().filter_map(|(tab, _)| Some((tab, self.known_live(tab)?))) {
            self.rest(tab, &live);
        }
        self.live.borrow().values().for_each(|live| drop(live.told.borrow_mut().remove(agent)));
        self.change_agents(|agents| agents.remove(agent));
    }
}
