//! `do`, its saved flows, and the models that it may ask.

use serde_json::{Map, Value};

crate::choice!(DeciderKind { None = "none", Jev = "jev", Clef = "clef", Claude = "claude", Provider = "provider" });
crate::choice!(ProviderKind {
    OpenAi = "openai",
    Anthropic = "anthropic",
    Gemini = "gemini",
    DeepSeek = "deepseek",
    Ollama = "ollama",
    Demo = "demo"
});

crate::tool! {
    /// Do a whole goal (forms, wizards) in one call, or hand back. data is {label: value}; until is wait_for checks that
    /// prove it; allow is risky verbs.
    ///
    /// Each step comes from a flow that worked before, the data, a rule, or the decider if the user has chosen one. A
    /// run whose checks held is saved, without its values, and replays with new data.
    "do", Act, Do {
        /// What to achieve, in plain words.
        goal: String,
        /// The values to enter, by the label or meaning of their fields.
        data: Option<Map<String, Value>>,
        /// Checks that all hold once the goal is reached, and not before.
        until: Option<Vec<String>>,
        /// The address to start from. Default: the tab as it is.
        url: Option<String>,
        /// Consequential verbs to permit although the goal does not ask for them, such as send. `*` permits all.
        allow: Option<Vec<String>>,
        /// The most steps to take, up to 100. Default: 25.
        max_steps: Option<u32>,
        /// How long to take at most, up to 600,000. Default: 50,000.
        timeout_ms: Option<u32>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// List the flows that `do` has saved and can replay.
    "list_flows", Read, ListFlows {
        /// Only this host and its subdomains.
        site: Option<String>,
    }

    /// Forget (delete) the flows that `do` has saved for a site.
    "forget_flows", Act, ForgetFlows {
        /// A host with its subdomains, or `*` for every site.
        site: String,
        /// Only the flow with this id.
        id: Option<u32>,
    }

    /// Export saved flows to a JSON file, to back them up or share them.
    "export_flows", Read, ExportFlows {
        /// A new file in an allowed folder. Default: tabwire's own folder.
        path: Option<String>,
        /// Only this host and its subdomains.
        site: Option<String>,
    }

    /// Import flows from a file that export_flows wrote. Each replaces a saved flow of the same kind.
    "import_flows", Act, ImportFlows {
        /// The file, in an allowed folder.
        path: String,
    }

    /// Show which decider model `do` asks, and which model provider is set.
    "get_decider", Read, GetDecider {}

    /// Choose the decider: the model that `do` asks when no flow, data or rule gives a step.
    ///
    /// Page text is sent to it, so the user must approve. `provider` uses the model given to set_provider.
    "set_decider", Act, SetDecider {
        /// Which one. `none` turns it off.
        kind: DeciderKind,
        /// For jev or clef: the server. For Clef on Cloudflare, https://api.cloudflare.com/client/v4/accounts/ID.
        base_url: Option<String>,
        /// Default: jev-latest, clef-flash, haiku, or the provider's model.
        model: Option<String>,
        /// For jev or clef: the key or token.
        api_key: Option<String>,
    }

    /// Choose the language model provider (LLM) and its API key.
    ///
    /// Page text may be sent to it, so the user must approve. For llama.cpp and other OpenAI-compatible servers, use
    /// `openai` with a base_url.
    "set_provider", Act, SetProvider {
        /// Which API it speaks.
        kind: ProviderKind,
        /// The model's id.
        model: String,
        /// The API's address with its version, such as http://localhost:8080/v1. Default: the provider's own.
        base_url: Option<String>,
        /// The key. A local server may need none.
        api_key: Option<String>,
        /// The model's context size. Default: that of its family, or 32,768. Ollama is asked.
        context_tokens: Option<u32>,
        /// How long an answer may be silent. Default: 360.
        stall_seconds: Option<u32>,
    }
}
