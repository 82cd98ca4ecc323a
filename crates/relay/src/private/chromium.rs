//! The Chromium process. Its debugging pipe loads the extension, and ends the browser when our end of it closes.

use super::{Folder, Options, Profile, folder};
use crate::{
    error::{AtPath, Error, Result},
    home::{self, Home},
    process,
    setup::{browsers, machine::Machine},
};
use serde_json::{Value, json};
use std::{
    env,
    fs::File,
    io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};
use tokio::sync::mpsc::{self, UnboundedReceiver};

pub const EXITED: &str = "Chromium exited. TABWIRE_CHROMIUM and TABWIRE_CHROMIUM_ARGS say how it is started.";

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--window-size=1280,800",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-sync",
    "--hide-crash-restore-bubble",
    // Chromium otherwise preloads pages for its own toolbar, which takes more CPU than the rest of its start.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,\
     PreloadTopChromeWebUI,OptimizationHints,MediaRouter,Translate",
];

pub fn find() -> Result<PathBuf> {
    if let Some(named) = home::env_path("TABWIRE_CHROMIUM") {
        return Ok(named);
    }
    let machine = Machine::this()?;
    let mut kinds: Vec<_> = browsers::KINDS.iter().filter(|kind| kind.name != "Arc").collect();
    kinds.sort_by_key(|kind| kind.name != "Chromium");
    kinds.into_iter().find_map(|kind| kind.program(&machine)).ok_or(Error::NoChromium)
}

pub struct Chromium {
    child: Child,
    commands: PipeWriter,
    /// It closes when the browser exits.
    replies: UnboundedReceiver<Vec<u8>>,
    /// A kept profile must be saved before the browser ends.
    kept: bool,
}

impl Chromium {
    pub fn spawn(
        program: &Path,
        options: &Options,
        home: &Home,
        profile: &Profile,
        folder: &Folder,
        temp: &Path,
    ) -> Result<Self> {
        let kept = options.profile_dir.is_some();
        let mut command = Command::new(program);
        let mut user_data = std::ffi::OsString::from("--user-data-dir=");
        user_data.push(&profile.dir);
        command.args(FLAGS).arg(user_data).args((!options.headed).then_some("--headless=new"));
        if !kept {
            // A throw-away profile has nothing worth a prompt to unlock the user's keyring.
            command.args(["--password-store=basic", "--use-mock-keychain"]);
        }
        #[cfg(unix)]
        // SAFETY: `geteuid` cannot fail.
        command.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
        let extra = env::var("TABWIRE_CHROMIUM_ARGS").unwrap_or_default();
        command.args(extra.lines().map(str::trim).filter(|arg| !arg.is_empty())).arg("about:blank");
        command.env("TABWIRE_HOME", &home.0).env(folder::VARIABLE, &folder.0).env("TMPDIR", temp);
        // Crash reports would otherwise go to the folder of the user's own browser.
        command.env("BREAKPAD_DUMP_LOCATION", temp);
        let log = File::create(folder.browser_log()).at(folder.browser_log())?;
        #[cfg(unix)]
        log.lock().at(folder.browser_log())?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);

        let ((their_input, commands), (output, their_output)) = (io::pipe()?, io::pipe()?);
        give_pipes(&mut command, &their_input, &their_output)?;
        let child = process::detach(&mut command).spawn().map_err(|error| {
            Error::Launch(format!("{}: {error}. Set TABWIRE_CHROMIUM to a Chromium or Chrome.", program.display()))
        })?;
        let (sender, replies) = mpsc::unbounded_channel();
        std::thread::spawn(move || {
            BufReader::new(output).split(0).map_while(Result::ok).try_for_each(|m| sender.send(m))
        });
        Ok(Self { child, commands, replies, kept })
    }

    fn send(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.commands.write_all(format!("{}\0", json!({"id": 1, "method": method, "params": params})).as_bytes())
    }

    /// Branded Chrome ignores `--load-extension`, but not this.
    pub async fn load_extension(&mut self, folder: &Path) -> Result<(), String> {
        self.send("Extensions.loadUnpacked", json!({"path": folder.to_string_lossy()})).map_err(|_| EXITED)?;
        let reply: Value = serde_json::from_slice(&self.replies.recv().await.ok_or(EXITED)?).unwrap_or_default();
        match reply["error"]["message"].as_str() {
            Some(why) => Err(format!("Chromium refused the extension: {why}")),
            None => Ok(()),
        }
    }

    /// A browser that has just been killed still looks as if it were running, but never answers.
    pub async fn answers(&mut self) -> bool {
        while self.replies.try_recv().is_ok() {}
        self.send("Browser.getVersion", json!({})).is_ok() && self.replies.recv().await.is_some()
    }

    pub fn is_running(&self) -> bool {
        !self.replies.is_closed()
    }

    pub async fn exited(&mut self) {
        while self.replies.recv().await.is_some() {}
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        if (self.kept || cfg!(windows)) && self.send("Browser.close", json!({})).is_ok() {
            process::wait_until(Duration::from_secs(15), || !matches!(self.child.try_wait(), Ok(None)));
        }
        #[cfg(unix)]
        // SAFETY: the child leads a process group of its own, whose id cannot be reused while any of it lives.
        unsafe {
            libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL)
        };
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Chromium reads commands from descriptor 3 and writes replies to 4.
#[cfg(unix)]
fn give_pipes(command: &mut Command, input: &PipeReader, output: &PipeWriter) -> io::Result<()> {
    use std::os::{fd::AsRawFd, unix::process::CommandExt};
    let ends = [input.as_raw_fd(), output.as_raw_fd()];
    // SAFETY: `fcntl` and `dup2` are async-signal-safe. Both ends move out of the way first, as either may be 3 or 4.
    unsafe {
        command.pre_exec(move || {
            let [input, output] = ends.map(|end| libc::fcntl(end, libc::F_DUPFD_CLOEXEC, 5));
            if libc::dup2(input, 3) < 0 || libc::dup2(output, 4) < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
        })
    };
    Ok(())
}

/// Chromium takes the numbers of two inherited handles.
#[cfg(windows)]
fn give_pipes(command: &mut Command, input: &PipeReader, output: &PipeWriter) -> io::Result<()> {
    use std::os::windows::io::AsRawHandle;
    let [input, output] = [input.as_raw_handle(), output.as_raw_handle()];
    process::set_inheritable(input, true)?;
    process::set_inheritable(output, true)?;
    command.arg(format!("--remote-debugging-io-pipes={},{}", input as usize, output as usize));
    Ok(())
}
