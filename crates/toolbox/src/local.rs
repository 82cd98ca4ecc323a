//! A caller's local files: a client's own, through the relay, or else those in the folders that the user has granted.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tabwire_engine::Context;
use tabwire_protocol::{Caller, ToolError, link::Errand, toolbox::PART_BYTES};

/// The user approves a write to a granted folder as a whole, so it is held in memory.
const GRANTED_BYTES: usize = 64 << 20;

pub struct Local<'a> {
    context: &'a Context,
    tool: &'a str,
    held: Vec<u8>,
}

impl<'a> Local<'a> {
    pub fn new(context: &'a Context, tool: &'a str) -> Self {
        Local { context, tool, held: Vec::new() }
    }

    /// A client gives up on a call that stays silent for long.
    fn report(&self, offset: u64) {
        if offset > 0 {
            self.context.progress(&format!("copied {} MiB", offset >> 20));
        }
    }

    pub async fn read(&self, path: String, offset: u64) -> Result<Value, ToolError> {
        self.report(offset);
        if self.context.is_outside_browser() {
            return self.context.errand(Errand::ReadPart { path, offset }).await;
        }
        Ok(BASE64_STANDARD.encode(tabwire_folders::read_part(&path, offset..offset + PART_BYTES as u64).await?).into())
    }

    pub async fn write(
        &mut self,
        path: String,
        offset: u64,
        data_base64: String,
        is_last: bool,
    ) -> Result<Value, ToolError> {
        self.report(offset);
        if self.context.is_outside_browser() {
            return self.context.errand(Errand::WritePart { path, offset, data_base64, is_last }).await;
        }
        if BASE64_STANDARD.decode_vec(data_base64, &mut self.held).is_err() || self.held.len() > GRANTED_BYTES {
            return Err(ToolError::bad_arguments(format!(
                "A granted folder takes at most {} MiB at once.",
                GRANTED_BYTES >> 20
            )));
        }
        if is_last {
            tabwire_folders::write_bytes(self.context, self.tool, &path, &self.held).await?;
        }
        Ok(path.into())
    }
}
