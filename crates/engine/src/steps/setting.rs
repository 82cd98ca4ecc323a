//! Giving a field a value, whatever kind of widget it is.

use super::{Found, Need, Ready, keys};
use crate::{
    errors::{did_not_take, unusable},
    platform::Input,
    tab::{Extent, Tab, op},
};
use tabwire_matching::{Choice, NoChoice, choose, spell, truth};
use tabwire_page::{
    Control, Flag, NodeId, Spot, View,
    calendar::iso_date,
    dropdown, fields, lines,
    segments::{self, Segments},
    text,
};
use tabwire_protocol::{ErrorCode, ToolError, tools::Button};

/// How long a widget gets to show the value that it was given.
const SHOW_MS: f64 = 600.0;

impl Ready {
    pub fn opens_list(&self) -> bool {
        matches!(self.view.describe(self.spot).role, "combobox" | "listbox")
            || self.node().said("aria-haspopup").is_some_and(|popup| popup != "false")
            || (self.node().takes_text()
                && (self.is_only_clicked() || fields::dropdown_around(&self.view, self.spot).is_some()))
    }

    fn is_only_clicked(&self) -> bool {
        let cursor = self.node().lineage().find_map(|node| node.attr("cursor"));
        self.node().attr("readonly").is_some() && cursor == Some("pointer")
    }

    /// One of HTML's own fields, with no widget built on it that these values could bring up.
    pub fn takes_at_once(&self, values: &[String]) -> bool {
        let node = self.node();
        let may_open = || self.opens_list() || values.iter().any(|value| self.date_to_confirm(value).is_some());
        let is_typed = || !may_open() && node.widget().is_none() && node.attr("readonly").is_none();
        node.tag() == "select" || (matches!(node.tag(), "input" | "textarea") && is_typed())
    }

    /// A date for a text field that does not show how it wants one spelled.
    fn date_to_confirm(&self, value: &str) -> Option<String> {
        let date = iso_date(value).filter(|_| self.node().input_type() == "text")?;
        let field = fields::field_at(&self.view, self.spot);
        let is_left_alone = |spelling: &str| spell(spelling, &field).is_ok_and(|spelled| spelled == spelling);
        (is_left_alone(&date) && is_left_alone(&date.replace('-', "/"))).then_some(date)
    }
}

impl Tab {
    /// The field that a target stands for: itself, a label's field, or the only field inside it.
    pub(crate) fn field_for(&self, view: &View, spot: Spot) -> Spot {
        let node = view.node(spot);
        let labelled = node
            .lineage()
            .take(3)
            .find_map(|at| at.related("control").next())
            .map(|field| Spot { node: field.at, ..spot });
        let editor = node.ancestors().find(|above| above.takes_text()).map(|editor| Spot { node: editor.at, ..spot });
        let mut inside = view
            .controls()
            .filter(|(inner, control)| control.is_field() && *inner != spot && view.contains(spot, *inner));
        let only = inside.next().filter(|_| inside.next().is_none()).map(|(inner, _)| inner);
        match view.page(spot).control_at(spot.node) {
            Some(control) if control.role == "combobox" => {
                only.filter(|inner| view.node(*inner).takes_text()).unwrap_or(spot)
            }
            Some(control) if control.is_field() => spot,
            _ => labelled.or(editor).or(only).unwrap_or(spot),
        }
    }

    /// Checks the field that the target stands for.
    pub async fn check_field(&self, found: &Found) -> Result<(Found, Ready), ToolError> {
        let ready = self.check(found, Need::Keys).await?;
        let field = self.field_for(&ready.view, ready.spot);
        if field == ready.spot {
            return Ok((found.clone(), ready));
        }
        let found = Found::from(self.refs().of(&ready.view, field).clone());
        let ready = self.check(&found, Need::Keys).await?;
        Ok((found, ready))
    }

    /// `values` has one value, or several for a field that takes several.
    pub async fn set_field(&self, found: &Found, ready: Ready, values: &[String]) -> Result<(), ToolError> {
        if values.iter().any(|value| tabwire_protocol::secret::is_reference(value)) {
            return self.type_secret(found, &ready, values, true).await;
        }
        let (node, control) = (ready.node(), ready.view.describe(ready.spot).into_owned());
        let value = values.first().map_or("", String::as_str);
        let radios = fields::radios_with(&ready.view, ready.spot);
        let opens_list = ready.opens_list();
        let opens_calendar = || node.attr("aria-haspopup") == Some("dialog") && iso_date(value).is_some();
        let takes_several =
            node.tag() == "select" || opens_list || node.takes_text() || matches!(control.role, "button" | "clickable");
        if values.len() > 1 && (!takes_several || control.is_toggle() || !radios.is_empty()) {
            Err(unusable(format!("{} takes one value, not a list. It was left alone.", self.mention(&ready))))
        } else if values.is_empty() && node.tag() != "select" {
            Err(unusable(format!(
                "An empty list does not say what {} should hold. To clear text, give \"\".",
                self.mention(&ready)
            )))
        } else if node.tag() == "select" {
            self.set_select(&ready, &control, values).await
        } else if control.is("file") {
            Err(unusable(format!("{} takes files. Call upload.", self.mention(&ready))))
        } else if (control.role == "radio" && truth(value).is_none()) || (control.role != "radio" && !radios.is_empty())
        {
            self.set_radio_group(&ready, &radios, value).await
        } else if control.is_toggle() {
            let wanted = truth(value)
                .ok_or_else(|| unusable(format!("{} is on or off. Give true or false.", self.mention(&ready))))?;
            self.set_toggle(found, ready, wanted).await
        } else if node.tag() == "input" && !node.takes_text() && control.is_field() {
            self.set_native(&ready, value).await
        } else if let Some(segments) = Segments::of(node) {
            self.set_segments(found, &ready, segments, &self.spelled(&ready, value)?).await
        } else if segments::is_segment(node) && node.takes_text() && !value.is_empty() {
            self.set_segment(found, &ready, value).await
        } else if matches!(control.role, "slider" | "spinbutton") && !node.takes_text() {
            self.set_slider(found, &ready, value).await
        } else if let Some(date) = iso_date(value).filter(|_| node.takes_text() && control.is("readonly")) {
            self.pick_date(found, ready, &date).await
        } else if node.takes_text()
            && (!opens_list || node.attr("list").is_some() || value.is_empty() || opens_calendar())
        {
            self.set_text(found, &ready, values).await
        } else if opens_list || matches!(control.role, "button" | "clickable") {
            self.choose_all(found, ready, values).await
        } else {
            Err(unusable(format!("{} is not a field. Click it, or name the field itself.", self.mention(&ready))))
        }
    }

    fn spelled(&self, ready: &Ready, value: &str) -> Result<String, ToolError> {
        spell(value, &fields::field_at(&ready.view, ready.spot))
            .map_err(|why| unusable(format!("{} was left alone: {why}", self.mention(ready))))
    }

    async fn set_text(&self, found: &Found, ready: &Ready, values: &[String]) -> Result<(), ToolError> {
        if let [value] = values {
            let value = self.spelled(ready, value)?;
            if ready.node().attr("value") == Some(&value)
                && ready.node().widget().is_none()
                && !ready.node().has(Flag::Secret)
            {
                self.as_expected(ready, ready.spot);
                return Ok(());
            }
            self.type_into(found, ready, &value, true).await?;
            return match ready.date_to_confirm(&value) {
                Some(date) => self.confirm_typed_date(found, ready, &value, &date).await,
                None => Ok(()),
            };
        }
        // Several values for one text field are tags.
        for value in values.iter().filter(|value| !dropdown::has_tag(ready.node(), value)) {
            self.type_into(found, ready, value, true).await?;
            self.focus(ready, false, &[], true).await?;
            self.input(&[self.key("Enter")]).await?;
            let left: String = self
                .unguard(&ready.document, vec![op::motion(None), op::value(ready.id)])
                .await
                .and_then(|mut answers| answers.take::<f64>().and_then(|_| answers.take()))?;
            if !left.is_empty() {
                return Err(did_not_take(format!(
                    "{} takes one value, not a list. It holds {}.",
                    self.mention(ready),
                    text::quote(&left, 80)
                )));
            }
        }
        Ok(())
    }

    /// Looks until `holds` is true of the field. Gives the field as last seen if it never is.
    pub(crate) async fn shows(
        &self,
        found: &Found,
        holds: impl Fn(&View, Spot) -> bool,
    ) -> Result<Result<(), String>, ToolError> {
        let (known, began) = (&found.known, self.now());
        let commits = self.begin_acting().commits;
        loop {
            // A value that opens a dialog, loads a page or does away with its field has been taken.
            let looked =
                self.looked.take().map(|(view, _)| view).filter(|view| view.find(&known.document, known.id).is_some());
            let look = async || self.look(Extent::Around(&known.document, &[known.id])).await;
            let view = match if let Some(view) = looked { Ok(view) } else { look().await } {
                Err(error) if error.code != ErrorCode::Timeout => return Ok(Ok(())),
                view => view?,
            };
            let spot = view.find(&known.document, known.id).or_else(|| known.successor(&view));
            let Some(spot) = spot.filter(|spot| self.activity().commits == commits && !holds(&view, *spot)) else {
                return Ok(Ok(()));
            };
            let is_fetching = self.activity().pending(began - 50.0).next().is_some();
            let left = if is_fetching { SHOW_MS * 4.0 } else { SHOW_MS } - (self.now() - began);
            if left <= 0.0 {
                return Ok(Err(lines::control(&view, spot, &mut self.refs())));
            }
            self.until_change(&view, left).await;
        }
    }

    pub(crate) async fn confirm(&self, found: &Found, holds: impl Fn(&View, Spot) -> bool) -> Result<(), ToolError> {
        self.shows(found, holds)
            .await?
            .map_err(|line| did_not_take(format!("The page did not keep the value. It has:\n{line}")))?;
        self.expected.borrow_mut().push((found.known.document.clone(), found.known.id));
        Ok(())
    }

    async fn set_toggle(&self, found: &Found, ready: Ready, wanted: bool) -> Result<(), ToolError> {
        let control = ready.view.describe(ready.spot).into_owned();
        fields::radios_with(&ready.view, ready.spot).into_iter().for_each(|radio| self.as_expected(&ready, radio));
        if control.is_on() == wanted && !control.is("mixed") {
            self.as_expected(&ready, ready.spot);
            return Ok(());
        }
        if control.role == "radio" && !wanted {
            return Err(unusable(format!(
                "{} cannot be turned off. Choose another radio of its group.",
                self.mention(&ready)
            )));
        }
        let is_set = |view: &View, spot| view.describe(spot).is_on() == wanted && !view.describe(spot).is("mixed");
        self.click(found, Button::Left, 1, Some(ready)).await?;
        self.engine().set_unsent_input(self.id, true);
        // From "mixed", one click may lead to the other state.
        if control.is("mixed") && self.shows(found, is_set).await?.is_err() {
            self.click(found, Button::Left, 1, None).await?;
        }
        self.confirm(found, is_set).await
    }

    async fn set_radio_group(&self, ready: &Ready, radios: &[Spot], value: &str) -> Result<(), ToolError> {
        let choices: Vec<_> = radios.iter().map(|radio| fields::radio_choice(&ready.view, *radio)).collect();
        let radio = radios[self.pick(ready, value, &choices)?];
        let found = Found::from(self.refs().of(&ready.view, radio).clone());
        let ready = self.check(&found, Need::Click).await?;
        self.set_toggle(&found, ready, true).await
    }

    pub(crate) fn pick(&self, ready: &Ready, value: &str, choices: &[Choice]) -> Result<usize, ToolError> {
        choose(value, choices).map_err(|doubt| {
            let (cause, among): (_, Vec<usize>) = match doubt {
                NoChoice::Several(among) => ("has several options like", among),
                NoChoice::None => {
                    let documents: Vec<_> = choices
                        .iter()
                        .map(|choice| tabwire_matching::Document { title: &choice.label, body: "" })
                        .collect();
                    let near = tabwire_matching::search(value, &documents);
                    let others = (0..choices.len()).filter(|index| !near.contains(index));
                    ("has no option", near.iter().copied().chain(others).collect())
                }
            };
            let labels: Vec<_> =
                among.iter().map(|&index| &*choices[index].label).filter(|label| !label.is_empty()).collect();
            unusable(format!(
                "{} {cause} {}. It was left alone. Choose from: {}",
                self.mention(ready),
                text::quote(value, 80),
                lines::folded(&labels, 900)
            ))
        })
    }

    async fn set_select(&self, ready: &Ready, control: &Control, values: &[String]) -> Result<(), ToolError> {
        let field = fields::field_at(&ready.view, ready.spot);
        let mut wanted = Vec::new();
        for value in values {
            let part = spell(value, &field).ok().filter(|_| choose(value, &field.choices).is_err());
            let index = self.pick(ready, part.as_deref().unwrap_or(value), &field.choices)?;
            if control.options[index].disabled {
                return Err(unusable(format!(
                    "{} has the option {}, but it is disabled. Choose another.",
                    self.mention(ready),
                    text::quote(value, 80)
                )));
            }
            wanted.push(index);
        }
        wanted.sort_unstable();
        wanted.dedup();
        if wanted.len() != 1 && !control.is("multiple") {
            return Err(unusable(format!("{} takes exactly one option.", self.mention(ready))));
        }
        let selected = |control: &Control| {
            (0..control.options.len()).filter(|&index| control.options[index].selected).collect::<Vec<_>>()
        };
        if selected(control) == wanted {
            self.as_expected(ready, ready.spot);
            return Ok(());
        }
        self.engine().set_unsent_input(self.id, true);
        // The list cannot open in a background tab. Starting from the option before, a first letter picks ours, with trusted events.
        let first_letter = wanted
            .first()
            .and_then(|&index| control.options[index].label.chars().next())
            .filter(char::is_ascii_alphanumeric);
        let mut was_picked = false;
        if let Some(letter) = first_letter.filter(|_| control.role == "combobox" && control.options.len() > 1) {
            let before = (wanted[0] + control.options.len() - 1) % control.options.len();
            self.begin_acting();
            if ready.node().has(Flag::Focused) {
                // Chrome would add the letter to those typed before.
                self.ask(&ready.document, &[op::blur()]).await?;
            }
            self.focus(ready, false, &[], false).await?;
            self.ask(&ready.document, &[op::set_options(ready.id, &[before], false)]).await?;
            self.input(&[Input::Key(keys::typing(letter))]).await?;
            let index = self
                .unguard_and_look(&ready.document, vec![op::value(ready.id)])
                .await
                .and_then(|mut answers| answers.take::<String>());
            was_picked = index.map_or(true, |index| index != before.to_string());
        }
        if !was_picked {
            self.begin_acting();
            self.ask(&ready.document, &[op::set_options(ready.id, &wanted, true)]).await?;
        }
        let labels = |control: &Control, indexes: &[usize]| {
            indexes.iter().map(|&index| control.options[index].label.clone()).collect::<Vec<_>>()
        };
        let found = Found::from(self.refs().of(&ready.view, ready.spot).clone());
        self.confirm(&found, |view, spot| {
            labels(&view.describe(spot), &selected(&view.describe(spot))) == labels(control, &wanted)
        })
        .await
    }

    /// Dates, times, colours and ranges. Their keys depend on the user's locale, so the value is set as a whole.
    async fn set_native(&self, ready: &Ready, value: &str) -> Result<(), ToolError> {
        let (node, value) = (ready.node(), self.spelled(ready, value)?);
        if node.attr("readonly").is_some() {
            return Err(unusable(format!("{} is read-only. It was left alone.", self.mention(ready))));
        }
        self.begin_acting();
        let is_held: bool = {
            let ops = vec![op::focus(ready.id, false), op::set_value(ready.id, &value, true), op::settle()];
            let mut answers = self.unguard_and_look(&ready.document, ops).await?;
            answers.take::<Option<NodeId>>()?;
            answers.take()?
        };
        if !is_held {
            let limits = ["min", "max", "step"]
                .iter()
                .filter_map(|key| Some(format!(", {key} {}", text::quote(node.said(key)?, 30))))
                .collect::<String>();
            return Err(unusable(format!(
                "{} cannot hold {} (a {}{limits}). It was left alone.",
                self.mention(ready),
                text::quote(&value, 60),
                node.input_type()
            )));
        }
        self.engine().set_unsent_input(self.id, true);
        let number = |words: &str| words.parse::<f64>().ok();
        let is_it = |shown: &str| shown == value || number(shown).is_some_and(|shown| Some(shown) == number(&value));
        let found = Found::from(self.refs().of(&ready.view, ready.spot).clone());
        self.confirm(&found, |view, spot| view.node(spot).attr("value").is_some_and(is_it)).await
    }
}
