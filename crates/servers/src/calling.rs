//! Running a server's tool. Its reference is checked before the person is asked and after, and then its definition.

use crate::client::McpError;
use crate::connections::Connection;
use crate::saved::{Server, servers};
use serde_json::{Value, json};
use tabwire_engine::{Approval, Context, RemoteTool, Stale, shown_result};
use tabwire_models::{Fetch, http::within};
use tabwire_protocol::{ErrorCode, Image, Outcome, Reply, ToolError, tools::CallMcpTool};

const RUN_SECONDS: u32 = 120;
const MAX_IMAGE_BYTES: usize = 4 << 20;

async fn server_of(context: &Context, remote: &RemoteTool) -> Result<Server, ToolError> {
    let servers = servers(&context.engine).await?;
    Ok(servers.into_iter().find(|it| it.name == remote.server && it.url == remote.url).ok_or(Stale::ServerGone)?)
}

pub async fn call_mcp_tool(context: Context, args: CallMcpTool) -> Outcome {
    let remote = context.remote_tool(&args.r#ref)?;
    let (tool, server) = (&remote.tool, server_of(&context, &remote).await?);
    let (arguments, name) = (tool.arguments(args.arguments)?, format!("{}/{}", server.name, tool.name));
    // A remembered yes goes by this name, and so ends when the definition changes.
    let asked = format!("{name} (version {})", &tool.digest()[..16]);
    let shown = json!({"the server says": tool.description, "arguments": arguments});
    let why = "These arguments go to the MCP server, which may act on them. It may not be possible to undo this.";
    context.approve(Approval::new(&asked, shown, why).on(&server.url)).await?;

    let not_run =
        |why| ToolError::new(ErrorCode::LoadFailed, format!("The MCP server {} {why}. Nothing was run.", server.name));
    let listed = Connection::to(&server_of(&context, &remote).await?).list_afresh().await.map_err(not_run)?;
    if !listed.tools.contains(tool) {
        return Err(Stale::Changed.into());
    }
    context.spend_remote_tool(&args.r#ref)?;
    let done = within(&Fetch, RUN_SECONDS * 1000, listed.client.call(&tool.name, &tool.schema, &arguments)).await;
    match done.unwrap_or(Err(McpError::TooSlow(RUN_SECONDS))) {
        Ok(result) => reply(&name, &server, result),
        // A gateway answers 408 or 499 when it gives up on a server that may still be at work.
        Err(why @ McpError::Refused(300..=407 | 409..=498, _)) => Err(not_run(why)),
        Err(why @ McpError::Failed(_)) => Err(ToolError::new(
            ErrorCode::ScriptFailed,
            format!("{name} failed: the server {why}. It may have run in part."),
        )),
        Err(why) => Err(ToolError::new(
            ErrorCode::OutcomeUnknown,
            format!("{name} was sent, but the server {why}, so its outcome is unknown. Check before you run it again."),
        )),
    }
}

fn image_in(part: &Value) -> Option<Image> {
    let mime = part["mimeType"].as_str().filter(|mime| ["image/png", "image/jpeg", "image/webp"].contains(mime))?;
    let is_base64 = |data: &&str| data.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    let data = part["data"].as_str().filter(|data| data.len() <= MAX_IMAGE_BYTES).filter(is_base64)?;
    Some(Image { mime: mime.into(), data_base64: data.into() })
}

/// The result as one line, so that it can forge none of ours, and its first image.
fn reply(name: &str, server: &Server, result: Value) -> Outcome {
    if result["resultType"].as_str().is_some_and(|kind| kind != "complete") {
        let message =
            format!("{name} did not finish: the server wants input from the user, which tabwire cannot give it.");
        return Err(ToolError::new(ErrorCode::ScriptFailed, message));
    }
    let (mut image, mut texts) = (None, Vec::new());
    for part in result["content"].as_array().into_iter().flatten() {
        match part["text"].as_str().or(part["resource"]["text"].as_str()).or(part["uri"].as_str()) {
            Some(text) => texts.push(text),
            None if image.is_none() && image_in(part).is_some() => image = image_in(part),
            None => texts.push("[a part that is neither text nor the first image was left out]"),
        }
    }
    let structured = result.get("structuredContent").filter(|_| texts.is_empty()).map(Value::to_string);
    let (line, mut data) = shown_result(&server.without_token(&structured.unwrap_or_else(|| texts.join("\n"))));
    if result["isError"] == true {
        return Err(ToolError::new(ErrorCode::ScriptFailed, format!("{name} reports a failure: {line}")));
    }
    if let Some(structured) = result.get("structuredContent") {
        data["result"] = serde_json::from_str(&server.without_token(&structured.to_string())).unwrap_or_default();
    }
    Ok(Reply { image, ..Reply::new(format!("{name} returned {line}"), data) })
}
