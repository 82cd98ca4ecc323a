//! What a row needs beyond its one call. Each gives what its shape is taken from.

mod downloads;
mod extensions;
mod library;
pub mod network;
pub mod scripts;
pub mod settings;
mod site_data;
pub mod surfaces;
pub mod system;
mod tabs;

use crate::{call::Call, errors::Answer};

pub async fn run(group: &str, call: &mut Call) -> Answer {
    match group {
        "tabs" => tabs::run(call).await,
        "library" => library::run(call).await,
        "downloads" => downloads::run(call).await,
        "site_data" => site_data::run(call).await,
        "network" => network::run(call).await,
        "settings" => settings::run(call).await,
        "system" => system::run(call).await,
        _ if call.name().contains("_script") => scripts::run(call).await,
        _ if call.name().contains("_panel") => surfaces::side_panel(call).await,
        _ if call.name().contains("_action") || call.name().contains("_menu") => surfaces::run(call).await,
        _ => extensions::run(call).await,
    }
}
