//! Waiting: for news, and never past a deadline.

use crate::platform::Runtime;
use futures::{
    channel::oneshot,
    future::{Either, select},
};
use std::{cell::RefCell, pin::pin};

/// Wakes everyone who is waiting.
#[derive(Default)]
pub struct Signal(RefCell<Vec<oneshot::Sender<()>>>);

impl Signal {
    pub fn notify(&self) {
        for waiter in self.0.take() {
            let _ = waiter.send(());
        }
    }

    /// Counts from this call, not from the first poll.
    pub fn next(&self) -> impl Future<Output = ()> + Unpin + use<> {
        let (sender, receiver) = oneshot::channel();
        let mut waiters = self.0.borrow_mut();
        waiters.retain(|waiter| !waiter.is_canceled());
        waiters.push(sender);
        futures::FutureExt::map(receiver, drop)
    }

    /// Waits until `test` gives something, asking it again after each notification.
    pub async fn until<T>(&self, mut test: impl FnMut() -> Option<T>) -> T {
        loop {
            match test() {
                Some(found) => return found,
                None => self.next().await,
            }
        }
    }
}

/// Whichever ends first.
pub async fn either<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> T {
    match select(pin!(first), pin!(second)).await {
        Either::Left((result, _)) | Either::Right((result, _)) => result,
    }
}

impl dyn Runtime {
    /// The work's result, or `None` if it takes longer than `ms`.
    pub async fn within<T>(&self, ms: f64, work: impl Future<Output = T>) -> Option<T> {
        let late = async {
            self.sleep(ms).await;
            None
        };
        either(async { Some(work.await) }, late).await
    }
}
