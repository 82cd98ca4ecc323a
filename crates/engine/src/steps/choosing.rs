//! Choosing from a dropdown that the page draws itself: open it, filter or scroll it, click the option, read it back.

use super::{
    Expect, Found, Need, Ready,
    offers::{choices_of, confirming_button, is_expanded, lacks, offer_to_add, options_of, shows_choice},
};
use crate::{
    errors::{did_not_take, unusable},
    tab::{Extent, Tab, op},
};
use tabwire_matching::{Choice, NoChoice, choose};
use tabwire_page::{Flag, Node, Spot, View, calendar::iso_date, dropdown, fields, text};
use tabwire_protocol::{ErrorCode, ToolError, tools::Button};

fn is_editable(node: Node) -> bool {
    let is_locked = node.attr("readonly").is_some() || node.is_true("aria-readonly");
    node.takes_text() && !is_locked && node.attr("inputmode") != Some("none")
}

fn has_already(closed: &Ready, value: &str, is_one_of_several: bool) -> bool {
    let (node, control, value) = (closed.node(), closed.view.describe(closed.spot), text::plain(value));
    let is_shown = |shown: String| shown == value || (is_one_of_several && shown.split(", ").any(|it| it == value));
    let may_have_tags =
        (control.role == "combobox" || node.takes_text()) && options_of(closed, &closed.view).is_empty();
    (!is_editable(node) && control.value.as_deref().map(text::plain).is_some_and(is_shown))
        || (may_have_tags && dropdown::has_tag(node, &value))
}

fn says_it_is(closed: &Ready, view: &View) -> Option<bool> {
    is_expanded(view, view.find(&closed.document, closed.id)?)
}

impl Tab {
    pub(crate) async fn choose_all(
        &self,
        found: &Found,
        mut closed: Ready,
        values: &[String],
    ) -> Result<(), ToolError> {
        let was_open = !options_of(&closed, &closed.view).is_empty();
        // Choosing a value again would take it back.
        let (mut labels, wanted): (Vec<_>, Vec<_>) =
            values.iter().cloned().partition(|value| has_already(&closed, value, values.len() > 1));
        if wanted.is_empty() {
            self.as_expected(&closed, closed.spot);
            return Ok(());
        }
        let mut view = closed.view.clone();
        for (turn, value) in wanted.iter().enumerate() {
            // A list that takes several often stays open, and may cover its field.
            if options_of(&closed, &view).is_empty() || says_it_is(&closed, &view) == Some(false) && !was_open {
                closed = self.click(found, Button::Left, 1, (turn == 0).then_some(closed)).await?;
                view = self.await_opening(&closed).await?;
            }
            if let Some(date) = iso_date(value).filter(|_| !is_editable(closed.node()) && lacks(&closed, &view, value))
                && self.pick_day(found, &closed, view.clone(), &date).await?
            {
                return Ok(());
            }
            match self.choose_one(found, &closed, view, value).await {
                Ok(label) => labels.push(label),
                Err(error) if was_open => return Err(error),
                Err(error) => return self.close_list(&closed).await.and(Err(error)),
            }
            self.await_chosen(found, &closed, &labels[labels.len() - 1..]).await?;
            // A choice may open a dialog or load a page.
            let Ok(after) = self.look(Extent::Around(&closed.document, &[closed.id])).await else { return Ok(()) };
            self.refs().follow(&after, found.known.r#ref.number);
            view = if turn + 1 < wanted.len() {
                self.await_options(&closed, &after, Expect::Nothing).await?
            } else {
                after
            };
        }
        if let Some(button) = confirming_button(&closed, &view) {
            self.click_option(&view, button).await?;
            self.await_options(&closed, &view, Expect::AnyChange).await?;
            self.await_chosen(found, &closed, &labels).await?;
        } else if labels.len() > 1 {
            // A field that takes one value has dropped the earlier ones.
            self.await_chosen(found, &closed, &labels).await?;
        }
        if !was_open && says_it_is(&closed, &view).unwrap_or(labels.len() > 1) {
            self.close_list(&closed).await?;
        }
        self.as_expected(&closed, closed.spot);
        Ok(())
    }

    async fn await_opening(&self, closed: &Ready) -> Result<View, ToolError> {
        let is_editable = is_editable(closed.node());
        let expect = if is_editable { Expect::Nothing } else { Expect::Choices };
        let mut view = self.await_options(closed, &closed.view, expect).await?;
        // Other things may change first, such as the last field closing its own list.
        for _ in 0..3 {
            if is_editable
                || !options_of(closed, &view).is_empty()
                || view.focused().is_some_and(|spot| view.node(spot).id() != closed.id && view.node(spot).takes_text())
                || !self.until_change(&view, 300.0).await
            {
                break;
            }
            view = self.await_options(closed, &closed.view, Expect::Nothing).await?;
        }
        Ok(view)
    }

    /// Gives the label that the field should then show. `view` has the list open.
    async fn choose_one(
        &self,
        found: &Found,
        closed: &Ready,
        mut view: View,
        value: &str,
    ) -> Result<String, ToolError> {
        let mut offered = choices_of(&view, &options_of(closed, &view));
        let own = view.find(&closed.document, closed.id).filter(|own| is_editable(view.node(*own)));
        let is_new = |spot: &Spot| !closed.view.shows(&view.frames[spot.frame].document, view.node(*spot).id());
        let search = own.or_else(|| view.focused().filter(|spot| is_editable(view.node(*spot))).filter(is_new));
        let search = search.map(|search| Found::from(self.refs().of(&view, search).clone()));
        let typed_in = search.filter(|_| lacks(closed, &view, value));
        if let Some(search) = &typed_in {
            let ready = self.check(search, Need::Keys).await?;
            self.type_into(search, &ready, value, true).await?;
            view = self.await_match(closed, &ready.view, value).await?;
        } else {
            view = self.scroll_to_match(closed, view, value).await?;
        }
        let options = options_of(closed, &view);
        let choices = choices_of(&view, &options);
        let chosen = choose(value, &choices);
        if let Ok(index) = chosen {
            let (option, label) = (view.describe(options[index]), &choices[index].label);
            // A second click would take the choice back. By itself, "selected" may only mean that it is pointed at.
            let takes_several =
                view.node(options[index]).ancestors().any(|above| above.is_true("aria-multiselectable"));
            let is_held = || closed.node().attr("value") == Some(label) || dropdown::has_tag(closed.node(), label);
            if !(option.is_on() || option.is("selected") && (takes_several || is_held())) {
                self.click_option(&view, options[index]).await?;
            }
            return Ok(label.clone());
        }
        if let Some(search) = typed_in.filter(|_| chosen == Err(NoChoice::None)) {
            if let Some(index) = offer_to_add(&choices, value) {
                return self.click_option(&view, options[index]).await.map(|()| value.into());
            }
            if own.is_some() {
                if self.keeps_free_text(found, closed, value).await? {
                    return Ok(value.into());
                }
                let ready = self.check(&search, Need::Keys).await?;
                self.type_into(&search, &ready, closed.node().attr("value").unwrap_or(""), true).await?;
            }
        }
        offered.retain(|choice| choices.iter().all(|other| other.label != choice.label));
        Err(self.no_such_option(closed, value, &[choices, offered].concat()))
    }

    fn no_such_option(&self, closed: &Ready, value: &str, all: &[Choice]) -> ToolError {
        match self.pick(closed, value, all) {
            Err(error) if !all.is_empty() => error,
            _ => unusable(format!(
                "{} offered no option for {}. Click it to see what opens.",
                self.mention(closed),
                text::quote(value, 80)
            )),
        }
    }

    async fn click_option(&self, view: &View, spot: Spot) -> Result<(), ToolError> {
        let option = Found::from(self.refs().of(view, spot).clone());
        match self.click(&option, Button::Left, 1, None).await {
            // A list may be drawn again as further answers arrive.
            Err(error) if error.code == ErrorCode::StaleRef => {
                self.click(&self.redrawn(&option.known).await?.ok_or(error)?, Button::Left, 1, None).await?
            }
            clicked => clicked?,
        };
        self.engine().set_unsent_input(self.id, true);
        Ok(())
    }

    async fn await_chosen(&self, found: &Found, closed: &Ready, labels: &[String]) -> Result<(), ToolError> {
        let shows_all = |view: &View, field| labels.iter().all(|label| shows_choice(view, field, label));
        self.shows(found, shows_all).await?.map_err(|line| {
            let chosen = text::quote(&labels.join(", "), 80);
            did_not_take(format!("{chosen} was chosen, but {} does not show it:\n{line}", self.mention(closed)))
        })
    }

    /// Escape comes last, and in a dialog only if the list is surely open, since the dialog could take it for itself.
    pub(super) async fn close_list(&self, closed: &Ready) -> Result<(), ToolError> {
        let is_in_dialog = closed.view.dialogs().iter().any(|(dialog, _)| closed.view.contains(*dialog, closed.spot));
        let is_open =
            |view: &View| !options_of(closed, view).is_empty() && says_it_is(closed, view).unwrap_or(!is_in_dialog);
        let Ok(view) = self.look(Extent::Around(&closed.document, &[closed.id])).await else { return Ok(()) };
        let has_focus = |field: &Spot| view.node(*field).has(Flag::Focused) && view.node(*field).takes_text();
        let focused = view.find(&closed.document, closed.id).filter(has_focus).map(|_| closed.id);
        let ops = focused.map(|_| op::blur()).into_iter().chain([op::motion(None)]).collect();
        let looked = self.look_after(&closed.document, ops, Extent::Around(&closed.document, &[closed.id])).await;
        let Some(open) = looked.ok().map(|(view, _)| view).filter(is_open) else { return Ok(()) };
        if let Some(focused) = focused.filter(|_| open.focused().is_none()) {
            self.ask(&closed.document, &[op::focus(focused, false)]).await?;
        }
        self.input(&[self.key("Escape")]).await?;
        self.await_options(closed, &open, Expect::AnyChange).await.map(drop)
    }

    pub(super) async fn await_options(&self, closed: &Ready, before: &View, expect: Expect) -> Result<View, ToolError> {
        let watched = self.watch(before, &closed.document, expect).await?;
        let interrupted = || self.obstacle().map_or_else(|| crate::errors::Failure::PageGone.into(), ToolError::from);
        let view = watched.view.filter(|_| !watched.navigated).ok_or_else(interrupted)?;
        if view.is_pruned() { self.look(Extent::Whole).await } else { Ok(view) }
    }

    /// A list may first say "Searching", or still show the answers to fewer letters.
    async fn await_match(&self, closed: &Ready, before: &View, value: &str) -> Result<View, ToolError> {
        let mut view = self.await_options(closed, before, Expect::Choices).await?;
        for _ in 0..2 {
            if choose(value, &choices_of(&view, &options_of(closed, &view))).is_ok()
                || !self.until_change(&view, 400.0).await
            {
                break;
            }
            view = self.await_options(closed, before, Expect::Nothing).await?;
        }
        Ok(view)
    }

    /// A field that only suggests keeps what was typed when it loses the focus, as its text or as a tag. One that insists on
    /// an option does not.
    async fn keeps_free_text(&self, found: &Found, closed: &Ready, value: &str) -> Result<bool, ToolError> {
        let ops = vec![op::blur(), op::motion(None)];
        let (view, _) = self.look_after(&closed.document, ops, Extent::Around(&closed.document, &[closed.id])).await?;
        Ok(view.find(&found.known.document, found.known.id).is_some_and(|field| {
            let held =
                view.node(field).attr("value").map_or_else(|| view.describe(field).value.clone(), |it| Some(it.into()));
            let is_tag = || {
                held.as_deref() == Some("")
                    && shows_choice(&view, field, value)
                    && !shows_choice(&closed.view, closed.spot, value)
            };
            (held.as_deref() == Some(value) && !fields::only_searches(&view, field)) || is_tag()
        }))
    }
}
