//! The reply of a run. Its own lines name keys, never values.

use crate::ending::Ending;
use crate::library::count;
use crate::page::{Control, clip};
use crate::run::{Run, within};
use crate::vet;
use serde_json::json;
use tabwire_protocol::Reply;
use tabwire_protocol::tools::Snapshot;

const MAX_CANDIDATES: usize = 15;
/// A handed-back page shows this many controls, among its text.
const PAGE_CONTROLS: u32 = 60;
const MAX_PAGE_CHARS: usize = 6000;
/// After a success, the caller needs only what the page said to it.
const MAX_NEWS_LINES: usize = 6;

impl Run<'_> {
    pub async fn report(
        &mut self,
        ending: Ending,
        saved: Option<Result<&str, String>>,
        started: f64,
        left_ms: u32,
    ) -> Reply {
        let (status, why) = match &ending {
            Ending::Done => ("done", "`until` holds.".to_owned()),
            Ending::Unchecked => ("unverified", "No more steps, and no `until` to prove the goal.".to_owned()),
            Ending::HeldAlready => {
                ("unverified", "`until` already held at the start, so nothing was done or saved.".to_owned())
            }
            Ending::HandedBack(back) => ("handed-back", back.reason.to_string()),
        };
        let why = self.job.values.mask(&why, |given| given.secret);
        let mut lines = vec![format!("{status} after {}: {why}", count(self.trail.taken.len(), "step"))];
        let steps = self.trail.taken.iter().enumerate();
        lines.extend(steps.map(|(index, step)| {
            format!("{}. {}: {}", index + 1, json!(step.source).as_str().unwrap_or_default(), step.did)
        }));
        let unused = self.job.values.pending();
        if !unused.is_empty() && !matches!(ending, Ending::HeldAlready) {
            lines.push(format!("data not used: {}", vet::keys(&self.job, unused.iter().copied())));
        }
        lines.extend(saved.iter().filter(|it| **it != Ok("replayed")).map(|saved| match saved {
            Ok(how) => format!("flow {how}"),
            Err(why) => format!("flow not saved: {why}"),
        }));

        let candidates = if let Ending::HandedBack(back) = &ending { &back.candidates[..] } else { &[] };
        let candidates = &candidates[..candidates.len().min(MAX_CANDIDATES)];
        let page = if matches!(ending, Ending::Done) { self.news() } else { self.page_text(left_ms).await };
        // A shortlist that is the whole page would only repeat it.
        let is_worth_listing = |count| {
            count < page.lines().filter(|line| is_control_line(line)).count()
                || candidates.iter().any(|it| !page.contains(&format!("{} ", it.r#ref)))
        };
        if !candidates.is_empty() && is_worth_listing(candidates.len()) {
            lines.push("candidates:".into());
            lines.extend(candidates.iter().map(|it| format!("{} {}", it.r#ref, it.describe())));
        }
        lines.push(page);

        let candidates = candidates
            .iter()
            .map(|it| json!({"ref": it.r#ref, "role": it.role, "name": it.name, "context": it.context}));
        let data = json!({
            "status": status,
            "why": why,
            "reason": ending.reason().map(|reason| reason.code()),
            "steps": self.trail.taken,
            "candidates": candidates.collect::<Vec<_>>(),
            "unused": self.job.values.keys(&unused),
            "flow": saved.and_then(Result::ok),
            "tab_id": self.job.tab_id,
            "url": self.url,
            "ms": (self.caller.now_ms() - started).round() as u64,
        });
        Reply { handed_back: ending.reason().is_some(), ..Reply::new(lines.join("\n").trim_end(), data) }
    }

    /// What the latest action brought, without the controls.
    fn news(&self) -> String {
        let is_news =
            |line: &&str| !is_control_line(line) && !line.starts_with("- ") && !line.contains(" more controls");
        let lines = self.effects.changes.iter().flat_map(|change| change.lines()).filter(is_news);
        let is_kind = |line: &str, kinds: [&str; 2]| {
            kinds.iter().any(|kind| line.trim_start_matches(['+', '~', ' ']).starts_with(kind))
        };
        let has_message = lines.clone().any(|line| is_kind(line, ["status ", "alert "]));
        let lines = lines.filter(|line| !has_message || !is_kind(line, ["text ", "#"])).take(MAX_NEWS_LINES);
        let masked = |line: &str| {
            if line.starts_with("tab ") { clip(line, 300) } else { clip(&self.job.values.mask(line, |_| true), 300) }
        };
        lines.map(masked).collect::<Vec<_>>().join("\n")
    }

    async fn page_text(&mut self, left_ms: u32) -> String {
        let tab_id = self.job.tab_id;
        if tab_id.is_none() {
            return String::new();
        }
        let look =
            Snapshot { include_text: Some(true), max_elements: Some(PAGE_CONTROLS), tab_id, ..Snapshot::default() };
        let reply = match within(self.surroundings, left_ms, self.caller.run(look)).await {
            Some(Ok(reply)) => reply,
            Some(Err(error)) => return format!("The page cannot be shown: {error}"),
            None => return "The page is too busy to be shown. Call `snapshot`.".into(),
        };
        if let Some(url) = reply.data["url"].as_str() {
            url.clone_into(&mut self.url);
        }
        let mut room = MAX_PAGE_CHARS;
        let fits = |line: &&str| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
        let mut lines: Vec<_> = reply.text.lines().take_while(fits).collect();
        if lines.len() < reply.text.lines().count() {
            lines.push("The rest is cut: call `snapshot` or `read`.");
        }
        lines.join("\n")
    }
}

fn is_control_line(line: &str) -> bool {
    let first = line.trim_start_matches(['+', '~', ' ']).split(' ').next().unwrap_or_default();
    first.rsplit(':').next().and_then(|it| it.strip_prefix('e')).is_some_and(|number| number.parse::<u64>().is_ok())
}
