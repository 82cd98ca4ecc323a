//! What the extension's own pages ask of the service worker, and what it tells them unasked.
//! No tool and no site can send a request, so whatever only the person may do is one.

use serde::{Serialize, de::DeserializeOwned};

/// It travels as the JSON text `[NAME, request]`, and is answered with a `Result<Answer, String>`.
pub trait PageRequest: Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
    /// How long the page waits for the answer.
    const PATIENCE_MS: u32 = 60_000;
    type Answer: Serialize + DeserializeOwned + 'static;
}

/// It travels to every open page as the JSON text `[NAME, news]`.
pub trait News: Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
}

/// `page_requests!(ListThreads => Vec<Thread>, DeleteThread => ())`
#[macro_export]
macro_rules! page_requests {
    ($($request:ident => $answer:ty),+ $(,)?) => {$(
        impl $crate::pages::PageRequest for $request {
            const NAME: &'static str = stringify!($request);
            type Answer = $answer;
        }
    )+};
}

/// `news!(ThreadChanged, AgentsChanged)`
#[macro_export]
macro_rules! news {
    ($($news:ident),+ $(,)?) => {$(
        impl $crate::pages::News for $news {
            const NAME: &'static str = stringify!($news);
        }
    )+};
}
