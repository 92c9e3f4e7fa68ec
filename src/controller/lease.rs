//! Leader election on a Lease.
//!
//! Others wait 15 s after the last renewal that they saw. The leader stops 10 s after the last
//! renewal that it sent, so the two never overlap, whatever the wall clocks say.

use super::{
    Term,
    election::{LEASE_SECONDS, Observation},
};
use crate::{
    client::{ApiError, Call, Cluster, Collection, Fence},
    telemetry::metrics,
};
use jiff::Timestamp;
use k8s_openapi::{api::coordination::v1::Lease, apimachinery::pkg::apis::meta::v1::MicroTime};
use prometheus::IntGaugeVec;
use serde_json::json;
use std::{sync::LazyLock, time::Duration};
use tokio::{
    task::{JoinError, JoinSet},
    time::{Instant, sleep, timeout, timeout_at},
};

const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RENEW_INTERVAL: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Short enough for a second try before the renew deadline.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(4);

static LEADING: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    metrics::gauge(
        "leader_election_master_status",
        "1 on the leader, 0 on a standby.",
        &["name"],
    )
});

/// One replica's part in an election.
pub struct Candidate {
    cluster: Cluster,
    leases: Collection,
    name: String,
    identity: String,
    observation: Observation,
}

enum Attempt {
    Won,
    Wait(Duration),
}

impl Candidate {
    pub fn new(cluster: Cluster, namespace: &str, name: String) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| cluster.manager().to_owned());
        let identity = format!("{host}_{:016x}", fastrand::u64(..));
        let leases = Collection::of::<Lease>(Some(namespace));
        Self {
            cluster,
            leases,
            name,
            identity,
            observation: Observation::default(),
        }
    }

    /// Runs `lead` whenever this replica holds the Lease, until the term's `stop`.
    pub async fn run<F>(mut self, term: Term, lead: impl Fn(Term) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let leading = LEADING.with_label_values(&[&self.name]);
        tracing::info!(
            lease = self.name,
            identity = self.identity,
            "standing for election"
        );
        while let Some((cluster, fence)) = term.stop.run_until_cancelled(self.win()).await {
            tracing::info!(lease = self.name, "became the leader");
            leading.set(1);
            let fenced = Term {
                cluster,
                ..term.clone()
            };
            // The controllers get a task of their own, so that nothing they do can delay a renewal.
            let mut leader = JoinSet::new();
            leader.spawn(lead(fenced));
            tokio::select! {
                biased;
                () = self.renew(&fence) => tracing::warn!(lease = self.name, "lost the lease"),
                Some(ended) = leader.join_next() => match ended.map_err(JoinError::try_into_panic) {
                    // The process must not look alive with its controllers dead.
                    Err(Ok(panic)) => std::panic::resume_unwind(panic),
                    _ => break,
                },
            }
            // Another replica may hold the Lease already, and that task runs until its next await.
            fence.move_to(Instant::now());
            leader.shutdown().await;
            leading.set(0);
        }
        if let Ok(Err(error)) = timeout(ATTEMPT_TIMEOUT, self.release()).await {
            tracing::warn!(%error, "cannot release the lease; it will expire");
        }
    }

    /// Waits until this replica holds the Lease, and returns the term's connection and its fence.
    async fn win(&mut self) -> (Cluster, Fence) {
        let fence = Fence::closing_at(Instant::now());
        // The connection is made first, so that a replica that cannot write never holds the Lease.
        let cluster = loop {
            match self.cluster.fenced(fence.clone()) {
                Ok(cluster) => break cluster,
                Err(error) => {
                    tracing::warn!(%error, "cannot make a client for leading; retrying");
                    sleep(RENEW_DEADLINE).await;
                }
            }
        };
        fence.move_to(self.acquire().await);
        (cluster, fence)
    }

    /// Waits until this replica holds the Lease, and returns when its fence closes.
    async fn acquire(&mut self) -> Instant {
        let mut failing = false;
        loop {
            let sent = Instant::now();
            let attempt = self.attempt().await;
            // A conflict means only that another candidate was quicker.
            if let Err(error) = &attempt
                && !failing
                && !error.is_conflict()
            {
                tracing::warn!(lease = self.name, %error, "cannot read or take the lease; retrying");
            }
            failing = attempt.is_err();
            match attempt {
                Ok(Attempt::Won) => return sent + RENEW_DEADLINE,
                Ok(Attempt::Wait(left)) => sleep(left.min(POLL_INTERVAL)).await,
                Err(_) => sleep(POLL_INTERVAL).await,
            }
        }
    }

    /// Moves the fence on with each renewal, and returns once it has closed.
    async fn renew(&mut self, fence: &Fence) {
        let mut pause = RENEW_INTERVAL;
        while !fence.is_closed() {
            let deadline = fence.deadline();
            let renewal = async {
                sleep(pause).await;
                let sent = Instant::now();
                (self.attempt().await, sent)
            };
            match timeout_at(deadline, renewal).await {
                Ok((Ok(Attempt::Won), sent)) if !fence.is_closed() => {
                    fence.move_to(sent + RENEW_DEADLINE);
                    pause = RENEW_INTERVAL;
                }
                Ok((Err(_), _)) => pause = POLL_INTERVAL,
                // Another replica holds the Lease, or the answer came after the fence had closed.
                _ => return,
            }
        }
    }

    async fn attempt(&mut self) -> Result<Attempt, ApiError> {
        match timeout(ATTEMPT_TIMEOUT, self.take()).await {
            Ok(result) => result,
            Err(_) => Err(ApiError::Timeout(ATTEMPT_TIMEOUT)),
        }
    }

    async fn take(&mut self) -> Result<Attempt, ApiError> {
        let stored = self.read().await?;
        let spec = stored.as_ref().and_then(|lease| lease.spec.as_ref());
        let wait = self.observation.wait(spec, &self.identity, Instant::now());
        if !wait.is_zero() {
            return Ok(Attempt::Wait(wait));
        }
        let mut lease = stored.unwrap_or_default();
        lease.metadata.name = Some(self.name.clone());
        let now = MicroTime(Timestamp::now());
        let spec = lease.spec.get_or_insert_default();
        if spec.holder_identity.as_ref() != Some(&self.identity) {
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time = Some(now.clone());
            spec.lease_transitions = match spec.lease_transitions {
                Some(transitions) => Some(transitions.saturating_add(1)),
                None => Some(0),
            };
        }
        spec.renew_time = Some(now);
        spec.lease_duration_seconds = Some(LEASE_SECONDS.into());
        self.write(&lease).await?;
        Ok(Attempt::Won)
    }

    async fn release(&self) -> Result<(), ApiError> {
        loop {
            let mut lease = self.read().await?.unwrap_or_default();
            let spec = lease.spec.get_or_insert_default();
            if spec.holder_identity.as_ref() != Some(&self.identity) {
                return Ok(());
            }
            spec.holder_identity = None;
            match self.write(&lease).await {
                // A renewal that we abandoned may have landed since the read.
                Err(error) if error.is_conflict() => {}
                result => return result,
            }
        }
    }

    async fn read(&self) -> Result<Option<Lease>, ApiError> {
        self.cluster
            .find(Call::get(self.leases.named(&self.name)))
            .await
    }

    /// Fails if the Lease has changed since it was read.
    async fn write(&self, lease: &Lease) -> Result<(), ApiError> {
        let call = match lease.metadata.resource_version {
            Some(_) => Call::replace(self.leases.named(&self.name), &json!(lease)),
            None => Call::create(self.leases.clone(), &json!(lease)),
        };
        self.cluster.send(call).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{client::Kubeconfig, controller::Scope};
    use futures::FutureExt;
    use k8s_openapi::api::core::v1::ConfigMap;
    use testbed::{
        ControlPlane,
        proxy::{Fault, Proxy},
    };

    fn create(name: &str) -> Call {
        let object = json!({"metadata": {"name": name}});
        Call::create(Collection::of::<ConfigMap>(Some("default")), &object)
    }

    /// A running process ends its term about when the fence closes, so this test keeps a term's
    /// connection beyond that end, as a reconcile that was frozen would.
    #[tokio::test]
    async fn a_former_leader_can_read_but_not_write() {
        let plane = ControlPlane::start();
        let proxy = Proxy::start(&plane.api);
        let kubeconfig = Kubeconfig {
            path: Some(plane.kubeconfig_for(&proxy.url, "unused")),
            ..Kubeconfig::default()
        };
        let cluster = Cluster::connect("test", kubeconfig).await.unwrap();
        let term = Term {
            cluster: cluster.clone(),
            scope: Scope::default(),
            stop: Default::default(),
        };
        let kept = std::cell::OnceCell::new();
        let candidate = Candidate::new(cluster.clone(), "default", "lease".into());
        let lead = |term: Term| {
            kept.set(term.cluster.clone()).unwrap();
            async move { term.cluster.send(create("in-time")).await.unwrap() }
        };
        candidate.run(term, lead).await;
        tokio::time::pause();
        tokio::time::advance(RENEW_DEADLINE).await;
        tokio::time::resume();

        let former = kept.get().unwrap();
        let late = former.send(create("late")).await;
        assert!(matches!(late, Err(ApiError::Fenced)), "{late:?}");
        let config_maps = Collection::of::<ConfigMap>(Some("default"));
        former
            .send(Call::get(config_maps.named("in-time")))
            .await
            .unwrap();

        // The fence closes before a throttled write can be sent again.
        let fence = Fence::closing_at(Instant::now() + Duration::from_secs(3600));
        let closing = fence.clone();
        let closed = Instant::now();
        let mut answers = [Fault::Throttle].into_iter();
        proxy.set(move |_| {
            closing.move_to(closed);
            answers.next().unwrap_or(Fault::None)
        });
        let leader = cluster.fenced(fence).unwrap();
        leader.send(create("throttled")).await.unwrap_err();

        // The fence closes once a write has passed its caller's check, and waits for its connection.
        proxy.set(|_| Fault::None);
        let fence = Fence::closing_at(Instant::now() + Duration::from_secs(3600));
        let leader = cluster.fenced(fence.clone()).unwrap();
        leader.send(create("opening")).await.unwrap();
        let mut queued = Box::pin(leader.send(create("queued")));
        assert!(queued.as_mut().now_or_never().is_none());
        fence.move_to(closed);
        queued.await.unwrap_err();

        for name in ["throttled", "queued"] {
            let stored = cluster.send(Call::get(config_maps.named(name))).await;
            assert!(stored.unwrap_err().is_not_found(), "{name}");
        }
    }
}
