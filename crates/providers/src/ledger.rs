//! Every call to a model, in one file for each day, and the limits that are held against it.

use crate::{prices::Rate, spending};
use futures::lock::Mutex;
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, rc::Rc};
use tabwire_engine::Engine;
use tabwire_engine::stored::{Document, StoreError, load_file, save_file};
use tabwire_models::Provider;
use tabwire_protocol::usage::{ASSUMED_DOLLARS, Call, Limits, Spender, Usage, UsageChanged, dollars};
use tabwire_protocol::{ErrorCode, ToolError, log, register};

pub const DAY_MS: u64 = 86_400_000;
pub const KEPT_DAYS: u64 = 400;
const FOLDER: &str = register::USAGE.name;

thread_local! {
    static WRITING: Rc<Mutex<()>> = Rc::default();
    /// Calls that could not be written yet. They count all the same.
    static UNSAVED: RefCell<Vec<Call>> = RefCell::default();
}

#[derive(Default, Serialize, Deserialize)]
struct Day(Vec<Call>);

impl Document for Day {
    const NAME: &'static str = "usage records";
    const VERSION: u64 = register::USAGE.version;
}

/// A day is counted from 1970, in UTC.
fn path(day: u64) -> String {
    format!("{FOLDER}/{day}.json")
}

/// The days that have a file, oldest first.
async fn days(engine: &Engine) -> Result<Vec<u64>, StoreError> {
    let files =
        engine.platform.files.list(FOLDER).await.map_err(|why| StoreError::Failed(Day::NAME, why.to_string()))?;
    Ok(files.iter().filter_map(|file| file.name.strip_suffix(".json")?.parse().ok()).collect())
}

async fn load(engine: &Engine, days: impl Iterator<Item = u64>) -> Result<Vec<Call>, StoreError> {
    let writing = WRITING.with(Rc::clone);
    let (_turn, mut calls) = (writing.lock().await, Vec::new());
    for day in days {
        calls.extend(load_file::<Day>(&*engine.platform.files, &path(day)).await?.unwrap_or_default().0);
    }
    UNSAVED.with_borrow(|unsaved| calls.extend(unsaved.iter().cloned()));
    Ok(calls)
}

/// Oldest first.
pub async fn since(engine: &Engine, from_ms: u64) -> Result<Vec<Call>, StoreError> {
    let mut calls = load(engine, days(engine).await?.into_iter().filter(|day| *day >= from_ms / DAY_MS)).await?;
    calls.retain(|call| call.at_ms >= from_ms);
    Ok(calls)
}

/// The last two days of use hold the last 24 hours, and a run that resumes after the browser was closed for long.
async fn latest(engine: &Engine) -> Result<Vec<Call>, StoreError> {
    let (today, mut days) = (engine.now() as u64 / DAY_MS, days(engine).await?);
    days.retain(|day| *day <= today);
    load(engine, days[days.len().saturating_sub(2)..].iter().copied()).await
}

async fn save(engine: &Engine, call: Call) -> Result<(), StoreError> {
    let (files, writing, today) = (&*engine.platform.files, WRITING.with(Rc::clone), call.at_ms / DAY_MS);
    let _turn = writing.lock().await;
    UNSAVED.with_borrow_mut(|unsaved| unsaved.push(call));
    let mut day: Day = load_file(files, &path(today)).await?.unwrap_or_default();
    let is_first = day.0.is_empty();
    UNSAVED.with_borrow(|unsaved| day.0.extend(unsaved.iter().cloned()));
    save_file(files, &path(today), &day).await?;
    UNSAVED.take();
    if is_first {
        for old in days(engine).await?.into_iter().filter(|day| day + KEPT_DAYS < today) {
            let _ = files.remove(&path(old)).await;
        }
    }
    Ok(())
}

/// Call it after each call to a model, even one that failed or was cancelled. Gives the call's cost, if known.
pub async fn record(engine: &Engine, by: Spender, provider: &Provider, usage: Usage) -> Option<f64> {
    let mut calls = latest(engine).await.unwrap_or_default();
    calls.retain(|call| call.by.run == by.run);
    let earlier = calls.iter().rev().map(|call| call.usage).find(|usage| usage.input_tokens.is_some());
    let rate = spending::load(engine).await.map_or(Rate::Unknown, |spending| Rate::of(provider, &spending));
    let (dollars, counted) = rate.charge(usage, earlier.unwrap_or_default());
    let call = Call { at_ms: engine.now() as u64, by, model: provider.model.clone(), usage, dollars, counted };
    if save(engine, call).await.is_err() {
        log!(Warn, "the usage ledger could not be written");
    }
    engine.announce(&UsageChanged);
    dollars
}

/// Call it before each call to a model. The error says which limit stops the run.
pub async fn admit(engine: &Engine, run: &str, provider: &Provider) -> Result<(), ToolError> {
    let spending = spending::load(engine).await?;
    if !Rate::of(provider, &spending).can_spend() {
        return Ok(());
    }
    let reached = reached(spending.limits, &latest(engine).await?, run, engine.now() as u64);
    reached.map_or(Ok(()), |why| Err(ToolError::new(ErrorCode::Denied, why)))
}

fn reached(limits: Limits, calls: &[Call], run: &str, now_ms: u64) -> Option<String> {
    let check = |limit: Option<f64>, span: &str, counts: &dyn Fn(&&Call) -> bool| {
        let spent: f64 = calls.iter().filter(counts).map(|call| call.counted).sum();
        let limit = dollars(limit.filter(|limit| spent >= *limit)?);
        let mut why = format!("The spending limit of {limit} for {span} is reached. Raise it on the hub's Usage page.");
        if calls.iter().filter(counts).any(|call| call.dollars.is_none() && call.counted > 0.0) {
            let (input, output) = ASSUMED_DOLLARS;
            why += &format!(
                " Calls of unknown cost count at a guess: ${input} in and ${output} out a million tokens, for a model with no price."
            );
        }
        Some(why)
    };
    check(limits.run, "one run", &|call| call.by.run == run)
        .or_else(|| check(limits.day, "24 hours", &|call| call.at_ms + DAY_MS > now_ms))
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn each_limit_counts_its_own_calls() {
        let call = |run: &str, at_ms, dollars| {
            let by = Spender { run: run.into(), ..Spender::default() };
            Call { at_ms, by, model: "m".into(), usage: Usage::default(), dollars, counted: 1.0 }
        };
        let calls = [call("a", 0, Some(1.0)), call("a", 5, Some(1.0)), call("b", 9, None)];
        let limits = Limits { run: Some(2.0), day: Some(3.0) };
        assert_eq!(reached(limits, &calls, "b", DAY_MS), None);
        assert!(
            reached(limits, &calls, "a", DAY_MS)
                .unwrap()
                .ends_with("$2.00 for one run is reached. Raise it on the hub's Usage page.")
        );
        let day = reached(limits, &calls, "new", DAY_MS - 1).unwrap();
        assert!(day.contains("$3.00 for 24 hours") && day.contains("unknown cost"));
        assert_eq!(reached(Limits { run: None, day: None }, &calls, "a", 9), None);
        assert!(reached(Limits { run: Some(0.0), day: None }, &[], "a", 9).is_some());
    }
}
