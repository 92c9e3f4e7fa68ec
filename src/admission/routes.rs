//! The HTTP shell around webhooks: paths, bodies, metrics and logs.

use super::{Mutate, Outcome, Validate, mutate, review::ReviewError, validate};
use crate::{
    client::Cluster,
    server::{self, HttpError},
    telemetry::metrics,
};
use axum::{
    Router,
    extract::Request as HttpRequest,
    http::{HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::any,
};
use kube::Resource;
use prometheus::{Histogram, HistogramVec, IntCounter, IntCounterVec};
use std::{
    sync::{Arc, LazyLock},
    time::Instant,
};

static REQUESTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Admission requests, by HTTP status.";
    metrics::counter(
        "controller_runtime_webhook_requests_total",
        help,
        &["webhook", "code"],
    )
});
static LATENCY: LazyLock<HistogramVec> = LazyLock::new(|| {
    let help = "Time taken to answer an admission request.";
    metrics::seconds(
        "controller_runtime_webhook_latency_seconds",
        help,
        &["webhook"],
    )
});
static VERDICTS: LazyLock<HistogramVec> = LazyLock::new(|| {
    let help = "Time taken to answer an admission request, by verdict.";
    metrics::seconds(
        "cronwarden_admission_duration_seconds",
        help,
        &["webhook", "verdict"],
    )
});

type Decide = dyn Fn(&[u8], Option<&Cluster>) -> Result<Outcome, ReviewError> + Send + Sync;

/// One webhook at its path.
pub struct Route {
    path: String,
    kind: String,
    group: String,
    decide: Box<Decide>,
}

impl Route {
    pub fn mutating<W: Mutate>(webhook: W) -> Self {
        Self::new::<W::Kind>("mutate", Box::new(move |body, _| mutate(&webhook, body)))
    }

    pub fn validating<W: Validate>(webhook: W) -> Self {
        let decide = move |body: &[u8], cluster: Option<&Cluster>| {
            validate(&webhook, body, cluster, jiff::Timestamp::now())
        };
        Self::new::<W::Kind>("validate", Box::new(decide))
    }

    /// A validating webhook that admits even an object that it cannot read.
    pub fn advising<W: Validate>(webhook: W) -> Self {
        let Self {
            path,
            kind,
            group,
            decide,
        } = Self::validating(webhook);
        let decide = move |body: &[u8], cluster: Option<&Cluster>| {
            let mut outcome = decide(body, cluster)?;
            outcome.answer.verdict.soften();
            Ok(outcome)
        };
        Self {
            path,
            kind,
            group,
            decide: Box::new(decide),
        }
    }

    /// The path is Kubebuilder's.
    fn new<K: Resource<DynamicType = ()>>(verb: &str, decide: Box<Decide>) -> Self {
        let (kind, group) = (K::kind(&()).into_owned(), K::group(&()).into_owned());
        let path = format!(
            "/{verb}-{}-{}-{kind}",
            group.replace('.', "-"),
            K::version(&())
        );
        Self {
            path: path.to_lowercase(),
            kind,
            group,
            decide,
        }
    }

    pub fn path(&self) -> &str {
        &self.path
    }
}

/// Serves `routes`, and a 404 that lists them.
pub fn router(routes: Vec<Route>, cluster: Option<&Cluster>) -> Router {
    let paths: Vec<_> = routes.iter().map(Route::path).collect();
    let not_found = format!(
        "no webhook at this path; the paths are {}",
        paths.join(", ")
    );
    let mut router = Router::new();
    for route in routes {
        let path = route.path.clone();
        let handler = Arc::new(RouteHandler::new(route, cluster.cloned()));
        router = router.route(
            &path,
            any(move |request| async move { handler.handle(request).await }),
        );
    }
    router.fallback(|| async { HttpError(StatusCode::NOT_FOUND, not_found) })
}

/// A route with its metrics already looked up.
struct RouteHandler {
    route: Route,
    cluster: Option<Cluster>,
    answered: IntCounter,
    latency: Histogram,
    allowed: Histogram,
    denied: Histogram,
}

impl RouteHandler {
    fn new(route: Route, cluster: Option<Cluster>) -> Self {
        let path = route.path();
        Self {
            answered: REQUESTS.with_label_values(&[path, "200"]),
            latency: LATENCY.with_label_values(&[path]),
            allowed: VERDICTS.with_label_values(&[path, "allowed"]),
            denied: VERDICTS.with_label_values(&[path, "denied"]),
            route,
            cluster,
        }
    }

    async fn handle(&self, request: HttpRequest) -> Response {
        let started = Instant::now();
        let result = self.answer(request).await;
        let seconds = started.elapsed().as_secs_f64();
        self.latency.observe(seconds);
        match result {
            Ok((allowed, json)) => {
                self.answered.inc();
                if allowed {
                    self.allowed.observe(seconds);
                } else {
                    self.denied.observe(seconds);
                }
                let mut response = Response::new(json.into());
                let json_type = HeaderValue::from_static("application/json");
                response
                    .headers_mut()
                    .insert(header::CONTENT_TYPE, json_type);
                response
            }
            Err(refusal) => {
                REQUESTS
                    .with_label_values(&[self.route.path(), refusal.0.as_str()])
                    .inc();
                tracing::debug!(
                    webhook = self.route.path,
                    cause = refusal.1,
                    "refused a request"
                );
                refusal.into_response()
            }
        }
    }

    /// Whether the object is allowed, and the JSON that says so.
    async fn answer(&self, request: HttpRequest) -> Result<(bool, Vec<u8>), HttpError> {
        if request.method() != Method::POST {
            let advice = "POST an AdmissionReview to this path";
            return Err(HttpError(StatusCode::METHOD_NOT_ALLOWED, advice.into()));
        }
        let body = server::read_body(request).await?;
        let Outcome {
            mut answer,
            pending,
        } = (self.route.decide)(&body.bytes, self.cluster.as_ref())
            .map_err(|cause| HttpError(StatusCode::BAD_REQUEST, cause.to_string()))?;
        // A check may hang, and must not keep the room that other bodies need.
        drop(body);
        if let Some(check) = pending {
            answer.verdict.extend(check.await);
        }
        let allowed = answer.verdict.is_allowed();
        tracing::debug!(
            webhook = self.route.path,
            name = answer.subject.name,
            allowed,
            "answered"
        );
        let json = answer.to_json(&self.route.kind, &self.route.group);
        let json = json.map_err(|e| HttpError(StatusCode::INTERNAL_SERVER_ERROR, e.to_string()))?;
        Ok((allowed, json))
    }
}
