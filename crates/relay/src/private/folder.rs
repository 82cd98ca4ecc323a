//! The folder of a running private browser. Its starter holds a lock in it, so a folder with a free lock is litter.

use super::Options;
use crate::{
    error::{AtPath, Result},
    home::{self, Home},
    process,
};
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

/// Tells a host that its browser is a private one, and where that lives.
pub const VARIABLE: &str = "TABWIRE_PRIVATE_FOLDER";
/// Chromium puts a socket in its temporary folder, and will not start if that path is too long.
const MAX_TEMP_BYTES: usize = 32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub name: String,
    /// The agent that started it.
    pub owner: String,
    pub options: Options,
    /// Chromium's temporary folder.
    pub temp: PathBuf,
}

#[derive(Debug, Clone)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn of_this_host() -> Option<Self> {
        home::env_path(VARIABLE).map(Self)
    }

    pub fn run(&self) -> PathBuf {
        self.0.join("run")
    }

    pub fn host_log(&self) -> PathBuf {
        self.0.join("host.log")
    }

    pub fn browser_log(&self) -> PathBuf {
        self.0.join("browser.log")
    }

    /// The endpoint of the process that holds a browser started by `launch`.
    pub fn keeper_endpoint(&self) -> PathBuf {
        self.0.join("keeper.sock")
    }

    fn record(&self) -> Option<Record> {
        home::load(&self.0.join("record.json")).ok()?
    }

    fn is_claimed(&self) -> bool {
        is_locked(&self.0.join("lock"))
    }

    /// The record of a browser whose starter was killed.
    fn orphan(&self) -> Option<Record> {
        self.record().filter(|_| !self.is_claimed())
    }

    /// An orphan quits by itself, and its host is the last of us left to tidy up. Chromium kills a host 2 s after its
    /// link has closed, so another process does that.
    pub fn have_orphan_tidied(&self) {
        if let Some(program) = self.orphan().and_then(|_| process::own_program().ok()) {
            let mut command = Command::new(program);
            command.arg("tidy-browser").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            let _ = process::detach(&mut command).spawn();
        }
    }

    /// Every process of the browser has its log open, and so holds the lock on that.
    pub fn tidy_orphan(&self) {
        if let Some(record) = self.orphan() {
            process::wait_until(Duration::from_secs(30), || !is_locked(&self.browser_log()));
            self.remove(&record);
        }
    }

    /// The end of both logs, to explain a failed start.
    pub fn last_words(&self) -> String {
        let tail = |log: PathBuf| {
            let text = String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned();
            let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty() && !line.contains("dbus")).collect();
            let last = lines[lines.len().saturating_sub(4)..].iter();
            last.map(|line| format!("\n  {}", &line[..line.floor_char_boundary(300)])).collect::<String>()
        };
        tail(self.browser_log()) + &tail(self.host_log())
    }

    fn remove(&self, record: &Record) {
        // The record is on disk, so it is believed only as far as the name that we gave the folder.
        if record.temp.ends_with(temp_name(&record.id)) {
            remove_busy(&record.temp);
        }
        remove_busy(&self.0);
    }
}

fn is_locked(file: &Path) -> bool {
    File::open(file).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// A browser's last processes may write for a moment more.
fn remove_busy(folder: &Path) {
    process::wait_until(Duration::from_secs(10), || fs::remove_dir_all(folder).is_ok() || !folder.exists());
}

fn temp_name(id: &str) -> String {
    id.replace("private", "tabwire")
}

fn all(home: &Home) -> impl Iterator<Item = (Folder, Record)> {
    home::entries(&home.private())
        .into_iter()
        .map(Folder)
        .filter_map(|folder| folder.record().map(|record| (folder, record)))
}

pub fn running(home: &Home) -> impl Iterator<Item = (Folder, Record)> {
    all(home).filter(|(folder, _)| folder.is_claimed())
}

/// Removes what is left of browsers that were killed together with their starter.
pub fn sweep(home: &Home) {
    all(home).filter(|(folder, _)| !folder.is_claimed()).for_each(|(folder, record)| folder.remove(&record));
}

/// A new folder, removed when this is dropped.
pub struct Claim {
    pub folder: Folder,
    record: Record,
    _lock: File,
}

impl Claim {
    pub fn new(home: &Home, options: &Options, owner: &str) -> Result<(Self, Record)> {
        let id = super::new_id();
        let folder = Folder(home.private().join(&id));
        home::make_private_dir(&home.private())?;
        fs::create_dir(&folder.0).at(&folder.0)?;
        let lock = File::create(folder.0.join("lock")).at(&folder.0)?;
        lock.lock().at(&folder.0)?;

        let short = |temp: &PathBuf| {
            cfg!(windows) || temp.as_os_str().len() <= MAX_TEMP_BYTES && temp.is_absolute() && temp.is_dir()
        };
        let temp = Some(std::env::temp_dir()).filter(short).unwrap_or_else(|| "/tmp".into()).join(temp_name(&id));
        let options = options.absolute()?;
        let kept_name = options.profile_dir.as_deref().and_then(Path::file_name);
        let name = kept_name.map_or_else(|| id.clone(), |name| name.to_string_lossy().into_owned());
        let record = Record { id, name, owner: owner.to_owned(), options, temp };
        // The temporary folder is shared with other users, so ours must be new.
        fs::create_dir(&record.temp).at(&record.temp)?;
        let claim = Self { folder, record: record.clone(), _lock: lock };
        home::make_private_dir(&record.temp)?;
        home::store(&claim.folder.0.join("record.json"), &record)?;
        Ok((claim, record))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.folder.remove(&self.record);
    }
}
