//! An MCP client over HTTP, in each of its three styles: stateless, with a session, and the first one, HTTP+SSE.

use crate::saved::Server;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures::lock::Mutex;
use serde_json::{Value, json};
use std::cell::Cell;
use tabwire_models::http::{BodyError, Headers, Http, Request, Response};
use tabwire_models::{Fetch, sse::Events};
use tabwire_page::text;
use tabwire_protocol::VERSION;
use url::Url;

const STATELESS: &str = "2026-07-28";
const WITH_SESSION: &str = "2025-11-25";
const MAX_MIB: usize = 8;
/// An HTTP+SSE stream carries every answer of a session.
const MAX_STREAM_MIB: usize = 64;
const RESUME_MS: u32 = 1000;

/// Each completes "The server".
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum McpError {
    #[error("could not be reached")]
    Unreachable,
    #[error("answered {0} {1}{advice}", advice = advice(*.0))]
    Refused(u16, String),
    #[error("reported the error {0}")]
    Failed(String),
    #[error("gave no answer within {0} s")]
    TooSlow(u32),
    #[error("ended its answer early")]
    Cut,
    #[error("sent more than {MAX_MIB} MiB")]
    TooBig,
    #[error("does not speak MCP at that address")]
    NotMcp,
}

fn advice(status: u16) -> &'static str {
    match status {
        300..=399 => " (a redirect is not followed: give the final address)",
        401 => " (check its token; signing in with OAuth is not supported)",
        403 => " (check its token, and that it accepts requests from a chrome-extension:// origin)",
        _ => "",
    }
}

impl From<BodyError> for McpError {
    fn from(error: BodyError) -> Self {
        if error == BodyError::TooBig { Self::TooBig } else { Self::Cut }
    }
}

pub struct Client {
    server: Server,
    /// Where messages are posted.
    url: String,
    version: Option<String>,
    session: Option<String>,
    /// In HTTP+SSE, where the answers come. Requests take turns at it.
    stream: Option<Mutex<Events>>,
    last_id: Cell<u64>,
}

impl Client {
    /// Tries the styles from the newest to the oldest.
    pub async fn connect(server: &Server) -> Result<Self, McpError> {
        let (url, version) = (server.whole_url(), Some(STATELESS.into()));
        let mut client =
            Self { server: server.clone(), url, version, session: None, stream: None, last_id: Cell::new(0) };
        match client.request("server/discover", json!({}), Vec::new()).await {
            Ok(found) if found["supportedVersions"].as_array().is_some_and(|all| all.contains(&STATELESS.into())) => {
                return Ok(client);
            }
            Err(error @ (McpError::Unreachable | McpError::Refused(401, _))) => return Err(error),
            _ => client.version = None,
        }
        match client.initialize().await {
            Err(error @ McpError::Refused(400 | 404 | 405, _)) => {
                client.open_stream().await.map_err(|_| error)?;
                client.initialize().await?;
            }
            done => done?,
        }
        Ok(client)
    }

    async fn initialize(&mut self) -> Result<(), McpError> {
        let params = json!({"protocolVersion": WITH_SESSION, "capabilities": {}, "clientInfo": client_info()});
        let (agreed, session) = self.exchange("initialize", params, Vec::new()).await?;
        let version = agreed["protocolVersion"].as_str().filter(|it| it.bytes().all(|byte| byte.is_ascii_graphic()));
        (self.version, self.session) = (Some(version.ok_or(McpError::NotMcp)?.into()), session);
        self.post(json!({"method": "notifications/initialized"}), Vec::new()).await.map(drop)
    }

    async fn open_stream(&mut self) -> Result<(), McpError> {
        let request = Request::get(self.url.clone(), self.headers("text/event-stream"));
        let mut events = Events::new(self.open(&request).await?, MAX_STREAM_MIB << 20);
        let first = events.next().await?.filter(|event| event.name == "endpoint").ok_or(McpError::NotMcp)?;
        let own = Url::parse(&self.url).map_err(|_| McpError::NotMcp)?;
        // The token must not follow it to another origin.
        let endpoint = own.join(&first.data).ok().filter(|url| url.origin() == own.origin());
        (self.url, self.stream) = (endpoint.ok_or(McpError::NotMcp)?.into(), Some(Mutex::new(events)));
        Ok(())
    }

    fn is_stateless(&self) -> bool {
        self.version.as_deref() == Some(STATELESS)
    }

    fn headers(&self, accept: &str) -> Headers {
        let own = [
            ("accept", Some(accept)),
            ("mcp-protocol-version", self.version.as_deref()),
            ("mcp-session-id", self.session.as_deref()),
        ];
        own.into_iter()
            .filter_map(|(name, value)| Some((name.into(), value?.into())))
            .chain(self.server.credential())
            .collect()
    }

    /// The server's own words, without the token, on one line.
    fn quote(&self, said: &str) -> String {
        text::quote(&text::tidy(&self.server.without_token(said)), 300)
    }

    async fn open(&self, request: &Request) -> Result<Response, McpError> {
        let mut response = Fetch.open(request).await.ok_or(McpError::Unreachable)?;
        if (200..300).contains(&response.status) {
            return Ok(response);
        }
        let body = response.text(1 << 16).await.unwrap_or_default();
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        Err(McpError::Refused(response.status, self.quote(json["error"]["message"].as_str().unwrap_or(&body))))
    }

    fn posting(&self, mut message: Value, more: Headers) -> Request {
        message["jsonrpc"] = "2.0".into();
        let headers = [self.headers("application/json, text/event-stream"), more].concat();
        Request::post(self.url.clone(), headers, message)
    }

    async fn post(&self, message: Value, more: Headers) -> Result<Response, McpError> {
        self.open(&self.posting(message, more)).await
    }

    /// It is sent once and never again, since a tool could then run twice.
    pub async fn request(&self, method: &str, params: Value, headers: Headers) -> Result<Value, McpError> {
        Ok(self.exchange(method, params, headers).await?.0)
    }

    /// Gives the result, and the session that came with it.
    async fn exchange(
        &self,
        method: &str,
        mut params: Value,
        mut headers: Headers,
    ) -> Result<(Value, Option<String>), McpError> {
        if self.is_stateless() {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
            headers.push(("mcp-method".into(), method.into()));
        }
        let mut stream = match &self.stream {
            Some(stream) => Some(stream.lock().await),
            None => None,
        };
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        // A stateless server takes the closed connection for a cancellation, and `initialize` must get none.
        let mut awaited = Awaited { client: self, id: (!self.is_stateless() && method != "initialize").then_some(id) };
        let posted = self.post(json!({"id": id, "method": method, "params": params}), headers).await;
        let mut response = posted.inspect_err(|_| awaited.id = None)?;
        let session = response.header("mcp-session-id").map(String::from);
        let mut answer = match &mut stream {
            Some(events) => self.answer_in(events, id).await?,
            None if response.is("text/event-stream") => self.follow(response, id, session.as_deref()).await?,
            None => serde_json::from_str(&response.text(MAX_MIB << 20).await?).map_err(|_| McpError::NotMcp)?,
        };
        awaited.id = None;
        if let Some(error) = answer.get("error").filter(|error| !error.is_null()) {
            return Err(McpError::Failed(self.quote(error["message"].as_str().unwrap_or_default())));
        }
        Ok((answer.get_mut("result").map(Value::take).filter(Value::is_object).ok_or(McpError::NotMcp)?, session))
    }

    /// A server with sessions may end a stream before its answer, and give the rest to a GET. That runs nothing again.
    async fn follow(&self, mut response: Response, id: u64, new_session: Option<&str>) -> Result<Value, McpError> {
        let (mut last_id, mut pause_ms) = (None, RESUME_MS);
        loop {
            let mut events = Events::new(response, MAX_MIB << 20);
            match self.answer_in(&mut events, id).await {
                Err(McpError::Cut) if !self.is_stateless() => {}
                ended => return ended,
            }
            (last_id, pause_ms) = (events.last_id.or(last_id), events.retry_ms.unwrap_or(pause_ms));
            let mut headers = self.headers("text/event-stream");
            headers.push(("last-event-id".into(), last_id.clone().ok_or(McpError::Cut)?));
            headers
                .extend(new_session.filter(|_| self.session.is_none()).map(|it| ("mcp-session-id".into(), it.into())));
            Fetch.pause(pause_ms.clamp(100, 30_000)).await;
            // A refusal now must not pass for one of the request, which was accepted.
            let resumed = self.open(&Request::get(self.url.clone(), headers)).await.ok();
            response = resumed.filter(|resumed| resumed.is("text/event-stream")).ok_or(McpError::Cut)?;
        }
    }

    /// The server may ask things meanwhile, and waits until it is answered.
    async fn answer_in(&self, events: &mut Events, id: u64) -> Result<Value, McpError> {
        loop {
            let event = events.next().await?.ok_or(McpError::Cut)?;
            let message: Value = serde_json::from_str(&event.data).unwrap_or_default();
            let reply = match (message["method"].as_str(), &message["id"]) {
                (None, own) if *own == id => return Ok(message),
                (None, _) | (_, Value::Null) => continue,
                (Some("ping"), asked) => json!({"id": asked, "result": {}}),
                (_, asked) => json!({"id": asked, "error": {"code": -32601, "message": "tabwire does not offer this"}}),
            };
            let _ = self.post(reply, Vec::new()).await;
        }
    }

    pub async fn call(&self, name: &str, schema: &Value, arguments: &Value) -> Result<Value, McpError> {
        let mut headers = Vec::new();
        if self.is_stateless() {
            headers.push(("mcp-name".into(), name.into()));
            mirror(schema, arguments, &mut headers);
        }
        self.request("tools/call", json!({"name": name, "arguments": arguments}), headers).await
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if self.session.is_some() {
            let request = Request::get(self.url.clone(), self.headers("application/json, text/event-stream"));
            Fetch::send_off(Request { method: "DELETE", ..request });
        }
    }
}

/// A request that has no answer yet. If it is given up, for its time limit or by a stop, the server is told.
struct Awaited<'a> {
    client: &'a Client,
    id: Option<u64>,
}

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            let cancelled = json!({"method": "notifications/cancelled", "params": {"requestId": id}});
            Fetch::send_off(self.client.posting(cancelled, Vec::new()));
        }
    }
}

fn client_info() -> Value {
    json!({"name": "tabwire", "version": VERSION})
}

/// A stateless server may want some arguments in headers as well, for its gateway to route by.
fn mirror(schema: &Value, arguments: &Value, headers: &mut Headers) {
    for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
        let Some(value) = arguments.get(name).filter(|value| !value.is_null()) else { continue };
        mirror(schema, value, headers);
        if let Some(header) = schema["x-mcp-header"].as_str().filter(|name| crate::saved::is_header_name(name)) {
            let value = value.as_str().map_or_else(|| value.to_string(), String::from);
            let is_plain = value.trim() == value && value.bytes().all(|byte| (b' '..=b'~').contains(&byte));
            let value = if is_plain && !value.starts_with("=?base64?") {
                value
            } else {
                format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
            };
            headers.push((format!("mcp-param-{}", header.to_lowercase()), value));
        }
    }
}
