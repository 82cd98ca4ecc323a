//! The steps that need no model.

use crate::consequence::{consequences, only_agrees};
use crate::job::Job;
use crate::page::{Control, Page};
use crate::step::{Action, Entry, Trail, leads_on, sounds_like_sending};
use crate::vet::consequence;
use crate::vocabulary::{Weight, Word, content, has_verb};
use tabwire_protocol::results::Element;

/// Offers the pending values to fields that have not been offered them.
pub fn data(job: &Job, page: &Page, trail: &Trail, values: &[usize]) -> Option<Action> {
    let is_new = page.fields().next().is_some() && !trail.offered.contains(&page.fields_layout());
    let entries: Vec<_> =
        values.iter().map(|&value| Entry { target: job.values.0[value].key.clone(), value }).collect();
    (is_new && !entries.is_empty()).then_some(Action::Fill { entries, send: None })
}

/// The control that the goal names, if it leads to another form than the one in sight. "Invite a teammate" must not
/// put the address into the "Email" of one's own profile.
pub fn opener(job: &Job, page: &Page, trail: &Trail) -> Option<Action> {
    let control = *named(job, page, trail).first().filter(|_| trail.unsent.is_empty())?;
    let has_goal_verb = |text: &str| content(text).iter().any(|word| job.intent.asks_for(word));
    let buttons = || page.fields().flat_map(|field| page.buttons_of(field));
    let is_here = buttons()
        .any(|it| has_goal_verb(&it.name) && (it.submits || it.form.is_some() || is_formless(page, it)))
        || page.fields().any(|it| trail.is_in_new_dialog(it));
    let title = content(&page.0.title);
    let title_says_so = named_terms(job, control).all(|term| title.iter().any(|word| word.term == term));
    let leads_away =
        has_goal_verb(&control.name) && !control.submits && !control.is_field() && !is_here && !title_says_so;
    (leads_away && named(job, page, trail).len() == 1).then(|| Action::Click(control.clone()))
}

/// Whether a button follows fields that have no submit button of their own.
fn is_formless(page: &Page, button: &Element) -> bool {
    let before = page.controls().take_while(|it| it.r#ref != button.r#ref).filter(|it| it.is_field()).last();
    before.is_some_and(|field| {
        field.role != "searchbox" && page.buttons_of(field).iter().find(|it| sounds_like_sending(it)) == Some(&button)
    })
}

/// The open suggestion that equals a value which was just typed.
pub fn suggestion(job: &Job, page: &Page, trail: &Trail) -> Option<Action> {
    let typed = || trail.unsent.iter().filter(|(field, _)| field.takes_text()).filter_map(|(_, value)| *value);
    let is_wanted = |it: &&Element| typed().any(|value| job.values.0[value].equals(&it.name));
    let options = page.controls().filter(|it| it.role == "option" && !it.has("checked") && !trail.has_pressed(it));
    sole(options.filter(is_wanted)).map(|option| Action::Click(option.clone()))
}

/// An option or box that the goal asks for ("as an admin"), in the form of `beside`, where the data has set nothing.
pub fn setting(job: &Job, page: &Page, beside: &Element, already_set: &[&Element]) -> Option<Action> {
    let is_set = |field: &Element| {
        already_set.iter().any(|it| {
            it.r#ref == field.r#ref || it.role == "radio" && field.role == "radio" && it.context == field.context
        })
    };
    // Where the data says the same as the goal, the data has the last word.
    let wants = |label: &str| job.intent.wants(label).filter(|_| job.values.held_by(label).is_empty());
    page.fields().filter(|field| field.shares_form(beside) && !is_set(field)).find_map(|field| {
        let to = if field.is_box() {
            wants(&field.name).filter(|&on| on != field.has("checked") && (on || field.role != "radio"))?.into()
        } else {
            let option = sole(field.options.iter().filter(|option| wants(option) == Some(true)))?;
            (field.value.as_ref() != Some(option)).then(|| option.as_str().into())?
        };
        Some(Action::Choose { field: field.clone(), to })
    })
}

pub fn setting_of_unsent_form(job: &Job, page: &Page, trail: &Trail) -> Option<Action> {
    let set: Vec<_> = trail.unsent.iter().map(|(field, _)| page.find(field).unwrap_or(field)).collect();
    setting(job, page, trail.unsent_field(page)?, &set)
}

/// Sends the form that has been filled.
pub fn submit(job: &Job, page: &Page, trail: &Trail) -> Option<Action> {
    let field = trail.unsent_field(page)?;
    let all = page.buttons_of(field);
    let goes_back = |it: &Element| {
        content(&it.name)
            .first()
            .is_some_and(|word| word.is_any(&["back", "cancel", "reset"]) && !job.intent.asks_for(word))
    };
    let may_send = |it: &&Element| !goes_back(it) && (it.submits || sounds_like_sending(it) || is_named(job, it));
    let has_more = !job.values.pending().is_empty();
    let merit = |it: &&Element| {
        let named_words = if is_named(job, it) { content(&it.name).len() } else { 0 };
        let is_harmful =
            consequences(&it.name).iter().any(|word| word.is_any(&["delete"]) && !job.intent.asks_for(word));
        let has_goal_verb = content(&it.name).first().is_some_and(|word| job.intent.asks_for(word));
        (
            !is_harmful,
            has_more && leads_on(it),
            it.submits,
            named_words,
            has_goal_verb,
            it.is_usable(),
            consequence(job, page, it, true).is_none(),
        )
    };
    // Of equals `max_by_key` takes the last, and the form's default button is the first.
    if let Some(button) = all.iter().copied().filter(may_send).rev().max_by_key(merit) {
        return Some(Action::Click(button.clone()));
    }
    let is_lone_line =
        field.takes_text() && !field.has("multiline") && page.fields().filter(|it| it.shares_form(field)).count() == 1;
    (is_lone_line && !all.iter().any(|it| it.submits)).then(|| Action::Enter(field.clone()))
}

/// Goes on past a wizard's page that needs nothing.
pub fn advance(job: &Job, page: &Page, trail: &Trail) -> Option<Action> {
    let is_in_wizard = trail.pressed.last().is_some_and(|it| {
        has_verb(&it.control.name, &["next"]) && it.control.role != "link"
            || it.sent.is_some() && has_verb(&it.control.name, &["next"])
    });
    let is_next = |it: &&Element| {
        let words = content(&it.name);
        // A pager's "Next" is a link, and "Continue with Google" or "Continue shopping" is no step of this job.
        let is_plain = words.iter().all(|word| word.weighs(Weight::Light) || word.among("step review"))
            || it.name.to_lowercase().starts_with("continue to");
        has_verb(&it.name, &["next"]) && is_plain && (it.role == "button" || is_in_wizard)
    };
    let has_reason = is_in_wizard
        || !job.values.pending().is_empty()
            && trail.pressed.iter().all(|it| it.sent.is_none() || leads_on(&it.control));
    let may = has_reason && trail.unsent.is_empty() && !trail.form_came_back(page);
    sole(scope(page, trail).filter(is_next)).filter(|_| may).map(|it| Action::Click(it.clone()))
}

/// Answers "are you sure?" after a consequential click, and ends a wizard on its page of review.
pub fn confirm(job: &Job, page: &Page, trail: &Trail) -> Option<Action> {
    let last = trail.pressed.last().filter(|_| trail.unsent.is_empty() && job.values.pending().is_empty())?;
    let in_dialog = page.controls().any(|it| trail.is_in_new_dialog(it));
    let ends_wizard = has_verb(&last.control.name, &["next"]) && trail.pressed.iter().any(|it| it.sent.is_some());
    let was_asked = last.consequential
        && last.control.dialog.is_none()
        && (in_dialog || last.control.role == "link" && last.navigated);
    let agrees = |it: &&Element| {
        let is_yes = only_agrees(&it.name)
            && has_verb(&it.name, &["confirm", "submit"])
            && (was_asked || !content(&it.name).iter().any(|word| word.among("ok okay")));
        let repeats_verb = content(&it.name).iter().any(|word| job.intent.asks_for(word));
        it.role == "button"
            && (is_yes
                || repeats_verb && (it.context.is_none() || in_dialog)
                || ends_wizard && it.submits && sounds_like_sending(it))
    };
    let may = (was_asked
        || ends_wizard
        || in_dialog && last.sent.is_some() && !last.alarmed && last.control.dialog.is_none())
        && !trail.form_came_back(page)
        || was_asked && in_dialog;
    sole(scope(page, trail).filter(agrees)).filter(|_| may).map(|it| Action::Click(it.clone()))
}

/// Types the one string that a search goal quotes.
pub fn search(job: &Job, page: &Page) -> Option<Action> {
    let is_wanted = job.intent.verbs.contains("search") && matches!(&job.values.0[..], [only] if !only.placed);
    let boxes = page.fields().filter(|it| it.role == "searchbox" || it.takes_text() && has_verb(&it.name, &["search"]));
    // A menu's filter is a search box too.
    let field = sole(boxes.clone()).or_else(|| sole(boxes.filter(|it| has_verb(&it.name, &["search"]))));
    let field = field.filter(|_| is_wanted && !job.values.0[0].secret)?;
    Some(Action::Fill { entries: vec![Entry { target: field.r#ref.clone(), value: 0 }], send: None })
}

/// The controls that the goal names best. It is plain only when there is one.
pub fn named<'a>(job: &Job, page: &'a Page, trail: &'a Trail) -> Vec<&'a Element> {
    let is_over = trail.has_finished_form() && !job.intent.has_parts && job.values.pending().is_empty();
    if is_over || trail.form_came_back(page) {
        return Vec::new();
    }
    let is_fresh = |it: &Element| {
        // A verb is used once. Only a word of the goal's own counts, since a value may happen to name a link.
        let own: Vec<_> = content(&it.name).into_iter().filter(|word| is_own(job, word)).collect();
        let repeats = |word: &Word| {
            word.weighs(Weight::Consequential) && trail.spent.contains(&word.term) && job.intent.asks_for(word)
        };
        own.iter().any(|word| !trail.spent.contains(&word.term)) && !own.iter().any(repeats) && !trail.has_pressed(it)
    };
    let mut found: Vec<_> = scope(page, trail)
        .filter(|it| !it.takes_text() && it.options.is_empty() && is_named(job, it) && is_fresh(it))
        .collect();
    // With values still to place, a form that nothing was put in is not the one to send.
    let has_values = job.values.0.iter().any(|given| !given.placed);
    let sends_blank = |it: &Element| {
        it.submits
            && trail.unsent.is_empty()
            && page.fields().any(|field| field.takes_text() && field.shares_form(it))
            && job.values.held_by(&it.describe()).is_empty()
    };
    found.retain(|it| serves_goal(job, it) && !(has_values && sends_blank(it)));
    // Of the verbs of "sign in and open the settings", the first that is left goes first.
    let due = job.intent.words.iter().find(|word| job.intent.asks_for(word) && !trail.spent.contains(&word.term));
    let score = |it: &Element| {
        let has_due_verb =
            due.is_some_and(|due| !due.is_any(&["open"]) && content(&it.name).iter().any(|word| word.term == due.term));
        let mut terms: Vec<_> = named_terms(job, it).collect();
        terms.sort();
        terms.dedup();
        (has_due_verb, job.values.held_by(&it.describe()).len(), terms.len())
    };
    let best = found.iter().map(|it| score(it)).max();
    found.retain(|it| Some(score(it)) == best);
    if found.iter().all(|it| it.role == "link" && consequences(&it.name).is_empty()) {
        // "Add user" says by itself what "Add" says only with its row.
        let fullest = found.iter().map(|it| content(&it.name).len()).max();
        found.retain(|it| Some(content(&it.name).len()) == fullest);
        if found.iter().all(|it| it.is_like(found[0])) {
            found.truncate(1);
        }
    }
    found
}

fn is_own(job: &Job, word: &Word) -> bool {
    job.intent.own_terms.contains(&word.term)
        || job.values.0.iter().any(|it| it.quoted && content(&it.text()).contains(word))
}

/// Whether every telling word of a control's name is in the goal or the data.
fn is_named(job: &Job, control: &Element) -> bool {
    let unexplained = job.values.replace(&control.name, |echo| {
        matches!(echo, crate::values::Echo::Whole(index) if !job.values.0[index].quoted).then(String::new)
    });
    let words = content(&unexplained);
    let is_spare =
        |word: &Word| word.is_any(&["submit"]) || word.is_any(&["send"]) && job.intent.verbs.contains("invite");
    words.iter().any(|word| job.intent.mentions(&word.term))
        && words.iter().all(|word| job.intent.mentions(&word.term) || is_spare(word))
}

/// Whether a named control does what the goal's verb says, to the thing that the goal means.
fn serves_goal(job: &Job, control: &Element) -> bool {
    let words = content(&control.name);
    let intent = &job.intent;
    if control.is_box() {
        let wants_on = intent.verbs.contains("enable")
            || intent.verbs.contains("check")
            || intent.verbs.contains("tick")
            || intent.verbs.is_empty();
        let wants_off =
            intent.verbs.contains("disable") || intent.verbs.contains("uncheck") || intent.verbs.contains("untick");
        return if control.has("checked") { wants_off && control.role != "radio" } else { wants_on };
    }
    let only_leads_somewhere = matches!(control.role.as_str(), "link" | "tab" | "treeitem");
    let is_pointed_at = intent.verbs.contains("open") || intent.light_verbs.contains("click");
    if !words.iter().any(|word| intent.asks_for(word) || word.weighs(Weight::Light))
        && !only_leads_somewhere
        && !is_pointed_at
    {
        return false;
    }
    // "Delete" in Bob's row does not serve "Delete Carol", although it is the only one.
    let is_bare_verb = words.iter().all(|word| word.verb.is_some()) && !consequences(&control.name).is_empty();
    let names_something =
        !intent.topic.is_empty() || job.values.0.iter().any(|it| !it.placed && !it.equals(&control.name));
    let Some(context) = control.context.as_deref().filter(|_| is_bare_verb && names_something) else { return true };
    let row = content(context);
    let in_row = |term: &str| row.iter().any(|word| word.term == term);
    let holds_value = job.values.held_by(context).iter().any(|&index| !job.values.0[index].placed);
    holds_value
        || job.values.0.iter().all(|it| !it.quoted)
            && intent.topic.iter().any(|term| in_row(term))
            && intent.names.iter().all(|term| in_row(term))
}

/// The goal's terms that a control's name and row hold.
pub fn named_terms(job: &Job, control: &Element) -> impl Iterator<Item = String> {
    let words = content(&control.name).into_iter().chain(content(control.context.as_deref().unwrap_or_default()));
    words.map(|word| word.term).filter(|term| job.intent.mentions(term))
}

/// The one control whose name is a pending value, such as a plan to pick or a record to open.
pub fn value_named(job: &Job, page: &Page, trail: &Trail) -> Option<Action> {
    let pending = job.values.pending();
    let is_wanted = |it: &&Element| !it.is_field() && pending.iter().any(|&index| job.values.0[index].equals(&it.name));
    // With a form half filled, a link would lose it.
    let is_safe = |it: &&Element| trail.unsent.is_empty() || it.role != "link";
    sole(scope(page, trail).filter(is_wanted).filter(is_safe)).map(|it| Action::Click(it.clone()))
}

/// The usable controls: those of a dialog that the run has opened, or else all.
fn scope<'a>(page: &'a Page, trail: &'a Trail) -> impl Iterator<Item = &'a Element> {
    let in_dialog = page.controls().any(|it| trail.is_in_new_dialog(it));
    page.controls().filter(move |it| it.is_usable() && (!in_dialog || trail.is_in_new_dialog(it)))
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
