//! Which decider the user has chosen. None is on until they do.

use crate::Store;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabwire_models::{Decider, Provider};
use tabwire_protocol::tools::DeciderKind;
use tabwire_protocol::{ErrorCode, Reply, ToolError, register};

const KEY: &str = register::MODELS.name;
const VERSION: u64 = register::MODELS.version;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct ModelSettings {
    pub decider: Option<Decider>,
}

fn failure(why: impl std::fmt::Display) -> ToolError {
    ToolError::new(ErrorCode::Internal, format!("The model settings could not be used: {why}"))
}

impl ModelSettings {
    pub async fn load(store: &dyn Store) -> Result<Self, ToolError> {
        let Some(stored) = store.get(KEY).await.map_err(failure)? else { return Ok(Self::default()) };
        if stored["version"].as_u64() > Some(VERSION) {
            return Err(failure("a newer tabwire wrote them. Update tabwire."));
        }
        // The parser's own message could quote a key.
        serde_json::from_value(stored).map_err(|_| failure("they are damaged."))
    }

    pub async fn save(&self, store: &dyn Store) -> Result<(), ToolError> {
        let mut stored = json!(self);
        stored["version"] = VERSION.into();
        store.set(KEY, Some(stored)).await.map_err(failure)
    }

    /// It shows no key.
    pub fn describe(&self, provider: Option<&Provider>) -> Reply {
        let kind = self.decider.as_ref().map_or(DeciderKind::None, Decider::kind).as_str();
        let model = self.decider.as_ref().map(|it| it.describe(provider).unwrap_or_else(|why| why.to_string()));
        let provider = provider.map(Provider::describe);
        let text = format!(
            "decider: {kind}, {}\nprovider: {}",
            model.as_deref().unwrap_or("so `do` sends page text to no model"),
            provider.as_deref().unwrap_or("none")
        );
        Reply::new(text, json!({"kind": kind, "decider": model, "provider": provider}))
    }
}
