//! A decision put to a language model, which answers with one JSON object and has no probabilities.

use crate::ModelError;
use crate::decision::{Answer, NO_VALUE, Question, RULES};
use serde_json::{Value, json};

/// The confidence of an answer whose model says that it is not sure.
const UNSURE: f64 = 0.3;

pub(crate) fn system() -> String {
    format!(
        "{RULES} Each message stands alone. Answer with one JSON object and nothing else: {{\"operation\": an offered \
         operation, \"target\": the key of one of its targets or \"NONE\", \"value\": for TYPE_TEXT a key of \
         provided_values, else \"NONE\", \"sure\": true or false}}."
    )
}

pub(crate) fn prompt(question: &Question) -> String {
    let mut prompt = format!("State: {}\n\nOperations and their targets:\n", question.state());
    for operation in question.operations() {
        prompt += &format!("{}: {}\n", operation.name(), operation.meaning());
        prompt.extend(question.targets(operation).iter().map(|it| format!("  {} = {}\n", it.key, it.description)));
    }
    prompt + &format!("\nGoal: {}", json!(question.goal))
}

pub(crate) fn schema(question: &Question) -> Value {
    let one_of = |mut keys: Vec<String>| {
        keys.sort();
        keys.dedup();
        json!({"type": "string", "enum": keys})
    };
    let operations = question.operations();
    let targets = operations.iter().flat_map(|&it| question.targets(it)).map(|target| target.key);
    let values = question.values.iter().map(|given| given.key.clone());
    json!({
        "type": "object",
        "properties": {
            "operation": one_of(operations.iter().map(|it| it.name().to_owned()).collect()),
            "target": one_of(targets.chain([NO_VALUE.to_owned()]).collect()),
            "value": one_of(values.chain([NO_VALUE.to_owned()]).collect()),
            "sure": {"type": "boolean"},
        },
        "required": ["operation", "target", "value", "sure"],
        "additionalProperties": false,
    })
}

/// Reads the last JSON object with an `operation`, since a model may put prose or a code fence around it.
pub(crate) fn answer(question: &Question, text: &str) -> Result<Answer, ModelError> {
    let object_at = |at: usize| serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>().next()?.ok();
    let reply =
        text.rmatch_indices('{').take(50).filter_map(|(at, _)| object_at(at)).find(|it| it["operation"].is_string());
    let reply = reply.ok_or(ModelError::Malformed("it holds no JSON object with an operation"))?;
    let word = |name: &str| match &reply[name] {
        Value::String(word) => word.clone(),
        Value::Null => NO_VALUE.to_owned(),
        other => other.to_string(),
    };
    let action = question.resolve(question.operation(&word("operation"))?, &word("target"), &word("value"))?;
    let confidence = if reply["sure"] == true { 1.0 } else { UNSURE };
    Ok(Answer { action, confidence, weighed: action.control().into_iter().collect() })
}
