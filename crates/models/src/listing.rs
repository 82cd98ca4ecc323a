//! Which models a server has, and how much each can read.

use crate::http::{Http, Request};
use crate::{ModelError, Provider};
use serde_json::{Value, json};
use tabwire_protocol::{tools::ProviderKind, usage::ListedModel};
use url::form_urlencoded::byte_serialize;

const TIMEOUT_MS: u32 = 15_000;
const LOAD_MS: u32 = 300_000;
/// What Ollama gives a model on most computers.
const OLLAMA_CONTEXT: u32 = 4096;
const MAX_PAGES: usize = 10;
/// OpenAI lists its other kinds of model among those that chat, and marks none.
const NOT_CHAT: [&str; 9] =
    ["embed", "whisper", "tts", "dall-e", "moderation", "transcribe", "realtime", "gpt-image", "sora"];
/// Where Anthropic, Gemini, OpenRouter, Groq, vLLM, Mistral and llama.cpp give the context size.
const CONTEXT: [&str; 7] = [
    "/max_input_tokens",
    "/inputTokenLimit",
    "/context_length",
    "/context_window",
    "/max_model_len",
    "/max_context_length",
    "/meta/n_ctx",
];

fn tokens(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok().filter(|tokens| *tokens > 0)
}

fn listed(model: &Value) -> Option<ListedModel> {
    let id = model["id"].as_str().or(model["name"].as_str())?.trim_start_matches("models/");
    let methods = model["supportedGenerationMethods"].as_array();
    let chats = methods.is_none_or(|methods| methods.iter().any(|method| method == "generateContent"));
    let context_tokens = CONTEXT.iter().find_map(|place| tokens(model.pointer(place)?));
    (chats && !NOT_CHAT.iter().any(|word| id.contains(word))).then(|| ListedModel { id: id.into(), context_tokens })
}

impl Provider {
    async fn get(&self, http: &dyn Http, url: String) -> Result<Value, ModelError> {
        self.endpoint.send(http, &Request::get(url, self.headers()), TIMEOUT_MS).await
    }

    /// The models that can chat, by name.
    pub async fn models(&self, http: &dyn Http) -> Result<Vec<ListedModel>, ModelError> {
        if self.is_demo() {
            return Ok(vec![ListedModel { id: self.model.clone(), context_tokens: None }]);
        }
        let (mut models, mut query) = (Vec::new(), String::new());
        for _ in 0..MAX_PAGES {
            let page = self.get(http, format!("{}/models{query}", self.endpoint.base_url)).await?;
            // Ollama's list is null until a model has been pulled.
            let list = page.get("data").or(page.get("models")).unwrap_or(&page);
            if !list.is_array() && !list.is_null() {
                return Err(ModelError::Malformed("it is not a list of models"));
            }
            models.extend(list.as_array().into_iter().flatten().filter_map(listed));
            let (name, next) = match self.kind {
                ProviderKind::Gemini => ("pageToken", page["nextPageToken"].as_str()),
                _ => ("after_id", page["last_id"].as_str().filter(|_| page["has_more"] == true)),
            };
            let Some(next) = next.filter(|next| !next.is_empty()) else { break };
            query = format!("?{name}={}", byte_serialize(next.as_bytes()).collect::<String>());
        }
        models.sort_by(|a, b| a.id.cmp(&b.id));
        models.dedup_by(|a, b| a.id == b.id);
        Ok(models)
    }

    /// How many tokens a request and its answer may have. Other servers refuse what does not fit, but Ollama drops it
    /// without a word, and its size changes with its settings. So it is asked each time.
    pub async fn usable_context(&self, http: &dyn Http) -> u32 {
        if !self.runs_in_ollama() {
            return self.context_tokens();
        }
        [self.ask_context(http).await, self.context].into_iter().flatten().min().unwrap_or(OLLAMA_CONTEXT)
    }

    /// Ollama knows the size only while the model is loaded. A request with no prompt loads it.
    async fn ask_ollama(&self, http: &dyn Http, root: &str) -> Option<u32> {
        let names = [self.model.clone(), format!("{}:latest", self.model)];
        let is_model =
            |it: &&Value| names.iter().any(|name| it["name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(name)));
        let size = |loaded: Value| tokens(&loaded["models"].as_array()?.iter().find(is_model)?["context_length"]);
        if let Some(known) = size(self.get(http, format!("{root}/api/ps")).await.ok()?) {
            return Some(known);
        }
        let load = Request::post(
            format!("{root}/api/generate"),
            self.headers(),
            json!({"model": self.model, "stream": false}),
        );
        self.endpoint.send(http, &load, LOAD_MS).await.ok()?;
        size(self.get(http, format!("{root}/api/ps")).await.ok()?)
    }

    /// Asks the server for the model's context size.
    pub async fn ask_context(&self, http: &dyn Http) -> Option<u32> {
        let root = self.endpoint.base_url.trim_end_matches("/v1");
        if self.runs_in_ollama() {
            return self.ask_ollama(http, root).await;
        }
        let models = self.models(http).await.unwrap_or_default();
        let listed = models.into_iter().find(|model| model.id == self.model).and_then(|model| model.context_tokens);
        if listed.is_some() || !self.endpoint.is_on_this_machine() {
            return listed;
        }
        tokens(&self.get(http, format!("{root}/props")).await.ok()?["default_generation_settings"]["n_ctx"])
    }
}
