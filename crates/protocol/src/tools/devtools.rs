//! One raw DevTools command.

use serde_json::{Map, Value};

crate::tool! {
    /// Send one raw Chrome DevTools Protocol (CDP) command to a tab.
    ///
    /// It passes the same allow-list, site rules and approvals as a DevTools client's commands. No events come back.
    "cdp", Act, Cdp {
        /// Such as Page.getLayoutMetrics.
        method: String,
        /// The method's parameters.
        params: Option<Map<String, Value>>,
        /// Default: your current tab.
        tab_id: Option<i32>,
    }
}
