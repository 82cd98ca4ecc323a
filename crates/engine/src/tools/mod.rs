//! The handlers of the built-in tools.

mod ask_user;
mod capture;
mod drag;
mod evaluate;
mod fill;
mod keyboard;
pub(crate) mod meta;
mod navigation;
mod pipeline;
mod pointer;
mod reading;
mod tables;
mod tabs;
mod upload;

pub(crate) use ask_user::Asking;
pub(crate) use meta::{in_tool_words, searched_words};
pub use navigation::address;
pub use pipeline::check_steps;

use crate::{Tools, network, scripts, site_tools};

pub fn builtin() -> Tools {
    let mut tools = Tools::default();
    tools.add(tabs::list_tabs);
    tools.add(tabs::active_tab);
    tools.add(tabs::activate_tab);
    tools.add(tabs::close_tab);
    tools.add(tabs::close_agent_tabs);
    tools.add(navigation::new_tab);
    tools.add(navigation::navigate);
    tools.add(navigation::back);
    tools.add(navigation::forward);
    tools.add(navigation::reload);
    tools.add(navigation::dialog);
    tools.add(reading::snapshot);
    tools.add(reading::read);
    tools.add(reading::wait_for);
    tools.add(reading::console);
    tools.add(tables::extract_tables);
    tools.add(capture::screenshot);
    tools.add(capture::save_pdf);
    tools.add(capture::save_mhtml);
    tools.add(network::capture_start);
    tools.add(network::capture_stop);
    tools.add(network::capture_status);
    tools.add(network::events);
    tools.add(network::export_har);
    tools.add(network::render_curl);
    tools.add(network::purge_captures);
    tools.add(scripts::managed_script_upsert);
    tools.add(scripts::managed_script_list);
    tools.add(scripts::managed_script_get);
    tools.add(scripts::managed_script_enable);
    tools.add(scripts::managed_script_remove);
    tools.add(site_tools::list_site_tools);
    tools.add(site_tools::call_site_tool);
    tools.add(pointer::click);
    tools.add(pointer::hover);
    tools.add(pointer::scroll);
    tools.add(drag::drag);
    tools.add(keyboard::type_text);
    tools.add(keyboard::press);
    tools.add(keyboard::paste);
    tools.add(keyboard::select_text);
    tools.add(fill::fill);
    tools.add(upload::upload);
    tools.add(evaluate::evaluate);
    tools.add(crate::devtools::cdp);
    tools.add(ask_user::ask_user);
    tools.add(site_tools::search_tools);
    tools.add(site_tools::list_tools);
    tools.add(meta::execute_tool);
    tools.add(pipeline::run_pipeline);
    tools
}
