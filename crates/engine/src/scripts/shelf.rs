//! The stored scripts, their limits, and what Chrome is to run of each.

use super::pattern::Pattern;
use crate::{
    gate::SiteRules,
    platform::Registration,
    stored::{Record, StoreError},
};
use serde::{Deserialize, Serialize};
use tabwire_page::text::{clip, quote, tidy};
use tabwire_protocol::{
    ErrorCode, ToolError,
    panel::{OTHER_SITES, Verdict},
    register::{self, Kept},
    scripts::Script,
};

/// Starts the id of every registration that is ours to change.
pub const PREFIX: &str = "tabwire-managed:";
const MAX_SCRIPTS: usize = 64;
const MAX_SOURCE_BYTES: usize = 256 << 10;
const MAX_TOTAL_BYTES: usize = 4 << 20;
const MAX_PATTERNS: usize = 100;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ScriptError {
    #[error("An id is a lower-case letter, then up to 63 of a-z 0-9 . _ -")]
    Id,
    #[error("A script needs 1 to {MAX_PATTERNS} patterns, such as https://example.com/*")]
    PatternCount,
    #[error("The pattern {0} {1}. Write one like https://*.example.com/*")]
    Pattern(String, &'static str),
    #[error("A script needs a source, of at most {} KiB.", MAX_SOURCE_BYTES >> 10)]
    Source,
    #[error("There is room for {MAX_SCRIPTS} scripts and {} MiB in all. Remove one first.", MAX_TOTAL_BYTES >> 20)]
    Full,
    #[error("There is already a script {0}. Choose another id.")]
    Exists(String),
    #[error("There is no script {0}. List the scripts to see their ids.")]
    Unknown(String),
    #[error(
        "Chrome's \"Allow user scripts\" is off for tabwire. Ask the user to turn it on: tabwire's settings lead there."
    )]
    SwitchedOff,
    #[error("Chrome refused the script {0}: {1}")]
    Refused(String, String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<ScriptError> for ToolError {
    fn from(error: ScriptError) -> Self {
        let code = match error {
            ScriptError::SwitchedOff => ErrorCode::Denied,
            ScriptError::Store(_) => ErrorCode::Internal,
            _ => ErrorCode::BadArguments,
        };
        ToolError::new(code, error.to_string())
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Shelf(pub Vec<Script>);

impl Record for Shelf {
    const KEPT: Kept = register::MANAGED_SCRIPTS;
}

impl Shelf {
    pub fn get(&self, id: &str) -> Result<&Script, ScriptError> {
        self.0.iter().find(|script| script.id == id).ok_or_else(|| ScriptError::Unknown(quote(id, 64)))
    }

    /// The script as it would be stored, if it is sound and there is room.
    pub fn checked(&self, mut script: Script) -> Result<Script, ScriptError> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-".contains(c);
        if script.id.len() > 64
            || !script.id.starts_with(|c: char| c.is_ascii_lowercase())
            || !script.id.chars().all(is_plain)
        {
            return Err(ScriptError::Id);
        }
        script.matches.retain(|pattern| !pattern.trim().is_empty());
        if !(1..=MAX_PATTERNS).contains(&script.matches.len()) {
            return Err(ScriptError::PatternCount);
        }
        for text in &mut script.matches {
            *text = Pattern::parse(text).map_err(|why| ScriptError::Pattern(quote(text, 100), why))?.to_string();
        }
        if script.js.trim().is_empty() || script.js.len() > MAX_SOURCE_BYTES {
            return Err(ScriptError::Source);
        }
        script.name = Some(clip(&tidy(&script.name), 100)).filter(|name| !name.is_empty()).unwrap_or(script.id.clone());
        let all = || self.0.iter().filter(|other| other.id != script.id).chain([&script]);
        let bytes = |script: &Script| script.js.len() + script.matches.iter().map(String::len).sum::<usize>();
        if all().count() > MAX_SCRIPTS || all().map(bytes).sum::<usize>() > MAX_TOTAL_BYTES {
            return Err(ScriptError::Full);
        }
        Ok(script)
    }

    /// Adds, replaces, or with `None` removes.
    pub fn put(&mut self, id: &str, script: Option<Script>) {
        self.0.retain(|other| other.id != id);
        self.0.extend(script);
        self.0.sort_by(|a, b| a.id.cmp(&b.id));
    }
}

pub fn patterns(script: &Script) -> impl Iterator<Item = Pattern> {
    script.matches.iter().filter_map(|text| Pattern::parse(text).ok())
}

/// None if it is to run nowhere. An agent's script keeps out of the sites that are closed to agents.
pub fn registration(script: &Script, rules: &SiteRules) -> Option<Registration> {
    let binds = script.agent.is_some();
    let is_closed =
        |pattern: &Pattern| rules.deciding(&pattern.site()).is_some_and(|rule| rule.verdict == Verdict::Deny);
    let open: Vec<_> = patterns(script).filter(|pattern| !(binds && is_closed(pattern))).collect();
    let closed = rules.list().iter().filter(|rule| binds && rule.verdict == Verdict::Deny && rule.site != OTHER_SITES);
    let excludes = closed
        .flat_map(|rule| ["http", "https"].map(|scheme| format!("{scheme}://{}/*", rule.site)))
        .filter_map(|text| {
            let exact = Pattern::parse(&text).ok()?;
            let is_below =
                |pattern: &Pattern| pattern.host == exact.host || pattern.host.ends_with(&format!(".{}", exact.host));
            // A rule for a whole parent site has already lost to a more exact one.
            let bites = |pattern: &Pattern| {
                if is_below(pattern) { exact.port.is_some() } else { pattern.covers_host(&exact.host) }
            };
            open.iter()
                .any(bites)
                .then(|| Pattern::parse(&text.replacen("://", "://*.", 1)).unwrap_or(exact.clone()).to_string())
        });
    (script.enabled && !open.is_empty()).then(|| Registration {
        id: format!("{PREFIX}{}", script.id),
        matches: open.iter().map(Pattern::to_string).collect(),
        excludes: excludes.collect(),
        js: script.js.clone(),
        run_at: script.run_at,
        world: script.world,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn script(id: &str, matches: &[&str]) -> Script {
        let matches = matches.iter().map(|it| it.to_string()).collect();
        Script { id: id.into(), matches, js: "1".into(), enabled: true, ..Script::default() }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn keeps_to_its_limits() {
        let sized = |id: &str, bytes| Script { js: "x".repeat(bytes), ..script(id, &["https://a.test/*", " "]) };
        let mut shelf = Shelf::default();
        assert_eq!(shelf.checked(sized("Big", 1)), Err(ScriptError::Id));
        assert_eq!(shelf.checked(sized("a", MAX_SOURCE_BYTES + 1)), Err(ScriptError::Source));
        assert_eq!(shelf.checked(script("a", &[])), Err(ScriptError::PatternCount));
        for id in (0..15).map(|number| format!("s{number}")) {
            shelf.put(&id, Some(shelf.checked(sized(&id, MAX_SOURCE_BYTES)).unwrap()));
        }
        assert_eq!(shelf.checked(sized("a", MAX_SOURCE_BYTES)), Err(ScriptError::Full));
        assert_eq!(shelf.checked(sized("s1", MAX_SOURCE_BYTES)).unwrap().name, "s1");
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn site_rules_bind_an_agents_script_and_not_the_persons() {
        let mut rules = SiteRules::default();
        for site in ["pay.a.test", "b.test", "c.test"] {
            rules.set(site, Verdict::Deny).unwrap();
        }
        rules.set("docs.c.test", Verdict::Allow).unwrap();
        let own = script("a", &["https://*.a.test/*", "https://x.b.test/*", "https://docs.c.test/*"]);
        let agents = registration(&Script { agent: Some("ada".into()), ..own.clone() }, &rules).unwrap();
        assert_eq!(agents.matches, ["https://*.a.test/*", "https://docs.c.test/*"]);
        assert_eq!(agents.excludes, ["http://*.pay.a.test/*", "https://*.pay.a.test/*"]);
        let persons = registration(&own, &rules).unwrap();
        assert_eq!((persons.matches, persons.excludes), (own.matches, vec![]));
    }
}
