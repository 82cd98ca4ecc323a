//! The only bindings to `chrome.*` and the DevTools protocol. It implements the engine's traits and holds no policy.

mod browser;
mod catalog;
mod demo_shop;
mod desk;
mod devtools;
mod devtools_events;
mod events;
mod files;
mod jobs;
pub mod js;
mod overhaul;
mod page_scripts;
mod ports;
mod runtime;
mod succession;
mod traffic;
mod turns;
mod ways_in;
mod wire;

use devtools::Sessions;
use ports::NativePipe;
use tabwire_engine::platform::Platform;

pub use catalog::ByName;
pub use jobs::close_offscreen;
pub use overhaul::{finish_overhaul, plan_overhaul};
pub use ports::fail_calls_in_flight;
pub use runtime::{private_browser, restrict_storage};
pub use ways_in::open_hub;

/// The state that Chrome's callbacks share with the platform.
#[derive(Default)]
pub struct Chrome {
    sessions: Sessions,
    pipe: NativePipe,
}

impl Chrome {
    pub fn platform(&self) -> Platform {
        Platform {
            browser: Box::new(browser::ChromeBrowser::default()),
            desk: Box::new(desk::ChromeDesk),
            driver: Box::new(devtools::DevTools(self.sessions.clone())),
            wire: Box::new(wire::ChromeWire(self.sessions.clone())),
            traffic: Box::new(traffic::WebRequest::default()),
            page_scripts: Box::new(page_scripts::ChromePageScripts),
            storage: Box::new(runtime::ChromeStorage::default()),
            files: Box::new(files::PrivateFiles::default()),
            jobs: Box::new(jobs::Offscreen::default()),
            runtime: Box::new(runtime::WorkerRuntime),
            pipe: Box::new(self.pipe.clone()),
        }
    }
}
