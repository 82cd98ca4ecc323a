//! How a chat is put to one server: its format, and what is left out once the server has refused it.

use super::streaming::Draft;
use super::turns::{Reader, arrange};
use super::{Chat, Message, OnProgress, anthropic, gemini, openai, responses};
use crate::{Provider, http::Request, own_url};
use serde_json::Value;
use std::mem::{replace, take};
use tabwire_protocol::tools::ProviderKind;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Completions,
    Responses,
    Anthropic,
    Gemini,
}

pub(super) struct Approach<'a> {
    pub provider: &'a Provider,
    pub chat: &'a Chat<'a>,
    format: Format,
    reader: Reader,
    asks_usage: bool,
    /// Mistral's models refuse a user's message straight after a tool's.
    bridges: bool,
}

/// Whose signatures a model accepts.
pub(super) fn author(provider: &Provider) -> String {
    format!("{} {} {}", provider.kind.as_str(), provider.endpoint.host(), provider.model)
}

impl<'a> Approach<'a> {
    pub fn new(provider: &'a Provider, chat: &'a Chat<'a>) -> Self {
        let reasons = !["gpt-3", "gpt-4", "chat", "ft:"].iter().any(|older| provider.model.contains(older));
        let format = match provider.kind {
            ProviderKind::Anthropic => Format::Anthropic,
            ProviderKind::Gemini => Format::Gemini,
            ProviderKind::OpenAi if reasons && provider.endpoint.base_url == own_url(provider.kind) => {
                Format::Responses
            }
            _ => Format::Completions,
        };
        let reader = Reader {
            author: Some(author(provider)),
            sees_images: provider.kind != ProviderKind::DeepSeek,
            needs_plain_ids: format == Format::Anthropic,
        };
        Self { provider, chat, format, reader, asks_usage: true, bridges: false }
    }

    /// The request, and the draft that its answer begins as.
    pub fn request(&self) -> (Request, Draft) {
        let (Self { provider, chat, .. }, mut draft) = (self, Draft::default());
        let turns = arrange(chat.messages, &self.reader);
        let body = match self.format {
            Format::Completions => openai::body(provider, chat, &turns, self.asks_usage, self.bridges),
            Format::Responses => responses::body(chat, &turns),
            Format::Anthropic => anthropic::body(provider, chat, &turns, &mut draft),
            Format::Gemini => gemini::body(provider, chat, &turns),
        };
        let mut request = provider.request(body, true);
        if self.format == Format::Responses {
            request.url = format!("{}/responses", provider.endpoint.base_url);
        }
        (request, draft)
    }

    pub fn read(&self, draft: &mut Draft, event: &Value, on: OnProgress) {
        match self.format {
            _ if !event["error"].is_null() => draft.fault = Some(event.to_string()),
            Format::Completions => openai::read(draft, event, on),
            Format::Responses => responses::read(draft, event, on),
            Format::Anthropic => anthropic::read(draft, event, on),
            Format::Gemini => gemini::read(draft, event, self.chat.tools, on),
        }
    }

    /// Servers tell what they lack only by refusing it. False if what this one `said` changes nothing.
    pub fn give_way(&mut self, said: &str) -> bool {
        let said = said.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let has_images = self.chat.messages.iter().any(
            |message| matches!(message, Message::User { images, .. } | Message::Tool { images, .. } if !images.is_empty()),
        );
        if names(&["/responses"]) && self.format == Format::Completions {
            self.format = Format::Responses;
            return true;
        }
        (names(&["signature", "encrypted content"]) && self.reader.author.take().is_some())
            || (names(&["image", "multimodal", "vision"]) && has_images && take(&mut self.reader.sees_images))
            || (names(&["stream_options"]) && take(&mut self.asks_usage))
            || (names(&["after role 'tool'", "roles must alternate"]) && !replace(&mut self.bridges, true))
    }
}
