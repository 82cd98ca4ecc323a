//! Tools for scripts that stay on a site.

use crate::scripts::{RunAt, World};
use serde_json::{Map, Value};

crate::tool! {
    /// Save a persistent script (a userscript) that runs on every visit to matching pages, or change a saved one.
    ///
    /// The user must approve it. A new one needs id, matches and js; a change keeps what it leaves out.
    "managed_script_upsert", Act, ManagedScriptUpsert {
        /// A lower-case letter, then up to 63 of a-z 0-9 . _ -
        id: Option<String>,
        /// Patterns that name a site, such as https://*.example.com/*
        matches: Option<Vec<String>>,
        /// The source, up to 256 KiB.
        js: Option<String>,
        /// What the manager page calls it. Default: its id.
        name: Option<String>,
        /// Default: true.
        enabled: Option<bool>,
        /// When it runs.
        run_at: Option<RunAt>,
        /// MAIN shares the page's own variables.
        world: Option<World>,
        /// All of these as one JSON object instead.
        script: Option<Map<String, Value>>,
    }

    /// List the saved persistent scripts.
    "managed_script_list", Read, ManagedScriptList {}

    /// Show a saved persistent script with its source.
    "managed_script_get", Read, ManagedScriptGet {
        /// The script's id.
        id: String,
        /// Where in a long source to go on from, in bytes.
        offset: Option<u32>,
    }

    /// Switch a saved persistent script on, which the user must approve, or off.
    "managed_script_enable", Act, ManagedScriptEnable {
        /// The script's id.
        id: String,
        /// Default: true.
        enabled: Option<bool>,
    }

    /// Delete a saved persistent script.
    "managed_script_remove", Destructive, ManagedScriptRemove {
        /// The script's id.
        id: String,
    }
}
