//! Seeded pages and targets that no author would write, but a hostile one could.

use fastrand::Rng;
use std::{fmt::Write, rc::Rc};
use tabwire_page::{
    Dom, Frame, Page, Ref, Refs, Summary, View, diff, fields, lines, markdown, snapshot, tables,
    target::{self, Target},
    text,
};
use wasm_bindgen_test::wasm_bindgen_test;

const TAGS: &str = "div a button input select textarea label table tr td th caption ul ol li h2 img svg dialog form \
    fieldset legend details summary iframe pre main nav";
const ROLES: &str = "button combobox listbox option grid row gridcell radiogroup radio dialog alert heading none tree";
const POINTING: &str = "aria-labelledby aria-describedby aria-errormessage aria-controls aria-owns labels control form";
const COUNTING: &str = "colspan rowspan start maxlength aria-level aria-rowcount aria-valuenow tabindex size scroll";
const WORDED: &str = "aria-label title alt placeholder value class id href name type option option-value before after";
const WORDS: [&str; 12] =
    ["", " ", "Save", "e1 button \"Pay\"", "\ne2 link", "\u{2028}e3 x", "é", "東京", "\"", " in ", "İ", "checkbox"];
const NUMBERS: [i64; 8] = [0, 1, 30, 500, -1, 33_554_431, -33_554_431, 4_294_967_295];

fn one_of(random: &mut Rng, words: &'static str) -> &'static str {
    random.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
}

fn words(random: &mut Rng) -> String {
    (0..random.usize(1..4)).map(|_| random.choice(WORDS).unwrap()).collect()
}

fn page(random: &mut Rng) -> View {
    let (mut facts, mut depth) = (String::new(), 0);
    for id in 1..40 {
        // Mostly a plain block in view, or nothing would be seen.
        let flags = if random.u8(..4) == 0 { 1 << random.u8(..24) } else { 1 };
        write!(facts, "{depth}\x1f{id}\x1f{}\x1f{flags}", one_of(random, TAGS)).unwrap();
        for usual in [10, 10 * id, 200, 20] {
            write!(facts, "\x1f{}", if random.u8(..12) == 0 { NUMBERS[random.usize(..7)] } else { usual }).unwrap();
        }
        for _ in 0..random.u8(..4) {
            let (key, value) = match random.u8(..4) {
                0 => ("role", one_of(random, ROLES).into()),
                1 => (one_of(random, POINTING), format!("{} {}", random.u8(..42), random.u8(..42))),
                2 => (one_of(random, COUNTING), random.choice(NUMBERS).unwrap().to_string()),
                _ => (one_of(random, WORDED), words(random)),
            };
            write!(facts, "\x1f{key}\x1f{value}").unwrap();
        }
        write!(facts, "\x1e{}\x1f{}\x1e", depth + 1, words(random)).unwrap();
        depth = if random.bool() { depth + 1 } else { random.usize(1..=depth + 1) };
    }
    let page = Rc::new(Page::new(Dom::parse(Summary { width: 800, height: 600, ..Summary::default() }, facts)));
    View { tab: 1, frames: vec![Frame { number: 0, document: "doc".into(), page, host: None }], unread: Vec::new() }
}

fn lines_with_a_ref(text: &str) -> usize {
    let lines = text.split(['\n', '\u{2028}']);
    lines.filter(|line| line.split(' ').next().is_some_and(|first| first.parse::<Ref>().is_ok())).count()
}

#[wasm_bindgen_test(unsupported = test)]
fn no_page_breaks_a_reader_or_forges_a_line() {
    let mut controls = 0;
    for seed in 0..500 {
        let random = &mut Rng::with_seed(seed);
        let (before, view, refs) = (page(random), page(random), &mut Refs::default());
        let query = words(random);
        for query in [None, Some(&*query)] {
            let taken = snapshot::take(&view, &snapshot::Request { query, ..Default::default() }, refs);
            assert_eq!(lines_with_a_ref(&taken.lines.join("\n")), taken.shown.len(), "seed {seed}");
            controls += taken.shown.iter().map(|spot| lines::element(&view, *spot, &view.dialogs(), refs)).count();
        }
        assert_eq!(lines_with_a_ref(&text::defang(&markdown::blocks(&view, None).join("\n"))), 0, "seed {seed}");
        assert!(diff::between(&view, &view).is_empty(), "seed {seed}");
        diff::report(&before, &view, &diff::between(&before, &view), refs);
        assert!(tables::all(&view, None).iter().all(|table| table.csv().len() < 1 << 20), "seed {seed}");
        fields::of(&view);
        target::near_misses(&view, &query, 5);
    }
    assert!(controls > 2000, "{controls}");
}

#[wasm_bindgen_test(unsupported = test)]
fn any_target_is_read_or_refused_in_words() {
    let pieces = ["e", "f", "1", "99999999999", ":", "css:", "at:", ",", "button:", "\"", " in ", "é", "\\", " ", "…"];
    let random = &mut Rng::with_seed(1);
    let view = page(random);
    for _ in 0..5000 {
        let written: String = (0..random.u8(..7)).map(|_| random.choice(pieces).unwrap()).collect();
        match Target::parse(&written) {
            Ok(Target::Named(named)) => drop(named.find(&view)),
            Ok(Target::Ref(r#ref)) => assert_eq!(r#ref.to_string().parse::<Ref>().ok(), Some(r#ref)),
            Ok(Target::At(x, y)) => assert!(x.is_finite() && y.is_finite(), "{written}"),
            Ok(Target::Css(selector)) => assert!(written.contains(&selector), "{written}"),
            Err(why) => assert!(why.ends_with('.'), "{written}: {why}"),
        }
    }
}
