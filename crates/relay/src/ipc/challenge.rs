//! Both ends of a pipe prove that they know a secret, without telling it. A pipe's name is open to any user, so another
//! one could take it once our host has gone; the secret is in a file that only the owner can read.

use hmac::{Hmac, Mac};
use sha2::Sha256;
use std::io;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Host,
    Client,
}

pub async fn prove(stream: &mut (impl AsyncRead + AsyncWrite + Unpin), side: Side, secret: &str) -> io::Result<()> {
    let mut ours = [0; 32];
    getrandom::fill(&mut ours).map_err(|error| io::Error::other(error.to_string()))?;
    let theirs = swap(stream, &ours).await?;
    let nonces = if side == Side::Host { [ours, theirs] } else { [theirs, ours] };
    // The side is signed too, so that a proof cannot be sent back to its maker.
    let proof = |by_host: bool| {
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("a key may have any length");
        mac.chain_update([u8::from(by_host)]).chain_update(nonces.as_flattened())
    };
    let answer = swap(stream, &proof(side == Side::Host).finalize().into_bytes()).await?;
    proof(side != Side::Host).verify_slice(&answer).map_err(|_| io::ErrorKind::PermissionDenied.into())
}

async fn swap(stream: &mut (impl AsyncRead + AsyncWrite + Unpin), ours: &[u8]) -> io::Result<[u8; 32]> {
    let mut theirs = [0; 32];
    stream.write_all(ours).await?;
    stream.read_exact(&mut theirs).await?;
    Ok(theirs)
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn accepted(other_side: Side, other_secret: &str) -> [bool; 2] {
        let (mut ours, mut theirs) = tokio::io::duplex(64);
        let (us, them) =
            tokio::join!(prove(&mut ours, Side::Host, "secret"), prove(&mut theirs, other_side, other_secret));
        [us.is_ok(), them.is_ok()]
    }

    #[tokio::test]
    async fn only_the_other_side_with_the_same_secret_passes() {
        assert_eq!(accepted(Side::Client, "secret").await, [true, true]);
        assert_eq!(accepted(Side::Client, "another").await, [false, false]);
        assert_eq!(accepted(Side::Host, "secret").await, [false, false]);
    }
}
