//! What agents may do with managed scripts.

use super::shelf::{ScriptError, patterns};
use crate::{Context, gate::Approval};
use serde_json::{Value, json};
use tabwire_page::text;
use tabwire_protocol::{
    Outcome, Reply, Tool, ToolError,
    panel::SCRIPTS_PERMISSION,
    scripts::Script,
    tools::{ManagedScriptEnable, ManagedScriptGet, ManagedScriptList, ManagedScriptRemove, ManagedScriptUpsert},
};

const SOURCE_BYTES: usize = 10_000;

fn line(script: &Script) -> String {
    let state = if script.enabled { "on" } else { "off" };
    format!(
        "script {} {} {state}: {}",
        script.id,
        text::quote(&script.name, 100),
        text::clip(&script.matches.join(" "), 300)
    )
}

fn summary(script: &Script) -> Value {
    let Script { id, name, matches, enabled, run_at, world, agent, js } = script;
    json!({
        "id": id, "name": name, "matches": matches, "enabled": enabled, "run_at": run_at, "world": world, "agent": agent,
        "bytes": js.len(),
    })
}

/// Spreads `script` over the other arguments, which win.
fn flattened(mut args: ManagedScriptUpsert) -> Result<ManagedScriptUpsert, ToolError> {
    let whole = args.script.take().unwrap_or_default().into_iter();
    let whole = whole.filter(|(key, _)| !["agent", "bytes", "script"].contains(&&**key));
    let mut all: serde_json::Map<_, _> = whole.map(|(key, value)| (key.replace("runAt", "run_at"), value)).collect();
    all.extend(ManagedScriptUpsert::SPEC.check(json!(args))?);
    let all = ManagedScriptUpsert::SPEC.check(all.into())?;
    serde_json::from_value(all.into()).map_err(|error| ToolError::bad_arguments(error.to_string()))
}

impl Context {
    async fn admit_sites_of(&self, script: &Script) -> Result<(), ToolError> {
        for pattern in patterns(script) {
            self.admit_page(&pattern.site()).await?;
        }
        Ok(())
    }

    async fn stored_script(&self, id: &str) -> Result<Option<Script>, ToolError> {
        drop(self.engine.scripts_turn().await?);
        let Ok(script) = self.engine.scripts.get(id) else { return Ok(None) };
        self.admit_sites_of(&script).await?;
        Ok(Some(script))
    }

    async fn existing_script(&self, id: &str) -> Result<Script, ToolError> {
        Ok(self.stored_script(id).await?.ok_or_else(|| ScriptError::Unknown(text::quote(id, 64)))?)
    }

    /// Any change but switching a script off is put to the person, in full.
    async fn change_script(&self, tool: &str, old: Option<Script>, new: Script) -> Outcome {
        let mut new = self.engine.scripts.shelf.borrow().checked(new)?;
        let is_same = old.as_ref().is_some_and(|old| Script { enabled: old.enabled, ..new.clone() } == *old);
        if new.enabled {
            self.need_permissions(&[SCRIPTS_PERMISSION]).await?;
            if !self.engine.platform.desk.user_scripts().await {
                return Err(ScriptError::SwitchedOff.into());
            }
        }
        if !is_same || (new.enabled && old.is_none_or(|old| !old.enabled)) {
            self.admit_sites_of(&new).await?;
            let Script { id, name, matches, enabled, run_at, world, js, .. } = &new;
            let shown = json!({
                "id": id, "matches": matches.join("\n"), "js": js, "name": name, "enabled": enabled, "run_at": run_at, "world": world,
            });
            let why =
                "This script would run whenever you visit these pages, and could read and do there all that you can.";
            self.approve(Approval::new(tool, shown, why).each_time()).await?;
        }
        if !is_same {
            new.agent = Some(self.agent.to_string());
        }
        self.engine.put_script(&new.id, Some(new.clone())).await?;
        Ok(Reply::new(format!("{}\nopen pages change when they next load", line(&new)), summary(&new)))
    }
}

pub async fn managed_script_upsert(context: Context, args: ManagedScriptUpsert) -> Outcome {
    let args = flattened(args)?;
    let id = args.id.ok_or(ScriptError::Id)?;
    let old = context.stored_script(&id).await?;
    let base = old.clone().unwrap_or(Script { id, enabled: true, ..Script::default() });
    let new = Script {
        name: args.name.unwrap_or(base.name),
        matches: args.matches.unwrap_or(base.matches),
        js: args.js.unwrap_or(base.js),
        enabled: args.enabled.unwrap_or(base.enabled),
        run_at: args.run_at.unwrap_or(base.run_at),
        world: args.world.unwrap_or(base.world),
        ..base
    };
    context.change_script(ManagedScriptUpsert::SPEC.name, old, new).await
}

pub async fn managed_script_enable(context: Context, args: ManagedScriptEnable) -> Outcome {
    let old = context.existing_script(&args.id).await?;
    let new = Script { enabled: args.enabled != Some(false), ..old.clone() };
    context.change_script(ManagedScriptEnable::SPEC.name, Some(old), new).await
}

pub async fn managed_script_remove(context: Context, args: ManagedScriptRemove) -> Outcome {
    let id = context.existing_script(&args.id).await?.id;
    context.engine.put_script(&id, None).await?;
    Ok(Reply::new(format!("removed script {id}"), json!({"removed": id})))
}

pub async fn managed_script_list(context: Context, _: ManagedScriptList) -> Outcome {
    let are_allowed = context.engine.platform.desk.user_scripts().await;
    let _turn = context.engine.scripts_turn().await?;
    let shelf = context.engine.scripts.shelf.borrow();
    let visible = shelf.0.iter().filter(|script| patterns(script).all(|pattern| context.may_see(&pattern.site())));
    let (mut lines, scripts): (Vec<_>, Vec<_>) = visible.map(|script| (line(script), summary(script))).unzip();
    lines.extend(lines.is_empty().then(|| "no scripts".into()));
    lines.extend((!are_allowed).then(|| ScriptError::SwitchedOff.to_string()));
    lines.extend(context.engine.scripts.fault.borrow().clone());
    Ok(Reply::new(lines.join("\n"), json!({"scripts": scripts})))
}

pub async fn managed_script_get(context: Context, args: ManagedScriptGet) -> Outcome {
    let script = context.existing_script(&args.id).await?;
    let start = script.js.floor_char_boundary(args.offset.unwrap_or(0) as usize);
    let end = script.js.floor_char_boundary(start + SOURCE_BYTES);
    let head = format!("{} ({}, {})", line(&script), script.run_at.as_str(), script.world.as_str());
    let mut lines = vec![head, text::defang(&script.js[start..end].replace("\r\n", "\n"))];
    lines.extend((end < script.js.len()).then(|| format!("{} more bytes: offset={end}", script.js.len() - end)));
    let mut data = summary(&script);
    data["js"] = script.js.into();
    Ok(Reply::new(lines.join("\n"), data))
}
