//! Searching threads. A search copies their messages, without the tools' replies, into a few files for the next.

use super::{AT_ONCE, SHARDS, Threads};
use crate::{errors::Result, ground::document, words::Query};
use futures::future::{join_all, try_join_all};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};
use tabwire_engine::stored;
use tabwire_protocol::{
    hub::{Body, Thread, ThreadHit, ThreadId},
    register::THREAD_INDEX,
};

#[derive(Serialize, Deserialize)]
struct Words {
    /// The thread's `updated_ms` when this was made, unless it was running.
    as_of_ms: Option<u64>,
    messages: Vec<(u32, String)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct WordShard(BTreeMap<ThreadId, Words>);
document!(WordShard, "threads", THREAD_INDEX);

fn shard_of(id: ThreadId) -> usize {
    (id % SHARDS) as usize
}

fn path(shard: usize) -> String {
    format!("{}/words-{shard}.json", THREAD_INDEX.name)
}

fn hit(query: &Query, thread: Thread, words: Option<&Words>) -> Option<ThreadHit> {
    let mut messages = words.into_iter().flat_map(|words| &words.messages);
    let found = messages.find_map(|(seq, text)| Some((Some(*seq), query.excerpt(text)?)));
    let (seq, excerpt) = found.or_else(|| query.excerpt(&thread.title).map(|_| (None, thread.preview.clone())))?;
    Some(ThreadHit { thread, seq, excerpt })
}

impl Threads {
    pub async fn search(
        self: &Rc<Self>,
        query: &Query,
        fits: impl Fn(&Thread) -> bool,
        most: usize,
    ) -> Result<Vec<ThreadHit>> {
        let mut shards = self.words.lock().await;
        if shards.is_empty() {
            *shards = try_join_all((0..SHARDS as usize).map(|shard| self.read_words(shard))).await?;
        }
        let (mut hits, mut changed) = (Vec::new(), BTreeSet::new());
        for ids in self.latest(fits).chunks(AT_ONCE) {
            let threads: Vec<_> = ids.iter().filter_map(|id| self.get(*id).ok()).collect();
            let is_stale = |thread: &&Thread| {
                shards[shard_of(thread.id)].0.get(&thread.id).and_then(|words| words.as_of_ms)
                    != Some(thread.updated_ms)
            };
            let copies = join_all(threads.iter().filter(is_stale).map(|thread| self.copy_words(thread))).await;
            // A thread that cannot be read is still found by its title.
            for (id, words) in copies.into_iter().flatten() {
                changed.extend(words.as_of_ms.map(|_| shard_of(id)));
                shards[shard_of(id)].0.insert(id, words);
            }
            hits.extend(threads.into_iter().filter_map(|thread| {
                let words = shards[shard_of(thread.id)].0.get(&thread.id);
                hit(query, thread, words)
            }));
            if hits.len() >= most {
                break;
            }
        }
        for shard in changed {
            // A full disk is no reason to withhold the hits.
            let _ = stored::save_file(self.ground.files(), &path(shard), &shards[shard]).await;
        }
        hits.truncate(most);
        Ok(hits)
    }

    async fn read_words(&self, shard: usize) -> Result<WordShard> {
        Ok(stored::load_file(self.ground.files(), &path(shard)).await?.unwrap_or_default())
    }

    async fn copy_words(self: &Rc<Self>, thread: &Thread) -> Result<(ThreadId, Words)> {
        let entries = self.open(thread.id).await?.read(0..u32::MAX).await?;
        let messages = entries.into_iter().filter_map(|stored| match stored.entry.body {
            Body::User { text, .. } | Body::Assistant { text, .. } if !text.is_empty() => {
                Some((stored.entry.seq, text))
            }
            _ => None,
        });
        let as_of_ms = (!thread.state.is_live()).then_some(thread.updated_ms);
        Ok((thread.id, Words { as_of_ms, messages: messages.collect() }))
    }

    pub(super) async fn forget_words(&self, id: ThreadId) -> Result<()> {
        let mut shards = self.words.lock().await;
        if let Some(shard) = shards.get_mut(shard_of(id)) {
            shard.0.remove(&id);
        }
        let mut stored = self.read_words(shard_of(id)).await?;
        if stored.0.remove(&id).is_some() {
            stored::save_file(self.ground.files(), &path(shard_of(id)), &stored).await?;
        }
        Ok(())
    }
}
