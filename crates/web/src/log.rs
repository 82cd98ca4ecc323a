//! Carries log entries from pages and Workers to the service worker, which keeps them.

use crate::broadcast;
use futures::{Stream, StreamExt};
use tabwire_protocol::log::{self, Entry};

const CHANNEL: &str = "log";

pub fn send(entry: Entry) {
    broadcast::send(CHANNEL, &serde_json::to_string(&entry).unwrap_or_default());
}

/// For a page or a Worker, once it has set its own panic hook: `log!` and panics now reach the log.
pub fn forward() {
    log::set_sink(send);
    let earlier = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        send(Entry::of_panic(panic.location()));
        earlier(panic);
    }));
}

pub fn received() -> impl Stream<Item = Entry> {
    broadcast::received(CHANNEL).filter_map(async |text| serde_json::from_str(&text).ok())
}
