//! A file's bytes as text, and text as that file would hold it.

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Encoding {
    #[default]
    Utf8,
    MarkedUtf8,
    Utf16 {
        is_big_endian: bool,
    },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    /// Without a byte order mark. Where every line ends in CRLF, they end in LF here.
    pub text: String,
    encoding: Encoding,
    is_crlf: bool,
}

/// Absent unless it is UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Option<Text> {
    let wide = |bytes: &[u8], is_big_endian| {
        let (pairs, []) = bytes.as_chunks() else { return None };
        let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
        Some((text.ok()?, Encoding::Utf16 { is_big_endian }))
    };
    let (text, encoding) = match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, false)?,
        [0xfe, 0xff, rest @ ..] => wide(rest, true)?,
        [0xef, 0xbb, 0xbf, rest @ ..] => (str::from_utf8(rest).ok()?.to_owned(), Encoding::MarkedUtf8),
        _ => (str::from_utf8(bytes).ok()?.to_owned(), Encoding::Utf8),
    };
    let breaks = text.matches("\r\n").count();
    let is_crlf = breaks > 0 && breaks == text.matches('\n').count();
    (!text.contains('\0')).then(|| Text {
        text: if is_crlf { text.replace("\r\n", "\n") } else { text },
        encoding,
        is_crlf,
    })
}

/// The start of a file of `size` bytes, which may end in the middle of a character.
pub(crate) fn decode_head(bytes: &[u8], size: u64) -> Option<Text> {
    let slack = if size > bytes.len() as u64 { 3 } else { 0 };
    (0..=slack).find_map(|cut| decode(&bytes[..bytes.len().saturating_sub(cut)]))
}

impl Text {
    /// New text as [`Text::text`] would hold it.
    pub(crate) fn alike(&self, text: &str) -> String {
        let text = if self.encoding == Encoding::Utf8 { text } else { text.trim_start_matches('\u{feff}') };
        if self.is_crlf { text.replace("\r\n", "\n") } else { text.to_owned() }
    }

    /// `text` in this file's encoding and line endings.
    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        let text = if self.is_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        let marked = || format!("\u{feff}{text}");
        match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::MarkedUtf8 => marked().into_bytes(),
            Encoding::Utf16 { is_big_endian } => {
                let bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                marked().encode_utf16().flat_map(bytes).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    const TEXT: &str = "café\n🙂\n";

    fn saved_ways() -> Vec<Vec<u8>> {
        let crlf = "\u{feff}café\r\n🙂\r\n";
        let wide = [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| crlf.encode_utf16().flat_map(bytes).collect());
        [TEXT, crlf, &crlf[3..]].map(|text| text.as_bytes().to_vec()).into_iter().chain(wide).collect()
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn every_way_of_saving_reads_the_same_and_is_written_back_as_it_was() {
        for bytes in saved_ways() {
            let file = decode(&bytes).unwrap();
            assert_eq!((&*file.text, file.encode(&file.alike(TEXT))), (TEXT, bytes));
        }
        assert_eq!(decode(b"a\r\nb\n").unwrap().text, "a\r\nb\n");
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_head_that_is_cut_anywhere_is_still_text() {
        for bytes in saved_ways() {
            for end in 4..bytes.len() {
                let head = decode_head(&bytes[..end], bytes.len() as u64).unwrap().text;
                assert!(TEXT.starts_with(&head.replace('\r', "")), "{head:?}");
            }
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn other_bytes_are_no_text() {
        for bytes in [&b"caf\xe9"[..], b"a\0b\0", b"\xff\xfea"] {
            assert_eq!(decode_head(bytes, bytes.len() as u64), None);
        }
    }
}
