//! The limits and prices that the user has set. Only the extension's own pages can change them.

use crate::prices;
use serde::{Deserialize, Serialize};
use tabwire_engine::stored::{self, Record, StoreError};
use tabwire_engine::{Answered, Engine, Tools};
use tabwire_models::{Endpoint, Fetch, http::Request};
use tabwire_protocol::register::{self, Kept};
use tabwire_protocol::usage::*;

const REFRESH_MS: u32 = 15_000;

#[derive(Default, Serialize, Deserialize)]
struct Chosen {
    limits: Limits,
    own_prices: Vec<Price>,
    refreshed: Option<PriceTable>,
}

impl Record for Chosen {
    const KEPT: Kept = register::SPENDING;
}

pub async fn load(engine: &Engine) -> Result<Spending, StoreError> {
    let Chosen { limits, own_prices, refreshed } = stored::load(&*engine.platform.storage).await?;
    Ok(Spending { limits, own_prices, table: refreshed.unwrap_or_else(prices::bundled) })
}

async fn change(engine: &Engine, change: impl FnOnce(&mut Chosen)) -> Answered<()> {
    stored::change(&*engine.platform.storage, |chosen| {
        change(chosen);
        Ok(())
    })
    .await
}

pub fn add_to(tools: &mut Tools) {
    tools.answer(async |engine, _: GetSpending| -> Answered<_> { Ok(load(&engine).await?) });
    tools.answer(async |engine, SetLimits { limits }| {
        if [limits.run, limits.day].into_iter().flatten().any(|limit| limit < 0.0) {
            return Err("A limit cannot be below zero.".into());
        }
        change(&engine, |chosen| chosen.limits = limits).await
    });
    tools.answer(async |engine, SetPrice { price }| {
        if !prices::is_sound(&price) {
            return Err("Give the model's id, and prices from 0 to 100,000.".into());
        }
        let put = |chosen: &mut Chosen| {
            chosen.own_prices.retain(|known| known.id != price.id);
            chosen.own_prices.push(price);
        };
        change(&engine, put).await
    });
    tools.answer(async |engine, RemovePrice { id }| {
        change(&engine, |chosen| chosen.own_prices.retain(|known| known.id != id)).await
    });
    tools.answer(async |engine, RefreshPrices { url }| {
        let source = Endpoint::new(&url, None).map_err(|_| "Give an http or https address, with no query.")?;
        let file = source.send(&Fetch, &Request::get(source.base_url.clone(), Vec::new()), REFRESH_MS).await;
        let file = file.map_err(|why| format!("The prices are unchanged: {why}."))?;
        let table =
            prices::read_table(&file).ok_or("The prices are unchanged: that is not a table in llm-prices' format.")?;
        change(&engine, |chosen| chosen.refreshed = Some(table)).await
    });
}
