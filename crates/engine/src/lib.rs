//! Carries out tool calls: dispatch, the gate, agents and their tabs, and steps that check themselves.
//! It reaches the browser only through the traits in [`platform`].

mod agents;
mod audit;
mod devtools;
mod dispatch;
mod engine;
mod errors;
mod gate;
mod inside;
mod link;
mod logbook;
mod network;
mod pages;
mod pairing;
mod panel;
pub mod platform;
mod reach;
mod relay;
mod scripts;
mod secrets;
mod settings;
mod signal;
mod site_tools;
mod steps;
pub mod stored;
mod tab;
mod tab_records;
mod tenancy;
pub mod tools;
mod unsaved;

pub use dispatch::{Context, Tools};
pub use engine::Engine;
pub use gate::{Approval, Overseer, origin};
pub use pages::Answered;
pub use site_tools::{Definition, Offer, Offered, RemoteTool, Stale, shown_result};
