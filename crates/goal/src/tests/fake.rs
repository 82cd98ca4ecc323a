//! A made-up browser. A site is screens of text: a line `== name | title | url`, then one line for each control, as
//! `role | name | traits`. Traits are `in=Row`, `of=A/B`, `to=screen`, `form=2`, `dialog=Name`, `submits` and states.

use crate::{Library, Store, Surroundings, carry_out};
use async_trait::async_trait;
use futures::FutureExt;
use serde_json::{Map, Value, json};
use std::cell::{Cell, RefCell};
use tabwire_matching::fold;
use tabwire_models::{Action, Answer, ModelError, Question};
use tabwire_protocol::results::{Element, SnapshotResult};
use tabwire_protocol::{Caller, ErrorCode, Outcome, Reply, ToolError};

#[derive(Default)]
pub struct Fake {
    pub site: RefCell<String>,
    screen: RefCell<SnapshotResult>,
    /// For each control of the screen, where a click leads.
    leads: RefCell<Vec<Option<String>>>,
    refs: Cell<u32>,
    pub calls: RefCell<Vec<String>>,
    /// Each click, with the values that its screen held.
    pub clicks: RefCell<Vec<String>>,
    pub stored: RefCell<Map<String, Value>>,
    /// After so many writes, the disk is full.
    pub writes_left: Cell<Option<u32>>,
    /// The labels that the decider will click, in order. `Label=key` types, and `Label:option` selects.
    pub script: RefCell<Vec<&'static str>>,
    pub questions: RefCell<Vec<String>>,
}

impl Fake {
    pub fn new(site: &str) -> Self {
        Self { site: site.to_owned().into(), ..Self::default() }
    }

    /// Runs `do` from the first screen. Unless told otherwise, it ends on a screen titled Done.
    pub fn run(&self, goal: &str, mut args: Value) -> Value {
        self.calls.take();
        self.clicks.take();
        args["goal"] = goal.into();
        args["url"] = "https://app.example.com/".into();
        if args.get("until").is_none() {
            args["until"] = json!(["Done"]);
        }
        let reply = carry_out(serde_json::from_value(args).unwrap(), self, self).now_or_never().unwrap().unwrap();
        let mut result = reply.data;
        result["text"] = reply.text.into();
        result
    }

    pub fn library(&self) -> Library<'_> {
        Library(self)
    }

    fn show(&self, name: &str) {
        let site = self.site.borrow();
        let screen = site.split("== ").skip(1).find(|screen| screen.starts_with(name)).unwrap();
        let mut lines =
            screen.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>()).filter(|it| it.len() > 1);
        let head = lines.next().unwrap();
        let (mut elements, mut leads) = (Vec::new(), Vec::new());
        for line in lines {
            self.refs.set(self.refs.get() + 1);
            let traits: Vec<_> = line.get(2).into_iter().flat_map(|it| it.split(',')).map(str::trim).collect();
            let get = |name: &str| traits.iter().find_map(|it| it.strip_prefix(name)).map(str::to_owned);
            let options: Vec<String> = get("of=").iter().flat_map(|it| it.split('/')).map(str::to_owned).collect();
            let is_in_form = traits.contains(&"submits") || !["link", "button", "option"].contains(&line[0]);
            elements.push(Element {
                r#ref: format!("e{}", self.refs.get()),
                role: line[0].into(),
                name: line[1].into(),
                context: get("in="),
                value: options.first().cloned(),
                options,
                states: traits.iter().filter(|it| !it.contains('=')).map(|it| (*it).to_owned()).collect(),
                form: get("form=").map_or(is_in_form.then_some(1), |it| it.parse().ok()),
                submits: traits.contains(&"submits"),
                dialog: get("dialog="),
                in_view: true,
                ..Element::default()
            });
            leads.push(get("to="));
        }
        let url = head.get(2).map_or("https://app.example.com/", |url| url).into();
        *self.screen.borrow_mut() =
            SnapshotResult { tab_id: 1, title: head[1].into(), url, elements, ..Default::default() };
        *self.leads.borrow_mut() = leads;
    }

    fn click(&self, r#ref: &Value) -> Value {
        let screen = self.screen.borrow().clone();
        let index = screen.elements.iter().position(|it| it.r#ref == *r#ref).unwrap();
        let control = &screen.elements[index];
        let held = screen.elements.iter().filter_map(|it| Some(format!(" {}={}", it.name, it.value.as_ref()?)));
        let row = control.context.iter().map(|row| format!(" in {row}"));
        self.clicks.borrow_mut().push(control.name.clone() + &row.chain(held).collect::<String>());
        let to = self.leads.borrow()[index].clone();
        to.iter().for_each(|to| self.show(to));
        let now = self.screen.borrow();
        json!({"url": now.url, "navigated": to.is_some() && now.elements.iter().all(|it| it.dialog.is_none())})
    }

    fn fill(&self, args: &Value) -> Outcome {
        let (mut filled, mut unfilled) = (Vec::new(), Vec::new());
        for (key, value) in args["fields"].as_object().unwrap() {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let fits = |it: &&mut Element| {
                let is_picked = it.role == "radio" && it.context.as_ref() == Some(key) && it.name == text;
                it.r#ref == *key || is_picked || it.form.is_some() && !it.submits && fold(&it.name) == fold(key)
            };
            match self.screen.borrow_mut().elements.iter_mut().find(fits) {
                Some(field) => {
                    field.value = Some(text.clone());
                    field.states.extend((field.role == "checkbox" || field.role == "radio").then(|| "checked".into()));
                    filled.push(json!({"key": key, "ref": field.r#ref, "role": field.role, "name": field.name}));
                }
                None => unfilled.push(json!({"key": key, "code": "no_target", "why": "no field"})),
            }
        }
        let submitted = unfilled.is_empty() && !args["submit"].is_null();
        let mut data = if submitted { self.click(&args["submit"]) } else { json!({}) };
        (data["filled"], data["unfilled"], data["submitted"]) = (json!(filled), json!(unfilled), submitted.into());
        match unfilled.is_empty() {
            true => Ok(Reply::new("filled", data)),
            false => Err(ToolError::new(ErrorCode::NoTarget, "unfilled").with_data(data)),
        }
    }
}

fn is_gone(check: &Value, title: &str) -> bool {
    check.as_str().and_then(|check| check.strip_prefix("no-text:")).is_some_and(|text| text != title)
}

#[async_trait(?Send)]
impl Caller for Fake {
    async fn call(&self, tool: &str, args: Value) -> Outcome {
        self.calls.borrow_mut().push(tool.to_owned());
        if tool == "navigate" {
            self.show("");
        }
        match tool {
            "navigate" | "snapshot" => Ok(Reply::new("", json!(*self.screen.borrow()))),
            "click" | "press" => Ok(Reply::new("clicked", self.click(&args["ref"]))),
            "fill" => self.fill(&args),
            "wait_for" if args["text"] == self.screen.borrow().title => Ok(Reply::default()),
            "wait_for" if is_gone(&args["text"], &self.screen.borrow().title) => Ok(Reply::default()),
            "wait_for" => Err(ToolError::new(ErrorCode::Timeout, "not yet")),
            _ => panic!("unexpected call of {tool}"),
        }
    }

    fn progress(&self, _: &str) {}

    fn now_ms(&self) -> f64 {
        0.0
    }
}

#[async_trait(?Send)]
impl Store for Fake {
    async fn get(&self, key: &str) -> Result<Option<Value>, String> {
        Ok(self.stored.borrow().get(key).cloned())
    }

    async fn set(&self, key: &str, value: Option<Value>) -> Result<(), String> {
        if self.writes_left.replace(self.writes_left.get().map(|left| left.saturating_sub(1))) == Some(0) {
            return Err("no space".into());
        }
        match value {
            Some(value) => self.stored.borrow_mut().insert(key.to_owned(), value),
            None => self.stored.borrow_mut().remove(key),
        };
        Ok(())
    }
}

#[async_trait(?Send)]
impl Surroundings for Fake {
    fn store(&self) -> &dyn Store {
        self
    }

    async fn sleep(&self, ms: u32) {
        if ms >= 1000 {
            futures::future::pending().await
        }
    }

    async fn has_decider(&self) -> bool {
        !self.script.borrow().is_empty()
    }

    async fn decide(&self, question: &Question) -> Result<Answer, ModelError> {
        self.questions.borrow_mut().push(format!("{question:?}"));
        let line = self.script.borrow_mut().remove(0);
        let (label, argument) = line.split_once(['=', ':']).unwrap_or((line, ""));
        let control = question.controls.iter().position(|it| it.label == label).unwrap();
        let action = match question.controls[control].options.iter().position(|option| option == argument) {
            Some(option) => Action::Select { control, option },
            None if argument == "Enter" => Action::Enter { control },
            None if argument.is_empty() => Action::Click { control },
            None => Action::Type { control, value: question.values.iter().position(|it| it.key == argument) },
        };
        Ok(Answer { action, confidence: 1.0, weighed: vec![control] })
    }
}

/// The status or the reason for handing back, then each step's source.
pub fn outline(result: &Value) -> String {
    let sources = result["steps"].as_array().unwrap().iter().map(|step| step["source"].as_str().unwrap());
    let ending = result["reason"].as_str().or(result["status"].as_str());
    ending.into_iter().chain(sources).collect::<Vec<_>>().join(" ")
}

pub const INVITE: &str = "
    == team | Team
    textbox | Email | required
    combobox | Role | of=Viewer/Member/Admin
    button | Send invite | submits, to=done
    == done | Done";

pub const ROWS: &str = "
    == list | People
    button | Remove | in=Ada Lovelace, to=done
    button | Remove | in=Alan Turing, to=done
    == done | Done";
