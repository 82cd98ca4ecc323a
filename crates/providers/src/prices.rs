//! What a call costs, and what it counts for when that is unknown.

use serde_json::Value;
use tabwire_models::Provider;
use tabwire_protocol::tools::ProviderKind;
use tabwire_protocol::usage::{ASSUMED_DOLLARS, Price, PriceTable, Spending, Usage};

/// For a call that reported no tokens, in a run that has reported none.
const ASSUMED_TOKENS: (u64, u64) = (10_000, 500);
/// Anthropic's rate for writing to its cache. The table's format has no place for it.
const CACHE_WRITE: f64 = 1.25;
const MAX_PRICES: usize = 5000;

pub fn bundled() -> PriceTable {
    let mut lines = include_str!("prices.txt").lines().filter(|line| !line.starts_with('#'));
    let price = |line: &str| {
        let (id, figures) = line.split_once(' ')?;
        let mut figures = figures.split(' ').filter_map(|figure| figure.parse().ok());
        Some(Price { id: id.into(), input: figures.next()?, output: figures.next()?, input_cached: figures.next() })
    };
    PriceTable { updated_at: lines.next().unwrap_or_default().into(), prices: lines.filter_map(price).collect() }
}

pub fn is_sound(price: &Price) -> bool {
    let mut figures = [price.input, price.output].into_iter().chain(price.input_cached);
    (1..=200).contains(&price.id.len()) && figures.all(|figure| (0.0..=100_000.0).contains(&figure))
}

/// Reads llm-prices' format. A row that lacks a price is left out.
pub fn read_table(file: &Value) -> Option<PriceTable> {
    let rows = file["prices"].as_array().filter(|rows| rows.len() <= MAX_PRICES)?.iter();
    let rows = rows.filter(|row| row["to_date"].is_null()).filter_map(|row| serde::Deserialize::deserialize(row).ok());
    let prices: Vec<_> = rows.filter(is_sound).collect();
    let updated_at = file["updated_at"].as_str()?.chars().take(10).collect();
    (!prices.is_empty()).then_some(PriceTable { updated_at, prices })
}

/// An id without what tables and providers spell differently: a vendor, a date, dots, and where the version stands.
fn family(id: &str) -> String {
    let id = id.rsplit('/').next().unwrap_or(id).to_lowercase();
    let is_number = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_date = |part: &&str| is_number(part) && part.starts_with("20") && matches!(part.len(), 4 | 8);
    let parts = id.split(['-', '.']).take_while(|part| !is_date(part));
    let (numbers, words): (Vec<_>, Vec<_>) =
        parts.filter(|it| !["latest", "preview", "0"].contains(it)).partition(is_number);
    [words, numbers].concat().join("-")
}

fn find<'a>(prices: &'a [Price], model: &str) -> Option<&'a Price> {
    let wanted = family(model);
    prices.iter().find(|price| price.id == model).or_else(|| prices.iter().find(|price| family(&price.id) == wanted))
}

fn dollars(price: &Price, usage: Usage) -> Option<f64> {
    let [cached, written] = [usage.cached_tokens, usage.cache_write_tokens].map(|tokens| tokens.unwrap_or(0) as f64);
    let fresh = (usage.input_tokens? as f64 - cached - written).max(0.0);
    let input = (fresh + written * CACHE_WRITE) * price.input + cached * price.input_cached.unwrap_or(price.input);
    Some((input + usage.output_tokens? as f64 * price.output) / 1e6)
}

pub enum Rate {
    Free,
    Priced(Price),
    /// A server on this machine that was given no key, and so no way to spend.
    Local,
    Unknown,
}

impl Rate {
    pub fn of(provider: &Provider, spending: &Spending) -> Self {
        let (model, endpoint) = (&provider.model, &provider.endpoint);
        let is_local = endpoint.is_on_this_machine() && endpoint.api_key().is_none() && !model.ends_with("cloud");
        match find(&spending.own_prices, model) {
            _ if provider.is_demo() => Self::Free,
            None if is_local && provider.kind == ProviderKind::Ollama => Self::Free,
            own => match own.or_else(|| find(&spending.table.prices, model)) {
                Some(price) if price.input == 0.0 && price.output == 0.0 => Self::Free,
                Some(price) => Self::Priced(price.clone()),
                None if is_local => Self::Local,
                None => Self::Unknown,
            },
        }
    }

    pub fn can_spend(&self) -> bool {
        matches!(self, Self::Priced(_) | Self::Unknown)
    }

    /// The cost if it is known, and what counts towards the limits. `earlier` is the run's last reported usage.
    pub fn charge(&self, usage: Usage, earlier: Usage) -> (Option<f64>, f64) {
        let (input, output) = ASSUMED_DOLLARS;
        let assumed = Price { id: String::new(), input, output, input_cached: Some(input / 10.0) };
        let (price, cost) = match self {
            Self::Free => return (Some(0.0), 0.0),
            Self::Local => return (None, 0.0),
            Self::Priced(price) => (price, dollars(price, usage)),
            Self::Unknown => (&assumed, None),
        };
        let guessed = Usage {
            input_tokens: usage.input_tokens.or(earlier.input_tokens).or(Some(ASSUMED_TOKENS.0)),
            output_tokens: usage.output_tokens.or(earlier.output_tokens).or(Some(ASSUMED_TOKENS.1)),
            ..usage
        };
        (cost, dollars(price, guessed).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use tabwire_protocol::usage::Limits;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn ids_match_across_spellings_but_not_across_models() {
        for (a, b) in [("claude-haiku-4-5-20251001", "claude-4.5-haiku"), ("openai/gpt-4o-2024-08-06", "gpt-4o")] {
            assert_eq!(family(a), family(b));
        }
        for (a, b) in [("gpt-5-mini", "gpt-5"), ("gpt-5.4", "gpt-4.5"), ("gpt-4o", "gpt-4"), ("o3-pro", "o3")] {
            assert_ne!(family(a), family(b));
        }
        assert_eq!(
            bundled().prices.len() + 1,
            include_str!("prices.txt").lines().filter(|it| !it.starts_with('#')).count()
        );
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn an_unknown_cost_is_not_zero_and_still_counts() {
        let rows = json!([{"id": "m", "input": 2, "output": 10, "input_cached": 0.5}, {"id": "x", "input": null}, {"id": "y", "input": -1, "output": 1}]);
        let table = read_table(&json!({"updated_at": "2026-12-01", "prices": rows})).unwrap();
        let spending = Spending { limits: Limits::default(), table, own_prices: Vec::new() };
        let charge = |settings, usage| {
            Rate::of(&Provider::new(serde_json::from_value(settings).unwrap()).unwrap(), &spending)
                .charge(usage, Usage::default())
        };
        let [input_tokens, output_tokens, cached_tokens, cache_write_tokens] =
            [4_000_000, 100_000, 2_000_000, 1_000_000].map(Some);
        let usage = Usage { input_tokens, output_tokens, cached_tokens, cache_write_tokens };
        let paid = |model| json!({"kind": "openai", "model": model, "api_key": "k"});
        assert_eq!(charge(paid("m"), usage), (Some(2.0 + 1.0 + 2.5 + 1.0), 6.5));
        assert_eq!(charge(paid("m"), Usage::default()), (None, 0.025));
        assert_eq!(charge(paid("y"), usage), (None, 5.0 + 1.0 + 6.25 + 2.5));
        assert_eq!(charge(json!({"kind": "ollama", "model": "m"}), Usage::default()), (Some(0.0), 0.0));
        assert_eq!(charge(json!({"kind": "ollama", "model": "big:cloud"}), Usage::default()), (None, 0.0625));
        assert_eq!(
            charge(json!({"kind": "openai", "model": "x", "base_url": "http://localhost:1"}), usage),
            (None, 0.0)
        );
    }
}
