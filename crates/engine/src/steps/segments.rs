//! Typing a date or time into a row of spin buttons.

use super::{Found, Need, Ready, typing::key_by_key};
use crate::tab::Tab;
use tabwire_page::{
    Spot, View,
    segments::{self, Segments},
};
use tabwire_protocol::ToolError;

impl Tab {
    /// `value` is spelled as for a native input.
    pub(super) async fn set_segments(
        &self,
        group: &Found,
        ready: &Ready,
        segments: Segments<'_>,
        value: &str,
    ) -> Result<(), ToolError> {
        let typed = segments.keys_for(value);
        for ((_, segment), keys) in segments.0.iter().zip(&typed) {
            let found = Found::from(self.refs().of(&ready.view, Spot { node: segment.at, ..ready.spot }).clone());
            let ready = self.check(&found, Need::Keys).await?;
            self.type_into_segment(&ready, keys).await?;
            self.as_expected(&ready, ready.spot);
        }
        // A later part may have changed an earlier one, as a month does its last day.
        let holds = |view: &View, group| {
            Segments::of(view.node(group))
                .is_some_and(|now| now.0.iter().zip(&typed).all(|((_, segment), keys)| segments::shows(*segment, keys)))
        };
        self.confirm(group, holds).await
    }

    pub(super) async fn set_segment(&self, found: &Found, ready: &Ready, value: &str) -> Result<(), ToolError> {
        // The first letter settles a word, and the focus then moves on.
        let keys = if value.parse::<u32>().is_ok() { value } else { &value[..value.ceil_char_boundary(1)] };
        self.type_into_segment(ready, keys).await?;
        self.confirm(found, |view, segment| segments::shows(view.node(segment), keys)).await
    }

    async fn type_into_segment(&self, ready: &Ready, typed: &str) -> Result<(), ToolError> {
        self.engine().set_unsent_input(self.id, true);
        self.focus(ready, false, &[], false).await?;
        self.input(&key_by_key(typed)).await?;
        self.unguard(&ready.document, Vec::new()).await.map(drop)
    }
}
