//! How a site's tools join the catalog: those of the agent's current page, once the person has allowed its origin.

use super::{
    Answer,
    definition::Definition,
    mention,
    references::{Binding, SITE},
    remote,
};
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
        let bound = |tool| Binding { tab: self.id, origin: origin.clone(), document: document.clone(), tool };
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
        if engine.approves_unasked() {
            self.allow_origin(origin).await.map_err(|_| 0_usize)?;
        }
        if engine.site_tools.allows(origin) { Ok(tools) } else { Err(tools.len()) }
    }

    fn describe_site_tools(&self, tools: Vec<Binding>) -> Described {
        let (runtime, mut references) = (&self.engine.platform.runtime, self.engine.site_tools.references.borrow_mut());
        Described::new(tools.into_iter().map(|binding| {
            let (tool, origin) = (binding.tool.clone(), binding.origin.clone());
            let id = references.issue(SITE, &self.agent, binding, runtime.now(), || runtime.random_id());
            let data = json!({"source": SOURCE, "origin": origin});
            (origin, id, tool, data)
        }))
    }
}

/// Tools from outside the product, as lines and as data.
#[derive(Default)]
pub(super) struct Described {
    lines: Vec<String>,
    tools: Vec<Value>,
}

impl Described {
    /// Takes whose each tool is, its reference, its definition and its source's data. Those that do not fit are only named.
    pub fn new(all: impl Iterator<Item = (String, String, Rc<Definition>, Value)>) -> Self {
        let (mut described, mut last_owner, mut unshown, mut bytes) = (Self::default(), String::new(), Vec::new(), 0);
        for (owner, id, tool, mut data) in all {
            let line = format!("{id} {}: {}", tool.signature(), text::quote(&tool.description, 400));
            bytes += line.len();
            if bytes >= LIST_BYTES {
                unshown.push(tool.name.clone());
            } else if owner == last_owner {
                described.lines.push(line);
            } else {
                described
                    .lines
                    .extend([format!("tools of {owner}, in its own words; give execute_tool the ref:"), line]);
                last_owner = owner;
            }
            (data["name"], data["ref"]) = (tool.name.clone().into(), id.into());
            (data["summary"], data["arguments"]) = (tool.description.clone().into(), tool.schema.clone());
            described.tools.push(data);
        }
        if !unshown.is_empty() {
            let names = text::clip(&unshown.join(" "), 2000);
            described.lines.push(format!("{} more, which search_tools finds: {names}", unshown.len()));
        }
        described
    }

    fn notes(lines: Vec<String>) -> Self {
        Self { lines, tools: Vec::new() }
    }

    fn reply(self) -> Reply {
        Reply::new(self.lines.join("\n"), json!({"tools": self.tools}))
    }
}

pub async fn list_site_tools(context: Context, args: ListSiteTools) -> Outcome {
    let tools = context.tab(args.tab_id, &[], Intent::Wait).await?.offered_tools().await?;
    let Some(first) = tools.first() else { return Ok(Reply::new("the page offers no tools", json!({"tools": []}))) };
    context.allow_origin(&first.origin).await?;
    Ok(context.describe_site_tools(tools).reply())
}

/// Adds lines and tools to a reply that holds built-in ones, at its start or its end.
fn joined(mut reply: Reply, Described { lines, tools }: Described, go_first: bool) -> Reply {
    let own = reply.data["tools"].as_array().cloned().unwrap_or_default();
    let own_lines =
        if reply.text.is_empty() || own.is_empty() && !tools.is_empty() { Vec::new() } else { vec![reply.text] };
    let (lines, tools) = if go_first { ([lines, own_lines], [tools, own]) } else { ([own_lines, lines], [own, tools]) };
    (reply.text, reply.data["tools"]) = (lines.concat().join("\n"), tools.concat().into());
    reply
}

fn only_mentioned(count: usize) -> Described {
    Described::notes((count > 0).then(|| mention(count)).into_iter().collect())
}

pub async fn list_tools(context: Context, args: ListTools) -> Outcome {
    match args.source.as_deref() {
        Some(SOURCE) => context.nested(ListSiteTools::SPEC.name, Value::Null, context.structured).await,
        Some(remote::SOURCE) => {
            let offered = context.remote_tools(true).await;
            let mut described = context.describe_remote_tools(offered.tools);
            described.lines.extend(offered.faults);
            if described.lines.is_empty() {
                described.lines.push("no MCP server offers tools: the user adds servers in settings".into());
            }
            Ok(described.reply())
        }
        Some(_) => meta::list_tools(context, args).await,
        None => {
            let (site, offered) = futures::join!(context.tools_at_hand(), context.remote_tools(false));
            let site = site.map_or_else(only_mentioned, |tools| Described {
                lines: vec![mention(tools.len())],
                ..context.describe_site_tools(tools)
            });
            let (count, mut lines) = (offered.tools.len(), offered.faults);
            lines.extend(
                (count > 0).then(|| format!("MCP servers offer {}: list_tools source=mcp", text::count(count, "tool"))),
            );
            let remote = Described { lines, ..context.describe_remote_tools(offered.tools) };
            Ok(joined(joined(meta::list_tools(context, args).await?, site, false), remote, false))
        }
    }
}

/// Outside tools are ranked among the built-in ones, so they cannot crowd those out with words that barely fit.
pub async fn search_tools(context: Context, args: SearchTools) -> Outcome {
    let (site, remote) = futures::join!(context.tools_at_hand(), context.remote_tools(false));
    let mut notes = only_mentioned(site.as_ref().err().copied().unwrap_or(0));
    notes.lines.extend(remote.faults);
    let (site, remote) = (site.unwrap_or_default(), remote.tools);
    if site.is_empty() && remote.is_empty() {
        return Ok(joined(meta::search_tools(context, args).await?, notes, false));
    }
    let of_site = site.iter().map(|it| (it.tool.name.clone(), &*it.tool.description));
    let of_servers = remote.iter().map(|it| (format!("{} {}", it.server, it.tool.name), &*it.tool.description));
    let built_in = context.engine.tools.entries().iter().map(|entry| (entry.spec.name.to_owned(), entry.spec.doc));
    let all = of_site.chain(of_servers).chain(built_in);
    let all: Vec<_> = all.map(|(name, body)| (name.replace(['_', '-', '.'], " "), body)).collect();
    let documents: Vec<_> = all.iter().map(|(title, body)| Document { title, body }).collect();
    let mut ranked = tabwire_matching::search(&text::clip(&args.query, 500).replace('_', " "), &documents);
    let limit = meta::result_limit(&args);
    ranked.truncate(limit);
    let site_hits: Vec<_> = ranked.iter().filter_map(|at| site.get(*at).cloned()).collect();
    let remote_hits: Vec<_> = ranked.iter().filter_map(|at| remote.get(at.checked_sub(site.len())?).cloned()).collect();
    let own = match limit - site_hits.len() - remote_hits.len() {
        0 => Reply::new("", json!({})),
        room => meta::search_tools(context.clone(), SearchTools { limit: Some(room as u32), ..args }).await?,
    };
    let best = ranked.first().copied().unwrap_or(usize::MAX);
    let reply = joined(own, context.describe_remote_tools(remote_hits), best < site.len() + remote.len());
    Ok(joined(joined(reply, context.describe_site_tools(site_hits), best < site.len()), notes, false))
}
