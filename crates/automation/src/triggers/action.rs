//! What a trigger runs.

use crate::{
    scripts::hosts_in_words,
    words::{bad, quoted},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabwire_page::text;
use tabwire_protocol::{
    Tool, ToolError,
    automation::Script,
    hub::SKILL_MARK,
    tools::{Do, ToRun},
};

const MAX_BYTES: usize = 32 << 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Script {
        id: String,
        input: Option<Value>,
    },
    /// The arguments of `do`. A saved flow holds no values, so they are kept here.
    Flow(Value),
    Steps(Vec<Value>),
    Task(Task),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Task {
    text: Option<String>,
    skill: Option<String>,
    agent: Option<String>,
}

impl Task {
    /// An event never goes into the text, where it would read as the user's own words.
    pub fn for_hub(&self) -> tabwire_hub::Task {
        let skill =
            self.skill.as_ref().map(|skill| format!("{SKILL_MARK}{}", skill.trim().trim_start_matches(SKILL_MARK)));
        let text = self.text.as_ref().map(|text| text.replace("{{payload}}", "the attached event"));
        let text = skill.into_iter().chain(text).collect::<Vec<_>>().join(" ");
        tabwire_hub::Task { text, agent: self.agent.clone(), ..Default::default() }
    }
}

impl Action {
    /// A script is still named as it was asked for. What is left out is kept from an `old` action of the same kind.
    pub fn new(mut asked: ToRun, old: Option<&Action>) -> Result<Action, ToolError> {
        let is_task = asked.task.is_some() || asked.skill.is_some();
        let names_none = !is_task && asked.script.is_none() && asked.flow.is_none() && asked.steps.is_none();
        match old.cloned() {
            Some(old) if asked == ToRun::default() => return Ok(old),
            Some(Action::Script { id, .. }) if names_none => asked.script = Some(id),
            Some(Action::Task(Task { text, skill, agent })) if names_none || is_task => {
                (asked.task, asked.skill, asked.agent_name) =
                    (asked.task.or(text), asked.skill.or(skill), asked.agent_name.or(agent));
            }
            Some(Action::Flow(Value::Object(old))) => {
                asked.flow = asked.flow.map(|new| old.into_iter().chain(new).collect())
            }
            _ => {}
        }
        let filled = |words: Option<String>| words.filter(|words| !words.trim().is_empty());
        let (text, skill, agent) = (filled(asked.task), filled(asked.skill), filled(asked.agent_name));
        let action = match (asked.script, asked.flow, asked.steps, text.is_some() || skill.is_some()) {
            (None, ..) if asked.input.is_some() => return Err(bad("`input` is only for a script")),
            (.., false) if agent.is_some() => return Err(bad("`agent_name` is only for a task or skill")),
            (Some(id), None, None, false) => Action::Script { id, input: asked.input },
            (None, Some(flow), None, false) => Action::Flow(checked_flow(flow)?),
            (None, None, Some(steps), false) => {
                steps.iter().try_for_each(check_typed_values)?;
                Action::Steps(steps)
            }
            (None, None, None, true) => Action::Task(Task { text, skill, agent }),
            _ => return Err(bad("Give one thing to run: `script`, `flow`, `steps`, or a `task` or `skill`")),
        };
        if json!(action).to_string().len() > MAX_BYTES {
            return Err(bad(format!("What is to be run is over {} KiB. Shorten it", MAX_BYTES >> 10)));
        }
        Ok(action)
    }
}

fn checked_flow(flow: Map<String, Value>) -> Result<Value, ToolError> {
    let mut flow = Value::Object(Do::SPEC.check(flow.into())?);
    let url = flow["url"].as_str().filter(|_| flow["tab_id"].is_null());
    flow["url"] =
        tabwire_engine::tools::address(url.ok_or_else(|| bad("A flow needs a `url`, and no `tab_id`"))?)?.into();
    tabwire_goal::check_for_keeping(serde_json::from_value(flow.clone()).map_err(bad)?)?;
    Ok(flow)
}

fn arguments(step: &Value) -> &Value {
    step.get("args").unwrap_or(&step["arguments"])
}

/// Steps may no more store a password than a flow may.
fn check_typed_values(step: &Value) -> Result<(), ToolError> {
    let args = arguments(step);
    let filled = ["fields", "data"].into_iter().filter_map(|key| args[key].as_object()).flatten();
    let filled = filled.map(|(key, value)| (key.as_str(), value));
    let typed = args["ref"].as_str().zip(args.get("text"));
    filled
        .chain(typed)
        .filter(|(_, value)| !value.is_object())
        .try_for_each(|(key, value)| tabwire_goal::check_value_for_keeping(key, value))
}

fn step_in_words(step: &Value) -> Value {
    let args = Some(arguments(step)).filter(|args| !args.is_null()).map(|args| format!(" {args}")).unwrap_or_default();
    let id = step["id"].as_str().map(|id| format!(", as {}", json!(id))).unwrap_or_default();
    format!("{}{args}{id}", step["tool"].as_str().unwrap_or_default()).into()
}

/// Puts the event's fields where a flow's data asks for them.
pub fn with_event(flow: &Value, event: Option<&Value>) -> Result<Value, ToolError> {
    let mut flow = flow.clone();
    for value in flow.get_mut("data").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut) {
        let Some(field) = value.as_str().and_then(|it| it.strip_prefix("{{payload.")?.strip_suffix("}}")) else {
            continue;
        };
        let found = event.and_then(|event| event.get(field));
        let found = found
            .ok_or_else(|| bad(format!("The flow needs the {} of an event, and this run has none", quoted(field))))?;
        // A page chooses its own title.
        if found.as_str().is_some_and(|found| found.trim_start().to_lowercase().starts_with("op://")) {
            return Err(bad(format!(
                "The event's {} looks like a 1Password reference, so it was not used",
                quoted(field)
            )));
        }
        *value = found.clone();
    }
    Ok(flow)
}

impl Action {
    /// The addresses that it is known to go to.
    pub fn urls(&self) -> Vec<String> {
        let written: Vec<_> = match self {
            Action::Flow(flow) => vec![&flow["url"]],
            Action::Steps(steps) => steps.iter().map(|step| &arguments(step)["url"]).collect(),
            _ => Vec::new(),
        };
        written.into_iter().filter_map(|url| tabwire_engine::tools::address(url.as_str()?).ok()).collect()
    }

    /// It names no value of a flow's data.
    pub fn in_words(&self, scripts: &[Script]) -> String {
        let (kind, name) = self.kind_and_name(scripts);
        format!("{kind} {}", quoted(&name))
    }

    pub fn kind_and_name(&self, scripts: &[Script]) -> (&'static str, String) {
        match self {
            Action::Script { id, .. } => {
                ("script", scripts.iter().find(|it| it.id == *id).map_or(id, |it| &it.name).clone())
            }
            Action::Flow(flow) => ("flow", text::tidy(flow["goal"].as_str().unwrap_or_default())),
            Action::Steps(steps) => {
                ("steps", steps.iter().filter_map(|step| step["tool"].as_str()).collect::<Vec<_>>().join(", "))
            }
            Action::Task(Task { skill: Some(skill), .. }) => ("skill", skill.clone()),
            Action::Task(Task { text, .. }) => ("task", text::tidy(text.as_deref().unwrap_or_default())),
        }
    }

    /// All of it, for the user.
    pub fn details(&self, scripts: &[Script]) -> Vec<(String, String)> {
        let all = match self {
            Action::Script { id, input } => {
                let script = scripts.iter().find(|script| script.id == *id);
                json!({"script": script.map_or(id, |it| &it.name), "hosts": script.map(hosts_in_words), "input": input})
            }
            Action::Flow(flow) => flow.clone(),
            Action::Steps(steps) => {
                steps.iter().zip(1..).map(|(step, number)| (format!("step {number}"), step_in_words(step))).collect()
            }
            Action::Task(Task { text, skill, agent }) => json!({"task": text, "skill": skill, "agent": agent}),
        };
        let given = all.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        given
            .map(|(name, value)| (name.clone(), value.as_str().map_or_else(|| value.to_string(), Into::into)))
            .collect()
    }

    pub fn stakes(&self) -> &'static str {
        match self {
            Action::Script { .. } => "The script will run unwatched, and can send what it is given to its hosts.",
            Action::Flow(_) | Action::Steps(_) => {
                "It will act unwatched in your signed-in browser, with no model. The values below are stored."
            }
            Action::Task(_) => "Your model will act unwatched in your signed-in browser. Each run can cost money.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn action(asked: Value, old: Option<&Action>) -> Result<Action, String> {
        Action::new(serde_json::from_value(asked).unwrap(), old).map_err(|error| error.message)
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn names_one_thing_to_run_and_keeps_no_password() {
        let flow = |data: Value| json!({"flow": {"goal": "Sign in", "url": "example.com", "data": data}});
        assert!(action(flow(json!({"Password": "op://Work/Shop/password"})), None).is_ok());
        assert!(action(flow(json!({"Password": "hunter2"})), None).unwrap_err().contains("op://"));
        let fill = json!({"steps": [{"tool": "fill", "args": {"fields": {"Name": {"$ref": "a"}, "PIN": 1234}}}]});
        assert!(action(fill, None).unwrap_err().contains("\"PIN\" looks secret"));
        for asked in
            [json!({}), json!({"task": " "}), json!({"task": "a", "script": "b"}), json!({"flow": {"goal": "a"}})]
        {
            assert!(action(asked.clone(), None).is_err(), "{asked}");
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_change_keeps_what_it_leaves_out() {
        let old = action(json!({"flow": {"goal": "Invite", "url": "example.com"}}), None).unwrap();
        let changed = action(json!({"flow": {"until": "Sent"}}), Some(&old));
        assert_eq!(
            changed,
            Ok(Action::Flow(json!({"goal": "Invite", "url": "https://example.com/", "until": ["Sent"]})))
        );
        assert!(matches!(action(json!({"task": "Look"}), Some(&old)), Ok(Action::Task(_))));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn an_event_fills_data_but_cannot_name_a_secret() {
        let flow = json!({"data": {"Name": "{{payload.title}}", "Tag": "new"}});
        let filled = |title: &str| with_event(&flow, Some(&json!({"title": title})));
        assert_eq!(filled("Hi"), Ok(json!({"data": {"Name": "Hi", "Tag": "new"}})));
        assert!(filled(" OP://Work/Bank/password").is_err() && with_event(&flow, None).is_err());
    }
}
