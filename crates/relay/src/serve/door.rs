//! Who may come in: the checks of Host, Origin and token, and the refusals.

use super::tokens::Purpose;
use hyper::{
    HeaderMap, StatusCode, Uri,
    header::{AUTHORIZATION, HOST, ORIGIN},
};

const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("This server answers only to 127.0.0.1 and localhost. Use the address that `tabwire url` prints.")]
    ForeignHost,
    #[error("Web pages may not use this server. Connect from a program, which sends no Origin header.")]
    ForeignOrigin,
    #[error("The token is missing, wrong or revoked. `{}` prints the current one.", .0.command())]
    Token(Purpose),
    #[error("There is nothing at this path. `tabwire url` and `tabwire url --mcp` print the addresses.")]
    NoPath,
    #[error("This address takes a WebSocket connection. Give it to a client as ws://.")]
    NotASocket,
    #[error(
        "A request without a session must name its agent. Add agent=NAME to the address, as `tabwire url --mcp` does."
    )]
    NoAgent,
    #[error("The request is larger than {0} MiB, so nothing was done. Send less at a time.")]
    TooLarge(usize),
    #[error("{0}")]
    Denied(String),
    #[error("{0}")]
    Unavailable(String),
}

impl Refusal {
    pub fn status(&self) -> StatusCode {
        match self {
            Refusal::ForeignHost | Refusal::ForeignOrigin | Refusal::Denied(_) => StatusCode::FORBIDDEN,
            Refusal::Token(_) => StatusCode::UNAUTHORIZED,
            Refusal::NoPath => StatusCode::NOT_FOUND,
            Refusal::NotASocket | Refusal::NoAgent => StatusCode::BAD_REQUEST,
            Refusal::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Refusal::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

/// A page whose own name has been pointed at 127.0.0.1 still sends that name.
pub fn check_host(headers: &HeaderMap) -> Result<(), Refusal> {
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default().to_ascii_lowercase();
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(&*host, |(name, _)| name);
    if LOOPBACK.contains(&name) { Ok(()) } else { Err(Refusal::ForeignHost) }
}

/// Some WebSocket libraries send the server's own origin, at which there is no page.
pub fn check_origin(headers: &HeaderMap, port: u16) -> Result<(), Refusal> {
    let is_own = |origin| LOOPBACK.iter().any(|name| origin == &format!("http://{name}:{port}"));
    if headers.get_all(ORIGIN).iter().all(is_own) { Ok(()) } else { Err(Refusal::ForeignOrigin) }
}

/// What a request says about who makes it.
#[derive(Debug, PartialEq)]
pub struct Visitor {
    pub token: String,
    pub agent: Option<String>,
    pub profile: Option<String>,
}

impl Visitor {
    pub fn of(uri: &Uri, headers: &HeaderMap) -> Self {
        let given = |name: &str| {
            let mut pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
            pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into_owned())
        };
        let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let bearer = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let token = bearer.map(|(_, token)| token.trim().to_owned()).or_else(|| given("token")).unwrap_or_default();
        Self { token, agent: given("agent"), profile: given("profile") }
    }
}

pub fn query(token: &str, agent: Option<&str>, profile: Option<&str>) -> String {
    let pairs = [("token", Some(token)), ("agent", agent), ("profile", profile)];
    let pairs = pairs.into_iter().filter_map(|(name, value)| Some((name, value?)));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use hyper::header::HeaderName;

    fn header(name: HeaderName, value: &str) -> HeaderMap {
        HeaderMap::from_iter([(name, value.parse().unwrap())])
    }

    #[test]
    fn only_loopback_names_and_the_servers_own_origin_pass() {
        for host in ["127.0.0.1:9277", "LOCALHOST", "[::1]", "[::1]:80"] {
            assert_eq!(check_host(&header(HOST, host)), Ok(()), "{host}");
        }
        for host in ["", "example.test", "localhost.example.test:9277", "localhost:1@example.test", "127.0.0.1."] {
            assert_eq!(check_host(&header(HOST, host)), Err(Refusal::ForeignHost), "{host}");
        }
        assert_eq!(check_origin(&header(ORIGIN, "http://localhost:9277"), 9277), Ok(()));
        for origin in ["null", "http://localhost:3000", "https://example.test", "chrome-extension://abc"] {
            assert_eq!(check_origin(&header(ORIGIN, origin), 9277), Err(Refusal::ForeignOrigin), "{origin}");
        }
    }

    #[test]
    fn any_name_survives_the_address() {
        let uri: Uri = format!("/mcp?{}", query("t", Some("a&b=c é#"), None)).parse().unwrap();
        let expected = Visitor { token: "t".into(), agent: Some("a&b=c é#".into()), profile: None };
        assert_eq!(Visitor::of(&uri, &HeaderMap::new()), expected);
        assert_eq!(Visitor::of(&uri, &header(AUTHORIZATION, "bearer other")).token, "other");
    }
}
