//! A private browser: Chromium on a profile of our own, which lives no longer than the process that started it.

mod chromium;
mod folder;
pub mod keeper;
mod profile;

pub use folder::{Folder, Record, running, sweep};

use crate::{
    client::connection::Connection,
    error::{AtPath, Error, Result},
    home::{self, Home},
    ipc::endpoints,
    process,
};
use chromium::Chromium;
use profile::Profile;
use serde::{Deserialize, Serialize};
use std::{path::PathBuf, time::Duration};
use tabwire_protocol::link;

const START_LIMIT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[group(id = "private")]
pub struct Options {
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    /// Ask for approvals, as in your own browser
    #[arg(long)]
    pub ask: bool,
    /// Keep the profile in this folder, which must be new or made by tabwire
    #[arg(long, value_name = "DIR")]
    pub profile_dir: Option<PathBuf>,
    /// Load this build of the extension, such as pkg/, instead of the built-in one
    #[arg(long, value_name = "DIR")]
    pub extension: Option<PathBuf>,
}

/// Dropping it ends the browser and removes its files, in the order of these fields.
pub struct PrivateBrowser {
    chromium: Chromium,
    profile: Profile,
    claim: folder::Claim,
    pub record: Record,
}

impl PrivateBrowser {
    /// Returns once the extension answers.
    pub async fn start(home: &Home, options: &Options, owner: &str) -> Result<Self> {
        let program = chromium::find()?;
        let (claim, record) = folder::Claim::new(home, options, owner)?;
        let profile = Profile::prepare(options, &claim.folder)?;
        let chromium = Chromium::spawn(&program, options, home, &profile, &claim.folder, &record.temp)?;
        let mut browser = Self { chromium, profile, claim, record };

        // Chromium takes far longer to start than these take.
        let approve_unasked = !options.ask && options.profile_dir.is_none();
        let launch = link::PrivateBrowser { name: browser.record.name.clone(), approve_unasked };
        let extension = browser.profile.write_extension(options, &launch)?;
        folder::sweep(home);

        let ready = tokio::time::timeout(START_LIMIT, browser.load(extension)).await;
        let late = || format!("the extension did not connect within {} s.", START_LIMIT.as_secs());
        match ready.unwrap_or_else(|_| Err(late())) {
            Ok(()) => Ok(browser),
            Err(why) => Err(Error::Launch(format!("{why}{}", browser.claim.folder.last_words()))),
        }
    }

    async fn load(&mut self, extension: PathBuf) -> Result<(), String> {
        self.chromium.load_extension(&extension).await?;
        while self.chromium.is_running() {
            for endpoint in endpoints::list(&self.claim.folder.run()) {
                if Connection::open(&endpoint).await.is_some() {
                    return Ok(());
                }
            }
            tokio::time::sleep(process::POLL).await;
        }
        Err(chromium::EXITED.into())
    }

    pub fn is_running(&mut self) -> bool {
        self.chromium.is_running()
    }
}

impl Options {
    /// The same options for a process in another folder.
    fn absolute(&self) -> Result<Self> {
        let absolute =
            |path: &Option<PathBuf>| path.as_ref().map(|path| std::path::absolute(path).at(path)).transpose();
        Ok(Self { profile_dir: absolute(&self.profile_dir)?, extension: absolute(&self.extension)?, ..self.clone() })
    }
}

fn new_id() -> String {
    format!("private-{}", home::random_hex::<3>())
}
