//! One agent's hold on one tab, for the length of a call.

mod activity;
mod choose;
mod look;
pub mod op;

pub use activity::{Activity, News, Stage};
pub use choose::Intent;
pub use look::Extent;

use crate::{
    Context, Engine,
    errors::Failure,
    platform::{BrowserError, BrowserResult, Driver, Input, TabId, TabInfo},
    signal::{Signal, either},
};
use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
    lock::{Mutex, OwnedMutexGuard},
};
use op::{Answers, Op};
use std::{
    cell::{Cell, Ref, RefCell, RefMut},
    collections::{HashMap, HashSet},
    rc::Rc,
    sync::Arc,
};
use tabwire_page::{NodeId, Refs, View};
use tabwire_protocol::ToolError;

/// How long a page may take over one request.
pub const ANSWER_MS: f64 = 8000.0;
/// How long a first drawing is waited for. Where none can come, Chrome lets input through after half a second.
const DRAWING_MS: f64 = 3000.0;
const NO_DRAWING_MS: f64 = 600.0;
const STUCK_MS: f64 = 1000.0;

/// What the engine keeps about a tab between calls.
#[derive(Default)]
pub struct Live {
    /// Single steps take turns.
    turn: Arc<Mutex<()>>,
    pub signal: Signal,
    pub activity: RefCell<Activity>,
    attaching: Mutex<()>,
    pub attached: Cell<bool>,
    /// It has left a request unanswered.
    was_silent: Cell<bool>,
    /// An earlier worker left it attached.
    pub inherited: Cell<bool>,
    pub primed: RefCell<Option<Shared<LocalBoxFuture<'static, ()>>>>,
    /// The page as each agent last knew it: its cursor in the log of changes.
    pub told: RefCell<HashMap<Rc<str>, View>>,
    acted_since_told: Cell<bool>,
    /// The documents whose collector is keeping its log.
    pub observed: RefCell<HashSet<Rc<str>>>,
    /// Chrome's frame ids. A frame's number is its place here, from 1.
    pub frame_ids: RefCell<Vec<i32>>,
    /// How many calls hold the tab, and how many of those have acted.
    pub users: Cell<u32>,
    pub acting: Cell<u32>,
    pub used_at: Cell<f64>,
    pub acted_at: Cell<f64>,
    pub actor: RefCell<Option<String>>,
    /// The last input was a click or Enter, so a request now may be the form's.
    pub submitted: Cell<bool>,
    pub stays_behind_until: Cell<f64>,
    /// A page opened it, so it may well close itself when its work is done.
    pub is_popup: Cell<bool>,
}

impl Live {
    pub fn is_awake(&self) -> bool {
        self.used_at.get() > 0.0
    }
}

/// When a step began to act.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub at: f64,
    pub commits: u64,
}

pub struct Tab {
    pub context: Context,
    pub id: TabId,
    /// As it was when the call began. Of an attached tab, only the address is known.
    pub info: TabInfo,
    pub live: Rc<Live>,
    /// From the first input on, changes are this call's to report.
    pub mark: Cell<Option<Mark>>,
    sent_input: Cell<bool>,
    /// The debugger was lost while the last input was on its way.
    input_cut_off: Cell<bool>,
    /// The documents that have a guard armed.
    guarded: RefCell<Vec<Rc<str>>>,
    /// Elements that changed just as they were asked to, which needs no line.
    pub expected: RefCell<Vec<(Rc<str>, NodeId)>>,
    /// A look that came with a guard's report, for whoever looks next.
    pub looked: RefCell<Option<(View, Vec<op::Animation>)>>,
    /// The element that the call will check next. The next read-back aims at it, which saves that check its round trip.
    pub upcoming: RefCell<Option<(Rc<str>, NodeId)>>,
    aimed: RefCell<Option<(NodeId, View, op::Aim)>>,
    /// The refs acted on.
    pub touched: RefCell<Vec<u32>>,
    turn: RefCell<Option<OwnedMutexGuard<()>>>,
}

impl Tab {
    fn hold(context: &Context, info: TabInfo, live: Rc<Live>, turn: Option<OwnedMutexGuard<()>>) -> Tab {
        live.users.set(live.users.get() + 1);
        Tab {
            context: context.clone(),
            id: info.id,
            info,
            live,
            mark: Cell::new(None),
            sent_input: Cell::new(false),
            input_cut_off: Cell::new(false),
            guarded: RefCell::default(),
            expected: RefCell::default(),
            touched: RefCell::default(),
            looked: RefCell::default(),
            upcoming: RefCell::default(),
            aimed: RefCell::default(),
            turn: RefCell::new(turn),
        }
    }

    pub fn engine(&self) -> &Rc<Engine> {
        &self.context.engine
    }

    pub fn driver(&self) -> &dyn Driver {
        &*self.engine().platform.driver
    }

    pub fn now(&self) -> f64 {
        self.engine().now()
    }

    pub fn activity(&self) -> Ref<'_, Activity> {
        self.live.activity.borrow()
    }

    pub fn refs(&self) -> RefMut<'_, Refs> {
        self.engine().refs.borrow_mut()
    }

    /// Lets other steps go ahead during a long wait.
    pub fn give_up_turn(&self) {
        self.turn.take();
    }

    /// Waits up to `ms` for the tab's activity to pass `test`. Gives whether it did.
    pub async fn until(&self, ms: f64, test: impl Fn(&Activity) -> bool) -> bool {
        let passed = self.live.signal.until(|| test(&self.activity()).then_some(()));
        self.engine().platform.runtime.within(ms, passed).await.is_some()
    }

    /// Why the page cannot answer, if it cannot.
    pub fn obstacle(&self) -> Option<Failure> {
        let activity = self.activity();
        let ended = activity
            .closed
            .then_some(Failure::NoTab(self.id))
            .or(activity.crashed.then_some(Failure::Crashed(self.id)));
        ended.or_else(|| activity.dialog.clone().map(Failure::DialogOpen))
    }

    /// Chrome reports input as delivered even when the tab died before it got there.
    pub fn may_have_lost_input(&self) -> bool {
        let activity = self.activity();
        self.sent_input.get() && (activity.crashed || (activity.closed && !self.live.is_popup.get()))
    }

    /// Waits for the browser, unless a dialog opens, the tab dies or `ms` pass. A click does not return while `confirm()` is open.
    pub async fn bounded<T>(&self, ms: f64, work: impl Future<Output = BrowserResult<T>>) -> Result<T, ToolError> {
        let stopped = self.live.signal.until(|| self.obstacle().map(Err));
        let work = async { self.noting_foreign_frame(work.await).map_err(|error| Failure::in_tab(self.id, error)) };
        let result = self.engine().platform.runtime.within(ms, either(stopped, work)).await;
        self.live.was_silent.set(result.is_none());
        Ok(result.unwrap_or(Err(Failure::Unresponsive(self.id)))?)
    }

    /// A page that hangs cannot even be left. One that has been silent before gets only a moment to answer.
    pub async fn is_stuck(&self) -> bool {
        let answered = match self.live.was_silent.get() {
            true => self.ask_within(STUCK_MS, None, &[]).await.map(drop),
            false => self.attach().await,
        };
        answered.is_err_and(|error| error.code == tabwire_protocol::ErrorCode::Timeout)
    }

    /// Chrome may refuse every command without detaching. Attaching afresh removes the frame.
    fn noting_foreign_frame<T>(&self, result: BrowserResult<T>) -> BrowserResult<T> {
        if matches!(result, Err(BrowserError::ForeignFrame)) {
            self.engine().on_detached(self.id);
        }
        result
    }

    /// Asks the collector in a document, or in the top frame.
    pub async fn ask_within(&self, ms: f64, document: Option<&str>, ops: &[Op]) -> Result<Answers, ToolError> {
        self.forget_looks();
        let request = op::request(ops);
        let commits = self.activity().commits;
        // A document that goes into the back-forward cache never answers.
        let left =
            self.live.signal.until(|| (self.activity().commits != commits).then_some(Err(BrowserError::NoDocument)));
        let asked = self.engine().platform.browser.ask_collector(self.id, document, &request);
        let answers = Answers::parse(self.bounded(ms, either(asked, left)).await?);
        self.live.observed.borrow_mut().insert(answers.document.clone());
        self.engine().secrets.admit_reading(&answers.document)?;
        Ok(answers)
    }

    pub async fn ask(&self, document: &str, ops: &[Op]) -> Result<Answers, ToolError> {
        self.ask_within(ANSWER_MS, Some(document), ops).await
    }

    /// Notes that a guard is about to be armed, so that it is taken down whatever happens.
    pub fn guarding(&self, document: &Rc<str>) {
        let mut guarded = self.guarded.borrow_mut();
        if !guarded.contains(document) {
            guarded.push(document.clone());
        }
    }

    /// Takes every guard down, after running `ops` in `document`. The answers end with that document's report.
    pub async fn unguard(&self, document: &Rc<str>, mut ops: Vec<Op>) -> Result<Answers, ToolError> {
        let others: Vec<_> = self.guarded.borrow().iter().filter(|other| *other != document).cloned().collect();
        ops.push(op::disarm());
        let disarm = [op::disarm()];
        let others = futures::future::join_all(others.iter().map(|other| self.ask(other, &disarm)));
        let (answers, _) = futures::join!(self.ask(document, &ops), others);
        if answers.is_ok() {
            self.guarded.take();
        }
        answers
    }

    /// Like [`Tab::unguard`], and keeps the look that the same round trip brings.
    pub async fn unguard_and_look(&self, document: &Rc<str>, mut ops: Vec<Op>) -> Result<Answers, ToolError> {
        if self.guarded.borrow().len() > 1 {
            return self.unguard(document, ops).await;
        }
        ops.extend([op::disarm(), op::animations()]);
        let upcoming = self.upcoming.take().filter(|(holder, _)| holder == document).map(|(_, id)| id);
        ops.extend(upcoming.into_iter().flat_map(|id| [op::aim(id, false), op::guard_pointer(&[id])]));
        let (view, mut answers) = self.look_after(document, ops, Extent::Around(document, upcoming.as_slice())).await?;
        self.guarded.take();
        if let Some(id) = upcoming {
            self.guarding(document);
            let (armed, aim) = (answers.take_last::<()>(), answers.take_last::<op::Aim>());
            self.aimed.replace(armed.and(aim).ok().filter(|aim| aim.reached).map(|aim| (id, view.clone(), aim)));
        }
        self.looked.replace(Some((view, answers.take_last()?)));
        Ok(answers)
    }

    /// The look and the aim that the last round trip brought for this element, whose guard is armed.
    pub fn aimed_at(&self, document: &Rc<str>, id: NodeId) -> Option<(View, op::Aim)> {
        let is_guarded = self.guarded.borrow().contains(document);
        self.aimed.take().filter(|(aimed, ..)| is_guarded && *aimed == id).map(|(_, view, aim)| (view, aim))
    }

    fn forget_looks(&self) {
        self.looked.take();
        self.aimed.take();
    }

    /// Attaches the debugger and wakes the tab, unless that is done.
    pub async fn attach(&self) -> Result<(), ToolError> {
        let _once = self.live.attaching.lock().await;
        for tries_left in (0..4).rev() {
            if self.live.attached.get() {
                break;
            }
            let attached = self.engine().platform.runtime.within(ANSWER_MS, self.driver().attach(self.id)).await;
            match attached.ok_or(Failure::Unresponsive(self.id))? {
                Ok(()) => self.live.attached.set(true),
                Err(BrowserError::ForeignFrame | BrowserError::Detached) if tries_left > 0 => {
                    self.remove_extension_frames().await
                }
                Err(error) => return Err(Failure::in_tab(self.id, error).into()),
            }
        }
        if self.activity().url.is_empty() {
            let url =
                self.engine().platform.browser.tab(self.id).await.map_err(|error| Failure::in_tab(self.id, error))?.url;
            let mut activity = self.live.activity.borrow_mut();
            // A page may have committed meanwhile.
            if activity.url.is_empty() {
                activity.url = url;
            }
        }
        Ok(())
    }

    /// A password manager's menu is such a frame.
    async fn remove_extension_frames(&self) {
        let frames = self.engine().platform.browser.frames(self.id).await.unwrap_or_default();
        // Chrome learns of the removal a moment later, which the drawn frames allow for.
        let ops = [op::remove_extension_frames(), op::motion(None)];
        futures::future::join_all(frames.iter().map(|frame| self.ask_within(1000.0, Some(&frame.document_id), &ops)))
            .await;
    }

    /// Starts the first drawing that input needs. It goes on by itself, so a later step may find it done.
    pub fn prime(&self) -> Shared<LocalBoxFuture<'static, ()>> {
        let mut primed = self.live.primed.borrow_mut();
        let priming = primed.get_or_insert_with(|| {
            let (engine, tab) = (self.engine().clone(), self.id);
            let priming = async move {
                let drawing = engine.platform.driver.prime(tab).map(drop);
                let in_vain = engine.if_undrawable(tab).then(|()| engine.platform.runtime.sleep(NO_DRAWING_MS));
                engine.platform.runtime.within(DRAWING_MS, either(drawing, in_vain)).await;
            };
            let priming = priming.boxed_local().shared();
            self.engine().platform.runtime.spawn(Box::pin(priming.clone()));
            priming
        });
        priming.clone()
    }

    pub async fn wake(&self) -> Result<(), ToolError> {
        self.attach().await?;
        self.prime().await;
        Ok(())
    }

    /// From here on, what happens in the tab is put down to this call.
    pub fn begin_acting(&self) -> Mark {
        self.mark.get().unwrap_or_else(|| {
            self.live.acting.set(self.live.acting.get() + 1);
            self.live.acted_since_told.set(true);
            self.live.actor.replace(Some(self.context.agent.to_string()));
            let mut activity = self.live.activity.borrow_mut();
            (activity.alerts_closed, activity.chooser, activity.drag) = (0, None, None);
            let mark = Mark { at: self.now(), commits: activity.commits };
            self.mark.set(Some(mark));
            mark
        })
    }

    /// For a call that takes one whole step after another.
    pub fn start_afresh(&self) {
        if self.mark.take().is_some() {
            self.live.acting.set(self.live.acting.get() - 1);
            self.live.acted_at.set(self.now());
        }
    }

    /// Sends trusted input. It is sent once: if the debugger is lost on the way, the read-back tells what arrived.
    pub async fn input(&self, events: &[Input]) -> Result<(), ToolError> {
        self.wake().await?;
        self.begin_acting();
        self.forget_looks();
        if self.input_around_closed_frames(events).await? { Ok(()) } else { self.send_input(events).await }
    }

    /// Presses a key. No read-back shows whether it arrived, so losing the debugger leaves that unknown.
    /// `done` is what the call has achieved before it, as the start of the error.
    pub async fn press_key(&self, key: Input, done: &str) -> Result<(), ToolError> {
        self.input(&[key]).await?;
        let is_lost = self.input_cut_off.get() || !self.live.attached.get();
        if is_lost && self.obstacle().is_none() {
            let message = format!(
                "{done}Chrome detached the debugger as the key was sent, so its outcome is unknown. Call snapshot before you press it again."
            );
            return Err(ToolError::new(tabwire_protocol::ErrorCode::OutcomeUnknown, message));
        }
        Ok(())
    }

    /// Sends a form from one of its fields.
    pub async fn press_enter(&self) -> Result<(), ToolError> {
        self.press_key(self.key("Enter"), "The text is in, and Enter was next. ").await
    }

    pub(crate) async fn send_input(&self, events: &[Input]) -> Result<(), ToolError> {
        let submits =
            |event: &Input| matches!(event, Input::Up { .. }) || matches!(event, Input::Key(key) if key.key == "Enter");
        self.sent_input.set(true);
        self.input_cut_off.set(false);
        self.live.submitted.set(events.last().is_some_and(submits));
        let sent = self.driver().input(self.id, events).map(|sent| match self.noting_foreign_frame(sent) {
            Err(BrowserError::Detached | BrowserError::NoTab | BrowserError::ForeignFrame) => {
                self.input_cut_off.set(true);
                Ok(())
            }
            other => other,
        });
        match self.bounded(ANSWER_MS + events.len() as f64 * 20.0, sent).await {
            Err(error) if error.code == tabwire_protocol::ErrorCode::Timeout => Err(ToolError::new(
                tabwire_protocol::ErrorCode::OutcomeUnknown,
                "The input was sent, but the page has been busy since, so its outcome is unknown. Call snapshot before you send it again.",
            )),
            Err(_) if self.obstacle().is_some() => Ok(()),
            sent => sent,
        }
    }
}

impl Engine {
    /// Ends only for a tab that was discarded or restored, and not shown since. Its page works, but is never drawn.
    pub(crate) async fn if_undrawable(&self, tab: TabId) {
        if !self.platform.browser.tab(tab).await.is_ok_and(|tab| tab.width == Some(0.0)) {
            std::future::pending().await
        }
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        let (live, now, tab) = (&self.live, self.now(), self.id);
        live.users.set(live.users.get() - 1);
        live.used_at.set(now);
        self.start_afresh();
        for document in self.guarded.take() {
            self.engine().spawn(async move |engine| {
                let request = op::request(&[op::disarm()]);
                engine
                    .platform
                    .runtime
                    .within(ANSWER_MS, engine.platform.browser.ask_collector(tab, Some(&document), &request))
                    .await;
            });
        }
    }
}
