//! `/metrics`, optionally for callers whom the API server vouches for.

use super::HttpError;
use crate::{
    client::{ApiError, Cluster},
    telemetry::metrics,
};
use axum::{
    Router,
    http::{HeaderMap, StatusCode, header},
    routing::get,
};
use k8s_openapi::api::authorization::v1::{NonResourceAttributes, SubjectAccessReviewSpec};
use tokio::sync::Semaphore;

const PATH: &str = "/metrics";
/// Callers must not be able to flood the API server through us.
static REVIEWS: Semaphore = Semaphore::const_new(4);

/// With a `reviewer`, a caller needs a bearer token that may `get` the path.
pub fn router(reviewer: Option<Cluster>) -> Router {
    let scrape = move |headers: HeaderMap| async move {
        if let Some(cluster) = &reviewer {
            authorize(cluster, &headers).await?;
        }
        let text = metrics::render()
            .map_err(|error| HttpError(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
        Ok::<_, HttpError>(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
    };
    Router::new().route(PATH, get(scrape))
}

async fn authorize(cluster: &Cluster, headers: &HeaderMap) -> Result<(), HttpError> {
    let unknown = || HttpError(StatusCode::UNAUTHORIZED, "send a valid bearer token".into());
    let unreviewed = |error: ApiError| {
        tracing::warn!(%error, "cannot review a scraper's token");
        HttpError(
            StatusCode::SERVICE_UNAVAILABLE,
            "the token could not be reviewed".into(),
        )
    };
    let authorization = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    let token = authorization
        .and_then(|value| value.strip_prefix("Bearer "))
        .map(str::trim);
    let token = token
        .filter(|token| !token.is_empty())
        .ok_or_else(unknown)?;
    let _turn = REVIEWS.acquire().await;
    let user = cluster
        .authenticate(token)
        .await
        .map_err(unreviewed)?
        .ok_or_else(unknown)?;
    let action = SubjectAccessReviewSpec {
        non_resource_attributes: Some(NonResourceAttributes {
            path: Some(PATH.into()),
            verb: Some("get".into()),
        }),
        ..Default::default()
    };
    match cluster.allows(&user, action).await.map_err(unreviewed)? {
        true => Ok(()),
        false => Err(HttpError(
            StatusCode::FORBIDDEN,
            format!("this user may not get {PATH}"),
        )),
    }
}
