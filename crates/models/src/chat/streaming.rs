//! One call to a model: its attempts, their deadlines, and whether an answer is whole.

use super::approach::{Approach, author};
use super::{Chat, Completion, OnProgress, Opaque, Progress, Said, Stop, ToolCall, Usage, demo};
use crate::endpoint::{Retries, Setback, is_too_long};
use crate::http::{BodyError, Http, within};
use crate::{ModelError, Provider, sse::Events};
use serde_json::Value;

const RETRIES: Retries = Retries { most: 3, longest_pause_ms: 60_000 };
/// A model may load and reason in silence, and Anthropic, Gemini and Ollama send nothing while it writes a long call.
/// This is 16,384 tokens at 45 a second.
const STALL_SECONDS: u32 = 360;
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

    pub fn begin_call(&mut self, place: Option<u64>, id: &Value, name: &Value) {
        let [id, name] = [id, name].map(|it| it.as_str().unwrap_or_default().to_owned());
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
        // No prompt is empty, so this is a server that does not count.
        if self.usage.input_tokens == Some(0) {
            self.usage = Usage::default();
        }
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
        let (mut approach, mut made) = (Approach::new(self, chat), 0);
        loop {
            let setback = match within(http, WHOLE_SECONDS * 1000, approach.attempt(http, on)).await {
                Some(Ok((draft, stop))) => return Ok(draft.complete(stop, author(self), chat.messages.len())),
                Some(Err(setback)) => setback,
                None => return Err(ModelError::TooSlow { host: self.endpoint.host(), seconds: WHOLE_SECONDS }),
            };
            if let ModelError::Refused { status: 400 | 404 | 422 | 500, said, .. } = &setback.error
                && approach.give_way(said)
            {
                continue;
            }
            let Some(in_ms) = RETRIES.pause_ms(&setback, made) else { return Err(setback.error) };
            on(Progress::Retrying { why: &setback.error, in_ms, billed: setback.error.may_be_billed() });
            http.pause(in_ms).await;
            made += 1;
        }
    }
}

impl Approach<'_> {
    async fn attempt(&self, http: &dyn Http, on: OnProgress<'_>) -> Result<(Draft, Stop), Setback> {
        let Provider { endpoint, stall_seconds, .. } = self.provider;
        let (host, (request, mut draft)) = (endpoint.host(), self.request());
        let stalled = |seconds| ModelError::Stalled { host: host.clone(), seconds };
        let stall = stall_seconds.unwrap_or(STALL_SECONDS);
        let response = within(http, stall * 1000, endpoint.open(http, &request)).await.ok_or(stalled(stall))??;
        if response.is("text/html") {
            return Err(ModelError::Malformed("it is a web page, so check base_url").into());
        }
        if response.is("application/json") {
            let whole = within(http, stall * 1000, endpoint.json(response)).await.ok_or(stalled(stall))??;
            self.take_in(&mut draft, &whole, on)?;
            let stop = draft.stop.ok_or(ModelError::Malformed("it is not a stream of events"))?;
            return Ok((draft, stop));
        }
        let mut events = Events::new(response, MAX_MIB << 20);
        let ending = loop {
            let seconds = if draft.stop.is_some() { USAGE_SECONDS } else { stall };
            let received = within(http, seconds * 1000, events.receive()).await;
            while let Some(event) = events.take().filter(|_| !draft.is_closed) {
                if event.data.trim() == "[DONE]" {
                    (draft.stop, draft.is_closed) = (draft.stop.or(Some(Stop::Done)), true);
                } else {
                    let event = serde_json::from_str(&event.data);
                    self.take_in(&mut draft, &event.map_err(|_| ModelError::Malformed("an event is not JSON"))?, on)?;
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

    fn take_in(&self, draft: &mut Draft, event: &Value, on: OnProgress) -> Result<(), ModelError> {
        self.read(draft, event, on);
        let Some(fault) = &draft.fault else { return Ok(()) };
        let (host, said) = (self.provider.endpoint.host(), self.provider.endpoint.complaint(fault));
        Err(if is_too_long(fault) { ModelError::TooLong { host, said } } else { ModelError::BrokeOff { host, said } })
    }
}
