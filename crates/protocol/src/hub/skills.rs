//! Skills: instructions that a task or an agent takes on.

use serde::{Deserialize, Serialize};

/// In a task, this and an id adds that skill.
pub const SKILL_MARK: &str = "/skill:";
pub const MAX_SKILL_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    /// Lower-case letters, digits and hyphens. It is made from the first name, and never changes.
    pub id: String,
    pub name: String,
    pub description: String,
    /// Markdown.
    pub instructions: String,
    /// The file name or address that it was imported from. Absent if the user wrote it.
    pub source: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillSource {
    File {
        name: String,
        text: String,
    },
    /// Of a `SKILL.md`, or of a GitHub repository or a folder in one. `owner/repo` will do.
    Address(String),
}

impl Default for SkillSource {
    fn default() -> Self {
        Self::Address(String::new())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillsRead {
    pub skills: Vec<Skill>,
    /// What could not be read, and why.
    pub left_out: Vec<String>,
}

super::requests! {
    /// By name, without their instructions.
    GetSkills {} -> Vec<Skill>;

    GetSkill {
        id: String,
    } -> Skill;

    /// Creates one if `id` is empty.
    SaveSkill {
        skill: Skill,
    } -> Skill;

    /// Also takes it from the agents that have it.
    RemoveSkill {
        id: String,
    } -> ();

    /// Reads the skills there and stores nothing: the user looks them over, and [`SaveSkill`] keeps each. One that was
    /// imported from the same place before has that skill's id, and the others have none.
    ReadSkills {
        source: SkillSource,
    } -> SkillsRead;
}
