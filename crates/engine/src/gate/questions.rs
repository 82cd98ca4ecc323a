//! The questions that wait for the person, and their answers until these are used or expire. No I/O; time is passed in.

use serde_json::Value;
use tabwire_protocol::panel::{ApprovalStatus, Deed, Grant};

/// How long a question waits for an answer, and then an answer for its call.
pub const EXPIRY_MS: f64 = 5.0 * 60_000.0;
/// How long a refusal holds, so that an agent cannot wear the person down by asking again.
const REFUSAL_MS: f64 = 60_000.0;
const MAX_OPEN_PER_AGENT: usize = 5;
const MAX_OPEN: usize = 30;

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub scope: Grant,
    /// Completes "The agent wants to".
    pub wants: String,
    pub why: String,
    /// What the answer is bound to, and what the person is shown.
    pub args: Value,
    pub permissions: Vec<String>,
    pub deed: Option<Deed>,
    pub rememberable: bool,
    /// How long a yes holds. Without this it is good for one call.
    pub lasts_ms: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    Allowed,
    Refused,
    Open(u64),
    /// Too many questions are open to add this one.
    Crowded,
}

struct Entry {
    id: u64,
    question: Question,
    allowed: Option<bool>,
    expires_ms: f64,
}

#[derive(Default)]
pub struct Questions {
    entries: Vec<Entry>,
    last_id: u64,
}

impl Questions {
    /// Takes the answer to `question` if there is one, and otherwise makes sure that it is being asked.
    pub fn ask(&mut self, question: &Question, now_ms: f64) -> Standing {
        self.expire(now_ms);
        let Some(at) = self.entries.iter().position(|entry| entry.question == *question) else {
            return self.add(question, now_ms);
        };
        match self.entries[at].allowed {
            None => Standing::Open(self.entries[at].id),
            Some(false) => Standing::Refused,
            Some(true) => {
                if question.lasts_ms.is_none() {
                    self.entries.remove(at);
                }
                Standing::Allowed
            }
        }
    }

    fn add(&mut self, question: &Question, now_ms: f64) -> Standing {
        let own = self.unanswered().filter(|entry| entry.question.scope.agent == question.scope.agent).count();
        if own >= MAX_OPEN_PER_AGENT || self.unanswered().count() >= MAX_OPEN {
            return Standing::Crowded;
        }
        // Counted from the clock, so that a prompt left from an earlier worker cannot answer a new question.
        self.last_id = (self.last_id + 1).max(now_ms as u64);
        let id = self.last_id;
        self.entries.push(Entry { id, question: question.clone(), allowed: None, expires_ms: now_ms + EXPIRY_MS });
        Standing::Open(id)
    }

    /// Whether a lasting yes to `question` holds.
    pub fn holds(&self, question: &Question, now_ms: f64) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.allowed == Some(true) && entry.expires_ms > now_ms && entry.question == *question)
    }

    /// Gives the question, if it was still open.
    pub fn answer(&mut self, id: u64, allowed: bool, now_ms: f64) -> Option<Question> {
        self.expire(now_ms);
        let entry = self.entries.iter_mut().find(|entry| entry.id == id && entry.allowed.is_none())?;
        entry.allowed = Some(allowed);
        entry.expires_ms = now_ms + if allowed { entry.question.lasts_ms.unwrap_or(EXPIRY_MS) } else { REFUSAL_MS };
        Some(entry.question.clone())
    }

    pub fn expire(&mut self, now_ms: f64) {
        self.entries.retain(|entry| entry.expires_ms > now_ms);
    }

    /// Drops questions and answers alike.
    pub fn forget(&mut self, which: impl Fn(&Question) -> bool) {
        self.entries.retain(|entry| !which(&entry.question));
    }

    /// Drops an agent's open questions, and gives whether it had any.
    pub fn withdraw(&mut self, agent: &str) -> bool {
        let before = self.entries.len();
        self.entries.retain(|entry| entry.allowed.is_some() || entry.question.scope.agent != agent);
        self.entries.len() < before
    }

    fn unanswered(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.allowed.is_none())
    }

    pub fn open_ids(&self) -> Vec<u64> {
        self.unanswered().map(|entry| entry.id).collect()
    }

    pub fn open(&self) -> Vec<ApprovalStatus> {
        let status = |Entry { id, question, expires_ms, .. }: &Entry| ApprovalStatus {
            id: *id,
            scope: question.scope.clone(),
            wants: question.wants.clone(),
            why: question.why.clone(),
            details: details(&question.args),
            permissions: question.permissions.clone(),
            deed: question.deed.clone(),
            rememberable: question.rememberable,
            expires_ms: *expires_ms,
        };
        self.unanswered().map(status).collect()
    }
}

/// Every argument in full, since the person approves exactly these. Only a key to a service is left out.
fn details(args: &Value) -> Vec<(String, String)> {
    let shown = |(name, value): (&String, &Value)| {
        let text = match value {
            Value::String(key) if name == "api_key" => format!("({} characters, not shown)", key.chars().count()),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        (unmask(name), unmask(&text))
    };
    args.as_object().into_iter().flatten().map(shown).collect()
}

/// Spells out the characters that could hide or reorder what the person reads.
fn unmask(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        let hidden =
            matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
        if hidden || (c.is_control() && !c.is_ascii_whitespace()) {
            plain.extend(c.escape_unicode());
        } else {
            plain.push(c);
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::{Standing::*, *};
    use serde_json::json;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn question(agent: &str, args: Value) -> Question {
        Question {
            scope: Grant { agent: agent.into(), tool: Some("remove_cookie".into()), site: None },
            wants: "use remove_cookie".into(),
            why: String::new(),
            args,
            permissions: vec![],
            deed: None,
            rememberable: true,
            lasts_ms: None,
        }
    }

    fn answered(question: &Question, allowed: bool) -> Questions {
        let mut questions = Questions::default();
        assert_eq!(questions.ask(question, 0.0), Open(1));
        assert_eq!(questions.ask(question, 5.0), Open(1), "a repeated call joins the open question");
        questions.answer(1, allowed, 10.0).unwrap();
        questions
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_yes_serves_one_call_by_that_agent_with_those_arguments() {
        let asked = question("ada", json!({"name": "a", "url": "u"}));
        let mut questions = answered(&asked, true);
        assert!(matches!(questions.ask(&question("ada", json!({"name": "b", "url": "u"})), 20.0), Open(_)));
        assert!(matches!(questions.ask(&question("alan", asked.args.clone()), 20.0), Open(_)));
        assert_eq!(questions.ask(&question("ada", json!({"url": "u", "name": "a"})), 20.0), Allowed);
        assert!(matches!(questions.ask(&asked, 20.0), Open(_)));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn questions_and_answers_expire() {
        let asked = question("ada", json!({}));
        assert!(matches!(answered(&asked, true).ask(&asked, EXPIRY_MS + 10.0), Open(_)));
        let mut questions = Questions::default();
        questions.ask(&asked, 0.0);
        assert_eq!(questions.answer(1, true, EXPIRY_MS), None);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_no_holds_for_a_minute_and_cannot_be_answered_again() {
        let asked = question("ada", json!({}));
        let mut questions = answered(&asked, false);
        assert_eq!(questions.answer(1, true, 20.0), None);
        assert_eq!([questions.ask(&asked, 20.0), questions.ask(&asked, 59_000.0)], [Refused, Refused]);
        assert!(matches!(questions.ask(&asked, 61_000.0), Open(_)));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_lasting_yes_serves_many_calls() {
        let asked = Question { lasts_ms: Some(100.0), ..question("ada", json!({})) };
        let mut questions = answered(&asked, true);
        assert_eq!([questions.ask(&asked, 20.0), questions.ask(&asked, 30.0)], [Allowed, Allowed]);
        assert!(questions.holds(&asked, 109.0) && !questions.holds(&asked, 110.0));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn one_agent_cannot_crowd_out_another() {
        let mut questions = Questions::default();
        let standings: Vec<_> = (0..6).map(|n| questions.ask(&question("ada", json!({"n": n})), 0.0)).collect();
        assert_eq!(standings[4..], [Open(5), Crowded]);
        assert_eq!(questions.ask(&question("alan", json!({})), 0.0), Open(6));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn details_hide_keys_and_show_invisible_characters() {
        let shown = details(&json!({"api_key": "sk-12345", "name": "a\u{202e}b", "ids": [1, 2]}));
        let values: Vec<_> = shown.iter().map(|(_, value)| value).collect();
        assert_eq!(values, ["(8 characters, not shown)", "a\\u{202e}b", "[1,2]"]);
    }
}
