//! The match patterns that a managed script may have: those that name a scheme and a site.

use std::fmt;
use url::Host;

const MAX_BYTES: usize = 2000;

#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    pub scheme: &'static str,
    /// It covers the subdomains too.
    pub is_wide: bool,
    pub host: String,
    /// None for every port.
    pub port: Option<u16>,
    path: String,
}

impl Pattern {
    /// The error completes "The pattern".
    pub fn parse(text: &str) -> Result<Pattern, &'static str> {
        if text.len() > MAX_BYTES || text.trim().contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err("is too long or holds a space");
        }
        let (scheme, rest) = text.trim().split_once("://").unwrap_or_default();
        let scheme = ["http", "https"].into_iter().find(|known| known.eq_ignore_ascii_case(scheme));
        let scheme = scheme.ok_or("must begin with http:// or https://")?;
        let (authority, path) = rest.split_at(rest.find('/').ok_or("needs a path, such as /*")?);
        let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
            None => (authority, None),
            Some((host, "*")) => (host, None),
            Some((host, port)) => (host, Some(port.parse().map_err(|_| "has no valid port")?)),
        };
        let (is_wide, host) = host.strip_prefix("*.").map_or((false, host), |host| (true, host));
        let is_site = |host: &Host| match host {
            Host::Domain(name) => !name.contains('*') && (!is_wide || name.contains('.') || name == "localhost"),
            _ => !is_wide,
        };
        let host = Host::parse(host.trim_end_matches('.')).ok().filter(is_site).ok_or("must name one site")?;
        Ok(Pattern { scheme, is_wide, host: host.to_string(), port, path: path.into() })
    }

    /// An address of the site that it names.
    pub fn site(&self) -> String {
        format!("{}://{}{}", self.scheme, self.host, self.port.map(|port| format!(":{port}")).unwrap_or_default())
    }

    pub fn covers_host(&self, host: &str) -> bool {
        let below = host.trim_end_matches('.').strip_suffix(&self.host);
        below.is_some_and(|below| below.is_empty() || (self.is_wide && below.ends_with('.')))
    }

    /// Whatever the path: a page can change its own.
    pub fn covers_origin(&self, address: &str) -> bool {
        url::Url::parse(address).is_ok_and(|url| {
            url.scheme() == self.scheme
                && url.host_str().is_some_and(|host| self.covers_host(host))
                && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.site().replacen("://", if self.is_wide { "://*." } else { "://" }, 1), self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn takes_only_patterns_that_name_a_site() {
        for (given, kept) in [
            (" HTTPS://*.Bücher.example/A*\r", "https://*.xn--bcher-kva.example/A*"),
            ("http://localhost:*/", "http://localhost/"),
            ("http://[::1]:80/*", "http://[::1]:80/*"),
        ] {
            assert_eq!(Pattern::parse(given).unwrap().to_string(), kept);
        }
        let refused = "<all_urls> *://*/* *://a.test/* https://*/* https://*.com/* https://a.*/* https://*a.test/* \
            file:///* https://a.test https:///* https://u@a.test/* http://*.1.2.3.4/* http://a.test:x/*";
        for pattern in refused.split(' ') {
            assert!(Pattern::parse(pattern).is_err(), "{pattern}");
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn covers_its_own_origins_only() {
        let pattern = Pattern::parse("https://*.a.test:443/app/*").unwrap();
        let origins = ["https://a.test", "https://b.a.test", "https://ba.test", "http://a.test", "https://a.test:8"];
        assert_eq!(origins.map(|origin| pattern.covers_origin(origin)), [true, true, false, false, false]);
    }
}
