//! `tabwire setup`: connects the user's browsers and agent clients. The modules beside it check and undo that.

pub mod browsers;
mod changes;
mod clients;
mod config;
pub mod dev;
pub mod doctor;
pub mod install;
pub mod live;
pub mod machine;
mod plugin;
mod registry;
pub mod uninstall;

use crate::{
    error::{AtPath, Error, Result},
    extension,
    home::Home,
};
use browsers::{Installed, Registration};
use changes::Changes;
use clients::Client;
use install::Install;
use machine::Machine;
use serde_json::{Value, json};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};
use tabwire_protocol::{HOST_NAME, Reply};

#[derive(Debug, clap::Args)]
#[group(id = "setup")]
pub struct Options {
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
    /// Do not wait for the browser to answer
    #[arg(long)]
    no_wait: bool,
    /// Only register the native host: no extension files and no clients
    #[arg(long)]
    host_only: bool,
    /// Only bring up to date what was set up before, without opening or waiting
    #[arg(long, conflicts_with = "host_only")]
    refresh: bool,
    /// Make the hub the browser's new-tab page
    #[arg(long, conflicts_with = "host_only")]
    new_tab: bool,
    /// Give the browser its own new-tab page back
    #[arg(long, conflicts_with_all = ["host_only", "new_tab"])]
    no_new_tab: bool,
    /// Also register with a browser that runs on this data folder
    #[arg(long, value_name = "DIR")]
    user_data_dir: Vec<PathBuf>,
    /// Use the store's copy of the extension, which has this id [env: TABWIRE_STORE_ID]
    #[arg(long, value_name = "ID")]
    store_id: Option<String>,
    /// Leave Claude Code alone
    #[arg(long, alias = "no-claude")]
    no_claude_code: bool,
    /// Leave Claude Desktop alone
    #[arg(long)]
    no_claude_desktop: bool,
    /// Leave Codex alone
    #[arg(long)]
    no_codex: bool,
    /// Leave Cursor alone
    #[arg(long)]
    no_cursor: bool,
    /// Leave VS Code alone
    #[arg(long, alias = "no-vs-code")]
    no_vscode: bool,
    /// Leave Gemini CLI alone
    #[arg(long, alias = "no-gemini-cli")]
    no_gemini: bool,
}

impl Options {
    fn wants(&self, client: Client, install: &Install) -> bool {
        let skipped = match client {
            Client::ClaudeCode => self.no_claude_code,
            Client::ClaudeDesktop => self.no_claude_desktop,
            Client::Codex => self.no_codex,
            Client::Cursor => self.no_cursor,
            Client::Vscode => self.no_vscode,
            Client::Gemini => self.no_gemini,
        };
        !skipped && !self.host_only && (!self.refresh || install.clients.contains(&client))
    }

    fn store_id(&self) -> Result<Option<String>> {
        let built_in = option_env!("TABWIRE_STORE_ID").map(String::from);
        let id = self.store_id.clone().or_else(|| std::env::var("TABWIRE_STORE_ID").ok()).or(built_in);
        match id.filter(|id| !id.is_empty()) {
            Some(id)
                if id.len() != 32
                    || !id.bytes().all(|letter| matches!(letter, b'a'..=b'p'))
                    || id == extension::id() =>
            {
                Err(Error::BadArguments(format!("{id:?} is not a store id, which is 32 letters from a to p.")))
            }
            id => Ok(id),
        }
    }
}

/// `say` shows a line at once, since the command may then wait for minutes.
pub async fn run(home: &Home, options: &Options, say: &dyn Fn(&str)) -> Result<Reply> {
    let machine = Machine::this()?;
    let earlier = Install::load(home)?;
    if options.refresh && earlier.is_none() {
        return Err(Error::NotSetUp);
    }
    let mut install = earlier.clone().unwrap_or(Install { host_only: true, ..Install::default() });
    install.host_only &= options.host_only || options.refresh;
    install.program = machine::own_path()?;
    install.store_id = options.store_id()?.or(install.store_id);
    install.new_tab = (install.new_tab || options.new_tab) && !options.no_new_tab;
    if options.new_tab
        && (install.store_id.is_some() && install.dev.is_none() || !wants_extension_files(home, &install))
    {
        return Err(Error::BadArguments(
            "--new-tab changes only the extension that setup writes. From a store, install its new-tab edition instead.".into(),
        ));
    }
    for folder in &options.user_data_dir {
        install.data_folders.insert(std::path::absolute(folder).at(folder)?);
    }
    let browsers = browsers::installed(&machine, &install.data_folders);

    let mut setup =
        Setup { changes: Changes::begin(home, install, options.dry_run)?, machine, say, problems: Vec::new() };
    let applied = setup.apply(options, &browsers);
    setup.changes.save()?;
    applied?;

    let Setup { changes: Changes { install, touched, .. }, machine, problems, .. } = setup;
    let mut data = json!({
        "changed": touched, "problems": problems, "dry_run": options.dry_run, "clients": install.clients,
        "browsers": browsers.iter().map(|browser| &browser.name).collect::<Vec<_>>(),
        "extension": home.extension(),
    });
    if options.dry_run {
        return Ok(Reply::new("Nothing was changed, as this was a dry run.", data));
    }
    if browsers.is_empty() {
        return Err(doctor::no_usable_browser(&machine));
    }
    let renewed = earlier.is_some() && touched.contains(&home.extension());
    live::reload(home, |browser| renewed && live::is_unpacked(browser) || live::is_outdated(browser, &install), say)
        .await?;

    let quietly = options.refresh || options.host_only;
    let wishes = live::Wishes { open: !options.no_open && !quietly, wait: !options.no_wait && !quietly };
    let host_only = options.host_only || install.host_only;
    let ready = host_only || live::finish(home, &install, &browsers, &wishes, say).await?;
    data["ready"] = (ready && !host_only).into();
    let text = match (ready, wishes.wait) {
        _ if host_only => "The native host is registered.",
        (true, _) => "Ready. Restart your agent so that it sees tabwire, and ask it to do something in your browser.",
        (false, false) => "When that is done, `tabwire doctor` checks it all.",
        (false, true) => "The browser is not ready yet. Finish the steps above, or run `tabwire doctor` to see why.",
    };
    let text =
        if problems.is_empty() { text.into() } else { format!("{text}\nStill to mend:\n{}", problems.join("\n")) };
    Ok(Reply { handed_back: !ready && wishes.wait, ..Reply::new(text, data) })
}

struct Setup<'a> {
    changes: Changes,
    machine: Machine,
    say: &'a dyn Fn(&str),
    problems: Vec<String>,
}

impl Setup<'_> {
    fn apply(&mut self, options: &Options, browsers: &[Installed]) -> Result<()> {
        let os = self.machine.os;
        self.step("Native host", |setup| write_launcher(&mut setup.changes, os))?;
        if !options.host_only && wants_extension_files(&self.changes.home, &self.changes.install) {
            self.step("Extension", |setup| write_extension(&mut setup.changes))?;
        }
        for browser in browsers {
            self.step_or_skip(&browser.name, |setup| setup.register_host(browser));
        }
        let found = Client::ALL.into_iter().filter(|client| !client.server_files(&self.machine).is_empty());
        let wanted: Vec<_> = found.filter(|client| options.wants(*client, &self.changes.install)).collect();
        for &client in &wanted {
            let before = self.changes.touched.len();
            self.step_or_skip(client.name(), |setup| setup.register_server(client));
            if client == Client::ClaudeDesktop && self.changes.touched.len() > before {
                (self.say)("  If Claude Desktop is running, quit it and run setup again: it overwrites its file.");
            }
        }
        if wanted.is_empty() && !options.host_only && !options.refresh {
            let server = Client::Cursor.server_entry(PathBuf::new(), &self.command()).fresh;
            (self.say)(&format!("No agent client was set up. Any MCP client can use this server: {server}"));
        }
        Ok(())
    }

    fn step(&mut self, name: &str, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.changes.touched.len();
        work(self)?;
        let mut seen = BTreeSet::new();
        let mut touched = self.changes.touched.split_off(before);
        touched.retain(|path| seen.insert(path.clone()));
        let paths: Vec<_> = touched.iter().map(|path| path.display().to_string()).collect();
        self.changes.touched.extend(touched);
        let verb = if self.changes.dry_run { "would write" } else { "wrote" };
        let done = if paths.is_empty() { "up to date".into() } else { format!("{verb} {}", paths.join(", ")) };
        (self.say)(&format!("{name}: {done}"));
        Ok(())
    }

    /// One program's trouble does not keep the others from being set up.
    fn step_or_skip(&mut self, name: &str, work: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = self.step(name, work) {
            let problem = format!("{name}: skipped. {error}");
            (self.say)(&problem);
            self.problems.push(problem);
        }
    }

    fn register_host(&mut self, browser: &Installed) -> Result<()> {
        let manifest = host_manifest(&self.changes.home, &self.changes.install, &self.machine);
        for registration in browser.registrations(&self.machine) {
            match registration {
                Registration::File(path) => self.changes.file(&path, &manifest)?,
                Registration::Key(key) => {
                    let path = self.changes.home.0.join(format!("{HOST_NAME}.json"));
                    self.changes.file(&path, &manifest)?;
                    self.changes.registry_key(&key, &path)?;
                }
            }
        }
        Ok(())
    }

    fn command(&self) -> Value {
        clients::command(&self.changes.install.program, &self.changes.home)
    }

    fn register_server(&mut self, client: Client) -> Result<()> {
        // Even if its file is broken, so that `doctor` goes on naming that.
        self.changes.install.clients.insert(client);
        let mut server = Value::Null;
        for file in client.server_files(&self.machine) {
            server = self.changes.entry(&client.server_entry(file, &self.command()))?;
        }
        let marketplace = plugin::marketplace(&self.changes.home, client);
        let entries = client.plugin_entries(&self.machine, &marketplace);
        if !entries.is_empty() {
            self.changes.folder(&marketplace, &plugin::marketplace_files(&server))?;
            self.changes.folder(&plugin::cache(&client.folder(&self.machine)), &plugin::cache_files(&server))?;
        }
        entries.iter().try_for_each(|entry| self.changes.entry(entry).map(drop))
    }
}

fn host_manifest(home: &Home, install: &Install, machine: &Machine) -> String {
    extension::host_manifest(&install::launcher_path(home, machine.os), &install.extension_ids())
}

fn write_launcher(changes: &mut Changes, os: machine::Os) -> Result<()> {
    let script = install::launcher(&changes.home, changes.install.host_program(), os);
    changes.script(&install::launcher_path(&changes.home, os), &script)
}

/// With a store copy, the unpacked one is kept up to date only until it has been moved out of.
fn wants_extension_files(home: &Home, install: &Install) -> bool {
    install.dev.is_some() || home.extension().exists() || install.store_id.is_none() && !install.host_only
}

fn write_extension(changes: &mut Changes) -> Result<()> {
    changes.folder(&changes.home.extension(), &changes.install.extension_files()?)
}

fn is_runnable(program: &Path) -> bool {
    #[cfg(unix)]
    return program
        .metadata()
        .is_ok_and(|file| file.is_file() && std::os::unix::fs::MetadataExt::mode(&file) & 0o100 != 0);
    #[cfg(windows)]
    program.is_file()
}
