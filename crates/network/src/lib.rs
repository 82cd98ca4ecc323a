//! Captured requests as plain data: put together from the browser's reports, redacted, logged, and written as HAR or
//! as a shell command. Nothing here knows Chrome, the time or any I/O.

mod body;
pub mod curl;
mod exchange;
pub mod har;
pub mod log;
mod recorder;
pub mod redact;

pub use body::{MAX_BODY_BYTES, Upload};
pub use exchange::{Body, Exchange, Field, Header, Piece, Text};
pub use recorder::{Began, Ended, Privacy, Recorder, Stage};
