//! Which decider the user has chosen. None is on until they do.

use crate::store::{Format, Store};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabwire_models::{Decider, Provider};
use tabwire_protocol::tools::DeciderKind;
use tabwire_protocol::{Reply, ToolError, register::MODELS};

const FORMAT: Format = Format { name: "model settings", version: MODELS.version };

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct ModelSettings {
    pub decider: Option<Decider>,
}

impl ModelSettings {
    pub async fn load(store: &dyn Store) -> Result<Self, ToolError> {
        Ok(FORMAT.load(store, MODELS.name).await?)
    }

    pub async fn save(&self, store: &dyn Store) -> Result<(), ToolError> {
        Ok(FORMAT.save(store, MODELS.name, Some(self)).await?)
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
