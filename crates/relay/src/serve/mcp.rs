//! `/mcp`: the MCP handler over streamable HTTP, with or without a session.

use super::{
    door::{Refusal, Visitor},
    http::{Request, Response},
};
use crate::{
    client::{self, MAX_CALL_BYTES},
    errands::Folders,
    home::Home,
    mcp,
};
use http_body_util::BodyExt;
use hyper::body::Body;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

/// As long as a named agent may be idle.
const IDLE_SESSION: Duration = Duration::from_secs(30 * 60);
const MAX_IDLE_HANDLERS: usize = 64;
const DRAIN_LIMIT: Duration = Duration::from_secs(10);

/// An agent and the profile that it asked for.
type Address = (String, Option<String>);

pub struct Endpoint {
    options: client::Options,
    sessions: Arc<LocalSessionManager>,
    /// A named agent's requests share a handler, which keeps its choice of browser and its connections.
    named: Mutex<HashMap<Address, Arc<mcp::Server>>>,
}

impl Endpoint {
    pub fn new(home: Home, folders: Folders) -> Self {
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(IDLE_SESSION);
        let options = client::Options { home, folders, profile: None, private: None, structured: false };
        Self { options, sessions: Arc::new(sessions), named: Mutex::default() }
    }

    pub async fn answer(&self, request: Request, Visitor { agent, profile, .. }: Visitor) -> Result<Response, Refusal> {
        if request.body().size_hint().lower() > MAX_CALL_BYTES as u64 {
            // A client that is cut off while it writes never sees why.
            let mut body = request.into_body();
            let _ = tokio::time::timeout(DRAIN_LIMIT, async { while let Some(Ok(_)) = body.frame().await {} }).await;
            return Err(Refusal::TooLarge(MAX_CALL_BYTES >> 20));
        }
        let headers = request.headers();
        let is_stateless_call =
            !headers.contains_key("mcp-session-id") && headers.get("mcp-method").is_some_and(|it| it == "tools/call");
        if is_stateless_call && agent.is_none() {
            return Err(Refusal::NoAgent);
        }
        let options = client::Options { profile, ..self.options.clone() };
        let named = agent.map(|agent| self.handler_for(agent, &options));
        let handler = move || Ok(named.clone().unwrap_or_else(|| Arc::new(mcp::Server::new(options.clone(), None))));
        // The door has checked the host.
        let config =
            StreamableHttpServerConfig::default().disable_allowed_hosts().with_max_request_body_bytes(MAX_CALL_BYTES);
        Ok(StreamableHttpService::new(handler, self.sessions.clone(), config).handle(request).await)
    }

    fn handler_for(&self, agent: String, options: &client::Options) -> Arc<mcp::Server> {
        let mut named = self.named.lock().expect("nothing panics while it holds the handlers");
        if named.len() > MAX_IDLE_HANDLERS {
            named.retain(|(name, _), handler| *name == agent || Arc::strong_count(handler) > 1);
        }
        let entry = named.entry((agent.clone(), options.profile.clone()));
        entry.or_insert_with(|| Arc::new(mcp::Server::new(options.clone(), Some(agent)))).clone()
    }
}
