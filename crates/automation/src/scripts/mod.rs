//! Background scripts: JavaScript that the user has read, which runs with no page and no model.

mod broker;
mod sandbox;

pub use sandbox::DEADLINE_MS;

use crate::{
    Registry, Shop,
    history::Ending,
    shelf::Item,
    words::{self, bad, quoted},
};
use futures::channel::oneshot;
use sandbox::Ran;
use serde_json::{Value, json};
use tabwire_engine::{Approval, Context};
use tabwire_page::text;
use tabwire_protocol::{
    Outcome, Reply, ToolError,
    automation::{AutomationChanged, RunStatus, Script},
    register::{self, Kept},
    tools::{CreateScript, DeleteScript, GetScript, ListScripts, RunScript, UpdateScript},
};

const MAX_SOURCE_BYTES: usize = 64 << 10;

impl Item for Script {
    const KEPT: Kept = register::BACKGROUND_SCRIPTS;
    const NOUN: &'static str = "background script";
    const LISTED_BY: &'static str = "list_scripts";
    const MOST: usize = 100;

    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}

pub(crate) fn add_tools(registry: &mut Registry) {
    registry.add(create);
    registry.add(update);
    registry.add(delete);
    registry.add(get);
    registry.add(run);
    registry.add(list);
}

pub fn hosts_in_words(script: &Script) -> String {
    if script.origins.is_empty() { "none".into() } else { script.origins.join(" ") }
}

fn described(script: &Script) -> (String, Value) {
    (
        format!("script {} {}, hosts: {}", script.id, quoted(&script.name), hosts_in_words(script)),
        json!({"id": script.id, "name": script.name, "hosts": script.origins}),
    )
}

async fn create(shop: Shop, context: Context, args: CreateScript) -> Outcome {
    let (name, origins) = (words::name(&args.name)?, broker::origins(&args.hosts.unwrap_or_default())?);
    let script = Script { id: shop.new_id("js"), name, source: args.source, origins, ..Script::default() };
    save(&shop, &context, "create_script", script).await
}

async fn update(shop: Shop, context: Context, args: UpdateScript) -> Outcome {
    let old = shop.scripts.find(&shop.engine, &args.id).await?;
    if args.source.is_none() && args.hosts.is_none() && args.name.is_none() {
        return Err(bad("Give a new `source`, `hosts` or `name`"));
    }
    let name = words::name(args.name.as_deref().unwrap_or(&old.name))?;
    let origins = broker::origins(args.hosts.as_deref().unwrap_or(&old.origins))?;
    save(&shop, &context, "update_script", Script { name, origins, source: args.source.unwrap_or(old.source), ..old })
        .await
}

async fn save(shop: &Shop, context: &Context, tool: &str, script: Script) -> Outcome {
    if script.source.trim().is_empty() || script.source.len() > MAX_SOURCE_BYTES {
        return Err(bad(format!("`source` must hold some code, and {} KiB at most", MAX_SOURCE_BYTES >> 10)));
    }
    // JavaScript ends a line at the first three, where the user would see a comment go on.
    let hides = |c: char| matches!(c, '\r' | '\u{2028}' | '\u{2029}' | '\u{e0000}'..);
    if let Some(hidden) = script.source.replace("\r\n", "\n").chars().find(|c| hides(*c)) {
        return Err(bad(format!(
            "`source` holds a character that the user cannot see. Write it as {}",
            hidden.escape_unicode()
        )));
    }
    shop.scripts.open(&shop.engine).await?.check_room(&script.id)?;
    for origin in &script.origins {
        context.admit_page(origin).await?;
    }
    let users = Some(shop.users_of_script(&script.id).await?).filter(|users| !users.is_empty());
    let shown =
        json!({"name": script.name, "hosts": hosts_in_words(&script), "run by": users, "source": script.source});
    let why = "This exact code can then run unwatched, and send what it is given to these hosts. It has no access to your \
               pages or cookies.";
    context.approve(Approval::new(tool, shown, why).each_time()).await?;
    let mut shelf = shop.scripts.open(&shop.engine).await?;
    // One that was deleted while the user read stays deleted.
    if tool == "update_script" {
        shelf.find(&script.id)?;
    }
    let script = Script { agent: context.agent.to_string(), approved_ms: shop.engine.now(), ..script };
    let (line, data) = described(&script);
    shelf.put(script).await?;
    shop.engine.announce(&AutomationChanged);
    Ok(Reply::new(line, data))
}

async fn delete(shop: Shop, _: Context, args: DeleteScript) -> Outcome {
    let script = shop.delete_script(&args.id).await?;
    Ok(Reply::new(format!("deleted {} {}", script.id, quoted(&script.name)), json!({"deleted": script.id})))
}

async fn get(shop: Shop, _: Context, args: GetScript) -> Outcome {
    let script = shop.scripts.find(&shop.engine, &args.id).await?;
    let (line, mut data) = described(&script);
    let text = format!("{line}\n{}", words::page(&script.source, args.offset)?);
    data["source"] = script.source.into();
    Ok(Reply::new(text, data))
}

async fn list(shop: Shop, _: Context, _: ListScripts) -> Outcome {
    let (lines, scripts): (Vec<_>, Vec<_>) = shop.scripts.open(&shop.engine).await?.iter().map(described).unzip();
    Ok(Reply::new(words::lines_or(lines, "no background scripts"), json!({"scripts": scripts})))
}

async fn run(shop: Shop, context: Context, args: RunScript) -> Outcome {
    let deadline_ms = args.timeout_ms.unwrap_or(DEADLINE_MS);
    if !(1..=DEADLINE_MS).contains(&deadline_ms) {
        return Err(bad(format!("`timeout_ms` must be from 1 to {DEADLINE_MS}")));
    }
    let script = shop.scripts.find(&shop.engine, &args.id).await?;
    let Ran { result, log } = shop.run_script_by_hand(&context, &script, &context.agent, args.input, deadline_ms).await;
    let logged = if log.is_empty() { String::new() } else { format!("\nlog:\n{}", text::defang(&log.join("\n"))) };
    match result {
        Ok(result) => {
            let text = format!("result: {}{logged}", text::clip(&text::one_line(&result), 6000));
            Ok(Reply::new(text, json!({"result": result, "log": log})))
        }
        Err(error) => Err(ToolError::new(error.code, error.message + &logged).with_data(json!({"log": log}))),
    }
}

impl Shop {
    pub(crate) async fn run_script_by_hand(
        &self,
        context: &Context,
        script: &Script,
        by: &str,
        input: Option<Value>,
        deadline_ms: u32,
    ) -> Ran {
        let (id, cause, (end, ended)) = (script.id.clone(), format!("run by {by}"), oneshot::channel());
        let (record, recorded) = oneshot::channel();
        // In a task of its own, so that a call that is cancelled still gets its last entry.
        self.spawn(async move |shop| {
            let Ok(number) = shop.begin_run(&id, &cause).await else { return };
            let ending = ended.await.unwrap_or_else(|_| Ending::new(RunStatus::Stopped, "The call was cancelled."));
            // The caller has the result, whether or not this is stored.
            let _ = shop.end_run(&id, number, &ending).await;
            let _ = record.send(());
        });
        let ran = self.run_script(context, script, json!({"input": input, "event": null}), deadline_ms).await;
        let _ = end.send(Ending::from(&ran));
        let _ = recorded.await;
        ran
    }

    pub(crate) async fn delete_script(&self, id: &str) -> Result<Script, ToolError> {
        let script = self.scripts.find(&self.engine, id).await?;
        let users = self.users_of_script(&script.id).await?;
        if !users.is_empty() {
            return Err(bad(format!("The script is run by {users}. Remove that first")));
        }
        self.scripts.open(&self.engine).await?.remove(&script.id).await?;
        self.forget_history(&script.id).await?;
        Ok(script)
    }
}
