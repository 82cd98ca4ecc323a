//! `tabwire dev`, which points the installed host and extension at a checkout, and `extension-reload`.

use super::{
    changes::Changes,
    install::{DevLink, Install},
    live,
    machine::Machine,
};
use crate::{
    error::{AtPath, Error, Result},
    extension,
    home::Home,
};
use serde_json::json;
use std::path::{Path, PathBuf};
use tabwire_protocol::Reply;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Use a checkout's newest build of the binary as the host, and its pkg/ as the extension
    Link {
        #[arg(default_value = ".")]
        checkout: PathBuf,
    },
    /// Say where the host and the extension come from
    Status,
    /// Go back to the installed binary and its extension
    Unlink,
}

pub async fn run(home: &Home, command: &Command, say: &dyn Fn(&str)) -> Result<Reply> {
    let mut install = Install::require(home)?;
    match command {
        Command::Link { checkout } => install.dev = Some(link_to(checkout)?),
        Command::Unlink => install.dev = None,
        Command::Status => {}
    }
    if !matches!(command, Command::Status) {
        refresh(home, install.clone(), say).await?;
    }
    let source = install.dev.as_ref().map_or("built into the host".into(), |dev| dev.extension.display().to_string());
    let state = if install.dev.is_some() {
        "Linked. After `scripts/build`, run `tabwire extension-reload`."
    } else {
        "Not linked."
    };
    let text = format!("{state}\nHost: {}\nExtension: {source}", install.host_program().display());
    Ok(Reply::new(text, json!({"linked": install.dev, "host": install.host_program()})))
}

fn link_to(checkout: &Path) -> Result<DevLink> {
    let checkout = std::path::absolute(checkout).at(checkout)?;
    let name = format!("tabwire{}", std::env::consts::EXE_SUFFIX);
    let builds = ["debug", "release"].map(|profile| checkout.join("target").join(profile).join(&name));
    let built = builds.into_iter().filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
    match (built.max(), checkout.join("pkg")) {
        (Some((_, program)), extension) if extension::is_build(&extension) => Ok(DevLink { program, extension }),
        _ => Err(Error::NotBuilt(checkout)),
    }
}

pub async fn reload_extension(home: &Home, say: &dyn Fn(&str)) -> Result<Reply> {
    let reloaded = refresh(home, Install::require(home)?, say).await?;
    let none = "The extension's files are up to date. No browser is connected, so none was reloaded.";
    Ok(Reply::new(if reloaded.is_empty() { none } else { "Done." }, json!({"reloaded": reloaded})))
}

/// The browser keeps loading one folder, and the linked build is copied there, so nothing has to be loaded again by hand.
async fn refresh(home: &Home, install: Install, say: &dyn Fn(&str)) -> Result<Vec<String>> {
    let mut changes = Changes::begin(home, install, false)?;
    if super::wants_extension_files(home, &changes.install) {
        super::write_extension(&mut changes)?;
    }
    super::write_launcher(&mut changes, Machine::this()?.os)?;
    changes.save()?;
    live::reload(home, |_| true, say).await
}
