//! The checks that every step passes before it is taken, whichever source it came from.

use crate::consequence::{Permission, consequences, only_agrees};
use crate::ending::{Ending, Reason};
use crate::job::Job;
use crate::page::{Control, Page, digest, quote};
use crate::step::{Action, Entry, Source, Step, Trail, leads_on};
use crate::vocabulary::has_verb;
use tabwire_protocol::results::Element;

pub fn permission(job: &Job) -> Permission<'_> {
    Permission { intent: &job.intent, values: &job.values, allow: &job.allow }
}

/// The verb that a click on this control would carry out unasked.
pub fn consequence(job: &Job, page: &Page, control: &Element, sends: bool) -> Option<&'static str> {
    let permission = permission(job);
    if (sends || control.submits) && permission.forbids_submitting() && !leads_on(control) {
        return Some("submit");
    }
    // "Yes" does whatever its dialog, or a page that is only a question, asks about.
    let asks = |title: &str| title.contains('?') && page.fields().next().is_none();
    let question = control.dialog.as_deref().or(Some(page.0.title.as_str()).filter(|title| asks(title)));
    let question = question.filter(|_| only_agrees(&control.name));
    permission.unasked(&control.name).or_else(|| permission.unasked_in_prose(question?))
}

/// Enter does what the form's default button does. With no button, outside a search, it most likely sends a message.
fn consequence_of_enter(job: &Job, page: &Page, field: &Element) -> Option<&'static str> {
    let buttons = page.buttons_of(field);
    let default = buttons.iter().find(|it| it.submits);
    let mut at_stake =
        buttons.iter().filter(|it| default.map_or(it.role == "button", |default| default == *it)).peekable();
    let is_search = field.role == "searchbox" || has_verb(&field.name, &["search"]);
    let is_message =
        !is_search && (has_verb(&field.name, &["contact"]) || field.name.to_lowercase().contains("comment"));
    let by_itself =
        || consequence(job, page, field, true).or_else(|| permission(job).unasked("send").filter(|_| is_message));
    if at_stake.peek().is_none() || default.is_none() && is_search {
        return by_itself();
    }
    at_stake
        .filter(|it| it.submits || !has_verb(&it.name, &["cancel", "reset"]))
        .find_map(|it| consequence(job, page, it, true))
}

pub fn fill_digest(page: &Page, entries: &[Entry]) -> u64 {
    let position = |entry: &Entry| page.controls().position(|it| it.r#ref == entry.target);
    digest((page.state(), entries.iter().map(|entry| (position(entry), entry.value)).collect::<Vec<_>>()))
}

impl Action {
    /// The same for the same step on the same page.
    pub fn digest(&self, page: &Page, with_text: bool) -> u64 {
        match self {
            Self::Fill { entries, .. } => fill_digest(page, entries),
            Self::Choose { field, to } => digest((page.state(), field.describe(), to.to_string())),
            Self::Click(control) | Self::Enter(control) => {
                // A counter or pager changes only the text. A button that sends is never pressed twice on that ground.
                let is_harmless = matches!(self, Self::Click(_))
                    && !control.submits
                    && consequences(&control.name).is_empty()
                    && !has_verb(&control.name, &["save", "submit", "confirm"]);
                digest((
                    page.state(),
                    control.describe(),
                    page.0.text_excerpt.as_ref().filter(|_| is_harmless && with_text),
                ))
            }
        }
    }

    /// Names no value.
    pub fn describe(&self, job: &Job) -> String {
        match self {
            Self::Fill { entries, .. } => format!("fill {}", keys(job, entries.iter().map(|entry| entry.value))),
            Self::Choose { field, .. } => format!("set {}", field.describe()),
            Self::Click(control) => format!("click {}", control.describe()),
            Self::Enter(field) => format!("press Enter in {}", field.describe()),
        }
    }
}

pub fn keys(job: &Job, values: impl IntoIterator<Item = usize>) -> String {
    let mut keys: Vec<String> = Vec::new();
    for key in values.into_iter().map(|index| quote(&job.values.0[index].key)) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys.join(", ")
}

/// `strays` are the pending values that no later step is known to use.
pub fn vet(step: &Step, job: &Job, page: &Page, trail: &Trail, strays: &[usize]) -> Result<(), Ending> {
    let (control, sends, verb) = match &step.action {
        Action::Fill { .. } => (None, false, None),
        Action::Choose { field, to } => {
            (Some(field), false, permission(job).unasked(to.as_str().unwrap_or(&field.name)))
        }
        Action::Click(control) => {
            let sends = trail.is_sent_by(control, page);
            (Some(control), sends || control.submits, consequence(job, page, control, sends))
        }
        Action::Enter(field) => (Some(field), true, consequence_of_enter(job, page, field)),
    };
    if let (Some(captcha), Some(_)) = (&page.0.captcha, control) {
        return Err(Reason::Captcha(captcha.clone()).into());
    }
    if let Some(control) = control.filter(|it| sends && !has_verb(&it.name, &["back", "cancel", "delete"])) {
        let lacking = page.lacking(control);
        if !lacking.is_empty() {
            return Err(no_value(&lacking));
        }
        // A model has seen the values, and may know that a later page takes them.
        let held = job.values.held_by(&control.describe());
        let strays: Vec<_> = strays.iter().copied().filter(|index| !held.contains(index)).collect();
        if !strays.is_empty() && !trail.unsent.is_empty() && !leads_on(control) && step.source != Source::Model {
            let is_free =
                |it: &&Element| it.shares_form(control) && !trail.unsent.iter().any(|(set, _)| set.r#ref == it.r#ref);
            return Err(Reason::UnusedData(keys(job, strays)).among(page.fields().filter(is_free)));
        }
    }
    if let Some(verb) = verb {
        return Err(Reason::Consequential { what: format!("To {}", step.action.describe(job)), verb }.among(control));
    }
    if [true, false].iter().any(|&with_text| trail.seen.contains(&step.action.digest(page, with_text))) {
        return Err(Reason::Circles(step.action.describe(job)).among(control));
    }
    Ok(())
}

pub fn no_value(fields: &[&Element]) -> Ending {
    let names: Vec<_> = fields.iter().take(8).map(|field| quote(&field.name)).collect();
    Reason::NoValue(names.join(", ")).among(fields.iter().copied())
}
