//! Routes calls from any number of clients to one extension, and its answers back.
//! It sees the link as two channels of JSON text, whichever pipe carries them.

mod stream;

use crate::{
    errands::{self, Folders},
    error::{AtPath, Error, Result},
    frames,
    home::{self, Home},
    ipc::{self, endpoints},
    log::Log,
    process,
    wire::{Answer, Greeting, Request, WIRE},
};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::{
    collections::HashMap,
    io,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, UNIX_EPOCH},
};
use tabwire_protocol::{
    Outcome, VERSION,
    link::{Call, Errand, Hello, PROTOCOL, ToExtension, ToRelay},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
    task::JoinSet,
};

const HELLO_LIMIT: Duration = Duration::from_secs(60);

/// Where a router lives, and whom it serves.
pub struct Place {
    pub home: Home,
    /// The folder for its endpoint.
    pub run: PathBuf,
    pub log: Log,
    pub extension_id: String,
}

/// Serves until the link ends. Dropping it closes every client's connection, which is how they learn of the loss.
pub async fn serve(place: Place, mut incoming: UnboundedReceiver<String>, link: UnboundedSender<String>) -> Result<()> {
    let Ok(Some(first)) = tokio::time::timeout(HELLO_LIMIT, incoming.recv()).await else { return Ok(()) };
    let Ok(ToRelay::Hello(hello)) = serde_json::from_str(&first) else {
        return Err(Error::Skew { extension: "of an unknown version".into(), relay: VERSION.into() });
    };
    home::make_private_dir(&place.run)?;
    let endpoint = Endpoint(endpoints::new_path(&place.run, &hello.profile_id));
    let mut listener = ipc::Listener::bind(&endpoint.0).at(&endpoint.0)?;
    place.log.note(format!("{:?} connected: extension {}, relay {VERSION}", hello.name, hello.version));

    // Ids go on from the clock, so that a late reply to an earlier host's call can never be taken for one of ours.
    let next_id = UNIX_EPOCH.elapsed().map_or(0, |now| now.as_micros() as u64);
    let router = Arc::new(Router { place, link, state: Mutex::new(State { hello, next_id, calls: HashMap::new() }) });
    router.send(&ToExtension::Welcome { protocol: PROTOCOL, version: VERSION.into() });

    let mut clients = JoinSet::new();
    loop {
        tokio::select! {
            message = incoming.recv() => match message {
                Some(message) => router.receive(&message),
                None => return Ok(()),
            },
            stream = listener.accept() => match stream {
                Ok(stream) => drop(clients.spawn(router.clone().serve_client(stream))),
                // Out of descriptors, most likely: the clients that we have carry on.
                Err(_) => tokio::time::sleep(process::POLL).await,
            },
            Some(_) = clients.join_next() => {}
        }
    }
}

struct Endpoint(PathBuf);

impl Drop for Endpoint {
    fn drop(&mut self) {
        endpoints::mark_gone(&self.0);
    }
}

struct Router {
    place: Place,
    link: UnboundedSender<String>,
    state: Mutex<State>,
}

struct State {
    hello: Hello,
    next_id: u64,
    calls: HashMap<u64, Waiting>,
}

struct Waiting {
    /// Frames for the client. It closes after the last one.
    frames: UnboundedSender<Vec<u8>>,
    folders: Folders,
}

/// `ToRelay::Reply`, with the outcome left unread.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Raw<'a> {
    Reply {
        id: u64,
        #[serde(borrow)]
        outcome: &'a RawValue,
    },
}

impl Router {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the state")
    }

    fn send(&self, message: &ToExtension) {
        let _ = self.link.send(serde_json::to_string(message).expect("messages are plain data"));
    }

    fn receive(self: &Arc<Self>, message: &str) {
        if let Ok(Raw::Reply { id, outcome }) = serde_json::from_str(message) {
            if let Some(call) = self.state().calls.remove(&id) {
                let _ = call.frames.send(frames::encode(&Answer::Done(outcome)));
            }
            return;
        }
        match serde_json::from_str(message) {
            Ok(ToRelay::Hello(hello)) => {
                self.place.log.note(format!("{:?}: consent {:?}", hello.name, hello.consent));
                self.state().hello = hello;
                // A worker that has restarted after a fault keeps its port, and knows nothing of the first welcome.
                self.send(&ToExtension::Welcome { protocol: PROTOCOL, version: VERSION.into() });
            }
            Ok(ToRelay::Progress { id, text }) => {
                if let Some(call) = self.state().calls.get(&id) {
                    let _ = call.frames.send(frames::encode(&Answer::<Outcome>::Progress(text)));
                }
            }
            Ok(ToRelay::Errand { id, call, errand }) => self.start_errand(id, call, errand),
            Ok(ToRelay::Reply { .. }) | Err(_) => self.refuse_unknown(message),
        }
    }

    /// A newer extension may send what we do not know. If that is an errand, it is waiting for an answer.
    fn refuse_unknown(&self, message: &str) {
        self.place.log.note("the extension sent a message that this version does not know");
        if let Some(id) =
            serde_json::from_str::<serde_json::Value>(message).ok().and_then(|m| m["errand"]["id"].as_u64())
        {
            let why =
                format!("tabwire {VERSION} cannot do this for the extension. Update it, then run `tabwire setup`.");
            self.send(&ToExtension::ErrandDone { id, result: Err(why) });
        }
    }

    fn start_errand(self: &Arc<Self>, id: u64, call: Option<u64>, errand: Errand) {
        let folders = call.and_then(|call| Some(self.state().calls.get(&call)?.folders.clone())).unwrap_or_default();
        let router = self.clone();
        tokio::spawn(async move {
            let result = errands::run(errand, folders, router.place.home.clone()).await;
            router.send(&ToExtension::ErrandDone { id, result });
        });
    }

    async fn serve_client(self: Arc<Self>, stream: ipc::Stream) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        let hello = self.state().hello.clone();
        let skew = (!PROTOCOL.overlaps(hello.protocol)).then(|| hello.version.clone());
        let extension_id = self.place.extension_id.clone();
        let greeting =
            Greeting { wire: WIRE, version: VERSION.into(), host_pid: std::process::id(), extension_id, hello };
        stream.write_all(&frames::encode(&greeting)).await?;
        loop {
            let refusal = match (serde_json::from_slice(&frames::read(&mut stream).await?), &skew) {
                (Ok(Request::Reload), _) => {
                    self.send(&ToExtension::Reload);
                    continue;
                }
                (Ok(Request::Retire { heir }), _) => {
                    self.send(&ToExtension::Retire { heir });
                    continue;
                }
                (Ok(Request::Stay { agent }), _) => {
                    let _ = stream.fill_buf().await;
                    self.send(&ToExtension::Leave { agent });
                    return Ok(());
                }
                (Ok(Request::Call { agent, tool, args, structured, folders }), None) => {
                    self.relay(Call { id: 0, agent, tool, args, structured }, folders, &mut stream).await?;
                    continue;
                }
                (Ok(Request::DevTools { agent }), None) => return self.stream(agent, stream).await,
                (Ok(Request::Call { .. } | Request::DevTools { .. }), Some(version)) => {
                    Error::Skew { extension: version.clone(), relay: VERSION.into() }
                }
                (Err(error), _) => {
                    Error::BadArguments(format!("The call could not be read ({error}), so nothing was done."))
                }
            };
            stream.write_all(&frames::encode(&Answer::<Outcome>::Done(Err(refusal.into())))).await?;
        }
    }

    /// Sends one call and passes its answers on. If the client goes first, the call is cancelled.
    async fn relay(&self, call: Call, folders: Folders, client: &mut BufReader<ipc::Stream>) -> io::Result<()> {
        let (frames, mut answers) = mpsc::unbounded_channel();
        let id = self.register(Waiting { frames, folders });
        self.send(&ToExtension::Call(Call { id, ..call }));
        let passed = async {
            loop {
                tokio::select! {
                    biased;
                    frame = answers.recv() => match frame {
                        Some(frame) => client.write_all(&frame).await?,
                        None => return Ok(()),
                    },
                    _ = client.fill_buf() => return Err(io::ErrorKind::ConnectionAborted.into()),
                }
            }
        };
        let passed = passed.await;
        self.cancel(id);
        passed
    }

    fn register(&self, call: Waiting) -> u64 {
        let mut state = self.state();
        state.next_id += 1;
        let id = state.next_id;
        state.calls.insert(id, call);
        id
    }

    /// Does nothing to a call that has been answered.
    fn cancel(&self, id: u64) {
        if self.state().calls.remove(&id).is_some() {
            self.send(&ToExtension::Cancel { id });
        }
    }
}
