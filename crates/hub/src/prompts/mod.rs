//! The one place where a system prompt is put together.

use crate::{
    agents,
    errors::{Refusal, Result, within_bytes},
    ground::{Ground, document},
    shelf::Shelf,
    skills,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tabwire_protocol::{
    hub::{
        HUB_AGENT, HubAgent, HubNews, Layer, MAX_PROMPT_BYTES, Prompt, PromptEdit, PromptMode, PromptScope,
        PromptSettings, Skill,
    },
    register::PROMPTS,
    tools,
};

/// Counts the changes to the two bases.
const BASE_VERSION: u32 = 1;
const POLICY: &str = include_str!("policy.txt");
/// The tools that a model need not search for.
const COMMON: [&str; 20] = [
    "navigate",
    "new_tab",
    "list_tabs",
    "close_tab",
    "back",
    "snapshot",
    "read",
    "click",
    "type_text",
    "fill",
    "press",
    "scroll",
    "hover",
    "dialog",
    "wait_for",
    "screenshot",
    "do",
    "ask_user",
    "memory_set",
    "memory_grep",
];
const TARGETS: &str = "A target (ref, within, a key of fields) is a ref (e12), a visible name, role:name, \"Name\" in \
    \"Row\" or css:SELECTOR. In a reply, + is new, ~ changed and - gone.";

#[derive(Serialize, Deserialize)]
struct Kept {
    edit: PromptEdit,
    /// The base that the owner saw when they made it.
    base: String,
}
document!(Kept, "prompts", PROMPTS);

fn shelf(ground: &dyn Ground) -> Shelf<'_> {
    Shelf { ground, folder: PROMPTS.name }
}

fn file_of(scope: &PromptScope) -> String {
    match scope {
        PromptScope::Agent(id) if id != HUB_AGENT => format!("agent-{id}"),
        PromptScope::Sites => "sites".into(),
        _ => HUB_AGENT.into(),
    }
}

pub fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

fn base(agent: &HubAgent) -> &'static str {
    if agent.site.is_some() { include_str!("site.txt") } else { include_str!("hub.txt") }.trim_ascii()
}

fn common_tools() -> String {
    let described = COMMON.iter().filter_map(|name| tools::find(name)).map(|spec| {
        format!(
            "\n- {}: {}",
            spec.signature().replace(", tab_id?: integer", "").replace("tab_id?: integer", ""),
            spec.summary()
        )
    });
    format!(
        "# Tools\nRun these through execute_tool or run_pipeline, with no search. Those for a page also take tab_id. {TARGETS}{}",
        described.collect::<String>()
    )
}

fn compose(agent: &HubAgent, edit: Option<&PromptEdit>, skills: &[Skill]) -> Prompt {
    let owner = |mode| edit.filter(|edit| edit.mode == mode).map(|edit| (Layer::Owner, edit.text.trim().to_owned()));
    let place = agent.site.as_ref().map(|site| format!(" You work on {site} alone.")).unwrap_or_default();
    let role = format!("# Your role\nYour name is {}.{place}\n{}", agent.name, agent.role);
    let skill = |skill: &Skill| {
        (Layer::Skill, format!("# Skill: {} (/skill:{})\n{}", skill.name, skill.id, skill.instructions))
    };
    let layers = [
        owner(PromptMode::Prepend),
        owner(PromptMode::Replace).or(Some((Layer::Base, base(agent).into()))),
        owner(PromptMode::Append),
        (agent.id != HUB_AGENT || !agent.role.is_empty()).then(|| (Layer::Role, role.trim_end().into())),
    ];
    let last = [(Layer::Tools, common_tools()), (Layer::Policy, POLICY.trim_ascii().into())];
    let layers = layers.into_iter().flatten().chain(skills.iter().map(skill)).chain(last);
    let prompt = Prompt { layers: layers.filter(|(_, text)| !text.is_empty()).collect(), sha256: String::new() };
    Prompt { sha256: sha256(&prompt.text()), ..prompt }
}

/// `own` is the change that stands for the agent's own scope.
async fn with_edit(
    ground: &dyn Ground,
    agent: &HubAgent,
    own: Option<PromptEdit>,
    more_skills: &[String],
) -> Result<Prompt> {
    let shared = if agent.site.is_some() { PromptScope::Sites } else { PromptScope::Hub };
    let edit = match own {
        None if agent.id != HUB_AGENT && !agent.id.is_empty() => stored(ground, &shared).await?.map(|kept| kept.edit),
        own => own,
    };
    let mut found: Vec<Skill> = Vec::new();
    for id in agent.skills.iter().chain(more_skills) {
        if !found.iter().any(|skill| skill.id == *id) {
            // A skill that an old thread named may have been deleted since.
            found.extend(skills::find(ground, id).await?);
        }
    }
    Ok(compose(agent, edit.as_ref(), &found))
}

async fn stored(ground: &dyn Ground, scope: &PromptScope) -> Result<Option<Kept>> {
    shelf(ground).get(&file_of(scope)).await
}

pub async fn for_run(ground: &dyn Ground, agent: &HubAgent, more_skills: &[String]) -> Result<Prompt> {
    let own = stored(ground, &PromptScope::Agent(agent.id.clone())).await?.map(|kept| kept.edit);
    with_edit(ground, agent, own, more_skills).await
}

/// The agent whose prompt a scope's preview shows. For all sites, it is a made-up one.
async fn agent_of(ground: &dyn Ground, scope: &PromptScope) -> Result<HubAgent> {
    match scope {
        PromptScope::Hub => agents::get(ground, HUB_AGENT).await,
        PromptScope::Agent(id) => agents::get(ground, id).await,
        PromptScope::Sites => Ok(HubAgent {
            name: "shop.example".into(),
            site: Some("https://shop.example".into()),
            ..HubAgent::default()
        }),
    }
}

pub async fn preview(ground: &dyn Ground, scope: &PromptScope, edit: Option<PromptEdit>) -> Result<Prompt> {
    with_edit(ground, &agent_of(ground, scope).await?, edit, &[]).await
}

pub async fn settings(ground: &dyn Ground, scope: &PromptScope) -> Result<PromptSettings> {
    let agent = agent_of(ground, scope).await?;
    let (edit, seen) = stored(ground, scope).await?.map(|kept| (kept.edit, kept.base)).unzip();
    Ok(PromptSettings {
        preview: with_edit(ground, &agent, edit.clone(), &[]).await?,
        edit,
        base: base(&agent).into(),
        base_version: BASE_VERSION,
        earlier_base: seen.filter(|seen| seen != base(&agent)),
    })
}

pub async fn set(ground: &dyn Ground, scope: &PromptScope, edit: Option<PromptEdit>) -> Result<()> {
    match edit {
        Some(edit) if edit.text.trim().is_empty() => return Err(Refusal::Empty("prompt").into()),
        Some(edit) => {
            within_bytes("prompt", edit.text.len(), MAX_PROMPT_BYTES)?;
            let base = base(&agent_of(ground, scope).await?).into();
            // One from a newer tabwire is not overwritten.
            stored(ground, scope).await?;
            shelf(ground).put(&file_of(scope), &Kept { edit, base }).await?;
        }
        None => shelf(ground).remove(&file_of(scope)).await?,
    }
    ground.tell(HubNews::Prompts);
    Ok(())
}
