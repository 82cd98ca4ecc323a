//! The part of a thread that the model is sent.

use crate::{Fence, Turn};
use tabwire_models::chat::Message;
use tabwire_page::text;

/// The budget never falls below this, whatever the system prompt takes.
pub const LEAST_TOKENS: usize = 1000;
const IMAGE_TOKENS: usize = 1600;
/// Tools' pictures show a page as it was, so only the latest are sent.
const PICTURES_KEPT: usize = 3;
/// With more in a request, Anthropic takes 2,000 pixels a side and not 8,000, and a screenshot may be taller.
const MAX_PICTURES: usize = 20;
/// Of base64: Anthropic's limit for one picture, and what leaves room for text in Gemini's 20 MB for a request.
const MAX_PICTURE_BYTES: usize = 5 << 20;
const ALL_PICTURES_BYTES: usize = 16_000_000;

pub struct Window {
    fence: Fence,
    /// Each with its size in tokens.
    turns: Vec<(Turn, usize)>,
}

fn tokens_of(message: &Message) -> usize {
    8 + match message {
        Message::User { text, images } | Message::Tool { text, images, .. } => {
            text::tokens(text) + images.len() * IMAGE_TOKENS
        }
        Message::Assistant(said) => {
            text::tokens(&said.text) + said.calls.iter().map(|call| 8 + text::tokens(&call.arguments)).sum::<usize>()
        }
    }
}

/// The largest size to which the bigger of `sizes` must be cut for all to fit in `budget`.
fn share(mut sizes: Vec<usize>, mut budget: usize) -> usize {
    sizes.sort_unstable();
    for (at, size) in sizes.iter().enumerate() {
        let even = budget / (sizes.len() - at);
        if *size > even {
            return even;
        }
        budget -= size;
    }
    usize::MAX
}

/// About how many bytes of `words` make `tokens`.
fn bytes_for(words: &str, tokens: usize) -> usize {
    let whole = text::tokens(words);
    if whole <= tokens { words.len() } else { (words.len() as u64 * tokens as u64 / whole as u64) as usize }
}

fn clipped(words: &str, tokens: usize) -> String {
    let end = words.floor_char_boundary(bytes_for(words, tokens));
    if end < words.len() { format!("{}…", &words[..end]) } else { words.into() }
}

/// Cuts the longest of `texts` until all fit. Where each would be too short to read, the first and the latest stay.
fn fitted(mut texts: Vec<String>, budget: usize) -> Vec<String> {
    let most = (budget / 40).max(2);
    if texts.len() > most {
        let left_out = texts.len() - most;
        texts.splice(1..=left_out, [format!("({left_out} more are left out)")]);
    }
    let each = share(texts.iter().map(|words| text::tokens(words)).collect(), budget);
    texts.iter().map(|words| clipped(words, each)).collect()
}

impl Window {
    pub fn new(fence: Fence, turns: Vec<Turn>) -> Self {
        let mut window = Self { fence, turns: Vec::new() };
        window.extend(turns);
        window
    }

    pub fn extend(&mut self, turns: impl IntoIterator<Item = Turn>) {
        self.turns
            .extend(turns.into_iter().map(|turn| (tokens_of(&turn.message), turn)).map(|(size, turn)| (turn, size)));
        self.drop_pictures();
    }

    /// Keeps the latest pictures that every provider takes in one request. One too many would have them all refused.
    fn drop_pictures(&mut self) {
        let (mut of_tools, mut kept, mut bytes) = (0, 0, 0);
        for (turn, size) in self.turns.iter_mut().rev() {
            let is_tools = matches!(turn.message, Message::Tool { .. });
            let (Message::User { text, images } | Message::Tool { text, images, .. }) = &mut turn.message else {
                continue;
            };
            let had = images.len();
            of_tools += usize::from(is_tools && had > 0);
            if is_tools && of_tools > PICTURES_KEPT {
                images.clear();
            }
            let wanted = images.len();
            images.retain(|image| {
                let own = image.data_base64.len();
                let fits = own <= MAX_PICTURE_BYTES && kept < MAX_PICTURES && bytes + own <= ALL_PICTURES_BYTES;
                if fits {
                    (kept, bytes) = (kept + 1, bytes + own);
                }
                fits
            });
            if images.len() < wanted {
                let left_out = text::count(wanted - images.len(), "picture");
                *text += &format!(
                    "\n(Left out here, as too many or too big for one request: {left_out}. Say so if it matters.)"
                );
            }
            if images.len() < had {
                *size = tokens_of(&turn.message);
            }
        }
    }

    pub fn tokens(&self) -> usize {
        self.turns.iter().map(|(_, size)| size).sum()
    }

    /// How many turns to replace by a summary, if the whole is too long and that would help. What the model has not
    /// answered yet always stays, and a call stays with its results.
    pub fn cut_for(&self, budget: usize) -> Option<usize> {
        let whole = self.tokens();
        let last_reply = self.turns.iter().rposition(|(turn, _)| matches!(turn.message, Message::Assistant(_)))?;
        let (mut before, mut cut) = (0, None);
        for (at, (turn, size)) in self.turns[..=last_reply].iter().enumerate().filter(|_| whole > budget) {
            if matches!(turn.message, Message::Assistant(_)) {
                cut = Some((at, before));
                if whole - before <= budget / 3 {
                    break;
                }
            }
            before += size;
        }
        // A summary itself takes up to a third.
        cut.filter(|(_, before)| *before > budget * 2 / 5).map(|(at, _)| at)
    }

    /// The first `cut` turns as one text, for the model to summarise.
    pub fn record(&self, cut: usize, budget: usize) -> String {
        let line = |(turn, _): &(Turn, usize)| match &turn.message {
            Message::User { text, .. } => format!("User: {text}"),
            Message::Assistant(said) => {
                let calls: String =
                    said.calls.iter().map(|call| format!("\ncalls {} {}", call.name, call.arguments)).collect();
                format!("Agent: {}{calls}", said.text)
            }
            Message::Tool { text, failed, .. } => format!("{}: {text}", if *failed { "Failure" } else { "Result" }),
        };
        self.fence.around(&fitted(self.turns[..cut].iter().map(line).collect(), budget).join("\n\n"))
    }

    /// Replaces the first `cut` turns, and gives what stands for them.
    pub fn compact(&mut self, cut: usize, notes: &str, budget: usize) -> Turn {
        let seq = self.turns[cut].0.seq;
        let asked = fitted(self.turns.drain(..cut).flat_map(|(turn, _)| turn.asked).collect(), budget / 6);
        let text = format!(
            "The earlier part of this thread was shortened. The user's messages in it, oldest first:\n\n{}\n\nNotes on the rest:\n{}",
            asked.join("\n\n"),
            self.fence.around(&clipped(notes, budget / 6))
        );
        let summary = Turn { seq, message: Message::user(text), asked };
        self.turns.insert(0, (summary.clone(), tokens_of(&summary.message)));
        summary
    }

    /// What is sent. If no summary can make it fit, the longest texts are cut, and say so.
    pub fn messages(&self, budget: usize) -> Vec<Message> {
        let each = share(self.turns.iter().map(|(_, size)| *size).collect(), budget).max(LEAST_TOKENS / 5);
        let mut messages: Vec<Message> = Vec::new();
        for (turn, size) in &self.turns {
            let mut message = turn.message.clone();
            if let Message::User { text, .. } | Message::Tool { text, .. } = &mut message
                && *size > each
            {
                *text = self.fence.cut(text, bytes_for(text, each));
            }
            // Some servers insist that the user and the model take turns.
            match (messages.last_mut(), message) {
                (Some(Message::User { text, images }), Message::User { text: more, images: more_images }) => {
                    *text = format!("{text}\n\n{more}");
                    images.extend(more_images);
                }
                (_, message) => messages.push(message),
            }
        }
        messages
    }
}
