//! Choosing from a dropdown that the page draws itself: open it, filter or scroll it, click the option, read it back.

use super::{Expect, Found, Need, Ready};
use crate::{
    errors::{did_not_take, unusable},
    tab::{
        Extent, Tab,
        op::{self, Scrolled},
    },
};
use tabwire_matching::{Choice, NoChoice, choose, mentions};
use tabwire_page::{
    Spot, View,
    diff::{self, Mark},
    text,
};
use tabwire_protocol::{ErrorCode, ToolError, tools::Button};

/// How many screens of a virtual list are searched.
const MAX_SCROLLS: usize = 60;

/// The options that the field offers now. `closed` is the page before it was opened.
fn options_of(closed: &Ready, view: &View) -> Vec<Spot> {
    let is_option =
        |role: &str| matches!(role, "option" | "menuitem" | "menuitemradio" | "menuitemcheckbox" | "treeitem");
    let field = view.find(&closed.document, closed.id);
    let lists = field.into_iter().flat_map(|field| {
        let node = view.node(field);
        node.related("aria-controls")
            .chain(node.related("aria-owns"))
            .chain([node])
            .map(move |list| Spot { node: list.at, ..field })
    });
    let lists: Vec<_> = lists.collect();
    let own = view
        .controls()
        .filter(|(spot, control)| is_option(control.role) && lists.iter().any(|list| view.contains(*list, *spot)));
    let own: Vec<_> = own.map(|(spot, _)| spot).collect();
    if !own.is_empty() {
        return own;
    }
    // A list with no ties to its field is whatever has appeared: its options, or else its controls, or else its lines.
    let changes = diff::between(&closed.view, view);
    let fresh: Vec<_> =
        changes.iter().filter(|change| change.mark != Mark::Removed && Some(change.spot) != field).collect();
    let kinds: [&dyn Fn(&diff::Change) -> bool; 3] = [
        &|change| change.item.control().is_some_and(|control| is_option(control.role)),
        &|change| {
            change.mark == Mark::Added
                && change.item.control().is_some_and(|control| !control.is_field() && control.role != "scrollable")
        },
        &|change| {
            change.mark == Mark::Added
                && change.item.passage().is_some_and(|passage| passage.kind == tabwire_page::PassageKind::Text)
        },
    ];
    let of_kind = |kind: &&dyn Fn(&diff::Change) -> bool| {
        fresh.iter().filter(|change| kind(change)).map(|change| change.spot).collect::<Vec<_>>()
    };
    kinds.iter().map(of_kind).find(|spots| !spots.is_empty()).unwrap_or_default()
}

fn choices_of(view: &View, options: &[Spot]) -> Vec<Choice> {
    options.iter().map(|spot| Choice { label: view.describe(*spot).label().into(), value: String::new() }).collect()
}

/// Whether the field, or the widget around it, shows this option as chosen.
fn shows_choice(view: &View, field: Spot, label: &str) -> bool {
    let (node, control, label) = (view.node(field), view.describe(field), text::plain(label));
    let is_it = |shown: &str| {
        let is_short_for = shown.ends_with(char::is_alphabetic) && label.starts_with(&text::plain(shown));
        mentions(shown, &label) || ((is_short_for || mentions(&label, shown)) && !control.is("expanded"))
    };
    // Chips may follow each other with no space between.
    let is_in = |widget: tabwire_page::Node| {
        mentions(&widget.seen_text(1000), &label)
            || widget.descendants().any(|inner| inner.is_seen() && mentions(inner.data(), &label))
    };
    let has_options =
        |widget: &tabwire_page::Node| widget.descendants().any(|inner| inner.role() == "option" && inner.is_seen());
    let has_other_field = |widget: &tabwire_page::Node| {
        view.page(field).controls().any(|other| {
            other.is_field()
                && other.node != field.node
                && widget.contains(node.dom.node(other.node))
                && !node.dom.node(other.node).contains(node)
        })
    };
    let widget = node.lineage().take(5).take_while(|above| !has_options(above) && !has_other_field(above)).last();
    let is_ticked = |(spot, option): (Spot, &tabwire_page::Control)| {
        (option.is("selected") || option.is_on()) && spot.frame == field.frame && text::plain(&option.name) == label
    };
    control.value.as_deref().is_some_and(is_it)
        || widget.is_some_and(is_in)
        || mentions(&control.name, &label)
        || view.controls().any(is_ticked)
}

impl Tab {
    pub(crate) async fn choose_all(&self, found: &Found, ready: Ready, values: &[String]) -> Result<(), ToolError> {
        let mut checked = Some(ready);
        for value in values {
            let ready = match checked.take() {
                Some(ready) => ready,
                None => self.check(found, Need::Click).await?,
            };
            self.choose_one(found, ready, value).await?;
            if let Ok(view) = self.look(Extent::Near).await {
                self.refs().follow(&view, found.known.r#ref.number);
            }
        }
        Ok(())
    }

    async fn choose_one(&self, found: &Found, mut closed: Ready, value: &str) -> Result<(), ToolError> {
        let control = closed.view.describe(closed.spot).into_owned();
        let is_editable = closed.node().takes_text() && !control.is("readonly");
        if !is_editable && control.value.as_ref().is_some_and(|shown| text::plain(shown) == text::plain(value)) {
            self.as_expected(&closed, closed.spot);
            return Ok(());
        }
        let mut view = closed.view.clone();
        let is_open = !options_of(&closed, &view).is_empty();
        if !is_open {
            closed = self.click(found, Button::Left, 1, Some(closed)).await?;
            view = self
                .await_options(&closed, &closed.view, if is_editable { Expect::Nothing } else { Expect::Choices })
                .await?;
        }
        // Other things may change first, such as the last field closing its own list.
        for _ in 0..3 {
            if is_editable
                || !options_of(&closed, &view).is_empty()
                || view.focused().is_some_and(|spot| view.node(spot).id() != closed.id && view.node(spot).takes_text())
                || !self.until_change(&view, 300.0).await
            {
                break;
            }
            view = self.await_options(&closed, &closed.view, Expect::Nothing).await?;
        }
        let mut offered = choices_of(&view, &options_of(&closed, &view));
        let mut typed_in = None;
        if matches!(choose(value, &offered), Err(NoChoice::None)) {
            let search = if is_editable {
                view.find(&closed.document, closed.id)
            } else {
                view.focused().filter(|spot| view.node(*spot).takes_text())
            };
            let is_new = |spot: &Spot| {
                is_editable || closed.view.find(&view.frames[spot.frame].document, view.node(*spot).id()).is_none()
            };
            if let Some(search) = search.filter(is_new) {
                let search = Found::from(self.refs().of(&view, search).clone());
                let ready = self.check(&search, Need::Keys).await?;
                self.type_into(&search, &ready, value, true).await?;
                view = self.await_match(&closed, &ready.view, value).await?;
                typed_in = Some(search);
            } else {
                view = self.scroll_to_match(&closed, view, value).await?;
            }
        }
        let options = options_of(&closed, &view);
        let choices = choices_of(&view, &options);
        let Ok(index) = choose(value, &choices) else {
            if is_editable
                && matches!(choose(value, &choices), Err(NoChoice::None))
                && self.keeps_free_text(found, &closed, value).await?
            {
                return Ok(());
            }
            if let Some(search) = typed_in.filter(|_| is_editable) {
                let ready = self.check(&search, Need::Keys).await?;
                self.type_into(&search, &ready, control.value.as_deref().unwrap_or(""), true).await?;
            }
            if !is_open && !options_of(&closed, &self.look(Extent::Near).await?).is_empty() {
                self.input(&[self.key("Escape")]).await?;
            }
            offered.retain(|choice| choices.iter().all(|other| other.label != choice.label));
            let all = [choices, offered].concat();
            return Err(match self.pick(&closed, value, &all) {
                Err(error) if !all.is_empty() => error,
                _ => unusable(format!(
                    "{} offered no option for {}. Click it to see what opens.",
                    self.mention(&closed),
                    text::quote(value, 80)
                )),
            });
        };
        let option = view.describe(options[index]);
        // In a list that takes several, a second click would take the choice back.
        if !(option.is_on() || (option.is("selected") && control.is("multiple"))) {
            let option = Found::from(self.refs().of(&view, options[index]).clone());
            match self.click(&option, Button::Left, 1, None).await {
                // A list may be drawn again as further answers arrive.
                Err(error) if error.code == ErrorCode::StaleRef => {
                    self.click(&self.redrawn(&option.known).await?.ok_or(error)?, Button::Left, 1, None).await?
                }
                clicked => clicked?,
            };
            self.engine().set_unsent_input(self.id, true);
        }
        let shown = self.shows(found, |view, field| shows_choice(view, field, &choices[index].label)).await?;
        shown.map_err(|line| {
            did_not_take(format!(
                "{} was clicked, but the field does not show it:\n{line}",
                text::quote(&choices[index].label, 80)
            ))
        })?;
        self.as_expected(&closed, closed.spot);
        Ok(())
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

    async fn scroll_to_match(&self, closed: &Ready, mut view: View, value: &str) -> Result<View, ToolError> {
        for turn in 0..MAX_SCROLLS {
            let options = options_of(closed, &view);
            let panel = options.first().and_then(|option| {
                view.node(*option).ancestors().take(6).find(|above| above.has(tabwire_page::Flag::Scrolls))
            });
            let Some(panel) =
                panel.filter(|_| matches!(choose(value, &choices_of(&view, &options)), Err(NoChoice::None)))
            else {
                break;
            };
            // It may have opened at the present choice, so the search starts from the top.
            let dy = if turn == 0 { -1e7 } else { f64::from(panel.rect().height) * 0.9 };
            let ops = vec![op::scroll(Some(panel.id()), 0.0, dy), op::motion(None)];
            let document = view.frames[options[0].frame].document.clone();
            let (after, mut answers) = self.look_after(&document, ops, Extent::Whole).await?;
            view = after;
            if turn > 0 && answers.take::<Option<Scrolled>>()?.is_none_or(|scrolled| scrolled.dy == 0.0) {
                break;
            }
        }
        Ok(view)
    }

    /// A field that only suggests keeps what was typed when it loses the focus. One that insists on an option does not.
    async fn keeps_free_text(&self, found: &Found, closed: &Ready, value: &str) -> Result<bool, ToolError> {
        let ops = vec![op::blur(), op::motion(None)];
        let (view, _) = self.look_after(&closed.document, ops, Extent::Around(&closed.document, &[closed.id])).await?;
        Ok(view
            .find(&found.known.document, found.known.id)
            .is_some_and(|field| view.describe(field).value.as_deref() == Some(value)))
    }
}
