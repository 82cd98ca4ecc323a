//! Anthropic's Messages API.

use super::streaming::{Draft, append};
use super::turns::{Content, ModelTurn, Turn, UserTurn};
use super::{Chat, OnProgress, Stop, Usage};
use crate::Provider;
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Thinking is signed together with all that came before it, and refused once that has been compacted or changed.
/// So `draft` notes a digest of this request, and only thinking whose digest still holds is sent back.
pub(super) fn body(provider: &Provider, chat: &Chat, turns: &[Turn], draft: &mut Draft) -> Value {
    let mut before = DefaultHasher::new();
    (chat.system, json!(chat.tools).to_string()).hash(&mut before);
    let digest = |before: &DefaultHasher| json!(format!("{:x}", before.finish()));
    let message = |turn: &Turn| {
        let message = match turn {
            Turn::User(turn) => json!({"role": "user", "content": user(turn)}),
            Turn::Model(turn) => json!({"role": "assistant", "content": assistant(turn, digest(&before))}),
        };
        message.to_string().hash(&mut before);
        message
    };
    let mut messages: Vec<_> = turns.iter().map(message).collect();
    draft.opaque = json!({"after": digest(&before), "thinking": {}});
    // An agent sends all of this again with its next step, and a cached token costs a tenth.
    let last = messages.last_mut().and_then(|message| message["content"].as_array_mut()?.last_mut());
    if let Some(block) = last.filter(|_| !chat.tools.is_empty()) {
        block["cache_control"] = json!({"type": "ephemeral"});
    }
    let max_tokens = if provider.model.starts_with("claude-3") { 4096 } else { 16_384 };
    let mut body = json!({"max_tokens": max_tokens, "messages": messages});
    if !chat.system.is_empty() {
        body["system"] = chat.system.into();
    }
    if !chat.tools.is_empty() {
        let tools = chat.tools.iter();
        body["tools"] = tools
            .map(|it| json!({"name": it.name, "description": it.description, "input_schema": it.parameters}))
            .collect();
    }
    body
}

fn text_block(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| json!({"type": "text", "text": text}))
}

fn blocks(content: &Content) -> Vec<Value> {
    let images = content.images.iter().map(
        |image| json!({"type": "image", "source": {"type": "base64", "media_type": image.mime, "data": image.data_base64}}),
    );
    text_block(&content.text).into_iter().chain(images).collect()
}

fn user(UserTurn { results, own }: &UserTurn) -> Vec<Value> {
    let results = results.iter().map(|(call, result)| {
        let content = if result.images.is_empty() { json!(result.text) } else { json!(blocks(result)) };
        let mut block = json!({"type": "tool_result", "tool_use_id": call.id, "content": content});
        if result.failed {
            block["is_error"] = true.into();
        }
        block
    });
    results.chain(blocks(own)).collect()
}

fn assistant(ModelTurn { text, calls, opaque }: &ModelTurn, after: Value) -> Vec<Value> {
    let calls = calls.iter().map(|it| json!({"type": "tool_use", "id": it.id, "name": it.name, "input": it.object()}));
    let mut blocks: Vec<_> = text_block(text).into_iter().chain(calls).collect();
    // Thinking goes back unchanged, and in its place.
    for (place, block) in opaque["thinking"].as_object().filter(|_| opaque["after"] == after).into_iter().flatten() {
        blocks.insert(place.parse().unwrap_or(0).min(blocks.len()), block.clone());
    }
    blocks
}

pub(super) fn read(draft: &mut Draft, event: &Value, on: OnProgress) {
    let (place, block, delta) = (event["index"].as_u64(), &event["content_block"], &event["delta"]);
    let key = place.unwrap_or(0).to_string();
    match [event, block, delta].map(|it| it["type"].as_str().unwrap_or_default()) {
        ["message_start", ..] => {
            read_usage(&mut draft.usage, &event["message"]["usage"]);
            // This count is only that of the first tokens.
            draft.usage.output_tokens = None;
        }
        [_, "text", _] => draft.say(&block["text"], on),
        [_, "tool_use", _] => {
            draft.begin_call(place, &block["id"], &block["name"]);
            let whole = block["input"].as_object().is_some_and(|input| !input.is_empty());
            if let Some(call) = draft.calls.last_mut().filter(|_| whole) {
                call.arguments = block["input"].to_string();
            }
        }
        [_, "thinking" | "redacted_thinking", _] => draft.opaque["thinking"][key] = block.clone(),
        [.., "text_delta"] => draft.say(&delta["text"], on),
        [.., "input_json_delta"] => {
            if let Some(at) = draft.places.iter().rposition(|known| *known == place) {
                draft.calls[at].arguments += delta["partial_json"].as_str().unwrap_or_default();
            }
        }
        [.., kind @ ("thinking_delta" | "signature_delta")] if draft.opaque["thinking"][&key].is_object() => {
            let field = kind.trim_end_matches("_delta");
            let piece = delta[field].as_str().unwrap_or_default();
            append(&mut draft.opaque["thinking"][key][field], piece);
        }
        ["message_delta", ..] => {
            read_usage(&mut draft.usage, &event["usage"]);
            let stop = delta["stop_reason"].as_str().map(|reason| match reason {
                "max_tokens" | "model_context_window_exceeded" => Stop::Length,
                "refusal" => Stop::Refused,
                _ => Stop::Done,
            });
            draft.stop = stop.or(draft.stop);
        }
        ["message_stop", ..] => (draft.stop, draft.is_closed) = (draft.stop.or(Some(Stop::Done)), true),
        _ => {}
    }
}

/// Anthropic's `input_tokens` leaves out the cache's.
pub(super) fn read_usage(usage: &mut Usage, given: &Value) {
    usage.cached_tokens = given["cache_read_input_tokens"].as_u64().or(usage.cached_tokens);
    usage.cache_write_tokens = given["cache_creation_input_tokens"].as_u64().or(usage.cache_write_tokens);
    let cache = usage.cached_tokens.unwrap_or(0).saturating_add(usage.cache_write_tokens.unwrap_or(0));
    usage.input_tokens = given["input_tokens"].as_u64().map(|fresh| fresh.saturating_add(cache)).or(usage.input_tokens);
    usage.output_tokens = given["output_tokens"].as_u64().or(usage.output_tokens);
}
