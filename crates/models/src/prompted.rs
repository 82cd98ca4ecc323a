//! A decision put to a language model, which answers with one JSON object and has no probabilities.

use crate::ModelError;
use crate::decision::{Answer, NO_VALUE, Question, RULES};
use serde_json::{Value, json};

/// The confidence of an answer whose model says that it is not sure.
const UNSURE: f64 = 0.3;

pub(crate) fn system() -> String {
    format!(
        "{RULES} Each message stands alone. Answer with one JSON object and nothing else: {{\"step\": an offered step \
         such as \"CLICK 3\", \"value\": for TYPE_TEXT a key of provided_values, else \"NONE\", \"sure\": true or false}}."
    )
}

/// Each step's name and meaning. An operation and its target are one choice, so that a schema rules out wrong pairs.
fn steps(question: &Question) -> Vec<(String, String)> {
    let mut steps = Vec::new();
    for operation in question.operations() {
        let targets = question.targets(operation).into_iter();
        steps.extend(targets.map(|it| (format!("{} {}", operation.name(), it.key), it.description)));
        steps.extend((!operation.has_target()).then(|| (operation.name().to_owned(), operation.meaning().to_owned())));
    }
    steps
}

pub(crate) fn prompt(question: &Question) -> String {
    let steps: String = steps(question).iter().map(|(name, meaning)| format!("{name} = {meaning}\n")).collect();
    format!("State: {}\n\nOffered steps:\n{steps}\nGoal: {}", question.state(), json!(question.goal))
}

pub(crate) fn schema(question: &Question) -> Value {
    let steps: Vec<_> = steps(question).into_iter().map(|(name, _)| name).collect();
    let keys = question.values.iter().map(|given| given.key.as_str()).filter(|key| *key != NO_VALUE);
    json!({
        "type": "object",
        "properties": {
            "step": {"type": "string", "enum": steps},
            "value": {"type": "string", "enum": keys.chain([NO_VALUE]).collect::<Vec<_>>()},
            "sure": {"type": "boolean"},
        },
        "required": ["step", "value", "sure"],
        "additionalProperties": false,
    })
}

/// Reads the last JSON object with a `step`, since a model may put prose or a code fence around it.
pub(crate) fn answer(question: &Question, text: &str) -> Result<Answer, ModelError> {
    let object_at = |at: usize| serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>().next()?.ok();
    let reply = text.rmatch_indices('{').take(50).filter_map(|(at, _)| object_at(at)).find(|it| it["step"].is_string());
    let reply = reply.ok_or(ModelError::Malformed("it holds no JSON object with a step"))?;
    let mut words = reply["step"].as_str().unwrap_or_default().split_whitespace();
    let operation = question.operation(words.next().unwrap_or_default())?;
    let value = reply["value"].as_str().unwrap_or(NO_VALUE);
    let action = question.resolve(operation, words.next().unwrap_or_default(), value)?;
    let confidence = if reply["sure"] == true { 1.0 } else { UNSURE };
    Ok(Answer { action, confidence, weighed: action.control().into_iter().collect() })
}
