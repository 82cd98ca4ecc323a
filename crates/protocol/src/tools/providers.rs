//! What models have cost, and the tools of remote MCP servers.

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
}
