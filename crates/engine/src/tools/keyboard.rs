//! Typing, pressing keys, pasting and selecting text.

use crate::{
    Context,
    errors::{did_not_take, no_target, unusable},
    platform::Input,
    steps::{Expect, Found, Need, Ready, keys, parse_target},
    tab::{
        Extent, Intent, Tab,
        op::{self, Pasted},
    },
};
use serde_json::json;
use tabwire_page::{Flag, Spot, lines, text};
use tabwire_protocol::{
    ErrorCode, Outcome, ToolError,
    tools::{Button, Paste, Press, SelectText, TypeText},
};

const MAX_KEYS: usize = 200;

/// Whether typing here is likely to bring up suggestions.
fn suggests(ready: &Ready) -> bool {
    let node = ready.node();
    let is_empty_list = |other: tabwire_page::Node| other.role() == "listbox" && other.elements().next().is_none();
    (matches!(node.role(), "combobox" | "searchbox") && node.attr("list").is_none())
        || node.said("aria-autocomplete").is_some_and(|kind| kind != "none")
        || (node.attr("autocomplete") == Some("off")
            && node.ancestors().take(2).any(|above| above.elements().any(is_empty_list)))
}

impl Tab {
    /// Some things become a text field, or open one, when they are clicked.
    async fn open_editor(&self, found: &Found, ready: Ready) -> Result<(Found, Ready), ToolError> {
        let refusal = unusable(format!(
            "{} does not take text. Nothing was typed. Name the field itself, or use fill.",
            self.mention(&ready)
        ));
        if !matches!(
            ready.view.describe(ready.spot).role,
            "combobox" | "textbox" | "searchbox" | "text" | "cell" | "gridcell" | "scrollable"
        ) {
            return Err(refusal);
        }
        let before = self.click(found, Button::Left, 1, Some(ready)).await?;
        let view = self.watch(&before.view, &before.document, Expect::AnyChange).await?.view.ok_or(refusal.clone())?;
        let was_focused = |spot: &Spot| {
            before
                .view
                .find(&view.frames[spot.frame].document, view.node(*spot).id())
                .is_some_and(|was| before.view.node(was).has(Flag::Focused))
        };
        let field = view.focused().filter(|spot| view.node(*spot).takes_text() && !was_focused(spot)).ok_or(refusal)?;
        let field = Found::from(self.refs().of(&view, field).clone());
        self.check_field(&field).await
    }
}

pub async fn type_text(context: Context, args: TypeText) -> Outcome {
    let target = parse_target(&args.r#ref)?;
    let tab = context.tab(args.tab_id, &[&target], Intent::Act).await?;
    let (mut found, mut ready) = tab.check_field(&tab.find(&target).await?).await?;
    let is_chosen = |ready: &Ready| {
        matches!(ready.node().tag(), "select" | "input") && ready.view.describe(ready.spot).is_field()
            || ready.node().role() == "slider"
    };
    if !ready.node().takes_text() && !is_chosen(&ready) {
        (found, ready) = tab.open_editor(&found, ready).await?;
    }
    let (before, document) = (ready.view.clone(), ready.document.clone());
    let mut expect = if suggests(&ready) && !args.text.is_empty() { Expect::Choices } else { Expect::Nothing };
    if ready.node().takes_text() {
        tab.type_into(&found, &ready, &args.text, args.clear != Some(false)).await?;
    } else {
        tab.set_field(&found, ready, std::slice::from_ref(&args.text)).await?;
    }
    let mut head = format!("typed into {}", found.known.r#ref);
    let mut before = before;
    if expect == Expect::Choices
        && let Ok(typed) = tab.look(Extent::Near).await
    {
        // A list that opened with the focus may not have been filtered yet.
        let wanted = text::plain(&args.text);
        let is_unfiltered = |(spot, control): (Spot, &tabwire_page::Control)| {
            control.role == "option" && typed.in_view(spot) && !text::plain(&control.name).contains(&wanted)
        };
        if typed.controls().any(is_unfiltered) {
            before = typed;
        }
    }
    if args.submit == Some(true) && tab.obstacle().is_none() {
        before = tab.look(Extent::Near).await?;
        if before.find(&document, found.known.id).is_some() {
            tab.press_enter().await?;
            tab.expected.borrow_mut().clear();
            (head, expect) = (format!("{head}, pressed Enter"), Expect::AnyChange);
        }
    }
    let watched = tab.watch(&before, &document, expect).await?;
    tab.report(head, json!({"typed": true, "ref": found.known.r#ref.to_string()}), watched).await
}

pub async fn press(context: Context, args: Press) -> Outcome {
    let is_mac = context.engine.platform.browser.is_mac();
    let names: Vec<_> = if args.key == " " { vec!["Space"] } else { args.key.split_whitespace().collect() };
    let unknown = |name: &str| {
        ToolError::bad_arguments(format!(
            "{} is not a key. Write keys like Enter, ArrowDown, a or Control+Shift+End; for text use type_text.",
            text::quote(name, 40)
        ))
    };
    let pressed = names
        .iter()
        .map(|name| keys::parse(name, is_mac).ok_or_else(|| unknown(name)))
        .collect::<Result<Vec<_>, _>>()?;
    if !(1..=MAX_KEYS).contains(&pressed.len()) {
        return Err(ToolError::bad_arguments(format!("Give 1 to {MAX_KEYS} keys, with spaces between them.")));
    }
    let target = args.r#ref.as_deref().map(parse_target).transpose()?;
    let tab = context.tab(args.tab_id, &target.iter().collect::<Vec<_>>(), Intent::Act).await?;
    if pressed.iter().any(keys::pastes) {
        return Err(ToolError::new(
            ErrorCode::Denied,
            "That key would paste the user's own clipboard into the page. Call paste with the text.",
        ));
    }
    let before = match &target {
        Some(target) => {
            let ready = tab.check(&tab.find(target).await?, Need::Keys).await?;
            tab.focus(&ready, false, &[], false).await?;
            tab.unguard(&ready.document, Vec::new()).await?;
            ready.view
        }
        None => {
            tab.wake().await?;
            let view = tab.look(Extent::Near).await?;
            tab.catch_up(&view);
            view
        }
    };
    let document = before.frames[before.focused().map_or(0, |spot| spot.frame)].document.clone();
    let types = pressed.iter().any(|key| key.text.is_some() && key.key != "Enter");
    if types && before.focused().is_some_and(|spot| before.node(spot).takes_text()) {
        context.engine.set_unsent_input(tab.id, true);
    }
    let only_moves_focus = pressed.iter().all(|key| key.key == "Tab");
    for (index, key) in pressed.into_iter().enumerate() {
        // The next key is meant for this page, as the last one left it.
        if index > 0 && (tab.drawn(&before).await.is_err() || tab.obstacle().is_some()) {
            let watched = tab.watch(&before, &document, Expect::Nothing).await?;
            let report = tab
                .report(
                    format!("Only {} went in before the page moved on.", text::count(index, "key")),
                    json!({}),
                    watched,
                )
                .await?;
            return Err(did_not_take(report.text).with_data(report.data));
        }
        let done = if index > 0 { format!("{} went in. ", text::count(index, "key")) } else { String::new() };
        tab.press_key(Input::Key(key), &done).await?;
    }
    let watched =
        tab.watch(&before, &document, if only_moves_focus { Expect::Nothing } else { Expect::AnyChange }).await?;
    let id_of = |view: &tabwire_page::View| {
        view.focused().map(|spot| (view.frames[spot.frame].document.clone(), view.node(spot).id()))
    };
    let moved = watched
        .view
        .as_ref()
        .filter(|view| !watched.navigated && id_of(view) != id_of(&before) && (target.is_none() || only_moves_focus));
    let focus = moved
        .and_then(|view| Some(format!("; the focus is on {}", lines::mention(view, view.focused()?, &mut tab.refs()))));
    let (head, data) = (format!("pressed {}", text::clip(&names.join(" "), 80)), json!({"pressed": true}));
    match focus {
        Some(focus) => tab.report_quietly(head + &focus, data, watched).await,
        None => tab.report(head, data, watched).await,
    }
}

pub async fn paste(context: Context, args: Paste) -> Outcome {
    if args.text.is_none() && args.html.is_none() {
        return Err(ToolError::bad_arguments("Give `text` or `html` to paste."));
    }
    let target = parse_target(&args.r#ref)?;
    let tab = context.tab(args.tab_id, &[&target], Intent::Act).await?;
    let (found, ready) = tab.check_field(&tab.find(&target).await?).await?;
    if ready.view.describe(ready.spot).is("readonly") || !ready.node().takes_text() {
        return Err(unusable(format!("{} does not take text. Nothing was pasted.", tab.mention(&ready))));
    }
    let clear = args.clear == Some(true);
    let old = tab.focus(&ready, false, &[], false).await?;
    tab.make_room(&ready, clear).await?;
    context.engine.set_unsent_input(tab.id, true);
    let pasted: Pasted =
        tab.ask(&ready.document, &[op::paste(args.text.as_deref(), args.html.as_deref())]).await?.take()?;
    if !pasted.taken {
        tab.input(&[Input::Text(pasted.plain.clone())]).await?;
    }
    // A page that takes a paste over may spread it across fields or turn it into something else, which the report then shows.
    let is_plain_field = ready.node().tag() == "input";
    if !(pasted.taken && is_plain_field) {
        tab.confirm_editor(&ready, &pasted.plain, (!clear).then_some(&old)).await?;
    }
    tab.expected.borrow_mut().clear();
    let watched = tab.watch(&ready.view, &ready.document, Expect::AnyChange).await?;
    tab.report(format!("pasted into {}", found.known.r#ref), json!({"pasted": true}), watched).await
}

pub async fn select_text(context: Context, args: SelectText) -> Outcome {
    if args.text.is_empty() || args.nth == Some(0) {
        return Err(ToolError::bad_arguments("Give the text to select; `nth` counts from 1."));
    }
    let target = args.r#ref.as_deref().map(parse_target).transpose()?;
    let tab = context.tab(args.tab_id, &target.iter().collect::<Vec<_>>(), Intent::Act).await?;
    tab.wake().await?;
    let view = tab.look(Extent::Whole).await?;
    tab.catch_up(&view);
    let body = view.top().dom.nodes().find(|node| node.tag() == "body").map(|body| Spot { frame: 0, node: body.at });
    let holder = match &target {
        Some(target) => Some(tab.field_for(&view, tab.locate(&view, target).await?.0)),
        None => view.focused().filter(|spot| view.node(*spot).takes_text()).or(body),
    };
    let holder = holder
        .filter(|spot| !view.node(*spot).has(Flag::Secret))
        .ok_or_else(|| unusable("There is no text to select there."))?;
    let (document, id) = (&view.frames[holder.frame].document, view.node(holder).id());
    // Editors write some spaces as no-break spaces, which are the same length in UTF-16.
    let whole = tab.ask(document, &[op::text(id)]).await?.take::<String>()?.replace('\u{a0}', " ");
    let starts: Vec<_> = whole.match_indices(&args.text).map(|(at, _)| whole[..at].encode_utf16().count()).collect();
    let quoted = text::quote(&args.text, 80);
    let start = match (args.nth, &starts[..]) {
        (_, []) => return Err(no_target(format!("{quoted} is not in that text. Call read, and give it exactly."))),
        (None, [only]) => *only,
        (nth, all) => *nth.and_then(|nth| all.get(nth as usize - 1)).ok_or_else(|| {
            no_target(format!("{quoted} is there {}. Give `nth`, or more of the text.", text::count(all.len(), "time")))
        })?,
    };
    tab.begin_acting();
    let ops = [op::select_range(id, start, start + args.text.encode_utf16().count()), op::motion(None)];
    let selected: String = tab.ask(document, &ops).await?.take()?;
    if text::tidy(&selected) != text::tidy(&args.text) {
        return Err(did_not_take(format!("{quoted} could not be selected. Use press with Shift and the arrow keys.")));
    }
    let watched = tab.watch(&view, document, Expect::Nothing).await?;
    tab.report_quietly(format!("selected {quoted}"), json!({"selected": args.text}), watched).await
}
