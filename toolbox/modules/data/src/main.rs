//! Programs for structured text.

mod date;
mod jq;

use command::{About, Done, Flags, Out, Program, Result, fail, read};
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag};
use serde_json::Value;
use uuid::Uuid;

fn main() -> std::process::ExitCode {
    command::main(&[
        jq::JQ,
        date::DATE,
        Program::new("markdown", "[FILE]", "commonmark smart", markdown),
        Program::new("toml2json", "[FILE]", "p|pretty", toml2json),
        Program::new("uuid", "[NAMESPACE NAME, for version 5]", "v= n=", uuid),
    ])
}

fn text(name: &str) -> Result<String> {
    Ok(String::from_utf8(read(name)?).about("the input is not UTF-8")?.trim_start_matches('\u{feff}').into())
}

/// Raw HTML stays text, and an address that could run a script is dropped.
fn markdown(flags: &Flags, out: &mut Out) -> Done {
    fn vet(url: &mut CowStr) {
        let scheme = url.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| !scheme.contains(['/', '?', '#']));
        if scheme.is_some_and(|scheme| !["http", "https", "mailto", "tel"].contains(&&*scheme.to_ascii_lowercase())) {
            *url = "".into();
        }
    }
    let mut options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    if flags.has("commonmark") {
        options = Options::empty();
    }
    options.set(Options::ENABLE_SMART_PUNCTUATION, flags.has("smart"));
    let text = text(flags.file(0)?)?;
    let events = Parser::new_ext(&text, options).map(|mut event| {
        match &mut event {
            Event::Html(html) | Event::InlineHtml(html) => return Event::Text(html.clone()),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => vet(dest_url),
            _ => {}
        }
        event
    });
    pulldown_cmark::html::write_html_io(out, events)?;
    Ok(0)
}

fn toml2json(flags: &Flags, out: &mut Out) -> Done {
    fn convert(value: toml::Value) -> Value {
        match value {
            toml::Value::String(text) => text.into(),
            toml::Value::Integer(number) => number.into(),
            toml::Value::Float(number) if number.is_finite() => number.into(),
            toml::Value::Float(number) => number.to_string().to_lowercase().into(),
            toml::Value::Boolean(truth) => truth.into(),
            toml::Value::Datetime(time) => time.to_string().into(),
            toml::Value::Array(items) => items.into_iter().map(convert).collect(),
            toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, convert(value))).collect(),
        }
    }
    let json = convert(toml::Value::Table(text(flags.file(0)?)?.parse()?));
    out.line(if flags.has("p") { format!("{json:#}") } else { json.to_string() });
    Ok(0)
}

fn uuid(flags: &Flags, out: &mut Out) -> Done {
    for _ in 0..flags.number("n")?.unwrap_or(1u32) {
        let made = match (flags.value("v").unwrap_or("4"), &flags.operands[..]) {
            ("4", []) => Uuid::new_v4(),
            ("7", []) => Uuid::now_v7(),
            ("5", [space, name]) => {
                let space = match space.as_str() {
                    "ns:DNS" => Uuid::NAMESPACE_DNS,
                    "ns:URL" => Uuid::NAMESPACE_URL,
                    other => other.parse().about("the namespace is ns:DNS, ns:URL or a UUID")?,
                };
                Uuid::new_v5(&space, name.as_bytes())
            }
            _ => fail!("give -v 4, -v 7, or -v 5 NAMESPACE NAME"),
        };
        out.line(made.to_string());
    }
    Ok(0)
}
