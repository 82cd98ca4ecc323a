//! `/devtools`: carries a DevTools client's messages to the extension and back, unread. The extension decides everything.

use super::{
    Server,
    door::{self, Refusal, Visitor},
    http::{self, Pass, Request, Response},
    socket::{self, Ending, Socket},
};
use crate::{
    client::browsers::{self, Wanted},
    frames, home, ipc,
    wire::{self, Answer},
};
use futures::{SinkExt, StreamExt};
use serde_json::json;
use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};
use tabwire_protocol::{ErrorCode, VERSION, link::Agent};
use tokio::{
    io::{AsyncRead, AsyncWriteExt, BufReader},
    sync::mpsc,
    time::timeout,
};

const OPEN_LIMIT: Duration = Duration::from_secs(30);
/// How much may wait for a client, and for how long it may take nothing.
const MAX_UNREAD_BYTES: usize = 64 << 20;
const STALL_LIMIT: Duration = Duration::from_secs(60);

/// For a client that was given an `http://` address.
pub(super) fn version(server: &Server, visitor: &Visitor) -> Response {
    let query = door::query(&visitor.token, visitor.agent.as_deref(), visitor.profile.as_deref());
    let url = format!("ws://127.0.0.1:{}/devtools?{query}", server.port);
    http::json(
        &json!({"Browser": format!("tabwire/{VERSION}"), "Protocol-Version": "1.3", "webSocketDebuggerUrl": url}),
    )
}

pub(super) async fn open(
    server: Arc<Server>,
    request: Request,
    visitor: Visitor,
    pass: Pass,
) -> Result<Response, Refusal> {
    let acceptance = socket::acceptance(&request)?;
    let silent = |_| Refusal::Unavailable("The browser does not answer. Run `tabwire doctor`.".into());
    let mut host = timeout(OPEN_LIMIT, reach(&server, visitor)).await.map_err(silent)??;
    tokio::spawn(async move {
        let Some(mut socket) = socket::upgraded(request).await else { return };
        let ending = tokio::select! {
            Err(ending) = carry(&mut socket, &mut host) => ending,
            () = server.revocation_of(&pass) => Ending::Revoked,
        };
        drop(host);
        if matches!(ending, Ending::TooLarge | Ending::NotReading) {
            server.log.note(format!("a DevTools client was disconnected: {ending}"));
        }
        socket::close(socket, &ending).await;
    });
    Ok(acceptance)
}

/// A connection to the browser's host, on which the extension has accepted a DevTools client.
async fn reach(server: &Server, Visitor { agent, profile, .. }: Visitor) -> Result<BufReader<ipc::Stream>, Refusal> {
    let agent = Agent {
        connected: agent.is_none(),
        name: agent.unwrap_or_else(|| format!("devtools-{}", home::random_hex::<3>())),
    };
    let wanted = profile.map_or(Wanted::Default, Wanted::Named);
    let chosen = browsers::choose(&server.home, &wanted, &agent.name).await;
    let (_, mut connection) = chosen.map_err(|error| Refusal::Unavailable(error.to_string()))?;
    let _ = connection.request(&wire::Request::DevTools { agent }).await;
    let mut host = connection.into_stream();
    match next_answer(&mut host).await {
        Some(Answer::Progress(_)) => Ok(host),
        Some(Answer::Done(Err(error))) if error.code == ErrorCode::Denied => Err(Refusal::Denied(error.message)),
        Some(Answer::Done(Err(error))) => Err(Refusal::Unavailable(error.message)),
        _ => Err(Refusal::Unavailable(Ending::LinkLost.to_string())),
    }
}

async fn next_answer(host: &mut (impl AsyncRead + Unpin)) -> Option<Answer> {
    serde_json::from_slice(&frames::read(host).await.ok()?).ok()
}

async fn carry(socket: &mut Socket, host: &mut BufReader<ipc::Stream>) -> Result<Infallible, Ending> {
    let ((mut to_client, mut from_client), (mut from_host, mut to_host)) = (socket.split(), tokio::io::split(host));
    let (queue, mut queued) = mpsc::unbounded_channel::<Result<String, Ending>>();
    let unread = AtomicUsize::new(0);
    let commands = async {
        loop {
            let text = socket::next_text(&mut from_client).await?;
            // If the host has gone, its last answer says why.
            let _ = to_host.write_all(&frames::encode(&text.as_str())).await;
        }
    };
    // The host is always read, so that a slow client holds up nothing but itself.
    let gather = async {
        let ending = loop {
            match next_answer(&mut from_host).await {
                Some(Answer::Progress(text)) if unread.fetch_add(text.len(), Relaxed) > MAX_UNREAD_BYTES => {
                    return Err(Ending::NotReading);
                }
                Some(Answer::Progress(text)) => drop(queue.send(Ok(text))),
                Some(Answer::Done(outcome)) => break Ending::Said(outcome.map_or_else(|it| it.message, |it| it.text)),
                None => break Ending::LinkLost,
            }
        };
        let _ = queue.send(Err(ending));
        std::future::pending().await
    };
    let deliver = async {
        loop {
            let text = queued.recv().await.ok_or(Ending::LinkLost)??;
            unread.fetch_sub(text.len(), Relaxed);
            let sent = timeout(STALL_LIMIT, to_client.send(text.into())).await;
            sent.map_err(|_| Ending::NotReading)?.map_err(|_| Ending::Gone)?;
        }
    };
    tokio::select! {
        ended = commands => ended,
        ended = gather => ended,
        ended = deliver => ended,
    }
}
