//! A command for each tool, derived from its definition.

use crate::error::{Error, Result};
use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};
use tabwire_protocol::{Kind, Param, ToolSpec, tools};

pub const TARGETS: &str = "A target is a ref (e12), a visible name, role:name, '\"Name\" in \"Row\"', css:SELECTOR or \
    at:X,Y.\nMore tools: `tabwire list-tools`, then `tabwire TOOL --help`. Exit status: 0 done, 2 handed back, 1 error.";

const ALIASES: &[(&str, &str)] = &[
    ("open", "navigate"),
    ("tabs", "list_tabs"),
    ("type", "type_text"),
    ("eval", "evaluate"),
    ("curl", "render_curl"),
    ("har", "export_har"),
    ("purge", "purge_captures"),
];
/// The id of the positional form of an optional argument.
const BARE: &str = "bare";

pub fn kebab(name: &str) -> String {
    name.replace('_', "-")
}

/// The tool that a word means: its name in either case, or an alias.
pub fn named(word: &str) -> Option<&'static ToolSpec> {
    let alias = ALIASES.iter().find(|(alias, _)| *alias == word);
    tools::find(&alias.map_or_else(|| word.replace('-', "_"), |(_, name)| name.to_string()))
}

fn is_list(param: &Param) -> bool {
    matches!(param.kind, Kind::Texts | Kind::List | Kind::Map)
}

/// A command can end in only one list, so a required list before the last argument is a flag.
fn is_positional(spec: &ToolSpec, param: &Param) -> bool {
    let last = spec.params.iter().rfind(|param| param.required);
    param.required && (!is_list(param) || last.is_some_and(|last| last.name == param.name))
}

/// The optional argument that people will also give without its flag: `new-tab URL`, `execute-tool NAME KEY=VALUE`.
fn bare_param(spec: &ToolSpec) -> Option<&'static Param> {
    let optional = || spec.params.iter().filter(|param| !param.required);
    let mut required = spec.params.iter().filter(|param| param.required).peekable();
    let url = optional().find(|param| param.name == "url").filter(|_| required.peek().is_none());
    let words = optional().find(|param| param.name == "args" && param.kind == Kind::Texts);
    url.or(words).or_else(|| optional().find(|param| param.kind == Kind::Map).filter(|_| !required.any(is_list)))
}

pub fn command(spec: &'static ToolSpec) -> Command {
    let aliases = ALIASES.iter().filter(|(_, name)| *name == spec.name).map(|(alias, _)| *alias);
    let mut command = Command::new(kebab(spec.name))
        .visible_aliases(aliases)
        .aliases(spec.name.contains('_').then_some(spec.name))
        .about(spec.summary())
        .long_about(spec.paragraphs().collect::<Vec<_>>().join("\n\n"))
        .allow_negative_numbers(true);
    for param in spec.params {
        let arg = value(param, param.name).required(param.required);
        if is_positional(spec, param) {
            command = command.arg(arg);
            continue;
        }
        let arg = arg.long(kebab(param.name)).aliases(param.name.contains('_').then_some(param.name));
        command = match param.kind {
            Kind::Flag => {
                let no = Arg::new(negated(param)).long(negated(param)).action(ArgAction::SetTrue);
                let arg = arg.num_args(0..=1).require_equals(true).default_missing_value("true");
                command.arg(arg).arg(no.conflicts_with(param.name).hide(true))
            }
            Kind::Any => command.arg(arg.num_args(0..=1).default_missing_value("true")),
            _ => command.arg(arg),
        };
    }
    command.args(bare_param(spec).map(|param| value(param, BARE).conflicts_with(param.name)))
}

fn negated(param: &Param) -> String {
    format!("no-{}", kebab(param.name))
}

fn value(param: &Param, id: &'static str) -> Arg {
    let shown = match param.kind {
        Kind::Map => "KEY=VALUE".into(),
        Kind::Flag | Kind::Choice(_) => param.kind.describe(),
        _ => param.name.to_uppercase(),
    };
    let action = if is_list(param) { ArgAction::Append } else { ArgAction::Set };
    Arg::new(id).value_name(shown).help(param.doc).action(action)
}

/// The call's arguments. Numbers and flags stay text here, and the tool's own check reads them.
pub fn arguments(spec: &ToolSpec, matches: &ArgMatches) -> Result<Value> {
    let mut args = Map::new();
    let bare = bare_param(spec).map(|param| (param, BARE));
    for (param, id) in spec.params.iter().map(|param| (param, param.name)).chain(bare) {
        let words: Vec<&String> = matches.get_many(id).into_iter().flatten().collect();
        let value = match (param.kind, &words[..]) {
            (Kind::Flag, []) if matches.get_flag(&negated(param)) => false.into(),
            (_, []) => continue,
            (Kind::Map, _) => map(&words)?.into(),
            (Kind::Texts, _) => words.iter().map(|word| word.as_str()).collect(),
            (Kind::List, [word]) if word.trim_start().starts_with('[') => json_or_text(word),
            (Kind::List, _) => words.iter().map(|word| json_or_text(word)).collect(),
            (Kind::Any, [word, ..]) => json_or_text(word),
            (_, [word, ..]) => word.as_str().into(),
        };
        args.insert(param.name.into(), value);
    }
    Ok(spec.check(args.into())?.into())
}

fn json_or_text(word: &str) -> Value {
    serde_json::from_str(word).unwrap_or_else(|_| word.into())
}

/// Values stay text, so that `ZIP=01234` keeps its zero. A key that is repeated gets a list.
fn map(words: &[&String]) -> Result<Map<String, Value>> {
    let mut map = Map::new();
    for word in words {
        if let Ok(Value::Object(whole)) = serde_json::from_str(word) {
            map.extend(whole);
            continue;
        }
        let (key, value) =
            split_pair(word).ok_or_else(|| Error::BadArguments(format!("{word:?} is not KEY=VALUE.")))?;
        match map.get_mut(key) {
            Some(Value::Array(values)) => values.push(value.into()),
            Some(first) => *first = Value::Array(vec![first.take(), value.into()]),
            None => drop(map.insert(key.into(), value.into())),
        }
    }
    Ok(map)
}

/// Splits at the first `=` that is not inside a target's brackets or quotes, as in `css:[name=zip]=10115`.
fn split_pair(word: &str) -> Option<(&str, &str)> {
    let (mut depth, mut quoted) = (0, false);
    let outside = word.find(|character| {
        match character {
            '"' => quoted = !quoted,
            '[' if !quoted => depth += 1,
            ']' if !quoted => depth -= 1,
            _ => {}
        }
        character == '=' && depth == 0 && !quoted
    });
    outside.or_else(|| word.find('=')).filter(|&at| at > 0).map(|at| (&word[..at], &word[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn parse(words: &[&str]) -> Result<Value> {
        let spec = named(words[0]).unwrap();
        arguments(spec, &command(spec).try_get_matches_from(words).unwrap())
    }

    #[test]
    fn reads_each_kind_of_argument() {
        let step = json!({"tool": "back"});
        for (words, expected) in [
            (&["open", "a.test", "--no-snapshot"][..], json!({"url": "a.test", "snapshot": false})),
            (&["new-tab", "a.test", "--active"], json!({"url": "a.test", "active": true})),
            (&["new_tab", "--url", "a.test"], json!({"url": "a.test"})),
            (
                &["type", "--submit", "e1", "007", "--clear=false"],
                json!({"ref": "e1", "text": "007", "submit": true, "clear": false}),
            ),
            (&["scroll", "--dy", "-300", "--tab-id", "4"], json!({"dy": -300, "tab_id": 4})),
            (&["grep", "--stdin", "a", "--", "-i", "A"], json!({"args": ["-i", "A"], "stdin": "a"})),
            (&["dialog", "false"], json!({"accept": false})),
            (&["upload", "e1", "a", "b"], json!({"ref": "e1", "paths": ["a", "b"]})),
            (
                &["fill", "ZIP=01234", "Q=a=b", "--submit"],
                json!({"fields": {"ZIP": "01234", "Q": "a=b"}, "submit": true}),
            ),
            (
                &["fill", "css:[name=a]=1", "5\" nail=2", "--submit", "Go"],
                json!({"fields": {"css:[name=a]": "1", "5\" nail": "2"}, "submit": "Go"}),
            ),
            (&["fill", "T=a", "T=b", "T=c", r#"{"OK":true}"#], json!({"fields": {"T": ["a", "b", "c"], "OK": true}})),
            (&["execute-tool", "reload", "tab_id=3"], json!({"tool": "reload", "arguments": {"tab_id": "3"}})),
            (&["run-pipeline", r#"[{"tool":"back"}]"#], json!({"steps": [step]})),
            (&["run-pipeline", r#"{"tool":"back"}"#, r#"{"tool":"back"}"#], json!({"steps": [step, step]})),
        ] {
            assert_eq!(parse(words).unwrap(), expected, "{words:?}");
        }
    }

    #[test]
    fn names_a_bad_value() {
        assert_eq!(parse(&["fill", "Email"]).unwrap_err().to_string(), "\"Email\" is not KEY=VALUE.");
        assert!(parse(&["close-tab", "first"]).unwrap_err().to_string().starts_with("`tab_id` must be integer"));
    }
}
