//! Tools that find and run other tools. Each tool that they run passes the gate by itself.

use serde_json::{Map, Value};

crate::tool! {
    /// Find more tools by what you want done: tables, rich paste, PDF, console, the rest of the browser.
    "search_tools", Read, SearchTools {
        /// What you want to do, in plain words.
        query: String,
        /// The most tools to show, up to 12. Default: 6.
        limit: Option<u32>,
    }

    /// Name all the tools.
    "list_tools", Read, ListTools {
        /// Only the tools from this source.
        source: Option<String>,
    }

    /// Run a tool that search_tools found.
    "execute_tool", Act, ExecuteTool {
        /// A built-in tool's name, or a ref from a search.
        tool: String,
        /// That tool's arguments.
        arguments: Option<Map<String, Value>>,
    }

    /// Run several tools in one call, stopping at a failure. steps is [{tool, args, id?}]; an argument may be
    /// {"$ref": id, "path": "rows.0.url"}.
    "run_pipeline", Act, RunPipeline {
        /// Up to 200 steps.
        steps: Vec<Value>,
    }
}
