//! Which addresses belong together.

use url::{Host, Url};

/// The host and any unusual port. Flows are saved under it.
pub fn host(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.host_str()?.to_owned() + &url.port().map(|port| format!(":{port}")).unwrap_or_default())
}

/// The host of an address as people type it, with or without its scheme.
pub fn typed_host(typed: &str) -> Option<String> {
    let typed = typed.trim();
    if typed.contains("://") { host(typed) } else { host(&format!("https://{typed}")) }
}

/// The domain that someone registered, by the public suffix list: two tenants of github.io are two sites.
pub fn site(host: &str) -> Option<String> {
    Some(match Url::parse(&format!("http://{host}")).ok()?.host()? {
        Host::Domain(name) => psl2::lookup(name).and_then(|it| it.registrable_domain()).unwrap_or(name).to_owned(),
        address => address.to_string(),
    })
}

/// Whether `host` is `filter` or one of its subdomains. A filter with no port takes any.
pub fn is_under(host: &str, filter: &str) -> bool {
    let without_port = host.rsplit_once(':').map_or(host, |(name, _)| name);
    [host, without_port]
        .iter()
        .any(|host| host.strip_suffix(filter).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

/// An address without its query and fragment, which may hold tokens.
pub fn without_query(address: &str) -> &str {
    address.split(['?', '#']).next().unwrap_or_default()
}
