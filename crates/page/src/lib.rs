//! Turns the collector's raw facts into controls, names, refs, differences and text.
//! It knows nothing of Chrome, time or I/O.

pub mod calendar;
mod context;
mod control;
pub mod diff;
pub mod dropdown;
mod facts;
pub mod fields;
mod hint;
pub mod lines;
pub mod markdown;
mod name;
mod operable;
mod outline;
mod refs;
mod role;
pub mod segments;
mod sight;
mod signs;
pub mod snapshot;
mod stand_in;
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
