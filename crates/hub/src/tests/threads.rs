use super::{Disk, now, ok, refusal};
use crate::{
    Ending,
    threads::{Head, Journal, Sent, Threads},
    words::{self, Query},
};
use std::rc::Rc;
use tabwire_agent::Turn;
use tabwire_models::chat::{Message, Said, ToolCall};
use tabwire_protocol::hub::{Body, ThreadState, ToolCard, ToolState};
use wasm_bindgen_test::wasm_bindgen_test;

/// The threads as a service worker that has just started finds them.
fn restarted(disk: &Rc<Disk>) -> Rc<Threads> {
    disk.writes_left.set(None);
    let threads = ok(Threads::load(disk.clone()));
    ok(threads.adopt_strays());
    threads
}

fn user(journal: &Journal, text: &str) {
    journal.push(Body::User { text: text.into(), attached: vec![], skills: vec![], is_nudge: false }, None, None);
    journal.touch(|_| {});
}

fn reply(journal: &Journal, text: &str, calls: &[&str]) {
    let calls = calls.iter().map(|id| ToolCall { id: id.to_string(), ..ToolCall::default() }).collect();
    let body = Body::Assistant { text: text.into(), is_streaming: false, usage: Default::default(), dollars: None };
    journal.push(body, Some(Sent::Said(Said { text: text.into(), calls, opaque: None })), None);
}

fn card(journal: &Journal, id: &str, tool: &str, state: ToolState) -> ToolCard {
    let card = ToolCard { tool: tool.into(), state, result: format!("result {id}"), ..ToolCard::default() };
    journal.push(Body::Tool(card.clone()), Some(Sent::Call(id.into())), None);
    card
}

fn saved(threads: &Rc<Threads>, messages: u32) -> u64 {
    let journal = threads.create(Head::default());
    (0..messages).for_each(|number| user(&journal, &format!("message {number}")));
    journal.touch(|_| {});
    ok(journal.save());
    journal.id
}

fn history(journal: &Journal) -> Vec<String> {
    let line = |turn: Turn| match turn.message {
        Message::User { text, .. } => text.lines().next().unwrap().to_owned(),
        Message::Assistant(said) => said.text,
        Message::Tool { call_id, text, .. } => format!("{call_id}: {}", text.lines().nth(1).unwrap_or(&text)),
    };
    ok(journal.history(journal.len())).into_iter().map(line).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn opening_reads_as_few_files_however_much_is_stored() {
    let reads = |threads: u32, messages| {
        let disk = Rc::default();
        let store = restarted(&disk);
        (1..threads).for_each(|_| _ = saved(&store, 0));
        let id = saved(&store, messages);
        disk.reads.set(0);
        let store = restarted(&disk);
        assert_eq!((store.list(None, 0, 50).threads[0].id, store.list(None, 0, 50).total), (id, threads));
        let page = ok(ok(store.open(id)).page(None, 40));
        assert_eq!(page.entries.last().map(|entry| entry.seq + 1), Some(messages));
        disk.reads.get()
    };
    assert_eq!(reads(200, 2000), reads(1, 1) + 2);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_kill_in_any_write_leaves_a_thread_with_all_that_was_saved_and_no_gap() {
    for writes in 0..=5 {
        let disk = Rc::default();
        let threads = restarted(&disk);
        let journal = ok(threads.open(saved(&threads, 19)));
        (19..45).for_each(|number| user(&journal, &format!("message {number}")));
        disk.writes_left.set(Some(writes));
        assert_eq!(now(journal.save()).is_ok(), writes == 5);
        let found = history(&ok(restarted(&disk).open(journal.id)));
        let expected: Vec<_> =
            (0..[19, 20, 40, 45, 45, 45][writes as usize]).map(|it| format!("message {it}")).collect();
        assert_eq!(found, expected);
        // A write that only failed is made good by the next.
        ok(journal.save());
        assert_eq!(ok(restarted(&disk).open(journal.id)).len(), 45);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_answer_that_a_full_disk_refuses_shows_as_failed_and_is_stored_later() {
    let disk = Rc::default();
    let threads = restarted(&disk);
    let id = saved(&threads, 1);
    disk.writes_left.set(Some(0));
    let journal = ok(threads.open(id));
    reply(&journal, "The answer", &[]);
    assert!(now(journal.close(&Ending { state: ThreadState::Done, text: "The answer".into() })).is_err());
    drop(journal);
    let page = ok(ok(threads.open(id)).page(None, 9));
    assert_eq!(page.thread.state, ThreadState::Failed);
    assert!(matches!(&page.entries[2].body, Body::Ended { why: Some(why), .. } if why.contains("disk space")));

    disk.writes_left.set(None);
    now(threads.save_owed());
    assert_eq!(history(&ok(restarted(&disk).open(id))), ["message 0", "The answer"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_damaged_file_costs_only_its_own_entries_and_a_newer_one_is_refused() {
    let disk = Rc::default();
    let id = saved(&restarted(&disk), 50);
    let put =
        |name: &str, text: &str| disk.files.borrow_mut().insert(format!("hub/threads/{id}/{name}.json"), text.into());
    put("1", "{\"version\":1,\"data\":[{\"ent");
    let journal = ok(restarted(&disk).open(id));
    assert_eq!((journal.len(), history(&journal).len()), (50, 30));
    put("2", "{\"version\":2}");
    assert!(refusal(restarted(&disk).open(id)).contains("newer tabwire"));
}

#[wasm_bindgen_test(unsupported = test)]
fn the_index_is_rebuilt_and_a_deleted_thread_leaves_nothing() {
    let disk = Rc::default();
    let (kept, gone) = (saved(&restarted(&disk), 3), saved(&restarted(&disk), 30));
    disk.files.borrow_mut().retain(|path, _| !path.starts_with("hub/index"));
    let threads = restarted(&disk);
    let search = |words| ok(threads.search(&Query::new(words).unwrap(), |_| true, 9));
    assert_eq!(search("29 MESSAGE").iter().map(|hit| (hit.thread.id, hit.seq)).collect::<Vec<_>>(), [(gone, Some(29))]);

    let open = ok(threads.open(gone));
    ok(threads.delete(gone));
    user(&open, "late");
    assert!(now(open.save()).is_err());
    assert!(!disk.files.borrow().values().any(|bytes| String::from_utf8_lossy(bytes).contains("message 29")));
    assert_eq!(restarted(&disk).latest(|_| true), [kept]);

    let journal = ok(threads.open(kept));
    user(&journal, "A later word");
    assert_eq!(search("later")[0].excerpt, "A later word");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_run_that_was_cut_off_tells_the_model_what_may_have_landed() {
    let journal = restarted(&Rc::default()).create(Head::default());
    user(&journal, "Order it");
    reply(&journal, "I will", &["a", "b", "c"]);
    card(&journal, "a", "navigate", ToolState::Done);
    user(&journal, "In blue");
    let click = card(&journal, "b", "click", ToolState::Running);
    assert_eq!((ok(journal.settled_end()), ok(journal.mend())), (None, false));
    let unknown = "b: The call was cut off, and may have taken effect. Look at how things stand before repeating it.";
    let not_run = "c: This call was not run, since the run ended first.";
    assert_eq!(history(&journal), ["Order it", "I will", "a: result a", unknown, not_run, "In blue"]);

    card(&journal, "d", "search_tools", ToolState::Done);
    assert!(ok(journal.is_doubtful(&click)));
    card(&journal, "e", "snapshot", ToolState::Done);
    assert!(!ok(journal.is_doubtful(&click)));
}

#[wasm_bindgen_test(unsupported = test)]
fn an_answer_that_was_stored_is_not_asked_for_again() {
    let journal = restarted(&Rc::default()).create(Head::default());
    reply(&journal, "## **Done**", &[]);
    let ending = ok(journal.settled_end()).unwrap();
    assert_eq!(ending, Ending { state: ThreadState::Done, text: "## **Done**".into() });
    ok(journal.close(&ending));
    ok(journal.close(&ending));
    assert_eq!((journal.len(), &*journal.head().thread.preview), (2, "Done"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_summary_stands_for_what_is_before_it() {
    let threads = restarted(&Rc::default());
    let journal = ok(threads.open(saved(&threads, 30)));
    reply(&journal, "kept", &["a"]);
    card(&journal, "a", "read", ToolState::Done);
    journal.notice("", Some(Sent::Summary(Turn::new(30, Message::user("summary")))));
    user(&journal, "next");
    assert_eq!(history(&journal), ["summary", "kept", "a: result a", "next"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_thread_is_named_by_its_first_sentence() {
    for (task, title) in [
        ("\n# Find a tent for two. Then buy it.", "Find a tent for two"),
        ("Hi! /skill:shop Is Dr. Who on?", "Hi! Is Dr. Who on?"),
        ("/skill:weekly-report", "weekly-report"),
        (&"long word ".repeat(9), "long word long word long word long word long word long word…"),
        (&"茶".repeat(61), &format!("{}…", "茶".repeat(60))),
        ("---", "Untitled"),
    ] {
        assert_eq!(words::title(task), title);
    }
}
