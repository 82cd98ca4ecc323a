//! Tools that reach the hub: its tasks, its agents, and each agent's memory.

crate::tool! {
    /// Hand a whole task to the hub, the user's own agent in the browser, and wait for its answer.
    ///
    /// It uses the model given to set_provider, and so the user must approve. The task shows in the hub as a thread.
    "run_task", Act, RunTask {
        /// The task, in plain words. `/skill:ID` adds a skill.
        text: String,
        /// One of the hub's named agents or site agents. Default: the hub agent.
        agent_name: Option<String>,
    }

    /// List the hub's named agents and site agents, with their roles.
    "list_agents", Read, ListAgents {}

    /// Show one of the hub's agents: its role, model and skills, and the latest tasks that you gave it.
    "get_agent", Read, GetAgent {
        /// Its name or id.
        name: String,
    }

    /// Create a named agent in the hub, with a role and a memory of its own.
    ///
    /// The user must approve.
    "create_agent", Act, CreateAgent {
        /// Up to 40 characters.
        name: String,
        /// What it is for and how it should work.
        role: String,
        /// An emoji or initials.
        avatar: Option<String>,
        /// The ids of skills that it always has.
        skills: Option<Vec<String>>,
    }

    /// Change a named agent's name, role, avatar, skills or model. What is left out stays.
    ///
    /// The user must approve.
    "update_agent", Act, UpdateAgent {
        /// Its name or id.
        name: String,
        /// Up to 40 characters.
        new_name: Option<String>,
        /// What it is for and how it should work.
        role: Option<String>,
        /// An emoji or initials.
        avatar: Option<String>,
        /// The ids of skills that it always has.
        skills: Option<Vec<String>>,
        /// The id of a provider that the user has set up, or `default`.
        provider: Option<String>,
        /// With provider: a model other than its usual one.
        model: Option<String>,
    }

    /// Delete a named agent or site agent, with its memory.
    ///
    /// The user must approve.
    "delete_agent", Destructive, DeleteAgent {
        /// Its name or id.
        name: String,
    }

    /// Delegate a task to a named agent or site agent, and wait for its answer.
    ///
    /// The user must approve. The agent sees only this text, and not your thread.
    "delegate_to_agent", Act, DelegateToAgent {
        /// Its name or id.
        name: String,
        /// The whole task.
        task: String,
    }

    /// List the user's skills, which `/skill:ID` adds to a hub task.
    "list_skills", Read, ListSkills {}

    /// Recall a note from your own memory, which no other agent can read.
    "memory_get", Read, MemoryGet {
        /// As memory_list gives it.
        key: String,
    }

    /// Remember a note for later tasks, in your own memory. An empty value forgets it.
    "memory_set", Act, MemorySet {
        /// Up to 128 characters.
        key: String,
        /// Up to 12,000 bytes.
        value: String,
    }

    /// List the keys of the notes in your own memory.
    "memory_list", Read, MemoryList {}

    /// Search your own memory and your earlier tasks for some words.
    "memory_grep", Read, MemoryGrep {
        /// Words that must all be there, in any case.
        query: String,
    }
}
