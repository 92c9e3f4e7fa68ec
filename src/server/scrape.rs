//! `/metrics`, optionally for callers whom the API server vouches for.

use super::HttpError;
use crate::{
    client::{ApiError, Cluster},
    telemetry::metrics::{self, Exporter},
};
use axum::{
    Router,
    body::{Body, Bytes},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use futures::{StreamExt, stream};
use k8s_openapi::api::authorization::v1::{NonResourceAttributes, SubjectAccessReviewSpec};
use std::{
    io::{self, BufWriter, Write},
    time::Duration,
};
use tokio::{
    runtime::Handle,
    sync::{Semaphore, mpsc},
    time::{Instant, timeout_at},
};

const PATH: &str = "/metrics";
/// Callers must not be able to flood the API server through us.
static REVIEWS: Semaphore = Semaphore::const_new(4);
/// A large fleet takes a core to render, so scrapes take turns.
static RENDERS: Semaphore = Semaphore::const_new(2);
/// A connection whose request is being answered is never closed, so those must not fill the port.
static WAITING: Semaphore = Semaphore::const_new(64);
/// How long a caller may keep its turn by reading slowly.
const LONGEST_RENDER: Duration = Duration::from_secs(20);
const CHUNK: usize = 64 << 10;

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
    let Ok(_place) = WAITING.try_acquire() else {
        let cause = "too many other scrapes are waiting; try again";
        return Err(HttpError(StatusCode::TOO_MANY_REQUESTS, cause.into()));
    };
    if let Some(cluster) = &reviewer {
        authorize(cluster, &headers).await?;
    }
    let text = render(exporters).await;
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}

/// Renders on a thread of its own, so that no start, review or renewal of the Lease waits for it.
/// A large fleet makes tens of megabytes, which are sent as they are written.
async fn render(exporters: Vec<Exporter>) -> Body {
    let turn = RENDERS.acquire().await;
    let (chunks, mut received) = mpsc::channel(4);
    let sender = ChunkSender {
        chunks,
        deadline: Instant::now() + LONGEST_RENDER,
        runtime: Handle::current(),
    };
    let rendering = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        metrics::render(&exporters, &mut BufWriter::with_capacity(CHUNK, sender))
    });
    // A scrape that was cut short must end in an error, or it would pass for a smaller fleet's.
    let end = async { rendering.await?.map(|()| Bytes::new()) };
    let chunks = stream::poll_fn(move |context| received.poll_recv(context));
    Body::from_stream(chunks.map(Ok).chain(stream::once(end)))
}

/// Blocks while the caller is behind, and fails once it has hung up or its time is over.
struct ChunkSender {
    chunks: mpsc::Sender<Bytes>,
    deadline: Instant,
    runtime: Handle,
}

impl Write for ChunkSender {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        let sending = timeout_at(
            self.deadline,
            self.chunks.send(Bytes::copy_from_slice(chunk)),
        );
        self.runtime.block_on(sending)?.map_err(io::Error::other)?;
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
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
