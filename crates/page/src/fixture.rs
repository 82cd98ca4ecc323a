//! Builds pages for tests from an outline, and tests what an agent reads of them.

use crate::{
    Dom, Flag, Frame, Page, Ref, Refs, Summary, View, diff, lines, markdown, snapshot, tables, target::Target,
};
use std::rc::Rc;
use wasm_bindgen_test::wasm_bindgen_test;

/// One node a line, indented by depth: `ID tag flag key=value`, or `'text`. Each element is a block in view.
fn facts(outline: &str) -> String {
    let record = |line: &str| {
        let (depth, line) = (line.len() - line.trim_start().len(), line.trim_start());
        if let Some(text) = line.strip_prefix('\'') {
            return format!("{depth}\x1f{text}\x1e");
        }
        let words: Vec<_> = line.split(' ').collect();
        let named =
            [("pruned", Flag::Pruned), ("added", Flag::Added), ("secret", Flag::Secret), ("restless", Flag::Restless)];
        let flags = named
            .iter()
            .filter(|(name, _)| words.contains(name))
            .fold(Flag::Block as u32, |all, (_, flag)| all | *flag as u32);
        let pairs: String = words
            .iter()
            .filter_map(|word| word.split_once('='))
            .map(|(key, value)| format!("\x1f{key}\x1f{value}"))
            .collect();
        format!("{depth}\x1f{}\x1f{}\x1f{flags}\x1f0\x1f0\x1f100\x1f20{pairs}\x1e", words[0], words[1])
    };
    outline.lines().map(record).collect()
}

fn view_of(facts: String, pruned: bool) -> View {
    let summary = Summary { width: 800, height: 600, pruned, ..Summary::default() };
    let page = Rc::new(Page::new(Dom::parse(summary, facts)));
    View { tab: 1, frames: vec![Frame { number: 0, document: "doc".into(), page, host: None }], unread: Vec::new() }
}

fn view(outline: &str) -> View {
    view_of(facts(outline), outline.contains("pruned"))
}

fn look(view: &View, refs: &mut Refs) -> Vec<String> {
    snapshot::take(view, &snapshot::Request::default(), refs).lines
}

fn changes(before: &str, after: &str) -> Vec<String> {
    let (before, after, mut refs) = (view(before), view(after), Refs::default());
    look(&before, &mut refs);
    diff::report(&before, &after, &diff::between(&before, &after), &mut refs)
}

fn rows(first: &str, second: &str) -> View {
    view(&format!("1 ul\n 2 li\n  '{first}\n  3 button\n   'Delete\n 4 li\n  '{second}\n  5 button\n   'Delete"))
}

#[wasm_bindgen_test(unsupported = test)]
fn an_untied_label_is_found_after_its_field_or_behind_a_note() {
    let nearby = |outline| crate::fields::of(&view(outline)).fields.into_iter().map(|it| it.nearby).collect::<Vec<_>>();
    let floating = "1 form\n 2 div\n  3 input\n  4 label\n   'Nickname\n 5 div\n  6 input\n  7 label\n   'Email";
    assert_eq!(nearby(floating), ["Nickname", "Email"]);
    let flat = "1 form\n 2 label\n  'Nickname\n 3 input\n 4 label\n  'Email\n 5 input";
    assert_eq!(nearby(flat), ["Nickname", "Email"]);
    let noted = |note| format!("1 form\n 2 p\n  'Password:\n 3 p\n  '{note}\n 4 input");
    let (note, question) = (noted("It must have six letters or more"), noted("What was the name of your first pet?"));
    assert_eq!([nearby(&note), nearby(&question)], [["Password:"], ["What was the name of your first pet?"]]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_box_takes_the_text_that_is_wrapped_with_it() {
    let nearby = |outline| crate::fields::of(&view(outline)).fields.into_iter().map(|it| it.nearby).collect::<Vec<_>>();
    let above = "1 form\n 2 div\n  3 label\n   'News\n  4 input type=checkbox\n 5 div\n  6 label\n   'Terms\n  7 input type=checkbox";
    let beside = "1 form\n 2 input type=checkbox\n 'News\n 3 input type=checkbox\n 'Terms";
    assert_eq!([nearby(above), nearby(beside)], [["News", "Terms"]; 2]);
}

#[wasm_bindgen_test(unsupported = test)]
fn rewording_changes_what_is_read_and_nothing_else() {
    let page = |word| facts(&format!("100 p\n 'Pay {word} now\n 2 input value={word} maxlength=100"));
    assert_eq!(crate::reworded(&page("100"), |words| *words = words.replace("100", "x")), page("x"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_ref_stays_with_its_record_and_no_other() {
    let mut refs = Refs::after(40);
    let buttons = |lines: Vec<String>| lines.into_iter().filter(|line| line.starts_with('e')).collect::<Vec<_>>();
    let first = buttons(look(&rows("draft", "budget"), &mut refs));
    assert_eq!(first, [r#"e41 button "Delete" in "draft""#, r#"e42 button "Delete" in "budget""#]);
    assert_eq!(buttons(look(&rows("draft", "budget"), &mut refs)), first);
    assert_eq!(buttons(look(&rows("draft", "photos"), &mut refs))[1], r#"e43 button "Delete" in "photos""#);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_name_follows_the_order_of_the_spec() {
    let page = "1 form\n 2 span\n  'Pay\n 3 button aria-labelledby=2 aria-label=No\n 4 label control=5\n  'PIN\n 5 input labels=4 secret value=* placeholder=No\n 6 a href=/x title=Home";
    let lines = look(&view(page), &mut Refs::default());
    assert_eq!(lines[1..], [r#"e1 button "Pay""#, r#"e2 textbox "PIN" password filled"#, r#"e3 link "Home""#]);
}

#[wasm_bindgen_test(unsupported = test)]
fn what_a_look_skipped_is_neither_new_nor_gone() {
    let (near, far) = ("1 body\n 2 div\n  3 button\n   'Far", "1 body\n 2 div pruned");
    assert!(changes(near, far).is_empty());
    assert!(changes(far, near).is_empty());
    assert_eq!(changes(far, &near.replace("button", "button added")), [r#"+ e1 button "Far""#]);
    assert_eq!(changes(near, "1 body\n 2 div"), [r#"- e1 button "Far""#]);
}

#[wasm_bindgen_test(unsupported = test)]
fn ticking_digits_and_redrawn_text_are_no_news_but_a_repeated_alert_is() {
    assert!(changes("1 p\n 'Price 10", "1 p restless\n 'Price 11").is_empty());
    assert_eq!(changes("1 p\n 'Price 10", "1 p restless\n 'Sold out"), [r#"~ text "Sold out""#]);
    assert!(changes("1 body\n 2 p\n  'Hello", "1 body\n 3 p\n  'Hello").is_empty());
    assert_eq!(changes("1 body\n 2 p role=alert\n  'No", "1 body\n 3 p role=alert\n  'No"), [r#"+ alert "No""#]);
}

#[wasm_bindgen_test(unsupported = test)]
fn targets_are_read_as_they_are_written() {
    let named = |written| match Target::parse(written) {
        Ok(Target::Named(named)) => (named.role, named.name, named.context),
        other => panic!("{other:?}"),
    };
    assert_eq!(Target::parse("f0:e12"), Ok(Target::Ref(Ref { frame: 0, number: 12 })));
    assert_eq!(
        named(r#"button:"Say \"hi\"" in "Ada""#),
        (Some("button".into()), "Say \"hi\"".into(), Some("Ada".into()))
    );
    assert_eq!(named("Sign in now: free"), (None, "Sign in now: free".into(), None));
    assert!(Target::parse("at:1").is_err() && Target::parse(" ").is_err());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_table_spreads_its_spans_and_exports_no_formula() {
    let page = "20 body\n 1 table\n  2 tr\n   3 th\n    'Who\n   4 th\n    'Note\n  5 tr\n   6 td rowspan=2\n    'Ada, B\n   7 td\n    '@cmd\n  8 tr\n   9 td\n    '-5.5";
    assert_eq!(tables::all(&view(page), None)[0].csv(), "Who,Note\n\"Ada, B\",'@cmd\n\"Ada, B\",-5.5\n");
}

#[wasm_bindgen_test(unsupported = test)]
fn damaged_facts_give_no_panic_and_no_forged_line() {
    let sound = facts(
        "1 body\n 2 dialog aria-labelledby=3\n  3 h1 aria-labelledby=2\n   'é e9 link\n  4 select option=s-A option-value=a labels=4\n 5 table\n  6 tr\n   7 th colspan=9\n    8 textarea value=x\n 9 div cursor=pointer scroll=1 before=i\"a\"\n  10 ol start=7\n   11 li\n    'x",
    );
    let mut source = fastrand::Rng::with_seed(1);
    let mut random = |below: usize| source.usize(..below);
    for _ in 0..400 {
        let mut chars: Vec<char> = sound.chars().collect();
        for _ in 0..1 + random(6) {
            let at = random(chars.len());
            chars[at] = ['\x1e', '\x1f', '0', '1', '9', '-', '\n', 'é'][random(8)];
        }
        let (damaged, whole, mut refs) =
            (view_of(chars.into_iter().collect(), true), view_of(sound.clone(), false), Refs::default());
        let taken = snapshot::take(&damaged, &snapshot::Request::default(), &mut refs);
        let starts_with_ref = |line: &&str| line.split(' ').next().is_some_and(|first| first.parse::<Ref>().is_ok());
        assert_eq!(taken.lines.join("\n").lines().filter(starts_with_ref).count(), taken.shown.len());
        diff::report(&whole, &damaged, &diff::between(&whole, &damaged), &mut refs);
        markdown::blocks(&damaged, None);
        crate::fields::of(&damaged);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_long_list_of_options_is_folded() {
    assert_eq!(lines::folded(&["Spain", "Korea, South"], 40), r#"Spain, "Korea, South""#);
    assert_eq!(lines::folded(&["Spain"; 50], 45), "Spain, Spain +48");
}
