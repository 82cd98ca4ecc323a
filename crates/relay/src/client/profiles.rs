//! The tools that the relay answers itself, since no one browser knows of the others.

use super::{Client, browsers};
use serde_json::{Value, json};
use tabwire_protocol::{Outcome, Reply, Tool, ToolSpec};

tabwire_protocol::tool! {
    /// List the connected browsers and profiles.
    "list_profiles", Read, ListProfiles {}

    /// Send this connection's next calls to another browser or profile.
    "use_profile", Act, UseProfile {
        /// Its name, email or id, from list_profiles.
        name: String,
    }
}

pub const TOOLS: [ToolSpec; 2] = [ListProfiles::SPEC, UseProfile::SPEC];

/// Answers a call to one of these tools, made directly or through `execute_tool`.
pub async fn answer(client: &Client, tool: &str, args: &Value) -> Option<Outcome> {
    let (tool, args) = if tool == "execute_tool" { (args["tool"].as_str()?, &args["arguments"]) } else { (tool, args) };
    let spec = TOOLS.iter().find(|spec| spec.name == tool)?;
    Some(match spec.check(args.clone()) {
        Err(error) => Err(error),
        Ok(args) => match args.get("name").and_then(Value::as_str) {
            Some(name) => client
                .switch_to(name)
                .await
                .map_err(Into::into)
                .map(|browser| Reply::new(format!("using {}", browser.line()), browser.json())),
            None => Ok(list(&client.options.home).await),
        },
    })
}

pub async fn list(home: &crate::home::Home) -> Reply {
    let survey = browsers::survey(home).await;
    let lines: Vec<_> = survey.browsers().map(browsers::Browser::line).collect();
    let text = if lines.is_empty() { crate::error::Error::NoBrowser.to_string() } else { lines.join("\n") };
    Reply::new(text, json!({"browsers": survey.browsers().map(browsers::Browser::json).collect::<Vec<_>>()}))
}
