//! Which agent keeps which files, and for how long.

use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};

pub const AGENT_BYTES: u64 = 1 << 30;
pub const AGENT_FILES: usize = 1000;
const ALL_BYTES: u64 = 4 << 30;
const ALL_FILES: usize = 10_000;
const DAY_MS: f64 = 86_400_000.0;
const NAMED_DAYS: f64 = 30.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    pub agent: String,
    pub name: String,
    /// The file that holds its bytes, which never change.
    pub blob: String,
    pub bytes: u64,
    pub modified_ms: f64,
    pub used_ms: f64,
    /// An output that nobody asked to keep. It lasts a day, and makes way for others.
    pub is_result: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Index(pub Vec<Stored>);

/// What a call did to its agent's folder.
#[derive(Default)]
pub struct Changes {
    pub removed: Vec<String>,
    pub kept: Vec<Stored>,
    /// The blobs that it read.
    pub used: Vec<String>,
    /// For each name that the module itself wrote, the blob that the call found there.
    pub found: Vec<(String, Option<String>)>,
}

impl Index {
    pub fn expire(&mut self, now: f64) {
        self.0.retain(|file| now - file.used_ms < DAY_MS * if file.is_result { 1.0 } else { NAMED_DAYS });
    }

    /// Applies what a call did. Only this agent's own files are touched, but for old results when all is full.
    pub fn change(&mut self, agent: &str, Changes { removed, kept, used, found }: Changes, now: f64) -> Result<()> {
        let blob_at =
            |name: &str| self.0.iter().find(|file| file.agent == agent && file.name == name).map(|file| &file.blob);
        if let Some((name, _)) = found.iter().find(|(name, blob)| blob_at(name) != blob.as_ref()) {
            return Err(Error::Conflict(name.clone()));
        }
        self.0.iter_mut().filter(|file| used.contains(&file.blob)).for_each(|file| file.used_ms = now);
        let is_replaced = |name: &String| removed.contains(name) || kept.iter().any(|new| new.name == *name);
        self.0.retain(|file| file.agent != agent || !is_replaced(&file.name));
        let fresh = kept.len();
        self.0.extend(kept);
        for (owner, most_bytes, most_files) in [(Some(agent), AGENT_BYTES, AGENT_FILES), (None, ALL_BYTES, ALL_FILES)] {
            let counts = |file: &&Stored| owner.is_none_or(|owner| file.agent == owner);
            while self.0.iter().filter(counts).map(|file| file.bytes).sum::<u64>() > most_bytes
                || self.0.iter().filter(counts).count() > most_files
            {
                let oldest = self.0[..self.0.len() - fresh].iter().position(|file| file.is_result && counts(&file));
                self.0.remove(oldest.ok_or(Error::Full)?);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn file(agent: &str, name: &str, mebibytes: u64) -> Stored {
        let (agent, blob, is_result) = (agent.into(), name.into(), name.starts_with("result"));
        Stored { agent, name: name.into(), blob, bytes: mebibytes << 20, modified_ms: 0.0, used_ms: 0.0, is_result }
    }

    fn keeping(file: Stored) -> Changes {
        Changes { kept: vec![file], ..Changes::default() }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_call_cannot_undo_what_another_wrote_meanwhile() {
        let mut index = Index(vec![file("a", "db", 1)]);
        let edit = |blob: &str| Changes {
            found: vec![("db".into(), Some("db".into()))],
            ..keeping(Stored { blob: blob.into(), ..file("a", "db", 1) })
        };
        index.change("a", edit("first"), 0.0).unwrap();
        assert!(matches!(index.change("a", edit("second"), 0.0), Err(Error::Conflict(_))));
        assert_eq!(index.0[0].blob, "first");
    }

    fn names(index: &Index) -> Vec<String> {
        index.0.iter().map(|file| format!("{} {}", file.agent, file.name)).collect()
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn old_results_make_way_and_named_files_never_do() {
        let mut index = Index(vec![
            file("b", "result0", 900),
            file("a", "db", 400),
            file("a", "result1", 300),
            file("a", "result2", 300),
        ]);
        index.change("a", keeping(file("a", "result3", 300)), 0.0).unwrap();
        assert_eq!(names(&index), ["b result0", "a db", "a result2", "a result3"]);
        assert!(matches!(index.change("a", keeping(file("a", "result4", 700)), 0.0), Err(Error::Full)));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_name_is_the_agents_own() {
        let mut index = Index(vec![file("a", "x", 1), file("b", "x", 1), file("b", "y", 1)]);
        index.change("a", Changes { removed: vec!["y".into()], ..keeping(file("a", "x", 2)) }, 0.0).unwrap();
        assert_eq!(names(&index), ["b x", "b y", "a x"]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn results_last_a_day_and_named_files_a_month() {
        let mut index = Index(vec![file("a", "db", 1), file("a", "result1", 1)]);
        index.expire(DAY_MS);
        assert_eq!(names(&index), ["a db"]);
        index.expire(DAY_MS * NAMED_DAYS);
        assert!(index.0.is_empty());
    }
}
