//! Asking the person, and waiting for their answer.

use super::{
    Denial, origin,
    overseen::remembered,
    questions::{EXPIRY_MS, Question, Questions, Standing},
};
use crate::{Context, Engine, signal::Signal};
use futures::lock::Mutex;
use serde_json::{Value, json};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};
use tabwire_protocol::{
    Tool, ToolError,
    audit::INSIDE,
    hub::ApprovalState,
    link::Consent,
    panel::{Answer, ApprovalStatus, Deed, Grant},
};

/// How long a call waits before it returns `pending`. Clients give up at 60 s, and the call has its own work to do.
const PATIENCE_MS: f64 = 20_000.0;
/// How long a page has to say that it shows a question in place.
const IN_PLACE_MS: f64 = 500.0;
/// A sign-in may spread its fields over several pages.
const SIGN_IN_MINUTES: f64 = 2.0;
pub const NOTIFICATION: &str = "approval";

/// What a handler puts to the person with [`Context::approve`]. `Access::Destructive` tools need not: the gate asks.
pub struct Approval {
    tool: String,
    args: Value,
    why: String,
    site: Option<String>,
    rememberable: bool,
}

impl Approval {
    /// `args` is an object: the person sees it, and a yes holds for nothing else. `why` says what is at stake.
    pub fn new(tool: &str, mut args: Value, why: impl Into<String>) -> Self {
        args.as_object_mut().into_iter().for_each(|args| args.retain(|_, value| !value.is_null()));
        Self { tool: tool.into(), args, why: why.into(), site: None, rememberable: true }
    }

    pub fn of<T: Tool>(args: &T, why: impl Into<String>) -> Self {
        Self::new(T::SPEC.name, json!(args), why)
    }

    /// The page that the call is about. A remembered yes then holds only for its origin.
    pub fn on(self, url: &str) -> Self {
        Self { site: origin(url), ..self }
    }

    /// The person cannot have their yes remembered.
    pub fn each_time(self) -> Self {
        Self { rememberable: false, ..self }
    }
}

#[derive(Default)]
pub struct Gate {
    questions: RefCell<Questions>,
    changed: Signal,
    /// What came of each deed whose call has not taken its answer yet.
    deeds: RefCell<Vec<(Deed, Result<(), String>)>>,
    /// The questions that the prompt was last opened for. The lock keeps its opening and closing in order.
    prompted: Mutex<Option<Vec<u64>>>,
    /// The open questions that the person can see in a thread.
    in_place: RefCell<Vec<u64>>,
}

impl Gate {
    pub(super) fn holds(&self, question: &Question, now_ms: f64) -> bool {
        self.questions.borrow().holds(question, now_ms)
    }

    pub fn open_questions(&self) -> Vec<ApprovalStatus> {
        self.questions.borrow().open()
    }
}

impl Context {
    /// Returns once the person agrees. Call it before anything is changed: after `pending` the whole call is repeated.
    pub async fn approve(&self, approval: Approval) -> Result<(), ToolError> {
        Ok(self.ask(self.question(approval), true).await?)
    }

    /// Has the person's click on Allow do `deed`. The inner error is Chrome's.
    pub async fn approve_deed(&self, approval: Approval, deed: Deed) -> Result<Result<(), String>, ToolError> {
        self.ask(Question { deed: Some(deed.clone()), ..self.question(approval.each_time()) }, false).await?;
        let mut deeds = self.engine.gate.deeds.borrow_mut();
        let done = deeds.extract_if(.., |(done, _)| *done == deed).last();
        Ok(done.map_or(Err("it was approved, but not carried out".into()), |(_, outcome)| outcome))
    }

    fn question(&self, approval: Approval) -> Question {
        let Approval { tool, args, why, site, rememberable } = approval;
        let wants = format!("use {tool}");
        let scope = Grant { agent: self.agent.to_string(), tool: Some(tool), site };
        Question { scope, wants, why, args, permissions: Vec::new(), deed: None, rememberable, lasts_ms: None }
    }

    /// Returns once Chrome has granted these. The prompt requests those that are optional and missing.
    pub async fn need_permissions(&self, names: &[&str]) -> Result<(), ToolError> {
        let missing = async || {
            let granted = self.engine.platform.desk.all_permissions().await;
            names.iter().map(|name| name.to_string()).filter(|name| !granted.contains(name)).collect::<Vec<_>>()
        };
        let permissions = missing().await;
        if permissions.is_empty() {
            return Ok(());
        }
        let named = permissions.join(", ");
        let question = Question {
            scope: Grant { agent: self.agent.to_string(), tool: None, site: None },
            wants: format!("use the Chrome permission “{named}”"),
            why: "Chrome may ask you too. It then holds for every agent, until you withdraw it in settings.".into(),
            args: json!({}),
            permissions,
            deed: None,
            rememberable: false,
            lasts_ms: None,
        };
        self.ask(question, false).await?;
        if missing().await.is_empty() { Ok(()) } else { Err(Denial::Permission(named).into()) }
    }

    /// Always a real question, in a throw-away browser too: the vault is the user's own.
    pub(crate) async fn approve_secret(&self, vault: &str, item: &str, origin: &str) -> Result<(), Denial> {
        let question = Question {
            scope: Grant { agent: self.agent.to_string(), tool: None, site: Some(origin.into()) },
            wants: "fill in a 1Password item".into(),
            why: format!(
                "It is typed only if this is the item's own site, and the agent does not see it. Allowing this covers \
                 the item's fields for {SIGN_IN_MINUTES} minutes."
            ),
            args: json!({"vault": vault, "item": item}),
            permissions: Vec::new(),
            deed: None,
            rememberable: false,
            lasts_ms: Some(SIGN_IN_MINUTES * 60_000.0),
        };
        self.ask(question, false).await
    }

    /// `waivable`: a browser that approves unasked need not put it to anyone.
    pub(super) async fn ask(&self, question: Question, waivable: bool) -> Result<(), Denial> {
        self.ask_unless(question, waivable, || None).await
    }

    /// `settled` gives the answer once something else, such as a new rule, has made the question needless.
    pub(super) async fn ask_unless(
        &self,
        question: Question,
        waivable: bool,
        settled: impl Fn() -> Option<Result<(), Denial>>,
    ) -> Result<(), Denial> {
        let (engine, gate) = (&self.engine, &self.engine.gate);
        if waivable && engine.approves_unasked() {
            self.note_rule("approved unasked".into());
            return Ok(());
        }
        let put = Cell::new(None);
        let answered = gate.changed.until(|| {
            engine.admit_call().err().map(Err).or_else(|| {
                if let Some(settled) = settled() {
                    return Some(settled.map(|()| "the rule changed"));
                }
                if question.rememberable && engine.settings.borrow().grants.contains(&remembered(&question.scope)) {
                    return Some(Ok("remembered approval"));
                }
                let open = gate.questions.borrow().open_ids();
                let standing = gate.questions.borrow_mut().ask(&question, engine.now());
                if let (Standing::Open(id), Some(overseer)) = (standing, &self.overseer)
                    && put.get() != Some(id)
                {
                    put.replace(Some(id))
                        .into_iter()
                        .for_each(|dropped| overseer.answered(dropped, ApprovalState::Lapsed));
                    gate.open_questions().into_iter().filter(|it| it.id == id).for_each(|it| overseer.asked(it));
                }
                match standing {
                    Standing::Allowed => Some(Ok("approved")),
                    Standing::Refused => Some(Err(Denial::Refused)),
                    Standing::Crowded => Some(Err(Denial::Crowded)),
                    Standing::Open(id) if open.contains(&id) => None,
                    Standing::Open(_) => {
                        tabwire_protocol::Caller::progress(self, "waiting for the user's approval");
                        engine.announce_question();
                        None
                    }
                }
            })
        });
        // A call that has waited in vain once does not wait again for each of its other fields or pages.
        let patience = if self.findings().is_pending.get() {
            0.0
        } else if self.agent.starts_with(INSIDE) {
            EXPIRY_MS
        } else {
            PATIENCE_MS
        };
        let answered = engine.platform.runtime.within(patience, answered).await.unwrap_or(Err(Denial::Pending));
        self.findings().is_pending.update(|was| was || answered == Err(Denial::Pending));
        if let (Some(id), Some(overseer)) = (put.get(), &self.overseer) {
            let state = match answered {
                Ok(_) => ApprovalState::Allowed,
                Err(Denial::Refused) => ApprovalState::Refused,
                Err(_) => ApprovalState::Lapsed,
            };
            overseer.answered(id, state);
            if answered == Err(Denial::Pending) {
                overseer.unanswered();
            }
        }
        self.note_rule(answered.as_ref().map_or("not approved", |how| how).into());
        answered.map(drop)
    }
}

impl Engine {
    fn announce_question(self: &Rc<Self>) {
        self.show_questions();
        self.spawn(async |engine| {
            engine.platform.runtime.sleep(EXPIRY_MS + 100.0).await;
            engine.gate.questions.borrow_mut().expire(engine.now());
            engine.questions_changed();
        });
    }

    pub(crate) fn answer(self: &Rc<Self>, id: u64, answer: Answer) {
        let question = self.gate.questions.borrow_mut().answer(id, answer != Answer::Deny, self.now());
        let Some(question) = question else { return };
        let is_remembered = answer == Answer::Always && question.rememberable;
        let word = if answer == Answer::Deny {
            "deny"
        } else if is_remembered {
            "always_allow"
        } else {
            "allow"
        };
        self.record_user(
            word,
            format!("{} to {}", question.scope.agent, question.wants),
            question.scope.site.as_deref(),
        );
        if is_remembered {
            // The grant answers all that it covers, and withdrawing it must leave no yes behind.
            let grant = remembered(&question.scope);
            self.gate.questions.borrow_mut().forget(|other| other.rememberable && remembered(&other.scope) == grant);
            self.change_settings(|settings| settings.grants.push(grant));
        }
        self.questions_changed();
    }

    pub(crate) fn answer_with_deed(self: &Rc<Self>, id: u64, outcome: Result<(), String>) {
        let asked = self.gate.open_questions().into_iter().find(|asked| asked.id == id);
        self.gate.deeds.borrow_mut().extend(asked.and_then(|asked| asked.deed).map(|deed| (deed, outcome)));
        self.answer(id, Answer::Once);
    }

    /// Chrome's own dialog closes the popup, so its answer may never come from there.
    pub(crate) fn settle_permissions(self: &Rc<Self>, granted: &[String]) {
        for asked in self.gate.open_questions() {
            if !asked.permissions.is_empty() && asked.permissions.iter().all(|name| granted.contains(name)) {
                self.answer(asked.id, Answer::Once);
            }
        }
    }

    /// Drops the questions, and the answers not yet used or still lasting, whose scope fits.
    pub(crate) fn forget_questions(self: &Rc<Self>, which: impl Fn(&Grant) -> bool) {
        self.gate.questions.borrow_mut().forget(|question| which(&question.scope));
        self.questions_changed();
    }

    /// Takes back what the agent is still asking. What it has been allowed or refused holds on.
    pub(crate) fn withdraw_questions(self: &Rc<Self>, agent: &str) {
        if self.gate.questions.borrow_mut().withdraw(agent) {
            self.questions_changed();
        }
    }

    /// No window need open for this question.
    pub fn shown_in_place(&self, question: u64) {
        let (open, mut in_place) = (self.gate.questions.borrow().open_ids(), self.gate.in_place.borrow_mut());
        in_place.push(question);
        in_place.retain(|id| open.contains(id));
    }

    async fn needs_window(&self, asked: &ApprovalStatus) -> bool {
        if asked.scope.agent.starts_with(INSIDE) && !self.panels.borrow().is_empty() {
            self.platform.runtime.sleep(IN_PLACE_MS).await;
        }
        !self.gate.in_place.borrow().contains(&asked.id) && self.gate.questions.borrow().open_ids().contains(&asked.id)
    }

    fn questions_changed(self: &Rc<Self>) {
        self.gate.changed.notify();
        self.show_questions();
    }

    pub(crate) async fn open_prompt(&self, raise: bool) {
        if let Ok(Some(prompt)) = self.platform.desk.open_prompt(raise).await {
            // Chrome has told us of an active tab, but it is not the one that the person is in.
            self.fronts.borrow_mut().retain(|front| *front != prompt);
        }
    }

    /// Makes the pages, the badge, the prompt's window and the notification agree with the open questions.
    pub(crate) fn show_questions(self: &Rc<Self>) {
        self.update_panels();
        self.spawn(async |engine| {
            let mut prompted = engine.gate.prompted.lock().await;
            let (open, desk, browser) = (engine.gate.open_questions(), &engine.platform.desk, &engine.platform.browser);
            let badge = match (open.len(), engine.settings.borrow().consent) {
                (0, Consent::Given) => String::new(),
                (0, _) => "off".into(),
                (count, _) => count.to_string(),
            };
            let before = prompted.replace(open.iter().map(|asked| asked.id).collect());
            let _ = desk.set_badge(&badge, !open.is_empty()).await;
            for new in open.iter().filter(|asked| !before.iter().flatten().any(|id| *id == asked.id)) {
                if !engine.needs_window(new).await {
                    continue;
                }
                // The window opens without the focus, so that no keystroke meant for something else answers it.
                let message = format!("{} wants to {}.", new.scope.agent, new.wants);
                let notified = browser.notify(NOTIFICATION, "An agent needs your approval", &message, "Review");
                futures::join!(engine.open_prompt(false), engine.platform.runtime.within(1000.0, notified));
                break;
            }
            if open.is_empty() && before.is_none_or(|before| !before.is_empty()) {
                let _ = futures::join!(desk.close_prompt(), browser.clear_notification(NOTIFICATION));
            }
        });
    }
}
