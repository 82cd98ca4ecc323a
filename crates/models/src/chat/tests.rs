//! Streams as they split, stall and break, and histories as runs leave them. The browser tests put each format to a
//! strict server.

use super::*;
use crate::fake::{Canned, Server, response, stream};
use crate::{ModelError, Provider};
use futures::FutureExt;
use wasm_bindgen_test::wasm_bindgen_test;

fn tools() -> Vec<ToolDefinition> {
    let properties = json!({"tool": {"type": "string"}, "arguments": {"type": "object"}});
    let parameters = json!({"type": "object", "properties": properties, "additionalProperties": false});
    vec![ToolDefinition { name: "run".into(), description: "Runs.".into(), parameters }]
}

fn ask(
    kind: &str,
    messages: &[Message],
    answers: Vec<Canned>,
) -> (Result<Completion, ModelError>, Vec<Value>, Vec<u32>) {
    let (kind, model) = if kind == "responses" { ("openai", "gpt-6") } else { (kind, "gpt-4o") };
    let settings = json!({"kind": kind, "model": model, "api_key": (kind != "demo").then_some("sk-secret")});
    let provider = Provider::new(serde_json::from_value(settings).unwrap()).unwrap();
    let (server, tools, mut shown, mut pauses) = (Server::new(answers), tools(), String::new(), Vec::new());
    let mut on = |progress: Progress| match progress {
        Progress::Text(text) => shown += text,
        Progress::Retrying { in_ms, .. } => {
            shown.clear();
            pauses.push(in_ms);
        }
    };
    let done =
        provider.chat(&server, &Chat { system: "Help.", messages, tools: &tools }, &mut on).now_or_never().unwrap();
    assert!(done.as_ref().map_or(true, |done| done.said.text == shown));
    (done, server.requests.take().into_iter().map(|request| request.body).collect(), pauses)
}

fn hello(kind: &str, answers: Vec<Canned>) -> Result<Completion, ModelError> {
    ask(kind, &[Message::user("Hello")], answers).0
}

fn events(events: &[Value]) -> String {
    events.iter().map(|event| format!(": alive\r\ndata: {event}\r\n\r\n")).collect()
}

fn whole(body: &str) -> Canned {
    stream(body.as_bytes(), usize::MAX)
}

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

/// The same answer in each format, with the word that says that it is over.
fn samples() -> [(&'static str, String, &'static str); 4] {
    let openai = events(&[
        delta(json!({"reasoning_content": "Hm."})),
        delta(json!({"content": "Tee 🍵"})),
        delta(json!({"tool_calls": [{"index": 0, "id": "a", "function": {"name": "run", "arguments": "{\"argum"}}]})),
        delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": "ents\":{\"n\":1}}"}}]})),
        finish("stop"),
        json!({"choices": [], "usage": {"prompt_tokens": 30, "completion_tokens": 7, "prompt_cache_hit_tokens": 20}}),
    ]);
    let start = |index: u8, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let more = |index: u8, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 20, "output_tokens": 1});
    let anthropic = events(&[
        json!({"type": "message_start", "message": {"usage": usage}}),
        start(0, json!({"type": "thinking", "thinking": ""})),
        more(0, json!({"type": "thinking_delta", "thinking": "Hm."})),
        more(0, json!({"type": "signature_delta", "signature": "signed"})),
        start(1, json!({"type": "text", "text": ""})),
        more(1, json!({"type": "text_delta", "text": "Tee 🍵"})),
        start(2, json!({"type": "tool_use", "id": "a", "name": "run", "input": {}})),
        more(2, json!({"type": "input_json_delta", "partial_json": "{\"arguments\":{\"n\":1}}"})),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 7}}),
        json!({"type": "message_stop"}),
    ]);
    let call = json!({"functionCall": {"id": "a", "name": "run", "args": {"arguments": "{\"n\":1}"}}, "thoughtSignature": "signed"});
    let usage = json!({"promptTokenCount": 30, "cachedContentTokenCount": 20, "candidatesTokenCount": 4, "thoughtsTokenCount": 3});
    let gemini = events(&[
        json!({"candidates": [{"content": {"parts": [{"text": "Hm.", "thought": true}, {"text": "Tee 🍵"}]}}]}),
        json!({"candidates": [{"content": {"parts": [call]}, "finishReason": "STOP"}], "usageMetadata": usage}),
    ]);
    let item = |item| json!({"type": "response.output_item.done", "item": item});
    let usage = json!({"input_tokens": 30, "input_tokens_details": {"cached_tokens": 20}, "output_tokens": 7});
    let responses = events(&[
        item(json!({"type": "reasoning", "encrypted_content": "signed"})),
        json!({"type": "response.output_text.delta", "delta": "Tee 🍵"}),
        item(json!({"type": "function_call", "call_id": "a", "name": "run", "arguments": "{\"arguments\":{\"n\":1}}"})),
        json!({"type": "response.completed", "response": {"usage": usage}}),
    ]);
    [
        ("deepseek", openai + "data: [DONE]\n\n", "finish_reason"),
        ("anthropic", anthropic, "stop_reason"),
        ("gemini", gemini, "STOP"),
        ("responses", responses, "completed"),
    ]
}

#[wasm_bindgen_test(unsupported = test)]
fn an_answer_is_the_same_however_its_stream_is_split() {
    for (kind, body, _) in samples() {
        for bytes in [1, 2, 3, 7, 64, usize::MAX] {
            let Completion { said, stop, usage } = hello(kind, vec![stream(body.as_bytes(), bytes)]).unwrap();
            let call = ToolCall { id: "a".into(), name: "run".into(), arguments: r#"{"arguments":{"n":1}}"#.into() };
            assert_eq!((&*said.text, said.calls, stop), ("Tee 🍵", vec![call], Stop::Calls), "{kind}");
            assert_eq!([usage.input_tokens, usage.cached_tokens, usage.output_tokens], [30, 20, 7].map(Some), "{kind}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_stream_that_ends_early_is_never_an_answer() {
    for (kind, body, last_word) in samples() {
        for end in 0..body.find(last_word).unwrap() + last_word.len() {
            let start = stream(&body.as_bytes()[..end], usize::MAX);
            assert!(matches!(hello(kind, vec![start.clone(); 3]), Err(ModelError::Cut { .. })), "{kind} {end}");
            assert!(matches!(hello(kind, vec![start.clone().then_broken(); 3]), Err(ModelError::Cut { .. })));
            assert!(matches!(hello(kind, vec![start.then_silent(); 2]), Err(ModelError::Stalled { .. })));
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn usage_that_never_came_is_unknown() {
    let body = events(&[delta(json!({"content": "Hi"})), finish("stop")]);
    let zeros = events(&[json!({"usage": {"prompt_tokens": 0, "completion_tokens": 0}})]);
    for answer in [whole(&(body.clone() + &zeros)), whole(&body).then_broken(), whole(&body).then_silent()] {
        let done = hello("openai", vec![answer]).unwrap();
        assert_eq!((done.stop, done.usage), (Stop::Done, Usage::default()));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn retries_wait_as_asked_and_start_the_text_afresh() {
    let good = events(&[delta(json!({"content": "Whole"})), finish("stop")]);
    let failing = events(&[delta(json!({"content": "Half"})), json!({"error": {"message": "overloaded"}})]);
    let answers =
        vec![whole(&failing), response(429, json!({})).with("retry-after", "30"), Canned::UNREACHABLE, whole(&good)];
    let (done, _, pauses) = ask("openai", &[Message::user("Hello")], answers);
    assert_eq!((&*done.unwrap().said.text, pauses), ("Whole", vec![500, 30_000, 2000]));

    let refused = |status, said: &str| hello("anthropic", vec![response(status, json!({"error": {"message": said}}))]);
    assert!(matches!(refused(400, "prompt is too long: 9 tokens > 8"), Err(ModelError::TooLong { .. })));
    let overflow = events(&[json!({"type": "error", "code": "context_length_exceeded", "message": "Too much"})]);
    assert!(matches!(hello("responses", vec![whole(&overflow)]), Err(ModelError::TooLong { .. })));
    let wrong_key = refused(401, "sk-secret is wrong").unwrap_err().to_string();
    assert_eq!(wrong_key, "api.anthropic.com answered 401 \"<key> is wrong\" (check the API key)");
}

#[wasm_bindgen_test(unsupported = test)]
fn calls_are_told_apart_without_an_index_or_id_and_dropped_at_the_limit() {
    let call = |tool| delta(json!({"tool_calls": [{"function": {"name": "run", "arguments": {"tool": tool}}}]}));
    let done = hello("ollama", vec![whole(&events(&[call("a"), call("b"), finish("stop")]))]).unwrap();
    let calls: Vec<_> = done.said.calls.iter().map(|call| (&*call.id, &*call.arguments)).collect();
    assert_eq!(calls, [("call_1_0", r#"{"tool":"a"}"#), ("call_1_1", r#"{"tool":"b"}"#)]);
    let done = hello("ollama", vec![whole(&events(&[call("a"), finish("length")]))]).unwrap();
    assert_eq!((done.stop, done.said.calls), (Stop::Length, vec![]));
}

#[wasm_bindgen_test(unsupported = test)]
fn signatures_go_back_to_their_author_alone() {
    for (author, body, _) in samples() {
        let said = hello(author, vec![whole(&body)]).unwrap().said;
        let history = [Message::user("Hello"), Message::Assistant(said)];
        for (reader, body, _) in samples() {
            let sent = ask(reader, &history, vec![whole(&body)]).1[0].to_string();
            assert_eq!(
                sent.contains("signed") || sent.contains("Hm."),
                author == reader,
                "{author} to {reader}: {sent}"
            );
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn thinking_is_left_out_once_what_came_before_it_has_changed_or_it_is_refused() {
    let answer = whole(&samples()[1].1);
    let said = Message::Assistant(hello("anthropic", vec![answer.clone()]).unwrap().said);
    let thinks = |first, answers| -> Vec<_> {
        let sent = ask("anthropic", &[Message::user(first), said.clone()], answers).1;
        sent.iter().map(|body| body["messages"][1]["content"][0]["type"] == "thinking").collect()
    };
    assert_eq!(thinks("A summary", vec![answer.clone()]), [false]);
    let refusal = response(400, json!({"error": {"message": "Invalid `signature` in `thinking` block"}}));
    assert_eq!(thinks("Hello", vec![refusal, answer]), [true, false]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_broken_history_is_put_in_order() {
    let calls = |id: &str| {
        let call = ToolCall { id: id.into(), name: "run".into(), arguments: "{oops".into() };
        Message::Assistant(Said { calls: vec![call], ..Said::default() })
    };
    let result =
        |id: &str| Message::Tool { call_id: id.into(), text: format!("of {id}"), images: vec![], failed: false };
    let history = [result("gone"), calls("x:1"), Message::user("Nudge"), result("x:1"), calls("x:1")];
    let sent = &ask("anthropic", &history, vec![whole(&samples()[1].1)]).1[0]["messages"];
    assert_eq!(sent[0]["content"], json!([{"type": "text", "text": "Continue."}]));
    assert_eq!(sent[1]["content"], json!([{"type": "tool_use", "id": "x_1", "name": "run", "input": {}}]));
    let answered = json!({"type": "tool_result", "tool_use_id": "x_1", "content": "of x:1"});
    assert_eq!(sent[2]["content"], json!([answered, {"type": "text", "text": "Nudge"}]));
    assert_eq!([&sent[3]["content"][0]["id"], &sent[4]["content"][0]["tool_use_id"]], ["x_1_1"; 2]);
    assert_eq!(sent[4]["content"][0]["is_error"], true);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_model_without_sight_is_told_that_an_image_was_left_out() {
    let image = Image { mime: "image/png".into(), data_base64: "AAAA".into() };
    let blind = response(500, json!({"error": {"message": "image input is not supported"}}));
    let history = [Message::User { text: "Look".into(), images: vec![image] }];
    let (done, sent, _) = ask("openai", &history, vec![blind, whole(&events(&[finish("stop")]))]);
    assert_eq!(sent[0]["messages"][1]["content"][1]["image_url"]["url"], "data:image/png;base64,AAAA");
    assert!(done.is_ok() && sent[1]["messages"][1]["content"].as_str().unwrap().contains("image was left out"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_long_call_may_be_written_in_silence() {
    let start = whole(&events(&[delta(json!({"content": "I will write the page."}))])).then_silent();
    assert!(matches!(hello("ollama", vec![start; 2]), Err(ModelError::Stalled { seconds: 360, .. })));
}

#[wasm_bindgen_test(unsupported = test)]
fn each_wording_of_an_overflow_is_known() {
    for said in [
        "input length and `max_tokens` exceed context limit: 190000 + 16384 > 200000",
        "This model's maximum prompt length is 131072",
        "Please reduce the length of the messages",
        "Input is too long for requested model",
        "The number of tokens to keep is greater than the context length",
    ] {
        let done = hello("openai", vec![response(400, json!({"error": {"message": said}}))]);
        assert!(matches!(done, Err(ModelError::TooLong { .. })), "{said}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn content_in_parts_is_read_and_a_full_context_is_no_whole_answer() {
    let thought = json!({"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]});
    let parts = delta(json!({"content": [thought, {"type": "text", "text": "Not "}]}));
    let body = events(&[parts, delta(json!({"content": "yet"})), finish("model_length")]);
    let done = hello("openai", vec![whole(&body)]).unwrap();
    assert_eq!((&*done.said.text, done.stop), ("Not yet", Stop::Length));
}

#[wasm_bindgen_test(unsupported = test)]
fn reasoning_goes_back_in_whole_blocks() {
    let block = |text: &str, signature: &str| json!({"type": "reasoning.text", "index": 0, "text": text, "signature": signature});
    let pieces = [block("Let", ""), block(" me", ""), block("", "one"), block("More", "two")];
    let body = events(&pieces.map(|piece| delta(json!({"reasoning_details": [piece]}))))
        + &events(&[delta(json!({"content": "Hi"})), finish("stop")]);
    let history = [Message::user("Hello"), Message::Assistant(hello("openai", vec![whole(&body)]).unwrap().said)];
    let sent = ask("openai", &history, vec![whole(&body)]).1;
    assert_eq!(sent[0]["messages"][2]["reasoning_details"], json!([block("Let me", "one"), block("More", "two")]));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_model_that_takes_no_user_after_a_tool_gets_a_turn_between_them() {
    let call = ToolCall { id: "a".into(), name: "run".into(), arguments: String::new() };
    let history = [Message::Assistant(Said { calls: vec![call], ..Said::default() }), Message::user("Stop")];
    let error =
        json!({"message": "Provider returned error", "metadata": {"raw": "Unexpected role 'user' after role 'tool'"}});
    let refusal = response(400, json!({"error": error}));
    let (done, sent, _) = ask("openai", &history, vec![refusal; 2]);
    let roles: Vec<_> = sent[1]["messages"].as_array().unwrap().iter().map(|it| it["role"].as_str().unwrap()).collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "assistant", "user"]);
    assert!(done.unwrap_err().to_string().contains("Unexpected role"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_stream_is_resumed_after_its_last_whole_event() {
    use crate::http::{Http, Request};
    let server = Server::new(vec![whole("id: 1\nretry: 250\ndata:\n\nid: 2\ndata: {\"cut\n")]);
    let response = server.open(&Request::get(String::new(), Vec::new())).now_or_never().flatten().unwrap();
    let mut events = crate::sse::Events::new(response, 1000);
    assert_eq!(events.next().now_or_never(), Some(Ok(None)));
    assert_eq!((events.last_id.as_deref(), events.retry_ms), (Some("1"), Some(250)));
}

/// Gives the demo's answer, and the arguments of its calls to the shop's tools.
fn demo(task: &str, add_fails: bool) -> (String, Vec<Value>) {
    let (mut messages, mut added) = (vec![Message::user(task)], Vec::new());
    loop {
        let said = ask("demo", &messages, vec![]).0.unwrap().said;
        let Some(call) = said.calls.first().cloned() else { return (said.text, added) };
        let arguments = call.object();
        let text = match arguments["tool"].as_str() {
            None => "site_1 search_products {}: \"\"\nsite_2 add_to_cart {id: text}: \"\"",
            Some("site_1") => {
                r#"search_products returned [{"id":"m","name":"Mint tea"},{"id":"o","name":"Oolong tea"}]"#
            }
            Some("site_2") if add_fails => "Sold out.",
            Some("site_2") => r#"add_to_cart returned {"items":[{"id":"o","quantity":9}],"total":99}"#,
            Some(_) => "done",
        };
        added.extend((arguments["tool"] == "site_2").then(|| arguments["arguments"].clone()));
        let result = Message::Tool { call_id: call.id, text: text.into(), images: vec![], failed: text == "Sold out." };
        messages.extend([Message::Assistant(said), result]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_demo_reports_what_the_tools_returned_and_what_it_cannot_do() {
    let (text, added) = demo("Please add two oolong teas, a mint and some coffee to my cart. Don't add mint", false);
    assert_eq!(added[0], json!({"id": "o", "quantity": 2}));
    assert!(
        added.len() == 2 && text.contains("has no “coffee”") && text.ends_with("**€99**:\n\n- 9 × Oolong tea"),
        "{text}"
    );
    assert!(demo("Add tea", false).0.ends_with("which you mean: Mint tea, Oolong tea."));
    assert!(demo("Add mint", true).0.ends_with("model.*\n\nI had to stop, as a step failed: Sold out."));
    assert!(demo("Summarise my inbox", false).0.contains("I cannot do that"));
}
