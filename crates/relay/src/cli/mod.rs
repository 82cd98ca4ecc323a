//! The command line: the relay's own commands, and one for every tool.

mod agent;
mod decider;
mod output;
#[cfg(test)]
mod reference;
mod tools;

use crate::{
    client::{self, Client},
    errands::Folders,
    error::{Error, Result},
    home::Home,
    host,
    log::Log,
    mcp, private, process, serve, setup,
};
use clap::{ArgMatches, Args, Command, FromArgMatches, Subcommand};
use serde_json::{Value, json};
use std::{ffi::OsString, io::Read, path::PathBuf, process::ExitCode};
use tabwire_protocol::{Reply, ToolSpec, VERSION, link::Agent};

#[derive(Debug, Args)]
#[command(next_help_heading = "Options for any command")]
struct Globals {
    /// Print the structured result
    #[arg(long, global = true)]
    json: bool,
    /// The browser to use, by name, email or id
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
    /// Who is calling: commands with one name share their tabs [env: TABWIRE_AGENT]
    #[arg(long, global = true, value_name = "NAME")]
    agent: Option<String>,
    /// A folder that files may come from and go to, besides the current one
    #[arg(long, global = true, value_name = "DIR")]
    files: Vec<PathBuf>,
}

#[derive(Debug, Subcommand)]
enum Builtin {
    /// Connect your browsers and agent clients, or bring them up to date
    Setup(setup::Options),
    /// Check the chain from client to page, and name the first broken link
    Doctor,
    /// List the connected browsers
    Status,
    /// Show what agents did, oldest first
    Audit(crate::audit::Options),
    /// Serve MCP over stdio
    Mcp {
        /// Use a private browser, started on first use and gone on exit
        #[arg(long)]
        headless: bool,
        #[command(flatten)]
        private: private::Options,
    },
    /// Serve MCP over HTTP, DevTools clients and the WebSocket link, on 127.0.0.1
    Serve(serve::Options),
    /// Print this agent's DevTools or MCP address, and start the server if need be
    Url(serve::UrlOptions),
    /// Print the code that links a browser over a WebSocket, where Native Messaging cannot
    Pair {
        /// The server's port [default: that of a running server, else the last one used, else 9277]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Start a private browser
    Launch(private::Options),
    /// End a private browser
    Quit,
    /// Show or set the model that `do` asks when it has no other step
    Decider(decider::Options),
    /// Call any tool, with its arguments as JSON
    Call {
        tool: String,
        /// A JSON object, or - to read one from standard input
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
    },
    /// Show the end of the host's log
    Logs {
        #[arg(short = 'n', long, default_value_t = 50)]
        lines: usize,
    },
    /// Refresh the extension's files, and have it reload
    ExtensionReload,
    /// Undo setup
    Uninstall {
        /// Also remove saved captures, the audit trail, and the extension with its data
        #[arg(long)]
        purge: bool,
    },
    /// Point the installed host and extension at a checkout
    #[command(subcommand)]
    Dev(setup::dev::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    KeepBrowser { options: String },
    #[command(hide = true)]
    TidyBrowser,
}

pub fn main(args: Vec<OsString>) -> ExitCode {
    // A browser starts its host with the extension's origin, and no way to add a command.
    if let Some(origin) = args.get(1).and_then(|arg| arg.to_str()).filter(|arg| arg.starts_with("chrome-extension:")) {
        let served = process::block_on(async { host::run(Home::find()?, origin).await });
        return output::finish(served.map_err(Error::from).flatten().map(|()| None), false);
    }
    let matches = match command_for(&args).try_get_matches_from(&args) {
        Ok(matches) => matches,
        Err(error) => return output::usage(&error, args.iter().any(|arg| arg == "--json")),
    };
    let globals = Globals::from_arg_matches(&matches).expect("clap checked the arguments");
    let done = process::block_on(run(&globals, &matches));
    output::finish(done.map_err(Error::from).flatten(), globals.json)
}

fn root() -> Command {
    Globals::augment_args(Command::new("tabwire"))
        .version(VERSION)
        .about("Lets an AI agent use your own signed-in Chrome")
        .after_help(tools::TARGETS)
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn full_command() -> Command {
    let listed = |spec: &ToolSpec| tabwire_protocol::tools::LISTED.iter().any(|listed| listed.name == spec.name);
    let commands = tabwire_protocol::tools::all().map(|spec| tools::command(spec).hide(!listed(spec)));
    Builtin::augment_subcommands(root()).subcommands(commands)
}

/// Only as much of the tree as these arguments need, since a call is a process and there are many tools.
fn command_for(args: &[OsString]) -> Command {
    match command_word(args) {
        Some(word) if Builtin::has_subcommand(word) => Builtin::augment_subcommands(root()),
        word => word.and_then(tools::named).map_or_else(full_command, |spec| root().subcommand(tools::command(spec))),
    }
}

/// The first word that is not a global option or its value.
fn command_word(args: &[OsString]) -> Option<&str> {
    let mut words = args.iter().skip(1).map(|word| word.to_str());
    loop {
        match words.next()?? {
            "--profile" | "--agent" | "--files" => drop(words.next()),
            word if word == "--json" || (word.starts_with("--") && word.contains('=')) => {}
            word => return Some(word),
        }
    }
}

/// Gives what to print, if anything.
async fn run(globals: &Globals, matches: &ArgMatches) -> Result<Option<Reply>> {
    let home = Home::find()?;
    let (name, arguments) = matches.subcommand().expect("a command is required");
    if let Some(spec) = tools::named(name) {
        return globals.call(home, spec.name, tools::arguments(spec, arguments)?).await.map(Some);
    }
    let say = &|line: &str| output::say(line, globals.json);
    let reply = match Builtin::from_arg_matches(matches).expect("clap checked the arguments") {
        Builtin::Setup(options) => setup::run(&home, &options, say).await?,
        Builtin::Doctor => setup::doctor::run(globals.client_options(home)?, say).await?,
        Builtin::ExtensionReload => setup::dev::reload_extension(&home, say).await?,
        Builtin::Uninstall { purge } => setup::uninstall::run(&home, purge, say).await?,
        Builtin::Dev(command) => setup::dev::run(&home, &command, say).await?,
        Builtin::Logs { lines } => {
            let lines = Log(home.log()).tail(lines);
            let text = if lines.is_empty() {
                "The log is empty: no browser has started the host yet.".into()
            } else {
                lines.join("\n")
            };
            Reply::new(text, json!({"path": home.log(), "lines": lines}))
        }
        Builtin::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut full_command(), "tabwire", &mut script);
            let script = String::from_utf8_lossy(&script);
            Reply::new(script.trim_end(), json!({"script": script}))
        }
        Builtin::Status => client::profiles::list(&home).await,
        Builtin::Audit(options) => {
            crate::audit::show(&home, &options, globals.agent.as_deref(), globals.profile.as_deref())?
        }
        Builtin::Mcp { headless, private } => {
            let private = (headless || private != private::Options::default()).then_some(private);
            if private.is_some() && globals.profile.is_some() {
                return Err(Error::BadArguments("Give either --profile or a private browser's options.".into()));
            }
            let options = client::Options { private, structured: false, ..globals.client_options(home)? };
            return mcp::serve_stdio(mcp::Server::new(options, globals.named_agent())).await.map(|()| None);
        }
        Builtin::Serve(options) => return serve::run(home, &options, &globals.files, say).await,
        Builtin::Url(options) => serve::url(&home, &options, &globals.agent(), globals.profile.as_deref()).await?,
        Builtin::Pair { port } => serve::pair(&home, port).await?,
        Builtin::Launch(options) => private::keeper::launch(&home, &options, &globals.agent()).await?,
        Builtin::Quit => private::keeper::quit(&home, globals.profile.as_deref(), &globals.agent()).await?,
        Builtin::Decider(options) => {
            let (tool, args) = options.into_call();
            globals.call(home, tool, args).await?
        }
        Builtin::Call { tool, arguments } => {
            let tool = tools::named(&tool).map_or(tool.as_str(), |spec| spec.name);
            globals.call(home, tool, json_arguments(arguments)?).await?
        }
        Builtin::KeepBrowser { options } => {
            let options = serde_json::from_str(&options).map_err(std::io::Error::from)?;
            return private::keeper::keep(&home, &options, &globals.agent()).await.map(|()| None);
        }
        Builtin::TidyBrowser => {
            private::Folder::of_this_host().inspect(private::Folder::tidy_orphan);
            return Ok(None);
        }
    };
    Ok(Some(reply))
}

fn json_arguments(given: Option<String>) -> Result<Value> {
    let text = match given {
        Some(dash) if dash == "-" => {
            let mut input = std::io::stdin().take(client::MAX_CALL_BYTES as u64);
            let text = std::io::read_to_string(&mut input);
            if input.limit() == 0 {
                return Err(Error::TooLarge);
            }
            text.map_err(|error| Error::BadArguments(format!("The arguments could not be read: {error}.")))?
        }
        given => given.unwrap_or_else(|| "{}".into()),
    };
    let advice = r#"Give one object, such as '{"ref": "e12"}'"#;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::BadArguments(format!("The arguments are not JSON ({error}). {advice}.")))
}

impl Globals {
    fn named_agent(&self) -> Option<String> {
        self.agent.clone().or_else(|| std::env::var("TABWIRE_AGENT").ok()).filter(|name| !name.is_empty())
    }

    fn agent(&self) -> String {
        self.named_agent().unwrap_or_else(agent::default_name)
    }

    fn client_options(&self, home: Home) -> Result<client::Options> {
        let folders = Folders::of_this_process(&self.files)?;
        Ok(client::Options { home, folders, profile: self.profile.clone(), private: None, structured: self.json })
    }

    async fn call(&self, home: Home, tool: &str, args: Value) -> Result<Reply> {
        let client = Client::new(self.client_options(home.clone())?, Agent { name: self.agent(), connected: false });
        let reply = client.call(tool, args, output::progress).await?;
        if self.json { Ok(reply) } else { output::save_image(reply, &home) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_tool_clashes_with_a_command_or_a_global_flag() {
        full_command().debug_assert();
        // Clap lets an argument hide a global one of the same name, which would then get its value.
        let globals: Vec<_> = root().get_arguments().map(|arg| arg.get_id().to_string()).collect();
        assert_eq!(globals, ["json", "profile", "agent", "files"]);
        for command in full_command().get_subcommands() {
            let clash = command.get_arguments().find(|arg| globals.iter().any(|id| arg.get_id() == id));
            assert_eq!(clash.map(|arg| arg.get_id()), None, "in {}", command.get_name());
        }
    }
}
