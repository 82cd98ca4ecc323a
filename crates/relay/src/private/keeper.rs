//! `launch` and `quit`. A command ends at once, so a detached keeper process holds the browser for it.

use super::{Folder, Options, PrivateBrowser, Record, running};
use crate::{
    client::connection::Connection,
    error::{AtPath, Error, Result},
    home::Home,
    ipc::{self, endpoints},
    process,
};
use serde_json::json;
use std::{
    fs,
    io::{BufRead, BufReader, ErrorKind, Write},
    process::{Command, Stdio},
    time::Duration,
};
use tabwire_protocol::{Reply, ToolError};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{sleep, timeout},
};

const ANSWER_LIMIT: Duration = Duration::from_secs(10);
const QUIT_LIMIT: Duration = Duration::from_secs(60);
/// What a keeper can be told. It echoes a ping once the browser has answered.
const PING: u8 = b'p';
const QUIT: u8 = b'q';

pub async fn launch(home: &Home, options: &Options, agent: &str) -> Result<Reply> {
    let options = options.absolute()?;
    let reply = |record: Record, state: &str| {
        let text = format!("The private browser {:?} is {state}. End it with `tabwire quit`.", record.name);
        Reply::new(text, json!({"name": record.name}))
    };
    let stuck = |_| Error::Launch("your last one neither answers nor ends. Run `tabwire quit`.".into());
    if let Some(record) = timeout(QUIT_LIMIT, living(home, agent)).await.map_err(stuck)? {
        let same = record.options == options;
        return if same { Ok(reply(record, "already running")) } else { Err(Error::AlreadyLaunched(record.name)) };
    }
    let mut command = Command::new(process::own_program()?);
    command.arg("keep-browser").arg(format!("--agent={agent}")).arg(serde_json::to_string(&options).at(&home.0)?);
    command.env("TABWIRE_HOME", &home.0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut line = String::new();
    if let Some(report) = process::detach(&mut command).spawn()?.stdout {
        BufReader::new(report).read_line(&mut line)?;
    }
    let started: Result<Record, ToolError> =
        serde_json::from_str(&line).map_err(|_| Error::Launch("its keeper was ended.".into()))?;
    let record = started?;
    crate::home::make_private_dir(&home.run())?;
    fs::File::create(home.launch_marker(agent)).at(home.run())?;
    Ok(reply(record, "ready"))
}

/// The agent's browser. One that is starting or ending is waited for.
async fn living(home: &Home, agent: &str) -> Option<Record> {
    loop {
        let (folder, record) = running(home).find(|(_, record)| record.owner == agent)?;
        if answers(&folder).await {
            return Some(record);
        }
        sleep(process::POLL).await;
    }
}

async fn answers(folder: &Folder) -> bool {
    match ipc::connect(&folder.keeper_endpoint()).await {
        Ok(mut keeper) => keeper.write_u8(PING).await.is_ok() && keeper.read_u8().await.is_ok(),
        // A browser that an MCP server started has no keeper.
        Err(error) if error.kind() == ErrorKind::NotFound => match endpoints::list(&folder.run()).first() {
            Some(host) => Connection::open(host).await.is_some(),
            None => false,
        },
        Err(_) => false,
    }
}

/// The keeper: it reports on its standard output how the start went, then waits for `quit`.
pub async fn keep(home: &Home, options: &Options, agent: &str) -> Result<()> {
    let start = async {
        let browser = PrivateBrowser::start(home, options, agent).await?;
        let endpoint = browser.claim.folder.keeper_endpoint();
        Ok::<_, Error>((ipc::Listener::bind(&endpoint).at(endpoint)?, browser))
    };
    let started = start.await.map_err(ToolError::from);
    // If `launch` was interrupted, this fails and the browser ends.
    writeln!(std::io::stdout(), "{}", json!(started.as_ref().map(|(_, browser)| &browser.record)))?;
    let (mut listener, mut browser) = started?;
    let serve = async {
        loop {
            let mut caller = tokio::select! {
                caller = listener.accept() => caller.ok()?,
                () = browser.chromium.exited() => return None,
            };
            match timeout(ANSWER_LIMIT, caller.read_u8()).await {
                Ok(Ok(QUIT)) => return Some(caller),
                Ok(Ok(PING)) if timeout(ANSWER_LIMIT, browser.chromium.answers()).await == Ok(true) => {
                    let _ = caller.write_u8(PING).await;
                }
                _ => {}
            }
        }
    };
    let quitter = tokio::select! {
        quitter = serve => quitter,
        _ = process::stop_signal() => None,
    };
    // `quit` returns when its connection closes, so that comes last.
    drop(browser);
    drop(quitter);
    Ok(())
}

/// Ends the browser that `profile` names, else the agent's own, else the only one.
pub async fn quit(home: &Home, profile: Option<&str>, agent: &str) -> Result<Reply> {
    super::folder::sweep(home);
    let mut launched: Vec<_> = running(home).filter(|(folder, _)| folder.keeper_endpoint().exists()).collect();
    if let Some(name) = profile {
        launched.retain(|(_, record)| record.name.eq_ignore_ascii_case(name) || record.id == name);
    }
    let had_one = profile.is_none() && fs::remove_file(home.launch_marker(agent)).is_ok();
    if had_one {
        // If that one has crashed, the only one left is somebody else's.
        launched.retain(|(_, record)| record.owner == agent);
    }
    match (&launched[..], profile) {
        ([], None) => Ok(Reply::new("You have no private browser running.", json!({"quit": null}))),
        ([], Some(name)) => Err(Error::BadArguments(format!("`tabwire launch` started no browser named {name:?}."))),
        ([(folder, record)], _) => {
            let _ = fs::remove_file(home.launch_marker(&record.owner));
            let mut keeper = ipc::connect(&folder.keeper_endpoint()).await.at(folder.keeper_endpoint())?;
            keeper.write_u8(QUIT).await.at(&folder.0)?;
            let _closed = timeout(QUIT_LIMIT, keeper.read_u8()).await.at(&folder.0)?;
            Ok(Reply::new(format!("The private browser {:?} has quit.", record.name), json!({"quit": record.name})))
        }
        (several, _) => {
            let names: Vec<_> = several.iter().map(|(_, record)| format!("{:?}", record.name)).collect();
            Err(Error::BadArguments(format!("Other agents launched {}. Name one with --profile.", names.join(", "))))
        }
    }
}
