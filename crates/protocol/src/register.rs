//! Everything that the extension stores and every host that it may contact. The code takes its keys, folders and
//! addresses from here, and so do the privacy page, export, import and reset.

/// Where something is stored, under its [`Kept::name`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// One key of `storage.local`.
    Local,
    /// The keys of `storage.local` that begin with the name.
    LocalPrefix,
    /// One key of `storage.session`, which ends with the browser.
    Session,
    /// A folder of the extension's private file system (OPFS), or one file there. The longest name that fits counts.
    Files,
    /// An IndexedDB database.
    Database,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Export {
    /// It stays with this browser.
    No,
    /// It is made again from the rest, so no export takes it and an import deletes it.
    Cache,
    /// It is exported. An import offers it ticked, unless it would replace something.
    Data,
    /// It is exported, but it can act or loosen a rule. An import offers it unticked, with this warning.
    Power(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kept {
    pub place: Place,
    pub name: &'static str,
    pub version: u64,
    /// What it holds, in a person's words.
    pub holds: &'static str,
    pub export: Export,
    /// A record's JSON fields, at any depth, that no export takes and no import brings: keys, tokens and the user's approvals.
    /// The format must load without them.
    pub withheld: &'static [&'static str],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Host {
    /// Empty where the user gives the address.
    pub url: &'static str,
    /// What is sent or fetched, and when.
    pub when: &'static str,
}

impl Place {
    pub fn in_words(self) -> &'static str {
        match self {
            Place::Local => "Extension storage",
            Place::LocalPrefix => "Extension storage, keys that begin",
            Place::Session => "Memory, until the browser closes",
            Place::Files => "Private files",
            Place::Database => "IndexedDB",
        }
    }
}

impl Kept {
    pub fn exported_in_words(&self) -> &'static str {
        match self.export {
            Export::No | Export::Cache => "No",
            _ if self.withheld.is_empty() => "Yes",
            _ => "Without keys or approvals",
        }
    }
}

impl Host {
    /// Absent where the user gives the address.
    pub fn name(&self) -> Option<&'static str> {
        self.url.split('/').nth(2)
    }
}

macro_rules! kept {
    ($($id:ident: $place:ident $name:literal, $version:literal, $holds:literal, $export:expr $(, withheld $fields:expr)?;)*) => {
        $(
            #[doc = $holds]
            pub const $id: Kept = Kept {
                place: Place::$place,
                name: $name,
                version: $version,
                holds: $holds,
                export: { use Export::*; $export },
                withheld: [$(&$fields as &[&str],)? &[]][0],
            };
        )*
        pub const KEPT: &[Kept] = &[$($id),*];
    };
}

macro_rules! hosts {
    ($($id:ident: $url:literal, $when:literal;)*) => {
        $(
            #[doc = $when]
            pub const $id: Host = Host { url: $url, when: $when };
        )*
        pub const HOSTS: &[Host] = &[$($id),*];
    };
}

kept! {
    SETTINGS: Local "settings", 1, "Consent, site rules, remembered approvals, the profile's name and its pairing",
        Power("Replaces your site rules."), withheld ["consent", "grants", "pairing", "profile_id", "profile_name", "share_email"];
    SITE_TOOLS: Local "site_tools", 1, "Which sites' own tools you have allowed", No;
    MANAGED_SCRIPTS: Local "scripts", 1, "Managed scripts", Power("Those that are switched on will run in your pages.");

    // Models
    MODELS: Local "models", 1, "The model that `do` asks, with its key",
        Power("Page text will be sent to the addresses in it."), withheld ["api_key"];
    PROVIDERS: Local "providers", 1, "Your model providers, with their keys",
        Power("Tasks and page text will be sent to the addresses in it."), withheld ["api_key"];
    SPENDING: Local "spending", 1, "Spending limits and models' prices", Power("Replaces your spending limits.");
    USAGE: Files "usage", 1, "The tokens and cost of each call to a model, for 400 days", Data;
    MCP_SERVERS: Local "mcp_servers", 1, "Remote MCP servers, with their tokens",
        Power("Agents will be offered these servers' tools."), withheld ["api_key", "query"];

    // Flows
    FLOWS: LocalPrefix "flow", 1, "The steps that `do` has saved for each site", Power("`do` will repeat these steps.");

    // The hub
    THREADS: Files "hub/threads", 1, "Your threads, with what tools replied in them and what you attached", Data;
    THREAD_INDEX: Files "hub/index", 1, "The list of your threads, and their words for search", Cache;
    HUB_AGENTS: Files "hub/agents", 1, "Your named agents and site agents", Power("Their roles will instruct your agents.");
    MEMORY: Files "hub/memory", 1, "What each agent remembers", Data;
    SKILLS: Files "hub/skills", 1, "Your skills", Power("They will instruct the agents that use them.");
    PROMPTS: Files "hub/prompts", 1, "Your changes to the system prompts", Power("They will instruct your agents.");

    // Tools and their files
    TOOLBOX_FILES: Files "toolbox", 1, "Agents' toolbox results for a day, and the files they named until unused for 30 days", Data;
    WASM_FILES: Files "wasm", 1, "Your own wasm files, and which agents may run each",
        Power("The agents that were allowed to run them can do so again.");

    // Automation
    ARTIFACTS: Files "artifacts", 1, "Artifacts, with their versions", Data;
    BACKGROUND_SCRIPTS: Files "automation/scripts", 1, "Background scripts that you have approved",
        Power("Agents can run these scripts unasked, and they can reach their hosts.");
    TRIGGERS: Files "automation/triggers", 1, "Schedules and hooks, with the values that they enter",
        Power("These will run unwatched in your browser, and tasks among them cost money.");
    DENIED_EVENTS: Files "automation/denied", 1, "The events that you have closed to hooks", Data;
    AUTOMATION_RUNS: Files "automation/runs", 1, "The latest runs of schedules, hooks and scripts, with results and logs", No;

    // Pages
    SIDE_PANEL: Session "side_panel", 1, "Where the side panel was, and what you were writing there", No;
    TYPED_TASK: Session "typed_task", 1, "A task from the address bar, until the hub has opened", No;

    // Records of what happened
    AUDIT: Local "audit", 1, "The newest entries of the audit trail", No;
    LOG: Local "log", 1, "The log, which holds no prompt, address or page content", No;
    CAPTURED: Files "captures", 1, "Captured requests, until `tabwire purge` or the browser's next start", No;
    FOLDERS: Database "folders", 1, "The local folders that you have granted, but not their files", No;

    // Working state
    INCOMING: Files "incoming", 1, "An import, until the restart that puts it in place", No;
    OVERHAUL: Local "overhaul", 1, "That an import or a reset is due at the next start", No;
    REPLACED: Files "replaced", 1, "Files that the move from an unpacked copy of tabwire set aside", No;
    AGENT_MENUS: Local "agent_menus", 1, "Menu items that agents have added", No;
    REFS: Local "refs", 1, "The last number given to an element", No;
    AGENTS: Local "agents", 1, "Which agent has which tabs", No;
    MARKS: Local "marks", 1, "Which pages have had a secret or a script", No;
    TABS_CHECKED: Session "tabs_checked", 1, "That those two records are about the tabs that are open now", No;
    CAPTURES: Session "captures", 1, "Which agents are capturing requests", No;
    SWEPT: Session "swept", 1, "Whether old captures have been deleted", No;
}

hosts! {
    OPENAI: "https://api.openai.com/v1", "Tasks and page text, if you choose OpenAI";
    ANTHROPIC: "https://api.anthropic.com/v1", "Tasks and page text, if you choose Anthropic";
    GEMINI: "https://generativelanguage.googleapis.com/v1beta", "Tasks and page text, if you choose Gemini";
    DEEPSEEK: "https://api.deepseek.com/v1", "Tasks and page text, if you choose DeepSeek";
    OLLAMA: "http://localhost:11434/v1", "Tasks and page text, if you choose Ollama";
    OWN_MODEL: "", "Tasks and page text, if you give a model's address";
    PRICES: "https://www.llm-prices.com/current-v1.json", "The price table is fetched, when you refresh it";
    MCP_SERVER: "", "The arguments of its tools, if you add a remote MCP server";

    JEV: "https://api.typesafe.ai", "Goals and page text, if you choose Jev as the decider";
    CLEF: "https://api.cloudflare.com/client/v4/accounts/ACCOUNT_ID", "Goals and page text, if you choose Clef on Cloudflare";

    GITHUB_API: "https://api.github.com", "The list of a repository's files, when you import skills from GitHub";
    GITHUB_FILES: "https://raw.githubusercontent.com", "SKILL.md files, when you import skills from GitHub";
    SKILL_ADDRESS: "", "A SKILL.md file, when you import it by its address";
    SCRIPT_HOSTS: "", "What a background script sends, to the hosts that you approved for it";

    PAIRED_SERVER: "ws://127.0.0.1", "Agents' calls and their results, if you pair with `tabwire serve`";
}

/// What a key of `storage.local` belongs to. A copy that was set aside belongs where its original does.
pub fn of_key(key: &str) -> Option<&'static Kept> {
    let key = key.trim_end_matches(".damaged").trim_end_matches(".replaced");
    let fits = |kept: &&Kept| match kept.place {
        Place::Local => key == kept.name,
        Place::LocalPrefix => key.starts_with(kept.name),
        _ => false,
    };
    KEPT.iter().filter(fits).max_by_key(|kept| kept.name.len())
}

pub fn of_session_key(key: &str) -> Option<&'static Kept> {
    KEPT.iter().find(|kept| kept.place == Place::Session && kept.name == key.trim_end_matches(".damaged"))
}

/// What a path in the private file system belongs to.
pub fn of_path(path: &str) -> Option<&'static Kept> {
    let fits = |kept: &&Kept| {
        let rest = path.strip_prefix(kept.name);
        kept.place == Place::Files && rest.is_some_and(|rest| matches!(rest, "" | ".damaged") || rest.starts_with('/'))
    };
    KEPT.iter().filter(fits).max_by_key(|kept| kept.name.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn keys_and_paths_find_their_owner() {
        assert_eq!([of_key("flows a.example"), of_key("flow_sites")], [Some(&FLOWS); 2]);
        assert_eq!([of_key("settings.damaged"), of_key("settings2"), of_key("swept")], [Some(&SETTINGS), None, None]);
        assert_eq!([of_path("captures/a/1"), of_path("captures2/a")], [Some(&CAPTURED), None]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn no_file_withholds_fields_since_files_are_exported_as_they_are() {
        assert!(KEPT.iter().all(|kept| kept.place != Place::Files || kept.withheld.is_empty()));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn no_two_things_share_a_name() {
        for (index, kept) in KEPT.iter().enumerate() {
            assert!(!KEPT[..index].iter().any(|it| (it.place, it.name) == (kept.place, kept.name)), "{}", kept.name);
        }
    }
}
