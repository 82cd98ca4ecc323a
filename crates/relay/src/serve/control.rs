//! Finding, starting and ending a server. Each has an owner-only endpoint, since anyone could be behind a TCP port.

use super::{ServeError, Server, USUAL_PORT, tokens::Tokens};
use crate::{
    error::{AtPath, Result},
    home::{self, Home},
    ipc, process,
};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{sleep, timeout},
};

const ANSWER_LIMIT: Duration = Duration::from_secs(5);
const START_LIMIT: Duration = Duration::from_secs(20);
const ENDPOINT: &str = "serve";
/// Has the server read its tokens again.
const REFRESH: u8 = b'r';
const STOP: u8 = b's';

/// Addresses in config files hold the port, so a server that is started for them takes the same one again.
#[derive(Serialize, Deserialize)]
struct Last {
    port: u16,
}

fn last_path(home: &Home) -> PathBuf {
    home.run().join("port.json")
}

fn endpoints(home: &Home) -> impl Iterator<Item = (u16, PathBuf)> {
    let port = |path: &Path| path.file_name()?.to_str()?.strip_suffix(ENDPOINT)?.strip_suffix('.')?.parse().ok();
    home::entries(&home.run()).into_iter().filter_map(move |path| Some((port(&path)?, path)))
}

pub struct Listener(ipc::Listener, PathBuf);

impl Listener {
    pub(super) fn bind(server: &Server) -> Result<Self> {
        home::store(&last_path(&server.home), &Last { port: server.port })?;
        let path = server.home.run().join(format!("{}.{ENDPOINT}", server.port));
        Ok(Self(ipc::Listener::bind(&path).at(&path)?, path))
    }

    /// Gives the connection of whoever stopped it.
    pub(super) async fn until_stopped(mut self, server: &Server) -> ipc::Stream {
        loop {
            let Ok(mut stream) = self.0.accept().await else {
                sleep(process::POLL).await;
                continue;
            };
            let Ok(Ok(order)) = timeout(ANSWER_LIMIT, stream.read_u8()).await else { continue };
            match Tokens::open(&server.home) {
                Ok(tokens) => drop(server.tokens.send_replace(tokens)),
                Err(error) => server.log.note(error.to_string()),
            }
            if stream.write_u8(order).await.is_ok() && order == STOP {
                return stream;
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.1);
    }
}

/// Gives the ports of the servers that obeyed.
async fn tell(home: &Home, order: u8, only: Option<u16>) -> Vec<u16> {
    let mut ports = Vec::new();
    for (port, endpoint) in endpoints(home).filter(|(port, _)| only.is_none_or(|only| only == *port)) {
        let told = async {
            let mut stream = ipc::connect(&endpoint).await?;
            stream.write_u8(order).await?;
            stream.read_u8().await?;
            let _closed = stream.read_u8().await;
            std::io::Result::Ok(port)
        };
        ports.extend(timeout(ANSWER_LIMIT, told).await.ok().and_then(Result::ok));
    }
    ports
}

/// The ports of the running servers. By the time it returns, each knows the tokens that are on disk.
pub async fn running(home: &Home) -> Vec<u16> {
    tell(home, REFRESH, None).await
}

pub async fn stop(home: &Home, port: Option<u16>) -> Vec<u16> {
    tell(home, STOP, port).await
}

pub fn forget(home: &Home) {
    let others = [last_path(home), last_path(home).with_extension("lock")];
    endpoints(home).map(|(_, path)| path).chain(others).for_each(|path| drop(fs::remove_file(path)));
}

async fn find(home: &Home, port: Option<u16>) -> Option<u16> {
    tell(home, REFRESH, port.filter(|port| *port != 0)).await.first().copied()
}

/// Waits for a server that is on its way, unless `has_failed`.
pub async fn started(home: &Home, port: Option<u16>, mut has_failed: impl FnMut() -> bool) -> Result<u16> {
    let began = Instant::now();
    loop {
        match find(home, port).await {
            Some(port) => return Ok(port),
            None if has_failed() || began.elapsed() > START_LIMIT => return Err(ServeError::NotStarted.into()),
            None => sleep(process::POLL).await,
        }
    }
}

pub async fn find_or_start(home: &Home, port: Option<u16>) -> Result<u16> {
    let last = last_path(home);
    // Two commands at once must not start two servers.
    let lock = fs::File::create(last.with_extension("lock")).at(&last)?;
    lock.lock().at(&last)?;
    if let Some(port) = find(home, port).await {
        return Ok(port);
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("serve");
    if let Some(port) = port {
        drop(super::bind(home, port).await?);
        command.arg(format!("--port={port}"));
    } else {
        let port = home::load::<Last>(&last)?.map_or(USUAL_PORT, |last| last.port);
        command.args([&format!("--port={port}"), "--or-any-port"]);
    }
    command.env("TABWIRE_HOME", &home.0).current_dir(&home.0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = process::detach(&mut command).spawn()?;
    started(home, port, || !matches!(child.try_wait(), Ok(None))).await
}
