//! The MCP server. The handler knows no transport; `serve_stdio` gives it one.

use crate::{
    client::{self, Client},
    error::Result,
    process,
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
    transport::async_rw::AsyncRwTransport,
};
use serde_json::Value;
use std::sync::OnceLock;
use tabwire_protocol::{
    Access, ErrorCode, Outcome, ToolError, ToolSpec, VERSION, chunks::MAX_MESSAGE_BYTES, link::Agent, tools,
};
use tokio::sync::mpsc;

pub async fn serve_stdio(server: Server) -> Result<()> {
    let (input, output) = process::stdio();
    // rmcp drops a longer line unanswered, so its limit stays far above the one at which a call is refused.
    let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_MESSAGE_BYTES);
    let serve = async {
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(std::io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(std::io::Error::other(error)),
        }
    };
    tokio::select! {
        served = serve => Ok(served?),
        stopped = process::stop_signal() => Ok(stopped?),
    }
}

/// One MCP connection, and so one agent.
pub struct Server {
    options: client::Options,
    /// A name that outlives the connection. Without one, the agent leaves when this server is dropped.
    agent: Option<String>,
    client: OnceLock<Client>,
}

impl Server {
    pub fn new(options: client::Options, agent: Option<String>) -> Self {
        Self { options, agent, client: OnceLock::new() }
    }

    fn client(&self, context: &RequestContext<RoleServer>) -> &Client {
        self.client.get_or_init(|| {
            let name = self.agent.clone().unwrap_or_else(|| {
                let program = context.client_info().map_or_else(|| "mcp".into(), |info| info.name);
                let program: String = program.chars().filter(|c| !c.is_control()).take(32).collect();
                format!("{program}-{}", crate::home::random_hex::<3>())
            });
            Client::new(self.options.clone(), Agent { name, connected: self.agent.is_none() })
        })
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tabwire", VERSION))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::LISTED.iter().map(listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let args = Value::Object(request.arguments.unwrap_or_default());
        let (notes, mut unsent) = mpsc::unbounded_channel();
        let call = self.client(&context).call(&request.name, args, move |text| drop(notes.send(text)));
        let report = async {
            let mut step = 0.0;
            while let Some(text) = unsent.recv().await {
                step += 1.0;
                if let Some(token) = context.meta.get_progress_token() {
                    let note = ProgressNotificationParam::new(token, step).with_message(text);
                    let _ = context.peer.notify_progress(note).await;
                }
            }
        };
        let outcome = tokio::select! {
            (outcome, ()) = async { tokio::join!(call, report) } => outcome,
            () = context.ct.cancelled() => Err(ToolError::new(ErrorCode::Cancelled, "The call was cancelled.")),
        };
        Ok(result(outcome).into())
    }
}

fn listing(spec: &ToolSpec) -> Tool {
    let tool = Tool::new(spec.name, spec.summary(), spec.input_schema());
    if spec.access == Access::Read { tool.with_annotations(ToolAnnotations::new().read_only(true)) } else { tool }
}

fn result(outcome: Outcome) -> CallToolResult {
    match outcome {
        Ok(reply) => {
            let text = (!reply.text.is_empty() || reply.image.is_none()).then(|| ContentBlock::text(reply.text));
            let image = reply.image.map(|image| ContentBlock::image(image.data_base64, image.mime));
            CallToolResult::success(text.into_iter().chain(image).collect())
        }
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
    }
}
