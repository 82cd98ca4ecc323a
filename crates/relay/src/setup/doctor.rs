//! `tabwire doctor`: walks the chain from client to page, and stops at the first broken link.

use super::{
    browsers::{self, Installed, Loaded, Registration},
    changes::read_config,
    clients,
    install::{self, Install},
    is_runnable, live,
    machine::{Machine, join},
    registry,
};
use crate::{
    client::{self, Client, browsers::Browser},
    error::{Error, Result},
    extension,
    home::Home,
    ipc::endpoints,
};
use serde_json::{Value, json};
use std::{
    fs,
    path::{Path, PathBuf},
};
use tabwire_protocol::{
    ErrorCode, Reply, ToolError, VERSION,
    link::{Agent, Consent, PROTOCOL},
};

/// Each way in which the chain is known to break, with its fix.
#[derive(Debug, thiserror::Error)]
enum Broken {
    #[error("tabwire was set up at {}, which has moved or cannot be run. Run `tabwire setup` again.", .0.display())]
    Moved(PathBuf),
    #[error("{0} has no tabwire server in {file}. Quit {0}, which may overwrite that file, and run `tabwire setup`.", file = .1.display())]
    Unregistered(&'static str, PathBuf),
    #[error("{0} starts {command}, which has moved or cannot be run. Run `tabwire setup` again.", command = .1.display())]
    ClientCommand(&'static str, PathBuf),
    #[error("The host's launcher {} is missing, changed or cannot be run. Run `tabwire setup`.", .0.display())]
    Launcher(PathBuf),
    #[error("{0} has no host manifest that leads to this install. Run `tabwire setup`.")]
    HostManifest(String),
    #[error("The host manifest of {0} allows another extension id, not {1}. Run `tabwire setup`.")]
    ManifestId(String, String),
    #[error("The extension's files in {} are missing or from another version. Run `tabwire setup`.", .0.display())]
    ExtensionFiles(PathBuf),
    #[error(
        "{0} has a tabwire with another extension id ({1}), which the host refuses. Remove it in chrome://extensions and \
         load {folder}, or, if it is a store's copy, run `tabwire setup --store-id {1}`.", folder = .2.display()
    )]
    OtherId(String, String, PathBuf),
    #[error("The extension is turned off in {0}. Turn it on, and Developer mode too, in chrome://extensions.")]
    Disabled(String),
    #[error(
        "{0} has the extension but is not connected. Start it; if it is running, see the tabwire popup and `tabwire logs`."
    )]
    Closed(String),
    #[error("No running browser has the extension loaded. Run `tabwire setup`, which shows how to load it.")]
    NotLoaded,
    #[error(
        "{0} is a Snap or Flatpak, whose sandbox cannot start a native host. Install a browser from its maker's own package, then run `tabwire setup`."
    )]
    Confined(String),
    #[error(
        "This is WSL, and a Windows browser cannot start a Linux host. Install tabwire for Windows, run `tabwire.exe setup`, and have your agent here run `tabwire.exe mcp`."
    )]
    Wsl,
    #[error(
        "No Chrome, Chromium, Brave, Edge, Vivaldi or Arc was found. Install one, or name its folder: `tabwire setup --user-data-dir DIR`."
    )]
    NoBrowser,
    #[error(
        "The versions differ: {0:?} runs extension {1} and host {2}, and this is {VERSION}. Update the older one, and run `tabwire setup`."
    )]
    Skew(String, String, String),
    #[error("{0:?} has no consent yet. Click the tabwire icon in its toolbar, and approve there.")]
    NoConsent(String),
    #[error("{0:?} is paused. Click the tabwire icon in its toolbar, and resume there.")]
    Paused(String),
    #[error("{0:?} cannot drive a page: {1}")]
    Page(String, String),
    #[error(transparent)]
    Other(Box<Error>),
}

impl From<Error> for Broken {
    fn from(error: Error) -> Self {
        Self::Other(Box::new(error))
    }
}

type Check<T = String> = Result<T, Broken>;

pub async fn run(options: client::Options, say: &dyn Fn(&str)) -> Result<Reply> {
    let mut walk = Walk { say, links: Vec::new() };
    walk.chain(options).await?;
    Ok(Reply::new("Everything works.", json!({"links": walk.links})))
}

struct Walk<'a> {
    say: &'a dyn Fn(&str),
    links: Vec<Value>,
}

impl Walk<'_> {
    fn link(&mut self, link: &str, check: Check) -> Result<(), ToolError> {
        let (mark, detail) =
            check.as_ref().map_or_else(|broken| ("BROKEN", broken.to_string()), |fine| ("ok", fine.clone()));
        self.links.push(json!({"link": link, "ok": check.is_ok(), "detail": detail}));
        (self.say)(&format!("{mark:6} {link}: {detail}"));
        check.map(drop).map_err(|_| {
            let message = format!("The first broken link is: {link}. {detail}");
            ToolError::new(ErrorCode::NoBrowser, message).with_data(json!({"broken": link, "links": self.links}))
        })
    }

    async fn chain(&mut self, options: client::Options) -> Result<()> {
        let (home, machine) = (&options.home, Machine::this()?);
        live::watch(home, endpoints::GRACE, |now| {
            !endpoints::expected_back(&home.run(), now.iter().map(|b| b.greeting.hello.profile_id.as_str()))
        })
        .await;
        let mut connected: Vec<_> = client::browsers::survey(home).await.browsers().cloned().collect();
        match Install::load(home) {
            Ok(Some(install)) => {
                let installed = browsers::installed(&machine, &install.data_folders);
                self.link("program", program(&install))?;
                self.link("clients", clients(&install, &machine))?;
                self.link(
                    "browser",
                    if installed.is_empty() { Err(why_no_browser(&machine)) } else { Ok(names(&installed)) },
                )?;
                self.link("native host", host(home, &install, &machine, &installed))?;
                self.link("extension", extension_files(home, &install))?;
                connected.retain(|browser| browser.private.is_none() || options.profile.is_some());
                if connected.is_empty() {
                    self.link("connection", Err(why_unconnected(home, &install, &machine, &installed)))?;
                }
            }
            // A private browser needs no set-up.
            Ok(None) if !connected.is_empty() => {}
            other => self.link("setup", Err(other.err().unwrap_or(Error::NotSetUp).into()))?,
        }
        if let Some(name) = &options.profile {
            let chosen = client::browsers::choose(home, &client::browsers::Wanted::Named(name.clone()), "").await;
            match chosen {
                Ok((browser, _)) => connected = vec![browser],
                Err(error) => self.link("connection", Err(error.into()))?,
            }
        }
        for browser in connected {
            self.link("connection", Ok(browser.label()))?;
            self.link("versions", versions(&browser))?;
            self.link("consent", consent(&browser))?;
            self.link("page", page(&browser, &options).await)?;
        }
        Ok(())
    }
}

fn names(browsers: &[Installed]) -> String {
    browsers.iter().map(|browser| browser.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn program(install: &Install) -> Check {
    match [&install.program, install.host_program()].into_iter().find(|program| !is_runnable(program)) {
        Some(moved) => Err(Broken::Moved(moved.to_owned())),
        None => Ok(install.program.display().to_string()),
    }
}

fn clients(install: &Install, machine: &Machine) -> Check {
    let mut fine = Vec::new();
    for client in &install.clients {
        for file in client.server_files(machine) {
            let server =
                read_config(&file)?.1.get(client.server_key()).ok_or(Broken::Unregistered(client.name(), file))?;
            let command = Path::new(server["command"].as_str().unwrap_or_default());
            if clients::is_ours(&server, &install.program) && command.is_absolute() && !is_runnable(command) {
                return Err(Broken::ClientCommand(client.name(), command.to_owned()));
            }
            fine.push(client.name());
        }
    }
    fine.dedup();
    Ok(if fine.is_empty() { "none was set up".into() } else { fine.join(", ") })
}

fn host(home: &Home, install: &Install, machine: &Machine, installed: &[Installed]) -> Check {
    let launcher = install::launcher_path(home, machine.os);
    let expected = install::launcher(home, install.host_program(), machine.os);
    if !is_runnable(&launcher) || fs::read_to_string(&launcher).ok() != Some(expected) {
        return Err(Broken::Launcher(launcher));
    }
    for browser in installed {
        for registration in browser.registrations(machine) {
            let path = match registration {
                Registration::File(path) => path,
                Registration::Key(key) => registry::read(&key).unwrap_or_default().into(),
            };
            let manifest: Value = serde_json::from_slice(&fs::read(path).unwrap_or_default()).unwrap_or_default();
            if manifest["path"].as_str().map(Path::new) != Some(&launcher) {
                return Err(Broken::HostManifest(browser.name.clone()));
            }
            let allows = |id: &String| {
                manifest["allowed_origins"].as_array().is_some_and(|all| all.contains(&extension::origin(id).into()))
            };
            if let Some(id) = install.extension_ids().into_iter().find(|id| !allows(id)) {
                return Err(Broken::ManifestId(browser.name.clone(), id));
            }
        }
    }
    Ok(launcher.display().to_string())
}

fn extension_files(home: &Home, install: &Install) -> Check {
    if !super::wants_extension_files(home, install) {
        return Ok("installed from elsewhere".into());
    }
    let folder = home.extension();
    let same = |(name, content): (String, Vec<u8>)| fs::read(join(&folder, &name)).is_ok_and(|found| found == content);
    if install.extension_files()?.into_iter().all(same) {
        Ok(folder.display().to_string())
    } else {
        Err(Broken::ExtensionFiles(folder))
    }
}

fn why_no_browser(machine: &Machine) -> Broken {
    match browsers::confined(machine).into_iter().next() {
        Some(browser) => Broken::Confined(browser.name),
        None if machine.wsl => Broken::Wsl,
        None => Broken::NoBrowser,
    }
}

pub fn no_usable_browser(machine: &Machine) -> Error {
    ToolError::new(ErrorCode::NoBrowser, why_no_browser(machine).to_string()).into()
}

/// The browser refuses these before any host starts, so the cause can only be read from its profiles.
fn why_unconnected(home: &Home, install: &Install, machine: &Machine, installed: &[Installed]) -> Broken {
    let ids = install.extension_ids();
    let is_copy = |loaded: &Loaded| ids.contains(&loaded.id) || loaded.named_tabwire;
    let copies: Vec<_> = installed
        .iter()
        .flat_map(|browser| browser.extensions().into_iter().filter(is_copy).map(|copy| (browser.name.clone(), copy)))
        .collect();
    let confined = browsers::confined(machine).into_iter().find(|browser| browser.extensions().iter().any(is_copy));
    let best = copies.into_iter().max_by_key(|(_, copy)| (copy.enabled, ids.contains(&copy.id)));
    match (best, confined) {
        (Some((browser, copy)), _) if !ids.contains(&copy.id) => Broken::OtherId(browser, copy.id, home.extension()),
        (Some((browser, copy)), _) if !copy.enabled => Broken::Disabled(browser),
        (Some((browser, _)), _) => Broken::Closed(browser),
        (None, Some(browser)) => Broken::Confined(browser.name),
        (None, None) if machine.wsl => Broken::Wsl,
        (None, None) => Broken::NotLoaded,
    }
}

/// A store updates its copy in its own time, so that one only has to speak our protocol.
fn versions(browser: &Browser) -> Check {
    let (hello, host) = (&browser.greeting.hello, &browser.greeting.version);
    if host != VERSION || !PROTOCOL.overlaps(hello.protocol) || live::is_unpacked(browser) && hello.version != VERSION {
        return Err(Broken::Skew(hello.name.clone(), hello.version.clone(), host.clone()));
    }
    Ok(format!("extension {}, host {host}", hello.version))
}

fn consent(browser: &Browser) -> Check {
    match browser.greeting.hello.consent {
        Consent::Given => Ok("given".into()),
        Consent::Paused => Err(Broken::Paused(browser.name().into())),
        Consent::Withheld => Err(Broken::NoConsent(browser.name().into())),
    }
}

/// A picture needs the debugger, which a company's policy may forbid.
async fn page(browser: &Browser, options: &client::Options) -> Check {
    let options = client::Options { profile: Some(browser.id()), ..options.clone() };
    let client = Client::new(options, Agent { name: "doctor".into(), connected: true });
    for tool in ["new_tab", "screenshot", "close_agent_tabs"] {
        client.call(tool, json!({}), drop).await.map_err(|error| Broken::Page(browser.name().into(), error.message))?;
    }
    Ok("opened a blank tab in the background, saw it and closed it".into())
}
