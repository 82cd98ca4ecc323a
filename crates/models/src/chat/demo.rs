//! The scripted demo: not a language model, but a few rules that shop in the demo shop through an agent's real tools.
//! It keeps no state. Each answer is worked out from the task and from what the tools have returned since.

use super::{Chat, Completion, Message, OnProgress, Progress, Said, Stop, ToolCall, Usage};
use serde_json::{Value, json};
use tabwire_protocol::providers::DEMO_SHOP;

const LABEL: &str = "*Scripted demo, not a language model.*";
const ABILITIES: &str = "I follow a short script and can only use the demo shop. Try:\n\n\
    - What does the shop sell?\n- Add two sencha and a kettle to my cart\n- Remove the kettle\n- Show my cart\n\
    - Place the order\n\nFor anything else, add a real model in Settings, under Models.";
const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const FILLERS: &str = "a an the of to my me i it in into from some please cart basket shop demo for can you could would \
    like x pack packs bag bags more another out also";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Verb {
    Add,
    Remove,
    Order,
    View,
    Browse,
}

struct Wish {
    verb: Verb,
    quantity: u32,
    words: Vec<String>,
}

/// Reads "add two sencha and a kettle, then show my cart". A clause with no verb takes the one before it.
fn wishes(task: &str) -> Vec<Wish> {
    let task = task.to_lowercase().replace(" and ", ",").replace(" then ", ",").replace("check out", "checkout");
    let mut wishes: Vec<Wish> = Vec::new();
    for clause in task.split([',', ';', '?', '!']).flat_map(|clause| clause.split(". ")) {
        let all: Vec<_> = clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let has = |words: &str| words.split(' ').any(|word| all.contains(&word));
        let verbs = [
            (Verb::Remove, "remove delete drop take"),
            (Verb::Add, "add put buy"),
            (Verb::Order, "checkout place"),
            (Verb::View, "cart basket total"),
            (Verb::Browse, "sell sells products shop teas prices"),
        ];
        let carried = wishes.last().map(|last| last.verb).filter(|verb| matches!(verb, Verb::Add | Verb::Remove));
        let (verb, own) = match verbs.into_iter().find(|(_, words)| has(words)) {
            // "... and a kettle to my cart" asks for no view.
            Some((Verb::View, _)) if carried.is_some() && has("to into from") => (carried, ""),
            Some((verb, own)) => (Some(verb), own),
            None => (carried, ""),
        };
        let number =
            |word: &str| word.parse().ok().or(NUMBERS.iter().position(|it| *it == word).map(|at| at as u32 + 1));
        let names =
            |word: &&&str| number(word).is_none() && !FILLERS.split(' ').chain(own.split(' ')).any(|it| it == **word);
        let words: Vec<_> = all.iter().filter(names).map(|word| word.to_string()).collect();
        let is_meant = !has("not don never no without") && !all.is_empty();
        let verb = verb.filter(|verb| is_meant && (*verb != Verb::Order || has("order checkout")));
        wishes.extend(verb.map(|verb| Wish {
            verb,
            quantity: all.iter().find_map(|it| number(it)).unwrap_or(1),
            words,
        }));
    }
    wishes
}

/// Why the script cannot go on yet, or at all.
enum Halt {
    Call(&'static str, Value),
    Failed(String),
}

/// The results of this task's calls, which the script meets again in the order in which it made them.
struct Replay<'a>(std::vec::IntoIter<(&'a str, bool)>);

impl<'a> Replay<'a> {
    fn attempt(&mut self, tool: &'static str, arguments: Value) -> Result<Result<&'a str, &'a str>, Halt> {
        let (text, failed) = self.0.next().ok_or(Halt::Call(tool, arguments))?;
        Ok(if failed { Err(text) } else { Ok(text) })
    }

    fn call(&mut self, tool: &'static str, arguments: Value) -> Result<&'a str, Halt> {
        self.attempt(tool, arguments)?.map_err(|why| Halt::Failed(unfenced(why)))
    }

    /// Opens the shop unless it is open already, as that would empty the cart. Gives the list of its tools.
    fn enter_shop(&mut self) -> Result<&'a str, Halt> {
        let tabs = self.call("execute_tool", json!({"tool": "list_tabs", "arguments": {}}))?;
        let open = tabs.lines().filter(|line| line.split(' ').any(|word| word == DEMO_SHOP));
        if let Some(tab) =
            open.filter_map(|line| line.strip_prefix("tab ")?.split(' ').next()?.parse::<u64>().ok()).next_back()
        {
            let listed =
                self.attempt("execute_tool", json!({"tool": "list_site_tools", "arguments": {"tab_id": tab}}))?;
            match listed {
                Ok(tools) if tools.contains("site_") => return Ok(tools),
                Err(why) if why.contains("The user") => return Err(Halt::Failed(unfenced(why))),
                _ => {}
            }
        }
        self.call("execute_tool", json!({"tool": "new_tab", "arguments": {"url": DEMO_SHOP}}))?;
        self.call("list_tools", json!({"source": "webmcp"}))
    }

    fn run(&mut self, tools: &str, name: &str, arguments: Value) -> Result<Value, Halt> {
        let lines = tools.lines().filter_map(|line| line.split_once(' '));
        let reference = lines.filter(|(_, rest)| rest.starts_with(&format!("{name} {{"))).map(|(it, _)| it).next();
        let reference = reference.ok_or_else(|| Halt::Failed(format!("The shop does not offer {name}.")))?;
        let reply = self.call("execute_tool", json!({"tool": reference, "arguments": arguments}))?;
        let result =
            reply.lines().find_map(|line| serde_json::from_str(line.strip_prefix(&format!("{name} returned "))?).ok());
        result.ok_or_else(|| Halt::Failed(unfenced(reply)))
    }
}

fn unfenced(text: &str) -> String {
    text.lines().filter(|line| !line.starts_with('<')).collect::<Vec<_>>().join(" ")
}

fn name(product: &Value) -> &str {
    product["name"].as_str().unwrap_or_default()
}

/// The one product whose name holds all the words.
fn find<'a>(products: &'a [Value], words: &[String]) -> Result<&'a Value, String> {
    let fits = |product: &&Value| {
        let name = name(product).to_lowercase();
        words.iter().all(|word| name.split(' ').any(|part| part.trim_end_matches('s') == word.trim_end_matches('s')))
    };
    let names = |products: &[&Value]| products.iter().map(|it| name(it)).collect::<Vec<_>>().join(", ");
    match products.iter().filter(fits).collect::<Vec<_>>()[..] {
        [product] => Ok(product),
        [] => Err(format!(
            "The shop has no “{}”. It sells: {}.",
            words.join(" "),
            names(&products.iter().collect::<Vec<_>>())
        )),
        ref several => Err(format!("I cannot tell which you mean: {}.", names(several))),
    }
}

fn shop(wishes: &[Wish], replay: &mut Replay, lines: &mut Vec<String>) -> Result<(), Halt> {
    let tools = replay.enter_shop()?;
    let products = replay.run(tools, "search_products", json!({}))?.as_array().cloned().unwrap_or_default();
    let mut cart = None;
    for Wish { verb, quantity, words } in wishes {
        match (verb, find(&products, words)) {
            (Verb::Add, Ok(product)) => {
                cart = Some(replay.run(tools, "add_to_cart", json!({"id": product["id"], "quantity": quantity}))?);
                lines.push(format!("Added {quantity} × {}.", name(product)));
            }
            (Verb::Remove, Ok(product)) => {
                cart = Some(replay.run(tools, "remove_from_cart", json!({"id": product["id"]}))?);
                lines.push(format!("Removed all {}.", name(product)));
            }
            (Verb::Add | Verb::Remove, Err(why)) => lines.push(why),
            (Verb::View, _) => cart = Some(replay.run(tools, "view_cart", json!({}))?),
            (Verb::Order, _) => {
                let order = replay.run(tools, "place_order", json!({}))?;
                lines.push(format!(
                    "Pretend order {} is placed, for €{}. Nothing is sold.",
                    order["order"], order["total"]
                ));
                cart = None;
            }
            (Verb::Browse, _) => {
                let rows: String = products.iter().map(|it| format!("\n- {}, €{}", name(it), it["price"])).collect();
                lines.push(format!("The shop sells:\n{rows}"));
            }
        }
    }
    let Some(cart) = cart else { return Ok(()) };
    let row = |item: &Value| {
        format!("\n- {} × {}", item["quantity"], products.iter().find(|it| it["id"] == item["id"]).map_or("?", name))
    };
    lines.push(match cart["items"].as_array().into_iter().flatten().map(row).collect::<String>() {
        rows if rows.is_empty() => "The cart is empty.".into(),
        rows => format!("The cart comes to **€{}**:\n{rows}", cart["total"]),
    });
    Ok(())
}

pub(super) fn answer(chat: &Chat, on: OnProgress) -> Completion {
    let (mut task, mut results) = ("", Vec::new());
    for message in chat.messages {
        match message {
            // What follows the first line may be attached text, which is no one's wish.
            Message::User { text, .. } => {
                (task, results) = (text.trim().lines().next().unwrap_or_default(), Vec::new())
            }
            Message::Tool { text, failed, .. } => results.push((text.as_str(), *failed)),
            Message::Assistant(_) => {}
        }
    }
    let (wishes, mut lines, mut said) = (wishes(task), vec![LABEL.to_owned()], Said::default());
    if wishes.is_empty() || chat.tools.is_empty() {
        lines.push(format!("I cannot do that. {ABILITIES}"));
    } else {
        match shop(&wishes, &mut Replay(results.into_iter()), &mut lines) {
            Ok(()) => {}
            Err(Halt::Failed(why)) => lines.push(format!("I had to stop, as a step failed: {why}")),
            Err(Halt::Call(name, arguments)) => {
                let id = format!("demo_{}", chat.messages.len());
                said.calls.push(ToolCall { id, name: name.into(), arguments: arguments.to_string() });
            }
        }
    }
    if said.calls.is_empty() {
        said.text = lines.join("\n\n");
        on(Progress::Text(&said.text));
    }
    let stop = if said.calls.is_empty() { Stop::Done } else { Stop::Calls };
    Completion { said, stop, usage: Usage { input_tokens: Some(0), output_tokens: Some(0), ..Usage::default() } }
}
