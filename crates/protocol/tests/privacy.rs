//! PRIVACY.md must say what the register does. `UPDATE_DOCS=1 cargo test -p tabwire-protocol --test privacy` rewrites its tables.
#![cfg(not(target_arch = "wasm32"))]

use std::{env, fs};
use tabwire_protocol::register::{HOSTS, KEPT};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../PRIVACY.md");

/// `page` with these rows in the table that has this head.
fn with_rows(page: &str, head: &str, rows: impl Iterator<Item = String>) -> String {
    let (before, rest) = page.split_once(head).expect("the table's head");
    let (_, after) = rest.split_once("\n\n").expect("a blank line after the table");
    format!("{before}{head}\n{}\n{after}", rows.map(|row| format!("| {row} |\n")).collect::<String>())
}

#[test]
fn the_policy_lists_every_host_and_everything_stored() {
    let page = fs::read_to_string(PATH).unwrap().replace("\r\n", "\n");
    let hosts = HOSTS.iter().map(|host| {
        format!("{} | {}", host.name().map_or("An address that you give".into(), |name| format!("`{name}`")), host.when)
    });
    let kept = KEPT
        .iter()
        .map(|it| format!("{} | {} `{}` | {}", it.holds, it.place.in_words(), it.name, it.exported_in_words()));
    let expected = with_rows(&page, "| Host | What and when |\n| --- | --- |", hosts);
    let expected = with_rows(&expected, "| What | Where | Exported |\n| --- | --- | --- |", kept);
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(PATH, expected).unwrap();
    }
    assert!(page == expected, "PRIVACY.md is out of date. Run this test with UPDATE_DOCS=1.");
}
