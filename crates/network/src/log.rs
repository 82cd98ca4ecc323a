//! A capped log in segments of JSON lines. Only the newest segment is in memory, so its size costs none.

use crate::Exchange;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// Past this, the oldest segments go.
pub const MAX_LOG_BYTES: usize = 32 << 20;
const SEGMENT_BYTES: usize = 128 << 10;
const FIRST_LINE: &str = "{\"version\":1}\n";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// The id of its first exchange, which also names its file.
    pub first: u64,
    pub count: u64,
    bytes: usize,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Log {
    pub segments: VecDeque<Segment>,
    /// How many exchanges have made way for newer ones.
    pub dropped: u64,
    /// The newest segment while it still grows.
    #[serde(skip)]
    tail: String,
    #[serde(skip)]
    is_unsaved: bool,
}

#[derive(Debug, PartialEq)]
pub struct UnknownFormat;

impl Log {
    pub fn count(&self) -> u64 {
        self.segments.iter().map(|segment| segment.count).sum()
    }

    pub fn bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.bytes).sum()
    }

    pub fn next_id(&self) -> u64 {
        self.segments.back().map_or(1, |last| last.first + last.count)
    }

    /// `line` is the JSON of an exchange that bears [`Log::next_id`].
    pub fn add(&mut self, line: &str) {
        if self.tail.is_empty() {
            self.segments.push_back(Segment { first: self.next_id(), ..Segment::default() });
            self.tail.push_str(FIRST_LINE);
        }
        self.tail.extend([line, "\n"]);
        self.is_unsaved = true;
        if let Some(last) = self.segments.back_mut() {
            (last.count, last.bytes) = (last.count + 1, self.tail.len());
        }
    }

    pub fn is_tail_full(&self) -> bool {
        self.tail.len() >= SEGMENT_BYTES
    }

    /// The segment that must be written, and its text.
    pub fn unsaved(&self) -> Option<(u64, String)> {
        self.segments.back().filter(|_| self.is_unsaved).map(|last| (last.first, self.tail.clone()))
    }

    /// Notes that the write is done. Gives the segments that must now be deleted.
    pub fn saved(&mut self) -> Vec<u64> {
        self.is_unsaved = false;
        if self.is_tail_full() {
            self.tail = String::new();
        }
        let mut gone = Vec::new();
        while self.bytes() > MAX_LOG_BYTES
            && let Some(oldest) = self.segments.pop_front()
        {
            self.dropped += oldest.count;
            gone.push(oldest.first);
        }
        gone
    }
}

pub fn parse(segment: &str) -> Result<Vec<Exchange>, UnknownFormat> {
    let lines = segment.strip_prefix(FIRST_LINE).ok_or(UnknownFormat)?.lines();
    lines.map(|line| serde_json::from_str(line).map_err(|_| UnknownFormat)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn the_oldest_give_way_and_are_counted() {
        let (mut log, line, mut gone) = (Log::default(), "x".repeat(50_000), Vec::new());
        for _ in 0..1000 {
            log.add(&line);
            gone.extend(log.saved());
            assert!(log.bytes() <= MAX_LOG_BYTES && log.tail.len() < SEGMENT_BYTES);
        }
        assert_eq!((log.count(), log.dropped, log.next_id(), &gone[..2]), (670, 330, 1001, &[1, 4][..]));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn reads_back_its_own_format_only() {
        let (mut log, exchange) =
            (Log::default(), Exchange { url: crate::redact::url("/?pin=1"), ..Exchange::default() });
        log.add(&serde_json::to_string(&exchange).unwrap());
        let (_, text) = log.unsaved().unwrap();
        assert_eq!(parse(&text), Ok(vec![exchange]));
        assert_eq!(parse(&text.replacen('1', "2", 1)), Err(UnknownFormat));
    }
}
