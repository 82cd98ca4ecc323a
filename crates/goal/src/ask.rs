//! Puts the next step to the decider, which sees a shortlist and no secret.

use crate::ending::{Ending, Reason};
use crate::job::Job;
use crate::page::{Control as _, Page, clip};
use crate::site::without_query;
use crate::step::{Action, Entry, Trail};
use crate::{Surroundings, vet};
use tabwire_matching::{Candidate, rank};
use tabwire_models::{Action as Pick, Control, GivenValue, Operation, Question};
use tabwire_protocol::results::Element;

const SHORTLIST: usize = 15;
const MIN_CONFIDENCE: f64 = 0.5;
const MAX_TEXT_CHARS: usize = 1500;
const MAX_LABEL_CHARS: usize = 100;
const MAX_VALUE_CHARS: usize = 60;
const MAX_HISTORY: usize = 8;

/// The controls that best serve the goal, in page order. A dialog that the run opened, and the buttons of the form that
/// it filled, are always among them.
pub fn shortlist<'a>(job: &Job, page: &'a Page, trail: &Trail) -> Vec<&'a Element> {
    let usable: Vec<_> = page.controls().filter(|it| it.is_usable()).collect();
    let candidate = |it: &&'a Element| Candidate {
        role: &it.role,
        name: &it.name,
        context: it.context.as_deref().unwrap_or_default(),
        empty: it.takes_text() && it.value.is_none() && !it.has("filled"),
        in_view: it.in_view,
        used: trail.has_pressed(it) || trail.unsent.iter().any(|(field, _)| field.r#ref == it.r#ref),
    };
    let pending = job.values.pending().into_iter().map(|index| &job.values.0[index]);
    let wanted = pending.map(|it| {
        if it.secret { format!(" {}", it.key) } else { format!(" {} {}", it.key, clip(&it.text(), MAX_VALUE_CHARS)) }
    });
    let query = job.goal.clone() + &wanted.collect::<String>();
    let mut order = rank(&query, &usable.iter().map(candidate).collect::<Vec<_>>());
    let buttons = trail.unsent_field(page).map(|field| page.buttons_of(field)).unwrap_or_default();
    order.sort_by_key(|&index| {
        !trail.is_in_new_dialog(usable[index]) && !buttons.iter().take(3).any(|it| *it == usable[index])
    });
    order.truncate(SHORTLIST);
    order.sort_unstable();
    order.into_iter().map(|index| usable[index]).collect()
}

fn operations(control: &Element) -> Vec<Operation> {
    if !control.options.is_empty() {
        return vec![Operation::Select];
    }
    let has_text = control.value.is_some() || control.has("filled");
    let mut operations = Vec::new();
    operations.extend((!control.takes_text() || control.role == "combobox").then_some(Operation::Click));
    operations.extend((control.takes_text() || control.role == "slider").then_some(Operation::TypeText));
    operations.extend((control.takes_text() && has_text).then_some(Operation::PressEnter));
    operations
}

fn question(job: &Job, page: &Page, trail: &Trail, shortlist: &[&Element]) -> Question {
    let safe = |text: &str, max_chars| clip(&job.values.mask(text, |given| given.secret), max_chars);
    // What a reference stood for is unknown here, so the whole content of its field is withheld.
    let holds_secret =
        |it: &Element| trail.secret_fields.iter().any(|field| field.r#ref == it.r#ref || field.is_like(it));
    let control = |it: &&Element| Control {
        role: it.role.clone(),
        label: safe(&it.name, MAX_LABEL_CHARS),
        context: it.context.as_ref().map(|context| safe(context, MAX_LABEL_CHARS)),
        value: it
            .value
            .as_ref()
            .map(|value| if holds_secret(it) { "(secret)".into() } else { safe(value, MAX_VALUE_CHARS) }),
        states: it.states.clone(),
        options: it.options.iter().map(|option| safe(option, MAX_VALUE_CHARS)).collect(),
        operations: operations(it),
    };
    let given = |it: &crate::values::Given| GivenValue {
        key: it.key.clone(),
        value: (!it.secret).then(|| clip(&it.text(), MAX_VALUE_CHARS)),
    };
    Question {
        goal: safe(&job.goal, usize::MAX),
        url: safe(without_query(&page.0.url), 300),
        title: safe(&page.0.title, MAX_LABEL_CHARS),
        text: safe(page.0.text_excerpt.as_deref().unwrap_or_default(), MAX_TEXT_CHARS),
        controls: shortlist.iter().map(control).collect(),
        values: job.values.0.iter().map(given).collect(),
        history: trail.taken.iter().rev().take(MAX_HISTORY).rev().map(|step| step.did.clone()).collect(),
    }
}

/// The decider's step, or `None` if it says that the goal is reached.
pub async fn ask(job: &Job, page: &Page, trail: &Trail, decider: &dyn Surroundings) -> Result<Option<Action>, Ending> {
    let shortlist = shortlist(job, page, trail);
    let answer = decider.decide(&question(job, page, trail, &shortlist)).await;
    let answer = answer.map_err(|error| {
        Reason::DeciderFailed(error.to_string().trim_end_matches('.').to_owned()).among(shortlist.clone())
    })?;
    if answer.confidence < MIN_CONFIDENCE {
        let weighed: Vec<_> = answer.weighed.iter().map(|&index| shortlist[index]).collect();
        let others = shortlist.iter().copied().filter(|it| weighed.len() < 2 && !weighed.contains(it));
        return Err(Reason::LowConfidence(answer.confidence).among(weighed.iter().copied().chain(others)));
    }
    let fill = |field: &Element, value| Action::Fill {
        entries: vec![Entry { target: field.r#ref.clone(), value }],
        send: None,
    };
    Ok(Some(match answer.action {
        Pick::Done => return Ok(None),
        Pick::Blocked => return Err(Reason::Blocked.among(shortlist)),
        Pick::Click { control } => Action::Click(shortlist[control].clone()),
        Pick::Enter { control } => Action::Enter(shortlist[control].clone()),
        Pick::Type { control, value: None } => return Err(vet::no_value(&[shortlist[control]])),
        Pick::Type { control, value: Some(value) } => fill(shortlist[control], value),
        Pick::Select { control, option } => {
            let (field, option) = (shortlist[control], &shortlist[control].options[option]);
            match job.values.0.iter().position(|given| !given.placed && given.equals(option)) {
                Some(value) => fill(field, value),
                None => Action::Choose { field: field.clone(), to: option.as_str().into() },
            }
        }
    }))
}
