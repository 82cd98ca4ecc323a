//! "Test connection": one small streamed chat with a tool, as an agent would make it.

use serde_json::json;
use std::rc::Rc;
use tabwire_engine::{Answered, Engine};
use tabwire_models::chat::{Chat, Message, Progress, ToolDefinition, Usage};
use tabwire_models::http::within;
use tabwire_models::{Fetch, ModelError, Provider};
use tabwire_protocol::{providers::Tested, usage::Spender};

/// Both fit in the time that a page waits.
const CHAT_SECONDS: u32 = 50;
const CONTEXT_MS: u32 = 5000;

pub async fn test(engine: &Rc<Engine>, provider: &Provider) -> Answered<Tested> {
    let parameters = json!({"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]});
    let tools = [ToolDefinition { name: "ping".into(), description: "Checks the connection.".into(), parameters }];
    let chat =
        Chat { system: "Be brief.", messages: &[Message::user("Call ping with the word hello.")], tools: &tools };
    let (began_ms, mut last) = (engine.now(), None);
    let mut on = |progress: Progress| {
        if let Progress::Retrying { why, .. } = progress {
            last = Some(why.clone());
        }
    };
    let done = within(&Fetch, CHAT_SECONDS * 1000, provider.chat(&Fetch, &chat, &mut on)).await;
    let slow = ModelError::TooSlow { host: provider.endpoint.host(), seconds: CHAT_SECONDS };
    let (done, took_ms) = (done.unwrap_or(Err(last.unwrap_or(slow))), (engine.now() - began_ms) as u32);
    if done.as_ref().err().is_none_or(ModelError::may_be_billed) {
        let by = Spender {
            run: engine.platform.runtime.random_id(),
            thread: String::new(),
            agent: "Test connection".into(),
        };
        crate::record(engine, by, provider, done.as_ref().map_or(Usage::default(), |done| done.usage)).await;
    }
    let done = done?;
    Ok(Tested {
        took_ms,
        calls_tools: done.said.calls.iter().any(|call| call.name == "ping"),
        reports_usage: done.usage.input_tokens.is_some(),
        context_tokens: within(&Fetch, CONTEXT_MS, provider.ask_context(&Fetch)).await.flatten(),
    })
}
