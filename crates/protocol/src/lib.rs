//! What every part of tabwire agrees on: each tool's arguments and results, and the messages between the parts.
//! Nothing here knows how a tool runs.

pub mod audit;
pub mod automation;
pub mod call;
pub mod chunks;
pub mod folders;
pub mod hub;
pub mod keeping;
pub mod link;
pub mod log;
pub mod pages;
pub mod pairing;
pub mod panel;
pub mod providers;
pub mod register;
pub mod results;
pub mod scripts;
pub mod secret;
pub mod site_tools;
pub mod spec;
pub mod stored;
pub mod toolbox;
pub mod tools;
pub mod usage;

pub use call::{Caller, ErrorCode, Image, Outcome, Reply, ToolError};
pub use spec::{Access, Kind, Param, Tool, ToolSpec};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The Native Messaging host's name.
pub const HOST_NAME: &str = "dev.tabwire.host";
