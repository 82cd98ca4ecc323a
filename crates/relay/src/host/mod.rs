//! The native host: the process that a browser starts for the extension, with the link on its standard streams.

pub mod router;

use crate::{
    error::{Error, Result},
    extension, frames,
    home::Home,
    log::Log,
    private, process,
    setup::install::Install,
};
use router::Place;
use std::io::{self, ErrorKind};
use tabwire_protocol::chunks::{self, Joiner};
use tokio::{
    io::{AsyncWriteExt, BufReader},
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
};

pub async fn run(home: Home, origin: &str) -> Result<()> {
    let private = private::Folder::of_this_host();
    let (run, log) = match &private {
        Some(folder) => (folder.run(), Log(folder.host_log())),
        None => (home.run(), Log(home.log())),
    };
    log.open();
    let allowed = Install::load(&home).ok().flatten().unwrap_or_default().extension_ids();
    let Some(extension_id) = allowed.into_iter().find(|id| extension::origin(id) == origin) else {
        let refusal = Error::ForeignOrigin(origin.to_owned());
        log.note(refusal.to_string());
        return Err(refusal);
    };

    let (input, output) = process::stdio();
    let (to_router, from_extension) = mpsc::unbounded_channel();
    let (to_extension, from_router) = mpsc::unbounded_channel();
    let place = Place { home, run, log: log.clone(), extension_id };
    let ended = tokio::select! {
        biased;
        ended = read_link(input, to_router) => ended.map_err(Error::from),
        ended = router::serve(place, from_extension, to_extension) => ended,
        ended = write_link(output, from_router) => ended.map_err(Error::from),
    };
    log.note(ended.as_ref().map_or_else(|error| format!("link failed: {error}"), |()| "link closed".into()));
    crate::errands::claude::end();
    if let Some(folder) = private {
        folder.have_orphan_tidied();
    }
    ended
}

async fn read_link(input: process::Input, messages: UnboundedSender<String>) -> io::Result<()> {
    let (mut input, mut joiner) = (BufReader::new(input), Joiner::default());
    loop {
        let frame = match frames::read(&mut input).await {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
            frame => frame?,
        };
        if let Some(message) = joiner.push(serde_json::from_slice(&frame)?).map_err(io::Error::other)? {
            let _ = messages.send(message);
        }
    }
}

async fn write_link(mut output: process::Output, mut messages: UnboundedReceiver<String>) -> io::Result<()> {
    while let Some(message) = messages.recv().await {
        for chunk in chunks::split(&message) {
            output.write_all(&frames::encode(&chunk)).await?;
        }
        output.flush().await?;
    }
    Ok(())
}
