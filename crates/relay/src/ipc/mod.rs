//! Local endpoints that only their owner can reach. Each is a path: a Unix socket, or on Windows a file that names a pipe.

pub mod endpoints;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::{Listener, Stream, connect};
