//! How a site's tools join the catalog: those of the agent's current page, once the person has allowed its origin.

use super::{Answer, definition::Definition, mention, references::Binding};
use crate::{
    Context,
    errors::Failure,
    gate::{Approval, origin},
    platform::TabId,
    tab::{Intent, Tab},
    tools::meta,
};
use serde_json::{Value, json};
use std::rc::Rc;
use tabwire_matching::Document;
use tabwire_page::text;
use tabwire_protocol::{
    Outcome, Reply, Tool, ToolError,
    tools::{ListSiteTools, ListTools, SearchTools},
};

const SOURCE: &str = "webmcp";
const MAX_TOOLS: usize = 200;
const LIST_MS: f64 = 3000.0;
const LIST_BYTES: usize = 12_000;

impl Tab {
    /// The page's tools. Nothing but their number may be told until their origin is allowed.
    async fn offered_tools(&self) -> Result<Vec<Binding>, ToolError> {
        let engine = self.engine();
        if origin(&self.info.url).is_none() {
            return Ok(Vec::new());
        }
        let asked = engine.platform.page_scripts.ask_site(self.id, None, json!({"op": "list"}));
        let (document, answer) = self.bounded(LIST_MS, asked).await?;
        // The origin is Chrome's word about that very document.
        let frames = engine.platform.browser.frames(self.id).await?;
        let url = frames.into_iter().find(|frame| frame.document_id == document).ok_or(Failure::PageGone)?.url;
        self.context.admit_page(&url).await?;
        let (origin, answer) =
            (origin(&url).ok_or(Failure::PageGone)?, serde_json::from_value::<Answer>(answer).unwrap_or_default());
        engine.note_count(self.id, &document, &origin, &answer);
        let mut tools: Vec<Rc<Definition>> = Vec::new();
        for source in answer.definitions.iter().take(MAX_TOOLS) {
            match Definition::parse(source) {
                Ok(tool) if tools.iter().any(|other| other.name == tool.name) => {}
                Ok(tool) => tools.push(Rc::new(tool)),
                Err(why) => engine.diagnose(&origin, format!("A tool was left out, as {why}"), true),
            }
        }
        let agent = &self.context.agent;
        let bound = |tool| Binding {
            agent: agent.clone(),
            tab: self.id,
            origin: origin.clone(),
            document: document.clone(),
            tool,
        };
        engine.load_site_tools().await?;
        Ok(tools.into_iter().map(bound).collect())
    }
}

impl Context {
    async fn allow_origin(&self, origin: &str) -> Result<(), ToolError> {
        if !self.engine.site_tools.allows(origin) {
            let why = "This site offers tools of its own. Allowing this lets agents read what they are, until you withdraw \
                it in settings. You are asked again before each one's first run.";
            self.approve(
                Approval::new(ListSiteTools::SPEC.name, json!({"origin": origin}), why).on(origin).each_time(),
            )
            .await?;
            self.engine.change_allowed(|allowed| allowed.0.entry(origin.into()).or_default().clear()).await?;
        }
        Ok(())
    }

    /// For a search, which asks the person nothing and does not fail for a page's sake. The error is a bare count.
    async fn tools_at_hand(&self) -> Result<Vec<Binding>, usize> {
        let engine = &self.engine;
        let current: Option<TabId> = engine.agents.borrow().current(&self.agent);
        let info = match current {
            Some(tab) => engine.platform.browser.tab(tab).await.ok(),
            None => engine.platform.browser.active_tab().await.ok().flatten(),
        };
        let info = info.filter(|info| !info.discarded && !info.frozen && self.may_see(&info.url)).ok_or(0_usize)?;
        let listed = async { self.hold(info.id, Intent::Wait).await?.offered_tools().await };
        let tools = listed.await.map_err(|_| 0_usize)?;
        let origin = &tools.first().ok_or(0_usize)?.origin;
        if engine.private.as_ref().is_some_and(|private| private.approve_unasked) {
            self.allow_origin(origin).await.map_err(|_| 0_usize)?;
        }
        if engine.site_tools.allows(origin) { Ok(tools) } else { Err(tools.len()) }
    }

    /// Gives each its reference, as a line and as data. Those that do not fit are only named.
    fn describe_site_tools(&self, tools: Vec<Binding>) -> (Vec<String>, Vec<Value>) {
        let (runtime, mut lines, mut data, mut bytes) = (&self.engine.platform.runtime, Vec::new(), Vec::new(), 0);
        lines.extend(
            tools
                .first()
                .map(|first| format!("tools of {}, in its own words; give execute_tool the ref:", first.origin)),
        );
        let mut unshown = Vec::new();
        for binding in tools {
            let (tool, origin) = (binding.tool.clone(), binding.origin.clone());
            let id =
                self.engine.site_tools.references.borrow_mut().issue(binding, runtime.now(), || runtime.random_id());
            let line = format!("{id} {}: {}", tool.signature(), text::quote(&tool.description, 400));
            bytes += line.len();
            if bytes < LIST_BYTES {
                lines.push(line)
            } else {
                unshown.push(tool.name.clone())
            }
            data.push(json!({
                "name": tool.name, "ref": id, "source": SOURCE, "origin": origin, "summary": tool.description, "arguments": tool.schema,
            }));
        }
        if !unshown.is_empty() {
            lines.push(format!(
                "{} more, which search_tools finds: {}",
                unshown.len(),
                text::clip(&unshown.join(" "), 2000)
            ));
        }
        (lines, data)
    }
}

pub async fn list_site_tools(context: Context, args: ListSiteTools) -> Outcome {
    let tools = context.tab(args.tab_id, &[], Intent::Wait).await?.offered_tools().await?;
    let Some(first) = tools.first() else { return Ok(Reply::new("the page offers no tools", json!({"tools": []}))) };
    context.allow_origin(&first.origin).await?;
    let (lines, tools) = context.describe_site_tools(tools);
    Ok(Reply::new(lines.join("\n"), json!({"tools": tools})))
}

/// Adds lines and tools to a reply that holds built-in ones, at its start or its end.
fn joined(mut reply: Reply, (lines, tools): (Vec<String>, Vec<Value>), go_first: bool) -> Reply {
    let own = reply.data["tools"].as_array().cloned().unwrap_or_default();
    let own_lines = if own.is_empty() && !tools.is_empty() { Vec::new() } else { vec![reply.text] };
    let (lines, tools) = if go_first { ([lines, own_lines], [tools, own]) } else { ([own_lines, lines], [own, tools]) };
    (reply.text, reply.data["tools"]) = (lines.concat().join("\n"), tools.concat().into());
    reply
}

fn only_mentioned(count: usize) -> (Vec<String>, Vec<Value>) {
    ((count > 0).then(|| mention(count)).into_iter().collect(), Vec::new())
}

pub async fn list_tools(context: Context, args: ListTools) -> Outcome {
    match args.source.as_deref() {
        Some(SOURCE) => context.nested(ListSiteTools::SPEC.name, Value::Null, context.structured).await,
        Some(_) => meta::list_tools(context, args).await,
        None => {
            let site = context.tools_at_hand().await.map_or_else(only_mentioned, |tools| {
                let (_, tools) = context.describe_site_tools(tools);
                (vec![mention(tools.len())], tools)
            });
            Ok(joined(meta::list_tools(context, args).await?, site, false))
        }
    }
}

/// A site's tools are ranked among the built-in ones, so a page cannot crowd those out with words that barely fit.
pub async fn search_tools(context: Context, args: SearchTools) -> Outcome {
    let offered = match context.tools_at_hand().await {
        Ok(offered) => offered,
        Err(count) => return Ok(joined(meta::search_tools(context, args).await?, only_mentioned(count), false)),
    };
    let site = offered.iter().map(|binding| (&*binding.tool.name, &*binding.tool.description));
    let all = site.chain(context.engine.tools.entries().iter().map(|entry| (entry.spec.name, entry.spec.doc)));
    let all: Vec<_> = all.map(|(name, body)| (name.replace(['_', '-', '.'], " "), body)).collect();
    let documents: Vec<_> = all.iter().map(|(title, body)| Document { title, body }).collect();
    let ranked = tabwire_matching::search(&text::clip(&args.query, 500).replace('_', " "), &documents);
    let limit = meta::result_limit(&args);
    let hits: Vec<_> = ranked.iter().take(limit).filter_map(|at| offered.get(*at).cloned()).collect();
    let (room, go_first) = (limit - hits.len(), ranked.first().is_some_and(|at| *at < offered.len()));
    let site = context.describe_site_tools(hits);
    let own = match room {
        0 => Reply::new("", json!({})),
        _ => meta::search_tools(context, SearchTools { limit: Some(room as u32), ..args }).await?,
    };
    Ok(joined(own, site, go_first))
}
