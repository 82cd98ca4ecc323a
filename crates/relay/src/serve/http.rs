//! Accepts connections, and sends each request through the door to its endpoint.

use super::{
    Server, devtools,
    door::{self, Refusal, Visitor},
    link,
    tokens::Purpose,
};
use crate::{client::browsers, process};
use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{
    body::{Bytes, Incoming},
    header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::{Value, json};
use std::{convert::Infallible, sync::Arc, time::Duration};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::mpsc,
};

/// How long a connection may take to send a request's head. Clients keep idle ones for less than this.
const HEAD_LIMIT: Duration = Duration::from_secs(120);

pub type Request = hyper::Request<Incoming>;
pub type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// A token that a connection has shown, which must stay valid for as long as that is open.
#[derive(Clone)]
pub struct Pass(Purpose, String);

impl Server {
    pub async fn revocation_of(&self, Pass(purpose, token): &Pass) {
        let _ = self.tokens.subscribe().wait_for(|tokens| !tokens.admit(*purpose, token)).await;
    }
}

pub(super) async fn accept(server: Arc<Server>, listener: TcpListener) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(serve(server.clone(), stream))),
            // Out of descriptors, most likely: the clients that we have carry on.
            Err(_) => tokio::time::sleep(process::POLL).await,
        }
    }
}

async fn serve(server: Arc<Server>, stream: TcpStream) {
    let _ = stream.set_nodelay(true);
    let (shown, mut passes) = mpsc::channel(1);
    let service = service_fn(|request| {
        let (server, shown) = (server.clone(), shown.clone());
        async move { Ok::<_, Infallible>(route(server, request, shown).await.unwrap_or_else(refuse)) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_LIMIT);
    let revoked = async {
        let mut latest = passes.recv().await;
        while let Some(pass) = &latest {
            tokio::select! {
                () = server.revocation_of(pass) => return,
                next = passes.recv() => latest = next,
            }
        }
    };
    tokio::select! {
        _ = builder.serve_connection(TokioIo::new(stream), service).with_upgrades() => {}
        () = revoked => {}
    }
}

async fn route(server: Arc<Server>, request: Request, shown: mpsc::Sender<Pass>) -> Result<Response, Refusal> {
    door::check_host(request.headers())?;
    let path = request.uri().path().trim_end_matches('/').to_owned();
    let extension = link::extension_id(&server, request.headers()).filter(|_| path == "/ws");
    if extension.is_none() {
        door::check_origin(request.headers(), server.port)?;
    }
    let purpose = match &*path {
        "/health" => {
            return Ok(json(&json!({"connected": !browsers::survey(&server.home).await.connected.is_empty()})));
        }
        "/mcp" => Purpose::Mcp,
        "/ws" => Purpose::Pairing,
        _ => Purpose::Devtools,
    };
    let visitor = Visitor::of(request.uri(), request.headers());
    if !server.tokens.borrow().admit(purpose, &visitor.token) {
        return Err(Refusal::Token(purpose));
    }
    let pass = Pass(purpose, visitor.token.clone());
    let _ = shown.send(pass.clone()).await;
    match &*path {
        "/mcp" => server.mcp.answer(request, visitor).await,
        "/ws" => link::open(server, request, extension.ok_or(Refusal::ForeignOrigin)?, pass),
        "/devtools" => devtools::open(server, request, visitor, pass).await,
        "/json/version" | "/devtools/json/version" => Ok(devtools::version(&server, &visitor)),
        _ => Err(Refusal::NoPath),
    }
}

pub fn json(value: &Value) -> Response {
    let mut response = Response::new(Full::from(value.to_string()).boxed());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

fn refuse(refusal: Refusal) -> Response {
    let mut response = json(&json!({"error": refusal.to_string()}));
    *response.status_mut() = refusal.status();
    if let Refusal::Token(_) = refusal {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}
