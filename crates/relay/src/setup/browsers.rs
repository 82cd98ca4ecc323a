//! The browsers that can run the extension, and where each keeps its things.

use super::machine::{Machine, Os, join};
use crate::{extension, home};
use serde_json::Value;
use std::{
    fs,
    path::{Path, PathBuf},
};
use tabwire_protocol::HOST_NAME;

/// Each array is for Linux, macOS and Windows. An empty string means that there is no such thing.
pub struct Kind {
    pub name: &'static str,
    data: [&'static str; 3],
    /// Several are separated by `|`.
    program: [&'static str; 3],
    /// Under `HKCU\Software`. Sources disagree on whether some read their own key or Chrome's, so those get both.
    registry: &'static [&'static str],
    /// Its folders under the user's home, when installed as a Snap or a Flatpak.
    confined: &'static [&'static str],
}

const CHROME_KEY: &str = r"Google\Chrome";

pub const KINDS: &[Kind] = &[
    Kind {
        name: "Chrome",
        data: ["google-chrome", "Google/Chrome", "Google/Chrome/User Data"],
        program: ["google-chrome|google-chrome-stable", "Google Chrome", "Google/Chrome/Application/chrome.exe"],
        registry: &[CHROME_KEY],
        confined: &[".var/app/com.google.Chrome/config/google-chrome"],
    },
    Kind {
        name: "Chromium",
        data: ["chromium", "Chromium", "Chromium/User Data"],
        program: ["chromium|chromium-browser", "Chromium", "Chromium/Application/chrome.exe"],
        registry: &["Chromium"],
        confined: &["snap/chromium/common/chromium", ".var/app/org.chromium.Chromium/config/chromium"],
    },
    Kind {
        name: "Brave",
        data: ["BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser/User Data"],
        program: ["brave-browser|brave", "Brave Browser", "BraveSoftware/Brave-Browser/Application/brave.exe"],
        registry: &[r"BraveSoftware\Brave-Browser", CHROME_KEY],
        confined: &[
            "snap/brave/current/.config/BraveSoftware/Brave-Browser",
            ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser",
        ],
    },
    Kind {
        name: "Edge",
        data: ["microsoft-edge", "Microsoft Edge", "Microsoft/Edge/User Data"],
        program: ["microsoft-edge|microsoft-edge-stable", "Microsoft Edge", "Microsoft/Edge/Application/msedge.exe"],
        registry: &[r"Microsoft\Edge"],
        confined: &[".var/app/com.microsoft.Edge/config/microsoft-edge"],
    },
    Kind {
        name: "Vivaldi",
        data: ["vivaldi", "Vivaldi", "Vivaldi/User Data"],
        program: ["vivaldi|vivaldi-stable", "Vivaldi", "Vivaldi/Application/vivaldi.exe"],
        registry: &["Vivaldi", CHROME_KEY],
        confined: &["snap/vivaldi/current/.config/vivaldi", ".var/app/com.vivaldi.Vivaldi/config/vivaldi"],
    },
    Kind {
        name: "Arc",
        data: ["", "Arc/User Data", "Packages/TheBrowserCompany.Arc_ttt1ap7aakyb4/LocalCache/Local/Arc/User Data"],
        program: ["", "Arc", ""],
        registry: &["Chromium", CHROME_KEY],
        confined: &[],
    },
    Kind {
        name: "Chrome Beta",
        data: ["google-chrome-beta", "Google/Chrome Beta", "Google/Chrome Beta/User Data"],
        program: ["google-chrome-beta", "Google Chrome Beta", "Google/Chrome Beta/Application/chrome.exe"],
        registry: &[CHROME_KEY],
        confined: &[],
    },
    Kind {
        name: "Chrome Dev",
        data: ["google-chrome-unstable", "Google/Chrome Dev", "Google/Chrome Dev/User Data"],
        program: ["google-chrome-unstable", "Google Chrome Dev", "Google/Chrome Dev/Application/chrome.exe"],
        registry: &[CHROME_KEY],
        confined: &[],
    },
    Kind {
        name: "Chrome Canary",
        data: ["google-chrome-canary", "Google/Chrome Canary", "Google/Chrome SxS/User Data"],
        program: ["google-chrome-canary", "Google Chrome Canary", "Google/Chrome SxS/Application/chrome.exe"],
        registry: &[CHROME_KEY],
        confined: &[],
    },
];

impl Kind {
    pub fn program(&self, machine: &Machine) -> Option<PathBuf> {
        let names = self.program[machine.os as usize].split('|').filter(|name| !name.is_empty());
        let names = names.map(|name| match machine.os {
            Os::Mac => format!("{name}.app/Contents/MacOS/{name}"),
            _ => name.to_owned(),
        });
        names
            .flat_map(|name| machine.programs.iter().map(move |folder| join(folder, &name)))
            .find(|path| path.is_file())
    }

    fn confined_data(&self, machine: &Machine) -> Option<PathBuf> {
        self.confined.iter().map(|folder| join(&machine.user_home, folder)).find(|folder| folder.is_dir())
    }
}

#[derive(Debug, PartialEq)]
pub struct Installed {
    pub name: String,
    /// The folder that holds its profiles.
    pub data: PathBuf,
    pub program: Option<PathBuf>,
    registry: &'static [&'static str],
}

/// Where a browser looks for a native host.
#[derive(Debug, PartialEq)]
pub enum Registration {
    File(PathBuf),
    /// A key under `HKCU`, whose default value is the manifest's path.
    Key(String),
}

/// The browsers that have been run or are installed, and those that run on the `custom` data folders.
pub fn installed<'a>(machine: &Machine, custom: impl IntoIterator<Item = &'a PathBuf>) -> Vec<Installed> {
    let known = KINDS.iter().filter(|kind| !kind.data[machine.os as usize].is_empty()).filter_map(|kind| {
        let data = join(&machine.local, kind.data[machine.os as usize]);
        // A Snap puts a program on PATH too, but one that never reads this folder.
        let program = kind.program(machine).filter(|_| data.is_dir() || kind.confined_data(machine).is_none());
        (data.is_dir() || program.is_some()).then(|| Installed {
            name: kind.name.into(),
            data,
            program,
            registry: kind.registry,
        })
    });
    let custom = custom.into_iter().map(|data| Installed {
        name: format!("the browser on {}", data.display()),
        data: data.clone(),
        program: None,
        registry: &[CHROME_KEY],
    });
    known.chain(custom).collect()
}

/// Snap and Flatpak browsers, whose sandbox does not let them start a native host.
pub fn confined(machine: &Machine) -> Vec<Installed> {
    let found = |kind: &Kind| {
        Some(Installed { name: kind.name.into(), data: kind.confined_data(machine)?, program: None, registry: &[] })
    };
    KINDS.iter().filter_map(found).collect()
}

/// An extension that a profile has loaded.
pub struct Loaded {
    pub id: String,
    pub named_tabwire: bool,
    pub enabled: bool,
}

impl Installed {
    pub fn registrations(&self, machine: &Machine) -> Vec<Registration> {
        let file =
            |data: &Path| Registration::File(data.join("NativeMessagingHosts").join(format!("{HOST_NAME}.json")));
        let key = |key| Registration::Key(format!(r"Software\{key}\NativeMessagingHosts\{HOST_NAME}"));
        match machine.os {
            Os::Windows => self.registry.iter().map(key).collect(),
            // Brave on macOS is reported to read Chrome's folder.
            Os::Mac if self.name == "Brave" => vec![file(&self.data), file(&join(&machine.local, "Google/Chrome"))],
            _ => vec![file(&self.data)],
        }
    }

    /// What its profiles have loaded, as of the browser's last save, which may be some seconds behind.
    pub fn extensions(&self) -> Vec<Loaded> {
        let files = home::entries(&self.data)
            .into_iter()
            .flat_map(|profile| ["Preferences", "Secure Preferences"].map(|name| profile.join(name)));
        let settings = files.filter_map(|file| {
            let preferences: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            preferences.pointer("/extensions/settings")?.as_object().cloned()
        });
        let loaded = |(id, setting): (String, Value)| {
            let path = PathBuf::from(setting["path"].as_str()?);
            let reasons = &setting["disable_reasons"];
            let disabled = reasons.as_array().is_some_and(|reasons| !reasons.is_empty()) || reasons.as_u64() > Some(0);
            let named_tabwire =
                setting["manifest"]["name"] == "tabwire" || path.is_absolute() && extension::is_build(&path);
            Some(Loaded { id, named_tabwire, enabled: !disabled })
        };
        settings.flatten().filter_map(loaded).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The registrations on a machine where these folders exist, relative to its home.
    fn registered(os: Os, folders: &[&str]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        folders.iter().for_each(|folder| fs::create_dir_all(root.path().join(folder)).unwrap());
        let machine = Machine::plain(os, root.path().to_owned());
        let shown = |registration| match registration {
            Registration::File(path) => path.strip_prefix(root.path()).unwrap().to_str().unwrap().replace('\\', "/"),
            Registration::Key(key) => key,
        };
        installed(&machine, []).iter().flat_map(|browser| browser.registrations(&machine)).map(shown).collect()
    }

    #[test]
    fn each_platform_has_its_own_places() {
        assert_eq!(
            registered(Os::Linux, &[".config/microsoft-edge", "snap/chromium/common/chromium"]),
            [".config/microsoft-edge/NativeMessagingHosts/dev.tabwire.host.json"]
        );
        assert_eq!(
            registered(Os::Mac, &["Library/Application Support/Arc/User Data"]),
            ["Library/Application Support/Arc/User Data/NativeMessagingHosts/dev.tabwire.host.json"]
        );
        assert_eq!(
            registered(Os::Windows, &["AppData/Local/Vivaldi/User Data"]),
            [
                r"Software\Vivaldi\NativeMessagingHosts\dev.tabwire.host",
                r"Software\Google\Chrome\NativeMessagingHosts\dev.tabwire.host"
            ]
        );
    }
}
