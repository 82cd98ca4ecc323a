//! `fill`: a whole form in one call.

use crate::{
    Context,
    errors::{did_not_take, no_target},
    steps::{Expect, Found, Watched, parse_target, until::Check},
    tab::{Extent, Intent, Tab, op},
};
use serde_json::{Value, json};
use tabwire_matching::{Doubt, assign, same_value, spell_all};
use tabwire_page::{
    Known, Spot, View,
    calendar::{iso_date, may_be},
    fields, lines,
    target::Target,
    text,
};
use tabwire_protocol::{
    ErrorCode, Outcome, ToolError,
    results::{Filled, Unfilled},
    tools::{Button, Fill},
};

const MAX_FIELDS: usize = 200;
const UNTIL_MS: f64 = 10_000.0;
/// One value can reveal or enable the field for another, so keys that failed are tried again.
const ROUNDS: usize = 4;

struct Entry {
    key: String,
    target: Target,
    values: Vec<String>,
    /// Its fields, each with what it showed once it was set.
    result: Result<Vec<(Known, Option<String>)>, ToolError>,
}

impl Entry {
    fn new(key: String, value: Value) -> Result<Entry, ToolError> {
        let word = |value: Value| match value {
            Value::String(words) => Ok(words),
            Value::Null => Ok(String::new()),
            Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
            _ => Err(ToolError::bad_arguments(format!(
                "The value for {} must be text, a number, true, false or a list of those.",
                text::quote(&key, 80)
            ))),
        };
        let values = if let Value::Array(items) = value {
            items.into_iter().map(word).collect::<Result<_, _>>()?
        } else {
            vec![word(value)?]
        };
        Ok(Entry { target: parse_target(&key)?, values, result: Err(no_target("")), key })
    }

    /// A plain name is matched by meaning. Any other target means just what it says.
    fn is_by_meaning(&self) -> bool {
        matches!(&self.target, Target::Named(named) if named.role.is_none() && named.context.is_none())
    }

    fn may_work_later(&self) -> bool {
        self.result
            .as_ref()
            .is_err_and(|error| matches!(error.code, ErrorCode::NoTarget | ErrorCode::Unusable | ErrorCode::Covered))
    }
}

pub async fn fill(context: Context, args: Fill) -> Outcome {
    if args.fields.len() > MAX_FIELDS || (args.fields.is_empty() && args.submit.is_none()) {
        return Err(ToolError::bad_arguments(format!(
            "Give 1 to {MAX_FIELDS} fields, as {{\"Email\": \"ada@example.com\"}}."
        )));
    }
    let mut entries =
        args.fields.into_iter().map(|(key, value)| Entry::new(key, value)).collect::<Result<Vec<_>, _>>()?;
    let until = args.until.as_deref().map(Check::parse).transpose()?;
    let (submits, button) = match args.submit {
        None | Some(Value::Bool(false)) => (false, None),
        Some(Value::Bool(true)) => (true, None),
        Some(Value::String(word)) if word == "true" || word == "false" => (word == "true", None),
        Some(Value::String(target)) => (true, Some(parse_target(&target)?)),
        Some(_) => return Err(ToolError::bad_arguments("`submit` is a target, or true for the form's own button.")),
    };
    let targets: Vec<_> = entries.iter().map(|entry| &entry.target).chain(&button).collect();
    let tab = context.tab(args.tab_id, &targets, Intent::Act).await?;
    let mut watched = tab.fill_all(&mut entries).await?;

    let mut filled = Vec::new();
    let mut unfilled = Vec::new();
    for Entry { key, result, .. } in &entries {
        match result {
            Ok(fields) => filled.extend(fields.iter().map(|(known, _)| Filled {
                key: key.clone(),
                r#ref: known.r#ref.to_string(),
                role: known.role.into(),
                name: known.name.clone(),
            })),
            Err(error) => unfilled.push(Unfilled { key: key.clone(), code: error.code, why: error.message.clone() }),
        }
    }
    let mut head = format!("filled {}", entries.len() - unfilled.len());
    let surprises = surprises(&entries, watched.view.as_ref());
    if !surprises.is_empty() {
        head += &format!(" ({})", surprises.join(", "));
    }
    let mut failure = unfilled.first().map(|first| first.code);
    let mut submitted = false;
    if failure.is_some() {
        head +=
            &format!(" of {}{}. Not filled:", entries.len(), if submits { ", so nothing was submitted" } else { "" });
        head.extend(unfilled.iter().map(|field| format!("\n{}: {}", text::quote(&field.key, 60), field.why)));
    } else if let Some(view) = watched.view.clone().filter(|_| submits && !watched.navigated) {
        let last = entries.iter().flat_map(|entry| entry.result.iter().flatten()).map(|(known, _)| known).next_back();
        match tab.submit(&view, button.as_ref(), last).await {
            Ok((how, after)) => (head, watched, submitted) = (format!("{head}, {how}"), after, true),
            Err(error) => (head, failure) = (format!("{head}, but could not submit: {error}"), Some(error.code)),
        }
    } else if submits {
        (head, failure) =
            (format!("{head}, but the page moved on before it could be submitted"), Some(ErrorCode::DidNotTake));
    }
    if let Some(check) = until.filter(|_| failure.is_none() && tab.obstacle().is_none()) {
        tab.give_up_turn();
        let is_refused =
            watched.view.as_ref().is_some_and(|view| view.controls().any(|(_, control)| control.is("invalid")));
        let (held, view) = tab.wait_until(&check, if is_refused { 1000.0 } else { UNTIL_MS }).await?;
        watched = Watched { view: view.or(watched.view), unfinished: None, ..watched };
        head += if held { "; the check holds" } else { ", but the check did not come to hold" };
        failure = (!held).then_some(ErrorCode::Timeout);
    }
    let data = json!({"filled": filled, "unfilled": unfilled, "submitted": submitted});
    let reply = tab.report_or(submitted.then_some("nothing has changed since"), head, data, watched).await?;
    match failure {
        Some(code) => Err(ToolError::new(code, reply.text).with_data(reply.data)),
        None => Ok(reply),
    }
}

/// Where a key was not the field's own name, the agent should know where its value went.
fn surprises(entries: &[Entry], view: Option<&View>) -> Vec<String> {
    let named = entries.iter().filter(|entry| !matches!(entry.target, Target::Ref(_)));
    let fields = named.flat_map(|entry| entry.result.iter().flatten().map(move |(known, _)| (&entry.key, known)));
    let surprise = |(key, known): (&String, &Known)| {
        let hint = view.and_then(|view| view.describe(view.find(&known.document, known.id)?).hint.clone());
        let label = hint.as_deref().unwrap_or(&known.name);
        let is_own_name = text::plain(label).starts_with(&text::plain(key));
        (!is_own_name).then(|| format!("{} is {} {}", text::quote(key, 30), known.r#ref, text::quote(label, 30)))
    };
    fields.filter_map(surprise).collect()
}

impl Tab {
    async fn fill_all(&self, entries: &mut [Entry]) -> Result<Watched, ToolError> {
        let extent = if entries.iter().all(|entry| matches!(entry.target, Target::Ref(_))) {
            Extent::Near
        } else {
            Extent::Whole
        };
        let mut view = self.look(extent).await?;
        self.catch_up(&view);
        let mut watched = Watched { view: Some(view.clone()), navigated: false, unfinished: None };
        for _ in 0..ROUNDS {
            let mut document = None;
            let mut matched = self.match_fields(&view, entries).await.into_iter().peekable();
            while let Some((index, found)) = matched.next() {
                let next = matched.peek().and_then(|(_, found)| found.as_ref().ok()?.first());
                let values = entries[index].values.clone();
                entries[index].result = match found {
                    _ if self.has_moved_on() => Err(did_not_take("The page moved on before its turn.")),
                    Ok(found) => self.set_each(&found, &values, next).await,
                    Err(error) => Err(error),
                };
                document =
                    entries[index].result.iter().flatten().next().map(|(known, _)| known.document.clone()).or(document);
            }
            let Some(document) = document.filter(|_| self.mark.get().is_some()) else { break };
            // Leaving the last field is what makes a page check and keep it.
            let is_waiting = entries.iter().any(Entry::may_work_later);
            let _ = self.unguard_and_look(&document, vec![op::blur(), op::settle()]).await;
            let before = if is_waiting { self.look(Extent::Near).await.unwrap_or(view) } else { view };
            watched =
                self.watch(&before, &document, if is_waiting { Expect::AnyChange } else { Expect::Nothing }).await?;
            if !is_waiting || self.has_moved_on() {
                break;
            }
            view = self.look(Extent::Whole).await?;
        }
        if let Some(view) = watched.view.as_ref().filter(|_| !watched.navigated) {
            entries.iter_mut().for_each(|entry| self.recheck(view, entry));
        }
        Ok(watched)
    }

    fn has_moved_on(&self) -> bool {
        self.obstacle().is_some() || self.mark.get().is_some_and(|mark| self.activity().has_left(mark.commits))
    }

    /// The fields of each entry that is still open, in page order.
    async fn match_fields(&self, view: &View, entries: &[Entry]) -> Vec<(usize, Result<Vec<Found>, ToolError>)> {
        let mut matched = Vec::new();
        let is_open = |entry: &Entry| entry.may_work_later();
        let mut taken: Vec<Spot> = Vec::new();
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.is_by_meaning()) {
            let found = match &entry.target {
                Target::Ref(r#ref) => self.context.known(*r#ref).map(Found::from).map_err(Into::into),
                target => self.find_in(view, target).await,
            };
            taken.extend(found.iter().filter_map(|found| view.find(&found.known.document, found.known.id)));
            matched.extend(is_open(entry).then(|| (index, found.map(|found| vec![found]))));
        }
        let by_meaning: Vec<_> = entries.iter().enumerate().filter(|(_, entry)| entry.is_by_meaning()).collect();
        if by_meaning.iter().any(|(_, entry)| is_open(entry)) {
            let all = fields::of(view);
            let (fields, spots): (Vec<_>, Vec<_>) =
                all.fields.into_iter().zip(all.spots).filter(|(_, spots)| !taken.contains(&spots[0])).unzip();
            let listed: Vec<_> = by_meaning.iter().map(|(_, entry)| entry.values.join(", ")).collect();
            let pairs: Vec<_> = by_meaning
                .iter()
                .zip(&listed)
                .map(|((_, entry), listed)| (entry.key.as_str(), listed.as_str()))
                .collect();
            for ((index, entry), assigned) in
                by_meaning.iter().zip(assign(&pairs, &fields)).filter(|((_, entry), _)| is_open(entry))
            {
                let spot_of = |field: usize| match (fields[field].role.as_str(), &entry.values[..]) {
                    // "Yes" for a group of radios is the name of one, not a wish to tick the first.
                    ("radiogroup", [value]) => {
                        tabwire_matching::choose(value, &fields[field].choices).ok().map(|radio| spots[field][radio])
                    }
                    _ => None,
                };
                let known = |spot| Found::from(self.refs().of(view, spot).clone());
                let found = match assigned {
                    Ok(chosen) => {
                        let together: Vec<_> = chosen.iter().map(|&field| &fields[field]).collect();
                        let is_shared = match entry.values.len() {
                            0 => false,
                            count => {
                                matches!(&*together[0].role, "checkbox" | "switch") || (count == 1 && chosen.len() > 1)
                            }
                        };
                        let shares = if is_shared {
                            let shares = spell_all(&entry.values.join(", "), &together);
                            shares.into_iter().map(|share| share.map(Some)).collect()
                        } else {
                            vec![Ok(None); chosen.len()]
                        };
                        let found =
                            chosen.into_iter().zip(shares).map(|(field, share)| match (spot_of(field), share) {
                                (Some(radio), _) => Ok(Found { share: Some("true".into()), ..known(radio) }),
                                (None, Ok(share)) => Ok(Found { share, ..known(spots[field][0]) }),
                                (None, Err(why)) => Err(ToolError::new(ErrorCode::Unusable, why)),
                            });
                        found.collect()
                    }
                    Err(Doubt::Several(among)) => Err(ToolError::new(
                        ErrorCode::Unusable,
                        format!(
                            "It fits several fields. Use one of these refs:\n{}",
                            self.listing(view, &among.iter().map(|field| spots[*field][0]).collect::<Vec<_>>())
                        ),
                    )),
                    Err(Doubt::NoField) => self.other_control(view, entry).map(|spot| vec![known(spot)]),
                };
                matched.push((*index, found));
            }
        }
        // Refs are taken in the order given. Names follow the page, where a field comes before those that depend on it.
        if matched.iter().all(|(index, _)| entries[*index].is_by_meaning()) {
            let place =
                |found: &Found| view.find(&found.known.document, found.known.id).map(|spot| (spot.frame, spot.node));
            matched.sort_by_key(|(_, found)| found.as_ref().ok().and_then(|found| place(found.first()?)));
        } else {
            matched.sort_by_key(|(index, _)| *index);
        }
        matched
    }

    /// A dropdown with no role to show for it can still be named exactly.
    fn other_control(&self, view: &View, entry: &Entry) -> Result<Spot, ToolError> {
        let named = if let Target::Named(named) = &entry.target { named.controls(view) } else { Vec::new() };
        let opens = |spot: &Spot| {
            view.node(*spot).attr("aria-haspopup").or(view.node(*spot).attr("aria-expanded")).is_some()
                || view.describe(*spot).is_field()
        };
        match named[..] {
            [only] if opens(&only) => Ok(only),
            _ => {
                let near = tabwire_page::target::near_misses(view, &entry.key, 12)
                    .into_iter()
                    .filter(|spot| view.describe(*spot).is_field());
                let near: Vec<_> = near.take(3).map(|spot| lines::mention(view, spot, &mut self.refs())).collect();
                Err(no_target(if near.is_empty() {
                    "No field on the page fits it.".into()
                } else {
                    format!("No field fits it for sure. Nearest: {}", near.join(", "))
                }))
            }
        }
    }

    /// `next` is the field whose turn comes after these.
    async fn set_each(
        &self,
        fields: &[Found],
        values: &[String],
        next: Option<&Found>,
    ) -> Result<Vec<(Known, Option<String>)>, ToolError> {
        let mut set = Vec::new();
        for (at, found) in fields.iter().enumerate() {
            let values = &found.share.clone().map_or_else(|| values.to_vec(), |share| vec![share]);
            let (found, ready) = match self.check_field(found).await {
                // Some forms draw all their fields afresh after each change.
                Err(error) if error.code == ErrorCode::StaleRef && self.mark.get().is_some() => {
                    self.check_field(&self.redrawn(&found.known).await?.ok_or(error)?).await?
                }
                checked => checked?,
            };
            let is_text = ready.node().takes_text()
                && !ready.opens_list()
                && !tabwire_page::segments::is_segment(ready.node())
                && ready.node().widget().is_none()
                && values.len() == 1;

            // A custom widget takes more input after a read-back, which a guard for the next field would stop.
            let next = fields.get(at + 1).or(next).filter(|_| ready.takes_at_once(values));
            self.upcoming.replace(next.map(|next| (next.known.document.clone(), next.known.id)));
            let outcome = self.set_field(&found, ready, values).await;
            self.upcoming.take();
            outcome?;
            set.push((found.known, is_text.then(|| values[0].clone())));
        }
        Ok(set)
    }

    /// A page may undo a value when its field is left, or when another is set.
    fn recheck(&self, view: &View, entry: &mut Entry) {
        let Ok(fields) = &entry.result else { return };
        let undone = fields.iter().find_map(|(known, typed)| {
            let spot = view.find(&known.document, known.id)?;
            let (control, typed) = (view.describe(spot), typed.as_deref().filter(|typed| !typed.is_empty())?);
            let was = self.told().and_then(|told| told.describe(told.find(&known.document, known.id)?).value.clone());
            let in_boxes = || {
                let boxes = fields::code_boxes(view, spot).into_iter();
                boxes.filter_map(|it| view.node(it).attr("value")).collect::<String>()
            };
            let is_kept = control.value.as_deref().is_some_and(|shown| {
                typed.starts_with(shown) && shown.len() > 1000
                    || same_value(typed, shown)
                    || same_value(typed, &in_boxes())
            });
            if !is_kept {
                self.expected
                    .borrow_mut()
                    .retain(|(document, id)| (document, *id) != (&known.document, known.id) || control.is("password"));
            }
            let is_chip = || {
                text::plain(&tabwire_page::markdown::visible_text(view))
                    .contains(&text::plain(typed.split([',', ' ']).next().unwrap_or(typed)))
            };
            let is_undone = if control.is("password") {
                !control.is("filled")
            } else {
                !is_kept
                    && (control.value.is_none() && !is_chip()
                        || control.value.is_some() && control.value == was && self.spelled_differs(view, spot, typed))
            };
            is_undone.then(|| lines::control(view, spot, &mut self.refs()))
        });
        if let Some(line) = undone {
            entry.result = Err(did_not_take(format!("The page took the value out again. It has:\n{line}")));
        }
    }

    fn spelled_differs(&self, view: &View, spot: Spot, typed: &str) -> bool {
        let shown = view.describe(spot).value.clone();
        let is_that_day = shown.as_ref().zip(iso_date(typed)).is_some_and(|(shown, date)| may_be(shown, &date));
        !is_that_day && tabwire_matching::spell(typed, &fields::field_at(view, spot)).ok() != shown
    }

    /// Gives how it was done, and what came of it.
    async fn submit(
        &self,
        view: &View,
        button: Option<&Target>,
        last: Option<&Known>,
    ) -> Result<(String, Watched), ToolError> {
        let whole = if view.is_pruned() && !matches!(button, Some(Target::Ref(_))) {
            &self.look(Extent::Whole).await?
        } else {
            view
        };
        let field = last.and_then(|known| whole.find(&known.document, known.id).or_else(|| known.successor(whole)));
        let found = match button {
            Some(Target::Ref(r#ref)) => {
                let known = self.context.known(*r#ref)?;
                let redrawn = known.successor(view).filter(|_| {
                    view.find(&known.document, known.id).is_none()
                        && self.told().is_some_and(|told| told.find(&known.document, known.id).is_some())
                });
                Some(redrawn.map_or(known, |spot| self.refs().of(view, spot).clone()).into())
            }
            Some(Target::Named(named)) if field.is_some() => {
                // A page often has the same button in several forms.
                let mut own = named.find(whole);
                own.retain(|spot| {
                    field.is_some_and(|field| {
                        spot.frame == field.frame && whole.node(*spot).form() == whole.node(field).form()
                    })
                });
                Some(if let [only] = own[..] {
                    self.refs().of(whole, only).clone().into()
                } else {
                    self.find_in(whole, &Target::Named(named.clone())).await?
                })
            }
            Some(target) => Some(self.find_in(whole, target).await?),
            None => fields::submit_button(whole, field).map(|spot| self.refs().of(whole, spot).clone().into()),
        };
        if let Some(found) = found {
            let ready = self.click(&found, Button::Left, 1, None).await?;
            return Ok((
                format!("clicked {}", found.known.r#ref),
                self.watch(&ready.view, &ready.document, Expect::AnyChange).await?,
            ));
        }
        let field = field.filter(|field| whole.node(*field).tag() == "input" && whole.node(*field).takes_text());
        let field = field.ok_or_else(|| no_target("The form has no clear submit button. Click the one you mean."))?;
        let found = Found::from(self.refs().of(whole, field).clone());
        let (_, ready) = self.check_field(&found).await?;
        self.focus(&ready, false, &[], false).await?;
        self.press_enter().await?;
        Ok(("pressed Enter".into(), self.watch(&ready.view, &ready.document, Expect::AnyChange).await?))
    }
}
