//! Reads the page, and tests `until`.

use crate::page::Page;
use crate::run::Run;
use tabwire_protocol::results::{Effects, Element, SnapshotResult};
use tabwire_protocol::tools::{Snapshot, WaitFor};
use tabwire_protocol::{ErrorCode, Tool, ToolError};

/// A long page is listed in this many calls at most.
const MAX_LISTINGS: usize = 6;

impl Run<'_> {
    pub async fn until_holds(&mut self) -> Result<bool, ToolError> {
        for check in self.job.until.clone() {
            if !self.holds(check.clone(), 0).await? {
                self.failing_check = Some(check);
                return Ok(false);
            }
        }
        Ok(!self.job.until.is_empty())
    }

    pub async fn holds(&mut self, check: String, timeout_ms: u32) -> Result<bool, ToolError> {
        let outcome =
            self.caller.run(WaitFor { text: check, timeout_ms: Some(timeout_ms), tab_id: self.job.tab_id }).await;
        let (holds, data) = match outcome {
            Ok(reply) => (true, reply.data),
            Err(error) if error.code == ErrorCode::Timeout => (false, error.data),
            // No script may run beside a typed secret, so such a check has to wait until the form is gone.
            Err(error) if error.code == ErrorCode::Denied && !self.trail.unsent.is_empty() => return Ok(false),
            Err(error) => return Err(error),
        };
        // What has changed since the latest action's reply is its effect too.
        let late: Effects = serde_json::from_value(data).unwrap_or_default();
        if !late.changes.is_empty() {
            self.arrived = None;
        }
        if late.navigated {
            self.effects.changes.clear();
        }
        self.effects.changes.extend(late.changes);
        if !late.url.is_empty() {
            self.url = late.url;
        }
        Ok(holds)
    }

    pub async fn read(&mut self, args: impl Tool) -> Result<Page, ToolError> {
        let reply = self.caller.run(args).await?;
        let page: SnapshotResult = serde_json::from_value(reply.data)
            .map_err(|error| ToolError::new(ErrorCode::Internal, format!("The snapshot could not be read: {error}")))?;
        self.job.tab_id = Some(page.tab_id);
        self.url.clone_from(&page.url);
        Ok(Page::new(page))
    }

    pub async fn look(&mut self) -> Result<Page, ToolError> {
        self.read(Snapshot { tab_id: self.job.tab_id, ..Snapshot::default() }).await
    }

    /// Lists a long page from its top. Past the cap, what was in view and what best serves the goal are added.
    pub async fn look_at_all(&mut self, mut page: Page) -> Result<Page, ToolError> {
        let (tab_id, mut all, mut more) = (self.job.tab_id, Vec::<Element>::new(), true);
        for _ in 0..MAX_LISTINGS {
            let after = Some(all.last().map_or("e0", |last| &last.r#ref).to_owned());
            let part = match self.read(Snapshot { after, max_elements: Some(250), tab_id, ..Snapshot::default() }).await
            {
                Err(error) if error.code == ErrorCode::StaleRef => break,
                part => part?.0,
            };
            more = part.truncated && !part.elements.is_empty();
            all.extend(part.elements);
            if !more {
                break;
            }
        }
        if more {
            let best =
                self.read(Snapshot { query: Some(self.job.goal.clone()), tab_id, ..Snapshot::default() }).await?;
            for element in page.0.elements.drain(..).chain(best.0.elements) {
                if all.iter().all(|it| it.r#ref != element.r#ref) {
                    all.push(element);
                }
            }
        }
        (page.0.elements, page.0.truncated) = (all, false);
        Ok(page)
    }
}
