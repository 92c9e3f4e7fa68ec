//! Sends calls. Each has a deadline, honours 429, and can be fenced by a Lease.

use super::{ApiError, Call, Fence, Kubeconfig, ObjectPath, Uid};
use bytes::Bytes;
use http::{HeaderMap, Method, Response, StatusCode, header};
use kube::{
    Client,
    core::{Status, response::StatusSummary},
};
use serde::de::{DeserializeOwned, IgnoredAny};
use std::{fmt, time::Duration};
use tokio::time::{Instant, sleep_until, timeout_at};

const DEADLINE: Duration = Duration::from_secs(30);
/// The least time before the deadline that is worth another attempt.
const LAST_ATTEMPT: Duration = Duration::from_secs(2);
/// Longer than a watch lasts, so it only ends reads that have really stalled.
const READ_TIMEOUT: Duration = Duration::from_secs(45);

/// A connection to the API server.
#[derive(Clone)]
pub struct Cluster {
    client: Client,
    manager: &'static str,
    fence: Option<Fence>,
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster")
            .field("manager", &self.manager)
            .finish_non_exhaustive()
    }
}

impl Cluster {
    /// Finds the cluster. `manager` is the name that its writes are recorded under.
    pub(crate) async fn connect(manager: &'static str, from: Kubeconfig) -> anyhow::Result<Self> {
        let mut config = from.load().await?;
        // kube would repeat a write without checking the fence again, so retries are ours.
        config.default_retry = false;
        config.read_timeout = Some(READ_TIMEOUT);
        config.headers.push((header::USER_AGENT, manager.parse()?));
        Ok(Self {
            client: Client::try_from(config)?,
            manager,
            fence: None,
        })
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
        Self {
            fence: Some(fence),
            ..self.clone()
        }
    }

    pub(crate) async fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T, ApiError> {
        decode(&self.exchange(call).await?)
    }

    /// Like [`Self::call`], for a call whose answer says nothing that we need.
    pub(crate) async fn send(&self, call: Call) -> Result<(), ApiError> {
        self.call::<IgnoredAny>(call).await?;
        Ok(())
    }

    /// Also returns the server's warnings, which come with refusals too.
    pub(crate) async fn call_with_warnings<T: DeserializeOwned>(
        &self,
        call: Call,
    ) -> (Vec<String>, Result<T, ApiError>) {
        match self.exchange(call).await {
            Ok(response) => (warnings(response.headers()), decode(&response)),
            Err(error) => (Vec::new(), Err(error)),
        }
    }

    /// Like [`Self::call`], with `None` for an object that does not exist.
    pub(crate) async fn find<T: DeserializeOwned>(
        &self,
        call: Call,
    ) -> Result<Option<T>, ApiError> {
        match self.call(call).await {
            Ok(object) => Ok(Some(object)),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Deletes that very object and, in the background, all that it owns.
    pub(crate) async fn delete(&self, path: ObjectPath, uid: &Uid) -> Result<(), ApiError> {
        match self.send(Call::delete(path, uid)).await {
            // A conflict means that another object has the name now, so ours is gone either way.
            Err(error) if error.is_not_found() || error.is_conflict() => Ok(()),
            result => result,
        }
    }

    async fn exchange(&self, call: Call) -> Result<Response<Bytes>, ApiError> {
        let request = call.build(self.manager)?.map(Bytes::from);
        let deadline = Instant::now() + DEADLINE;
        match timeout_at(deadline, self.wait_out_throttling(request, deadline)).await {
            Ok(result) => result,
            Err(_) => Err(ApiError::Timeout(DEADLINE)),
        }
    }

    async fn wait_out_throttling(
        &self,
        request: http::Request<Bytes>,
        deadline: Instant,
    ) -> Result<Response<Bytes>, ApiError> {
        loop {
            // The Lease may run out during a wait, so the fence is checked before every attempt.
            if request.method() != Method::GET && self.fence.as_ref().is_some_and(Fence::is_closed)
            {
                return Err(ApiError::Fenced);
            }
            let response = self.client.send(request.clone().map(Into::into)).await;
            let (head, body) = response.map_err(ApiError::transport)?.into_parts();
            let body = body.collect_bytes().await.map_err(ApiError::transport)?;
            if head.status != StatusCode::TOO_MANY_REQUESTS {
                return Ok(Response::from_parts(head, body));
            }
            // Calls that were throttled together would otherwise come back together.
            let wait = retry_after(&head.headers)
                .unwrap_or(Duration::from_secs(1))
                .min(DEADLINE);
            let retry = Instant::now() + wait.mul_f64(1.0 + fastrand::f64() / 4.0);
            // An attempt that the deadline cut short would leave us unsure of what it did.
            if retry + LAST_ATTEMPT > deadline {
                return Err(ApiError::Throttled);
            }
            sleep_until(retry).await;
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = headers
        .get(header::RETRY_AFTER)?
        .to_str()
        .ok()?
        .parse()
        .ok()?;
    Some(Duration::from_secs(seconds))
}

fn decode<T: DeserializeOwned>(response: &Response<Bytes>) -> Result<T, ApiError> {
    let code = response.status();
    if code.is_success() {
        return serde_json::from_slice(response.body()).map_err(ApiError::transport);
    }
    let status = match serde_json::from_slice::<Status>(response.body()) {
        Ok(status) if status.status == Some(StatusSummary::Failure) => status,
        // A proxy in front of the server answers with text of its own.
        _ => Status::failure(&format!("HTTP {code}"), ""),
    };
    Err(ApiError::Refused(status.with_code(code.as_u16()).boxed()))
}

/// The text of each `Warning: 299 - "text"` header.
fn warnings(headers: &HeaderMap) -> Vec<String> {
    let mut texts = Vec::new();
    for value in headers.get_all(header::WARNING) {
        if let Some(quoted) = value.as_bytes().strip_prefix(b"299 - ")
            && let Ok(text) = serde_json::from_slice(quoted)
        {
            texts.push(text);
        }
    }
    texts
}
