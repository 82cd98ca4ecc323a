//! What calls to a model used and cost. What a provider did not report is unknown, never zero.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The tokens of one call. The default is unknown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Includes those read from and written to the provider's cache.
    pub input_tokens: Option<u64>,
    /// Includes reasoning.
    pub output_tokens: Option<u64>,
    pub cached_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
}

/// The sum of some calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Calls whose tokens are missing from the sums.
    pub unreported: u32,
    pub dollars: f64,
    /// Calls whose cost is missing from `dollars`, for want of their tokens or of a price.
    pub unpriced: u32,
}

impl Totals {
    pub fn of(usage: Usage, dollars: Option<f64>) -> Self {
        Self {
            calls: 1,
            input_tokens: usage.input_tokens.unwrap_or(0),
            output_tokens: usage.output_tokens.unwrap_or(0),
            unreported: (usage.input_tokens.is_none() || usage.output_tokens.is_none()).into(),
            dollars: dollars.unwrap_or(0.0),
            unpriced: dollars.is_none().into(),
        }
    }

    pub fn add(&mut self, other: Totals) {
        self.calls += other.calls;
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.unreported += other.unreported;
        self.dollars += other.dollars;
        self.unpriced += other.unpriced;
    }

    /// One of its sums of tokens, for people.
    pub fn tokens(&self, sum: u64) -> String {
        match self.unreported {
            0 => grouped(sum),
            _ if sum == 0 => "unknown".into(),
            _ => format!("at least {}", grouped(sum)),
        }
    }

    pub fn cost(&self) -> String {
        match self.unpriced {
            0 => dollars(self.dollars),
            _ if self.dollars == 0.0 => "unknown".into(),
            _ => format!("at least {}", dollars(self.dollars)),
        }
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (input, output, cost) = (self.tokens(self.input_tokens), self.tokens(self.output_tokens), self.cost());
        match (input == "unknown" && output == "unknown", cost == "unknown") {
            (true, true) => write!(f, "usage unknown"),
            (true, false) => write!(f, "tokens unknown, {cost}"),
            (false, true) => write!(f, "{input} in, {output} out, cost unknown"),
            (false, false) => write!(f, "{input} in, {output} out, {cost}"),
        }
    }
}

/// 1234567 as 1,234,567.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// A small sum keeps enough digits not to read as nothing.
pub fn dollars(amount: f64) -> String {
    match amount {
        0.0 => "$0".into(),
        ..0.0001 => "under $0.0001".into(),
        ..0.01 => format!("${amount:.4}"),
        _ => format!("${amount:.2}"),
    }
}

/// A model that a provider offers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedModel {
    pub id: String,
    pub context_tokens: Option<u32>,
}

/// Whom a call is charged to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spender {
    pub run: String,
    pub thread: String,
    pub agent: String,
}

/// One line of the ledger.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub at_ms: u64,
    pub by: Spender,
    pub model: String,
    pub usage: Usage,
    /// At the prices of that moment.
    pub dollars: Option<f64>,
    /// What counts towards the limits: the cost, or a high guess where that is unknown.
    pub counted: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub total: Totals,
    /// Each day's start, oldest first.
    pub days: Vec<(u64, Totals)>,
    /// Dearest first, as are the models.
    pub agents: Vec<(String, Totals)>,
    pub models: Vec<(String, Totals)>,
    /// The latest runs, each with its last call.
    pub runs: Vec<(Call, Totals)>,
    /// The latest calls.
    pub calls: Vec<Call>,
}

/// US dollars for a million tokens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub id: String,
    pub input: f64,
    pub output: f64,
    pub input_cached: Option<f64>,
}

/// In the format of llm-prices.com.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PriceTable {
    pub updated_at: String,
    pub prices: Vec<Price>,
}

/// What a model with no price counts for in the limits: dollars for a million tokens in, and out.
pub const ASSUMED_DOLLARS: (f64, f64) = (5.0, 25.0);

/// In US dollars. `None` is no limit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub run: Option<f64>,
    /// Over the last 24 hours.
    pub day: Option<f64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { run: Some(5.0), day: Some(20.0) }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Spending {
    pub limits: Limits,
    pub table: PriceTable,
    /// The user's own, which come before the table's and outlast a refresh.
    pub own_prices: Vec<Price>,
}

/// The ledger has a new line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UsageChanged;

crate::providers::requests! {
    /// The `days` up to the one that began at `today_ms`.
    GetReport { today_ms: u64, days: u32, run: Option<String> } => Report;
    GetSpending {} => Spending;
    SetLimits { limits: Limits } => ();
    SetPrice { price: Price } => ();
    RemovePrice { id: String } => ();
    RefreshPrices { url: String } => ();
}

crate::news!(UsageChanged);
