//! What a connection is doing, which sets its deadline and its claim to a place on a full port.

use parking_lot::Mutex;
use std::sync::Arc;
use tokio::time::Instant;

/// What has happened on a connection so far.
#[derive(Clone, Copy)]
pub struct Tally {
    pub requests: u64,
    /// Requests that have no response yet.
    pub open_requests: u32,
    /// Those of them whose body has yet to be read.
    pub open_bodies: u32,
    pub has_served: bool,
    /// Bytes have arrived since the last response.
    pub receiving: bool,
    /// When it opened, or a request last began or ended. A sender cannot renew this byte by byte.
    pub idle_since: Instant,
}

impl Tally {
    /// Whether a client has sent all of a request, and is waiting for us.
    pub fn is_answering(&self) -> bool {
        self.open_requests > self.open_bodies
    }
}

/// A connection's [`Tally`], shared by all that report to it or read it.
#[derive(Clone)]
pub struct Activity(Arc<Mutex<Tally>>);

impl Activity {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Tally {
            requests: 0,
            open_requests: 0,
            open_bodies: 0,
            has_served: false,
            receiving: false,
            idle_since: Instant::now(),
        })))
    }

    pub fn tally(&self) -> Tally {
        *self.0.lock()
    }

    pub fn note_bytes(&self) {
        self.0.lock().receiving = true;
    }

    /// Notes that a request's headers have arrived.
    pub fn begin_request(&self) -> (OpenRequest, OpenBody) {
        let mut tally = self.0.lock();
        tally.requests += 1;
        tally.open_requests += 1;
        tally.open_bodies += 1;
        tally.idle_since = Instant::now();
        (OpenRequest(self.clone()), OpenBody(self.clone()))
    }
}

/// Lives until a request is answered or abandoned.
pub struct OpenRequest(Activity);

impl Drop for OpenRequest {
    fn drop(&mut self) {
        let mut tally = self.0.0.lock();
        tally.open_requests -= 1;
        tally.has_served = true;
        tally.receiving = false;
        tally.idle_since = Instant::now();
    }
}

/// Lives until a request's handler is done with the body.
pub struct OpenBody(Activity);

impl Drop for OpenBody {
    fn drop(&mut self) {
        self.0.0.lock().open_bodies -= 1;
    }
}
