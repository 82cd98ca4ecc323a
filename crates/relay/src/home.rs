//! Where the relay keeps its state.

use crate::error::{AtPath, Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{
    env, fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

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
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder).at(path)?;
    file.write_all(content).at(path)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions()).at(path)?;
    }
    file.persist(path).map(drop).at(path)
}

/// The version of every JSON file that the relay stores.
const FORMAT: u64 = 1;

pub fn store(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut json = serde_json::to_value(value).at(path)?;
    json["format"] = FORMAT.into();
    replace_file(path, format!("{json:#}\n").as_bytes())
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let json: Value = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => serde_json::from_slice(&read.at(path)?).at(path)?,
    };
    if json["format"].as_u64() > Some(FORMAT) {
        return Err(Error::NewerFormat(path.to_owned()));
    }
    serde_json::from_value(json).map(Some).at(path)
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
