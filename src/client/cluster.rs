//! Sends calls. Each has a deadline, honours 429, and can be fenced by a Lease.

use super::{
    ApiError, Call, Changes, Fence, Kubeconfig, ObjectPath, Page, Uid, changes::split_lines,
};
use bytes::Bytes;
use futures::{Stream, stream};
use http::{HeaderMap, Method, Response, StatusCode, header};
use kube::{
    Client, Config,
    client::{Body, ClientBuilder},
    core::{
        Status,
        response::{StatusDetails, StatusSummary},
    },
};
use serde::de::{DeserializeOwned, IgnoredAny};
use std::{fmt, sync::Arc, time::Duration};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until, timeout},
};

const DEADLINE: Duration = Duration::from_secs(30);
/// The least time before the deadline that is worth another attempt.
const LAST_ATTEMPT: Duration = Duration::from_secs(2);
/// Shorter than the deadline, so that a connection that was never made is known as such.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than a watch lasts, so it only ends reads that have really stalled.
const READ_TIMEOUT: Duration = Duration::from_secs(45);

/// A connection to the API server.
#[derive(Clone)]
pub struct Cluster {
    client: Client,
    config: Arc<Config>,
    manager: &'static str,
    writer: Option<FencedWriter>,
    rewinds: watch::Sender<()>,
}

/// The client for a leader's writes, whose connections end when the fence closes.
#[derive(Clone)]
struct FencedWriter {
    client: Client,
    fence: Fence,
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
        Self::connect_with(manager, from, Some(READ_TIMEOUT)).await
    }

    /// Like [`Self::connect`], for [`Self::lines`]: a log may be silent for hours.
    pub(crate) async fn connect_for_streams(
        manager: &'static str,
        from: Kubeconfig,
    ) -> anyhow::Result<Self> {
        Self::connect_with(manager, from, None).await
    }

    async fn connect_with(
        manager: &'static str,
        from: Kubeconfig,
        read_timeout: Option<Duration>,
    ) -> anyhow::Result<Self> {
        let user_agent = manager.parse()?;
        let connecting = from.client(|config| {
            // kube would repeat a write without checking the fence again, so retries are ours.
            config.default_retry = false;
            config.connect_timeout = Some(CONNECT_TIMEOUT);
            config.read_timeout = read_timeout;
            // The time that a connection has idled in the pool would count against its next call.
            config.reset_reader_on_write = true;
            config.headers.push((header::USER_AGENT, user_agent));
        });
        let (client, config) = connecting.await?;
        Ok(Self {
            client,
            config: Arc::new(config),
            manager,
            writer: None,
            rewinds: watch::Sender::new(()),
        })
    }

    /// kube's client, for calls of your own.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub(crate) fn manager(&self) -> &'static str {
        self.manager
    }

    /// The same cluster, refusing to write once `fence` has closed.
    pub(crate) fn fenced(&self, fence: Fence) -> Result<Self, kube::Error> {
        let config = Config::clone(&self.config);
        let client = ClientBuilder::try_from((config, fence.clone()))?.build();
        Ok(Self {
            writer: Some(FencedWriter { client, fence }),
            ..self.clone()
        })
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

    /// Opens the watch that `call` asks for.
    pub(crate) async fn watch(&self, call: Call) -> Result<Changes, ApiError> {
        Ok(Changes::new(self.open(call).await?))
    }

    /// Opens the page of a list that `call` asks for.
    pub(crate) async fn page(&self, call: Call) -> Result<Page, ApiError> {
        Page::open(self.open(call).await?).await
    }

    /// The answer to `call`, line by line as it comes. An error is its last item.
    pub(crate) async fn lines(
        &self,
        call: Call,
    ) -> Result<impl Stream<Item = Result<Vec<u8>, ApiError>> + use<>, ApiError> {
        let lines = split_lines(self.open(call).await?);
        Ok(stream::try_unfold(lines, |mut lines| async move {
            let line = lines.next_segment().await.map_err(ApiError::transport)?;
            Ok(line.map(|line| (line, lines)))
        }))
    }

    async fn open(&self, call: Call) -> Result<Body, ApiError> {
        within_deadline(async {
            let response = self.wait_out_throttling(call).await?;
            if response.status().is_success() {
                Ok(response.into_body())
            } else {
                Err(refusal(&read_body(response).await?))
            }
        })
        .await
    }

    /// Tells every watch that resource versions have gone back, so that it lists again.
    pub(crate) fn report_rewind(&self) {
        self.rewinds.send_replace(());
    }

    /// Changes with each [`Self::report_rewind`].
    pub(crate) fn rewinds(&self) -> watch::Receiver<()> {
        self.rewinds.subscribe()
    }

    async fn exchange(&self, call: Call) -> Result<Response<Bytes>, ApiError> {
        within_deadline(async { read_body(self.wait_out_throttling(call).await?).await }).await
    }

    async fn wait_out_throttling(&self, call: Call) -> Result<Response<Body>, ApiError> {
        let request = call.build(self.manager)?.map(Bytes::from);
        let deadline = Instant::now() + DEADLINE;
        loop {
            // The Lease may run out during a wait, so the fence is checked before every attempt.
            let client = match &self.writer {
                Some(writer) if request.method() != Method::GET => {
                    if writer.fence.is_closed() {
                        return Err(ApiError::Fenced);
                    }
                    &writer.client
                }
                _ => &self.client,
            };
            let response = client.send(request.clone().map(Into::into)).await;
            let response = response.map_err(ApiError::from_sending)?;
            if response.status() != StatusCode::TOO_MANY_REQUESTS {
                return Ok(response);
            }
            // A connection goes back to the pool only once its answer has been read.
            let response = read_body(response).await?;
            // Calls that were throttled together would otherwise come back together.
            let seconds = retry_after_seconds(response.headers()).unwrap_or(1);
            let wait = Duration::from_secs(seconds.into()).min(DEADLINE);
            let retry = Instant::now() + wait.mul_f64(1.0 + fastrand::f64() / 4.0);
            // An attempt that the deadline cut short would leave us unsure of what it did.
            if retry + LAST_ATTEMPT > deadline {
                return Err(ApiError::Throttled);
            }
            sleep_until(retry).await;
        }
    }
}

pub(super) async fn within_deadline<T>(
    work: impl Future<Output = Result<T, ApiError>>,
) -> Result<T, ApiError> {
    match timeout(DEADLINE, work).await {
        Ok(result) => result,
        Err(_) => Err(ApiError::Timeout(DEADLINE)),
    }
}

async fn read_body(response: Response<Body>) -> Result<Response<Bytes>, ApiError> {
    let (head, body) = response.into_parts();
    let body = body.collect_bytes().await.map_err(ApiError::transport)?;
    Ok(Response::from_parts(head, body))
}

fn retry_after_seconds(headers: &HeaderMap) -> Option<u32> {
    headers
        .get(header::RETRY_AFTER)?
        .to_str()
        .ok()?
        .parse()
        .ok()
}

fn decode<T: DeserializeOwned>(response: &Response<Bytes>) -> Result<T, ApiError> {
    if response.status().is_success() {
        serde_json::from_slice(response.body()).map_err(ApiError::transport)
    } else {
        Err(refusal(response))
    }
}

fn refusal(response: &Response<Bytes>) -> ApiError {
    let code = response.status();
    let mut status = match serde_json::from_slice::<Status>(response.body()) {
        Ok(status) if status.status == Some(StatusSummary::Failure) => status,
        // A proxy in front of the server answers with text of its own.
        _ => Status::failure(&format!("HTTP {code}"), ""),
    };
    if status.details.is_none()
        && let Some(retry_after_seconds) = retry_after_seconds(response.headers())
    {
        status.details = Some(StatusDetails {
            name: String::new(),
            group: String::new(),
            kind: String::new(),
            uid: String::new(),
            causes: Vec::new(),
            retry_after_seconds,
        });
    }
    ApiError::Refused(status.with_code(code.as_u16()).boxed())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::Collection;
    use k8s_openapi::api::core::v1::ConfigMap;
    use kube::api::{ListParams, VersionMatch};
    use serde_json::json;
    use testbed::{
        ControlPlane, free_port,
        proxy::{Fault, Proxy},
    };

    async fn connect(plane: &ControlPlane, url: &str) -> Cluster {
        let kubeconfig = Kubeconfig {
            path: Some(plane.kubeconfig_for(url, &plane.api.token)),
            ..Kubeconfig::default()
        };
        Cluster::connect("test", kubeconfig).await.unwrap()
    }

    /// This is not among the tests of the binary, as it has to move the clock.
    #[tokio::test]
    async fn an_idle_connection_fails_no_call_and_only_a_sent_call_may_have_written() {
        let plane = ControlPlane::start();
        let config_maps = Collection::of::<ConfigMap>(Some("default"));
        let cluster = connect(&plane, &plane.api.url).await;
        cluster.send(Call::server_version()).await.unwrap();
        tokio::time::sleep(Duration::from_millis(10)).await;
        tokio::time::pause();
        tokio::time::advance(READ_TIMEOUT - Duration::from_secs(2)).await;
        tokio::time::resume();
        // The server waits 3 s for a version that it has not reached, and only then refuses.
        let future = ListParams::default()
            .at("999999999")
            .matching(VersionMatch::NotOlderThan);
        let slow = cluster
            .send(Call::list(config_maps.clone(), future))
            .await
            .unwrap_err();
        assert!(slow.is_version_lost(), "{slow:?}");

        let proxy = Proxy::start(&plane.api);
        proxy.spoil(&[], Fault::LoseReply);
        let closed = format!("https://127.0.0.1:{}", free_port());
        for (url, may_have_written) in [(&closed, false), (&proxy.url, true)] {
            let create = Call::create(config_maps.clone(), &json!({"metadata": {"name": "a"}}));
            let error = connect(&plane, url).await.send(create).await.unwrap_err();
            assert_eq!(error.may_have_written(), may_have_written, "{error:?}");
        }
    }
}
