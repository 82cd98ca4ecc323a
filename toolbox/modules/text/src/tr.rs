//! `tr`.

use crate::posix::{class, escape};
use command::{BLOCK, Done, Flags, Out, Program, Result, blocks, fail, open};

pub const TR: Program =
    Program::new("tr", "SET1 [SET2]", "+ c|C|complement d|delete s|squeeze-repeats t|truncate-set1", run);

/// Spells a set out. `[c*]` repeats until the set is `length` long.
fn expand(set: &str, length: usize) -> Result<Vec<u8>> {
    fn one(text: &[u8]) -> (u8, &[u8]) {
        match text {
            [b'\\', after @ ..] if !after.is_empty() => escape(after, true).unwrap_or((after[0], &after[1..])),
            _ => (text[0], &text[1..]),
        }
    }
    let (mut rest, mut all, mut filler) = (set.as_bytes(), Vec::new(), None);
    while !rest.is_empty() {
        if let Some(inner) = rest.strip_prefix(b"[:")
            && let Some(end) = memchr::memmem::find(inner, b":]")
        {
            all.extend(class(&inner[..end])?);
            rest = &inner[end + 2..];
        } else if let [b'[', b'=', byte, b'=', b']', after @ ..] = rest {
            all.push(*byte);
            rest = after;
        } else if let [b'[', _, ..] = rest
            && let (byte, [b'*', inner @ ..]) = one(&rest[1..])
            && let Some(end) = inner.iter().position(|byte| !byte.is_ascii_digit()).filter(|end| inner[*end] == b']')
        {
            match String::from_utf8_lossy(&inner[..end]).parse::<usize>().unwrap_or(0) {
                0 => filler = Some((all.len(), byte)),
                count => all.resize(all.len() + count.min(1 << 16), byte),
            }
            rest = &inner[end + 1..];
        } else {
            let (from, after) = one(rest);
            let to;
            (to, rest) = if let [b'-', _, ..] = after { one(&after[1..]) } else { (from, after) };
            if to < from {
                fail!("range-endpoints of '{}-{}' are in reverse collating sequence order", from as char, to as char);
            }
            all.extend(from..=to);
        }
    }
    if let Some((at, byte)) = filler {
        let missing = length.saturating_sub(all.len());
        all.splice(at..at, std::iter::repeat_n(byte, missing));
    }
    Ok(all)
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let (deletes, squeezes, sets) = (flags.has("d"), flags.has("s"), &flags.operands);
    let wanted = if deletes == squeezes { 2 } else { 1 }..=if deletes && !squeezes { 1 } else { 2 };
    if !wanted.contains(&sets.len()) {
        fail!("give two sets to translate, or one with -d or -s. It reads only standard input");
    }
    let mut first = expand(&sets[0], 0)?;
    if flags.has("c") {
        first = (0..=255).filter(|byte| !first.contains(byte)).collect();
    }
    let second = sets.get(1).map(|set| expand(set, first.len())).transpose()?;
    let mut map: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    if let Some(second) = second.as_ref().filter(|_| !deletes) {
        if flags.has("t") {
            first.truncate(second.len());
        }
        for (at, from) in first.iter().enumerate() {
            let Some(to) = second.get(at).or(second.last()) else { fail!("the second set must not be empty") };
            map[*from as usize] = *to;
        }
    }
    let members =
        |set: &[u8], is_on: bool| -> [bool; 256] { std::array::from_fn(|at| is_on && set.contains(&(at as u8))) };
    let (deleted, squeezed) = (members(&first, deletes), members(second.as_ref().unwrap_or(&first), squeezes));
    let mut last = None;
    blocks(open("-")?, BLOCK, |block| {
        let mut kept = block.len();
        if deletes {
            kept = keep(block, |byte| !deleted[byte as usize]);
        } else {
            let (eights, rest) = block.as_chunks_mut::<8>();
            eights.iter_mut().for_each(|eight| *eight = eight.map(|byte| map[byte as usize]));
            rest.iter_mut().for_each(|byte| *byte = map[*byte as usize]);
        }
        if squeezes {
            kept = keep(&mut block[..kept], |byte| (last.replace(byte) != Some(byte)) | !squeezed[byte as usize]);
        }
        out.put(&block[..kept]);
        Ok(())
    })?;
    Ok(0)
}

/// Moves the wanted bytes to the front, and counts them.
pub fn keep(block: &mut [u8], mut is_wanted: impl FnMut(u8) -> bool) -> usize {
    (0..block.len()).fold(0, |kept, at| {
        block[kept] = block[at];
        kept + usize::from(is_wanted(block[at]))
    })
}
