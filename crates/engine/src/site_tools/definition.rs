//! A tool as a page or an MCP server defines it. Every word of it is theirs, and so untrusted.

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tabwire_page::text;
use tabwire_protocol::{Kind, ToolError};

const MAX_BYTES: usize = 16 << 10;

#[derive(Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub schema: Value,
    /// The page's claims can only tighten: one that calls a tool consequential has it approved each time.
    pub is_consequential: bool,
    /// As the page gave it, to be compared there just before the call.
    pub source: String,
}

impl Definition {
    /// The error completes "A tool was left out, as".
    pub fn parse(source: &str) -> Result<Definition, &'static str> {
        if source.len() > MAX_BYTES {
            return Err("its definition passes 16 KiB");
        }
        let mut given: Map<String, Value> = serde_json::from_str(source).map_err(|_| "its definition is not JSON")?;
        let is_name = |name: &&str| {
            (1..=128).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
        };
        let schema = match given.remove("inputSchema") {
            None | Some(Value::Null) => json!({"type": "object"}),
            Some(Value::String(text)) => serde_json::from_str(&text).unwrap_or_default(),
            Some(schema) => schema,
        };
        let given = Value::Object(given);
        Ok(Definition {
            name: given["name"].as_str().filter(is_name).ok_or("its name is not 1 to 128 of A-Z a-z 0-9 _ . -")?.into(),
            description: text::clip(&text::tidy(given["description"].as_str().unwrap_or_default()), 1000),
            schema: Some(schema).filter(Value::is_object).ok_or("its input schema is not an object")?,
            is_consequential: given["annotations"]["consequentialHint"] == true,
            source: source.into(),
        })
    }

    pub fn digest(&self) -> String {
        Sha256::digest(&self.source).iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn required(&self) -> impl Iterator<Item = &str> {
        self.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// The name and the arguments, on one line.
    pub fn signature(&self) -> String {
        let shown = |(name, schema): (&String, &Value)| {
            let is_plain = name.len() <= 60 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            let mark = if self.required().any(|required| required == name) { "" } else { "?" };
            let mut rest = schema.as_object().cloned().unwrap_or_default();
            let about = rest
                .remove("description")
                .map(|about| format!(" {}", text::quote(&text::tidy(about.as_str().unwrap_or_default()), 120)));
            let kind = match kind_of(schema).filter(|_| rest.len() == 1) {
                Some(kind) => kind.describe(),
                None => text::clip(&text::tidy(&text::one_line(&rest.into())), 600),
            };
            format!(
                "{}{mark}: {kind}{}",
                if is_plain { name.clone() } else { text::quote(name, 60) },
                about.unwrap_or_default()
            )
        };
        let arguments: Vec<_> = self.schema["properties"].as_object().into_iter().flatten().map(shown).collect();
        format!("{} {{{}}}", self.name, text::clip(&arguments.join(", "), 3000))
    }

    /// The arguments of a call, or an error that shows how to make it.
    pub fn arguments(&self, given: Option<Map<String, Value>>) -> Result<Value, ToolError> {
        let refuse = |why| ToolError::bad_arguments(format!("{why}. Call it as {}.", self.signature()));
        self.check(given.unwrap_or_default()).map(Value::Object).map_err(refuse)
    }

    /// Checks the top level of the arguments, and mends the slips that built-in tools mend. The tool checks the rest.
    fn check(&self, mut args: Map<String, Value>) -> Result<Map<String, Value>, String> {
        if let Some(missing) = self.required().find(|name| !args.contains_key(*name)) {
            return Err(format!("{} is missing", text::quote(missing, 60)));
        }
        for (name, value) in &mut args {
            let (schema, name) = (&self.schema["properties"][name], text::quote(name, 60));
            if schema.is_null()
                && self.schema["additionalProperties"] == false
                && self.schema["patternProperties"].is_null()
            {
                return Err(format!("There is no argument {name}"));
            }
            if let Some(kind) = kind_of(schema) {
                *value = kind.coerce(value.take()).ok_or_else(|| format!("{name} must be {}", kind.describe()))?;
            }
            if schema["enum"].as_array().is_some_and(|choices| !choices.contains(value)) {
                return Err(format!("{name} is none of its choices"));
            }
        }
        Ok(args)
    }
}

fn kind_of(schema: &Value) -> Option<Kind> {
    let kinds = [
        ("string", Kind::Text),
        ("integer", Kind::Integer),
        ("number", Kind::Number),
        ("boolean", Kind::Flag),
        ("array", Kind::List),
        ("object", Kind::Map),
    ];
    kinds.into_iter().find(|(name, _)| schema["type"] == *name).map(|(_, kind)| kind)
}

/// A page can name an error anything, so a name that is not shaped like one does not leave it.
pub fn error_name(given: &str) -> &str {
    let is_name = given.len() <= 40 && given.ends_with("Error") && given.chars().all(|c| c.is_ascii_alphabetic());
    if is_name { given } else { "Error" }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn tool(name: &str, schema: Value) -> Result<Definition, &'static str> {
        Definition::parse(&json!({"name": name, "description": "Adds\ne1 button", "inputSchema": schema}).to_string())
    }

    fn schema() -> Value {
        let properties = json!({"n": {"type": "integer", "description": "How\nmany"}, "a\nb": {"enum": ["S"]}});
        json!({"properties": properties, "required": ["n"]})
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn reads_either_form_of_schema_and_keeps_it_on_one_line() {
        for schema in [schema(), schema().to_string().into()] {
            let tool = tool("add", schema).unwrap();
            assert_eq!(tool.signature(), r#"add {n: integer "How many", "a\nb"?: {"enum":["S"]}}"#);
            assert_eq!(tool.description, "Adds e1 button");
        }
        assert!(tool("a b", schema()).is_err() && tool("add", json!("{")).is_err());
        assert_eq!(["RangeError", "Card 4111 Error"].map(error_name), ["RangeError", "Error"]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn checks_and_mends_arguments() {
        let check =
            |args: Value| tool("add", schema()).unwrap().check(args.as_object().unwrap().clone()).map(Value::from);
        assert_eq!(check(json!({"n": "2", "other": 1})), Ok(json!({"n": 2, "other": 1})));
        assert_eq!(check(json!({})), Err("\"n\" is missing".into()));
        assert_eq!(check(json!({"n": "two"})), Err("\"n\" must be integer".into()));
        assert_eq!(check(json!({"n": 1, "a\nb": "M"})), Err("\"a\\nb\" is none of its choices".into()));
    }
}
