//! Every change that set-up makes goes through here: it is made only if needed, noted for `uninstall`, and not made at
//! all in a dry run.

use super::{
    clients::{self, Entry},
    config::{Config, Unfit},
    install::Install,
    machine::join,
    registry,
};
use crate::{
    error::{AtPath, Error, Result},
    extension,
    home::{self, Home},
};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

/// The content of a folder, by path with slashes.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Changes {
    pub home: Home,
    pub install: Install,
    pub dry_run: bool,
    /// What was changed, or would be.
    pub touched: Vec<PathBuf>,
}

impl Changes {
    /// Refuses to begin if the record could not be kept.
    pub fn begin(home: &Home, install: Install, dry_run: bool) -> Result<Self> {
        let mut changes = Self { home: home.clone(), install, dry_run, touched: Vec::new() };
        changes.make_folder(&home.0)?;
        Ok(changes)
    }

    pub fn save(&self) -> Result<()> {
        if self.dry_run || Install::load(&self.home)?.as_ref() == Some(&self.install) {
            return Ok(());
        }
        home::store(&Install::path(&self.home), &self.install)
    }

    fn make_folder(&mut self, folder: &Path) -> Result<()> {
        if !self.dry_run {
            self.install.made.extend(folder.ancestors().take_while(|folder| !folder.exists()).map(Path::to_owned));
            fs::create_dir_all(folder).at(folder)?;
        }
        Ok(())
    }

    fn write(&mut self, path: &Path, content: &[u8]) -> Result<()> {
        if fs::read(path).is_ok_and(|old| old == content) {
            return Ok(());
        }
        if !self.dry_run {
            home::replace_file(path, content)?;
        }
        self.touched.push(path.to_owned());
        Ok(())
    }

    fn own(&mut self, path: &Path) -> Result<()> {
        self.install.owned.insert(path.to_owned());
        path.parent().map_or(Ok(()), |parent| self.make_folder(parent))
    }

    pub fn file(&mut self, path: &Path, content: &str) -> Result<()> {
        self.own(path)?;
        self.write(path, content.as_bytes())
    }

    pub fn script(&mut self, path: &Path, content: &str) -> Result<()> {
        self.file(path, content)?;
        #[cfg(unix)]
        if !self.dry_run && !super::is_runnable(path) {
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700)).at(path)?;
            self.touched.push(path.to_owned());
        }
        Ok(())
    }

    /// Makes `folder` hold these files and no others.
    pub fn folder(&mut self, folder: &Path, files: &Files) -> Result<()> {
        // Stale files are deleted, which is only safe in a folder that is ours.
        if !self.install.owned.contains(folder) && !home::entries(folder).is_empty() && !is_from_tabwire(folder) {
            return Err(Error::ForeignFolder(folder.to_owned()));
        }
        self.own(folder)?;
        let before = self.touched.len();
        for (name, content) in files {
            self.write(&join(folder, name), content)?;
        }
        for (_, stale) in extension::walk(folder).into_iter().filter(|(name, _)| !files.contains_key(name)) {
            if !self.dry_run {
                fs::remove_file(&stale).at(&stale)?;
                stale.ancestors().skip(1).take_while(|folder| fs::remove_dir(folder).is_ok()).for_each(drop);
            }
            self.touched.push(stale);
        }
        if self.touched.drain(before..).len() > 0 {
            self.touched.push(folder.to_owned());
        }
        Ok(())
    }

    pub fn registry_key(&mut self, key: &str, value: &Path) -> Result<()> {
        self.install.registry_keys.insert(key.to_owned());
        let (value, shown) = (value.to_string_lossy(), PathBuf::from(format!(r"HKCU\{key}")));
        if registry::read(key).as_deref() != Some(&value) {
            if !self.dry_run {
                registry::write(key, &value).at(&shown)?;
            }
            self.touched.push(shown);
        }
        Ok(())
    }

    /// Puts our entry into another program's file, and gives the entry as it then stands.
    pub fn entry(&mut self, entry: &Entry) -> Result<Value> {
        let Entry { file, key, .. } = entry;
        let (old, mut config) = read_config(file)?;
        let wanted = match config.get(key) {
            None => &entry.fresh,
            Some(found) if entry.fresh.get("command").is_some() && !clients::is_ours(&found, &self.install.program) => {
                return Err(Error::ForeignEntry(file.clone()));
            }
            Some(found) if entry.is_version && found != entry.fresh => {
                return Err(Error::UnfitConfig(file.clone(), format!("its version, {found}, is unknown to tabwire")));
            }
            Some(_) => &entry.kept_true,
        };
        let unchanged = config.text();
        if !wanted.is_null() {
            config
                .merge(&key.iter().rfold(wanted.clone(), |inner, name| json!({*name: inner})))
                .map_err(unfit(file))?;
        }
        let mut edited = self.install.edited.get(file).cloned().unwrap_or_default();
        edited.keys.extend((!entry.is_version).then(|| key.iter().map(|name| name.to_string()).collect()));
        if config.text() != unchanged {
            if old.as_deref().map(home::hash).as_ref() != Some(&edited.written) {
                edited.backup = old.map(|old| self.back_up(file, &old)).transpose()?;
            }
            edited.written = home::hash(config.text().as_bytes());
            self.make_folder(file.parent().unwrap_or(file))?;
            if !self.dry_run {
                home::replace_foreign_file(&behind_links(file), config.text().as_bytes())?;
            }
            self.touched.push(file.clone());
        }
        self.install.edited.insert(file.clone(), edited);
        Ok(config.get(key).unwrap_or_default())
    }

    /// Backups hold other programs' secrets, so they stay where only the user can read them.
    fn back_up(&mut self, file: &Path, content: &[u8]) -> Result<PathBuf> {
        let folder = self.home.backups();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let backup = folder.join(format!("{}-{name}", home::short_hash(file.as_os_str().as_encoded_bytes())));
        if !self.dry_run {
            self.own(&backup)?;
            home::replace_file(&backup, content)?;
        }
        Ok(backup)
    }
}

/// What an earlier install left, when its record is lost.
fn is_from_tabwire(folder: &Path) -> bool {
    extension::is_build(folder) || folder.ends_with("tabwire") || join(folder, "plugins/tabwire").is_dir()
}

/// A file's bytes, if it exists, and what they say.
pub fn read_config(file: &Path) -> Result<(Option<Vec<u8>>, Config)> {
    let bytes = match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound && !file.is_symlink() => None,
        read => Some(read.at(file)?),
    };
    let config = Config::parse(file, bytes.as_deref().unwrap_or_default()).map_err(unfit(file))?;
    Ok((bytes, config))
}

pub fn unfit(file: &Path) -> impl Fn(Unfit) -> Error {
    move |why| Error::UnfitConfig(file.to_owned(), why.to_string())
}

/// A file that is linked from a dotfiles folder must stay a link.
pub fn behind_links(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}
