//! What a command prints, and its exit status.

use crate::{
    errands::{Folders, files},
    error::{Error, Result},
    home::Home,
};
use serde_json::{Value, json};
use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};
use tabwire_protocol::{Reply, ToolError};

const HANDED_BACK: u8 = 2;

pub fn finish(result: Result<Option<Reply>>, json: bool) -> ExitCode {
    match result.map_err(ToolError::from) {
        Ok(None) => ExitCode::SUCCESS,
        Ok(Some(reply)) => {
            let status = if reply.handed_back { ExitCode::from(HANDED_BACK) } else { ExitCode::SUCCESS };
            let text = if json { object(reply.into_json()).to_string() } else { reply.text };
            match print(io::stdout(), &text) {
                // The reader, such as `head`, has all that it wants.
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => finish(Err(error.into()), false),
                _ => status,
            }
        }
        Err(ToolError { code, message, data }) => {
            let _ = if json {
                let mut data = object(data);
                (data["error"], data["code"]) = (json!(message), json!(code));
                print(io::stdout(), &data.to_string())
            } else {
                print(io::stderr(), &format!("error: {message}"))
            };
            ExitCode::FAILURE
        }
    }
}

fn object(data: Value) -> Value {
    match data {
        Value::Object(_) => data,
        Value::Null => json!({}),
        other => json!({"result": other}),
    }
}

/// Text from a page must not steer a terminal, so its control characters are shown as escapes, as JSON spells them.
fn print(mut stream: impl Write, text: &str) -> io::Result<()> {
    let mut safe = String::with_capacity(text.len() + 1);
    for character in text.replace("\r\n", "\n").chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            safe.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            safe.push(character);
        }
    }
    safe.push('\n');
    stream.write_all(safe.as_bytes())
}

/// Clap's own status for bad usage is 2, which here means handed back.
pub fn usage(error: &clap::Error, json: bool) -> ExitCode {
    if json && error.use_stderr() {
        let message = error.to_string().trim_start_matches("error: ").trim_end().to_owned();
        return finish(Err(Error::BadArguments(message)), true);
    }
    let _ = error.print();
    if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// A line of a command's report that cannot wait for its end. With `--json`, standard output is kept for the result.
pub fn say(line: &str, json: bool) {
    let _ = if json { print(io::stderr(), line) } else { print(io::stdout(), line) };
}

/// Only for a person: an agent would pay for each line, and the reply tells it all again.
pub fn progress(text: String) {
    if io::stderr().is_terminal() {
        let _ = print(io::stderr(), &text);
    }
}

/// A terminal cannot show a reply's image, so it goes to a file, whose path ends the text.
pub fn save_image(mut reply: Reply, home: &Home) -> Result<Reply> {
    if let Some(image) = reply.image.take() {
        let name = format!("screenshot.{}", image.mime.trim_start_matches("image/").replace("jpeg", "jpg"));
        let path =
            files::write(None, &name, &image.data_base64, &Folders::default(), home).map_err(io::Error::other)?;
        reply.text = format!("{}\n{}", reply.text, path.display()).trim_start().to_owned();
    }
    Ok(reply)
}
