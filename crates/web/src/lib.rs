//! The web APIs that the service worker, its Workers and the pages share. Nothing here needs `chrome.*`.

mod broadcast;
mod error;
pub mod granted;
mod line;
pub mod log;
pub mod opfs;
pub mod room;

pub use error::WebError;
pub use line::{Line, MessagePort};
