//! Gemini's `streamGenerateContent`.

use super::streaming::Draft;
use super::turns::{ModelTurn, Turn, UserTurn};
use super::{Chat, OnProgress, Stop, ToolDefinition, Usage};
use crate::Provider;
use serde_json::{Map, Value, json};

/// What Google says to send with a call that its model did not sign.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub(super) fn body(provider: &Provider, chat: &Chat, turns: &[Turn]) -> Value {
    let (mut contents, mut last_opaque) = (Vec::new(), &Value::Null);
    for turn in turns {
        contents.push(match turn {
            Turn::User(turn) => json!({"role": "user", "parts": user(turn, last_opaque)}),
            Turn::Model(turn) => {
                last_opaque = turn.opaque;
                json!({"role": "model", "parts": model(provider, turn)})
            }
        });
    }
    let mut body = json!({"contents": contents});
    if !chat.system.is_empty() {
        body["systemInstruction"] = json!({"parts": [{"text": chat.system}]});
    }
    if !chat.tools.is_empty() {
        body["tools"] = json!([{"functionDeclarations": chat.tools.iter().map(declaration).collect::<Vec<_>>()}]);
    }
    body
}

/// A schema in Gemini's subset, which has no objects of free form.
fn narrowed(schema: &Value) -> Option<Value> {
    let mut narrow = json!({"type": schema["type"].as_str()?});
    match schema["type"].as_str()? {
        "array" => narrow["items"] = narrowed(&schema["items"])?,
        "object" => {
            let properties = schema["properties"].as_object().filter(|properties| !properties.is_empty())?.iter();
            let properties = properties.map(|(name, schema)| Some((name.clone(), narrowed(schema)?)));
            narrow["properties"] = properties.collect::<Option<Map<_, _>>>()?.into();
        }
        _ => {}
    }
    let kept = ["description", "required", if schema["type"] == "string" { "enum" } else { "description" }];
    for (field, value) in kept.into_iter().filter_map(|field| Some((field, schema.get(field)?))) {
        narrow[field] = value.clone();
    }
    Some(narrow)
}

/// An argument that the subset cannot describe is asked for as JSON text, which `arguments` reads back.
fn declaration(ToolDefinition { name, description, parameters }: &ToolDefinition) -> Value {
    let mut parameters = parameters.clone();
    let properties = parameters.get_mut("properties").and_then(Value::as_object_mut);
    for schema in properties.into_iter().flat_map(Map::values_mut).filter(|schema| narrowed(schema).is_none()) {
        let (about, kind) = (schema["description"].as_str().unwrap_or_default(), schema["type"].as_str());
        let description = format!("{about} Give it as the text of a JSON {}.", kind.unwrap_or("value"));
        *schema = json!({"type": "string", "description": description.trim()});
    }
    let mut declaration = json!({"name": name, "description": description});
    if let Some(parameters) = narrowed(&parameters) {
        declaration["parameters"] = parameters;
    }
    declaration
}

fn arguments(call: &Value, tools: &[ToolDefinition]) -> String {
    let mut args = call["args"].as_object().cloned().unwrap_or_default();
    let tool = tools.iter().find(|tool| call["name"] == tool.name);
    for (name, value) in &mut args {
        let schema = tool.and_then(|tool| tool.parameters["properties"].get(name));
        let text = value.as_str().filter(|_| schema.is_some_and(|schema| narrowed(schema).is_none()));
        if let Some(read) = text.and_then(|text| serde_json::from_str(text).ok()) {
            *value = read;
        }
    }
    Value::Object(args).to_string()
}

fn user(UserTurn { results, own }: &UserTurn, opaque: &Value) -> Vec<Value> {
    let responses = results.iter().enumerate().map(|(at, (call, result))| {
        let field = if result.failed { "error" } else { "output" };
        let mut response = json!({"name": call.name, "response": {field: result.text}});
        if let Some(id) = opaque[at.to_string()]["functionCall"].get("id") {
            response["id"] = id.clone();
        }
        json!({"functionResponse": response})
    });
    let images = results.iter().map(|(_, result)| result).chain([own]).flat_map(|content| &content.images);
    let images = images.map(|image| json!({"inlineData": {"mimeType": image.mime, "data": image.data_base64}}));
    responses.chain(images).chain((!own.text.is_empty()).then(|| json!({"text": own.text}))).collect()
}

fn model(provider: &Provider, ModelTurn { text, calls, opaque }: &ModelTurn) -> Vec<Value> {
    let mut parts = Vec::new();
    if !text.is_empty() {
        parts.push(json!({"text": text}));
        if let Some(signature) = opaque.get("text") {
            parts[0]["thoughtSignature"] = signature.clone();
        }
    }
    for (at, call) in calls.iter().enumerate() {
        parts.push(opaque.get(at.to_string()).cloned().unwrap_or_else(|| {
            let mut part = json!({"functionCall": {"name": call.name, "args": call.object()}});
            if at == 0 && !provider.model.contains("gemini-2") {
                part["thoughtSignature"] = UNSIGNED.into();
            }
            part
        }));
    }
    parts
}

pub(super) fn usage(usage: &Value) -> Usage {
    let output = ["candidatesTokenCount", "thoughtsTokenCount"].iter().filter_map(|field| usage[field].as_u64());
    Usage {
        input_tokens: usage["promptTokenCount"].as_u64(),
        output_tokens: output.reduce(u64::saturating_add),
        cached_tokens: usage["cachedContentTokenCount"].as_u64(),
        cache_write_tokens: None,
    }
}

pub(super) fn read(draft: &mut Draft, event: &Value, tools: &[ToolDefinition], on: OnProgress) {
    let candidate = &event["candidates"][0];
    for part in candidate["content"]["parts"].as_array().into_iter().flatten() {
        if let Some(call) = part.get("functionCall") {
            let at = draft.calls.len();
            draft.begin_call(None, &call["id"], &call["name"]);
            draft.calls[at].arguments = arguments(call, tools);
            draft.opaque[at.to_string()] = part.clone();
        } else if part["thought"] != true {
            draft.say(&part["text"], on);
            if let Some(signature) = part.get("thoughtSignature") {
                draft.opaque["text"] = signature.clone();
            }
        }
    }
    draft.usage = event.get("usageMetadata").map_or(draft.usage, usage);
    match candidate["finishReason"].as_str() {
        None if event["promptFeedback"]["blockReason"].is_string() => draft.stop = Some(Stop::Refused),
        None | Some("" | "FINISH_REASON_UNSPECIFIED") => {}
        Some("STOP") => draft.stop = Some(Stop::Done),
        Some("MAX_TOKENS") => draft.stop = Some(Stop::Length),
        Some(why) if why == "OTHER" || why.contains("CALL") || why.contains("MALFORMED") => {
            draft.fault = Some(why.into())
        }
        Some(_) => draft.stop = Some(Stop::Refused),
    }
}
