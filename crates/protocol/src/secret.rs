//! A 1Password reference: `op://VAULT/ITEM/[SECTION/]FIELD[?attribute=otp]`.

const SCHEME: &str = "op://";
const MAX_BYTES: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reference<'a> {
    pub vault: &'a str,
    pub item: &'a str,
    pub field: &'a str,
    /// It asks for the current one-time code.
    pub one_time: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error(
    "That is not a whole 1Password reference, so nothing was typed. Write op://VAULT/ITEM/FIELD, with \
     ?attribute=otp for a one-time code, and an id for any name that holds more than letters, digits, spaces and -_."
)]
pub struct BadReference;

/// Whether `text` is meant as a reference, and so must never be typed as it stands.
pub fn is_reference(text: &str) -> bool {
    text.trim_start().get(..SCHEME.len()).is_some_and(|start| start.eq_ignore_ascii_case(SCHEME))
}

impl<'a> Reference<'a> {
    pub fn parse(text: &'a str) -> Result<Self, BadReference> {
        let rest = text.strip_prefix(SCHEME).filter(|_| text.len() <= MAX_BYTES).ok_or(BadReference)?;
        let (path, one_time) = match rest.split_once('?') {
            None => (rest, false),
            Some((path, "attribute=otp" | "attribute=totp" | "attr=otp" | "attr=totp")) => (path, true),
            Some(_) => return Err(BadReference),
        };
        // `op` would take a leading dash for a flag, and expand `$NAME` from its environment.
        let plain = |name: &&str| {
            !name.is_empty()
                && !name.starts_with('-')
                && name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c))
        };
        let names: Vec<_> = path.split('/').collect();
        match names[..] {
            [vault, item, field] | [vault, item, _, field] if names.iter().all(plain) => {
                Ok(Self { vault, item, field, one_time })
            }
            _ => Err(BadReference),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn reads_whole_references_only() {
        let code = Reference { vault: "Work", item: "My Shop", field: "one-time password", one_time: true };
        assert_eq!(Reference::parse("op://Work/My Shop/Login/one-time password?attribute=otp"), Ok(code));
        for bad in ["op://a/b", "op://a//c", "op://a/b/c/d/e", "op://a/-b/c", "op://$V/b/c", "op://a/b/c?attribute=id"]
        {
            assert!(is_reference(bad));
            assert_eq!(Reference::parse(bad), Err(BadReference), "{bad}");
        }
        assert!(!is_reference("shop://a/b/c") && !is_reference("opé"));
    }
}
