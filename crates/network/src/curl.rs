//! A request as a POSIX shell command. All that a page chose is quoted, and none of it starts a line.

use crate::{Body, Exchange, Field, Header, Piece, Text, exchange::header};
use base64::prelude::{BASE64_STANDARD, Engine as _};

/// Curl works these out for itself.
const OWN_HEADERS: [&str; 5] = ["accept-encoding", "connection", "content-length", "host", "transfer-encoding"];

pub struct Command {
    pub script: String,
    /// The environment variables that it needs.
    pub variables: Vec<String>,
}

#[derive(Default)]
struct Writer {
    variables: Vec<String>,
    notes: Vec<String>,
}

pub fn render(exchange: &Exchange) -> Command {
    let mut writer = Writer::default();
    let content_type = header(&exchange.headers, "content-type").map(ToString::to_string);
    let is_multipart = content_type.as_ref().is_some_and(|it| it.to_ascii_lowercase().starts_with("multipart/"));
    let rebuilds_parts = is_multipart && !exchange.cut && matches!(exchange.body, Some(Body::Form(_)));
    let method = match &*exchange.method {
        "HEAD" => "--head".into(),
        method => format!("-X {}", writer.word(&Text::plain(method))),
    };
    let url = writer.word(&exchange.url);
    let mut options = vec![format!("curl -sS --globoff --path-as-is --compressed {method} --url {url}")];
    for Header(name, value) in &exchange.headers {
        let lower = name.to_ascii_lowercase();
        if OWN_HEADERS.contains(&&*lower) || (rebuilds_parts && lower == "content-type") {
            continue;
        }
        // Curl takes `Name:` as an order to drop the header.
        let name = format!("{name}{}", if value.to_string().is_empty() { ";" } else { ": " });
        options.push(format!("-H {}", writer.word(&after(name, value))));
    }
    if exchange.body.is_some() && content_type.is_none() {
        options.push("-H 'Content-Type:'".into());
    }
    if exchange.cut {
        writer.notes.push("This request passed a size limit and was cut, so the replay is not whole.".into());
    }
    let mut source = None;
    match &exchange.body {
        None => {}
        Some(Body::Missing(why)) => options.push(writer.body_file(why)),
        Some(_) if exchange.cut => options.push(writer.body_file("not whole")),
        Some(Body::Text(text)) => source = Some(writer.printf(text)),
        Some(Body::Base64(text)) => {
            let bytes = BASE64_STANDARD.decode(text).unwrap_or_default();
            source = Some(format!("printf '{}'", bytes.into_iter().map(octal).collect::<String>()));
        }
        Some(Body::Form(fields)) => {
            writer.notes.push("Chrome reports a form field by field, so their order and encoding may differ.".into());
            options.extend(fields.iter().map(|field| writer.field(field, is_multipart)));
        }
    }
    options.extend(source.is_some().then(|| "--data-binary @-".into()));
    let mut lines: Vec<_> = writer.notes.iter().map(|note| format!("# {note}")).collect();
    // In a pipe, a failed check would stop only its own side, and curl would send half a request.
    lines.extend(writer.variables.iter().map(|name| format!(": \"${{{name}?}}\" &&")));
    lines.extend(source.map(|source| format!("{source} |")));
    lines.push(options.join(" \\\n  "));
    Command { script: lines.join("\n"), variables: writer.variables }
}

fn after(start: String, text: &Text) -> Text {
    Text([Piece::Plain(start)].into_iter().chain(text.0.iter().cloned()).collect())
}

fn octal(byte: u8) -> String {
    format!("\\{byte:03o}")
}

/// Whether it survives a terminal and the clipboard, and hides nothing from whoever reads the command.
fn is_showable(c: char) -> bool {
    c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric()
}

impl Writer {
    /// The prefix keeps a field called `path` from meaning `$PATH`.
    fn variable(&mut self, about: &str) -> String {
        let words = about.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.flat_map(|word| ["_", word]).flat_map(str::chars).take(40).collect();
        let stem = format!("TW{}", if stem.is_empty() { "_SECRET".into() } else { stem.to_ascii_uppercase() });
        let name = if self.variables.contains(&stem) { format!("{stem}__{}", self.variables.len() + 1) } else { stem };
        self.variables.push(name.clone());
        format!("\"${name}\"")
    }

    fn body_file(&mut self, why: &str) -> String {
        self.notes.push(format!("The body is missing ({why}). Name a file that holds it in TW_BODY_FILE."));
        format!("--data-binary @{}", self.variable("body file"))
    }

    fn field(&mut self, Field { name, value, is_file }: &Field, is_multipart: bool) -> String {
        if !is_multipart {
            let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
            return format!("--data-urlencode {}", self.word(&after(format!("{name}="), value)));
        }
        // Curl ends the name at the first `=`, and what followed could name a local file.
        let name = name.replace('=', "%3D");
        if *is_file {
            format!("--form {}", self.word(&after(format!("{name}=@"), &Text::hidden(&format!("{name} file"), 0))))
        } else {
            format!("--form-string {}", self.word(&after(format!("{name}="), value)))
        }
    }

    /// One argument.
    fn word(&mut self, text: &Text) -> String {
        let mut word = String::new();
        for piece in &text.0 {
            match piece {
                Piece::Hidden { name, .. } => word.push_str(&self.variable(name)),
                Piece::Plain(text) => {
                    if word.ends_with('\'') {
                        word.pop();
                    } else {
                        word.push('\'');
                    }
                    text.chars().for_each(|c| Self::push_quoted(&mut word, c));
                    word.push('\'');
                }
            }
        }
        if word.is_empty() { "''".into() } else { word }
    }

    fn push_quoted(word: &mut String, c: char) {
        match c {
            '\'' => word.push_str(r"'\''"),
            // `$(...)` would drop it. The quotes keep the next line from starting with a page's words.
            '\n' => word.push_str("\n''"),
            c if is_showable(c) => word.push(c),
            c => word.push_str(&format!(r#"'"$(printf '{}')"'"#, c.to_string().bytes().map(octal).collect::<String>())),
        }
    }

    /// A command that prints exactly this text.
    fn printf(&mut self, text: &Text) -> String {
        let (mut format, mut arguments) = (String::new(), String::new());
        for piece in &text.0 {
            match piece {
                Piece::Hidden { name, .. } => {
                    format.push_str("%s");
                    arguments.extend([" ", &self.variable(name)]);
                }
                Piece::Plain(text) => text.chars().for_each(|c| match c {
                    '%' => format.push_str("%%"),
                    '\\' => format.push_str(r"\\"),
                    '\n' => format.push_str(r"\n"),
                    // A dash at the start would be an option.
                    c if is_showable(c) && c != '\'' && (c != '-' || !format.is_empty()) => format.push(c),
                    c => format.extend(c.to_string().bytes().map(octal)),
                }),
            }
        }
        format!("printf '{format}'{arguments}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn post(body: Body) -> Exchange {
        let headers = [("Cookie", "path=1"), ("X-Note", "it's"), ("X-Empty", ""), ("Content-Length", "9")];
        Exchange {
            method: "POST".into(),
            url: redact::url("https://a.test/x?token=abc"),
            headers: headers.map(|(name, value)| Header(name.into(), redact::header(name, value))).into(),
            body: Some(body),
            ..Exchange::default()
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn secrets_are_variables_that_are_checked_first() {
        let expected = r#": "${TW_TOKEN?}" &&
: "${TW_COOKIE_PATH?}" &&
: "${TW_TOKEN__3?}" &&
printf '\055100%% \047$(x)\047\015\ntoken=%s' "$TW_TOKEN__3" |
curl -sS --globoff --path-as-is --compressed -X 'POST' --url 'https://a.test/x?token='"$TW_TOKEN" \
  -H 'Cookie: path='"$TW_COOKIE_PATH" \
  -H 'X-Note: it'\''s' \
  -H 'X-Empty;' \
  -H 'Content-Type:' \
  --data-binary @-"#;
        assert_eq!(render(&post(Body::Text(redact::text("-100% '$(x)'\r\ntoken=1")))).script, expected);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_body_that_is_not_whole_is_never_sent() {
        let command = render(&Exchange { cut: true, ..post(Body::Text(Text::plain("half"))) });
        assert!(command.script.ends_with("--data-binary @\"$TW_BODY_FILE\"") && !command.script.contains("half"));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_field_cannot_name_a_local_file() {
        let field = |name: &str, is_file| Field { name: name.into(), value: Text::plain("@notes"), is_file };
        let mut writer = Writer::default();
        assert_eq!(writer.field(&field("a@notes", false), false), "--data-urlencode 'a%40notes=@notes'");
        assert_eq!(writer.field(&field("a=@b;", true), true), "--form 'a%3D@b;=@'\"$TW_A_3D_B_FILE\"");
    }
}
