//! What the pages ask about model providers and remote MCP servers. No answer holds a key.

use crate::tools::{ProviderKind, SetProvider};
use crate::usage::ListedModel;
use serde::{Deserialize, Serialize};

/// The demo shop. The extension serves it to the tab itself, so its name need not resolve.
pub const DEMO_SHOP: &str = "https://shop.tabwire.invalid/";

/// An agent's own model, in place of the default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelChoice {
    /// A [`ProviderInfo::id`].
    pub provider: String,
    pub model: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProviderInfo {
    /// Such as `anthropic`, or `openai@localhost:8080`.
    pub id: String,
    pub kind: ProviderKind,
    pub model: String,
    pub base_url: String,
    pub has_key: bool,
    pub context_tokens: Option<u32>,
    pub stall_seconds: Option<u32>,
}

/// It is also news, after each change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProviderList {
    pub providers: Vec<ProviderInfo>,
    pub default: Option<String>,
}

/// A provider as the form has it. One with an `id` keeps its kind, its address and, unless given another, its key.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProviderDraft {
    pub id: Option<String>,
    pub settings: SetProvider,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tested {
    pub took_ms: u32,
    /// It made the call that it was asked to make.
    pub calls_tools: bool,
    pub reports_usage: bool,
    pub context_tokens: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ServerInfo {
    pub name: String,
    pub url: String,
    pub has_token: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ServerTools {
    /// Each one's name and description.
    pub tools: Vec<(String, String)>,
    /// How many were not sound, or past the limit.
    pub left_out: usize,
}

macro_rules! requests {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* } => $answer:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        pub struct $name { $(pub $field: $type),* }
        $crate::page_requests!($name => $answer);
    )*};
}
pub(crate) use requests;

requests! {
    ListProviders {} => ProviderList;
    SaveProvider { draft: ProviderDraft } => ();
    RemoveProvider { id: String } => ();
    SetDefaultProvider { id: String } => ();
    /// Adds the scripted demo, as the default if there is none. Gives its id.
    UseDemo {} => String;
    ListModels { draft: ProviderDraft } => Vec<ListedModel>;
    TestProvider { draft: ProviderDraft } => Tested;

    ListServers {} => Vec<ServerInfo>;
    /// Connects first, and keeps only a server that answers. An empty `header` means a bearer token.
    AddServer { name: String, url: String, header: String, token: String } => ();
    RemoveServer { name: String } => ();
    /// Asks the server afresh.
    ListServerTools { name: String } => ServerTools;
}

crate::news!(ProviderList);
