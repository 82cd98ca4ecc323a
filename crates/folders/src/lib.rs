//! The local folders that the user has granted: their tools, and the composer's search.

mod error;
mod patterns;
mod place;
mod reading;
mod searching;
pub mod text;
mod writing;

pub use reading::{read_bytes, read_part, size};
pub use writing::write_bytes;

use serde_json::Value;
use tabwire_engine::{Context, Tools};
use tabwire_protocol::{Outcome, Tool, ToolError};

/// What a reply's text may hold, so that the general cap never cuts off the way to the rest.
const REPLY_BYTES: usize = 12_000;

pub fn add_to(tools: &mut Tools) {
    add(tools, reading::list_folders);
    add(tools, reading::list_files);
    add(tools, searching::find_files);
    add(tools, reading::read_file);
    add(tools, searching::grep_files);
    add(tools, writing::write_file);
    add(tools, writing::delete_file);
    tools.answer(searching::search_files);
    tools.answer(reading::attach_file);
}

/// The writers ask for themselves, once they can show what would change.
fn add<T: Tool, F: Future<Output = Outcome> + 'static>(tools: &mut Tools, handler: fn(Context, T) -> F) {
    tools.add_self_gated(T::SPEC, "folders", move |context, args| {
        let args = serde_json::from_value(args).map_err(|error| ToolError::bad_arguments(error.to_string()));
        Box::pin(async move { handler(context, args?).await })
    });
}

/// The lines and data of the rows that one reply has room for. `rows` begins at `offset`.
fn fitted(rows: impl Iterator<Item = (String, Value)>, offset: usize) -> (Vec<String>, Vec<Value>, Option<usize>) {
    let (mut lines, mut data, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (line, item) in rows {
        bytes += line.len() + 1;
        if bytes > REPLY_BYTES && !data.is_empty() {
            let next = offset + data.len();
            lines.push(format!("there are more: offset={next}"));
            return (lines, data, Some(next));
        }
        lines.push(line);
        data.push(item);
    }
    (lines, data, None)
}
