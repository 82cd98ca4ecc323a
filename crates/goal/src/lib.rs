//! `do`: carries out a whole goal. Each step comes from the cheapest source that has one (a saved flow, the caller's
//! data, a rule, a decider), and otherwise the job is handed back. It acts only through [`Caller`].

mod act;
mod ask;
mod consequence;
mod ending;
mod flow;
mod intent;
mod job;
mod library;
mod look;
mod page;
mod plan;
mod replay;
mod report;
mod rules;
mod run;
mod settings;
mod site;
mod step;
mod store;
mod stuck;
mod values;
mod vet;
mod vocabulary;

#[cfg(test)]
mod tests;

use async_trait::async_trait;
use serde_json::Value;
use tabwire_models::{Answer, ModelError, Question};
use tabwire_protocol::tools::Do;
use tabwire_protocol::{Caller, Outcome, ToolError};

pub use library::{Library, count};
pub use settings::ModelSettings;
pub use store::Store;

const MAX_STEPS: u32 = 100;

/// What a run needs besides tools.
#[async_trait(?Send)]
pub trait Surroundings {
    fn store(&self) -> &dyn Store;

    async fn sleep(&self, ms: u32);

    async fn has_decider(&self) -> bool;

    async fn decide(&self, question: &Question) -> Result<Answer, ModelError>;
}

/// Checks arguments that are to be stored for later runs.
pub fn check_for_keeping(args: Do) -> Result<(), ToolError> {
    args.data.iter().flatten().try_for_each(|(key, value)| check_value_for_keeping(key, value))?;
    job::Job::new(args).map(drop)
}

/// Refuses a password or the like, unless it is a 1Password reference.
pub fn check_value_for_keeping(key: &str, value: &Value) -> Result<(), ToolError> {
    let is_reference = value.as_str().is_some_and(|text| text.starts_with("op://"));
    if !is_reference && values::Given::new(key.into(), value.clone(), false).secret {
        return Err(ToolError::bad_arguments(format!(
            "The value of {} looks secret, so it is not stored. Give a 1Password reference (op://vault/item/field).",
            page::quote(key)
        )));
    }
    Ok(())
}

/// Dropping the future cancels the run.
pub async fn carry_out(args: Do, caller: &dyn Caller, surroundings: &dyn Surroundings) -> Outcome {
    run::Run::new(job::Job::new(args)?, caller, surroundings).finish().await
}
