//! Running a site's tool: its reference is checked before the person is asked, after, and once more in the page.

use super::{
    Answer,
    definition::error_name,
    references::{Binding, SERVER, SITE, Stale, is_reference},
};
use crate::{
    Context,
    gate::Approval,
    platform::BrowserError,
    signal::either,
    steps::Expect,
    tab::{ANSWER_MS, Extent, Intent, News, Tab},
};
use serde_json::{Value, json};
use tabwire_page::text;
use tabwire_protocol::{
    ErrorCode, Outcome, Tool, ToolError,
    tools::{CallMcpTool, CallSiteTool},
};

const RUN_MS: f64 = 30_000.0;
const RESULT_BYTES: usize = 6000;

impl From<Stale> for ToolError {
    fn from(stale: Stale) -> Self {
        let code = if stale == Stale::Withdrawn { ErrorCode::Denied } else { ErrorCode::StaleRef };
        ToolError::new(code, format!("That tool's ref {stale}. Nothing was run. Call search_tools for a new one."))
    }
}

/// Wherever a tool is named, a reference may stand instead.
pub fn route(tool: &str, args: Value) -> (&str, Value) {
    let callers = [(SITE, CallSiteTool::SPEC.name), (SERVER, CallMcpTool::SPEC.name)];
    match callers.into_iter().find(|(prefix, _)| is_reference(tool, prefix)) {
        Some((_, caller)) => (caller, json!({"ref": tool, "arguments": args})),
        None => (tool, args),
    }
}

impl Context {
    /// Chrome, and not the page, says whether the document is still there.
    async fn check_reference(&self, id: &str) -> Result<Binding, ToolError> {
        let engine = &self.engine;
        let binding = engine.site_tools.references.borrow().check(id, &self.agent, engine.now())?;
        let frames = engine.platform.browser.frames(binding.tab).await.unwrap_or_default();
        if !frames.iter().any(|frame| frame.frame_id == 0 && frame.document_id == binding.document) {
            return Err(Stale::PageGone.into());
        }
        self.admit_page(&binding.origin).await?;
        engine.refuse_near_secret(binding.tab).await?;
        Ok(Some(binding).filter(|binding| engine.site_tools.allows(&binding.origin)).ok_or(Stale::Withdrawn)?)
    }

    async fn approve_site_tool(&self, Binding { origin, tool, .. }: &Binding, input: &Value) -> Result<(), ToolError> {
        let digest = tool.digest();
        let approved =
            self.engine.site_tools.allowed.borrow().0.get(origin).and_then(|tools| tools.get(&tool.name).cloned());
        let why = match approved {
            _ if tool.is_consequential => {
                "The site says that this tool has lasting effects, so you are asked each time."
            }
            Some(approved) if approved == digest => return Ok(()),
            Some(_) => {
                "The site has changed this tool since you allowed it. Allowing it lets agents run it from now on."
            }
            None => {
                "This is one of the site's own tools. Allowing it lets agents run it from now on, until it changes."
            }
        };
        let shown =
            json!({"tool": tool.name, "the site says": tool.description, "arguments": input, "version": digest[..16]});
        self.approve(Approval::new(CallSiteTool::SPEC.name, shown, why).on(origin).each_time()).await?;
        let remember = |allowed: &mut super::Allowed| {
            allowed
                .0
                .get_mut(origin)
                .into_iter()
                .for_each(|tools| drop(tools.insert(tool.name.clone(), digest.clone())));
        };
        Ok(self.engine.change_allowed(remember).await?)
    }
}

impl Tab {
    /// Gives the tool's result, or None if the page went away first.
    async fn run_site_tool(
        &self,
        Binding { tool, document, origin, .. }: &Binding,
        input: &Value,
    ) -> Result<Option<String>, ToolError> {
        let (engine, name, commits) = (self.engine(), &tool.name, self.activity().commits);
        let request = json!({"op": "call", "name": name, "definition": tool.source, "input": input.to_string()});
        let asked = engine.platform.page_scripts.ask_site(self.id, Some(document), request);
        let left =
            self.live.signal.until(|| (self.activity().commits != commits).then_some(Err(BrowserError::NoDocument)));
        let answer = self.bounded(RUN_MS, either(asked, left)).await;
        // What the page threw meanwhile stays in its console. The debugger tells of it by another way than the answer
        // came, but before its own next result.
        if answer.as_ref().is_ok_and(|(_, answer)| !answer["error"].is_null()) {
            let _ = self.bounded(ANSWER_MS, self.driver().evaluate(self.id, None, "0")).await;
        }
        self.live
            .activity
            .borrow_mut()
            .news
            .retain(|news| !matches!(news, News::Line { line, .. } if line.starts_with("page error")));
        let unknown = |why: &str| {
            engine.diagnose(origin, format!("{name} {why}"), true);
            ToolError::new(
                ErrorCode::OutcomeUnknown,
                format!(
                    "The site's tool {name} {why}, so its outcome is unknown. Call snapshot before you run it again."
                ),
            )
        };
        match answer.map(|(_, answer)| serde_json::from_value::<Answer>(answer).unwrap_or_default()) {
            Ok(Answer { changed: true, .. }) => Err(Stale::Changed.into()),
            Ok(Answer { error: Some(error), .. }) => {
                let failed = format!("{name} failed with {}", error_name(&error));
                engine.diagnose(origin, failed.clone(), true);
                let message =
                    format!("The site's tool {failed}. It may have run in part. The detail is in the page's console.");
                Err(ToolError::new(ErrorCode::ScriptFailed, message))
            }
            Ok(Answer { ran: true, result, .. }) => {
                engine.diagnose(origin, format!("{name} ran"), false);
                Ok(Some(result))
            }
            Ok(_) if self.activity().has_left(commits) => Ok(None),
            Ok(_) => Err(unknown("gave no answer")),
            Err(error) if error.code == ErrorCode::StaleRef => Ok(None),
            Err(error) if error.code == ErrorCode::Timeout => Err(unknown("gave no result in 30 s")),
            Err(error) if error.code == ErrorCode::DialogOpen => Err(ToolError::new(
                error.code,
                format!("The site's tool {name} has begun, so do not repeat it, but {error}"),
            )),
            Err(error) => Err(error),
        }
    }
}

/// A result as one line, with its data. Many sites wrap theirs as MCP does.
pub fn shown_result(result: &str) -> (String, Value) {
    let value = serde_json::from_str(result).unwrap_or_else(|_| Value::from(result));
    let parts = value["content"]
        .as_array()
        .filter(|parts| !parts.is_empty() && parts.iter().all(|part| part["type"] == "text"));
    let texts = parts.map(|parts| parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"));
    let inner = texts.map(|texts| serde_json::from_str(&texts).unwrap_or(Value::String(texts)));
    let mut line = text::one_line(inner.as_ref().unwrap_or(&value));
    line.retain(|c| !text::is_unreadable(c));
    if line.len() <= RESULT_BYTES {
        return (line, json!({"result": value}));
    }
    let kept = &line[..line.floor_char_boundary(RESULT_BYTES)];
    (format!("{kept}\nthe rest was cut: ask the tool for less"), json!({"result": value, "truncated": true}))
}

pub async fn call_site_tool(context: Context, args: CallSiteTool) -> Outcome {
    let (engine, id) = (&context.engine, &args.r#ref);
    let binding = context.check_reference(id).await?;
    let (tool, name) = (&binding.tool, &binding.tool.name);
    let input = tool.arguments(args.arguments.clone())?;
    context.approve_site_tool(&binding, &input).await?;

    let tab = context.tab(Some(binding.tab), &[], Intent::Act).await?;
    tab.attach().await?;
    let before = tab.look(Extent::Near).await?;
    tab.catch_up(&before);
    context.check_reference(id).await?;
    engine.site_tools.references.borrow_mut().spend(id, &context.agent, engine.now())?;
    tab.begin_acting();
    let (head, data) = match tab.run_site_tool(&binding, &input).await? {
        Some(result) => {
            let (line, data) = shown_result(&result);
            if data["result"]["isError"] == true {
                return Err(ToolError::new(
                    ErrorCode::ScriptFailed,
                    format!("The site's tool {name} reports a failure: {line}"),
                )
                .with_data(data));
            }
            (format!("{name} returned {line}"), data)
        }
        None => (format!("{name} was sent, but the page went on before it gave a result"), json!({"result": null})),
    };
    let watched = tab.watch(&before, &binding.document, Expect::Nothing).await?;
    tab.report_quietly(head, data, watched).await
}
