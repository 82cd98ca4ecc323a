//! Finding and running the tools that MCP does not list.

use crate::Context;
use serde_json::{Value, json};
use tabwire_protocol::{
    Kind, Outcome, Reply, ToolError, ToolSpec,
    tools::{ExecuteTool, ListTools, SearchTools},
};

const DEFAULT_RESULTS: u32 = 6;
const MAX_RESULTS: u32 = 12;

pub fn result_limit(args: &SearchTools) -> usize {
    args.limit.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS) as usize
}

pub async fn search_tools(context: Context, args: SearchTools) -> Outcome {
    let limit = result_limit(&args);
    let found = context.engine.tools.search(&tabwire_page::text::clip(&args.query, 500));
    let described = found.into_iter().take(limit).map(|entry| {
        let spec = &entry.spec;
        (
            format!("{}: {}", spec.signature(), spec.summary()),
            json!({"name": spec.name, "ref": spec.name, "summary": spec.summary(), "arguments": spec.input_schema()}),
        )
    });
    let (lines, tools): (Vec<_>, Vec<_>) = described.unzip();
    Ok(Reply::new(
        if lines.is_empty() { "no tool fits: try other words, or list_tools".into() } else { lines.join("\n") },
        json!({"tools": tools}),
    ))
}

/// A tool's title and body. The choices of its arguments name what it works on, such as `javascript` or `camera`.
pub fn searched_words(spec: &ToolSpec) -> (String, String) {
    let choices =
        spec.params.iter().flat_map(|param| if let Kind::Choice(choices) = param.kind { choices } else { &[] });
    (
        spec.name.replace('_', " "),
        choices.fold(spec.doc.to_owned(), |body, choice| body + " " + &choice.replace('_', " ")),
    )
}

/// The query, followed by the words that descriptions use for what it says.
pub fn in_tool_words(query: &str) -> String {
    let query = query.replace('_', " ");
    let said = tabwire_matching::stems(&query);
    let says = |phrase: &str| {
        let phrase = tabwire_matching::stems(phrase);
        said.windows(phrase.len()).any(|run| run == phrase)
    };
    let entries = include_str!("wording.txt").lines().filter_map(|line| line.split_once(": "));
    entries.filter(|(_, phrases)| phrases.split(", ").any(says)).fold(query.clone(), |all, (word, _)| all + " " + word)
}

pub async fn list_tools(context: Context, args: ListTools) -> Outcome {
    let entries = context.engine.tools.entries();
    let mut sources: Vec<_> = entries.iter().map(|entry| entry.source).collect();
    sources.sort_unstable();
    sources.dedup();
    if let Some(source) = &args.source {
        let unknown = ToolError::bad_arguments(format!(
            "There is no such source. Choose from: {}, webmcp, mcp.",
            sources.join(", ")
        ));
        sources = vec![sources.into_iter().find(|known| known == source).ok_or(unknown)?];
    }
    let of =
        |source: &'static str| entries.iter().filter(move |entry| entry.source == source).map(|entry| entry.spec.name);
    let lines: Vec<_> =
        sources.iter().map(|source| format!("{source}: {}", of(source).collect::<Vec<_>>().join(" "))).collect();
    let tools: Vec<_> =
        sources.iter().flat_map(|source| of(source).map(move |name| json!({"name": name, "source": source}))).collect();
    Ok(Reply::new(lines.join("\n"), json!({"tools": tools})))
}

pub async fn execute_tool(context: Context, args: ExecuteTool) -> Outcome {
    context.nested(&args.tool, Value::Object(args.arguments.unwrap_or_default()), context.structured).await
}
