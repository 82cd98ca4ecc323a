//! jq's regular expressions. jaq's own are ASCII only, and leave out a group that took no part.

use super::{
    json::{Json, Object},
    operators::{Got, refuse},
};
use fancy_regex::{Match, Regex, RegexBuilder};
use std::{cell::RefCell, collections::HashMap, rc::Rc};

const MOST_KEPT: usize = 100;

thread_local! {
    /// By flags and pattern.
    static COMPILED: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default();
}

fn compiled(pattern: &str, flags: &str) -> Got<Rc<Regex>> {
    COMPILED.with_borrow_mut(|known| {
        let key = format!("{flags} {pattern}");
        if let Some(regex) = known.get(&key) {
            return Ok(regex.clone());
        }
        if let Some(flag) = flags.chars().find(|flag| !"gixnsp".contains(*flag)) {
            return refuse(format!("unsupported regex flag {flag}. It takes g, i, x, n, s and p"));
        }
        let mut builder = RegexBuilder::new(pattern);
        builder.case_insensitive(flags.contains('i')).ignore_whitespace(flags.contains('x'));
        let built = builder.dot_matches_new_line(flags.contains('p')).build();
        let regex = Rc::new(built.or_else(|why| refuse(format!("{pattern} is not a valid regex: {why}")))?);
        if known.len() == MOST_KEPT {
            known.clear();
        }
        known.insert(key, regex.clone());
        Ok(regex)
    })
}

/// What `match` gives, as a list. `given` is `[pattern, flags]`.
pub fn matches(input: Json, given: Json) -> Got {
    let (Json::Text(text), Json::Array(given)) = (&input, given) else {
        return refuse(format!("{} cannot be matched, as it is not a string", input.described()));
    };
    let (text, [Json::Text(pattern), Json::Text(flags)]) = (&**text, &given[..]) else {
        return refuse("a regex and its flags must be strings".into());
    };
    let (regex, mut all) = (compiled(pattern, flags)?, Vec::new());
    // Offsets count characters. The last match's start is known in both bytes and characters.
    let mut known = (0, 0);
    for found in regex.captures_iter(text) {
        let found = found.or_else(|why| refuse(why.to_string()))?;
        let Some(whole) = found.get(0).filter(|whole| !flags.contains('n') || !whole.as_str().is_empty()) else {
            continue;
        };
        let offset = |(bytes, letters): (usize, usize), at: usize| {
            text.get(bytes..at).map_or_else(|| text[..at].chars().count(), |between| letters + between.chars().count())
        };
        known = (whole.start(), offset(known, whole.start()));
        let describe = |part: Option<Match>, last: (&str, Json)| -> Json {
            let members = [
                ("offset", part.map_or(Json::Number(-1.0), |part| offset(known, part.start()).into())),
                ("length", part.map_or(0, |part| part.as_str().chars().count()).into()),
                ("string", part.map_or(Json::Null, |part| part.as_str().into())),
                last,
            ];
            Object::from_iter(members.map(|(key, value)| (key.into(), value))).into()
        };
        let groups = found.iter().zip(regex.capture_names()).skip(1);
        let groups = groups.map(|(group, name)| describe(group, ("name", name.map_or(Json::Null, Json::from))));
        all.push(describe(Some(whole), ("captures", groups.collect())));
        if !flags.contains('g') {
            break;
        }
    }
    Ok(Json::Array(all.into()))
}
