//! Which names stand for a secret. They are judged by whole words, so `postcode` and `author` do not.

/// A name that holds one of these words.
const SECRET: &[&str] = &[
    "accesskey",
    "assertion",
    "auth",
    "authorization",
    "bearer",
    "cardnumber",
    "ccnum",
    "contraseña",
    "cookie",
    "cookies",
    "credential",
    "credentials",
    "creditcard",
    "csc",
    "csrf",
    "cvc",
    "cvv",
    "hmac",
    "iban",
    "jwt",
    "kennwort",
    "mnemonic",
    "oauth",
    "otp",
    "passcode",
    "passe",
    "passphrase",
    "passwords",
    "passwort",
    "pin",
    "privatekey",
    "pw",
    "samlresponse",
    "secretkey",
    "secrets",
    "senha",
    "session",
    "sid",
    "sig",
    "signature",
    "ssn",
    "totp",
    "wachtwoord",
    "xsrf",
    "пароль",
    "パスワード",
    "密码",
];
/// Words that run on in lower case: `csrfmiddlewaretoken`, `jsessionid`.
const SECRET_ENDINGS: &[&str] = &["password", "passwd", "pwd", "token", "secret", "apikey", "sessid", "sessionid"];
/// These are secrets alone or after one of their qualifiers, and otherwise as harmless as `country_code` or `sort_key`.
const QUALIFIED: &[(&str, &[&str])] = &[
    (
        "code",
        &[
            "access",
            "activation",
            "backup",
            "confirm",
            "confirmation",
            "device",
            "fa",
            "invite",
            "login",
            "mfa",
            "pass",
            "recovery",
            "reset",
            "security",
            "sms",
            "time",
            "verification",
            "verify",
        ],
    ),
    (
        "key",
        &[
            "access",
            "account",
            "api",
            "app",
            "client",
            "encryption",
            "license",
            "master",
            "private",
            "signing",
            "subscription",
        ],
    ),
    ("card", &["credit", "debit", "payment"]),
    ("pass", &["confirm", "current", "db", "login", "new", "old", "user"]),
    ("ticket", &["login", "service", "sso"]),
    ("tokens", &["access", "api", "refresh"]),
];
const PHRASES: &[[&str; 2]] = &[
    ["card", "number"],
    ["card", "num"],
    ["card", "no"],
    ["cc", "number"],
    ["cc", "num"],
    ["code", "verifier"],
    ["saml", "response"],
    ["security", "answer"],
];
/// Words in the address of a request that carries a secret, whatever it calls it.
const SIGN_IN: &[&str] = &[
    "auth",
    "authenticate",
    "confirm",
    "login",
    "logon",
    "mfa",
    "otp",
    "password",
    "reset",
    "signin",
    "signup",
    "sso",
    "token",
    "verify",
];
/// In a path, what follows one of these is a ticket even if it looks like any id.
const TICKETED: &[&str] =
    &["activate", "invitation", "invite", "invites", "magic", "share", "unsubscribe", "webhook", "webhooks"];

/// Splits at anything but letters, and where the case rises: `XSRFToken2` is `xsrf`, `token`.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_alphabetic()).filter(|run| !run.is_empty()) {
        let (mut start, mut before, mut letters) = (0, None::<char>, run.char_indices().peekable());
        while let Some((at, letter)) = letters.next() {
            let opens_word =
                |before: char| before.is_lowercase() || letters.peek().is_some_and(|next| next.1.is_lowercase());
            if letter.is_uppercase() && before.is_some_and(opens_word) {
                words.push(run[start..at].to_lowercase());
                start = at;
            }
            before = Some(letter);
        }
        words.push(run[start..].to_lowercase());
    }
    words
}

pub fn is_secret_name(name: &str) -> bool {
    // In `user[code]` and `form.code` the last part is the field's own name.
    let own = name.trim_end_matches(']').rsplit(['[', '.']).next().map(words).unwrap_or_default();
    let words = words(name);
    let is_pair = |pair: &[String]| {
        PHRASES.iter().any(|phrase| pair == phrase)
            || (pair[0] == "pass" && pair[1] == "word")
            || QUALIFIED.iter().any(|(word, qualifiers)| pair[1] == *word && qualifiers.contains(&&*pair[0]))
    };
    words.iter().any(|word| SECRET.contains(&&**word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end)))
        || QUALIFIED.iter().any(|(word, _)| own == [*word])
        || words.windows(2).any(is_pair)
}

pub fn is_sign_in(url: &str) -> bool {
    let path = url.split_once("://").map_or(url, |(_, rest)| rest.find('/').map_or("", |at| &rest[at..]));
    let words = words(path);
    let joined = words.windows(2).map(<[String]>::concat);
    words.iter().cloned().chain(joined).any(|word| SIGN_IN.contains(&&*word))
}

pub fn precedes_ticket(segment: &str) -> bool {
    is_secret_name(segment) || is_sign_in(segment) || words(segment).iter().any(|word| TICKETED.contains(&&**word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn goes_by_whole_words() {
        let secret = "password user[password] newPassword2 PASSWORD passWord X-XSRF-TOKEN csrfmiddlewaretoken PHPSESSID \
            api_key APIKey x-api-key code form.code verificationCode 2fa_code card_number cvv client_secret Passwort";
        for name in secret.split(' ') {
            assert!(is_secret_name(name), "{name}");
        }
        let harmless = "postcode author shipping postal_code countryCode passenger compass secretary keyword sort_key \
            max_tokens discard spinner opinion authority design boarding_pass ticket_count card_title side";
        for name in harmless.split(' ') {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
