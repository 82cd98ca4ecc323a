//! The name of an agent that gave none: the same for all its commands, and different from any other agent's.

use crate::home::short_hash;
use std::env;

/// The variables in which agent programs tell their shells which conversation is calling.
const CONVERSATIONS: [(&str, &str); 4] = [
    ("claude", "CLAUDE_CODE_SESSION_ID"),
    ("claude", "CLAUDE_SESSION_ID"),
    ("codex", "CODEX_THREAD_ID"),
    ("codex", "CODEX_SESSION_ID"),
];

pub fn default_name() -> String {
    let conversation = CONVERSATIONS.iter().find_map(|(program, variable)| {
        env::var_os(variable).filter(|id| !id.is_empty()).map(|id| (program.to_string(), id))
    });
    let (label, identity) = conversation.unwrap_or_else(|| {
        let folder = env::current_dir().unwrap_or_default();
        let label = folder.file_name().map_or("shell".into(), |name| name.to_string_lossy().chars().take(32).collect());
        (label, folder.into_os_string())
    });
    format!("{label}-{}", &short_hash(identity.as_encoded_bytes())[..6])
}
