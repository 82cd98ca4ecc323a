//! Puts each request together from the browser's separate reports, and redacts it before anything else sees it.

use crate::{Body, Exchange, Header, Text, Upload, redact};
use std::collections::HashMap;

const MAX_VALUE_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 200;
/// Past either of these, the oldest open request is logged as unfinished.
const MAX_OPEN: usize = 4000;
const MAX_OPEN_BYTES: usize = 16 << 20;

pub enum Stage {
    Began(Began),
    Sent(Vec<(String, String)>),
    /// A redirect ends one exchange, and begins another under the same request id.
    Ended(Ended),
}

#[derive(Debug, Clone, Default)]
pub struct Began {
    pub at_ms: f64,
    /// None for a service worker's request.
    pub tab: Option<i32>,
    /// The origin that made the request.
    pub initiator: Option<String>,
    pub kind: String,
    pub method: String,
    pub url: String,
    pub upload: Option<Upload>,
}

#[derive(Debug, Clone, Default)]
pub struct Ended {
    pub at_ms: f64,
    pub status: u16,
    pub status_line: String,
    pub headers: Vec<(String, String)>,
    pub from_cache: bool,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Privacy {
    Raw,
    Redacted,
    /// A secret was typed into the page, which could send it under any name and in any spelling.
    Sealed,
}

struct Open {
    began: Began,
    headers: Vec<(String, String)>,
    origins: Vec<String>,
    privacy: Privacy,
    bodies: bool,
}

#[derive(Default)]
pub struct Recorder {
    open: HashMap<String, Open>,
    body_bytes: usize,
}

fn body_size(began: &Began) -> usize {
    began.upload.as_ref().map_or(0, Upload::size)
}

impl Stage {
    pub fn body_size(&self) -> usize {
        if let Stage::Began(began) = self { body_size(began) } else { 0 }
    }
}

impl Recorder {
    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    /// Gives the requests that had to make room for this one.
    pub fn begin(
        &mut self,
        id: &str,
        mut began: Began,
        origins: Vec<String>,
        privacy: Privacy,
        bodies: bool,
    ) -> Vec<Exchange> {
        if !bodies || privacy == Privacy::Sealed {
            began.upload = None;
        }
        let mut pushed_out: Vec<_> = self.end(id, &unfinished()).into_iter().collect();
        self.body_bytes += body_size(&began);
        self.open.insert(id.into(), Open { began, headers: Vec::new(), origins, privacy, bodies });
        while self.open.len() > MAX_OPEN || self.body_bytes > MAX_OPEN_BYTES {
            let oldest = self.open.iter().min_by(|a, b| a.1.began.at_ms.total_cmp(&b.1.began.at_ms));
            let Some(id) = oldest.map(|(id, _)| id.clone()) else { break };
            pushed_out.extend(self.end(&id, &unfinished()));
        }
        pushed_out
    }

    pub fn sent(&mut self, id: &str, headers: &[(String, String)]) {
        if let Some(open) = self.open.get_mut(id) {
            open.headers = headers.to_vec();
        }
    }

    pub fn end(&mut self, id: &str, ended: &Ended) -> Option<Exchange> {
        let open = self.open.remove(id)?;
        self.body_bytes -= body_size(&open.began);
        Some(open.finish(ended))
    }

    /// Everything that is still open, oldest first.
    pub fn give_up(self) -> Vec<Exchange> {
        let mut all: Vec<_> = self.open.into_values().map(|open| open.finish(&unfinished())).collect();
        all.sort_by_key(|exchange| exchange.at_ms);
        all
    }
}

fn unfinished() -> Ended {
    Ended { error: Some("unfinished".into()), ..Ended::default() }
}

/// A value is cut before it is redacted, and then at a space or separator, so that no part of a token passes for a word.
fn capped<'a>(value: &'a str, cut: &mut bool) -> &'a str {
    if value.len() <= MAX_VALUE_BYTES {
        return value;
    }
    *cut = true;
    let kept = &value[..value.floor_char_boundary(MAX_VALUE_BYTES)];
    &kept[..kept.rfind([' ', '&', ';', '/', '=', ',']).map_or(0, |at| at + 1)]
}

fn headers(all: &[(String, String)], privacy: Privacy, cut: &mut bool) -> Vec<Header> {
    *cut |= all.len() > MAX_HEADERS;
    let kept = all.iter().take(MAX_HEADERS).map(|(name, value)| {
        let value = capped(value, cut);
        let value = match privacy {
            Privacy::Raw => Text::plain(value),
            Privacy::Sealed if !redact::is_plain_header(name) => Text::hidden(name, value.len()),
            _ => redact::header(name, value),
        };
        Header(name.clone(), value)
    });
    kept.collect()
}

impl Open {
    fn finish(self, ended: &Ended) -> Exchange {
        let Open { began, headers: sent, origins, privacy, bodies } = self;
        let mut cut = false;
        let url = capped(began.url.split('#').next().unwrap_or_default(), &mut cut);
        let content_type = sent.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let may_have_body = content_type.is_some() || matches!(&*began.method, "POST" | "PUT" | "PATCH");
        let body = match began.upload {
            Some(upload) => {
                let (body, is_cut) = upload.keep(content_type.map_or("", |it| &it.1), url, privacy == Privacy::Raw);
                cut |= is_cut;
                Some(body)
            }
            None if !may_have_body || matches!(&*began.method, "GET" | "HEAD") => None,
            None if privacy == Privacy::Sealed => {
                Some(Body::Missing("withheld: a secret was typed into this tab".into()))
            }
            None => (!bodies).then(|| Body::Missing("not captured: start the capture with body".into())),
        };
        Exchange {
            id: 0,
            at_ms: began.at_ms as u64,
            took_ms: (ended.at_ms - began.at_ms).round() as u64,
            tab: began.tab,
            origins,
            kind: began.kind,
            method: began.method,
            url: match privacy {
                Privacy::Raw => Text::plain(url),
                Privacy::Redacted => redact::url(url),
                Privacy::Sealed => redact::url_without_query(url),
            },
            headers: headers(&sent, privacy, &mut cut),
            body,
            status: ended.status,
            status_line: ended.status_line.chars().take(100).collect(),
            response_headers: headers(&ended.headers, privacy, &mut cut),
            from_cache: ended.from_cache,
            error: ended.error.clone(),
            cut,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn post(at_ms: usize) -> Began {
        let upload = Some(Upload::Form(vec![("note".into(), "wren".into())]));
        Began {
            at_ms: at_ms as f64,
            method: "POST".into(),
            url: "https://a.test/x?q=wren".into(),
            upload,
            ..Began::default()
        }
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn a_sealed_page_gives_no_value_of_its_own_choosing() {
        let seen = |privacy| {
            let mut recorder = Recorder::default();
            recorder.begin("1", post(0), Vec::new(), privacy, true);
            recorder.sent("1", &[("X-Note".into(), "wren".into()), ("Referer".into(), "https://a.test/?wren".into())]);
            recorder.end("1", &Ended::default()).unwrap().to_json().to_string().matches("wren").count()
        };
        assert_eq!((seen(Privacy::Redacted), seen(Privacy::Sealed)), (4, 0));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn requests_that_never_end_do_not_pile_up() {
        let mut recorder = Recorder::default();
        let begin = |at: usize| recorder.begin(&at.to_string(), post(at), Vec::new(), Privacy::Redacted, true);
        let pushed_out: Vec<_> = (0..MAX_OPEN + 2).flat_map(begin).map(|it| (it.at_ms, it.error.unwrap())).collect();
        assert_eq!(pushed_out, [(0, "unfinished".into()), (1, "unfinished".into())]);
        assert_eq!(recorder.give_up().len(), MAX_OPEN);
    }
}
