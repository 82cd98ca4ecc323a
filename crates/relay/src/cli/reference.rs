//! Keeps `docs/tools.md` true. `UPDATE_DOCS=1 cargo test -p tabwire reference` writes it afresh.

use super::tools::kebab;
use crate::client::profiles;
use tabwire_protocol::{Access, ToolSpec, tools};

const INTRODUCTION: &str = "# Tools

This page is generated from the tool definitions: `UPDATE_DOCS=1 cargo test -p tabwire reference`.
[The command line](cli.md) says how arguments are spelled in a shell.

A **target** is a ref (`e12`, `f2:e12`), a visible name (`Save`), a role and name (`button:Save`), a name in its row or
group (`\"Remove\" in \"Ada Lovelace\"`), `css:SELECTOR`, or `at:X,Y` in screenshot pixels. A **check** is `text:` (the
default), `no-text:`, `title:`, `url:`, `selector:` or `js:`.
";

fn entry(spec: &ToolSpec) -> String {
    let access = match spec.access {
        Access::Read => "Only reads.",
        Access::Act => "Acts.",
        Access::Destructive => "Destructive.",
    };
    let command = tools::find(spec.name).map(|_| format!(" Command: `tabwire {}`.", kebab(spec.name)));
    let about = spec.paragraphs().collect::<Vec<_>>().join("\n\n");
    let mut text = format!("\n### {}\n\n{about}\n\n{access}{}\n", spec.name, command.unwrap_or_default());
    if !spec.params.is_empty() {
        text += "\n| Argument | Type | Meaning |\n| --- | --- | --- |\n";
    }
    for param in spec.params {
        let required = if param.required { " (required)" } else { "" };
        let [kind, doc] = [&param.kind.describe(), param.doc].map(|cell| cell.replace('|', "\\|"));
        text += &format!("| `{}`{required} | `{kind}` | {doc} |\n", param.name);
    }
    text
}

fn page() -> String {
    let listed: String = tools::LISTED.iter().map(entry).collect();
    let further: String = tools::all().skip(tools::LISTED.len()).map(entry).collect();
    let relay: String = profiles::TOOLS.iter().map(entry).collect();
    format!(
        "{INTRODUCTION}\n## Listed over MCP\n{listed}\n## Reached through execute_tool\n{further}\n\
         ## Answered by the relay, through execute_tool\n{relay}"
    )
}

#[test]
fn the_tool_reference_is_true() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    let current = std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n") == page();
    assert!(current, "docs/tools.md is out of date: UPDATE_DOCS=1 cargo test -p tabwire reference");
}
