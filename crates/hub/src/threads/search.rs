//! Searching threads. Each one's messages are copied to a small file when first searched, without the tools' replies.

use super::{AT_ONCE, Threads};
use crate::{errors::Result, ground::document, words::Query};
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use tabwire_engine::stored;
use tabwire_protocol::{
    hub::{Body, Thread, ThreadHit, ThreadId},
    register::THREAD_INDEX,
};

#[derive(Default, Serialize, Deserialize)]
struct Words {
    /// The thread's `updated_ms` when this was made.
    as_of_ms: u64,
    messages: Vec<(u32, String)>,
}
document!(Words, "threads", THREAD_INDEX);

pub(super) fn path(id: ThreadId) -> String {
    format!("{}/words/{id}.json", THREAD_INDEX.name)
}

impl Threads {
    pub async fn search(self: &Rc<Self>, query: &Query, fits: impl Fn(&Thread) -> bool, most: usize) -> Vec<ThreadHit> {
        let mut hits = Vec::new();
        for ids in self.latest(fits).chunks(AT_ONCE) {
            hits.extend(join_all(ids.iter().map(|id| self.hit(query, *id))).await.into_iter().flatten());
            if hits.len() >= most {
                break;
            }
        }
        hits.truncate(most);
        hits
    }

    async fn hit(self: &Rc<Self>, query: &Query, id: ThreadId) -> Option<ThreadHit> {
        let thread = self.get(id).ok()?;
        // A thread that cannot be read is still found by its title.
        let messages = self.messages(&thread).await.unwrap_or_default();
        let found = messages.iter().find_map(|(seq, text)| Some((Some(*seq), query.excerpt(text)?)));
        let (seq, excerpt) = found.or_else(|| query.excerpt(&thread.title).map(|_| (None, thread.preview.clone())))?;
        Some(ThreadHit { thread, seq, excerpt })
    }

    async fn messages(self: &Rc<Self>, thread: &Thread) -> Result<Vec<(u32, String)>> {
        let (files, path) = (self.ground.files(), path(thread.id));
        let copy = stored::load_file::<Words>(files, &path).await?;
        if let Some(words) = copy.filter(|words| words.as_of_ms == thread.updated_ms) {
            return Ok(words.messages);
        }
        let entries = self.open(thread.id).await?.read(0..u32::MAX).await?;
        let messages = entries.into_iter().filter_map(|stored| match stored.entry.body {
            Body::User { text, .. } | Body::Assistant { text, .. } if !text.is_empty() => {
                Some((stored.entry.seq, text))
            }
            _ => None,
        });
        let words = Words { as_of_ms: thread.updated_ms, messages: messages.collect() };
        if !thread.state.is_live() && self.get(thread.id).is_ok() {
            stored::save_file(files, &path, &words).await?;
        }
        Ok(words.messages)
    }
}
