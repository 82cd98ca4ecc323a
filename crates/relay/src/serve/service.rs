//! `serve --install`: a service of the user's own, under systemd or launchd.

use super::{ServeError, control};
use crate::{
    error::{AtPath, Result},
    home::{self, Home},
    setup::machine::{self, Machine, Os},
};
use serde_json::json;
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};
use tabwire_protocol::Reply;

const UNIT: &str = "tabwire.service";
const LABEL: &str = "dev.tabwire.serve";

#[derive(Clone, Copy)]
enum Manager {
    Systemd,
    Launchd,
}

impl Manager {
    /// With the place of its file.
    fn here() -> Result<(Manager, PathBuf)> {
        let machine = Machine::this()?;
        match machine.os {
            Os::Linux => Ok((Manager::Systemd, machine.config.join("systemd/user").join(UNIT))),
            Os::Mac => Ok((Manager::Launchd, machine.user_home.join(format!("Library/LaunchAgents/{LABEL}.plist")))),
            Os::Windows => Err(ServeError::NoServiceManager.into()),
        }
    }

    /// The line that names the home folder, by which a file is known as ours.
    fn home_line(self, home: &Home) -> String {
        let home = home.0.to_string_lossy();
        match self {
            Manager::Systemd => format!("Environment={}", unit_word(&format!("TABWIRE_HOME={home}"))),
            Manager::Launchd => format!("<key>TABWIRE_HOME</key>{}", plist_string(&home)),
        }
    }

    fn describe(self, home: &Home, command: &[String]) -> String {
        let home = self.home_line(home);
        match self {
            Manager::Systemd => {
                // Variables are expanded in the arguments, but not in the program's path.
                let words = command.iter().enumerate().map(|(place, word)| match place {
                    0 => unit_word(word),
                    _ => unit_word(word).replace('$', "$$"),
                });
                format!(
                    "[Unit]\nDescription=tabwire serve\n\n[Service]\nExecStart={}\n{home}\nRestart=on-failure\n\
                     RestartSec=5\n\n[Install]\nWantedBy=default.target\n",
                    words.collect::<Vec<_>>().join(" ")
                )
            }
            Manager::Launchd => format!(
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
                 <key>Label</key><string>{LABEL}</string>\n<key>ProgramArguments</key><array>{}</array>\n\
                 <key>EnvironmentVariables</key><dict>{home}</dict>\n<key>RunAtLoad</key><true/>\n\
                 <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>\n</dict></plist>\n",
                command.iter().map(|word| plist_string(word)).collect::<String>()
            ),
        }
    }

    fn start(self, file: &Path) -> Result<()> {
        match self {
            Manager::Systemd => {
                run("systemctl", &["--user", "daemon-reload"])?;
                run("systemctl", &["--user", "enable", "--now", UNIT])
            }
            Manager::Launchd => run("launchctl", &["load", "-w", &file.to_string_lossy()]),
        }
    }

    fn stop(self, file: &Path) -> Result<()> {
        match self {
            Manager::Systemd => run("systemctl", &["--user", "disable", "--now", UNIT]),
            Manager::Launchd => run("launchctl", &["unload", &file.to_string_lossy()]),
        }
    }
}

fn unit_word(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('%', "%%"))
}

fn plist_string(text: &str) -> String {
    format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}

fn run(program: &str, args: &[&str]) -> Result<()> {
    let why = match Command::new(program).args(args).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(ServeError::ServiceManager(format!("{program} {}", args.join(" ")), why).into())
}

pub async fn install(home: &Home, port: u16, files: &[PathBuf]) -> Result<Reply> {
    if port == 0 {
        return Err(ServeError::NoFixedPort.into());
    }
    let (manager, file) = Manager::here()?;
    let text = |path: PathBuf| path.to_string_lossy().into_owned();
    let mut command = vec![text(machine::own_path()?), "serve".into(), format!("--port={port}")];
    for folder in files {
        command.push(format!("--files={}", text(folder.canonicalize().at(folder)?)));
    }
    if !control::running(home).await.contains(&port) {
        drop(super::bind(home, port).await?);
    }
    if remove(home)?.is_none() && file.exists() {
        return Err(ServeError::ForeignService(file).into());
    }
    control::stop(home, Some(port)).await;
    home::replace_file(&file, manager.describe(home, &command).as_bytes())?;
    let started = async {
        manager.start(&file)?;
        control::started(home, Some(port), || false).await
    };
    if let Err(error) = started.await {
        remove(home)?;
        return Err(error);
    }
    let text = format!("Serving on 127.0.0.1:{port}, now and at every sign-in. `tabwire uninstall` undoes this.");
    Ok(Reply::new(text, json!({"port": port, "service": file})))
}

/// Gives the service's file, if this home had one.
pub fn remove(home: &Home) -> Result<Option<PathBuf>> {
    let Ok((manager, file)) = Manager::here() else { return Ok(None) };
    if !fs::read_to_string(&file).is_ok_and(|text| text.contains(&manager.home_line(home))) {
        return Ok(None);
    }
    // It may never have been loaded. Without its file it cannot start again.
    let _ = manager.stop(&file);
    fs::remove_file(&file).at(&file)?;
    Ok(Some(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_paths_stay_one_word() {
        let (home, command) = (Home("/h/50% \"x\"".into()), ["/a b/$t".to_owned(), "--files=/R&D/$<1>".to_owned()]);
        let unit = Manager::Systemd.describe(&home, &command);
        assert!(unit.contains("\nExecStart=\"/a b/$t\" \"--files=/R&D/$$<1>\"\n"), "{unit}");
        assert!(unit.contains("\nEnvironment=\"TABWIRE_HOME=/h/50%% \\\"x\\\"\"\n"), "{unit}");
        let plist = Manager::Launchd.describe(&home, &command);
        assert!(plist.contains("<string>/a b/$t</string><string>--files=/R&amp;D/$&lt;1&gt;</string>"), "{plist}");
    }
}
