//! The rules for a script's `fetch`. The sandbox has no network, so each request is made here on its behalf.

use crate::words::{bad, quoted};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::{Value, json};
use tabwire_models::http::{self, BodyError, Http};
use tabwire_protocol::ToolError;
use url::Url;

const MAX_ORIGINS: usize = 20;
const MAX_REQUEST_BYTES: usize = 512 << 10;
const MAX_RESPONSE_BYTES: usize = 4 << 20;
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Request {
    pub url: String,
    pub method: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

/// Gives the answer for the sandbox, or why there is none.
pub async fn fetch(http: &dyn Http, request: &http::Request) -> Result<Value, String> {
    let mut response = http.open(request).await.ok_or("the server could not be reached")?;
    if response.status == 302 {
        return Err("it redirects, and a script follows no redirect. Fetch the final address".into());
    }
    let body = response.bytes(MAX_RESPONSE_BYTES).await.map_err(|error| match error {
        BodyError::Broken => "the connection was lost".into(),
        BodyError::TooBig => format!("the response is over {} MiB", MAX_RESPONSE_BYTES >> 20),
    })?;
    Ok(json!({"status": response.status, "headers": response.headers, "body": BASE64_STANDARD.encode(body)}))
}

fn web_origin(url: &Url) -> Option<String> {
    let is_plain = matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
    (is_plain && !url.host_str()?.contains('*')).then(|| url.origin().ascii_serialization())
}

/// The origins that some hosts mean, as the user is shown them.
pub fn origins(hosts: &[String]) -> Result<Vec<String>, ToolError> {
    let origin = |host: &String| {
        let url = tabwire_engine::tools::address(host).ok().and_then(|url| Url::parse(&url).ok());
        let refusal =
            || bad(format!("{} is not one http or https host. Name each, as in api.example.com", quoted(host)));
        url.as_ref().and_then(web_origin).ok_or_else(refusal)
    };
    let mut origins = hosts.iter().map(origin).collect::<Result<Vec<_>, _>>()?;
    origins.sort();
    origins.dedup();
    if origins.len() > MAX_ORIGINS {
        Err(bad(format!("A script may have up to {MAX_ORIGINS} hosts")))
    } else {
        Ok(origins)
    }
}

impl Request {
    /// The request with its address as it was checked, so that no second parser can read it another way.
    pub(super) fn admitted(self, origins: &[String]) -> Result<http::Request, String> {
        let url = Url::parse(&self.url).map_err(|_| "that is not a whole address")?;
        let size =
            self.url.len() + self.body.len() + self.headers.iter().map(|it| it.0.len() + it.1.len()).sum::<usize>();
        let method = METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(&self.method));
        let method = method.ok_or_else(|| format!("the method must be one of {}", METHODS.join(", ")))?;
        let body = if self.body.is_empty() { Value::Null } else { self.body.into() };
        match web_origin(&url) {
            _ if size > MAX_REQUEST_BYTES => Err(format!("the request is over {} KiB", MAX_REQUEST_BYTES >> 10)),
            Some(origin) if origins.contains(&origin) => {
                Ok(http::Request { url: url.into(), method, headers: self.headers, body })
            }
            Some(origin) => Err(format!("{origin} is not among the hosts that the user approved")),
            None => Err("only http and https addresses with no user name can be fetched".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_host_grants_one_origin_and_no_look_alike() {
        let granted = origins(&["API.example.com/v1".into(), "localhost:3000".into()]).unwrap();
        assert_eq!(granted, ["http://localhost:3000", "https://api.example.com"]);
        let admits = |url: &str| {
            Request { url: url.into(), method: "get".into(), ..Request::default() }.admitted(&granted).is_ok()
        };
        assert!(admits("https://api.example.com:443/a?b") && admits("http://localhost:3000"));
        for url in [
            "http://api.example.com/",
            "https://a.api.example.com/",
            "https://api.example.com.other.test/",
            "https://api.example.com@other.test/",
            "https://ada@api.example.com/",
            "blob:https://api.example.com/1",
            "http://localhost:3001/",
            "/manifest.json",
        ] {
            assert!(!admits(url), "{url}");
        }
        for host in ["*", "*.example.com", "file:///a", "chrome-extension://abc/", ""] {
            assert!(origins(&[host.into()]).is_err(), "{host}");
        }
    }
}
