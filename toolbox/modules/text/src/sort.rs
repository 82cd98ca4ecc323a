//! `sort`. It holds its whole input in memory.

use crate::awk::leading_number;
use command::{Done, Failure, Flags, Out, Program, Result, chomp, fail, hot, lines_of, open};
use std::{cmp::Ordering, io::Read};

pub const SORT: Program = Program::new(
    "sort",
    "[FILE]...",
    "b|ignore-leading-blanks d|dictionary-order f|ignore-case g|general-numeric-sort h|human-numeric-sort \
     i|ignore-nonprinting M|month-sort n|numeric-sort r|reverse V|version-sort k|key= t|field-separator= u|unique \
     s|stable c|check C o|output= z|zero-terminated",
    run,
)
.failing_with(2);

const ORDERINGS: &str = "bdfghiMnrV";

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n')
}

fn past_blanks(line: &[u8], at: usize) -> usize {
    at + line[at..].iter().take_while(|byte| is_blank(**byte)).count()
}

/// The end of the field that starts at `at`, with its leading blanks.
pub fn past_field(line: &[u8], at: usize) -> usize {
    let at = past_blanks(line, at);
    at + line[at..].iter().take_while(|byte| !is_blank(**byte)).count()
}

#[derive(Clone, Copy, Default)]
struct Place {
    field: usize,
    character: usize,
    skips_blanks: bool,
}

#[derive(Default)]
struct Key {
    from: Place,
    to: Option<Place>,
    /// One of `ghMnV`, or else bytes are compared.
    kind: Option<char>,
    /// `d` or `i`.
    keeps: Option<char>,
    folds: bool,
    reversed: bool,
}

impl Key {
    fn parse(spec: &str, global: &str) -> Result<Key> {
        let invalid = || Failure(format!("invalid key '{spec}': write FIELD[.CHAR][{ORDERINGS}][,FIELD[.CHAR]]"));
        let own: String = spec.chars().filter(char::is_ascii_alphabetic).collect();
        let place = |text: &str, character: usize| {
            let numbers = text.trim_end_matches(|letter| ORDERINGS.contains(letter));
            let (field, given) = numbers.split_once('.').map_or((numbers, None), |(field, at)| (field, Some(at)));
            Some(Place {
                field: field.parse::<usize>().ok()?.checked_sub(1)?,
                character: given.map_or(Some(character), |at| at.parse().ok())?.checked_sub(character)?,
                skips_blanks: if own.is_empty() { global } else { text }.contains('b'),
            })
        };
        let (from, to) = spec.split_once(',').map_or((spec, None), |(from, to)| (from, Some(to)));
        let letters = if own.is_empty() { global } else { &own };
        let mut kinds = "ghMnV".chars().filter(|kind| letters.contains(*kind));
        let key = Key {
            from: place(from, 1).ok_or_else(invalid)?,
            to: to.map(|to| place(to, 0).ok_or_else(invalid)).transpose()?,
            kind: kinds.next(),
            keeps: "di".chars().find(|letter| letters.contains(*letter)),
            folds: letters.contains('f'),
            reversed: letters.contains('r'),
        };
        if kinds.next().is_some() || (key.keeps.is_some() && key.kind.is_some_and(|kind| kind != 'V')) {
            fail!("options '-{letters}' are incompatible");
        }
        Ok(key)
    }

    fn of<'a>(&self, line: &'a [u8], separator: Option<u8>) -> &'a [u8] {
        let end_of = |at: usize| match separator {
            Some(separator) => line[at..].iter().position(|byte| *byte == separator).map_or(line.len(), |n| at + n),
            None => past_field(line, at),
        };
        let next = |at| (end_of(at) + usize::from(separator.is_some())).min(line.len());
        let start_of = |place: Place| (0..place.field.min(line.len())).fold(0, |at, _| next(at));
        let within = |place: Place| {
            let at = start_of(place);
            if place.skips_blanks { past_blanks(line, at) } else { at }.saturating_add(place.character).min(line.len())
        };
        let end = self.to.map_or(line.len(), |to| if to.character == 0 { end_of(start_of(to)) } else { within(to) });
        line.get(within(self.from)..end).unwrap_or_default()
    }

    fn letters<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = u8> + 'a {
        let kept = text.iter().filter(|byte| match self.keeps {
            Some('d') => byte.is_ascii_alphanumeric() || is_blank(**byte),
            Some(_) => (b' '..=b'~').contains(*byte),
            None => true,
        });
        kept.map(|byte| if self.folds { byte.to_ascii_uppercase() } else { *byte })
    }

    /// A number that orders two keys as [`Self::compare`] does, wherever it differs. It settles most comparisons.
    fn rank(&self, text: &[u8]) -> u64 {
        let rank = match self.kind {
            None => self.letters(text).chain([0; 8]).take(8).fold(0, |rank, byte| rank << 8 | u64::from(byte)),
            Some('n') => {
                let number = Decimal::parse(text);
                let digits = number.whole.iter().chain(number.fraction.iter().chain(&[b'0'; 4]).take(4));
                let size =
                    digits.fold(0u64, |size, digit| size.saturating_mul(10).saturating_add((digit - b'0').into()));
                let size = size.min(1 << 62);
                if number.sign < 0 { (1 << 63) - size } else { (1 << 63) + size }
            }
            Some(_) => 0,
        };
        if self.reversed { !rank } else { rank }
    }

    fn compare(&self, left: &[u8], right: &[u8]) -> Ordering {
        let order = match self.kind {
            None if self.keeps.is_none() && !self.folds => left.cmp(right),
            None => self.letters(left).cmp(self.letters(right)),
            Some('n') => Decimal::parse(left).compare(&Decimal::parse(right)),
            Some('h') => {
                let (left, right) = (Decimal::parse(left), Decimal::parse(right));
                left.scale(self.folds).cmp(&right.scale(self.folds)).then_with(|| left.compare(&right))
            }
            Some('g') => {
                let number = |text| Some(leading_number(text)).filter(|(_, used)| *used > 0).map(|(number, _)| number);
                number(left).partial_cmp(&number(right)).unwrap_or(Ordering::Equal)
            }
            Some('M') => month(left).cmp(&month(right)),
            Some(_) => versions(&self.letters(left).collect::<Vec<_>>(), &self.letters(right).collect::<Vec<_>>()),
        };
        if self.reversed { order.reverse() } else { order }
    }
}

/// A number of any length, without the zeros at its ends.
struct Decimal<'a> {
    sign: i8,
    whole: &'a [u8],
    fraction: &'a [u8],
    suffix: u8,
}

fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn without_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|digit| **digit == b'0').count()..]
}

impl Decimal<'_> {
    fn parse(text: &[u8]) -> Decimal<'_> {
        let text = &text[past_blanks(text, 0)..];
        let (sign, text) = text.strip_prefix(b"-").map_or((1, text), |text| (-1, text));
        let (whole, rest) = digits(text);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), digits);
        let fraction = &fraction[..fraction.iter().rposition(|digit| *digit != b'0').map_or(0, |at| at + 1)];
        let whole = without_zeros(whole);
        let sign = if whole.is_empty() && fraction.is_empty() { 0 } else { sign };
        Decimal { sign, whole, fraction, suffix: rest.first().copied().unwrap_or(0) }
    }

    fn scale(&self, folds: bool) -> i8 {
        let suffix = if folds || self.suffix == b'k' { self.suffix.to_ascii_uppercase() } else { self.suffix };
        self.sign * b"KMGTPEZY".iter().position(|known| *known == suffix).map_or(0, |at| at as i8 + 1)
    }

    fn compare(&self, other: &Decimal) -> Ordering {
        let size = (self.whole.len(), self.whole, self.fraction).cmp(&(other.whole.len(), other.whole, other.fraction));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { size.reverse() } else { size })
    }
}

fn month(text: &[u8]) -> Option<usize> {
    let name = text[past_blanks(text, 0)..].get(..3)?;
    b"janfebmaraprmayjunjulaugsepoctnovdec".chunks(3).position(|month| month.eq_ignore_ascii_case(name))
}

/// GNU's version order: dot-files first, then by name without its extensions, then by the whole.
fn versions(left: &[u8], right: &[u8]) -> Ordering {
    fn stem(mut name: &[u8]) -> &[u8] {
        while let Some(dot) = name.iter().rposition(|byte| *byte == b'.')
            && name.get(dot + 1).is_some_and(|first| !first.is_ascii_digit())
            && name[dot + 1..].iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'~')
        {
            name = &name[..dot];
        }
        name
    }
    fn by_parts(mut left: &[u8], mut right: &[u8]) -> Ordering {
        let weight = |text: &[u8]| match text.first() {
            Some(b'~') => -2,
            None => -1,
            Some(b'0'..=b'9') => 0,
            Some(byte) => i32::from(*byte) + if byte.is_ascii_alphabetic() { 0 } else { 256 },
        };
        while !left.is_empty() || !right.is_empty() {
            while [left, right].iter().any(|text| !matches!(weight(text), -1 | 0)) {
                if weight(left) != weight(right) {
                    return weight(left).cmp(&weight(right));
                }
                (left, right) = (&left[1..], &right[1..]);
            }
            let (ours, theirs);
            ((ours, left), (theirs, right)) = (digits(without_zeros(left)), digits(without_zeros(right)));
            if ours != theirs {
                return (ours.len(), ours).cmp(&(theirs.len(), theirs));
            }
        }
        Ordering::Equal
    }
    let class = |name: &[u8]| (!name.is_empty(), name != b".", name != b"..", !name.starts_with(b"."));
    class(left).cmp(&class(right)).then_with(|| by_parts(stem(left), stem(right))).then_with(|| by_parts(left, right))
}

fn run(flags: &Flags, out: &mut Out) -> Done {
    let global: String = flags.given.iter().map(|(name, _)| *name).filter(|name| ORDERINGS.contains(name)).collect();
    let mut keys = flags.values("k").map(|spec| Key::parse(spec, &global)).collect::<Result<Vec<_>>>()?;
    if keys.is_empty() {
        keys.push(Key::parse("1", &global)?);
    }
    let separator = match flags.value("t").map(str::as_bytes) {
        None => None,
        Some([one]) => Some(*one),
        Some(b"\\0") => Some(0),
        Some(_) => fail!("the separator must be a single character"),
    };
    let (end, unique, reversed) = (flags.line_end(), flags.has("u"), flags.has("r"));
    let keys_alone = unique || flags.has("s");

    let mut text = Vec::new();
    for name in flags.files(0) {
        open(name)?.read_to_end(&mut text)?;
        if text.last().is_some_and(|last| *last != end) {
            text.reserve_exact(1);
            text.push(end);
        }
    }
    // Each line's rank, its first key, and itself.
    type Row<'a> = (u64, &'a [u8], &'a [u8]);
    let mut rows: Vec<Row> = Vec::with_capacity(memchr::memchr_iter(end, &text).count());
    rows.extend(lines_of(&text, end).map(|line| chomp(line, end)).map(|line| {
        hot(|| {
            let key = keys[0].of(line, separator);
            (keys[0].rank(key), key, line)
        })
    }));
    let settle = |left: &Row, right: &Row| {
        let further = keys[1..].iter().map(|key| key.compare(key.of(left.2, separator), key.of(right.2, separator)));
        let by_keys = std::iter::once(keys[0].compare(left.1, right.1)).chain(further).find(|order| order.is_ne());
        by_keys.unwrap_or_else(|| match (keys_alone, reversed) {
            (true, _) => Ordering::Equal,
            (_, false) => left.2.cmp(right.2),
            (_, true) => right.2.cmp(left.2),
        })
    };
    let compare = |left: &Row, right: &Row| left.0.cmp(&right.0).then_with(|| settle(left, right));

    if flags.has("c") || flags.has("C") {
        let worst = if unique { Ordering::Less } else { Ordering::Equal };
        let Some(at) = rows.windows(2).position(|pair| compare(&pair[0], &pair[1]) > worst) else { return Ok(0) };
        if flags.has("c") {
            eprintln!("sort: {}:{}: disorder: {}", flags.file(0)?, at + 2, String::from_utf8_lossy(rows[at + 1].2));
        }
        return Ok(1);
    }
    rows.sort_by(compare);
    if unique {
        rows.dedup_by(|next, kept| compare(next, kept).is_eq());
    }
    let mut named = flags.value("o").map(Out::create).transpose()?;
    let out = named.as_mut().unwrap_or(out);
    rows.iter().for_each(|row| out.ended(row.2, end));
    Ok(0)
}
