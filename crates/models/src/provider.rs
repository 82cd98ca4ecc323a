//! Language model providers: where a request goes, how it is signed, and how to ask for one JSON object.

use crate::ModelError;
use crate::http::{Endpoint, Http, Request, model_name};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabwire_protocol::register;
use tabwire_protocol::tools::{ProviderKind, SetProvider};

/// A local model may have to be loaded first.
const TIMEOUT_MS: u32 = 40_000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Provider {
    pub kind: ProviderKind,
    pub model: String,
    pub endpoint: Endpoint,
}

impl Provider {
    pub fn new(settings: SetProvider) -> Result<Self, ModelError> {
        let SetProvider { kind, model, base_url, api_key } = settings;
        let own_url = match kind {
            ProviderKind::OpenAi => register::OPENAI.url,
            ProviderKind::Anthropic => register::ANTHROPIC.url,
            ProviderKind::Gemini => register::GEMINI.url,
            ProviderKind::DeepSeek => register::DEEPSEEK.url,
            ProviderKind::Ollama => register::OLLAMA.url,
        };
        let mut endpoint = Endpoint::new(base_url.as_deref().unwrap_or(own_url), api_key)?;
        if base_url.is_none() && kind != ProviderKind::Ollama && endpoint.api_key().is_none() {
            return Err(ModelError::Settings(format!("{} needs an api_key.", kind.as_str())));
        }
        let is_bare_origin = endpoint.base_url.matches('/').count() == 2;
        if is_bare_origin {
            endpoint.base_url += if kind == ProviderKind::Gemini { "/v1beta" } else { "/v1" };
        }
        Ok(Self { kind, model: model_name(&model)?, endpoint })
    }

    pub fn describe(&self) -> String {
        format!("{} {} at {}", self.kind.as_str(), self.model, self.endpoint.describe())
    }

    /// Addresses and signs a body that is already in this provider's format.
    pub fn request(&self, mut body: Value, stream: bool) -> Request {
        let key_as = |name| self.endpoint.api_key().map(|key| (name, key.to_owned()));
        let (path, headers) = match self.kind {
            ProviderKind::Gemini => {
                let method = if stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
                let model = self.model.trim_start_matches("models/");
                (format!("models/{model}:{method}"), key_as("x-goog-api-key").into_iter().collect())
            }
            ProviderKind::Anthropic => {
                let fixed =
                    [("anthropic-version", "2023-06-01"), ("anthropic-dangerous-direct-browser-access", "true")];
                let fixed = fixed.into_iter().map(|(name, value)| (name, value.to_owned()));
                ("messages".to_owned(), fixed.chain(key_as("x-api-key")).collect())
            }
            _ => ("chat/completions".to_owned(), self.endpoint.bearer()),
        };
        if self.kind != ProviderKind::Gemini {
            body["model"] = self.model.as_str().into();
            body["stream"] = stream.into();
        }
        Request { url: format!("{}/{path}", self.endpoint.base_url), headers, body }
    }

    /// Asks for one JSON object of this schema, and gives the text of the answer.
    pub(crate) async fn ask_for_json(
        &self,
        http: &dyn Http,
        system: &str,
        prompt: &str,
        schema: Value,
    ) -> Result<String, ModelError> {
        let user = json!({"role": "user", "content": prompt});
        let body = match self.kind {
            ProviderKind::Anthropic => json!({
                "max_tokens": 256,
                "system": system,
                "messages": [user],
                "tools": [{"name": "answer", "description": "Gives the answer.", "input_schema": schema}],
                "tool_choice": {"type": "tool", "name": "answer"},
            }),
            ProviderKind::Gemini => json!({
                "systemInstruction": {"parts": [{"text": system}]},
                "contents": [{"role": "user", "parts": [{"text": prompt}]}],
                "generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": schema},
            }),
            kind => {
                let format = match kind {
                    ProviderKind::DeepSeek => json!({"type": "json_object"}),
                    _ => {
                        json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}})
                    }
                };
                json!({"messages": [{"role": "system", "content": system}, user], "response_format": format})
            }
        };
        let reply = self.endpoint.send(http, &self.request(body, false), TIMEOUT_MS).await?;
        let items = |place: &str| reply.pointer(place).and_then(Value::as_array).into_iter().flatten();
        let text = match self.kind {
            ProviderKind::Anthropic => items("/content")
                .find_map(|block| block.get("input").map(Value::to_string))
                .or_else(|| items("/content").map(|block| block["text"].as_str()).collect()),
            ProviderKind::Gemini => items("/candidates/0/content/parts")
                .filter(|part| part["thought"] != true)
                .map(|part| part["text"].as_str())
                .collect(),
            _ => reply.pointer("/choices/0/message/content").and_then(Value::as_str).map(str::to_owned),
        };
        text.filter(|text| !text.is_empty()).ok_or(ModelError::Malformed("it holds no text"))
    }
}
