//! The one place that decides whether a call may run, and where.

mod approval;
mod frames;
mod overseen;
mod questions;
mod sites;

pub use approval::{Approval, Gate, NOTIFICATION};
pub use overseen::Overseer;
pub use sites::{SiteRules, origin};

use crate::{
    Context, Engine,
    platform::{TabId, TabInfo},
    tab::Activity,
};
use questions::Question;
use serde_json::Value;
use tabwire_protocol::{
    Access, ErrorCode, ToolError, ToolSpec,
    link::Consent,
    panel::{OTHER_SITES, Verdict},
};

/// How long one yes opens a site whose rule is `ask`. Asking at every step would teach people to stop reading.
const VISIT_MINUTES: f64 = 30.0;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Denial {
    #[error(
        "The user has not let agents use this browser yet. Ask them to click the tabwire icon in Chrome's toolbar \
         (under the puzzle piece) and press \"Allow agents\"."
    )]
    NoConsent,
    #[error("The user has paused tabwire. Ask them to press \"Resume\" in its toolbar popup.")]
    Paused,
    #[error("{0}: pages are closed to agents. Use an http or https address.")]
    Scheme(String),
    /// It names no site, since that would give away where a hidden tab is.
    #[error("The user's site rules close that site to agents. Only they can change that, in tabwire's settings.")]
    Site,
    #[error("A site agent works only on its own site. Tell the user that the hub agent can go to others.")]
    OtherSite,
    #[error(
        "The page shows a frame from a site that the user has closed to agents, so it is not pictured. Call snapshot."
    )]
    FrameShown,
    #[error("That input would go into a frame from a site that the user has closed to agents, so it was not sent.")]
    FrameInput,
    #[error("That was done, so do not repeat it, but it took tab {} to a page that you may not see. {}", .0, after_arrival(.1))]
    Arrived(TabId, Box<Denial>),
    #[error("The user said no to this. Do not try another way: ask them what they want instead.")]
    Refused,
    #[error(
        "The user has not answered yet. Ask them to answer tabwire's prompt (also in its toolbar popup), then repeat \
         this very call: it picks up the answer."
    )]
    Pending,
    #[error("Too many questions already wait for the user. Ask them to answer those in tabwire's popup first.")]
    Crowded,
    #[error("Chrome has not granted tabwire the permission {0}, so nothing was done.")]
    Permission(String),
}

fn after_arrival(denial: &Denial) -> String {
    match denial {
        Denial::Pending => "Ask the user to answer tabwire's prompt, then call snapshot.".into(),
        other => other.to_string(),
    }
}

impl From<Denial> for ToolError {
    fn from(denial: Denial) -> Self {
        let cause = if let Denial::Arrived(_, cause) = &denial { cause } else { &denial };
        let code = if *cause == Denial::Pending { ErrorCode::Pending } else { ErrorCode::Denied };
        ToolError::new(code, denial.to_string())
    }
}

/// The gate's answer about one agent and one address.
enum Ruling {
    Allow,
    Ask { rule: String, question: Box<Question> },
    Deny { rule: String, denial: Denial },
}

impl Engine {
    /// Every call passes here first.
    pub fn admit_call(&self) -> Result<(), Denial> {
        match self.settings.borrow().consent {
            Consent::Given => Ok(()),
            Consent::Paused => Err(Denial::Paused),
            Consent::Withheld => Err(Denial::NoConsent),
        }
    }

    /// Whether this is a throw-away browser, in which nobody is asked.
    pub(crate) fn approves_unasked(&self) -> bool {
        self.private.as_ref().is_some_and(|private| private.approve_unasked)
    }

    /// What a denied page downloads, or a denied document asks, must not reach an agent.
    pub(crate) fn hush_if_denied(&self, activity: &mut Activity) {
        let settings = self.settings.borrow();
        let is_denied = |url: &str| settings.site_rules.deciding(url).is_some_and(|rule| rule.verdict == Verdict::Deny);
        let is_page_denied = is_denied(&activity.url);
        if is_page_denied {
            activity.news.clear();
        }
        if let Some(dialog) = activity.dialog.as_mut().filter(|dialog| is_page_denied || is_denied(&dialog.source)) {
            dialog.message.clear();
            dialog.default_text.clear();
        }
    }

    /// False as long as the user has limited no site, which spares each step its look at the tab's frames.
    pub fn limits_sites(&self) -> bool {
        self.settings.borrow().site_rules.list().iter().any(|rule| rule.verdict != Verdict::Allow)
    }
}

impl Context {
    /// What every call passes once its arguments are known to be sound.
    pub(crate) async fn admit_tool(&self, spec: &ToolSpec, args: &Value) -> Result<(), ToolError> {
        let mut url =
            args["url"].as_str().and_then(|url| url::Url::parse(url).ok()).map(String::from).filter(|url| is_web(url));
        if spec.access == Access::Destructive
            && let (None, Some(tab)) = (&url, args["tab_id"].as_i64())
        {
            url = self.engine.platform.browser.tab(tab as i32).await.ok().map(|tab| tab.url);
        }
        if let Some(url) = &url {
            self.admit_page(url).await?;
        }
        if spec.access == Access::Destructive {
            let why = format!("{} It may not be possible to undo this.", spec.summary());
            self.approve(Approval::new(spec.name, args.clone(), why).on(url.as_deref().unwrap_or_default())).await?;
        }
        Ok(())
    }

    /// Every address that a tab is sent to or found at passes here, on every step. It may wait for the user.
    pub async fn admit_page(&self, url: &str) -> Result<(), Denial> {
        let (rule, admitted) = match self.ruling(url) {
            Ruling::Allow => {
                self.note_url(url);
                return Ok(());
            }
            Ruling::Ask { rule, question } => {
                let settled = || match self.ruling(url) {
                    Ruling::Deny { denial, .. } => Some(Err(denial)),
                    Ruling::Allow if !self.is_open(&question) => Some(Ok(())),
                    _ => None,
                };
                (rule, self.ask_unless((*question).clone(), true, settled).await)
            }
            Ruling::Deny { rule, denial } => (rule, Err(denial)),
        };
        self.note_rule(rule);
        self.note_url(&if admitted.is_ok() { url.into() } else { origin(url).unwrap_or_else(|| url.into()) });
        admitted
    }

    /// Whether the agent may have the page at `url` with no question asked. It is for what merely lists addresses.
    pub fn may_see(&self, url: &str) -> bool {
        matches!(self.site_ruling(url), Ruling::Allow)
    }

    /// A frame never raises a question, since a page could hold a hundred. Its document may be one that its parent wrote.
    pub fn may_see_frame(&self, url: &str) -> bool {
        ["about:", "data:", "blob:null"].iter().any(|start| url.starts_with(start))
            || matches!(self.ruling(url), Ruling::Allow)
    }

    /// Whether the agent may have what a document logs or returns. A sandboxed one does not say which site it is from.
    pub(crate) fn may_hear(&self, source: &str) -> bool {
        if origin(source).is_some() { self.may_see_frame(source) } else { !self.has_closed_sites() }
    }

    /// The tab as the agent may know it. Where it could ask for the site, it learns which site that is.
    pub fn veiled(&self, tab: TabInfo) -> TabInfo {
        let pending_url = tab.pending_url.clone().filter(|url| self.may_see(url));
        let shown = if is_blank(&tab.url) { tab.pending_url.as_deref().unwrap_or_default() } else { &tab.url };
        let (title, url) = match self.site_ruling(shown) {
            Ruling::Allow if pending_url == tab.pending_url => return tab,
            // Chrome may already show the address that is loading as the title.
            Ruling::Allow => (String::new(), tab.url.clone()),
            Ruling::Ask { .. } if tab.pending_url.is_none() && self.may_list(shown) => return tab,
            Ruling::Ask { .. } => ("(the user will be asked)".into(), origin(shown).unwrap_or_default()),
            Ruling::Deny { .. } => ("(closed to agents)".into(), String::new()),
        };
        TabInfo { title, url, pending_url, ..tab }
    }

    fn ruling(&self, url: &str) -> Ruling {
        if is_web(url) {
            return self.site_ruling(url);
        }
        let scheme = url.split(':').next().unwrap_or("");
        Ruling::Deny { rule: "not a web page".into(), denial: Denial::Scheme(tabwire_page::text::clip(scheme, 30)) }
    }

    fn site_ruling(&self, url: &str) -> Ruling {
        if self.is_beyond_its_site(url) {
            return Ruling::Deny { rule: "not the site agent's site".into(), denial: Denial::OtherSite };
        }
        let settings = self.engine.settings.borrow();
        let Some(deciding) = settings.site_rules.deciding(url) else { return self.overseen_ruling(url, false) };
        let rule = format!("site rule: {} {}", deciding.verdict.as_str(), deciding.site);
        match deciding.verdict {
            Verdict::Allow => self.overseen_ruling(url, deciding.site != OTHER_SITES),
            Verdict::Deny => Ruling::Deny { rule, denial: Denial::Site },
            Verdict::Ask => {
                let covered = if deciding.site == OTHER_SITES { "all other sites" } else { &deciding.site };
                let question =
                    self.visit(None, origin(url), "read and act", &format!("Your rule for {covered} is to ask."));
                if self.is_open(&question) { Ruling::Allow } else { Ruling::Ask { rule, question: Box::new(question) } }
            }
        }
    }
}

/// Browser pages, files and the extension's own pages are closed whatever the rules say.
pub fn is_web(url: &str) -> bool {
    ["http:", "https:", "blob:http"].iter().any(|start| url.starts_with(start)) || is_blank(url)
}

pub fn is_blank(url: &str) -> bool {
    url.is_empty() || url == "about:blank"
}
