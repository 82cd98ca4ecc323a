//! The narrower rules for a hub agent. It takes its orders from a model, with no client around it to ask the person.

use super::{Approval, Denial, Ruling, VISIT_MINUTES, is_web, origin, questions::Question};
use crate::Context;
use serde_json::{Value, json};
use tabwire_protocol::{
    ErrorCode, ToolError, ToolSpec,
    audit::INSIDE,
    hub::{ApprovalState, THREAD_MARK},
    panel::{ApprovalStatus, Grant, Verdict},
};

/// These would loosen a setting, send page text elsewhere, or reach what the other rules hold back.
const NEVER: [&str; 8] = [
    "cdp",
    "import_flows",
    "set_content_setting",
    "set_decider",
    "set_extension_enabled",
    "set_privacy_setting",
    "set_provider",
    "set_proxy_settings",
];
/// These tell of pages without opening them.
const LISTS: [&str; 12] = [
    "list_bookmarks",
    "list_downloads",
    "list_recently_closed",
    "list_synced_devices",
    "list_tab_groups",
    "list_tabs",
    "list_top_sites",
    "list_windows",
    "query_reading_list",
    "recent_browser_events",
    "restore_closed",
    "search_history",
];

/// Whoever runs a hub agent: it may narrow the rules further, and hears what a call is waiting for.
pub trait Overseer {
    /// The only origin that the agent may have, if it has just one.
    fn only_origin(&self) -> Option<&str>;
    /// Whether the person has allowed this origin beforehand.
    fn has_origin(&self, _origin: &str) -> bool {
        false
    }
    fn admit(&self, tool: &ToolSpec) -> Result<(), ToolError>;
    fn progress(&self, text: &str);
    fn asked(&self, question: ApprovalStatus);
    fn answered(&self, question: u64, state: ApprovalState);
    /// A question has expired.
    fn unanswered(&self);
}

/// The scope under which a yes to `scope` is remembered.
pub fn remembered(scope: &Grant) -> Grant {
    let agent = scope.agent.split_once(THREAD_MARK).filter(|_| scope.agent.starts_with(INSIDE));
    Grant { agent: agent.map_or(&*scope.agent, |(agent, _)| agent).into(), ..scope.clone() }
}

impl Context {
    /// Every call passes here, whichever tool runs it.
    pub(crate) async fn admit_overseen(&self, spec: &ToolSpec, args: &Value) -> Result<(), ToolError> {
        let Some(overseer) = &self.overseer else { return Ok(()) };
        overseer.admit(spec)?;
        if LISTS.contains(&spec.name) && overseer.only_origin().is_none() {
            self.ask(self.listing(), true).await?;
        }
        let why = match spec.name {
            name if NEVER.contains(&name) => return Err(not_for_hub(name)),
            "capture_start" if args["raw"] == true => return Err(not_for_hub("A raw capture")),
            // A yes to scripts is for one origin.
            "evaluate" if args["all_frames"] == true => return Err(not_for_hub("A script in every frame")),
            "close_tab" | "close_agent_tabs" if args["force"] == true => "Whatever is unsaved there will be lost.",
            "forget_flows" => "The saved steps will be lost.",
            "search_query" => "These words will be sent to your search engine.",
            "restore_closed" => "The closed page will be loaded again.",
            _ => return Ok(()),
        };
        self.approve(Approval::new(spec.name, args.clone(), why).each_time()).await
    }

    /// A script can send what it reads to any site, so reading and clicking do not cover it.
    pub(crate) async fn admit_overseen_script(&self, url: &str) -> Result<(), Denial> {
        if self.overseer.is_none() {
            return Ok(());
        }
        let why = "A script can read all that the page can, some cookies included, and send it to any site.";
        self.ask(self.visit(Some("evaluate"), origin(url), "run its own scripts", why), true).await
    }

    fn listing(&self) -> Question {
        let wants = "see the titles and addresses of your tabs, history, bookmarks and downloads";
        self.visit(Some("list pages"), None, wants, "They are sent to its model. It still asks before it opens a site.")
    }

    /// A question whose yes lasts for a while.
    pub(super) fn visit(&self, tool: Option<&str>, site: Option<String>, wants: &str, why: &str) -> Question {
        Question {
            wants: wants.into(),
            scope: Grant { agent: self.agent.to_string(), tool: tool.map(Into::into), site },
            why: format!("{why} Allowing this lasts {VISIT_MINUTES} minutes."),
            args: json!({}),
            permissions: Vec::new(),
            deed: None,
            rememberable: true,
            lasts_ms: Some(VISIT_MINUTES * 60_000.0),
        }
    }

    pub(super) fn is_open(&self, question: &Question) -> bool {
        self.engine.settings.borrow().grants.contains(&remembered(&question.scope))
            || self.engine.gate.holds(question, self.engine.now())
    }

    /// For an address that the person's rules do not limit. `named`: one of them allows that very site.
    pub(super) fn overseen_ruling(&self, url: &str, named: bool) -> Ruling {
        let (Some(overseer), Some(site)) = (&self.overseer, origin(url)) else { return Ruling::Allow };
        let named = named || overseer.has_origin(&site);
        let why = "A hub agent asks before it uses a site. What it reads there is sent to its model.";
        let question = self.visit(None, Some(site), "read and act", why);
        if named || self.engine.approves_unasked() || self.is_open(&question) {
            return Ruling::Allow;
        }
        Ruling::Ask { rule: "a hub agent asks for each site".into(), question: Box::new(question) }
    }

    pub(super) fn is_beyond_its_site(&self, url: &str) -> bool {
        let only = self.overseer.as_ref().and_then(|overseer| overseer.only_origin());
        only.zip(origin(url)).is_some_and(|(only, site)| only != site)
    }

    /// Whether a list may give the title and address of this page.
    pub fn may_list(&self, url: &str) -> bool {
        let is_unlimited = || {
            let settings = self.engine.settings.borrow();
            settings.site_rules.deciding(url).is_none_or(|rule| rule.verdict == Verdict::Allow)
        };
        self.may_see_frame(url)
            || (is_web(url) && is_unlimited() && !self.is_beyond_its_site(url) && self.is_open(&self.listing()))
    }

    /// False as long as every site is open to this caller.
    pub fn has_closed_sites(&self) -> bool {
        let is_held =
            |overseer: &std::rc::Rc<dyn Overseer>| overseer.only_origin().is_some() || !self.engine.approves_unasked();
        self.engine.limits_sites() || self.overseer.as_ref().is_some_and(is_held)
    }
}

fn not_for_hub(what: &str) -> ToolError {
    ToolError::new(ErrorCode::Denied, format!("{what} is closed to hub agents. Tell the user what you wanted it for."))
}
