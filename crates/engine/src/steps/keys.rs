//! Keys as agents write them, on a US keyboard.

use crate::platform::{Input, Key};

const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

/// Each key's name, its other spellings, and its code number.
const NAMED: &[(&str, &str, u32)] = &[
    ("Backspace", "", 8),
    ("Tab", "", 9),
    ("Enter", "return", 13),
    ("Shift", "", 16),
    ("Control", "ctrl", 17),
    ("Alt", "", 18),
    ("Escape", "esc", 27),
    ("PageUp", "pgup", 33),
    ("PageDown", "pgdn", 34),
    ("End", "", 35),
    ("Home", "", 36),
    ("ArrowLeft", "left", 37),
    ("ArrowUp", "up", 38),
    ("ArrowRight", "right", 39),
    ("ArrowDown", "down", 40),
    ("Insert", "", 45),
    ("Delete", "del", 46),
    ("ContextMenu", "", 93),
];

/// Each key's character, its shifted character, its code and its code number.
const PUNCTUATION: &[(char, char, &str, u32)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];

/// The key that types a character. One that the keyboard lacks has no code, but types it all the same.
pub fn typing(c: char) -> Key {
    let digit = c.to_digit(10).map(|digit| (digit, false)).or(")!@#$%^&*(".find(c).map(|digit| (digit as u32, true)));
    let (code, key_code, shifted) = match (PUNCTUATION.iter().find(|key| key.0 == c || key.1 == c), digit) {
        (Some(&(plain, _, code, number)), _) => (code.into(), number, c != plain),
        (_, Some((digit, shifted))) => (format!("Digit{digit}"), 48 + digit, shifted),
        _ if c.is_ascii_alphabetic() => {
            (format!("Key{}", c.to_ascii_uppercase()), c.to_ascii_uppercase().into(), c.is_ascii_uppercase())
        }
        _ => (String::new(), 0, false),
    };
    Key {
        key: c.into(),
        code,
        key_code,
        text: Some(c.into()),
        modifiers: if shifted { SHIFT } else { 0 },
        command: None,
    }
}

/// One key with its modifiers, such as `Control+Shift+End`.
pub fn parse(written: &str, is_mac: bool) -> Option<Key> {
    let split =
        written.strip_suffix("++").map(|held| (held, "+")).or(written.rsplit_once('+').filter(|_| written != "+"));
    let (held, name) = split.unwrap_or(("", written));
    let primary = if is_mac { META } else { CONTROL };
    let mut modifiers = 0;
    for modifier in held.split('+').filter(|modifier| !modifier.is_empty()) {
        modifiers |= match modifier.to_ascii_lowercase().as_str() {
            "alt" | "option" => ALT,
            "control" | "ctrl" => CONTROL,
            "meta" | "cmd" | "command" => META,
            "mod" | "controlormeta" => primary,
            "shift" => SHIFT,
            _ => return None,
        };
    }
    let is_shortcut = modifiers & !SHIFT != 0;
    let mut key = match name.parse::<char>() {
        Ok(c) if modifiers & SHIFT != 0 => typing(c.to_ascii_uppercase()),
        Ok(c) => typing(if is_shortcut { c.to_ascii_lowercase() } else { c }),
        Err(_) => named(name)?,
    };
    key.modifiers |= modifiers;
    key.text = key.text.filter(|_| !is_shortcut);
    // On macOS the menu bar, which injected keys never reach, gives these their meaning.
    key.command = match (key.modifiers == primary, key.key.as_str()) {
        (true, "a") => Some("selectAll"),
        (true, "c") => Some("copy"),
        (true, "x") => Some("cut"),
        (true, "z") => Some("undo"),
        _ => None,
    };
    Some(key)
}

fn named(name: &str) -> Option<Key> {
    if name.eq_ignore_ascii_case("space") {
        return Some(typing(' '));
    }
    let function = name
        .strip_prefix(['F', 'f'])
        .and_then(|number| number.parse::<u32>().ok())
        .filter(|number| (1..=12).contains(number));
    let listed = || {
        NAMED.iter().find(|(own, alias, _)| {
            !name.is_empty() && (own.eq_ignore_ascii_case(name) || alias.eq_ignore_ascii_case(name))
        })
    };
    let (name, key_code) = function
        .map(|number| (format!("F{number}"), 111 + number))
        .or_else(|| listed().map(|key| (key.0.into(), key.2)))?;
    Some(Key {
        code: name.clone(),
        text: (name == "Enter").then(|| "\r".into()),
        key: name,
        key_code,
        ..Key::default()
    })
}

/// Whether the key may put the system's clipboard into the page.
pub fn pastes(key: &Key) -> bool {
    (key.code == "KeyV" && key.modifiers & (CONTROL | META) != 0) || (key.key == "Insert" && key.modifiers & SHIFT != 0)
}

impl crate::tab::Tab {
    /// A key that the engine itself names.
    pub fn key(&self, written: &str) -> Input {
        Input::Key(parse(written, self.engine().platform.browser.is_mac()).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn reads_keys_as_people_write_them() {
        let brief =
            |written, is_mac| parse(written, is_mac).map(|key| (key.key, key.key_code, key.modifiers, key.text));
        assert_eq!(brief("ctrl+A", false), Some(("a".into(), 65, CONTROL, None)));
        assert_eq!(brief("Mod++", true), Some(("+".into(), 187, META | SHIFT, None)));
        assert_eq!(brief("return", false), Some(("Enter".into(), 13, 0, Some("\r".into()))));
        assert_eq!(brief("Shift+Home", false), Some(("Home".into(), 36, SHIFT, None)));
        assert_eq!((brief("Hyper+a", false), brief("hello", false), brief("Control+", false)), (None, None, None));
    }
}
