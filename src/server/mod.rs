//! HTTP servers with limits: listeners, TLS, connection deadlines, bodies, probes and metrics.

mod activity;
mod address;
mod allowance;
mod body;
mod buffer;
mod connection;
mod listener;
mod places;
pub mod probes;
pub mod scrape;
pub mod tls;

pub use address::BindAddress;
pub use body::read_body;
pub use listener::Listener;
pub use places::Purpose;

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// How long a handshake, a request's headers and its body may each take.
const READ_TIMEOUT: Duration = Duration::from_secs(10);

/// The two steps by which a server stops.
#[derive(Clone, Default)]
pub struct Shutdown {
    /// Keep serving, but ask each client to close after its answer. A client that closes its own
    /// connection cannot lose a request that is on the wire.
    pub soon: CancellationToken,
    /// Accept no more connections, and finish the requests in progress.
    pub now: CancellationToken,
}

impl Shutdown {
    /// Tokens of its own spare each connection a lock that all would share.
    fn for_connection(&self) -> Self {
        Self {
            soon: self.soon.child_token(),
            now: self.now.child_token(),
        }
    }
}

/// An HTTP error whose body is one line that gives the cause.
#[derive(Debug)]
pub struct HttpError(pub StatusCode, pub String);

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let Self(status, cause) = self;
        let body = cause + "\n";
        match status {
            StatusCode::METHOD_NOT_ALLOWED => {
                (status, [(header::ALLOW, "POST")], body).into_response()
            }
            StatusCode::TOO_MANY_REQUESTS => {
                (status, [(header::RETRY_AFTER, "1")], body).into_response()
            }
            _ => (status, body).into_response(),
        }
    }
}
