//! The handlers of the built-in tools.

mod ask_user;
mod capture;
mod drag;
mod evaluate;
mod fill;
mod keyboard;
mod meta;
mod navigation;
mod pipeline;
mod pointer;
mod reading;
mod tables;
mod tabs;
mod upload;

pub(crate) use ask_user::Asking;
pub(crate) use meta::in_tool_words;
pub use navigation::address;

use crate::Tools;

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
    tools.add(meta::search_tools);
    tools.add(meta::list_tools);
    tools.add(meta::execute_tool);
    tools.add(pipeline::run_pipeline);
    tools
}
