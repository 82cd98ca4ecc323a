//! Every host that the extension may contact and everything that it stores, straight from the register.

use crate::{backup, kit::*, words, worker::Worker};
use leptos::prelude::AnyView;
use tabwire_protocol::register::{HOSTS, KEPT};

/// Backticks mark code.
fn phrase(words: &str) -> AnyView {
    all(words
        .split('`')
        .enumerate()
        .map(|(at, part)| if at % 2 == 0 { plain(part) } else { text_in("code", "", part) }))
}

pub fn hosts(_: Worker) -> AnyView {
    let rows = HOSTS.iter().map(|host| {
        let name = host
            .name()
            .map_or_else(|| text_in("span", "muted", "An address that you give"), |it| text_in("code", "", it));
        vec![name, phrase(host.when)]
    });
    table("Hosts", &["Host", "What and when"], rows.collect())
}

pub fn stored(_: Worker) -> AnyView {
    let sizes = load(backup::stored);
    let rows = KEPT.iter().map(|kept| {
        let size = move || sizes.get().and_then(|sizes| sizes.of(kept)).map(words::size).unwrap_or_default();
        let place = all([plain(kept.place.in_words()), plain(" "), text_in("code", "", kept.name)]);
        let what = all([phrase(kept.holds), block("muted small", [place])]);
        vec![what, plain(kept.exported_in_words()), live(move || text("muted clip", &size()))]
    });
    table("What is stored", &["What and where", "Exported", "Size"], rows.collect())
}
