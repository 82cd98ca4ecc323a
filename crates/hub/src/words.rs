//! Finding words in what people and models wrote, and naming it.

use std::time::{Duration, UNIX_EPOCH};
use tabwire_page::text;
use tabwire_protocol::hub::SKILL_MARK;

const TITLE_CHARS: usize = 60;
const EXCERPT_CHARS: usize = 160;
const LEAD_CHARS: usize = 40;

pub struct Query(Vec<String>);

impl Query {
    pub fn new(query: &str) -> Option<Self> {
        let words: Vec<_> = text::plain(query).split_whitespace().take(20).map(String::from).collect();
        (!words.is_empty()).then_some(Self(words))
    }

    /// The part of `words` around the first of the query's, if it holds them all.
    pub fn excerpt(&self, words: &str) -> Option<String> {
        let plain = text::plain(words);
        let found = self.0.iter().map(|word| plain.find(word)).collect::<Option<Vec<_>>>()?;
        let start = plain[..found.into_iter().min()?].chars().count().saturating_sub(LEAD_CHARS);
        let rest: String = text::tidy(words).chars().skip(start).take(EXCERPT_CHARS + 1).collect();
        Some(format!("{}{}", if start > 0 { "…" } else { "" }, text::clip(&rest, EXCERPT_CHARS)))
    }
}

/// A thread's name: the first sentence of its task, cut at a word.
pub fn title(task: &str) -> String {
    let line = text::tidy(task.lines().find(|line| line.chars().any(char::is_alphanumeric)).unwrap_or(task));
    let words: Vec<_> = line.split(' ').filter(|word| !word.starts_with(SKILL_MARK)).collect();
    let line = if words.is_empty() { line.replace(SKILL_MARK, "") } else { words.join(" ") };
    let line = line.trim_start_matches(['#', '>', '*', '-', ' ']);
    // A stop so early is an abbreviation or a greeting.
    let ends = [". ", "? ", "! "].iter().flat_map(|mark| line.match_indices(mark)).map(|(at, _)| at + 1);
    let sentence = line[..ends.filter(|end| *end > 16).min().unwrap_or(line.len())].trim_end_matches('.');
    match sentence.char_indices().nth(TITLE_CHARS) {
        Some((end, _)) => {
            format!("{}…", &sentence[..sentence[..end].rfind(' ').filter(|at| *at > end / 2).unwrap_or(end)])
        }
        None if sentence.is_empty() => "Untitled".into(),
        None => sentence.into(),
    }
}

/// The start of a reply, without the commonest marks of Markdown.
pub fn preview(reply: &str) -> String {
    let start: String = reply.chars().take(EXCERPT_CHARS * 4).collect();
    let lines: Vec<_> = start.lines().map(|line| line.trim_start_matches(['#', '>', ' '])).collect();
    text::clip(&text::tidy(&lines.join(" ").replace("**", "").replace('`', "")), EXCERPT_CHARS)
}

pub fn time(ms: u64) -> String {
    // The library cannot write a year after 9999.
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(ms.min(253_402_300_799_000))).to_string()
}
