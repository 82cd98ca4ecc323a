//! Decides what is a control, and reads its value and states.

use crate::{Flag, Node, Sight, hint, name, role, text};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Control {
    pub node: usize,
    /// An ARIA role, or `clickable`, `draggable` or `scrollable` for something that has none.
    pub role: &'static str,
    pub name: String,
    /// What a nameless control seems to be.
    pub hint: Option<String>,
    pub value: Option<String>,
    pub options: Vec<Opt>,
    pub states: Vec<&'static str>,
    /// Why the page finds its value invalid.
    pub complaint: Option<String>,
}

/// An option of a `<select>`.
#[derive(Debug, Clone, PartialEq)]
pub struct Opt {
    pub label: String,
    pub value: String,
    pub selected: bool,
    pub disabled: bool,
}

impl Control {
    pub fn read(node: Node, role: &'static str) -> Control {
        let name = if matches!(role, "clickable" | "draggable") { name::from_content(node) } else { name::of(node) };
        let is_wordless = !name.chars().any(char::is_alphanumeric) && name.chars().count() < 2;
        let value = if node.has(Flag::Secret) { None } else { value_of(node).or_else(|| shown_choice(node, &name)) };
        let states = states_of(node, role);
        let complaint = states.contains(&"invalid").then(|| complaint_about(node)).flatten();
        Control {
            node: node.at,
            role,
            hint: is_wordless.then(|| hint::of(node, role)).flatten(),
            value: value.filter(|value| !value.is_empty()),
            options: options_of(node),
            name,
            states,
            complaint,
        }
    }

    pub fn is(&self, state: &str) -> bool {
        self.states.contains(&state)
    }

    pub fn is_field(&self) -> bool {
        role::is_field(self.role)
    }

    pub fn is_toggle(&self) -> bool {
        role::is_toggle(self.role) || self.is("pressed") || self.is("unpressed")
    }

    pub fn is_on(&self) -> bool {
        self.is("checked") || self.is("pressed")
    }

    /// The name, or failing that the hint.
    pub fn label(&self) -> &str {
        self.hint.as_deref().filter(|_| self.name.is_empty()).unwrap_or(&self.name)
    }
}

impl<'a> Node<'a> {
    /// Keys put text into it.
    pub fn takes_text(self) -> bool {
        match self.input_type() {
            "" => self.tag() == "textarea" || self.has(Flag::Editable),
            kind => matches!(kind, "text" | "email" | "password" | "search" | "tel" | "url" | "number"),
        }
    }

    /// Where a link leads, unless that is up to a script.
    pub fn address(self) -> Option<&'a str> {
        self.attr("href").filter(|href| href.len() > 1 && !href.starts_with("javascript:"))
    }

    pub fn submits(self) -> bool {
        let is_submit = match self.tag() {
            "button" => {
                !self.attr("type").is_some_and(|kind| ["button", "reset"].contains(&&*kind.to_ascii_lowercase()))
            }
            _ => matches!(self.input_type(), "submit" | "image"),
        };
        is_submit && self.attr("form").is_some()
    }

    /// The form that owns it, else the dialog or search box around it.
    pub fn form(self) -> Option<crate::NodeId> {
        let around =
            || self.ancestors().find(|above| matches!(above.role(), "form" | "search" | "dialog" | "alertdialog"));
        self.attr("form").and_then(|id| id.parse().ok()).or_else(|| around().map(Node::id))
    }

    pub fn is_disabled(self) -> bool {
        self.has(Flag::Disabled) || self.lineage().any(|at| at.is_true("aria-disabled"))
    }

    /// For a field that is hidden behind a widget's own drawing, as in a code editor: that widget.
    pub fn widget(self) -> Option<Self> {
        let is_thumb =
            matches!(self.input_type(), "range" | "checkbox" | "radio") && !self.related("labels").any(Node::is_seen);
        let stands_in =
            is_thumb || self.tag() == "textarea" || matches!(self.attr("role"), Some("combobox" | "textbox"));
        let rect = self.rect();
        let is_small = rect.width < 12 || rect.height < 4;
        let reachable = self.attr("tabindex") != Some("-1") && self.sight() != Sight::Hidden;
        if !stands_in || !reachable || (self.is_seen() && !is_small) {
            return None;
        }
        let widget = self
            .ancestors()
            .take(3)
            .find(|above| above.is_seen() && above.rect().width > 12 && above.rect().height > 12)?;
        let is_other_field = |node: Node| node != self && role::is_field(node.role()) && node.is_seen();
        let is_own = if is_thumb {
            widget.rect().height <= 60 && widget.rect().width <= 120
        } else {
            !matches!(widget.tag(), "form" | "body")
        };
        (is_own && !widget.descendants().any(is_other_field)).then_some(widget)
    }
}

/// The role under which an element is listed, if a person could operate it. `inside` is the control around it.
pub fn listed_role(node: Node, inside: Option<&'static str>) -> Option<&'static str> {
    let role = node.role();
    if role::is_control(role) {
        // A link that only wraps a menu item's or tab's text is the same control again.
        let repeats = matches!(role, "link" | "button")
            && matches!(inside, Some("menuitem" | "tab" | "option"))
            && is_only_child(node);
        // A dropdown's display of its choice is no field of its own.
        let displays = inside == Some("combobox") && role == "textbox" && !node.takes_text();
        return (!repeats && !displays && can_be_operated(node)).then_some(role);
    }
    if node.sight() > Sight::Faded || matches!(node.tag(), "html" | "body") {
        return None;
    }
    if node.has(Flag::Scrolls) && node.is_seen() && inside.is_none() && scrolls_far(node) {
        return Some("scrollable");
    }
    let may_nest = matches!(inside, None | Some("clickable" | "draggable" | "listbox" | "treeitem" | "combobox"));
    (may_nest && node.sight() != Sight::Faded).then(|| clickable_role(node)).flatten()
}

fn is_only_child(node: Node) -> bool {
    node.parent().is_some_and(|parent| parent.seen_text(200) == node.seen_text(200))
}

fn scrolls_far(node: Node) -> bool {
    node.scroll().is_some_and(|(_, total)| total > node.rect().height.saturating_add(40)) && node.rect().height >= 40
}

fn can_be_operated(node: Node) -> bool {
    let is_styled_over = matches!(node.input_type(), "checkbox" | "radio" | "file" | "range") || node.tag() == "select";
    match node.sight() {
        Sight::Seen | Sight::Tucked => {
            let has_drawn_part =
                || node.descendants().any(|inner| !inner.rect().is_tiny() && inner.sight() <= Sight::Tucked);
            !node.rect().is_tiny() || has_drawn_part() || node.widget().is_some()
        }
        // A row's buttons often show only under the pointer.
        Sight::Faded if !role::is_field(node.role()) => crate::context::is_in_row(node),
        Sight::Faded if is_styled_over && !node.rect().is_tiny() => true,
        Sight::Hidden => false,
        // An icon drawn by a positioned child leaves its link without a size.
        Sight::Unseen if !role::is_field(node.role()) => {
            node.descendants().any(|inner| inner.is_seen() && !inner.rect().is_tiny())
        }
        _ => node.widget().is_some(),
    }
}

/// A box or file field that is hidden behind its label is operated through that label.
pub fn behind_label(label: Node) -> Option<Node> {
    let field = label.related("control").next()?;
    let is_styled_over = matches!(field.input_type(), "checkbox" | "radio" | "file");
    let first_label = field.related("labels").find(|label| label.is_seen());
    (is_styled_over && !can_be_operated(field) && first_label == Some(label)).then_some(field)
}

fn clickable_role(node: Node) -> Option<&'static str> {
    let is_list = |node: Node| matches!(node.tag(), "ul" | "ol" | "tbody");
    // A pointer set on a whole list belongs to each of its items.
    let cursor = node.attr("cursor").or_else(|| node.parent().filter(|parent| is_list(*parent))?.attr("cursor"));
    let drags = node.is_true("draggable") || matches!(cursor, Some("move" | "grab" | "all-scroll" | "crosshair"));
    let is_sure = drags || cursor == Some("pointer");
    let is_focusable = || node.attr("tabindex").is_some_and(|index| !index.starts_with('-'));
    if !(is_sure || node.attr("onclick").is_some() || is_focusable()) || is_list(node) || node.rect().is_tiny() {
        return None;
    }
    let (rect, page) = (node.rect(), &node.dom.summary);
    let is_backdrop = rect.width > page.width / 4 * 3 && rect.height > page.height / 2;
    let is_label = node.lineage().take(3).any(|at| at.attr("control").is_some());
    if is_backdrop
        || is_label
        || matches!(node.role(), "dialog" | "alertdialog" | "tabpanel" | "region" | "main" | "heading" if !is_sure)
    {
        return None;
    }
    let own_text = node.seen_text(200);
    let mut inner = node.descendants().filter(|inner| role::is_control(inner.role()) && inner.sight() <= Sight::Tucked);
    let is_wrapper = match inner.next() {
        Some(first) => !is_sure || (!drags && own_text.len() <= first.seen_text(200).len() + 2),
        None => !is_sure && node.attr("onclick").is_none() && (own_text.is_empty() || own_text.len() > 100),
    };
    (!is_wrapper).then_some(if drags { "draggable" } else { "clickable" })
}

pub fn value_of(node: Node) -> Option<String> {
    if node.tag() == "select" {
        let chosen = options_of(node).into_iter().filter(|option| option.selected).map(|option| option.label);
        return Some(chosen.collect::<Vec<_>>().join(", "));
    }
    let own = node.attr("value").map(str::to_owned);
    match node.role() {
        "slider" | "spinbutton" | "scrollbar" => {
            node.said("aria-valuetext").or(node.said("aria-valuenow")).map(text::tidy).or(own)
        }
        "textbox" | "searchbox" => match node.widget() {
            Some(editor) => Some(editor.seen_text(2000)),
            None => own.or_else(|| Some(node.seen_text(2000))),
        },
        "combobox" => own.filter(|_| node.tag() != "button"),
        "listbox" => {
            let chosen = node.descendants().filter(|option| option.is_true("aria-selected"));
            Some(chosen.map(|option| option.seen_text(100)).collect::<Vec<_>>().join(", "))
        }
        _ => own.filter(|_| node.input_type() == "file"),
    }
}

/// What a custom dropdown shows as its choice.
fn shown_choice(node: Node, name: &str) -> Option<String> {
    let holds_list = || node.descendants().any(|inner| inner.role() == "option" && inner.is_seen());
    (node.role() == "combobox" && !holds_list()).then(|| node.seen_text(200)).filter(|shown| shown != name)
}

fn options_of(node: Node) -> Vec<Opt> {
    let options = node.facts("option").zip(node.facts("option-value")).filter_map(|(option, value)| {
        let (state, label) = option.split_at_checked(2)?;
        Some(Opt {
            label: text::tidy(label),
            value: value.into(),
            selected: state.starts_with('s'),
            disabled: state.ends_with('d'),
        })
    });
    options.collect()
}

fn states_of(node: Node, role: &str) -> Vec<&'static str> {
    let mut states = Vec::new();
    let mut add = |holds: bool, state: &'static str| states.extend(holds.then_some(state));
    let kind = node.input_type();
    add(matches!(kind, "date" | "time" | "datetime-local" | "month" | "week" | "color" | "file"), kind);
    add(node.has(Flag::Secret), "password");
    add(node.has(Flag::Secret) && node.said("value").is_some(), "filled");
    if role::is_toggle(role) {
        let is_native = matches!(kind, "checkbox" | "radio");
        let checked = if is_native { node.has(Flag::Checked) } else { node.is_true("aria-checked") };
        let mixed = node.has(Flag::Mixed) || node.attr("aria-checked") == Some("mixed");
        add(
            mixed || checked || role != "radio",
            if mixed {
                "mixed"
            } else if checked {
                "checked"
            } else {
                "unchecked"
            },
        );
    }
    add(node.is_true("aria-pressed"), "pressed");
    add(node.attr("aria-pressed") == Some("false"), "unpressed");
    let is_open_summary =
        node.tag() == "summary" && node.parent().is_some_and(|details| details.attr("open").is_some());
    add(node.is_true("aria-expanded") || is_open_summary, "expanded");
    add(role == "treeitem" && node.attr("aria-expanded") == Some("false"), "collapsed");
    let looks_chosen =
        || node.classes().any(|class| matches!(class.rsplit(['-', '_']).next(), Some("active" | "selected")));
    add(node.is_true("aria-selected") || (matches!(role, "clickable" | "button") && looks_chosen()), "selected");
    add(node.said("aria-current").is_some_and(|current| current != "false"), "current");
    if role::is_field(role) {
        add(node.attr("multiple").is_some() || node.is_true("aria-multiselectable"), "multiple");
        add(node.attr("required").is_some() || node.is_true("aria-required"), "required");
        add(node.attr("readonly").is_some() || node.is_true("aria-readonly"), "readonly");
        add(node.has(Flag::Invalid) || node.said("aria-invalid").is_some_and(|invalid| invalid != "false"), "invalid");
    }
    add(node.is_disabled(), "disabled");
    add(is_partly_drawn(node), "partial");
    states
}

/// A virtual list or a code editor draws only what is near its viewport.
pub fn is_partly_drawn(node: Node) -> bool {
    let promised = |node: Node, key: &str| node.attr(key).and_then(|total| total.parse::<i64>().ok());
    let drawn = |role: &str| node.descendants().filter(|inner| inner.role() == role).count() as i64;
    if let Some(rows) = promised(node, "aria-rowcount") {
        return rows < 0 || rows > drawn("row");
    }
    let editor = node.widget().filter(|_| node.role() == "textbox");
    let panel = editor.unwrap_or(node);
    let extent = match (node.scroll(), editor) {
        (Some((_, total)), _) => total,
        (_, Some(editor)) => editor.descendants().map(|inner| inner.rect().height).max().unwrap_or(0),
        _ => return false,
    };
    if node.tag() == "textarea" && editor.is_none() || panel.descendants().any(|inner| inner.has(Flag::Pruned)) {
        return false;
    }
    let lines =
        panel.descendants().filter(|inner| !inner.data().trim().is_empty()).filter_map(Node::parent).map(Node::rect);
    let (top, bottom) =
        lines.fold((i32::MAX, i32::MIN), |(top, bottom), line| (top.min(line.y), bottom.max(line.bottom())));
    let height = panel.rect().height;
    let filled = bottom.saturating_sub(top);
    filled > height / 4 * 3 && extent > filled.saturating_add(height.max(200))
}

fn complaint_about(node: Node) -> Option<String> {
    let pointed = node.related("aria-errormessage").map(|message| message.seen_text(200)).find(|said| !said.is_empty());
    pointed.or_else(|| node.said("validation").map(text::tidy))
}
