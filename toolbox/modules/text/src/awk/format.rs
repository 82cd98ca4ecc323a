//! C's `printf`.

use super::value::Value;
use command::{Result, fail};
use std::io::Write;

const WIDEST: usize = 60_000;

pub fn whole(number: f64, to: &mut Vec<u8>) {
    let _ = if number.abs() < 9e18 { write!(to, "{}", number as i64) } else { write!(to, "{number:.0}") };
}

/// The digits and the power of ten.
fn scientific(size: f64, precision: usize) -> (String, i32) {
    let text = format!("{size:.precision$e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), power.parse().unwrap_or(0))
}

fn float(size: f64, letter: u8, precision: usize, keeps_zeros: bool) -> String {
    let with_power = |digits: &str, power: i32| format!("{digits}e{power:+03}");
    if letter == b'f' {
        return format!("{size:.precision$}");
    }
    let (digits, power) = scientific(size, if letter == b'e' { precision } else { precision.max(1) - 1 });
    let trimmed = |text: &str| match text.contains('.') && !keeps_zeros {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    match precision.max(1) as i32 - 1 - power {
        _ if letter == b'e' => with_power(&digits, power),
        decimals if decimals < 0 || power < -4 => with_power(&trimmed(&digits), power),
        decimals => trimmed(&format!("{size:.*}", decimals as usize)),
    }
}

/// `for_numbers` is the format with which `%s` shows a number.
pub fn printf(mut rest: &[u8], args: &[Value], for_numbers: &Value, to: &mut Vec<u8>) -> Result<()> {
    let mut args = args.iter();
    let mut next = || args.next().ok_or("not enough arguments for the format");
    while let Some(at) = rest.iter().position(|byte| *byte == b'%') {
        to.extend_from_slice(&rest[..at]);
        let marks;
        (marks, rest) =
            rest[at + 1..].split_at(rest[at + 1..].iter().take_while(|byte| b"-+ #0'".contains(byte)).count());
        let mut count = |rest: &mut &[u8]| -> Result<f64> {
            let length =
                if rest.starts_with(b"*") { 1 } else { rest.iter().take_while(|byte| byte.is_ascii_digit()).count() };
            let digits = rest.split_off(..length).unwrap_or_default();
            Ok(if digits == b"*" { next()?.number() } else { super::leading_number(digits).0 })
        };
        let width = count(&mut rest)?;
        let precision =
            if rest.starts_with(b".") && rest.split_off_first().is_some() { Some(count(&mut rest)?) } else { None };
        let precision =
            precision.filter(|precision| *precision >= 0.0).map(|precision| (precision as usize).min(WIDEST));
        rest = &rest[rest.iter().take_while(|byte| b"hlL".contains(byte)).count()..];
        let letter = rest.split_off_first().copied().unwrap_or(b'%');
        if letter == b'%' {
            to.push(letter);
            continue;
        }
        let (value, start, has) = (next()?, to.len(), |mark: u8| marks.contains(&mark));
        let mut zeros_at = None;
        match letter {
            b's' => {
                value.write(for_numbers, to);
                to.truncate(precision.map_or(usize::MAX, |most| start + most));
            }
            b'c' => match (value.numeric(), value) {
                (None, Value::Text(text) | Value::Input(text)) => to.extend(text.first()),
                _ => to.push(value.number() as i64 as u8),
            },
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                let (kind, number) = (letter.to_ascii_lowercase(), value.number());
                let is_float = b"efg".contains(&kind);
                let number = if is_float { number } else { number.trunc() + 0.0 };
                let bits = if number < 0.0 { number as i64 as u64 } else { number as u64 };
                if !b"oux".contains(&kind) {
                    let signs = [(number.is_sign_negative(), b'-'), (has(b'+'), b'+'), (has(b' '), b' ')];
                    to.extend(signs.iter().find(|(is_shown, _)| *is_shown).map(|(_, sign)| sign));
                } else if has(b'#') && bits != 0 && kind != b'u' {
                    to.extend(if kind == b'x' { "0x" } else { "0" }.bytes());
                }
                let digits = to.len();
                zeros_at = Some(digits).filter(|_| has(b'0') && (is_float || precision.is_none()));
                let least = precision.unwrap_or(1);
                match kind {
                    _ if !number.is_finite() => to.extend(if number.is_nan() { b"nan" } else { b"inf" }),
                    _ if is_float => to.extend(float(number.abs(), kind, precision.unwrap_or(6), has(b'#')).bytes()),
                    b'o' => write!(to, "{bits:0least$o}")?,
                    b'u' => write!(to, "{bits:0least$}")?,
                    b'x' => write!(to, "{bits:0least$x}")?,
                    _ if number.abs() < 1e19 => write!(to, "{:0least$}", number.abs() as u64)?,
                    _ => write!(to, "{:0least$.0}", number.abs())?,
                }
                if letter.is_ascii_uppercase() {
                    to[start..].make_ascii_uppercase();
                }
            }
            _ => fail!("unsupported format %{}", letter.escape_ascii()),
        }
        let missing = (width.abs() as usize).saturating_sub(to.len() - start);
        let (at, filler) =
            if has(b'-') || width < 0.0 { (to.len(), b' ') } else { zeros_at.map_or((start, b' '), |at| (at, b'0')) };
        if missing > 0 {
            to.splice(at..at, std::iter::repeat_n(filler, missing));
        }
    }
    to.extend_from_slice(rest);
    Ok(())
}
