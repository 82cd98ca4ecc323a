//! The relay: it translates protocols and routes calls to the extension, and knows nothing about pages.

mod audit;
mod cli;
mod client;
mod errands;
mod error;
mod extension;
mod frames;
mod home;
mod host;
mod ipc;
mod log;
mod mcp;
mod private;
mod process;
mod serve;
mod setup;
mod wire;

fn main() -> std::process::ExitCode {
    cli::main(std::env::args_os().collect())
}
