//! `/metrics`, optionally for callers whom the API server vouches for.

use super::HttpError;
use crate::{
    client::{ApiError, Cluster},
    telemetry::metrics::{self, Exporter},
};
use axum::{
    Router,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use k8s_openapi::api::authorization::v1::{NonResourceAttributes, SubjectAccessReviewSpec};
use tokio::sync::Semaphore;

const PATH: &str = "/metrics";
/// Callers must not be able to flood the API server through us.
static REVIEWS: Semaphore = Semaphore::const_new(4);
/// A large fleet takes a core and megabytes to render, so scrapes take turns.
static RENDERS: Semaphore = Semaphore::const_new(1);

/// With a `reviewer`, a caller needs a bearer token that may `get` the path.
pub fn router(reviewer: Option<Cluster>, exporters: Vec<Exporter>) -> Router {
    Router::new().route(
        PATH,
        get(move |headers| scrape(reviewer, exporters, headers)),
    )
}

async fn scrape(
    reviewer: Option<Cluster>,
    exporters: Vec<Exporter>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, HttpError> {
    if let Some(cluster) = &reviewer {
        authorize(cluster, &headers).await?;
    }
    let text = render(exporters)
        .await
        .map_err(|error| HttpError(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}

/// Renders on a thread of its own, so that no start, review or renewal of the Lease waits for it.
async fn render(exporters: Vec<Exporter>) -> anyhow::Result<String> {
    let turn = RENDERS.acquire().await?;
    let rendering = tokio::task::spawn_blocking(move || {
        // The work goes on if the caller hangs up, so the turn must last as long.
        let _turn = turn;
        metrics::render(&exporters)
    });
    Ok(rendering.await??)
}

async fn authorize(cluster: &Cluster, headers: &HeaderMap) -> Result<(), HttpError> {
    let Some(token) = bearer_token(headers) else {
        return Err(unauthenticated());
    };
    let _turn = REVIEWS.acquire().await;
    let Some(user) = cluster.authenticate(token).await.map_err(review_failed)? else {
        return Err(unauthenticated());
    };
    let action = SubjectAccessReviewSpec {
        non_resource_attributes: Some(NonResourceAttributes {
            path: Some(PATH.into()),
            verb: Some("get".into()),
        }),
        ..Default::default()
    };
    if !cluster.allows(&user, action).await.map_err(review_failed)? {
        let cause = format!("this user may not get {PATH}");
        return Err(HttpError(StatusCode::FORBIDDEN, cause));
    }
    Ok(())
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let authorization = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let token = authorization.strip_prefix("Bearer ")?.trim();
    if token.is_empty() { None } else { Some(token) }
}

fn unauthenticated() -> HttpError {
    HttpError(StatusCode::UNAUTHORIZED, "send a valid bearer token".into())
}

/// The caller is not yet known to be trusted, so the cause goes to the log alone.
fn review_failed(error: ApiError) -> HttpError {
    tracing::warn!(%error, "cannot review a scraper's token");
    HttpError(
        StatusCode::SERVICE_UNAVAILABLE,
        "the token could not be reviewed".into(),
    )
}
