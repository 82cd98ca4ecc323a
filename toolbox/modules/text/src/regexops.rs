//! `regexops`: Perl-style regular expressions over a whole Unicode text, with answers as JSON.

use command::{About, Done, Flags, Out, Program, fail, read};
use fancy_regex::{Captures, RegexBuilder};
use serde_json::{Map, Value, json};

pub const REGEXOPS: Program = Program::new(
    "regexops",
    "test|count|find|split PATTERN [FILE], or replace PATTERN REPLACEMENT [FILE] ($1 and ${name} are groups)",
    "i|ignore-case m|multiline s|dot-all x|extended n|limit=",
    run,
)
.failing_with(2);

fn run(flags: &Flags, out: &mut Out) -> Done {
    let [action, pattern, rest @ ..] = &flags.operands[..] else { fail!("give {}", REGEXOPS.usage) };
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(flags.has("i")).multi_line(flags.has("m")).dot_matches_new_line(flags.has("s"));
    let regex = builder.ignore_whitespace(flags.has("x")).build().about("invalid regular expression")?;
    let text = String::from_utf8(read(flags.file(if action == "replace" { 3 } else { 2 })?)?)
        .about("the input is not text")?;
    let (text, limit) = (text.as_str(), flags.number("n")?.unwrap_or(usize::MAX));
    let describe = |found: Captures<str>| {
        let groups: Vec<_> = found.iter().map(|group| group.map(|group| group.as_str())).collect();
        let names = regex.capture_names().zip(&groups);
        let named: Map<_, _> = names.filter_map(|(name, group)| Some((name?.to_owned(), json!(group)))).collect();
        json!({"match": groups[0], "offset": found.get(0).map(|whole| whole.start()), "groups": groups[1..], "named": named})
    };
    let answer: Value = match (action.as_str(), rest.first()) {
        ("test", _) => regex.is_match(text)?.into(),
        ("count", _) => regex.find_iter(text).try_fold(0u64, |count, found| found.map(|_| count + 1))?.into(),
        ("find", _) => {
            regex.captures_iter(text).take(limit).map(|found| found.map(describe)).collect::<Result<_, _>>()?
        }
        ("split", _) => regex.splitn(text, limit).collect::<Result<_, _>>()?,
        ("replace", Some(replacement)) => {
            out.put(&*regex.try_replacen(text, limit, replacement.as_str())?);
            return Ok(0);
        }
        _ => fail!("give {}", REGEXOPS.usage),
    };
    out.line(answer.to_string());
    Ok(u8::from(answer == false))
}
