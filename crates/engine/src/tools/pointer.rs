//! Clicking, hovering and scrolling.

use crate::{
    Context,
    errors::unusable,
    platform::{Input, Point},
    steps::{Expect, Need, parse_target},
    tab::{
        Extent, Intent,
        op::{self, Scrolled},
    },
};
use serde_json::json;
use tabwire_page::{snapshot, target::Target};
use tabwire_protocol::{
    Outcome, ToolError,
    tools::{Click, Hover, Scroll},
};

pub async fn click(context: Context, args: Click) -> Outcome {
    let count = args.count.unwrap_or(1);
    if !(1..=3).contains(&count) {
        return Err(ToolError::bad_arguments(
            "`count` is 1, 2 for a double click, or 3. For more clicks use run_pipeline.",
        ));
    }
    let target = parse_target(&args.r#ref)?;
    let tab = context.tab(args.tab_id, &[&target], Intent::Act).await?;
    let found = tab.find(&target).await?;
    let ready = tab.click(&found, args.button.unwrap_or_default(), count, None).await?;
    let head = if matches!(target, Target::At(..) | Target::Css(_)) {
        tab.mention(&ready)
    } else {
        found.known.r#ref.to_string()
    };
    let watched = tab.watch(&ready.view, &ready.document, Expect::AnyChange).await?;
    tab.report(format!("clicked {head}"), json!({"clicked": true, "ref": found.known.r#ref.to_string()}), watched).await
}

pub async fn hover(context: Context, args: Hover) -> Outcome {
    let target = parse_target(&args.r#ref)?;
    let tab = context.tab(args.tab_id, &[&target], Intent::Act).await?;
    let found = tab.find(&target).await?;
    let mut ready = tab.check(&found, Need::Hover).await?;
    // Leaving the last element can close a menu and shift the page, so one miss is allowed for.
    if !tab.move_onto(&ready).await? && !ready.node().is_disabled() {
        ready = tab.check(&found, Need::Hover).await?;
        if !tab.move_onto(&ready).await? {
            return Err(unusable(format!(
                "{} moves from under the pointer. Call snapshot to see the page now.",
                tab.mention(&ready)
            )));
        }
    }
    tab.unguard(&ready.document, Vec::new()).await?;
    let watched = tab.watch(&ready.view, &ready.document, Expect::Choices).await?;
    tab.report(format!("hovering over {}", found.known.r#ref), json!({"hovered": true}), watched).await
}

pub async fn scroll(context: Context, args: Scroll) -> Outcome {
    let target = args.r#ref.as_deref().map(parse_target).transpose()?;
    let tab = context.tab(args.tab_id, &target.iter().collect::<Vec<_>>(), Intent::Act).await?;
    let found = match &target {
        Some(target) => Some(tab.find(target).await?),
        None => None,
    };
    tab.wake().await?;
    let ids: Vec<_> = found.iter().map(|found| found.known.id).collect();
    let before =
        tab.look(found.as_ref().map_or(Extent::Near, |found| Extent::Around(&found.known.document, &ids))).await?;
    tab.catch_up(&before);
    let spot = found.as_ref().map(|found| tab.identify(&before, &found.known)).transpose()?;
    let panel = spot.or(before.modal());
    let (document, id) =
        (&before.frames[panel.map_or(0, |panel| panel.frame)].document, panel.map(|panel| before.node(panel).id()));
    let is_panel = spot.is_some_and(|spot| before.node(spot).has(tabwire_page::Flag::Scrolls));
    let height =
        spot.filter(|_| is_panel).map_or(before.top().dom.summary.height, |spot| before.node(spot).rect().height);
    let dx = args.dx.unwrap_or(0.0);
    let dy = args.dy.unwrap_or(if dx == 0.0 { f64::from(height) * 0.85 } else { 0.0 });

    tab.begin_acting();
    let (mut expect, mut moved) = (Expect::Nothing, true);
    let head = match id.filter(|_| spot.is_some() && !is_panel && args.dy.or(args.dx).is_none()) {
        Some(id) => {
            tab.ask(document, &[op::reveal(id), op::motion(None)]).await?.last::<f64>()?;
            "scrolled to it".into()
        }
        None => match tab
            .ask(document, &[op::scroll(id, dx, dy), op::motion(None)])
            .await?
            .take::<Option<Scrolled>>()?
        {
            Some(scrolled) => {
                moved = scrolled.dx != 0.0 || scrolled.dy != 0.0;
                // More is often fetched on reaching the end.
                expect =
                    if scrolled.room - scrolled.top < f64::from(height) { Expect::AnyChange } else { Expect::Nothing };
                let place =
                    if dy == 0.0 { String::new() } else { format!(", at {:.0} of {:.0}", scrolled.top, scrolled.room) };
                if moved {
                    format!("scrolled {:.0} px{place}", scrolled.dy + scrolled.dx)
                } else {
                    format!("did not scroll: it is at its end{place}")
                }
            }
            // Maps, editors and some lists draw their own scrolling and listen for the wheel.
            None => {
                let summary = &before.top().dom.summary;
                let at = match &found {
                    Some(found) => tab.check(found, Need::Hover).await?.point,
                    None => Point { x: f64::from(summary.width) / 2.0, y: f64::from(summary.height) / 2.0 },
                };
                tab.input(&[Input::Move { to: at, held: None }, Input::Wheel { at, dx, dy }]).await?;
                (expect, moved) = (Expect::AnyChange, false);
                "nothing there has a scroll bar, so the wheel was turned".into()
            }
        },
    };
    let watched = tab.watch(&before, document, expect).await?;
    let arrived =
        watched.view.as_ref().map(|view| snapshot::come_into_view(&before, view, &mut tab.refs())).unwrap_or_default();
    let head = std::iter::once(head).chain(arrived).collect::<Vec<_>>().join("\n");
    let data = json!({"scrolled": moved});
    if moved { tab.report_quietly(head, data, watched).await } else { tab.report(head, data, watched).await }
}
