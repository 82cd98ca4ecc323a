//! HTTP with a streamed body, as little of it as model APIs and MCP servers need.

use async_trait::async_trait;
use futures::future::{Either, select};
use futures::stream::{LocalBoxStream, StreamExt};
use serde_json::Value;
use std::pin::pin;

/// Names are in lower case.
pub type Headers = Vec<(String, String)>;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub method: &'static str,
    pub url: String,
    pub headers: Headers,
    /// Null for none. A string is sent as it is.
    pub body: Value,
}

impl Request {
    pub fn get(url: String, headers: Headers) -> Self {
        Self { method: "GET", url, headers, body: Value::Null }
    }

    pub fn post(url: String, mut headers: Headers, body: Value) -> Self {
        headers.push(("content-type".into(), "application/json".into()));
        Self { method: "POST", url, headers, body }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BodyError {
    /// The connection was lost.
    Broken,
    TooBig,
}

/// Dropping it ends the request.
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: LocalBoxStream<'static, Result<Vec<u8>, BodyError>>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn is(&self, media_type: &str) -> bool {
        self.header("content-type").is_some_and(|given| given.to_ascii_lowercase().starts_with(media_type))
    }

    pub async fn text(&mut self, max_bytes: usize) -> Result<String, BodyError> {
        Ok(String::from_utf8_lossy(&self.bytes(max_bytes).await?).into_owned())
    }

    pub async fn bytes(&mut self, max_bytes: usize) -> Result<Vec<u8>, BodyError> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.body.next().await {
            bytes.extend(chunk?);
            if bytes.len() > max_bytes {
                return Err(BodyError::TooBig);
            }
        }
        Ok(bytes)
    }
}

#[async_trait(?Send)]
pub trait Http {
    /// Sends no cookies. `None` means that the server could not be reached.
    async fn open(&self, request: &Request) -> Option<Response>;

    async fn pause(&self, ms: u32);
}

/// Gives `None` if the time runs out first.
pub async fn within<T>(http: &dyn Http, ms: u32, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), http.pause(ms)).await {
        Either::Left((done, _)) => Some(done),
        Either::Right(_) => None,
    }
}
