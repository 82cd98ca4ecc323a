//! OpenAI's Responses API, the only one in which its newer models both reason and call tools. It is told to store nothing.

use super::streaming::Draft;
use super::turns::{Content, ModelTurn, Turn, UserTurn};
use super::{Chat, OnProgress, Stop, Usage, openai::data_url};
use serde_json::{Value, json};

pub(super) fn body(chat: &Chat, turns: &[Turn]) -> Value {
    let items = turns.iter().flat_map(|turn| match turn {
        Turn::User(turn) => user(turn),
        Turn::Model(turn) => assistant(turn),
    });
    let tools = chat.tools.iter().map(|it| {
        json!({"type": "function", "name": it.name, "description": it.description, "parameters": it.parameters, "strict": false})
    });
    json!({
        "instructions": chat.system,
        "input": items.collect::<Value>(),
        "tools": tools.collect::<Value>(),
        "store": false,
        "include": ["reasoning.encrypted_content"],
    })
}

fn content(Content { text, images, .. }: &Content) -> Value {
    if images.is_empty() {
        return json!(text);
    }
    let images = images.iter().map(|image| json!({"type": "input_image", "image_url": data_url(image)}));
    (!text.is_empty()).then(|| json!({"type": "input_text", "text": text})).into_iter().chain(images).collect()
}

fn user(UserTurn { results, own }: &UserTurn) -> Vec<Value> {
    let results = results.iter();
    let results =
        results.map(|(call, it)| json!({"type": "function_call_output", "call_id": call.id, "output": content(it)}));
    results.chain((!own.is_empty()).then(|| json!({"role": "user", "content": content(own)}))).collect()
}

fn assistant(ModelTurn { text, calls, opaque }: &ModelTurn) -> Vec<Value> {
    if let Some(items) = opaque["output"].as_object() {
        return items.values().cloned().collect();
    }
    let calls = calls.iter().map(
        |it| json!({"type": "function_call", "call_id": it.id, "name": it.name, "arguments": it.object().to_string()}),
    );
    (!text.is_empty())
        .then(|| json!({"type": "message", "role": "assistant", "content": text}))
        .into_iter()
        .chain(calls)
        .collect()
}

pub(super) fn read(draft: &mut Draft, event: &Value, on: OnProgress) {
    let (item, response) = (&event["item"], &event["response"]);
    match event["type"].as_str().unwrap_or_default().trim_start_matches("response.") {
        "output_text.delta" | "refusal.delta" => draft.say(&event["delta"], on),
        "output_item.done" => {
            if item["type"] == "function_call" {
                let at = draft.calls.len();
                draft.begin_call(None, &item["call_id"], &item["name"]);
                draft.calls[at].arguments = item["arguments"].as_str().unwrap_or_default().into();
            }
            // Each item goes back as it came, and in its order.
            let at = draft.opaque["output"].as_object().map_or(0, |items| items.len());
            draft.opaque["output"][at.to_string()] = item.clone();
        }
        kind @ ("completed" | "incomplete") => {
            let (usage, cache) = (&response["usage"], &response["usage"]["input_tokens_details"]);
            draft.usage = Usage {
                input_tokens: usage["input_tokens"].as_u64(),
                output_tokens: usage["output_tokens"].as_u64(),
                cached_tokens: cache["cached_tokens"].as_u64(),
                cache_write_tokens: cache["cache_write_tokens"].as_u64(),
            };
            let is_filtered = response["incomplete_details"]["reason"] == "content_filter";
            let stop = if is_filtered { Stop::Refused } else { Stop::Length };
            (draft.stop, draft.is_closed) = (Some(if kind == "completed" { Stop::Done } else { stop }), true);
        }
        "failed" => draft.fault = Some(response["error"].to_string()),
        "error" => draft.fault = Some(event.to_string()),
        _ => {}
    }
}
