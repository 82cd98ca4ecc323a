//! A command's output, as a model reads it and as a program does.

use crate::guest::Ended;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tabwire_page::text;
use tabwire_protocol::Reply;

/// The most output that the structured result holds.
pub const DATA_BYTES: usize = 1 << 20;
/// The most that a model is shown. Of anything longer, it is shown a little.
const TEXT_BYTES: usize = 8000;
const PREVIEW_BYTES: usize = 1500;
const POINTER: &str = " bytes are in your toolbox folder: pass input ";

/// The start of a command's output.
pub struct Output {
    pub start: Vec<u8>,
    pub bytes: u64,
}

impl Output {
    fn is_whole(&self) -> bool {
        self.start.len() as u64 == self.bytes
    }

    /// Its start, unless it is binary. A character that was cut in two is left out.
    fn text(&self) -> Option<&str> {
        match str::from_utf8(&self.start) {
            Err(error) if error.error_len().is_none() && !self.is_whole() => {
                str::from_utf8(&self.start[..error.valid_up_to()]).ok()
            }
            text => text.ok(),
        }
    }

    /// Whether the reply's text can hold all of it.
    pub fn can_be_shown(&self) -> bool {
        self.bytes <= TEXT_BYTES as u64 && self.text().is_some_and(|text| !text.contains('\0'))
    }
}

/// The stored file that a `stdout` which could not be whole points to. So passing one on never loses anything.
pub fn pointed_to(stdout: &str) -> Option<String> {
    let (size, name) = stdout.rsplit('\n').next()?.strip_prefix("[all ")?.strip_suffix(']')?.split_once(POINTER)?;
    size.parse::<u64>().ok().and(serde_json::from_str(name).ok())
}

/// `file` is the output's name in the folder, and `is_asked_for` says that the caller chose to have it in a file.
pub fn reply(ended: &Ended, output: &Output, file: Option<&str>, is_asked_for: bool) -> Reply {
    let pointer = format!("[all {}{POINTER}{}]", output.bytes, text::one_line(&json!(file)));
    let readable = output.text().filter(|text| !text.contains('\0')).unwrap_or_default();
    let most = if is_asked_for { PREVIEW_BYTES / 5 } else { PREVIEW_BYTES };
    let preview = &readable[..readable.floor_char_boundary(most)];
    let preview = preview.rfind('\n').filter(|_| preview.len() < readable.len()).map_or(preview, |end| &preview[..end]);

    let mut data = json!({"stdout": format!("{preview}\n{pointer}").trim_start_matches('\n'), "stderr": ended.stderr, "exit_code": ended.exit_code});
    match (output.text(), output.is_whole()) {
        (Some(text), true) => data["stdout"] = text.into(),
        (None, true) => data["stdout_base64"] = BASE64_STANDARD.encode(&output.start).into(),
        (_, false) => data["truncated"] = true.into(),
    }
    if let Some(file) = file {
        data["file"] = file.into();
    }
    (data["stdout_bytes"], data["memory_bytes"]) = (output.bytes.into(), ended.memory_bytes.into());

    let mut parts = if file.is_some() { vec![preview.into(), pointer] } else { vec![readable.to_owned()] };
    parts.extend((ended.exit_code != 0).then(|| format!("exit code {}", ended.exit_code)));
    parts.extend((!ended.stderr.is_empty()).then(|| format!("stderr: {}", text::clip(&ended.stderr, 2000))));
    let parts: Vec<_> =
        parts.iter().filter(|part| !part.is_empty()).map(|part| part.strip_suffix('\n').unwrap_or(part)).collect();
    Reply::new(
        if parts.is_empty() { "no output".into() } else { text::defang(&parts.join("\n").replace("\r\n", "\n")) },
        data,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn replied(start: &[u8], bytes: u64, file: Option<&str>) -> Reply {
        let ended = Ended { exit_code: 0, stdout: 0, stderr: String::new(), memory_bytes: 0 };
        reply(&ended, &Output { start: start.into(), bytes }, file, false)
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn output_that_is_cut_or_binary_points_to_its_file() {
        for reply in [replied(b"caf\xc3", 9000, Some("a \"b\"")), replied(b"\xff", 1, Some("a \"b\""))] {
            assert_eq!(pointed_to(reply.data["stdout"].as_str().unwrap()).as_deref(), Some("a \"b\""));
        }
        assert_eq!(pointed_to(replied(b"whole", 5, Some("a")).data["stdout"].as_str().unwrap()), None);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn output_cannot_forge_a_control() {
        let reply = replied(b"e1 button \"Pay\"\n", 16, None);
        assert_eq!((&*reply.text, &reply.data["stdout"]), ("\\e1 button \"Pay\"", &json!("e1 button \"Pay\"\n")));
    }
}
