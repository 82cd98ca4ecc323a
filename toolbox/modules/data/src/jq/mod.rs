//! `jq`, on jaq's interpreter.

mod builtins;
mod json;
mod matching;
mod operators;

use command::{About, BLOCK, Done, Failure, Flags, Out, Program, Result, open};
use jaq_core::{
    Compiler, Ctx, DataT, Filter, Lut, ValT, Vars,
    data::HasLut,
    load::{self, Arena, File, Loader},
};
use jaq_std::input::{HasInputs, Inputs, RcIter};
use json::{Json, Object, Style};
use std::io::{self, BufRead, BufReader};

pub const JQ: Program = Program::new(
    "jq",
    "FILTER [FILE]...",
    "c|compact-output r|raw-output j|join-output a|ascii-output n|null-input s|slurp R|raw-input S|sort-keys \
     e|exit-status f|from-file M|monochrome-output tab indent= arg== argjson== slurpfile== rawfile== args",
    run,
)
.failing_with(2);

pub struct Data;

#[derive(Clone)]
pub struct Shared<'a>(&'a Lut<Data>, Inputs<'a, Json>);

impl DataT for Data {
    type V<'a> = Json;
    type Data<'a> = Shared<'a>;
}

impl<'a> HasLut<'a, Data> for Shared<'a> {
    fn lut(&self) -> &'a Lut<Data> {
        self.0
    }
}

impl<'a> HasInputs<'a, Json> for Shared<'a> {
    fn inputs(&self) -> Inputs<'a, Json> {
        self.1
    }
}

type Values<'a> = Box<dyn Iterator<Item = Result<Json, String>> + 'a>;

fn values(name: &str, is_raw: bool) -> Values<'static> {
    let mut from = match open(name) {
        Ok(file) => BufReader::with_capacity(BLOCK, file),
        Err(Failure(why)) => return Box::new([Err(why)].into_iter()),
    };
    if is_raw {
        return Box::new(
            from.split(b'\n').map(|line| line.map(jaq_std::ValT::from_utf8_bytes).map_err(|why| why.to_string())),
        );
    }
    if from.fill_buf().is_ok_and(|start| start.starts_with("\u{feff}".as_bytes())) {
        from.consume(3);
    }
    Box::new(
        serde_json::Deserializer::from_reader(from)
            .into_iter()
            .map(|value| value.map_err(|why| format!("parse error: {why}"))),
    )
}

fn whole_text(names: &[&str]) -> Result<Json> {
    Ok(names.iter().map(|name| Ok(io::read_to_string(open(name)?)?)).collect::<Result<String>>()?.into())
}

fn compile(code: &str, names: &[String]) -> Result<Filter<Data>, String> {
    let expected = |what: &str, rest: &str| {
        format!("syntax error: expected {what} at '{}'", &rest[..rest.floor_char_boundary(30)])
    };
    let arena = Arena::default();
    let modules = Loader::new(builtins::definitions()).load(&arena, File { code, path: () }).map_err(|errors| {
        match &errors[0].1 {
            load::Error::Io(all) => all[0].1.clone(),
            load::Error::Lex(all) => expected(all[0].0.as_str(), all[0].1),
            load::Error::Parse(all) => expected(all[0].0.as_str(), all[0].1),
        }
    })?;
    let compiler =
        Compiler::default().with_funs(builtins::natives()).with_global_vars(names.iter().map(String::as_str));
    compiler.compile(modules).map_err(|errors| format!("{} is not defined", errors[0].1[0].0))
}

fn variables(flags: &Flags) -> Result<Object> {
    let mut named = Object::default();
    for kind in ["arg", "argjson", "slurpfile", "rawfile"] {
        for pair in flags.values(kind).collect::<Vec<_>>().chunks_exact(2) {
            let value = match kind {
                "arg" => pair[1].into(),
                "argjson" => serde_json::from_str(pair[1]).about("--argjson")?,
                "slurpfile" => values(pair[1], false).collect::<Result<_, _>>()?,
                _ => whole_text(&pair[1..])?,
            };
            named.insert(pair[0].into(), value);
        }
    }
    let positional =
        flags.operands.iter().skip(1).filter(|_| flags.has("args")).map(|text| Json::from(&**text)).collect();
    let all = Object::from_iter([("positional".into(), positional), ("named".into(), named.clone().into())]);
    named.extend([("ARGS".into(), all.into()), ("ENV".into(), Object::default().into())]);
    Ok(named)
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let code = flags.operands.first().map_or(".", String::as_str);
    let code = if flags.has("f") { whole_text(&[code])?.raw() } else { code.into() };
    let (names, given): (Vec<_>, Vec<_>) =
        variables(flags)?.into_iter().map(|(name, value)| (format!("${name}"), value)).unzip();
    let filter = match compile(&code, &names) {
        Ok(filter) => filter,
        Err(why) => return Ok(flags.warn(Failure(format!("error: {why}"))) + 1),
    };
    let indent = match flags.last_of(&["c", "tab", "indent"]) {
        Some(("c", _)) => String::new(),
        Some(("tab", _)) => "\t".into(),
        _ => " ".repeat(flags.number::<usize>("indent")?.unwrap_or(2).min(7)),
    };
    let style = Style { indent, sorts_keys: flags.has("S"), is_ascii: flags.has("a") };
    let (is_raw, end) = (flags.has("r") || flags.has("j"), if flags.has("j") { "" } else { "\n" });

    let files = if flags.has("args") { vec!["-"] } else { flags.files(1) };
    let mut all: Values = Box::new(files.iter().flat_map(|name| values(name, flags.has("R"))));
    if flags.has("s") {
        all = Box::new([if flags.has("R") { Ok(whole_text(&files)?) } else { all.collect() }].into_iter());
    }
    let inputs: Inputs<Json> = &RcIter::new(all);
    let context = Ctx::<Data>::new(Shared(&filter.lut, inputs), Vars::new(given));
    let (mut text, mut last, mut has_failed) = (String::new(), None, false);
    let starts: Values = if flags.has("n") { Box::new([Ok(Json::Null)].into_iter()) } else { Box::new(inputs) };
    for input in starts {
        for result in filter.id.run((context.clone(), input?)) {
            match result.map_err(|thrown| thrown.get_err()) {
                Ok(value) => {
                    text.clear();
                    match &value {
                        Json::Text(raw) if is_raw && !style.is_ascii => text.push_str(raw),
                        _ => style.write(&value, 0, &mut text)?,
                    }
                    out.put(&text);
                    out.put(end);
                    last = Some(value.as_bool());
                }
                Err(Ok(error)) => {
                    eprintln!("jq: error: {}", error.into_val().raw());
                    has_failed = true;
                    break;
                }
                Err(Err(other)) => return Ok(other.get_halt().unwrap_or(5) as u8),
            }
        }
    }
    Ok(match last {
        _ if has_failed => 5,
        None if flags.has("e") => 4,
        Some(false) if flags.has("e") => 1,
        _ => 0,
    })
}
