//! A server of canned answers, on which no time passes: a deadline runs out as soon as something waits.

use crate::http::{BodyError, Headers, Http, Request, Response};
use async_trait::async_trait;
use futures::stream::{self, StreamExt};
use serde_json::Value;
use std::cell::RefCell;

#[derive(Clone)]
pub struct Canned {
    status: u16,
    headers: Headers,
    chunks: Vec<Result<Vec<u8>, BodyError>>,
    stays_open: bool,
}

pub fn response(status: u16, body: Value) -> Canned {
    Canned { status, ..stream(body.to_string().as_bytes(), usize::MAX) }.with("content-type", "application/json")
}

pub fn stream(body: &[u8], chunk_bytes: usize) -> Canned {
    Canned { status: 200, chunks: body.chunks(chunk_bytes).map(|it| Ok(it.to_vec())).collect(), ..Canned::UNREACHABLE }
}

impl Canned {
    pub const UNREACHABLE: Self = Self { status: 0, headers: Vec::new(), chunks: Vec::new(), stays_open: false };

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn then_silent(self) -> Self {
        Self { stays_open: true, ..self }
    }

    pub fn then_broken(mut self) -> Self {
        self.chunks.push(Err(BodyError::Broken));
        self
    }
}

#[derive(Default)]
pub struct Server {
    answers: RefCell<Vec<Canned>>,
    pub requests: RefCell<Vec<Request>>,
    pub pauses: RefCell<Vec<u32>>,
}

impl Server {
    pub fn new(answers: Vec<Canned>) -> Self {
        Self { answers: answers.into(), ..Self::default() }
    }
}

#[async_trait(?Send)]
impl Http for Server {
    async fn open(&self, request: &Request) -> Option<Response> {
        self.requests.borrow_mut().push(request.clone());
        let Canned { status, headers, chunks, stays_open } = self.answers.borrow_mut().remove(0);
        let body = stream::iter(chunks).chain(stream::pending().take(stays_open.into()));
        (status != 0).then(|| Response { status, headers, body: body.boxed_local() })
    }

    async fn pause(&self, ms: u32) {
        self.pauses.borrow_mut().push(ms);
    }
}
