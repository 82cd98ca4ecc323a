//! A conversation put in the order that every provider accepts: the two sides take turns, the user's comes first and
//! last, and each call is answered in the turn after it. Stopped runs, nudges and compaction break all of these.

use super::{Image, Message, ToolCall};
use serde_json::Value;
use std::collections::HashSet;

const NO_RESULT: &str = "No result was recorded: the run was interrupted. The call may or may not have taken effect.";
const UNSEEN: &str = "\n[An image was left out, as this model does not take it. Say so if it matters.]";

pub enum Turn<'a> {
    User(UserTurn<'a>),
    Model(ModelTurn<'a>),
}

#[derive(Default)]
pub struct UserTurn<'a> {
    /// One for each call of the turn before, in their order.
    pub results: Vec<(ToolCall, Content<'a>)>,
    pub own: Content<'a>,
}

pub struct ModelTurn<'a> {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Null unless this very model wrote the turn.
    pub opaque: &'a Value,
}

#[derive(Default)]
pub struct Content<'a> {
    pub text: String,
    pub images: Vec<&'a Image>,
    pub failed: bool,
}

impl<'a> Content<'a> {
    fn add(&mut self, text: &str, images: &'a [Image], sees_images: bool) {
        add_paragraph(&mut self.text, text);
        if sees_images {
            self.images.extend(images);
        } else if !images.is_empty() {
            self.text += UNSEEN;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.images.is_empty()
    }
}

fn add_paragraph(to: &mut String, text: &str) {
    if !text.trim().is_empty() {
        to.extend([if to.is_empty() { "" } else { "\n\n" }, text]);
    }
}

pub struct Reader {
    /// Whose opaque parts it is sent.
    pub author: Option<String>,
    pub sees_images: bool,
    /// It refuses an id that is repeated or has other characters than `A-Za-z0-9_-`, as other providers' may.
    pub needs_plain_ids: bool,
}

pub fn arrange<'a>(messages: &'a [Message], reader: &Reader) -> Vec<Turn<'a>> {
    let (mut turns, mut user, mut ids) = (Vec::new(), UserTurn::default(), HashSet::new());
    // The ids by which the messages know the calls of `user.results`, until each is answered.
    let mut awaited: Vec<Option<&str>> = Vec::new();
    for message in messages {
        match message {
            Message::User { text, images } => user.own.add(text, images, reader.sees_images),
            Message::Tool { call_id, text, images, failed } => {
                match awaited.iter().position(|id| *id == Some(call_id.as_str())) {
                    Some(at) => {
                        let mut result = Content { failed: *failed, ..Content::default() };
                        result.add(
                            if text.trim().is_empty() { "(no output)" } else { text },
                            images,
                            reader.sees_images,
                        );
                        (awaited[at], user.results[at].1) = (None, result);
                    }
                    // It would pass for the user's own words.
                    None => continue,
                }
            }
            Message::Assistant(said) if said.text.trim().is_empty() && said.calls.is_empty() => {}
            Message::Assistant(said) => {
                let mut calls = said.calls.clone();
                for call in calls.iter_mut().filter(|_| reader.needs_plain_ids) {
                    call.id = call.id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
                    while call.id.is_empty() || !ids.insert(call.id.clone()) {
                        call.id += &format!("_{}", ids.len());
                    }
                }
                let unanswered = || Content { text: NO_RESULT.into(), images: Vec::new(), failed: true };
                let results = calls.iter().map(|call| (call.clone(), unanswered())).collect();
                turns.push(close(std::mem::replace(&mut user, UserTurn { results, ..UserTurn::default() })));
                awaited = said.calls.iter().map(|call| Some(call.id.as_str())).collect();
                let opaque =
                    said.opaque.as_ref().filter(|it| Some(&it.author) == reader.author.as_ref() && calls == said.calls);
                let mut text = String::new();
                add_paragraph(&mut text, &said.text);
                turns.push(Turn::Model(ModelTurn { text, calls, opaque: opaque.map_or(&Value::Null, |it| &it.parts) }));
            }
        }
    }
    turns.push(close(user));
    turns
}

fn close(mut user: UserTurn) -> Turn {
    if user.results.is_empty() && user.own.is_empty() {
        user.own.text = "Continue.".into();
    }
    Turn::User(user)
}
