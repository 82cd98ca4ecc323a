//! The page's fields as `fill`'s matcher sees them.

use crate::{
    Control, Node, Spot, View, context, hint, name,
    segments::{self, Segments},
};
use std::collections::HashMap;
use tabwire_matching::{Choice, Field};

/// The fields in page order. `spots[i]` holds the element of `fields[i]`, or each radio of a group.
#[derive(Default)]
pub struct Fields {
    pub fields: Vec<Field>,
    pub spots: Vec<Vec<Spot>>,
}

pub fn of(view: &View) -> Fields {
    let mut all = Fields::default();
    let dialogs = view.dialogs();
    // A notice with no fields hides none: the check before typing says whether it is really in the way.
    let holds_fields = |modal: &Spot| {
        view.controls().any(|(spot, control)| control.is_field() && !control.is_toggle() && view.contains(*modal, spot))
    };
    let modal = view.modal().filter(holds_fields);
    let mut groups: HashMap<(u64, String), usize> = HashMap::new();
    for (spot, control) in view.controls().filter(|(spot, control)| is_fillable(view.node(*spot), control)) {
        if modal.is_some_and(|modal| !view.contains(modal, spot)) {
            continue;
        }
        let in_dialog = dialogs.iter().any(|(dialog, _)| view.contains(*dialog, spot));
        let field = Field { in_dialog, ..field_at(view, spot) };
        if control.role == "radio" {
            let node = view.node(spot);
            let index = *groups.entry((field.form, radio_group_key(node))).or_insert_with(|| {
                all.fields.push(radio_group(node, &field));
                all.spots.push(Vec::new());
                all.fields.len() - 1
            });
            all.fields[index].choices.push(radio_choice(view, spot));
            all.spots[index].push(spot);
        }
        if let Some(group) = Some(view.node(spot)).filter(|it| segments::is_segment(*it)).and_then(segments::begun_by) {
            let group = Spot { node: group.at, ..spot };
            all.fields.push(Field { role: "textbox".into(), in_dialog, ..field_at(view, group) });
            all.spots.push(vec![group]);
        }
        all.fields.push(field);
        all.spots.push(vec![spot]);
    }
    all
}

fn is_fillable(node: Node, control: &Control) -> bool {
    // A combobox that only wraps a text field is filled through that field.
    let wraps_field = matches!(control.role, "combobox" | "listbox")
        && node.descendants().any(|inner| inner.takes_text() && inner.is_seen());
    let is_own_list = control.role == "listbox" && node.ancestors().take(3).any(|above| above.role() == "combobox");
    (control.is_field() || control.is_toggle() || node.is_picker_button()) && !wraps_field && !is_own_list
}

/// The dropdown that this text field searches.
pub fn dropdown_around(view: &View, spot: Spot) -> Option<&Control> {
    let mut around = view.node(spot).ancestors().take(4).filter_map(|above| view.page(spot).control_at(above.at));
    around.find(|above| above.role == "combobox")
}

/// Text that is left in it is no value.
pub fn only_searches(view: &View, spot: Spot) -> bool {
    let stands_for_select = |node: Node| view.page(spot).stand_ins.get(&node.at).is_some_and(|it| it.picks);
    view.node(spot).lineage().take(5).any(stands_for_select)
        || (view.node(spot).role() == "searchbox" && dropdown_around(view, spot).is_some())
}

fn label_of(view: &View, spot: Spot, control: &Control) -> String {
    let (node, dropdown) = (view.node(spot), dropdown_around(view, spot));
    let frame = view.hosts(spot).nth(1).filter(|_| node.tag() == "body");
    let widgets = [Some(spot), dropdown.map(|it| Spot { node: it.node, ..spot }), frame];
    if let Some(stand_in) = widgets.into_iter().flatten().find_map(|at| view.page(at).stand_ins.get(&at.node)) {
        return stand_in.label.clone();
    }
    // Such a button's name often holds its choice as well.
    let shown = if node.is_picker_button() { node.seen_text(200) } else { String::new() };
    let before_choice = control.name.split_once(", ").filter(|_| node.is_picker_button()).map(|(label, _)| label);
    let bare = before_choice.unwrap_or(&control.name).replacen(&shown, "", 1);
    let mut names = [&bare, &control.name].into_iter().chain(dropdown.map(|it| &it.name)).map(|name| name.trim());
    names.find(|name| !name.is_empty()).unwrap_or_default().into()
}

pub fn field_at(view: &View, spot: Spot) -> Field {
    let (node, control) = (view.node(spot), view.describe(spot));
    let attr = |key: &str| node.attr(key).unwrap_or("").to_owned();
    let input_type = match node.tag() {
        "select" | "textarea" => node.tag(),
        _ if control.role == "group" => Segments::of(node).map_or("", |segments| segments.input_type()),
        _ => node.input_type(),
    };
    Field {
        role: match control.role {
            "button" if control.is_toggle() => "switch",
            "button" => "combobox",
            "menuitemcheckbox" => "checkbox",
            role => role,
        }
        .into(),
        input_type: input_type.into(),
        label: label_of(view, spot, &control),
        is_label_unseen: node.said("aria-label").is_some()
            || [node.seen_text(200), attr("placeholder")].contains(&control.name),
        placeholder: attr("placeholder"),
        autocomplete: attr("autocomplete"),
        name: attr("name"),
        id: attr("id"),
        nearby: hint::nearby_text(node, control.is_toggle()).unwrap_or_default(),
        group: group_title(node).unwrap_or_default(),
        form: (spot.frame as u64) << 32 | u64::from(node.form().unwrap_or(0)),
        choices: control
            .options
            .iter()
            .map(|option| Choice { label: option.label.clone(), value: option.value.clone() })
            .collect(),
        max_length: node.attr("maxlength").and_then(|length| length.trim().parse().ok()),
        in_dialog: false,
        is_aside: node.is_true("aria-hidden") && node.attr("tabindex") == Some("-1"),
        usable: !control.is("disabled")
            && (!control.is("readonly") || node.attr("aria-haspopup").is_some() || control.role == "combobox"),
    }
}

fn group_title(field: Node) -> Option<String> {
    let unnamed = field.parent().filter(|above| above.attr("role") == Some("group") && name::of(*above).is_empty());
    let before = unnamed.and_then(|group| hint::nearby_text(group, false));
    before.or_else(|| context::group_of(field)).or_else(|| context::heading_above(field))
}

fn radio_group_key(radio: Node) -> String {
    let holds_another = |above: &Node| above.descendants().any(|other| other.role() == "radio" && other != radio);
    let marked = || radio.ancestors().find(|above| matches!(above.role(), "radiogroup" | "group"));
    let holder = || marked().or_else(|| radio.ancestors().take(4).find(holds_another)).or(radio.parent());
    radio.said("name").map_or_else(|| format!("#{}", holder().map_or(0, Node::id)), Into::into)
}

fn radio_group(first: Node, field: &Field) -> Field {
    let holder = first.ancestors().find(|above| matches!(above.role(), "radiogroup" | "group"));
    // The question stands before the first radio, or before the label around it.
    let start = first.related("labels").find(|label| label.at < first.at).unwrap_or(first);
    Field {
        role: "radiogroup".into(),
        label: holder.map(name::of).unwrap_or_default(),
        is_label_unseen: holder.is_some_and(|holder| holder.said("aria-label").is_some()),
        nearby: hint::nearby_text(start, false).unwrap_or_default(),
        id: String::new(),
        usable: true,
        ..field.clone()
    }
}

pub fn radio_choice(view: &View, radio: Spot) -> Choice {
    Choice { label: view.describe(radio).label().into(), value: view.node(radio).attr("value").unwrap_or("").into() }
}

/// All the radios that `spot` is one of, or holds.
pub fn radios_with(view: &View, spot: Spot) -> Vec<Spot> {
    let node = view.node(spot);
    let is_fellow = |other: Node| match node.role() {
        "radio" => other.form() == node.form() && radio_group_key(other) == radio_group_key(node),
        _ => node.contains(other) || other.related("labels").any(|label| node.contains(label)),
    };
    let radios = view.controls().filter(|(other, control)| control.role == "radio" && other.frame == spot.frame);
    radios.map(|(other, _)| other).filter(|other| is_fellow(view.node(*other))).collect()
}

/// The boxes of a code that is typed one character to a box, from `spot` on.
pub fn code_boxes(view: &View, spot: Spot) -> Vec<Spot> {
    let first = view.node(spot);
    let is_box = |node: &Node| {
        let is_narrow = node.rect().width <= 70 && (node.rect().width - first.rect().width).abs() <= 4;
        node.tag() == "input"
            && node.takes_text()
            && node.is_seen()
            && (node.attr("maxlength") == Some("1") || is_narrow)
    };
    let row = first
        .ancestors()
        .take(4)
        .map(|above| above.descendants().filter(is_box).collect::<Vec<_>>())
        .filter(|boxes| boxes.len() >= 3);
    let boxes = row.last().filter(|boxes| boxes.contains(&first)).unwrap_or_default();
    let is_level = |node: &Node| (node.rect().y - first.rect().y).abs() < first.rect().height;
    boxes
        .into_iter()
        .filter(|node| node.at >= first.at && is_level(node))
        .map(|node| Spot { node: node.at, ..spot })
        .collect()
}

/// The button that sends the form which `field` is in, or the page's only form.
pub fn submit_button(view: &View, field: Option<Spot>) -> Option<Spot> {
    const SENDING: &str = "submit save send continue next done apply confirm ok create add update search sign log login register place finish";
    const ASIDE: &str = "cancel back previous reset clear delete remove close show hide forgot";
    let has_word = |spot: &Spot, words: &str| {
        let name = crate::text::plain(view.describe(*spot).label());
        name.split(' ').next().is_some_and(|first| words.split(' ').any(|word| word == first))
    };
    let is_fellow = |spot: &Spot| {
        field.is_none_or(|field| spot.frame == field.frame && view.node(*spot).form() == view.node(field).form())
    };
    let buttons =
        view.controls().filter(|(_, control)| matches!(control.role, "button" | "clickable")).map(|(spot, _)| spot);
    let buttons: Vec<_> = buttons.filter(|spot| is_fellow(spot) && !has_word(spot, ASIDE)).collect();
    let follows = |spot: &Spot| field.is_none_or(|field| spot.node > field.node);
    let submitting: Vec<_> = buttons.iter().copied().filter(|spot| view.node(*spot).submits()).collect();
    let is_one_form = submitting.iter().all(|spot| view.node(*spot).form() == view.node(submitting[0]).form());
    // A `<button>` submits unless it says otherwise, so one that says so itself is the surer.
    let declared = submitting.iter().find(|spot| view.node(**spot).attr("type").is_some() && follows(spot));
    let native =
        declared.or(submitting.iter().find(|spot| follows(spot))).or(submitting.first()).filter(|_| is_one_form);
    let mut worded = buttons.iter().filter(|spot| follows(spot) && has_word(spot, SENDING));
    native.or_else(|| worded.next().filter(|_| worded.next().is_none())).copied()
}
