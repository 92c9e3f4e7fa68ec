//! Calls to the API server. Each has a deadline, honours 429, and can be fenced by a lease.

use super::{Collection, Fence, ResourceVersion, Uid};
use crate::text::shorten;
use anyhow::Context;
use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode, header};
use kube::{
    Client, Config,
    config::KubeConfigOptions,
    core::{Status, response::StatusSummary},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned, de::IgnoredAny};
use serde_json::{Value, json};
use std::{path::PathBuf, time::Duration};

const DEADLINE: Duration = Duration::from_secs(30);
/// Longer than a watch lasts, so it only ends reads that have really stalled.
const READ_TIMEOUT: Duration = Duration::from_secs(45);
const JSON: &str = "application/json";
const METADATA_ONLY: &str =
    "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";

/// Why a call to the API server failed.
#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    /// The server answered with an error.
    #[error("{}", shorten(&.0.message, 1000))]
    Refused(Box<Status>),
    /// No answer came in time, so a write may or may not have happened.
    #[error("the API server gave no answer within {} s", .0.as_secs())]
    Timeout(Duration),
    /// The connection failed or the answer was unreadable; a write may have happened.
    #[error("no usable answer from the API server: {0}")]
    Transport(String),
    /// This replica can no longer be sure that it leads, so it sent nothing.
    #[error("this replica is no longer the leader")]
    Fenced,
}

impl ApiError {
    /// The HTTP status, if the server answered.
    pub fn code(&self) -> Option<u16> {
        if let Self::Refused(status) = self { Some(status.code) } else { None }
    }

    /// The object already exists, or has changed since it was read.
    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    /// The server turned this very request down, so nothing was written and a retry will not help.
    pub fn is_definite(&self) -> bool {
        matches!(self.code(), Some(400 | 403..=422))
    }

    pub(crate) fn transport(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Transport(anyhow::Error::new(error).root_cause().to_string())
    }
}

/// Where to find the cluster, as kubectl would.
#[derive(Debug, Default)]
pub(crate) struct Kubeconfig {
    pub path: Option<PathBuf>,
    pub context: Option<String>,
}

/// One request.
pub(crate) struct Call {
    method: Method,
    path: String,
    content_type: &'static str,
    accept: &'static str,
    body: Bytes,
}

impl Call {
    fn new(method: Method, path: String, body: impl Into<Bytes>) -> Self {
        Self { method, path, content_type: JSON, accept: JSON, body: body.into() }
    }

    pub fn get(path: String) -> Self {
        Self::new(Method::GET, path, Bytes::new())
    }

    pub fn create(collection: Collection, object: &Value) -> Self {
        Self::new(Method::POST, collection.0, object.to_string())
    }

    pub fn replace(path: String, object: &Value) -> Self {
        Self::new(Method::PUT, path, object.to_string())
    }

    fn patch(path: String, content_type: &'static str, patch: &Value) -> Self {
        Self { content_type, ..Self::new(Method::PATCH, path, patch.to_string()) }
    }

    pub fn merge_patch(path: String, patch: &Value) -> Self {
        Self::patch(path, "application/merge-patch+json", patch)
    }

    /// Sets each JSON pointer to its value, unless the object has changed since `version`.
    pub fn set(
        path: String,
        version: ResourceVersion,
        fields: impl IntoIterator<Item = (String, Value)>,
    ) -> Self {
        let guard = ("/metadata/resourceVersion".to_owned(), version.to_string().into());
        let fields = [guard].into_iter().chain(fields);
        let patch = fields.map(|(path, value)| json!({"op": "add", "path": path, "value": value}));
        Self::patch(path, "application/json-patch+json", &patch.collect())
    }

    /// Server-side apply, taking over any field that someone else has changed.
    pub fn apply(path: String, object: &Value) -> Self {
        Self::patch(path, "application/apply-patch+yaml", object).query("force=true")
    }

    pub fn dry_run(self) -> Self {
        self.query("dryRun=All")
    }

    /// Spares both sides the work of sending the whole object back.
    pub fn metadata_only(self) -> Self {
        Self { accept: METADATA_ONLY, ..self }
    }

    pub fn query(mut self, pair: &str) -> Self {
        self.path.push(if self.path.contains('?') { '&' } else { '?' });
        self.path.push_str(pair);
        self
    }
}

/// A connection to the API server.
#[derive(Clone)]
pub struct Cluster {
    client: Client,
    manager: &'static str,
    fence: Option<Fence>,
}

impl Cluster {
    /// Finds the cluster. `manager` is the name that its writes are recorded under.
    pub(crate) async fn connect(manager: &'static str, from: Kubeconfig) -> anyhow::Result<Self> {
        let options = KubeConfigOptions { context: from.context, ..Default::default() };
        let mut config = match from.path {
            Some(path) => {
                let file = kube::config::Kubeconfig::read_from(&path).map_err(|error| {
                    anyhow::anyhow!(
                        "cannot use {}: {}",
                        path.display(),
                        anyhow::Error::new(error).root_cause()
                    )
                })?;
                Config::from_custom_kubeconfig(file, &options).await?
            }
            None => match Config::from_kubeconfig(&options).await {
                Ok(config) => config,
                Err(error) => Config::incluster()
                    .ok()
                    .with_context(|| format!("not in a pod, and {error}"))?,
            },
        };
        config.default_retry = false;
        config.read_timeout = Some(READ_TIMEOUT);
        config.headers.push((header::USER_AGENT, manager.parse()?));
        Ok(Self { client: Client::try_from(config)?, manager, fence: None })
    }

    /// kube's client, for calls of your own.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub(crate) fn manager(&self) -> &'static str {
        self.manager
    }

    /// The same connection, refusing to write once `fence` has closed.
    pub(crate) fn fenced(&self, fence: Fence) -> Self {
        Self { fence: Some(fence), ..self.clone() }
    }

    pub(crate) async fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T, ApiError> {
        self.call_with_warnings(call).await.1
    }

    /// Also returns the server's warnings, which come with refusals too.
    pub(crate) async fn call_with_warnings<T: DeserializeOwned>(
        &self,
        mut call: Call,
    ) -> (Vec<String>, Result<T, ApiError>) {
        if !matches!(call.method, Method::GET | Method::DELETE) {
            call = call.query(&format!("fieldManager={}", self.manager));
        }
        match tokio::time::timeout(DEADLINE, self.exchange(&call)).await {
            Ok(Ok(response)) => (warnings(response.headers()), decode(&response)),
            Ok(Err(error)) => (Vec::new(), Err(error)),
            Err(_) => (Vec::new(), Err(ApiError::Timeout(DEADLINE))),
        }
    }

    /// Like [`Self::call`], with `None` for an object that does not exist.
    pub(crate) async fn find<T: DeserializeOwned>(
        &self,
        call: Call,
    ) -> Result<Option<T>, ApiError> {
        match self.call(call).await {
            Err(error) if error.code() == Some(404) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Deletes that very object and, in the background, all that it owns.
    pub(crate) async fn delete(&self, path: String, uid: &Uid) -> Result<(), ApiError> {
        let options = json!({"propagationPolicy": "Background", "preconditions": {"uid": uid}});
        match self.find::<IgnoredAny>(Call::new(Method::DELETE, path, options.to_string())).await {
            Err(replaced) if replaced.is_conflict() => Ok(()),
            result => result.map(drop),
        }
    }

    /// Replaces the status of the object at `path`, unless the object has changed since `version`.
    pub(crate) async fn write_status(
        &self,
        path: &str,
        version: ResourceVersion,
        status: &impl Serialize,
    ) -> Result<ResourceVersion, ApiError> {
        #[derive(Deserialize)]
        struct Written {
            metadata: Metadata,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Metadata {
            resource_version: ResourceVersion,
        }
        let status = serde_json::to_value(status).map_err(ApiError::transport)?;
        let call = Call::set(format!("{path}/status"), version, [("/status".to_owned(), status)]);
        Ok(self.call::<Written>(call.metadata_only()).await?.metadata.resource_version)
    }

    async fn exchange(&self, call: &Call) -> Result<http::Response<Bytes>, ApiError> {
        loop {
            if call.method != Method::GET && self.fence.as_ref().is_some_and(Fence::is_closed) {
                return Err(ApiError::Fenced);
            }
            let request = http::Request::builder()
                .method(&call.method)
                .uri(&call.path)
                .header(header::CONTENT_TYPE, call.content_type)
                .header(header::ACCEPT, call.accept)
                .body(call.body.clone().into())
                .map_err(ApiError::transport)?;
            let (head, body) =
                self.client.send(request).await.map_err(ApiError::transport)?.into_parts();
            let body = body.collect_bytes().await.map_err(ApiError::transport)?;
            if head.status != StatusCode::TOO_MANY_REQUESTS {
                return Ok(http::Response::from_parts(head, body));
            }
            let asked =
                head.headers.get(header::RETRY_AFTER).and_then(|v| v.to_str().ok()?.parse().ok());
            let wait = Duration::from_secs(asked.unwrap_or(1)).min(DEADLINE);
            tokio::time::sleep(wait.mul_f64(1.0 + fastrand::f64() / 4.0)).await;
        }
    }
}

fn decode<T: DeserializeOwned>(response: &http::Response<Bytes>) -> Result<T, ApiError> {
    let (code, body) = (response.status(), response.body());
    if code.is_success() {
        return serde_json::from_slice(body).map_err(ApiError::transport);
    }
    let status = serde_json::from_slice::<Status>(body).ok();
    let status = status.filter(|status| status.status == Some(StatusSummary::Failure));
    let status = status.unwrap_or_else(|| Status::failure(&format!("HTTP {code}"), ""));
    Err(ApiError::Refused(status.with_code(code.as_u16()).boxed()))
}

/// The text of each `Warning: 299 - "text"` header.
fn warnings(headers: &HeaderMap) -> Vec<String> {
    let text = |value: &http::HeaderValue| {
        serde_json::from_slice(value.as_bytes().strip_prefix(b"299 - ")?).ok()
    };
    headers.get_all(header::WARNING).iter().filter_map(text).collect()
}
