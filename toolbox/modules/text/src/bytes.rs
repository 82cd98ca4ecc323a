//! `base64` and `xxd`: bytes as text, and back.

use crate::tr::keep;
use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, GeneralPurposeConfig},
};
use command::{About, BLOCK, Done, Failure, Flags, Lines, Out, Program, Result, blocks, fail, open};
use std::{
    fs::File,
    io::{self, Read},
};

pub const BASE64: Program = Program::new("base64", "[FILE]", "d|D|decode i|ignore-garbage w|wrap=", base64);
pub const XXD: Program =
    Program::new("xxd", "[FILE]", "p|ps|plain r|revert u b|bits i|include c|cols= g|groupsize= l|len= s|seek= o=", xxd);

const CODE: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

fn base64(flags: &Flags, out: &mut Out) -> Done {
    let input = open(flags.file(0)?)?;
    if flags.has("d") {
        return decode(input, flags.has("i"), out);
    }
    let (width, mut column, mut text) = (flags.number("w")?.unwrap_or(76usize), 0, String::new());
    blocks(input, 3 << 16, |block| {
        text.clear();
        CODE.encode_string(block, &mut text);
        let mut rest = text.as_bytes();
        while let Some((line, after)) = rest.split_at_checked(width - column).filter(|_| width > 0) {
            out.line(line);
            (rest, column) = (after, 0);
        }
        out.put(rest);
        column += if width > 0 { rest.len() } else { 0 };
        Ok(())
    })?;
    out.put(if column > 0 { "\n" } else { "" });
    Ok(0)
}

fn decode(input: File, ignores_garbage: bool, out: &mut Out) -> Done {
    let (mut text, mut bytes) = (Vec::new(), Vec::new());
    let mut convert = |mut text: &[u8]| -> Result<()> {
        // Padding may end each of several joined texts.
        while !text.is_empty() {
            let part;
            (part, text) =
                text.split_at(memchr::memchr(b'=', text).map_or(text.len(), |at| text.len().min(at / 4 * 4 + 4)));
            bytes.clear();
            CODE.decode_vec(part, &mut bytes).about("invalid input")?;
            out.put(&bytes);
        }
        Ok(())
    };
    blocks(input, BLOCK, |block| {
        let is_code = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
        let kept = if ignores_garbage { keep(block, is_code) } else { block.len() };
        for line in command::lines_of(&block[..kept], b'\n') {
            text.extend_from_slice(command::chomp(line, b'\n'));
        }
        let whole = text.len() / 4 * 4;
        convert(text.drain(..whole).as_slice())
    })?;
    convert(&text).map(|()| 0)
}

fn xxd(flags: &Flags, out: &mut Out) -> Done {
    let number = |flag: &str| {
        let parse = |text: &str| {
            let parsed = text.strip_prefix("0x").map_or(text.parse(), |hex| u64::from_str_radix(hex, 16));
            parsed.map_err(|_| Failure(format!("-{flag} takes a number from 0 up, not '{text}'")))
        };
        flags.value(flag).map(parse).transpose()
    };
    let name = flags.file(0)?;
    let mut input = open(name)?;
    let [plain, bits, include] = ["p", "b", "i"].map(|flag| flags.has(flag));
    if flags.has("r") {
        if let Some((flag, _)) = flags.last_of(&["b", "i", "s", "l", "o"]) {
            fail!("unsupported flag -{flag} with -r");
        }
        return revert(input, plain, out);
    }
    let usual = [(plain, 30), (include, 12), (bits, 6)].iter().find(|(is, _)| *is).map_or(16, |(_, columns)| *columns);
    let is_one_line = plain && number("c")? == Some(0);
    let columns = number("c")?.filter(|columns| *columns > 0).unwrap_or(usual).min(1 << 20) as usize;
    let group = number("g")?.unwrap_or(if bits { 1 } else { 2 }) as usize;
    let group = if group == 0 { columns } else { group.min(columns) };
    let digits = if flags.has("u") { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
    let hex = |byte: u8| [digits[byte as usize >> 4], digits[byte as usize & 15]];
    let skipped = io::copy(&mut input.by_ref().take(number("s")?.unwrap_or(0)), &mut io::sink())?;
    let (mut total, start) = (0, skipped + number("o")?.unwrap_or(0));
    let symbol = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if include && name != "-" {
        out.line(format!("unsigned char {symbol}[] = {{"));
    }
    let hex_width = columns * if bits { 8 } else { 2 } + columns.div_ceil(group);
    let mut line = Vec::new();
    blocks(input.take(number("l")?.unwrap_or(u64::MAX)), columns * (BLOCK / columns + 1), |block| {
        for row in block.chunks(columns) {
            line.clear();
            if plain {
                line.extend(row.iter().flat_map(|byte| hex(*byte)).chain((!is_one_line).then_some(b'\n')));
            } else if include {
                for (at, byte) in row.iter().enumerate() {
                    line.extend(
                        if at > 0 {
                            ", "
                        } else if total > 0 {
                            ",\n  "
                        } else {
                            "  "
                        }
                        .bytes(),
                    );
                    line.extend(if flags.has("u") { b"0X" } else { b"0x" }.iter().chain(&hex(*byte)));
                }
            } else {
                line.extend((0..8).rev().map(|at| b"0123456789abcdef"[((start + total) >> (4 * at)) as usize & 15]));
                line.push(b':');
                for part in row.chunks(group) {
                    line.push(b' ');
                    for byte in part {
                        if bits {
                            line.extend((0..8).rev().map(|at| b'0' + (byte >> at & 1)))
                        } else {
                            line.extend(hex(*byte))
                        }
                    }
                }
                line.resize(hex_width + 11, b' ');
                line.extend(row.iter().map(|byte| if (b' '..=b'~').contains(byte) { *byte } else { b'.' }));
                line.push(b'\n');
            }
            out.put(&line);
            total += row.len() as u64;
        }
        Ok(())
    })?;
    out.put(if is_one_line || (include && total > 0) { "\n" } else { "" });
    if include && name != "-" {
        out.line(format!("}};\nunsigned int {symbol}_len = {total};"));
    }
    Ok(0)
}

fn revert(input: File, plain: bool, out: &mut Out) -> Done {
    let (mut lines, mut written, mut high) = (Lines::new(input, b'\n'), 0u64, None);
    while let Some(mut line) = lines.line()? {
        if !plain {
            let Some(colon) = memchr::memchr(b':', line) else { continue };
            let offset =
                u64::from_str_radix(String::from_utf8_lossy(&line[..colon]).trim(), 16).about("invalid offset")?;
            let Some(gap) = offset.checked_sub(written) else { fail!("cannot seek backwards") };
            written += io::copy(&mut io::repeat(0).take(gap), out)?;
            line = line[colon + 1..].trim_ascii_start();
            line = &line[..memchr::memmem::find(line, b"  ").unwrap_or(line.len())];
        }
        for digit in line.iter().filter_map(|byte| (*byte as char).to_digit(16)) {
            match high.take() {
                None => high = Some(digit),
                Some(high) => {
                    out.put([(high << 4 | digit) as u8]);
                    written += 1;
                }
            }
        }
    }
    Ok(0)
}
