//! `SKILL.md`: YAML front matter with a name and a description, and then Markdown.

use crate::errors::Result;
use tabwire_protocol::{ToolError, hub::Skill};

/// One top-level text of front matter. Only scalars are read, in each of YAML's styles.
fn field(front: &[&str], name: &str) -> Option<String> {
    let (at, first) = front.iter().enumerate().find_map(|(at, line)| {
        let (key, value) = line.split_once(':')?;
        key.trim_end().eq_ignore_ascii_case(name).then(|| (at, value.trim()))
    })?;
    let more = front[at + 1..]
        .iter()
        .take_while(|line| line.is_empty() || line.starts_with([' ', '\t']))
        .map(|line| line.trim());
    let is_block = first.starts_with(['|', '>']);
    let value = [if is_block { "" } else { first }].into_iter().chain(more).collect::<Vec<_>>().join(" ");
    let value = value.trim();
    let quoted = |mark: char| value.strip_prefix(mark).and_then(|rest| rest.rsplit_once(mark)).map(|(inner, _)| inner);
    Some(match (quoted('"'), quoted('\'')) {
        _ if is_block => value.into(),
        (Some(inner), _) => serde_json::from_str(&format!("\"{inner}\"")).unwrap_or_else(|_| inner.into()),
        (_, Some(inner)) => inner.replace("''", "'"),
        _ => value.split(" #").next().unwrap_or_default().trim().into(),
    })
}

/// `source` is a file's name or an address.
pub fn parse(source: &str, text: &str) -> Result<Skill> {
    let refuse = |why: &str| ToolError::bad_arguments(format!("{source} is not a SKILL.md: {why}."));
    let text = text.trim_start_matches('\u{feff}').trim_start();
    if text.contains(['\0', '\u{fffd}']) {
        return Err(refuse("it is not UTF-8 text. Save it as UTF-8"));
    }
    if ["<!doctype", "<html"]
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))
    {
        return Err(refuse("it is a web page. Give the address of the raw file"));
    }
    let lines: Vec<_> = text.lines().collect();
    let (front, body) = match lines.split_first() {
        Some((first, rest)) if first.trim_end() == "---" => {
            let end = rest.iter().position(|line| line.trim_end() == "---");
            let end = end.ok_or_else(|| refuse("its front matter has no closing line of ---"))?;
            (&rest[..end], &rest[end + 1..])
        }
        _ => (&lines[..0], &lines[..]),
    };
    let heading = || body.iter().find_map(|line| line.strip_prefix("# ")).map(String::from);
    let name = field(front, "name").filter(|name| !name.is_empty()).or_else(heading);
    let skill = Skill {
        id: String::new(),
        name: name.ok_or_else(|| refuse("it has no `name:` in its front matter, and no heading"))?,
        description: field(front, "description").unwrap_or_default(),
        instructions: body.join("\n"),
        source: Some(source.into()),
    };
    super::checked(skill).map_err(|error| ToolError::bad_arguments(format!("{source}: {error}")))
}
