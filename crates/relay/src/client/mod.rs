//! One agent's way to a browser: it finds the host, sends each call once, and always comes back with an outcome.

pub mod browsers;
pub mod connection;
mod deadline;
pub mod profiles;

use crate::{
    errands::Folders,
    error::{Error, Result},
    frames,
    home::Home,
    private::{self, PrivateBrowser},
    wire::{Answer, Request, WIRE},
};
use browsers::{Browser, Wanted};
use connection::Connection;
use serde_json::Value;
use std::collections::HashMap;
use tabwire_protocol::{Access, Outcome, Reply, link::Agent, spec::MAX_ARGUMENT_BYTES, tools};
use tokio::{sync::Mutex, task::JoinHandle, time::timeout};

/// The extension words the refusal of arguments that are a little too large; this keeps far larger ones off the link.
pub const MAX_CALL_BYTES: usize = 2 * MAX_ARGUMENT_BYTES;
const MAX_IDLE_CONNECTIONS: usize = 4;

#[derive(Debug, Clone)]
pub struct Options {
    pub home: Home,
    pub folders: Folders,
    /// The browser to use, by name, email or id.
    pub profile: Option<String>,
    /// Use a private browser of this client's own, started on first use.
    pub private: Option<private::Options>,
    /// Whether replies should hold `data` as well as `text`.
    pub structured: bool,
}

pub struct Client {
    options: Options,
    agent: Agent,
    state: Mutex<State>,
}

struct State {
    wanted: Wanted,
    /// Connections to the wanted browser that carry no call now, each with that browser's id.
    idle: Vec<(String, Connection)>,
    /// By host process, the tasks that keep a connected agent present there.
    stays: HashMap<u32, JoinHandle<()>>,
    private: Option<PrivateBrowser>,
}

impl Drop for State {
    fn drop(&mut self) {
        self.stays.values().for_each(JoinHandle::abort);
    }
}

impl Client {
    pub fn new(options: Options, agent: Agent) -> Self {
        let wanted = options.profile.clone().map_or(Wanted::Default, Wanted::Named);
        let state = State { wanted, idle: Vec::new(), stays: HashMap::new(), private: None };
        Self { options, agent, state: Mutex::new(state) }
    }

    /// Calls may overlap. Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, args: Value, progress: impl FnMut(String)) -> Outcome {
        match profiles::answer(self, tool, &args).await {
            Some(outcome) => outcome,
            None => Ok(self.forward(tool, args, progress).await?),
        }
    }

    async fn forward(&self, tool: &str, args: Value, mut progress: impl FnMut(String)) -> Result<Reply> {
        let limit = deadline::silence_limit(tool, &args);
        let Options { structured, ref folders, .. } = self.options;
        let (agent, folders) = (self.agent.clone(), folders.clone());
        let frame = frames::encode(&Request::Call { agent, tool: tool.to_owned(), args, structured, folders });
        if frame.len() > MAX_CALL_BYTES {
            return Err(Error::TooLarge);
        }
        let silent = |_| Error::Silent { tool: tool.to_owned(), seconds: limit.as_secs() };
        let lost = |_| match tools::find(tool).map(|spec| spec.access) {
            Some(Access::Read) => Error::LostRead(tool.to_owned()),
            _ => Error::LostAction(tool.to_owned()),
        };

        let (mut browser, mut connection) = self.connect().await?;
        if timeout(limit, connection.send(&frame)).await.map_err(silent)?.is_err() {
            // The host was gone before it had the whole call, so nothing can have been done.
            self.state.lock().await.idle.clear();
            (browser, connection) = self.connect().await?;
            timeout(limit, connection.send(&frame)).await.map_err(silent)?.map_err(lost)?;
        }
        loop {
            let frame = timeout(limit, connection.receive()).await.map_err(silent)?.map_err(lost)?;
            match serde_json::from_slice::<Answer>(&frame).map_err(|error| Error::Unreadable(tool.to_owned(), error))? {
                Answer::Progress(text) => progress(text),
                Answer::Done(outcome) => {
                    // Another call may be waiting for a host with the lock held, and this reply must not wait for that.
                    if let Ok(mut state) = self.state.try_lock()
                        && state.idle.len() < MAX_IDLE_CONNECTIONS
                    {
                        state.idle.push((browser, connection));
                    }
                    return Ok(outcome?);
                }
            }
        }
    }

    async fn connect(&self) -> Result<(String, Connection)> {
        let mut state = self.state.lock().await;
        while let Some((id, mut connection)) = state.idle.pop() {
            if matches!(&state.wanted, Wanted::Same(browser) if browser.id() == id) && !connection.is_closed() {
                return Ok((id, connection));
            }
        }
        if let Some(options) = &self.options.private
            && !state.private.as_mut().is_some_and(PrivateBrowser::is_running)
        {
            state.private = None;
            let started = PrivateBrowser::start(&self.options.home, options, &self.agent.name).await?;
            state.wanted = Wanted::Private(started.record.id.clone());
            state.private = Some(started);
        }
        let wanted = state.wanted.clone();
        let (browser, connection) = self.settle_on(&wanted, &mut state).await?;
        Ok((browser.id(), connection))
    }

    async fn switch_to(&self, name: &str) -> Result<Browser> {
        if self.options.private.is_some() || self.options.profile.is_some() {
            return Err(Error::Pinned);
        }
        Ok(self.settle_on(&Wanted::Named(name.to_owned()), &mut *self.state.lock().await).await?.0)
    }

    async fn settle_on(&self, wanted: &Wanted, state: &mut State) -> Result<(Browser, Connection)> {
        let home = &self.options.home;
        let (browser, mut connection) = browsers::choose(home, wanted, &self.agent.name).await?;
        if browser.greeting.wire != WIRE {
            return Err(Error::HostSkew(browser.greeting.version));
        }
        state.wanted = Wanted::Same(Box::new(browser.clone()));
        if !self.agent.connected || state.stays.contains_key(&browser.greeting.host_pid) {
            return Ok((browser, connection));
        }
        // Before the first call, or an agent that is killed just after it would never leave.
        let _ = connection.request(&Request::Stay { agent: self.agent.name.clone() }).await;
        let stay = stay(connection, home.clone(), state.wanted.clone(), self.agent.name.clone());
        state.stays.insert(browser.greeting.host_pid, tokio::spawn(stay));
        browsers::choose(home, &state.wanted, &self.agent.name).await
    }
}

/// Holds a connection whose end, however this process ends, tells the browser that the agent has left.
async fn stay(mut connection: Connection, home: Home, browser: Wanted, agent: String) {
    loop {
        connection.closed().await;
        let Ok((_, to_next_host)) = browsers::choose(&home, &browser, &agent).await else { return };
        connection = to_next_host;
        let _ = connection.request(&Request::Stay { agent: agent.clone() }).await;
    }
}
