//! One connected client: its sessions, and the way of each command and reply.

use super::{
    Fault,
    admit::{Sent, class_of},
    methods::Class,
    mirror::text,
    targets::Target,
};
use crate::{Context, Engine, platform::TabId};
use futures::{StreamExt, channel::mpsc, lock::Mutex};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};
use tabwire_protocol::{
    ErrorCode, Outcome, Reply, ToolError,
    link::{Agent, DEVTOOLS_CALL, ToRelay},
};

const MAX_WAITING: usize = 10_000;
/// One click is a dozen commands, so the audit trail takes a method once in this time.
const AUDIT_GAP_MS: f64 = 1000.0;
/// What the client has set up in a tab is kept up to this many commands, to be sent again after a detach.
const MAX_SETUP: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    Browser,
    /// The layer that Puppeteer expects above each page.
    Tab(TabId),
    /// A tab's page, or a cross-site frame in it, by its part of the mirror.
    Page(TabId, String),
}

pub struct Session {
    pub place: Place,
    /// The session that was told of this one.
    pub parent: Option<String>,
    pub target_id: String,
    /// The domains whose events it hears. `Target` stands for discovery.
    pub enabled: HashSet<String>,
    pub auto_attach: bool,
}

impl Session {
    pub fn new(place: Place, parent: Option<String>, target_id: String) -> Self {
        Self { place, parent, target_id, enabled: HashSet::new(), auto_attach: false }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    id: i64,
    pub method: String,
    #[serde(default)]
    params: Option<Map<String, Value>>,
    #[serde(default)]
    session_id: Option<String>,
}

impl Command {
    /// Empty for the connection's own.
    pub fn session(&self) -> &str {
        self.session_id.as_deref().unwrap_or_default()
    }
}

pub struct Client {
    call: u64,
    pub context: Context,
    inbox: mpsc::UnboundedSender<String>,
    waiting: Cell<usize>,
    pub sessions: RefCell<BTreeMap<String, Session>>,
    pub last_session: Cell<u64>,
    pub targets: RefCell<BTreeMap<TabId, Target>>,
    /// It asked for tab targets, with the pages inside them.
    pub is_layered: Cell<bool>,
    pub syncing: Mutex<()>,
    audited: RefCell<HashMap<String, f64>>,
}

/// However the call ends, the client's tabs are let go. They stay its agent's.
struct Presence(Rc<Client>);

impl Drop for Presence {
    fn drop(&mut self) {
        let client = &self.0;
        client.inbox.close_channel();
        client.engine().devtools.clients.borrow_mut().remove(&client.call);
        let tabs: Vec<_> = client.targets.borrow().keys().copied().collect();
        tabs.into_iter().for_each(|tab| client.release(tab));
    }
}

/// Lasts until the client says `Browser.close`, or the call is stopped.
pub async fn serve(context: &Context, call: u64) -> Outcome {
    let engine = &context.engine;
    let admitted = engine.broken.clone().map_or(Ok(()), |error| Err(error.into()));
    let admitted: Result<(), ToolError> = admitted.and_then(|()| Ok(engine.admit_call()?));
    context.begin_recording(DEVTOOLS_CALL, &Value::Null).end(admitted.as_ref().err().map(|error| error.code));
    admitted?;
    let (inbox, mut messages) = mpsc::unbounded();
    let client = Rc::new(Client {
        call,
        context: fresh(context),
        inbox,
        waiting: Cell::new(0),
        sessions: RefCell::new([(String::new(), Session::new(Place::Browser, None, String::new()))].into()),
        last_session: Cell::new(0),
        targets: RefCell::default(),
        is_layered: Cell::new(false),
        syncing: Mutex::new(()),
        audited: RefCell::default(),
    });
    engine.devtools.clients.borrow_mut().insert(call, client.clone());
    let _presence = Presence(client.clone());
    client.post(String::new());
    while let Some(message) = messages.next().await {
        match serde_json::from_str::<Command>(&message) {
            Ok(command) if command.method == "Browser.close" => {
                client.answer(&command, Ok("{}".into()));
                break;
            }
            Ok(command) => client.take(command).await,
            Err(_) => client.refuse_unread(&message, Fault::Malformed),
        }
    }
    Ok(Reply::new("The client has disconnected. The browser is the user's, so it stays open.", Value::Null))
}

/// A context for one command. It has no link call, whose progress would reach the client as a message.
fn fresh(context: &Context) -> Context {
    Context::new(context.engine.clone(), &Agent { name: context.agent.to_string(), connected: false }, None, false)
}

impl Client {
    pub fn engine(&self) -> &Rc<Engine> {
        &self.context.engine
    }

    pub fn is_open(&self) -> bool {
        !self.inbox.is_closed()
    }

    fn post(&self, text: String) {
        if self.is_open() {
            self.engine().send(&ToRelay::Progress { id: self.call, text });
        }
    }

    /// `fields` is the inside of a JSON object.
    fn post_to(&self, session: &str, fields: std::fmt::Arguments) {
        let session = if session.is_empty() { String::new() } else { format!(r#","sessionId":{}"#, json!(session)) };
        self.post(format!("{{{fields}{session}}}"));
    }

    pub fn emit(&self, session: &str, method: &str, params: &Value) {
        self.post_to(session, format_args!(r#""method":"{method}","params":{params}"#));
    }

    pub fn receive(&self, message: String) {
        if self.waiting.replace(self.waiting.get() + 1) >= MAX_WAITING {
            return self.refuse_unread(&message, Fault::Crowded);
        }
        let _ = self.inbox.unbounded_send(message);
    }

    fn refuse_unread(&self, message: &str, fault: Fault) {
        let message: Value = serde_json::from_str(message).unwrap_or_default();
        self.reply(&message["id"], text(&message["sessionId"]), Err(fault.into()));
    }

    fn answer(&self, command: &Command, result: Result<String, ToolError>) {
        self.reply(&command.id.into(), command.session(), result);
    }

    fn reply(&self, id: &Value, session: &str, result: Result<String, ToolError>) {
        self.waiting.set(self.waiting.get().saturating_sub(1));
        match result {
            Ok(result) => self.post_to(session, format_args!(r#""id":{id},"result":{result}"#)),
            Err(ToolError { mut message, data, .. }) => {
                self.engine().secrets.mask(&mut message);
                let error = json!({"code": data["cdp_code"].as_i64().unwrap_or(-32000), "message": message});
                self.post_to(session, format_args!(r#""id":{id},"error":{error}"#));
            }
        }
    }

    /// Returns once the command is on its way, so that commands reach a tab in the order they came.
    async fn take(self: &Rc<Self>, mut command: Command) {
        let (context, params) = (fresh(&self.context), Value::Object(command.params.take().unwrap_or_default()));
        let (url, command) = (params["url"].clone(), Rc::new(command));
        let brief = json!({"method": command.method, "url": url});
        let recording = self.is_due_for_audit(&command.method).then(|| context.begin_recording("cdp", &brief));
        let sent = self.begin(&context, &command, params).await;
        let client = self.clone();
        self.engine().spawn(async move |_| {
            let result = async { sent?.await }.await;
            let error = result.as_ref().err().map(|error| error.code);
            client.answer(&command, result);
            let is_refused = matches!(error, Some(ErrorCode::Denied | ErrorCode::Pending));
            if let Some(recording) = recording.or_else(|| is_refused.then(|| context.begin_recording("cdp", &brief))) {
                recording.end(error);
            }
        });
    }

    fn is_due_for_audit(&self, method: &str) -> bool {
        match class_of(method) {
            Ok(Class::Kept | Class::Setup) => false,
            Ok(Class::Navigation | Class::Cookies | Class::FutureScript) => true,
            Ok(_) => {
                let (mut audited, now) = (self.audited.borrow_mut(), self.engine().now());
                audited.retain(|_, at| now - *at < AUDIT_GAP_MS);
                !audited.contains_key(method) && audited.insert(method.into(), now).is_none()
            }
            Err(_) => matches!(method, "Target.createTarget" | "Target.closeTarget" | "Page.close"),
        }
    }

    async fn begin(
        self: &Rc<Self>,
        context: &Context,
        command: &Rc<Command>,
        params: Value,
    ) -> Result<Sent, ToolError> {
        let (session, method) = (command.session(), &*command.method);
        let place = self.sessions.borrow().get(session).map(|session| session.place.clone()).ok_or(Fault::NoSession)?;
        let is_played = method.starts_with("Target.") || method.starts_with("Browser.") || method == "Page.close";
        let (tab, part) = match place {
            Place::Page(tab, part) if !is_played => (tab, part),
            // Chrome lends the jar only through a tab.
            Place::Browser if matches!(class_of(method), Ok(Class::Cookies)) => {
                self.sync().await;
                (self.targets.borrow().keys().next().copied().ok_or(Fault::NeedsTab)?, String::new())
            }
            place => {
                let (client, context, command) = (self.clone(), context.clone(), command.clone());
                return Ok(Box::pin(
                    async move { Ok(client.play(&context, &command, place, &params).await?.to_string()) },
                ));
            }
        };
        let (held, class) = (self.held(tab).await?, class_of(method)?);
        let setup = (matches!(class, Class::Setup | Class::FutureScript) && part.is_empty()).then(|| params.clone());
        let sent = context.send_raw(&held, &part, method, params).await?;
        if let (Some(params), Some(target)) = (setup, self.targets.borrow_mut().get_mut(&tab))
            && target.setup.len() < MAX_SETUP
        {
            target.setup.push((method.into(), params));
        }
        if matches!(class, Class::Navigation | Class::Input) {
            self.make_current(tab);
        }
        match method.split_once('.') {
            // The driver has enabled it already, so Chrome will not tell of the worlds again.
            Some(("Runtime", "enable")) => {
                let (client, session) = (self.clone(), session.to_owned());
                return Ok(Box::pin(async move { sent.await.inspect(|_| client.tell_worlds(&session, tab, &part)) }));
            }
            Some((domain, switch @ ("enable" | "disable"))) => drop(self.switch(session, domain, switch == "enable")),
            _ => {}
        }
        Ok(sent)
    }

    /// Gives whether that changed anything.
    pub fn switch(&self, session: &str, domain: &str, on: bool) -> bool {
        let mut sessions = self.sessions.borrow_mut();
        let enabled = sessions.get_mut(session).map(|session| &mut session.enabled);
        enabled.is_some_and(|enabled| if on { enabled.insert(domain.into()) } else { enabled.remove(domain) })
    }

    pub fn tell_worlds(&self, session: &str, tab: TabId, part: &str) {
        if self.switch(session, "Runtime", true) {
            let _ = self.context.with_part(tab, part, |part, opens| {
                for world in part.worlds.iter().filter(|world| part.shows(world, opens)) {
                    self.emit(session, "Runtime.executionContextCreated", &json!({"context": world}));
                }
            });
        }
    }

    /// The agent's tools then carry on in this tab.
    pub fn make_current(&self, tab: TabId) {
        if self.engine().agents.borrow().current(&self.context.agent) != Some(tab) {
            self.engine().change_agents(|agents| agents.set_current(&self.context.agent, tab));
        }
    }

    pub fn sessions_where(&self, fits: impl Fn(&Session) -> bool) -> Vec<String> {
        self.sessions.borrow().iter().filter(|(_, session)| fits(session)).map(|(id, _)| id.clone()).collect()
    }
}
