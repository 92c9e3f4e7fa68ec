//! What stops a former leader from writing.

use futures::future::BoxFuture;
use hyper::rt::Executor;
use parking_lot::Mutex;
use std::{future::poll_fn, sync::Arc, task::Poll};
use tokio::time::Instant;

/// The moment past which a leader may not write. Each renewal of its Lease moves it on.
///
/// A process that was frozen wakes with its reconciles half done, and any of them may run before
/// the election notices that the Lease is lost. So each write checks the clock for itself.
#[derive(Debug, Clone)]
pub struct Fence(Arc<Mutex<Instant>>);

impl Fence {
    pub fn closing_at(deadline: Instant) -> Self {
        Self(Arc::new(Mutex::new(deadline)))
    }

    pub fn deadline(&self) -> Instant {
        *self.0.lock()
    }

    pub fn move_to(&self, deadline: Instant) {
        *self.0.lock() = deadline;
    }

    pub fn is_closed(&self) -> bool {
        Instant::now() >= self.deadline()
    }
}

/// A request waits in queues between its caller and the socket, and the process may be frozen
/// while it does. So the task of each connection checks the fence too, whenever it is about to run.
impl Executor<BoxFuture<'static, ()>> for Fence {
    fn execute(&self, mut connection: BoxFuture<'static, ()>) {
        let fence = self.clone();
        tokio::spawn(poll_fn(move |context| {
            if fence.is_closed() {
                return Poll::Ready(());
            }
            connection.as_mut().poll(context)
        }));
    }
}
