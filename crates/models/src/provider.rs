//! Language model providers: where a request goes, how it is signed, and how to ask for one JSON object.

use crate::ModelError;
use crate::chat::{Usage, usage_in};
use crate::endpoint::{Endpoint, model_name};
use crate::http::{Headers, Http, Request};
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
    /// The context size, if the user or the server has told it.
    pub context: Option<u32>,
    /// How long an answer may be silent, if the user has chosen.
    pub stall_seconds: Option<u32>,
}

/// The address of a provider's own API.
pub fn own_url(kind: ProviderKind) -> &'static str {
    match kind {
        ProviderKind::OpenAi => register::OPENAI.url,
        ProviderKind::Anthropic => register::ANTHROPIC.url,
        ProviderKind::Gemini => register::GEMINI.url,
        ProviderKind::DeepSeek => register::DEEPSEEK.url,
        ProviderKind::Ollama => register::OLLAMA.url,
        ProviderKind::Demo => "https://scripted-demo.invalid/v1",
    }
}

impl Provider {
    pub fn new(settings: SetProvider) -> Result<Self, ModelError> {
        let SetProvider { kind, model, base_url, api_key, context_tokens, stall_seconds } = settings;
        let refuse = |why: &str| Err(ModelError::Settings(why.into()));
        if kind == ProviderKind::Demo && (base_url.is_some() || api_key.is_some()) {
            return refuse("demo is a script inside tabwire, and takes no base_url or api_key.");
        }
        let mut endpoint = Endpoint::new(base_url.as_deref().unwrap_or(own_url(kind)), api_key)?;
        // People paste the address of a whole request, too.
        for path in ["/chat/completions", "/messages"] {
            endpoint.base_url.truncate(endpoint.base_url.trim_end_matches(path).len());
        }
        let is_bare_origin = endpoint.base_url.matches('/').count() == 2;
        if is_bare_origin {
            endpoint.base_url += if kind == ProviderKind::Gemini { "/v1beta" } else { "/v1" };
        }
        let is_keyless = matches!(kind, ProviderKind::Ollama | ProviderKind::Demo);
        if endpoint.base_url == own_url(kind) && !is_keyless && endpoint.api_key().is_none() {
            return refuse(&format!("{} needs an api_key.", kind.as_str()));
        }
        if context_tokens.is_some_and(|tokens| tokens < 2048) {
            return refuse("context_tokens must be at least 2,048.");
        }
        if stall_seconds.is_some_and(|seconds| !(1..=900).contains(&seconds)) {
            return refuse("stall_seconds must be from 1 to 900.");
        }
        let model = if kind == ProviderKind::Demo { "scripted-demo".into() } else { model_name(&model)? };
        Ok(Self { kind, model, endpoint, context: context_tokens, stall_seconds })
    }

    /// Another model at the same server.
    pub fn with_model(&self, model: &str) -> Result<Self, ModelError> {
        let model = model_name(model)?;
        Ok(Self { context: self.context.filter(|_| model == self.model), model, ..self.clone() })
    }

    pub fn is_demo(&self) -> bool {
        self.kind == ProviderKind::Demo
    }

    pub fn describe(&self) -> String {
        if self.is_demo() {
            return "the scripted demo (not a language model; it sends nothing anywhere)".into();
        }
        format!("{} {} at {}", self.kind.as_str(), self.model, self.endpoint.describe())
    }

    /// The context size. Where nobody has told it, the least that the model's family has.
    pub(crate) fn context_tokens(&self) -> u32 {
        const FAMILIES: [(&str, u32); 8] = [
            ("claude-", 200_000),
            ("gemini-", 1_000_000),
            ("gpt-5", 128_000),
            ("gpt-4o", 128_000),
            ("gpt-4.1", 1_000_000),
            ("o3", 200_000),
            ("o4", 200_000),
            ("deepseek-", 128_000),
        ];
        let name = self.model.rsplit('/').next().unwrap_or_default();
        let family = FAMILIES.iter().find(|(start, _)| name.starts_with(start) && self.kind != ProviderKind::Ollama);
        let is_hosted = self.kind != ProviderKind::Ollama && self.endpoint.base_url == own_url(self.kind);
        self.context.or(family.map(|(_, tokens)| *tokens)).unwrap_or(if is_hosted { 128_000 } else { 32_768 })
    }

    /// Whether Ollama runs the model itself, and not in its cloud. It may have been added as a compatible server.
    pub(crate) fn runs_in_ollama(&self) -> bool {
        let host = self.endpoint.host();
        (self.kind == ProviderKind::Ollama || host.ends_with(":11434"))
            && !self.model.ends_with("cloud")
            && host != "ollama.com"
    }

    pub(crate) fn headers(&self) -> Headers {
        let key_as = |name| self.endpoint.api_key().map(|key| (name, key));
        let headers = match self.kind {
            ProviderKind::Gemini => vec![key_as("x-goog-api-key")],
            ProviderKind::Anthropic => vec![
                Some(("anthropic-version", "2023-06-01")),
                Some(("anthropic-dangerous-direct-browser-access", "true")),
                key_as("x-api-key"),
            ],
            _ => return self.endpoint.bearer(),
        };
        headers.into_iter().flatten().map(|(name, value)| (name.into(), value.into())).collect()
    }

    /// Addresses and signs a body that is already in this provider's format.
    pub(crate) fn request(&self, mut body: Value, stream: bool) -> Request {
        let path = match self.kind {
            ProviderKind::Gemini => {
                let method = if stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
                format!("models/{}:{method}", self.model.trim_start_matches("models/"))
            }
            ProviderKind::Anthropic => "messages".into(),
            _ => "chat/completions".into(),
        };
        if self.kind != ProviderKind::Gemini {
            body["model"] = self.model.as_str().into();
            body["stream"] = stream.into();
        }
        Request::post(format!("{}/{path}", self.endpoint.base_url), self.headers(), body)
    }

    /// Asks for one JSON object of this schema, and gives the text of the answer.
    pub(crate) async fn ask_for_json(
        &self,
        http: &dyn Http,
        system: &str,
        prompt: &str,
        schema: Value,
        usage: &mut Usage,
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
        *usage = usage_in(&reply);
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
