//! A thread as its model is sent it, and what is left to mend when a run is cut off.

use super::{Extra, Head, Journal, Sent, Stored, journal::CHUNK};
use crate::{Ending, errors::Result, words};
use tabwire_agent::{Fence, Turn};
use tabwire_models::chat::Message;
use tabwire_protocol::{
    Access, ErrorCode, ToolError,
    hub::{ApprovalState, Body, Entry, ThreadState, ToolCard, ToolState},
    tools,
};

/// Older pictures would not be sent anyway.
const PICTURES_READ: usize = 3;
const NOT_RUN: &str = "This call was not run, since the run ended first.";

pub fn user_turn(text: &str, stored: &Stored, extra: Extra) -> Turn {
    let text_sent = format!("{text}\n\n(sent {}){}", words::time(stored.entry.at_ms), extra.text);
    let message = Message::User { text: text_sent, images: extra.images.into_values().collect() };
    Turn { seq: stored.entry.seq, message, asked: vec![text.into()] }
}

pub fn result_turn(fence: &Fence, seq: u32, call_id: &str, card: &ToolCard, extra: Extra) -> Turn {
    let text = fence.around(card.error.as_ref().map_or(&card.result, |error| &error.message));
    let images = extra.images.into_values().collect();
    Turn::new(seq, Message::Tool { call_id: call_id.into(), text, images, failed: card.error.is_some() })
}

/// Every API wants a call's result straight after it, though a nudge may have been stored in between.
fn in_order(turns: Vec<Turn>) -> Vec<Turn> {
    let mut ordered = Vec::new();
    let mut rest = turns.into_iter().peekable();
    while let Some(turn) = rest.next() {
        let (seq, calls) = match &turn.message {
            Message::Assistant(said) => (turn.seq, said.calls.clone()),
            Message::User { .. } => (turn.seq, Vec::new()),
            Message::Tool { .. } => continue,
        };
        ordered.push(turn);
        let following = std::iter::from_fn(|| rest.next_if(|next| !matches!(next.message, Message::Assistant(_))));
        let (results, told): (Vec<_>, Vec<_>) =
            following.partition(|next| matches!(next.message, Message::Tool { .. }));
        let mut results = results.into_iter().peekable();
        ordered.extend(calls.into_iter().map(|call| {
            let answers = |turn: &Turn| matches!(&turn.message, Message::Tool { call_id, .. } if *call_id == call.id);
            results.next_if(answers).unwrap_or_else(|| {
                Turn::new(
                    seq,
                    Message::Tool { call_id: call.id, text: NOT_RUN.into(), images: Vec::new(), failed: true },
                )
            })
        }));
        ordered.extend(told);
    }
    ordered
}

impl Journal {
    /// The entries before `end`, from the last for which `is_start` holds, or else from the first.
    async fn back_to(&self, mut end: u32, is_start: impl Fn(&Stored) -> bool) -> Result<Vec<Stored>> {
        let mut found = Vec::new();
        while end > 0 {
            let start = (end - 1) / CHUNK * CHUNK;
            for stored in self.read(start..end).await?.into_iter().rev() {
                let is_first = is_start(&stored);
                found.push(stored);
                if is_first {
                    return Ok(found.into_iter().rev().collect());
                }
            }
            end = start;
        }
        Ok(found.into_iter().rev().collect())
    }

    /// What the model is to know of the entries before `end`.
    pub async fn history(&self, end: u32) -> Result<Vec<Turn>> {
        let mut entries = self.back_to(end, |stored| matches!(stored.sent, Some(Sent::Summary(_)))).await?;
        let mut turns = Vec::new();
        if let Some(Sent::Summary(summary)) = entries.first().and_then(|first| first.sent.clone()) {
            entries = self.read(summary.seq..end).await?;
            turns.push(summary);
        }
        let is_pictured = |stored: &&Stored| matches!(&stored.entry.body, Body::Tool(card) if card.has_image);
        let pictured = entries.iter().rev().filter(is_pictured).nth(PICTURES_READ - 1).map_or(0, |it| it.entry.seq);
        let fence = self.head().fence;
        for stored in &entries {
            let seq = stored.entry.seq;
            turns.push(match (&stored.entry.body, &stored.sent) {
                (Body::User { text, .. }, _) => user_turn(text, stored, self.extra(stored).await?),
                (Body::Tool(card), Some(Sent::Call(id))) => {
                    let extra = if seq >= pictured { self.extra(stored).await? } else { Extra::default() };
                    result_turn(&fence, seq, id, card, extra)
                }
                (_, Some(Sent::Said(said))) => Turn::new(seq, Message::Assistant(said.clone())),
                (_, Some(Sent::Told(text))) => Turn::new(seq, Message::user(text)),
                _ => continue,
            });
        }
        Ok(in_order(turns))
    }

    /// Settles what the last run left under way. Gives whether a reply of the model's was among it.
    pub async fn mend(&self) -> Result<bool> {
        let mut was_replying = false;
        for stored in self.back_to(self.len(), |stored| matches!(stored.entry.body, Body::Ended { .. })).await? {
            let mut body = stored.entry.body;
            match &mut body {
                Body::Assistant { is_streaming: is_streaming @ true, .. } => {
                    (*is_streaming, was_replying) = (false, true)
                }
                Body::Approval { state: state @ ApprovalState::Open, .. } => *state = ApprovalState::Lapsed,
                Body::Tool(card) if card.state == ToolState::Running => cut_off(card),
                _ => continue,
            }
            self.update(stored.entry.seq, |stored| stored.entry.body = body);
        }
        Ok(was_replying)
    }

    async fn last(&self) -> Result<Option<Stored>> {
        Ok(self.read(self.len().saturating_sub(1)..self.len()).await?.pop())
    }

    /// How the last run ended, if a kill came after its answer and before the thread's state was stored.
    pub async fn settled_end(&self) -> Result<Option<Ending>> {
        Ok(self.last().await?.and_then(|last| match (last.entry.body, last.sent) {
            (Body::Ended { state, why, .. }, _) => Some(Ending { state, text: why.unwrap_or_default() }),
            (_, Some(Sent::Said(said))) if said.calls.is_empty() => {
                Some(Ending { state: ThreadState::Done, text: said.text })
            }
            _ => None,
        }))
    }

    /// Stores the end of the run that is under way. If that fails, the thread shows as failed, and says why.
    pub async fn close(&self, Ending { state, text }: &Ending) -> Result<()> {
        let mended = self.mend().await;
        let is_closed =
            matches!(self.last().await, Ok(Some(Stored { entry: Entry { body: Body::Ended { .. }, .. }, .. })));
        self.touch(|Head { thread, .. }| {
            (thread.state, thread.preview, thread.run.ended_ms) =
                (*state, words::preview(text), Some(thread.updated_ms));
        });
        if !is_closed {
            let why = (*state != ThreadState::Done).then(|| text.clone());
            self.push(Body::Ended { run: self.head().thread.run, state: *state, why }, None, None);
        }
        self.save().await.inspect_err(|error| self.show_unsaved(error)).and(mended.map(drop))
    }

    fn show_unsaved(&self, error: &ToolError) {
        let text = format!("The end of this run could not be stored. {error}");
        self.change(|Head { thread, .. }| {
            (thread.state, thread.preview) = (ThreadState::Failed, words::preview(&text))
        });
        self.update(self.len().saturating_sub(1), |stored| {
            if let Body::Ended { state, why, .. } = &mut stored.entry.body {
                (*state, *why) = (ThreadState::Failed, Some(text));
            }
        });
    }

    /// Whether this very call may have landed, and neither has the agent looked since nor the user written.
    pub async fn is_doubtful(&self, call: &ToolCard) -> Result<bool> {
        let clears = |stored: &Stored| match &stored.entry.body {
            Body::Tool(card) => card.state == ToolState::Done && shows_how_things_stand(&card.tool),
            body => matches!(body, Body::User { .. }),
        };
        Ok(self.back_to(self.len(), clears).await?.iter().any(|stored| {
            matches!(&stored.entry.body, Body::Tool(card)
                if card.state == ToolState::Unknown && card.tool == call.tool && card.arguments == call.arguments)
        }))
    }
}

fn only_reads(tool: &str) -> bool {
    tools::find(tool).is_some_and(|spec| spec.access == Access::Read)
}

fn shows_how_things_stand(tool: &str) -> bool {
    only_reads(tool) && !["search_tools", "list_tools", "list_site_tools"].contains(&tool)
}

fn cut_off(card: &mut ToolCard) {
    let (state, code, why) = if only_reads(&card.tool) {
        (ToolState::Failed, ErrorCode::Cancelled, "The call was cut off. It only reads, so it can be made again.")
    } else {
        let why = "The call was cut off, and may have taken effect. Look at how things stand before repeating it.";
        (ToolState::Unknown, ErrorCode::OutcomeUnknown, why)
    };
    (card.state, card.progress, card.error) = (state, None, Some(ToolError::new(code, why)));
}
