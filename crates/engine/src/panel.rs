//! Serves the extension's own pages: the only callers that may loosen a rule.

use crate::{Engine, link::Link, link::LinkEvent, platform::Panel};
use std::rc::Rc;
use tabwire_protocol::{
    link::Consent,
    panel::{AgentStatus, LinkStatus, PanelCommand, PanelState, TabStatus},
};

impl Engine {
    pub(crate) fn on_panel_opened(self: &Rc<Self>, panel: Box<dyn Panel>) {
        self.panels.borrow_mut().push(panel);
        self.step_link(LinkEvent::Retry);
    }

    pub(crate) fn on_panel_message(self: &Rc<Self>, text: &str) {
        let Ok(command) = serde_json::from_str(text) else { return };
        match command {
            PanelCommand::SetConsent(consent) => self.set_consent(consent),
            PanelCommand::Rename(name) => {
                let name = tabwire_page::text::clip(&tabwire_page::text::tidy(&name), 40);
                if !name.is_empty() {
                    self.change_settings(|settings| settings.profile_name = name);
                }
            }
            PanelCommand::Reconnect => self.step_link(LinkEvent::Retry),
            PanelCommand::ShowTab(tab) => self.show_tab(tab),
            PanelCommand::Done(agent) => self.finish_asking(|_, asking| asking.agent == agent),
            PanelCommand::StopAgent(agent) => self.dismiss_agent(agent),
        }
    }

    pub(crate) fn set_consent(self: &Rc<Self>, consent: Consent) {
        self.change_settings(|settings| settings.consent = consent);
        if consent != Consent::Given {
            self.stop_calls(|_, _| true, "The user stopped tabwire.");
            self.rest_all_tabs();
        }
    }

    pub(crate) fn update_panels(self: &Rc<Self>) {
        if self.panels.borrow().is_empty() {
            return;
        }
        self.spawn(async |engine| {
            let state = serde_json::to_string(&engine.panel_state().await).unwrap_or_default();
            engine.panels.borrow_mut().retain(|panel| panel.send(&state));
        });
    }

    async fn panel_state(&self) -> PanelState {
        let open = self.platform.browser.tabs().await.unwrap_or_default();
        let (agents, relay, settings) = (self.agents.borrow(), self.relay.borrow(), self.settings.borrow());
        let status = |(name, state): (&String, &crate::agents::AgentState)| AgentStatus {
            name: name.clone(),
            doing: relay.calls.values().find(|call| call.agent == *name).map(|call| call.tool.clone()),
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
        }
    }
}
