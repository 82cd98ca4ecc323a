//! The latest runs of each schedule, hook and script.

use crate::{Shop, shelf::Item};
use serde::{Deserialize, Serialize};
use std::hash::{DefaultHasher, Hash, Hasher};
use tabwire_page::text;
use tabwire_protocol::{
    ErrorCode, ToolError,
    automation::{AutomationChanged, Run, RunStatus},
    register::{self, Kept},
};

const KEPT_RUNS: usize = 25;
const KEPT_CHARS: usize = 3000;
const CUT_OFF: &str = "The browser or the extension stopped during this run, or its end could not be stored. It was not \
                       begun again, though a task goes on in its thread.";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct History {
    pub id: String,
    /// Newest first.
    runs: Vec<Run>,
    /// When the latest runs began, newest first, for the rate limit.
    pub starts: Vec<f64>,
    /// Of the last result, whole.
    digest: Option<String>,
    /// The runs that this worker began. Any other that has not ended was cut off.
    #[serde(skip)]
    live: Vec<u32>,
}

impl Item for History {
    const KEPT: Kept = register::AUTOMATION_RUNS;
    const NOUN: &'static str = "history";

    fn id(&self) -> &str {
        &self.id
    }
}

/// How a run ended.
#[derive(Debug, Clone)]
pub struct Ending {
    pub status: RunStatus,
    pub output: String,
    pub log: String,
    pub thread: Option<String>,
}

impl Ending {
    pub fn new(status: RunStatus, output: impl Into<String>) -> Self {
        Self { status, output: output.into(), log: String::new(), thread: None }
    }
}

impl From<ToolError> for Ending {
    fn from(error: ToolError) -> Self {
        Self::new(
            if error.code == ErrorCode::Cancelled { RunStatus::Stopped } else { RunStatus::Failed },
            error.message,
        )
    }
}

/// How a run's end compares with the runs before it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Novelty {
    pub is_new_failure: bool,
    pub is_new_result: bool,
}

impl History {
    pub fn runs(&self) -> Vec<Run> {
        let told = |run: &Run| match run.status {
            RunStatus::Running if !self.live.contains(&run.number) => {
                Run { status: RunStatus::Stopped, output: CUT_OFF.into(), ..run.clone() }
            }
            _ => run.clone(),
        };
        self.runs.iter().map(told).collect()
    }

    fn add(&mut self, at_ms: f64, cause: &str, status: RunStatus, output: &str) -> u32 {
        let number = self.runs.first().map_or(1, |last| last.number + 1);
        let (cause, output) = (cause.into(), output.into());
        self.runs.insert(
            0,
            Run { number, at_ms, took_ms: 0.0, cause, status, output, log: String::new(), times: 1, thread: None },
        );
        self.runs.truncate(KEPT_RUNS);
        number
    }

    fn begin(&mut self, now: f64, cause: &str) -> u32 {
        self.starts.insert(0, now);
        self.starts.truncate(crate::triggers::RUNS_PER_WINDOW);
        let number = self.add(now, cause, RunStatus::Running, "");
        self.live.push(number);
        number
    }

    fn end(&mut self, number: u32, now: f64, ending: &Ending) -> Novelty {
        let has_ended = |run: &&Run| !matches!(run.status, RunStatus::Running | RunStatus::Skipped);
        let failed_before = self.runs.iter().find(has_ended).is_some_and(|run| run.status == RunStatus::Failed);
        let mut novelty =
            Novelty { is_new_failure: ending.status == RunStatus::Failed && !failed_before, ..Novelty::default() };
        if matches!(ending.status, RunStatus::Done | RunStatus::Unverified) {
            let mut hasher = DefaultHasher::new();
            ending.output.hash(&mut hasher);
            let digest = format!("{:x}", hasher.finish());
            novelty.is_new_result = self.digest.replace(digest.clone()).is_some_and(|last| last != digest);
        }
        self.live.retain(|live| *live != number);
        if let Some(run) = self.runs.iter_mut().find(|run| run.number == number) {
            (run.status, run.took_ms, run.thread) = (ending.status, now - run.at_ms, ending.thread.clone());
            (run.output, run.log) = (text::clip(&ending.output, KEPT_CHARS), text::clip(&ending.log, KEPT_CHARS));
        }
        novelty
    }

    /// The skip for this reason since the last real run.
    fn same_skip(&mut self, why: &str) -> Option<&mut Run> {
        self.runs.iter_mut().take_while(|run| run.status == RunStatus::Skipped).find(|run| run.output == why)
    }
}

impl Shop {
    pub(crate) async fn history(&self, id: &str) -> Result<History, ToolError> {
        Ok(self.histories.open(&self.engine).await?.with_id(id).cloned().unwrap_or_default())
    }

    async fn change_history<T>(&self, id: &str, change: impl FnOnce(&mut History) -> T) -> Result<T, ToolError> {
        let mut shelf = self.histories.open(&self.engine).await?;
        let mut history = shelf.with_id(id).cloned().unwrap_or_else(|| History { id: id.into(), ..History::default() });
        let changed = change(&mut history);
        shelf.put(history).await?;
        self.engine.announce(&AutomationChanged);
        Ok(changed)
    }

    /// The run is on disk before it acts. Gives its number.
    pub(crate) async fn begin_run(&self, id: &str, cause: &str) -> Result<u32, ToolError> {
        self.change_history(id, |history| history.begin(self.engine.now(), cause)).await
    }

    pub(crate) async fn end_run(&self, id: &str, number: u32, ending: &Ending) -> Result<Novelty, ToolError> {
        // What was removed during its run gets no history back.
        if self.history(id).await.is_ok_and(|history| history.id.is_empty()) {
            return Ok(Novelty::default());
        }
        self.change_history(id, |history| history.end(number, self.engine.now(), ending)).await
    }

    /// A storm of events costs one write. Gives whether it is the only skip in the history, and so is news.
    pub(crate) async fn record_skip(&self, id: &str, cause: &str, why: &str) -> bool {
        let Ok(mut shelf) = self.histories.open(&self.engine).await else { return false };
        if let Some(same) = shelf.in_memory(id).and_then(|history| history.same_skip(why)) {
            same.times += 1;
            return false;
        }
        let mut history = shelf.with_id(id).cloned().unwrap_or_else(|| History { id: id.into(), ..History::default() });
        let is_news = history.runs.iter().all(|run| run.status != RunStatus::Skipped);
        history.add(self.engine.now(), cause, RunStatus::Skipped, why);
        let _ = shelf.put(history).await;
        self.engine.announce(&AutomationChanged);
        is_news
    }

    pub(crate) async fn forget_history(&self, id: &str) -> Result<(), ToolError> {
        let removed = self.histories.open(&self.engine).await?.remove(id).await;
        self.engine.announce(&AutomationChanged);
        removed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use RunStatus::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn only_a_first_failure_and_a_changed_result_are_news() {
        let mut history = History::default();
        let endings = [(Done, "1"), (Done, "1"), (Failed, "x"), (Failed, "y"), (Done, "1"), (Done, "2"), (Failed, "x")];
        let news = endings.map(|(status, output)| {
            let number = history.begin(0.0, "");
            let novelty = history.end(number, 1.0, &Ending::new(status, output));
            u8::from(novelty.is_new_failure) + 2 * u8::from(novelty.is_new_result)
        });
        assert_eq!(news, [0, 0, 1, 0, 0, 2, 1]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_run_that_an_earlier_worker_began_reads_as_stopped() {
        let mut history = History::default();
        history.begin(0.0, "");
        assert_eq!(history.runs()[0].status, Running);
        let reread: History = serde_json::from_value(serde_json::json!(history)).unwrap();
        assert_eq!(reread.runs()[0].status, Stopped);
    }
}
