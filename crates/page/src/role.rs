//! ARIA roles, explicit and implied by HTML.

use crate::{Flag, Node};

const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell checkbox code \
    columnheader combobox complementary contentinfo definition deletion dialog document emphasis feed figure form \
    generic grid gridcell group heading image insertion link list listbox listitem log main mark marquee math menu \
    menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph progressbar radio \
    radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong \
    subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid \
    treeitem";

pub fn of(node: Node) -> &'static str {
    let explicit =
        node.attr("role").and_then(|tokens| tokens.split_ascii_whitespace().find_map(|token| known(token, node)));
    match explicit {
        // Something that takes the focus or has a label cannot be mere decoration.
        Some("none") if is_native_control(node) || node.attr("tabindex").is_some() || is_labelled(node) => {
            implied(node)
        }
        Some("generic") => "",
        Some(role) => role,
        None => implied(node),
    }
}

fn known(token: &str, node: Node) -> Option<&'static str> {
    let token = token.to_ascii_lowercase();
    match token.as_str() {
        "img" => Some("image"),
        "presentation" => Some("none"),
        "directory" => Some("list"),
        "button" => Some("button"),
        "form" | "region" if !is_labelled(node) => None,
        token => ROLES.split(' ').find(|role| *role == token),
    }
}

fn is_labelled(node: Node) -> bool {
    node.said("aria-label").is_some() || node.said("aria-labelledby").is_some()
}

fn is_native_control(node: Node) -> bool {
    matches!(node.tag(), "input" | "select" | "textarea" | "button")
        || (node.tag() == "a" && node.attr("href").is_some())
}

fn implied(node: Node) -> &'static str {
    if node.has(Flag::Editable) {
        return "textbox";
    }
    let in_section =
        || node.ancestors().any(|above| matches!(above.tag(), "article" | "aside" | "main" | "nav" | "section"));
    match node.tag() {
        "" | "div" | "span" => "",
        "a" | "area" if node.attr("href").or(node.attr("xlink:href")).is_some() => "link",
        "button" | "summary" => "button",
        "input" => input_role(node),
        "textarea" => "textbox",
        "select" if node.attr("multiple").is_some() || node.attr("size").and_then(|n| n.parse().ok()) > Some(1) => {
            "listbox"
        }
        "select" => "combobox",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "img" if node.attr("alt") == Some("") && !is_labelled(node) => "none",
        "img" => "image",
        "ul" | "ol" | "menu" => "list",
        "li" => "listitem",
        "p" => "paragraph",
        "table" => "table",
        "thead" | "tbody" | "tfoot" => "rowgroup",
        "tr" => "row",
        "td" => "cell",
        "th" if node.attr("scope") == Some("row") => "rowheader",
        "th" => "columnheader",
        "caption" => "caption",
        "fieldset" | "details" | "address" | "hgroup" => "group",
        "form" => "form",
        "dialog" => "dialog",
        "main" => "main",
        "nav" => "navigation",
        "aside" => "complementary",
        "search" => "search",
        "article" => "article",
        "section" if is_labelled(node) || node.said("title").is_some() => "region",
        "header" if !in_section() => "banner",
        "footer" if !in_section() => "contentinfo",
        "figure" => "figure",
        "blockquote" => "blockquote",
        "output" => "status",
        "progress" => "progressbar",
        "meter" => "meter",
        "hr" => "separator",
        _ => "",
    }
}

fn input_role(node: Node) -> &'static str {
    match node.input_type() {
        "hidden" => "",
        "checkbox" => "checkbox",
        "radio" => "radio",
        "submit" | "button" | "reset" | "image" | "file" => "button",
        "range" => "slider",
        "number" => "spinbutton",
        "text" | "search" | "email" | "tel" | "url" if node.attr("list").is_some() => "combobox",
        "search" => "searchbox",
        _ => "textbox",
    }
}

/// It holds a value that `fill` can set.
pub fn is_field(role: &str) -> bool {
    is_toggle(role) || matches!(role, "textbox" | "searchbox" | "spinbutton" | "combobox" | "listbox" | "slider")
}

pub fn is_toggle(role: &str) -> bool {
    matches!(role, "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio")
}

pub fn is_control(role: &str) -> bool {
    is_field(role) || matches!(role, "link" | "button" | "option" | "tab" | "treeitem" | "menuitem")
}

pub fn is_dialog(role: &str) -> bool {
    matches!(role, "dialog" | "alertdialog")
}

pub fn is_named_by_content(role: &str) -> bool {
    (is_control(role) && !is_field(role))
        || is_toggle(role)
        || matches!(role, "heading" | "cell" | "gridcell" | "columnheader" | "rowheader" | "row" | "tooltip")
}
