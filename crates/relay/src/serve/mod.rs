//! `serve`, `url` and `pair`: the only part of tabwire that listens on TCP.

mod control;
mod devtools;
mod door;
mod http;
mod link;
mod mcp;
mod service;
mod socket;
mod tokens;

use crate::{
    client::browsers::{self, Wanted},
    errands::Folders,
    error::{Error, Result},
    home::Home,
    log::Log,
    process,
};
use clap::Args;
use serde_json::json;
use std::{io::ErrorKind, net::Ipv4Addr, path::PathBuf, sync::Arc};
use tabwire_protocol::{Reply, pairing::Pairing};
use tokens::{Purpose, Tokens};
use tokio::{net::TcpListener, sync::watch};

const USUAL_PORT: u16 = 9277;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("Port {0} is in use by another program. End that, or choose another port with `--port`.")]
    PortInUse(u16),
    #[error(
        "tabwire is already serving on port {0}. `tabwire url` prints its address, and `tabwire serve --stop` ends it."
    )]
    AlreadyServing(u16),
    #[error("Port {0} cannot be opened ({1}). Choose another with `--port`.")]
    Unbound(u16, std::io::Error),
    #[error("The server did not start. Run `tabwire serve` to see why.")]
    NotStarted,
    #[error("A service needs the same port every time. Give `--port` a number other than 0.")]
    NoFixedPort,
    #[error("`--install` needs systemd or launchd. Have your system run `tabwire serve` at sign-in instead.")]
    NoServiceManager,
    #[error("`{0}` failed: {1}. Nothing is installed. Mend that, or have your system run `tabwire serve` at sign-in.")]
    ServiceManager(String, String),
    #[error("{} is not the service of this TABWIRE_HOME, so it was left alone. Remove it first.", .0.display())]
    ForeignService(PathBuf),
}

#[derive(Debug, Args)]
#[group(skip)]
pub struct Options {
    /// The port on 127.0.0.1, or 0 for any free one [default: 9277]
    #[arg(long)]
    port: Option<u16>,
    /// Keep it running under systemd or launchd, until `tabwire uninstall`
    #[arg(long, conflicts_with_all = ["stop", "revoke"])]
    install: bool,
    /// End the running server
    #[arg(long, conflicts_with = "revoke")]
    stop: bool,
    /// Replace a token, and disconnect whoever used the old one
    #[arg(long, value_name = "TOKEN")]
    revoke: Option<Purpose>,
    /// Take any free port if this one is in use.
    #[arg(long, hide = true)]
    or_any_port: bool,
}

#[derive(Debug, Args)]
pub struct UrlOptions {
    /// The MCP address, in place of the DevTools one
    #[arg(long)]
    mcp: bool,
    /// The server's port [default: that of a running server, else the last one used, else 9277]
    #[arg(long)]
    port: Option<u16>,
    /// The browser to use, by name, email or id
    #[arg(value_name = "PROFILE")]
    browser: Option<String>,
}

/// What every connection shares.
struct Server {
    home: Home,
    port: u16,
    log: Log,
    tokens: watch::Sender<Tokens>,
    mcp: mcp::Endpoint,
}

pub async fn run(home: Home, options: &Options, files: &[PathBuf], say: &dyn Fn(&str)) -> Result<Option<Reply>> {
    // Clients of any folder share this process, so its own working directory is open to none of them.
    let folders = Folders::new(None, None, files)?;
    let port = options.port.unwrap_or(USUAL_PORT);
    if let Some(purpose) = options.revoke {
        Tokens::revoke(&home, purpose)?;
        control::running(&home).await;
        let text = format!("The old token no longer works. `{}` prints the new one.", purpose.command());
        return Ok(Some(Reply::new(text, json!({"revoked": true}))));
    }
    if options.stop {
        let ports = control::stop(&home, options.port).await;
        let text = if ports.is_empty() { "No server is running." } else { "The server has stopped." };
        return Ok(Some(Reply::new(text, json!({"stopped": ports}))));
    }
    if options.install {
        return service::install(&home, port, files).await.map(Some);
    }

    let listener = match bind(&home, port).await {
        Err(Error::Serve(ServeError::PortInUse(_))) if options.or_any_port => bind(&home, 0).await?,
        listener => listener?,
    };
    let (port, log) = (listener.local_addr()?.port(), Log(home.log()));
    let tokens = watch::Sender::new(Tokens::open(&home)?);
    let server = Arc::new(Server { mcp: mcp::Endpoint::new(home.clone(), folders), home, port, log, tokens });
    let control = control::Listener::bind(&server)?;
    server.log.open();
    server.log.note(format!("serving on port {port}"));
    say(&format!("Serving on 127.0.0.1:{port}. `tabwire url` and `tabwire url --mcp` print its addresses."));
    // `--stop` returns when its connection closes, by which time the port must be free.
    let _stopper = tokio::select! {
        () = http::accept(server.clone(), listener) => None,
        stopper = control.until_stopped(&server) => Some(stopper),
        stopped = process::stop_signal() => stopped.map(|()| None)?,
    };
    crate::errands::claude::end();
    Ok(None)
}

async fn bind(home: &Home, port: u16) -> Result<TcpListener> {
    match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
        Ok(listener) => Ok(listener),
        Err(error) if error.kind() != ErrorKind::AddrInUse => Err(ServeError::Unbound(port, error).into()),
        Err(_) if control::running(home).await.contains(&port) => Err(ServeError::AlreadyServing(port).into()),
        Err(_) => Err(ServeError::PortInUse(port).into()),
    }
}

pub async fn url(home: &Home, options: &UrlOptions, agent: &str, profile: Option<&str>) -> Result<Reply> {
    let profile = options.browser.as_deref().or(profile);
    if let Some(name) = profile {
        // A slip in the name is better told now than by a client that only says it could not connect.
        browsers::choose(home, &Wanted::Named(name.into()), agent).await?;
    }
    let (purpose, scheme, path) =
        if options.mcp { (Purpose::Mcp, "http", "mcp") } else { (Purpose::Devtools, "ws", "devtools") };
    let token = Tokens::open(home)?.of(purpose);
    let port = control::find_or_start(home, options.port).await?;
    let url = format!("{scheme}://127.0.0.1:{port}/{path}?{}", door::query(&token, Some(agent), profile));
    Ok(Reply::new(&url, json!({"url": url, "port": port, "token": token, "agent": agent})))
}

pub async fn pair(home: &Home, port: Option<u16>) -> Result<Reply> {
    let key = Tokens::open(home)?.pairing;
    let code = Pairing { port: control::find_or_start(home, port).await?, key }.to_string();
    let text = format!("{code}\nPaste this code into the tabwire popup, under \"Pair with a code\". Keep it private.");
    Ok(Reply::new(text, json!({"code": code})))
}

/// Ends the server and removes its service and tokens.
pub async fn uninstall(home: &Home, say: &dyn Fn(&str)) -> Result<()> {
    if let Some(file) = service::remove(home)? {
        say(&format!("Removed {}", file.display()));
    }
    control::stop(home, None).await;
    control::forget(home);
    Tokens::remove(home)
}
