//! Local endpoints that only their owner can reach. Each is a path: a Unix socket, or on Windows a file that names a pipe.

#[cfg(any(windows, test))]
mod challenge;
pub mod endpoints;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub use platform::{Listener, Stream, connect};
