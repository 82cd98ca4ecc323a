//! The one description of a tool, from which its schema, CLI command, argument check and reference entry come.

use crate::ToolError;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

/// The most that a call's arguments may hold, as JSON.
pub const MAX_ARGUMENT_BYTES: usize = 8 << 20;
/// How deeply a call's arguments may nest.
pub const MAX_ARGUMENT_DEPTH: usize = 32;

/// A tool's arguments. Define one with [`tool!`](crate::tool).
pub trait Tool: Serialize + DeserializeOwned + 'static {
    const SPEC: ToolSpec;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Act,
    Destructive,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Integer,
    Number,
    Flag,
    Choice(&'static [&'static str]),
    Texts,
    /// A list of any JSON values.
    List,
    Map,
    /// Any JSON value.
    Any,
}

#[derive(Debug, Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    pub required: bool,
    pub doc: &'static str,
}

#[derive(Debug, Clone, Copy)]
pub struct ToolSpec {
    pub name: &'static str,
    /// The first paragraph is what a model reads in every conversation; the rest is for help pages and search.
    pub doc: &'static str,
    pub access: Access,
    pub params: &'static [Param],
}

impl ToolSpec {
    pub fn paragraphs(&self) -> impl Iterator<Item = String> {
        self.doc.split("\n\n").map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn summary(&self) -> String {
        self.paragraphs().next().unwrap_or_default()
    }

    /// The arguments as JSON Schema. It has no descriptions, since the summary says what a model needs.
    pub fn input_schema(&self) -> Map<String, Value> {
        let mut schema = Map::from_iter([("type".to_owned(), json!("object"))]);
        let properties = self.params.iter().map(|param| (param.name.to_owned(), param.kind.schema()));
        schema.insert("properties".into(), Value::Object(properties.collect()));
        let required: Vec<_> = self.params.iter().filter(|param| param.required).map(|param| param.name).collect();
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }

    /// For instance `click {ref, button?: left|right|middle}`.
    pub fn signature(&self) -> String {
        let shown = |param: &Param| {
            let mark = if param.required { "" } else { "?" };
            match param.kind {
                Kind::Text => format!("{}{mark}", param.name),
                kind => format!("{}{mark}: {}", param.name, kind.describe()),
            }
        };
        format!("{} {{{}}}", self.name, self.params.iter().map(shown).collect::<Vec<_>>().join(", "))
    }

    /// Checks arguments, drops nulls, and mends the slips that have only one reading (`"3"` for `3`).
    pub fn check(&self, args: Value) -> Result<Map<String, Value>, ToolError> {
        let refuse = |why: String| ToolError::bad_arguments(format!("{why}. Call it as {}.", self.signature()));
        let mut room = MAX_ARGUMENT_BYTES;
        if !fits(&args, MAX_ARGUMENT_DEPTH, &mut room) {
            let megabytes = MAX_ARGUMENT_BYTES >> 20;
            return Err(refuse(format!("The arguments pass {megabytes} MiB or {MAX_ARGUMENT_DEPTH} levels")));
        }
        let given = match args {
            Value::Object(given) => given,
            Value::Null => Map::new(),
            _ => return Err(refuse("The arguments must be a JSON object".into())),
        };
        let mut checked = Map::new();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let Some(param) = self.params.iter().find(|param| param.name == name) else {
                let name: String = name.chars().take(60).collect();
                return Err(refuse(format!("{} has no argument {}", self.name, json!(name))));
            };
            let value = param.kind.coerce(value);
            let value = value.ok_or_else(|| refuse(format!("`{name}` must be {}", param.kind.describe())))?;
            checked.insert(name, value);
        }
        match self.params.iter().find(|param| param.required && !checked.contains_key(param.name)) {
            Some(missing) => Err(refuse(format!("`{}` is missing", missing.name))),
            None => Ok(checked),
        }
    }
}

fn fits(value: &Value, depth: usize, room: &mut usize) -> bool {
    let mut take = |bytes: usize| room.checked_sub(bytes).map(|left| *room = left).is_some();
    match value {
        Value::String(text) => take(text.len()),
        Value::Array(items) => depth > 0 && take(items.len()) && items.iter().all(|item| fits(item, depth - 1, room)),
        Value::Object(map) => {
            depth > 0 && take(map.keys().map(String::len).sum()) && map.values().all(|item| fits(item, depth - 1, room))
        }
        _ => true,
    }
}

impl Kind {
    fn schema(self) -> Value {
        match self {
            Kind::Text => json!({"type": "string"}),
            Kind::Integer => json!({"type": "integer"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Flag => json!({"type": "boolean"}),
            Kind::Choice(choices) => json!({"type": "string", "enum": choices}),
            Kind::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Kind::List => json!({"type": "array", "items": {}}),
            Kind::Map => json!({"type": "object"}),
            Kind::Any => json!({}),
        }
    }

    pub fn describe(self) -> String {
        match self {
            Kind::Text => "text".into(),
            Kind::Integer => "integer".into(),
            Kind::Number => "number".into(),
            Kind::Flag => "true|false".into(),
            Kind::Choice(choices) => choices.join("|"),
            Kind::Texts => "[text]".into(),
            Kind::List => "[JSON]".into(),
            Kind::Map => "{key: value}".into(),
            Kind::Any => "JSON".into(),
        }
    }

    /// The value as this kind, if it has only one such reading.
    pub fn coerce(self, value: Value) -> Option<Value> {
        match (self, value) {
            (Kind::Any, value)
            | (Kind::Text, value @ Value::String(_))
            | (Kind::Number, value @ Value::Number(_))
            | (Kind::Flag, value @ Value::Bool(_))
            | (Kind::List, value @ Value::Array(_))
            | (Kind::Map, value @ Value::Object(_)) => Some(value),
            (Kind::Text, Value::Number(number)) => Some(number.to_string().into()),
            (Kind::Integer, Value::Number(number)) => {
                number.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 9e15).map(|n| json!(n as i64))
            }
            (Kind::Choice(choices), Value::String(text)) => {
                choices.iter().find(|choice| choice.eq_ignore_ascii_case(&text)).map(|choice| json!(choice))
            }
            (Kind::Texts, Value::Array(items)) => items.into_iter().map(|item| Kind::Text.coerce(item)).collect(),
            (Kind::Texts, Value::String(text)) => Some(json!([text])),
            (_, Value::String(text)) => {
                serde_json::from_str(&text).ok().filter(|value: &Value| !value.is_string()).and_then(|v| self.coerce(v))
            }
            _ => None,
        }
    }
}

/// A Rust type that can be a tool's argument.
pub trait Argument {
    const KIND: Kind;
    const REQUIRED: bool = true;
}

impl<T: Argument> Argument for Option<T> {
    const KIND: Kind = T::KIND;
    const REQUIRED: bool = false;
}

macro_rules! arguments {
    ($($type:ty => $kind:ident),*) => {$(
        impl Argument for $type {
            const KIND: Kind = Kind::$kind;
        }
    )*};
}
arguments!(String => Text, u32 => Integer, i32 => Integer, f64 => Number, bool => Flag, Vec<String> => Texts);
arguments!(Vec<Value> => List, Map<String, Value> => Map, Value => Any);

/// Defines a tool: its arguments as a struct, and its [`ToolSpec`] from the same fields and doc comments.
/// `Option` fields are optional. Write a keyword as `r#ref`.
#[macro_export]
macro_rules! tool {
    ($(
        $(#[doc = $doc:literal])+
        $name:literal, $access:ident, $type:ident { $($(#[doc = $field_doc:literal])+ $field:ident: $field_type:ty,)* }
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
        pub struct $type { $($(#[doc = $field_doc])+ pub $field: $field_type,)* }

        impl $crate::Tool for $type {
            const SPEC: $crate::ToolSpec = $crate::ToolSpec {
                name: $name,
                doc: concat!($($doc, "\n"),+),
                access: $crate::Access::$access,
                params: &[$($crate::Param {
                    name: $crate::spec::plain_name(stringify!($field)),
                    kind: <$field_type as $crate::spec::Argument>::KIND,
                    required: <$field_type as $crate::spec::Argument>::REQUIRED,
                    doc: concat!($($field_doc),+).trim_ascii(),
                },)*],
            };
        }
    )+};
}

/// Defines an enum that can be a tool's argument. The first variant is the default.
#[macro_export]
macro_rules! choice {
    ($(#[$meta:meta])* $type:ident { $first:ident = $first_name:literal $(, $variant:ident = $name:literal)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $type {
            #[default]
            #[serde(rename = $first_name)]
            $first,
            $(#[serde(rename = $name)] $variant,)*
        }

        impl $type {
            pub fn as_str(self) -> &'static str {
                match self { Self::$first => $first_name, $(Self::$variant => $name,)* }
            }
        }

        impl $crate::spec::Argument for $type {
            const KIND: $crate::Kind = $crate::Kind::Choice(&[$first_name, $($name),*]);
        }
    };
}

#[doc(hidden)]
pub const fn plain_name(field: &'static str) -> &'static str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::{Click, Upload};
    use wasm_bindgen_test::wasm_bindgen_test;

    fn refusal(args: Value) -> String {
        Click::SPEC.check(args).unwrap_err().message
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn mends_slips_with_one_reading() {
        let checked = Click::SPEC.check(json!({"ref": 12, "count": "2", "button": "Right", "tab_id": null}));
        assert_eq!(Value::Object(checked.unwrap()), json!({"ref": "12", "count": 2, "button": "right"}));
        let checked = Upload::SPEC.check(json!({"ref": "e1", "paths": "a.txt"})).unwrap();
        assert_eq!(checked["paths"], json!(["a.txt"]));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn names_the_argument_at_fault() {
        assert!(refusal(json!({})).starts_with("`ref` is missing. Call it as click {ref, button?: left|right|middle"));
        assert!(refusal(json!({"ref": "e1", "count": 1.5})).starts_with("`count` must be integer"));
        assert!(refusal(json!({"selector": "a"})).starts_with("click has no argument \"selector\""));
        assert!(refusal(json!([1])).starts_with("The arguments must be a JSON object"));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn refuses_huge_and_deep_arguments() {
        let deep = (0..40).fold(json!(1), |inner, _| json!([inner]));
        assert!(refusal(json!({"ref": deep})).contains("32 levels"));
        assert!(refusal(json!({"ref": "x".repeat(MAX_ARGUMENT_BYTES)})).contains("8 MiB"));
    }
}
