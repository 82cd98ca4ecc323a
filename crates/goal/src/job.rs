//! The arguments of `do`, checked.

use crate::MAX_STEPS;
use crate::intent::{Intent, quotes};
use crate::page::quote;
use crate::values::Values;
use crate::vocabulary::words;
use tabwire_protocol::ToolError;
use tabwire_protocol::tools::Do;

const MAX_GOAL_CHARS: usize = 2000;
const MAX_KEYS: usize = 100;
const MAX_KEY_CHARS: usize = 200;
const MAX_CHECKS: usize = 10;

#[derive(Debug)]
pub struct Job {
    pub goal: String,
    pub intent: Intent,
    pub values: Values,
    pub until: Vec<String>,
    pub url: Option<String>,
    pub allow: Vec<String>,
    pub max_steps: usize,
    pub timeout_ms: u32,
    pub tab_id: Option<i32>,
}

impl Job {
    pub fn new(args: Do) -> Result<Self, ToolError> {
        let refuse = |why: String| Err(ToolError::bad_arguments(why));
        let Do { goal, url, tab_id, .. } = args;
        let (data, until) = (args.data.unwrap_or_default(), args.until.unwrap_or_default());
        let allow = args.allow.unwrap_or_default();
        let (max_steps, timeout_ms) = (args.max_steps.unwrap_or(25), args.timeout_ms.unwrap_or(50_000));
        if goal.trim().is_empty() || goal.chars().count() > MAX_GOAL_CHARS {
            return refuse(format!("`goal` must have 1 to {MAX_GOAL_CHARS} characters. Put long texts in `data`."));
        }
        if data.len() > MAX_KEYS || data.keys().any(|key| key.trim().is_empty() || key.chars().count() > MAX_KEY_CHARS)
        {
            return refuse(format!("`data` takes up to {MAX_KEYS} keys, each of 1 to {MAX_KEY_CHARS} characters."));
        }
        if let Some((key, _)) = data.iter().find(|(_, value)| value.is_object()) {
            return refuse(format!("The value of {} is an object. Give each field a key of its own.", quote(key)));
        }
        if until.len() > MAX_CHECKS || until.iter().any(|check| check.trim().is_empty()) {
            return refuse(format!("`until` takes up to {MAX_CHECKS} checks, and none may be empty."));
        }
        if let Some(odd) = allow.iter().find(|it| it.trim() != "*" && words(it).iter().all(|word| word.verb.is_none()))
        {
            return refuse(format!("`allow` takes verbs such as send, order or delete, or *. {} is none.", quote(odd)));
        }
        if !(1..=MAX_STEPS).contains(&max_steps) {
            return refuse(format!("`max_steps` must be from 1 to {MAX_STEPS}."));
        }
        if !(1..=600_000).contains(&timeout_ms) {
            return refuse("`timeout_ms` must be from 1 to 600000.".into());
        }
        let values = Values::new(data, &quotes(&goal));
        let intent = Intent::new(&goal, &values);
        Ok(Self { goal, intent, values, until, url, allow, max_steps: max_steps as usize, timeout_ms, tab_id })
    }
}
