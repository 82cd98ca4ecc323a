//! `tabwire decider`: `get_decider` and `set_decider` as one command.

use clap::Args;
use serde_json::{Value, json};
use tabwire_protocol::{
    Tool,
    tools::{GetDecider, SetDecider},
};

#[derive(Debug, Args)]
pub struct Options {
    /// The decider to use from now on. It is sent page text. For provider, run set-provider first
    #[arg(value_name = "none|jev|clef|claude|provider")]
    kind: Option<String>,
    /// The server of jev or clef
    #[arg(long, value_name = "URL", requires = "kind")]
    base_url: Option<String>,
    /// Default: jev-latest, clef-flash, haiku, or the provider's model
    #[arg(long, requires = "kind")]
    model: Option<String>,
    /// The key of jev or clef [env: TABWIRE_API_KEY, which other users cannot see in the process list]
    #[arg(long, value_name = "KEY", requires = "kind")]
    api_key: Option<String>,
}

impl Options {
    pub fn into_call(self) -> (&'static str, Value) {
        let Some(kind) = self.kind else { return (GetDecider::SPEC.name, json!({})) };
        let takes_key = ["jev", "clef"].contains(&kind.to_lowercase().as_str());
        let api_key = self.api_key.or_else(|| std::env::var("TABWIRE_API_KEY").ok().filter(|_| takes_key));
        (
            SetDecider::SPEC.name,
            json!({"kind": kind, "base_url": self.base_url, "model": self.model, "api_key": api_key}),
        )
    }
}
