//! Checks, such as `text:Saved`, and waiting for one to hold.

use crate::tab::{Extent, Tab};
use tabwire_page::{View, markdown, text};
use tabwire_protocol::{ErrorCode, ToolError};

/// For what changes without a mutation, such as a script's variable.
const RECHECK_MS: f64 = 250.0;

#[derive(Debug, Clone, PartialEq)]
pub enum Check {
    Text(String),
    NoText(String),
    Title(String),
    Url(String),
    Selector(String),
    Js(String),
}

impl Check {
    pub fn parse(written: &str) -> Result<Check, ToolError> {
        let (check, subject) = match written.split_once(':') {
            Some(("text", words)) => (Check::Text(text::plain(words)), words),
            Some(("no-text", words)) => (Check::NoText(text::plain(words)), words),
            Some(("title", words)) => (Check::Title(text::plain(words)), words),
            Some(("url", part)) => (Check::Url(part.trim().into()), part),
            Some(("selector", selector)) => (Check::Selector(selector.trim().into()), selector),
            Some(("js", js)) => (Check::Js(js.into()), js),
            _ => (Check::Text(text::plain(written)), written),
        };
        if text::tidy(subject).is_empty() {
            return Err(ToolError::bad_arguments(
                "The check is empty, so it would always hold. Give the text to wait for.",
            ));
        }
        Ok(check)
    }
}

impl Tab {
    pub async fn holds(&self, check: &Check, view: &View) -> Result<bool, ToolError> {
        let shows = |words: &str| text::plain(&markdown::visible_text(view)).contains(words);
        Ok(match check {
            Check::Text(words) => shows(words),
            // What has not arrived, or was not read, may hold the text.
            Check::NoText(words) => {
                view.frames.iter().all(|frame| frame.page.dom.summary.parsed) && !view.is_cut() && !shows(words)
            }
            Check::Title(words) => text::plain(view.title()).contains(words),
            Check::Url(part) => view.url().contains(part),
            Check::Selector(selector) => !self.query(view, selector).await?.is_empty(),
            Check::Js(js) => match self.evaluate(None, js).await {
                Ok(value) => !(value.is_null() || value == false || value == 0 || value == ""),
                // What it looks for may not exist yet, but a mistyped script never will.
                Err(error) if error.code == ErrorCode::ScriptFailed && !error.message.contains("SyntaxError") => false,
                Err(error) => return Err(error),
            },
        })
    }

    /// Gives the page once the check holds, or None with the last page seen after `timeout_ms`.
    pub async fn wait_until(&self, check: &Check, timeout_ms: f64) -> Result<(bool, Option<View>), ToolError> {
        let began = self.now();
        let extent =
            if matches!(check, Check::Title(_) | Check::Url(_) | Check::Js(_)) { Extent::Near } else { Extent::Whole };
        loop {
            let looked_at = self.now();
            let tested = async {
                let view = self.look(extent).await?;
                Ok::<_, ToolError>((self.holds(check, &view).await?, view))
            };
            let view = match tested.await {
                Ok((true, view)) => return Ok((true, Some(view))),
                Ok((false, view)) => Some(view),
                Err(error) if error.code == ErrorCode::StaleRef => None,
                Err(error) => return Err(error),
            };
            let (cost, left) = (self.now() - looked_at, timeout_ms - (self.now() - began));
            if left <= 0.0 {
                return Ok((false, view));
            }
            // A background tab runs its timers and draws only while it is awake.
            self.attach().await?;
            let runtime = &self.engine().platform.runtime;
            let changed = async {
                match &view {
                    Some(view) => drop(self.until_change(view, left.min(RECHECK_MS.max(cost * 4.0))).await),
                    None => drop(runtime.within(left.min(RECHECK_MS), self.live.signal.next()).await),
                }
            };
            // On a page that never rests, looking may take no more than half of its time.
            futures::join!(changed, runtime.sleep(cost.min(left)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn only_a_known_prefix_is_one() {
        assert_eq!(Check::parse("Total: 12").unwrap(), Check::Text("total: 12".into()));
        assert_eq!(Check::parse("url:/Done").unwrap(), Check::Url("/Done".into()));
        assert!(Check::parse("no-text: ").is_err());
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn no_check_is_empty_and_so_always_true() {
        let pieces =
            ["text:", "no-text:", "title:", "url:", ":", " ", "\u{200b}", "\u{a0}", "\u{ad}", "\n", "é", "*", "…"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let written: String = (0..random.u8(..4)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Ok(Check::Text(words) | Check::NoText(words) | Check::Title(words) | Check::Url(words)) =
                Check::parse(&written)
            {
                assert!(!words.is_empty(), "{written:?}");
            }
        }
    }
}
