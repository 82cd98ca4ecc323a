//! The spending limits, and the prices that costs are worked out from.

use crate::{kit::*, words, worker::Worker};
use leptos::prelude::*;
use tabwire_protocol::{register, usage::*};

const SHOWN_PRICES: usize = 8;

pub fn spending(worker: Worker) -> AnyView {
    let spending = load(move || worker.ask(GetSpending {}));
    let is_loaded = move || spending.get().is_some();
    let parts =
        move || all([limits(worker, spending.get().map(|it| it.limits).unwrap_or_default()), prices(worker, spending)]);
    all([when(move || !is_loaded(), move || spending.view(|_| nothing())), when(is_loaded, parts)])
}

fn section(title: &str, about: AnyView, rows: impl IntoIterator<Item = AnyView>) -> AnyView {
    element(
        "section",
        "stack",
        [block("stack tight", [text_in("h2", "", title), about]), block("card rows figures", rows)],
    )
}

fn amount_field(amount: Option<f64>) -> RwSignal<String> {
    RwSignal::new(amount.map(|amount| amount.to_string()).unwrap_or_default())
}

/// An empty field is `None`. The browser lets no form with other text in a number field be sent.
fn amount(field: RwSignal<String>) -> Option<f64> {
    field.get_untracked().parse().ok()
}

/// With cents, and any further digits that it has.
fn price_words(dollars: f64) -> String {
    let [cents, whole] = [format!("${dollars:.2}"), format!("${dollars}")];
    if whole.len() > cents.len() { whole } else { cents }
}

fn limits(worker: Worker, limits: Limits) -> AnyView {
    let (run, day, attempt, saved) =
        (amount_field(limits.run), amount_field(limits.day), Attempt::default(), RwSignal::new(None));
    let now = move || Limits { run: amount(run), day: amount(day) };
    let save = move || {
        let limits = now();
        attempt.run("", worker.ask(SetLimits { limits }), move |()| saved.set(Some(limits)));
    };
    let is_saved = move || {
        run.track();
        day.track();
        saved.get() == Some(now())
    };
    let (input, output) = ASSUMED_DOLLARS;
    let about = format!(
        "A run stops before its next call once a limit is reached. A model with no price counts at ${input} in and \
         ${output} out a million tokens, unless it runs on this machine with no key."
    );
    let hint = "In US dollars. Empty means no limit.";
    let fields =
        block("columns", [field_of("number", "For one run", hint, run), field_of("number", "For 24 hours", hint, day)]);
    let buttons = block("row", [submit("Save limits"), when(is_saved, || pill(Tone::Good, "Saved"))]);
    section("Spending limits", text("muted", &about), [form([fields, attempt.view(), buttons], save)])
}

fn prices(worker: Worker, spending: Remote<Spending>) -> AnyView {
    let (query, change) = (RwSignal::new(String::new()), Attempt::default());
    let (editing, edited, refreshing) = (RwSignal::new(false), StoredValue::new(None), RwSignal::new(false));
    let edit = move |price: Option<Price>| {
        edited.set_value(price);
        editing.set(true);
    };
    let row = move |(price, is_own): (Price, bool)| {
        let id = price.id.clone();
        let figure = |dollars: Option<f64>| plain(&dollars.map_or("as input".into(), price_words));
        let name = block("row", [plain(&id), if is_own { pill(Tone::Good, "Yours") } else { nothing() }]);
        let cells = [name, figure(Some(price.input)), figure(price.input_cached), figure(Some(price.output))];
        let gone = id.clone();
        let remove = move || change.run("", worker.ask(RemovePrice { id: gone.clone() }), move |()| spending.reload());
        let remove = is_own.then(|| button_for("quiet", "Reset", &id, remove));
        let buttons =
            block("row end", [all(remove), button_for("quiet", "Edit", &id, move || edit(Some(price.clone())))]);
        cells.into_iter().chain([buttons]).collect()
    };
    let rows = live(move || {
        let Some(Spending { table: known, own_prices, .. }) = spending.get() else { return nothing() };
        let others = known.prices.into_iter().filter(|price| own_prices.iter().all(|own| own.id != price.id));
        let all_prices = own_prices.iter().map(|own| (own.clone(), true)).chain(others.map(|price| (price, false)));
        let query = query.get().trim().to_lowercase();
        let found: Vec<_> = all_prices.filter(|(price, _)| price.id.to_lowercase().contains(&query)).collect();
        if found.is_empty() {
            return empty("No such model has a price", "Its cost is unknown until you add one.");
        }
        let more = found.len().saturating_sub(SHOWN_PRICES);
        let rows = found.into_iter().take(SHOWN_PRICES).map(row).collect();
        let more =
            (more > 0).then(|| text("muted small", &format!("Search to find {}.", words::count(more, "more model"))));
        all([table("Prices", &["Model", "Input", "Cached input", "Output", ""], rows), all(more)])
    });
    let about = live(move || {
        let date = spending.get().map(|it| it.table.updated_at).unwrap_or_default();
        text("muted", &format!("US dollars for a million tokens, as of {date}. A change holds for later calls only."))
    });
    let closing = move |open: RwSignal<bool>| {
        move |()| {
            open.set(false);
            spending.reload();
        }
    };
    let buttons = [button("", "Add a price", move || edit(None)), button("", "Refresh", move || refreshing.set(true))];
    let tools = [
        block("row flow", [block("grow stack", [search("Search models", query)]), all(buttons)]),
        change.view(),
        dialog("Price", editing, move || price_editor(worker, edited.get_value(), closing(editing))),
        dialog("Refresh prices", refreshing, move || refresher(worker, closing(refreshing))),
    ];
    section("Prices", about, [block("stack", tools), rows])
}

fn price_editor(worker: Worker, known: Option<Price>, done: impl Fn(()) + Copy + 'static) -> AnyView {
    let amounts = known.as_ref().map(|it| [Some(it.input), it.input_cached, Some(it.output)]).unwrap_or_default();
    let ([input, cached, output], attempt) = (amounts.map(amount_field), Attempt::default());
    let id = RwSignal::new(known.map(|it| it.id).unwrap_or_default());
    let save = move || {
        let (Some(input), Some(output)) = (amount(input), amount(output)) else {
            return attempt.fault.set(Some("Give a price for input and for output. A free model's are 0.".into()));
        };
        let price = Price { id: id.get_untracked().trim().into(), input, output, input_cached: amount(cached) };
        attempt.run("", worker.ask(SetPrice { price }), done);
    };
    let amounts = [("Input", input), ("Cached input", cached), ("Output", output)];
    let amounts = block("row", amounts.map(|(name, field)| field_of("number", name, "", field)));
    let hint = text("muted small", "In US dollars for a million tokens.");
    let model = field("Model", "Its id, as the provider has it.", id);
    form([model, amounts, hint, attempt.view(), block("row end", [submit("Save price")])], save)
}

fn refresher(worker: Worker, done: impl Fn(()) + Copy + 'static) -> AnyView {
    let (url, attempt) = (RwSignal::new(register::PRICES.url.to_owned()), Attempt::default());
    let fetch = move || attempt.run("Fetching…", worker.ask(RefreshPrices { url: url.get_untracked() }), done);
    let hint = "A table in the format of llm-prices.com. It replaces this one, but your own prices stay.";
    form([field_of("url", "Address", hint, url), attempt.view(), block("row end", [submit("Fetch prices")])], fetch)
}
