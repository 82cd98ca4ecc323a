//! How long the relay waits in silence. The extension has tighter deadlines of its own; this one is for when it hangs.

use serde_json::Value;
use std::time::Duration;

const STEP: Duration = Duration::from_secs(90);
const JOB: Duration = Duration::from_secs(660);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);
/// The tools that take many steps, or run a tool that may.
const JOBS: [&str; 6] = ["ask_user", "do", "execute_tool", "extract_tables", "run_pipeline", "run_task"];

pub fn silence_limit(tool: &str, args: &Value) -> Duration {
    let asked = Duration::try_from_secs_f64(waits_ms(args) / 1000.0).unwrap_or(LONGEST_WAIT);
    crate::process::limit_or(asked.min(LONGEST_WAIT) + if JOBS.contains(&tool) { JOB } else { STEP })
}

/// The sum of every `timeout_ms`, a pipeline's steps included.
fn waits_ms(value: &Value) -> f64 {
    match value {
        Value::Array(items) => items.iter().map(waits_ms).sum(),
        Value::Object(map) => {
            let own = map.get("timeout_ms").and_then(|ms| ms.as_f64().or_else(|| ms.as_str()?.parse().ok()));
            own.unwrap_or(0.0).max(0.0) + map.values().map(waits_ms).sum::<f64>()
        }
        _ => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn outlasts_every_wait_that_was_asked_for() {
        let seconds = |tool, args| silence_limit(tool, &args).as_secs();
        assert_eq!(seconds("click", json!({"ref": "e1"})), 90);
        assert_eq!(seconds("wait_for", json!({"timeout_ms": "120000"})), 210);
        assert_eq!(seconds("wait_for", json!({"timeout_ms": -5})), 90);
        assert_eq!(seconds("wait_for", json!({"timeout_ms": 1e300})), 3690);
        let step = json!({"tool": "wait_for", "args": {"timeout_ms": 100_000}});
        assert_eq!(seconds("run_pipeline", json!({"steps": [step, step]})), 860);
    }
}
