//! The kinds of decider, as the user sets them, and how each is asked.

use crate::chat::{Usage, usage_in};
use crate::endpoint::{Endpoint, model_name};
use crate::http::{Http, Request};
use crate::{Answer, ModelError, Provider, Question, prompted, system_one};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tabwire_protocol::register;
use tabwire_protocol::tools::{DeciderKind, ProviderKind, SetDecider};

const SYSTEM_ONE_TIMEOUT_MS: u32 = 20_000;
const CLOUDFLARE: &str = register::CLEF.url;

/// The Claude Code process that the relay keeps.
#[async_trait(?Send)]
pub trait ClaudeCode {
    async fn ask(&self, model: &str, system: &str, prompt: &str) -> Result<String, String>;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Decider {
    Jev {
        model: String,
        endpoint: Endpoint,
    },
    Clef {
        model: String,
        endpoint: Endpoint,
    },
    Claude {
        model: String,
    },
    /// Whichever provider is set, with this model in place of its own.
    Provider {
        model: Option<String>,
    },
}

impl Decider {
    /// Checks the settings. The kind `none` gives `None`.
    pub fn new(settings: SetDecider) -> Result<Option<Self>, ModelError> {
        let SetDecider { kind, base_url, model, api_key } = settings;
        let refuse = |why: String| Err(ModelError::Settings(why));
        let model = model.as_deref().map(model_name).transpose()?;
        let model_or = |usual: &str| model.clone().unwrap_or_else(|| usual.to_owned());
        Ok(Some(match (kind, base_url) {
            (DeciderKind::None, _) => return Ok(None),
            (DeciderKind::Jev, None) if api_key.is_none() => return refuse("jev needs an api_key.".into()),
            (DeciderKind::Jev, base_url) => {
                let endpoint = Endpoint::new(base_url.as_deref().unwrap_or(register::JEV.url), api_key)?;
                Self::Jev { model: model_or("jev-latest"), endpoint }
            }
            (DeciderKind::Clef, None) => {
                return refuse(format!("clef needs a base_url: {CLOUDFLARE}, or a local server."));
            }
            (DeciderKind::Clef, Some(base_url)) => {
                Self::Clef { model: model_or("clef-flash"), endpoint: Endpoint::new(&base_url, api_key)? }
            }
            (kind, base_url) if base_url.is_some() || api_key.is_some() => {
                let instead = if kind == DeciderKind::Claude {
                    "It uses Claude Code's sign-in"
                } else {
                    "Give them to set_provider"
                };
                return refuse(format!("{} takes no base_url or api_key. {instead}.", kind.as_str()));
            }
            (DeciderKind::Claude, _) => Self::Claude { model: model_or("haiku") },
            (DeciderKind::Provider, _) => Self::Provider { model },
        }))
    }

    pub fn kind(&self) -> DeciderKind {
        match self {
            Self::Jev { .. } => DeciderKind::Jev,
            Self::Clef { .. } => DeciderKind::Clef,
            Self::Claude { .. } => DeciderKind::Claude,
            Self::Provider { .. } => DeciderKind::Provider,
        }
    }

    /// Which model gets the page text, and where. It never shows a key.
    pub fn describe(&self, provider: Option<&Provider>) -> Result<String, ModelError> {
        Ok(match self {
            Self::Jev { model, endpoint } | Self::Clef { model, endpoint } => {
                format!("{model} at {}", endpoint.describe())
            }
            Self::Claude { model } => format!("{model} through Claude Code"),
            Self::Provider { model } => with_model(provider, model)?.describe(),
        })
    }

    /// The model and server by which its calls are priced.
    pub fn billed_as(&self, provider: Option<&Provider>) -> Result<Provider, ModelError> {
        let (kind, model, endpoint) = match self {
            Self::Provider { model } => return with_model(provider, model),
            // On this machine and with no key, these cost nothing, like any model in Ollama.
            Self::Jev { model, endpoint } | Self::Clef { model, endpoint } => {
                (ProviderKind::Ollama, model, endpoint.clone())
            }
            Self::Claude { model } => (ProviderKind::Anthropic, model, Endpoint::new(register::ANTHROPIC.url, None)?),
        };
        Ok(Provider { kind, model: model.clone(), endpoint, context: None, stall_seconds: None })
    }

    /// Sets `usage` if the model reports it, even with an answer that is of no use.
    pub async fn decide(
        &self,
        question: &Question,
        provider: Option<&Provider>,
        http: &dyn Http,
        claude: &dyn ClaudeCode,
        usage: &mut Usage,
    ) -> Result<Answer, ModelError> {
        let text = match self {
            Self::Jev { model, endpoint } | Self::Clef { model, endpoint } => {
                let url = system_one_url(&endpoint.base_url, model);
                let request = Request::post(url, endpoint.bearer(), system_one::body(question, model));
                let reply = endpoint.send(http, &request, SYSTEM_ONE_TIMEOUT_MS).await?;
                *usage = usage_in(system_one::unwrapped(&reply));
                return system_one::answer(question, &reply);
            }
            Self::Claude { model } => claude
                .ask(model, &prompted::system(), &prompted::prompt(question))
                .await
                .map_err(ModelError::ClaudeCode)?,
            Self::Provider { model } => {
                let provider = with_model(provider, model)?;
                provider
                    .ask_for_json(
                        http,
                        &prompted::system(),
                        &prompted::prompt(question),
                        prompted::schema(question),
                        usage,
                    )
                    .await?
            }
        };
        prompted::answer(question, &text)
    }
}

fn with_model(provider: Option<&Provider>, model: &Option<String>) -> Result<Provider, ModelError> {
    let provider =
        provider.ok_or_else(|| ModelError::Settings("No provider is set. Call set_provider first.".into()))?;
    if provider.is_demo() {
        return Err(ModelError::Settings("The scripted demo cannot decide steps. Set a real provider.".into()));
    }
    provider.with_model(model.as_ref().unwrap_or(&provider.model))
}

/// People give the server's address, a Cloudflare account's, or the whole URL.
fn system_one_url(base_url: &str, model: &str) -> String {
    if base_url.ends_with("/systemone") || base_url.contains("/ai/run/") {
        base_url.to_owned()
    } else if base_url.contains("/accounts/") {
        format!("{}/ai/run/@cf/cloudflare/{model}", base_url.trim_end_matches("/run").trim_end_matches("/ai"))
    } else {
        format!("{}/v1/systemone", base_url.trim_end_matches("/v1"))
    }
}
