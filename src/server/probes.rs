//! `/healthz` and `/readyz`.

use axum::{Router, http::StatusCode, routing::get};

/// Liveness only shows that the process answers: when a vital task dies, the process exits.
pub fn router(is_ready: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Router {
    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(move || async move { readiness(is_ready()) }))
}

fn readiness(ready: bool) -> (StatusCode, &'static str) {
    if ready {
        (StatusCode::OK, "ok\n")
    } else {
        (
            StatusCode::SERVICE_UNAVAILABLE,
            "no certificate yet, or shutting down\n",
        )
    }
}
