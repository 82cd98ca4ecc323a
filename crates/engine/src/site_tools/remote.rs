//! How the tools of remote MCP servers join the catalog. Another crate reaches the servers; the references are here.

use super::{definition::Definition, listing::Described, references::SERVER};
use crate::{Context, Engine};
use futures::future::LocalBoxFuture;
use serde_json::json;
use std::rc::Rc;
use tabwire_protocol::ToolError;

pub(super) const SOURCE: &str = "mcp";

/// All that must still be so when the tool runs.
#[derive(Debug, Clone, PartialEq)]
pub struct RemoteTool {
    pub server: String,
    pub url: String,
    pub tool: Rc<Definition>,
}

#[derive(Default)]
pub struct Offered {
    pub tools: Vec<RemoteTool>,
    /// A line for each server that gave no list.
    pub faults: Vec<String>,
}

/// Lists every server's tools. The flag says whether to ask afresh, and wait for slow servers.
pub type RemoteSource = fn(Rc<Engine>, bool) -> LocalBoxFuture<'static, Offered>;

impl Context {
    pub(super) async fn remote_tools(&self, patient: bool) -> Offered {
        let Some(source) = self.engine.tools.remote else { return Offered::default() };
        source(self.engine.clone(), patient).await
    }

    pub(super) fn describe_remote_tools(&self, tools: Vec<RemoteTool>) -> Described {
        let (runtime, mut references) = (&self.engine.platform.runtime, self.engine.site_tools.remote.borrow_mut());
        Described::new(tools.into_iter().map(|remote| {
            let (tool, server) = (remote.tool.clone(), remote.server.clone());
            let id = references.issue(SERVER, &self.agent, remote, runtime.now(), || runtime.random_id());
            (format!("the MCP server {server}"), id, tool, json!({"source": SOURCE, "server": server}))
        }))
    }

    pub fn remote_tool(&self, reference: &str) -> Result<RemoteTool, ToolError> {
        Ok(self.engine.site_tools.remote.borrow().check(reference, &self.agent, self.engine.now())?)
    }

    /// Checks the reference once more, and counts a run.
    pub fn spend_remote_tool(&self, reference: &str) -> Result<(), ToolError> {
        Ok(self.engine.site_tools.remote.borrow_mut().spend(reference, &self.agent, self.engine.now())?)
    }
}
