//! Every call to a model, in one file for each day, and the limits that are held against it.

use crate::{prices::Rate, spending};
use futures::{channel::oneshot, lock::Mutex};
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, rc::Rc};
use tabwire_engine::Engine;
use tabwire_engine::stored::{Document, StoreError, load_file, save_file};
use tabwire_models::{ModelError, Provider};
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
    let files = engine.platform.files.list(FOLDER).await.map_err(StoreError::failed(Day::NAME))?;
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

/// Writes the calls that are not stored yet.
async fn flush(engine: &Engine) -> Result<(), StoreError> {
    let (files, writing, today) = (&*engine.platform.files, WRITING.with(Rc::clone), engine.now() as u64 / DAY_MS);
    let _turn = writing.lock().await;
    let unsaved = UNSAVED.with_borrow(Vec::clone);
    if unsaved.is_empty() {
        return Ok(());
    }
    let mut day: Day = load_file(files, &path(today)).await?.unwrap_or_default();
    let (is_first, written) = (day.0.is_empty(), unsaved.len());
    day.0.extend(unsaved);
    save_file(files, &path(today), &day).await?;
    UNSAVED.with_borrow_mut(|unsaved| drop(unsaved.drain(..written)));
    if is_first {
        for old in days(engine).await.unwrap_or_default().into_iter().filter(|day| day + KEPT_DAYS < today) {
            let _ = files.remove(&path(old)).await;
        }
    }
    Ok(())
}

/// Runs to its end even if nobody waits for it, so that a run that is stopped neither loses a call nor counts it twice.
fn detached<T: 'static>(
    engine: &Rc<Engine>,
    work: impl AsyncFnOnce(Rc<Engine>) -> T + 'static,
) -> oneshot::Receiver<T> {
    let (tell, told) = oneshot::channel();
    engine.spawn(async |engine| drop(tell.send(work(engine).await)));
    told
}

fn enter(engine: &Rc<Engine>, by: Spender, provider: Provider, usage: Usage) -> oneshot::Receiver<Option<f64>> {
    detached(engine, async move |engine| {
        let mut calls = latest(&engine).await.unwrap_or_default();
        calls.retain(|call| call.by.run == by.run);
        let earlier = calls.iter().rev().map(|call| call.usage).find(|usage| usage.input_tokens.is_some());
        let rate = spending::load(&engine).await.map_or(Rate::Unknown, |spending| Rate::of(&provider, &spending));
        let (dollars, counted) = rate.charge(usage, earlier.unwrap_or_default());
        let call = Call { at_ms: engine.now() as u64, by, model: provider.model, usage, dollars, counted };
        UNSAVED.with_borrow_mut(|unsaved| unsaved.push(call));
        if flush(&engine).await.is_err() {
            log!(Warn, "the usage ledger could not be written");
        }
        engine.announce(&UsageChanged);
        dollars
    })
}

/// Call it after each call to a model, even one that failed or was cancelled. Gives the call's cost, if known.
pub async fn record(engine: &Rc<Engine>, by: Spender, provider: &Provider, usage: Usage) -> Option<f64> {
    enter(engine, by, provider.clone(), usage).await.ok()?
}

/// Call it before each call to a model. The error says which limit stops the run, or that the ledger cannot be written:
/// what only memory holds would escape the limits at the next restart.
pub async fn admit(engine: &Rc<Engine>, run: &str, provider: &Provider) -> Result<(), ToolError> {
    let spending = spending::load(engine).await?;
    if !Rate::of(provider, &spending).can_spend() {
        return Ok(());
    }
    detached(engine, async |engine| flush(&engine).await).await.unwrap_or(Ok(()))?;
    let reached = reached(spending.limits, &latest(engine).await?, run, engine.now() as u64);
    reached.map_or(Ok(()), |why| Err(ToolError::new(ErrorCode::Denied, why)))
}

/// Makes one call within the limits, and records it however it ends. `call` sets the usage that it is told.
pub async fn metered<T>(
    engine: &Rc<Engine>,
    by: Spender,
    provider: Provider,
    call: impl AsyncFnOnce(&mut Usage) -> Result<T, ModelError>,
) -> Result<T, ModelError> {
    admit(engine, &by.run, &provider).await.map_err(|error| ModelError::Settings(error.message))?;
    let (mut under_way, mut usage) = (UnderWay { engine, call: Some((by, provider)) }, Usage::default());
    let done = call(&mut usage).await;
    if let Some((by, provider)) = under_way.call.take()
        && done.as_ref().err().is_none_or(ModelError::may_be_billed)
    {
        record(engine, by, &provider, usage).await;
    }
    done
}

/// A call that is given up half-way may still be billed.
struct UnderWay<'a> {
    engine: &'a Rc<Engine>,
    call: Option<(Spender, Provider)>,
}

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        if let Some((by, provider)) = self.call.take() {
            drop(enter(self.engine, by, provider, Usage::default()));
        }
    }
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
