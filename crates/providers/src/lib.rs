//! The user's model providers, and what their calls cost.

mod ledger;
mod prices;
mod report;
mod saved;
mod spending;
mod trial;

pub use ledger::{admit, metered, record};
pub use saved::{default_provider, resolve};
pub use tabwire_protocol::usage::Spender;

use tabwire_engine::Tools;

pub fn add_to(tools: &mut Tools) {
    saved::add_to(tools);
    spending::add_to(tools);
    report::add_to(tools);
}
