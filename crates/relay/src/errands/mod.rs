//! The few things that an extension cannot do, done by the host on behalf of one call.

mod arc;
pub mod claude;
pub mod files;
mod folders;
mod op;
mod parts;

pub use folders::Folders;

use crate::{audit, home::Home};
use serde_json::Value;
use std::fmt::Display;
use tabwire_protocol::link::Errand;

/// `folders` are those of the client whose call asked for the errand, and none if there is no such call.
pub async fn run(errand: Errand, folders: Folders, home: Home) -> Result<Value, String> {
    match errand {
        Errand::AskClaude { model, system, prompt } => {
            claude::ask(model, system, &prompt).await.map(Value::from).map_err(|error| error.to_string())
        }
        Errand::Arc { spaces, focus } => arc::ask(spaces, focus).await.map_err(|error| error.to_string()),
        Errand::ReadFiles { paths } => blocking(move || files::read(&paths, &folders, &home)).await,
        Errand::WriteFile { path, name, data_base64 } => {
            blocking(move || files::write(path.as_deref(), &name, &data_base64, &folders, &home)).await
        }
        Errand::ReadPart { path, offset } => blocking(move || parts::read(&path, offset, &folders, &home)).await,
        Errand::WritePart { path, offset, data_base64, is_last } => {
            blocking(move || parts::write(&path, offset, &data_base64, is_last, &folders, &home)).await
        }
        Errand::Audit(entries) => blocking(move || audit::append(&home, &entries)).await,
        Errand::ReadSecret { reference, origin, password_field } => {
            let secret = op::read(&reference, &origin, password_field).await;
            secret.map(|secret| serde_json::json!(secret)).map_err(|error| error.to_string())
        }
    }
}

/// Keeps slow work off the thread that carries every other call.
async fn blocking<T: serde::Serialize + Send + 'static, E: Display + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<Value, String> {
    let done = tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string())?;
    serde_json::to_value(done.map_err(|error| error.to_string())?).map_err(|error| error.to_string())
}
