//! Splits link messages, since Chrome closes a native port on a message over 1 MiB.

use serde::{Deserialize, Serialize};

/// JSON escaping can double a piece of JSON text, so a piece stays under half of Chrome's limit.
const PIECE_BYTES: usize = 500_000;
/// The most that one link message may hold.
pub const MAX_MESSAGE_BYTES: usize = 128 << 20;

/// One Native Messaging message: a piece of a link message's JSON text.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

pub fn split(message: &str) -> impl Iterator<Item = Chunk> {
    let mut rest = Some(message);
    std::iter::from_fn(move || {
        let (piece, after) = rest.map(|text| text.split_at(text.floor_char_boundary(PIECE_BYTES)))?;
        rest = Some(after).filter(|after| !after.is_empty());
        Some(Chunk { text: piece.to_owned(), more: rest.is_some() })
    })
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a link message is larger than {} MiB", MAX_MESSAGE_BYTES >> 20)]
pub struct TooLarge;

#[derive(Debug, Default)]
pub struct Joiner(String);

impl Joiner {
    /// Gives the whole message once its last piece is in. After an error the link must be closed.
    pub fn push(&mut self, chunk: Chunk) -> Result<Option<String>, TooLarge> {
        if self.0.len() + chunk.text.len() > MAX_MESSAGE_BYTES {
            self.0 = String::new();
            return Err(TooLarge);
        }
        if self.0.is_empty() {
            self.0 = chunk.text;
        } else {
            self.0.push_str(&chunk.text);
        }
        Ok((!chunk.more).then(|| std::mem::take(&mut self.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn pieces_fit_a_native_message_and_join_again() {
        for message in [String::new(), "{}".into(), "\"".repeat(1_200_000), "é東🚀".repeat(150_000)] {
            let (mut joiner, mut whole) = (Joiner::default(), Vec::new());
            for chunk in split(&message) {
                assert!(serde_json::to_vec(&chunk).unwrap().len() <= 1 << 20);
                whole.extend(joiner.push(chunk).unwrap());
            }
            assert_eq!(whole, [message]);
        }
    }
}
