//! Why a call fails. A program's own failure is no error here, but an exit code.

use crate::{
    disk::{MOST_NAMES, WRITE_BYTES},
    index::{AGENT_BYTES, AGENT_FILES},
    memory_cap::MEMORY_BYTES,
};
use tabwire_protocol::{ErrorCode, ToolError};
use tabwire_shelf::ShelfError;
use tabwire_web::WebError;
use wasm_bindgen::JsValue;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "This build of tabwire has no toolbox. Install a release, or build with clang and the wasm32-wasip1 target: \
        `cargo install --features toolbox`, then `tabwire setup`. See docs/toolbox.md."
    )]
    NotBuilt,
    #[error("Give the input in one way only: stdin, data, value, table or input.")]
    SeveralInputs,
    #[error("An argument cannot hold a NUL character. Write it as the program's own escape, such as \\0.")]
    NulInArgument,
    #[error("`data` is not base64. Give plain text as `stdin`.")]
    NotBase64,
    #[error("Your toolbox folder has no file {0:?}. toolbox_files lists it, and `load` brings in a local file.")]
    NoFile(String),
    #[error("{0:?} cannot name a file. Choose another name.")]
    BadName(String),
    #[error("One call may write {} MiB, and {MOST_NAMES} files. This one changed nothing: give it less to do.", WRITE_BYTES >> 20)]
    WroteTooMuch,
    #[error(
        "The toolbox's storage is full, so this call changed nothing. An agent may keep {} MiB in {AGENT_FILES} files: \
        remove some with toolbox_files.", AGENT_BYTES >> 20
    )]
    Full,
    #[error("The disk is full, so this call changed nothing. Free some disk space, then retry.")]
    DiskFull,
    #[error("Another call replaced or removed a file that this one reads, so this one changed nothing. Call it again.")]
    Replaced,
    #[error("Another call changed {0:?} meanwhile, so this one changed nothing. Call it again.")]
    Conflict(String),
    #[error("The user has no wasm file {0:?}. Call list_wasm.")]
    NoModule(String),
    #[error("The user has not allowed {agent:?} to run {module:?}. They can, in tabwire's settings under Wasm tools.")]
    NotAllowed { agent: String, module: String },
    #[error("That file is not a WASI preview 1 command: {0}.")]
    NotCommand(String),
    #[error("The module asks for more than its {} MiB of memory, so it was stopped, and changed no file.", MEMORY_BYTES >> 20)]
    OutOfMemory,
    #[error("The module crashed ({why}) with {mebibytes} of its {} MiB of memory in use, and changed no file.\n{stderr}", MEMORY_BYTES >> 20)]
    Crashed { why: String, mebibytes: u64, stderr: String },
    #[error("{0}")]
    Table(String),
    #[error("{why} The output is in your toolbox folder as {file:?}: save it with toolbox_files {{input, save}}.")]
    NotSaved { why: Box<ToolError>, file: String },
    #[error(transparent)]
    Errand(#[from] ToolError),
    #[error(transparent)]
    Storage(#[from] ShelfError),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<WebError> for Error {
    fn from(error: WebError) -> Self {
        Error::Storage(error.into())
    }
}

impl From<JsValue> for Error {
    fn from(thrown: JsValue) -> Self {
        Error::Storage(thrown.into())
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> ToolError {
        let code = match &error {
            Error::Errand(why) => why.code,
            Error::NotSaved { why, .. } => why.code,
            Error::NotAllowed { .. } => ErrorCode::Denied,
            Error::NotBuilt | Error::Full | Error::DiskFull | Error::Replaced | Error::Conflict(_) => {
                ErrorCode::Unusable
            }
            Error::NotCommand(_) | Error::OutOfMemory | Error::Crashed { .. } | Error::WroteTooMuch => {
                ErrorCode::ScriptFailed
            }
            Error::Storage(_) => ErrorCode::Internal,
            _ => ErrorCode::BadArguments,
        };
        ToolError::new(code, error.to_string().trim_end())
    }
}
