//! `/ws`: the extension's link where Native Messaging cannot reach. Once both ends are proven, this is a host.

use super::{
    Server,
    door::Refusal,
    http::{Pass, Request, Response},
    socket::{self, Ending, Socket},
};
use crate::{
    extension, home,
    host::router::{self, Place},
    setup::install::Install,
};
use futures::{Sink, SinkExt, Stream, StreamExt};
use hyper::{HeaderMap, header::ORIGIN};
use std::{convert::Infallible, sync::Arc, time::Duration};
use tabwire_protocol::{
    chunks::{self, Joiner},
    pairing::{HEARTBEAT_MS, Handshake, KEY_BYTES, Pairing, Side},
};
use tokio::{sync::mpsc, time::timeout};
use tokio_tungstenite::tungstenite::{self, Message};

const PROOF_LIMIT: Duration = Duration::from_secs(10);
const SILENCE_LIMIT: Duration = Duration::from_millis(4 * HEARTBEAT_MS as u64);

/// The id of the tabwire extension that makes this request, if one does.
pub(super) fn extension_id(server: &Server, headers: &HeaderMap) -> Option<String> {
    let origin = format!("{}/", headers.get(ORIGIN)?.to_str().ok()?);
    let ids = Install::load(&server.home).ok().flatten().unwrap_or_default().extension_ids();
    ids.into_iter().find(|id| extension::origin(id) == origin)
}

pub(super) fn open(
    server: Arc<Server>,
    request: Request,
    extension_id: String,
    pass: Pass,
) -> Result<Response, Refusal> {
    let acceptance = socket::acceptance(&request)?;
    tokio::spawn(async move {
        let Some(mut socket) = socket::upgraded(request).await else { return };
        let ending = tokio::select! {
            Err(ending) = host(&server, &mut socket, extension_id) => ending,
            () = server.revocation_of(&pass) => Ending::Revoked,
        };
        server.log.note(format!("WebSocket link closed: {ending}"));
        socket::close(socket, &ending).await;
    });
    Ok(acceptance)
}

async fn host(server: &Server, socket: &mut Socket, extension_id: String) -> Result<Infallible, Ending> {
    let pairing = Pairing { port: server.port, key: server.tokens.borrow().pairing.clone() };
    timeout(PROOF_LIMIT, prove(socket, &pairing)).await.map_err(|_| Ending::Unproven)??;

    let (mut output, mut input) = socket.split();
    let (to_router, from_extension) = mpsc::unbounded_channel();
    let (to_extension, mut from_router) = mpsc::unbounded_channel::<String>();
    let place = Place { home: server.home.clone(), run: server.home.run(), log: server.log.clone(), extension_id };
    let read = async {
        loop {
            let message = timeout(SILENCE_LIMIT, receive(&mut input)).await.map_err(|_| Ending::Gone)??;
            // An empty message is the heartbeat.
            if !message.is_empty() {
                let _ = to_router.send(message);
            }
        }
    };
    let write = async {
        loop {
            send(&mut output, &from_router.recv().await.ok_or(Ending::Gone)?).await?;
        }
    };
    tokio::select! {
        biased;
        ended = read => ended,
        ended = router::serve(place, from_extension, to_extension) => {
            Err(ended.map_or_else(|error| Ending::Said(error.to_string()), |()| Ending::Gone))
        }
        ended = write => ended,
    }
}

async fn prove(socket: &mut Socket, pairing: &Pairing) -> Result<(), Ending> {
    let ours = home::random_hex::<KEY_BYTES>();
    send(socket, &Handshake::Challenge { nonce: ours.clone() }.text()).await?;
    // Until it is proven, the other end gets no more room than one piece.
    let piece =
        serde_json::from_str::<chunks::Chunk>(&socket::next_text(socket).await?).map_err(|_| Ending::Unproven)?;
    match serde_json::from_str(&piece.text) {
        Ok(Handshake::Answer { nonce, proof }) if pairing.is_proof(Side::Extension, [&ours, &nonce], &proof) => {
            send(socket, &Handshake::Proof { proof: pairing.proof(Side::Relay, [&ours, &nonce]) }.text()).await
        }
        _ => Err(Ending::Unproven),
    }
}

async fn receive(input: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin)) -> Result<String, Ending> {
    let mut joiner = Joiner::default();
    loop {
        let piece = serde_json::from_str(&socket::next_text(input).await?);
        let piece = piece.map_err(|error| Ending::Said(format!("A message could not be read: {error}")))?;
        if let Some(message) = joiner.push(piece).map_err(|error| Ending::Said(error.to_string()))? {
            return Ok(message);
        }
    }
}

async fn send(output: &mut (impl Sink<Message> + Unpin), message: &str) -> Result<(), Ending> {
    for chunk in chunks::split(message) {
        let text = serde_json::to_string(&chunk).expect("messages are plain data");
        output.send(text.into()).await.map_err(|_| Ending::Gone)?;
    }
    Ok(())
}
