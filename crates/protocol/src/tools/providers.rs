//! What models have cost, and the tools of remote MCP servers.

use serde_json::{Map, Value};

crate::tool! {
    /// Show the tokens and cost (spending) of the hub's model calls, by agent, model and run.
    ///
    /// What a provider did not report, or what has no price, is unknown and never zero.
    "get_usage", Read, GetUsage {
        /// How many days back, up to 400. Default: 30.
        days: Option<u32>,
        /// Only this agent's calls.
        agent_name: Option<String>,
        /// Only this run, with each of its calls.
        run: Option<String>,
    }

    /// Run a tool of a remote MCP server by its ref, as execute_tool does.
    ///
    /// The user is asked each time, unless they have had their yes remembered for that very definition of the tool.
    "call_mcp_tool", Act, CallMcpTool {
        /// From search_tools, or list_tools with the source mcp. It lasts 10 minutes, for you alone.
        r#ref: String,
        /// That tool's arguments.
        arguments: Option<Map<String, Value>>,
    }
}
