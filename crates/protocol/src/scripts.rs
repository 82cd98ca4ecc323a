//! Managed scripts, as the worker stores them and the manager page shows them.

use serde::{Deserialize, Serialize};

crate::choice!(RunAt { Idle = "document_idle", End = "document_end", Start = "document_start" });
crate::choice!(World { UserScript = "USER_SCRIPT", Main = "MAIN" });

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Script {
    pub id: String,
    pub name: String,
    pub matches: Vec<String>,
    pub enabled: bool,
    pub run_at: RunAt,
    pub world: World,
    /// The last agent that wrote any of it. Site rules and the rules for secrets bind such a script.
    pub agent: Option<String>,
    pub js: String,
}

impl Script {
    pub fn without_source(&self) -> Script {
        let Script { id, name, matches, agent, .. } = self;
        Script {
            id: id.clone(),
            name: name.clone(),
            matches: matches.clone(),
            agent: agent.clone(),
            js: String::new(),
            ..*self
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScriptCommand {
    /// Asks for a script with its source.
    Open(String),
    Save {
        script: Script,
        is_new: bool,
    },
    Enable(String, bool),
    Remove(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ScriptsState {
    /// Without their sources.
    pub list: Vec<Script>,
    /// Why they are not running as the list says.
    pub fault: Option<String>,
    /// It is sent once.
    pub answer: Option<ScriptAnswer>,
}

/// A command's ticket, with the script that it opened or why it was refused.
pub type ScriptAnswer = (u32, Result<Option<Script>, String>);
