//! What a dropdown that the page draws itself offers, and what it shows as chosen.

use super::Ready;
use tabwire_matching::{Choice, NoChoice, choose, fold, mentions};
use tabwire_page::{
    Control, Flag, Node, PassageKind, Spot, View,
    diff::{self, Change, Mark},
    fields, text,
};

fn is_option(role: &str) -> bool {
    matches!(role, "option" | "menuitem" | "menuitemradio" | "menuitemcheckbox" | "treeitem")
}

/// Whether the field says that its list is open, if it says anything.
pub fn is_expanded(view: &View, field: Spot) -> Option<bool> {
    view.node(field).lineage().take(4).find_map(|node| node.attr("aria-expanded")).map(|said| said == "true")
}

/// The options that the field offers now. `closed` is the page before it was opened.
pub fn options_of(closed: &Ready, view: &View) -> Vec<Spot> {
    let field = view.find(&closed.document, closed.id);
    let lists = field.into_iter().flat_map(|field| {
        let around = fields::dropdown_around(view, field).map(|dropdown| view.node(field).dom.node(dropdown.node));
        let owners = [view.node(field)].into_iter().chain(around);
        let lists = owners.flat_map(|it| it.related("aria-controls").chain(it.related("aria-owns")).chain([it]));
        lists.map(move |list| Spot { node: list.at, ..field })
    });
    let lists: Vec<_> = lists.collect();
    // What a closed field shows as options are its choices.
    let was_shut = is_expanded(&closed.view, closed.spot) == Some(false);
    let is_display = |spot: Spot| {
        let list = view.node(spot).ancestors().find(|above| above.role() == "listbox").unwrap_or(view.node(spot));
        was_shut
            && closed.view.shows(&view.frames[spot.frame].document, list.id())
            && view.contains(lists[lists.len() - 1], spot)
    };
    let is_own = |spot: Spot| lists.iter().any(|list| view.contains(*list, spot)) && !is_display(spot);
    let own = view.controls().filter(|(spot, control)| is_option(control.role) && is_own(*spot));
    let own: Vec<_> = own.map(|(spot, _)| spot).collect();
    if !own.is_empty() {
        return own;
    }
    // A list with no ties to its field is whatever has appeared: its options, or else its controls, or else its lines.
    let changes = diff::between(&closed.view, view);
    let is_fresh = |change: &&Change| {
        change.mark != Mark::Removed && Some(change.spot) != field && !is_chip(closed, view, change.spot)
    };
    let fresh: Vec<_> = changes.iter().filter(is_fresh).collect();
    let is_added = |change: &Change, fits: fn(&Control) -> bool| {
        change.mark == Mark::Added && change.item.control().is_some_and(fits)
    };
    let kinds: [&dyn Fn(&Change) -> bool; 4] = [
        &|change| change.item.control().is_some_and(|control| is_option(control.role)),
        &|change| is_added(change, |control| matches!(control.role, "radio" | "checkbox")),
        &|change| is_added(change, |it| !it.is_field() && it.role != "scrollable" && !it.name.is_empty()),
        &|change| change.mark == Mark::Added && change.item.passage().is_some_and(|it| it.kind == PassageKind::Text),
    ];
    let of_kind = |kind: &&dyn Fn(&Change) -> bool| {
        fresh.iter().filter(|change| kind(change)).map(|change| change.spot).collect::<Vec<_>>()
    };
    match kinds.iter().map(of_kind).find(|spots| !spots.is_empty()).unwrap_or_default() {
        lone if lone.len() == 1 && view.describe(lone[0]).role == "clickable" => {
            lines_of(view, lone[0]).unwrap_or(lone)
        }
        several => several,
    }
}

/// A list that takes the clicks for its lines looks like one control.
fn lines_of(view: &View, list: Spot) -> Option<Vec<Spot>> {
    let is_line = |line: &Node| line.has(Flag::Block) && !line.seen_text(20).is_empty();
    let lines: Vec<_> = view.node(list).elements().filter(is_line).map(|line| Spot { node: line.at, ..list }).collect();
    (lines.len() > 1).then_some(lines)
}

/// What appears on the field's own line is a choice that has been made.
fn is_chip(closed: &Ready, view: &View, spot: Spot) -> bool {
    let Some(field) = view.find(&closed.document, closed.id).filter(|field| field.frame == spot.frame) else {
        return false;
    };
    let (field, node) = (view.node(field), view.node(spot));
    let floats = |above: Node| above.has(Flag::Absolute) || above.has(Flag::Fixed);
    let is_near = field.ancestors().take(4).any(|above| above.contains(node) && above.tag() != "body");
    let line = field.widget().unwrap_or(field).rect();
    is_near
        && node.rect().y < line.bottom() - 2
        && node.rect().bottom() > line.y - 60
        && !node.lineage().take_while(|above| !above.contains(field)).any(floats)
}

pub fn choices_of(view: &View, options: &[Spot]) -> Vec<Choice> {
    options.iter().map(|spot| Choice { label: view.describe(*spot).label().into(), value: String::new() }).collect()
}

pub fn lacks(closed: &Ready, view: &View, value: &str) -> bool {
    matches!(choose(value, &choices_of(view, &options_of(closed, view))), Err(NoChoice::None))
}

/// An option such as `Create "teal"`, in a list that takes new values.
pub fn offer_to_add(choices: &[Choice], value: &str) -> Option<usize> {
    choices.iter().position(|choice| {
        let (label, value) = (fold(&choice.label), fold(value));
        label
            .split_once(' ')
            .is_some_and(|(verb, rest)| matches!(verb, "create" | "add" | "use" | "new") && rest == value)
    })
}

/// The button that a list in a dialog of its own wants pressed before its choice counts.
pub fn confirming_button(closed: &Ready, view: &View) -> Option<Spot> {
    let confirms = |change: &Change| {
        let is_named = |it: &Control| matches!(&*text::plain(&it.name), "ok" | "done" | "apply");
        change.mark == Mark::Added && change.item.control().is_some_and(|it| it.role == "button" && is_named(it))
    };
    let options = options_of(closed, view);
    let holds_list = |button: &Spot| {
        let is_new = |above: &Node| !closed.view.shows(&closed.document, above.id());
        let popup = view.node(*button).ancestors().take_while(is_new).last();
        popup
            .zip(options.first())
            .is_some_and(|(popup, option)| view.contains(Spot { node: popup.at, ..*button }, *option))
    };
    diff::between(&closed.view, view).into_iter().filter(confirms).map(|change| change.spot).find(holds_list)
}

/// Whether the field, or the widget around it, shows this option as chosen.
pub fn shows_choice(view: &View, field: Spot, label: &str) -> bool {
    let (node, control, label) = (view.node(field), view.describe(field), text::plain(label));
    let is_it = |shown: &str| {
        let is_short_for = shown.ends_with(char::is_alphabetic) && label.starts_with(&text::plain(shown));
        mentions(shown, &label) || ((is_short_for || mentions(&label, shown)) && !control.is("expanded"))
    };
    // Chips may follow each other with no space between.
    let is_in = |widget: Node| {
        mentions(&widget.seen_text(1000), &label)
            || widget.descendants().any(|inner| inner.is_seen() && mentions(inner.data(), &label))
    };
    let has_options = |widget: &Node| widget.descendants().any(|inner| inner.role() == "option" && inner.is_seen());
    let has_other_field = |widget: &Node| {
        view.page(field).controls().any(|other| {
            other.is_field()
                && other.node != field.node
                && widget.contains(node.dom.node(other.node))
                && !node.dom.node(other.node).contains(node)
        })
    };
    let widget = node.lineage().take(5).take_while(|above| !has_options(above) && !has_other_field(above)).last();
    let is_ticked = |(spot, option): (Spot, &Control)| {
        (option.is("selected") || option.is_on()) && spot.frame == field.frame && text::plain(&option.name) == label
    };
    control.value.as_deref().is_some_and(is_it)
        || widget.is_some_and(is_in)
        || mentions(&control.name, &label)
        || view.controls().any(is_ticked)
}
