//! HTTP servers with limits: listeners, TLS, connection deadlines, bodies, probes and metrics.

mod address;
mod body;
mod connection;
mod listener;
pub mod probes;
pub mod scrape;
pub mod tls;

pub use address::BindAddress;
pub use body::read_body;
pub use listener::Listener;

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use std::time::Duration;

/// How long a handshake, a request's headers and its body may each take.
const READ_TIMEOUT: Duration = Duration::from_secs(10);

/// An HTTP error whose body is one line that gives the cause.
#[derive(Debug)]
pub struct Refusal(pub StatusCode, pub String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let extra = match self.0 {
            StatusCode::METHOD_NOT_ALLOWED => Some((header::ALLOW, "POST")),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        let mut response = (self.0, self.1 + "\n").into_response();
        response.headers_mut().extend(extra.map(|(name, v)| (name, HeaderValue::from_static(v))));
        response
    }
}
