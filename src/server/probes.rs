//! `/healthz` and `/readyz`.

use axum::{Router, http::StatusCode, routing::get};

/// Liveness only shows that the process answers: when a vital task dies, the process exits.
pub fn router(is_ready: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Router {
    let readiness = move || {
        std::future::ready(match is_ready() {
            true => (StatusCode::OK, "ok\n"),
            false => (
                StatusCode::SERVICE_UNAVAILABLE,
                "no certificate yet, or shutting down\n",
            ),
        })
    };
    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readiness))
}
