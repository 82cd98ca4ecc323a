//! Server-sent events, from a body whose chunks may end anywhere, even inside a character.

use crate::http::{BodyError, Response};
use futures::StreamExt;
use std::{collections::VecDeque, mem::take};

#[derive(Debug, Default, PartialEq)]
pub struct Event {
    pub name: String,
    pub data: String,
}

pub struct Events {
    /// The id of the last whole event, after which a server can go on with a stream that has ended.
    pub last_id: Option<String>,
    /// The pause that the server wants before that.
    pub retry_ms: Option<u32>,
    id: Option<String>,
    response: Response,
    bytes_left: usize,
    line: Vec<u8>,
    after_return: bool,
    event: Event,
    ready: VecDeque<Event>,
}

impl Events {
    pub fn new(response: Response, max_bytes: usize) -> Self {
        let (last_id, retry_ms, id, line, event, ready) = Default::default();
        Self { last_id, retry_ms, id, response, bytes_left: max_bytes, line, after_return: false, event, ready }
    }

    /// The next event, or `None` at the end of the body. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Option<Event>, BodyError> {
        while self.ready.is_empty() && self.receive().await? {}
        Ok(self.take())
    }

    /// An event that has already arrived.
    pub fn take(&mut self) -> Option<Event> {
        self.ready.pop_front()
    }

    /// Waits for one more chunk. False at the end of the body.
    pub async fn receive(&mut self) -> Result<bool, BodyError> {
        let Some(chunk) = self.response.body.next().await.transpose()? else {
            // Some servers leave out the last blank line. An event that is whole JSON was not cut.
            if !self.line.is_empty() {
                self.end_line();
            }
            if serde_json::from_str::<serde_json::Value>(&self.event.data).is_ok() || self.event.data == "[DONE]\n" {
                self.end_line();
            }
            return Ok(false);
        };
        self.bytes_left = self.bytes_left.checked_sub(chunk.len()).ok_or(BodyError::TooBig)?;
        for byte in chunk {
            match byte {
                b'\n' if self.after_return => {}
                b'\n' | b'\r' => self.end_line(),
                _ => self.line.push(byte),
            }
            self.after_return = byte == b'\r';
        }
        Ok(true)
    }

    fn end_line(&mut self) {
        let bytes = take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let (field, value) = line.split_once(':').unwrap_or((&line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field.trim_start_matches('\u{feff}') {
            "event" => self.event.name = value.into(),
            "data" => self.event.data.extend([value, "\n"]),
            "id" => self.id = Some(value.into()).filter(|_| !value.is_empty()),
            "retry" => self.retry_ms = value.parse().ok().or(self.retry_ms),
            _ if line.is_empty() => {
                self.last_id = self.id.take().or(self.last_id.take());
                let mut event = take(&mut self.event);
                event.data.pop();
                self.ready.extend(Some(event).filter(|event| !event.data.is_empty()));
            }
            _ => {}
        }
    }
}
