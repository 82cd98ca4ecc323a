//! Serves the extension's own pages: the only callers that may loosen a rule.

use crate::{
    Context, Engine,
    link::Link,
    link::LinkEvent,
    platform::{Desk, Panel},
};
use serde_json::{Value, json};
use std::rc::Rc;
use tabwire_page::text;
use tabwire_protocol::{
    link::{Consent, DEVTOOLS_CALL},
    panel::{AgentStatus, EMAIL_PERMISSIONS, LinkStatus, PanelCommand, PanelState, TabStatus},
};

const REDRAW_MS: f64 = 25.0;

/// What the person can change in Chrome's own pages.
#[derive(PartialEq)]
pub struct BrowserFacts {
    pub email: Option<String>,
    pub user_scripts: bool,
}

impl BrowserFacts {
    pub async fn read(desk: &dyn Desk, share_email: bool) -> Self {
        Self { email: if share_email { desk.email().await } else { None }, user_scripts: desk.user_scripts().await }
    }
}

impl Engine {
    pub(crate) fn on_panel_opened(self: &Rc<Self>, panel: Box<dyn Panel>) {
        self.panels.borrow_mut().push(panel);
        self.step_link(LinkEvent::Retry);
        self.refresh_facts();
    }

    pub(crate) fn on_panel_message(self: &Rc<Self>, text: &str) {
        let Ok(command) = serde_json::from_str(text) else { return };
        self.spawn(async |engine| {
            if let Err(why) = engine.obey(command).await {
                engine.send_state(Some(why.to_string())).await;
            }
        });
    }

    async fn obey(self: &Rc<Self>, command: PanelCommand) -> Result<(), Box<dyn std::error::Error>> {
        if command != PanelCommand::Refresh {
            self.broken.clone().map_or(Ok(()), Err)?;
        }
        match command {
            PanelCommand::SetConsent(consent) => self.set_consent(consent),
            PanelCommand::Rename(name) => {
                let name = text::clip(&text::tidy(&name), 40);
                if name.is_empty() {
                    return Err("The profile needs a name, so it keeps the one it had.".into());
                }
                self.change_settings(|settings| settings.profile_name = name);
            }
            PanelCommand::Pair(code) => self.set_pairing(Some(code.parse()?)),
            PanelCommand::Unpair => self.set_pairing(None),
            PanelCommand::Reconnect => self.step_link(LinkEvent::Retry),
            PanelCommand::Refresh => {
                self.save_unsaved();
                self.refresh_facts();
            }
            PanelCommand::ShowTab(tab) => self.show_tab(tab),
            PanelCommand::ShowAsked(agent) => {
                let tab =
                    self.asking.borrow().iter().find(|(_, it)| it.agent == agent && !it.done).map(|(tab, _)| *tab);
                tab.into_iter().for_each(|tab| self.show_tab(tab));
            }
            PanelCommand::Done(agent) => self.finish_asking(|_, asking| asking.agent == agent),
            PanelCommand::StopAgent(agent) => {
                self.record_user("stop_agent", agent.clone(), None);
                self.dismiss_agent(agent);
            }
            PanelCommand::Answer { id, answer } => self.answer(id, answer),
            PanelCommand::Did { id, outcome } => self.answer_with_deed(id, outcome),
            PanelCommand::SetSiteRule { site, verdict } => {
                let site = self.settings.borrow_mut().site_rules.set(&site, verdict)?;
                self.site_rules_changed(format!("{} {site}", verdict.as_str()));
            }
            PanelCommand::RemoveSiteRule(site) => {
                self.settings.borrow_mut().site_rules.remove(&site);
                self.site_rules_changed(format!("remove {site}"));
            }
            PanelCommand::WithdrawGrant(grant) => {
                let action = format!("{} {}", grant.agent, grant.tool.as_deref().unwrap_or_default());
                self.record_user("withdraw_grant", action, grant.site.as_deref());
                self.change_settings(|settings| settings.grants.retain(|kept| *kept != grant));
            }
            PanelCommand::WithdrawPermission(name) => {
                self.platform.desk.drop_permissions(&[&name]).await?;
                self.record_user("withdraw_permission", name, None);
            }
            PanelCommand::Script(ticket, command) => self.on_script_command(ticket, command),
            PanelCommand::WithdrawSiteTools(origin) => self.withdraw_site_tools(&origin).await?,
            PanelCommand::ShareEmail(share) => {
                self.record_user("share_email", share.to_string(), None);
                self.change_settings(|settings| settings.share_email = share);
                self.refresh_facts();
                if !share {
                    self.platform.desk.drop_permissions(&EMAIL_PERMISSIONS).await?;
                }
            }
            PanelCommand::ClearDecider => {
                Context::run_for_user(self, "set_decider", json!({"kind": "none"})).await?;
                self.record_user("set_decider", "none".into(), None);
            }
        }
        Ok(())
    }

    pub(crate) fn set_consent(self: &Rc<Self>, consent: Consent) {
        self.record_user("consent", format!("{consent:?}").to_lowercase(), None);
        self.change_settings(|settings| settings.consent = consent);
        self.consent_watchers.borrow().iter().for_each(|watcher| watcher(self, consent));
        if consent != Consent::Given {
            self.stop_calls(|_, _| true, "The user stopped tabwire.");
            self.rest_all_tabs();
            self.end_captures(|_| true, "the user stopped tabwire");
        }
        self.forget_questions(|_| consent != Consent::Given);
    }

    /// What was allowed or refused under the old rules is asked again under the new.
    fn site_rules_changed(self: &Rc<Self>, action: String) {
        self.record_user("site_rule", action, None);
        // What a DevTools client has set up in its tabs was admitted under the old rules.
        self.stop_calls(|_, call| call.tool == DEVTOOLS_CALL, "The user changed the site rules. Connect again.");
        self.rest_tapped_tabs();
        self.change_settings(|_| {});
        self.forget_questions(|scope| scope.site.is_some());
    }

    /// Chrome sends no event for its "Allow user scripts" switch or a change of account.
    pub(crate) fn refresh_facts(self: &Rc<Self>) {
        self.spawn(async |engine| {
            let share_email = engine.settings.borrow().share_email;
            let facts = BrowserFacts::read(&*engine.platform.desk, share_email).await;
            if facts != *engine.facts.borrow() {
                engine.facts.replace(facts);
                engine.sync_scripts();
                engine.say_hello();
                engine.update_panels();
            }
        });
    }

    pub(crate) fn on_permissions_changed(self: &Rc<Self>) {
        self.refresh_facts();
        self.spawn(async |engine| {
            let granted = engine.platform.desk.permissions().await;
            engine.settle_permissions(&granted);
            engine.end_captures(
                |_| !granted.iter().any(|it| it == crate::network::PERMISSION),
                "its permission was withdrawn",
            );
            engine.update_panels();
        });
    }

    /// A busy agent changes the state hundreds of times a second, so changes that come together go as one.
    pub fn update_panels(self: &Rc<Self>) {
        if self.panels.borrow().is_empty() || self.panels_stale.replace(true) {
            return;
        }
        self.spawn(async |engine| {
            engine.platform.runtime.sleep(REDRAW_MS).await;
            engine.panels_stale.set(false);
            engine.send_state(engine.broken.as_ref().map(ToString::to_string).or(engine.unsaved.warning())).await;
        });
    }

    async fn send_state(self: &Rc<Self>, refusal: Option<String>) {
        let state = serde_json::to_string(&PanelState { refusal, ..self.panel_state().await }).unwrap_or_default();
        self.panels.borrow_mut().retain(|panel| panel.send(&state));
    }

    async fn panel_state(self: &Rc<Self>) -> PanelState {
        let _ = self.load_site_tools().await;
        let (open, permissions, models) = futures::join!(
            self.platform.browser.tabs(),
            self.platform.desk.permissions(),
            Context::run_for_user(self, "get_decider", json!({}))
        );
        let (open, models) = (open.unwrap_or_default(), models.map_or(Value::Null, |reply| reply.data));
        let (agents, relay, settings) = (self.agents.borrow(), self.relay.borrow(), self.settings.borrow());
        let status = |(name, state): (&String, &crate::agents::AgentState)| AgentStatus {
            name: name.clone(),
            doing: relay.doing(name).map(Into::into),
            asking: self
                .asking
                .borrow()
                .values()
                .find(|asking| asking.agent == *name && !asking.done)
                .map(|asking| asking.message.clone()),
            tabs: (open.iter().filter(|tab| agents.owner(tab.id) == Some(name) || state.current == Some(tab.id)))
                .map(|tab| TabStatus { id: tab.id, title: tab.title.clone(), url: tab.url.clone() })
                .collect(),
        };
        PanelState {
            consent: settings.consent,
            profile_name: settings.profile_name.clone(),
            link: match &relay.link {
                Link::Up { relay_version } => LinkStatus::Connected { relay_version: relay_version.clone() },
                Link::Dialing { .. } => LinkStatus::Connecting,
                Link::Down { why, .. } => LinkStatus::Down { why: why.clone() },
            },
            agents: agents.by_name.iter().map(status).collect(),
            paired_port: settings.pairing.as_ref().map(|pairing| pairing.port),
            approvals: self.gate.open_questions(),
            site_rules: settings.site_rules.list().to_vec(),
            grants: settings.grants.clone(),
            share_email: settings.share_email
                && EMAIL_PERMISSIONS.iter().all(|name| permissions.iter().any(|it| it == name)),
            permissions,
            email: self.facts.borrow().email.clone(),
            user_scripts: self.facts.borrow().user_scripts,
            decider: models["decider"].as_str().map(Into::into),
            scripts: self.scripts.panel_state(),
            site_tools: self.site_tools.panel_state(),
            activity: self.trail.recent(),
            refusal: None,
        }
    }
}
