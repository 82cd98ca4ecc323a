//! One thread. Only its last entries are read and drawn until the person asks for earlier ones.

use super::{
    agents::avatar,
    composer::Composer,
    entries, home, sites,
    state::{Hub, follow},
    threads::state_of,
};
use crate::{kit::*, route, words};
use leptos::prelude::*;
use std::collections::BTreeMap;
use tabwire_protocol::{
    hub::{
        Body, DeleteThread, Entry, HubNews, ReadThread, RenameThread, Thread, ThreadId, ThreadPage, ThreadState,
        Trigger as Start, caller_name,
    },
    panel::{PanelCommand, TabStatus},
};

const FIRST_PAGE: u32 = 30;
const PAGE: u32 = 100;

/// The entries that are on the page, with no gaps.
#[derive(Clone, Copy)]
pub struct Log {
    pub hub: Hub,
    pub id: ThreadId,
    pub thread: Memo<Thread>,
    /// Each has its own signal, so that a streamed word redraws one entry.
    pub entries: RwSignal<BTreeMap<u32, ArcRwSignal<Entry>>>,
    /// The last entry that changed each artifact.
    pub artifacts: RwSignal<BTreeMap<String, u32>>,
}

impl Log {
    fn put(self, entry: Entry) {
        match self.entries.with_untracked(|entries| entries.get(&entry.seq).cloned()) {
            Some(known) if *known.read_untracked() == entry => {}
            Some(known) => known.set(entry),
            None => drop(self.entries.write().insert(entry.seq, ArcRwSignal::new(entry))),
        }
    }

    pub fn span(self) -> Option<(u32, u32)> {
        self.entries.with(|entries| Some((*entries.first_key_value()?.0, *entries.last_key_value()?.0)))
    }

    fn take(self, entries: Vec<Entry>) {
        // After a long break in the news, what is shown may no longer join on.
        if let (Some((_, last)), Some(first)) = (untrack(|| self.span()), entries.first())
            && first.seq > last + 1
        {
            self.entries.write().clear();
        }
        entries.into_iter().for_each(|entry| self.put(entry));
    }

    fn joins(self, seq: u32) -> bool {
        untrack(|| self.span()).map_or(seq == 0, |(first, last)| (first..=last + 1).contains(&seq))
    }

    fn hear(self, news: &HubNews) {
        match news {
            HubNews::Entry { thread, entry } if *thread == self.id && self.joins(entry.seq) => self.put(entry.clone()),
            HubNews::Text { thread, seq, at, text: more } if *thread == self.id => {
                let Some(entry) = self.entries.with_untracked(|entries| entries.get(seq).cloned()) else { return };
                if let Body::Assistant { text, is_streaming: true, .. } = &mut entry.write().body
                    && text.is_char_boundary(*at)
                {
                    text.replace_range(*at.., more);
                }
            }
            _ => {}
        }
    }

    fn show_earlier(self, attempt: Attempt) {
        let Some((first @ 1.., _)) = untrack(|| self.span()) else { return };
        let request = ReadThread { thread: self.id, before: Some(first), limit: PAGE };
        attempt.run("Loading…", self.hub.worker.ask(request), move |page| {
            page.entries.into_iter().for_each(|entry| self.put(entry))
        });
    }
}

/// With `found`, it shows the entries around that one.
pub fn thread(hub: Hub, id: ThreadId, found: Option<u32>) -> AnyView {
    let (known, state) = (RwSignal::new(Thread::default()), RwSignal::new(None));
    let log = Log {
        hub,
        id,
        thread: Memo::new(move |_| known.get()),
        entries: RwSignal::default(),
        artifacts: RwSignal::default(),
    };
    let before = found.map(|seq| seq.saturating_add(FIRST_PAGE / 2));
    let take = move |answer: Result<ThreadPage, String>| {
        state.set(Some(answer.map(|page| {
            known.set(page.thread);
            log.take(page.entries);
        })));
    };
    follow(
        hub.worker,
        move || ReadThread { thread: id, before, limit: FIRST_PAGE },
        take,
        move |news| match news {
            HubNews::Thread(thread) if thread.id == id => known.set(thread.clone()),
            HubNews::ThreadDeleted(gone) if *gone == id => route::go("tasks"),
            news => log.hear(news),
        },
    );
    let state = Memo::new(move |_| state.get());
    live(move || match state.get() {
        None => loading(),
        Some(Err(why)) => {
            page("Thread", "", nothing(), failed(&why, link_with("button", "#/tasks", plain("New task"))))
        }
        Some(Ok(())) => untrack(|| loaded(log, found, before)),
    })
}

fn loaded(log: Log, found: Option<u32>, before: Option<u32>) -> AnyView {
    let attempt = Attempt::default();
    let seqs = Memo::new(move |_| log.entries.with(|entries| entries.keys().copied().collect()));
    let draw = move |seq: u32| {
        let entry = log.entries.with_untracked(|entries| entries.get(&seq).cloned());
        let drawn = entry.map_or_else(nothing, |entry| entries::entry(log, entry));
        block(if found == Some(seq) { "turn found" } else { "turn" }, [drawn])
    };
    let earlier = when(
        move || log.span().is_some_and(|(first, _)| first > 0),
        move || button("quiet", "Show earlier", move || log.show_earlier(attempt)),
    );
    let later = when(
        move || log.span().zip(before).is_some_and(|((_, last), before)| last + 1 >= before),
        move || link_with("button quiet", &format!("#/tasks/{}", log.id), plain("Go to the latest")),
    );
    if found.is_some() {
        reveal(".turn.found", "center");
    }
    let entries =
        block("log", [earlier, fault(attempt.fault), list(seqs, |seq| *seq, draw, nothing), later, block("", [])]);
    let offers = if log.hub.is_panel { sites::chips(log.hub) } else { nothing() };
    let composer = Composer::new(log.hub, Some((log.id, log.thread))).view();
    let dock = block("dock stack", [home::paused(log.hub), tabs_in_use(log), offers, composer]);
    let scrolled = move |event: leptos::ev::Event| {
        // It is reversed, so the position counts down from 0 at the end.
        let list = event_target::<web_sys::Element>(&event);
        if list.scroll_height() + list.scroll_top() < 2 * list.client_height()
            && attempt.fault.read_untracked().is_none()
        {
            log.show_earlier(attempt);
        }
    };
    let entries = view! { <div class="scroll" tabindex="0" role="group" aria-label="Messages" on:scroll=scrolled>{entries}</div> };
    block("thread", [header(log), entries.into_any(), dock])
}

fn header(log: Log) -> AnyView {
    let Log { hub, id, thread, .. } = log;
    let about = live(move || {
        let thread = thread.read();
        let agent = hub.agent(&thread.agent);
        let name = agent.as_ref().map_or_else(
            || plain(&thread.agent),
            |agent| link_with("muted", &format!("#/agents/{}", agent.id), plain(&agent.name)),
        );
        let start = match &thread.trigger {
            Start::User => nothing(),
            Start::Outside(name) => plain(&format!(" · for {name}")),
            Start::Schedule(name) => plain(&format!(" · schedule {name}")),
            Start::Hook(name) => plain(&format!(" · hook {name}")),
            Start::Delegated(parent) => {
                all([plain(" · "), link_with("muted", &format!("#/tasks/{parent}"), plain("delegated"))])
            }
        };
        let titles =
            block("grow", [text_in("h1", "clip", &thread.title), element("p", "muted small clip", [name, start])]);
        all([agent.as_ref().map_or_else(nothing, avatar), titles])
    });
    let state = Memo::new(move |_| thread.with(|thread| (state_of(thread.state), thread.run.is_demo)));
    let state = live(move || {
        let ((tone, state), is_demo) = state.get();
        all([if is_demo { pill(Tone::Warn, "scripted demo") } else { nothing() }, pill(tone, state)])
    });
    Effect::new(move || {
        let thread = thread.read();
        let needs = if thread.state == ThreadState::Waiting { "Needs you: " } else { "" };
        document().set_title(&format!("{needs}{} · tabwire", thread.title));
    });
    on_cleanup(|| document().set_title("tabwire"));
    let is_editing = RwSignal::new(false);
    let editor = move || {
        let title = RwSignal::new(thread.read_untracked().title.clone());
        let rename = move || {
            hub.then(RenameThread { thread: id, title: title.get_untracked() }, move |()| _ = is_editing.try_set(false))
        };
        let delete =
            confirm("Delete", "this thread", "Its run stops, and its messages are gone for good.", move || {
                hub.act(DeleteThread { thread: id })
            });
        all([
            form([field("Title", "", title), block("row end", [submit("Rename")])], rename),
            block("row aside", [delete]),
        ])
    };
    let edit = icon_button(Icon::MORE, "Rename or delete", move || is_editing.set(true));
    let state = view! { <div class="row" role="status">{state}</div> }.into_any();
    element("header", "row", [about, state, edit, dialog("Thread", is_editing, editor)])
}

/// The agent works in background tabs. These bring one forward.
fn tabs_in_use(log: Log) -> AnyView {
    let worker = log.hub.worker;
    let tabs = worker.watch(move |state| {
        let name = caller_name(&log.thread.read().agent, log.id);
        state
            .agents
            .iter()
            .filter(|agent| agent.name.ends_with(&name))
            .flat_map(|agent| agent.tabs.iter().rev().take(3).cloned())
            .collect()
    });
    let chip = move |tab: TabStatus| {
        let name = if tab.title.is_empty() { words::site(&tab.url) } else { &tab.title };
        let content = [icon(Icon::TAB), text_in("span", "clip", &format!("Show {name}"))];
        button_with("chip", all(content), worker.sender(PanelCommand::ShowTab(tab.id)))
    };
    block("row flow chips", [list(tabs, |tab| (tab.id, tab.title.clone()), chip, nothing)])
}
