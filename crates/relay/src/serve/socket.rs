//! Turning a request into a WebSocket, and ending one with a reason.

use super::{
    door::Refusal,
    http::{Request, Response},
};
use futures::{SinkExt, Stream, StreamExt};
use http_body_util::combinators::BoxBody;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use std::time::Duration;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message, Utf8Bytes,
        handshake::server::create_response_with_body,
        protocol::{CloseFrame, Role, WebSocketConfig, frame::coding::CloseCode},
    },
};

const MAX_MESSAGE_BYTES: usize = 32 << 20;
/// What a close frame has room for.
const REASON_BYTES: usize = 123;
const CLOSE_LIMIT: Duration = Duration::from_secs(5);

pub type Socket = WebSocketStream<TokioIo<Upgraded>>;

/// Why a socket is closed.
#[derive(Debug, thiserror::Error)]
pub enum Ending {
    #[error("The other end has gone.")]
    Gone,
    #[error("The token was revoked.")]
    Revoked,
    #[error("A message was larger than {} MiB. Send less at a time.", MAX_MESSAGE_BYTES >> 20)]
    TooLarge,
    #[error("The client stopped reading, and too much was waiting for it. Connect again.")]
    NotReading,
    #[error("The link to the browser was lost. Connect again.")]
    LinkLost,
    #[error("The pairing code is not this server's. Run `tabwire pair`, and pair again.")]
    Unproven,
    #[error("{0}")]
    Said(String),
}

/// The answer that accepts the request.
pub fn acceptance(request: &Request) -> Result<Response, Refusal> {
    create_response_with_body(request, BoxBody::default).map_err(|_| Refusal::NotASocket)
}

/// Ready once the acceptance has been sent.
pub async fn upgraded(request: Request) -> Option<Socket> {
    let stream = TokioIo::new(hyper::upgrade::on(request).await.ok()?);
    let limit = Some(MAX_MESSAGE_BYTES);
    let config = WebSocketConfig::default().read_buffer_size(16 << 10).max_message_size(limit).max_frame_size(limit);
    Some(WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await)
}

pub async fn next_text(
    socket: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin),
) -> Result<Utf8Bytes, Ending> {
    loop {
        match socket.next().await {
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Err(tungstenite::Error::Capacity(_))) => return Err(Ending::TooLarge),
            Some(Ok(Message::Close(_)) | Err(_)) | None => return Err(Ending::Gone),
            Some(Ok(message)) => return message.into_text().map_err(|_| Ending::Said("Messages must be text.".into())),
        }
    }
}

pub async fn close(mut socket: Socket, ending: &Ending) {
    let reason = ending.to_string();
    let code = match ending {
        Ending::TooLarge => CloseCode::Size,
        Ending::Revoked | Ending::NotReading | Ending::Unproven => CloseCode::Policy,
        Ending::Gone | Ending::LinkLost | Ending::Said(_) => CloseCode::Normal,
    };
    let frame = CloseFrame { code, reason: reason[..reason.floor_char_boundary(REASON_BYTES)].into() };
    let closing = async {
        let _ = socket.send(Message::Close(Some(frame))).await;
        let _ = socket.flush().await;
        // Leaving anything unread would reset the connection, and the reason would be lost.
        let _ = tokio::io::AsyncWriteExt::shutdown(socket.get_mut()).await;
        let _ = tokio::io::copy(socket.get_mut(), &mut tokio::io::sink()).await;
    };
    let _ = tokio::time::timeout(CLOSE_LIMIT, closing).await;
}
