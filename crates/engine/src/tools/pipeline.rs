//! `run_pipeline`: several tools in one round trip, each of which may use an earlier one's result.

use crate::{Context, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use tabwire_page::text;
use tabwire_protocol::{Caller, Outcome, Reply, ToolError, tools::RunPipeline};

const MAX_STEPS: usize = 200;
/// Room for the replies of the steps before the last.
const EARLIER_BYTES: usize = 8000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    tool: String,
    #[serde(default, alias = "arguments")]
    args: Value,
    id: Option<String>,
}

/// Refuses steps that can never work, without running any.
pub fn check_steps(engine: &Engine, steps: Vec<Value>) -> Result<(), ToolError> {
    checked(engine, steps).map(drop)
}

fn checked(engine: &Engine, steps: Vec<Value>) -> Result<Vec<Step>, ToolError> {
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        return Err(ToolError::bad_arguments(format!("Give 1 to {MAX_STEPS} steps.")));
    }
    let steps = plan(steps)?;
    for step in &steps {
        engine.tools.find(crate::site_tools::route(&step.tool, Value::Null).0)?;
    }
    Ok(steps)
}

pub async fn run_pipeline(context: Context, args: RunPipeline) -> Outcome {
    let steps = checked(&context.engine, args.steps)?;
    let mut results: HashMap<&str, Value> = HashMap::new();
    let (mut texts, mut done, mut image) = (Vec::new(), Vec::new(), None);
    for (index, step) in steps.iter().enumerate() {
        context.progress(&format!("step {} of {}: {}", index + 1, steps.len(), step.tool));
        let outcome = match bind(&step.args, &|id, path| result_at(&results, id, path)) {
            Ok(args) => context.nested(&step.tool, args, context.structured || step.id.is_some()).await,
            Err(error) => Err(error),
        };
        match outcome {
            Ok(reply) => {
                texts.push(reply.text.clone());
                image = reply.image.clone().or(image);
                let (handed_back, result) = (reply.handed_back, reply.into_json());
                done.push(json!({"tool": step.tool, "id": step.id, "result": result}));
                results.extend(step.id.as_deref().map(|id| (id, result)));
                if handed_back {
                    return Ok(Reply {
                        handed_back,
                        ..Reply::new(joined(texts), json!({"steps": done, "failed_at": index}))
                    });
                }
            }
            Err(error) => {
                let skipped = if index + 1 < steps.len() { ", so the rest did not run" } else { "" };
                texts.push(format!("{} failed{skipped}: {error}", step.tool));
                return Err(
                    ToolError::new(error.code, joined(texts)).with_data(json!({"steps": done, "failed_at": index}))
                );
            }
        }
    }
    Ok(Reply { image, ..Reply::new(joined(texts), json!({"steps": done})) })
}

fn plan(steps: Vec<Value>) -> Result<Vec<Step>, ToolError> {
    let mut planned: Vec<Step> = Vec::new();
    for (index, step) in steps.into_iter().enumerate() {
        let refuse = |why: String| {
            ToolError::bad_arguments(format!(
                "Step {} is at fault: {why}. Nothing ran. A step is {{tool, args, id?}}.",
                index + 1
            ))
        };
        let step: Step =
            serde_json::from_value(step).map_err(|error| refuse(text::clip(&text::tidy(&error.to_string()), 200)))?;
        let is_earlier = |id: &str| planned.iter().any(|earlier| earlier.id.as_deref() == Some(id));
        if step.id.as_deref().is_some_and(is_earlier) {
            return Err(refuse("its id is taken".into()));
        }
        bind(&step.args, &|id, _| {
            if is_earlier(id) {
                Ok(Value::Null)
            } else {
                Err(refuse(format!("no earlier step has the id {}", text::quote(id, 40))))
            }
        })?;
        planned.push(step);
    }
    Ok(planned)
}

/// Replaces each `{"$ref": id, "path": path}`.
fn bind(args: &Value, lookup: &dyn Fn(&str, &str) -> Result<Value, ToolError>) -> Result<Value, ToolError> {
    match args {
        Value::Object(map) => match map.get("$ref").and_then(Value::as_str) {
            Some(id) => lookup(id, map.get("path").and_then(Value::as_str).unwrap_or("")),
            None => map
                .iter()
                .map(|(key, value)| Ok((key.clone(), bind(value, lookup)?)))
                .collect::<Result<_, _>>()
                .map(Value::Object),
        },
        Value::Array(items) => items.iter().map(|item| bind(item, lookup)).collect(),
        plain => Ok(plain.clone()),
    }
}

fn result_at(results: &HashMap<&str, Value>, id: &str, path: &str) -> Result<Value, ToolError> {
    let step_into =
        |value: &'_ Value, part: &str| value.get(part).or_else(|| value.get(part.parse::<usize>().ok()?)).cloned();
    let found = path
        .split('.')
        .filter(|part| !part.is_empty())
        .try_fold(results.get(id).cloned().unwrap_or_default(), |value, part| step_into(&value, part));
    found.ok_or_else(|| {
        ToolError::bad_arguments(format!(
            "The result of {} has nothing at {}.",
            text::quote(id, 40),
            text::quote(path, 100)
        ))
    })
}

/// Numbers the replies. The controls of a page that a later step has left are of no use, and the last reply is kept whole.
fn joined(texts: Vec<String>) -> String {
    let shows_page = |text: &String| text.lines().any(|line| line.starts_with("tab "));
    let last_page = texts.iter().rposition(shows_page).unwrap_or(0);
    let share = (EARLIER_BYTES / texts.len()).max(60);
    let last = texts.len() - 1;
    let numbered = texts.iter().enumerate().map(|(index, whole)| {
        let is_control = |line: &&str| {
            line.trim_start_matches(['+', '~', '-', ' '])
                .split(' ')
                .next()
                .is_some_and(|first| first.parse::<tabwire_page::Ref>().is_ok())
        };
        let is_left = index < last_page
            && tab_of(&texts[last_page])
                == texts[..=index].iter().rev().find_map(|text| tab_of(text)).or(tab_of(&texts[last_page]));
        let is_useless = |line: &&str| {
            is_left && ((is_control(line) && !line.contains(" invalid")) || line.contains(" more controls"))
        };
        let kept = whole.lines().filter(|line| !is_useless(line)).collect::<Vec<_>>().join("\n");
        let kept = if index < last && index != last_page { text::clip(&kept, share) } else { kept };
        format!("[{}]{}{kept}", index + 1, if kept.starts_with("tab ") { '\n' } else { ' ' })
    });
    numbered.collect::<Vec<_>>().join("\n")
}

fn tab_of(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("tab ")?.split(' ').next())
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn an_argument_takes_an_earlier_result() {
        let results = HashMap::from([("t", json!({"rows": [{"url": "/a"}]}))]);
        let lookup = |id: &str, path: &str| result_at(&results, id, path);
        assert_eq!(bind(&json!({"url": {"$ref": "t", "path": "rows.0.url"}}), &lookup), Ok(json!({"url": "/a"})));
        assert!(
            bind(&json!([{"$ref": "t", "path": "rows.1"}]), &lookup)
                .unwrap_err()
                .message
                .contains("nothing at \"rows.1\"")
        );
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_reference_to_a_later_step_is_refused_before_anything_runs() {
        let steps = vec![json!({"tool": "a", "args": {"x": {"$ref": "b"}}}), json!({"tool": "b", "id": "b"})];
        assert!(plan(steps).err().unwrap().message.starts_with("Step 1 is at fault: no earlier step has the id \"b\""));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn the_controls_of_a_page_that_was_left_are_dropped() {
        let texts = ["tab 1 \"A\" /a\nalert \"Hi\"\ne1 link \"B\"", "clicked e1\ntab 1 \"B\" /b\ne2 link \"C\""];
        assert_eq!(
            joined(texts.map(String::from).into()),
            "[1]\ntab 1 \"A\" /a\nalert \"Hi\"\n[2] clicked e1\ntab 1 \"B\" /b\ne2 link \"C\""
        );
    }
}
