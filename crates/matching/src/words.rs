//! Text to comparable words, in any script.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Lower case without accents, with one space wherever punctuation or white space stood: "É-mail *" is "e mail".
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii() || is_unspaced(c) {
            push_folded(&mut folded, c);
        } else {
            decompose_compatible(c, |part| part.to_lowercase().for_each(|lower| push_folded(&mut folded, lower)));
        }
    }
    folded.truncate(folded.trim_end().len());
    folded
}

fn push_folded(folded: &mut String, c: char) {
    match c {
        'a'..='z' | '0'..='9' => folded.push(c),
        'A'..='Z' => folded.push(c.to_ascii_lowercase()),
        // Accents, and the vowel points that Hebrew and Arabic mostly go without.
        '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bd}' | '\u{64b}'..='\u{652}' | '\u{ad}' => {}
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' => folded.push('d'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        _ if !c.is_ascii() && (c.is_alphanumeric() || is_combining_mark(c)) => folded.push(c),
        _ if folded.is_empty() || folded.ends_with(' ') => {}
        _ => folded.push(' '),
    }
}

/// Thai, Japanese, Chinese and Korean, where spaces do not mark where a word ends.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// The words of a text, folded and without their endings. A script with no spaces gives each pair of characters.
pub fn stems(text: &str) -> Vec<String> {
    tokens(&fold(text)).map(|word| stem(word).to_owned()).collect()
}

/// The words of a folded text, as they stand.
pub(crate) fn tokens(folded: &str) -> impl Iterator<Item = &str> {
    let mut rest = folded;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(' ');
        let mut chars = rest.chars();
        let first = chars.next()?;
        let (length, step) = if !is_unspaced(first) {
            let end = rest.find(|c| c == ' ' || is_unspaced(c)).unwrap_or(rest.len());
            (end, end)
        } else if let Some(second) = chars.next().filter(|&c| is_unspaced(c)) {
            let pair = first.len_utf8() + second.len_utf8();
            (pair, if chars.next().is_some_and(is_unspaced) { first.len_utf8() } else { pair })
        } else {
            (first.len_utf8(), first.len_utf8())
        };
        let token = &rest[..length];
        rest = &rest[step..];
        Some(token)
    })
}

/// Cuts an inflection off. A stem is always a prefix of its word, so ranking a page allocates nothing per word.
pub(crate) fn stem(word: &str) -> &str {
    fn cut<'a>(word: &'a str, endings: &[&str], keep: usize) -> Option<&'a str> {
        endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() >= keep))
    }
    if !word.is_ascii() {
        const RUSSIAN: [&str; 25] = [
            "ами", "ого", "ить", "ать", "ите", "ов", "ои", "ии", "ыи", "ая", "ое", "ые", "ие", "ия", "ию", "ах", "ом",
            "а", "я", "у", "ю", "ы", "и", "е", "ь",
        ];
        return cut(word, &RUSSIAN, 6).unwrap_or(word);
    }
    let keeps_s = word.ends_with("ss") || word.ends_with("us") || word == "news";
    let word = cut(word, &["s"], 3).filter(|_| !keeps_s).unwrap_or(word);
    let word = cut(word, &["ing", "ed"], 3).filter(|rest| rest.contains(['a', 'e', 'i', 'o', 'u'])).unwrap_or(word);
    let word = cut(word, &["ie", "e", "y", "i"], 3).unwrap_or(word);
    match word.as_bytes() {
        [_, _, .., a, b] if a == b && a.is_ascii_alphabetic() => &word[..word.len() - 1],
        _ => word,
    }
}

/// Whether a folded phrase stands in a folded text as whole words.
pub(crate) fn has_phrase(text: &str, phrase: &str) -> bool {
    let (Some(first), Some(last)) = (phrase.chars().next(), phrase.chars().next_back()) else { return false };
    let parts = |outer: Option<char>, inner| outer.is_none_or(|c| c == ' ' || is_unspaced(c) || is_unspaced(inner));
    text.match_indices(phrase).any(|(at, _)| {
        parts(text[..at].chars().next_back(), first) && parts(text[at + phrase.len()..].chars().next(), last)
    })
}

/// Whether a text holds a phrase as whole words, as "Female" does not hold "Male". Signs alone count as they stand.
pub fn mentions(text: &str, phrase: &str) -> bool {
    let words = fold(phrase);
    if words.is_empty() {
        !phrase.trim().is_empty() && text.contains(phrase.trim())
    } else {
        has_phrase(&fold(text), &words)
    }
}

/// Whether two different stems are likely one word: one begins the other, or they are a slip of the keyboard apart.
pub(crate) fn resembles(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if short.len() < 3 || short.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    // A lone Chinese or Japanese character is a word, which may stand on either side of a pair.
    if short.starts_with(is_unspaced) {
        return long.contains(short);
    }
    if short.len() < 4 || short.as_bytes()[0] != long.as_bytes()[0] {
        return false;
    }
    long.starts_with(short) || (long.len() >= 5 && long.len() - short.len() <= 2 && strsim::osa_distance(a, b) == 1)
}

/// Whether a word is in a list of words parted by spaces.
pub(crate) fn is_one_of(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Puts spaces between the words of an identifier: "billingZIPCode2" is "billing ZIP Code 2".
pub(crate) fn split_identifier(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len() + 4);
    let (mut chars, mut previous) = (text.chars().peekable(), ' ');
    while let Some(c) = chars.next() {
        let ends_acronym = previous.is_uppercase() && chars.peek().is_some_and(|next| next.is_lowercase());
        let starts_word = c.is_uppercase() && (previous.is_lowercase() || ends_acronym);
        if starts_word || c.is_ascii_digit() != previous.is_ascii_digit() {
            spaced.push(' ');
        }
        spaced.push(c);
        previous = c;
    }
    spaced
}
