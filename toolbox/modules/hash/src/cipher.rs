//! ChaCha20-Poly1305, as in RFC 8439.

use chacha20poly1305::{
    ChaCha20Poly1305, KeyInit,
    aead::{Aead, Payload},
};
use command::{Done, Failure, Flags, Out, Program, Result, fail, read};

pub const CIPHER: Program = Program::new(
    "chacha20_poly1305",
    "encrypt|decrypt [FILE]. Without --nonce, a random one leads the encrypted text",
    "k|key= nonce= aad=",
    run,
);

fn from_hex<const N: usize>(flag: &str, text: &str) -> Result<[u8; N]> {
    let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    let bytes = text.as_bytes().chunks(2).map(byte).collect::<Option<Vec<_>>>().filter(|_| text.len() == 2 * N);
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or_else(|| Failure(format!("{flag} takes {} hex digits", 2 * N)))
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let cipher = ChaCha20Poly1305::new(&from_hex::<32>("--key", flags.value("k").unwrap_or_default())?.into());
    let given = flags.value("nonce").map(|text| from_hex::<12>("--nonce", text)).transpose()?;
    let (input, aad) = (read(flags.file(1)?)?, flags.value("aad").unwrap_or_default().as_bytes());
    match flags.operands.first().map(String::as_str) {
        Some("encrypt") => {
            let mut fresh = [0; 12];
            if given.is_none() {
                getrandom::fill(&mut fresh)?;
                out.put(fresh);
            }
            out.put(cipher.encrypt(&given.unwrap_or(fresh).into(), Payload { msg: &input, aad })?);
        }
        Some("decrypt") => {
            let parts = given.as_ref().map(|nonce| (nonce, &input[..])).or(input.split_first_chunk());
            let plain = parts.and_then(|(nonce, msg)| cipher.decrypt(&(*nonce).into(), Payload { msg, aad }).ok());
            out.put(plain.ok_or("the key, nonce or --aad is wrong, or the text has been changed")?);
        }
        _ => fail!("give encrypt or decrypt"),
    }
    Ok(0)
}
