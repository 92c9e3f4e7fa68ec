//! What stops a former leader from writing.

use parking_lot::Mutex;
use std::sync::Arc;
use tokio::time::Instant;

/// The moment past which a leader may not write.
#[derive(Clone)]
pub struct Fence(pub Arc<Mutex<Instant>>);

impl Fence {
    pub fn is_closed(&self) -> bool {
        Instant::now() >= *self.0.lock()
    }
}
