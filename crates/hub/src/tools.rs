//! The handlers of the hub's tools.

use crate::{
    Ending, Hub, Started, Task, agents,
    errors::{Refusal, Result},
    memory, run, skills,
    words::{self, Query},
};
use serde_json::{Value, json};
use tabwire_engine::{Approval, Context, Tools};
use tabwire_page::text;
use tabwire_protocol::{
    Caller, ErrorCode, Outcome, Reply, Tool, ToolError,
    hub::{HUB_AGENT, HubAgent, Thread, ThreadState, Trigger},
    providers::ModelChoice,
    tools::*,
};

const PROGRESS_MS: f64 = 5000.0;
/// How long a caller waits for an answer: a little less than any call may last.
const PATIENCE_MS: f64 = 570_000.0;
const RUNS_SHOWN: usize = 5;
const MAX_HITS: usize = 20;

pub fn add_to(tools: &mut Tools) {
    tools.add(run_task);
    tools.add(delegate_to_agent);
    tools.add(list_agents);
    tools.add(get_agent);
    tools.add(create_agent);
    tools.add(update_agent);
    // It asks once it knows which agent a name stands for.
    tools.add_self_gated(DeleteAgent::SPEC, "builtin", |context, args| Box::pin(delete_agent(context, args)));
    tools.add(list_skills);
    tools.add(memory_get);
    tools.add(memory_set);
    tools.add(memory_list);
    tools.add(memory_grep);
}

async fn run_task(context: Context, args: RunTask) -> Outcome {
    let task = Task { text: args.text, agent: args.agent_name, ..Task::default() };
    hand_over(context, RunTask::SPEC.name, task).await
}

async fn delegate_to_agent(context: Context, args: DelegateToAgent) -> Outcome {
    let task = Task { text: args.task, agent: Some(args.name), ..Task::default() };
    hand_over(context, DelegateToAgent::SPEC.name, task).await
}

async fn hand_over(context: Context, tool: &str, task: Task) -> Outcome {
    let (engine, began) = (&context.engine, context.engine.now());
    let (hub, agent) = (Hub::of(engine).await?, run::checked(engine, &task).await?);
    let parent = hub.run_of(&context);
    if parent.is_some() && agent.id == HUB_AGENT {
        return Err(Refusal::BuiltIn("nothing can be delegated to it. Do the task yourself").into());
    }
    let model = tabwire_providers::resolve(engine, agent.model.as_ref()).await?.describe();
    let why = format!("{} will do this task, with all that you have allowed it. Its model may cost money.", agent.name);
    // A remembered yes holds for that one agent.
    let scope = if agent.id == HUB_AGENT { tool.into() } else { format!("{tool} ({})", agent.id) };
    context.approve(Approval::new(&scope, json!({"task": task.text, "model": model}), why)).await?;

    let trigger =
        parent.as_ref().map_or(Trigger::Outside(context.agent.to_string()), |it| Trigger::Delegated(it.journal.id));
    let started = hub.start(Task { agent: Some(agent.id), trigger, ..task }).await?;
    parent.iter().for_each(|parent| parent.delegated_to(started.thread));
    while engine.now() - began < PATIENCE_MS {
        if let Some(ending) = engine.platform.runtime.within(PROGRESS_MS, started.ended()).await {
            return outcome(&started, ending);
        }
        let thread = started.standing().unwrap_or_default();
        context.progress(&match thread.state {
            ThreadState::Waiting => "waiting for the user's approval".into(),
            _ => format!("{} is at step {}", agent.name, thread.run.steps),
        });
    }
    let text =
        "The task is still running, so do not start it again. Its answer will be in the hub, and get_agent shows it.";
    let reply = outcome(&started, Ending { state: ThreadState::Running, text: text.into() });
    started.detach();
    reply
}

fn outcome(started: &Started, Ending { state, text }: Ending) -> Outcome {
    let totals = started.standing().unwrap_or_default().run.usage;
    let known = |sum: u64| (totals.unreported == 0).then_some(sum);
    let data = json!({
        "answer": (state == ThreadState::Done).then_some(&text),
        "thread": started.thread,
        "state": state,
        "usage": {"input_tokens": known(totals.input_tokens), "output_tokens": known(totals.output_tokens)},
    });
    match state {
        ThreadState::Done => Ok(Reply::new(text::defang(&text), data)),
        ThreadState::Failed => Err(ToolError::new(ErrorCode::LoadFailed, text).with_data(data)),
        _ => {
            let mut reply = Reply { handed_back: true, ..Reply::new(format!("no answer: {text}"), data) };
            reply.data["why"] = text.into();
            Ok(reply)
        }
    }
}

fn line(agent: &HubAgent, role_chars: usize) -> String {
    let site = agent.site.as_ref().map(|site| format!(" on {site}")).unwrap_or_default();
    let role =
        Some(&agent.role).filter(|role| !role.is_empty()).map(|role| format!(": {}", text::quote(role, role_chars)));
    format!("agent {} {}{site}{}", agent.id, text::quote(&agent.name, agents::NAME_CHARS), role.unwrap_or_default())
}

fn listed(lines: Vec<String>, none: &str, data: Value) -> Outcome {
    Ok(Reply::new(if lines.is_empty() { none.into() } else { lines.join("\n") }, data))
}

async fn list_agents(context: Context, _: ListAgents) -> Outcome {
    let agents = agents::all(&*context.engine).await?;
    listed(agents.iter().map(|agent| line(agent, 120)).collect(), "", json!({"agents": agents}))
}

async fn get_agent(context: Context, args: GetAgent) -> Outcome {
    let (hub, agent) = (Hub::of(&context.engine).await?, agents::find(&*context.engine, &args.name).await?);
    // What an agent told anybody else is not the caller's to read.
    let is_callers = |trigger: &Trigger| match (trigger, hub.run_of(&context)) {
        (Trigger::Delegated(parent), Some(run)) => *parent == run.journal.id,
        (Trigger::Outside(name), None) => **name == *context.agent,
        _ => false,
    };
    let ids = hub.threads.latest(|thread| thread.agent == agent.id && is_callers(&thread.trigger));
    let runs: Vec<_> = ids.iter().take(RUNS_SHOWN).filter_map(|id| hub.threads.get(*id).ok()).collect();
    let mut lines = vec![line(&agent, 8000)];
    lines.extend(
        agent.model.iter().map(|it| format!("provider: {} {}", it.provider, it.model.as_deref().unwrap_or_default())),
    );
    lines.extend((!agent.skills.is_empty()).then(|| format!("skills: {}", agent.skills.join(" "))));
    lines.extend(runs.iter().map(|run| {
        let (title, preview) = (text::quote(&run.title, 80), text::quote(&run.preview, 200));
        format!("your task {title} at {} is {}: {preview}", words::time(run.created_ms), json!(run.state))
    }));
    listed(lines, "", json!({"agent": agent, "runs": runs}))
}

async fn save_agent(context: &Context, approval: Approval, agent: HubAgent, done: &str) -> Outcome {
    let (engine, hub) = (&*context.engine, Hub::of(&context.engine).await?);
    let agent = agents::checked(engine, agent).await?;
    if agent.model.is_some() {
        tabwire_providers::resolve(engine, agent.model.as_ref()).await?;
    }
    context.approve(approval.each_time()).await?;
    let _editing = hub.editing.lock().await;
    let agent = agents::save(engine, agent).await?;
    Ok(Reply::new(format!("{done} {}", line(&agent, 120)), json!({"agent": agent})))
}

async fn create_agent(context: Context, args: CreateAgent) -> Outcome {
    let approval = Approval::of(&args, "This role will instruct the new agent in every task.");
    let CreateAgent { name, role, avatar, skills } = args;
    let (avatar, skills) = (avatar.unwrap_or_default(), skills.unwrap_or_default());
    save_agent(&context, approval, HubAgent { name, role, avatar, skills, ..HubAgent::default() }, "created").await
}

async fn update_agent(context: Context, args: UpdateAgent) -> Outcome {
    let old = agents::find(&*context.engine, &args.name).await?;
    if old.id == HUB_AGENT {
        return Err(Refusal::BuiltIn("only the user can change it").into());
    }
    let approval = Approval::of(&args, format!("{} keeps its memory, and all that you have allowed it.", old.name));
    let model = match (args.provider, args.model) {
        (None, None) => old.model,
        (Some(provider), None) if provider == "default" => None,
        (Some(provider), model) => Some(ModelChoice { provider, model }),
        (None, Some(_)) => return Err(ToolError::bad_arguments("Give `provider` with `model`.")),
    };
    let agent = HubAgent {
        name: args.new_name.unwrap_or(old.name),
        role: args.role.unwrap_or(old.role),
        avatar: args.avatar.unwrap_or(old.avatar),
        skills: args.skills.unwrap_or(old.skills),
        model,
        ..old
    };
    save_agent(&context, approval, agent, "changed").await
}

async fn delete_agent(context: Context, args: Value) -> Outcome {
    let agent = agents::find(&*context.engine, args["name"].as_str().unwrap_or_default()).await?;
    agents::refuse_to_delete_hub(&agent.id)?;
    let why = "The agent and all that it remembers will be deleted. This cannot be undone.";
    context.approve(Approval::new(DeleteAgent::SPEC.name, json!({"agent": agent.name}), why).each_time()).await?;
    Hub::of(&context.engine).await?.remove_agent(&agent.id).await?;
    Ok(Reply::new(format!("deleted agent {}", agent.id), json!({"deleted": agent.id})))
}

async fn list_skills(context: Context, _: ListSkills) -> Outcome {
    let skills = skills::all(&*context.engine).await?;
    let lines = skills
        .iter()
        .map(|it| format!("/skill:{} {}: {}", it.id, text::quote(&it.name, 64), text::quote(&it.description, 160)));
    listed(lines.collect(), "there are no skills: the user adds them in settings", json!({"skills": skills}))
}

async fn memory_owner(context: &Context) -> Result<String> {
    let run = Hub::of(&context.engine).await?.run_of(context);
    Ok(run.map_or_else(|| memory::guest(&context.agent), |run| run.agent.id.clone()))
}

async fn memory_get(context: Context, args: MemoryGet) -> Outcome {
    let note = memory::get(&*context.engine, &memory_owner(&context).await?, &args.key).await?;
    Ok(Reply::new(text::defang(&note.value), json!({"key": note.key, "value": note.value})))
}

async fn memory_set(context: Context, args: MemorySet) -> Outcome {
    let hub = Hub::of(&context.engine).await?;
    if hub.run_of(&context).is_some_and(|run| run.journal.head().is_hooked) {
        return Err(Refusal::HookedMemory.into());
    }
    let (owner, value) = (memory_owner(&context).await?, Some(args.value).filter(|value| !value.is_empty()));
    let done = if value.is_some() { "remembered" } else { "forgot" };
    let _editing = hub.editing.lock().await;
    memory::set(&*context.engine, &owner, &args.key, value).await?;
    Ok(Reply::new(format!("{done} {}", text::quote(&args.key, 128)), json!({"key": args.key})))
}

async fn memory_list(context: Context, _: MemoryList) -> Outcome {
    let keys: Vec<_> =
        memory::all(&*context.engine, &memory_owner(&context).await?).await?.into_iter().map(|it| it.key).collect();
    listed(keys.iter().map(|key| text::quote(key, 128)).collect(), "your memory is empty", json!({"keys": keys}))
}

async fn memory_grep(context: Context, args: MemoryGrep) -> Outcome {
    let (hub, owner) = (Hub::of(&context.engine).await?, memory_owner(&context).await?);
    let query = Query::new(&args.query).ok_or(Refusal::Empty("query"))?;
    let notes = memory::all(&*context.engine, &owner).await?;
    let notes = notes
        .iter()
        .filter_map(|note| Some(("note", note.key.clone(), query.excerpt(&format!("{}: {}", note.key, note.value))?)));
    let current = hub.run_of(&context).map(|run| run.journal.id);
    // What a hook's run wrote must not come back as a memory by this way either.
    let is_earlier = |thread: &Thread| {
        thread.agent == owner && Some(thread.id) != current && !matches!(thread.trigger, Trigger::Hook(_))
    };
    let tasks = hub.threads.search(&query, is_earlier, MAX_HITS).await?;
    let hits: Vec<_> =
        notes.take(MAX_HITS).chain(tasks.into_iter().map(|hit| ("task", hit.thread.title, hit.excerpt))).collect();
    let lines = hits
        .iter()
        .map(|(kind, name, excerpt)| format!("{kind} {}: {}", text::quote(name, 128), text::quote(excerpt, 200)));
    let data: Vec<_> =
        hits.iter().map(|(kind, name, excerpt)| json!({"kind": kind, "name": name, "excerpt": excerpt})).collect();
    listed(lines.collect(), "nothing that you remember has those words", json!({"hits": data}))
}
