//! Answers the [requests](tabwire_protocol::pages) of the extension's own pages, and sends them news.

use crate::{Engine, Tools};
use futures::future::LocalBoxFuture;
use serde_json::Value;
use std::{error::Error, rc::Rc};
use tabwire_protocol::pages::{News, PageRequest};

/// An error's words are shown to the person.
pub type Answered<T> = Result<T, Box<dyn Error>>;
pub(crate) type Answerer = Box<dyn Fn(Rc<Engine>, Value) -> LocalBoxFuture<'static, Answered<Value>>>;

impl Tools {
    pub fn answer<R: PageRequest, F: Future<Output = Answered<R::Answer>> + 'static>(
        &mut self,
        handler: impl Fn(Rc<Engine>, R) -> F + 'static,
    ) {
        let answerer: Answerer = Box::new(move |engine, request| {
            let answering = serde_json::from_value(request).map(|request| handler(engine, request));
            Box::pin(async { Ok(serde_json::to_value(answering?.await?)?) })
        });
        assert!(self.answerers.insert(R::NAME, answerer).is_none(), "two page requests are called {}", R::NAME);
    }
}

impl Engine {
    pub(crate) fn on_page_request(self: &Rc<Self>, text: String, respond: Box<dyn FnOnce(&str)>) {
        self.spawn(async move |engine| {
            let answering = async {
                let (name, request): (String, Value) = serde_json::from_str(&text)?;
                let answerer =
                    engine.tools.answerers.get(&*name).ok_or("This page is from another version. Reload it.")?;
                answerer(engine.clone(), request).await
            };
            let answer = answering.await.map_err(|error| error.to_string());
            respond(&serde_json::to_string(&answer).unwrap_or_default());
        });
    }

    pub fn announce<N: News>(&self, news: &N) {
        if !self.panels.borrow().is_empty() {
            let text = serde_json::to_string(&(N::NAME, news)).unwrap_or_default();
            self.panels.borrow_mut().retain(|panel| panel.send(&text));
        }
    }
}
