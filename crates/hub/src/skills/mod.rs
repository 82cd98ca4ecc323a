//! The stored skills, and the mentions of them in a task.

pub mod file;
pub mod import;

use crate::{
    errors::{Refusal, Result, short_line, within_bytes},
    ground::{Ground, document},
    shelf::{Shelf, new_id},
};
use serde::{Deserialize, Serialize};
use tabwire_page::text;
use tabwire_protocol::{
    hub::{HubNews, MAX_SKILL_BYTES, SKILL_MARK, Skill},
    register::SKILLS,
};

const MAX_SKILLS: usize = 500;
const NAME_CHARS: usize = 64;
const DESCRIPTION_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Kept(Skill);
document!(Kept, "skills", SKILLS);

fn shelf(ground: &dyn Ground) -> Shelf<'_> {
    Shelf { ground, folder: SKILLS.name }
}

/// By name, without their instructions.
pub async fn all(ground: &dyn Ground) -> Result<Vec<Skill>> {
    let kept = shelf(ground).all::<Kept>().await?.into_iter();
    let mut skills: Vec<_> = kept.map(|(id, Kept(skill))| Skill { id, instructions: String::new(), ..skill }).collect();
    skills.sort_by_cached_key(|skill| skill.name.to_lowercase());
    Ok(skills)
}

pub async fn find(ground: &dyn Ground, id: &str) -> Result<Option<Skill>> {
    Ok(shelf(ground).get(id).await?.map(|Kept(skill)| Skill { id: id.into(), ..skill }))
}

pub async fn get(ground: &dyn Ground, id: &str) -> Result<Skill> {
    Ok(find(ground, id).await?.ok_or_else(|| Refusal::NoSkill(text::quote(id, 60)))?)
}

fn checked(mut skill: Skill) -> Result<Skill> {
    skill.name = short_line("skill's name", &skill.name, NAME_CHARS)?;
    skill.description = text::tidy(&skill.description);
    // What the user cannot see when they look a skill over, the model must not see either.
    skill.instructions = skill.instructions.trim().chars().filter(|c| !text::is_unreadable(*c)).collect();
    within_bytes("description", skill.description.len(), DESCRIPTION_BYTES)?;
    within_bytes("skill", skill.instructions.len(), MAX_SKILL_BYTES)?;
    if skill.instructions.is_empty() { Err(Refusal::Empty("skill").into()) } else { Ok(skill) }
}

pub async fn save(ground: &dyn Ground, skill: Skill) -> Result<Skill> {
    let mut skill = checked(skill)?;
    if skill.id.is_empty() {
        let taken = shelf(ground).ids().await?;
        if taken.len() >= MAX_SKILLS {
            return Err(Refusal::TooMany(MAX_SKILLS, "skills").into());
        }
        skill.id = new_id(&skill.name, "skill", &taken);
    } else {
        get(ground, &skill.id).await?;
    }
    shelf(ground).put(&skill.id, &Kept(skill.clone())).await?;
    ground.tell(HubNews::Skills);
    Ok(skill)
}

pub async fn remove(ground: &dyn Ground, id: &str) -> Result<()> {
    crate::agents::drop_skill(ground, id).await?;
    shelf(ground).remove(id).await?;
    ground.tell(HubNews::Skills);
    Ok(())
}

/// The ids that a task names, each once. A mark within a word or an address is none.
pub fn named_in(task: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for rest in
        task.split_whitespace().filter_map(|word| word.trim_start_matches(['(', '"', '\'']).strip_prefix(SKILL_MARK))
    {
        let id = rest.split(|c: char| !c.is_alphanumeric() && c != '-').next().unwrap_or_default().to_lowercase();
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids
}
