//! What set-up needs to know about the computer, as plain data, so that every platform's logic runs anywhere.

use crate::{
    error::{Error, Result},
    home::env_path,
};
use std::{env, fs, path::PathBuf};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

#[derive(Debug, Clone)]
pub struct Machine {
    pub os: Os,
    pub user_home: PathBuf,
    /// Where programs keep their settings.
    pub config: PathBuf,
    /// Where browsers keep their profiles. It differs from `config` only on Windows.
    pub local: PathBuf,
    /// Where programs are installed.
    pub programs: Vec<PathBuf>,
    pub claude_config: Option<PathBuf>,
    pub codex_home: Option<PathBuf>,
    pub wsl: bool,
}

impl Machine {
    /// A machine with the platform's usual folders.
    pub fn plain(os: Os, user_home: PathBuf) -> Self {
        let [config, local] = match os {
            Os::Linux => [".config"; 2],
            Os::Mac => ["Library/Application Support"; 2],
            Os::Windows => ["AppData/Roaming", "AppData/Local"],
        }
        .map(|folder| join(&user_home, folder));
        Self { os, user_home, config, local, programs: Vec::new(), claude_config: None, codex_home: None, wsl: false }
    }

    pub fn this() -> Result<Self> {
        let os = match env::consts::OS {
            "macos" => Os::Mac,
            "windows" => Os::Windows,
            _ => Os::Linux,
        };
        let plain = Self::plain(os, env::home_dir().ok_or(Error::NoHome)?);
        let (config, local, programs) = match os {
            Os::Linux => (env_path("XDG_CONFIG_HOME"), env_path("XDG_CONFIG_HOME"), path_folders()),
            Os::Mac => (None, None, vec!["/Applications".into(), plain.user_home.join("Applications")]),
            Os::Windows => {
                let roots = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"];
                (env_path("APPDATA"), env_path("LOCALAPPDATA"), roots.into_iter().filter_map(env_path).collect())
            }
        };
        let kernel = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default().to_lowercase();
        Ok(Self {
            config: config.unwrap_or(plain.config),
            local: local.unwrap_or(plain.local),
            programs,
            claude_config: env_path("CLAUDE_CONFIG_DIR"),
            codex_home: env_path("CODEX_HOME"),
            wsl: env_path("WSL_DISTRO_NAME").is_some() || kernel.contains("microsoft"),
            ..plain
        })
    }
}

/// Joins a path written with slashes, in the platform's own spelling.
pub fn join(base: &std::path::Path, relative: &str) -> PathBuf {
    relative.split('/').fold(base.to_owned(), |path, part| path.join(part))
}

fn path_folders() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

/// This program's path. A link to it on PATH is preferred, since a package manager keeps that across versions.
pub fn own_path() -> Result<PathBuf> {
    let exe = env::current_exe()?;
    let real = exe.canonicalize()?;
    let mut on_path = path_folders().into_iter().map(|folder| folder.join(exe.file_name().unwrap_or_default()));
    Ok(on_path.find(|path| path.canonicalize().is_ok_and(|target| target == real)).unwrap_or(exe))
}
