//! Caps the memory of a user's module. A module states its own maximum, so that statement is rewritten.

use crate::{
    error::{Error, Result},
    js::{self, Joined, Response},
};
use js_sys::{Array, Uint8Array};
use tabwire_web::opfs::Blob;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

/// The bundled modules are linked with the same.
pub const MEMORY_BYTES: u64 = 1 << 30;
const PAGES: u64 = MEMORY_BYTES >> 16;
const MEMORY_SECTION: u8 = 5;
const HEADER: &[u8] = b"\0asm\x01\0\0\0";

fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| *byte < 0x80)? + 1;
    Some(bytes.split_off(..length)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}

/// A whole memory section, for the content of one.
fn capped(mut content: &[u8]) -> Result<Vec<u8>> {
    let mut number =
        || take_number(&mut content).ok_or_else(|| Error::NotCommand("its memory section is cut short".into()));
    let (1, flags @ (0 | 1)) = (number()?, number()?) else {
        return Err(Error::NotCommand("it must have one memory, of 32 bits and not shared".into()));
    };
    let (least, most) = (number()?, if flags == 1 { number()?.min(PAGES) } else { PAGES });
    if least > PAGES {
        return Err(Error::OutOfMemory);
    }
    let padded = |number: u64| [number as u8 | 0x80, (number >> 7) as u8 | 0x80, (number >> 14) as u8];
    Ok([&[MEMORY_SECTION, 8, 1, 1][..], &padded(least), &padded(most)].concat())
}

/// The module with its memory capped. Only the sections' headers are read here.
pub async fn with_cap(module: &Blob) -> Result<Response> {
    let (whole, size) = (module.unchecked_ref::<Joined>(), module.size());
    let read = async |at: f64| -> Result<Vec<u8>> {
        let part = whole.slice(at, at + 48.0);
        let reading = js::get(&part, "arrayBuffer").unchecked_into::<js_sys::Function>().call0(&part)?;
        Ok(Uint8Array::new(&JsFuture::from(js_sys::Promise::from(reading)).await?).to_vec())
    };
    if !read(0.0).await?.starts_with(HEADER) {
        return Err(Error::NotCommand("it does not begin as a wasm module does".into()));
    }
    let mut at = HEADER.len() as f64;
    while let Some((id, header)) = read(at).await?.split_first() {
        let mut content = header;
        let Some(length) = take_number(&mut content) else { break };
        let end = at + (1 + header.len() - content.len()) as f64 + length as f64;
        if *id == MEMORY_SECTION {
            let parts =
                Array::of3(&whole.slice(0.0, at), &Uint8Array::from(&capped(content)?[..]), &whole.slice(end, size));
            return Ok(Response::new(&Joined::new(&parts, &js::object("type", "application/wasm"))));
        }
        at = end;
    }
    Err(Error::NotCommand("it has no memory of its own".into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn a_maximum_is_added_or_lowered_but_never_raised() {
        let cap = [5, 8, 1, 1, 0x82, 0x80, 0, 0x80, 0x80, 1];
        assert_eq!(capped(&[1, 0, 2]).unwrap(), cap);
        assert_eq!(capped(&[1, 1, 2, 0x80, 0x80, 4]).unwrap(), cap);
        assert_eq!(capped(&[1, 1, 2, 3]).unwrap()[7..], [0x83, 0x80, 0]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn what_would_get_round_the_cap_is_refused() {
        assert!(matches!(capped(&[1, 0, 0x81, 0x80, 1]), Err(Error::OutOfMemory)));
        for content in [&[2, 0, 1, 0, 1][..], &[1, 4, 1], &[1, 3, 1, 1], &[1, 1, 1]] {
            assert!(matches!(capped(content), Err(Error::NotCommand(_))), "{content:?}");
        }
    }
}
