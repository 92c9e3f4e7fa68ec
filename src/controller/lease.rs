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
use tokio::time::{Instant, sleep, timeout, timeout_at};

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
    pub async fn run<F: Future<Output = ()>>(mut self, term: Term, lead: impl Fn(Term) -> F) {
        let leading = LEADING.with_label_values(&[&self.name]);
        tracing::info!(
            lease = self.name,
            identity = self.identity,
            "standing for election"
        );
        while let Some(deadline) = term.stop.run_until_cancelled(self.acquire()).await {
            tracing::info!(lease = self.name, "became the leader");
            leading.set(1);
            let fence = Fence::closing_at(deadline);
            let fenced = Term {
                cluster: self.cluster.fenced(fence.clone()),
                ..term.clone()
            };
            tokio::select! {
                biased;
                () = self.renew(&fence) => tracing::warn!(lease = self.name, "lost the lease"),
                () = lead(fenced) => break,
            }
            leading.set(0);
        }
        if let Ok(Err(error)) = timeout(ATTEMPT_TIMEOUT, self.release()).await {
            tracing::warn!(%error, "cannot release the lease; it will expire");
        }
    }

    async fn acquire(&mut self) -> Instant {
        let mut failing = false;
        loop {
            let sent = Instant::now();
            let attempt = self.attempt().await;
            if let Some(error) = attempt
                .as_ref()
                .err()
                .filter(|e| !failing && !e.is_conflict())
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
                _ => return,
            }
        }
    }

    async fn attempt(&mut self) -> Result<Attempt, ApiError> {
        let attempt = timeout(ATTEMPT_TIMEOUT, self.take()).await;
        attempt.unwrap_or(Err(ApiError::Timeout(ATTEMPT_TIMEOUT)))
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
        let (spec, now) = (
            lease.spec.get_or_insert_default(),
            MicroTime(Timestamp::now()),
        );
        if spec.holder_identity.replace(self.identity.clone()).as_ref() != Some(&self.identity) {
            spec.acquire_time = Some(now.clone());
            spec.lease_transitions =
                Some(spec.lease_transitions.map_or(0, |n| n.saturating_add(1)));
        }
        (spec.renew_time, spec.lease_duration_seconds) = (Some(now), Some(LEASE_SECONDS.into()));
        self.write(&lease).await.map(|()| Attempt::Won)
    }

    async fn release(&self) -> Result<(), ApiError> {
        loop {
            let mut lease = self.read().await?.unwrap_or_default();
            let holder = &mut lease.spec.get_or_insert_default().holder_identity;
            if holder.take().as_ref() != Some(&self.identity) {
                return Ok(());
            }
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
        self.cluster.call::<Lease>(call).await.map(drop)
    }
}
