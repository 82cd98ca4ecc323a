//! Remote MCP servers, which the user adds in settings and whose tools join the catalog. All that they say is untrusted.

mod calling;
mod client;
mod connections;
mod saved;

use tabwire_engine::Tools;

pub fn add_to(tools: &mut Tools) {
    tools.add(calling::call_mcp_tool);
    tools.remote = Some(|engine, patient| Box::pin(connections::offered(engine, patient)));
    saved::add_to(tools);
}
