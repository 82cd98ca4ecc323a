//! Splits an awk program into tokens.

use super::value::leading_number;
use crate::posix::escape;
use command::{Result, fail};

#[derive(Clone, PartialEq, Debug)]
pub enum Token {
    Number(f64),
    Text(Vec<u8>),
    Regex(Vec<u8>),
    Name(String),
    /// A name right before `(`.
    Call(String),
    Builtin(&'static str),
    /// A keyword, an operator or a line's end.
    Mark(&'static str),
    End,
}

const OPERATORS: &str =
    "**= ** += -= *= /= %= ^= == != <= >= && || ++ -- !~ >> { } ( ) [ ] + - * / % ^ ! < > | ? : ~ $ = , ; \n";
const KEYWORDS: &str =
    "BEGIN END function if else while for do break continue next nextfile exit return delete in getline print printf";
const BUILTINS: &str = "length substr index split sub gsub match sprintf sin cos atan2 exp log sqrt int rand srand \
    tolower toupper close fflush system";

/// Resolves the escapes of a string.
pub fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    while let Some((&first, after)) = rest.split_first() {
        let byte;
        (byte, rest) = match (first, after) {
            (b'\\', [byte @ (b'"' | b'\\' | b'/'), after @ ..]) => (*byte, after),
            (b'\\', _) => escape(after, true).or(escape(after, false)).unwrap_or((first, after)),
            _ => (first, after),
        };
        text.push(byte);
    }
    text
}

/// How far it is to the closing `"` or `/`.
fn quoted(text: &[u8], line: usize) -> Result<usize> {
    let (mut at, mut bracket) = (1, None);
    loop {
        match (text.get(at), bracket) {
            (None | Some(b'\n'), _) => fail!("line {line}: a closing {} is missing", text[0] as char),
            (Some(b'\\'), _) => at += 1,
            (Some(b'['), None) if text[0] == b'/' => bracket = Some(at),
            (Some(b']'), Some(start)) if !matches!(&text[start..at], b"[" | b"[^") => bracket = None,
            (Some(byte), None) if *byte == text[0] => return Ok(at),
            _ => {}
        }
        at += 1;
    }
}

/// Each token, with its line.
pub fn lex(mut rest: &[u8]) -> Result<Vec<(Token, usize)>> {
    let (mut tokens, mut line) = (Vec::<(Token, usize)>::new(), 1);
    while let Some(&first) = rest.first() {
        let previous = tokens.last().map(|(token, _)| token);
        let follows_value = !matches!(previous, None | Some(Token::Mark(_)))
            || matches!(previous, Some(Token::Mark(")" | "]" | "++" | "--" | "$")));
        let run = |test: fn(&u8) -> bool| rest.iter().take_while(|byte| test(byte)).count();
        let (token, length) = match rest {
            [b' ' | b'\t' | b'\r', ..] => (None, 1),
            [b'\\', b'\n', ..] => (None, 2),
            [b'#', ..] => (None, run(|byte| *byte != b'\n')),
            [b'\n', ..]
                if matches!(previous, Some(Token::Mark("{" | "&&" | "||" | "," | "do" | "else" | "?" | ":"))) =>
            {
                (None, 1)
            }
            [b'"', ..] => quoted(rest, line).map(|end| (Some(Token::Text(unescape(&rest[1..end]))), end + 1))?,
            [b'/', ..] if !follows_value => {
                quoted(rest, line).map(|end| (Some(Token::Regex(rest[1..end].into())), end + 1))?
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let (number, length) = leading_number(rest);
                (Some(Token::Number(number)), length)
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let length = run(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
                let name = String::from_utf8_lossy(&rest[..length]).into_owned();
                let among = |words: &'static str| words.split_whitespace().find(|word| *word == name);
                let known = among(KEYWORDS).map(Token::Mark).or(among(BUILTINS).map(Token::Builtin));
                let own = if rest.get(length) == Some(&b'(') { Token::Call } else { Token::Name };
                (known.or(Some(own(name))), length)
            }
            _ => match OPERATORS.split(' ').find(|mark| rest.starts_with(mark.as_bytes())) {
                Some("**") => (Some(Token::Mark("^")), 2),
                Some("**=") => (Some(Token::Mark("^=")), 3),
                Some(mark) => (Some(Token::Mark(mark)), mark.len()),
                None => fail!("line {line}: unexpected character '{}'", first.escape_ascii()),
            },
        };
        tokens.extend(token.map(|token| (token, line)));
        line += usize::from(rest[length - 1] == b'\n');
        rest = &rest[length..];
    }
    tokens.push((Token::End, line));
    Ok(tokens)
}
