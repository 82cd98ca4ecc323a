//! The secrets that open the server, in a file that only their owner can read.

use crate::{
    error::{AtPath, Result},
    home::{self, Home},
};
use serde::{Deserialize, Serialize};
use std::{fs, io::ErrorKind, path::PathBuf};
use tabwire_protocol::pairing::{self, KEY_BYTES};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Purpose {
    Mcp,
    Devtools,
    Pairing,
}

impl Purpose {
    /// What prints this token.
    pub fn command(self) -> &'static str {
        match self {
            Purpose::Mcp => "tabwire url --mcp",
            Purpose::Devtools => "tabwire url",
            Purpose::Pairing => "tabwire pair",
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    mcp: String,
    devtools: String,
    pub pairing: String,
}

fn fresh() -> String {
    home::random_hex::<KEY_BYTES>()
}

/// No tool may read a file in this folder.
fn path(home: &Home) -> PathBuf {
    home.run().join("tokens.json")
}

impl Tokens {
    /// Makes them if there are none yet.
    pub fn open(home: &Home) -> Result<Self> {
        Self::change(home, |_| ())
    }

    pub fn revoke(home: &Home, purpose: Purpose) -> Result<Self> {
        Self::change(home, |tokens| match purpose {
            Purpose::Mcp => tokens.mcp = fresh(),
            Purpose::Devtools => tokens.devtools = fresh(),
            Purpose::Pairing => tokens.pairing = fresh(),
        })
    }

    fn change(home: &Home, change: impl FnOnce(&mut Self)) -> Result<Self> {
        home::make_private_dir(&home.run())?;
        let path = path(home);
        let lock = fs::File::create(path.with_extension("lock")).at(&path)?;
        lock.lock().at(&path)?;
        let stored: Option<Self> = home::load(&path)?;
        let mut tokens = stored.clone().unwrap_or_else(|| Self { mcp: fresh(), devtools: fresh(), pairing: fresh() });
        change(&mut tokens);
        if stored.as_ref() != Some(&tokens) {
            home::store(&path, &tokens)?;
        }
        Ok(tokens)
    }

    pub fn remove(home: &Home) -> Result<()> {
        [path(home), path(home).with_extension("lock")].iter().try_for_each(|file| match fs::remove_file(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.at(file),
        })
    }

    /// What a request must show.
    pub fn of(&self, purpose: Purpose) -> String {
        match purpose {
            Purpose::Mcp => self.mcp.clone(),
            Purpose::Devtools => self.devtools.clone(),
            Purpose::Pairing => pairing::token(&self.pairing),
        }
    }

    pub fn admit(&self, purpose: Purpose, shown: &str) -> bool {
        // Hashes are compared, so the time taken tells nothing about the token.
        !shown.is_empty() && home::hash(shown.as_bytes()) == home::hash(self.of(purpose).as_bytes())
    }
}
