//! Asks the API server whether it would create an object, without ever hanging on it.

use super::recent_checks::{CheckKey, RecentChecks};
use crate::{
    client::{Cluster, Shares},
    controller::owned::Child,
    pod::check::{
        self, Deadline, Finding, FindingKind, Intent, ParentTrial, PodTrial, Referent, StartCheck,
    },
    telemetry::metrics,
    validation::{Ignored, Rule, Verdict},
};
use parking_lot::Mutex;
use prometheus::IntCounterVec;
use std::{
    fmt,
    sync::LazyLock,
    time::{Duration, Instant},
};
use tokio::time::timeout_at;

/// Includes the wait for a turn.
const DEADLINE: Duration = Duration::from_secs(2);
static RUNNING: LazyLock<Shares> = LazyLock::new(|| Shares::new(16, 128));
/// A check holds the objects that it will send, even while it waits for its turn.
static BYTES_HELD: LazyLock<Shares> = LazyLock::new(|| Shares::new(16 << 20, 48 << 20));
static RECENT: LazyLock<Mutex<RecentChecks>> = LazyLock::new(Mutex::default);
static DRY_RUNS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    metrics::counter(
        "cronwarden_dry_runs_total",
        "Dry runs made for admission.",
        &["outcome"],
    )
});

/// Asks the API server whether it would create an object that the admitted one will lead to.
///
/// It is made with the operator's rights, not the requester's.
pub struct DryRun {
    pub(crate) check: StartCheck,
    pub(crate) intent: Intent,
    pub(crate) ignored: Ignored,
    /// Set if an earlier check with this key may stand in for it.
    pub(crate) key: Option<CheckKey>,
}

/// The object may hold secrets, so it is left out.
impl fmt::Debug for DryRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DryRun")
            .field("namespace", &self.check.namespace)
            .finish_non_exhaustive()
    }
}

impl DryRun {
    /// A dry run of `child` in `namespace`. Its faults are reported under `field`.
    pub fn new(field: impl ToString, child: &Child, namespace: &str) -> Self {
        let collection = child.collection(namespace);
        let check = StartCheck {
            namespace: namespace.to_owned(),
            parent: ParentTrial::new(
                collection,
                &child.manifest().to_string(),
                &field.to_string(),
            ),
            pod: None,
        };
        Self {
            check,
            intent: Intent::Active,
            ignored: Ignored::default(),
            key: None,
        }
    }

    /// The check of a Deployment, DaemonSet or StatefulSet that takes the place of `old`.
    /// `provided` will be created along with it.
    pub(crate) fn of_workload(
        field: &str,
        workload: &Child,
        old: Option<&Child>,
        namespace: &str,
        ignored: Ignored,
        provided: &[Referent],
    ) -> Self {
        let mut dry_run = Self::new(field, workload, namespace);
        let manifest = workload.manifest();
        let has_new_pods = old.is_none_or(|old| !workload.has_pods_of(old));
        // An edit that asks for no new kind of pod is not to blame for the state of the cluster.
        if !has_new_pods || manifest["spec"]["replicas"] == 0 {
            dry_run.intent = Intent::Suspended;
        }
        if has_new_pods && !ignored.contains(Rule::PodStart) {
            let pod = PodTrial::of_workload(manifest, &format!("{field}.spec.template"));
            dry_run.check.pod = Some(pod.providing(provided));
        }
        dry_run.ignored = ignored;
        dry_run
    }

    /// A refusal for the object's content, or by a policy, denies. Any other failure admits, with
    /// a warning.
    pub async fn verdict(self, cluster: &Cluster) -> Verdict {
        let began = Instant::now();
        let recalled = self
            .key
            .as_ref()
            .and_then(|key| RECENT.lock().recall(key, began));
        let is_recalled = recalled.is_some();
        let findings = match recalled {
            Some(findings) => findings,
            None => run_in_turn(self.check, cluster, Deadline::after(DEADLINE)).await,
        };
        if !is_recalled && let Some(key) = self.key {
            RECENT.lock().remember(key, &findings, began);
        }
        let mut verdict = check::verdict(&findings, self.intent);
        self.ignored.silence(&mut verdict);
        let has_failed = findings
            .iter()
            .any(|it| matches!(it.kind, FindingKind::Failed | FindingKind::NotAllowed));
        let outcome = if is_recalled {
            "remembered"
        } else if !verdict.is_allowed() {
            "refused"
        } else if has_failed {
            "failed"
        } else {
            "accepted"
        };
        DRY_RUNS.with_label_values(&[outcome]).inc();
        verdict
    }
}

async fn run_in_turn(check: StartCheck, cluster: &Cluster, deadline: Deadline) -> Vec<Finding> {
    if let Some(_room) = BYTES_HELD.try_take(&check.namespace, check.size())
        && let Ok(Some(_turn)) = timeout_at(deadline.at, RUNNING.take(&check.namespace, 1)).await
    {
        return check.run(cluster, deadline).await;
    }
    vec![check.not_run("too many other checks are waiting")]
}
