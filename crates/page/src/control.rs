//! Reads a control's name, value and states.

use crate::{Flag, Node, Sight, dropdown, hint, name, role, stand_in, text};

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
        let name = if name.is_empty() { stand_in::host_label(node).unwrap_or(name) } else { name };
        Control::named(node, role, name)
    }

    pub fn named(node: Node, role: &'static str, name: String) -> Control {
        let is_wordless = !name.chars().any(char::is_alphanumeric) && name.chars().count() < 2;
        let value = if node.has(Flag::Secret) {
            None
        } else {
            value_of(node).filter(|value| !value.is_empty()).or_else(|| shown_choice(node, role, &name))
        };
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

    /// A button that holds a value, which is picked from what it opens.
    pub fn is_picker_button(self) -> bool {
        let is_picker = |popup| popup == "listbox" || (popup != "false" && self.attr("labels").is_some());
        self.role() == "button" && self.attr("aria-haspopup").is_some_and(is_picker)
    }

    pub fn is_disabled(self) -> bool {
        self.has(Flag::Disabled) || self.lineage().any(|at| at.is_true("aria-disabled"))
    }

    /// For a field that is hidden behind a widget's own drawing, as in a code editor: that widget.
    pub fn widget(self) -> Option<Self> {
        // A page that keeps `aria-checked` itself listens on its drawing, not on the label.
        let is_thumb = matches!(self.input_type(), "range" | "checkbox" | "radio")
            && (!self.related("labels").any(Node::is_seen) || self.attr("aria-checked").is_some());
        let stands_in = is_thumb
            || self.tag() == "textarea"
            || matches!(self.attr("role"), Some("combobox" | "textbox"))
            || (self.tag() == "input" && self.attr("aria-haspopup") == Some("listbox"));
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
fn shown_choice(node: Node, role: &str, name: &str) -> Option<String> {
    let is_open = || {
        let is_offered =
            |inner: Node| inner.role() == "option" || inner.has(Flag::Absolute) && inner.rect().height > 40;
        node.attr("aria-expanded") != Some("false") && node.descendants().any(|it| it.is_seen() && is_offered(it))
    };
    let shown = match node.tag() {
        "input" => dropdown::drawn_choice(node),
        _ if (role == "combobox" || node.is_picker_button()) && !is_open() => node.seen_text(200),
        _ => return None,
    };
    Some(shown).filter(|shown| shown != name && (role == "combobox" || !name.contains(shown)))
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
