//! Telling a mask's reformatting from a changed value.

/// Whether `shown` is `typed`, at most reformatted. Cut or dropped characters and another amount are not.
pub fn same_value(typed: &str, shown: &str) -> bool {
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase();
    let code = is_code(typed);
    let (typed, shown) = (plain(typed), plain(shown));
    if typed == shown {
        return true;
    }
    if typed.is_empty() {
        // An empty mask shows its skeleton: "(___) ___-____".
        return shown.chars().all(is_separator);
    }
    let (meant, read) = (Amount::read(&typed), Amount::read(&shown));
    if let (Some(meant), false) = (meant.first(), read.is_empty()) {
        return read.iter().any(|amount| amount.keeps(meant)) || adds_country_code(&typed, &shown);
    }
    if meant.first().is_some_and(|amount| amount.negative) {
        return false;
    }
    if code { same_code(&typed, &shown) } else { only_adds_separators(&typed, &shown) }
}

fn is_separator(c: char) -> bool {
    matches!(c, ' ' | '-' | '.' | '/' | '(' | ')' | '+' | ':' | '_' | '–' | '\u{200e}' | '\u{202a}'..='\u{202e}')
}

/// A phone, card, date, postcode or IBAN, whose separators carry no meaning. Text with words is not one.
fn is_code(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || is_separator(c))
        && text.split(|c: char| !c.is_ascii_lowercase()).all(|letters| letters.len() <= 2)
}

fn groups(text: &str) -> Vec<&str> {
    text.split(is_separator).filter(|group| !group.is_empty()).collect()
}

fn same_code(typed: &str, shown: &str) -> bool {
    let (before, after) = (groups(typed), groups(shown));
    // In 1/11/2024 the groups matter, and a mask may pad them.
    if before.len() == after.len() && before.iter().any(|group| group.len() == 1) && !typed.starts_with('+') {
        return before.iter().zip(&after).all(|(a, b)| a == b || b.strip_prefix('0') == Some(a));
    }
    before.concat() == after.concat() || adds_country_code(typed, shown)
}

/// A phone mask puts its country's code first, in place of a leading zero.
fn adds_country_code(typed: &str, shown: &str) -> bool {
    let (number, whole) = (groups(typed).concat(), groups(shown).concat());
    let code = whole.strip_suffix(number.strip_prefix('0').unwrap_or(&number));
    shown.starts_with('+')
        && !typed.starts_with('+')
        && number.len() >= 7
        && code.is_some_and(|code| (1..=3).contains(&code.len()))
}

fn only_adds_separators(typed: &str, shown: &str) -> bool {
    let mut wanted = typed.chars().peekable();
    shown.chars().all(|c| wanted.next_if_eq(&c).is_some() || is_separator(c)) && wanted.next().is_none()
}

struct Amount<'a> {
    negative: bool,
    whole: String,
    /// Without trailing zeros.
    fraction: &'a str,
    unit: String,
}

impl<'a> Amount<'a> {
    /// The ways to read a text as an amount, one for each decimal mark that fits: "1.250" has two.
    fn read(text: &'a str) -> Vec<Self> {
        ['.', ','].into_iter().filter_map(|mark| Self::with_mark(text, mark)).collect()
    }

    fn with_mark(text: &'a str, mark: char) -> Option<Self> {
        let start = text.find(|c: char| c.is_ascii_digit() || c == mark)?;
        let end = text.rfind(|c: char| c.is_ascii_digit()).filter(|&last| last >= start)? + 1;
        let (before, after) = (&text[..start], &text[end..]);
        let is_unit = |side: &str, apart: bool| {
            let letters = side.chars().filter(|c| c.is_alphabetic()).count();
            side.chars().all(|c| c.is_alphabetic() || "$€£¥₹₽%+-− ".contains(c))
                && (letters == 0 || (letters <= 3 && apart))
        };
        let (whole, fraction) = text[start..end].split_once(mark).unwrap_or((&text[start..end], ""));
        let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'', '’']).collect();
        let grouped = match groups[..] {
            // Indian amounts have groups of two before the last.
            [first, ref middle @ .., last] => {
                (1..=3).contains(&first.len()) && middle.iter().all(|it| matches!(it.len(), 2 | 3)) && last.len() == 3
            }
            _ => true,
        };
        let whole = groups.concat();
        let valid = grouped
            && whole.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit())
            && is_unit(before, before.ends_with([' ', '$']))
            && is_unit(after, after.starts_with(' '));
        valid.then(|| Self {
            negative: before.contains(['-', '−']),
            whole,
            fraction: fraction.trim_end_matches('0'),
            unit: before.chars().chain(after.chars()).filter(|c| c.is_alphabetic()).collect(),
        })
    }

    /// Leading zeros may be added but not lost, since 02134 is a postcode.
    fn keeps(&self, typed: &Amount) -> bool {
        let padding = self.whole.strip_suffix(&typed.whole);
        padding.is_some_and(|zeros| zeros.bytes().all(|b| b == b'0'))
            && (self.negative, self.fraction) == (typed.negative, typed.fraction)
            && (typed.unit.is_empty() || typed.unit == self.unit)
    }
}
