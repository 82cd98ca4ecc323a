//! The person's rules about sites, and which of them decides an address.

use serde::{Deserialize, Serialize};
use tabwire_protocol::panel::{OTHER_SITES, SiteRule, Verdict};
use url::{Host, Url};

const MAX_RULES: usize = 2000;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum RuleError {
    #[error("“{0}” is not a site. Write one like example.com or localhost:3000.")]
    NotASite(String),
    #[error("There are already {MAX_RULES} site rules. Remove one first.")]
    TooMany,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteRules(Vec<SiteRule>);

impl SiteRules {
    pub fn list(&self) -> &[SiteRule] {
        &self.0
    }

    /// Adds or changes the rule for a site as a person types or pastes it. Gives the site as stored.
    pub fn set(&mut self, typed: &str, verdict: Verdict) -> Result<String, RuleError> {
        let site = site_of(typed).ok_or_else(|| RuleError::NotASite(typed.trim().chars().take(80).collect()))?;
        match self.0.binary_search_by(|rule| rule.site.cmp(&site)) {
            Ok(at) => self.0[at].verdict = verdict,
            Err(_) if self.0.len() >= MAX_RULES => return Err(RuleError::TooMany),
            Err(at) => self.0.insert(at, SiteRule { site: site.clone(), verdict }),
        }
        Ok(site)
    }

    pub fn remove(&mut self, site: &str) {
        self.0.retain(|rule| rule.site != site);
    }

    /// The most exact rule that covers `address`: the longest host, and then one that names the port.
    /// An address with no host, such as `about:blank`, has none.
    pub fn deciding(&self, address: &str) -> Option<&SiteRule> {
        if self.0.is_empty() {
            return None;
        }
        let url = site_url(address)?;
        let (host, port) = (url.host_str()?.trim_end_matches('.'), url.port_or_known_default()?);
        let parents = host.match_indices('.').map(|(dot, _)| &host[dot + 1..]).filter(|_| url.domain().is_some());
        let sites = [host].into_iter().chain(parents).flat_map(|host| [format!("{host}:{port}"), host.to_owned()]);
        sites.chain([OTHER_SITES.to_owned()]).find_map(|site| self.0.iter().find(|rule| rule.site == site))
    }
}

/// The origin that an address belongs to. A `blob:` address belongs to the site that made it.
pub fn origin(address: &str) -> Option<String> {
    site_url(address).map(|url| url.origin().ascii_serialization())
}

fn site_url(address: &str) -> Option<Url> {
    let url = Url::parse(address).ok()?;
    match url.scheme() {
        "http" | "https" | "ws" | "wss" => Some(url),
        "blob" | "filesystem" | "view-source" => Url::parse(url.path()).ok().filter(Url::has_host),
        _ => None,
    }
}

fn site_of(typed: &str) -> Option<String> {
    let typed = typed.trim();
    if typed == OTHER_SITES {
        return Some(typed.into());
    }
    let rest = match typed.split_once("://") {
        Some((scheme, rest)) if ["http", "https", "*"].contains(&&*scheme.to_lowercase()) => rest,
        Some(_) => return None,
        None => typed,
    };
    let authority = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?.trim_start_matches(['*', '.']);
    let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
        Some((host, port)) => (host, format!(":{}", port.parse::<u16>().ok()?)),
        None => (authority, String::new()),
    };
    let host = match Host::parse(host.trim_end_matches('.')).ok()? {
        Host::Domain(name) if !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) => return None,
        host => host,
    };
    Some(format!("{host}{port}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use Verdict::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn rules(list: &[(&str, Verdict)]) -> SiteRules {
        let mut rules = SiteRules::default();
        for (site, verdict) in list {
            rules.set(site, *verdict).unwrap();
        }
        rules
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn takes_a_site_however_it_is_written() {
        for (typed, site) in [
            (" HTTPS://Bank.Example.com/login?next=1 ", "bank.example.com"),
            ("*.example.com", "example.com"),
            ("*://*.example.com/*", "example.com"),
            ("ada@example.com.", "example.com"),
            ("bücher.example", "xn--bcher-kva.example"),
            ("localhost:3000", "localhost:3000"),
            ("example.com:443", "example.com:443"),
            ("[::1]", "[::1]"),
            ("http://[::1]:8080/", "[::1]:8080"),
        ] {
            assert_eq!(site_of(typed).as_deref(), Some(site), "{typed}");
        }
        for typed in ["", "my bank", "a.com,b.com", "ex*mple.com", "file:///etc", "example.com:http"] {
            assert_eq!(site_of(typed), None, "{typed}");
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn the_most_exact_rule_decides() {
        let rules =
            rules(&[("*", Ask), ("example.com", Deny), ("docs.example.com", Allow), ("example.com:8443", Allow)]);
        for (address, site) in [
            ("https://example.com/", Some("example.com")),
            ("http://a.b.EXAMPLE.com./x", Some("example.com")),
            ("blob:https://example.com/1234", Some("example.com")),
            ("https://docs.example.com@example.com/", Some("example.com")),
            ("https://api.docs.example.com:8443/", Some("docs.example.com")),
            ("https://example.com:8443/", Some("example.com:8443")),
            ("https://notexample.com/example.com", Some("*")),
            ("https://example.com.other.test/", Some("*")),
            ("about:blank", None),
        ] {
            assert_eq!(rules.deciding(address).map(|rule| &*rule.site), site, "{address}");
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_site_has_one_rule() {
        let mut rules = rules(&[("example.com", Deny), ("https://EXAMPLE.com/", Ask)]);
        assert_eq!(rules.list(), [SiteRule { site: "example.com".into(), verdict: Ask }]);
        rules.remove("example.com");
        assert_eq!(rules.deciding("https://example.com/"), None);
    }
}
