//! Where the relay keeps its state.

use crate::error::{AtPath, Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{
    env, fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

#[derive(Debug, Clone, PartialEq)]
pub struct Home(pub PathBuf);

impl Home {
    pub fn find() -> Result<Self> {
        match env_path("TABWIRE_HOME") {
            Some(path) => Ok(Self(std::path::absolute(&path).at(path)?)),
            None => Self::standard(),
        }
    }

    /// It ignores the XDG variables: MCP clients strip them, and would then look elsewhere than the browser does.
    pub fn standard() -> Result<Self> {
        let data = match env::consts::OS {
            "macos" => "Library/Application Support",
            "windows" => "AppData\\Local",
            _ => ".local/share",
        };
        Ok(Self(env::home_dir().ok_or(Error::NoHome)?.join(data).join("tabwire")))
    }

    /// The endpoints of the hosts of the user's own browsers.
    pub fn run(&self) -> PathBuf {
        self.0.join("run")
    }

    /// A folder for each running private browser.
    pub fn private(&self) -> PathBuf {
        self.0.join("private")
    }

    /// It exists from an agent's `launch` until its `quit`, so that a crash never sends it to the user's own browser.
    pub fn launch_marker(&self, agent: &str) -> PathBuf {
        self.run().join(format!("{}.launched", short_hash(agent.as_bytes())))
    }

    /// What tools saved for the user: screenshots, PDFs, captures.
    pub fn files(&self) -> PathBuf {
        self.0.join("files")
    }

    pub fn audit(&self) -> PathBuf {
        self.0.join("audit")
    }

    /// Other programs' settings files, as they were before set-up.
    pub fn backups(&self) -> PathBuf {
        self.0.join("backups")
    }

    /// The unpacked extension that set-up writes.
    pub fn extension(&self) -> PathBuf {
        self.0.join("extension")
    }

    pub fn log(&self) -> PathBuf {
        self.0.join("logs").join("host.log")
    }
}

pub fn env_path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Makes a folder that only its owner can enter.
pub fn make_private_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).at(path)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700)).at(path)?;
    Ok(())
}

/// What is in a folder, in order. A missing folder is empty.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Writes by rename, so that a reader never sees half a file. A file that is replaced keeps its permissions.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    draft(path, content).and_then(|draft| Ok(draft.persist(path)?)).map(drop).at(path)
}

/// The same for a file that we could not make again, whose content must be on the disk before the old one goes.
pub fn replace_foreign_file(path: &Path, content: &[u8]) -> Result<()> {
    let draft = draft(path, content).at(path)?;
    draft.as_file().sync_all().at(path)?;
    draft.persist(path).map(drop).at(path)
}

/// An owner-only dot-file beside `path`, which goes when it is dropped.
pub fn draft(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.as_file_mut().write_all(content)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file)
}

/// The version of every JSON file that the relay stores.
const FORMAT: u64 = 1;

pub fn store(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut json = serde_json::to_value(value).at(path)?;
    json["format"] = FORMAT.into();
    replace_file(path, format!("{json:#}\n").as_bytes())
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let damaged = |error| Error::Damaged(path.to_owned(), error);
    let json: Value = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => serde_json::from_slice(&read.at(path)?).map_err(damaged)?,
    };
    if json["format"].as_u64() > Some(FORMAT) {
        return Err(Error::NewerFormat(path.to_owned()));
    }
    serde_json::from_value(json).map(Some).map_err(damaged)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    hex(&bytes)
}

pub fn hash(bytes: &[u8]) -> String {
    hex(&<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

/// A short name for any text that is safe in a path.
pub fn short_hash(text: &[u8]) -> String {
    hash(text)[..8].to_owned()
}
