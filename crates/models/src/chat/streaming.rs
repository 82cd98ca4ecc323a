//! One call to a model: its attempts, their deadlines, and whether an answer is whole.

use super::turns::{Reader, arrange};
use super::{
    Chat, Completion, OnProgress, Opaque, Progress, Said, Stop, ToolCall, Usage, anthropic, demo, gemini, openai,
};
use crate::endpoint::{Retries, Setback};
use crate::http::{BodyError, Http, Request, within};
use crate::{ModelError, Provider, sse::Events};
use serde_json::Value;
use tabwire_protocol::tools::ProviderKind;

const RETRIES: Retries = Retries { most: 3, longest_pause_ms: 60_000 };
/// A model may load, read and reason for long before its first word.
const FIRST_WORD_SECONDS: u32 = 180;
const STALL_SECONDS: u32 = 60;
/// After the last word, only the usage is awaited.
const USAGE_SECONDS: u32 = 5;
const WHOLE_SECONDS: u32 = 1200;
const MAX_MIB: usize = 64;

/// An answer so far.
#[derive(Default)]
pub(super) struct Draft {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Each call's place in the provider's own numbering.
    pub places: Vec<Option<u64>>,
    pub opaque: Value,
    pub usage: Usage,
    /// Set once the provider has said that the answer is over.
    pub stop: Option<Stop>,
    /// Nothing more will follow.
    pub is_closed: bool,
    /// Why the provider gave up.
    pub fault: Option<String>,
}

impl Draft {
    pub fn say(&mut self, text: &Value, on: OnProgress) {
        if let Some(text) = text.as_str().filter(|text| !text.is_empty()) {
            self.text += text;
            on(Progress::Text(text));
        }
    }

    pub fn begin_call(&mut self, place: Option<u64>, id: &Value, name: &Value, on: OnProgress) {
        let [id, name] = [id, name].map(|it| it.as_str().unwrap_or_default().to_owned());
        on(Progress::Calling(&name));
        self.calls.push(ToolCall { id, name, arguments: String::new() });
        self.places.push(place);
    }

    fn complete(mut self, stop: Stop, author: String, turn: usize) -> Completion {
        if stop != Stop::Done {
            (self.calls, self.opaque) = Default::default();
        }
        for at in 0..self.calls.len() {
            let (earlier, rest) = self.calls.split_at_mut(at);
            if rest[0].id.is_empty() || earlier.iter().any(|call| call.id == rest[0].id) {
                rest[0].id = format!("call_{turn}_{at}");
            }
        }
        // Some servers say "stop" after calls, so the calls decide.
        let stop = if self.calls.is_empty() { stop } else { Stop::Calls };
        let opaque = (!self.opaque.is_null()).then_some(Opaque { author, parts: self.opaque });
        Completion { said: Said { text: self.text, calls: self.calls, opaque }, stop, usage: self.usage }
    }
}

/// Appends a piece of streamed text to a field.
pub(super) fn append(field: &mut Value, piece: &str) {
    match field {
        Value::String(text) => *text += piece,
        _ => *field = piece.into(),
    }
}

impl Provider {
    /// Streams one answer. Passing failures are retried, and dropping the future ends the request.
    pub async fn chat(&self, http: &dyn Http, chat: &Chat<'_>, on: OnProgress<'_>) -> Result<Completion, ModelError> {
        if self.is_demo() {
            return Ok(demo::answer(chat, on));
        }
        let author = format!("{} {} {}", self.kind.as_str(), self.endpoint.host(), self.model);
        let mut reader = Reader {
            author: &author,
            sees_images: self.kind != ProviderKind::DeepSeek,
            needs_plain_ids: self.kind == ProviderKind::Anthropic,
        };
        let (mut asks_usage, mut made) = (true, 0);
        loop {
            let turns = arrange(chat.messages, &reader);
            let body = match self.kind {
                ProviderKind::Anthropic => anthropic::body(self, chat, &turns),
                ProviderKind::Gemini => gemini::body(self, chat, &turns),
                _ => openai::body(self, chat, &turns, asks_usage),
            };
            let request = self.request(body, true);
            let setback = match within(http, WHOLE_SECONDS * 1000, self.attempt(http, &request, chat, on)).await {
                Some(Ok((draft, stop))) => return Ok(draft.complete(stop, author.clone(), chat.messages.len())),
                Some(Err(setback)) => setback,
                None => return Err(ModelError::TooSlow { host: self.endpoint.host(), seconds: WHOLE_SECONDS }),
            };
            // Compatible servers tell what they lack only by refusing it.
            if let ModelError::Refused { status: 400 | 404 | 422 | 500, said, .. } = &setback.error {
                let said = said.to_lowercase();
                let lacks_sight = ["image", "multimodal", "vision"].iter().any(|word| said.contains(word));
                if lacks_sight && std::mem::take(&mut reader.sees_images) && has_images(chat)
                    || said.contains("stream_options") && std::mem::take(&mut asks_usage)
                {
                    continue;
                }
            }
            let Some(in_ms) = RETRIES.pause_ms(&setback, made) else { return Err(setback.error) };
            on(Progress::Retrying { why: &setback.error, in_ms, billed: setback.error.may_be_billed() });
            http.pause(in_ms).await;
            made += 1;
        }
    }

    async fn attempt(
        &self,
        http: &dyn Http,
        request: &Request,
        chat: &Chat<'_>,
        on: OnProgress<'_>,
    ) -> Result<(Draft, Stop), Setback> {
        let (host, mut draft) = (self.endpoint.host(), Draft::default());
        let stalled = |seconds| ModelError::Stalled { host: host.clone(), seconds };
        let first = self.stall_seconds.unwrap_or(FIRST_WORD_SECONDS);
        let response = within(http, first * 1000, self.endpoint.open(http, request)).await.ok_or(stalled(first))??;
        if response.is("text/html") {
            return Err(ModelError::Malformed("it is a web page, so check base_url").into());
        }
        if response.is("application/json") {
            let whole = within(http, first * 1000, self.endpoint.json(response)).await.ok_or(stalled(first))??;
            self.read(&mut draft, &whole, chat, on)?;
            let stop = draft.stop.ok_or(ModelError::Malformed("it is not a stream of events"))?;
            return Ok((draft, stop));
        }
        let mut events = Events::new(response, MAX_MIB << 20);
        let ending = loop {
            let seconds = match draft.stop {
                Some(_) => USAGE_SECONDS,
                None if draft.text.is_empty() && draft.calls.is_empty() => first,
                None => self.stall_seconds.unwrap_or(STALL_SECONDS),
            };
            let received = within(http, seconds * 1000, events.receive()).await;
            while let Some(event) = events.take().filter(|_| !draft.is_closed) {
                if event.data.trim() == "[DONE]" {
                    (draft.stop, draft.is_closed) = (draft.stop.or(Some(Stop::Done)), true);
                } else {
                    let event = serde_json::from_str(&event.data);
                    self.read(
                        &mut draft,
                        &event.map_err(|_| ModelError::Malformed("an event is not JSON"))?,
                        chat,
                        on,
                    )?;
                }
            }
            match received {
                Some(Ok(true)) if !draft.is_closed => {}
                Some(Err(BodyError::TooBig)) => break ModelError::TooBig { host, mib: MAX_MIB },
                Some(_) => break ModelError::Cut { host },
                None => break stalled(seconds),
            }
        };
        // However the body ended, only the provider's own word makes an answer whole.
        let stop = draft.stop.ok_or(ending)?;
        Ok((draft, stop))
    }

    fn read(&self, draft: &mut Draft, event: &Value, chat: &Chat, on: OnProgress) -> Result<(), ModelError> {
        match self.kind {
            _ if !event["error"].is_null() => draft.fault = Some(event.to_string()),
            ProviderKind::Anthropic => anthropic::read(draft, event, on),
            ProviderKind::Gemini => gemini::read(draft, event, chat.tools, on),
            _ => openai::read(draft, event, on),
        }
        let Some(fault) = &draft.fault else { return Ok(()) };
        Err(ModelError::BrokeOff { host: self.endpoint.host(), said: self.endpoint.complaint(fault) })
    }
}

fn has_images(chat: &Chat) -> bool {
    use super::Message::{Tool, User};
    chat.messages.iter().any(|it| matches!(it, User { images, .. } | Tool { images, .. } if !images.is_empty()))
}
