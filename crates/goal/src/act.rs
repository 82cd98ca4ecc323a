//! Takes a step through the caller's tools, and notes what it did.

use crate::consequence::consequences;
use crate::ending::{Ending, Reason};
use crate::flow::{FlowField, FlowStep, Place};
use crate::page::{Control, Page};
use crate::run::Run;
use crate::step::{Action, Entry, Press, Source, Step, Taken};
use crate::{rules, vet};
use serde_json::{Map, Value};
use tabwire_protocol::results::{Effects, Element, FillResult};
use tabwire_protocol::tools::{self, Click, Dialog, Fill};
use tabwire_protocol::{ErrorCode, Outcome, Tool, ToolError};

/// What came of a step.
pub enum Acted {
    /// How many steps were taken: two when one call filled and sent.
    Steps(usize),
    /// The page moved on before the step, and nothing was sent.
    Missed(ToolError),
}

impl Run<'_> {
    pub async fn act(&mut self, step: Step, page: &Page) -> Result<Acted, Ending> {
        let before = self.trail.taken.len();
        let tab_id = self.job.tab_id;
        self.under_way = Some(match &step.action {
            Action::Fill { send: Some(button), .. } => format!("fill and click {}", button.describe()),
            action => action.describe(&self.job),
        });
        let outcome = match &step.action {
            Action::Fill { entries, send } => self.fill(step.source, entries, send.as_ref(), page).await?,
            Action::Choose { field, to } => {
                let fields = Map::from_iter([(field.r#ref.clone(), to.clone())]);
                let outcome = self.send(Fill { fields, tab_id, ..Fill::default() }).await;
                outcome.map(|_| self.note_choice(&step, field, page))
            }
            Action::Click(control) => {
                let outcome = self.send(Click { r#ref: control.r#ref.clone(), tab_id, ..Click::default() }).await;
                outcome.map(|_| self.note_press(&step, control, page))
            }
            Action::Enter(field) => {
                let outcome =
                    self.send(tools::Press { key: "Enter".into(), r#ref: Some(field.r#ref.clone()), tab_id }).await;
                outcome.map(|_| self.note_press(&step, field, page))
            }
        };
        self.under_way = None;
        let changed_text = !self.effects.navigated && !self.effects.changes.is_empty();
        let in_dialogs = || page.controls().filter(|it| it.dialog.is_some());
        match outcome {
            Ok(()) => self.trail.seen.insert(step.action.digest(page, changed_text)),
            Err(error) if matches!(error.code, ErrorCode::StaleRef | ErrorCode::NoTarget) => {
                return Ok(Acted::Missed(error));
            }
            Err(error) if error.code == ErrorCode::Covered => {
                return Err(Reason::Covered(error.message).among(in_dialogs()));
            }
            Err(error) => return Err(error.into()),
        };
        self.answer_dialog().await?;
        Ok(Acted::Steps(self.trail.taken.len() - before))
    }

    /// Calls an action, and keeps what it says of the page.
    async fn send(&mut self, args: impl Tool) -> Outcome {
        let outcome = self.caller.run(args).await;
        let data = outcome.as_ref().map_or_else(|error| &error.data, |reply| &reply.data);
        self.effects = serde_json::from_value::<Effects>(data.clone()).unwrap_or_default();
        let brings_page = self.effects.navigated && self.effects.new_tabs.is_empty() && data.get("elements").is_some();
        self.arrived = brings_page.then(|| serde_json::from_value(data.clone()).ok()).flatten();
        if let [opened] = self.effects.new_tabs[..] {
            self.job.tab_id = Some(opened);
        } else if !self.effects.url.is_empty() {
            self.url.clone_from(&self.effects.url);
        }
        outcome
    }

    async fn fill(
        &mut self,
        source: Source,
        entries: &[Entry],
        send: Option<&Element>,
        page: &Page,
    ) -> Result<Result<(), ToolError>, Ending> {
        let fields = entries.iter().map(|it| (it.target.clone(), self.job.values.0[it.value].value.clone())).collect();
        let submit = send.map(|button| Value::from(button.r#ref.as_str()));
        let outcome = self.send(Fill { fields, submit, until: None, tab_id: self.job.tab_id }).await;
        let data = outcome.as_ref().map_or_else(|error| &error.data, |reply| &reply.data);
        let result: FillResult = serde_json::from_value(data.clone()).unwrap_or_default();
        self.note_fill(source, entries, &result, page);
        if let Some(button) = send.filter(|_| result.submitted) {
            self.note_press(&Step { source, action: Action::Click(button.clone()) }, button, page);
        }
        let is_by_key = |target: &str| self.job.values.0.iter().any(|given| given.key == target);
        let error = outcome.err();
        // A key that fits no field here may belong to a later page.
        let refused = result.unfilled.iter().find(|it| it.code != ErrorCode::NoTarget || !is_by_key(&it.key));
        match (refused, error) {
            (Some(it), _) if matches!(it.code, ErrorCode::StaleRef | ErrorCode::NoTarget | ErrorCode::Covered) => {
                return Ok(Err(ToolError::new(it.code, &it.why)));
            }
            (Some(it), _) => {
                let key = vet::keys(
                    &self.job,
                    entries.iter().filter(|entry| entry.target == it.key).map(|entry| entry.value),
                );
                return Err(
                    Reason::FieldRefused(format!("{key} was not filled, so nothing was sent: {}", it.why)).into()
                );
            }
            (None, Some(error)) if result.unfilled.is_empty() && error.code != ErrorCode::NoTarget => {
                return Ok(Err(error));
            }
            _ => {}
        }
        let was_offered = |index: &usize| entries.iter().any(|entry| entry.value == *index);
        if source == Source::Data
            || self.job.values.pending().iter().all(was_offered) && entries.iter().any(|it| is_by_key(&it.target))
        {
            self.trail.offered.insert(page.fields_layout());
        }
        Ok(Ok(()))
    }

    fn note_fill(&mut self, source: Source, entries: &[Entry], result: &FillResult, page: &Page) {
        let (mut fields, mut placed) = (Vec::new(), Vec::new());
        for filled in &result.filled {
            let Some(value) = entries.iter().find(|entry| entry.target == filled.key).map(|entry| entry.value) else {
                continue;
            };
            let unseen = Element {
                r#ref: filled.r#ref.clone(),
                role: filled.role.clone(),
                name: filled.name.clone(),
                ..Element::default()
            };
            let field = page.controls().find(|it| it.r#ref == filled.r#ref).cloned().unwrap_or(unseen);
            let given = &self.job.values.0[value];
            // Among radio buttons or boxes, the label that a value picked would give the value away.
            let is_picked =
                field.is_box() && !given.value.is_boolean() && tabwire_matching::truth(&given.text()).is_none()
                    || field.role == "option"
                    || field.role == "radio" && !crate::values::same_key(&given.key, &field.name);
            let place = Some(self.place(&field, page))
                .filter(|place| !is_picked && !place.has_slots() && page.find(&field).is_some());
            fields.push(FlowField { key: given.key.clone(), place });
            self.trail.secret_fields.extend(given.secret.then(|| field.clone()));
            self.trail.unsent.push((field, Some(value)));
            self.job.values.0[value].placed = true;
            placed.push(value);
        }
        if !placed.is_empty() {
            self.note(source, format!("fill {}", vet::keys(&self.job, placed)));
            match self.trail.recorded.last_mut() {
                // A model types one field at a time, and a replay can fill them all at once.
                Some(FlowStep::Fill { fields: earlier })
                    if source == Source::Model && self.last_fill_layout == Some(page.fields_layout()) =>
                {
                    earlier.extend(fields)
                }
                _ => self.trail.recorded.push(FlowStep::Fill { fields }),
            }
            self.last_fill_layout = Some(page.fields_layout());
        }
    }

    fn note_choice(&mut self, step: &Step, field: &Element, page: &Page) {
        // A rule's choice comes from the goal, and the next goal will make its own.
        if step.source == Source::Model {
            self.trail.recorded.push(FlowStep::Choose(self.place(field, page)));
        }
        self.trail.unsent.push((field.clone(), None));
        self.note(step.source, step.action.describe(&self.job));
    }

    fn note_press(&mut self, step: &Step, control: &Element, page: &Page) {
        let is_enter = matches!(step.action, Action::Enter(_));
        let navigated = self.effects.navigated || !self.effects.new_tabs.is_empty();
        let sends = !self.trail.unsent.is_empty()
            && (is_enter
                || self.trail.is_sent_by(control, page)
                || control.role == "button" && navigated
                || self.sends_by_rule(control, page));
        if navigated && !sends {
            self.abandon_form();
        }
        let place = Place { sends, ..self.place(control, page) };
        let is_a_choice = matches!(control.role.as_str(), "option" | "radio" | "menuitemradio")
            && !place.has_slots()
            && step.source == Source::Model;
        self.trail.recorded.push(match () {
            () if is_enter => FlowStep::Enter(place),
            () if is_a_choice => FlowStep::Choose(Place { label: "{?}".into(), ..place }),
            () => FlowStep::Click(place),
        });
        if !sends {
            for value in self.job.values.held_by(&control.describe()) {
                self.job.values.0[value].placed = true;
            }
        }
        let is_alarm = |line: &String| line.contains("alert ") || line.contains(" failed: ");
        self.trail.pressed.push(Press {
            control: control.clone(),
            sent: sends.then(|| page.fields_layout()),
            consequential: !consequences(&control.name).is_empty(),
            navigated,
            alarmed: self.effects.changes.iter().any(is_alarm),
        });
        if sends {
            self.trail.unsent.clear();
        }
        self.trail.spent.extend(rules::named_terms(&self.job, &Element { context: None, ..control.clone() }));
        if control.dialog.is_none() || navigated {
            self.trail.old_dialogs =
                page.controls().filter(|it| it.dialog.is_some()).map(|it| it.r#ref.clone()).collect();
        }
        self.note(step.source, step.action.describe(&self.job));
    }

    fn sends_by_rule(&self, control: &Element, page: &Page) -> bool {
        matches!(rules::submit(&self.job, page, &self.trail), Some(Action::Click(button)) if button.r#ref == control.r#ref)
    }

    /// The page was left with its form unsent, so those values still need a home.
    fn abandon_form(&mut self) {
        let is_search = |field: &Element| field.role == "searchbox" || field.role == "combobox" && field.takes_text();
        if self.trail.unsent.iter().all(|(field, _)| is_search(field)) {
            return self.trail.unsent.clear();
        }
        for value in self.trail.unsent.drain(..).filter_map(|(_, value)| value) {
            self.job.values.0[value].placed = false;
        }
        while self.trail.recorded.pop_if(|step| matches!(step, FlowStep::Fill { .. })).is_some() {}
    }

    fn place(&self, control: &Element, page: &Page) -> Place {
        let is_twin =
            |it: &&Element| it.role == control.role && it.name == control.name && it.context != control.context;
        let has_twins = control.dialog.is_none() && page.controls().any(|it| is_twin(&it));
        Place::of(control, has_twins, &self.job.intent, &self.job.values)
    }

    fn note(&mut self, source: Source, did: String) {
        let did = self.job.values.mask(&did, |_| true);
        self.caller.progress(&format!("step {}: {did}", self.trail.taken.len() + 1));
        self.trail.taken.push(Taken { source, did });
        self.trail.waited_ms = 0;
    }

    /// Accepts a `confirm()` only when it asks again about the consequential click that the goal asked for.
    async fn answer_dialog(&mut self) -> Result<(), Ending> {
        let Some(text) = self.effects.dialog.take() else { return Ok(()) };
        if let Some(verb) = vet::permission(&self.job).unasked_in_prose(&text) {
            return Err(Reason::Consequential { what: format!("To accept {}", crate::page::quote(&text)), verb }.into());
        }
        if !self.trail.pressed.last().is_some_and(|press| press.consequential) {
            return Err(Reason::Dialog(text).into());
        }
        self.under_way = Some("accepting the dialog".into());
        self.send(Dialog { accept: true, text: None, tab_id: self.job.tab_id }).await?;
        self.under_way = None;
        self.note(Source::Rule, "accept the dialog".into());
        self.effects.dialog.take().map_or(Ok(()), |text| Err(Reason::Dialog(text).into()))
    }
}
