//! Reads a secret through 1Password's `op`. The value leaves this process only for its own site and kind of field.

use serde::Deserialize;
use std::{io, process::Stdio, time::Duration};
use tabwire_protocol::{
    link::Secret,
    secret::{BadReference, Reference},
};
use url::Url;

/// `op` blocks while 1Password waits to be unlocked.
const LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum OpError {
    #[error(transparent)]
    Reference(#[from] BadReference),
    #[error("1Password's `op` could not be run ({0}). Ask the user to install the 1Password CLI.")]
    NotRun(io::Error),
    #[error("1Password did not answer in {} s. Ask the user to unlock it, then call again.", LIMIT.as_secs())]
    Silent,
    #[error("1Password gave no value: {0}.")]
    Refused(&'static str),
    #[error("The 1Password item names no website, so it is typed nowhere. Ask the user to add the site to it.")]
    NoSite,
    #[error("The 1Password item is not for {0}, so nothing was typed. It goes only to its own website.")]
    OtherSite(String),
    #[error("That 1Password field is concealed, so it goes only into a password field. Nothing was typed.")]
    NotAPasswordField,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    urls: Vec<Website>,
    #[serde(default)]
    fields: Vec<Field>,
}

#[derive(Deserialize)]
struct Website {
    href: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    id: String,
    label: String,
    r#type: String,
    purpose: String,
    value: serde_json::Value,
}

pub async fn read(text: &str, origin: &str, password_field: bool) -> Result<Secret, OpError> {
    let reference = Reference::parse(text)?;
    let reading = async {
        let item = op(&["item", "get", reference.item, "--vault", reference.vault, "--format", "json"]).await?;
        // A parser's message could quote the item, which holds the secrets.
        let item: Item = serde_json::from_str(&item).map_err(|_| OpError::Refused("its answer could not be read"))?;
        if item.urls.is_empty() {
            return Err(OpError::NoSite);
        }
        if !item.urls.iter().any(|website| covers(&website.href, origin)) {
            return Err(OpError::OtherSite(origin.into()));
        }
        let value = op(&["read", "--no-newline", text]).await?;
        let concealed = item.conceals(reference, &value);
        if concealed && !password_field {
            return Err(OpError::NotAPasswordField);
        }
        if value.is_empty() {
            return Err(OpError::Refused("the field is empty"));
        }
        Ok(Secret { value, concealed })
    };
    tokio::time::timeout(LIMIT, reading).await.unwrap_or(Err(OpError::Silent))
}

impl Item {
    /// A value is concealed unless the item shows that it is not.
    fn conceals(&self, reference: Reference, value: &str) -> bool {
        let name = reference.field.to_lowercase();
        let named = |field: &&Field| field.id.to_lowercase() == name || field.label.to_lowercase() == name;
        let hidden = |field: &Field| {
            let seed = field.r#type == "OTP" && !reference.one_time;
            seed || ["CONCEALED", "SSHKEY"].contains(&&*field.r#type) || field.purpose == "PASSWORD"
        };
        let mut fields = self.fields.iter().filter(named).peekable();
        let is_code = reference.one_time && value.len() <= 10 && self.fields.iter().all(|field| field.value != value);
        !is_code && (fields.peek().is_none() || fields.any(hidden))
    }
}

/// Whether an item's website is `origin` or lies above it. A port counts where the item names one.
fn covers(website: &str, origin: &str) -> bool {
    let website = if website.contains("://") { website.trim().into() } else { format!("https://{}", website.trim()) };
    let (Ok(website), Ok(origin)) = (Url::parse(&website), Url::parse(origin)) else { return false };
    let (Some(own), Some(host)) = (website.host_str(), origin.host_str()) else { return false };
    // Only the bare name stands in for `www.`: its other subdomains may be other people's.
    let near = own.strip_prefix("www.") == Some(host) || (own.contains('.') && host.ends_with(&format!(".{own}")));
    matches!(website.scheme(), "http" | "https")
        && (host == own || near)
        && website.port().is_none_or(|port| origin.port_or_known_default() == Some(port))
}

async fn op(args: &[&str]) -> Result<String, OpError> {
    let path = crate::process::program_path();
    let mut op = tokio::process::Command::new("op");
    let output = op.args(args).env("PATH", path).stdin(Stdio::null()).kill_on_drop(true).output().await;
    let output = output.map_err(OpError::NotRun)?;
    if !output.status.success() {
        return Err(OpError::Refused(explain(&String::from_utf8_lossy(&output.stderr))));
    }
    String::from_utf8(output.stdout).map_err(|_| OpError::Refused("the field is not text"))
}

/// In our own words, since `op`'s can list the user's vaults, items and accounts.
fn explain(complaint: &str) -> &'static str {
    const KNOWN: [(&[&str], &str); 7] = [
        (&["isn't a vault"], "there is no such vault. Check the reference with the user"),
        (&["isn't an item"], "there is no such item. Check the reference with the user"),
        (&["isn't a field", "does not have a field"], "the item has no such field. Check the reference with the user"),
        (&["more than one"], "several items or fields have that name. Use the id instead"),
        (&["signed in", "no accounts"], "`op` is not signed in. Ask the user to turn on 1Password's CLI integration"),
        (&["prompt dismissed"], "the user declined its prompt"),
        (&["authorization timeout"], "nobody answered its prompt. Ask the user to unlock it, then call again"),
    ];
    let complaint = complaint.to_lowercase();
    let known = KNOWN.iter().find(|(signs, _)| signs.iter().any(|sign| complaint.contains(sign)));
    known.map_or("`op` failed. The user can see why by running `op read` with this reference", |(_, words)| words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_website_covers_itself_and_its_subdomains() {
        for (website, origin, covered) in [
            ("https://example.com/login", "https://example.com", true),
            ("Example.com", "https://id.example.com", true),
            ("https://www.example.com", "https://example.com", true),
            ("localhost:3000", "http://localhost:3000", true),
            ("localhost:3000", "http://localhost:4000", false),
            ("https://www.example.com", "https://pages.example.com", false),
            ("https://id.example.com", "https://example.com", false),
            ("https://example.com", "https://notexample.com", false),
            ("https://example.com", "https://example.com.other.test", false),
            ("com", "https://example.com", false),
            ("android://example.com", "https://example.com", false),
        ] {
            assert_eq!(covers(website, origin), covered, "{website} on {origin}");
        }
    }

    #[test]
    fn a_value_is_concealed_unless_the_item_shows_otherwise() {
        let item: Item = serde_json::from_value(json!({"fields": [
            {"id": "username", "label": "username", "type": "STRING", "value": "ada"},
            {"id": "x1", "label": "PIN", "type": "CONCEALED", "value": "1234"},
            {"id": "x2", "label": "code", "type": "OTP", "value": "otpauth://totp/seed"},
        ]}))
        .unwrap();
        for (field, value, concealed) in [
            ("Username", "ada", false),
            ("pin", "1234", true),
            ("pin?attribute=otp", "1234", true),
            ("code?attribute=otp", "123456", false),
            ("code", "otpauth://totp/seed", true),
            ("unlisted", "x", true),
        ] {
            let text = format!("op://v/i/{field}");
            assert_eq!(item.conceals(Reference::parse(&text).unwrap(), value), concealed, "{field}");
        }
    }
}
