//! Which values look like a secret, whatever they are called.

/// How well-known services begin their keys.
const PREFIXES: &[&str] = &[
    "AIza",
    "AKIA",
    "ASIA",
    "eyJ",
    "gho_",
    "ghp_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "hf_",
    "npm_",
    "rk_live_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "whsec_",
    "xoxb-",
    "xoxp-",
    "ya29.",
];
const MIN_TOKEN_CHARS: usize = 16;

/// `word` is a run of letters, digits and the marks that tokens hold.
pub fn is_token(word: &str) -> bool {
    if word.len() < MIN_TOKEN_CHARS || !word.is_ascii() || is_uuid(word) {
        return false;
    }
    let is_slug = word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let is_hex = |part: &str| {
        part.len() >= 24 && part.bytes().all(|it| it.is_ascii_hexdigit()) && !part.bytes().all(|it| it.is_ascii_digit())
    };
    (PREFIXES.iter().any(|prefix| word.starts_with(prefix)) && !is_slug)
        || is_random(word)
        || word.split(['-', '_', '.', '/']).any(|part| is_hex(part) || is_random(part))
}

/// Words keep to one kind of character for a while, and random text does not.
fn is_random(word: &str) -> bool {
    let pairs = |test: fn(u8, u8) -> bool| word.as_bytes().windows(2).filter(|pair| test(pair[0], pair[1])).count();
    let digit_edges = pairs(|a, b| {
        a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && a.is_ascii_digit() != b.is_ascii_digit()
    });
    let humps = pairs(|a, b| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    let is_mixed = digit_edges >= 4 || (humps >= 2 && capitals * 10 >= word.len() * 3);
    word.len() >= MIN_TOKEN_CHARS && is_mixed && (digit_edges + humps) * 7 >= word.len()
}

/// Most are ids that an agent needs, so one is hidden only for its name or its place.
fn is_uuid(word: &str) -> bool {
    word.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && word.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-')
}

/// Digits, perhaps in groups, that begin as a payment card's do and pass its check.
pub fn is_card_number(text: &str) -> bool {
    let digits: Vec<_> = text.chars().rev().filter_map(|c| c.to_digit(10)).collect();
    let luhn =
        digits.iter().enumerate().map(|(at, digit)| if at % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit });
    matches!((digits.len(), digits.last()), (14 | 15, Some(3)) | (16, Some(2..=6))) && luhn.sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn finds_nearly_all_random_tokens() {
        let base62 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
        let (base64, base36) = (format!("{base62}-_"), base62[26..].to_lowercase());
        let mut seed = 1_u64;
        for (alphabet, length, least) in [
            ("0123456789abcdef", 32, 1000),
            (base62, 32, 990),
            (&base64, 43, 990),
            (&base36, 32, 990),
            (base62, 20, 950),
        ] {
            let mut letter = || {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                char::from(alphabet.as_bytes()[(seed >> 33) as usize % alphabet.len()])
            };
            let found = (0..1000).filter(|_| is_token(&(0..length).map(|_| letter()).collect::<String>())).count();
            assert!(found >= least, "{found} of 1000, with {length} of {alphabet}");
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn leaves_words_dates_and_ids() {
        let harmless = "getUserProfileSettingsV2 2027-01-02-ten-tips-for-2027 internationalization 17988874394210001 \
            123e4567-e89b-12d3-a456-426614174000 sk-learn-for-beginners 2027-01-02T10 x86_64-unknown-linux-gnu ORDER-2027-000123";
        for word in harmless.split(' ') {
            assert!(!is_token(word), "{word}");
        }
        assert!(is_card_number("4111 1111 1111 1111") && !is_card_number("4111111111111112"));
    }
}
