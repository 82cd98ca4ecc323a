//! Tools that reach a site's own tools, which it offers through WebMCP.

use serde_json::{Map, Value};

crate::tool! {
    /// List the tools that the page itself offers through WebMCP, each with a ref for execute_tool.
    ///
    /// The user is asked once for each origin.
    "list_site_tools", Read, ListSiteTools {
        /// Default: your current tab.
        tab_id: Option<i32>,
    }

    /// Run one of a site's own WebMCP tools by its ref, as execute_tool does.
    ///
    /// The user is asked before a tool's first run, and again when the site changes it.
    "call_site_tool", Act, CallSiteTool {
        /// From list_site_tools or search_tools. It lasts 10 minutes, for you and that page alone.
        r#ref: String,
        /// That tool's arguments.
        arguments: Option<Map<String, Value>>,
    }
}
