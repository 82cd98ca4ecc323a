//! Wording that several tools share.

use tabwire_page::text;
use tabwire_protocol::ToolError;

const MAX_NAME_CHARS: usize = 80;
/// What fits a reply beside its heading.
const PAGE_BYTES: usize = 14_000;

pub fn bad(why: impl std::fmt::Display) -> ToolError {
    ToolError::bad_arguments(format!("{why}."))
}

pub fn name(written: &str) -> Result<String, ToolError> {
    let name = text::clip(&text::tidy(written), MAX_NAME_CHARS);
    if name.is_empty() { Err(bad("`name` is empty")) } else { Ok(name) }
}

pub fn quoted(name: &str) -> String {
    text::quote(name, MAX_NAME_CHARS + 1)
}

pub fn lines_or(lines: impl IntoIterator<Item = String>, none: &str) -> String {
    let joined = lines.into_iter().collect::<Vec<_>>().join("\n");
    if joined.is_empty() { none.into() } else { joined }
}

/// As much of a long text as a reply holds, and how to get the rest.
pub fn page(whole: &str, offset: Option<u32>) -> Result<String, ToolError> {
    let offset = offset.unwrap_or(0) as usize;
    if offset > whole.len() {
        return Err(bad(format!("`offset` is past the end, which is at {}", whole.len())));
    }
    let start = whole.floor_char_boundary(offset);
    let end = whole.floor_char_boundary(start + PAGE_BYTES);
    let rest =
        if end < whole.len() { format!("\n{} more bytes: use offset={end}", whole.len() - end) } else { String::new() };
    Ok(text::defang(&whole[start..end].replace("\r\n", "\n")) + &rest)
}
