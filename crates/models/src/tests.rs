//! Retries, settings and answers. The browser tests put each format to a strict server.

use crate::fake::{Canned, Server, response};
use crate::*;
use async_trait::async_trait;
use futures::FutureExt;
use serde_json::{Value, json};
use wasm_bindgen_test::wasm_bindgen_test;

#[async_trait(?Send)]
impl ClaudeCode for Server {
    async fn ask(&self, _: &str, _: &str, _: &str) -> Result<String, String> {
        Err("not installed".into())
    }
}

fn decider(settings: Value) -> Result<Option<Decider>, ModelError> {
    Decider::new(serde_json::from_value(settings).unwrap())
}

fn question() -> Question {
    let control =
        |label: &str, operation| Control { label: label.into(), operations: vec![operation], ..Control::default() };
    let countries =
        Control { options: (0..400).map(|n| n.to_string()).collect(), ..control("Country", Operation::Select) };
    Question {
        controls: vec![
            control("Save", Operation::Click),
            control("Close", Operation::Click),
            control("Name", Operation::TypeText),
            countries,
        ],
        values: vec![GivenValue { key: "Who".into(), value: Some("Ada".into()) }],
        ..Question::default()
    }
}

fn ask_jev(responses: Vec<Canned>) -> (Result<Answer, ModelError>, Server) {
    let server = Server::new(responses);
    let jev = decider(json!({"kind": "jev", "api_key": "sk-very-secret"})).unwrap().unwrap();
    (jev.decide(&question(), None, &server, &server, &mut Default::default()).now_or_never().unwrap(), server)
}

fn choice(key: &str, probabilities: Value) -> Value {
    json!({"type": "choice", "choice": key, "confidence": 1, "probabilities": probabilities})
}

#[wasm_bindgen_test(unsupported = test)]
fn confidence_is_the_product_of_the_probabilities() {
    let answers = json!({"operation": choice("CLICK", json!({"CLICK": 0.5})), "click_target": choice("2", json!({"1": 0.25, "2": 0.75}))});
    let answer = system_one::answer(&question(), &json!({"result": {"answers": answers}})).unwrap();
    assert_eq!(answer, Answer { action: Action::Click { control: 1 }, confidence: 0.375, weighed: vec![1, 0] });
}

#[wasm_bindgen_test(unsupported = test)]
fn a_lone_target_is_settled_without_asking_and_long_lists_are_cut() {
    let questions = &system_one::body(&question(), "m")["questions"];
    assert!(questions.get("type_text_target").is_none());
    assert_eq!(questions["select_target"]["criteria"].as_object().unwrap().len(), 250);
    let answers = json!({"operation": choice("TYPE_TEXT", json!({"TYPE_TEXT": 1})), "type_text_value": choice("Who", json!({"Who": 1}))});
    let answer = system_one::answer(&question(), &json!({"answers": answers})).unwrap();
    assert_eq!(answer.action, Action::Type { control: 2, value: Some(0) });
}

#[wasm_bindgen_test(unsupported = test)]
fn answers_outside_the_offer_are_refused() {
    for (reply, what) in [
        (r#"{"step": "EVALUATE", "sure": true}"#, "an operation"),
        (r#"{"step": "PRESS_ENTER 3"}"#, "an operation"),
        (r#"{"step": "CLICK css:body"}"#, "a control"),
        (r#"{"step": "CLICK 3"}"#, "a control"),
        (r#"{"step": "TYPE_TEXT 3", "value": "made up"}"#, "a value"),
    ] {
        assert_eq!(prompted::answer(&question(), reply), Err(ModelError::NotOffered(what)), "{reply}");
    }
    let answers =
        json!({"operation": choice("CLICK", json!({"CLICK": 7})), "click_target": choice("1", json!({"1": 1}))});
    assert!(matches!(system_one::answer(&question(), &json!({"answers": answers})), Err(ModelError::Malformed(_))));
}

#[wasm_bindgen_test(unsupported = test)]
fn json_is_found_inside_prose() {
    let text = "I think {so}.\n```json\n{\"step\": \"CLICK 1\", \"sure\": false}\n```";
    let answer = prompted::answer(&question(), text).unwrap();
    assert_eq!((answer.action, answer.confidence), (Action::Click { control: 0 }, 0.3));
}

#[wasm_bindgen_test(unsupported = test)]
fn passing_failures_are_retried_twice() {
    let limited = response(429, json!({})).with("retry-after", "2");
    let done = response(200, json!({"answers": {"operation": choice("DONE", json!({"DONE": 1}))}}));
    let (answer, server) = ask_jev(vec![limited, Canned::UNREACHABLE, done]);
    assert_eq!((answer.unwrap().action, server.pauses.take()), (Action::Done, vec![2000, 1000]));

    let (answer, server) = ask_jev(vec![response(529, json!({"error": "overloaded"})); 4]);
    assert_eq!(answer.unwrap_err().to_string(), "api.typesafe.ai answered 529 \"overloaded\"");
    assert_eq!(server.requests.take().len(), 3);
}

#[wasm_bindgen_test(unsupported = test)]
fn lasting_failures_are_not_retried_and_never_show_the_key() {
    let (answer, _) = ask_jev(vec![response(401, json!({"detail": {"message": "bad key sk-very-secret"}}))]);
    assert_eq!(answer.unwrap_err().to_string(), "api.typesafe.ai answered 401 \"bad key <key>\" (check the API key)");
    let (answer, _) = ask_jev(vec![response(200, json!({})).then_silent()]);
    assert_eq!(answer.unwrap_err().to_string(), "api.typesafe.ai gave no answer within 20 s");
    let (_, server) = ask_jev(vec![response(429, json!({})).with("retry-after", "3600")]);
    assert_eq!(server.requests.take().len(), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn settings_that_cannot_work_say_why() {
    for (settings, why) in [
        (json!({"kind": "jev"}), "needs an api_key"),
        (json!({"kind": "clef"}), "needs a base_url"),
        (json!({"kind": "clef", "base_url": "localhost:11434"}), "http or https"),
        (json!({"kind": "jev", "base_url": "http://example.com", "api_key": "k"}), "only over https"),
        (json!({"kind": "jev", "base_url": "https://me:pw@example.com"}), "no user"),
        (json!({"kind": "jev", "api_key": "a\r\nb: c"}), "one word"),
        (json!({"kind": "claude", "model": "--bare"}), "model must be"),
        (json!({"kind": "provider", "api_key": "k"}), "set_provider"),
    ] {
        assert!(decider(settings).err().unwrap().to_string().contains(why), "{why}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bare_origin_gets_the_api_version() {
    let url = |settings| Provider::new(serde_json::from_value(settings).unwrap()).unwrap().request(json!({}), true).url;
    let local = json!({"kind": "openai", "model": "m", "base_url": "http://localhost:8080/"});
    assert_eq!(url(local), "http://localhost:8080/v1/chat/completions");
    let gemini = url(json!({"kind": "gemini", "model": "models/m", "api_key": "k"}));
    assert_eq!(gemini, "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse");
}

#[wasm_bindgen_test(unsupported = test)]
fn ollama_is_asked_how_much_it_reads_and_never_trusted_with_more() {
    let context = |model: &str, told: Option<u32>, answers| {
        let settings = json!({"kind": "ollama", "model": model, "context_tokens": told});
        let (provider, server) =
            (Provider::new(serde_json::from_value(settings).unwrap()).unwrap(), Server::new(answers));
        provider.usable_context(&server).now_or_never().unwrap()
    };
    let loaded = |name: &str| response(200, json!({"models": [{"name": name, "context_length": 8192}]}));
    assert_eq!(
        context("m", None, vec![loaded("other:latest"), response(200, json!({"done": true})), loaded("m:latest")]),
        8192
    );
    assert_eq!([64_000, 5000].map(|told| context("m", Some(told), vec![loaded("m:latest")])), [8192, 5000]);
    assert_eq!(context("m", None, vec![response(404, json!({}))]), 4096);
    assert_eq!(context("m:cloud", None, vec![]), 32_768);
}
