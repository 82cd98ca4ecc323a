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

impl Index {
    pub fn expire(&mut self, now: f64) {
        self.0.retain(|file| now - file.used_ms < DAY_MS * if file.is_result { 1.0 } else { NAMED_DAYS });
    }

    /// Applies what a call did. Only this agent's own files are touched, but for old results when all is full.
    pub fn change(&mut self, agent: &str, removed: &[String], kept: Vec<Stored>) -> Result<()> {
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
        index.change("a", &[], vec![file("a", "result3", 300)]).unwrap();
        assert_eq!(names(&index), ["b result0", "a db", "a result2", "a result3"]);
        assert!(matches!(index.change("a", &[], vec![file("a", "result4", 700)]), Err(Error::Full)));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_name_is_the_agents_own() {
        let mut index = Index(vec![file("a", "x", 1), file("b", "x", 1), file("b", "y", 1)]);
        index.change("a", &["y".into()], vec![file("a", "x", 2)]).unwrap();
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
