//! The stored agents: the hub agent, named agents and site agents.

use crate::{
    errors::{Refusal, Result, short_line, within_bytes},
    ground::{Ground, document},
    shelf::{Shelf, new_id},
    skills,
};
use serde::{Deserialize, Serialize};
use tabwire_page::text;
use tabwire_protocol::{
    hub::{HUB_AGENT, HubAgent, HubNews},
    register::HUB_AGENTS,
};

const MAX_AGENTS: usize = 200;
pub const NAME_CHARS: usize = 40;
/// Room for one emoji that is joined from several.
const AVATAR_CHARS: usize = 12;
const MAX_ROLE_BYTES: usize = 16 << 10;
const MAX_SKILLS: usize = 20;

/// A deleted agent leaves an empty one, so that no other gets its id and with that its threads.
#[derive(Default, Serialize, Deserialize)]
struct Kept {
    agent: Option<HubAgent>,
    /// The page that a site agent opens when its site has no tab.
    home: Option<String>,
}
document!(Kept, "agents", HUB_AGENTS);

fn shelf(ground: &dyn Ground) -> Shelf<'_> {
    Shelf { ground, folder: HUB_AGENTS.name }
}

pub async fn all(ground: &dyn Ground) -> Result<Vec<HubAgent>> {
    let kept = shelf(ground).all::<Kept>().await?;
    let mut agents: Vec<_> = kept.into_iter().filter_map(|(id, kept)| Some(HubAgent { id, ..kept.agent? })).collect();
    if !agents.iter().any(|agent| agent.id == HUB_AGENT) {
        agents.push(HubAgent { id: HUB_AGENT.into(), name: "Hub".into(), ..HubAgent::default() });
    }
    agents.sort_by_cached_key(|agent| (agent.id != HUB_AGENT, agent.name.to_lowercase()));
    Ok(agents)
}

fn pick(mut agents: Vec<HubAgent>, wanted: &str, fits: impl Fn(&HubAgent) -> bool) -> Result<HubAgent> {
    let Some(at) = agents.iter().position(fits) else {
        let names: Vec<_> = agents.iter().map(|agent| &*agent.name).collect();
        return Err(Refusal::NoAgent(text::quote(wanted, 60), text::clip(&names.join(", "), 600)).into());
    };
    Ok(agents.swap_remove(at))
}

pub async fn get(ground: &dyn Ground, id: &str) -> Result<HubAgent> {
    pick(all(ground).await?, id, |agent| agent.id == id)
}

fn answers_to(agent: &HubAgent, name: &str) -> bool {
    let name = text::plain(name);
    agent.id == name || text::plain(&agent.name) == name
}

/// By name or id, in any case.
pub async fn find(ground: &dyn Ground, name: &str) -> Result<HubAgent> {
    let agents = all(ground).await?;
    let is_id = agents.iter().any(|agent| agent.id == name);
    pick(agents, name, |agent| if is_id { agent.id == name } else { answers_to(agent, name.trim_start_matches('@')) })
}

pub async fn home(ground: &dyn Ground, id: &str) -> Result<Option<String>> {
    Ok(shelf(ground).get::<Kept>(id).await?.and_then(|kept| kept.home))
}

/// The agent as it would be stored. It has no id yet if it is new.
pub async fn checked(ground: &dyn Ground, mut agent: HubAgent) -> Result<HubAgent> {
    agent.name = short_line("name", &agent.name, NAME_CHARS)?;
    agent.avatar = agent.avatar.trim().chars().filter(|c| !c.is_control()).collect();
    if agent.avatar.chars().count() > AVATAR_CHARS {
        return Err(Refusal::TooLong { what: "avatar".into(), limit: AVATAR_CHARS, unit: "characters" }.into());
    }
    agent.role = agent.role.trim().into();
    within_bytes("role", agent.role.len(), MAX_ROLE_BYTES)?;
    let others = all(ground).await?;
    if others.iter().any(|other| other.id != agent.id && answers_to(other, &agent.name)) {
        return Err(Refusal::NameTaken(text::quote(&agent.name, NAME_CHARS)).into());
    }
    if agent.id.is_empty() && others.len() >= MAX_AGENTS {
        return Err(Refusal::TooMany(MAX_AGENTS, "agents").into());
    }
    if agent.skills.len() > MAX_SKILLS {
        return Err(Refusal::TooMany(MAX_SKILLS, "skills for one agent").into());
    }
    for id in &agent.skills {
        skills::get(ground, id).await?;
    }
    agent.site = if agent.id.is_empty() { None } else { pick(others, &agent.id, |other| other.id == agent.id)?.site };
    Ok(agent)
}

pub async fn save(ground: &dyn Ground, agent: HubAgent) -> Result<HubAgent> {
    let agent = checked(ground, agent).await?;
    let home = home(ground, &agent.id).await?;
    store(ground, agent, home).await
}

async fn store(ground: &dyn Ground, mut agent: HubAgent, home: Option<String>) -> Result<HubAgent> {
    if agent.id.is_empty() {
        let taken = [shelf(ground).ids().await?, vec![HUB_AGENT.into()]].concat();
        agent.id = new_id(&agent.name, "agent", &taken);
    }
    shelf(ground).put(&agent.id, &Kept { agent: Some(agent.clone()), home }).await?;
    ground.tell(HubNews::Agents);
    Ok(agent)
}

/// The site agent for `origin`, which is made if there is none.
pub async fn for_site(ground: &dyn Ground, origin: &str, page: &str) -> Result<HubAgent> {
    let agents = all(ground).await?;
    if let Some(agent) = agents.iter().find(|agent| agent.site.as_deref() == Some(origin)) {
        return Ok(agent.clone());
    }
    let host = text::clip(origin.split("//").last().unwrap_or(origin), NAME_CHARS - 5);
    let names = [host.clone()].into_iter().chain((2..).map(|number| format!("{host} {number}")));
    let name = names.into_iter().find(|name| !agents.iter().any(|agent| answers_to(agent, name))).unwrap_or_default();
    let agent = checked(ground, HubAgent { name, ..HubAgent::default() }).await?;
    // A query or fragment may hold a token.
    let home = page.split(['?', '#']).next().map(String::from);
    store(ground, HubAgent { site: Some(origin.into()), ..agent }, home).await
}

pub fn refuse_to_delete_hub(id: &str) -> Result<()> {
    if id == HUB_AGENT { Err(Refusal::BuiltIn("it cannot be deleted").into()) } else { Ok(()) }
}

pub async fn remove(ground: &dyn Ground, id: &str) -> Result<()> {
    shelf(ground).put(id, &Kept::default()).await?;
    ground.tell(HubNews::Agents);
    Ok(())
}

pub async fn drop_skill(ground: &dyn Ground, skill: &str) -> Result<()> {
    for mut agent in all(ground).await?.into_iter().filter(|agent| agent.skills.iter().any(|id| id == skill)) {
        agent.skills.retain(|id| id != skill);
        let home = home(ground, &agent.id).await?;
        store(ground, agent, home).await?;
    }
    Ok(())
}
