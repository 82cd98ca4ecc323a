//! A step is: find the target, check it, act, watch, and report what changed.

mod calendar;
mod check;
mod choosing;
mod find;
pub mod keys;
mod loading;
mod long_list;
mod offers;
mod pointer;
mod report;
mod segments;
mod setting;
mod slider;
mod typing;
pub mod until;
mod watch;

pub use check::{Need, Ready};
pub use find::{Found, SCREENSHOT_WIDTH, parse_target};
pub use loading::{SERVER_MS, load_failed};
pub use long_list::TO_THE_TOP;
pub use watch::{Expect, Watched};
