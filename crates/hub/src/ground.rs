//! The little that stored things need of the browser, so that they can be tested without one.

use tabwire_engine::{Engine, platform::Files};
use tabwire_protocol::hub::HubNews;

pub trait Ground {
    fn files(&self) -> &dyn Files;
    fn now_ms(&self) -> u64;
    fn tell(&self, news: HubNews);
}

impl Ground for Engine {
    fn files(&self) -> &dyn Files {
        &*self.platform.files
    }

    fn now_ms(&self) -> u64 {
        self.now() as u64
    }

    fn tell(&self, news: HubNews) {
        self.announce(&news);
    }
}

/// Makes a type a stored format, with the version that the register gives it.
macro_rules! document {
    ($type:ty, $name:literal, $kept:ident) => {
        impl tabwire_engine::stored::Document for $type {
            const NAME: &'static str = $name;
            const VERSION: u64 = tabwire_protocol::register::$kept.version;
        }
    };
}
pub(crate) use document;
