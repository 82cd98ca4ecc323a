//! Typing that ends with the right value in the right field, or with an error.

use super::{Found, Ready, keys};
use crate::{
    errors::{did_not_take, unusable},
    platform::{Input, Key},
    tab::{
        Extent, Tab,
        op::{self, GuardReport, Pasted},
    },
};
use tabwire_matching::same_value;
use tabwire_page::{Flag, NodeId, Spot, fields, lines, markdown, text};
use tabwire_protocol::{ErrorCode, ToolError, secret::is_reference};

/// Longer text is not tried key by key.
const MAX_KEYS: usize = 300;
const MAX_TYPED_LINES: usize = 50;

/// Some masks understand only a whole text, as if it were pasted, and others only keys.
enum Retry {
    Whole,
    Keys,
}

/// Text goes in at once, but its last character as a key, which is what key-driven widgets listen for.
fn quick(words: &str) -> Vec<Input> {
    match words.char_indices().last() {
        // After text with line breaks, Chrome leaves an editor's caret short of the end.
        Some((at, last)) if (last.is_ascii_graphic() || last == ' ') && !words.contains('\n') => {
            let start = (at > 0).then(|| Input::Text(words[..at].into()));
            start.into_iter().chain([Input::Key(keys::typing(last))]).collect()
        }
        Some(_) => {
            vec![Input::Text(words.into()), Input::Key(Key { key: "Process".into(), key_code: 229, ..Key::default() })]
        }
        None => Vec::new(),
    }
}

pub(super) fn key_by_key(words: &str) -> Vec<Input> {
    words.chars().map(|c| if c.is_control() { Input::Text(c.into()) } else { Input::Key(keys::typing(c)) }).collect()
}

fn without_space(words: &str) -> String {
    words.chars().filter(|c| !c.is_whitespace() && !text::is_unreadable(*c)).collect()
}

impl Tab {
    pub(crate) fn mention(&self, ready: &Ready) -> String {
        lines::mention(&ready.view, ready.spot, &mut self.refs())
    }

    /// Notes that the element now holds just what was asked for.
    pub(crate) fn as_expected(&self, ready: &Ready, spot: Spot) {
        self.expected.borrow_mut().push((ready.document.clone(), ready.view.node(spot).id()));
    }

    /// Focuses the target and lets keys reach only it and `also`. Gives what it holds.
    pub(crate) async fn focus(
        &self,
        ready: &Ready,
        select: bool,
        also: &[NodeId],
        hold_submit: bool,
    ) -> Result<String, ToolError> {
        self.begin_acting();
        for host in ready.view.hosts(ready.spot).skip(1) {
            self.ask(&ready.view.frames[host.frame].document, &[op::guard_keys(&[], false)]).await?;
        }
        self.guarding(&ready.document);
        let allowed: Vec<_> = std::iter::once(ready.id).chain(also.iter().copied()).collect();
        let ops = [op::focus(ready.id, select), op::guard_keys(&allowed, hold_submit), op::value(ready.id)];
        let mut answers = self.ask(&ready.document, &ops).await?;
        let focused: Option<NodeId> = answers.take()?;
        let holder = focused.and_then(|id| ready.view.find(&ready.document, id));
        let is_related = |holder: Spot| {
            ready.view.contains(ready.spot, holder)
                || (ready.view.contains(holder, ready.spot) && ready.view.node(holder).takes_text())
        };
        if focused.is_some_and(|id| allowed.contains(&id)) || holder.is_some_and(is_related) {
            return answers.last();
        }
        let holder = holder.filter(|holder| ready.view.node(*holder).tag() != "body");
        let place = holder
            .map(|holder| format!(": it stays on {}", lines::mention(&ready.view, holder, &mut self.refs())))
            .unwrap_or_default();
        Err(unusable(format!(
            "{} does not take the focus{place}. No key was sent. Click it, and see what opens.",
            self.mention(ready)
        )))
    }

    /// Types into a field that has passed the check.
    pub async fn type_into(&self, found: &Found, ready: &Ready, words: &str, clear: bool) -> Result<(), ToolError> {
        if is_reference(words) {
            return self.type_secret(found, ready, &[words.into()], clear).await;
        }
        let (node, control) = (ready.node(), ready.view.describe(ready.spot));
        let refuse = |cause: String| Err(unusable(format!("{} {cause}", self.mention(ready))));
        if control.is("readonly") {
            return refuse("is read-only. Nothing was typed. Click it, or look for another way to change it.".into());
        }
        let words = &words.replace("\r\n", "\n");
        if node.tag() == "input" && words.contains('\n') {
            return refuse(
                "holds only one line. Nothing was typed. Leave out the line break; `submit` presses Enter.".into(),
            );
        }
        self.engine().set_unsent_input(self.id, true);
        if node.tag() != "input" && (node.has(Flag::Editable) || node.widget().is_some()) {
            return self.type_into_editor(ready, words, clear).await;
        }
        let length = words.encode_utf16().count();
        let boxes = fields::code_boxes(&ready.view, ready.spot);
        // Each box of a code may have room for all of it, so that it can be pasted.
        let is_for_pasting = |most: &usize| *most == boxes.len() && node.attr("autocomplete") == Some("one-time-code");
        let room = |spot| {
            let most = ready.view.node(spot).attr("maxlength")?.trim().parse::<usize>().ok();
            most.filter(|most| !is_for_pasting(most))
        };
        let code: Vec<char> = words.chars().filter(|c| c.is_alphanumeric()).collect();
        let capacity: usize = boxes.iter().map(|spot| room(*spot).unwrap_or(1)).sum();
        let is_code = boxes.len() > 1
            && room(ready.spot)
                .map_or(boxes.len() > 3 && code.len() == capacity, |room| length > room && code.len() <= capacity);
        if is_code {
            return self.type_into_boxes(ready, &boxes, &code, &room).await;
        }
        let kept = if clear { 0 } else { control.value.as_deref().map_or(0, |value| value.encode_utf16().count()) };
        if let Some(most) = room(ready.spot).filter(|most| kept + length > *most && node.input_type() != "number") {
            return refuse(format!(
                "takes at most {most} characters, and this makes {}. Nothing was typed. Shorten it.",
                kept + length
            ));
        }
        self.type_into_field(found, ready, words, clear).await
    }

    async fn type_into_field(&self, found: &Found, ready: &Ready, words: &str, clear: bool) -> Result<(), ToolError> {
        let node = ready.node();
        let old = self.focus(ready, clear, &[], false).await?;
        let wanted = if clear { words.to_owned() } else { format!("{old}{words}") };
        let mut events = match (clear, words.is_empty()) {
            // In an empty tag field, the key would take out a tag.
            (true, true) if !old.is_empty() => vec![self.key("Delete")],
            (false, _) if !node.has(Flag::Focused) => vec![self.to_the_end()],
            _ => Vec::new(),
        };
        events.extend(quick(words));
        if words.matches('\n').count() > MAX_TYPED_LINES {
            // Chrome lays a field out again for each typed line, so the start is set and only the end is typed.
            let end = wanted.floor_char_boundary(wanted.len() - 1);
            self.ask(&ready.document, &[op::set_value(ready.id, &wanted[..end], false)]).await?;
            events = quick(&wanted[end..]);
        }
        let is_right = |shown: &str| match clear {
            _ if shown == wanted => true,
            true => {
                !node.has(Flag::Secret)
                    && (same_value(words, shown) || (words.is_empty() && !shown.contains(char::is_alphanumeric)))
            }
            false => same_value(&wanted, shown) || (shown != old && shown.contains(words)),
        };
        let mut retries =
            if wanted.chars().count() <= MAX_KEYS { &[Retry::Whole, Retry::Keys][..] } else { &[] }.iter();
        let mut detaches_left = 2;
        let shown = loop {
            self.input(&events).await?;
            let Some(mut shown) = self.read_back(found, ready).await? else { return Ok(()) };
            if !is_right(&shown) {
                // Some masks put the text right a moment later.
                self.drawn(&ready.view).await?;
                shown = self.read_back(found, ready).await?.unwrap_or(shown);
            }
            if is_right(&shown) {
                if shown == wanted {
                    self.as_expected(ready, ready.spot);
                }
                return Ok(());
            }
            // A password manager's menu opens with the focus and detaches the debugger, so the keys were lost.
            if !self.live.attached.get() && detaches_left > 0 {
                detaches_left -= 1;
                self.wake().await?;
                self.focus(ready, true, &[], false).await?;
                events = quick(&wanted);
                continue;
            }
            if self.has_become_text(ready, words, &shown).await? {
                return Ok(());
            }
            let Some(retry) = retries.next() else { break shown };
            if self.focus(ready, true, &[], false).await.is_err() {
                break shown;
            }
            let emptying = (!shown.is_empty()).then(|| self.key("Backspace"));
            events = match retry {
                Retry::Whole => vec![Input::Text(wanted.clone())],
                Retry::Keys => emptying.into_iter().chain([self.key("Home")]).chain(key_by_key(&wanted)).collect(),
            };
        };
        let holds = if node.has(Flag::Secret) {
            text::count(shown.chars().count(), "character")
        } else {
            text::quote(&shown, 120)
        };
        Err(did_not_take(format!(
            "{} did not take the text: it holds {holds}. Give it in the form that the field wants.",
            self.mention(ready)
        )))
    }

    fn to_the_end(&self) -> Input {
        let Input::Key(end) = self.key("Mod+End") else { unreachable!("`key` gives a key") };
        Input::Key(Key { command: Some("moveToEndOfDocument"), ..end })
    }

    /// What the field holds now. None if the typing has led on to another page or a dialog, or done away with the field.
    async fn read_back(&self, found: &Found, ready: &Ready) -> Result<Option<String>, ToolError> {
        let mut answers = match self.unguard_and_look(&ready.document, vec![op::value(ready.id)]).await {
            Err(error) if error.code != ErrorCode::Timeout => return Ok(None),
            answers => answers?,
        };
        let value = answers.take::<String>();
        let was_stopped = answers.take::<Option<GuardReport>>()?.is_some_and(|report| report.stopped_at.is_some());
        if value.is_ok() {
            return value.map(Some);
        }
        let view = self.look(Extent::Near).await?;
        match found.known.successor(&view) {
            Some(redrawn) => self.ask(&ready.document, &[op::value(view.node(redrawn).id())]).await?.take().map(Some),
            None if was_stopped => Err(did_not_take(format!(
                "{} went away while it was being typed in. Call snapshot.",
                self.mention(ready)
            ))),
            None => Ok(None),
        }
    }

    /// A tag field turns what is typed into chips beside it.
    async fn has_become_text(&self, ready: &Ready, words: &str, shown: &str) -> Result<bool, ToolError> {
        let parts: Vec<_> = words.split([',', ';', ' ']).map(text::plain).filter(|part| !part.is_empty()).collect();
        if !words.contains([',', ';', ' ']) || !words.ends_with(shown) {
            return Ok(false);
        }
        let (before, after) = (
            text::plain(&markdown::visible_text(&ready.view)),
            text::plain(&markdown::visible_text(&self.look(Extent::Near).await?)),
        );
        Ok(parts
            .iter()
            .all(|part| after.matches(part).count() > before.matches(part).count() || text::plain(shown) == *part)
            && after != before)
    }

    async fn type_into_boxes(
        &self,
        ready: &Ready,
        boxes: &[Spot],
        code: &[char],
        room: &dyn Fn(Spot) -> Option<usize>,
    ) -> Result<(), ToolError> {
        let ids: Vec<_> = boxes.iter().map(|spot| ready.view.node(*spot).id()).collect();
        self.focus(ready, true, &ids, false).await?;
        let mut rest = code;
        for (spot, id) in boxes.iter().zip(&ids) {
            let (part, after) = rest.split_at(room(*spot).unwrap_or(1).min(rest.len()));
            rest = after;
            if !part.is_empty() {
                self.ask(&ready.document, &[op::focus(*id, true)]).await?;
                self.input(&key_by_key(&part.iter().collect::<String>())).await?;
                self.as_expected(ready, *spot);
            }
        }
        // The last character often sends the code, after which the boxes are gone or emptied.
        let Ok(mut answers) = self.unguard(&ready.document, ids.iter().map(|id| op::value(*id)).collect()).await else {
            return Ok(());
        };
        let Ok(shown) = ids.iter().map(|_| answers.take::<String>()).collect::<Result<String, _>>() else {
            return Ok(());
        };
        if shown.to_lowercase().starts_with(&code.iter().collect::<String>().to_lowercase()) {
            return Ok(());
        }
        self.expected.borrow_mut().clear();
        Err(did_not_take(format!(
            "The boxes from {} on hold {}, not the code. Call snapshot to see why.",
            self.mention(ready),
            text::count(shown.chars().count(), "character")
        )))
    }

    /// A rich-text or code editor keeps a model of its own, so it gets only input that it can follow.
    async fn type_into_editor(&self, ready: &Ready, words: &str, clear: bool) -> Result<(), ToolError> {
        let old = self.focus(ready, false, &[], false).await?;
        self.make_room(ready, clear).await?;
        // An editor adds indents and brackets to what is typed, and Enter may send a message, but a paste is taken as it is.
        let is_code = ready.node().widget().is_some()
            || ready.node().ancestors().take(3).any(|above| {
                above.classes().any(|class| class.contains("editor")) && words.contains(['{', '(', '[', '<', '"'])
            });
        let pasted = (is_code || words.contains('\n'))
            && self.ask(&ready.document, &[op::paste(Some(words), None)]).await?.take::<Pasted>()?.taken;
        if !pasted {
            self.input(&if is_code { vec![Input::Text(words.into())] } else { quick(words) }).await?;
        }
        self.confirm_editor(ready, words, (!clear).then_some(&old)).await
    }

    /// Empties the focused editor, or puts its caret at the end unless it has one of the agent's choosing.
    pub(crate) async fn make_room(&self, ready: &Ready, clear: bool) -> Result<(), ToolError> {
        let is_empty = ready.view.describe(ready.spot).value.is_none();
        let keys = match clear {
            true if !is_empty => vec![self.key("Mod+a"), self.key("Backspace")],
            false if !ready.node().has(Flag::Focused) => vec![self.to_the_end()],
            _ => Vec::new(),
        };
        // Editors learn of a new focus or selection by an event that comes with the next frame.
        for key in keys.into_iter().map(Some).chain([None]) {
            self.ask(&ready.document, &[op::motion(None)]).await?;
            self.input(key.as_slice()).await?;
        }
        Ok(())
    }

    /// `added_to` is the old text, if that was to stay.
    pub(crate) async fn confirm_editor(
        &self,
        ready: &Ready,
        words: &str,
        added_to: Option<&String>,
    ) -> Result<(), ToolError> {
        let wanted = without_space(words);
        let is_right = |shown: &str| match added_to {
            None => without_space(shown) == wanted,
            Some(old) => without_space(shown).contains(&wanted) && (shown != old || wanted.is_empty()),
        };
        let mut shown = String::new();
        for _ in 0..3 {
            let drawn = ready.node().widget().map_or(ready.id, |widget| widget.id());
            shown = match self
                .ask(&ready.document, &[op::motion(None), op::value(drawn)])
                .await
                .and_then(op::Answers::last)
            {
                Err(error) if error.code != ErrorCode::Timeout => return Ok(()),
                shown => shown?,
            };
            if !is_right(&shown) && (drawn != ready.id || added_to.is_none()) {
                // What is drawn may have line numbers in it, or be only a part. The editor's own copy has neither.
                self.input(&[self.key("Mod+a")]).await?;
                let mut answers =
                    self.ask(&ready.document, &[op::motion(None), op::value(ready.id), op::copy()]).await?;
                answers.take::<f64>()?;
                let (selected, copied): (String, Option<String>) = (answers.take()?, answers.take()?);
                shown = copied.filter(|copied| !copied.is_empty()).unwrap_or(selected);
                self.input(&[self.key("ArrowRight")]).await?;
            }
            if is_right(&shown) {
                self.as_expected(ready, ready.spot);
                return self.unguard(&ready.document, Vec::new()).await.map(drop);
            }
        }
        Err(did_not_take(format!(
            "{} did not take the text as given: it holds {}. Try paste.",
            self.mention(ready),
            if ready.node().has(Flag::Secret) { "a password".into() } else { text::quote(shown.trim(), 200) }
        )))
    }
}
