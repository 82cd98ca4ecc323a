//! A private browser's profile, seeded so that it behaves like the Chrome of a user who has approved everything.

use super::{Folder, Options};
use crate::{
    error::{AtPath, Error, Result},
    extension, home, process,
};
use serde_json::{Value, json};
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};
use tabwire_protocol::{HOST_NAME, link};

/// Marks a kept profile as ours.
const MARKER: &str = "tabwire-profile.json";

pub struct Profile {
    pub dir: PathBuf,
    /// The manifest of the extension that it will load.
    manifest: Value,
    _lock: Option<File>,
}

impl Profile {
    pub fn prepare(options: &Options, folder: &Folder) -> Result<Self> {
        let manifest = match &options.extension {
            Some(build) => {
                let path = build.join("manifest.json");
                Value::Object(serde_json::from_slice(&fs::read(&path).at(&path)?).at(&path)?)
            }
            None => extension::manifest(),
        };
        let (dir, lock) = match &options.profile_dir {
            Some(kept) => (std::path::absolute(kept).at(kept)?, Some(claim_kept(kept)?)),
            None => (folder.0.join("profile"), None),
        };
        let host = extension::host_manifest(&process::own_program()?, &[extension::id()]);
        home::replace_file(&dir.join("NativeMessagingHosts").join(format!("{HOST_NAME}.json")), host.as_bytes())?;

        let path = dir.join("Default").join("Preferences");
        let mut preferences =
            fs::read(&path).ok().and_then(|old| serde_json::from_slice(&old).ok()).unwrap_or_default();
        // At its start Chrome deletes the settings of an extension that came over the pipe, and our seed with them.
        merge(&mut preferences, json!({"extensions": {"settings": {extension::id(): null}}}));
        merge(&mut preferences, seed(&manifest, &dir));
        home::replace_file(&path, preferences.to_string().as_bytes())?;
        Ok(Self { dir, manifest, _lock: lock })
    }

    /// Gives the browser its own copy of the extension, which knows that it is private.
    pub fn write_extension(&self, options: &Options, launch: &link::PrivateBrowser) -> Result<PathBuf> {
        let copy = self.dir.join("tabwire-extension");
        if copy.exists() {
            fs::remove_dir_all(&copy).at(&copy)?;
        }
        extension::write(options.extension.as_deref(), &copy)?;
        // A store build has no key, and without ours it would get another id.
        let mut manifest = self.manifest.clone();
        manifest["key"] = extension::manifest()["key"].take();
        fs::write(copy.join("manifest.json"), manifest.to_string()).at(&copy)?;
        fs::write(copy.join("launch.json"), json!(launch).to_string()).at(&copy)?;
        Ok(copy)
    }
}

/// Seeding grants consent, so it must never be done to a profile that somebody really uses.
fn claim_kept(dir: &Path) -> Result<File> {
    let marker = dir.join(MARKER);
    if home::load::<Value>(&marker)?.is_none() {
        if !home::entries(dir).is_empty() {
            return Err(Error::ForeignProfile(dir.to_owned()));
        }
        home::make_private_dir(dir)?;
        home::store(&marker, &json!({}))?;
    }
    let lock = File::create(dir.join("tabwire.lock")).at(dir)?;
    lock.try_lock().map_err(|_| Error::ProfileInUse(dir.to_owned()))?;
    Ok(lock)
}

fn seed(manifest: &Value, dir: &Path) -> Value {
    let both = |keys: [&str; 2]| keys.iter().filter_map(|key| manifest[key].as_array()).flatten().cloned().collect();
    let granted = json!({
        "api": Value::Array(both(["permissions", "optional_permissions"])),
        "explicit_host": Value::Array(both(["host_permissions", "optional_host_permissions"])),
        "manifest_permissions": [],
        "scriptable_host": [],
    });
    let downloads = dir.join("Downloads");
    json!({
        "extensions": {
            // Without it the extension does not come back from a reload.
            "ui": {"developer_mode": true},
            "settings": {extension::id(): {
                "newAllowFileAccess": false,
                "user_scripts_enabled": true,
                "granted_permissions": granted,
                "active_permissions": granted,
                "runtime_granted_permissions": granted,
            }},
        },
        "download": {"default_directory": downloads.to_string_lossy(), "prompt_for_download": false},
        "credentials_enable_service": false,
        "profile": {"password_manager_leak_detection": false, "exit_type": "Normal"},
        "autofill": {"profile_enabled": false, "credit_card_enabled": false},
        "translate": {"enabled": false},
    })
}

fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            from.into_iter().for_each(|(key, value)| merge(into.entry(key).or_insert(Value::Null), value));
        }
        (into, from) => *into = from,
    }
}
