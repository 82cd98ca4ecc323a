//! The `cdp` tool.

use super::{Fault, admit::class_of, methods::Class};
use crate::{Context, tab::Intent};
use serde_json::{Value, json};
use tabwire_page::text;
use tabwire_protocol::{ErrorCode, Outcome, Reply, ToolError, tools::Cdp};

const RESULT_MS: f64 = 30_000.0;

pub async fn cdp(context: Context, Cdp { method, params, tab_id }: Cdp) -> Outcome {
    let class = class_of(&method)?;
    if class == Class::Kept || method.starts_with("Fetch.") {
        return Err(Fault::NeedsClient(method).into());
    }
    let intent = if method == "Page.handleJavaScriptDialog" { Intent::Interrupt } else { Intent::Act };
    let tab = context.tab(tab_id, &[], intent).await?;
    if intent == Intent::Act {
        tab.obstacle().map_or(Ok(()), Err)?;
    }
    tab.tap().await?;
    let sent = context.send_raw(&tab, "", &method, params.unwrap_or_default().into()).await?;
    let stopped = tab.live.signal.until(|| tab.obstacle().filter(|_| intent == Intent::Act).map(|it| Err(it.into())));
    let result = context.engine.platform.runtime.within(RESULT_MS, crate::signal::either(sent, stopped)).await;
    let late = || {
        let message = format!("{method} was sent but gave no result in 30 s. Call snapshot before you send it again.");
        ToolError::new(ErrorCode::OutcomeUnknown, message)
    };
    let result = result.ok_or_else(late)??;
    // Half a surrogate pair cannot be read as JSON, so such a result is given as text.
    let result: Value = serde_json::from_str(&result).unwrap_or_else(|_| result.into());
    Ok(Reply::new(text::one_line(&result), json!({"tab_id": tab.id, "result": result})))
}
