//! Will it start? One check of a template, ahead of any run.
//!
//! A Job's dry run says nothing of its pod, and a pod's dry run says nothing of the Secrets that it
//! needs or the form of its image. So a check has three parts, which run at once: the dry run of
//! the parent, the dry run of its pod, and look-ups of what that pod refers to. [`refusal`] and
//! [`spec`] turn what they see into [`Finding`]s, and each caller decides what those mean for it.

mod companion;
mod finding;
mod image;
mod lookup;
mod manifest;
mod refusal;
mod spec;
mod trial;
mod workload;

pub use companion::Companion;
pub use finding::{Finding, FindingKind, Intent, Omission, verdict};
pub use manifest::NO_UID;
pub use refusal::container_field_in;
pub use spec::{Referent, ReferentKind};
pub use trial::{ParentTrial, PodTrial};

use crate::client::{ApiError, Call, Cluster};
use serde::de::DeserializeOwned;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};

/// One check, ready to run.
pub struct StartCheck {
    pub namespace: String,
    pub parent: ParentTrial,
    /// `None` if users have turned that part off, or the parent has no pods.
    pub pod: Option<PodTrial>,
}

/// When a check must end. What has been found by then still counts.
#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    pub at: Instant,
    allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self {
            at: Instant::now() + allowed,
            allowed,
        }
    }
}

/// What every call of one check shares.
#[derive(Clone, Copy)]
struct Probe<'a> {
    cluster: &'a Cluster,
    namespace: &'a str,
    deadline: Deadline,
}

impl Probe<'_> {
    /// Returns the server's warnings, and its answer.
    async fn call<T: DeserializeOwned>(self, call: Call) -> (Vec<String>, Result<T, ApiError>) {
        let late = (Vec::new(), Err(ApiError::Timeout(self.deadline.allowed)));
        if Instant::now() >= self.deadline.at {
            return late;
        }
        timeout_at(self.deadline.at, self.cluster.call_with_warnings(call))
            .await
            .unwrap_or(late)
    }
}

impl StartCheck {
    /// About how many bytes it holds while it runs: each object, and the request that sends it.
    pub fn size(&self) -> usize {
        let pod = self.pod.as_ref().map_or(0, PodTrial::size);
        self.parent.size() + 3 * pod
    }

    /// What to report in place of its findings.
    pub fn not_run(&self, why: &str) -> Finding {
        Finding::new(FindingKind::Failed, self.parent.field(), why)
    }

    /// Runs with the rights of `cluster`. The findings come the gravest first.
    pub async fn run(self, cluster: &Cluster, deadline: Deadline) -> Vec<Finding> {
        let probe = Probe {
            cluster,
            namespace: &self.namespace,
            deadline,
        };
        let of_pod = async {
            match self.pod {
                Some(pod) => pod.run(probe).await,
                None => Vec::new(),
            }
        };
        let (mut findings, of_pod) = tokio::join!(self.parent.run(probe), of_pod);
        // An invalid template makes an invalid pod, which would say the same things again.
        if !findings
            .iter()
            .any(|finding| finding.kind == FindingKind::Invalid)
        {
            findings.extend(of_pod);
        }
        finding::drop_echoes(&mut findings);
        findings.sort_by_key(|finding| finding.kind);
        findings
    }
}
