//! A decision in the System One format, which Jev, Clef and local servers speak: choices with probabilities.

use crate::ModelError;
use crate::decision::{Answer, NO_VALUE, Operation, Question, RULES};
use serde_json::{Map, Value, json};

const OPERATION: &str = "operation";
const VALUE: &str = "type_text_value";
/// A control that is less likely than this is not worth showing as a rival.
const RIVAL_PROBABILITY: f64 = 0.05;

struct Choice {
    id: String,
    asks: String,
    options: Map<String, Value>,
}

fn target_id(operation: Operation) -> String {
    format!("{}_target", operation.name().to_lowercase())
}

/// Questions are answered apart from each other, so each target question says which operation it assumes.
fn choices(question: &Question) -> Vec<Choice> {
    let operations = question.operations();
    let mut choices = vec![Choice {
        id: OPERATION.into(),
        asks: "Which operation comes next?".into(),
        options: operations.iter().map(|it| (it.name().to_owned(), it.meaning().into())).collect(),
    }];
    choices.extend(operations.iter().filter(|it| it.has_target()).map(|&operation| Choice {
        id: target_id(operation),
        asks: format!("If the next operation is {}, what is its target?", operation.name()),
        options: question.targets(operation).into_iter().map(|it| (it.key, it.description.into())).collect(),
    }));
    if operations.contains(&Operation::TypeText) {
        let given = question.values.iter().map(|it| (it.key.clone(), format!("{}: {}", it.key, it.shown()).into()));
        choices.push(Choice {
            id: VALUE.into(),
            asks: "If the next operation is TYPE_TEXT, which provided value does it type?".into(),
            options: given.chain([(NO_VALUE.to_owned(), "None of them belongs in the field".into())]).collect(),
        });
    }
    choices
}

pub(crate) fn body(question: &Question, model: &str) -> Value {
    // Clef refuses a choice with one option, and it needs no asking.
    let asked = choices(question).into_iter().filter(|choice| choice.options.len() > 1).map(|choice| {
        let instructions = json!({"goal": question.goal, "rules": RULES, "question": choice.asks});
        (choice.id, json!({"type": "choice", "instructions": instructions, "criteria": choice.options}))
    });
    json!({"model": model, "state": question.state(), "questions": asked.collect::<Map<_, _>>()})
}

/// Cloudflare wraps the reply in `result`.
pub(crate) fn unwrapped(reply: &Value) -> &Value {
    reply.get("result").unwrap_or(reply)
}

pub(crate) fn answer(question: &Question, reply: &Value) -> Result<Answer, ModelError> {
    let answers = &unwrapped(reply)["answers"];
    let choices = choices(question);
    let mut confidence = 1.0;
    let mut chosen = |id: &str, what| -> Result<String, ModelError> {
        let Some(Choice { options, .. }) = choices.iter().find(|choice| choice.id == id) else {
            return Ok(String::new());
        };
        if options.len() == 1 {
            return Ok(options.keys().cloned().collect());
        }
        let key = answers[id]["choice"].as_str().ok_or(ModelError::Malformed("a question has no answer"))?;
        if !options.contains_key(key) {
            return Err(ModelError::NotOffered(what));
        }
        let probability = answers[id]["probabilities"][key].as_f64().filter(|p| (0.0..=1.0).contains(p));
        confidence *= probability.ok_or(ModelError::Malformed("a choice has no probability from 0 to 1"))?;
        Ok(key.to_owned())
    };
    let operation = question.operation(&chosen(OPERATION, "an operation")?)?;
    let target = chosen(&target_id(operation), "a control")?;
    let value = if operation == Operation::TypeText { chosen(VALUE, "a value")? } else { String::new() };
    let action = question.resolve(operation, &target, &value)?;

    let probability = |key: &str| answers[target_id(operation)]["probabilities"][key].as_f64().unwrap_or(0.0);
    let mut rivals = question.targets(operation);
    rivals.retain(|it| it.key == target || probability(&it.key) >= RIVAL_PROBABILITY);
    rivals.sort_by(|a, b| probability(&b.key).total_cmp(&probability(&a.key)));
    Ok(Answer { action, confidence, weighed: rivals.iter().map(|it| it.control).collect() })
}
