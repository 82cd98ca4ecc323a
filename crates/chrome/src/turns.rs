//! Has the calls on one key or path take turns, in the order that they began.

use futures::channel::oneshot;
use std::{cell::RefCell, collections::HashMap};

/// The end of the last call on each busy name.
#[derive(Default)]
pub struct Turns(RefCell<HashMap<String, oneshot::Receiver<()>>>);

impl Turns {
    pub async fn take<T>(&self, name: &str, work: impl Future<Output = T>) -> T {
        let (_held, ended) = oneshot::channel();
        self.0.borrow_mut().retain(|_, ended| ended.try_recv().is_ok());
        let earlier = self.0.borrow_mut().insert(name.into(), ended);
        if let Some(earlier) = earlier {
            let _ = earlier.await;
        }
        work.await
    }
}
