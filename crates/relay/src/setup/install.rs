//! The record of what set-up has done, from which it is checked, refreshed and undone.

use super::{changes::Files, clients::Client, machine::Os};
use crate::{
    error::{Error, Result},
    extension,
    home::{self, Home},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Install {
    /// The binary that clients start.
    pub program: PathBuf,
    /// The id of the store's copy of the extension.
    pub store_id: Option<String>,
    /// Set up with `--host-only`, so the extension's files are not ours to write.
    pub host_only: bool,
    /// The hub is the new-tab page.
    pub new_tab: bool,
    pub dev: Option<DevLink>,
    /// Browsers' data folders that were named with `--user-data-dir`.
    pub data_folders: BTreeSet<PathBuf>,
    pub clients: BTreeSet<Client>,
    /// Files and folders that are wholly ours.
    pub owned: BTreeSet<PathBuf>,
    /// Folders that we had to make, which go again if they are empty.
    pub made: BTreeSet<PathBuf>,
    pub registry_keys: BTreeSet<String>,
    pub edited: BTreeMap<PathBuf, Edited>,
}

/// The host and the extension come from a checkout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DevLink {
    pub program: PathBuf,
    pub extension: PathBuf,
}

/// Another program's file that holds entries of ours.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Edited {
    /// The file as it was before our last run of edits. There is none if we made it.
    pub backup: Option<PathBuf>,
    /// The hash of what we last wrote. While the file still has it, the backup is the file without our edits.
    pub written: String,
    pub keys: BTreeSet<Vec<String>>,
}

impl Install {
    pub fn path(home: &Home) -> PathBuf {
        home.0.join("install.json")
    }

    pub fn load(home: &Home) -> Result<Option<Self>> {
        home::load(&Self::path(home))
    }

    pub fn require(home: &Home) -> Result<Self> {
        Self::load(home)?.ok_or(Error::NotSetUp)
    }

    /// The extensions that may use the host.
    pub fn extension_ids(&self) -> Vec<String> {
        [extension::id()].into_iter().chain(self.store_id.clone()).collect()
    }

    pub fn host_program(&self) -> &Path {
        self.dev.as_ref().map_or(&self.program, |dev| &dev.program)
    }

    pub fn extension_files(&self) -> Result<Files> {
        let mut files: Files = match &self.dev {
            Some(dev) => extension::read_build(&dev.extension)?,
            None => extension::FILES.iter().map(|(name, content)| (name.to_string(), content.to_vec())).collect(),
        };
        if let Some(manifest) = files.get_mut("manifest.json").filter(|_| self.new_tab) {
            *manifest = extension::with_new_tab(manifest);
        }
        Ok(files)
    }
}

pub fn launcher_path(home: &Home, os: Os) -> PathBuf {
    home.0.join(if os == Os::Windows { "tabwire-host.cmd" } else { "tabwire-host" })
}

/// A host manifest can name only a program, so this script adds the home that the browser's environment lacks.
pub fn launcher(home: &Home, program: &Path, os: Os) -> String {
    let [home, program] = [&home.0, program].map(|path| match os {
        Os::Windows => path.to_string_lossy().replace('%', "%%"),
        _ => path.to_string_lossy().replace('\'', r"'\''"),
    });
    match os {
        Os::Windows => {
            format!("@echo off\r\nchcp 65001 >nul <nul\r\nset \"TABWIRE_HOME={home}\"\r\n\"{program}\" %*\r\n")
        }
        _ => format!("#!/bin/sh\nexport TABWIRE_HOME='{home}'\nexec '{program}' \"$@\"\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_text_in_the_launcher() {
        let script = |home: &str, os| launcher(&Home(home.into()), Path::new("a b"), os);
        assert!(script("/o'brien/$x", Os::Mac).ends_with("='/o'\\''brien/$x'\nexec 'a b' \"$@\"\n"));
        assert!(script(r"C:\50% & up", Os::Windows).ends_with("\"TABWIRE_HOME=C:\\50%% & up\"\r\n\"a b\" %*\r\n"));
    }
}
