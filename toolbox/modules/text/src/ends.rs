//! `head` and `tail`.

use command::{BLOCK, Done, Failure, Flags, Lines, Out, Program, Result};
use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
};

const FLAGS: &str = "n|lines|#= c|bytes= q|quiet|silent v|verbose z|zero-terminated";
pub const HEAD: Program = Program::new("head", "[FILE]...", FLAGS, run);
pub const TAIL: Program = Program::new("tail", "[FILE]...", FLAGS, run);

/// A count with a suffix such as `K` or `MB`.
pub fn size(text: &str) -> Result<u64> {
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let unit = match suffix.as_bytes() {
        [] => Some(1),
        [b'b'] => Some(512),
        [letter, rest @ ..] => {
            b"KMGT".iter().position(|known| *known == letter.to_ascii_uppercase()).and_then(|power| {
                let base: u64 = if rest == b"B" { 1000 } else { 1024 };
                matches!(rest, b"" | b"B" | b"iB").then(|| base.pow(power as u32 + 1))
            })
        }
    };
    let size = digits.parse::<u64>().ok().zip(unit).and_then(|(count, unit)| count.checked_mul(unit));
    size.ok_or_else(|| Failure(format!("invalid number: '{text}'")))
}

/// Counts lines with this end, or else bytes.
#[derive(Clone, Copy)]
struct Unit(Option<u8>);

impl Unit {
    /// How much of `text` the first `count` take up. They are taken off `count`.
    fn first(self, text: &[u8], count: &mut u64) -> usize {
        let Some(end) = self.0 else {
            let taken = (*count).min(text.len() as u64);
            *count -= taken;
            return taken as usize;
        };
        let mut ends = memchr::memchr_iter(end, text);
        let mut taken = 0;
        while *count > 0 {
            let Some(at) = ends.next() else { return text.len() };
            (taken, *count) = (at + 1, *count - 1);
        }
        taken
    }

    /// Where the last `count` begin, if `text` holds more than those.
    fn last(self, text: &[u8], count: u64) -> Option<usize> {
        let count = usize::try_from(count).ok()?;
        match self.0 {
            Some(end) if count > 0 => {
                memchr::memrchr_iter(end, command::chomp(text, end)).nth(count - 1).map(|at| at + 1)
            }
            _ => text.len().checked_sub(count),
        }
    }
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let (flag, amount) = flags.last_of(&["n", "c"]).unwrap_or(("n", "10"));
    let unit = Unit((flag == "n").then(|| flags.line_end()));
    let count = size(amount.strip_prefix(['+', '-']).unwrap_or(amount))?;
    let is_head = flags.program == "head";
    let from_start = if is_head { !amount.starts_with('-') } else { amount.starts_with('+') };
    let has_titles = flags.last_of(&["q", "v"]).map_or(flags.operands.len() > 1, |(flag, _)| flag == "v");
    let mut gap = "";
    flags.each_file(0, |name, mut file| {
        if has_titles {
            out.line(format!("{gap}==> {} <==", if name == "-" { "standard input" } else { name }));
            gap = "\n";
        }
        if !is_head && !from_start {
            skip_to_near_end(&mut file, unit, count)?;
        }
        let mut input = Lines::new(file, b'\n');
        let mut left = if is_head { count } else { count.saturating_sub(1) };
        while !(is_head && from_start && left == 0) && input.read_more()? {
            let text = input.waiting();
            let cut = if from_start { unit.first(text, &mut left) } else { unit.last(text, count).unwrap_or(0) };
            let (front, back) = input.take(if from_start { text.len() } else { cut }).split_at(cut);
            out.put(if is_head { front } else { back });
        }
        if !is_head {
            out.put(input.waiting());
        }
        Ok(())
    })
}

/// Saves reading a long file for its last few lines. A pipe is left as it is.
fn skip_to_near_end(file: &mut File, unit: Unit, count: u64) -> Result<()> {
    if file.metadata()?.is_file() && file.metadata()?.len() > BLOCK as u64 {
        let (near, mut text) = (file.seek(SeekFrom::End(-(BLOCK as i64)))?, Vec::new());
        file.read_to_end(&mut text)?;
        file.seek(SeekFrom::Start(if unit.last(&text, count).is_some() { near } else { 0 }))?;
    }
    Ok(())
}
