//! Another program's settings file, JSON or TOML, changed without disturbing anything else in it.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::Value;
use std::path::Path;
use toml_edit::{DocumentMut, Item, TableLike};

const BOM: &str = "\u{feff}";
/// JSON as editors allow it, and no looser: a file with a real mistake is for its owner to mend.
const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    #[error("it is not UTF-8 text")]
    Encoding(#[from] std::str::Utf8Error),
    #[error("it does not parse ({0})")]
    Syntax(String),
    #[error("{0} is not an object")]
    Shape(String),
}

pub struct Config {
    tree: Tree,
    bom: bool,
    crlf: bool,
}

enum Tree {
    Json(CstRootNode),
    Toml(DocumentMut),
}

impl Config {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Unfit> {
        let text = str::from_utf8(bytes)?;
        let (bom, crlf, text) = (text.starts_with(BOM), text.contains("\r\n"), text.trim_start_matches(BOM));
        let syntax = |error: &dyn ToString| Unfit::Syntax(error.to_string().lines().next().unwrap_or_default().into());
        let tree = if path.extension().is_some_and(|extension| extension == "toml") {
            Tree::Toml(text.parse().map_err(|error| syntax(&error))?)
        } else {
            Tree::Json(CstRootNode::parse(text, &JSON_WITH_COMMENTS).map_err(|error| syntax(&error))?)
        };
        Ok(Self { tree, bom, crlf })
    }

    pub fn text(&self) -> String {
        let text = match &self.tree {
            Tree::Json(root) => root.to_string(),
            Tree::Toml(document) if self.crlf => document.to_string().replace("\r\n", "\n").replace('\n', "\r\n"),
            Tree::Toml(document) => document.to_string(),
        };
        if self.bom { BOM.to_owned() + &text } else { text }
    }

    pub fn get(&self, key: &[&str]) -> Option<Value> {
        match &self.tree {
            Tree::Json(root) => find_json(root, key)?.to_serde_value(),
            Tree::Toml(document) => key.iter().try_fold(document.as_item(), |item, name| item.get(name)).map(from_toml),
        }
    }

    /// Sets every leaf of `wanted`, an object, that differs. Keys that it does not name stay as they are.
    pub fn merge(&mut self, wanted: &Value) -> Result<(), Unfit> {
        match &mut self.tree {
            Tree::Json(root) => merge_json(&root.object_value_or_create().ok_or(Unfit::Shape("it".into()))?, wanted),
            Tree::Toml(document) => merge_toml(document.as_table_mut(), wanted),
        }
    }

    pub fn remove(&mut self, key: &[&str]) -> Option<()> {
        self.get(key)?;
        let (name, sections) = key.split_last()?;
        match &mut self.tree {
            Tree::Json(root) => find_json(root, key).map(CstObjectProp::remove),
            Tree::Toml(document) => {
                let section = sections.iter().try_fold(document.as_item_mut(), |item, name| item.get_mut(name));
                section?.as_table_like_mut()?.remove(name).map(drop)
            }
        }
    }
}

fn find_json(root: &CstRootNode, key: &[&str]) -> Option<CstObjectProp> {
    let (name, sections) = key.split_last()?;
    sections.iter().try_fold(root.object_value()?, |object, section| object.object_value(section))?.get(name)
}

fn merge_json(object: &CstObject, wanted: &Value) -> Result<(), Unfit> {
    for (key, value) in wanted.as_object().into_iter().flatten() {
        match object.get(key) {
            None => drop(object.append(key, to_json(value))),
            Some(old) if value.is_object() => {
                merge_json(&old.object_value().ok_or(Unfit::Shape(format!("{key:?}")))?, value)?
            }
            Some(old) if old.to_serde_value().as_ref() != Some(value) => old.set_value(to_json(value)),
            Some(_) => {}
        }
    }
    Ok(())
}

fn to_json(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_json).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, item)| (key.clone(), to_json(item))).collect())
        }
    }
}

fn merge_toml(table: &mut dyn TableLike, wanted: &Value) -> Result<(), Unfit> {
    for (key, value) in wanted.as_object().into_iter().flatten() {
        if value.is_object() {
            if !table.contains_key(key) {
                let mut inner = toml_edit::Table::new();
                inner.set_implicit(true);
                table.insert(key, inner.into());
            }
            let inner = table.get_mut(key).and_then(Item::as_table_like_mut);
            merge_toml(inner.ok_or(Unfit::Shape(format!("{key:?}")))?, value)?;
        } else if let Some(old) = table.get_mut(key) {
            if from_toml(old) != *value {
                let mut new = to_toml(value);
                *new.decor_mut() = old.as_value().map(|old| old.decor().clone()).unwrap_or_default();
                *old = new.into();
            }
        } else {
            table.insert(key, to_toml(value).into());
        }
    }
    Ok(())
}

/// Our entries hold only text, flags, whole numbers and lists.
fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().unwrap_or_default().into(),
        Value::Array(items) => items.iter().map(to_toml).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn from_toml(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table.iter().map(|(key, item)| (key, from_toml(item))).collect()
    } else if let Some(items) = item.as_array() {
        items.iter().map(|value| from_toml(&value.clone().into())).collect()
    } else {
        let scalar = item.as_str().map(Value::from).or(item.as_bool().map(Value::from));
        scalar.or(item.as_integer().map(Value::from)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    const KEY: &[&str] = &["servers", "tabwire"];

    fn added(file: &str, text: &str) -> Result<String, Unfit> {
        let entry = json!({"command": "C:\\a \"b\"\\tabwire", "args": ["mcp"], "env": {"A": "é"}});
        let mut config = Config::parse(Path::new(file), text.as_bytes())?;
        config.merge(&json!({"servers": {"tabwire": entry}}))?;
        assert_eq!(
            Config::parse(Path::new(file), config.text().as_bytes())?.get(KEY),
            Some(entry),
            "{}",
            config.text()
        );
        Ok(config.text())
    }

    #[test]
    fn an_entry_comes_and_goes_without_a_trace() {
        let json =
            "{\n\t// mine\n\t\"z\": 1.50,\n\t\"servers\": {\n\t\t\"other\": {} /* keep */\n\t},\n\t\"a\": [1,],\n}\n";
        let toml = "# mine\nz = 1.50\n\n[servers.other]\ncommand = 'x' # keep\n\n[a]\nb = 1\n";
        for (file, text) in [("a.json", json), ("a.toml", toml)] {
            for text in [text.to_owned(), BOM.to_owned() + &text.replace('\n', "\r\n")] {
                let with = added(file, &text).unwrap();
                assert_eq!(with.replace("\r\n", "").contains('\n'), !text.contains('\r'), "{with:?}");
                assert_eq!(added(file, &with).unwrap(), with);
                let mut config = Config::parse(Path::new(file), with.as_bytes()).unwrap();
                config.remove(KEY);
                assert_eq!(config.text(), text);
            }
        }
    }

    #[test]
    fn empty_files_and_inline_tables_are_ordinary() {
        for (file, text) in
            [("a.json", ""), ("a.json", "// none\n"), ("a.toml", ""), ("a.toml", "servers = { x = { a = 1 } }")]
        {
            added(file, text).unwrap();
        }
    }

    #[test]
    fn a_broken_file_is_refused() {
        for text in ["{\"a\": 1", "{\"a\": 1 \"b\": 2}", "[]", "{\"servers\": []}"] {
            assert!(added("a.json", text).is_err(), "{text}");
        }
        assert!(added("a.toml", "servers = 1").is_err() && added("a.toml", "[a").is_err());
    }
}
