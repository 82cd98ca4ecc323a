//! One connection to a host.

use crate::{
    frames,
    ipc::{self, endpoints},
    wire::{Greeting, Request},
};
use std::{
    io::{self, ErrorKind},
    path::Path,
    pin::pin,
    task::{Context, Waker},
    time::Duration,
};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

/// A host that takes longer than this to greet is stopped or stuck.
const GREETING_LIMIT: Duration = Duration::from_secs(5);

pub struct Connection(BufReader<ipc::Stream>);

impl Connection {
    pub async fn open(endpoint: &Path) -> Option<(Greeting, Self)> {
        let greet = async {
            let mut connection = Self(BufReader::new(ipc::connect(endpoint).await?));
            io::Result::Ok((serde_json::from_slice(&connection.receive().await?)?, connection))
        };
        match tokio::time::timeout(GREETING_LIMIT, greet).await.ok()? {
            Ok(opened) => Some(opened),
            Err(error) => {
                use ErrorKind::{ConnectionRefused, ConnectionReset, NotFound, UnexpectedEof};
                if matches!(error.kind(), ConnectionRefused | ConnectionReset | NotFound | UnexpectedEof) {
                    endpoints::mark_gone(endpoint);
                }
                None
            }
        }
    }

    pub async fn request(&mut self, request: &Request) -> io::Result<()> {
        self.send(&frames::encode(request)).await
    }

    pub async fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        self.0.write_all(frame).await
    }

    pub async fn receive(&mut self) -> io::Result<Vec<u8>> {
        frames::read(&mut self.0).await
    }

    pub fn into_stream(self) -> BufReader<ipc::Stream> {
        self.0
    }

    /// Ends when the host does. Between calls it sends nothing.
    pub async fn closed(&mut self) {
        let _ = self.0.fill_buf().await;
    }

    pub fn is_closed(&mut self) -> bool {
        pin!(self.closed()).poll(&mut Context::from_waker(Waker::noop())).is_ready()
    }
}
