//! The list of threads, a page at a time, and the search through them.

use super::{
    markdown::unmarked,
    state::{Hub, follow},
};
use crate::{kit::*, words};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use std::cmp::Reverse;
use tabwire_protocol::hub::{
    HubNews, ListThreads, SearchThreads, Thread, ThreadHit, ThreadId, ThreadList, ThreadState,
};

const FIRST_PAGE: u32 = 20;
const RECENT: usize = 3;
const PAGE: u32 = 100;
const TYPING_PAUSE_MS: u32 = 120;

/// The latest threads, kept up to date.
#[derive(Clone, Copy)]
pub struct Threads {
    hub: Hub,
    agent: StoredValue<Option<String>>,
    shown: RwSignal<Option<Result<Vec<Thread>, String>>>,
    /// How many may be shown. New ones push old ones out.
    room: StoredValue<u32>,
    has_more: RwSignal<bool>,
    again: Trigger,
}

impl Threads {
    /// With `agent`, only that one's.
    pub fn follow(hub: Hub, agent: Option<String>) -> Self {
        let this = Self {
            hub,
            agent: StoredValue::new(agent),
            shown: RwSignal::new(None),
            room: StoredValue::new(FIRST_PAGE),
            has_more: RwSignal::new(false),
            again: Trigger::new(),
        };
        let request = move || {
            this.again.track();
            ListThreads { agent: this.agent.get_value(), offset: 0, limit: this.room.get_value().min(200) }
        };
        let take = move |answer: Result<ThreadList, String>| {
            this.has_more.set(answer.as_ref().is_ok_and(|list| list.total as usize > list.threads.len()));
            this.shown.set(Some(answer.map(|list| list.threads)));
        };
        follow(hub.worker, request, take, move |news| match news {
            HubNews::Thread(thread) if this.agent.read_value().as_ref().is_none_or(|agent| *agent == thread.agent) => {
                this.change(thread.id, Some(thread.clone()));
            }
            HubNews::ThreadDeleted(id) => this.change(*id, None),
            _ => {}
        });
        this
    }

    fn count(self) -> u32 {
        self.shown.with_untracked(|shown| shown.iter().flatten().map(Vec::len).sum::<usize>() as u32)
    }

    fn change(self, id: ThreadId, now: Option<Thread>) {
        if let Some(Ok(threads)) = &mut *self.shown.write() {
            threads.retain(|thread| thread.id != id);
            threads.extend(now);
            threads.sort_by_key(|thread| Reverse((thread.updated_ms, thread.id)));
            if threads.len() > self.room.get_value() as usize {
                threads.pop();
                self.has_more.set(true);
            }
        }
    }

    fn show_more(self) {
        let request = ListThreads { agent: self.agent.get_value(), offset: self.count(), limit: PAGE };
        self.hub.then(request, move |more| {
            self.shown.try_update(|shown| {
                let Some(Ok(threads)) = shown else { return };
                let is_new = |thread: &Thread| threads.iter().all(|known| known.id != thread.id);
                let new: Vec<_> = more.threads.into_iter().filter(is_new).collect();
                threads.extend(new);
                self.room.set_value(FIRST_PAGE.max(threads.len() as u32));
                self.has_more.set(more.total as usize > threads.len());
            });
        });
    }

    /// It keeps its last state once it has left the list.
    fn one(self, id: ThreadId) -> Memo<Thread> {
        Memo::new(move |before: Option<&Thread>| {
            let now = self.shown.with(|shown| shown.iter().flatten().flatten().find(|thread| thread.id == id).cloned());
            now.or_else(|| before.cloned()).unwrap_or_default()
        })
    }

    /// `row` is drawn once for each thread, and follows its changes itself.
    pub fn view(
        self,
        row: impl Fn(Memo<Thread>) -> AnyView + Copy + Send + Sync + 'static,
        none: fn() -> AnyView,
    ) -> AnyView {
        let state = Memo::new(move |_| {
            self.shown.with(|shown| shown.as_ref().map(|shown| shown.as_ref().map(drop).map_err(String::clone)))
        });
        let ids = Memo::new(move |_| {
            self.shown.with(|shown| shown.iter().flatten().flatten().map(|thread| thread.id).collect())
        });
        let draw = move |id: ThreadId| row(self.one(id));
        let more = move || button("quiet", "Show more", move || self.show_more());
        live(move || match state.get() {
            None => loading(),
            Some(Err(why)) => failed(&why, button("", "Try again", move || self.again.notify())),
            Some(Ok(())) => all([list(ids, |id| *id, draw, none), when(move || self.has_more.get(), more)]),
        })
    }
}

pub fn state_of(state: ThreadState) -> (Tone, &'static str) {
    match state {
        ThreadState::Running => (Tone::Good, "working"),
        ThreadState::Waiting => (Tone::Warn, "needs you"),
        ThreadState::Done => (Tone::Neutral, "done"),
        ThreadState::Stopped => (Tone::Neutral, "stopped"),
        ThreadState::Failed => (Tone::Bad, "failed"),
    }
}

/// A thread with the start of its last answer.
pub fn line(thread: Memo<Thread>) -> AnyView {
    let content = live(move || {
        let thread = thread.read();
        let (tone, state) = state_of(thread.state);
        let titles =
            [text_in("strong", "clip", &thread.title), text_in("span", "muted small clip", &unmarked(&thread.preview))];
        let mark = if thread.state == ThreadState::Done { nothing() } else { pill(tone, state) };
        let end = [mark, text_in("span", "muted small", &words::day_or_time(thread.updated_ms))];
        all([element("span", "grow stack tight", titles), all(end)])
    });
    link_with("row line", &format!("#/tasks/{}", thread.read_untracked().id), content)
}

/// For the hub's first page: whatever is under way, then the latest.
pub fn recent(latest: Threads) -> AnyView {
    let ids = Memo::new(move |_| {
        let shown = latest.shown.read();
        let mut threads: Vec<_> = shown.iter().flatten().flatten().collect();
        threads.sort_by_key(|thread| (thread.state != ThreadState::Waiting, !thread.state.is_live()));
        threads
            .iter()
            .enumerate()
            .filter(|(at, thread)| *at < RECENT || thread.state.is_live())
            .map(|(_, thread)| thread.id)
            .collect::<Vec<_>>()
    });
    let section = move || {
        let lines = list(ids, |id| *id, move |id| line(latest.one(id)), nothing);
        element("section", "stack", [text_in("h2", "caption", "Latest"), block("card rows", [lines])])
    };
    when(move || !ids.read().is_empty(), section)
}

/// The sidebar's list.
pub fn threads(hub: Hub, latest: Threads, route: Memo<String>) -> AnyView {
    let query = RwSignal::new(String::new());
    let row = move |thread: Memo<Thread>| {
        let own = format!("tasks/{}", thread.read_untracked().id);
        let href = format!("#/{own}");
        let is_current = Memo::new(move |_| {
            route.with(|route| route.strip_prefix(&own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
        });
        let content = live(move || {
            let thread = thread.read();
            let end = match (thread.state, state_of(thread.state)) {
                (ThreadState::Done, _) => text_in("span", "muted small", &words::day_or_time(thread.updated_ms)),
                (_, (tone, state)) => pill(tone, state),
            };
            all([text_in("span", "grow clip", &thread.title), end])
        });
        nav_link(&href, is_current, content)
    };
    let is_searching = Memo::new(move |_| !query.read().trim().is_empty());
    let body = live(move || match is_searching.get() {
        true => untrack(|| hits(hub, query)),
        false => latest.view(row, || empty("No threads yet", "Each task becomes one.")),
    });
    all([search("Search threads", query), block("threads", [body])])
}

fn hits(hub: Hub, query: RwSignal<String>) -> AnyView {
    let found = load(move || {
        let asked = query.get();
        async move {
            TimeoutFuture::new(TYPING_PAUSE_MS).await;
            if query.try_get_untracked().as_ref() != Some(&asked) {
                return Ok(None);
            }
            hub.worker.ask(SearchThreads { query: asked }).await.map(Some)
        }
    });
    let hit = |ThreadHit { thread, seq, excerpt }| {
        let href = format!("#/tasks/{}{}", thread.id, seq.map(|seq| format!("/{seq}")).unwrap_or_default());
        link_with(
            "nav-link hit",
            &href,
            all([text_in("span", "clip", &thread.title), text_in("span", "muted small excerpt", &unmarked(&excerpt))]),
        )
    };
    found.view(move |hits| match hits {
        None => loading(),
        Some(hits) if hits.is_empty() => empty("Nothing found", "Titles and messages are searched for every word."),
        Some(hits) => all(hits.into_iter().map(hit)),
    })
}
