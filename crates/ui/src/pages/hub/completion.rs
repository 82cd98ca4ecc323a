//! What the text before the caret asks to have completed.

use tabwire_protocol::hub::SKILL_MARK;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Subject {
    Command,
    Agent,
    Skill,
    File,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Completion {
    pub subject: Subject,
    pub query: String,
    /// The bytes that a choice replaces.
    pub range: std::ops::Range<usize>,
    /// It began with a command, so it is not meant as plain text.
    pub is_command: bool,
}

/// Each command as it is typed, and what it does.
pub const COMMANDS: [(&str, &str); 3] =
    [("/agent ", "Choose who does it"), (SKILL_MARK, "Add a skill"), ("/files ", "Attach a file from your folders")];

/// `caret` counts UTF-16 units, as a text field does.
pub fn at(text: &str, caret: usize) -> Option<Completion> {
    let mut units = 0;
    let is_past = |(_, letter): &(usize, char)| {
        units += letter.len_utf16();
        units > caret
    };
    let before = &text[..text.char_indices().find(is_past).map_or(text.len(), |(at, _)| at)];
    let found = |subject, mark: &str, start: usize| Completion {
        subject,
        query: before[start + mark.len()..].trim().to_owned(),
        range: start..before.len(),
        is_command: mark.len() > 1,
    };
    // These two take the rest of the line, since names and paths have spaces.
    for (subject, mark) in [(Subject::File, "/files "), (Subject::Agent, "/agent ")] {
        let starts_word = |at: &usize| before[..*at].chars().next_back().is_none_or(char::is_whitespace);
        if let Some(start) = before.rfind(mark).filter(starts_word).filter(|at| !before[*at..].contains('\n')) {
            return Some(found(subject, mark, start));
        }
    }
    let word = before.rsplit(char::is_whitespace).next()?;
    let marks = [(Subject::Agent, "@"), (Subject::Skill, SKILL_MARK), (Subject::Command, "/")];
    let (subject, mark) = marks.into_iter().find(|(_, mark)| word.starts_with(mark))?;
    Some(found(subject, mark, before.len() - word.len()))
}

/// A task that begins `@ID` or `/agent ID`: the id, and the task.
pub fn addressed(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let rest = text.strip_prefix('@').or_else(|| Some(text.strip_prefix("/agent ")?.trim_start()))?;
    let (id, task) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    Some((id.trim_end_matches([',', ':']), task.trim_start()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    /// `|` is the caret. Gives the subject, the query and what is replaced.
    fn check(text: &str) -> Option<String> {
        let caret = text.split('|').next()?.encode_utf16().count();
        let text = text.replace('|', "");
        at(&text, caret).map(|found| format!("{:?} {} <{}>", found.subject, found.query, &text[found.range]))
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_mark_counts_only_at_the_start_of_a_word() {
        assert_eq!(check("🍵 é @sc| later").as_deref(), Some("Agent sc <@sc>"));
        assert_eq!(check("use /skill:re|").as_deref(), Some("Skill re </skill:re>"));
        assert_eq!(check("sum /files tax 2026|").as_deref(), Some("File tax 2026 </files tax 2026>"));
        assert_eq!(check("/|").as_deref(), Some("Command  </>"));
        for plain in ["ada@example.com|", "https://a.test/files x|", "/files a\nb|", "@scout |", "|@scout", "|"] {
            assert_eq!(check(plain), None, "{plain}");
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_task_may_begin_with_its_agent() {
        assert_eq!(addressed(" @scout, find\ntea"), Some(("scout", "find\ntea")));
        assert_eq!(addressed("/agent  scout"), Some(("scout", "")));
        assert_eq!(addressed("ask @scout"), None);
    }
}
