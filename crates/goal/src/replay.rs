//! Follows a saved flow, and finds its place again after other sources have taken steps.

use crate::flow::{Flow, FlowField, FlowStep, Place};
use crate::job::Job;
use crate::page::{Control, Page};
use crate::step::{Action, Entry, Trail};
use crate::values::{Values, same_key};
use crate::{rules, vet};
use tabwire_protocol::results::Element;

#[derive(Debug)]
pub struct Replay {
    pub flow: Flow,
    /// The index of the step that is due.
    next: usize,
    /// How many steps other sources have taken since the flow's last. As many of its own may have been replaced.
    detour: usize,
}

/// A step that the flow offers, and the index that is due once it is taken.
pub struct Offer {
    pub action: Action,
    pub then: usize,
}

impl Replay {
    /// The flow that best serves the job. One that can start on this page comes first.
    pub fn choose(flows: Vec<Flow>, job: &Job, page: &Page) -> Option<Self> {
        let ranked = flows.into_iter().filter_map(|flow| {
            let fit = flow.fit(&job.intent, &job.values)?;
            let replay = Self { flow, next: 0, detour: 0 };
            Some(((replay.offer(job, page, &Trail::default()).is_some(), fit), replay))
        });
        ranked.max_by(|a, b| a.0.cmp(&b.0)).map(|(_, replay)| replay)
    }

    pub fn took(&mut self, then: Option<usize>) {
        (self.next, self.detour) = then.map_or((self.next, self.detour + 1), |then| (then, 0));
    }

    /// The field where the flow needs a choice that it could not keep.
    pub fn open_choice<'a>(&self, job: &Job, page: &'a Page, trail: &Trail) -> Option<&'a Element> {
        let FlowStep::Choose(place) = self.flow.steps.get(self.next)? else { return None };
        let is_open = |field: &&Element| trail.unsent.iter().all(|(set, _)| set.r#ref != field.r#ref);
        sole(place.find(page.fields(), &job.values)).filter(is_open)
    }

    /// The pending values that no step from `from` on will use.
    pub fn strays(&self, from: usize, values: &Values) -> Vec<usize> {
        let later: Vec<_> = self.flow.steps.iter().skip(from).flat_map(FlowStep::keys).collect();
        values
            .pending()
            .into_iter()
            .filter(|&index| !later.iter().any(|key| same_key(key, &values.0[index].key)))
            .collect()
    }

    pub fn offer(&self, job: &Job, page: &Page, trail: &Trail) -> Option<Offer> {
        let mut may_fill = true;
        for (index, step) in self.flow.steps.iter().enumerate().skip(self.next) {
            let is_in_reach = index <= self.next + self.detour;
            let action = match step {
                FlowStep::Fill { fields } => {
                    let is_wanted = |field: &&FlowField| {
                        job.values
                            .index_of(&field.key)
                            .is_some_and(|it| !job.values.0[it].placed || self.detour == 0 && index == self.next)
                    };
                    let fields: Vec<_> = fields.iter().filter(is_wanted).collect();
                    if fields.is_empty() {
                        // Today's data has nothing for this step, or another source has placed it.
                        if index == self.next {
                            return Self { flow: self.flow.clone(), next: index + 1, detour: self.detour }
                                .offer(job, page, trail);
                        }
                        continue;
                    }
                    // A form that is already here shows that the clicks which led to it are not needed.
                    if let Some(offer) = may_fill.then(|| self.fill(index, &fields, job, page, trail)).flatten() {
                        return Some(offer);
                    }
                    may_fill = is_in_reach;
                    None
                }
                FlowStep::Choose(_) if index == self.next + self.detour => return None,
                FlowStep::Choose(_) => None,
                FlowStep::Click(place) | FlowStep::Enter(place) if !is_in_reach => {
                    may_fill &= !place.has_slots() && place.within.is_none();
                    None
                }
                FlowStep::Click(place) => pressable(place, job, page, trail).map(|it| Action::Click(it.clone())),
                FlowStep::Enter(place) => pressable(place, job, page, trail).map(|it| Action::Enter(it.clone())),
            };
            if let Some(action) = action {
                return Some(Offer { action, then: index + 1 });
            }
            // A click that chose what to act on cannot be passed over.
            if let FlowStep::Click(place) = step {
                may_fill &= self.detour > 0 || !place.has_slots() && place.within.is_none();
            }
        }
        None
    }

    fn fill(&self, index: usize, fields: &[&FlowField], job: &Job, page: &Page, trail: &Trail) -> Option<Offer> {
        let (mut entries, mut found) = (Vec::<Entry>::new(), Vec::new());
        for field in fields {
            let value = job.values.index_of(&field.key)?;
            let target = match field.place.as_ref().map(|place| place.find(page.fields(), &job.values)).as_deref() {
                Some([]) => return None,
                Some([only]) => {
                    found.push(*only);
                    only.r#ref.clone()
                }
                _ => job.values.0[value].key.clone(),
            };
            if !entries.iter().any(|entry| entry.target == target) {
                entries.push(Entry { target, value });
            }
        }
        if page.fields().next().is_none() || trail.seen.contains(&vet::fill_digest(page, &entries)) {
            return None;
        }
        let by_key = |value: usize| Entry { target: job.values.0[value].key.clone(), value };
        entries.extend(self.strays(index, &job.values).into_iter().map(by_key));

        // Filling and sending in one call saves a look at the page between them.
        let send = match self.flow.steps.get(index + 1) {
            Some(FlowStep::Click(place)) if place.sends && trail.taken.len() + 2 <= job.max_steps => {
                sole(place.find(page.controls(), &job.values))
            }
            _ => None,
        };
        let send = send.filter(|button| {
            page.0.captcha.is_none()
                && found.iter().all(|field| field.shares_form(button))
                && page.lacking(button).iter().all(|field| found.contains(field))
                && rules::setting(job, page, button, &found).is_none()
                && vet::consequence(job, page, button, true).is_none()
        });
        Some(Offer { then: index + 1, action: Action::Fill { entries, send: send.cloned() } })
    }
}

fn sole(found: Vec<&Element>) -> Option<&Element> {
    // A link is often in both the header and the footer.
    let is_same_link = |it: &&Element| it.role == "link" && it.is_like(found[0]) && it.context.is_none();
    found.first().copied().filter(|_| found.len() == 1 || found.iter().all(is_same_link))
}

fn pressable<'a>(place: &Place, job: &Job, page: &'a Page, trail: &Trail) -> Option<&'a Element> {
    // A button that sent a filled form must not send an empty one, nor the same one twice.
    if place.sends && trail.unsent.is_empty() {
        return None;
    }
    let mut found = place.find(page.controls().filter(|it| it.is_usable()), &job.values);
    // The same name often opens a form and sends it, or asks and confirms.
    if found.len() > 1 && place.sends {
        found.retain(|it| trail.is_sent_by(it, page));
    } else if found.iter().any(|it| trail.is_in_new_dialog(it)) {
        found.retain(|it| trail.is_in_new_dialog(it));
    }
    sole(found)
}
