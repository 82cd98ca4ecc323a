//! A model's server: its address and key, how it words a refusal, and the retries that every model API expects.

use crate::ModelError;
use crate::http::{BodyError, Headers, Http, Request, Response, within};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Host, Url};

const FIRST_PAUSE_MS: u32 = 500;
const MAX_QUOTED_CHARS: usize = 300;
const MAX_JSON_MIB: usize = 16;
const REFUSAL_MS: u32 = 5000;
/// How each service says that a conversation does not fit.
const TOO_LONG: [&str; 12] = [
    "context_length_exceeded",
    "maximum context length",
    "than the context length",
    "exceed context limit",
    "maximum prompt length",
    "input is too long",
    "reduce the length of the messages",
    "context size",
    "context window",
    "prompt is too long",
    "exceeds the maximum number of tokens",
    "request_too_large",
];

/// A failed attempt, and the pause that the server asked for.
pub(crate) struct Setback {
    pub error: ModelError,
    pub asked_ms: Option<u32>,
}

impl From<ModelError> for Setback {
    fn from(error: ModelError) -> Self {
        Self { error, asked_ms: None }
    }
}

pub(crate) struct Retries {
    pub most: u32,
    /// A server that asks for a longer pause gets no retry.
    pub longest_pause_ms: u32,
}

impl Retries {
    /// The pause before another attempt, if one is worth making after `made` retries.
    pub fn pause_ms(&self, setback: &Setback, made: u32) -> Option<u32> {
        let most = match setback.error {
            ModelError::Refused { status: 408 | 429 | 500.., .. } | ModelError::Unreachable { .. } => self.most,
            // These may be paid for each time.
            ModelError::Cut { .. } | ModelError::BrokeOff { .. } => self.most.min(2),
            ModelError::Stalled { .. } => 1,
            _ => 0,
        };
        Some(setback.asked_ms.unwrap_or(FIRST_PAUSE_MS << made))
            .filter(|ms| made < most && *ms <= self.longest_pause_ms)
    }
}

/// A server, and the key that it is sent. A key is stored with its address, so it never follows a change of address.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub base_url: String,
    api_key: Option<String>,
}

impl Endpoint {
    pub fn new(base_url: &str, api_key: Option<String>) -> Result<Self, ModelError> {
        let refuse = |why: &str| Err(ModelError::Settings(why.into()));
        let url = Url::parse(base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let Some(url) = url else { return refuse("base_url must be an http or https address.") };
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return refuse("base_url must have no user, password, query or fragment. Give a key as api_key.");
        }
        let api_key = api_key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if let Some(key) = &api_key {
            if key.len() > 4096 || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
                return refuse("api_key must be one word of at most 4,096 ASCII characters. Copy it again.");
            }
            if url.scheme() == "http" && !is_loopback(&url) {
                return refuse("An api_key is sent only over https or to this machine. Use an https base_url.");
            }
        }
        Ok(Self { base_url: url.as_str().trim_end_matches('/').to_owned(), api_key })
    }

    pub fn api_key(&self) -> Option<&str> {
        self.api_key.as_deref()
    }

    pub(crate) fn bearer(&self) -> Headers {
        self.api_key.iter().map(|key| ("authorization".into(), format!("Bearer {key}"))).collect()
    }

    /// The address, and whether there is a key, for people to read.
    pub fn describe(&self) -> String {
        format!("{} ({})", self.base_url, if self.api_key.is_some() { "with a key" } else { "no key" })
    }

    /// The host and port.
    pub fn host(&self) -> String {
        self.base_url.split('/').nth(2).unwrap_or_default().to_owned()
    }

    pub fn is_on_this_machine(&self) -> bool {
        Url::parse(&self.base_url).is_ok_and(|url| is_loopback(&url))
    }

    /// Sends a request and gives the JSON of its answer. Rate limits, server errors and lost connections are retried.
    pub async fn send(&self, http: &dyn Http, request: &Request, timeout_ms: u32) -> Result<Value, ModelError> {
        const RETRIES: Retries = Retries { most: 2, longest_pause_ms: 10_000 };
        let mut made = 0;
        loop {
            let attempt = async { Ok::<_, Setback>(self.json(self.open(http, request).await?).await?) };
            let setback = match within(http, timeout_ms, attempt).await {
                Some(Ok(json)) => return Ok(json),
                Some(Err(setback)) => setback,
                None => return Err(ModelError::TooSlow { host: self.host(), seconds: timeout_ms / 1000 }),
            };
            http.pause(RETRIES.pause_ms(&setback, made).ok_or(setback.error)?).await;
            made += 1;
        }
    }

    /// One attempt, up to the headers of an answer that is not a refusal.
    pub(crate) async fn open(&self, http: &dyn Http, request: &Request) -> Result<Response, Setback> {
        let host = self.host();
        let Some(mut response) = http.open(request).await else { return Err(ModelError::Unreachable { host }.into()) };
        let status = response.status;
        if (200..300).contains(&status) {
            return Ok(response);
        }
        let body = within(http, REFUSAL_MS, response.text(1 << 20)).await.and_then(Result::ok).unwrap_or_default();
        let said = self.complaint(&body);
        let error = if status == 413 || status != 429 && is_too_long(&body) {
            ModelError::TooLong { host, said }
        } else {
            ModelError::Refused { host, status, said }
        };
        Err(Setback { error, asked_ms: asked_pause_ms(&response, &body) })
    }

    pub(crate) async fn json(&self, mut response: Response) -> Result<Value, ModelError> {
        let text = response.text(MAX_JSON_MIB << 20).await.map_err(|error| match error {
            BodyError::Broken => ModelError::Cut { host: self.host() },
            BodyError::TooBig => ModelError::TooBig { host: self.host(), mib: MAX_JSON_MIB },
        })?;
        serde_json::from_str(&text).map_err(|_| ModelError::Malformed("it is not JSON"))
    }

    /// What an error's body says, wherever this API puts it. Some servers repeat the key there.
    pub fn complaint(&self, body: &str) -> String {
        const PLACES: [&str; 8] = [
            // OpenRouter's own message is only "Provider returned error".
            "/error/metadata/raw",
            "/error/message",
            "/error",
            "/errors/0/message",
            "/message",
            "/detail/0/msg",
            "/detail/message",
            "/detail",
        ];
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let said = PLACES.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body);
        let said = self.api_key().map_or_else(|| said.to_owned(), |key| said.replace(key, "<key>"));
        said.trim().chars().take(MAX_QUOTED_CHARS).collect()
    }
}

pub(crate) fn is_too_long(refusal: &str) -> bool {
    let refusal = refusal.to_lowercase();
    TOO_LONG.iter().any(|words| refusal.contains(words))
}

fn asked_pause_ms(response: &Response, body: &str) -> Option<u32> {
    let number = |header| response.header(header)?.trim().parse::<f64>().ok();
    // Gemini asks in the body.
    let in_body = || {
        let json: Value = serde_json::from_str(body).ok()?;
        let delay = json["error"]["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
        delay.trim_end_matches('s').parse::<f64>().ok()
    };
    let seconds = number("retry-after").or_else(in_body);
    number("retry-after-ms").or(seconds.map(|seconds| seconds * 1000.0)).map(|ms| ms as u32)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// A model's id, which goes into a URL path or a command line.
pub(crate) fn model_name(name: &str) -> Result<String, ModelError> {
    let name = name.trim();
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@+".contains(c));
    if plain && (1..=200).contains(&name.len()) && !name.starts_with('-') && !name.contains("..") {
        return Ok(name.to_owned());
    }
    Err(ModelError::Settings("model must be an id of letters, digits and -_.:/@+, such as gpt-5-mini.".into()))
}
