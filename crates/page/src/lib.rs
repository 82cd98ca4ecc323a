//! Turns the collector's raw facts into controls, names, refs, differences and text.
//! It knows nothing of Chrome, time or I/O.

mod context;
mod control;
pub mod diff;
mod facts;
pub mod fields;
mod hint;
pub mod lines;
pub mod markdown;
mod name;
mod outline;
mod refs;
mod role;
mod sight;
mod signs;
pub mod snapshot;
pub mod tables;
pub mod target;
pub mod text;
mod view;

#[cfg(test)]
mod fixture;

pub use control::{Control, Opt};
pub use facts::{Dom, Flag, Node, NodeId, Rect, Summary, reworded};
pub use outline::{Item, Page, Passage, PassageKind};
pub use refs::{Known, Ref, Refs};
pub use sight::Sight;
pub use view::{Frame, Spot, View};
