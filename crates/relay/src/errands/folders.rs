//! Which local files a client's calls may touch.

use super::files::{FileError, MAX_PATH_BYTES};
use crate::{
    error::{AtPath, Error, Result},
    home::Home,
};
use serde::{Deserialize, Serialize};
use std::{
    env,
    path::{Component, Path, PathBuf},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Folders {
    /// Where relative paths start.
    current: String,
    /// Absolute, with no links in them.
    allowed: Vec<String>,
}

impl Folders {
    /// The working directory, unless it is too broad or hidden, and the folders given with `--files`.
    pub fn of_this_process(named: &[PathBuf]) -> Result<Self> {
        let real = |path: PathBuf| path.canonicalize().ok();
        Self::new(env::current_dir().ok().and_then(real), env::home_dir().and_then(real).as_deref(), named)
    }

    pub fn new(current: Option<PathBuf>, user_home: Option<&Path>, named: &[PathBuf]) -> Result<Self> {
        let narrow = |folder: &&PathBuf| {
            folder.parent().is_some() && !user_home.is_some_and(|home| home.starts_with(folder)) && !is_hidden(folder)
        };
        let mut allowed: Vec<_> = current.iter().filter(narrow).cloned().collect();
        for folder in named {
            if !folder.is_dir() {
                return Err(Error::BadArguments(format!("--files {} is not a folder.", folder.display())));
            }
            allowed.push(folder.canonicalize().at(folder)?);
        }
        let text = |path: PathBuf| path.into_os_string().into_string().ok();
        Ok(Self {
            current: current.and_then(text).unwrap_or_default(),
            allowed: allowed.into_iter().filter_map(text).collect(),
        })
    }

    /// Where `given` really leads, if that is allowed. The file need not exist, and a refusal does not tell if it does.
    pub fn resolve(&self, given: &str, home: &Home) -> Result<PathBuf, FileError> {
        if given.len() > MAX_PATH_BYTES {
            return Err(FileError::LongPath);
        }
        let path = match (given.strip_prefix("~/"), env::home_dir()) {
            (Some(rest), Some(user_home)) => user_home.join(rest),
            _ => Path::new(&self.current).join(given),
        };
        let outside = || FileError::Outside {
            path: given.to_owned(),
            allowed: if self.allowed.is_empty() { "there are none".into() } else { self.allowed.join(", ") },
        };
        let real = follow_links(&path).ok_or_else(outside)?;
        let within = |folder: PathBuf| follow_links(&folder).is_some_and(|folder| real.starts_with(folder));
        let below: Vec<_> = self.allowed.iter().filter_map(|folder| real.strip_prefix(folder).ok()).collect();
        // These hold private browsers' cookies, tokens, other programs' keys, and what an agent must not add to.
        let closed = [home.private(), home.run(), home.backups(), home.audit(), home.extension()];
        if below.is_empty() || closed.into_iter().any(within) {
            return Err(outside());
        }
        if below.into_iter().all(is_hidden) || path.file_name().is_some_and(|name| is_hidden(Path::new(name))) {
            return Err(FileError::Hidden(given.to_owned()));
        }
        Ok(real)
    }
}

/// Resolves the part of the path that exists. The rest must be plain names.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.is_absolute() && ancestor.symlink_metadata().is_ok())?;
    let mut real = existing.canonicalize().ok()?;
    for part in path.strip_prefix(existing).ok()?.components() {
        let Component::Normal(name) = part else { return None };
        real.push(name);
    }
    Some(real)
}

fn is_hidden(path: &Path) -> bool {
    path.components().any(|part| matches!(part, Component::Normal(name) if name.as_encoded_bytes().starts_with(b".")))
}
