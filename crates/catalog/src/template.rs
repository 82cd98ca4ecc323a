//! Fills a row's `call` with arguments. The rows are ours, so a malformed one is a fault that the tests find.

use serde_json::{Map, Value};

/// Gives the path below `chrome` and the list of arguments. `argument` looks one up by name.
pub fn fill(call: &str, argument: &dyn Fn(&str) -> Value) -> (String, Value) {
    let (path, rest) = call.split_once('(').unwrap_or((call, ")"));
    let step = |step: &str| match step.strip_prefix('$') {
        Some(name) => camel(argument(name).as_str().unwrap_or_default()),
        None => step.to_owned(),
    };
    let path = path.split('.').map(step).collect::<Vec<_>>().join(".");
    (path, Reader { rest, argument }.list(")"))
}

struct Reader<'a> {
    rest: &'a str,
    argument: &'a dyn Fn(&str) -> Value,
}

impl<'a> Reader<'a> {
    fn skip(&mut self, mark: &str) -> bool {
        self.rest.trim_start_matches([' ', ',']).strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start_matches([' ', ',']);
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).filter(|end| *end > 0);
        let word;
        (word, self.rest) = rest.split_at(end.expect("a row's call has a word here"));
        word
    }

    fn list(&mut self, end: &str) -> Value {
        std::iter::from_fn(|| (!self.skip(end)).then(|| self.value())).collect()
    }

    fn value(&mut self) -> Value {
        if self.skip("[") {
            return self.list("]");
        }
        if self.skip("'") {
            let text;
            (text, self.rest) = self.rest.split_once('\'').expect("a row's call closes its quotes");
            return text.into();
        }
        if !self.skip("{") {
            let word = self.word();
            return self.named(word);
        }
        let mut object = Map::new();
        while !self.skip("}") {
            let key = self.word();
            let value = if self.skip(":") { self.value() } else { self.named(key) };
            object.extend((!value.is_null()).then(|| (camel(key), value)));
        }
        object.into()
    }

    fn named(&mut self, word: &str) -> Value {
        let value = serde_json::from_str(word).unwrap_or_else(|_| (self.argument)(word));
        let default = if self.skip("|") { self.value() } else { Value::Null };
        if value.is_null() { default } else { value }
    }
}

pub fn camel(snake: &str) -> String {
    let mut words = snake.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| match word {
        "db" | "ip" | "rtc" => name + &word.to_uppercase(),
        _ => name + &word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default(),
    })
}

/// Chrome's answer, with every key in snake case.
pub fn snake_keys(value: Value) -> Value {
    let snake = |key: String| {
        key.chars()
            .flat_map(|c| [c.is_ascii_uppercase().then_some('_'), Some(c.to_ascii_lowercase())])
            .flatten()
            .collect()
    };
    match value {
        Value::Array(items) => items.into_iter().map(snake_keys).collect(),
        Value::Object(map) => {
            Value::Object(map.into_iter().map(|(key, item)| (snake(key), snake_keys(item))).collect())
        }
        plain => plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use tabwire_protocol::tools::{self, catalog};
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn fills_defaults_and_leaves_out_what_is_absent() {
        let args = json!({"id": 4, "kind": "indexed_db", "window_id": "a'}, b"});
        let filled = fill("a.$kind.b(id, {index|-1, window_id, gone, by: ['x y'], on|false}, [{id}])", &|name| {
            args[name].clone()
        });
        let expected = json!([4, {"index": -1, "windowId": "a'}, b", "by": ["x y"], "on": false}, [{"id": 4}]]);
        assert_eq!(filled, ("a.indexedDB.b".into(), expected));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn every_row_names_only_its_own_arguments_and_those_that_its_handler_adds() {
        let added = [
            ("group_tabs", "group_id"),
            ("search_history", "max_results"),
            ("search_query", "tab_id"),
            ("set_proxy_settings", "value"),
        ];
        for row in catalog::rows() {
            fill(row.call, &|name| {
                let known = row.spec.params.iter().any(|param| param.name == name);
                assert!(known || added.contains(&(row.spec.name, name)), "{} has no {name}", row.spec.name);
                Value::Null
            });
            assert_eq!(tools::all().filter(|spec| spec.name == row.spec.name).count(), 1, "{}", row.spec.name);
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn every_permission_of_a_row_is_optional_in_the_manifest() {
        let manifest: Value = serde_json::from_str(include_str!("../../../extension/manifest.json")).unwrap();
        let lists = |key: &str, name: &str| manifest[key].as_array().unwrap().contains(&json!(name));
        for name in catalog::rows().flat_map(|row| row.permissions) {
            // Granted any later, this one leaves Chrome deaf to requests until the extension is reloaded.
            let at_install = *name == "declarativeNetRequestWithHostAccess";
            assert_eq!(
                (lists("permissions", name), lists("optional_permissions", name)),
                (at_install, !at_install),
                "{name}"
            );
        }
    }
}
