//! A bar for each day.

use super::{DAY, date};
use crate::kit::*;
use leptos::prelude::*;
use tabwire_protocol::usage::{Totals, dollars, grouped};

/// A day is named by its noon, which daylight saving cannot move into another.
const NOON_MS: u64 = 43_200_000;

/// `wants_cost` is the person's choice. Until they make one, cost is shown if any is known.
pub fn chart(days: Vec<(u64, Totals)>, wants_cost: RwSignal<Option<bool>>) -> AnyView {
    let has_cost = days.iter().any(|(_, totals)| totals.dollars > 0.0);
    let is_cost = move || wants_cost.get().unwrap_or(has_cost);
    let choices = all([("Cost", true), ("Tokens", false)].map(|(name, own)| {
        let pressed = move || (is_cost() == own).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=move |_| wants_cost.set(Some(own))>{name}</button> }
            .into_any()
    }));
    let head = block("row", [text_in("h2", "grow", "By day"), block("segments good", [choices])]);
    block("card padded stack", [head, live(move || bars(&days, is_cost()))])
}

/// The least of 1, 2, 5, 10, 20... times a power of ten that is not below `most`.
fn ceiling(most: f64) -> f64 {
    let power = 10_f64.powf(most.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|step| step * power).find(|top| *top >= most).unwrap_or(10.0 * power)
}

fn bars(days: &[(u64, Totals)], is_cost: bool) -> AnyView {
    let size = |it: &Totals| if is_cost { it.dollars } else { it.input_tokens as f64 + it.output_tokens as f64 };
    let lacks = |it: &Totals| (if is_cost { it.unpriced } else { it.unreported }) > 0;
    let top = ceiling(days.iter().map(|(_, totals)| size(totals)).fold(if is_cost { 0.002 } else { 10.0 }, f64::max));
    let name = |start_ms: u64| date(start_ms + NOON_MS, DAY);
    let bars = all(days.iter().map(|(start_ms, totals)| {
        let words = format!("{}: {totals}", name(*start_ms));
        let (label, height) = (words.clone(), format!("{}%", 100.0 * size(totals) / top));
        let class = [(size(totals) > 0.0, "used "), (lacks(totals), "lacking")].map(|(holds, name)| if holds { name } else { "" });
        // Only the days with calls are read out.
        let hidden = (totals.calls == 0).then_some("true");
        view! { <li title=words aria-label=label aria-hidden=hidden><span class=class.concat() style:height=height></span></li> }.into_any()
    }));
    let scale =
        [top, top / 2.0, 0.0].map(|at| text_in("span", "", &if is_cost { dollars(at) } else { grouped(at as u64) }));
    let ends = [0, days.len() / 2, days.len().saturating_sub(1)].into_iter().filter_map(|at| days.get(at));
    let ends = ends.map(|(start_ms, _)| text_in("span", "", &name(*start_ms)));
    let key = days
        .iter()
        .any(|(_, totals)| lacks(totals))
        .then(|| text("muted small key", "Some of that day's figure is unknown"));
    all([
        block("chart muted small", [block("scale", scale), element("ol", "bars", [bars]), block("ends", ends)]),
        all(key),
    ])
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn the_scale_ends_at_a_round_figure() {
        assert_eq!([1.0, 1.2, 47.0, 51.0, 2000.0].map(super::ceiling), [1.0, 2.0, 50.0, 100.0, 2000.0]);
    }
}
