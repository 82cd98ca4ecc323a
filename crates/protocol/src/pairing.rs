//! How the extension and `tabwire serve` prove themselves to each other over a WebSocket.
//! Any program could be at either end of a TCP port, so the key that they share is never sent.

use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use std::{fmt, str::FromStr};

pub const KEY_BYTES: usize = 20;
/// Chrome stops a worker whose socket has been silent for 30 s.
pub const HEARTBEAT_MS: u32 = 20_000;

/// As text, it is the code that the user carries from `tabwire pair` to the popup.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    pub port: u16,
    pub key: String,
}

#[derive(Debug, Clone, Copy)]
pub enum Side {
    Relay,
    Extension,
}

/// The first three messages on the socket, in order. The relay begins.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handshake {
    Challenge { nonce: String },
    Answer { nonce: String, proof: String },
    Proof { proof: String },
}

impl Handshake {
    pub fn text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

fn sign(key: &str, text: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("a key may have any length");
    format!("{:x}", mac.chain_update(text).finalize().into_bytes())
}

/// What the socket's address holds. It only earns a challenge.
pub fn token(key: &str) -> String {
    sign(key, "token")
}

impl Pairing {
    pub fn url(&self) -> String {
        format!("{}:{}/ws?token={}", crate::register::PAIRED_SERVER.url, self.port, token(&self.key))
    }

    /// `nonces` are the relay's, then the extension's. A proof is of no use to the other side, or at another port.
    pub fn proof(&self, side: Side, nonces: [&str; 2]) -> String {
        sign(&self.key, &serde_json::json!([side as u8, self.port, nonces]).to_string())
    }

    pub fn is_proof(&self, side: Side, nonces: [&str; 2], shown: &str) -> bool {
        // Signing both again keeps the time taken from telling anything.
        sign(&self.key, shown) == sign(&self.key, &self.proof(side, nonces))
    }
}

impl fmt::Display for Pairing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.port, self.key)
    }
}

impl fmt::Debug for Pairing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Pairing at port {}", self.port)
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("That is not a pairing code. Run `tabwire pair`, and paste the whole first line that it prints.")]
pub struct NotACode;

impl FromStr for Pairing {
    type Err = NotACode;

    fn from_str(pasted: &str) -> Result<Self, NotACode> {
        let (port, key) = pasted.split_whitespace().next().and_then(|code| code.split_once('-')).ok_or(NotACode)?;
        let is_key = key.len() == 2 * KEY_BYTES && key.bytes().all(|byte| byte.is_ascii_hexdigit());
        let port = port.parse().ok().filter(|port| *port != 0 && is_key).ok_or(NotACode)?;
        Ok(Self { port, key: key.to_ascii_lowercase() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_proof_holds_for_one_key_side_port_and_pair_of_nonces() {
        let pairing = Pairing { port: 9277, key: "ab".repeat(KEY_BYTES) };
        let proof = pairing.proof(Side::Relay, ["1", "2"]);
        assert!(pairing.is_proof(Side::Relay, ["1", "2"], &proof));
        assert!(!pairing.is_proof(Side::Extension, ["1", "2"], &proof));
        assert!(!pairing.is_proof(Side::Relay, ["12", ""], &proof));
        assert!(!Pairing { port: 9278, ..pairing.clone() }.is_proof(Side::Relay, ["1", "2"], &proof));
        assert!(!Pairing { key: "cd".repeat(KEY_BYTES), ..pairing }.is_proof(Side::Relay, ["1", "2"], &proof));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_code_is_read_as_people_paste_it() {
        let pairing = Pairing { port: 9277, key: "ab".repeat(KEY_BYTES) };
        assert_eq!(format!(" {}\r\nPaste this", pairing.to_string().to_uppercase()).parse(), Ok(pairing.clone()));
        for slip in ["", "9277", "9277-abc", &format!("0-{}", pairing.key), &format!("70000-{}", pairing.key)] {
            assert_eq!(slip.parse::<Pairing>(), Err(NotACode));
        }
    }
}
