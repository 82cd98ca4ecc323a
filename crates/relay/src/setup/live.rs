//! The part of set-up that talks to running browsers: reloading, the checklist, and the move to the store's copy.

use super::{browsers::Installed, install::Install};
use crate::{
    client::browsers::{self, Browser},
    error::{AtPath, Error, Result},
    extension,
    home::Home,
    process,
    wire::Request,
};
use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};
use tabwire_protocol::{VERSION, link::Consent};

pub const RELOAD_LIMIT: Duration = Duration::from_secs(20);
const PERSON_LIMIT: Duration = Duration::from_secs(300);
const RECHECK: Duration = Duration::from_millis(100);

pub fn is_unpacked(browser: &Browser) -> bool {
    browser.greeting.extension_id == extension::id()
}

/// A reload starts the installed host, and reads an unpacked extension's files again.
pub fn is_outdated(browser: &Browser, install: &Install) -> bool {
    let old_extension = is_unpacked(browser) && browser.greeting.hello.version != VERSION;
    install.dev.is_none() && (browser.greeting.version != VERSION || old_extension)
}

/// The user's own connected browsers.
pub async fn connected(home: &Home) -> Vec<Browser> {
    browsers::survey(home).await.browsers().filter(|browser| browser.private.is_none()).cloned().collect()
}

/// Sends a request to those of the user's browsers that `fit`, and gives them.
pub async fn tell(home: &Home, fits: impl Fn(&Browser) -> bool, request: &Request) -> Vec<Browser> {
    let mut told = Vec::new();
    for (browser, mut connection) in browsers::survey(home).await.connected {
        if browser.private.is_none() && fits(&browser) && connection.request(request).await.is_ok() {
            told.push(browser);
        }
    }
    told
}

/// Gives whether `done` came to hold in time.
pub async fn watch(home: &Home, limit: Duration, mut done: impl FnMut(&[Browser]) -> bool) -> bool {
    let (began, limit) = (Instant::now(), process::limit_or(limit));
    while !done(&connected(home).await) {
        if began.elapsed() > limit {
            return false;
        }
        tokio::time::sleep(RECHECK).await;
    }
    true
}

/// Restarts the extension in each browser that `fits`, waits until it is back, and gives their names.
pub async fn reload(home: &Home, fits: impl Fn(&Browser) -> bool, say: &dyn Fn(&str)) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for old in tell(home, fits, &Request::Reload).await {
        let back = |new: &Browser| new.id() == old.id() && new.greeting.host_pid != old.greeting.host_pid;
        if !watch(home, RELOAD_LIMIT, |now| now.iter().any(back)).await {
            return Err(Error::NotReloaded(old.name().to_owned()));
        }
        say(&format!("Reloaded the extension in {:?}.", old.name()));
        names.push(old.name().to_owned());
    }
    Ok(names)
}

pub struct Wishes {
    pub open: bool,
    pub wait: bool,
}

/// Guides the person through the steps that only they can take. Gives whether a browser is ready.
pub async fn finish(
    home: &Home,
    install: &Install,
    installed: &[Installed],
    wishes: &Wishes,
    say: &dyn Fn(&str),
) -> Result<bool> {
    let id = install.store_id.clone().filter(|_| install.dev.is_none()).unwrap_or_else(extension::id);
    let limit = if wishes.wait { PERSON_LIMIT } else { Duration::ZERO };
    let wanted = |browser: &Browser| browser.greeting.extension_id == id;

    if !connected(home).await.iter().any(wanted) {
        let listing = (id != extension::id()).then(|| format!("https://chromewebstore.google.com/detail/{id}"));
        say(&match &listing {
            Some(listing) => format!("\nIn your browser, add tabwire from {listing}"),
            None => format!(
                "\nIn your browser, unless it has tabwire already:\n  1. Enter chrome://extensions in the address bar, and turn on Developer mode.\n  \
                 2. Click \"Load unpacked\" and choose this folder (to type a path: Ctrl+L, or Cmd+Shift+G):\n     {}",
                home.extension().display()
            ),
        });
        if wishes.open {
            open(installed, listing.as_deref().unwrap_or("chrome://extensions"));
        }
        if !wishes.wait {
            say("Then approve it, in the page that opens or in its toolbar popup.");
            return Ok(false);
        }
        say("\n[ ] Extension installed: waiting for the browser");
        if !watch(home, limit, |now| now.iter().any(wanted)).await {
            return Ok(false);
        }
    }
    say("[x] Extension installed");
    if id != extension::id() {
        move_to_store(home, &id, installed, say).await?;
    }

    let approved = |browser: &Browser| wanted(browser) && browser.greeting.hello.consent == Consent::Given;
    if !connected(home).await.iter().any(approved) {
        say("[ ] Approved: click the tabwire icon in the toolbar (under the puzzle piece), and allow agents there");
        if !wishes.wait || !watch(home, limit, |now| now.iter().any(approved)).await {
            return Ok(false);
        }
    }
    say("[x] Approved");
    if connected(home).await.iter().any(|browser| approved(browser) && browser.greeting.hello.user_scripts) {
        say("[x] User scripts allowed");
    } else {
        say(&format!(
            "[ ] User scripts allowed: optional, and only for tools that run them; see chrome://extensions/?id={id}"
        ));
    }
    Ok(true)
}

/// Prefers a browser that has been used. A failure costs nothing, since the address is printed too.
fn open(installed: &[Installed], address: &str) {
    let by_use = installed.iter().filter(|browser| browser.program.is_some());
    let last_used = by_use
        .rev()
        .max_by_key(|browser| browser.data.join("Local State").metadata().and_then(|file| file.modified()).ok());
    let Some(program) = last_used.and_then(|browser| browser.program.as_ref()) else { return };
    let mut command = Command::new(program);
    if let Some(app) = program.ancestors().nth(3).filter(|_| cfg!(target_os = "macos")) {
        command = Command::new("open");
        command.arg("-a").arg(app);
    }
    let _ =
        process::detach(command.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null())).spawn();
}

/// Each unpacked copy gives its data to the store's copy in its own profile, and removes itself once that has answered.
async fn move_to_store(home: &Home, store_id: &str, installed: &[Installed], say: &dyn Fn(&str)) -> Result<()> {
    let old = tell(home, is_unpacked, &Request::Retire { heir: Some(store_id.to_owned()) }).await;
    // An heir restarts with the old copy's records, and so with its profile id.
    let moved = |now: &[Browser]| {
        !now.iter().any(is_unpacked) && old.iter().all(|old| now.iter().any(|heir| heir.id() == old.id()))
    };
    if !watch(home, RELOAD_LIMIT, moved).await {
        say(
            "The unpacked copy stays in a profile that lacks the store's. Add that there, and run `tabwire setup` again.",
        );
        return Ok(());
    }
    if !old.is_empty() {
        say("[x] Your data has moved from the unpacked copy, which is removed");
    }
    // A profile that is not open now still needs the files. Those that have just moved may not have saved that yet.
    let users = installed.iter().flat_map(Installed::extensions).filter(|loaded| loaded.id == extension::id()).count();
    let folder = home.extension();
    if users <= old.len() && extension::is_build(&folder) {
        std::fs::remove_dir_all(&folder).at(folder)?;
    }
    Ok(())
}
