//! A run's tool calls: their cards, the rules that this agent adds to the gate's, and the questions that they raise.

use super::{Live, live};
use crate::{
    agents,
    errors::{Refusal, Result},
    threads::{Extra, Sent, result_turn},
};
use serde_json::{Value, json};
use std::rc::Rc;
use tabwire_agent::Turn;
use tabwire_engine::{Context, Overseer, origin};
use tabwire_models::chat::ToolCall;
use tabwire_page::text;
use tabwire_protocol::{
    ErrorCode, Outcome, Tool, ToolError, ToolSpec,
    hub::{ApprovalState, Body, HUB_AGENT, ThreadId, ThreadState, ToolCard, ToolState},
    panel::ApprovalStatus,
    tools::{self, ExecuteTool, ListSiteTools, NewTab, RunTask},
};

const ARGUMENT_CHARS: usize = 8000;
/// A named agent that could rewrite another, or itself, could widen what it was made for.
const HUB_AGENT_ONLY: [&str; 5] = ["create_agent", "update_agent", "delete_agent", "delegate_to_agent", "get_agent"];
/// What a site agent has, besides the tools that MCP lists.
const FOR_SITES: [&str; 9] = [
    "list_site_tools",
    "call_site_tool",
    "ask_user",
    "extract_tables",
    "reload",
    "memory_get",
    "memory_set",
    "memory_list",
    "memory_grep",
];

impl Live {
    fn context(self: &Rc<Self>) -> Context {
        let mut context = live::context(&self.engine, &self.agent, self.journal.id);
        // A model reads the reply's text.
        context.structured = false;
        context.overseen_by(Rc::new(Watch(self.clone())))
    }

    /// The card is stored before the tool runs, so that a step that may have landed is never taken for one that has not.
    pub(super) async fn call(self: &Rc<Self>, call: ToolCall) -> Result<Turn> {
        let (journal, context, args) = (&self.journal, self.context(), call.parse());
        let mut card = new_card(&context, &call, args.as_ref().ok());
        let is_doubtful = journal.is_doubtful(&card).await?;
        let seq = journal.push(Body::Tool(card.clone()), Some(Sent::Call(call.id.clone())), None).entry.seq;
        journal.save().await?;

        self.card.set(Some(seq));
        let began = self.engine.now();
        let outcome = match args {
            Ok(_) if is_doubtful => Err(Refusal::Doubtful.into()),
            Ok(args) => context.dispatch(&call.name, args).await,
            Err(why) => Err(ToolError::bad_arguments(why)),
        };
        // A tool that gives up while it is asking leaves its question open.
        context.stop_asking_for_approval();
        self.lapse_questions();
        self.change_card(|shown| card.thread = shown.thread);
        self.card.set(None);

        card.took_ms = Some((self.engine.now() - began) as u32);
        let extra = finish_card(&mut card, outcome);
        let number = if card.has_image { Some(journal.save_extra(&extra).await?) } else { None };
        journal.update(seq, |stored| (stored.entry.body, stored.extra) = (Body::Tool(card.clone()), number));
        journal.touch(|head| head.resumes = 0);
        self.save_soon();
        Ok(result_turn(&journal.head().fence, seq, &call.id, &card, extra))
    }

    fn change_card(&self, change: impl FnOnce(&mut ToolCard)) {
        let Some(seq) = self.card.get() else { return };
        self.journal.update(seq, |stored| {
            if let Body::Tool(card) = &mut stored.entry.body {
                change(card);
            }
        });
    }

    /// Links the running tool's card to the thread that it has begun.
    pub fn delegated_to(&self, thread: ThreadId) {
        self.change_card(|card| card.thread = Some(thread));
    }

    /// A site agent begins each run in a tab of its site, knowing the site's tools.
    pub(super) async fn read_site_tools(self: &Rc<Self>) -> Result<()> {
        let Some(site) = &self.agent.site else { return Ok(()) };
        let (context, mut tabs) = (self.context(), self.engine.platform.browser.tabs().await?);
        tabs.retain(|tab| origin(&tab.url).as_ref() == Some(site) && context.claims(tab.id));
        let home = agents::home(&*self.engine, &self.agent.id).await?.unwrap_or_else(|| site.clone());
        // The tab that it knows, or the page that offered the tools, or the one that the user has in view.
        let best = tabs.iter().max_by_key(|tab| {
            (context.current_tab() == Some(tab.id), tab.url.split(['?', '#']).next() == Some(&home), tab.active)
        });
        let listed = async {
            if !best.is_some_and(|tab| context.turn_to(tab.id)) {
                context.dispatch(NewTab::SPEC.name, json!({"url": home})).await?;
            }
            self.context().dispatch(ListSiteTools::SPEC.name, Value::Null).await
        };
        let (notice, told) = match listed.await {
            Ok(reply) => (format!("Read the tools of {site}."), reply.text),
            Err(error) => (format!("The tools of {site} could not be read. {error}"), error.message),
        };
        let told =
            format!("What list_site_tools gives for your current tab:\n{}", self.journal.head().fence.around(&told));
        self.journal.notice(notice, Some(Sent::Told(told)));
        Ok(())
    }

    /// A delegated run's question also shows in the thread that the user is likely to have open.
    fn show_question(&self, question: &ApprovalStatus) {
        let body = Body::Approval { question: question.clone(), state: ApprovalState::Open };
        self.questions.borrow_mut().push((question.id, self.journal.push(body, None, None).entry.seq));
        self.journal.touch(|head| head.thread.state = ThreadState::Waiting);
        self.save_soon();
        self.parent.iter().for_each(|parent| parent.show_question(question));
    }

    fn settle_question(&self, id: u64, answer: ApprovalState) {
        let settled: Vec<_> = self.questions.borrow_mut().extract_if(.., |(open, _)| *open == id).collect();
        for (_, seq) in settled {
            self.journal.update(seq, |stored| {
                if let Body::Approval { state, .. } = &mut stored.entry.body {
                    *state = answer;
                }
            });
            if self.questions.borrow().is_empty() {
                self.journal.touch(|head| head.thread.state = ThreadState::Running);
            }
            self.save_soon();
        }
        self.parent.iter().for_each(|parent| parent.settle_question(id, answer));
    }

    pub(super) fn lapse_questions(&self) {
        let open = self.questions.borrow().clone();
        open.into_iter().for_each(|(id, _)| self.settle_question(id, ApprovalState::Lapsed));
    }
}

fn new_card(context: &Context, call: &ToolCall, args: Option<&Value>) -> ToolCard {
    let (tool, arguments) = match args.map(|args| (args["tool"].as_str(), args)) {
        Some((Some(inner), args)) if call.name == ExecuteTool::SPEC.name => {
            (inner, if args["arguments"].is_null() { "{}".into() } else { args["arguments"].to_string() })
        }
        Some((_, args)) => (&*call.name, args.to_string()),
        None => (&*call.name, call.arguments.clone()),
    };
    let tool = match context.foreign_tool_name(tool) {
        // A site's `read` must not pass for ours, which is safe to repeat.
        Some(name) if tools::find(&name).is_some() => format!("{name} (not built in)"),
        Some(name) => name,
        None => text::clip(&text::tidy(tool), 100),
    };
    ToolCard { tool, arguments: text::clip(&arguments, ARGUMENT_CHARS), ..ToolCard::default() }
}

/// Gives the reply's picture, if it has one.
fn finish_card(card: &mut ToolCard, outcome: Outcome) -> Extra {
    match outcome {
        Ok(reply) => {
            (card.state, card.result, card.has_image) = (ToolState::Done, reply.text, reply.image.is_some());
            Extra { text: String::new(), images: reply.image.map(|image| (0, image)).into_iter().collect() }
        }
        Err(ToolError { code, message, .. }) => {
            card.state = if code == ErrorCode::OutcomeUnknown { ToolState::Unknown } else { ToolState::Failed };
            card.error = Some(ToolError::new(code, message));
            Extra::default()
        }
    }
}

struct Watch(Rc<Live>);

impl Overseer for Watch {
    fn only_origin(&self) -> Option<&str> {
        self.0.agent.site.as_deref()
    }

    fn admit(&self, tool: &ToolSpec) -> Result<()> {
        let (agent, name) = (&self.0.agent, tool.name);
        let is_for_sites = FOR_SITES.contains(&name) || tools::LISTED.iter().any(|listed| listed.name == name);
        match () {
            () if name == RunTask::SPEC.name => Err(Refusal::NestedTask.into()),
            () if agent.site.is_some() && !is_for_sites => Err(Refusal::NotForSites(name).into()),
            () if agent.id != HUB_AGENT && HUB_AGENT_ONLY.contains(&name) => Err(Refusal::HubAgentOnly(name).into()),
            () => Ok(()),
        }
    }

    fn progress(&self, text: &str) {
        self.0.change_card(|card| card.progress = Some(text::clip(text, 200)));
    }

    fn asked(&self, question: ApprovalStatus) {
        self.0.show_question(&question);
    }

    fn answered(&self, question: u64, state: ApprovalState) {
        self.0.settle_question(question, state);
        self.0.change_card(|card| card.progress = None);
    }

    fn unanswered(&self) {
        self.0.is_unanswered.set(true);
    }
}
