//! JSON over HTTP, with the retries that every model API expects.

use crate::ModelError;
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Host, Url};

const RETRIES: u32 = 2;
const FIRST_PAUSE_MS: u32 = 500;
/// A server that asks for a longer pause gets no retry.
const LONGEST_PAUSE_MS: u32 = 10_000;
const MAX_QUOTED_CHARS: usize = 200;

/// A POST of JSON.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

#[derive(Debug, Clone, Default)]
pub struct Response {
    pub status: u16,
    /// The `retry-after` header.
    pub retry_after: Option<String>,
    /// The `retry-after-ms` header.
    pub retry_after_ms: Option<String>,
    pub body: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NoResponse {
    Unreachable,
    TimedOut,
}

#[async_trait(?Send)]
pub trait Http {
    /// Sends no cookies and follows no redirect, so that the key and the page text reach only the approved host.
    async fn post(&self, request: &Request, timeout_ms: u32) -> Result<Response, NoResponse>;

    async fn pause(&self, ms: u32);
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

    pub(crate) fn bearer(&self) -> Vec<(&'static str, String)> {
        self.api_key.iter().map(|key| ("authorization", format!("Bearer {key}"))).collect()
    }

    /// The address, and whether there is a key, for people to read.
    pub fn describe(&self) -> String {
        format!("{} ({})", self.base_url, if self.api_key.is_some() { "with a key" } else { "no key" })
    }

    /// Sends a request and gives the JSON of its answer. Rate limits, server errors and lost connections are retried.
    pub async fn send(&self, http: &dyn Http, request: &Request, timeout_ms: u32) -> Result<Value, ModelError> {
        let host = self.base_url.split('/').nth(2).unwrap_or_default().to_owned();
        let mut attempt = 0;
        loop {
            let usual_pause = FIRST_PAUSE_MS << attempt;
            let (error, pause) = match http.post(request, timeout_ms).await {
                Ok(Response { status: 200..300, body, .. }) => {
                    return serde_json::from_str(&body).map_err(|_| ModelError::Malformed("it is not JSON"));
                }
                Ok(response) => {
                    let passing = matches!(response.status, 408 | 429 | 500..);
                    let said = self.complaint(&response.body);
                    let error = ModelError::Refused { host: host.clone(), status: response.status, said };
                    (error, passing.then(|| response.asked_pause_ms().unwrap_or(usual_pause)))
                }
                Err(NoResponse::Unreachable) => (ModelError::Unreachable { host: host.clone() }, Some(usual_pause)),
                Err(NoResponse::TimedOut) => return Err(ModelError::TooSlow { host, seconds: timeout_ms / 1000 }),
            };
            match pause {
                Some(ms) if attempt < RETRIES && ms <= LONGEST_PAUSE_MS => http.pause(ms).await,
                _ => return Err(error),
            }
            attempt += 1;
        }
    }

    /// What an error's body says, wherever this API puts it. Some servers repeat the key there.
    fn complaint(&self, body: &str) -> String {
        const PLACES: [&str; 7] = [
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

impl Response {
    fn asked_pause_ms(&self) -> Option<u32> {
        let number = |header: &Option<String>| header.as_ref()?.trim().parse::<f64>().ok();
        number(&self.retry_after_ms).or(number(&self.retry_after).map(|seconds| seconds * 1000.0)).map(|ms| ms as u32)
    }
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
