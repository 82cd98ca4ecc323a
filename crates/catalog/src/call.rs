//! One call of a row: permission, guards, its handler, and the reply.

use crate::{
    AGENTS, Catalog,
    errors::{Answer, Refusal, bad},
    handlers,
    shape::{self, Page},
    template,
};
use serde_json::{Value, json};
use std::{collections::BTreeSet, ops::RangeInclusive, rc::Rc};
use tabwire_engine::{Approval, Context};
use tabwire_page::text;
use tabwire_protocol::{
    Access, Outcome, Reply,
    panel::Deed,
    tools::catalog::{Row, Shape},
};

const CHROME_MS: f64 = 30_000.0;
const POLL_MS: f64 = 25.0;
const MAX_NAME_CHARS: usize = 100;

pub struct Call {
    pub context: Context,
    pub catalog: Rc<Catalog>,
    pub row: &'static Row,
    /// The arguments as Chrome will get them.
    pub args: Value,
    /// What the user is asked to approve: the arguments as written, and what their ids stand for.
    pub question: Value,
    /// The origins that the call touches.
    pub sites: BTreeSet<String>,
    is_approved: bool,
}

impl Call {
    pub fn new(context: Context, catalog: Rc<Catalog>, row: &'static Row, args: Value) -> Self {
        let is_approved = row.spec.access != Access::Destructive;
        Self { context, catalog, row, question: args.clone(), args, sites: BTreeSet::new(), is_approved }
    }

    pub async fn run(mut self, group: &str) -> Outcome {
        self.guard().await?;
        if !self.row.permissions.is_empty() {
            self.context.need_permissions(self.row.permissions).await?;
        }
        let answer = handlers::run(group, &mut self).await?;
        Ok(match self.row.shape {
            Shape::Done(_) if answer == false => {
                return Err(Refusal::DidNotTake("found nothing of that name".into()).into());
            }
            Shape::Done(said) => Reply::new(said, json!({"done": true})),
            Shape::One(..) if answer.is_null() => {
                return Err(Refusal::DidNotTake("found nothing that fits".into()).into());
            }
            Shape::One(noun, fields) => shape::one(noun, fields, answer),
            Shape::List(key, noun, fields) => {
                let mut reply = shape::list(key, noun, fields, &self.visible(answer), self.page());
                if self.context.engine.limits_sites() && (fields.contains("url") || fields.contains("domain")) {
                    reply.text += "\nsites that the user has limited are left out";
                }
                reply
            }
        })
    }

    pub fn name(&self) -> &'static str {
        self.row.spec.name
    }

    pub fn text(&self, name: &str) -> String {
        self.args[name].as_str().unwrap_or_default().to_owned()
    }

    pub fn has(&self, name: &str) -> bool {
        !self.args[name].is_null()
    }

    pub fn page(&self) -> Page {
        let number = |name: &str, default| self.args[name].as_u64().map_or(default, |n| n.min(1 << 24) as usize);
        let limit = number("limit", shape::DEFAULT_LIMIT).clamp(1, shape::MAX_LIMIT);
        Page { offset: number("offset", 0), limit, structured: self.context.structured }
    }

    /// The items of a list, without those at addresses that the agent may not see.
    pub fn visible(&self, list: Value) -> Vec<Value> {
        items(list).filter(|item| item["url"].as_str().is_none_or(|url| self.context.may_list(url))).collect()
    }

    pub fn needs_one_of(&self, names: &[&str]) -> Answer<()> {
        if names.iter().any(|name| self.has(name)) {
            Ok(())
        } else {
            Err(Refusal::NothingAsked(names.join(", ")).into())
        }
    }

    pub fn bound(&self, name: &str, range: RangeInclusive<f64>) -> Answer<()> {
        match self.args[name].as_f64() {
            Some(number) if !range.contains(&number) => {
                Err(bad(name, format!("must be from {} to {}", range.start(), range.end())))
            }
            _ => Ok(()),
        }
    }

    pub fn among(&self, name: &str, choices: &str) -> Answer<()> {
        let is_known = |word: Value| choices.split(' ').any(|choice| word == choice);
        let fault = || bad(name, format!("may hold only {}", choices.replace(' ', ", ")));
        items(self.args[name].clone()).all(is_known).then_some(()).ok_or_else(fault)
    }

    /// Moves the name in this argument among the agents' own, and gives it as it was written.
    pub fn confine(&mut self, argument: &str, kind: &str) -> Answer<String> {
        let name = self.text(argument);
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
            return Err(bad(argument, format!("must have 1 to {MAX_NAME_CHARS} characters")));
        }
        self.args[argument] = format!("{AGENTS}{kind}{name}").into();
        Ok(name)
    }

    /// Makes a call that changes nothing.
    pub async fn read(&self, path: &str, args: Value) -> Answer {
        let runtime = &self.context.engine.platform.runtime;
        let answer = runtime.within(CHROME_MS, self.catalog.chrome.call(path, args)).await;
        let answer = answer.ok_or(Refusal::Silent(self.name()))?.map_err(|error| {
            let why = text::tidy(&error.to_string().replace(AGENTS, ""));
            // A complaint about an argument starts with the whole signature.
            let why = why.split_once("): ").map_or(&*why, |(_, cause)| cause);
            match () {
                () if why.to_lowercase().contains("user gesture") => Refusal::NeedsGesture,
                () if path.starts_with("userScripts") && why.contains("not available") => Refusal::UserScriptsOff,
                () => Refusal::Chrome(text::clip(why.trim_end_matches('.'), 300)),
            }
        });
        Ok(template::snake_keys(answer?))
    }

    /// Makes a call that changes something. In a destructive row the user is asked before the first.
    pub async fn change(&mut self, path: &str, args: Value) -> Answer {
        self.approve().await?;
        self.read(path, args).await
    }

    pub async fn approve(&mut self) -> Answer<()> {
        if !self.is_approved {
            let approval = self.approval();
            // A remembered yes holds for one site, or for a tool that has none.
            let approval = match (self.sites.first(), self.sites.len()) {
                (Some(site), 1) => approval.on(site),
                (Some(_), _) => approval.each_time(),
                (None, _) => approval,
            };
            self.context.approve(approval).await?;
            self.is_approved = true;
        }
        Ok(())
    }

    fn approval(&self) -> Approval {
        Approval::new(self.name(), self.question.clone(), self.row.spec.paragraphs().collect::<Vec<_>>().join(" "))
    }

    /// Has the user's click in the prompt make the call, since Chrome takes it at no other time.
    pub async fn on_click(&self, deed: Deed) -> Answer {
        if self.context.engine.private.as_ref().is_some_and(|private| private.approve_unasked) {
            return Err(Refusal::NeedsGesture.into());
        }
        let outcome = self.context.approve_deed(self.approval(), deed).await?;
        outcome.map_err(|why| Refusal::Chrome(text::clip(why.trim_end_matches('.'), 300)))?;
        Ok(Value::Null)
    }

    /// Makes the row's own call.
    pub async fn forward(&mut self) -> Answer {
        let (path, args) = template::fill(self.row.call, &|name| self.args[name].clone());
        self.change(&path, args).await
    }

    /// Reads until the answer `fits` or the time is up, and gives the last answer.
    pub async fn settle(&self, path: &str, args: Value, limit_ms: f64, fits: impl Fn(&Value) -> bool) -> Answer {
        let engine = &self.context.engine;
        let deadline = engine.now() + limit_ms;
        loop {
            let answer = self.read(path, args.clone()).await?;
            if fits(&answer) || engine.now() > deadline {
                return Ok(answer);
            }
            engine.platform.runtime.sleep(POLL_MS).await;
        }
    }
}

pub fn items(list: Value) -> std::vec::IntoIter<Value> {
    if let Value::Array(items) = list { items.into_iter() } else { Vec::new().into_iter() }
}

/// The items that agents named with [`Call::confine`], under the names that they gave.
pub fn confined(list: Value, field: &str, kind: &str) -> Vec<Value> {
    let own = |mut item: Value| {
        item[field] = item[field].as_str()?.strip_prefix(AGENTS)?.strip_prefix(kind)?.into();
        Some(item)
    };
    items(list).filter_map(own).collect()
}
